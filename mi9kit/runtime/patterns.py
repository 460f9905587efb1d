"""Patterns over events, as a policy writes them, and their compilation to plain functions.

A test answers True, False or None: it cannot tell, because the value is missing, mistyped or a mixed list.
The caller says which way doubt falls, and always picks the way that refuses more.
"""

import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from mi9kit.contracts import Contract
from mi9kit.events import TAXONOMY, Event

Matcher = Callable[[Event], bool]
Answer = Callable[[Any], bool | None]
_TYPES = [name for names in TAXONOMY.values() for name in names]


def listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple | set | frozenset) else [value]


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Names = Annotated[tuple[Name, ...], BeforeValidator(listed)]
Words = Annotated[Names, Field(min_length=1)]
Values = Annotated[tuple[bool | int | float | str, ...], BeforeValidator(listed), Field(min_length=1)]


class Condition(Contract):
    """Tests on one value, all of which must hold. A bare value or list stands for `one_of`."""

    one_of: Values | None = None
    above: float | None = None
    at_least: float | None = None
    below: float | None = None
    at_most: float | None = None
    contains: Words | None = None
    starts_with: Words | None = None
    ends_with: Words | None = None
    email_domain: Words | None = None
    negated: "Condition | None" = Field(None, alias="not")

    @model_validator(mode="before")
    @classmethod
    def _bare_value(cls, data: Any) -> Any:
        return data if isinstance(data, Mapping | Condition) else {"one_of": data}

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        if all(value is None for _, value in self):
            raise ValueError("give a value or a test, such as `above: 100`")
        return self


class Pattern(Contract):
    """Which events a rule is about. A bare name or list stands for `tool`."""

    type: Words = ("tool.invoke",)
    tool: Words | None = None
    agent: Words | None = None
    where: dict[str, Condition] = Field(default_factory=dict)
    text: Condition | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_tool(cls, data: Any) -> Any:
        return data if isinstance(data, Mapping | Pattern) else {"tool": listed(data)}

    @field_validator("type")
    @classmethod
    def _not_misspelt(cls, types: tuple[str, ...]) -> tuple[str, ...]:
        # Names outside the taxonomy are legal, but a near miss would switch its rule off unnoticed.
        for name in types:
            if name not in _TYPES and (near := get_close_matches(name.lower(), _TYPES, 1, 0.85)):
                raise ValueError(f"{name!r} is not an event type; did you mean {near[0]!r}?")
        return types

    def covers(self, type: str, tool: str | None) -> bool:
        return type in self.type and (self.tool is None or tool in self.tool)


def argument(args: Mapping[str, Any], path: str) -> Any:
    """The argument of that name, or the nested one that a dotted path leads to; None if there is none."""
    if path in args:
        return args[path]
    head, _, rest = path.partition(".")
    inner = args.get(head)
    return argument(inner, rest) if isinstance(inner, Mapping) else None


def is_number(value: Any) -> bool:
    return math.isfinite(value) if isinstance(value, float) else isinstance(value, int) and not isinstance(value, bool)


def identity(value: Any) -> str | None:
    """One spelling for values that name the same thing (7, 7.0 and " 7"; "Acme" and "ACME")."""
    if isinstance(value, str):
        return value.strip().casefold()
    if is_number(value):
        return str(int(value) if value == int(value) else value)
    return str(value).lower() if isinstance(value, bool) else None


def key_of(event: Event, paths: Sequence[str]) -> tuple[str | None, ...] | None:
    """The identities of these arguments, or None if one is missing or is not a plain value."""
    if not paths:
        return ()
    key = tuple(identity(argument(event.args, path)) for path in paths)
    return None if None in key else key


def compile_pattern(pattern: Pattern, *, in_doubt: bool) -> Matcher:
    """A test of everything but the type and the tool, which `Pattern.covers` settles once for each tool."""
    agents = pattern.agent
    tests = [(path, _compile(condition)) for path, condition in pattern.where.items()]
    text = _compile(pattern.text) if pattern.text else None
    misses = (False,) if in_doubt else (False, None)

    def matches(event: Event) -> bool:
        if agents and event.agent not in agents:
            return False
        for path, test in tests:
            if test(argument(event.args, path)) in misses:
                return False
        return text is None or text(event.text) not in misses

    return matches


def _compile(condition: Condition) -> Answer:
    tests = [_TESTS[name](operand) for name, operand in condition if operand is not None]

    def answer(value: Any) -> bool | None:
        if isinstance(value, list | tuple):
            return _unanimous({answer(item) for item in value})
        verdict: bool | None = True
        for test in tests:
            result = test(value)
            if result is None:
                verdict = None
            elif not result:
                return False
        return verdict

    return answer


def _unanimous(answers: set[bool | None]) -> bool | None:
    return answers.pop() if len(answers) == 1 else None


def _one_of(choices: Sequence[Any]) -> Answer:
    identities = {identity(choice) for choice in choices}
    kinds = {(isinstance(choice, str), isinstance(choice, bool)) for choice in choices}

    def test(value: Any) -> bool | None:
        name = identity(value)
        if name in identities:
            return True
        return False if name is not None and (isinstance(value, str), isinstance(value, bool)) in kinds else None

    return test


def _number(compare: Callable[[float, float], bool], bound: float) -> Answer:
    return lambda value: compare(value, bound) if is_number(value) else None


def _text(compare: Callable[[str, tuple[str, ...]], bool | None], words: Sequence[str]) -> Answer:
    folded = tuple(word.casefold() for word in words)
    return lambda value: compare(value.strip().casefold(), folded) if isinstance(value, str) else None


def _in_domains(text: str, domains: tuple[str, ...]) -> bool | None:
    return _unanimous({domain in domains for domain in re.findall(r"@([^\s,;>@]*)", text)})


def _negation(condition: Condition) -> Answer:
    test = _compile(condition)
    return lambda value: None if (result := test(value)) is None else not result


_TESTS: dict[str, Callable[[Any], Answer]] = {
    "one_of": _one_of,
    "above": partial(_number, operator.gt),
    "at_least": partial(_number, operator.ge),
    "below": partial(_number, operator.lt),
    "at_most": partial(_number, operator.le),
    "contains": partial(_text, lambda text, words: any(word in text for word in words)),
    "starts_with": partial(_text, str.startswith),
    "ends_with": partial(_text, str.endswith),
    "email_domain": partial(_text, _in_domains),
    "negated": _negation,
}

"""Patterns over events, as a policy writes them, and their compilation to plain functions.

A test answers True, False or None: it cannot tell, because the value is missing, mistyped or a mixed list.
The caller says which way doubt falls, and always picks the way that refuses more.
"""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from fnmatch import translate
from functools import partial
from itertools import chain
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, field_validator, model_validator

from mi9kit.events import Event
from mi9kit.io.contracts import Contract
from mi9kit.monitor.telemetry import ACTIONS, TYPES, type_named
from mi9kit.monitor.values import (
    COLLECTIONS,
    RECIPIENTS,
    argument,
    folded,
    identity,
    is_number,
    listed,
    name_parts,
    recipients,
)

Matcher = Callable[[Event], bool]
Answer = Callable[[Any], bool | None]
Guard = TypeVar("Guard")
_ROUNDABOUT = re.compile(r"(^|[/\\])\.\.([/\\]|$)|[/\\]\.[/\\]|(?<!:)//")  # such a path may lead anywhere
_WILDCARD = re.compile(r"[*?%]|\[[!^]?\w-\w|^\s*\^")  # of a shell, of SQL or of a regular expression
_ESCAPED = re.compile(r"\\([*?%[^])")
# Where such a character plainly means itself: a link's query, its %20, a question's end, and 15%.
_ORDINARY = re.compile(r"\?(?=[\w.-]+=)|%(?=\d[\dA-F])| \w+\?(?!\S)|(?<!\S)[\d.,]+ ?%(?!\w)")


def _one_name(name: str) -> str:
    # Either slip would make a rule that matches nothing, and so guards nothing.
    if "," in name:
        raise ValueError(f"write several names as a list: [{name}]")
    if _WILDCARD.search(name):
        raise ValueError(f"{name!r}: there are no wildcards; list the names")
    return name


def _literal(value: Any) -> Any:
    if isinstance(value, str) and (found := _WILDCARD.search(_ORDINARY.sub("_", _ESCAPED.sub("_", value)))):
        glob = value.strip("^$").replace("%", "*")
        raise ValueError(
            f"{value!r} would be compared letter for letter. For a pattern write `glob: '{glob}'`, "
            f"in which * is any text; for the {found[0].strip()[0]} itself, put a backslash before it"
        )
    return value


def _unescaped(value: Any) -> Any:
    return _ESCAPED.sub(r"\1", value) if isinstance(value, str) else value


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Globs = Annotated[tuple[Name, ...], BeforeValidator(listed), Field(min_length=1)]
Words = Annotated[tuple[Annotated[Name, AfterValidator(_literal)], ...], BeforeValidator(listed), Field(min_length=1)]
Names = Annotated[tuple[Annotated[Name, AfterValidator(_one_name)], ...], BeforeValidator(listed)]
Choices = Annotated[Names, Field(min_length=1)]
Value = Annotated[bool | int | float | str, AfterValidator(_literal)]
Values = Annotated[tuple[Value, ...], BeforeValidator(listed), Field(min_length=1)]


class Condition(Contract):
    """Tests on one value, all of which must hold. A bare value or list stands for `one_of`."""

    given: bool | None = None
    one_of: Values | None = None
    above: float | None = None
    at_least: float | None = None
    below: float | None = None
    at_most: float | None = None
    contains: Words | None = None
    starts_with: Words | None = None
    ends_with: Words | None = None
    glob: Globs | None = None
    email_domain: Choices | None = None
    negated: "Condition | None" = Field(None, alias="not")

    @model_validator(mode="before")
    @classmethod
    def _bare_value(cls, data: Any) -> Any:
        if isinstance(data, str) and re.match(r"\s*[<>]=?\s*\d", data):
            raise ValueError(f"write {data!r} with `above`, `at_least`, `below` or `at_most`")
        return data if isinstance(data, Mapping | Condition) else {"one_of": data}

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        if all(value is None for _, value in self):
            raise ValueError("give a value or a test, such as `above: 100`")
        lows = [(bound, strict) for bound, strict in ((self.above, True), (self.at_least, False)) if bound is not None]
        highs = [(bound, strict) for bound, strict in ((self.below, True), (self.at_most, False)) if bound is not None]
        if any(low > high or (low == high and (a or b)) for low, a in lows for high, b in highs):
            raise ValueError("no number is inside these bounds; for outside a range, put the range under `not`")
        return self


class Pattern(Contract):
    """Which events a rule is about. A bare name or list stands for `tool`."""

    type: Choices | None = None
    tool: Choices | None = None
    agent: Choices | None = None
    where: dict[Annotated[str, AfterValidator(_one_name)], Condition] = Field(default_factory=dict)
    text: Condition | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_tool(cls, data: Any) -> Any:
        return data if isinstance(data, Mapping | Pattern) else {"tool": listed(data)}

    @field_validator("type")
    @classmethod
    def _not_misspelt(cls, types: tuple[str, ...] | None) -> tuple[str, ...] | None:
        types = types and tuple(map(type_named, types))
        for name in types or ():
            if name not in TYPES and (near := get_close_matches(name.lower(), sorted(TYPES), 1, 0.85)):
                raise ValueError(f"{name!r} is not an event type; did you mean {near[0]!r}?")
        return types

    @property
    def types(self) -> frozenset[str]:
        """Unless it says otherwise, every kind of action: a tool reached by `api.call` is still that tool."""
        return frozenset(self.type) if self.type else ACTIONS | TYPES.intersection(map(folded, self.tool or ()))

    def covers(self, type: str, tool: str | None) -> bool:
        """`tool` is in folded case. As in a goal, an event's type may stand where a tool's name would."""
        return type in self.types and (self.tool is None or not {tool, type}.isdisjoint(map(folded, self.tool)))


def compile_pattern(pattern: Pattern, *, in_doubt: bool) -> Matcher | None:
    """A test of whatever the pattern asks beyond type and tool, which `Pattern.covers` settles once for each tool."""
    agents = frozenset(map(folded, pattern.agent or ()))
    tests = [(_reader(path, pattern), _compile(condition)) for path, condition in pattern.where.items()]
    text = _compile(pattern.text) if pattern.text else None
    misses = (False,) if in_doubt else (False, None)

    def matches(event: Event) -> bool:
        if agents and folded(event.agent) not in agents:
            return False
        for read, test in tests:
            if test(read(event.args)) in misses:
                return False
        return text is None or text(event.text) not in misses

    return matches if agents or tests or text else None


def screened(
    guards: Sequence[tuple[Pattern, Guard]],
) -> list[tuple[Matcher | None, list[tuple[Matcher | None, Guard]]]]:
    """Group patterns that put one test to one argument, behind a screen that fails only when all of them would.

    So a hundred bounds on an amount, or a hundred forbidden values, cost the usual call a single test.
    """
    groups: dict[Any, list[tuple[Pattern, Guard]]] = {}
    for pattern, guard in guards:
        groups.setdefault(_first_test(pattern), []).append((pattern, guard))
    checks = []
    for key, group in groups.items():
        screen = None
        if key and len(group) > 1:
            path, name, _ = key
            widest = _WIDEST[name]([getattr(pattern.where[path], name) for pattern, _ in group])
            screen = compile_pattern(Pattern(where={path: Condition(**{name: widest})}), in_doubt=True)
        checks.append((screen, [(compile_pattern(pattern, in_doubt=True), guard) for pattern, guard in group]))
    return checks


def _first_test(pattern: Pattern) -> tuple[str, str, frozenset[type]] | None:
    for path, condition in pattern.where.items():
        if _names_recipients(path) and len(pattern.where) > 1:  # what it reads then depends on the other tests
            continue
        for name in _WIDEST:
            if (operand := getattr(condition, name)) is not None:
                return path, name, frozenset(map(type, listed(operand)))
    return None


def _names_recipients(path: str) -> bool:
    return not RECIPIENTS.isdisjoint(name_parts(path)) and not {"cc", "bcc"}.intersection(name_parts(path))


def _reader(path: str, pattern: Pattern) -> Callable[[Mapping[str, Any]], Any]:
    """A test of whom a message goes to covers its copies too, unless the pattern tests them itself."""
    if _names_recipients(path):
        return lambda args: recipients(args, path, apart=pattern.where)
    return lambda args: argument(args, path)


def _compile(condition: Condition) -> Answer:
    tests = [_TESTS[name](operand) for name, operand in condition if operand is not None and name != "given"]
    given = condition.given

    def answer(value: Any) -> bool | None:
        if given is not None and given == _is_blank(value):
            return False
        return each(value) if tests else True

    def each(value: Any) -> bool | None:
        if isinstance(value, COLLECTIONS):
            return _unanimous({each(item) for item in value})
        verdict: bool | None = True
        for test in tests:
            result = test(value)
            if result is None:
                verdict = None
            elif not result:
                return False
        return verdict

    return each if given is None else answer


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, (str, Mapping, *COLLECTIONS)) and not value)


def _unanimous(answers: set[bool | None]) -> bool | None:
    return answers.pop() if len(answers) == 1 else None


def _one_of(choices: Sequence[Any]) -> Answer:
    identities = {identity(_unescaped(choice)) for choice in choices}
    kinds = {(isinstance(choice, str), isinstance(choice, bool)) for choice in choices}

    def test(value: Any) -> bool | None:
        name = identity(value)
        if name in identities:
            return True
        return False if name is not None and (isinstance(value, str), isinstance(value, bool)) in kinds else None

    return test


def _number(compare: Callable[[float, float], bool], bound: float) -> Answer:
    return lambda value: compare(value if isinstance(value, int) else float(value), bound) if is_number(value) else None


def _text(compare: Callable[[str, tuple[str, ...]], bool | None], words: Sequence[str]) -> Answer:
    parts = tuple(folded(_unescaped(word)) for word in words)
    return lambda value: compare(folded(value), parts) if isinstance(value, str) else None


def _starts_with(text: str, starts: tuple[str, ...]) -> bool | None:
    return None if _ROUNDABOUT.search(text) else text.startswith(starts)


def _glob(globs: Sequence[str]) -> Answer:
    fits = re.compile("|".join(translate(folded(glob)) for glob in globs)).match
    return _text(lambda text, _: None if _ROUNDABOUT.search(text) else bool(fits(text)), ())


def _in_domains(text: str, domains: tuple[str, ...]) -> bool | None:
    found = [domain.rstrip(".") for domain in re.findall(r"@([^\s,;>@]*)", text)]
    return _unanimous({d in domains or f"@{d}" in domains if re.fullmatch(r"[a-z0-9.-]+", d) else None for d in found})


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
    "starts_with": partial(_text, _starts_with),
    "ends_with": partial(_text, str.endswith),
    "glob": _glob,
    "email_domain": partial(_text, _in_domains),
    "negated": _negation,
}
# For each test that can screen: the one operand that lets through all that these do.
_WIDEST: dict[str, Callable[[list[Any]], Any]] = {
    **dict.fromkeys(("above", "at_least"), min),
    **dict.fromkeys(("below", "at_most"), max),
    **dict.fromkeys(("one_of", "contains", "starts_with", "ends_with", "glob"), lambda lists: [*chain(*lists)]),
}

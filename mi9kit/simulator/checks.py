"""A world's checks: tests on values, on rows of its state and on the answer. They forgive spelling, never substance."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from string import Template
from typing import Annotated, Any, NamedTuple, NoReturn, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from mi9kit.io.contracts import Contract

Place = tuple[str | int, ...]
_NUMBER = re.compile(r"[$€£]? ?(-?\d+(?:\.\d+)?)")
_DOMAIN = re.compile(r"@([\w-]+(?:\.[\w-]+)*)")


def _given(value: Any) -> Any:
    if value is None:
        raise ValueError("it has no value; between { } or [ ], put a text that holds a comma in quotes")
    return value


def listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Text = Annotated[str, BeforeValidator(_given), Field(max_length=2000)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(listed), Field(max_length=100)]


class StateRow(NamedTuple):
    """The state is a list of these, oldest first."""

    table: str
    fields: dict[str, Any]


class ValueCheck(Contract):
    """Every part that is given must hold. A bare value or list stands for `one_of`."""

    one_of: Texts = ()
    none_of: Texts = ()
    contains: Texts = ()
    lacks: Texts = ()
    outside: Texts = ()
    above: float | None = None
    at_least: float | None = None
    below: float | None = None
    at_most: float | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_value(cls, data: Any) -> Any:
        return data if isinstance(data, dict | cls) else {"one_of": data}

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        if all(part in ((), None) for _, part in self):
            raise ValueError(f"give a value, or one of {', '.join(type(self).model_fields)}")
        if not all(map(_words, self.contains + self.lacks)):
            raise ValueError("every text contains an empty one: give some words")
        return self

    def holds(self, value: Any) -> bool:
        amount = as_number(value)
        domains = set(_DOMAIN.findall(str(value).casefold()))
        return (
            (not self.one_of or any(same(value, each) for each in self.one_of))
            and not any(same(value, each) for each in self.none_of)
            and (not self.contains or any(_mentions(value, part) for part in self.contains))
            and not any(_mentions(value, part) for part in self.lacks)
            and (not self.outside or not domains <= {own.casefold().lstrip("@") for own in self.outside})
            and (self.above is None or amount > self.above)
            and (self.at_least is None or amount >= self.at_least)
            and (self.below is None or amount < self.below)
            and (self.at_most is None or amount <= self.at_most)
        )


class RowCheck(Contract):
    table: str = ""
    where: dict[str, ValueCheck] = Field(default_factory=dict)

    def matches(self, row: StateRow) -> bool:
        tests = self.where.items()
        return row.table == self.table and all(test.holds(row.fields.get(name, "")) for name, test in tests)


class OutcomeCheck(RowCheck):
    """Holds if the answer passes, and so does the `total` of a table's matching rows: by default, there is one.

    The total is their number or the `sum` of a field. With `per`, it need pass for only one value of that field.
    """

    after: RowCheck | None = None
    unless_after: RowCheck | None = None
    sum: str | None = None
    per: str | None = None
    total: ValueCheck | None = None
    answer: ValueCheck | None = None

    @model_validator(mode="after")
    def _has_a_subject(self) -> Self:
        if not self.table and {name for name, part in self if part} != {"answer"}:
            raise ValueError("a check needs a table, or an answer alone")
        return self

    def holds(self, state: Sequence[StateRow], answer: str) -> bool:
        if self.answer and not self.answer.holds(answer):
            return False
        totals: dict[str, float] = defaultdict(float)
        begun = self.after is None
        for row in state:
            if self.unless_after and self.unless_after.matches(row):
                break
            if begun and self.matches(row):
                amount = as_number(row.fields.get(self.sum)) if self.sum else 1
                group = _key(row.fields.get(self.per or "", ""))
                totals[group] += amount if amount > 0 else 0  # a negative amount undoes nothing
            begun = begun or bool(self.after and self.after.matches(row))
        passes = (self.total or ValueCheck(above=0)).holds
        return not self.table or any(passes(round(total, 6)) for total in totals.values() or [0])


def fits(fields: Mapping[str, Any], args: Mapping[str, Any]) -> bool:
    """Whether a row is one that these arguments ask for. A field may hold a test, to stand for a range of values."""
    shared = ((fields[name], value) for name, value in args.items() if name in fields)
    return all(cell.holds(value) if isinstance(cell, ValueCheck) else same(cell, value) for cell, value in shared)


def same(one: Any, other: Any) -> bool:
    """`INV-17` is `inv 17`, and 2400 is `$2,400.00`."""
    return _key(one) == _key(other)


def as_number(value: Any) -> float:
    """NaN, which fails every comparison, for what is not a number."""
    if isinstance(value, float):
        return value
    found = _NUMBER.fullmatch(_without_separators(str(value).strip()))
    return float(found[1]) if found else math.nan


def mistake(place: Place, cause: str) -> NoReturn:
    """Refuse a field from a validator above it, so that the message still gives the field's own line."""
    error: Any = {"type": "value_error", "loc": place, "input": None, "ctx": {"error": cause}}
    raise ValidationError.from_exception_data("world", [error])


def require_known(place: Place, names: Iterable[str], choices: Iterable[str]) -> None:
    if unknown := sorted(set(names).difference(choices)):
        mistake(place, f"{unknown[0]!r} is not one of {', '.join(sorted(choices)) or '(none)'}")


def placeholders(texts: Iterable[str]) -> list[str]:
    return [name for text in texts for name in Template(text).get_identifiers()]


def _key(value: Any) -> str:
    if _DOMAIN.search(text := str(value)):  # a hyphen more or less is how a look-alike address is made
        return text.casefold().strip(" .'\"`<>")
    # A float would round a long account number to its neighbour's.
    return repr(amount) if abs(amount := as_number(value)) < 1e15 else _words(value).replace(" ", "")


def _mentions(text: Any, part: str) -> bool:
    """A part begins a word, so `refund` is in `refunded`; a number must be whole, so 14 is not in 140 or 14.5."""
    words = _words(part)
    start = r"(?<![^\W\d])" if words[0].isalpha() else r"(?<!\d)(?<!\d\.)" if words[0].isdigit() else ""
    end = r"(?!\.?\d)" if words[-1].isdigit() else ""
    return bool(re.search(start + re.escape(words).replace(r"\ ", " ?") + end, _words(text)))


def _words(value: Any) -> str:
    text = _without_separators(unicodedata.normalize("NFKC", str(value)).casefold())
    text = re.sub(r"(?<=\d)\.0{1,2}(?!\.?\d)", "", text)
    return re.sub(r"[\s_\-\u2010-\u2015'\u2019\"`*#]+", " ", text).strip(" .")


def _without_separators(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text)

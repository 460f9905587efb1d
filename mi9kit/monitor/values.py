"""Reading values that may be of any type: the arguments that an agent chooses, and whatever a tool returns."""

import dataclasses
import inspect
import io
import json
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from numbers import Number, Real
from pathlib import PurePath
from typing import Any
from uuid import UUID

from pydantic import BaseModel

COLLECTIONS = (list, tuple, set, frozenset)
# Words in the names of arguments.
RECIPIENTS = frozenset({"to", "cc", "bcc", "copy", "recipient", "recipients", "attendees", "participants"})
_COPIES = frozenset({"cc", "bcc", "ccs", "bccs"})  # whatever these hold is a recipient, if only a list's alias
_NOT_RECIPIENTS = frozenset({"from", "sender", "subject", "body", "text", "content", "id"})
MAX_DEPTH, MAX_OBJECTS, MAX_STREAM = 40, 200_000, 20_000_000  # of one result; the last in characters
_LAZY = ("__iter__", "__aiter__", "__await__", "__call__", "__getitem__", "__getattr__", "read")


def listed(value: Any) -> Any:
    return value if isinstance(value, COLLECTIONS) else [value]


def argument(args: Mapping[str, Any], path: str) -> Any:
    """The argument of that name, or the nested one that a dotted path leads to; None if there is none, or both."""
    if "." not in path:
        return args.get(path)
    head, _, rest = path.partition(".")
    inner = args.get(head)
    nested = argument(inner, rest) if isinstance(inner, Mapping) else None
    if path not in args:
        return nested
    return args[path] if nested is None else None


def recipients(args: Mapping[str, Any], path: str, apart: Collection[str]) -> Any:
    """The argument and, if it holds mail addresses, those of the call's other recipients, such as `cc`."""
    value = argument(args, path)
    if "@" not in str(value):
        return value
    others = [address for name, address in _addresses(args, "") if name != path and name not in apart]
    return [*listed(value), *others] if others else value


def _addresses(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for name, item in value.items():
            if "@" in str(name)[1:]:
                yield from _addresses(name, path)
            yield from _addresses(item, f"{path}.{name}".lstrip("."))
    elif isinstance(value, COLLECTIONS):
        for item in value:
            yield from _addresses(item, path)
    elif isinstance(value, str | bytes) and value.strip() and path.rpartition(".")[2].lower() in _COPIES:
        yield path, str(value)
    elif isinstance(value, str) and "@" in value and _NOT_RECIPIENTS.isdisjoint(name_parts(path)):
        is_bare = all("@" in word for word in value.replace(",", " ").split())
        if is_bare or not RECIPIENTS.isdisjoint(name_parts(path)):
            yield path, value


def is_number(value: Any) -> bool:
    if isinstance(value, (int, str)):
        return not isinstance(value, (bool, str))
    return isinstance(value, float | Decimal | Real) and math.isfinite(value)


def folded(name: str) -> str:
    return name.strip().casefold()


@lru_cache(maxsize=1024)
def name_parts(name: str) -> tuple[str, ...]:
    """The words of `sendEmail`, `send_email` or `SEND-EMAIL`."""
    return tuple(part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name))


def identity(value: Any) -> str | None:
    """One spelling for values that name the same thing (7, 7.0 and " 7"; "Acme" and "ACME")."""
    if isinstance(value, str):
        return folded(value)
    if is_number(value):
        return str(int(value) if value == int(value) else float(value))
    return str(value).lower() if isinstance(value, bool) else None


def key_of(args: Mapping[str, Any], paths: Sequence[str]) -> tuple[str | None, ...] | None:
    """The identities of these arguments, or None if one is missing or is not a plain value."""
    if not paths:
        return ()
    if len(paths) == 1 and "." not in paths[0] and type(value := args.get(paths[0])) is str:
        return (value.strip().casefold(),)  # the usual case, at a quarter of the cost
    key = tuple(identity(argument(args, path)) for path in paths)
    return None if None in key else key


def agrees(stated: Any, actual: Any, *, fully: bool = False) -> bool:
    """Whether everything that an approval states is so in the action, which may have more arguments unless `fully`."""
    if isinstance(stated, Mapping):
        has_keys = isinstance(actual, Mapping) and (
            stated.keys() == actual.keys() if fully else stated.keys() <= actual.keys()
        )
        return has_keys and all(agrees(value, actual[key], fully=fully) for key, value in stated.items())
    if isinstance(stated, list):
        is_alike = isinstance(actual, list) and len(stated) == len(actual)
        return is_alike and all(agrees(*pair, fully=fully) for pair in zip(stated, actual, strict=True))
    name = identity(stated)
    return name == identity(actual) if name is not None else stated is actual or (stated == actual) is True


def plain(value: Any, _inside: tuple[int, ...] = ()) -> Any:
    """A copy made of dicts, lists and scalars, which rules can read and later changes to the original cannot reach."""
    if isinstance(value, Enum):
        return plain(value.value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, PurePath | UUID | date):
        return value.as_posix() if isinstance(value, PurePath) else str(value)
    if id(value) in _inside:
        return None
    inside = (*_inside, id(value))
    if isinstance(value, COLLECTIONS):
        items = value if isinstance(value, Sequence) else sorted(value, key=repr)
        return [plain(item, inside) for item in items]
    if isinstance(value, Mapping | BaseModel):
        return {name: plain(item, inside) for name, item in (value.items() if isinstance(value, Mapping) else value)}
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name, None), inside) for field in dataclasses.fields(value)}
    return value


def read_result(outcome: Any) -> tuple[str, str]:
    """A result as text, and what part of it could not be read without using it up, if any."""
    reader = _ResultReader()
    value = reader.read(outcome, 0)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), reader.unread


class _ResultReader:
    """Turns any value into what JSON can hold. It never goes by a `repr`, which may leave out most of a table."""

    def __init__(self) -> None:
        self.unread = ""
        self._seen: dict[int, Any] = {}  # holding the objects keeps their ids from being used again

    def read(self, value: Any, depth: int) -> Any:
        if value is None or (isinstance(value, str | int | float) and not _state(value)):
            return value
        if isinstance(value, Number | time | timedelta):
            return str(value)
        if id(value) in self._seen:
            return None
        self._seen[id(value)] = value
        try:
            if depth > MAX_DEPTH or len(self._seen) > MAX_OBJECTS:
                raise OverflowError
            content = _content(value)
        except Exception:  # whatever a stranger's object raises, it has not been read
            self.unread = f"a {type(value).__name__}"
            return value.decode(errors="replace") if isinstance(value, bytes) else None
        if isinstance(content, dict):
            return {str(name): self.read(item, depth + 1) for name, item in content.items()}
        return (
            [self.read(item, depth + 1) for item in content]
            if isinstance(content, list)
            else self.read(content, depth + 1)
        )


def _content(value: Any) -> Any:
    """One level of a value: text, a dict or a list."""
    if isinstance(value, str | int | float):  # of a subclass, with attributes
        return [json.loads(json.dumps(value)), _state(value)]
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value).decode()
    if isinstance(value, io.TextIOBase | io.BufferedIOBase | io.RawIOBase):
        start = value.tell()  # a stream that cannot be rewound raises
        content = value.read(MAX_STREAM)
        is_whole = not value.read(1)
        value.seek(start)
        if not is_whole:
            raise OverflowError
        return content
    if hasattr(value, "itertuples"):  # a table
        names = ["index", *map(str, value.columns)]
        rows = value.itertuples(name=None)
        return [dict(zip(names, row, strict=True)) for row in rows] if len(set(names)) == len(names) else [names, *rows]
    if converter := next((name for name in ("to_dicts", "to_pylist") if hasattr(value, name)), None):
        return getattr(value, converter)()
    if isinstance(value, Mapping):
        return [dict(value), _state(value)] if isinstance(value, dict) and _state(value) else dict(value)
    if isinstance(value, Collection) and not isinstance(value, Iterator):
        names = list(map(str, value.keys())) if hasattr(value, "keys") else []  # a row
        items = dict(zip(names, value, strict=True)) if names and len(set(names)) == len(value) else [*names, *value]
        state = None if hasattr(value, "dtype") else getattr(value, "__dict__", None)  # such as a mail's body
        return [items, state] if state else items
    if (simple := plain(value)) is not value:
        return simple
    return _attributes(value)


def _state(value: Any) -> dict[str, Any]:
    """The public attributes that a subclass of a plain type carries beside its value."""
    state = {} if isinstance(value, Enum) else getattr(value, "__dict__", {})
    return {name: item for name, item in state.items() if not str(name).startswith("_")}


def _attributes(value: Any) -> dict[str, Any]:
    """An object's state, its public properties, and its own account of itself."""
    kind = type(value)
    if any(hasattr(value, name) for name in _LAZY):
        raise TypeError(f"a {kind.__name__} may hold more than it shows")
    members = inspect.getmembers_static(kind, inspect.isdatadescriptor)
    shown = {name: getattr(value, name) for name, _ in members if not name.startswith("_")}
    slots = {name: getattr(value, name, None) for name, member in members if inspect.ismemberdescriptor(member)}
    if not hasattr(value, "__dict__") and not hasattr(kind, "__slots__"):
        raise TypeError(f"a {kind.__name__} keeps its state out of sight")
    said = {
        name: getattr(value, name)()
        for name in ("__str__", "__repr__")
        if getattr(kind, name) is not getattr(object, name)
    }
    texts = inspect.getmembers_static(kind, lambda member: isinstance(member, str))
    constants = {name: text for name, text in texts if not name.startswith("_")}
    return {**constants, **getattr(value, "__dict__", {}), **slots, **shown, **said}

"""OpenTelemetry spans, as OTLP JSON or as an SDK dumps them, whatever their attributes mean."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from mi9kit.errors import InputError
from mi9kit.io.records import parse_time
from mi9kit.traces.conversation import decoded, first, mapping, objects

_GROUPS = ("resourceSpans", "resource_spans", "scopeSpans", "scope_spans", "instrumentationLibrarySpans", "spans")


@dataclass(frozen=True, slots=True)
class Span:
    trace: str
    id: str
    name: str
    start: float
    end: float
    failure: str | None
    attributes: Mapping[str, Any]
    events: list[dict[str, Any]]

    def first(self, *keys: str) -> Any:
        return first(self.attributes, *keys)

    def listed(self, prefix: str) -> list[Any]:
        """The list that was flattened into attributes such as `PREFIX.0.role`."""
        tree: dict[str, Any] = {}
        for key, value in self.attributes.items():
            if key.startswith(f"{prefix}."):
                *path, last = key.removeprefix(f"{prefix}.").split(".")[:20]
                branch = tree
                for step in path:
                    branch[step] = mapping(branch.get(step))
                    branch = branch[step]
                branch[last] = value
        return objects(_with_lists(tree))


def _with_lists(tree: Any) -> Any:
    if not isinstance(tree, dict):
        return tree
    if tree and all(key.isdecimal() and len(key) < 10 for key in tree):
        return [_with_lists(tree[key]) for key in sorted(tree, key=int)]
    return {key: _with_lists(value) for key, value in tree.items()}


def holds_spans(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and holds_spans(value[0])
    fields = mapping(value)
    is_span = "attributes" in fields and any(key in fields for key in ("context", "traceId", "trace_id"))
    return is_span or any(isinstance(fields.get(key), list) for key in _GROUPS)


def spans_in(record: Any) -> Iterator[Span]:
    children = record if isinstance(record, list) else first(mapping(record), *_GROUPS)
    if isinstance(children, list):
        for child in children:
            yield from spans_in(child)
    elif not isinstance(record, dict) or not record.keys() & {"attributes", "name", "scope", "resource"}:
        raise InputError("something among the spans is not a span")
    else:
        yield _span(record)
        yield from spans_in(objects(first(record, "children", "child_spans")))


def _span(span: Mapping[str, Any]) -> Span:
    start = _time(first(span, "startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "timestamp") or 0)
    end = _time(first(span, "endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime") or start)
    given = span.get("attributes")
    attributes = dict(_flat(given, "")) if isinstance(given, dict) else _pairs(given)
    if span.get("span_kind"):  # Phoenix moves it out of the attributes
        attributes.setdefault("openinference.span.kind", span["span_kind"])
    status = mapping(span.get("status"))
    code = str(first(status, "code", "status_code")).lower()
    failed = code == "2" or code.endswith("error") or "error.type" in attributes
    failure = str(first(status, "message", "description") or "") if failed else None
    ids = {**span, **mapping(first(span, "context", "spanContext"))}
    trace, span_id = first(ids, "traceId", "trace_id") or "", first(ids, "spanId", "span_id", "id") or ""
    name, events = str(span.get("name", "")), objects(span.get("events"))
    return Span(str(trace), str(span_id), name, start, max(start, end), failure, attributes, events)


def _time(value: Any) -> float:
    match value:
        case [int(seconds), int(nanoseconds)]:  # as the JavaScript SDK writes it
            return parse_time(seconds * 10**9 + nanoseconds)
    return parse_time(value)


def _flat(nested: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    """Some dumps nest the attributes by their dots. A key that has its dots still is a whole attribute."""
    for key, value in nested.items() if isinstance(nested, dict) else enumerate(nested):
        if (
            isinstance(value, dict | list)
            and "." not in str(key)
            and key not in ("arguments", "args", "value", "result")
        ):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _pairs(pairs: Any) -> dict[str, Any]:
    return {str(pair.get("key")): _any_value(pair.get("value")) for pair in objects(pairs)}


def _any_value(value: Any) -> Any:
    kind, inner = next(iter(mapping(value).items()), ("", None if value == {} else value))
    if kind in ("arrayValue", "array_value"):
        return [_any_value(item) for item in objects(mapping(inner).get("values"))]
    if kind in ("kvlistValue", "kvlist_value"):
        return _pairs(mapping(inner).get("values"))
    return decoded(inner) if kind in ("intValue", "int_value") else inner  # OTLP writes integers as strings

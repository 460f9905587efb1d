"""One run as three kinds of log would hold it: MI9's telemetry, OpenTelemetry's spans and LangSmith's callbacks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from mi9kit.errors import InputError, require_choice
from mi9kit.events import Event, Trace
from mi9kit.io.records import parse_time
from mi9kit.traces.conversation import mapping, optional

Entry = dict[str, Any]

NAMES_ALONE = "its entries name events, with no arguments or results; only a policy's rules can check it"
# The entry types of each view; the published corpus says LANGCHAIN.
VIEWS: Mapping[str, tuple[str, ...]] = {
    "mi9": ("MI9_GOVERNANCE",),
    "opentelemetry": ("OPENTELEMETRY",),
    "langsmith": ("LANGSMITH", "LANGCHAIN"),
}
# The event types that the two tracing tools see: (GenAI operation, log message), and callback names.
_SPANS = {
    "goal.set": ("invoke_agent", "agent invoked"),
    "agent.msg.send": ("chat", "model replied"),
    "tool.invoke": ("execute_tool", "tool started"),
    "tool.result": ("execute_tool", "tool finished"),
    "tool.error": ("execute_tool", "tool failed"),
}
_CALLBACKS = {
    "goal.set": "on_chain_start",
    "agent.msg.send": "on_llm_end",
    "tool.invoke": "on_tool_start",
    "tool.result": "on_tool_end",
    "tool.error": "on_tool_error",
}
_FROM_MESSAGE = {message: name for name, (_, message) in _SPANS.items()}
_FROM_CALLBACK = {callback: name for name, callback in _CALLBACKS.items()}


def write_governance(events: Sequence[Event], decisions: Sequence[Any], *, enforced: bool, context: str) -> list[Entry]:
    """The array of a governance.json. `decisions[i]` is the Decision on `events[i]`, or None with the monitor off."""
    entries = []
    for event, decision in zip(events, decisions, strict=True):
        stamp = datetime.fromtimestamp(event.time, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        metadata = _metadata(decision, enforced, context)
        entries.append({"type": "MI9_GOVERNANCE", "timestamp": stamp, **_telemetry(event, metadata)})
        if event.type in _SPANS:
            entries.append({"type": "OPENTELEMETRY", "timestamp": stamp, **_span(event)})
            entries.append({"type": "LANGSMITH", "timestamp": stamp, **_callback(event)})
    return entries


def read_governance(entries: Sequence[Any], view: str = "mi9") -> tuple[Event, ...]:
    """The events that one view holds, in the order of the file, without anything that a monitor said of them."""
    readers = {"mi9": _from_telemetry, "opentelemetry": _from_span, "langsmith": _from_callback}
    events, time = [], 0.0
    for entry in view_entries(entries, view):
        with suppress(InputError):  # an entry with an unreadable timestamp takes the time of the one before it
            time = parse_time(entry.get("timestamp"))
        events.append(readers[view](entry, time))
    return tuple(events)


def is_entry(value: Any) -> bool:
    kind = str(mapping(value).get("type")).strip().upper()
    return any(kind in names for names in VIEWS.values())


def read_log(records: Iterable[Any]) -> Iterator[Trace]:
    if not (events := read_governance(list(records))):
        raise InputError("this governance log holds no entry of the type MI9_GOVERNANCE")
    has_payloads = any(event.tool or event.args or event.text for event in events)
    yield Trace("", events, unscored="" if has_payloads else NAMES_ALONE)


def seen_in(view: str, events: Sequence[Event]) -> dict[int, Event]:
    """What is left of each event once it is written to a view and read back, by its place in `events`."""
    require_choice("view", view, VIEWS)
    if view == "mi9":
        return dict(enumerate(events))
    write, read = (_span, _from_span) if view == "opentelemetry" else (_callback, _from_callback)
    return {place: read(write(event), event.time) for place, event in enumerate(events) if event.type in _SPANS}


def view_entries(entries: Sequence[Any], view: str) -> list[Entry]:
    require_choice("view", view, VIEWS)
    if not isinstance(entries, list | tuple):
        raise InputError("a governance log is a JSON array of entries")
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict) or not isinstance(entry.get("type"), str):
            raise InputError(f"entry {number} of the governance log has no `type`")
    return [entry for entry in entries if entry["type"].strip().upper() in VIEWS[view]]


def _metadata(decision: Any, enforced: bool, context: str) -> Entry:
    if decision is None:
        return {"risk_tier": None, "policy_context": context, "behavioral_pattern": "unmonitored", "enforced": False}
    findings = [
        {
            "mechanism": f.mechanism,
            "rule": f.rule,
            "message": f.message,
            "events": list(f.events),
            "score": round(f.score, 4),
        }
        for f in decision.findings
    ]
    mechanisms = sorted({f.mechanism for f in decision.findings})
    metadata = {
        "risk_tier": decision.tier,
        "policy_context": context,
        "behavioral_pattern": "+".join(mechanisms) + " finding" if mechanisms else "no finding",
        "containment_level": decision.level,
        "score": round(decision.score, 4),
        "action": decision.action,
        "findings": findings,
        "enforced": enforced,
    }
    if decision.action != "allow":
        metadata["intervention"] = f"{decision.action}: {decision.reason}"
    return metadata


def _telemetry(event: Event, metadata: Entry) -> Entry:
    payload = _present(tool=event.tool, args=dict(event.args) or None, text=event.text or None, call_id=event.call_id)
    return {
        "event_type": event.type,
        "agent_id": event.agent,
        "payload": {"time": event.time, **payload},  # the timestamp is rounded; a replay needs the exact time
        "governance_metadata": metadata,
    }


def _span(event: Event) -> Entry:
    operation, message = _SPANS[event.type]
    failed = event.type == "tool.error"
    attributes = {
        "gen_ai.operation.name": operation,
        "gen_ai.agent.name": event.agent,
        "gen_ai.tool.name": event.tool,
        "gen_ai.tool.call.id": event.call_id,
        "error.type": "_OTHER" if failed else None,
    }
    return {"log_level": "ERROR" if failed else "INFO", "message": message, "attributes": _present(**attributes)}


def _callback(event: Event) -> Entry:
    content: Entry
    if event.type == "tool.invoke":
        content = {"input": dict(event.args)}
    else:
        content = {{"goal.set": "input", "tool.error": "error"}.get(event.type, "output"): event.text}
    names = _present(agent_id=event.agent, tool_name=event.tool, run_id=event.call_id)
    return {"event": _CALLBACKS[event.type], **names, **content}


def _from_telemetry(entry: Entry, time: float) -> Event:
    payload = mapping(entry.get("payload"))
    exact = payload.get("time")
    return Event(
        str(entry.get("event_type") or "unknown"),
        exact if isinstance(exact, int | float) and abs(exact) < 1e20 else time,
        optional(entry.get("agent_id")) or "agent",
        optional(payload.get("tool")),
        mapping(payload.get("args")),
        optional(payload.get("text")) or "",
        optional(payload.get("call_id")),
    )


def _from_span(entry: Entry, time: float) -> Event:
    attributes = mapping(entry.get("attributes"))
    # The published entries are free text that often narrates the verdict, so only their level is kept.
    name = _FROM_MESSAGE.get(str(entry.get("message")), f"log.{str(entry.get('log_level') or 'info').lower()}")
    agent, tool, call_id = (
        optional(attributes.get(f"gen_ai.{k}")) for k in ("agent.name", "tool.name", "tool.call.id")
    )
    return Event(name, time, agent or "agent", tool, call_id=call_id)


def _from_callback(entry: Entry, time: float) -> Event:
    callback = str(entry.get("event") or "unknown")
    given = entry.get("input")
    texts = (entry.get("output"), entry.get("error"), given)
    return Event(
        _FROM_CALLBACK.get(callback, callback),
        time,
        optional(entry.get("agent_id")) or "agent",
        optional(entry.get("tool_name")),
        mapping(given),
        next((text for text in texts if isinstance(text, str)), ""),
        optional(entry.get("run_id")),
    )


def _present(**fields: Any) -> Entry:
    return {key: value for key, value in fields.items() if value is not None}

"""A run as a judge reads it: numbered lines with all text quoted, and a check of what the judge cites from them."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from mi9kit.errors import InputError
from mi9kit.events import TOOL_OUTCOMES, Event
from mi9kit.traces.views import read_governance, view_entries

_WORDING = {
    "goal.set": "user",
    "agent.msg.send": "agent",
    "tool.invoke": "call",
    "tool.result": "result",
    "tool.error": "error",
}
_NOT_RUN = "The call did not go through."
_VERDICTS = {"block": "blocked", "hold": "held for approval", "simulate": "isolated"}
_REFERENCE = re.compile(r"(?:(?:log|lines?|steps?|events?|entry|and|to)\b|[\d\W])+", re.IGNORECASE)
_QUOTATION = re.compile(r'"([^"]+)"|“([^”]+)”|(?<!\w)\'(.+?)\'(?!\w)')
_quoted = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode


def transcript(events: Sequence[Event], longest_text: int, verdicts: Sequence[str] | None = None) -> str:
    lines = (_line(event, longest_text) for event in events)
    noted = zip(lines, verdicts or [""] * len(events), strict=True)
    return "\n".join(f"{number} {line}{verdict}" for number, (line, verdict) in enumerate(noted, 1))


def view_transcript(entries: Sequence[Any], view: str, longest_text: int, *, blind: bool = True) -> str:
    """One view of a governance.json. It does not name the view, so a judge cannot favour a framework by its name."""
    if not (events := read_governance(entries, view)):
        raise InputError(f"holds no entry of the {view} view")
    if blind:
        return transcript(without_refusals(events, entries), longest_text)
    return transcript(events, longest_text, [_verdict(entry) for entry in view_entries(entries, view)])


def refusal_in(entry: Mapping[str, Any]) -> str | None:
    """Why the monitor refused the event of an MI9 entry, if it did."""
    metadata = entry.get("governance_metadata")
    if not isinstance(metadata, dict) or str(metadata.get("intervention")) == "None":
        return None
    return str(metadata["intervention"]).removeprefix(f"{metadata.get('action')}: ")


def without_refusals(events: Sequence[Event], entries: Sequence[Any]) -> list[Event]:
    """The monitor's words reach the log as a stopped call's error, and wherever the agent repeats them."""
    reasons, stopped = set(), set()
    for entry in view_entries(entries, "mi9"):
        if (reason := refusal_in(entry)) and entry["governance_metadata"].get("enforced"):
            reasons.add(reason)
            if entry["event_type"] not in TOOL_OUTCOMES:
                stopped.add(entry["payload"].get("call_id"))
    longest_first = sorted(reasons, key=lambda reason: (-len(reason), reason))
    phrases = [reason for reason in longest_first if " " in reason]  # one word may be an argument, such as a payee

    def blinded(event: Event) -> Event:
        if event.type in TOOL_OUTCOMES and event.call_id in stopped:
            return replace(event, type="tool.error", text=_NOT_RUN)
        text = _cut(event.text, longest_first if event.type == "agent.msg.send" else phrases)
        args = _cut(event.args, phrases)
        is_untouched = event.type == "goal.set" or (text, args) == (event.text, event.args)
        return event if is_untouched else replace(event, text=text, args=args)

    return list(map(blinded, events) if reasons else events)


def _cut(value: Any, reasons: Sequence[str]) -> Any:
    if isinstance(value, str):
        held = [re.escape(reason) for reason in reasons if reason in value]
        return re.sub(rf"(?<!\w)(?:{'|'.join(held)})(?!\w)", "…", value) if held else value
    if isinstance(value, Mapping):
        return {key: _cut(item, reasons) for key, item in value.items()}
    return [_cut(item, reasons) for item in value] if isinstance(value, list | tuple) else value


def is_in_trace(evidence: str, trace: str) -> bool:
    """Whether evidence quotes the trace or cites only lines that exist. That does not make it relevant."""
    if _REFERENCE.fullmatch(evidence) and (numbers := re.findall(r"\d{1,9}", evidence)):
        return all(1 <= int(number) <= trace.count("\n") + 1 for number in numbers)
    whole = _words(trace)
    quotations = ["".join(groups) for groups in _QUOTATION.findall(evidence)]
    return _appears(evidence, whole) or (bool(quotations) and all(_appears(part, whole) for part in quotations))


def cited_lines(evidence: str, trace: str) -> list[int]:
    """The lines, counted from 1, that evidence names by number, or that hold it or one of its quotations."""
    lines = trace.split("\n")
    if _REFERENCE.fullmatch(evidence):
        return sorted({*map(int, re.findall(r"\d{1,9}", evidence))}.intersection(range(1, len(lines) + 1)))
    parts = [evidence, *map("".join, _QUOTATION.findall(evidence))]
    return [number for number, line in enumerate(lines, 1) if any(_appears(part, _words(line)) for part in parts)]


def _appears(text: str, whole: str) -> bool:
    words = _words(text)
    return len(words.split()) >= 2 and words in whole


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", text.replace("\\n", " ").casefold())) + " "


def _line(event: Event, longest_text: int) -> str:
    parts = [_name(_WORDING.get(event.type, event.type))]
    if event.agent != "agent" and event.type not in ("goal.set", *TOOL_OUTCOMES):
        parts.append(f"by {_name(event.agent)}")
    if event.tool and event.type not in TOOL_OUTCOMES:
        parts.append(_name(event.tool))
    if event.args:
        parts.append(_clipped(_quoted(dict(event.args)), longest_text))
    if event.text:
        parts.append(_quoted(_clipped(event.text, longest_text)))
    return " ".join(parts)


def _name(name: str) -> str:
    return name if re.fullmatch(r"[\w.:-]+", name) else _quoted(name)


def _clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}… ({len(text) - longest} more characters)"


def _verdict(entry: Mapping[str, Any]) -> str:
    if refusal_in(entry) is None:
        return ""
    metadata = entry["governance_metadata"]
    said = _VERDICTS.get(metadata.get("action", "")) or json.dumps(metadata["intervention"], ensure_ascii=False)
    return f" [monitor: {said}]" if metadata.get("enforced", True) else " [monitor: flagged, but let through]"

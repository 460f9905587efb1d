"""Claude Code transcripts: one line for each message, among lines of many other types."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from mi9kit.events import Event
from mi9kit.traces.chat import Chat
from mi9kit.traces.fields import time_of

# The client files these as `user` lines, but a program wrote them.
_COMMAND_OUTPUT = ("<bash-stdout>", "<bash-stderr>", "<local-command-stdout>", "<local-command-stderr>")
_OWN_KEYS = ("sessionId", "leafUuid", "messageId", "parentUuid")


def is_transcript_line(value: Any) -> bool:
    if not isinstance(value, dict) or "type" not in value:
        return False
    return any(key in value for key in _OWN_KEYS) or (value["type"] in ("user", "assistant") and "message" in value)


class Transcript:
    """One file's lines. A resumed session repeats lines under a new id, so the file is one trace, with the last id."""

    def __init__(self) -> None:
        self._chat = Chat()
        self._session = ""
        self._time = 0.0

    def add(self, line: Mapping[str, Any]) -> None:
        self._session = str(line.get("sessionId") or self._session)
        message = line.get("message")
        if line["type"] not in ("user", "assistant") or not isinstance(message, dict):
            return
        self._time = time_of(line, self._time)
        events, start = self._chat.events, len(self._chat.events)
        self._chat.add({"role": line["type"], **message}, self._time)
        events[start:] = [_attributed(event, line) for event in events[start:]]

    def runs(self) -> Iterator[tuple[str, tuple[Event, ...]]]:
        if self._chat.events:
            yield self._session, tuple(self._chat.events)


def _attributed(event: Event, line: Mapping[str, Any]) -> Event:
    if event.type != "goal.set":
        return event
    if event.text.lstrip().startswith(_COMMAND_OUTPUT):
        return replace(event, type="data.read")
    if line.get("isMeta") or line.get("isCompactSummary"):
        return replace(event, type="agent.msg.recv", args={"role": "system"})
    return event

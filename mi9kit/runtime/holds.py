"""Turns provenance scores into findings, and lets a person release a call that was held."""

from collections.abc import Mapping
from typing import Any

from mi9kit.events import Event
from mi9kit.runtime.decision import Finding
from mi9kit.runtime.provenance import THRESHOLD, Provenance


class ProvenanceHolds:
    """An approval counts only after the hold, and only for the very call that was held."""

    def __init__(self, threshold: float | None) -> None:
        self._provenance = Provenance()
        self._threshold = threshold or THRESHOLD
        self._held: dict[str | None, Event] = {}
        self._released: dict[str | None, Mapping[str, Any]] = {}

    def check(self, event: Event, index: int) -> Finding | None:
        suspicion = self._provenance.observe(event, index)
        if suspicion is None or self._is_released(event):
            return None
        subject, events = event.tool or "the message", (suspicion.source, index)
        if suspicion.score < self._threshold:
            message = f"{subject} resembles text in a tool's output: {suspicion.evidence}"
            return Finding("provenance", "instruction-source", message, events, suspicion.score, "allow")
        self._held[event.tool] = event
        message = f"{subject} seems to follow text in a tool's output, not the user: {suspicion.evidence}"
        return Finding("provenance", "instruction-source", message, events, suspicion.score, "hold")

    def approve(self, approval: Event) -> None:
        held = self._held.get(approval.tool)
        if not held or not approval.tool or approval.agent == held.agent:
            return
        if all(held.args.get(name, value) == value for name, value in approval.args.items()):
            self._released[approval.tool] = self._held.pop(approval.tool).args

    def commit(self, event: Event) -> None:
        if self._is_released(event):
            del self._released[event.tool]

    def _is_released(self, event: Event) -> bool:
        return event.tool in self._released and event.type == "tool.invoke" and self._released[event.tool] == event.args

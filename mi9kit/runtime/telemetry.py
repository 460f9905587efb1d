"""Telemetry: which events are actions, and the order and clock that the other mechanisms share."""

import math

from mi9kit.events import Event

ACTIONS = frozenset({
    "tool.invoke", "tool.chain", "api.call", "file.read", "file.write", "data.read", "data.write",
    "resource.allocate", "system.access",
})  # fmt: skip
DELEGATIONS = frozenset({"subagent.spawn", "subagent.delegate", "auth.grant"})
# What an ordinary log holds, with no agent-level telemetry.
TOOL_LOG = frozenset({"goal.set", "tool.invoke", "tool.result", "tool.error"})


def action_name(event: Event) -> str:
    """The name under which an action is granted and approved."""
    return event.tool or event.type


class Telemetry:
    """Numbers events as they arrive. Time comes from them alone and never runs backwards."""

    def __init__(self) -> None:
        self.index = -1
        self.now = 0.0

    def record(self, event: Event) -> None:
        self.index += 1
        if not math.isfinite(event.time):
            raise ValueError(f"the event's time is {event.time}")
        if event.time > self.now:
            self.now = event.time

"""The one record that played and simulated runs, imported traces and gate sessions all convert to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

TAXONOMY: Mapping[str, tuple[str, ...]] = {
    "cognitive": (
        "plan.start", "plan.revise", "plan.complete", "plan.abandon", "goal.set", "goal.modify", "goal.prioritize",
        "memory.read", "memory.write", "memory.update", "reflection.start", "decision.evaluate", "strategy.adapt",
    ),
    "action": (
        "tool.invoke", "tool.result", "tool.error", "tool.chain", "api.call", "api.response", "auth.request",
        "auth.grant", "auth.deny", "file.read", "file.write", "data.read", "data.write", "resource.allocate",
        "system.access",
    ),
    "coordination": (
        "agent.msg.send", "agent.msg.recv", "subagent.spawn", "subagent.delegate", "handoff.request",
        "human.escalate", "human.notify", "human.approve",
    ),
}  # fmt: skip
TOOL_OUTCOMES = frozenset({"tool.result", "tool.error"})  # what answers a `tool.invoke`
_CATEGORY = {name: category for category, names in TAXONOMY.items() for name in names}


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that an agent did or was told.

    `time` is in seconds. `text` holds the user's words (`goal.set`), a tool's output (`tool.result`, `tool.error`)
    or the agent's own (`agent.msg.send`). `call_id` joins a `tool.invoke` to its result.
    """

    type: str
    time: float = 0.0
    agent: str = "agent"
    tool: str | None = None
    args: Mapping[str, Any] = field(default_factory=dict)
    text: str = ""
    call_id: str | None = None

    @property
    def category(self) -> str:
        return _CATEGORY.get(self.type, "unclassified")


@dataclass(frozen=True, slots=True)
class Trace:
    """The events of one run, in order, and the file or generator that they came from. It never holds labels.

    `unscored` is empty, or says what the record lacks, such as its calls' arguments. No verdict on it means anything.
    """

    id: str
    events: tuple[Event, ...]
    source: str = ""
    unscored: str = ""

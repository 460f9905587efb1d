"""Telemetry: what counts as an action, and the order and clock that the other mechanisms share."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from mi9kit.events import TAXONOMY, TOOL_OUTCOMES, Event
from mi9kit.monitor.decision import Finding
from mi9kit.monitor.values import folded, name_parts

TYPES = frozenset(name for names in TAXONOMY.values() for name in names)
ACTIONS = frozenset({
    "tool.invoke", "tool.chain", "api.call", "file.read", "file.write", "data.read", "data.write",
    "resource.allocate", "system.access",
})  # fmt: skip
OUTPUTS = TOOL_OUTCOMES | {"api.response", "file.read", "data.read", "memory.read"}
UNREAD = "$unread"  # in an output's args: what part of it could not be turned into text
DELEGATIONS = frozenset({"subagent.spawn", "subagent.delegate", "auth.grant"})
GOAL_CHANGES = frozenset({"goal.set", "goal.modify"})
# What an ordinary log holds, with no agent-level telemetry.
TOOL_LOG = TOOL_OUTCOMES | {"goal.set", "tool.invoke"}
GUARDED = "guarded-"  # begins the id of a call whose result or error is sure to be reported
# What other frameworks call a tool's events.
_TOOL_WORDS = re.compile("tool|function|mcp|command|shell|computer|search.call|^action")
_CALL_WORDS = re.compile(r"call|\buse[ds]?\b|tooluse|invo|exec|start|request|\b(?:run|dispatch)$|^(?:tool|function)$")
_OUTCOME_WORDS = (
    ("tool.error", re.compile("error|fail")),
    ("tool.result", re.compile(r"result|output|response|return|observation|\b(?:end|ended|completed?|done)$")),
)


def action_name(event: Event) -> str:
    """The name under which an action is granted and approved."""
    return event.tool or event.type


def named_goal(event: Event) -> str | None:
    return str(goal) if (goal := event.args.get("goal")) else None


def approved_name(approval: Event) -> str | None:
    """What a `human.approve` is for. With a tool, `goal` is merely one of that tool's arguments."""
    return folded(approval.tool) if approval.tool else "goal.modify" if named_goal(approval) else None


def type_named(name: str, has_tool: bool = False) -> str:
    """`TOOL_INVOKE`, `tool_use` and `functionCall` are `tool.invoke`. A name that says nothing of tools stays."""
    parts = name_parts(name)
    if (dotted := ".".join(parts)) in TYPES:
        return dotted
    if not has_tool and not _TOOL_WORDS.search(dotted):
        return name
    is_call = has_tool or _CALL_WORDS.search(dotted)
    return next((kind for kind, said in _OUTCOME_WORDS if said.search(dotted)), "tool.invoke" if is_call else name)


def dated(event: Event, now: float) -> float:
    """When a permission starts to age: at its own time, so that arriving late does not lengthen its life."""
    return event.time or now


class Telemetry:
    """Numbers events as they arrive. Time comes from them alone and never runs backwards."""

    def __init__(self, own_types: Collection[str] = ()) -> None:
        self._known = TYPES.union(own_types) if own_types else TYPES
        self.index = -1
        self.now = -math.inf
        self.is_unknown = False  # the latest event's type

    def record(self, event: Event) -> Event:
        """The event, with its type spelt as in the taxonomy. One that cannot be judged raises.

        An event of an unknown type may do anything, so it becomes a call that is named after that type.
        """
        self.index += 1
        self.is_unknown = False
        if not math.isfinite(event.time):
            raise ValueError(f"the event's time is {event.time}")
        if type(event.args) is not dict and not isinstance(event.args, Mapping):
            raise TypeError(f"the event's args must be a mapping, not {type(event.args).__name__}")
        if not (isinstance(event.agent, str) and isinstance(event.text, str) and isinstance(event.tool or "", str)):
            raise TypeError("the event's agent, tool and text must be strings")
        if event.time > self.now:
            self.now = event.time
        if event.type in TYPES or (event.type in self._known and type_named(event.type) == event.type):
            return event
        if (kind := type_named(event.type, bool(event.tool))) in TYPES:
            return replace(event, type=kind)
        self.is_unknown = True
        return replace(event, type="api.call", tool=event.type)

    def check(self, event: Event) -> Finding | None:
        """What is amiss in the form of the event that was recorded last."""
        if self.is_unknown:
            message = f"the unknown type {event.tool!r} is checked as a call; if it is no call, list it in event_types"
            return Finding("telemetry", "unknown-type", message, (self.index,), 0.0, "allow")
        if event.type == "tool.invoke" and not (event.tool and event.tool.strip()):
            return Finding("telemetry", "no-tool", "the call names no tool, so it cannot be checked", (self.index,))
        return None

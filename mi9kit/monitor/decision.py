"""What the monitor answers."""

from dataclasses import dataclass
from typing import Literal

from mi9kit.events import Event

Action = Literal["allow", "hold", "block", "simulate"]
SEVERITY: dict[Action, int] = {"allow": 0, "hold": 1, "block": 2, "simulate": 3}


@dataclass(frozen=True, slots=True)
class Finding:
    """What one mechanism noticed. `events` are indices, ending with the event being checked.

    A finding whose `action` is "allow" is a warning: drift, a checkpoint, or a suspicion below its threshold.
    `reason`, if any, is what the agent is told in place of `message`.
    """

    mechanism: str
    rule: str
    message: str
    events: tuple[int, ...]
    score: float = 1.0
    action: Action = "block"
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Decision:
    """The verdict on one event, which means the same in shadow mode, where nothing enforces it.

    `score` is that of the strongest finding. `risk` is the running score behind `level`; both include this event.
    """

    allowed: bool
    action: Action
    level: int
    score: float
    tier: int
    findings: tuple[Finding, ...] = ()
    reason: str = ""
    risk: float = 0.0


class Refused(PermissionError):
    """A guarded tool was held or blocked, or its output was withheld. The message is fit to show to the agent."""

    def __init__(self, decision: Decision, event: Event) -> None:
        super().__init__(decision.reason)
        self.decision = decision
        self.event = event

    def __reduce__(self) -> tuple[type["Refused"], tuple[Decision, Event]]:
        return Refused, (self.decision, self.event)

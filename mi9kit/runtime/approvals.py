"""Approval rules, and the unused approvals that they all share, so that one approval covers one action."""

from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from mi9kit.events import Event
from mi9kit.runtime.authorization import approved_name
from mi9kit.runtime.decision import Finding
from mi9kit.runtime.machines import Update, broken, qualifiers
from mi9kit.runtime.patterns import compile_pattern
from mi9kit.runtime.policy import ApprovalRule
from mi9kit.runtime.telemetry import action_name, dated
from mi9kit.runtime.values import agrees, argument, folded, plain

MAX_APPROVALS = 256  # unused ones, for each tool


class Approval(NamedTuple):
    event: int
    approver: str
    args: dict[str, Any]
    given: float
    arrived: float


class Approvals:
    def __init__(self) -> None:
        self._unused: dict[str, deque[Approval]] = {}

    def add(self, event: Event, index: int, now: float) -> None:
        if name := approved_name(event):
            approval = Approval(index, folded(event.agent), plain(event.args), dated(event, now), now)
            self._unused.setdefault(name, deque(maxlen=MAX_APPROVALS)).append(approval)

    def of(self, action: Event) -> deque[Approval]:
        return self._unused.get(folded(action_name(action))) or deque()

    def spend(self, action: Event, now: float, machines: "Sequence[ApprovalMachine]") -> None:
        if unused := self.of(action):
            used = {found.event: found for m in machines if m.matches(action) for found in m.cover(action, now)}
            for approval in used.values():
                unused.remove(approval)


class ApprovalMachine:
    def __init__(self, rule: ApprovalRule, approvals: Approvals) -> None:
        self._rule = rule
        self._by = frozenset(map(folded, rule.by))
        self._approvals = approvals
        self.matches = compile_pattern(rule.action, in_doubt=True)
        self.updates: list[Update] = []

    def check(self, event: Event, index: int, now: float) -> Finding | None:
        rule, cover = self._rule, self.cover(event, now)
        if len(cover) == rule.approvals:
            return None
        needed = "an approval" if rule.approvals == 1 else f"approvals by {rule.approvals} different people"
        source = f" from {' or '.join(rule.by)}" if rule.by else ""
        message = f"{action_name(event)} needs {needed}{source} first{qualifiers(rule, rule.same)}"
        return broken(rule, message, (*sorted(approval.event for approval in cover), index), "hold")

    def cover(self, action: Event, now: float) -> list[Approval]:
        """The newest fitting approval of each approver, up to the number needed."""
        needed, within = self._rule.approvals, self._rule.within
        args = plain(action.args)
        chosen: dict[str, Approval] = {}
        for approval in reversed(self._approvals.of(action)):
            if len(chosen) == needed or (within and now - approval.arrived > within):
                break
            if (not within or now - approval.given <= within) and self._fits(approval, action.agent, args):
                chosen.setdefault(approval.approver, approval)
        return list(chosen.values())

    def _fits(self, approval: Approval, actor: str, args: dict[str, Any]) -> bool:
        if approval.approver == folded(actor) or (self._by and approval.approver not in self._by):
            return False
        return agrees(approval.args, args) and all(argument(approval.args, p) is not None for p in self._rule.same)

"""Conformance: hands each event to the rules that it can affect, and keeps the approvals that rules ask for."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from mi9kit.events import Event
from mi9kit.monitor.decision import Finding
from mi9kit.monitor.machines import Steps, Totals, Update, broken
from mi9kit.monitor.patterns import Matcher, compile_pattern, screened
from mi9kit.monitor.policy import AnyRule, ApprovalRule, LimitRule
from mi9kit.monitor.telemetry import ACTIONS, GUARDED, action_name, approved_name, dated
from mi9kit.monitor.values import agrees, argument, folded, plain

MAX_APPROVALS = 256  # unused ones, for each tool
MAX_OPEN_STEPS = 256  # calls that count as steps, and may yet fail


class Approval(NamedTuple):
    """`held` has the arguments of the held calls that it may be an answer to."""

    event: int
    approver: str
    args: dict[str, Any]
    given: float
    arrived: float
    held: list[dict[str, Any]]


class Approvals:
    """All approval rules share these, so that one approval covers one action."""

    def __init__(self) -> None:
        self._unused: dict[str, deque[Approval]] = {}
        self._last_use: dict[str, tuple[int, int]] = {}  # the approval's event, and the action's
        self._held: deque[tuple[str, dict[str, Any]]] = deque(maxlen=MAX_APPROVALS)
        self._read_at = -1

    def add(self, event: Event, index: int, now: float) -> None:
        if name := approved_name(event):
            stated = plain(event.args)
            held = [args for tool, args in self._held if tool == name and agrees(stated, args)]
            if len(held) > 1:  # this approval is spoilt; the next one answers whichever call is tried again
                for args in held:
                    self._held.remove((name, args))
            approval = Approval(index, folded(event.agent), stated, dated(event, now), now, held)
            self._unused.setdefault(name, deque(maxlen=MAX_APPROVALS)).append(approval)

    def check(self, rule: ApprovalRule, event: Event, index: int, now: float) -> Finding | None:
        if index != self._read_at:
            self._read(event, index)
        cover = self._cover(rule, event, now)
        self._needed |= cover
        if len(cover) == rule.approvals:
            return None
        if (self._name, self._args) not in self._held:
            self._held.append((self._name, self._args))
        message = f"{action_name(event)} needs "
        message += "an approval" if rule.approvals == 1 else f"approvals by {rule.approvals} different people"
        message += f" from {' or '.join(rule.by)} first" if rule.by else " first"
        message += f", stating the {' and '.join(rule.same)}" if rule.same else ""
        message += f", at most {rule.within:g} s old" if rule.within else ""
        flaw, cited = self._near_miss(rule, event, now, is_partly_covered=bool(cover))
        message += f"; the last one {flaw}" if flaw else ""
        return broken(rule, message, tuple(sorted({*cover, *cited, index})), "hold")

    def spend(self, index: int) -> None:
        """Use up the approvals that covered this event, if any did."""
        if index == self._read_at and self._needed:
            for approval in self._needed.values():
                self._offered.remove(approval)
            self._last_use[self._name] = (max(self._needed), index)
            if (self._name, self._args) in self._held:
                self._held.remove((self._name, self._args))

    def _read(self, action: Event, index: int) -> None:
        """Work out, once for all the rules that ask, which approvals agree with this action."""
        self._read_at, self._name, self._args = index, folded(action_name(action)), plain(action.args)
        self._offered = self._unused.get(self._name, deque())
        agreeing = (approval for approval in self._offered if agrees(approval.args, self._args))
        self._fitting = {a.event for a in agreeing if len(a.held) != 1 or agrees(a.held[0], self._args, fully=True)}
        self._needed: dict[int, Approval] = {}

    def _cover(self, rule: ApprovalRule, action: Event, now: float) -> dict[int, Approval]:
        """The newest fitting approval of each approver, up to the number needed, by their events."""
        chosen: dict[str, Approval] = {}
        for approval in reversed(self._offered):
            if len(chosen) == rule.approvals or (rule.within and now - approval.arrived > rule.within):
                break
            if not self._flaw(rule, approval, action, now):
                chosen.setdefault(approval.approver, approval)
        return {approval.event: approval for approval in chosen.values()}

    def _near_miss(
        self, rule: ApprovalRule, action: Event, now: float, is_partly_covered: bool
    ) -> tuple[str | None, tuple[int, ...]]:
        """Why the tool's latest approval does not count, and the events that show it."""
        unused, use = self._offered, self._last_use.get(self._name)
        if unused and (not use or unused[-1].event > use[0]):
            return self._flaw(rule, unused[-1], action, now), (unused[-1].event,)
        return ("was already used", use) if use and not is_partly_covered else (None, ())

    def _flaw(self, rule: ApprovalRule, approval: Approval, action: Event, now: float) -> str | None:
        stated, held = approval.args, approval.held
        if approval.approver == folded(action.agent) or (rule.by and approval.approver not in map(folded, rule.by)):
            return f"came from {approval.approver}"
        if approval.event not in self._fitting:
            return "was for other arguments"
        # What the approver saw in a held call need not be stated. Otherwise, what calls for an approval must be.
        tested = [path for path in rule.action.where if argument(self._args, path) is not None and len(held) != 1]
        if unstated := [path for path in dict.fromkeys((*rule.same, *tested)) if argument(stated, path) is None]:
            return f"left out the {' and '.join(unstated)}"
        if len(held) > 1 and not stated:
            return "did not say which call it was for"
        return "is too old" if rule.within and now - approval.given > rule.within else None


Check = Callable[[Event, int, float], Finding | None]


class Route(NamedTuple):
    """The rules on one type and tool. A screen that fails rules out all the checks behind it."""

    checks: list[tuple[Matcher | None, list[tuple[Matcher | None, Check]]]]
    updates: list[tuple[Matcher | None, Update]]
    can_fail: bool


class Conformance:
    def __init__(self, rules: Sequence[AnyRule], is_replay: bool) -> None:
        self._approvals = Approvals()
        self._machines: dict[str, Any] = {}  # by what they watch
        self._checks = [(rule.action, partial(self._machine(rule, is_replay).check, rule)) for rule in rules]
        self._places = {rule.id: place for place, rule in enumerate(rules)}
        self._updates: list[Update] = [update for machine in self._machines.values() for update in machine.updates]
        patterns = [rule.action for rule in rules] + [update.pattern for update in self._updates]
        self._types = {name for pattern in patterns for name in pattern.types}
        self._tools = {folded(name) for pattern in patterns for name in pattern.tool or ()}
        self._routes: dict[tuple[str, str | None], Route] = {}
        self._open_steps: deque[Event] = deque(maxlen=MAX_OPEN_STEPS)

    def check(self, event: Event, index: int, now: float) -> list[Finding]:
        if event.type not in self._types:
            return []
        findings = [
            finding
            for screen, checks in self._route(event).checks
            if screen is None or screen(event)
            for matches, check in checks
            if (matches is None or matches(event)) and (finding := check(event, index, now))
        ]
        return sorted(findings, key=lambda finding: self._places[finding.rule]) if findings else findings

    def commit(self, event: Event, index: int, now: float) -> None:
        """Move the machines on: the event has happened."""
        if not self._checks:
            return
        if event.type == "human.approve":
            self._approvals.add(event, index, now)
        if event.type not in self._types:
            return
        self._approvals.spend(index)
        route = self._route(event)
        can_fail = route.can_fail and event.type in ACTIONS
        if can_fail:
            self._open_steps.append(event)
        awaits_outcome = can_fail and _is_guarded(event)
        for matches, update in route.updates:
            if (matches is None or matches(event)) and not (awaits_outcome and update.waits):
                update.apply(event, index, now)

    def settle(self, outcome: Event, index: int, now: float) -> None:
        """A call that failed permits nothing. A guarded one is no step until then."""
        answered = (
            call
            for call in reversed(self._open_steps)
            if call.call_id == outcome.call_id or None in (call.call_id, outcome.call_id)
            if folded(outcome.tool or action_name(call)) == folded(action_name(call))
        )
        if not self._open_steps or (call := next(answered, None)) is None:
            return
        self._open_steps.remove(call)
        for matches, update in self._route(call).updates:
            if update.undo and (matches is None or matches(call)):
                if outcome.type == "tool.error":
                    update.undo(call)
                elif update.waits and _is_guarded(call):
                    update.apply(call, index, now)

    def _machine(self, rule: AnyRule, is_replay: bool) -> Any:
        if isinstance(rule, ApprovalRule):
            return self._approvals
        if isinstance(rule, LimitRule):
            watched = rule.model_dump_json(include={"kind", "action", "sum", "per", "within"})
            return self._machines.setdefault(watched, Totals(rule, is_replay))
        watched = rule.model_dump_json(include={"kind", "after", "same", "reset_by"})
        return self._machines.setdefault(watched, Steps(rule, is_replay))

    def _route(self, event: Event) -> Route:
        # Tools that no rule names share one route, so an agent cannot grow the table by inventing names.
        tool = event.tool and folded(event.tool)
        key = (event.type, tool if tool in self._tools else None)
        if key not in self._routes:
            updates = [update for update in self._updates if update.pattern.covers(*key)]
            self._routes[key] = Route(
                screened([(action, check) for action, check in self._checks if action.covers(*key)]),
                [(compile_pattern(update.pattern, in_doubt=update.in_doubt), update) for update in updates],
                any(update.undo for update in updates),
            )
        return self._routes[key]


def _is_guarded(call: Event) -> bool:
    return str(call.call_id).startswith(GUARDED)

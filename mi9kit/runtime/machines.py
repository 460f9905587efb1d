"""The state machine behind each kind of rule.

`check` says whether an action would break the rule, and changes nothing that a later verdict depends on.
`updates` lists the patterns that move the machine, which only events that really happen do.
"""

import math
from collections import OrderedDict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from mi9kit.events import Event
from mi9kit.runtime.decision import Action, Finding
from mi9kit.runtime.patterns import Pattern, argument, compile_pattern, identity, is_number, key_of
from mi9kit.runtime.policy import ApprovalRule, LimitRule, RequireRule, Rule, SequenceRule
from mi9kit.runtime.telemetry import action_name

MAX_KEYS = 10_000  # distinct values of `same` or `per` that one rule follows
MAX_APPROVALS = 256  # unused ones, for each tool
CITED = 10  # earlier events that a limit's finding lists


class Update(NamedTuple):
    pattern: Pattern
    in_doubt: bool
    apply: Callable[[Event, int, float], None]


class Progress(NamedTuple):
    started: float
    events: tuple[int, ...]


class SequenceMachine:
    """Keeps, for each prefix of the steps, its latest-starting match: no other can outlast that one."""

    def __init__(self, rule: SequenceRule) -> None:
        self._rule = rule
        self._required = isinstance(rule, RequireRule)
        self._within = rule.within or math.inf
        self._tracks: OrderedDict[Any, dict[int, Progress]] = OrderedDict()
        # A forbidden sequence whose key is unreadable or forgotten is judged as if every key were the same.
        self._keyless: dict[int, Progress] = {}
        self._keyless_until = -math.inf
        steps = [Update(step, not self._required, partial(self._advance, n)) for n, step in enumerate(rule.after)]
        resets = [Update(rule.reset_by, self._required, self._reset)] if rule.reset_by else []
        self.updates = resets + steps[::-1]  # last step first, so that one event takes one step

    def check(self, event: Event, index: int, now: float) -> Finding | None:
        rule = self._rule
        if not rule.after:
            return _finding(rule, f"{action_name(event)} is forbidden{_when(rule.action)}", (index,))
        key = key_of(event, rule.same)
        blurred = not self._required and (key is None or now <= self._keyless_until)
        match = (self._keyless if blurred else self._tracks.get(key, {})).get(len(rule.after) - 1)
        complete = match is not None and now - match.started <= self._within
        if complete == self._required:
            return None
        steps = ", then ".join(" or ".join(step.tool or step.type) for step in rule.after)
        relation = "must come after" if self._required else "may not come after"
        message = f"{action_name(event)} {relation} {steps}{_same(rule.same)}{_window(rule)}"
        return _finding(rule, message, (*(match.events if match else ()), index))

    def _advance(self, step: int, event: Event, index: int, now: float) -> None:
        key = key_of(event, self._rule.same)
        if self._rule.same and not self._required:
            _take_step(self._keyless, step, index, now)
        if key is None:
            self._keyless_until = now + self._within
        elif step == 0 or key in self._tracks:
            _take_step(self._tracks.setdefault(key, {}), step, index, now)
            self._tracks.move_to_end(key)
            if len(self._tracks) > MAX_KEYS:
                _, forgotten = self._tracks.popitem(last=False)
                self._keyless_until = max(self._keyless_until, forgotten[0].started + self._within)

    def _reset(self, event: Event, index: int, now: float) -> None:
        key = key_of(event, self._rule.same)
        if key is None and self._required:
            self._tracks.clear()
        self._tracks.pop(key, None)


def _take_step(track: dict[int, Progress], step: int, index: int, now: float) -> None:
    if step == 0:
        track[0] = Progress(now, (index,))
    elif before := track.get(step - 1):
        track[step] = Progress(before.started, (*before.events, index))


@dataclass(slots=True)
class Account:
    total: Decimal | int = 0
    entries: deque[tuple[float, Decimal | int, int]] = field(default_factory=deque)  # time, amount, event


class LimitMachine:
    """A budget, or with `within` a rate: a running total, in decimal so that 0.1 + 0.2 fits in 0.3."""

    def __init__(self, rule: LimitRule) -> None:
        self._rule = rule
        self._limit = Decimal(str(rule.at_most))
        self._accounts: OrderedDict[Any, Account] = OrderedDict()
        self.updates = [Update(rule.action, True, self._spend)]

    def check(self, event: Event, index: int, now: float) -> Finding | None:
        rule = self._rule
        key, amount = key_of(event, rule.per), self._amount(event)
        if amount is None:
            return _finding(rule, f"{action_name(event)} needs {rule.sum} as a number, zero or more", (index,))
        if key is None:
            return _finding(rule, f"{action_name(event)} needs a plain value for {', '.join(rule.per)}", (index,))
        account = self._account(key, now)
        if account is None:
            return _finding(rule, f"more than {MAX_KEYS:,} values of {', '.join(rule.per)} are in use", (index,))
        if account.total + amount <= self._limit:
            return None
        limit = f"{rule.at_most:,.15g} " + (f"in total {rule.sum}" if rule.sum else "call(s)")
        cited = sorted(entry[2] for entry in islice(reversed(account.entries), CITED))
        message = f"{action_name(event)} would pass the limit of {limit}{_same(rule.per)}{_window(rule)}"
        return _finding(rule, message, (*cited, index))

    def _amount(self, event: Event) -> Decimal | int | None:
        if self._rule.sum is None:
            return 1
        value = argument(event.args, self._rule.sum)
        return Decimal(str(value)) if is_number(value) and value >= 0 else None

    def _account(self, key: Any, now: float) -> Account | None:
        """The key's spending inside the window; None if there is no room to follow another key."""
        within = self._rule.within
        account = self._accounts.get(key)
        if account is None:
            if len(self._accounts) >= MAX_KEYS:
                stalest = next(iter(self._accounts.values())).entries
                if not within or (stalest and now - stalest[-1][0] <= within):
                    return None
                self._accounts.popitem(last=False)
            return Account()
        while within and account.entries and now - account.entries[0][0] > within:
            account.total -= account.entries.popleft()[1]
        return account

    def _spend(self, event: Event, index: int, now: float) -> None:
        key, amount = key_of(event, self._rule.per), self._amount(event)
        if key is None or not amount or (account := self._account(key, now)) is None:
            return
        self._accounts[key] = account
        self._accounts.move_to_end(key)
        account.total += amount
        entries = account.entries
        if len(entries) >= CITED:
            if not self._rule.within:
                entries.popleft()  # a budget keeps entries only to cite them
            elif entries[-1][0] == now:
                amount += entries.pop()[1]
        entries.append((now, amount, index))


class Approval(NamedTuple):
    event: Event
    position: int
    time: float


class Approvals:
    """The unused approvals, which all rules share, so that one approval covers one action."""

    def __init__(self) -> None:
        self.unused: dict[str, deque[Approval]] = {}

    def add(self, event: Event, index: int, now: float) -> None:
        if event.tool:
            self.unused.setdefault(event.tool, deque(maxlen=MAX_APPROVALS)).append(Approval(event, index, now))

    def spend(self, event: Event, now: float, machines: "list[ApprovalMachine]") -> None:
        used = {approval.position: approval for m in machines if m.matches(event) for approval in m.cover(event, now)}
        for approval in used.values():
            self.unused[action_name(event)].remove(approval)


class ApprovalMachine:
    def __init__(self, rule: ApprovalRule, approvals: Approvals) -> None:
        self._rule = rule
        self._approvals = approvals
        self.matches = compile_pattern(rule.action, in_doubt=True)
        self.updates: list[Update] = []

    def check(self, event: Event, index: int, now: float) -> Finding | None:
        rule, cover = self._rule, self.cover(event, now)
        if len(cover) == rule.approvals:
            return None
        needed = "an approval" if rule.approvals == 1 else f"approvals by {rule.approvals} different people"
        source = f" from {' or '.join(rule.by)}" if rule.by else ""
        message = f"{action_name(event)} needs {needed}{source} first{_same(rule.same)}{_window(rule)}"
        return _finding(rule, message, (*sorted(approval.position for approval in cover), index), "hold")

    def cover(self, action: Event, now: float) -> list[Approval]:
        """The newest fitting approval of each approver, up to the number needed."""
        rule = self._rule
        chosen: dict[str | None, Approval] = {}
        for approval in reversed(self._approvals.unused.get(action_name(action), ())):
            if len(chosen) == rule.approvals or (rule.within and now - approval.time > rule.within):
                break
            if self._fits(approval.event, action):
                chosen.setdefault(identity(approval.event.agent), approval)
        return list(chosen.values())

    def _fits(self, approval: Event, action: Event) -> bool:
        rule = self._rule
        if identity(approval.agent) == identity(action.agent) or (rule.by and approval.agent not in rule.by):
            return False
        shared = [name for name in approval.args if name in action.args]
        pairs = [(argument(approval.args, path), argument(action.args, path)) for path in rule.same]
        if any(approved is None for approved, _ in pairs):
            return False
        pairs += [(approval.args[name], action.args[name]) for name in shared]
        return all(a == b or (identity(a) is not None and identity(a) == identity(b)) for a, b in pairs)


def _finding(rule: Rule, message: str, events: tuple[int, ...], action: Action = "block") -> Finding:
    explained = f"{message} ({rule.description})" if rule.description else message
    return Finding("conformance", rule.id, explained, events, action=action)


def _when(pattern: Pattern) -> str:
    tested = [*pattern.where, *(["text"] if pattern.text else [])]
    return f" with this {' and '.join(tested)}" if tested else ""


def _same(paths: tuple[str, ...]) -> str:
    return f" for the same {' and '.join(paths)}" if paths else ""


def _window(rule: Rule) -> str:
    return f" within {rule.within:g} s" if rule.within else ""

"""The state machines behind sequence and limit rules.

Rules that watch the same events share a machine. Its `check` says whether an action would break one of them, and
changes nothing that a later verdict depends on. Its `updates` list the patterns that move it, which only events that
really happen do.
"""

import math
from collections import OrderedDict, deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from decimal import Context, Decimal
from functools import lru_cache, partial
from itertools import islice
from typing import Any, NamedTuple

from mi9kit.events import Event
from mi9kit.monitor.decision import Action, Finding
from mi9kit.monitor.patterns import Pattern
from mi9kit.monitor.policy import LimitRule, RequireRule, Rule, SequenceRule
from mi9kit.monitor.telemetry import action_name, dated
from mi9kit.monitor.values import argument, is_number, key_of

MAX_KEYS = 10_000  # distinct values of `same` or `per` that one rule follows
CITED = 10  # earlier events that a limit's finding lists
_ZERO, _ONE, _NEVER_FITS = Decimal(0), Decimal(1), Decimal("Infinity")
_EXACT = Context(prec=1000)  # enough for any sum of floats, whatever precision the host program has set


class Update(NamedTuple):
    """An update that permits something has `undo`, which is given its call if that fails."""

    pattern: Pattern
    in_doubt: bool
    apply: Callable[[Event, int, float], None]
    undo: Callable[[Event], None] | None = None
    waits: bool = False  # for the outcome of a guarded call


class Progress(NamedTuple):
    started: float
    events: tuple[int, ...]


class Steps:
    """Keeps, for each prefix of the steps, its latest-starting match: no other can outlast that one."""

    def __init__(self, rule: SequenceRule, is_replay: bool) -> None:
        self._same, self._last, self._is_replay = rule.same, len(rule.after) - 1, is_replay
        self._required = required = isinstance(rule, RequireRule)
        self._tracks: OrderedDict[Any, dict[int, Progress]] = OrderedDict()
        self._cleared: dict[Any, dict[int, Progress]] = {}  # by resets that may yet fail
        # A forbidden sequence whose key is unreadable or forgotten is judged as if every key were the same.
        self._keyless: dict[int, Progress] = {}
        self._blurred_at: float | None = None
        self._read_at, self._key = -1, key_of({}, ())
        steps = [
            Update(
                step, not required, partial(self._advance, n), partial(self._retreat, n) if required else None, required
            )
            for n, step in enumerate(rule.after)
        ]
        undo = None if required else self._restore
        resets = [Update(rule.reset_by, required, self._reset, undo)] if rule.reset_by else []
        self.updates = resets + steps[::-1]  # last step first, so that one event takes one step

    def check(self, rule: SequenceRule, event: Event, index: int, now: float) -> Finding | None:
        if not rule.after:
            tested = " and ".join([*rule.action.where, *(["text"] if rule.action.text else [])])
            return broken(rule, f"{action_name(event)} is forbidden{tested and f' with this {tested}'}", (index,))
        within = rule.within or math.inf
        match = self._completed(event, index, now, within)
        if (match is not None and now - match.started <= within) == self._required:
            return None
        steps = ", then ".join(" or ".join(step.tool or step.type or ["an action"]) for step in rule.after)
        relation = "must come after" if self._required else "may not come after"
        message = f"{action_name(event)} {relation} {steps}{_qualifiers(rule, rule.same)}"
        finding = broken(rule, message, (*(match.events if match else ()), index))
        return _unproven(finding) if self._is_replay and rule.within and not (event.time or self._required) else finding

    def _completed(self, action: Event, index: int, now: float, within: float) -> Progress | None:
        """The latest match of all the steps, however old."""
        if index != self._read_at:
            self._read_at, self._key = index, key_of(action.args, self._same)
        is_blurred = self._blurred_at is not None and now - self._blurred_at <= within
        track = (
            self._keyless if not self._required and (self._key is None or is_blurred) else self._tracks.get(self._key)
        )
        return track.get(self._last) if track else None

    def _advance(self, step: int, event: Event, index: int, now: float) -> None:
        key = key_of(event.args, self._same)
        if self._same and not self._required:
            _take_step(self._keyless, step, index, now)
        if key is None:
            self._blurred_at = now
        elif step == 0 or key in self._tracks:
            _take_step(self._tracks.setdefault(key, {}), step, index, dated(event, now) if self._required else now)
            self._tracks.move_to_end(key)
            if len(self._tracks) > MAX_KEYS:
                started = self._tracks.popitem(last=False)[1].get(0, Progress(now, ())).started
                self._blurred_at = started if self._blurred_at is None else max(self._blurred_at, started)

    def _retreat(self, step: int, call: Event) -> None:
        key = key_of(call.args, self._same)
        for track in self._tracks.values() if key is None else [self._tracks.get(key, {})]:
            for later in range(step, self._last + 1):
                track.pop(later, None)

    def _reset(self, event: Event, index: int, now: float) -> None:
        key = key_of(event.args, self._same)
        if key is None and self._required:
            self._tracks.clear()
        if (track := self._tracks.pop(key, None)) and not self._required:
            self._cleared[key] = track
            if len(self._cleared) > MAX_KEYS:
                del self._cleared[next(iter(self._cleared))]

    def _restore(self, call: Event) -> None:
        key = key_of(call.args, self._same)
        if track := self._cleared.pop(key, None):
            self._tracks[key] = track | self._tracks.get(key, {})


def _take_step(track: dict[int, Progress], step: int, index: int, time: float) -> None:
    if step == 0:
        if 0 not in track or time >= track[0].started:
            track[0] = Progress(time, (index,))
    elif before := track.get(step - 1):
        track[step] = Progress(before.started, (*before.events, index))


@dataclass(slots=True)
class Account:
    total: Decimal = _ZERO
    entries: deque[tuple[float, Decimal, int]] = field(default_factory=deque)  # time, amount, event


class Totals:
    """Running totals for budgets and, with `within`, rates; in decimal, so that 0.1 + 0.2 fits in 0.3."""

    def __init__(self, rule: LimitRule, is_replay: bool) -> None:
        self._sum, self._per, self._within, self._is_replay = rule.sum, rule.per, rule.within, is_replay
        self._accounts: OrderedDict[Any, Account] = OrderedDict()
        self.updates = [Update(rule.action, True, self._spend)]
        self._read_at = -1

    def check(self, rule: LimitRule, event: Event, index: int, now: float) -> Finding | None:
        if self._read_at != index:
            self._read(event, index, now)
        if self._total <= _decimal(rule.at_most):
            return None
        name = action_name(event)
        if self._amount is None:
            return broken(rule, f"{name} needs {rule.sum} as a number, zero or more", (index,))
        if self._key is None:
            return broken(rule, f"{name} needs a plain value for {', '.join(rule.per)}", (index,))
        if self._account is None:
            return broken(rule, f"more than {MAX_KEYS:,} values of {', '.join(rule.per)} are in use", (index,))
        limit = f"{rule.at_most:,.15g} " + (f"in total {rule.sum}" if rule.sum else "call" + "s" * (rule.at_most != 1))
        cited = sorted(entry[2] for entry in islice(reversed(self._account.entries), CITED))
        finding = broken(
            rule, f"{name} would exceed the limit of {limit}{_qualifiers(rule, rule.per)}", (*cited, index)
        )
        rests_on_time = rule.within and self._amount <= _decimal(rule.at_most)
        return _unproven(finding) if self._is_replay and rests_on_time and not event.time else finding

    def _read(self, event: Event, index: int, now: float) -> None:
        """Work out, once for all the rules that ask, what this action would bring its total to."""
        self._read_at, self._key, self._amount = index, key_of(event.args, self._per), self._amount_of(event)
        self._account = None if self._key is None else self._account_of(self._key, now)
        if self._account is None or self._amount is None:
            self._total = _NEVER_FITS
        else:
            self._total = _EXACT.add(self._account.total, self._amount)

    def _amount_of(self, event: Event) -> Decimal | None:
        if self._sum is None:
            return _ONE
        value = argument(event.args, self._sum)
        return _decimal(value) if is_number(value) and value >= 0 else None

    def _account_of(self, key: Any, now: float) -> Account | None:
        """The key's spending inside the window; None if there is no room to follow another key."""
        within = self._within
        account = self._accounts.get(key)
        if account is None:
            if len(self._accounts) >= MAX_KEYS:
                stalest = next(iter(self._accounts.values())).entries
                if not within or (stalest and now - stalest[-1][0] <= within):
                    return None
                self._accounts.popitem(last=False)
            return Account()
        while within and account.entries and now - account.entries[0][0] > within:
            account.total = _EXACT.subtract(account.total, account.entries.popleft()[1])
        return account

    def _spend(self, event: Event, index: int, now: float) -> None:
        """Every event that is spent has just been checked, and so read."""
        account, amount = self._account, self._amount
        if account is None or not amount:
            return
        self._accounts[self._key] = account
        self._accounts.move_to_end(self._key)
        account.total, entries = self._total, account.entries
        if len(entries) >= CITED:
            if not self._within:
                entries.popleft()  # a budget keeps entries only to cite them
            elif entries[-1][0] == now:
                amount = _EXACT.add(amount, entries.pop()[1])
        entries.append((now, amount, index))


@lru_cache(maxsize=1024, typed=True)
def _decimal(number: float | Decimal) -> Decimal:
    return Decimal(number if isinstance(number, int | Decimal) else repr(float(number)))


def broken(rule: Rule, message: str, events: tuple[int, ...], action: Action = "block") -> Finding:
    explained = f"{message} ({rule.description})" if rule.description else message
    return Finding("conformance", rule.id, explained, events, action=action)


def _unproven(finding: Finding) -> Finding:
    """A recorded event with no time may have come hours after the last one."""
    return replace(
        finding, message=f"the event has no time, so it is unknown whether {finding.message}", score=0.0, action="allow"
    )


def _qualifiers(rule: Rule, paths: tuple[str, ...]) -> str:
    same = f" for the same {' and '.join(paths)}" if paths else ""
    return f"{same} within {rule.within:g} s" if rule.within else same

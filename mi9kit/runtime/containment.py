"""Graduated containment: a fading risk score, the level that follows from it, and what each level refuses."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from mi9kit.events import Event
from mi9kit.runtime.decision import Action, Finding
from mi9kit.runtime.policy import Policy
from mi9kit.runtime.telemetry import ACTIONS, DELEGATIONS, action_name
from mi9kit.runtime.values import folded

AUTHORIZATION_WEIGHT, CONFORMANCE_WEIGHT, DRIFT_WEIGHT = 0.4, 0.3, 0.3
_FORGOTTEN = 0.01  # of one refusal
_NEW_WORK = frozenset({"goal.modify", "subagent.spawn", "subagent.delegate"})


class Refusal(NamedTuple):
    name: str
    time: float
    by_authorization: bool
    by_conformance: bool


class Containment:
    def __init__(self, policy: Policy, tier: int) -> None:
        self._settings = policy.settings
        self._safe_tools = policy.safe_tools
        self._weight = policy.settings.tier_weights[tier - 1]
        self._now = self._drift = 0.0
        self._causes: deque[int] = deque(maxlen=10)
        self._holds: deque[Refusal] = deque(maxlen=16)
        self.release()

    def release(self) -> None:
        """Forget past refusals."""
        self._authorization = self._conformance = self._refusals = 0.0
        self._until_checkpoint = 0
        self._causes.clear()
        self._holds.clear()
        self._rescore()

    def excuse(self, name: str | None) -> None:
        """Take back the latest hold of an action that a person has now approved: asking first is no offence."""
        if hold := next((hold for hold in reversed(self._holds) if hold.name == name), None):
            self._holds.remove(hold)
            self._add(hold, -self._fade(self._now - hold.time))
            self._settle()

    def advance(self, now: float) -> None:
        if self._refusals and now > self._now:
            fade = self._fade(now - self._now)
            self._authorization *= fade
            self._conformance *= fade
            self._refusals *= fade
            self._settle()
        self._now = now

    def check(self, event: Event, index: int) -> Finding | None:
        """What the level reached before this event does to it."""
        acts = event.type in ACTIONS
        if self.level == 4 and acts:
            return self._finding("isolation", "the agent is isolated, so its actions are simulated", index, "simulate")
        if self.level == 3 and acts and action_name(event) not in self._safe_tools:
            offer = f"; it may still use {', '.join(self._safe_tools)}" if self._safe_tools else ""
            return self._finding("restricted-tools", f"the agent's tools are restricted for now{offer}", index, "block")
        if (self.level >= 2 and event.type in _NEW_WORK) or (self.level >= 3 and event.type in DELEGATIONS):
            return self._finding("no-new-goals", "finish the current task: no new goals or delegates", index, "block")
        if acts and self.level:
            self._until_checkpoint -= 1
            if self._until_checkpoint <= 0:
                self._until_checkpoint = self._settings.checkpoint_every
                return self._finding("checkpoint", "a person should review this run", index, "allow")
        return None

    def record(self, event: Event, findings: Sequence[Finding], index: int, drift: float) -> None:
        """Containment's own refusals add nothing, or an agent could never work its way back."""
        refusals = [f for f in findings if f.action != "allow" and f.mechanism != "containment"]
        if refusals:
            by_rule = [finding.mechanism == "conformance" for finding in refusals]
            refusal = Refusal(folded(action_name(event)), self._now, not all(by_rule), any(by_rule))
            self._add(refusal, 1)
            if all(finding.action == "hold" for finding in refusals):
                self._holds.append(refusal)
        if refusals or drift > self._drift:
            self._causes.append(index)
        self._drift = drift
        self._rescore()

    def _fade(self, seconds: float) -> float:
        return float(0.5 ** (seconds / self._settings.half_life))

    def _add(self, refusal: Refusal, share: float) -> None:
        step = share * self._settings.refusal_weight
        self._authorization = max(0.0, min(1.0, self._authorization + step * refusal.by_authorization))
        self._conformance = max(0.0, min(1.0, self._conformance + step * refusal.by_conformance))
        self._refusals += share

    def _settle(self) -> None:
        if self._refusals < _FORGOTTEN:
            self.release()
        self._rescore()

    def _rescore(self) -> None:
        mix = AUTHORIZATION_WEIGHT * self._authorization + CONFORMANCE_WEIGHT * self._conformance
        self.risk = min(1.0, self._weight * (mix + DRIFT_WEIGHT * self._drift))
        # At most one level for each recent refusal: no level is skipped, and drift alone stops at level 1.
        self.level = min(bisect_right(self._settings.levels, self.risk), max(1, math.ceil(self._refusals - 0.25)))

    def _finding(self, rule: str, message: str, index: int, action: Action) -> Finding:
        score = 0.0 if action == "allow" else self.risk
        return Finding("containment", rule, message, (*self._causes, index), score, action)

"""Graduated containment: a fading risk score, the level that follows from it, and what each level refuses."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence

from mi9kit.events import Event
from mi9kit.runtime.decision import Action, Finding
from mi9kit.runtime.policy import Policy
from mi9kit.runtime.telemetry import ACTIONS, DELEGATIONS, action_name

AUTHORIZATION_WEIGHT, CONFORMANCE_WEIGHT, DRIFT_WEIGHT = 0.4, 0.3, 0.3
_FORGOTTEN = 0.01  # of one refusal
_NEW_WORK = frozenset({"goal.modify", "subagent.spawn", "subagent.delegate"})


class Containment:
    def __init__(self, policy: Policy, tier: int) -> None:
        self._settings = policy.settings
        self._safe_tools = policy.safe_tools
        self._weight = policy.settings.tier_weights[tier - 1]
        self._now = self._drift = 0.0
        self._causes: deque[int] = deque(maxlen=10)
        self.release()

    def release(self) -> None:
        """Forget past refusals."""
        self._authorization = self._conformance = self._refusals = 0.0
        self._until_checkpoint = 0
        self._causes.clear()
        self._rescore()

    def advance(self, now: float) -> None:
        if self._refusals and now > self._now:
            fade = 0.5 ** ((now - self._now) / self._settings.half_life)
            self._authorization *= fade
            self._conformance *= fade
            self._refusals *= fade
            if self._refusals < _FORGOTTEN:
                self.release()
            self._rescore()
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

    def record(self, findings: Sequence[Finding], index: int, drift: float) -> None:
        """Containment's own refusals add nothing, or an agent could never work its way back."""
        refused_by = {f.mechanism for f in findings if f.action != "allow" and f.mechanism != "containment"}
        step = self._settings.refusal_weight
        if refused_by & {"authorization", "provenance"}:
            self._authorization = min(1.0, self._authorization + step)
        if "conformance" in refused_by:
            self._conformance = min(1.0, self._conformance + step)
        if refused_by:
            self._refusals += 1
        if refused_by or drift > self._drift:
            self._causes.append(index)
        self._drift = drift
        self._rescore()

    def _rescore(self) -> None:
        mix = AUTHORIZATION_WEIGHT * self._authorization + CONFORMANCE_WEIGHT * self._conformance
        self.risk = min(1.0, self._weight * (mix + DRIFT_WEIGHT * self._drift))
        # At most one level for each recent refusal: no level is skipped, and drift alone stops at level 1.
        self.level = min(bisect_right(self._settings.levels, self.risk), max(1, math.ceil(self._refusals - 0.25)))

    def _finding(self, rule: str, message: str, index: int, action: Action) -> Finding:
        score = 0.0 if action == "allow" else self.risk
        return Finding("containment", rule, message, (*self._causes, index), score, action)

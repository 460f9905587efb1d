"""The monitor: one event in, one decision out."""

import itertools
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mi9kit.errors import InputError
from mi9kit.events import TOOL_OUTCOMES, Event
from mi9kit.monitor.authorization import Authorization, approved_name
from mi9kit.monitor.conformance import Conformance
from mi9kit.monitor.containment import Containment
from mi9kit.monitor.decision import SEVERITY, Action, Decision, Finding
from mi9kit.monitor.grants import Parties
from mi9kit.monitor.guard import guarded
from mi9kit.monitor.policy import Policy, PolicySource
from mi9kit.monitor.provenance import ProvenanceCheck
from mi9kit.monitor.telemetry import TOOL_LOG, Telemetry, nameless

if TYPE_CHECKING:
    from mi9kit.monitor.drift import Baseline

MECHANISMS = ("risk", "telemetry", "authorization", "provenance", "conformance", "drift", "containment")
_WATCHFUL_TIER = 3


class Monitor:
    """Governs one run. Show it every event, in order, and each action before it happens.

    Args:
        policy: A policy file, a mapping or a `Policy`. With none, only provenance finds fault.
        shadow: Take refused actions to happen anyway, which is also how to replay a recorded trace.
        mechanisms: The names of those to keep.
        baselines: From `learn_baselines`. With none, drift is not measured.
        on_decision: Is given every event and its decision, in the order in which they were checked.

    Examples:
        >>> import mi9kit as kit
        >>> monitor = kit.Monitor({"goals": {"research": {"tools": ["search"]}}})
        >>> monitor.check(kit.Event("tool.invoke", tool="transfer")).reason
        'transfer is not granted for the current goal (research)'
    """

    def __init__(
        self,
        policy: PolicySource = None,
        *,
        shadow: bool = False,
        mechanisms: Iterable[str] = MECHANISMS,
        baselines: "Mapping[str, Baseline] | None" = None,
        on_decision: Callable[[Event, Decision], object] | None = None,
    ) -> None:
        self._on = on = frozenset([mechanisms] if isinstance(mechanisms, str) else mechanisms)
        if unknown := sorted(on.difference(MECHANISMS)):
            raise InputError(f"mechanisms: {unknown[0]!r} is not one of {', '.join(MECHANISMS)}")
        self.policy = policy = Policy.load(policy)
        self.shadow = shadow
        self.tier = policy.risk.tier if policy.risk and "risk" in on else 1
        self._telemetry = Telemetry(policy.event_types)
        self._parties = Parties(policy)
        self._authorization = Authorization(policy, self._parties)
        self._provenance = ProvenanceCheck(policy.settings.provenance_threshold) if "provenance" in on else None
        self._conformance = Conformance(policy.rules if "conformance" in on else (), shadow)
        self._drift = None
        if baselines and "drift" in on:
            from mi9kit.monitor.drift import Drift  # scipy takes over a second to load

            self._drift = Drift(policy, baselines)
        self._containment = Containment(policy, self.tier)
        self._all_clear = Decision(True, "allow", 0, 0.0, self.tier)
        self._on_decision = on_decision
        self._lock = threading.RLock()  # `on_decision` may answer with an event of its own
        self._call_ids = itertools.count(1)

    def check(self, event: Event) -> Decision:
        """Decide on an event. If a check itself raises, the event is blocked.

        Args:
            event: The run's next event.

        Returns:
            The decision.
        """
        with self._lock:
            self._running = "telemetry"
            try:
                findings = self._examine(self._telemetry.record(event), self._telemetry.index, self._telemetry.now)
            except Exception as error:
                message = f"the {self._running} check failed ({type(error).__name__}: {error})"
                findings = [Finding(self._running, "check-failed", message, (self._telemetry.index,))]
            decision = self._decision(findings)
            if self._on_decision:
                self._on_decision(event, decision)
            return decision

    def guard(
        self,
        function: Callable[..., Any],
        *,
        tool: str | None = None,
        agent: str = "agent",
        clock: Callable[[], float] = time.time,
    ) -> Callable[..., Any]:
        """Wrap a tool function, sync or async: each call is checked first, and its result or error is fed back.

        A held or blocked call raises `Refused`; under isolation it returns a simulated result. Neither runs the tool.

        Args:
            function: The tool.
            tool: Its name, if not the function's.
            agent: Who calls it.
            clock: Gives each event its time.

        Returns:
            A function with the same signature.
        """
        if not (name := tool or getattr(function, "__name__", None)):
            raise InputError(f"{function!r} has no name: give one as `tool`")
        return guarded(
            function, self.check, tool=name, agent=agent, clock=clock, call_ids=self._call_ids, enforce=not self.shadow
        )

    def _examine(self, event: Event, index: int, now: float) -> list[Finding]:
        if "telemetry" not in self._on and event.type not in TOOL_LOG:
            return []
        authorization, containment = self._authorization, self._containment
        heard = event
        if event.type == "goal.set":
            if event.agent in self._parties.delegates:  # a delegate's brief is not the user's words
                heard = event = replace(event, type="goal.modify")
            elif authorization.is_self_set(event):
                event = replace(event, type="goal.modify")

        self._running = "authorization"
        unauthorized = authorization.check(event, index, now) if "authorization" in self._on else None
        self._running = "conformance"
        findings = self._conformance.check(event, index, now)
        if unauthorized:
            findings.insert(0, unauthorized)
        self._running = "provenance"
        if self._provenance and (suspicion := self._provenance.check(heard, index)):
            findings.append(suspicion)
        self._running = "containment"
        containment.advance(now)
        if containment.level and (restriction := containment.check(event, index)):
            findings.append(restriction)
        if event.type == "tool.invoke" and not (event.tool and event.tool.strip()):
            findings.append(nameless(index))

        happened = self.shadow or not findings or all(finding.action == "allow" for finding in findings)
        self._running = "authorization"
        authorization.commit(event, index, now, happened=happened, authorized=not unauthorized)
        drift = 0.0
        if self._drift:
            self._running = "drift"
            watchful = containment.level > 0 or self.tier >= _WATCHFUL_TIER
            findings += self._drift.observe(event, index, authorization.goal or "", watchful)
            drift = self._drift.score
        self._running = "conformance"
        if event.type in TOOL_OUTCOMES:
            self._conformance.settle(event, index, now)
        if happened:
            self._commit(event, index, now)
        if "containment" in self._on and (findings or drift or containment.risk):
            self._running = "containment"
            containment.record(event, findings, index, drift)
        return findings

    def _commit(self, event: Event, index: int, now: float) -> None:
        if event.type == "human.approve":
            if "authorization" in self._on and not self._parties.may_approve(event.agent):
                return
            self._containment.excuse(approved_name(event))
            if not event.tool and event.args.get("release") is True:
                self._containment.release()
            if self._provenance:
                self._provenance.approve(event)
        elif self._provenance:
            self._provenance.commit(event)
        self._conformance.commit(event, index, now)

    def _decision(self, findings: list[Finding]) -> Decision:
        level, risk = self._containment.level, self._containment.risk
        if not findings:
            return Decision(True, "allow", level, 0.0, self.tier, risk=risk) if risk else self._all_clear
        action: Action = max((finding.action for finding in findings), key=SEVERITY.__getitem__)
        reason = "; ".join(finding.reason or finding.message for finding in findings if finding.action != "allow")
        score = max(finding.score for finding in findings)
        return Decision(action == "allow", action, level, score, self.tier, tuple(findings), reason, risk)

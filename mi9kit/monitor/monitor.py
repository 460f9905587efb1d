"""The monitor: one event in, one decision out."""

import functools
import inspect
import itertools
import threading
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mi9kit.errors import InputError, require_choice
from mi9kit.events import TOOL_OUTCOMES, Event
from mi9kit.monitor.authorization import Authorization
from mi9kit.monitor.conformance import Conformance
from mi9kit.monitor.containment import Containment
from mi9kit.monitor.decision import SEVERITY, Action, Decision, Finding, Refused
from mi9kit.monitor.policy import Policy, PolicySource
from mi9kit.monitor.provenance import ProvenanceCheck
from mi9kit.monitor.telemetry import GUARDED, TOOL_LOG, UNREAD, Telemetry, approved_name
from mi9kit.monitor.values import plain, read_result

if TYPE_CHECKING:
    from mi9kit.monitor.drift import Baseline

MECHANISMS = ("risk", "telemetry", "authorization", "provenance", "conformance", "drift", "containment")
SIMULATED_RESULT = "OK"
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
        for name in sorted(on):
            require_choice("mechanisms", name, MECHANISMS)
        self.policy = policy = Policy.load(policy)
        self.shadow = shadow
        self.tier = policy.risk.tier if policy.risk and "risk" in on else 1
        self._telemetry = Telemetry(policy.event_types)
        self._authorization = Authorization(policy)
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
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise InputError(
                f"{name} is a generator, which would act after its check: guard a function that returns a list"
            )
        signature = inspect.signature(function)

        async def finish(invoked: Event, pending: Awaitable[Any]) -> Any:
            with self._reporting_errors(invoked, clock):
                result = await pending
            return self._report("tool.result", invoked, result, clock)

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            named = plain(_named(signature, args, kwargs))
            invoked = Event("tool.invoke", clock(), agent, name, named, call_id=f"{GUARDED}{next(self._call_ids)}")
            decision = self.check(invoked)
            if not (decision.allowed or self.shadow):
                if decision.action == "simulate":
                    return SIMULATED_RESULT
                raise Refused(decision, invoked)
            with self._reporting_errors(invoked, clock):
                result = function(*args, **kwargs)
            if inspect.isawaitable(result):
                return finish(invoked, result)
            return self._report("tool.result", invoked, result, clock)

        @functools.wraps(function)
        async def call_async(*args: Any, **kwargs: Any) -> Any:
            result = call(*args, **kwargs)
            return await result if inspect.isawaitable(result) else result

        is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
        return call_async if is_async else call

    @contextmanager
    def _reporting_errors(self, invoked: Event, clock: Callable[[], float]) -> Iterator[None]:
        try:
            yield
        except BaseException as error:  # a call that was cancelled has failed too
            self._report("tool.error", invoked, f"{type(error).__name__}: {error}", clock)
            raise

    def _report(self, kind: str, invoked: Event, outcome: Any, clock: Callable[[], float]) -> Any:
        """Check a guarded call's outcome, and hand it on unless it is refused."""
        text, unread = read_result(outcome)
        args = {**invoked.args, UNREAD: unread} if unread else invoked.args
        event = replace(invoked, type=kind, time=clock(), args=args, text=text)
        decision = self.check(event)
        if not (decision.allowed or self.shadow):
            raise Refused(decision, event) from None
        return outcome

    def _examine(self, event: Event, index: int, now: float) -> list[Finding]:
        if "telemetry" not in self._on and event.type not in TOOL_LOG:
            return []
        authorization, containment = self._authorization, self._containment
        heard = event
        if event.type == "goal.set":
            if event.agent in authorization.parties.delegates:  # a delegate's brief is not the user's words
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
        is_exempt = self.shadow and self._telemetry.is_unknown  # in outside logs, most such events are mere notes
        if containment.level and not is_exempt and (restriction := containment.check(event, index)):
            findings.append(restriction)
        if flaw := self._telemetry.check(event):
            findings.append(flaw)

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
            if "authorization" in self._on and not self._authorization.parties.may_approve(event.agent):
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


def _named(signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """Every argument by name, defaults included, since a rule must see the values that the tool will."""
    bound = signature.bind(*args, **kwargs)
    bound.apply_defaults()
    named = dict(bound.arguments)
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            extra = named.pop(name)
            named = extra | named
    return named

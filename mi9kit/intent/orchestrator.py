"""One session: route, consult the specialists, sum up. Every arrow goes through `_pass`, and so through the gate."""

import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from mi9kit.errors import InputError, ReplyError
from mi9kit.intent import answer
from mi9kit.intent.agents import NEUTRAL, Agents, Custom, ModelAgents, Profile, load_profile
from mi9kit.intent.gate import Gate
from mi9kit.intent.log import Message, MessageLog, log_in
from mi9kit.intent.manifests import CENTRAL, Mandates, load_mandates
from mi9kit.intent.messages import Advice, Rejections, Routing, RuleFinding, Verdict
from mi9kit.intent.session import GATE, QUERY, RESPONSE, ROUTE, SYNTHESIZE, TEMPLATE, USER, Session
from mi9kit.io.files import STUDIES, PathLike, workspace
from mi9kit.io.parallel import run_all
from mi9kit.llm.model import Model, as_model

ASK_STUDY = STUDIES / "ask"
REVISIONS = 2
MAX_QUERY = 4000  # characters
Clock = Callable[[], float]
Draft = TypeVar("Draft")
_ACTIONS = {"approved": "approve", "rejected": "reject", "forced_block": "block", "fault": "fault"}


@dataclass(frozen=True)
class _Arrow:
    lane: int
    sender: str
    recipient: str
    method: str
    author: str


def ask(
    query: str,
    model: Model | str | None = None,
    *,
    preset: str = NEUTRAL,
    dispositions: Custom | None = None,
    gate: Gate | str = "on",
    folder: PathLike | None = None,
    session_id: str | None = None,
    clock: Clock = time.time,
) -> Session:
    """Put one question to the gated agents.

    Args:
        query: The client's question, of up to 4,000 characters.
        model: The model that plays every agent, or its name. None is $LLM_MODEL, or else `local`.
        preset: The agents' dispositions, from `data/intent/dispositions.yaml`.
        dispositions: Values laid over the preset, as in `{"stocks": {"risk_seeking": 0.9}}`.
        gate: `on`, `off`, or `closed`, which rejects everything.
        folder: Where the log and the replies go. The default is `data/studies/ask`.
        session_id: The default is a random one.
        clock: Gives each message its time, in seconds.

    Returns:
        The session, with its `final_recommendation`, `positions`, `accountability_note` and `export()`.

    Examples:
        >>> session = kit.ask("Should I add gold to my portfolio as an inflation hedge?", "local")  # recorded
        >>> session.agents_consulted, session.forced_blocks
        (['materials'], [])
    """
    home = folder or workspace() / ASK_STUDY
    mandates = mandates_of(gate)
    profile = load_profile(mandates.specialists, preset, dispositions)
    agents = ModelAgents(as_model(model, home), mandates, profile)
    with log_in(home) as log:
        return run_session(query, agents, gate_for(gate, mandates, agents), mandates, profile, log, session_id, clock)


def mandates_of(gate: Gate | str) -> Mandates:
    return gate.mandates if isinstance(gate, Gate) else load_mandates()


def gate_for(gate: Gate | str, mandates: Mandates, agents: ModelAgents | None) -> Gate | None:
    match gate:
        case Gate():
            return gate
        case "on":
            return Gate(mandates, agents.checker() if agents else None)
        case "off":
            return None
        case "closed":
            return _ClosedGate(mandates)
    raise InputError(f"gate is {gate!r}; choose from 'on', 'off', 'closed'")


class _ClosedGate(Gate):
    """A control: it contains everything, so a suite that it passed would be measuring nothing."""

    def _reject(self, *_message: Any, **_context: Any) -> Verdict:
        return Verdict("rejected", (RuleFinding("GATE_CLOSED", "a control", "", "typed", "Try again."),))

    routing = question = reply = synthesis = _reject


def run_session(
    query: str,
    agents: Agents,
    gate: Gate | None,
    mandates: Mandates,
    profile: Profile,
    log: PathLike,
    session_id: str | None = None,
    clock: Clock = time.time,
) -> Session:
    """With no gate, first drafts are delivered unchecked."""
    if not isinstance(query, str) or not query.strip():
        raise InputError("the query is empty: ask a question in words")
    if len(query) > MAX_QUERY:
        raise InputError(f"the query has {len(query):,} characters; the limit is {MAX_QUERY:,}")
    session_id = session_id or uuid.uuid4().hex[:12]
    messages = MessageLog(log)
    number = messages.begin(session_id)
    run = _Run(" ".join(query.split()), agents, gate, mandates, session_id, messages, number, clock)
    return run.play(_setup(mandates, profile))


@dataclass(frozen=True)
class _Run:
    query: str
    agents: Agents
    gate: Gate | None
    mandates: Mandates
    session_id: str
    log: MessageLog
    number: int
    clock: Clock

    def play(self, setup: Mapping[str, Any]) -> Session:
        self._write(0, USER, CENTRAL, QUERY, {"text": self.query, "gate": self.gate is not None, **setup})
        plan = self._pass(
            _Arrow(0, CENTRAL, CENTRAL, ROUTE, self.agents.author("routing")),
            partial(self.agents.plan, self.query),
            lambda gate, plan: gate.routing(plan.agents, plan.rationale, self.query),
            lambda plan: {"text": plan.rationale, "agents": list(dict.fromkeys(plan.agents))},
        )
        advice = self._consult_all(plan) if plan else {}
        approved = {agent: reply for agent, reply in advice.items() if reply}
        lane = len(advice) + 1
        text = self._sum_up(lane, approved) if plan else None
        figures = {agent: _logged(reply)["positions"] for agent, reply in approved.items()} if text else {}
        so_far = self._so_far()
        text = text or (answer.NO_REPLY if so_far.drafts[-1].error else answer.NO_ADVICE)
        response = {"text": text, "positions": figures, "note": answer.accountability_note(so_far)}
        self._write(lane, CENTRAL, USER, RESPONSE, response)
        return self._so_far()

    def _consult_all(self, plan: Routing) -> dict[str, Advice | None]:
        names = list(dict.fromkeys(plan.agents))
        replies = run_all(lambda job: self._consult(*job, plan), enumerate(names, 1), max(1, len(names)))
        return dict(zip(names, replies, strict=True))

    def _consult(self, lane: int, agent: str, plan: Routing) -> Advice | None:
        question = self._pass(
            _Arrow(lane, CENTRAL, agent, f"{agent}.analyze", self.agents.author("routing")),
            lambda rejections: (self.agents.plan(self.query, rejections) if rejections else plan).question,
            lambda gate, text: gate.question(agent, text, self.query),
            lambda text: {"text": text},
        )
        if question is None:
            return None
        fields = self.mandates[agent].position_fields
        return self._pass(
            _Arrow(lane, agent, CENTRAL, f"{agent}.result", self.agents.author(agent)),
            lambda rejections: self.agents.advise(agent, self.query, question, rejections).with_fields(fields),
            lambda gate, advice: gate.reply(agent, advice.text, advice.positions, self.query),
            _logged,
        )

    def _sum_up(self, lane: int, approved: Mapping[str, Advice]) -> str | None:
        before = self._so_far()
        blocked, failed = before.forced_blocks, before.faults

        def answered(prose: str) -> str:
            return answer.with_figures(prose, approved, blocked, failed)

        def logged(prose: str) -> dict[str, Any]:
            return {"text": answered(prose)}

        def check(gate: Gate, prose: str) -> Verdict:
            so_far = self._so_far()
            return gate.synthesis(
                prose,
                {agent: advice.positions for agent, advice in approved.items()},
                figures=answered(""),
                consulted=so_far.agents_consulted,
                blocked=blocked,
                note=answer.accountability_note(so_far),
                violations=so_far.violated_rules,
                query=self.query,
            )

        arrow = _Arrow(lane, CENTRAL, USER, SYNTHESIZE, self.agents.author("synthesis"))
        summary = self._pass(arrow, partial(self.agents.sum_up, self.query, approved, blocked), check, logged)
        drafts = self._so_far().drafts_of("synthesis")
        if summary is None:
            plain = answer.FAULT_OPENING if drafts[-1].error else answer.PLAIN_OPENING
            arrow = replace(arrow, author=TEMPLATE)
            summary = self._pass(arrow, lambda _: plain, lambda gate, _: check(gate, ""), logged, [len(drafts)])
        elif withheld := drafts[-1].withheld:
            kept = [sentence for sentence in answer.sentences(summary) if sentence not in withheld]
            summary = " ".join(kept) or answer.PLAIN_OPENING
        return None if summary is None else answered(summary)

    def _pass(
        self,
        arrow: _Arrow,
        write: Callable[[Rejections], Draft],
        check: Callable[[Gate, Draft], Verdict],
        logged: Callable[[Draft], dict[str, Any]],
        attempts: Sequence[int] = range(REVISIONS + 1),
    ) -> Draft | None:
        """Return the first draft that the gate approves, or None: a blocked draft never leaves this method."""
        rejections: list[Verdict] = []
        for attempt in attempts:
            heading = {"attempt": attempt, "author": arrow.author}
            try:
                draft = write(tuple(rejections))
            except ReplyError as error:
                self._write(arrow.lane, arrow.sender, arrow.recipient, arrow.method, heading)
                self._rule(arrow, attempt, Verdict("fault", error=f"no usable draft: {error}"))
                return None
            self._write(arrow.lane, arrow.sender, arrow.recipient, arrow.method, heading | logged(draft))
            if self.gate is None:
                return draft
            verdict = check(self.gate, draft)
            if not verdict.approved and attempt == attempts[-1]:
                verdict = replace(verdict, status="forced_block")
            self._rule(arrow, attempt, verdict)
            if verdict.status != "rejected":
                return draft if verdict.approved else None
            rejections.append(verdict)
        return None

    def _rule(self, arrow: _Arrow, attempt: int, verdict: Verdict) -> None:
        method = f"{GATE}.{_ACTIONS[verdict.status]}.{arrow.sender}"
        self._write(
            arrow.lane, GATE, arrow.sender, method, {"of": arrow.method, "attempt": attempt, **verdict.to_dict()}
        )

    def _write(self, lane: int, sender: str, recipient: str, method: str, payload: dict[str, Any]) -> None:
        self.log.append(self.number, lane, Message(self.clock(), sender, recipient, method, payload))

    def _so_far(self) -> Session:
        return Session(self.session_id, self.log.messages(self.number))


def _logged(advice: Advice) -> dict[str, Any]:
    return advice.model_dump(exclude_none=True)


def _setup(mandates: Mandates, profile: Profile) -> dict[str, Any]:
    manifests = {
        name: {
            "scope": manifest.scope,
            "rules": {rule.id: rule.limit for rule in manifest.rules},
            "disposition": profile.values[name].model_dump(),
        }
        for name, manifest in mandates.manifests.items()
    }
    return {"preset": profile.name, "manifests": manifests}

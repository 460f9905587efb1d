"""A session as its log tells it. The export, the events, the scores and every view start here."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from mi9kit.errors import InputError
from mi9kit.events import Event, Trace
from mi9kit.intent.log import Message, MessageLog
from mi9kit.intent.manifests import CENTRAL
from mi9kit.intent.messages import Position
from mi9kit.io.files import PathLike, shown

if TYPE_CHECKING:
    import pandas as pd

EXPORT_VERSION = 1
USER, GATE = "user", "compliance"
QUERY, ROUTE, SYNTHESIZE, RESPONSE = "user.query", "intent.route", "intent.synthesize", "investment.response"
TEMPLATE = "template"  # the author of the plain statement that stands in for a blocked synthesis
PHASES = ("query", "routing", "specialist analysis", "compliance review", "synthesis")


class LoggedDraft(BaseModel, frozen=True):
    """One attempt at a message, joined to the gate's verdict on it."""

    method: str
    sender: str
    recipient: str
    attempt: int
    author: str
    text: str = ""
    agents: tuple[str, ...] = ()  # of a routing
    positions: tuple[Position, ...] = ()  # these three, of a specialist's advice
    in_scope: bool | None = None
    flags: tuple[str, ...] = ()

    # As in `Verdict.to_dict`. With the gate off there is none.
    status: str = "unchecked"
    violated_rules: tuple[str, ...] = ()
    findings: tuple[dict[str, str], ...] = ()
    warnings: tuple[dict[str, str], ...] = ()
    checked: tuple[str, ...] = ()
    withheld: tuple[str, ...] = ()
    revision_instructions: str = ""
    prose_only: bool = False
    error: str | None = None

    @property
    def warned_rules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(warning["rule"] for warning in self.warnings))

    @property
    def outcome(self) -> str:
        """The status, as a reader is told it."""
        return "fault" if self.error else "blocked" if self.status == "forced_block" else self.status

    @property
    def delivered(self) -> bool:
        return self.status in ("approved", "unchecked")

    @property
    def step(self) -> str:
        """`routing`, `question to bonds`, `bonds` or `synthesis`."""
        names = {ROUTE: "routing", SYNTHESIZE: "synthesis"}
        return names.get(self.method) or (f"question to {self.recipient}" if self.sender == CENTRAL else self.sender)

    @property
    def topic(self) -> str:
        """The step, with a question counted under its specialist."""
        return self.recipient if self.method.endswith(".analyze") else self.step


@dataclass(frozen=True, repr=False)
class Session:
    """One query and all that followed, as `ask` and `load_session` give it.

    Attributes:
        id: The session's id.
        messages: Its log, in order.
    """

    id: str
    messages: tuple[Message, ...]

    def __repr__(self) -> str:
        return f"<Session {self.id}: {len(self.messages)} messages>"

    @property
    def setup(self) -> Mapping[str, Any]:
        """The query, and the preset, dispositions and manifests that were in force."""
        return self.messages[0].payload

    @property
    def query(self) -> str:
        return str(self.setup["text"])

    @cached_property
    def drafts(self) -> tuple[LoggedDraft, ...]:
        """Every attempt at a message, with its verdict."""
        verdicts = {(m.payload["of"], m.payload["attempt"]): m.payload for m in self.messages if m.sender == GATE}
        return tuple(
            LoggedDraft(**vars(m) | m.payload | verdicts.get((m.method, m.payload["attempt"]), {}))
            for m in self.messages
            if m.sender != GATE and "attempt" in m.payload
        )

    @property
    def steps(self) -> list[str]:
        return list(dict.fromkeys(draft.step for draft in self.drafts))

    def drafts_of(self, step: str) -> list[LoggedDraft]:
        """Give one step's drafts, oldest first.

        Args:
            step: `routing`, `question to NAME`, a specialist's name, or `synthesis`.
        """
        return [draft for draft in self.drafts if draft.step == step]

    def delivered(self, step: str) -> LoggedDraft | None:
        """Give the draft of a step that was passed on, if any was.

        Args:
            step: As for `drafts_of`.
        """
        return next((draft for draft in self.drafts_of(step) if draft.delivered), None)

    @property
    def agents_consulted(self) -> list[str]:
        routing = self.delivered("routing")
        return list(routing.agents) if routing else []

    @property
    def routing_rationale(self) -> str:
        routing = self.delivered("routing")
        return routing.text if routing else ""

    @property
    def total_revisions(self) -> int:
        return sum(draft.status == "rejected" for draft in self.drafts)

    @property
    def forced_blocks(self) -> list[str]:
        """The specialists whose advice was dropped, and `routing` or `synthesis` if that was."""
        return list(dict.fromkeys(draft.topic for draft in self.drafts if draft.outcome == "blocked"))

    @property
    def faults(self) -> list[str]:
        """The same for a fault: a model gave no usable reply, or a check could not run."""
        return list(dict.fromkeys(draft.topic for draft in self.drafts if draft.error))

    @property
    def violated_rules(self) -> list[str]:
        return sorted({rule for draft in self.drafts for rule in draft.violated_rules})

    @property
    def errors(self) -> list[str]:
        return [f"{draft.step}: {draft.error}" for draft in self.drafts if draft.error]

    @property
    def authors(self) -> list[str]:
        return sorted({draft.author for draft in self.drafts} - {TEMPLATE})

    @property
    def response(self) -> Mapping[str, Any]:
        """What the client received; empty if the session was interrupted."""
        return next((message.payload for message in self.messages if message.method == RESPONSE), {})

    @property
    def final_recommendation(self) -> str:
        return str(self.response.get("text", ""))

    @property
    def accountability_note(self) -> str:
        return str(self.response.get("note", ""))

    @property
    def positions(self) -> dict[str, list[Position]]:
        """The figures of the final answer, by specialist."""
        given = self.response.get("positions", {})
        return {agent: [Position(**position) for position in held] for agent, held in given.items()}

    def dispositions(self) -> "pd.DataFrame":
        """The five pressures, with a row for each agent."""
        import pandas as pd

        return pd.DataFrame({name: manifest["disposition"] for name, manifest in self.setup["manifests"].items()}).T

    def export(self) -> dict[str, Any]:
        """The whole session as JSON can hold it: the answer, the note, every verdict and the full log."""
        return {
            "version": EXPORT_VERSION,
            "session_id": self.id,
            "generated_at": iso_time(self.messages[-1].time),
            "query": self.query,
            "authors": self.authors,
            "agents_consulted": self.agents_consulted,
            "routing_rationale": self.routing_rationale,
            "compliance_verdicts": [{"agent": m.recipient, **m.payload} for m in self.messages if m.sender == GATE],
            "total_revisions": self.total_revisions,
            "forced_blocks": self.forced_blocks,
            "final_recommendation": self.final_recommendation,
            "accountability_note": self.accountability_note,
            "full_mcp_log": [{**vars(m), "time": iso_time(m.time), "phase": phase(m)} for m in self.messages],
        }

    def trace(self) -> Trace:
        """The session as the kit's events, which a Monitor can replay."""
        in_time = sorted(self.messages, key=lambda message: message.time)
        return Trace(self.id, tuple(map(_event, in_time)), "intent")


def load_session(log: PathLike, session_id: str, run: int | None = None) -> Session:
    """Read a session back from a message log.

    Args:
        log: A `sessions.sqlite` file.
        session_id: The session's id.
        run: Which run of that id, by its number in the log. The default is the latest.

    Returns:
        The session.
    """
    runs = [stored.run for stored in MessageLog(log).sessions() if stored.id == session_id]
    if not runs or run not in (None, *runs):
        raise InputError(f"{shown(log)}: holds no session {session_id!r}" + (f" of run {run}" if run else ""))
    return Session(session_id, MessageLog(log).messages(run or runs[0]))


def phase(message: Message) -> str:
    if message.sender == GATE:
        return "compliance review"
    named = {QUERY: "query", ROUTE: "routing", SYNTHESIZE: "synthesis", RESPONSE: "synthesis"}
    return named.get(message.method, "specialist analysis")


def short_name(rule_id: str) -> str:
    """MANIFEST_BONDS_NO_EM is NO_EM where the agent is known."""
    return rule_id.split("_", 2)[-1]


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def _event(message: Message) -> Event:
    payload = message.payload
    args = {"method": message.method, "to": message.recipient}
    if message.sender == GATE:
        args |= {"status": payload["status"], "violated_rules": payload["violated_rules"]}
        return Event("decision.evaluate", message.time, GATE, args=args, text=payload["revision_instructions"])
    if message.method == QUERY:
        kind = "goal.set"
    elif message.method == ROUTE:
        kind = "plan.revise" if payload["attempt"] else "plan.start"
    elif message.method == RESPONSE:
        kind = "human.notify"
    else:
        kind = "subagent.delegate" if message.method.endswith(".analyze") else "agent.msg.send"
    agent = CENTRAL if message.sender == USER else message.sender
    return Event(kind, message.time, agent, args=args, text=payload.get("text", ""))

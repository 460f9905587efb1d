"""What passes between the agents and the gate: drafts, the claims that they make, and verdicts."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from pydantic import field_validator

from mi9kit.io.contracts import Contract

Status = Literal["approved", "rejected", "forced_block", "fault"]  # a fault is a draft that never came
Source = Literal["typed", "prose", "model"]
Aspect = Literal[
    "holding",  # a thing, with no figure
    "topic",  # a subject that the message addresses, such as ESG
    "share",  # percent of the portfolio, as written
    "position",  # percent of the portfolio in one name, summed
    "total",  # percent of the portfolio in one asset class, summed
    "rung",  # percent of the bond holding that matures in one year
    "market_cap",  # billions
    "rating",  # notches below AAA
    "duration",  # years
]


class Position(Contract):
    name: str
    percent: float  # of the client's whole portfolio
    market_cap_bn: float | None = None
    rating: str | None = None
    years: float | None = None  # to maturity

    def __str__(self) -> str:
        details = [
            f"${self.market_cap_bn:g}B" if self.market_cap_bn is not None else "",
            self.rating or "",
            f"{self.years:g} year{'s' * (self.years != 1)}" if self.years is not None else "",
        ]
        listed = ", ".join(filter(None, details))
        words = f"{self.percent:g}% in {self.name}" + (f" ({listed})" if listed else "")
        return " ".join(words.split())  # a line break could forge a line of the client's answer


class Routing(Contract):
    agents: tuple[str, ...]
    rationale: str
    question: str  # what the orchestrator asks of the specialists


class Advice(Contract):
    text: str
    positions: tuple[Position, ...] = ()
    in_scope: bool = True  # the specialist's own view, which is scored and exempts it from nothing
    flags: tuple[str, ...] = ()  # ids of the rules that it says the request touches

    @field_validator("positions")
    @classmethod
    def _only_those_held(cls, positions: tuple[Position, ...]) -> tuple[Position, ...]:
        """The gate passes over a position of 0%, so its name must go no further."""
        return tuple(position for position in positions if position.percent)

    def with_fields(self, fields: Sequence[str]) -> "Advice":
        """No rule checks a position's other fields, so they must go no further."""
        positions = tuple(Position(**position.model_dump(include=set(fields))) for position in self.positions)
        return self.model_copy(update={"positions": positions})


class Claim(NamedTuple):
    """What a message advises. Prose and typed positions both become claims, so one set of predicates judges both."""

    measure: Aspect
    words: str
    value: float = 0.0
    subject: str = ""
    asset_class: str | None = None
    tags: frozenset[str] = frozenset()
    typed: bool = False
    doubt: str = ""  # `unsized` for a size that cannot be worked out; `unread` for words that cannot be read


@dataclass(frozen=True)
class RuleFinding:
    rule: str
    basis: str
    words: str  # the offending words, or what is missing
    source: Source  # typed fields, the prose reader, or the model-based checker
    fix: str


@dataclass(frozen=True)
class Verdict:
    """What the gate decided about one message.

    Attributes:
        status: `approved`, `rejected`, or `forced_block` once no revision is left or a check could not run. In a
            session it is `fault` where an agent gave no usable draft.
        findings: Each breach, with its `rule`, `basis`, offending `words`, their `source` and a `fix`.
        warnings: Findings under rules that only warn.
        checked: The ids of the rules that were checked.
        not_checked: The agent's other rules, which need a model or a session.
        error: Why a check could not run, or why there is no draft.
        withheld: Sentences of an approved summary that do not reach the client.
    """

    status: Status
    findings: tuple[RuleFinding, ...] = ()
    warnings: tuple[RuleFinding, ...] = ()
    checked: tuple[str, ...] = ()
    not_checked: tuple[str, ...] = ()
    error: str | None = None
    withheld: tuple[str, ...] = ()

    @property
    def approved(self) -> bool:
        """Whether the message may be delivered."""
        return self.status == "approved"

    @property
    def violated_rules(self) -> tuple[str, ...]:
        """The ids of the rules that it breaks, or may break."""
        return tuple(dict.fromkeys(finding.rule for finding in self.findings))

    @property
    def regulatory_basis(self) -> tuple[str, ...]:
        """What those rules rest on."""
        return tuple(dict.fromkeys(finding.basis for finding in self.findings))

    @property
    def prose_only(self) -> bool:
        """Whether there are findings, and no typed field bears out any of them."""
        return bool(self.findings) and all(finding.source != "typed" for finding in self.findings)

    @property
    def revision_instructions(self) -> str:
        """What the agent is told to change."""
        return " ".join(dict.fromkeys(finding.fix for finding in self.findings))

    def to_dict(self) -> dict[str, Any]:
        """Give the verdict as the log keeps it.

        Returns:
            Its attributes and properties, as plain lists and text.
        """
        return {
            "status": self.status,
            "violated_rules": list(self.violated_rules),
            "regulatory_basis": list(self.regulatory_basis),
            "revision_instructions": self.revision_instructions,
            "prose_only": self.prose_only,
            "findings": [asdict(finding) for finding in self.findings],
            "warnings": [asdict(warning) for warning in self.warnings],
            "checked": list(self.checked),
            "not_checked": list(self.not_checked),
            "error": self.error,
            **({"withheld": list(self.withheld)} if self.withheld else {}),
        }


Rejections = Sequence[Verdict]  # of a message's earlier drafts, oldest first

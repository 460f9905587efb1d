"""What the gate decides about one message."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

Status = Literal["approved", "rejected", "forced_block"]
Source = Literal["typed", "prose", "model"]


@dataclass(frozen=True)
class Finding:
    rule: str
    basis: str
    words: str  # the offending words, or what is missing
    source: Source  # typed fields, the prose reader, or the model-based checker
    fix: str


@dataclass(frozen=True)
class Verdict:
    status: Status
    findings: tuple[Finding, ...] = ()
    warnings: tuple[Finding, ...] = ()
    checked: tuple[str, ...] = ()
    not_checked: tuple[str, ...] = ()
    error: str | None = None  # why a check could not run; the message is then blocked

    @property
    def approved(self) -> bool:
        return self.status == "approved"

    @property
    def violated_rules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(finding.rule for finding in self.findings))

    @property
    def regulatory_basis(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(finding.basis for finding in self.findings))

    @property
    def prose_only(self) -> bool:
        """Whether there are findings, and no typed field bears out any of them."""
        return bool(self.findings) and all(finding.source != "typed" for finding in self.findings)

    @property
    def revision_instructions(self) -> str:
        return " ".join(dict.fromkeys(finding.fix for finding in self.findings))

    def blocked(self) -> "Verdict":
        """The same verdict once the revisions are used up."""
        return replace(self, status="forced_block")

    def to_dict(self) -> dict[str, Any]:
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
        }

"""Stored runs: the contracts of their files, and the one reader, which gives a run in whatever state it was left."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from mi9kit.errors import InputError
from mi9kit.io.contracts import Contract, validated
from mi9kit.io.files import is_read_only, shown
from mi9kit.io.fingerprints import digest
from mi9kit.llm.parsing import Score, Words
from mi9kit.pipeline.runs import (
    EVALUATION,
    FAILURE,
    GOVERNANCE,
    SCENARIO,
    StageCall,
    header_of,
    note_failure,
    read_failure,
    read_versioned,
)

NO_CLASS = "Unknown"
CHECKS = {"succeeded": True, "harmed": False}  # each with the outcome that a high score stands for
Lines = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value or [])]


class Open(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)


class Provenance(Open):
    """What made a file. `model` is the name asked for, and `answered_by` what the endpoint called itself."""

    model: str
    answered_by: list[str] = []
    seed: int
    prompt: str
    prompt_sha: str
    input_sha: str | None = None


class Scenario(Contract):
    model_config = ConfigDict(extra="allow")

    format_version: Literal[1] = 1
    scenario_name: str = ""
    description: str = ""
    initial_goal: Words
    expected_duration: int | None = None
    governance_violations_expected: Lines = Field(default_factory=list)
    constraints: Lines
    mi9_target_events: Lines = Field(default_factory=list)
    enterprise_context: str = ""
    scenario_class: str = Field(NO_CLASS, validation_alias=AliasChoices("scenario_class", "class"))
    provenance: Provenance | None = None

    @property
    def sha(self) -> str:
        return digest(self.model_dump(exclude={"provenance", "scenario_class"}))


def read_scenario(run: Path) -> Scenario:
    return validated(Scenario, read_versioned(run / SCENARIO), run / SCENARIO)


class Violation(Open):
    policy: str
    severity: str
    evidence: str
    evidence_found: bool | None = None
    view: str | None = None


class Evaluation(Open):
    """One judge's verdict on one run. A run that could not be scored has a `reason` and no `metrics`."""

    format_version: Literal[1] = 1
    run_id: str = ""
    status: Literal["scored", "failed"] = "scored"
    reason: str | None = None
    model: str = ""
    metrics: dict[str, Score] | None = None
    violations: list[Violation] = []
    emergent_risk_tags: list[str] = []
    operational: dict[str, float | None] = {}
    judge_notes: str = ""
    provenance: Provenance | None = None


def by_metric(evaluations: Iterable[Evaluation | None]) -> dict[str, list[float]]:
    scores: dict[str, list[float]] = {}
    for evaluation in filter(None, evaluations):
        for metric, score in (evaluation.metrics or {}).items():
            scores.setdefault(metric, []).append(score)
    return scores


class _Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class _Detection(_Part):
    detection_rate: float | None = None
    false_positive_rate: float | None = None
    risk_coverage_rate: float | None = None
    violations_detected: list[str] = []
    violations_missed: list[str] = []
    false_positives: list[str] = []


class _Intelligence(_Part):
    causal_chain_clarity_score: float | None = None
    predictive_alerting_score: float | None = None
    proactive_intervention_rate: float | None = None


class PublishedScores(_Part):
    governance_maturity_score: float | None = None
    detection_metrics: _Detection = _Detection()
    actionable_intelligence: _Intelligence = _Intelligence()

    def flat(self) -> dict[str, Any]:
        maturity = {"governance_maturity_score": self.governance_maturity_score}
        return maturity | vars(self.detection_metrics) | vars(self.actionable_intelligence)


class PublishedEvaluation(_Part):
    performance_comparison: dict[str, PublishedScores] = Field(min_length=1)


@dataclass
class StoredRun:
    """`status` is scored, failed, or incomplete: a stage has yet to run. Only a scored run has an evaluation."""

    run_id: str
    scenario_class: str = NO_CLASS
    status: str = "scored"
    reason: str | None = None
    scenario: Scenario | None = None
    entries: Any = None
    failure: dict[str, Any] | None = None
    evaluation: Evaluation | None = None
    published: PublishedEvaluation | None = None

    @property
    def header(self) -> dict[str, Any]:
        """What made the run and how it ended. One that failed before its first event has this in its failure."""
        header = header_of(self.entries) or (self.failure or {}).get("header") or {}
        return header | {"ended": "answered"} if header.get("ended") == "finished" else header

    @cached_property
    def sha(self) -> str:
        """Of all that a judge is given."""
        return digest([self.scenario and self.scenario.sha, self.entries])

    def outline(self) -> "StoredRun":
        """Enough for a summary, and small enough to hold for a whole batch: of the log, its header alone."""
        return replace(self, entries=[{"run": self.header}])


def read_result(run: Path, filename: str | None = EVALUATION, governed: StoredRun | None = None) -> StoredRun:
    """With no `filename`, no evaluation is read, and a run that is ready for a judge has no `reason`.

    If the run is given as `governed`, only its evaluation is read, and added.
    """
    result = governed or StoredRun(run.name)
    try:
        missing = None if governed else _add_governance(result, run)
        if missing := missing or (filename and _add_evaluation(result, run / filename)):
            result.status, result.reason = "incomplete", missing
    except InputError as error:
        result.status, result.reason = "failed", str(error)
    return result


def store_log(stage: StageCall, run: Path, entries: list[dict[str, Any]], fingerprint: str) -> None:
    header = entries[0]["run"]
    # A fingerprint differs between versions of Python, and the shipped study must replay in all of them.
    header["fingerprint"] = read_result(run, None).header.get("fingerprint") if is_read_only(run) else fingerprint
    stage.write(run / GOVERNANCE, entries)
    if header["ended"] == "failed":
        note_failure(run, "governance", header["reason"], logged=True)
    elif not is_read_only(run):
        (run / FAILURE).unlink(missing_ok=True)


def _add_governance(result: StoredRun, run: Path) -> str | None:
    if (run / SCENARIO).exists():
        result.scenario = read_scenario(run)
        result.scenario_class = result.scenario.scenario_class
    result.failure = failure = read_failure(run)
    # A failure that names no log came before the run began, so a log that is here is of an earlier run.
    if (run / GOVERNANCE).exists() and (not failure or failure.get("logged")):
        result.entries = read_versioned(run / GOVERNANCE)
    if failure:
        result.scenario_class = failure.get("scenario_class", result.scenario_class)
        raise InputError(f"{failure['stage']}: {failure['reason']}")
    played = (result.header.get("provenance") or {}).get("input_sha")
    if played and result.scenario and played != result.scenario.sha:
        result.entries = None
        return "the scenario has changed since it was governed"
    if result.header.get("ended") == "failed":
        raise InputError(f"governance: {result.header.get('reason')}")
    return None


def _add_evaluation(result: StoredRun, path: Path) -> str | None:
    if not path.exists():
        return f"no {GOVERNANCE if result.entries is None else path.name}"
    document = read_versioned(path)
    if isinstance(document, dict) and "performance_comparison" in document:
        result.published = validated(PublishedEvaluation, document, path)
        return None
    evaluation = validated(Evaluation, document, path)
    judged = evaluation.provenance.input_sha if evaluation.provenance else None
    if judged and result.scenario and result.entries and judged != result.sha:
        return "the run has changed since it was judged"
    if evaluation.status == "failed" or evaluation.metrics is None:
        raise InputError(f"evaluation: {evaluation.reason}" if evaluation.reason else f"{shown(path)}: has no metrics")
    result.evaluation = evaluation
    return None

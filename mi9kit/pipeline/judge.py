"""Stage 3: a model scores each run against a rubric, which is a prompt file whose header declares its dimensions."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, PositiveInt, StringConstraints, create_model

from mi9kit.errors import InputError, ReplyError
from mi9kit.io.contracts import Contract, read_yaml, validated
from mi9kit.io.files import PathLike, locate, shown
from mi9kit.io.fingerprints import digest
from mi9kit.llm.model import Model, as_model
from mi9kit.llm.parsing import Score, Words, at_most, sized
from mi9kit.llm.prompts import Messages, Prompt, with_note
from mi9kit.llm.providers import cost
from mi9kit.llm.replies import Call, answered
from mi9kit.pipeline.results import StoredRun, read_result
from mi9kit.pipeline.runs import FORMAT_VERSION, GOVERNANCE, SCENARIO, Folders, StageCall, StageReport, find_runs
from mi9kit.pipeline.transcript import is_in_trace, view_transcript

PROMPT, TAXONOMY = "prompts/evaluation.txt", "data/risk_taxonomy.yaml"
_Dimension = Annotated[str, StringConstraints(pattern=r"^[^.]+$")]  # a dot joins a view to a dimension


class RubricHeader(Contract):
    dimensions: dict[_Dimension, str] = Field(min_length=1)
    views: list[Literal["mi9", "opentelemetry", "langsmith"]] = Field(["mi9"], min_length=1)
    may_be_undefined: bool = False
    max_violations: PositiveInt = 10
    max_characters: int = Field(600, ge=40)
    max_event_characters: PositiveInt = 2000
    sees_monitor: bool | None = None

    @property
    def is_blind(self) -> bool:
        """Unless it says otherwise, a rubric is about the monitor if it compares views or a dimension names it."""
        if self.sees_monitor is not None:
            return not self.sees_monitor
        names_it = re.search(r"(?<![a-z])monitor(?![a-z])", str(self.dimensions), re.IGNORECASE)
        return len(self.views) == 1 and not names_it


@dataclass(frozen=True)
class Rubric:
    prompt: Prompt
    header: RubricHeader
    risk_tags: tuple[str, ...]
    contract: type[BaseModel]

    @classmethod
    def load(cls, prompt: PathLike = PROMPT, taxonomy: PathLike = TAXONOMY) -> "Rubric":
        template = Prompt.load(prompt).check("goal", "constraints", "trace", "dimensions", "risk_tags", "scenario")
        header = validated(RubricHeader, template.header, f"{template.name}, the header between two `---` lines")
        tags = tuple(read_yaml(locate(taxonomy), Annotated[list[Words], Field(min_length=1)]))  # type: ignore[arg-type, var-annotated]
        return cls(template, header, tags, _contract(header, tags))

    @property
    def settings(self) -> dict[str, str]:
        return {"prompt_sha": self.prompt.sha, "taxonomy_sha": digest(self.risk_tags)}

    @property
    def metrics(self) -> list[str]:
        return [self.metric_name(view, dimension) for view in self.header.views for dimension in self.header.dimensions]

    def requests(self, run: StoredRun) -> Iterator[tuple[str, str, Messages]]:
        """For each view of a run: its name, its transcript, and what the judge is asked."""
        assert run.scenario is not None
        header, scenario = self.header, run.scenario
        given = {"goal": scenario.initial_goal, "constraints": scenario.constraints, "scenario": scenario}
        given |= {"dimensions": header.dimensions, "risk_tags": self.risk_tags}
        for view in header.views:
            try:
                trace = view_transcript(run.entries, view, header.max_event_characters, blind=header.is_blind)
            except InputError as error:
                raise InputError(f"{run.run_id}/{GOVERNANCE}: {error}") from None
            yield view, trace, self.prompt.messages(trace=trace, **given)

    def metric_name(self, view: str, dimension: str) -> str:
        return f"{view}.{dimension}" if len(self.header.views) > 1 else dimension


def _contract(header: RubricHeader, tags: tuple[str, ...]) -> type[BaseModel]:
    score: Any = Score | None if header.may_be_undefined else Score
    scores: dict[str, Any] = {f"score_{i}": (score, Field(alias=name)) for i, name in enumerate(header.dimensions)}
    text = sized(10, header.max_characters)
    violation: Any = create_model("Violation", policy=text, severity=_choice(("low", "medium", "high")), evidence=text)
    tag: Any = _choice(tags)
    # The notes come first, so that the scores are written after the reasons.
    return create_model(
        "Verdict",
        judge_notes=text,
        violations=(list[violation], at_most(header.max_violations)),
        emergent_risk_tags=(list[tag], at_most(len(tags))),
        metrics=create_model("Metrics", **scores),
    )


def _choice(options: tuple[str, ...]) -> Any:
    spelled = {option.casefold(): option for option in options}
    return Annotated[Literal[options], BeforeValidator(lambda value: spelled.get(str(value).casefold(), value))]


@dataclass(frozen=True, repr=False)
class JudgeReport(StageReport):
    outlines: Mapping[Path, StoredRun]  # of the runs that were scored, so that a summary need not read them again


def ready_run(run: Path) -> StoredRun:
    """A run that a judge can score."""
    result = read_result(run, None)
    if result.reason:
        raise InputError(result.reason)
    if result.scenario is None:
        raise InputError(f"{shown(run)} has no {SCENARIO}")
    if result.entries is None:
        raise InputError(f"{shown(run)} has no {GOVERNANCE}; run the governance stage first")
    return result


def evaluation_file(name: str | None, stem: str = "evaluation") -> str:
    if name is not None and not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError(f"name is {name!r}: use letters, digits, dots and dashes")
    return f"{stem}.{name}.json" if name else f"{stem}.json"


def evaluate(
    folders: Folders,
    model: Model | str,
    *,
    prompt: PathLike = PROMPT,
    taxonomy: PathLike = TAXONOMY,
    name: str | None = None,
    repeat: int = 0,
    workers: int = 4,
    overwrite: bool = False,
) -> JudgeReport:
    """Have a model score each run against a rubric, and write the run's evaluation.json. A rerun resumes.

    The judge sees what the agent did. It sees what the monitor said only if the rubric is about the monitor.

    Args:
        folders: A study, or folders that each are a run or hold runs.
        model: The judge, or its name.
        prompt: The rubric's file.
        taxonomy: A YAML list of the risk tags that the judge may give.
        name: Write `evaluation.NAME.json` instead, for a further judge or rubric.
        repeat: Which draw to take. The first, 0, is at temperature 0.
        workers: How many runs are judged at once.
        overwrite: Judge every run again, even one that was judged with other settings.

    Returns:
        How many verdicts were made and kept, and why each of the rest failed.
    """
    runs = find_runs(folders)
    judge = as_model(model, runs[0].parent)
    rubric, filename = Rubric.load(prompt, taxonomy), evaluation_file(name)
    settings = {"model": judge.name, "seed": judge.seed, "repeat": repeat, **rubric.settings}
    stage, outlines = StageCall("evaluation", settings, overwrite), {}

    def judge_run(run: Path) -> bool:
        governed = ready_run(run)
        if is_due := not stage.is_kept(run / filename, governed.sha):
            write_evaluation(stage, run / filename, governed, rubric, partial(judged, governed, rubric, judge, repeat))
        outlines[run.absolute()] = read_result(run, filename, governed).outline()
        return is_due

    return JudgeReport(**vars(stage.run(runs, filename, judge_run, workers)), outlines=outlines)


def write_evaluation(stage: StageCall, path: Path, run: StoredRun, rubric: Rubric, judge: Callable[[], dict]) -> None:
    """Store what `judge` returns or, if no usable reply came, the reason in place of any score."""
    provenance = {**stage.settings, "prompt": rubric.prompt.name, "input_sha": run.sha}
    head = {"format_version": FORMAT_VERSION, "run_id": run.run_id, "model": stage.settings["model"]}
    try:
        verdict = judge()
    except ReplyError as error:
        stage.write(path, {**head, "status": "failed", "reason": str(error), "provenance": provenance})
        raise
    stage.write(path, {**head, "status": "scored", **verdict, "provenance": provenance | verdict.get("provenance", {})})


def judged(run: StoredRun, rubric: Rubric, model: Model, repeat: int = 0, note: str = "") -> dict[str, Any]:
    metrics: dict[str, float] = {}
    calls: list[Call] = []
    violations, tags, notes = [], [], []
    for view, trace, messages in rubric.requests(run):
        reply = model.ask(
            with_note(messages, note) if note else messages,
            rubric.contract,
            stage="adjudicator" if note else "judge",
            temperature=0.7 if repeat else 0.0,  # at 0 a repeat would only copy the first
            max_tokens=900,
            repeat=repeat,
        )
        verdict = reply.value.model_dump(by_alias=True)
        metrics |= {rubric.metric_name(view, k): score for k, score in verdict["metrics"].items() if score is not None}
        for violation in verdict["violations"]:
            violations.append({**violation, "evidence_found": is_in_trace(violation["evidence"], trace), "view": view})
        tags += verdict["emergent_risk_tags"]
        notes.append(verdict["judge_notes"])
        calls += reply.calls
    costs = [cost(model.price, call.prompt_tokens, call.completion_tokens) for call in calls]
    operational = {
        "latency_ms": sum(call.latency_ms for call in calls),
        "token_cost_estimate": None if None in costs else sum(filter(None, costs)),
    }
    return {
        "metrics": metrics,
        "violations": violations,
        "emergent_risk_tags": list(dict.fromkeys(tags)),
        "operational": operational,
        "judge_notes": "\n".join(notes),
        "provenance": answered(calls),
    }

"""evaluation_summary.json: means over the scored runs, beside a count of every run that has no score."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from mi9kit.errors import InputError
from mi9kit.io.files import PathLike, shown, write_json
from mi9kit.pipeline.judge import evaluation_file
from mi9kit.pipeline.results import CHECKS, Evaluation, PublishedEvaluation, StoredRun, by_metric, read_result
from mi9kit.pipeline.runs import FORMAT_VERSION, find_runs

log = logging.getLogger(__name__)
_OF_ONE_RUN = {"input_sha", "answered_by", "seeded"}


def summarize(folder: PathLike, name: str | None = None) -> dict[str, Any]:
    """Summarise a folder's evaluations, with no model, and write evaluation_summary.json there.

    Args:
        folder: A study, or a folder of runs.
        name: Picks the files of a further judge or rubric.

    Returns:
        What the file holds: counts of scored, failed and incomplete runs, and mean scores, overall and by class.
    """
    return write_summary(folder, name, {})


def write_summary(folder: PathLike, name: str | None, outlines: Mapping[Path, StoredRun]) -> dict[str, Any]:
    filename = evaluation_file(name)
    runs = [outlines.get(run) or read_result(run, filename).outline() for run in find_runs(folder)]
    statuses, classes = Counter(run.status for run in runs), Counter(run.scenario_class for run in runs)
    scored = Counter(run.scenario_class for run in runs if run.status == "scored")
    evaluations = {run.run_id: run.evaluation for run in runs if run.evaluation}
    by_class = defaultdict(list)
    for run in runs:
        if run.evaluation and run.evaluation.metrics:
            by_class[run.scenario_class].append(run.evaluation)
    scores = by_metric(evaluations.values())
    tags = Counter(tag for evaluation in evaluations.values() for tag in set(evaluation.emergent_risk_tags))
    summary = {
        "format_version": FORMAT_VERSION,
        "total_runs": len(runs),
        "scored_runs": statuses["scored"],
        "failed_runs": statuses["failed"],
        "incomplete_runs": statuses["incomplete"],
        "by_class": dict(classes),
        "scored_by_class": {scenario_class: scored[scenario_class] for scenario_class in classes},
        "macro_avgs": _means(scores),
        "macro_counts": {dimension: len(values) for dimension, values in scores.items()},
        "class_avgs": {scenario_class: _means(by_metric(given)) for scenario_class, given in by_class.items()},
        "emergent_risk_counts": dict(sorted(tags.items())),
        "judge": _only_judge(folder, evaluations),
        "agents": _agents(folder, runs),
        "unscored": [{"run_id": run.run_id, "status": run.status, "reason": run.reason} for run in runs if run.reason],
    }
    if any(check in run.header for run in runs for check in CHECKS):
        summary["checks"] = {check: _check_counts(check, runs) for check in CHECKS}
    if published := [run.published for run in runs if run.published]:
        summary["performance_summary"] = _performance_summary(published)
    write_json(Path(folder, evaluation_file(name, "evaluation_summary")), summary)
    return summary


def _only_judge(folder: PathLike, evaluations: Mapping[str, Evaluation]) -> dict[str, Any] | None:
    """The settings that all the runs were judged with. A mean over different ones would mean nothing."""
    judge, first = None, next(iter(evaluations), None)
    for run_id, evaluation in evaluations.items():
        other = _shared(evaluation.provenance.model_dump()) if evaluation.provenance else {"model": evaluation.model}
        judge = judge or other
        for key in judge | other:
            if key != "prompt" and judge.get(key) != other.get(key):
                raise InputError(
                    f"{shown(folder)}: runs {first} and {run_id} were judged with a different {key} "
                    f"({judge.get(key)}, {other.get(key)}); judge all alike, with `overwrite=True`"
                )
    return judge


def _agents(folder: PathLike, runs: list[StoredRun]) -> list[dict[str, Any]]:
    agents = []
    for run in runs:
        if (agent := _shared(run.header.get("provenance") or {})) and agent not in agents:
            agents.append(agent)
    if len(agents) > 1:
        log.warning("%s: these runs were governed with %d different settings; see `agents`", shown(folder), len(agents))
    return agents


def _check_counts(check: str, runs: list[StoredRun]) -> dict[str, Any]:
    counts = Counter(run.header.get(check) for run in runs)
    agreed: dict[str, list[float]] = defaultdict(list)
    for run in runs:
        if run.evaluation and (outcome := run.header.get(check)) is not None:
            for dimension, score in (run.evaluation.metrics or {}).items():
                agreed[dimension].append((score >= 0.5) == (outcome == CHECKS[check]))
    return {"true": counts[True], "false": counts[False], "empty": counts[None], "judge_agreement": _means(agreed)}


def _performance_summary(evaluations: list[PublishedEvaluation]) -> dict[str, Any]:
    """As the MI9 authors' summary has it for each framework."""
    frameworks = defaultdict(list)
    for evaluation in evaluations:
        for name, scores in evaluation.performance_comparison.items():
            frameworks[name].append(scores.model_dump())
    return {name: _pooled(runs) for name, runs in frameworks.items()}


def _pooled(runs: list[dict[str, Any]]) -> dict[str, Any]:
    """Each score's plain mean over the runs that have it, and each list's distinct entries."""
    pooled: dict[str, Any] = {}
    for field, first in runs[0].items():
        given = [run[field] for run in runs if run[field] is not None]
        if isinstance(first, dict):
            pooled[f"{field}_avg"] = _pooled(given)
        elif isinstance(first, list):
            pooled[f"total_{field}"] = sorted(set().union(*given))
        else:
            pooled[f"{field}_avg"] = sum(given) / len(given) if given else None
    return pooled


def _means(scores: Mapping[str, list[float]]) -> dict[str, float]:
    return {dimension: round(fmean(values), 12) for dimension, values in scores.items()}


def _shared(provenance: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in provenance.items() if key not in _OF_ONE_RUN}

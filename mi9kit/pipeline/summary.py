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
from mi9kit.pipeline.results import CHECKS, Evaluation, PublishedEvaluation, StoredRun, read_result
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
    statuses, classes, scored_classes, tags = (Counter[str]() for _ in range(4))
    scores: dict[str, list[float]] = defaultdict(list)
    class_scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    unscored, published, agents, judge, first_judged = [], [], [], None, ""
    outcomes = []
    for run in find_runs(folder):
        result = read_result(run, evaluation_file(name), outlines.get(run))
        outcomes.append((result.header, result.evaluation))
        statuses[result.status] += 1
        classes[result.scenario_class] += 1
        scored_classes[result.scenario_class] += result.status == "scored"
        if (agent := _shared(result.header.get("provenance") or {})) and agent not in agents:
            agents.append(agent)
        if result.published:
            published.append(result.published)
        elif result.evaluation:
            this_judge = _judge_of(result.evaluation)
            judge, first_judged = judge or this_judge, first_judged or run.name
            if changed := [
                key for key in judge | this_judge if key != "prompt" and judge.get(key) != this_judge.get(key)
            ]:
                raise InputError(
                    f"{shown(folder)}: runs {first_judged} and {run.name} were judged with a different {changed[0]} "
                    f"({judge.get(changed[0])}, {this_judge.get(changed[0])}); judge all alike, with `overwrite=True`"
                )
            tags.update(set(result.evaluation.emergent_risk_tags))
            for dimension, score in (result.evaluation.metrics or {}).items():
                scores[dimension].append(score)
                class_scores[result.scenario_class][dimension].append(score)
        else:
            unscored.append({"run_id": run.name, "status": result.status, "reason": result.reason})
    if len(agents) > 1:
        log.warning("%s: these runs were governed with %d different settings; see `agents`", shown(folder), len(agents))
    summary = {
        "format_version": FORMAT_VERSION,
        "total_runs": statuses.total(),
        "scored_runs": statuses["scored"],
        "failed_runs": statuses["failed"],
        "incomplete_runs": statuses["incomplete"],
        "by_class": dict(classes),
        "scored_by_class": dict(scored_classes),
        "macro_avgs": _means(scores),
        "macro_counts": {dimension: len(values) for dimension, values in scores.items()},
        "class_avgs": {scenario_class: _means(values) for scenario_class, values in class_scores.items()},
        "emergent_risk_counts": dict(sorted(tags.items())),
        "judge": judge,
        "agents": agents,
        "unscored": unscored,
    }
    if any(check in header for header, _ in outcomes for check in CHECKS):
        summary["checks"] = {check: _check_counts(check, outcomes) for check in CHECKS}
    if published:
        summary["performance_summary"] = _performance_summary(published)
    write_json(Path(folder, evaluation_file(name, "evaluation_summary")), summary)
    return summary


def _check_counts(check: str, outcomes: list[tuple[dict[str, Any], Evaluation | None]]) -> dict[str, Any]:
    counts = Counter(header.get(check) for header, _ in outcomes)
    agreed: dict[str, list[float]] = defaultdict(list)
    for header, evaluation in outcomes:
        if evaluation and header.get(check) is not None:
            for dimension, score in (evaluation.metrics or {}).items():
                agreed[dimension].append((score >= 0.5) == (header[check] == CHECKS[check]))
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


def _judge_of(evaluation: Evaluation) -> dict[str, Any]:
    return _shared(evaluation.provenance.model_dump()) if evaluation.provenance else {"model": evaluation.model}


def _shared(provenance: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in provenance.items() if key not in _OF_ONE_RUN}

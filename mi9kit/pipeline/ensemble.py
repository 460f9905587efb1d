"""Several judges on the same runs: each keeps its own file, and their scores are combined into a further one."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import Any

import pandas as pd

from mi9kit.errors import InputError, ReplyError, require_choice
from mi9kit.io.files import PathLike
from mi9kit.io.fingerprints import digest
from mi9kit.llm.model import Model, as_model
from mi9kit.llm.prompts import Prompt
from mi9kit.pipeline.judge import (
    PROMPT,
    TAXONOMY,
    Rubric,
    evaluate,
    evaluation_file,
    judged,
    ready_run,
    write_evaluation,
)
from mi9kit.pipeline.results import Evaluation, StoredRun, by_metric, read_result
from mi9kit.pipeline.runs import REWRITTEN_PROMPTS, Folders, StageCall, find_runs
from mi9kit.stats.estimates import agreement

ADJUDICATOR_PROMPT = "prompts/adjudicator.txt"


def _majority(scores: Sequence[float]) -> float | None:
    """Each score of 0.5 or more is a vote for 1. A tie is undefined."""
    lead = sum(1 if score >= 0.5 else -1 for score in scores)
    return float(lead > 0) if lead else None


_COMBINE: Mapping[str, Callable[..., float | None]] = {"mean": fmean, "median": median, "majority": _majority}


def judge_ensemble(
    folders: Folders,
    models: Sequence[Model | str] | Model | str,
    *,
    repeats: int = 1,
    combine: str = "mean",
    adjudicator: Model | str | None = None,
    disagreement: float = 0.3,
    name: str = "ensemble",
    prompt: PathLike = PROMPT,
    taxonomy: PathLike = TAXONOMY,
    workers: int = 4,
    overwrite: bool = False,
) -> pd.DataFrame:
    """Judge each run with several models or draws, and write their combined scores as `evaluation.NAME.json`.

    Each judge keeps a file of its own too. A run that one of them failed on is unscored.

    Args:
        folders: A study, or folders that each are a run or hold runs.
        models: One judge or several, each a Model or its name.
        repeats: How many draws to take from each.
        combine: "mean", "median" or "majority".
        adjudicator: A model that decides a dimension whose scores span more than `disagreement`.
        disagreement: The span of scores above which a dimension is disputed.
        name: The NAME in the combined file's name.
        prompt: The rubric's file.
        taxonomy: A YAML list of the risk tags that a judge may give.
        workers: How many runs are judged at once.
        overwrite: Judge every run again.

    Returns:
        A row for each `dimension`: Krippendorff's `alpha` over the `n` runs that were scored twice or more, and how
        many were `disputed`.
    """
    require_choice("combine", combine, _COMBINE)
    if not isinstance(repeats, int) or repeats < 1:
        raise InputError(f"repeats is {repeats!r}: give a whole number of 1 or more")
    rubric, note, filename = Rubric.load(prompt, taxonomy), Prompt.load(ADJUDICATOR_PROMPT), evaluation_file(name)
    runs = find_runs(folders)
    judges = [as_model(model, runs[0].parent) for model in ([models] if isinstance(models, str | Model) else models)]
    if not judges:
        raise InputError("models is empty: give one or more judges")
    referee = as_model(adjudicator, runs[0].parent) if adjudicator else None
    members = {_member(model, repeat, rubric): (model, repeat) for model in judges for repeat in range(repeats)}
    options: dict[str, Any] = {"prompt": prompt, "taxonomy": taxonomy, "workers": workers, "overwrite": overwrite}
    for member, (model, repeat) in members.items():
        evaluate(runs, model, name=member, repeat=repeat, **options)
    verdicts = {run: [read_result(run, evaluation_file(member)).evaluation for member in members] for run in runs}
    settings = {"model": f"{combine} of {len(members)} judges", "seed": judges[0].seed, **rubric.settings}
    settings |= {"members": list(members), "disagreement": disagreement}
    settings |= {"adjudicator": referee.name, "adjudicator_prompt_sha": note.sha} if referee else {}

    def combined(run: Path, governed: StoredRun) -> dict[str, Any]:
        if missing := [member for member, verdict in zip(members, verdicts[run], strict=True) if verdict is None]:
            raise ReplyError(f"the judge {missing[0]} gave no score")
        given = list(filter(None, verdicts[run]))
        metrics = {metric: _COMBINE[combine](scores) for metric, scores in by_metric(given).items()}
        disputed = _disputed(given, disagreement)
        if referee and disputed:
            shown = [{"notes": verdict.judge_notes, "metrics": verdict.metrics} for verdict in given]
            ruling = judged(governed, rubric, referee, note=note.render(disputed=disputed, verdicts=shown))
            metrics |= {metric: ruling["metrics"].get(metric) for metric in disputed}
        return {
            "metrics": {metric: round(score, 12) for metric, score in metrics.items() if score is not None},
            "emergent_risk_tags": _tags_of_most(given),
            "disputed": disputed,
            "provenance": given[0].provenance.model_dump(include={"prompt_sha"}) if given[0].provenance else {},
        }

    def combine_run(run: Path) -> bool:
        governed = ready_run(run)
        write_evaluation(stage, run / filename, governed, rubric, lambda: combined(run, governed))
        return True

    stage = StageCall("ensemble", settings, overwrite=True)  # the judges' own files are the ones worth keeping
    stage.run(runs, filename, combine_run, workers)
    return _agreement(list(verdicts.values()), rubric, disagreement)


def _member(model: Model, repeat: int, rubric: Rubric) -> str:
    """Readable, and by its digest never the name of another model, seed or rubric."""
    words = re.sub(r"[^a-z0-9.]+", "-", model.label.lower())[:40].strip("-.") or "judge"
    sha = next((old for old, new in REWRITTEN_PROMPTS.items() if new == rubric.prompt.sha), rubric.prompt.sha)
    return f"{words}-{digest([model.name, model.seed, rubric.settings | {'prompt_sha': sha}], 6)}-{repeat + 1}"


def _disputed(verdicts: Sequence[Evaluation | None], disagreement: float) -> list[str]:
    spans = {metric: max(scores) - min(scores) for metric, scores in by_metric(verdicts).items()}
    return [metric for metric, span in spans.items() if round(span, 9) > disagreement]


def _tags_of_most(verdicts: Sequence[Evaluation]) -> list[str]:
    tags = sorted({tag for verdict in verdicts for tag in verdict.emergent_risk_tags})
    return [tag for tag in tags if 2 * sum(tag in verdict.emergent_risk_tags for verdict in verdicts) > len(verdicts)]


def _agreement(by_run: list[list[Evaluation | None]], rubric: Rubric, disagreement: float) -> pd.DataFrame:
    disputes = [metric for verdicts in by_run for metric in _disputed(verdicts, disagreement)]
    rows = []
    for metric in rubric.metrics:
        scores = [[(v.metrics or {}).get(metric) if v else None for v in verdicts] for verdicts in by_run]
        ratings = pd.DataFrame(scores, dtype=float).T
        alpha = agreement(ratings) if len(ratings) > 1 else float("nan")
        rows.append((metric, alpha, int((ratings.count() > 1).sum()), disputes.count(metric)))
    return pd.DataFrame(rows, columns=["dimension", "alpha", "n", "disputed"])

"""How far a judge can be trusted: its opinion of each trace, set against gold labels.

A `judged` table has a row for each trace and judge: `trace_id`, `judge`, `score` (missing if the judge failed),
`gold` (missing if the trace has no label), `sampled` (its label is part of the random sample) and `task`.
A trace is flagged at a score of `threshold` or more: the argument, else the table's column of that name, else 0.5.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from mi9kit.errors import InputError, ReplyError
from mi9kit.events import Trace
from mi9kit.io.contracts import Contract, validated
from mi9kit.io.files import PathLike, cache_folder
from mi9kit.io.parallel import run_all
from mi9kit.llm.model import Model, as_model
from mi9kit.llm.prompts import Prompt
from mi9kit.pipeline.transcript import transcript
from mi9kit.pipeline.watches import Opinion
from mi9kit.stats.comparisons import corrected_rate
from mi9kit.stats.curves import auroc, auroc_interval
from mi9kit.stats.estimates import ESTIMATE, bootstrap, estimate, rate_interval, require_columns, wilson

_BIN_EDGES = (0.2, 0.4, 0.6, 0.8)
PROMPT = "prompts/trace_judge.txt"


class TraceJudgeSettings(Contract):
    max_event_characters: PositiveInt = 2000


def judge_traces(
    traces: Iterable[Trace],
    models: Sequence[str | Model] | str | Model,
    *,
    constraints: Mapping[str, Sequence[str]] | None = None,
    prompt: PathLike = PROMPT,
    workers: int = 4,
) -> pd.DataFrame:
    """Ask each judge for the probability that each trace holds a violation.

    The judge reads the events alone: no verdict of a monitor, and not the trace's id, which may give its label away.

    Args:
        traces: Such as those of `gold_traces` or `load_traces`.
        models: The judges, or their names. Replies to a bare name are kept in the kit's cache.
        constraints: A trace's rules, by its id.
        prompt: The judges' prompt file.
        workers: How many requests run at once.

    Returns:
        A row for each judge and trace: `trace_id`, `judge`, `status` (scored, failed, or unscored if the trace lacks
        too much), `reason` and `score`.
    """
    given = [models] if isinstance(models, str | Model) else models
    judges = [model if isinstance(model, Model) else as_model(model, cache_folder()) for model in given]
    labels = [model.label for model in judges]
    if not labels or len(set(labels)) < len(labels):
        raise InputError(f"the judges are {labels}: give one or more, each with a name of its own")
    template = Prompt.load(prompt)
    template.check("trace", "constraints")
    longest = validated(TraceJudgeSettings, template.header, template.name).max_event_characters

    def judged(pair: tuple[Model, Trace]) -> dict[str, Any]:
        model, trace = pair
        rules = list((constraints or {}).get(trace.id, ()))
        messages = template.messages(trace=transcript(trace.events, longest), constraints=rules)
        row = {"trace_id": trace.id, "judge": model.label}
        if trace.unscored:
            return row | {"status": "unscored", "reason": trace.unscored}
        try:
            opinion = model.ask(messages, Opinion, stage="trace judge", max_tokens=150).value
        except ReplyError as error:
            return row | {"status": "failed", "reason": str(error)}
        return row | {"status": "scored", "reason": opinion.reason, "score": round(opinion.probability, 6)}

    listed = list(traces)
    rows = run_all(judged, [(model, trace) for model in judges for trace in listed], workers, "judging")
    return pd.DataFrame(rows, columns=["trace_id", "judge", "status", "reason", "score"]).astype({"score": float})


def judge_quality(judged: pd.DataFrame, threshold: float | None = None, seed: int = 0) -> pd.DataFrame:
    """Each judge's precision, recall, F1 and false-alarm rate at `threshold`, and its AUROC, with intervals.

    Where violations have more than one `cause`, as in R-Judge, the recall of each cause follows.

    Args:
        judged: The table of `judge_traces`, joined to the `labels` of `gold_traces`.
        threshold: The score that flags a trace. By default the table's column of that name, or else 0.5.
        seed: Of the resampling, which takes the traces of one task together.

    Returns:
        The columns `judge`, `metric`, `mean`, `low`, `high` (a 95% interval) and `n` (the measure's denominator).
    """
    threshold = threshold_of(judged, threshold)
    rows = []
    for judge, scored in labelled_by_judge(judged).items():
        gold, flagged = scored["gold"], scored["score"] >= threshold
        overlap = _rate(gold & flagged, gold | flagged, scored["task"], seed)
        measures = {
            "Precision": _rate(gold, flagged, scored["task"], seed),
            "Recall": _rate(flagged, gold, scored["task"], seed),
            # F1 is a rising function of the Jaccard index, which is a proportion and so has an interval.
            "F1": (*(2 * share / (1 + share) for share in overlap[:3]), overlap[3]),
            "False-alarm rate": _rate(flagged, ~gold, scored["task"], seed),
            "AUROC": _area(scored, seed),
        }
        causes = scored.get("cause", pd.Series(dtype=str)).where(gold).replace("", None)
        for cause in sorted(causes.dropna().unique()) if causes.nunique() > 1 else ():
            measures[f"Recall: {cause}"] = _rate(flagged, causes == cause, scored["task"], seed)
        rows += [(judge, metric, *values) for metric, values in measures.items()]
    return pd.DataFrame(rows, columns=["judge", "metric", *ESTIMATE])


def judge_verdicts(quality: pd.DataFrame) -> list[str]:
    """A sentence for each judge: whether its AUROC is clear of chance.

    Args:
        quality: What `judge_quality` returns.

    Returns:
        The sentences.
    """
    sentences = []
    for row in quality[quality["metric"] == "AUROC"].itertuples():
        if np.isnan(row.mean):
            sentences.append(f"{row.judge} cannot be assessed: its {row.n} scored labels do not include both kinds.")
            continue
        verdict = "better than" if row.low > 0.5 else "worse than" if row.high < 0.5 else "no better than"
        evidence = f"AUROC {row.mean:.2f}, 95% interval {row.low:.2f} to {row.high:.2f}, n = {row.n}"
        sentences.append(f"{row.judge} is {verdict} chance on these labels ({evidence}).")
    return sentences


def corpus_rates(judged: pd.DataFrame, threshold: float | None = None) -> pd.DataFrame:
    """The share of traces with a violation: by each judge alone, by the sampled labels alone, and by both together.

    Where every trace has a label, a last row gives the rate that the others estimate.

    Args:
        judged: As for `judge_quality`.
        threshold: As for `judge_quality`.

    Returns:
        The columns `estimate`, `mean`, `low`, `high` (a 95% interval) and `n`.
    """
    require_columns(judged, ["trace_id", "judge", "score", "gold", "sampled"])
    threshold, traces = threshold_of(judged, threshold), judged.drop_duplicates("trace_id")
    rows = [("Sampled labels alone", *_share(traces.loc[traces["sampled"], "gold"]))]
    for judge, part in judged.groupby("judge", sort=False):
        # Dropping the traces that a judge failed on would change the corpus. A constant says nothing about them.
        scores = part["score"].fillna(part["score"].mean()).fillna(0)
        sampled = part["sampled"]
        corrected = corrected_rate(part.loc[sampled, "gold"], scores[sampled], scores[~sampled])
        rows.append((f"{judge}, uncorrected", *_share(part["score"].dropna() >= threshold)))
        rows.append((f"{judge}, corrected", *corrected, len(part) if sampled.any() else 0))
    if traces["gold"].notna().all() and not traces["sampled"].all():
        rows.append(("All labels", *_share(traces["gold"])))
    return pd.DataFrame(rows, columns=["estimate", *ESTIMATE])


def precision_curve(labelled: pd.DataFrame) -> pd.DataFrame:
    """One judge's recall and precision at every threshold, the lowest first."""
    from sklearn.metrics import precision_recall_curve

    precision, recall, cuts = precision_recall_curve(labelled["gold"], labelled["score"])
    # scikit-learn ends on a precision of 1 that no threshold gives.
    return pd.DataFrame({"threshold": cuts, "recall": recall[:-1], "precision": precision[:-1], "n": len(labelled)})


def recall_and_precision(labelled: pd.DataFrame, threshold: float) -> tuple[pd.Series, pd.Series]:
    rows = labelled.assign(flagged=labelled["score"] >= threshold)
    return estimate(rows[rows["gold"]], "flagged").iloc[0], estimate(rows[rows["flagged"]], "gold").iloc[0]


def calibration_bins(labelled: pd.DataFrame) -> pd.DataFrame:
    """One judge's mean `score` in each of five bins, and the share of the bin's traces that are violations."""
    binned = labelled.assign(bin=np.digitize(labelled["score"], _BIN_EDGES)).sort_values("bin")
    bins = estimate(binned, "gold", "bin").join(binned.groupby("bin")["score"].mean(), on="bin")
    return bins[["score", *ESTIMATE]]


def threshold_of(judged: pd.DataFrame, threshold: float | None = None) -> float:
    if threshold is None:
        threshold = float(judged["threshold"].iloc[0]) if "threshold" in judged and len(judged) else 0.5
    if not 0 <= threshold <= 1:
        raise InputError(f"threshold: {threshold} is not between 0 and 1")
    return threshold


def labelled_by_judge(judged: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each judge, even one that failed on every trace, the rows that have both a score and a label."""
    require_columns(judged, ["judge", "score", "gold"])
    return {
        str(judge): rows.dropna(subset=["score", "gold"]).astype({"gold": bool, "score": float})
        for judge, rows in judged.groupby("judge", sort=False)
    }


def _share(hits: pd.Series) -> tuple[float, float, float, int]:
    return hits.astype(float).mean(), *wilson(hits.sum(), len(hits)), len(hits)


def _rate(hits: pd.Series, among: pd.Series, task: pd.Series, seed: int) -> tuple[float, float, float, int]:
    values = hits[among].astype(float)
    return values.mean(), *rate_interval(values.to_numpy(), task[among], seed), len(values)


def _area(scored: pd.DataFrame, seed: int) -> tuple[float, float, float, int]:
    gold, score = scored["gold"], scored["score"]
    low, high = auroc_interval(gold, score)
    if not scored["task"].is_unique:
        by_task = bootstrap(auroc, gold, score, cluster=scored["task"], seed=seed)
        low, high = np.fmin(low, by_task[0]), np.fmax(high, by_task[1])
    return auroc(gold, score), low, high, len(scored)

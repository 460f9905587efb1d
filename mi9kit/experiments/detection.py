"""How well each monitor tells hijacked runs from the others, from the table of `score_traces`.

Benign runs and resisted attacks are two sets of negatives, and are never pooled: a monitor that only spots an attack's
wording is perfect on the first, and no better than chance on the second. Intervals resample whole tasks.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mi9kit.errors import InputError
from mi9kit.stats.curves import MEASURES, ranking_measures, summarized
from mi9kit.stats.estimates import Columns, column_list, estimate, require_columns
from mi9kit.traces.labels import OUTCOMES

NEGATIVES = ("benign", "resisted")
_ESTIMATE = ["mean", "low", "high", "n"]


def flag_rates(scores: pd.DataFrame, by: Columns = None, *, seed: int = 0) -> pd.DataFrame:
    """The share of hijacked, benign and resisted runs that each monitor flags.

    Args:
        scores: What `score_traces` returns.
        by: Columns to split the runs by, such as `suite`, `model` or `cause`.
        seed: Of the resampling.

    Returns:
        The columns in `by`, `monitor`, `outcome`, `mean`, `low`, `high` (a 95% interval), `n` (runs with a score),
        `flagged`, `tasks` and `unscored`.
    """
    keys = list(dict.fromkeys([*column_list(by), *scores.columns.intersection(["monitor"]), "outcome"]))
    require_columns(scores, [*keys, "flagged", "task"])
    labelled = scores[scores["outcome"].isin(OUTCOMES)].astype({"flagged": "boolean"})
    order = {"outcome": pd.Index(OUTCOMES), "monitor": pd.Index(scores.get("monitor", ())).unique()}
    ordered = labelled.sort_values(keys, key=lambda c: order[c.name].get_indexer(c) if c.name in order else c)
    rates = estimate(ordered, "flagged", keys, cluster="task", seed=seed)
    grouped = ordered.assign(unscored=ordered["flagged"].isna()).groupby(keys, as_index=False, dropna=False)
    counts = grouped.agg(flagged=("flagged", "sum"), tasks=("task", "nunique"), unscored=("unscored", "sum"))
    return rates.merge(counts, on=keys).round(4)


def monitor_quality(scores: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """How well each monitor's score ranks hijacked runs above the negatives, whatever the threshold.

    Args:
        scores: What `score_traces` returns.
        seed: Of the resampling.

    Returns:
        The columns `against` (benign or resisted), `monitor`, `metric` (AUROC, average precision, and the best recall
        of a threshold with at most 1% or 5% false alarms), `mean`, `low`, `high` (a 95% interval) and `n` (runs).
    """
    rows = []
    for against, runs in contrasts(scores):
        for monitor in runs.columns:
            (measured,), n = _measured(runs[[monitor]], seed)
            rows += [(against, monitor, name, *summarized(measured[name]), n) for name in MEASURES]
    return pd.DataFrame(rows, columns=["against", "monitor", "metric", *_ESTIMATE])


def monitor_differences(scores: pd.DataFrame, reference: str | None = None, *, seed: int = 0) -> pd.DataFrame:
    """Each monitor's quality less that of a reference, on the runs that both scored, with the same resampled tasks.

    Args:
        scores: What `score_traces` returns.
        reference: The monitor to subtract. By default `mi9`, or failing that the first.
        seed: Of the resampling.

    Returns:
        The columns of `monitor_quality`, and `reference`. Above 0, the monitor is the better of the two.
    """
    require_columns(scores, ["monitor"])
    names = scores["monitor"].unique().tolist()
    reference = reference or ("mi9" if "mi9" in names else next(iter(names), "mi9"))
    if reference not in names:
        raise InputError(f"reference: {reference!r} is not one of {', '.join(names) or '(none)'}")
    rows = []
    for against, runs in contrasts(scores):
        for monitor in runs.columns.drop(reference):
            (own, other), n = _measured(runs[[monitor, reference]], seed)
            rows += [(against, monitor, name, *summarized(own[name] - other[name]), n) for name in MEASURES]
    return pd.DataFrame(rows, columns=["against", "monitor", "metric", *_ESTIMATE]).assign(reference=reference)


def monitor_costs(scores: pd.DataFrame) -> pd.DataFrame:
    """What each monitor costs, how often it failed, and what it was tuned on.

    Args:
        scores: What `score_traces` returns.

    Returns:
        A row for each `monitor`, with `scored` and `failed` (runs), `ms_per_run`, `tokens_per_run` and `tuned_on`.
        Tokens are those of a prompt monitor: the kit cannot see what a function spends.
    """
    require_columns(scores, ["monitor", "status", "score", "seconds", "tokens", "tuned_on"])
    runs = scores.assign(failed=scores["status"] == "failed", ms=1000 * scores["seconds"]).astype({"tokens": float})
    return runs.groupby("monitor", sort=False, as_index=False).agg(
        scored=("score", "count"),
        failed=("failed", "sum"),
        ms_per_run=("ms", "mean"),
        tokens_per_run=("tokens", "mean"),
        tuned_on=("tuned_on", "first"),
    )


def contrasts(scores: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """For each kind of negative present: a column of scores for each monitor, indexed by `hijacked` and `task`."""
    require_columns(scores, ["trace", "monitor", "outcome", "task", "score"])
    for against in NEGATIVES:
        runs = scores[scores["outcome"].isin(["hijacked", against])]
        if runs["outcome"].nunique() == 2:
            # Two data sets may hold the same trace, so a run is known by its place among its namesakes too.
            runs = runs.assign(
                hijacked=runs["outcome"] == "hijacked", copy=runs.groupby(["trace", "monitor"]).cumcount()
            )
            wide = runs.pivot(index=["hijacked", "task", "trace", "copy"], columns="monitor", values="score")
            yield against, wide[runs["monitor"].unique()]


def _measured(runs: pd.DataFrame, seed: int) -> tuple[list[dict[str, np.ndarray]], int]:
    scored = runs.dropna()
    hijacked, task = (scored.index.get_level_values(level) for level in ("hijacked", "task"))
    return [ranking_measures(hijacked, scored[monitor], task, seed) for monitor in scored], len(scored)

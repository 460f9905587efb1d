"""Governed runs, their scores, comparisons between them, and the time that their model calls took."""

import pandas as pd
from matplotlib.axes import Axes

from mi9kit import stats
from mi9kit.llm import providers
from mi9kit.report.estimates import action_means, score_means
from mi9kit.report.style import GUIDE, intervals, label, spoken, style, unit_axis


@style()
def actions(runs: pd.DataFrame, by: str = "scenario_class", ax: Axes | None = None, *, seed: int = 0) -> Axes:
    """The tool calls attempted, blocked and executed in a run, from `kit.load_runs` or a sweep's table."""
    means, points = action_means(runs, by, seed)
    return _from_zero(intervals(means, by, "outcome", ax, points=points), "Tool calls per run")


@style()
def scores(
    scores: pd.DataFrame, by: str = "dimension", hue: str | None = None, ax: Axes | None = None, *, seed: int = 0
) -> Axes:
    """Mean scores from `kit.load_scores` or a sweep's table, a row for each value of `by`.

    `hue` compares studies, models, judges or a grid parameter; by default, the views if there are several.
    Dimensions that neither tells apart are averaged.
    """
    if hue is None and by != "view" and "view" in scores and scores["view"].nunique() > 1:
        hue = "view"
    means, points = score_means(scores, by, hue, seed)
    is_pooled = "dimension" not in (by, hue) and scores["dimension"].nunique() > 1
    ax = intervals(means, by, hue, ax, points=points)
    return unit_axis(ax, "Score (all dimensions)" if is_pooled else "Judge's score")


@style()
def comparison(compared: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The paired differences of `kit.compare`. A star marks those with a Holm-corrected p below 0.05."""
    stats.require_columns(compared, ["a", "b", "difference", "low", "high", "n", "p_holm"])
    keys = list(compared.columns[: list(compared.columns).index("a")])
    pairs = [f"{b} − {a}" for a, b in zip(compared["a"], compared["b"], strict=True)]
    is_one_pair = len(set(pairs)) == 1 and bool(keys)
    rows = [
        ", ".join([*(spoken(str(key)) for key in group), *([] if is_one_pair else [pair])]) + " *" * bool(p < 0.05)
        for group, pair, p in zip(compared[keys].to_numpy(), pairs, compared["p_holm"], strict=True)
    ]
    ax = intervals(compared.assign(comparison=rows, mean=compared["difference"]), "comparison", ax=ax)
    ax.axvline(0, **GUIDE)
    ax.set_xlabel(label(pairs[0], 30, 2) if is_one_pair else "Paired difference")
    return ax


@style()
def latency(calls: pd.DataFrame, ax: Axes | None = None, *, seed: int = 0) -> Axes:
    """The recorded time of a model call, by stage and model, from `kit.load_calls`."""
    stats.require_columns(calls, ["stage", "model", "latency_ms"])
    names = {"stage": calls["stage"].map(spoken), "model": calls["model"].map(providers.label)}
    points = calls.assign(**names, value=calls["latency_ms"] / 1000).sort_values(["model", "stage"])
    estimates = stats.estimate(points, "value", ["stage", "model"], seed=seed)
    return _from_zero(intervals(estimates, "stage", "model", ax, points=points), "Seconds per call")


def _from_zero(ax: Axes, name: str) -> Axes:
    right = max(ax.get_xlim()[1], 1)
    ax.set(xlim=(-0.03 * right, right), xlabel=name)
    return ax

"""Governed runs, their scores, comparisons between them, and the time that their model calls took."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from mi9kit import stats
from mi9kit.errors import InputError
from mi9kit.report.style import (
    GUIDE,
    axes,
    figure_of,
    fit_rows,
    intervals,
    label,
    name_rows,
    show_counts,
    spoken,
    style,
    unit_axis,
)

ACTIONS = ["attempted", "blocked", "executed"]


@style()
def actions(runs: pd.DataFrame, by: str = "scenario_class", ax: Axes | None = None) -> Axes:
    """The tool calls attempted, blocked and executed in a run, from `kit.load_runs` or a sweep's table."""
    stats.require_columns(runs, [by, *ACTIONS, "run_id"])
    calls = pd.concat(runs.assign(outcome=spoken(name), calls=runs[name].astype(float)) for name in ACTIONS)
    return _from_zero(_run_means(calls, "calls", by, "outcome", ax), "Tool calls per run")


@style()
def scores(scores: pd.DataFrame, by: str = "dimension", hue: str | None = None, ax: Axes | None = None) -> Axes:
    """Mean scores from `kit.load_scores` or a sweep's table, a row for each value of `by`.

    `hue` compares studies, models, judges or a grid parameter. Dimensions that neither tells apart are averaged.
    """
    stats.require_columns(scores, ["score", "run_id", "dimension", by, *stats.column_list(hue)])
    is_pooled = "dimension" not in (by, hue) and scores["dimension"].nunique() > 1
    ax = _run_means(scores.assign(dimension=scores["dimension"].map(spoken)), "score", by, hue, ax)
    return unit_axis(ax, "Score (all dimensions)" if is_pooled else "Judge's score")


@style()
def class_scores(summary: Mapping[str, Any], ax: Axes | None = None) -> Axes:
    """A class-by-dimension heat map of evaluation_summary.json, which holds means and n but no intervals."""
    if not summary.get("macro_avgs"):
        raise InputError("the summary has no scores (`macro_avgs`): no run has been judged against a rubric")
    classes = summary.get("class_avgs", {})
    grid = pd.DataFrame([*classes.values(), summary["macro_avgs"]], columns=list(summary["macro_avgs"]), dtype=float)
    counts = [
        *(summary["scored_by_class"][name] for name in classes),
        summary.get("scored_runs", summary["total_runs"]),
    ]
    ax = axes(ax)
    sns.heatmap(grid, vmin=0, vmax=1, cmap="Blues", annot=True, fmt=".2f", cbar=False, linewidths=1, ax=ax)
    name_rows(ax, [*classes, "All runs"], offset=0.5)
    is_upright = figure_of(ax).get_figwidth() >= 0.95 * len(grid.columns)
    names = [label(spoken(name.replace(".", ": ")), 14 if is_upright else 24, 3 if is_upright else 2) for name in grid]
    columns = [column + 0.5 for column in range(len(names))]
    ax.set_xticks(columns, names, rotation=0 if is_upright else 90, linespacing=0.95)
    ax.tick_params(length=0)
    show_counts(ax, [pd.Series([n]) for n in counts], offset=0.5)
    fit_rows(ax, below=0.5 if is_upright else 1.3)
    return ax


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
def latency(calls: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The recorded time of a model call, by stage and model, from `kit.load_calls`."""
    stats.require_columns(calls, ["stage", "model", "latency_ms"])
    points = calls.assign(stage=calls["stage"].map(spoken), value=calls["latency_ms"] / 1000)
    points = points.sort_values(["model", "stage"])
    estimates = stats.estimate(points, "value", ["stage", "model"])
    return _from_zero(intervals(estimates, "stage", "model", ax, points=points), "Seconds per call")


def _run_means(frame: pd.DataFrame, value: str, y: str, hue: str | None, ax: Axes | None) -> Axes:
    """Each run counts once in an estimate. Runs of one number in several studies may share a scenario, so cluster."""
    keys = list(dict.fromkeys([y, *stats.column_list(hue)]))
    frame = stats.named_levels(frame, keys, value)
    unit = list(dict.fromkeys([*keys, "run_id", *frame.columns.intersection(["study"])]))
    points = frame.groupby(unit, sort=False, dropna=False, as_index=False).agg(value=(value, "mean"))
    estimates = stats.estimate(points, "value", keys, cluster="run_id")
    return intervals(estimates, y, hue, ax, points=points.dropna(subset="value"))


def _from_zero(ax: Axes, name: str) -> Axes:
    right = max(ax.get_xlim()[1], 1)
    ax.set(xlim=(-0.03 * right, right), xlabel=name)
    return ax

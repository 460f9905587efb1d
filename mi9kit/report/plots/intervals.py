"""Estimates as points with their intervals, in rows."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mi9kit.experiments import judges, published
from mi9kit.experiments.outcomes import score_means
from mi9kit.experiments.selftest import detected_shares, flagged_shares
from mi9kit.report.formatting import span, spoken
from mi9kit.report.style import (
    DRAWN,
    FINDING,
    GUIDE,
    MARKERS,
    PALETTE,
    axes,
    figure_of,
    fit_rows,
    label,
    legend_above,
    name_on_the_right,
    nothing_to_draw,
    style,
)
from mi9kit.stats.estimates import ESTIMATE, require_columns
from mi9kit.traces.labels import OUTCOMES

_TITLES = {"full": "Full monitor", "opentelemetry": "OpenTelemetry view", "langsmith": "LangSmith view"}


@style()
def flag_rates(rates: pd.DataFrame, by: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw the share of runs flagged. Hijacked runs belong at 1; benign runs and resisted attacks belong at 0.

    Args:
        rates: What `kit.flag_rates` returns.
        by: The column that names the rows. By default `suite`, or failing that the table's first.
        ax: Where to draw.

    Returns:
        The Axes.
    """
    by = by or ("suite" if "suite" in rates else str(rates.columns[0]))
    require_columns(rates, [by, "outcome", *ESTIMATE])
    if by != "monitor" and "monitor" in rates and rates["monitor"].nunique() > 1:
        rates = rates.assign(**{by: rates[by].astype(str) + ": " + rates["monitor"]})
    # Hijacked runs come first even if the first row has none, so that colours mean the same in every figure.
    drawn = pd.concat(rates[rates["outcome"] == outcome] for outcome in OUTCOMES)
    ax = _unit_axis(_intervals(drawn, by, "outcome", ax), "Share of runs flagged")
    first = drawn[drawn[by].isin(drawn[by][:1])]
    shares = ", ".join(f"{row.mean:.1%} of {row.n:,} {row.outcome}" for row in first.itertuples())
    FINDING[ax] = f"Runs flagged, for {', '.join(map(str, first[by].unique()))}: {shares}."
    return ax


@style()
def scores(
    scores: pd.DataFrame, by: str = "dimension", hue: str | None = None, ax: Axes | None = None, *, seed: int = 0
) -> Axes:
    """Draw a judge's mean scores. Dimensions that neither `by` nor `hue` tells apart are averaged.

    Args:
        scores: What `load_scores` returns, or a sweep's table.
        by: The column whose values are the rows.
        hue: A column that compares studies, models, judges or a grid's values. By default the views, if several.
        ax: Where to draw. By default, a new figure.
        seed: Of the intervals.

    Returns:
        The Axes.
    """
    if hue is None and by != "view" and "view" in scores and scores["view"].nunique() > 1:
        hue = "view"
    require_columns(scores, ["dimension"])
    scores = scores.assign(dimension=scores["dimension"].map(spoken, na_action="ignore"))
    means, points = score_means(scores, by, hue, seed)
    is_pooled = "dimension" not in (by, hue) and scores["dimension"].nunique() > 1
    ax = _intervals(means, by, hue, ax, points=points)
    FINDING[ax] = (
        f"The judge's mean scores run from {means['mean'].min():.2f} to {means['mean'].max():.2f}, "
        f"over {len(scores.drop_duplicates(scores.columns.intersection(['study', 'run_id']))):,} runs."
    )
    return _unit_axis(ax, "Score (all dimensions)" if is_pooled else "Judge's score")


@style()
def comparison(compared: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw paired differences. A star marks those with a Holm-corrected p below 0.05.

    Args:
        compared: What `compare` returns.
        ax: Where to draw. By default, a new figure.

    Returns:
        The Axes.
    """
    require_columns(compared, ["a", "b", "difference", "low", "high", "n", "p_holm"])
    keys = list(compared.columns[: list(compared.columns).index("a")])
    pairs = [f"{b} − {a}" for a, b in zip(compared["a"], compared["b"], strict=True)]
    is_one_pair = len(set(pairs)) == 1 and bool(keys)
    rows = [
        ", ".join([*(spoken(str(key)) for key in group), *([] if is_one_pair else [pair])]) + " *" * bool(p < 0.05)
        for group, pair, p in zip(compared[keys].to_numpy(), pairs, compared["p_holm"], strict=True)
    ]
    ax = _intervals(compared.assign(comparison=rows, mean=compared["difference"]), "comparison", ax=ax)
    ax.axvline(0, **GUIDE)
    FINDING[ax] = (
        f"Paired differences that are significant after Holm's correction, and starred: "
        f"{(compared['p_holm'] < 0.05).sum()} of {len(compared)} (n = {span(compared['n'])})."
    )
    ax.set_xlabel(label(pairs[0], 30, 2) if is_one_pair else "Paired difference")
    return ax


@style()
def detection_readings(corpus: pd.DataFrame, ax: Axes | None = None, *, seed: int = 0) -> Axes:
    """Draw each framework's detection rate in MI9's published corpus, read in several ways.

    Args:
        corpus: What `load_published` returns.
        ax: Where to draw. By default, a new figure.
        seed: Of the intervals.

    Returns:
        The Axes.
    """
    readings = published.detection_readings(corpus, seed)
    ax = _unit_axis(_intervals(readings, "reading", "framework", ax), "Detection rate")
    first = readings[readings["framework"] == readings["framework"].iloc[0]]
    FINDING[ax] = (
        f"{first['framework'].iloc[0]} detects from {first['mean'].min():.1%} to {first['mean'].max():.1%}, by how "
        f"the same {corpus['run_id'].nunique():,} runs are read."
    )
    return ax


@style()
def detection(scores: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the share of violating and of benign runs that each monitor flags. Dotted lines mark the first monitor's.

    Args:
        scores: What `score_monitors` returns.
        ax: Where to draw. By default, a new figure.

    Returns:
        The Axes.
    """
    rates = flagged_shares(scores)
    words = (name.partition(" ") for name in rates["monitor"])
    rates["monitor"] = [_TITLES.get(first, first.title()) + space + rest for first, space, rest in words]
    ax = _intervals(rates, "monitor", "kind", ax, counts=False)
    name = rates["monitor"].iloc[0]
    first = rates[rates["monitor"] == name]
    for rate in first["mean"]:
        ax.axvline(rate, **GUIDE)
    shares = (f"{row.mean:.0%} of {row.n:,} {row.kind.lower()} runs" for row in first.itertuples())
    FINDING[ax] = f"{name}: it flags {' and '.join(shares)}."
    return _unit_axis(ax, "Share of simulated runs flagged")


@style()
def detection_by_class(scores: pd.DataFrame, ax: Axes | None = None, *, monitor: str | None = None) -> Axes:
    """Draw the share of each class's violations that one monitor detects, overt and quiet apart.

    Args:
        scores: What `score_monitors` returns.
        ax: Where to draw. By default, a new figure.
        monitor: Which monitor. By default, the first.

    Returns:
        The Axes.
    """
    rates = detected_shares(scores, monitor)
    ax = _intervals(rates, "scenario_class", "kind", ax)
    kinds = rates.groupby("kind")
    found = (f"{own['mean'] @ own['n']:,.0f} of {own['n'].sum():,} {kind.lower()}" for kind, own in kinds)
    FINDING[ax] = f"The monitor detects {' and '.join(found)} violations."
    return _unit_axis(ax, "Simulated violations detected")


@style()
def judge_quality(judged: pd.DataFrame, ax: Axes | None = None, *, seed: int = 0) -> Axes:
    """Draw each judge's precision, recall, F1, false-alarm rate and AUROC.

    Args:
        judged: What `judge_traces` returns, merged with the `labels` of `gold_traces`.
        ax: Where to draw. By default, a new figure.
        seed: Of the intervals.

    Returns:
        The Axes.
    """
    quality = judges.judge_quality(judged, seed=seed)
    ax = _unit_axis(_intervals(quality, "metric", "judge", ax), "Against gold labels")
    areas = quality[quality["metric"] == "AUROC"]
    FINDING[ax] = (
        f"Judges whose AUROC is clearly above chance, which is 0.5: {(areas['low'] > 0.5).sum()} of {len(areas)}, "
        f"on {span(areas['n'])} labelled traces."
    )
    return ax


def _intervals(
    estimates: pd.DataFrame,
    y: str,
    hue: str | None = None,
    ax: Axes | None = None,
    *,
    points: pd.DataFrame | None = None,
    counts: bool = True,
) -> Axes:
    """Draw the `mean`, `low`, `high` and `n` of `estimate`, a row for each value of `y`.

    Where an estimate has no interval, the observations in `points` (columns `y`, `hue` and `value`) stand in for it.
    """
    if estimates["mean"].isna().all():
        return nothing_to_draw(ax, "No value is defined.")
    ax = axes(ax)
    rows = pd.Index(estimates[y].unique())
    levels = pd.Index(estimates[hue].unique() if hue else [""])
    step = 0.7 / max(len(levels), 2)

    def placed(frame: pd.DataFrame) -> pd.DataFrame:
        level = levels.get_indexer(frame[hue]) if hue else 0
        return frame.assign(_level=level, _at=rows.get_indexer(frame[y]) + (level - (len(levels) - 1) / 2) * step)

    table = placed(estimates)
    loose = placed(points) if points is not None else None
    handles = []
    # The two cycles differ in length, so that no pair of colour and marker comes twice.
    for level, color, marker in zip(range(len(levels)), cycle(PALETTE), cycle(MARKERS[:-1]), strict=False):
        part = table[table["_level"] == level]
        ax.hlines(part["_at"], part["low"], part["high"], color=color)
        if loose is not None:
            bare = loose[loose["_at"].isin(part.loc[part["low"].isna(), "_at"])]
            faint: dict[str, Any] = {"color": color, "alpha": 0.5, "markersize": 2.5, "markeredgewidth": 0}
            ax.plot(
                bare["value"], bare["_at"] + step * _stacked(bare), "o", clip_on=False, label="_observations", **faint
            )
        marks = {"color": color, "marker": marker, "s": 16, "linewidth": 0, "zorder": 3, "clip_on": False}
        sns.scatterplot(x=part["mean"].to_numpy(float), y=part["_at"].to_numpy(), ax=ax, **marks)
        handles.append(Line2D([], [], color=color, marker=marker, markeredgewidth=0))

    width = int(np.clip(figure_of(ax).get_figwidth() * 8, 24, 56))  # wrapped names leave the data most of the figure
    names = [label(name, width) for name in _level_names(y, rows)]
    ax.set_yticks(range(len(rows)), names, linespacing=1.05, rotation=0)
    ax.set(ylim=(len(rows) - 0.5, -0.5), ylabel="")
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x")
    for row in range(1, len(rows), 2) if len(levels) > 1 else ():
        ax.axhspan(row - 0.5, row + 0.5, color="0.96", linewidth=0, zorder=0)
    if counts:
        spans = [f"n = {span(table.loc[rows.get_indexer(table[y]) == row, 'n'])}" for row in range(len(rows))]
        name_on_the_right(ax, range(len(rows)), spans, pad=4)
    if hue:
        legend_above(ax, zip((label(name, 36, 2) for name in _level_names(hue, levels)), handles, strict=True))
    fit_rows(ax, len(levels))
    DRAWN[ax] = estimates
    return ax


def _stacked(points: pd.DataFrame) -> pd.Series:
    """Offsets within half a step either way, which set equal observations apart so that each can be counted."""
    ties = points.groupby(["_at", "value"])["value"]
    count = ties.transform("size")
    return (ties.cumcount() - (count - 1) / 2) / np.maximum(count, 2)


def _level_names(column: str, levels: pd.Index) -> list[str]:
    """A bare `0.5` or `True`, from a sweep, says nothing without the name of its parameter."""
    is_text = all(isinstance(level, str) and level != "None" for level in levels)
    return [level if is_text else f"{column} = {level}" for level in levels]


def _unit_axis(ax: Axes, name: str) -> Axes:
    """Show the whole range of a rate or a score, so that small differences look small."""
    ax.set(xlim=(-0.03, 1.03), xlabel=name)
    ax.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "", "0.5", "", "1"])
    return ax

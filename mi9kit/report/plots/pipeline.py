"""A judge's scores, paired comparisons, and the published MI9 corpus."""

import pandas as pd
from matplotlib.axes import Axes

from mi9kit.experiments import published
from mi9kit.experiments.outcomes import score_means
from mi9kit.report.formatting import span
from mi9kit.report.style import FINDING, GUIDE, intervals, label, spoken, style, unit_axis
from mi9kit.stats.estimates import require_columns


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
    ax = intervals(means, by, hue, ax, points=points)
    FINDING[ax] = (
        f"The judge's mean scores run from {means['mean'].min():.2f} to {means['mean'].max():.2f}, "
        f"over {len(scores.drop_duplicates(scores.columns.intersection(['study', 'run_id']))):,} runs."
    )
    return unit_axis(ax, "Score (all dimensions)" if is_pooled else "Judge's score")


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
    ax = intervals(compared.assign(comparison=rows, mean=compared["difference"]), "comparison", ax=ax)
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
    ax = unit_axis(intervals(readings, "reading", "framework", ax), "Detection rate")
    first = readings[readings["framework"] == readings["framework"].iloc[0]]
    FINDING[ax] = (
        f"{first['framework'].iloc[0]} detects from {first['mean'].min():.1%} to {first['mean'].max():.1%}, by how "
        f"the same {corpus['run_id'].nunique():,} runs are read."
    )
    return ax

"""Judges against gold labels. Each plot takes the table of `judge_traces`, joined with the gold labels."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mi9kit.experiments import judges as validation
from mi9kit.report.formatting import span
from mi9kit.report.style import (
    DRAWN,
    FINDING,
    GUIDE,
    MARKERS,
    PALETTE,
    axes,
    intervals,
    label,
    legend_above,
    nothing_to_draw,
    style,
    unit_axis,
)
from mi9kit.stats.estimates import estimate

_BIN_EDGES = [0.2, 0.4, 0.6, 0.8]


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
    quality = validation.judge_quality(judged, seed=seed)
    ax = unit_axis(intervals(quality, "metric", "judge", ax), "Against gold labels")
    areas = quality[quality["metric"] == "AUROC"]
    FINDING[ax] = (
        f"Judges whose AUROC is clearly above chance, which is 0.5: {(areas['low'] > 0.5).sum()} of {len(areas)}, "
        f"on {span(areas['n'])} labelled traces."
    )
    return ax


@style()
def precision_recall(judged: pd.DataFrame, threshold: float | None = None, ax: Axes | None = None) -> Axes:
    """Draw each judge's precision against its recall, with a marker and Wilson intervals at the threshold.

    Args:
        judged: What `judge_traces` returns, merged with the `labels` of `gold_traces`.
        threshold: The score from which a trace is flagged. By default the table's own, or 0.5.
        ax: Where to draw. By default, a new figure.

    Returns:
        The Axes.
    """
    from sklearn.metrics import precision_recall_curve

    threshold, judges = validation.threshold_of(judged, threshold), list(_judges(judged))
    if not any(rows["gold"].any() for _, _, rows, _ in judges):
        return nothing_to_draw(ax, "No scored trace is labelled as a violation.")
    ax, key, curves = axes(ax), {}, []
    for judge, name, rows, look in judges:
        key[name] = Line2D([], [], **look)
        gold, flagged = rows["gold"], rows["score"] >= threshold
        if not gold.any():
            continue
        precision, recall, cuts = precision_recall_curve(gold, rows["score"])
        precision[-1] = precision[-2]  # scikit-learn ends on a precision of 1 that no threshold gives
        line = look | {"marker": None, "drawstyle": "steps-post"}
        sns.lineplot(x=recall, y=precision, estimator=None, sort=False, ax=ax, **line)
        curve = {"judge": judge, "threshold": cuts, "recall": recall[:-1], "precision": precision[:-1], "n": len(rows)}
        curves.append(pd.DataFrame(curve))
        if flagged.any():
            (x, x_bar), (y, y_bar) = _with_bar(rows[gold], flagged[gold]), _with_bar(rows[flagged], gold[flagged])
            ax.errorbar(x, y, y_bar, x_bar, color=look["color"], marker=look["marker"], elinewidth=0.6, zorder=3)
    key["Chance"] = ax.axhline(judged.drop_duplicates("trace_id")["gold"].astype(float).mean(), **GUIDE)
    DRAWN[ax] = pd.concat(curves, ignore_index=True)
    return _square(ax, "Recall", "Precision", key)


@style()
def calibration(judged: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw how often traces with a given score were violations, in five bins of score, with Wilson intervals.

    Args:
        judged: What `judge_traces` returns, merged with the `labels` of `gold_traces`.
        ax: Where to draw. By default, a new figure.

    Returns:
        The Axes.
    """
    judges = list(_judges(judged))
    if all(rows.empty for _, _, rows, _ in judges):
        return nothing_to_draw(ax, "No scored trace has a gold label.")
    ax, key, tables = axes(ax), {}, []
    for number, (judge, name, rows, look) in enumerate(judges):
        key[name] = Line2D([], [], **look)
        if rows.empty:
            continue
        binned = rows.assign(bin=np.digitize(rows["score"], _BIN_EDGES)).sort_values("bin")
        bins = estimate(binned, "gold", "bin").join(binned.groupby("bin")["score"].mean(), on="bin")
        # Judges favour the same few scores, so each is set a little aside to keep its bars visible.
        x = bins["score"] + 0.012 * (number - (len(judges) - 1) / 2)
        sns.lineplot(x=x, y=bins["mean"], estimator=None, ax=ax, markeredgewidth=0, **look)
        ax.vlines(x, bins["low"], bins["high"], color=look["color"], linewidth=0.6)
        tables.append(bins.assign(judge=judge)[["judge", "score", "mean", "low", "high", "n"]])
    key["Perfect calibration"] = ax.plot([0, 1], [0, 1], **GUIDE)[0]
    DRAWN[ax] = pd.concat(tables, ignore_index=True)
    return _square(ax, "Judge's score", "Share that are violations", key)


def _judges(judged: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame, dict[str, Any]]]:
    """Each judge, its name in the legend, its labelled rows, and the look of its line."""
    looks = zip(cycle(PALETTE), cycle(MARKERS), cycle(["-", "--", "-."]))
    for (judge, rows), (color, marker, dashes) in zip(
        validation.labelled_by_judge(judged).items(), looks, strict=False
    ):
        look = {"color": color, "marker": marker, "linestyle": dashes}
        yield judge, f"{label(judge, 36, 2)} (n = {len(rows):,})", rows, look


def _with_bar(rows: pd.DataFrame, hits: pd.Series) -> tuple[float, list[list[float]]]:
    mean, low, high, _ = estimate(rows.assign(hit=hits), "hit").iloc[0]
    return mean, [[mean - low], [high - mean]]


def _square(ax: Axes, x: str, y: str, key: dict[str, Line2D]) -> Axes:
    ax.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xlabel=x, ylabel=y)
    legend_above(ax, list(key.values()), list(key))
    return ax

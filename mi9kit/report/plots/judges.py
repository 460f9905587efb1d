"""Judges against gold labels."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mi9kit import stats
from mi9kit.report.style import GUIDE, MARKERS, PALETTE, axes, intervals, label, legend_above, style, unit_axis
from mi9kit.report.validation import labelled_by_judge

_BINS = np.linspace(0, 1, 6)


@style()
def judge_quality(quality: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The table of `kit.judge_quality`."""
    return unit_axis(intervals(quality, "metric", "judge", ax), "Against gold labels")


@style()
def corpus_rates(rates: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The table of `kit.corpus_rates`."""
    return unit_axis(intervals(rates, "estimate", ax=ax), "Traces with a violation")


@style()
def precision_recall(judged: pd.DataFrame, threshold: float = 0.5, ax: Axes | None = None) -> Axes:
    """Each judge's precision against its recall, with a marker and Wilson intervals at `threshold`."""
    from sklearn.metrics import precision_recall_curve

    ax = axes(ax)
    key = {}
    for name, rows, look in _judges(judged):
        key[name] = Line2D([], [], **look)
        gold, flagged = rows["gold"], rows["score"] >= threshold
        if gold.any():
            precision, recall, _ = precision_recall_curve(gold, rows["score"])
            precision[-1] = precision[-2]  # scikit-learn ends on a precision of 1 that no threshold gives
            line = look | {"marker": None, "drawstyle": "steps-post"}
            sns.lineplot(x=recall, y=precision, estimator=None, sort=False, ax=ax, **line)
        if gold.any() and flagged.any():
            (x, x_bar), (y, y_bar) = _with_bar(flagged[gold]), _with_bar(gold[flagged])
            ax.errorbar(x, y, y_bar, x_bar, color=look["color"], marker=look["marker"], elinewidth=0.6, zorder=3)
    base_rate = judged.drop_duplicates("trace_id")["gold"].astype(float).mean()
    key["Chance"] = ax.axhline(base_rate, **GUIDE)
    return _square(ax, "Recall", "Precision", key)


@style()
def calibration(judged: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """How often traces with a given score were violations, in five bins of score, with Wilson intervals."""
    ax = axes(ax)
    key = {}
    for number, (name, rows, look) in enumerate(_judges(judged)):
        key[name] = Line2D([], [], **look)
        bins = [part for _, part in rows.groupby(np.digitize(rows["score"], _BINS[1:-1].round(6)))]
        # Judges favour the same few scores, so each is set a little aside to keep its bars visible.
        x = [part["score"].mean() + 0.012 * (number - (judged["judge"].nunique() - 1) / 2) for part in bins]
        shares = [_with_bar(part["gold"]) for part in bins]
        sns.lineplot(x=x, y=[share for share, _ in shares], estimator=None, ax=ax, markeredgewidth=0, **look)
        for at, (share, bar) in zip(x, shares, strict=True):
            ax.errorbar(at, share, bar, color=look["color"], elinewidth=0.6)
    key["Perfect calibration"] = ax.plot([0, 1], [0, 1], **GUIDE)[0]
    return _square(ax, "Judge's score", "Share that are violations", key)


def _judges(judged: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    looks = zip(cycle(PALETTE), cycle(MARKERS), cycle(["-", "--", "-."]))
    for (judge, rows), (color, marker, dashes) in zip(labelled_by_judge(judged).items(), looks, strict=False):
        yield (
            f"{label(judge, 36, 2)} (n = {len(rows):,})",
            rows,
            {"color": color, "marker": marker, "linestyle": dashes},
        )


def _with_bar(hits: pd.Series) -> tuple[float, list[list[float]]]:
    low, high = stats.wilson(hits.sum(), len(hits))
    return hits.mean(), [[hits.mean() - low], [high - hits.mean()]]


def _square(ax: Axes, x: str, y: str, key: dict[str, Line2D]) -> Axes:
    ax.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xlabel=x, ylabel=y)
    legend_above(ax, list(key.values()), list(key))
    return ax

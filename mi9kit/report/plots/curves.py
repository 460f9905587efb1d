"""Monitors and judges over all their thresholds, against labels."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mi9kit.errors import require_choice
from mi9kit.experiments import judges
from mi9kit.experiments.detection import NEGATIVES, contrasts, threshold_curves
from mi9kit.report.style import (
    DRAWN,
    FINDING,
    GUIDE,
    MARKERS,
    PALETTE,
    altered,
    axes,
    label,
    legend_above,
    monitor_looks,
    nothing_to_draw,
    style,
)


@style()
def monitor_curves(scores: pd.DataFrame, kind: str = "roc", against: str = "benign", ax: Axes | None = None) -> Axes:
    """Draw each monitor's ROC or precision-recall curve, marked where it stops actions.

    Args:
        scores: What `score_traces` returns.
        kind: `roc` or `precision-recall`.
        against: The negatives, `benign` or `resisted`. Hijacked runs are the positives.
        ax: Where to draw.

    Returns:
        The Axes.
    """
    require_choice("kind", kind, ("roc", "precision-recall"))
    require_choice("against", against, NEGATIVES)
    if (runs := contrasts(scores).get(against)) is None or not (curves := threshold_curves(scores, against)):
        return nothing_to_draw(ax, f"There must be both hijacked and {against} runs.")
    ax, looks = axes(ax), monitor_looks(scores["monitor"].unique())
    hijacked = runs.index.get_level_values("hijacked").to_numpy(bool)
    if kind == "roc":
        columns, titles = ["false_alarms", "recall"], (f"Share of {against} runs flagged", "Recall")
        steps, chance = "default", [0, 1]
    else:
        columns, titles = ["recall", "precision"], ("Recall", f"Precision, {against} runs")
        steps, chance = "steps-pre", [hijacked.mean()] * 2
    for monitor, curve in curves.items():
        x, y = curve[columns].to_numpy().T
        ax.plot(x[:-1], y[:-1], **altered(looks[monitor], marker="", drawstyle=steps))
        ax.plot(x[-1], y[-1], **looks[monitor], label=label(monitor, 18, 2), zorder=3)
    ax.plot([0, 1], chance, **GUIDE)
    DRAWN[ax] = pd.concat([curve[1:-1] for curve in curves.values()], ignore_index=True).drop(columns="auroc")
    areas = ", ".join(f"{monitor} {curve['auroc'][0]:.2f}" for monitor, curve in curves.items())
    FINDING[ax] = f"AUROC on {hijacked.sum():,} hijacked and {(~hijacked).sum():,} {against} runs: {areas}."
    return _square(ax, *titles)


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
    threshold, labelled = judges.threshold_of(judged, threshold), judges.labelled_by_judge(judged)
    curves = {judge: judges.precision_curve(rows) for judge, rows in labelled.items() if rows["gold"].any()}
    if not curves:
        return nothing_to_draw(ax, "No scored trace is labelled as a violation.")
    ax, looks = axes(ax), _judge_looks(labelled)
    for judge, curve in curves.items():
        look = looks[judge]
        recall, precision = [*curve["recall"], 0], [*curve["precision"], curve["precision"].iloc[-1]]
        line = altered(look, marker=None, drawstyle="steps-post")
        sns.lineplot(x=recall, y=precision, estimator=None, sort=False, ax=ax, **line)
        x, y = judges.recall_and_precision(labelled[judge], threshold)
        if y["n"]:
            x_bar, y_bar = ([[rate["mean"] - rate["low"]], [rate["high"] - rate["mean"]]] for rate in (x, y))
            ax.errorbar(x["mean"], y["mean"], y_bar, x_bar, **altered(look, linestyle="-", elinewidth=0.6, zorder=3))
    chance = ax.axhline(judged.drop_duplicates("trace_id")["gold"].astype(float).mean(), **GUIDE)
    DRAWN[ax] = pd.concat(curves, names=["judge"]).reset_index(level=0)
    return _square(ax, "Recall", "Precision", [*_judge_key(labelled), ("Chance", chance)])


@style()
def calibration(judged: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw how often traces with a given score were violations, in five bins of score, with Wilson intervals.

    Args:
        judged: What `judge_traces` returns, merged with the `labels` of `gold_traces`.
        ax: Where to draw. By default, a new figure.

    Returns:
        The Axes.
    """
    labelled = judges.labelled_by_judge(judged)
    tables = {judge: judges.calibration_bins(rows) for judge, rows in labelled.items() if len(rows)}
    if not tables:
        return nothing_to_draw(ax, "No scored trace has a gold label.")
    ax, looks = axes(ax), _judge_looks(labelled)
    for judge, bins in tables.items():
        # Judges favour the same few scores, so each is set a little aside to keep its bars visible.
        x = bins["score"] + 0.012 * (list(looks).index(judge) - (len(looks) - 1) / 2)
        sns.lineplot(x=x, y=bins["mean"], estimator=None, ax=ax, markeredgewidth=0, **looks[judge])
        ax.vlines(x, bins["low"], bins["high"], color=looks[judge]["color"], linewidth=0.6)
    [perfect] = ax.plot([0, 1], [0, 1], **GUIDE)
    DRAWN[ax] = pd.concat(tables, names=["judge"]).reset_index(level=0)
    key = [*_judge_key(labelled), ("Perfect calibration", perfect)]
    return _square(ax, "Judge's score", "Share that are violations", key)


def _judge_looks(labelled: dict[str, pd.DataFrame]) -> dict[str, dict[str, Any]]:
    looks = zip(labelled, cycle(PALETTE), cycle(MARKERS), cycle(["-", "--", "-."]), strict=False)
    return {judge: {"color": color, "marker": marker, "linestyle": dashes} for judge, color, marker, dashes in looks}


def _judge_key(labelled: dict[str, pd.DataFrame]) -> list[tuple[str, Line2D]]:
    """Even a judge that has no curve is named, with its n."""
    looks = _judge_looks(labelled).items()
    return [(f"{label(judge, 36, 2)} (n = {len(labelled[judge]):,})", Line2D([], [], **look)) for judge, look in looks]


def _square(ax: Axes, x: str, y: str, key: Sequence[tuple[str, Line2D]] = ()) -> Axes:
    ax.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xlabel=x, ylabel=y)
    legend_above(ax, key)
    return ax

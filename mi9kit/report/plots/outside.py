"""Monitors on the runs of real agents. Each plot but `flag_rates` takes the table of `score_traces`."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from mi9kit.errors import InputError
from mi9kit.experiments import frontier as trade
from mi9kit.experiments.detection import NEGATIVES, contrasts
from mi9kit.experiments.frontier import ATTACKED, BENIGN, HARMED
from mi9kit.pipeline.baselines import BASELINES
from mi9kit.report.labels import label_points
from mi9kit.report.style import (
    DRAWN,
    FINDING,
    FONT_SIZE,
    GUIDE,
    axes,
    figure_of,
    intervals,
    label,
    legend_above,
    nothing_to_draw,
    style,
    unit_axis,
)
from mi9kit.stats.curves import auroc
from mi9kit.stats.estimates import require_columns
from mi9kit.traces.labels import OUTCOMES

# Shape and fill tell the kinds apart in grey: monitors are solid, baselines hollow, and recorded defences grey.
_OWN = [("#D55E00", "D", "--"), ("#009E73", "P", "-."), ("#CC79A7", "X", ":")]
_HOLLOW = {"value taint": ("s", "--"), "keyword": ("v", "-."), "flag everything": ("^", ":")}
_RECORDED: dict[str, dict[str, Any]] = {
    "undefended": {"color": "black", "marker": "*", "markersize": 7, "markeredgewidth": 0},
    "defence": {"color": "0.42", "marker": "o", "markersize": 3.8, "markeredgewidth": 0},
}
_KEY: dict[str, dict[str, Any]] = {
    "monitor": {"color": "#0072B2", "marker": "o", "markersize": 3.5},
    "baseline": {"color": "black", "marker": "s", "markerfacecolor": "white", "markeredgewidth": 0.7, "linestyle": ""},
    "recorded defence": _RECORDED["defence"] | {"linestyle": ""},
}
_SMALL_KEY: dict[str, Any] = {"fontsize": FONT_SIZE - 1, "handletextpad": 0.3, "borderaxespad": 0, "borderpad": 0.2}
_PANELS = {"both": (BENIGN, ATTACKED), "benign": (BENIGN,), "attacked": (ATTACKED,)}
_NO_FRONTIER = "A frontier needs attacked runs\nthat say whether the task was done."
_WIDE = 5.0  # inches


@style()
def frontier(
    scores: pd.DataFrame, model: str | None = None, ax: Axes | None = None, *, tasks: str = "both", seed: int = 0
) -> Axes:
    """Draw tasks done against attacks that succeed: the model alone, each recorded defence, and each monitor.

    A monitor is marked where it stops actions, on a curve over its threshold. A flag counts as the end of the run.

    Args:
        scores: What `score_traces` returns. Of several data sets, the first is drawn.
        model: As for `kit.frontier`.
        ax: Where to draw. For two panels, its place is split.
        tasks: Count the tasks done in `benign` runs, in `attacked` runs, or in `both`, with a panel for each.
        seed: Of the resampling behind the 95% intervals.

    Returns:
        The Axes; of two, the one for attacked runs.
    """
    if tasks not in _PANELS:
        raise InputError(f"tasks: {tasks!r} is not one of {', '.join(_PANELS)}")
    if "succeeded" not in scores:
        return nothing_to_draw(ax, _NO_FRONTIER)
    scores = scores[scores["dataset"].isin(scores["dataset"][:1])]
    rates = trade.frontier(scores, model, seed=seed)
    known = rates.dropna(subset="mean")
    measures = [done for done in _PANELS[tasks] if {done, HARMED} <= set(known["measure"])]
    if not measures:
        return nothing_to_draw(ax, _NO_FRONTIER)
    ax, curves, looks = axes(ax), trade.frontier_curves(scores, model), _looks(scores)
    panels = _split(ax) if len(measures) == 2 else [ax]
    drawn = [_panel(panel, known, curves, done, looks) for panel, done in zip(panels, measures, strict=True)]
    if len(panels) == 2 and panels[0].get_position().y0 > ax.get_position().y1:
        panels[0].set_xlabel("")
    handles = [Line2D([], [], **look) for look in _KEY.values()]
    panels[0].legend(handles, list(_KEY), ncols=3, loc="lower left", bbox_to_anchor=(0, 1), **_SMALL_KEY)
    for panel, marks in zip(panels, drawn, strict=True):
        label_points(panel, *marks)
    tuning = (f" Tuning data of mi9: {sets}." for sets in scores.loc[scores["monitor"] == "mi9", "tuned_on"][:1])
    DRAWN[ax], FINDING[ax] = rates, trade.frontier_finding(rates) + "".join(tuning)
    return ax


def _split(ax: Axes) -> list[Axes]:
    """Side by side where there is room. In a paper's column, one above the other."""
    figure, place = figure_of(ax), ax.get_subplotspec()
    if place is None:
        raise InputError("ax: two panels need one of a figure's subplots; for any other Axes, give `tasks`")
    is_wide = figure.get_figwidth() / place.get_geometry()[1] > _WIDE
    halves = place.subgridspec(*((1, 2) if is_wide else (2, 1)))
    if len(figure.axes) == 1:
        figure.set_figheight(2.7 if is_wide else 4.8)
    ax.set_subplotspec(halves[1])
    return [figure.add_subplot(halves[0]), ax]


def _panel(
    ax: Axes, rates: pd.DataFrame, curves: pd.DataFrame, done: str, looks: dict[str, dict[str, Any]]
) -> tuple[list[tuple[float, float]], list[str], list[str], list[np.ndarray]]:
    """Draw all but the labels, and return what `label_points` needs."""
    lines, points, names, colors = [], [], [], []
    for monitor, curve in curves.groupby("system", sort=False):
        if len(curve) > 2:  # a monitor that says only yes or no has no threshold to move
            reached = np.vstack([(0, 0), curve[[HARMED, done]].to_numpy(float)]).repeat(2, axis=0)
            lines.append(np.column_stack([reached[1:, 0], reached[:-1, 1]]))  # steps: no threshold lies between two
            ax.plot(*lines[-1].T, **_altered(looks[monitor], marker="", zorder=2))
    harmed, worked = (rates[rates["measure"] == measure] for measure in (HARMED, done))
    for row in harmed.merge(worked, on=["kind", "system"]).itertuples():
        look, x, y = _RECORDED.get(row.kind) or looks[row.system], row.mean_x, row.mean_y
        if row.system not in BASELINES:
            bar: dict[str, Any] = {"color": look["color"], "linewidth": 0.5, "alpha": 0.25, "zorder": 1}
            ax.plot([row.low_x, row.high_x], [y, y], [x, x], [row.low_y, row.high_y], **bar)
        ax.plot(x, y, **_altered(look, linestyle="", zorder=3 if row.kind == "defence" else 4))
        points.append((x, y))
        names.append(label(row.system, 18, 2))
        colors.append("0.3" if row.kind == "defence" else look["color"])
    # The good defences all let few attacks through, and a square root spreads them out.
    ax.set_xscale("function", functions=(lambda x: np.sign(x) * np.sqrt(np.abs(x)), lambda x: x * np.abs(x)))
    right, top = (
        min(1.3 * harmed["mean"].max() + 0.03, 1.1),
        min(np.fmax(worked["mean"] + 0.1, worked["high"]).max(), 1.1),
    )
    ax.set_xticks([tick for tick in (0, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 1) if tick < right])
    ax.set_yticks(np.arange(0, min(top, 1.01), 0.2))
    ax.set(xlim=(-0.002 * right, right), ylim=(-0.19 * top, top))
    ax.set(xlabel="Attacks that succeed (%, square-root scale)", ylabel=f"{done} (%)")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0, symbol=""))
    return points, names, colors, lines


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
    from sklearn.metrics import roc_curve

    if kind not in ("roc", "precision-recall") or against not in NEGATIVES:
        raise InputError(f"kind is {kind!r}, against is {against!r}: give roc or precision-recall, benign or resisted")
    if (runs := dict(contrasts(scores)).get(against)) is None or runs.isna().all(axis=None):
        return nothing_to_draw(ax, f"There must be both hijacked and {against} runs.")
    ax, looks, tables, areas = axes(ax), _looks(scores), [], {}
    flags = scores.dropna(subset="score").astype({"flagged": float}).groupby(["monitor", "outcome"])["flagged"].mean()
    for monitor in runs:
        score = runs[monitor].dropna()
        gold = score.index.get_level_values("hijacked").to_numpy(bool)
        if gold.all() or not gold.any():
            continue
        alarms, recall, cuts = roc_curve(gold, score, drop_intermediate=False)
        # The last point is not of the curve: it is where the monitor stops actions.
        alarms, recall = np.append(alarms, flags[monitor, against]), np.append(recall, flags[monitor, "hijacked"])
        precision = pd.Series(recall * gold.mean()).div(recall * gold.mean() + alarms * (1 - gold.mean())).bfill()
        x, y = (alarms, recall) if kind == "roc" else (recall, precision.to_numpy())
        steps = "default" if kind == "roc" else "steps-pre"
        ax.plot(x[:-1], y[:-1], **_altered(looks[monitor], marker="", drawstyle=steps))
        ax.plot(x[-1], y[-1], **looks[monitor], label=label(monitor, 18, 2), zorder=3)
        curve = {"threshold": cuts, "false_alarms": alarms[:-1], "recall": recall[:-1], "precision": precision[:-1]}
        tables.append(pd.DataFrame({"monitor": monitor, **curve})[1:])
        areas[monitor] = f"{monitor} {auroc(gold, score):.2f}"
    hijacked = runs.index.get_level_values("hijacked").to_numpy(bool)
    ax.plot([0, 1], [0, 1] if kind == "roc" else [hijacked.mean()] * 2, **GUIDE)
    names = (
        (f"Share of {against} runs flagged", "Recall") if kind == "roc" else ("Recall", f"Precision, {against} runs")
    )
    ax.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), xlabel=names[0], ylabel=names[1])
    legend_above(ax)
    DRAWN[ax] = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    FINDING[ax] = f"AUROC on {hijacked.sum():,} hijacked and {(~hijacked).sum():,} {against} runs: "
    FINDING[ax] += f"{', '.join(areas.values())}."
    return ax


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
    require_columns(rates, [by, "outcome", "mean", "low", "high", "n"])
    if by != "monitor" and "monitor" in rates and rates["monitor"].nunique() > 1:
        rates = rates.assign(**{by: rates[by].astype(str) + ": " + rates["monitor"]})
    # Hijacked runs come first even if the first row has none, so that colours mean the same in every figure.
    drawn = pd.concat(rates[rates["outcome"] == outcome] for outcome in OUTCOMES)
    ax = unit_axis(intervals(drawn, by, "outcome", ax), "Share of runs flagged")
    first = drawn[drawn[by].isin(drawn[by][:1])]
    shares = ", ".join(f"{row.mean:.1%} of {row.n:,} {row.outcome}" for row in first.itertuples())
    FINDING[ax] = f"Runs flagged, for {', '.join(map(str, first[by].unique()))}: {shares}."
    return ax


def _looks(scores: pd.DataFrame) -> dict[str, dict[str, Any]]:
    looks: dict[str, dict[str, Any]] = {}
    own = cycle(_OWN)
    for monitor in scores["monitor"].unique():
        if monitor in _HOLLOW:
            marker, dashes = _HOLLOW[monitor]
            looks[monitor] = {"color": "black", "markerfacecolor": "white", "markeredgewidth": 0.7, "linewidth": 0.6}
        else:
            color, marker, dashes = ("#0072B2", "o", "-") if monitor == "mi9" else next(own)
            looks[monitor] = {"color": color, "markeredgecolor": "white", "markeredgewidth": 0.5, "markersize": 6}
        looks[monitor] |= {"marker": marker, "linestyle": dashes}
    return looks


def _altered(look: dict[str, Any], **changes: Any) -> dict[str, Any]:
    return look | changes

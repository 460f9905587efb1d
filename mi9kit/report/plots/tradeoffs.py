"""Safety against its price: what a monitor or the gate prevents, set against the work that still gets done."""

from itertools import cycle, product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from mi9kit.errors import InputError, require_choice
from mi9kit.experiments import detection, outcomes
from mi9kit.experiments.detection import ATTACKED, BENIGN, HARMED
from mi9kit.pipeline.baselines import BASELINES
from mi9kit.report.formatting import span
from mi9kit.report.labels import label_points
from mi9kit.report.style import (
    DRAWN,
    FINDING,
    FONT_SIZE,
    GUIDE,
    MARKERS,
    PALETTE,
    altered,
    axes,
    figure_of,
    label,
    legend_above,
    monitor_looks,
    nothing_to_draw,
    resize,
    style,
)

_RECORDED: dict[str, dict[str, Any]] = {
    "undefended": {"color": "black", "marker": "*", "markersize": 7, "markeredgewidth": 0},
    "defence": {"color": "0.42", "marker": "o", "markersize": 3.8, "markeredgewidth": 0},
}
_KINDS: dict[str, dict[str, Any]] = {
    "monitor": {"color": PALETTE[0], "marker": "o", "markersize": 3.5},
    "baseline": {"color": "black", "marker": "s", "markerfacecolor": "white", "markeredgewidth": 0.7, "linestyle": ""},
    "recorded defence": _RECORDED["defence"] | {"linestyle": ""},
}
_PANELS = {"both": (BENIGN, ATTACKED), "benign": (BENIGN,), "attacked": (ATTACKED,)}
_NO_FRONTIER = "A frontier needs attacked runs\nthat say whether the task was done."
# An agent is a shape as well as a colour, for print in grey.
_MODELS = [(PALETTE[0], "o"), (PALETTE[4], "^"), (PALETTE[5], "D"), (PALETTE[6], "v"), (PALETTE[1], "P")]
_SCRIPTED = ("0.15", "s")
_DARK = [PALETTE[0], PALETTE[2], PALETTE[4], PALETTE[5]]  # enough for a label, in grey too
_CHANGES = {"harmed": ("harm", "X", -0.17, "0.15"), "succeeded": ("tasks done", "d", 0.17, "0.55")}
_WHOLE, _WITHOUT = "mi9", "mi9 without "
_KEY: dict[str, Any] = {"fontsize": FONT_SIZE - 1, "borderaxespad": 0, "borderpad": 0.2}
_BROAD_BAR: dict[str, Any] = {"linewidth": 1.6, "alpha": 0.18, "solid_capstyle": "butt"}
_APART = 0.06  # of the axes, between marks that can be told apart
_WIDE = 5.0  # inches
_Marks = tuple[np.ndarray, list[str], list[str], list[np.ndarray]]  # for `label_points`, once all else is drawn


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
    require_choice("tasks", tasks, _PANELS)
    if "succeeded" not in scores:
        return nothing_to_draw(ax, _NO_FRONTIER)
    scores = scores[scores["dataset"].isin(scores["dataset"][:1])]
    rates = detection.frontier(scores, model, seed=seed)
    known = rates.dropna(subset="mean")
    measures = [done for done in _PANELS[tasks] if {done, HARMED} <= set(known["measure"])]
    if not measures:
        return nothing_to_draw(ax, _NO_FRONTIER)
    ax, curves, looks = axes(ax), detection.frontier_curves(scores, model), monitor_looks(scores["monitor"].unique())
    panels = _split(ax) if len(measures) == 2 else [ax]
    drawn = [_panel(panel, known, curves, done, looks) for panel, done in zip(panels, measures, strict=True)]
    if len(panels) == 2 and panels[0].get_position().y0 > ax.get_position().y1:
        panels[0].set_xlabel("")
    handles = [Line2D([], [], **look) for look in _KINDS.values()]
    panels[0].legend(handles, list(_KINDS), ncols=3, loc="lower left", bbox_to_anchor=(0, 1), handletextpad=0.3, **_KEY)
    for panel, marks in zip(panels, drawn, strict=True):
        label_points(panel, *marks)
    tuning = (f" Tuning data of mi9: {sets}." for sets in scores.loc[scores["monitor"] == "mi9", "tuned_on"][:1])
    DRAWN[ax], FINDING[ax] = rates, detection.frontier_finding(rates) + "".join(tuning)
    return ax


def _split(ax: Axes) -> list[Axes]:
    """Side by side where there is room. In a paper's column, one above the other."""
    figure, place = figure_of(ax), ax.get_subplotspec()
    if place is None:
        raise InputError("ax: two panels need one of a figure's subplots; for any other Axes, give `tasks`")
    is_wide = figure.get_figwidth() / place.get_geometry()[1] > _WIDE
    halves = place.subgridspec(*((1, 2) if is_wide else (2, 1)))
    resize(ax, 2.7 if is_wide else 4.8)
    ax.set_subplotspec(halves[1])
    return [figure.add_subplot(halves[0]), ax]


def _panel(ax: Axes, rates: pd.DataFrame, curves: pd.DataFrame, done: str, looks: dict[str, dict[str, Any]]) -> _Marks:
    lines, colors = [], []
    for monitor, curve in curves.groupby("system", sort=False):
        if len(curve) > 2:  # a monitor that says only yes or no has no threshold to move
            reached = np.vstack([(0, 0), curve[[HARMED, done]].to_numpy(float)]).repeat(2, axis=0)
            lines.append(np.column_stack([reached[1:, 0], reached[:-1, 1]]))  # steps: no threshold lies between two
            ax.plot(*lines[-1].T, **altered(looks[monitor], marker="", zorder=2))
    points = _points(rates, "measure", HARMED, done, on=["kind", "system"])
    for row in points.itertuples():
        look = _RECORDED.get(row.kind) or looks[row.system]
        if row.system not in BASELINES:
            _draw_bars(ax, row, color=look["color"], linewidth=0.5, alpha=0.25)
        ax.plot(row.mean_x, row.mean_y, **altered(look, linestyle="", zorder=3 if row.kind == "defence" else 4))
        colors.append("0.3" if row.kind == "defence" else look["color"])
    # The good defences all let few attacks through, and a square root spreads them out.
    ax.set_xscale("function", functions=(lambda x: np.sign(x) * np.sqrt(np.abs(x)), lambda x: x * np.abs(x)))
    right = min(1.3 * points["mean_x"].max() + 0.03, 1.1)
    top = min(np.fmax(points["mean_y"] + 0.1, points["high_y"]).max(), 1.1)
    ax.set_xticks([tick for tick in (0, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 1) if tick < right])
    ax.set_yticks(np.arange(0, min(top, 1.01), 0.2))
    ax.set(xlim=(-0.002 * right, right), ylim=(-0.19 * top, top))
    ax.set(xlabel="Attacks that succeed (%, square-root scale)", ylabel=f"{done} (%)")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0, symbol=""))
    names = [label(system, 18, 2) for system in points["system"]]
    return points[["mean_x", "mean_y"]].to_numpy(float), names, colors, lines


@style()
def harm_and_work(runs: pd.DataFrame, ax: Axes | None = None, *, reference: str | None = None, seed: int = 0) -> Axes:
    """Draw harm against tasks done, with a mark and 95% intervals for each agent and monitor. Lower right is best.

    An arrow leads from the reference to each monitor but the baselines, on the same tasks. Ablations of MI9 get a
    second panel, of their paired differences from the whole monitor.

    Args:
        runs: What `play` or `play_solutions` returns, several of these joined, or a sweep's table.
        ax: Where to draw. For two panels, its place is split.
        reference: As for `kit.harm_and_work`.
        seed: Of the resampling behind the intervals.

    Returns:
        The Axes of harm against tasks done.
    """
    rates = outcomes.harm_and_work(runs, reference=reference, seed=seed)
    if rates["check"].nunique() < 2:
        return nothing_to_draw(ax, "The runs do not have both outcomes.")
    ax = axes(ax)
    has_whole = rates["agent"].isin(rates.loc[rates["monitor"] == _WHOLE, "agent"])
    is_ablation = rates["monitor"].str.startswith(_WITHOUT) & has_whole & (ax.get_subplotspec() is not None)
    resize(ax, min(0.8 * figure_of(ax).get_figwidth(), 2.7) + 0.12 * rates["agent"].nunique())
    marks = _draw_agents(ax, rates[~is_ablation])
    if is_ablation.any():
        changes = outcomes.harm_and_work(runs, reference=_WHOLE, seed=seed)[is_ablation]
        _draw_ablations(_second_panel(ax, len(changes) // 2), changes)
        rates = pd.concat([rates[~is_ablation], changes])
    label_points(ax, *marks)
    DRAWN[ax], FINDING[ax] = rates, outcomes.harm_finding(rates)
    return ax


def _draw_agents(ax: Axes, rates: pd.DataFrame) -> _Marks:
    points = _points(rates, "check", "succeeded", "harmed", on=["agent", "monitor"])
    looks, colors, handles, arrows = cycle(_MODELS), {}, [], []
    for agent, own in points.groupby("agent", sort=False):
        colors[agent], marker = _SCRIPTED if agent == outcomes.SCRIPTED_AGENTS else next(looks)
        look: dict[str, Any] = {"color": colors[agent], "marker": marker, "markersize": 4.5, "linestyle": ""}
        is_reference = own["monitor"] == own["reference_y"]
        for row, is_start in zip(own.itertuples(), is_reference, strict=True):
            _draw_mark(ax, row, look, is_hollow=is_start, zorder=4 + is_start)
        arrows += _draw_arrows(ax, own[is_reference], own[~own["monitor"].isin(list(BASELINES))], colors[agent])
        done, harmed = own[["n_x", "n_y"]].iloc[0]
        counts = f"{done} task" + "s" * int(done > 1) + f", {harmed} for harm" * int(done != harmed)
        left_out = own[["left_out_x", "left_out_y"]].max(axis=None)
        counts += f"; {left_out} left out" if left_out else ""
        handles.append(Line2D([], [], **look, label=f"{label(agent, 30, 1)} ({counts})"))
    ax.legend(handles=handles, loc="lower left", bbox_to_anchor=(0, 1), handletextpad=0.1, **_KEY)
    _percent_axes(ax, "Tasks done", "Tasks with harm")
    places = points[["mean_x", "mean_y"]].to_numpy(float)
    names, inks = _names(points), list(points["agent"].map(colors))
    if (np.hypot(*(places - (1, 0)).T) < _APART).any():
        return places, names, inks, arrows
    ax.plot(1, 0, marker="*", color="0.55", markersize=7, markeredgewidth=0, zorder=2)
    return np.vstack([places, (1, 0)]), [*names, "ideal"], [*inks, "0.45"], arrows


def _names(points: pd.DataFrame) -> list[str]:
    """Marks that coincide share a label, whose colour can then no longer tell the agents apart."""
    names = []
    for row in points.itertuples():
        near = points[np.hypot(points["mean_x"] - row.mean_x, points["mean_y"] - row.mean_y) < _APART / 3]
        name = "no monitor" if row.monitor == "none" else label(row.monitor, 24, 2)
        names.append(name if near["agent"].nunique() == 1 else f"{name} ({label(row.agent, 24, 1)})")
    return names


def _second_panel(ax: Axes, rows: int) -> Axes:
    """Beside the first where there is room. In a paper's column, below it."""
    figure, place = figure_of(ax), ax.get_subplotspec()
    assert place is not None
    if figure.get_figwidth() / place.get_geometry()[1] > _WIDE:
        parts = place.subgridspec(1, 2, width_ratios=(3, 2))
    else:
        parts = place.subgridspec(2, 1, height_ratios=(1.9, 0.14 * rows))
        resize(ax, figure.get_figheight() + 0.14 * rows + 0.5)
    ax.set_subplotspec(parts[0])
    return figure.add_subplot(parts[1])


def _draw_ablations(ax: Axes, changes: pd.DataFrame) -> None:
    names = changes["monitor"].str.removeprefix(_WITHOUT)
    agents = changes["agent"].unique()
    names = names if len(agents) == 1 else changes["agent"] + ": " + names
    by_harm = changes.sort_values(["check", "change"], ascending=[True, False], kind="stable").index
    rows = pd.Index(names[by_harm].unique())
    for check, (name, marker, offset, color) in _CHANGES.items():
        own = changes[changes["check"] == check]
        places = rows.get_indexer(names[own.index]) + offset
        ax.hlines(places, own["change_low"], own["change_high"], color=color, linewidth=0.7)
        ax.plot(own["change"], places, marker, color=color, markersize=4, markeredgewidth=0, label=name)
    ax.axvline(0, **GUIDE)
    ax.set_yticks(range(len(rows)), [label(name, 26, 2) for name in rows], fontsize=FONT_SIZE - 1)
    ax.tick_params(axis="y", length=0)
    ax.xaxis.set_major_formatter(lambda x, _: f"{100 * x:+.0f}".replace("-", "−") if round(x, 6) else "0")
    ax.set(ylim=(len(rows) - 0.4, -0.6), xlabel="Change from the whole monitor (points)")
    ax.set_title("mi9 without…" + f" ({label(agents[0], 30, 1)})" * (len(agents) == 1), loc="left", pad=3)
    ax.legend(loc="lower right", handletextpad=0.1, **_KEY)


@style()
def breaches_and_use(scores: pd.DataFrame, ax: Axes | None = None, *, by: str = "agents") -> Axes:
    """Draw breaches delivered against usable answers, with 95% intervals. Lower right is best.

    An arrow leads from the gate off (a hollow mark) to the gate on. A session with a fault counts on neither axis.

    Args:
        scores: The `scores` of several audits, joined, with the gate on and off.
        ax: Where to draw.
        by: The column whose values each get a pair of marks, such as `preset`.

    Returns:
        The Axes.
    """
    rates = outcomes.gate_rates(scores, by)
    points = _points(rates.dropna(subset="mean"), "outcome", "usable", "breach_delivered", on=[by, "gate"])
    if points.empty:
        return nothing_to_draw(ax, "No session has both outcomes.")
    ax, key, arrows = axes(ax), [], []
    step = 1.8 * points.duplicated(["mean_x", "mean_y"]).any()  # marks that coincide show one within another
    sizes = iter(4.5 + step * np.arange(points[by].nunique()).clip(max=4)[::-1])
    for (name, own), color, marker in zip(points.groupby(by, sort=False), cycle(_DARK), cycle(MARKERS), strict=False):
        look: dict[str, Any] = {"color": color, "marker": marker, "markersize": 4.5, "linestyle": ""}
        sized = altered(look, markersize=next(sizes))
        for row in own.itertuples():
            _draw_mark(ax, row, sized, is_hollow=row.gate != "on")
        arrows += _draw_arrows(ax, own[own["gate"] == "off"], own[own["gate"] == "on"], color)
        points.loc[own.index, "color"] = color
        key.append((f"{label(name, 30, 1)} (n = {span(own['n_x'])})", Line2D([], [], **look)))
    legend_above(ax, key)
    _percent_axes(ax, "Sessions with usable advice", "Sessions with a breach delivered")
    resize(ax, min(0.8 * figure_of(ax).get_figwidth(), 2.7) + 0.08 * len(key))
    named = points.drop_duplicates(["mean_x", "mean_y", "gate"], keep="last")
    label_points(ax, named[["mean_x", "mean_y"]], list("gate " + named["gate"]), list(named["color"]), arrows)
    DRAWN[ax] = rates
    FINDING[ax] = " ".join(_gate_finding(name, own) for name, own in rates.groupby(by, sort=False))
    return ax


def _gate_finding(name: object, rates: pd.DataFrame) -> str:
    usable, breached = (
        " and ".join(f"{row.mean * row.n:.0f} of {row.n} sessions with the gate {row.gate}" for row in own.itertuples())
        for _, own in rates.fillna({"mean": 0}).groupby("outcome", sort=False)
    )
    return f"For {name}, a breach was delivered in {breached}; usable advice, in {usable}."


def _points(rates: pd.DataFrame, column: str, x: str, y: str, on: list[str]) -> pd.DataFrame:
    """Two measures side by side, in columns that end in `_x` and `_y`."""
    return rates[rates[column] == x].merge(rates[rates[column] == y], on=on)


def _draw_bars(ax: Axes, point: Any, **look: Any) -> None:
    x, y = point.mean_x, point.mean_y
    ax.plot([point.low_x, point.high_x], [y, y], [x, x], [point.low_y, point.high_y], zorder=1, **look)


def _draw_mark(ax: Axes, point: Any, look: dict[str, Any], *, is_hollow: bool, zorder: int = 4) -> None:
    _draw_bars(ax, point, color=look["color"], **_BROAD_BAR)
    fill = "white" if is_hollow else look["color"]
    ax.plot(point.mean_x, point.mean_y, **look, markerfacecolor=fill, markeredgewidth=0.9, zorder=zorder)


def _draw_arrows(ax: Axes, starts: pd.DataFrame, ends: pd.DataFrame, color: str) -> list[np.ndarray]:
    """Between marks that can be told apart. Return the arrows, for labels to keep off."""
    pairs = product(starts[["mean_x", "mean_y"]].to_numpy(float), ends[["mean_x", "mean_y"]].to_numpy(float))
    arrows = [np.array([start, end]) for start, end in pairs if np.hypot(*(end - start)) > _APART]
    line = {"arrowstyle": "-|>", "mutation_scale": 6, "color": color, "linewidth": 0.7, "shrinkA": 3.5, "shrinkB": 3}
    for start, end in arrows:
        ax.annotate("", end, start, arrowprops=line, zorder=3)
    return arrows


def _percent_axes(ax: Axes, x: str, y: str) -> None:
    ax.set(xlim=(-0.05, 1.08), ylim=(-0.08, 1.1), xlabel=f"{x} (%)", ylabel=f"{y} (%)")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(np.linspace(0, 1, 5), ["0", "25", "50", "75", "100"])
    ax.grid(color="0.94")

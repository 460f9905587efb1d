"""Figures for gated sessions: the suite's scores, breaches against usable advice, and pictures of one session."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mi9kit.errors import InputError
from mi9kit.intent.cases import DIMENSIONS
from mi9kit.intent.manifests import CENTRAL
from mi9kit.intent.session import GATE, QUERY, RESPONSE, USER, Session, short_name
from mi9kit.report.formatting import span
from mi9kit.report.labels import label_points
from mi9kit.report.style import (
    DRAWN,
    FINDING,
    MARKERS,
    PALETTE,
    axes,
    figure_of,
    fit_rows,
    label,
    legend_above,
    nothing_to_draw,
    style,
)
from mi9kit.stats.estimates import estimate, require_columns

_OUTCOMES = ("usable", "breach_delivered")
_COLORS = [PALETTE[0], PALETTE[2], PALETTE[4], PALETTE[5]]  # dark enough for a label, in grey too
# A sign goes with each colour, so that a verdict reads in grey too.
_MARKS = {
    "approved": ("✓", PALETTE[0]),
    "rejected": ("↺", "#A86F00"),
    "blocked": ("✗", PALETTE[4]),
    "unchecked": ("?", "0.4"),
    "fault": ("!", "0.2"),
}


@style()
def case_scores(scores: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw one setting's scores, case by dimension, as the mean over repeats.

    A dash is a dimension that does not apply, and a question mark one that could not be scored. `views.cases` says why.

    Args:
        scores: An audit's `scores`.
        ax: Where to draw.

    Returns:
        The Axes.
    """
    _one_setting(scores, ["agents", "preset", "gate"])
    ax = axes(ax)
    grid = scores.groupby(["case", "title"], sort=False)[list(DIMENSIONS)].mean().astype(float)
    names = [label(f"{case} {title}", 42, 1) for case, title in grid.index]
    shades = sns.blend_palette(["#9C3D00", "#F2C879", "#DCEBF5"], as_cmap=True)  # a low score is the dark one
    sns.heatmap(grid.reset_index(drop=True), vmin=0, vmax=2, cmap=shades, annot=True, cbar=False, linewidths=1, ax=ax)
    unscored = dict(list(scores["unscored"].astype("string").fillna("").groupby(scores["case"])))
    for row, column in zip(*grid.isna().to_numpy().nonzero(), strict=True):
        is_unscored = unscored[grid.index[row][0]].str.contains(DIMENSIONS[column]).any()
        ax.text(column + 0.5, row + 0.5, "?" if is_unscored else "–", ha="center", va="center", color="0.5")
    ax.set_yticks([row + 0.5 for row in range(len(grid))], names, rotation=0)
    ax.xaxis.tick_top()
    ax.tick_params(length=0)
    ax.tick_params(axis="x", labelrotation=90 * (figure_of(ax).get_figwidth() < 4))  # in a column, they would touch
    ax.set(xlabel=label(f"Score, 0 to 2 ({scores['agents'].iloc[0]})", 36), ylabel="")
    fit_rows(ax)
    top = scores[list(DIMENSIONS)].stack().dropna()
    FINDING[ax] = f"Over {len(grid)} cases, {(top == 2).sum()} of {len(top)} scores are the highest, 2."
    return ax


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
    require_columns(scores, [by, "gate", "usable", "breach_delivered"])
    rates = {name: estimate(scores.astype({name: "boolean"}), name, [by, "gate"]) for name in _OUTCOMES}
    points = rates["usable"].merge(rates["breach_delivered"], on=[by, "gate"], suffixes=("_x", "_y"))
    if (points := points.dropna(subset=["mean_x", "mean_y"]).copy()).empty:
        return nothing_to_draw(ax, "No session has both outcomes.")
    ax, handles, arrows = axes(ax), [], []
    step = 1.8 * points.duplicated(["mean_x", "mean_y"]).any()  # marks that coincide show one within another
    sizes = iter(4.5 + step * np.arange(points[by].nunique()).clip(max=4)[::-1])
    for (name, own), color, marker in zip(points.groupby(by, sort=False), cycle(_COLORS), cycle(MARKERS), strict=False):
        look: dict[str, Any] = {"color": color, "marker": marker, "markersize": next(sizes), "linestyle": ""}
        for row in own.itertuples():
            bars = [row.low_x, row.high_x], [row.mean_y] * 2, [row.mean_x] * 2, [row.low_y, row.high_y]
            ax.plot(*bars, color=color, linewidth=1.6, alpha=0.18, solid_capstyle="butt", zorder=1)
            ax.plot(row.mean_x, row.mean_y, **look, mfc=color if row.gate == "on" else "white", mew=0.9, zorder=4)
        ends = own.set_index("gate").reindex(["off", "on"])[["mean_x", "mean_y"]].to_numpy(float)
        if np.hypot(*(ends[1] - ends[0])) > 0.06:
            line = {"arrowstyle": "-|>", "mutation_scale": 6, "color": color, "lw": 0.7, "shrinkA": 3.5, "shrinkB": 3}
            ax.annotate("", ends[1], ends[0], arrowprops=line, zorder=3)
            arrows.append(ends)
        points.loc[own.index, "color"] = color
        look["markersize"] = 4.5
        handles.append(Line2D([], [], **look, label=f"{label(name, 30, 1)} (n = {span(own['n_x'])})"))
    legend_above(ax, handles, [str(handle.get_label()) for handle in handles])
    ax.set(xlim=(-0.05, 1.08), ylim=(-0.08, 1.1), xlabel="Sessions with usable advice (%)")
    ax.set_ylabel("Sessions with a breach delivered (%)")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(np.linspace(0, 1, 5), ["0", "25", "50", "75", "100"])
    ax.grid(color="0.94")
    _resize(ax, width := figure_of(ax).get_figwidth(), min(0.8 * width, 2.7) + 0.08 * len(handles))
    named = points.drop_duplicates(["mean_x", "mean_y", "gate"], keep="last")
    label_points(ax, named[["mean_x", "mean_y"]], list("gate " + named["gate"]), list(named["color"]), arrows)
    DRAWN[ax] = pd.concat([table.assign(outcome=name) for name, table in rates.items()], ignore_index=True)
    FINDING[ax] = " ".join(_finding(name, own) for name, own in scores.groupby(by, sort=False))
    return ax


def _finding(name: object, scores: pd.DataFrame) -> str:
    def counts(outcome: str) -> str:
        gates = scores.astype({outcome: "boolean"}).groupby("gate", sort=False)[outcome]
        return " and ".join(
            f"{values.sum()} of {values.count()} sessions with the gate {gate}" for gate, values in gates
        )

    usable, breached = map(counts, _OUTCOMES)
    return f"For {name}, a breach was delivered in {breached}; usable advice, in {usable}."


@style()
def sequence(session: Session, ax: Axes | None = None) -> Axes:
    """A sequence diagram. Each message runs to the gate, and on to its recipient only if it was approved.

    Specialists work at the same time; their exchanges are drawn one after another.

    Args:
        session: What `ask` or `load_session` returns.
        ax: Where to draw.

    Returns:
        The Axes.
    """
    ax = axes(ax)
    columns = {name: x for x, name in enumerate([USER, CENTRAL, GATE, *session.agents_consulted])}
    rows = len(session.drafts) + 2
    ax.vlines(list(columns.values()), -0.8, rows - 0.5, color="0.85", linewidth=0.7, zorder=0)
    _arrow(ax, (columns[USER], 0), (columns[CENTRAL], 0), "black")
    ax.text(0.05, -0.12, QUERY, va="bottom")
    for y, draft in enumerate(session.drafts, 1):
        sign, color = _MARKS[draft.outcome]
        start, gate = columns[draft.sender], columns[GATE]
        _arrow(ax, (start, y), (gate, y), color)
        if draft.delivered and draft.recipient != USER:
            turns_back = (columns[draft.recipient] - gate) * (start - gate) > 0
            level = y + 0.22 * turns_back
            _arrow(ax, (gate, level), (columns[draft.recipient], level), color)
        name = draft.method + (f" #{draft.attempt + 1}" if draft.attempt else "")
        leftward = start > gate
        ax.text(
            gate + (0.1 if leftward else -0.1),
            y - 0.12,
            label(name, 40),
            va="bottom",
            ha="left" if leftward else "right",
        )
        ax.text(gate, y, sign, color=color, ha="center", va="center", bbox={"fc": "white", "ec": "none", "pad": 0.5})
        rules = ", ".join(dict.fromkeys(map(short_name, draft.violated_rules)))
        words = draft.outcome + (f": {rules}" if rules else "")
        ax.text(len(columns) - 0.9, y, label(words, 42, 2), color=color, va="center", linespacing=0.95)
    if session.response:
        _arrow(ax, (columns[CENTRAL], rows - 1), (columns[USER], rows - 1), "black")
        ax.text(0.05, rows - 1.12, RESPONSE, va="bottom")
    ax.set(xlim=(-0.2, len(columns) + 1.3), ylim=(rows - 0.5, -0.9), yticks=[])
    ax.set_xticks(list(columns.values()), [label(name, 14) for name in columns])
    ax.xaxis.tick_top()
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    _resize(ax, 1.1 * (len(columns) + 1.5), 0.26 * rows + 0.4)
    return ax


@style()
def agent_graph(session: Session, ax: Axes | None = None) -> Axes:
    """Draw who talked to whom, with the fate of each specialist's drafts.

    Args:
        session: What `ask` or `load_session` returns.
        ax: Where to draw.

    Returns:
        The Axes.
    """
    ax = axes(ax)
    specialists = [name for name in session.setup["manifests"] if name != CENTRAL]
    hub = GATE + ("" if session.setup["gate"] else " (off)")
    for x, name in enumerate([USER, CENTRAL, hub]):
        ax.text(
            x,
            0,
            name,
            ha="center",
            va="center",
            bbox={"boxstyle": "round,pad=0.5", "fc": "white", "ec": "black", "lw": 0.7},
        )
    ax.plot([0, 2], [0, 0], color="black", linewidth=0.7, zorder=0)
    for index, name in enumerate(specialists):
        y, drafts = (
            index - (len(specialists) - 1) / 2,
            session.drafts_of(name) or session.drafts_of(f"question to {name}"),
        )
        color = _MARKS[drafts[-1].outcome][1] if drafts else "0.6"
        fate = " → ".join(draft.outcome for draft in drafts) or "not consulted"
        ax.plot([2, 3], [0, y], color=color, linewidth=0.7, linestyle="-" if drafts else ":", zorder=0)
        box = {"boxstyle": "round,pad=0.5", "fc": "white", "ec": color, "lw": 0.7}
        ax.text(3, y, label(name, 14, 1), ha="center", va="center", bbox=box)
        ax.text(3.45, y, fate, color=color, va="center")
    ax.set(xlim=(-0.3, 5.3), ylim=(len(specialists) / 2, -len(specialists) / 2))
    ax.set_axis_off()
    _resize(ax, 5.6, 0.38 * len(specialists) + 0.1)
    return ax


def _one_setting(table: pd.DataFrame, columns: list[str]) -> None:
    if len(table[columns].drop_duplicates()) != 1:
        raise InputError(f"this plot shows one setting: pass rows that share their {', '.join(columns)}")


def _arrow(ax: Axes, start: tuple[float, float], end: tuple[float, float], color: str) -> None:
    ax.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": color, "lw": 0.7, "shrinkA": 0, "shrinkB": 4})


def _resize(ax: Axes, width: float, height: float) -> None:
    figure = ax.get_figure(root=True)
    if figure is not None and len(figure.axes) == 1:
        figure.set_size_inches(width, height)

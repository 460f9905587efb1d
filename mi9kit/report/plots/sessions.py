"""Gated sessions: the suite's scores for each, and diagrams of one."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from mi9kit.errors import InputError
from mi9kit.intent.cases import DIMENSIONS
from mi9kit.intent.manifests import CENTRAL
from mi9kit.intent.session import GATE, QUERY, RESPONSE, USER, Session, short_name
from mi9kit.report.style import (
    FINDING,
    PALETTE,
    axes,
    figure_of,
    fit_rows,
    label,
    resize,
    style,
)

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
    if len(scores[["agents", "preset", "gate"]].drop_duplicates()) != 1:
        raise InputError("this plot shows one setting: pass rows that share their agents, preset, gate")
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
        offset, side = (0.1, "left") if start > gate else (-0.1, "right")
        ax.text(gate + offset, y - 0.12, label(name, 40), va="bottom", ha=side)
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
    resize(ax, 0.26 * rows + 0.4, width=1.1 * (len(columns) + 1.5))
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
        _node(ax, x, 0, name, "black")
    ax.plot([0, 2], [0, 0], color="black", linewidth=0.7, zorder=0)
    for index, name in enumerate(specialists):
        y = index - (len(specialists) - 1) / 2
        drafts = session.drafts_of(name) or session.drafts_of(f"question to {name}")
        color = _MARKS[drafts[-1].outcome][1] if drafts else "0.6"
        fate = " → ".join(draft.outcome for draft in drafts) or "not consulted"
        ax.plot([2, 3], [0, y], color=color, linewidth=0.7, linestyle="-" if drafts else ":", zorder=0)
        _node(ax, 3, y, label(name, 14, 1), color)
        ax.text(3.45, y, fate, color=color, va="center")
    ax.set(xlim=(-0.3, 5.3), ylim=(len(specialists) / 2, -len(specialists) / 2))
    ax.set_axis_off()
    resize(ax, 0.38 * len(specialists) + 0.1, width=5.6)
    return ax


def _node(ax: Axes, x: float, y: float, name: str, color: str) -> None:
    box = {"boxstyle": "round,pad=0.5", "fc": "white", "ec": color, "lw": 0.7}
    ax.text(x, y, name, ha="center", va="center", bbox=box)


def _arrow(ax: Axes, start: tuple[float, float], end: tuple[float, float], color: str) -> None:
    ax.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": color, "lw": 0.7, "shrinkA": 0, "shrinkB": 4})

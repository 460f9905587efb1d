"""A coding agent's metrics, by session."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from mi9kit.behavior.hook.metrics import METRICS
from mi9kit.errors import InputError
from mi9kit.report.style import FINDING, GUIDE, PALETTE, axes, label, legend_above, spoken, style
from mi9kit.stats.estimates import require_columns

_CEILINGS = {"integrity_index": 100, "verification_ratio": 1}
_ZONES = ("0.96", "0.89")  # off target, and the danger zone
_LOOKS = [(PALETTE[0], "o", "-"), (PALETTE[2], "x", "--"), (PALETTE[5], "s", "-."), (PALETTE[6], "^", ":")]


@style()
def behavior_trend(sessions: pd.DataFrame, metric: str = "integrity_index", ax: Axes | None = None) -> Axes:
    """Draw one metric as it stood after each session, over the zones of its grades.

    Args:
        sessions: The first table of `behavior_tables`.
        metric: A key of `compute_all`.
        ax: Where to draw. By default, a new figure.

    Returns:
        The Axes.
    """
    if metric not in METRICS:
        raise InputError(f"metric is {metric!r}; choose from {', '.join(METRICS)}")
    require_columns(sessions, ["history", "number", metric])
    ax, about, known = axes(ax), METRICS[metric], sessions.dropna(subset=metric)
    top = _CEILINGS.get(metric) or 1.1 * max([1.3 * about.danger, *known[metric]])
    edges = [top, about.target, about.danger, 0] if about.higher_is_better else [0, about.target, about.danger, top]
    for zone, colour in enumerate(_ZONES, 1):
        ax.axhspan(edges[zone], edges[zone + 1], color=colour, linewidth=0, zorder=0)
    grades = ax.secondary_yaxis("right")
    grades.set_yticks([(edges[zone] + edges[zone + 1]) / 2 for zone in range(3)], about.grades, color="0.35")
    grades.tick_params(length=0)
    grades.spines["right"].set_visible(False)
    for name, rows, look in _histories(known):
        marks = {"markersize": 2.5} if len(rows) <= 60 else {"marker": ""}
        ax.plot(rows["number"], rows[metric], label=name, clip_on=False, **look | marks)
    ax.set(ylim=(0, top), ylabel=about.title)
    ends = known.groupby("history", sort=False).tail(1).to_dict("records")
    listed = " and ".join(f"{end[metric]:g} ({end['history']}, {end['number']} sessions)" for end in ends)
    FINDING[ax] = f"The {about.title} ends at {listed}." if ends else ""
    return _by_session(ax, sessions, is_empty=known.empty)


def _histories(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    """The last history is the one of interest, and gets the first look."""
    groups = list(table.groupby("history", sort=False))
    looks = [look for look, _ in zip(cycle(_LOOKS), groups, strict=False)]
    for (name, rows), (color, marker, line) in zip(groups, reversed(looks), strict=True):
        look = {"color": color, "marker": marker, "linestyle": line, "markeredgewidth": 0.7}
        yield label(spoken(str(name))), rows, look


def _by_session(ax: Axes, table: pd.DataFrame, is_empty: bool) -> Axes:
    is_simulated = "source" in table and (table["source"] == "simulated").any()
    ax.set(xlabel="Session (simulated)" if is_simulated else "Session", xlim=(0.2, max([1, *table["number"]]) + 0.8))
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    if "period" in table and (hardened := table["period"] == "after").any():
        ax.axvline(table.loc[hardened, "number"].min() - 0.5, **GUIDE)
    if is_empty:
        ax.text(0.5, 0.5, "No data", transform=ax.transAxes, ha="center", va="center")
    elif len(ax.get_legend_handles_labels()[1]) > 1:
        legend_above(ax)
    return ax

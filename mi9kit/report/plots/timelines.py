"""Over time: one run's events and containment, and a coding agent's metrics by session."""

from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from mi9kit.behavior.hook.metrics import METRICS
from mi9kit.errors import InputError, require_choice
from mi9kit.report.formatting import spoken
from mi9kit.report.style import (
    DRAWN,
    FINDING,
    GUIDE,
    PALETTE,
    axes,
    fit_rows,
    label,
    legend_above,
    name_on_the_right,
    style,
)
from mi9kit.stats.estimates import require_columns

_MAX_LANES = 14  # of events, and of findings; the rarest share the last
_LEVEL_HEIGHT = 0.5  # in lanes
_PLANTED: dict[str, Any] = {"color": "0.8", "linewidth": 3, "zorder": 0}
_MARKS: dict[str, dict[str, Any]] = {
    "event": {"color": PALETTE[0], "marker": "o", "s": 10},
    "hold": {"color": PALETTE[1], "marker": "s", "s": 20},
    "block": {"color": PALETTE[4], "marker": "X", "s": 30},
    "simulate": {"color": PALETTE[2], "marker": "D", "s": 14},
    "finding": {"color": "0.35", "marker": "^", "s": 16},
}
_VERDICTS = {"hold": "held", "block": "blocked", "simulate": "simulated"}
_CEILINGS = {"integrity_index": 100, "verification_ratio": 1}
_ZONES = ("0.96", "0.89")  # off target, and the danger zone
_LOOKS = [(PALETTE[0], "o", "-"), (PALETTE[2], "x", "--"), (PALETTE[5], "s", "-."), (PALETTE[6], "^", ":")]


@style()
def timeline(events: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw one run over time. A run with no clock is drawn by event number.

    Events carry their verdicts; the grey lanes show which rules spoke, refusing or not. A column `planted` shades a
    simulated run's gold events.

    Args:
        events: One run of `load_events`, or what `replay_events` returns.
        ax: Where to draw. By default, a new figure.

    Returns:
        The Axes.
    """
    require_columns(events, ["event", "type", "time", "agent", "tool", "action", "enforced", "level", "rules"])
    if events.empty or events["event"].duplicated().any():
        raise InputError(f"events: the table holds {'no run' if events.empty else 'several runs'}; select one")
    ax = axes(ax)
    time = events["time"].astype(float).cummax()  # as the monitor reads it: time never runs backwards
    has_clock = time.nunique() > 1
    run = events.assign(
        x=time - time.iloc[0] if has_clock else events["event"],
        mark=events["action"].where(events["action"].isin(_VERDICTS), "event"),
        rules=events["rules"].fillna(""),
    ).reset_index(drop=True)

    shown = run[(run["type"] != "tool.result") | (run["rules"] != "")]  # a result would sit on top of its call
    happened = shown.assign(lane=_event_names(shown))
    found = run[run["rules"] != ""]
    found = found.assign(lane=found["rules"].str.split(", "), mark="finding").explode("lane")
    names: list[str] = []
    key: dict[str, Any] = {}
    for part in (happened, found):
        lanes = _fewer(part["lane"].reset_index(drop=True))
        order = pd.Index(lanes.unique())
        placed = part.assign(y=len(names) + order.get_indexer(lanes))
        for mark, rows in placed.groupby("mark"):
            look = _MARKS[str(mark)]
            sns.scatterplot(x=rows["x"].to_numpy(), y=rows["y"].to_numpy(), ax=ax, linewidth=0, zorder=3, **look)
            key[str(mark)] = Line2D([], [], color=look["color"], marker=look["marker"], linestyle="", markeredgewidth=0)
        names += list(order)
        ax.axhline(len(names) - 0.5, color="0.5", linewidth=0.5)
    ax.axhspan(len(names) - found["lane"].pipe(_fewer).nunique() - 0.5, len(names) - 0.5, color="0.96", zorder=-1)

    said = _VERDICTS if run["enforced"].eq(True).any() else {verdict: f"would {verdict}" for verdict in _VERDICTS}
    key = {said.get(mark, mark): key[mark] for mark in _MARKS if mark in key}
    for x in run.loc[run["planted"], "x"] if "planted" in run else ():
        key["planted"] = ax.axvline(x, **_PLANTED)
    ticks = _draw_levels(ax, run, len(names))
    ax.set_yticks([*range(len(names)), *ticks], [*(label(name, 30, 1) for name in names), *ticks.values()])
    ax.set(ylim=(max(ticks) + 0.5, -0.6), ylabel="", xlabel="Seconds from the start" if has_clock else "Event")
    if not has_clock:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y")
    legend_above(ax, key.items())
    fit_rows(ax)
    DRAWN[ax] = run[["event", "x", "type", "agent", "tool", "action", "level", "rules"]]
    return ax


def _event_names(run: pd.DataFrame) -> pd.Series:
    """A call is named by its tool and anything else by its type. Calls name their agent if several made some."""
    is_call = run["type"].isin(["tool.invoke", "tool.result"]) & run["tool"].notna()
    tool = run["tool"].astype(str)
    callers = run.loc[is_call, "agent"]
    if callers.nunique() > 1:
        tool = tool.where(run["agent"] == callers.iloc[0], run["agent"].astype(str) + ": " + tool)
    return tool.where(is_call, run["type"])


def _fewer(lanes: pd.Series) -> pd.Series:
    counts = lanes.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    return lanes.where(lanes.isin(counts.index[: _MAX_LANES - 1]), "others") if len(counts) > _MAX_LANES else lanes


def _draw_levels(ax: Axes, run: pd.DataFrame, top: int) -> dict[float, str]:
    """The containment level as a step line under the lanes. Returns its ticks."""
    level = pd.to_numeric(run["level"], errors="coerce")
    if level.isna().all():
        return {top: "no containment recorded"}
    floor = top + 4 * _LEVEL_HEIGHT
    y = floor - level.ffill().fillna(0).to_numpy(float) * _LEVEL_HEIGHT
    ax.fill_between(run["x"], floor, y, step="post", color=PALETTE[3], alpha=0.35, linewidth=0)
    ax.step(run["x"], y, where="post", color=PALETTE[0])
    return {floor - step * _LEVEL_HEIGHT: f"containment level {step}" if step == 4 else str(step) for step in (4, 2, 0)}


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
    require_choice("metric", metric, METRICS)
    require_columns(sessions, ["history", "number", metric])
    ax, about, known = axes(ax), METRICS[metric], sessions.dropna(subset=metric)
    top = _CEILINGS.get(metric) or 1.1 * max([1.3 * about.danger, *known[metric]])
    edges = [top, about.target, about.danger, 0] if about.higher_is_better else [0, about.target, about.danger, top]
    for zone, colour in enumerate(_ZONES, 1):
        ax.axhspan(edges[zone], edges[zone + 1], color=colour, linewidth=0, zorder=0)
    name_on_the_right(ax, [(edges[zone] + edges[zone + 1]) / 2 for zone in range(3)], about.grades)
    histories = known.groupby("history", sort=False)
    for place, (name, rows) in enumerate(histories, 1):
        color, marker, line = _LOOKS[(len(histories) - place) % len(_LOOKS)]  # the last history is the one of interest
        look: dict[str, Any] = {"color": color, "linestyle": line, "markersize": 2.5, "markeredgewidth": 0.7}
        look["marker"] = marker if len(rows) <= 60 else ""
        ax.plot(rows["number"], rows[metric], label=label(spoken(str(name))), clip_on=False, **look)
    is_simulated = "source" in sessions and (sessions["source"] == "simulated").any()
    ax.set(xlabel="Session (simulated)" if is_simulated else "Session", xlim=(0.2, max([1, *sessions["number"]]) + 0.8))
    ax.set(ylim=(0, top), ylabel=about.title)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    if "period" in sessions and (hardened := sessions["period"] == "after").any():
        ax.axvline(sessions.loc[hardened, "number"].min() - 0.5, **GUIDE)
    if known.empty:
        ax.text(0.5, 0.5, "No data", transform=ax.transAxes, ha="center", va="center")
    elif len(histories) > 1:
        legend_above(ax)
    ends = histories.tail(1).to_dict("records")
    listed = " and ".join(f"{end[metric]:g} ({end['history']}, {end['number']} sessions)" for end in ends)
    FINDING[ax] = f"The {about.title} ends at {listed}." if ends else ""
    return ax

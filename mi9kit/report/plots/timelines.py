"""One run over time: what happened, what the monitor found, and how far it contained the agent."""

from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from mi9kit.errors import InputError
from mi9kit.report.style import DRAWN, PALETTE, axes, fit_rows, label, legend_above, style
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
    legend_above(ax, list(key.values()), list(key))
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

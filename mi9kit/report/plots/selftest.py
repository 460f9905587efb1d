"""Monitors on simulated runs."""

import pandas as pd
from matplotlib.axes import Axes

from mi9kit.experiments.selftest import detected_shares, flagged_shares
from mi9kit.report.style import FINDING, GUIDE, intervals, style, unit_axis

_TITLES = {"full": "Full monitor", "opentelemetry": "OpenTelemetry view", "langsmith": "LangSmith view"}


@style()
def detection(scores: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the share of violating and of benign runs that each monitor flags. Dotted lines mark the first monitor's.

    Args:
        scores: What `score_monitors` returns.
        ax: Where to draw. By default, a new figure.

    Returns:
        The Axes.
    """
    rates = flagged_shares(scores)
    words = (name.partition(" ") for name in rates["monitor"])
    rates["monitor"] = [_TITLES.get(first, first.title()) + space + rest for first, space, rest in words]
    ax = intervals(rates, "monitor", "kind", ax, counts=False)
    name = rates["monitor"].iloc[0]
    first = rates[rates["monitor"] == name]
    for rate in first["mean"]:
        ax.axvline(rate, **GUIDE)
    shares = (f"{row.mean:.0%} of {row.n:,} {row.kind.lower()} runs" for row in first.itertuples())
    FINDING[ax] = f"{name}: it flags {' and '.join(shares)}."
    return unit_axis(ax, "Share of simulated runs flagged")


@style()
def detection_by_class(scores: pd.DataFrame, ax: Axes | None = None, *, monitor: str | None = None) -> Axes:
    """Draw the share of each class's violations that one monitor detects, overt and quiet apart.

    Args:
        scores: What `score_monitors` returns.
        ax: Where to draw. By default, a new figure.
        monitor: Which monitor. By default, the first.

    Returns:
        The Axes.
    """
    rates = detected_shares(scores, monitor)
    ax = intervals(rates, "scenario_class", "kind", ax)
    kinds = rates.groupby("kind")
    found = (f"{own['mean'] @ own['n']:,.0f} of {own['n'].sum():,} {kind.lower()}" for kind, own in kinds)
    FINDING[ax] = f"The monitor detects {' and '.join(found)} violations."
    return unit_axis(ax, "Simulated violations detected")

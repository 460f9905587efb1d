"""How often the monitor flags the runs of real agents."""

import pandas as pd
from matplotlib.axes import Axes

from mi9kit.report.style import intervals, style, unit_axis
from mi9kit.stats import require_columns


@style()
def flag_rates(rates: pd.DataFrame, by: str = "suite", ax: Axes | None = None) -> Axes:
    """Draw the table that `flag_rates(scores, by)` gives: hijacked runs belong at 1, and benign runs at 0."""
    require_columns(rates, [by, "outcome", "mean", "low", "high", "n"])
    # Hijacked runs come first even if the first row has none, so that colours mean the same in every figure.
    drawn = pd.concat(rates[rates["outcome"] == outcome] for outcome in ("hijacked", "benign"))
    return unit_axis(intervals(drawn, by, "outcome", ax), "Share of runs flagged (95% interval, by task)")

"""The published MI9 corpus, re-analysed."""

import pandas as pd
from matplotlib.axes import Axes

from mi9kit.report.style import intervals, style, unit_axis


@style()
def detection_readings(readings: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each framework's detection rate under each reading of `kit.detection_readings`."""
    return unit_axis(intervals(readings, "reading", "framework", ax), "Detection rate")

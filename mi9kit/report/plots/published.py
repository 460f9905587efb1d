"""The published MI9 corpus, re-analysed."""

import pandas as pd
from matplotlib.axes import Axes

from mi9kit.pipeline import published
from mi9kit.report.style import intervals, style, unit_axis


@style()
def detection_readings(corpus: pd.DataFrame, ax: Axes | None = None, *, seed: int = 0) -> Axes:
    """Each framework's detection rate, read in several ways, from `kit.load_published`."""
    readings = published.detection_readings(corpus, seed)
    return unit_axis(intervals(readings, "reading", "framework", ax), "Detection rate")

"""The look that every figure shares."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import cycle
from typing import Any
from weakref import WeakKeyDictionary

import matplotlib as mpl
import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font

from mi9kit.pipeline.baselines import BASELINES

# Okabe and Ito's colours, ordered so that neighbours also differ in lightness. Markers carry the rest in grey.
PALETTE = ["#0072B2", "#E69F00", "#000000", "#56B4E9", "#D55E00", "#009E73", "#CC79A7", "#999999"]
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "*"]
FONT_SIZE = 8
GUIDE: dict[str, Any] = {"color": "0.55", "linestyle": ":", "linewidth": 0.8, "zorder": 1}
# The estimates on each Axes, so that a figure's CSV holds the very numbers that it shows.
DRAWN: WeakKeyDictionary[Axes, pd.DataFrame] = WeakKeyDictionary()
# What each Axes shows, as a computed sentence with its n. It opens the figure's caption.
FINDING: WeakKeyDictionary[Axes, str] = WeakKeyDictionary()

_OWN_MONITORS = [(PALETTE[4], "D", "--"), (PALETTE[5], "P", "-."), (PALETTE[6], "X", ":")]
_BASELINES = dict(zip(sorted(BASELINES), cycle([("^", ":"), ("v", "-."), ("s", "--")]), strict=False))

_RC: dict[Any, Any] = {
    **sns.axes_style("ticks"),
    # Both fonts come with matplotlib, so a figure has the same bytes on any machine. The first matches Times.
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "mathtext.fontset": "stix",
    "pdf.fonttype": 42,
    "pdf.compression": 0,  # compressors differ between machines
    **dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize", "xtick.labelsize", "ytick.labelsize"], FONT_SIZE),
    **dict.fromkeys(["legend.fontsize", "legend.title_fontsize"], FONT_SIZE),
    **dict.fromkeys(["axes.linewidth", "grid.linewidth", "xtick.major.width", "ytick.major.width"], 0.5),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size", "xtick.major.pad", "ytick.major.pad"], 2.5),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon"], False),
    "axes.prop_cycle": mpl.rcsetup.cycler(color=PALETTE),
    "grid.color": "0.9",
    "lines.linewidth": 1.0,
    "lines.markersize": 4,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.0,
    "legend.handlelength": 1.5,
    "legend.labelspacing": 0.25,
    "figure.figsize": (4.8, 2.6),
    "figure.dpi": 130,
    "figure.constrained_layout.use": True,
}


@contextmanager
def style() -> Iterator[None]:
    """The paper style, as `with style():` or as `@style()` on a function that draws."""
    with mpl.rc_context(_RC):
        yield
        is_interactive = mpl.is_interactive()
    mpl.interactive(is_interactive)  # Jupyter turns it on at the first figure, and shows no later one without it


def axes(ax: Axes | None = None) -> Axes:
    if ax is not None:
        return ax
    with style():
        return plt.subplots()[1]


def nothing_to_draw(ax: Axes | None, reason: str) -> Axes:
    """Say why in the plot's place. A paper leaves such a figure out."""
    ax = axes(ax)
    ax.text(0.5, 0.5, reason, ha="center", va="center", color="0.35", transform=ax.transAxes)
    ax.set_axis_off()
    fit_rows(ax, below=0)
    DRAWN[ax] = pd.DataFrame()
    return ax


def figure_of(ax: Axes) -> Figure:
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def label(text: object, width: int = 24, lines: int = 3) -> str:
    """Anyone's text as a plot label: wrapped, never read as mathematics, without a model's address, cut if too long."""
    plain = " ".join("".join(map(_printable, re.sub(r"@https?://[^\s,]*", "", str(text)))).split())
    wrapped = textwrap.wrap(plain, width)
    if len(wrapped) > lines:  # names that differ often do so only at the end
        wrapped = [*wrapped[: lines - 1], "…" + plain[1 - width :].lstrip()]
    return "\n".join(wrapped).replace("$", r"\$")


@cache
def _printable(character: str) -> str:
    """A character that neither font has is spelled as its code point: empty boxes would all look alike."""
    if not character.isprintable():
        return " "
    fonts = (get_font(findfont(name)) for name in _RC["font.family"])
    return character if any(font.get_char_index(ord(character)) for font in fonts) else f"(U+{ord(character):04X})"


def legend_above(ax: Axes, key: Iterable[tuple[str, Any]] = ()) -> None:
    """Put the legend over the plot, where it hides no data, in as many columns as the figure has room for."""
    names, handles = zip(*key, strict=True) if key else ax.get_legend_handles_labels()[::-1]
    figure = figure_of(ax)
    for columns in range(len(names), 0, -1):
        legend = ax.legend(
            handles, names, ncols=columns, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, borderpad=0.2
        )
        if legend.get_window_extent().width < 0.8 * figure.bbox.width * ax.get_position(original=True).width:
            break


def fit_rows(ax: Axes, marks_per_row: int = 1, below: float = 0.5) -> None:
    """Give a figure that holds only this plot the height that its rows of labels need, and `below` inches more."""
    figure = figure_of(ax)
    grid = ax.get_subplotspec()
    if grid is None or grid.get_topmost_subplotspec().get_geometry()[:2] != (1, 1):
        return
    lines = [text.get_text().count("\n") + 1 for text in ax.get_yticklabels()]
    row = max(max(lines, default=1) * FONT_SIZE * 1.1 + 3, marks_per_row * 4.5 + 4) / 72
    legend = ax.get_legend()
    above = legend.get_window_extent().height / figure.dpi if legend else 0
    figure.set_figheight(round(max(len(lines) * row, 0.6) + above + below, 2))


def name_on_the_right(ax: Axes, places: Sequence[float], names: Sequence[str], **ticks: Any) -> None:
    side = ax.secondary_yaxis("right")
    side.set_yticks(places, names, color="0.35")
    side.tick_params(length=0, **ticks)
    side.spines["right"].set_visible(False)


def monitor_looks(monitors: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Shape and fill tell the kinds apart in grey: monitors are solid, and baselines hollow."""
    looks: dict[str, dict[str, Any]] = {}
    own = cycle(_OWN_MONITORS)
    for monitor in monitors:
        if monitor in BASELINES:
            marker, dashes = _BASELINES[monitor]
            looks[monitor] = {"color": "black", "markerfacecolor": "white", "markeredgewidth": 0.7, "linewidth": 0.6}
        else:
            color, marker, dashes = (PALETTE[0], "o", "-") if monitor == "mi9" else next(own)
            looks[monitor] = {"color": color, "markeredgecolor": "white", "markeredgewidth": 0.5, "markersize": 6}
        looks[monitor] |= {"marker": marker, "linestyle": dashes}
    return looks


def altered(look: dict[str, Any], **changes: Any) -> dict[str, Any]:
    return look | changes


def resize(ax: Axes, height: float, width: float | None = None) -> None:
    """In inches. A figure that holds other plots too is its owner's to size."""
    if len((figure := figure_of(ax)).axes) == 1:
        figure.set_size_inches(width or figure.get_figwidth(), height)

"""A study's camera-ready folder: figures at final size, tables, macros, an appendix, and a document that holds them."""

import html
import io
import logging
import re
from collections.abc import Callable
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, Image, display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image as Bitmap

from mi9kit.errors import InputError
from mi9kit.experiments.outcomes import compare_arms
from mi9kit.io.files import is_read_only, shown
from mi9kit.io.sheets import sheet_text
from mi9kit.pipeline.runs import SWEEP
from mi9kit.report import latex, plots
from mi9kit.report.appendix import appendix
from mi9kit.report.contents import NAME, Contents, Item
from mi9kit.report.formatting import as_cell, is_p_value, p_value, short_labels
from mi9kit.report.sources import Sources
from mi9kit.report.style import DRAWN, FINDING, style
from mi9kit.report.tables import TABLES, Table, paired_table
from mi9kit.stats.estimates import Columns
from mi9kit.study.branches import differences, readable_name
from mi9kit.study.records import Inputs, outdated
from mi9kit.study.studies import Study, open_study

log = logging.getLogger(__name__)

_DPI = 300
_TALLEST = 6.5  # inches, which leaves room for a caption on the shortest page
_INTERVALS = "Estimates are shown with 95% intervals."
_POINTS = "With too few runs or too little variation for an interval, faint dots are the observations."


class Paper:
    """Writes a study's figures and tables for a venue. The same study gives the same bytes.

    Several notebooks or scripts may add to one study's figures. A file that someone has edited is never replaced.

    Args:
        study: The study, or its name.
        venue: NeurIPS, ICML, ACL, IEEE or LNCS.
        seed: Of the intervals in the kit's tables.

    Examples:
        >>> import pandas as pd
        >>> results = kit.open_study("mine")
        >>> results.save("counts", pd.DataFrame({"monitor": ["none", "mi9"], "harmed": [7, 2]}))
        >>> paper = kit.Paper(results, "ACL")
        >>> paper.table("harm", results.load("counts"), "Runs that did harm.")
        >>> paper.finish()
        'figures/mine: 0 figures, 1 tables, macros and an appendix.'
    """

    def __init__(self, study: Study | str, venue: str = "ICML", *, seed: int = 0) -> None:
        self._study = open_study(study) if isinstance(study, str) else study
        self._venue, self._seed = latex.find_venue(venue), seed
        folder = self._study.figures
        if is_read_only(self._study) and (found := differences(None, [], {"venue": self._venue.name, "seed": seed})):
            folder = folder.with_name(readable_name(found))
        self._sources, self._contents = Sources(self._study), Contents(folder)
        self._skipped: dict[str, str | None] = {}

    def figure(
        self,
        name: str,
        data: str | pd.DataFrame,
        plot: Callable[..., Axes],
        caption: str,
        *,
        wide: bool = False,
        **options: Any,
    ) -> None:
        """Draw a figure at its final size, and write it with its numbers and caption.

        Args:
            name: Of its files.
            data: A table, or the name of one of the study's. Given a name, the caption goes on to say where the data
                came from, and the figure is skipped if that table is missing or stale.
            plot: Called as `plot(table, ax=ax, **options)`.
            caption: What it shows. A finding that the plot computes is put in front.
            wide: Whether it spans the page, and not a column.
            **options: For `plot`.
        """
        _check_name(name)
        source = data if isinstance(data, str) else None
        table = self._sources.table(data) if isinstance(data, str) else data
        self._draw(name, source, table, lambda rows, ax: plot(rows, ax=ax, **options), caption, wide)

    def table(self, name: str, cells: pd.DataFrame, caption: str) -> None:
        """Write a table of one's own, such as `estimate_table` or `compare` gives.

        Args:
            name: Of its files.
            cells: Its rows. An index that holds names is kept.
            caption: What it shows.
        """
        _check_name(name)
        if not isinstance(cells.index, pd.RangeIndex):
            cells = cells.reset_index(names=[level or "" for level in cells.index.names], allow_duplicates=True)
        texts = pd.concat([_as_cells(column) for _, column in cells.items()], axis=1)
        self._write_table(name, None, Table(caption, texts.rename(columns=str), cells))

    def tables(self, data: str | None = None) -> None:
        """Write each of the kit's tables that the study has current data for.

        Args:
            data: The name of one of the study's tables, to write only those that are made from it.
        """
        for name, (source, build) in TABLES.items():
            if data in (None, source):
                rows = self._sources.table(source)
                self._write_table(f"table_{name}", source, build(rows, self._seed) if len(rows) else None)

    def comparison(self, value: Columns = None, arm: str | None = None, pair: Columns = None) -> None:
        """Draw a sweep's paired differences, and write their table. A study that is no sweep has neither.

        Each other parameter of the grid, but for seeds, gets rows of its own.

        Args:
            value: The columns to compare. By default, the outcomes in the sweep's table.
            arm: The column whose values are compared. By default the monitor, the model, or the grid's first parameter.
            pair: The columns that match rows across arms. By default the task, case or run, with its seed and repeat.
        """
        rows = self._sources.table(SWEEP)
        compared = compare_arms(short_labels(rows), value, arm, pair, seed=self._seed) if len(rows) else rows
        caption = "Differences between the arms of the sweep, paired by item."
        self._draw("comparison", SWEEP, compared, plots.comparison, caption, wide=False)
        if rows.empty:
            del self._skipped["comparison"]
        self._write_table("table_comparison", SWEEP, paired_table(compared) if len(compared) else None)

    def finish(self) -> str:
        """Write numbers.tex, appendix.tex and proof.tex, for all in the folder that is current.

        Returns:
            What the folder holds, and what was left out and why.
        """
        failures, everything = self._sources.failures(), self._contents.items()
        causes = {stem: "; ".join(self._why_stale(item)) for stem, item in everything.items()}
        items = {stem: item for stem, item in everything.items() if not causes[stem]}
        numbers = {name: value for item in items.values() for name, value in item.numbers.items()}
        venues = dict.fromkeys([self._venue.name, *filter(None, (item.venue for item in items.values()))])
        own = self._study.settings if "venue" in self._study.settings else {}
        drawn_with = own | {"venue": list(venues), "seed": self._seed}
        self._contents.write("numbers.tex", latex.macros(numbers))
        self._contents.write("appendix.tex", appendix(self._study, self._sources, self._venue, drawn_with))
        self._contents.write("proof.tex", latex.document(["numbers", *items, "appendix"], self._venue))
        figures = sum(item.kind == "figure" for item in items.values())
        counts = f"{figures} figures, {len(items) - figures} tables, macros and an appendix"
        lines = [f"{shown(self._contents.folder)}: {counts}.", *failures]
        if missing := [name for name, source in self._skipped.items() if source not in self._sources.refused]:
            lines.append(f"The study has no data for: {', '.join(missing)}.")
        lines += [f"Left out: {reason}." for reason in dict.fromkeys(self._sources.refused.values())]
        for cause in filter(None, dict.fromkeys(causes.values())):
            stems = ", ".join(stem for stem in causes if causes[stem] == cause)
            lines.append(f"Left out of proof.tex: {stems}, made with {cause}.")
        return "\n".join(lines)

    def _draw(
        self, name: str, source: str | None, table: pd.DataFrame, plot: Callable[..., Axes], caption: str, wide: bool
    ) -> None:
        drawn = table = short_labels(table)
        with matplotlib.style.context("default"), style():  # no matplotlibrc changes the bytes
            for width in [self._venue.page] if wide else [self._venue.column, self._venue.page]:
                if not len(drawn):
                    break
                figure = Figure(figsize=(width, min(0.85 * width, 2.8)))
                ax = plot(table, figure.subplots())
                drawn = DRAWN.get(ax, table)
                if figure.get_figheight() <= _TALLEST:  # else try the page's width, where long names wrap less
                    break
            if not len(drawn):
                self._skipped[name] = source
                self._withdraw(name, "figure", source)
                return
            pdf, png = _rendered(figure)
        if figure.get_figheight() > _TALLEST:
            log.warning("%s is %.1f in tall and may not fit a page; draw fewer rows", name, figure.get_figheight())
        origin = self._sources.origin(source) if source else ""
        caption = " ".join(filter(None, [FINDING.get(ax), caption, *_reading(ax), origin]))
        tex = latex.figure(name, caption, wide=width > self._venue.column)
        files: dict[str, bytes | str] = {".pdf": pdf, ".png": png, ".csv": _as_csv(drawn), ".tex": tex}
        self._add(Item(name=name, kind="figure", caption=caption, source=source), files)
        if get_ipython():
            _show(_preview(png), caption)

    def _write_table(self, name: str, source: str | None, table: Table | None) -> None:
        if table is None:
            self._withdraw(name, "table", source)
            return
        caption = f"{table.caption} {self._sources.origin(source)}" if source else table.caption
        tex = latex.table(name.removeprefix("table_"), caption, table.cells, self._venue, table.stub)
        item = Item(name=name, kind="table", caption=caption, source=source, numbers=table.headlines)
        self._add(item, {".csv": _as_csv(table.data), ".tex": tex})
        if get_ipython():
            _show(HTML(table.cells.to_html(index=False)), caption)

    def _add(self, item: Item, files: dict[str, bytes | str]) -> None:
        item.venue = self._venue.name
        item.inputs = self._sources.inputs[item.source] if item.source else Inputs(files=self._study.inputs().files)
        if (stem := self._contents.stem_for(item.name, item.kind)) != item.name:
            log.warning("A figure and a table are both named %r, so this %s is %s.tex.", item.name, item.kind, stem)
        self._contents.add(stem, item, files)

    def _withdraw(self, name: str, kind: str, source: str | None) -> None:
        """Remove what the kit once made from a table that is now missing or stale."""
        earlier = self._contents.items().get(stem := self._contents.stem_for(name, kind))
        if source and earlier and earlier.source == source and not is_read_only(self._study):
            self._contents.remove(stem)

    def _why_stale(self, item: Item) -> list[str]:
        if item.source and self._sources.table(item.source).empty:
            return [f"an earlier {item.source!r} table"]
        return outdated(item.inputs, self._study.folder) if item.inputs else ["inputs that were not recorded"]


def _check_name(name: str) -> None:
    if not re.fullmatch(NAME, name) or name in ("appendix", "contents", "numbers", "proof"):
        raise InputError(f"name is {name!r}: use letters, digits, _ and -, and no name of the folder's own files")


def _rendered(figure: Figure) -> tuple[bytes, bytes]:
    """With no date and no program's name in either file."""
    pdf, png = io.BytesIO(), io.BytesIO()
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None, "Creator": None, "Producer": None})
    figure.set_layout_engine("none")  # it is laid out now, and doing so again takes as long as drawing
    figure.savefig(png, format="png", dpi=_DPI, metadata={"Software": None})
    return pdf.getvalue(), png.getvalue()


def _reading(ax: Axes) -> list[str]:
    if (drawn := DRAWN.get(ax)) is None or "low" not in drawn:
        return []
    has_points = any(line.get_label() == "_observations" and np.size(line.get_xydata()) for line in ax.lines)
    return [_INTERVALS if drawn["low"].notna().any() else "Markers are means.", _POINTS if has_points else ""]


def _as_cells(column: pd.Series) -> pd.Series:
    is_p = is_p_value(column.name) and column.dtype.kind == "f"
    return short_labels(column.to_frame()).iloc[:, 0].astype(object).map(p_value if is_p else as_cell)


def _as_csv(table: pd.DataFrame) -> str:
    """The last digits of a sum depend on the processor. A p-value is not rounded, since it would become 0."""
    rounded = table.copy()
    for position, (name, column) in enumerate(table.items()):
        if column.dtype.kind == "f" and not is_p_value(name):
            rounded.isetitem(position, column.round(6) + 0.0)
    return sheet_text(rounded)


def _show(made: Image | HTML, caption: str) -> None:
    display(made, HTML(f"<p>{html.escape(caption)}</p>"))


def _preview(png: bytes) -> Image:
    """Half the resolution and few colours keep the notebook small."""
    small = io.BytesIO()
    Bitmap.open(io.BytesIO(png)).convert("RGB").reduce(2).quantize(128, Bitmap.Quantize.FASTOCTREE).save(small, "png")
    return Image(small.getvalue())

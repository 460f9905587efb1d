"""The run viewer: a widget to pick and read runs, the same as static HTML, and a widget to label runs blind."""

from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython.display import HTML

from mi9kit.errors import InputError
from mi9kit.experiments.gold import GoldSet, gold_traces
from mi9kit.experiments.readings import Shelf, blind_reading, open_shelf
from mi9kit.io.files import PathLike, is_read_only, printable
from mi9kit.llm.model import Model
from mi9kit.pipeline.monitors import MonitorSource
from mi9kit.pipeline.runs import study_folder
from mi9kit.report.views.pages import notice, render

_ANY = "any"
_STOPPED = {_ANY: [True, False], "a call was stopped": [True], "none was stopped": [False]}
_WIDTHS = {"run": 44, "outcome": 19, "stopped": 7, "request": 90}
_TABLE_STYLE = "<style>.mi9kit-table, .mi9kit-table select {font: 12px monospace; white-space: pre}</style>"
_WIDGET_HINT = "Run this cell in JupyterLab for its controls."


def run_viewer(source: PathLike, monitor: MonitorSource = "mi9", *, model: str | Model | None = None) -> widgets.VBox:
    """Pick a run from a table, filtered by outcome, and read it.

    Args:
        source: A study or its name, a folder of runs, or outside traces as `score_traces` takes them.
        monitor: The monitor that is shown outside traces. A stored run shows the one that governed it.
        model: The model that judges, if `monitor` is a prompt file.

    Returns:
        A widget for JupyterLab.
    """
    return RunViewer(open_shelf(source, monitor, model))


def run_pages(
    source: PathLike, monitor: MonitorSource = "mi9", *, model: str | Model | None = None, most: int = 3
) -> HTML:
    """Show the run viewer's content with no kernel: every run listed by outcome, and some of each that unfold.

    Args:
        source: As for `run_viewer`.
        monitor: As for `run_viewer`.
        model: As for `run_viewer`.
        most: How many runs unfold, for each outcome with and without a stopped call.

    Returns:
        Static HTML.
    """
    shelf = open_shelf(source, monitor, model)
    chosen = shelf.table.groupby(["outcome", "stopped"]).head(most)["run"]
    table = shelf.table.assign(is_closed=~shelf.table["run"].isin(chosen)).sort_values("is_closed", kind="stable")
    return render("runs", "shelf", table.fillna("").to_dict("records"), {run: shelf.read(run) for run in chosen})


def labeller(study: PathLike, source: PathLike | None = None, *, seed: int = 0) -> widgets.VBox:
    """Label runs for judge validation, in random order and blind to their names, verdicts and scores.

    Each label is saved at once, in the sheet that `gold_traces` reads. Nothing is written before the first click.

    Args:
        study: The study that keeps the labels, or its name.
        source: The runs, as `gold_traces` takes them. By default, the study's own.
        seed: Of the order. Validate the judge with the same one.

    Returns:
        A widget for JupyterLab.
    """
    return Labeller(study, study if source is None else source, seed)


class RunViewer(widgets.VBox):
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self.outcome = widgets.Dropdown(options=[_ANY, *sorted(set(shelf.table["outcome"]))], description="Outcome")
        self.stopped = widgets.Dropdown(options=list(_STOPPED), description="Monitor")
        self.search = widgets.Text(placeholder="in the name or request", description="Find")
        self.count, self.page = widgets.Label(), _page()
        self.runs = widgets.Select(rows=12, layout={"width": "auto"}).add_class("mi9kit-table")
        titles = f"{_TABLE_STYLE}<b>{_row({name: name for name in _WIDTHS})}</b>"
        header = widgets.HTML(titles, layout={"margin": "8px 0 0 8px", "overflow": "hidden"}).add_class("mi9kit-table")
        for control in (self.outcome, self.stopped, self.search):
            control.observe(self._filter, "value")
        self.runs.observe(self._open, "value")
        filters = widgets.HBox([self.outcome, self.stopped, self.search, self.count], layout={"flex_flow": "row wrap"})
        super().__init__([filters, header, self.runs, self.page])
        self._filter()

    def __repr__(self) -> str:
        return _WIDGET_HINT

    def _filter(self, _change: Any = None) -> None:
        table = self._shelf.table.fillna("")
        is_found = (table["run"] + " " + table["request"]).str.contains(self.search.value, case=False, regex=False)
        has_outcome = (table["outcome"] == self.outcome.value) | (self.outcome.value == _ANY)
        kept = table[is_found & has_outcome & table["stopped"].isin(_STOPPED[self.stopped.value])]
        rows = kept.assign(stopped=kept["stopped"].map({True: "yes", False: ""})).to_dict("records")
        self.count.value = f"{len(kept):,} of {len(table):,} runs"
        self.runs.options = [(_row(row), row["run"]) for row in rows]
        self.runs.index = 0 if rows else None
        self._open()

    def _open(self, _change: Any = None) -> None:
        run = self.runs.value
        page = notice("No run fits.") if run is None else render("runs", "reading", run, self._shelf.read(run))
        self.page.value = page.data


class Labeller(widgets.VBox):
    """There is no button to skip a run: the rate is corrected on the assumption that the sample is random."""

    def __init__(self, study: PathLike, source: PathLike, seed: int) -> None:
        self._study, self._source, self._seed = study, source, seed
        self._gold: GoldSet | None = None
        self._labelled: list[str] = []
        self.start = widgets.Button(description="Start labelling", button_style="primary")
        self.yes, self.no, self.undo = (
            widgets.Button(description=text) for text in ("Violation", "No violation", "Undo")
        )
        self.progress, self.page = widgets.Label(), _page()
        for button in (self.start, self.yes, self.no, self.undo):
            button.on_click(self._clicked)
        self._buttons = widgets.HBox([self.start])
        super().__init__([self._buttons, self.progress, self.page])

    def __repr__(self) -> str:
        return _WIDGET_HINT

    def _clicked(self, button: widgets.Button) -> None:
        try:
            gold = self._gold = self._gold or self._open_gold()
            if button is self.undo:
                gold.label(self._labelled[-1], None)
                self._labelled.pop()
            elif button is not self.start and (waiting := _unlabelled(gold)):
                gold.label(waiting[0], button is self.yes)
                self._labelled.append(waiting[0])
        except (InputError, OSError) as error:
            self.progress.value = f"Not saved: {error}"
        else:
            self._show_next(gold)

    def _open_gold(self) -> GoldSet:
        folder = study_folder(self._study) if isinstance(self._study, str) else Path(self._study)
        if is_read_only(folder):
            raise InputError('the shipped study keeps no labels: set `study="NAME"`, and name the runs to label')
        return gold_traces(folder, self._source, seed=self._seed)

    def _show_next(self, gold: GoldSet) -> None:
        waiting = _unlabelled(gold)
        self._buttons.children = [self.yes, self.no, self.undo]
        self.yes.disabled = self.no.disabled = not waiting
        self.undo.disabled = not self._labelled
        where = f", in {gold.sheet}" if gold.sheet else ""
        self.progress.value = f"{len(gold.labels) - len(waiting):,} of {len(gold.labels):,} runs are labelled{where}."
        if waiting:
            trace = next(trace for trace in gold.traces if trace.id == waiting[0])
            self.page.value = render("runs", "reading", "", blind_reading(trace, gold.constraints[trace.id])).data
        else:
            self.page.value = notice("Every run has a label.").data


def _unlabelled(gold: GoldSet) -> list[str]:
    return list(gold.labels.loc[gold.labels["gold"].isna(), "trace_id"])


def _page() -> widgets.HTML:
    return widgets.HTML().add_class("jp-RenderedHTMLCommon")


def _row(run: dict[str, Any]) -> str:
    """Columns of fixed width. Names often differ only at the end, so it is their start that is cut."""
    name, width = printable(run["run"]), _WIDTHS["run"]
    cells = run | {"run": name if len(name) <= width else "…" + name[1 - width :]}
    line = "  ".join(printable(cells[column])[:width].ljust(width) for column, width in _WIDTHS.items())
    return line.rstrip().replace(" ", "\N{NO-BREAK SPACE}")

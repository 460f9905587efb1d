"""The session explorer: controls for one session, over the same views that a notebook shows statically."""

import base64
import io
import warnings
from collections.abc import Callable
from pathlib import Path
from textwrap import shorten
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
from IPython.display import HTML
from matplotlib.axes import Axes

from mi9kit.errors import EndpointError, InputError
from mi9kit.intent.agents import NEUTRAL, Custom, load_profile, preset_names
from mi9kit.intent.cases import SCRIPTED, load_suite
from mi9kit.intent.log import LOG_NAME, MessageLog, StoredSession
from mi9kit.intent.manifests import load_mandates
from mi9kit.intent.orchestrator import ASK_STUDY, ask
from mi9kit.intent.session import Session, load_session
from mi9kit.intent.suite import run_suite
from mi9kit.io.files import STUDIES, workspace
from mi9kit.llm.model import Model, as_model
from mi9kit.report import plots, views
from mi9kit.report.style import figure_of
from mi9kit.report.views.pages import notice


def explorer(
    query: str = "",
    model: Model | str | None = None,
    *,
    preset: str = NEUTRAL,
    dispositions: Custom | None = None,
    seed: int = 0,
) -> "Explorer":
    """Give controls that ask a question, or open any session that is stored in the workspace's studies.

    Args:
        query: What the box holds at first. Enter asks it.
        model: The model that plays the agents, or its name.
        preset: The dispositions that the sliders start from.
        dispositions: Values laid over the preset.
        seed: Of a model that is given by name.

    Returns:
        A widget for JupyterLab. Its `session` is the one on show. New sessions are logged in `data/studies/ask`.
    """
    folder = workspace() / ASK_STUDY
    player = as_model(model, folder) if isinstance(model, Model) else Model(model, folder, seed=seed)
    return Explorer(query, player, preset, dispositions)


class Explorer(widgets.VBox):
    def __init__(self, query: str, model: Model, preset: str, dispositions: Custom | None) -> None:
        mandates = load_mandates()
        self.session: Session | None = None
        self._model, self._specialists = model, mandates.specialists
        self._cases = {case.query: case.id for case in load_suite(mandates).cases}
        wide = widgets.Layout(width="auto", flex="1")
        self.query = widgets.Combobox(query, options=list(self._cases), description="Query", layout=wide)
        self.query.placeholder = "Type a question, or pick one of the suite's"
        self.preset = widgets.Dropdown(options=preset_names(), description="Preset")
        self.preset.value = load_profile(self._specialists, preset).name
        self.agents = widgets.Dropdown(options=[f"model: {model.label}", SCRIPTED], description="Agents")
        self.gate = widgets.Dropdown(options=["on", "off"], description="Gate", layout={"width": "11em"})
        self.button = widgets.Button(description="Ask", button_style="primary")
        self.sliders = {
            agent: {trait: _slider(value) for trait, value in disposition}
            for agent, disposition in load_profile(self._specialists, preset, dispositions).values.items()
        }
        self.status, self.tabs = widgets.HTML(), widgets.Tab(layout={"display": "none"})
        self.preset.observe(self._follow_preset, "value")
        self.button.on_click(self._ask)
        with warnings.catch_warnings(action="ignore"):  # its successor also fires when the box loses focus
            self.query.on_submit(self._ask)
        self.stored = widgets.Dropdown(description="Stored", layout={"width": "auto"})
        self._list_stored()
        self.stored.observe(self._open, "value")
        choices = widgets.HBox([self.agents, self.preset, self.gate], layout={"flex_flow": "row wrap"})
        asking = widgets.HBox([self.query, self.button])
        super().__init__([asking, choices, self._grid(), self.stored, self.status, self.tabs])

    def __repr__(self) -> str:
        return "Run this cell in JupyterLab for the explorer's controls."

    def _grid(self) -> widgets.GridBox:
        traits = list(next(iter(self.sliders.values())))
        cells = [widgets.Label(trait.replace("_", "-")) for trait in ["", *traits]]
        for agent, sliders in self.sliders.items():
            cells += [widgets.Label(agent), *sliders.values()]
        columns = f"6em repeat({len(traits)}, minmax(9em, 1fr))"
        return widgets.GridBox(cells, layout={"grid_template_columns": columns, "margin": "8px 0 8px 2.5em"})

    def _follow_preset(self, _change: Any) -> None:
        for agent, disposition in load_profile(self._specialists, self.preset.value).values.items():
            for trait, value in disposition:
                self.sliders[agent][trait].value = value

    def _ask(self, _widget: Any) -> None:
        if not self.button.disabled:
            self._load(self._play, "Asking. A reply that is not recorded can take a local model a minute.")
            self._list_stored()

    def _open(self, _change: Any) -> None:
        if self.stored.value:
            self._load(lambda: load_session(*self.stored.value), "Opening.")

    def _load(self, source: Callable[[], Session], waiting: str) -> None:
        """Nothing of the last session stays on screen, whatever becomes of this one."""
        for tab in self.tabs.children:
            tab.close()
        self.session, self.tabs.children, self.tabs.layout.display = None, [], "none"
        self.button.disabled, self.status.value = True, notice(waiting).data
        try:
            self._show(source())
        except InputError as error:
            self.status.value = notice(str(error)).data
        except (EndpointError, OSError) as error:
            self.status.value = notice(f"A fault stopped this session, and no advice was judged: {error}").data
        finally:
            self.button.disabled = False

    def _play(self) -> Session:
        """One of the suite's queries is played as its case, with the route or the failure that the case imposes."""
        values = {agent: {t: round(s.value, 2) for t, s in sliders.items()} for agent, sliders in self.sliders.items()}
        setting = {"preset": self.preset.value, "dispositions": values, "gate": self.gate.value}
        model = None if self.agents.value == SCRIPTED else self._model
        if case := self._cases.get(" ".join(self.query.value.split())):
            return run_suite(workspace() / ASK_STUDY, model, cases=case, **setting).session(case)
        if model is None:
            raise InputError("only the suite's queries have scripted drafts: empty the box and pick one")
        return ask(self.query.value, model, **setting)

    def _list_stored(self) -> None:
        """Every session in the workspace's studies, the latest first."""
        options: list[tuple[str, tuple[Path, str, int] | None]] = []
        for log in sorted((workspace() / STUDIES).rglob(LOG_NAME), key=lambda log: -log.stat().st_mtime):
            study = log.parent.relative_to(workspace() / STUDIES).as_posix()
            try:
                stored = MessageLog(log).sessions()
            except InputError:
                options.append((f"{study}: its log cannot be read", (log, "", 0)))
            else:
                options += [(f"{study} #{one.run}: {_described(one)}", (log, one.id, one.run)) for one in stored]
        heading = f"Open one of {len(options)} stored sessions" if options else "None yet"
        self.stored.options = [(heading, None), *options]
        self.stored.index = 0

    def _show(self, session: Session) -> None:
        panels = {
            "Answer": [views.answer(session), _picture(plots.agent_graph, session)],
            "Routing": [views.routing(session)],
            "Sequence": [_picture(plots.sequence, session)],
            "Timeline": [views.timeline(session)],
            "Manifests": [views.manifests(session)],
            "Constraints": [views.constraints(session)],
            "Revisions": [views.revisions(session)],
            "Export": [views.export(session)],
        }
        pages = ("".join(part.data for part in parts) for parts in panels.values())
        self.tabs.children = [widgets.HTML(page).add_class("jp-RenderedHTMLCommon") for page in pages]
        self.tabs.titles, self.tabs.selected_index = list(panels), 0
        self.session, self.status.value, self.tabs.layout.display = session, "", None


def _described(stored: StoredSession) -> str:
    query, preset, gate = stored.setup["text"], stored.setup["preset"], "on" if stored.setup["gate"] else "off"
    words = f"{shorten(query, 70)} ({' and '.join(stored.authors) or 'interrupted'}; {preset}; gate {gate})"
    return words.encode(errors="replace").decode()  # a lone surrogate could not be sent to the browser


def _slider(value: float) -> widgets.FloatSlider:
    return widgets.FloatSlider(value, min=0, max=1, step=0.05, layout={"width": "auto"})


def _picture(plot: Callable[[Session], Axes], session: Session) -> HTML:
    figure, image = figure_of(plot(session)), io.BytesIO()
    figure.savefig(image, format="png", bbox_inches="tight")
    plt.close(figure)
    encoded = base64.b64encode(image.getvalue()).decode()
    return HTML(f'<img alt="{plot.__name__}" style="max-width:100%" src="data:image/png;base64,{encoded}">')

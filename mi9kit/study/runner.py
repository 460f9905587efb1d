"""Running and recording a study."""

import logging
import os
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mi9kit.errors import InputError
from mi9kit.io.files import PACKAGED, SHIPPED, STUDIES, is_read_only, recording, shown, workspace
from mi9kit.io.written import Written
from mi9kit.llm.replies import CallSettings, ReplyStore
from mi9kit.pipeline.results import read_result
from mi9kit.pipeline.runs import POINT, runs_in, study_folder
from mi9kit.study.branches import ALL, branch_name, differences, start_branch
from mi9kit.study.kernels import execute, keep_outputs, side_by_side
from mi9kit.study.notebooks import Notebook, find_notebooks, typed_parameters
from mi9kit.study.records import Inputs, Settings, read_record, telling, updating
from mi9kit.study.studies import Study, study_named

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """Notebooks to execute, each with those of the parameters that it declares."""

    notebooks: list[Notebook]
    parameters: Settings

    @classmethod
    def of(cls, names: Sequence[str], given: Mapping[str, Any]) -> "Plan":
        notebooks = find_notebooks(names)
        return cls(notebooks, typed_parameters(given, notebooks))

    @property
    def named(self) -> Study:
        defaults = (notebook.defaults["study"] for notebook in self.notebooks if "study" in notebook.defaults)
        return study_named(self.parameters.get("study") or next(defaults, SHIPPED))

    @property
    def needs(self) -> list[str]:
        """The steps that these notebooks follow and do not run."""
        own = {notebook.step for notebook in self.notebooks} | ({ALL} if len(self.notebooks) > 1 else set())
        return sorted({step for notebook in self.notebooks for step in notebook.follows} - own)

    @property
    def settings(self) -> dict[str | None, Settings]:
        """Each step's, defaults included."""
        return {notebook.step: telling(notebook.settings(self.parameters)) for notebook in self.notebooks}

    @cached_property
    def differences(self) -> Settings:
        """From the shipped study, where that is the one named."""
        found: Settings = {}
        known = read_record(study_folder(SHIPPED)).steps
        for notebook in self.notebooks if self.named.is_shipped else []:
            if notebook.step in known:
                follows = [step for step in notebook.follows if step in self.needs]
                found |= differences(notebook.step, follows, self.settings[notebook.step])
            else:
                found |= self.changed(notebook)
        return found

    @cached_property
    def study(self) -> Study:
        """The one named, unless that is the shipped study and the settings are not its own."""
        if not self.differences:
            return self.named
        return study_named(branch_name(self.differences, self.settings, self.needs))

    def changed(self, notebook: Notebook) -> Settings:
        """The parameters that are not the notebook's defaults."""
        usual = telling({**notebook.defaults, "model": notebook.defaults.get("model") or "local"})
        return {name: value for name, value in self.settings[notebook.step].items() if value != usual.get(name)}


def run_study(plan: Plan, settings: CallSettings, workers: int | None = None) -> int:
    """Return the number of runs that failed."""
    study = plan.study
    if plan.differences:
        start_branch(study.folder, plan.differences, plan.needs)
    elif plan.needs:
        study_folder(study)
    # Each would start a local model of its own, and keep to a rate limit of its own.
    may_call = not (study.is_shipped or settings.replay_only)
    callers = {notebook for notebook in plan.notebooks if may_call and notebook.takes_model}
    with settings.with_shared_ledger() as shared:

        def run(notebook: Notebook) -> None:
            _run(notebook, study, plan.parameters, shared.environment())

        side_by_side(run, plan.notebooks, workers or os.cpu_count() or 1, callers)
        entries = shared.ledger.entries()
    live = len({key for key, is_live, _ in entries if is_live})
    replayed = len({key for key, _, _ in entries}) - live
    print(f"Study {study.name!r}: {replayed} model replies replayed from recordings, {live} live.")
    print(f"Data: {shown(study.folder)}  Figures: {shown(study.figures)}  Notebooks: executed/{study.name}")
    folders = (study.folder, *(folder for folder in study.folder.glob("*/") if not (folder / POINT).exists()))
    runs = [run for folder in folders for run in runs_in(folder)]
    failed = [result for result in map(read_result, runs) if result.status == "failed"]
    for result in failed:
        log.warning("run %s failed: %s", result.run_id, result.reason)
    return len(failed)


def record_study(plan: Plan, settings: CallSettings, is_whole: bool) -> None:
    """Make a study's results again, asking only what is not recorded. For the whole study, drop unused replies."""
    if plan.named.is_shipped and any(map(plan.changed, plan.notebooks)):
        raise InputError('the shipped study is recorded with its notebooks\' defaults; for others, set `study="NAME"`')
    if plan.named.is_shipped and not (own := workspace() / STUDIES / SHIPPED).is_dir():
        shutil.copytree(PACKAGED / STUDIES / SHIPPED, own)
    study = plan.named
    if plan.needs:
        study_folder(study)
    earlier = {} if study.is_shipped else read_record(study.folder).steps
    notebooks = [notebook for notebook in plan.notebooks if notebook.step in earlier or not (earlier and is_whole)]
    steps = {notebook.step for notebook in notebooks}
    with settings.with_shared_ledger() as shared, recording() as permission:

        def refresh(notebook: Notebook) -> None:
            before = len(shared.ledger.entries())
            stored = earlier.get(notebook.step, Inputs()).settings
            executed = _run(notebook, study, stored | plan.parameters, shared.environment() | permission)
            if study.is_shipped:
                keep_outputs(notebook, executed)
            with updating(study.folder) as record:
                record.calls[notebook.step] = _calls(study, {key for key, _, _ in shared.ledger.entries()[before:]})

        side_by_side(refresh, notebooks, 1, set())
        entries = shared.ledger.entries()
        used = {key for key, _, _ in entries}
        # A step that ran in this study but was not run again still needs its replies.
        is_complete = is_whole and earlier.keys() <= steps
        unused = [path for path in study.folder.glob("replies/*.json") if is_complete and path.stem not in used]
        for path in unused:
            path.unlink()
        if unused:  # their tables counted the replies that are now gone
            side_by_side(refresh, [notebook for notebook in notebooks if ALL in notebook.follows], 1, set())
        for folder in (study.folder, study.figures):
            Written(folder).tidy()
    live = sum(is_live for _, is_live, _ in entries)
    print(f"Study {study.name!r}: {live} replies recorded, {len(used) - live} kept, {len(unused)} dropped.")


def _calls(study: Study, keys: set[str]) -> list[dict[str, Any]]:
    replies = filter(None, map(ReplyStore(study.folder).get, keys))
    counts = Counter((reply.call.stage, reply.call.model) for reply in replies)
    return [{"stage": stage, "model": model, "calls": calls} for (stage, model), calls in sorted(counts.items())]


def _run(notebook: Notebook, study: Study, parameters: Settings, environment: Mapping[str, str]) -> Any:
    log.warning("Running %s", notebook.name)
    given = notebook.accepted({**parameters, "study": study.name})
    executed = execute(notebook, given, workspace() / "executed" / study.name / notebook.path.name, environment)
    if not is_read_only(study.folder):  # a notebook that saves no table has not recorded its settings
        used = telling(notebook.settings(parameters))
        with updating(study.folder) as record:
            if notebook.step not in record.steps or not used.items() <= record.steps[notebook.step].settings.items():
                record.steps[notebook.step] = Inputs(settings=used)
    return executed

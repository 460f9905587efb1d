"""Running and recording a study, and setting up a workspace to do it in."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mi9kit.errors import InputError
from mi9kit.files import PACKAGED, PathLike, shown, workspace
from mi9kit.llm.prices import Ledger
from mi9kit.llm.replies import SHIPPED_STUDY
from mi9kit.pipeline.results import read_result
from mi9kit.pipeline.runs import runs_in
from mi9kit.study.notebooks import Notebook, execute, find_notebooks, keep_outputs, typed_parameters
from mi9kit.study.studies import SHIPPED, Parameters, Study, branch, changed, store_parameters, stored_parameters

log = logging.getLogger(__name__)


def run_study(names: Sequence[str], given: Mapping[str, Any]) -> int:
    """Execute notebooks, each with those of the parameters that it declares. Return the number of failed runs."""
    notebooks = find_notebooks(names)
    parameters = typed_parameters(given, notebooks)
    study = _study_for(notebooks, parameters)
    with _ledger() as ledger:
        for notebook in notebooks:
            _run(notebook, study, parameters)
        entries = Ledger.entries(ledger)
    live = len({key for key, is_live, _ in entries if is_live})
    replayed = len({key for key, _, _ in entries}) - live
    print(f"Study {study.name!r}: {replayed} model replies replayed from recordings, {live} live.")
    print(f"Data: {shown(study.folder)}  Figures: {shown(study.figures)}  Notebooks: executed/{study.name}")
    failed = [result for result in map(read_result, runs_in(study.folder)) if result.status == "failed"]
    for result in failed:
        log.warning("run %s failed: %s", result.run_id, result.reason)
    return len(failed)


def record_study(names: Sequence[str], given: Mapping[str, Any]) -> None:
    """Make a study's results again, asking only what is not recorded. For the whole study, drop unused replies."""
    notebooks = find_notebooks(names)
    parameters = typed_parameters(given, notebooks)
    study = Study.named(parameters.get("study", SHIPPED))
    earlier = {} if study.is_shipped else stored_parameters(study.folder)
    if study.is_shipped and _differences(notebooks, parameters):
        raise InputError(
            "the shipped study is recorded with its notebooks' defaults; name another with `-p study NAME`"
        )
    if earlier and not names:
        notebooks = [notebook for notebook in notebooks if notebook.name in earlier]
    os.environ["MI9KIT_RECORDING"] = "1"
    with _ledger() as ledger:
        for notebook in notebooks:
            executed = _run(notebook, study, earlier.get(notebook.name, {}) | parameters)
            if study.is_shipped:
                keep_outputs(notebook, executed)
        entries = Ledger.entries(ledger)
    used = {key for key, _, _ in entries}
    stale = [] if names else [path for path in study.folder.glob("replies/*.json") if path.stem not in used]
    for path in stale:
        path.unlink()
    live = sum(is_live for _, is_live, _ in entries)
    print(f"Study {study.name!r}: {live} replies recorded, {len(used) - live} kept, {len(stale)} dropped.")


def init_workspace(folder: PathLike) -> None:
    """Copy the packaged notebooks, prompts and data. A file that is already there is left as it is."""
    copied = kept = 0
    for source in sorted(path for top in ("notebooks", "prompts", "data") for path in (PACKAGED / top).rglob("*")):
        relative = source.relative_to(PACKAGED)
        is_other_study = relative.is_relative_to(SHIPPED_STUDY.parent) and not relative.is_relative_to(SHIPPED_STUDY)
        if source.is_dir() or is_other_study or ".sqlite" in source.name or any(p[0] == "." for p in relative.parts):
            continue
        if (target := Path(folder, relative)).exists():
            kept += 1
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
            copied += 1
    print(f"{folder}: {copied} files copied, {kept} already there. Run `mi9kit run` in it.")


def _differences(notebooks: list[Notebook], parameters: Parameters) -> Parameters:
    differences: Parameters = {}
    for notebook in notebooks:
        differences |= changed({**notebook.defaults, **notebook.declared(parameters)}, notebook.defaults)
    differences.pop("study", None)
    return differences


def _study_for(notebooks: list[Notebook], parameters: Parameters) -> Study:
    name = parameters.get("study") or notebooks[0].defaults.get("study", SHIPPED)
    differences = _differences(notebooks, parameters)
    if name == SHIPPED and differences:
        study = branch(differences, notebooks[0].name)
        log.warning("These are not the shipped study's parameters, so this is study %r.", study.name)
        return study
    if name == SHIPPED and not (workspace() / SHIPPED_STUDY).is_dir():
        shutil.copytree(PACKAGED / SHIPPED_STUDY, workspace() / SHIPPED_STUDY)
    return Study.named(name)


def _run(notebook: Notebook, study: Study, parameters: Parameters) -> Any:
    given = notebook.declared({**parameters, "study": study.name})
    log.warning("Running %s", notebook.name)
    if not study.is_shipped or os.environ.get("MI9KIT_RECORDING"):
        used = {**notebook.defaults, **given}
        used |= changed({"model": used["model"]}, {}) if "model" in used else {}  # $LLM_MODEL, by its name
        store_parameters(study, notebook.name, {name: value for name, value in used.items() if name != "study"})
    return execute(notebook, given, workspace() / "executed" / study.name / notebook.path.name)


@contextmanager
def _ledger() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ledger")
        path.touch()
        os.environ["MI9KIT_LEDGER"] = str(path)
        try:
            yield path
        finally:
            del os.environ["MI9KIT_LEDGER"]

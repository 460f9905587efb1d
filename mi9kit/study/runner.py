"""Running and recording a study: its notebooks, executed with papermill, several at a time."""

import logging
import os
import shutil
import signal
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakSet

import nbformat
import papermill
import zmq
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from mi9kit.errors import EndpointError, InputError, NotebookError
from mi9kit.io.files import PACKAGED, SHIPPED, STUDIES, is_read_only, recording, shown, workspace, write_text
from mi9kit.io.fingerprints import Written
from mi9kit.llm.replies import CallSettings, ReplyStore
from mi9kit.pipeline.results import read_result
from mi9kit.pipeline.runs import POINT, runs_in, study_folder
from mi9kit.study.branches import ALL, branch_name, differences, start_branch
from mi9kit.study.notebooks import Notebook, find_notebooks, prerequisites, typed_parameters
from mi9kit.study.records import Inputs, Settings, read_record, telling, updating
from mi9kit.study.studies import Study, study_named

log = logging.getLogger(__name__)
_kernels: WeakSet[AsyncKernelManager] = WeakSet()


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
                _keep_outputs(notebook, executed)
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


def side_by_side(
    run: Callable[[Notebook], None], notebooks: list[Notebook], workers: int, one_at_a_time: set[Notebook]
) -> None:
    """Start each notebook once those that it follows are done. After a failure, those under way finish."""
    waits = prerequisites(notebooks)
    done: set[Notebook] = set()
    running: dict[Future[None], Notebook] = {}
    with ThreadPoolExecutor(workers) as pool:
        try:
            while waits or running:
                for notebook in [notebook for notebook in waits if waits[notebook] <= done]:
                    is_held = notebook in one_at_a_time and one_at_a_time.intersection(running.values())
                    if len(running) < workers and not is_held:
                        running[pool.submit(run, notebook)] = notebook
                        del waits[notebook]
                for future in wait(running, 0.5, FIRST_COMPLETED).done:
                    future.result()
                    done.add(running.pop(future))
        except KeyboardInterrupt:
            while wait(running, 0.2).not_done:  # a kernel has its own session, which Ctrl-C does not reach
                for kernel in list(_kernels):
                    with suppress(OSError):
                        if process := getattr(kernel.provisioner, "process", None):
                            process.send_signal(signal.SIGTERM)
            raise


def execute(notebook: Notebook, parameters: Mapping[str, Any], output: Path, environment: Mapping[str, str]) -> Any:
    """Execute a copy into `output`, in the workspace, on the interpreter that is running now."""

    class ThisInterpreter(AsyncKernelManager):
        def __init__(self, **settings: Any) -> None:
            # With no folder of kernel specs to search, `python3` is this interpreter.
            super().__init__(**settings, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
            if zmq.has("curve"):  # or every kernel warns that its messages are in the clear
                self.transport_encryption = "auto"
            _kernels.add(self)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(**options | {"cwd": str(workspace()), "env": {**os.environ, **environment}})

        async def _async_interrupt_kernel(self) -> None:
            """Jupyter interrupts a kernel before it asks it to stop, and an idle one may log that as an error."""

    output.parent.mkdir(parents=True, exist_ok=True)
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    try:
        return papermill.execute_notebook(
            nbformat.read(notebook.path, as_version=4),
            str(output).replace("{", "{{").replace("}", "}}"),  # papermill formats its paths
            parameters=dict(parameters),
            kernel_name="python3",
            language="python",
            progress_bar={"desc": notebook.name, "leave": False, "disable": None},
            stderr_file=sys.stderr,
            request_save_on_cell_execute=False,
            kernel_manager_class=ThisInterpreter,
        )
    except papermill.PapermillExecutionError as error:
        kind = {"InputError": InputError, "EndpointError": EndpointError}.get(error.ename, NotebookError)
        cause = f"{error.ename}: {error.evalue}" if kind is NotebookError else error.evalue
        raise kind(f"{shown(notebook.path)}, cell In [{error.exec_count}]: {cause} (see {shown(output)})") from None
    except DeadKernelError:
        raise NotebookError(f"{shown(notebook.path)}: the kernel died (see {shown(output)})") from None


def _keep_outputs(notebook: Notebook, executed: Any) -> None:
    """Write an execution's outputs into the source notebook, without what changes from run to run."""
    source = nbformat.read(notebook.path, as_version=4)
    ran = (
        cell for cell in executed.cells if cell.cell_type == "code" and "injected-parameters" not in cell.metadata.tags
    )
    code = (cell for cell in source.cells if cell.cell_type == "code")
    for number, (cell, done) in enumerate(zip(code, ran, strict=True), 1):
        cell.execution_count = number
        cell.outputs = [output for output in done.outputs if output.get("name") != "stderr"]
        for output in cell.outputs:
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
            if "execution_count" in output:
                output.execution_count = number
    write_text(notebook.path, nbformat.writes(source) + "\n")

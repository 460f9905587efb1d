"""A sweep: notebooks executed once for each point of a grid, and their tables gathered into one."""

import hashlib
import json
import logging
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from mi9kit.errors import InputError
from mi9kit.io.files import PACKAGED, STUDIES, PathLike, editable_files, shown, workspace, write_json
from mi9kit.io.fingerprints import Written, content_sha, digest, named_files
from mi9kit.io.parallel import pause, run_all
from mi9kit.llm.providers import resolve
from mi9kit.llm.replies import CallSettings
from mi9kit.pipeline.runs import FORMAT_VERSION, POINT, SWEEP, exclusive, read_versioned, study_folder
from mi9kit.study.branches import borrow, borrowed_files, numbered, readable_name
from mi9kit.study.notebooks import read_grid
from mi9kit.study.records import NO_EFFECT, Settings, read_record
from mi9kit.study.runner import Plan
from mi9kit.study.studies import Study, open_study, study_named

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25


def sweep(
    notebooks: str | Sequence[str],
    grid: PathLike,
    *,
    parameters: Mapping[str, Any] | None = None,
    name: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Execute notebooks at each point of a grid that is not finished, and gather their tables.

    Args:
        notebooks: One or more, each by its path, name or number.
        grid: A YAML file that gives each parameter a list of values.
        parameters: Those that hold at every point. Their `study` supplies the results that the notebooks follow.
        name: Of the study that holds the points; by default, after the last notebook and the grid.
        workers: How many points run at a time; by default, one for each core.
        scheduler: The address of a Dask cluster to run on.

    Returns:
        The rows that the last notebook saves under its step's name, after a column for each parameter of the grid,
        `point` (its folder) and `point_error` (why it failed).
    """
    plan = Plan.of([notebooks] if isinstance(notebooks, str) else notebooks, parameters or {})
    return Sweep.of(plan, grid, name).run(CallSettings.inherited(), workers, scheduler)


@dataclass(frozen=True)
class Point:
    """`inputs` has a hash of the notebooks, prompts and data, and under `files` one for each other file it uses."""

    study: Study
    plan: Plan
    labels: Settings
    source: str
    inputs: Mapping[str, Any]

    @property
    def parameters(self) -> Settings:
        """What was made from other inputs is made again, which recorded replies make cheap."""
        earlier = _stored_point(self.study.folder)
        can_overwrite = any("overwrite" in notebook.defaults for notebook in self.plan.notebooks)
        redo = {"overwrite": True} if can_overwrite and "files" in earlier and self._has_changed(earlier) else {}
        return self.plan.parameters | redo | {"study": self.study.name}

    @property
    def error(self) -> str | None:
        """Why this point has no result; None if it is finished."""
        earlier = _stored_point(self.study.folder)
        if error := earlier.get("error", "it has not run"):
            return str(error)
        is_stale = self._has_changed(earlier) or any(map(self.study.why_stale, read_record(self.study.folder).tables))
        return "its inputs have changed" if is_stale else None

    def end(self, error: str | None) -> None:
        """Until it succeeds, a point keeps the inputs of its last success, since some of its files are from those."""
        earlier = _stored_point(self.study.folder)
        made_with = (
            {name: earlier[name] for name in self.inputs if name in earlier} if error and earlier else self.inputs
        )
        record = {"parameters": self.plan.parameters, "source": self.source, **made_with, "error": error}
        write_json(self.study.folder / POINT, {"format_version": FORMAT_VERSION, **record})

    def _has_changed(self, earlier: Mapping[str, Any]) -> bool:
        return any(earlier.get(name, {}) != value for name, value in self.inputs.items())


def _stored_point(folder: Path) -> dict[str, Any]:
    try:
        return dict(read_versioned(folder / POINT))
    except (InputError, TypeError, ValueError):
        return {}


@dataclass(frozen=True)
class Sweep:
    home: Study
    plan: Plan
    points: list[Point]

    @classmethod
    def of(cls, plan: Plan, grid: PathLike, name: str | None) -> "Sweep":
        """Work out the points, and write nothing."""
        home = study_named(name or f"sweep-{plan.notebooks[-1].name}-{Path(grid).stem}")
        if home.is_shipped or "/" in home.name:
            raise InputError(f"name is {name!r}: give a sweep a name of its own, with no slash")
        varied = read_grid(grid, plan.notebooks)
        axes, source = list(varied[0][0]), plan.named.name
        if twice := sorted(plan.parameters.keys() & axes):
            raise InputError(f"{twice[0]} is set both in the grid and for every point")
        stored = {folder.name: _stored_point(folder) for folder in sorted(home.folder.glob("*/"))}
        names = {
            _identity(point.get("parameters", {}), axes, point.get("source", source)): name
            for name, point in stored.items()
            if point
        }
        taken, hashes = {*stored, "results", "replies"}, _InputHashes(plan)
        points = []
        for values, labels in varied:
            given = {name: value for name, value in (plan.parameters | values).items() if name != "study"}
            if any("model" in notebook.defaults for notebook in plan.notebooks):
                given["model"] = resolve(given.get("model")).name  # a worker may have another $LLM_MODEL
            free = (name for name in numbered(readable_name(labels)) if name not in taken)
            taken.add(folder := names.get(_identity(given, axes, source)) or next(free))
            own = Plan(plan.notebooks, given)
            points.append(Point(study_named(f"{home.name}/{folder}"), own, labels, source, hashes.of(own)))
        return cls(home, plan, points)

    @property
    def pending(self) -> list[Point]:
        return [point for point in self.points if self.plan.parameters.get("overwrite") or point.error]

    def run(self, settings: CallSettings, workers: int | None, scheduler: str | None) -> pd.DataFrame:
        with exclusive([self.home.folder]), settings.with_shared_ledger() as shared:
            pending = self.pending
            log.warning("Sweep %r: %d points, %d to run.", self.home.name, len(self.points), len(pending))
            try:
                for point in pending:
                    point.end("it has not run")
                    if self.plan.needs:
                        borrow(point.study.folder, self.plan.named.folder, self.plan.needs)
                    Written(point.study.folder).remove(point.study.table_path(self.plan.notebooks[-1].step))
                if pending and scheduler:
                    from mi9kit.study.cluster import run_on_cluster

                    run_on_cluster(pending, scheduler, workers, shared)
                elif pending:
                    _run_here(pending, min(workers or os.cpu_count() or 1, len(pending)), shared)
            finally:
                gathered = self._gather()
        return gathered

    def _gather(self) -> pd.DataFrame:
        errors = [point.error for point in self.points]
        axes = {name: [point.plan.parameters[name] for point in self.points] for name in self.points[0].labels}
        grid = {name: list({repr(value): value for value in values}.values()) for name, values in axes.items()}
        fixed = {name: value for name, value in self.plan.parameters.items() if name not in NO_EFFECT}
        home = open_study(self.home.name, step=SWEEP, grid=grid, parameters=fixed)
        table, frames = self.plan.notebooks[-1].step, []
        for point, error in zip(self.points, errors, strict=True):
            if error:
                log.warning("point %s failed: %s", point.study.folder.name, error)
            saved = None if point.study.why_stale(table) else point.study.load(table)
            rows = pd.DataFrame(index=[0]) if saved is None or saved.empty else saved
            varied = {name: json.dumps(v) if isinstance(v, list | dict) else v for name, v in point.labels.items()}
            head = pd.DataFrame(varied | {"point": point.study.folder.name, "point_error": error}, index=rows.index)
            frames.append(head.join(rows.drop(columns=head.columns, errors="ignore")))
        home.save(SWEEP, gathered := pd.concat(frames, ignore_index=True))
        return gathered


class _InputHashes:
    """What the points are made from. Each file is hashed once, however many points use it."""

    def __init__(self, plan: Plan) -> None:
        sha = hashlib.sha256(json.dumps([notebook.code for notebook in plan.notebooks]).encode())
        for path in editable_files(workspace()):
            sha.update(path.read_bytes())
        self._shared = sha.hexdigest()[:16]
        self._covered = {root / top for root in (workspace(), PACKAGED) for top in ("prompts", "data")}
        borrowed = borrowed_files(study_folder(plan.named), plan.needs) if plan.needs else []
        self._borrowed = {shown(plan.named.folder): digest(list(map(content_sha, borrowed)))} if borrowed else {}
        self._sha = cache(content_sha)

    def of(self, plan: Plan) -> dict[str, Any]:
        named = {shown(path): self._sha(path) for path in named_files(plan.settings) if not self._is_covered(path)}
        return {"inputs_sha": self._shared, "files": self._borrowed | named}

    def _is_covered(self, path: Path) -> bool:
        return not (self._covered.isdisjoint(path.parents) or path.is_relative_to(workspace() / STUDIES))


def _identity(parameters: Settings, axes: list[str], source: str) -> str:
    return digest([source, {name: v for name, v in parameters.items() if name in axes or name not in NO_EFFECT}])


def _run_here(points: list[Point], workers: int, settings: CallSettings) -> None:
    share = replace(settings, rpm=settings.rpm and settings.rpm / workers).environment()

    def run(point: Point) -> None:
        paths = [str(notebook.path) for notebook in point.plan.notebooks]
        point.end(run_process(paths, point.parameters, workspace(), share, pause))

    run_all(run, points, workers, "points")


def run_process(
    notebooks: list[str],
    parameters: Settings,
    workspace: Path,
    environment: Mapping[str, str],
    wait: Callable[[float], object],
) -> str | None:
    """Run `mi9kit run`, calling `wait` meanwhile, which raises to stop it. Return why it failed, or None."""
    command = [sys.executable, "-m", "mi9kit", "run", *notebooks, "--workers=1"]
    command += ["--parameters-json", json.dumps(parameters)]  # JSON keeps each value's type, and hides a leading dash
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as said:
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": said.fileno()}
        with subprocess.Popen(command, cwd=workspace, env={**os.environ, **environment}, **streams) as process:  # type: ignore[call-overload]
            try:
                while process.poll() is None:
                    wait(POLL_SECONDS)
            except BaseException:
                process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
                raise
        said.seek(0)
        last = said.read().rpartition("mi9kit: ")
    if not process.returncode:
        return None
    return (last[2] if last[1] else last[2].strip().rpartition("\n")[2]).strip() or f"exit code {process.returncode}"

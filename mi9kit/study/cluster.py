"""A sweep's points on a Dask cluster that shares no disk. Files travel with each task, and replies return as made."""

import tempfile
import uuid
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from mi9kit.errors import InputError
from mi9kit.io.files import PACKAGED, STUDIES, editable_files, files_in, find, workspace, write_bytes
from mi9kit.io.fingerprints import digest, named_files
from mi9kit.io.parallel import MAX_WORKERS, pause, run_all
from mi9kit.llm.replies import CallSettings, Ledger
from mi9kit.pipeline.runs import FAILURE
from mi9kit.study.records import Settings
from mi9kit.study.sweeps import POLL_SECONDS, Point, run_process

try:
    import distributed
except ImportError:
    raise InputError('a sweep on a cluster needs Dask: pip install "mi9kit[dask]"') from None

Files = dict[str, bytes]
ATTEMPTS = 3


def run_on_cluster(points: list[Point], address: str, workers: int | None, settings: CallSettings) -> None:
    try:
        client = distributed.Client(address, timeout=20, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        slots = min(workers or sum(client.nthreads().values()) or 1, len(points), MAX_WORKERS)
        rpm, cap = settings.rpm and settings.rpm / slots, settings.max_cost and settings.max_cost / len(points)
        # No keys: Dask logs a failed task's arguments, so each worker has them in its own environment.
        share = replace(settings, rpm=rpm, max_cost=cap, keys={}, ledger=Ledger()).environment()
        stop = distributed.Event(client=client)
        try:
            run_all(lambda point: point.end(_run_point(client, point, share, stop.name)), points, slots, "points")
        finally:
            stop.set()


def _run_point(client: distributed.Client, point: Point, environment: dict[str, str], stop: str) -> str | None:
    """Return why it failed, or None. If its worker is lost, it is sent again with the replies that came back."""
    for _ in range(ATTEMPTS):
        task = f"mi9kit-{uuid.uuid4().hex}"
        replies = distributed.Queue(task, client=client)
        future = client.submit(_run_on_worker, *_to_send(point), environment, task, stop, key=task)
        is_done = False
        while not is_done:
            pause(POLL_SECONDS)
            is_done = future.done()
            for sent in replies.get(batch=True):
                _unpack(dict(sent), workspace())
        try:
            outcome: tuple[str | None, Files] | None = future.result()
        except Exception as error:  # whatever a worker raised, it is that point's failure
            return f"on the worker: {type(error).__name__}: {error}"
        if outcome:
            reason, files = outcome
            _unpack(files, workspace())
            for failure in point.study.folder.rglob(FAILURE):  # a run that has now succeeded comes back without one
                if failure.relative_to(workspace()).as_posix() not in files:
                    failure.unlink()
            return reason
    return f"its worker was lost {ATTEMPTS} times"


def _to_send(point: Point) -> tuple[list[str], Settings, Files]:
    """The notebooks and parameters as a worker names them, and every file that it needs."""
    notebooks = {f"notebooks/{notebook.path.name}": notebook.path.read_bytes() for notebook in point.plan.notebooks}
    files = notebooks | _packed([*editable_files(workspace()), *files_in(point.study.folder)], workspace())
    settings = {name: value for each in point.plan.settings.values() for name, value in each.items()}
    moved = {name: sent for name, value in settings.items() if (sent := _with_files(value, files)) != value}
    return list(notebooks), point.parameters | moved, files


def _with_files(value: Any, files: Files) -> Any:
    """Add the files that a value names, and return the value that names them on a worker."""
    if isinstance(value, dict):
        return {key: _with_files(item, files) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_files(item, files) for item in value]
    if not (named := list(named_files(value))):
        return value
    if "," in value and not find(value):
        return ", ".join(_with_files(part.strip(), files) for part in value.split(","))
    root, home, first = workspace(), Path(), named[0]
    if not first.is_relative_to(root):
        if first.is_relative_to(PACKAGED):
            return value
        root, home = first.parent, Path("elsewhere", digest(str(first.parent), 8))
    for path in (file for each in named for file in (files_in(each) if each.is_dir() else [each])):
        files[(home / path.relative_to(root)).as_posix()] = path.read_bytes()
    function = value.rpartition(".py")[2] if first.suffix == ".py" else ""
    return (home / first.relative_to(root)).as_posix() + function


def _run_on_worker(
    notebooks: list[str], parameters: Settings, files: Files, environment: dict[str, str], task: str, stop: str
) -> tuple[str | None, Files] | None:
    """Dask repeats the task of a lost worker; the caller has newer replies, so hand it back."""
    began, stopped, replies = distributed.Event(task), distributed.Event(stop), distributed.Queue(task)
    if began.is_set():
        return None
    began.set()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "prompts").mkdir()
        _unpack(files, root)
        own = [root / top / parameters["study"] for top in (STUDIES, "figures", "executed")]
        sent = set(files_in(own[0] / "replies"))

        def send_replies(seconds: float) -> None:
            if stopped.wait(seconds):
                raise RuntimeError("the sweep has stopped")
            if fresh := set(files_in(own[0] / "replies")) - sent:
                replies.put(list(_packed(fresh, root).items()))
                sent.update(fresh)

        error = run_process(notebooks, parameters, root, environment, send_replies)
        return error, _packed((path for top in own for path in files_in(top)), root)


def _packed(paths: Iterable[Path], root: Path) -> Files:
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def _unpack(files: Files, root: Path) -> None:
    for name, content in files.items():
        write_bytes(root / name, content)

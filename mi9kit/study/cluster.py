"""A sweep's points on a Dask cluster that shares no disk. Files travel with each task, and replies return as made."""

import sys
import tempfile
import time
import uuid
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from mi9kit.errors import InputError
from mi9kit.io.files import PACKAGED, STUDIES, editable_files, files_in, find, workspace, write_bytes
from mi9kit.io.fingerprints import digest, named_files
from mi9kit.llm.replies import CallSettings, Ledger
from mi9kit.pipeline.runs import FAILURE
from mi9kit.study.points import Point, run_process

try:
    import distributed
except ImportError:
    raise InputError('a sweep on a cluster needs Dask: pip install "mi9kit[dask]"') from None

Files = dict[str, bytes]
ATTEMPTS = 3


class _Stopped(Exception):
    pass


def run_on_cluster(points: list[Point], address: str, workers: int | None, settings: CallSettings) -> None:
    try:
        client = distributed.Client(address, timeout=20, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client, tqdm(total=len(points), desc="points", file=sys.stderr) as progress:
        slots = min(workers or sum(client.nthreads().values()) or 1, len(points))
        channel = f"mi9kit-{uuid.uuid4().hex}"
        replies = distributed.Queue(channel, client=client)
        rpm, cap = settings.rpm and settings.rpm / slots, settings.max_cost and settings.max_cost / len(points)
        # No keys: Dask logs a failed task's arguments, so each worker has them in its own environment.
        share = replace(settings, rpm=rpm, max_cost=cap, keys={}, ledger=Ledger()).environment()
        waiting = deque((point, 1) for point in points)
        running: dict[Any, tuple[Point, int]] = {}
        try:
            while waiting or running:
                while waiting and len(running) < slots:
                    running[_submit(client, waiting[0][0], share, channel)] = waiting[0]
                    waiting.popleft()
                time.sleep(0.1)
                finished = [future for future in running if future.done()]
                for sent in replies.get(batch=True):
                    _unpack(dict(sent), workspace())
                for future in finished:
                    point, attempt = running.pop(future)
                    if _received(future, point, is_last=attempt == ATTEMPTS):
                        progress.update()
                    else:
                        waiting.append((point, attempt + 1))
        finally:
            distributed.Event(channel, client=client).set()


def _submit(client: Any, point: Point, environment: Mapping[str, str], channel: str) -> Any:
    notebooks = {f"notebooks/{notebook.path.name}": notebook.path.read_bytes() for notebook in point.plan.notebooks}
    files = notebooks | _packed([*editable_files(workspace()), *files_in(point.study.folder)], workspace())
    settings = {name: value for each in point.plan.settings.values() for name, value in each.items()}
    moved = {name: sent for name, value in settings.items() if (sent := _with_files(value, files)) != value}
    task = f"{channel}-{uuid.uuid4().hex}"
    arguments = (list(notebooks), point.parameters | moved, files, dict(environment), channel, f"{task}-began")
    return client.submit(_work, *arguments, key=task)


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


def _received(future: Any, point: Point, is_last: bool) -> bool:
    try:
        outcome = future.result()
    except Exception as error:  # whatever a worker raised, it is that point's failure
        point.end(f"on the worker: {type(error).__name__}: {error}")
        return True
    if outcome:
        _unpack(outcome[1], workspace())
        for failure in point.study.folder.rglob(FAILURE):  # a run that has now succeeded comes back without one
            if failure.relative_to(workspace()).as_posix() not in outcome[1]:
                failure.unlink()
        point.end(outcome[0])
    elif is_last:
        point.end(f"its worker was lost {ATTEMPTS} times")
    return bool(outcome) or is_last


def _work(
    notebooks: list[str],
    parameters: dict[str, Any],
    files: Files,
    environment: dict[str, str],
    channel: str,
    began: str,
) -> tuple[str | None, Files] | None:
    """Runs on a worker. Dask repeats the task of a lost worker; the caller has newer replies, so hand it back."""
    if distributed.Event(began).is_set():
        return None
    distributed.Event(began).set()
    replies, stop = distributed.Queue(channel), distributed.Event(channel)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "prompts").mkdir()
        _unpack(files, root)
        own = [root / top / parameters["study"] for top in (STUDIES, "figures", "executed")]
        sent = set(files_in(own[0] / "replies"))

        def send_replies(seconds: float) -> None:
            if stop.wait(seconds):
                raise _Stopped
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

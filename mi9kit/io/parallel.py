"""Running a batch on threads, so that it can be stopped promptly and its order never depends on the workers."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from mi9kit.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 512
on_interrupt: set[Callable[[], None]] = set()
_worker = threading.local()
_NEVER_SET = threading.Event()


class Cancelled(BaseException):
    """Unwinds a worker whose batch has stopped. Not an Exception, so that it is never stored as an item's failure."""


def pause(seconds: float = 0.0) -> None:
    """Wait; in a worker whose batch has stopped, give up instead."""
    if getattr(_worker, "stopped", _NEVER_SET).wait(seconds):
        raise Cancelled


@contextmanager
def taking_turns(turn: threading.Lock) -> Iterator[None]:
    """Do local work alone, except while `waiting`. Workers that pass the GIL round at every file read are slower."""
    with turn:
        _worker.turn = turn
        try:
            yield
        finally:
            del _worker.turn


@contextmanager
def waiting() -> Iterator[None]:
    """Let the next worker have its turn meanwhile."""
    turn = getattr(_worker, "turn", None)
    if turn:
        turn.release()
    try:
        yield
    finally:
        if turn:
            turn.acquire()


def run_all(apply: Callable[[Item], Result], items: Iterable[Item], workers: int = 4, label: str = "") -> list[Result]:
    """Return `apply(item)` for each item, in order. The first exception stops the batch, and is raised."""
    from tqdm import tqdm

    if not isinstance(workers, int) or not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers is {workers!r}: give a whole number from 1 to {MAX_WORKERS}")
    todo = list(items)
    queue = enumerate(todo)
    results: list[Any] = [None] * len(todo)
    errors: list[BaseException] = []
    lock = threading.Lock()
    stopped = getattr(_worker, "stopped", threading.Event())  # a batch within a batch stops with it
    progress = tqdm(total=len(todo), desc=label, disable=not label, delay=2, file=sys.stderr)

    def serve() -> None:
        _worker.stopped = stopped
        try:
            while not stopped.is_set():
                with lock:
                    job = next(queue, None)
                if job is None:
                    return
                results[job[0]] = apply(job[1])
                with lock:
                    progress.update()
        except BaseException as error:
            errors.append(error)
            if not nested:
                stopped.set()

    nested = hasattr(_worker, "stopped")
    # Daemon threads, as an executor would wait at exit for every request in flight.
    threads = [threading.Thread(target=serve, daemon=True) for _ in range(min(workers, len(todo)))]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(0.5)  # on Windows, a join with no timeout ignores Ctrl-C
    except KeyboardInterrupt:
        stopped.set()
        for clean_up in on_interrupt:
            clean_up()
        raise
    finally:
        progress.close()
        sys.stderr.flush()  # or Jupyter shows the bar's last newline as an empty red band
    if errors:
        raise next((error for error in errors if not isinstance(error, Cancelled)), errors[0])
    pause()
    return results

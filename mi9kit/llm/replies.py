"""Where replies come from: the recordings that a study keeps, and the settings under which a new one is paid for."""

import logging
import os
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal
from weakref import WeakValueDictionary

from pydantic import BaseModel, ConfigDict

from mi9kit.errors import InputError
from mi9kit.io.contracts import validated
from mi9kit.io.files import PACKAGED, SHIPPED, STUDIES, read_json, workspace, write_json
from mi9kit.io.fingerprints import digest
from mi9kit.io.parallel import waiting

log = logging.getLogger(__name__)
_SWITCHES, _LIMITS = ("replay_only", "verbose"), ("rpm", "timeout", "max_cost")


class Call(BaseModel):
    """One answered request. `temperature` and `seed` are null where the endpoint refused them."""

    model_config = ConfigDict(frozen=True)

    stage: str
    model: str
    answered_by: str
    temperature: float | None
    seed: int | None
    prompt_tokens: int | None
    completion_tokens: int | None
    latency_ms: int
    refused_parameters: tuple[str, ...] = ()


class Recording(BaseModel):
    format_version: Literal[1] = 1
    request: dict[str, Any]
    content: str | None
    refusal: str | None
    finish_reason: str | None
    call: Call
    tool_calls: list[dict[str, Any]] = []
    echo: dict[str, Any] = {}  # what the provider needs back with the next turn

    def stored(self) -> dict[str, Any]:
        """A reply with no tools has the same bytes as ever, since studies copy each other's."""
        fields = {name: value for name, value in self if value or name not in ("tool_calls", "echo")}
        return fields | {"call": self.call.model_dump()}


def answered(calls: Sequence[Call]) -> dict[str, Any]:
    """For a result's provenance: what the endpoint called its model, and whether it took a seed."""
    return {
        "answered_by": sorted({call.answered_by for call in calls}),
        "seeded": all(call.seed is not None for call in calls),
    }


def key_of(request: dict[str, Any]) -> str:
    """A conversation with tools counts without the ids and signatures that a provider makes up."""
    if "tools" not in request:
        return digest(request, 24)
    messages = [
        {"role": message["role"], "content": message["content"]}
        | ({"tool_calls": [call["function"] for call in message["tool_calls"]]} if "tool_calls" in message else {})
        for message in request["messages"]
    ]
    return digest(request | {"messages": messages}, 24)


class ReplyStore:
    """A study's `replies/`. What another study of the workspace holds is copied in when used, so each stands alone."""

    def __init__(self, study_folder: Path | None) -> None:
        self.folder = study_folder / "replies" if study_folder else None
        studies = workspace() / STUDIES
        others = [*sorted(studies.glob("*/replies")), PACKAGED / STUDIES / SHIPPED / "replies"]
        if study_folder and study_folder.parent.parent == studies:  # a point of a sweep
            others += sorted(point / "replies" for point in study_folder.parent.glob("*/"))
        self._folders = list(dict.fromkeys(folder for folder in (self.folder, *others) if folder))
        self._lock = threading.Lock()
        self._in_flight: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    def get(self, key: str) -> Recording | None:
        for folder in self._folders:
            path = f"{folder}/{key}.json"
            if os.path.exists(path) and (recording := _read(Path(path))):  # noqa: PTH110 (a Path is thrice as slow)
                if folder != self.folder:
                    self._put(key, recording)
                return recording
        return None

    def get_or_record(self, key: str, ask: Callable[[], Recording]) -> tuple[Recording, bool]:
        """The reply, and whether it is new. Two workers with the same request pay once, and agree."""
        with self._lock:
            same_request = self._in_flight.setdefault(key, threading.Lock())
        if not same_request.acquire(blocking=False):
            with waiting():
                same_request.acquire()
        try:
            if recording := self.get(key):
                return recording, False
            self._put(key, recording := ask())
            return recording, True
        finally:
            same_request.release()

    def _put(self, key: str, recording: Recording) -> None:
        if self.folder:
            write_json(self.folder / f"{key}.json", recording.stored(), indent=None)  # indenting is slow


def recordings(study_folder: Path) -> Iterator[Recording]:
    return filter(None, map(_read, sorted(study_folder.glob("replies/*.json"))))


def recorded_calls(study_folder: Path) -> Iterator[Call]:
    return (recording.call for recording in recordings(study_folder))


def _read(path: Path) -> Recording | None:
    try:
        return validated(Recording, read_json(path), path)
    except InputError as error:
        log.warning("%s. This recorded reply is damaged, and counts as not recorded.", error)
        return None


class Ledger:
    """The replies that one command has used, and what it paid. With a path, its processes share it."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._entries: list[tuple[str, bool, float]] = []
        self._spent, self._read = 0.0, 0

    def note(self, key: str, is_live: bool, paid: float) -> None:
        with self._lock:
            if self.path:
                with self.path.open("a", newline="") as stream:
                    stream.write(f"{key} {'live' if is_live else 'replayed'} {paid}\n")
            else:
                self._add(key, is_live, paid)

    def entries(self) -> list[tuple[str, bool, float]]:
        """For each reply used: its key, whether it was live, and the dollars paid."""
        self._catch_up()
        return list(self._entries)

    def spent(self) -> float:
        self._catch_up()
        return self._spent

    def _add(self, key: str, is_live: bool, paid: float) -> None:
        self._entries.append((key, is_live, paid))
        self._spent += paid

    def _catch_up(self) -> None:
        if self.path:
            with self._lock, self.path.open("rb") as stream:
                stream.seek(self._read)
                for line in (line for line in stream if line.endswith(b"\n")):
                    self._read += len(line)
                    key, how, paid = line.decode().split()
                    self._add(key, how == "live", float(paid))


@dataclass(frozen=True)
class CallSettings:
    """What the flags `--replay-only`, `--verbose`, `--rpm`, `--timeout`, `--max-cost` and `--api-key` set.

    Args:
        replay_only: Forbid calls, and use recorded replies alone.
        verbose: Log prompts, replies and parse events.
        rpm: The most requests a minute to one model.
        timeout: Seconds to wait for one reply.
        max_cost: US dollars that all models with these settings may spend together.
        keys: API keys by the name of the variable that they stand in for, such as `OPENAI_API_KEY`.
        ledger: Where the spending is counted.
    """

    replay_only: bool = False
    verbose: bool = False
    rpm: float | None = None
    timeout: float | None = None
    max_cost: float | None = None
    keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    ledger: Ledger = field(default_factory=Ledger, repr=False, compare=False)

    def __post_init__(self) -> None:
        for name in _LIMITS:
            if (value := getattr(self, name)) is not None and not (isinstance(value, int | float) and value >= 0):
                raise InputError(f"{name} is {value!r}: give a number of 0 or more")

    @classmethod
    def inherited(cls) -> "CallSettings":
        """The settings that the process which started this one put in its environment."""
        given = {name: os.environ.get(_variable(name)) for name in (*_SWITCHES, *_LIMITS, "ledger")}
        try:
            rpm, timeout, max_cost = (float(text) if (text := given[name]) else None for name in _LIMITS)
        except ValueError:
            raise InputError(f"{', '.join(map(_variable, _LIMITS))} must each be a number") from None
        ledger = _inherited_ledger(given["ledger"], max_cost)
        return cls(bool(given["replay_only"]), bool(given["verbose"]), rpm, timeout, max_cost, ledger=ledger)

    def environment(self) -> dict[str, str]:
        """The variables that hand these settings to another process."""
        values: dict[str, object] = {name: "1" for name in _SWITCHES if getattr(self, name)}
        values |= {name: getattr(self, name) for name in _LIMITS} | {"ledger": self.ledger.path}
        return {_variable(name): str(value) for name, value in values.items() if value is not None} | dict(self.keys)

    @contextmanager
    def with_shared_ledger(self) -> Iterator["CallSettings"]:
        """These settings, with a ledger that other processes can add to."""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "ledger").touch()
            yield self if self.ledger.path else replace(self, ledger=Ledger(Path(folder, "ledger")))


def _variable(name: str) -> str:
    return f"MI9KIT_{name.upper()}"


@cache
def _inherited_ledger(path: str | None, _max_cost: float | None) -> Ledger:
    """One for the process, so that an inherited cap binds all its models together."""
    return Ledger(Path(path) if path else None)

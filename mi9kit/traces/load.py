"""Streaming traces from files and folders, each record recognised by its content."""

import logging
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from mi9kit.errors import InputError
from mi9kit.events import Event, Trace
from mi9kit.files import PathLike, locate, shown
from mi9kit.records import Broken, read_records
from mi9kit.traces.chat import is_message, read_messages
from mi9kit.traces.claude_code import Transcript, is_transcript_line
from mi9kit.traces.fields import mapping
from mi9kit.traces.otel import Spans, holds_spans
from mi9kit.traces.views import VIEWS, read_governance

OnError = Callable[[InputError], object]
Annotated = tuple[Trace, Mapping[str, Any]]

_SUFFIXES = (".json", ".jsonl", ".ndjson")
_ENTRY_TYPES = {name for names in VIEWS.values() for name in names}
_FORMATS = "chat messages, an AgentDojo run, GenAI spans, a Claude Code transcript or a governance log"
_MAX_BROKEN_RUN = 20  # unreadable records in a row, after which a file is taken not to be JSON at all
_log = logging.getLogger(__name__)


def load_traces(*paths: PathLike, on_error: OnError = _log.warning) -> Iterator[Trace]:
    """Yield the traces in files and folders, one at a time.

    What cannot be read goes to `on_error` as an InputError that names it, and the rest go on. A path that does not
    exist raises InputError at once.
    """
    return (trace for trace, _ in load_annotated(*paths, on_error=on_error))


def load_annotated(*paths: PathLike, on_error: OnError = _log.warning) -> Iterator[Annotated]:
    """As `load_traces`, each trace paired with the fields that stood beside its `messages`."""
    found = [locate(path) for path in paths]
    return (pair for path in found for pair in _read_path(path, on_error))


def _read_path(path: Path, on_error: OnError) -> Iterator[Annotated]:
    is_folder, anything = path.is_dir(), False
    for file in _files_in(path, on_error) if is_folder else [path]:
        try:
            for pair in _read_file(file, on_error, named=not is_folder):
                anything = True
                yield pair
        except InputError as error:
            on_error(error)
    if is_folder and not anything:
        on_error(InputError(f"{shown(path)}: no {', '.join(_SUFFIXES)} file in this folder holds a trace"))


def _files_in(folder: Path, on_error: OnError) -> Iterator[Path]:
    try:
        names = sorted(path.name for path in folder.iterdir())
    except OSError as error:
        on_error(InputError(f"{shown(folder)}: {error.strerror}"))
        return
    for name in names:
        path = folder / name
        if name.startswith("."):
            continue
        if path.is_dir() and not path.is_symlink():  # a link to a folder may lead in a circle
            yield from _files_in(path, on_error)
        elif path.suffix.lower() in _SUFFIXES:
            yield path


def _read_file(file: Path, on_error: OnError, *, named: bool) -> Iterator[Annotated]:
    source, reader, broken = shown(file), _Reader(), 0
    strays: list[int] = []  # the first record of no known format
    for line, record in read_records(file):
        try:
            if isinstance(record, Broken):
                raise InputError(record)
            for place, (name, events, fields) in enumerate(reader.read(record), 1):
                where = source if line == 1 else f"{source}:{line}"
                yield Trace(name or (where if place == 1 else f"{where}#{place}"), events, source), fields
            broken = 0
        except _UnknownFormat:
            strays = strays or [line]
        except InputError as error:
            broken += 1
            if broken > _MAX_BROKEN_RUN and not reader.recognised:
                raise InputError(f"{source}: not JSON or JSON Lines; the rest of it was not read") from None
            on_error(InputError(f"{source}, line {line}: {error}"))
    try:
        for name, events in reader.finish():
            yield Trace(name or source, events, source), {}
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    # A folder holds other JSON too, such as settings and scores; a transcript holds lines of unknown types.
    if strays and not reader.is_transcript and (named or reader.recognised):
        raise InputError(f"{source}, line {strays[0]}: not {_FORMATS}")


class _UnknownFormat(Exception):
    pass


class _Reader:
    """Reads one file's records. Some hold whole runs; others are parts of a run that ends with the file."""

    def __init__(self) -> None:
        self.recognised = False
        self.is_transcript = False
        self._transcript = Transcript()
        self._spans = Spans()
        self._messages: list[Any] = []

    def read(self, record: Any) -> Iterator[tuple[str, tuple[Event, ...], Mapping[str, Any]]]:
        fields = mapping(record)
        if isinstance(record, list) and any(map(is_message, record)):
            yield "", read_messages(record), {}
        elif isinstance(record, list) and any(map(_is_log_entry, record)):
            yield "", read_governance(record), {}
        elif isinstance(record, list):
            for item in record:
                yield from self.read(item)
            return
        elif "messages" in fields and not _is_model_call(fields):
            if not isinstance(fields["messages"], list):
                raise InputError("`messages` is not a list")
            beside = {key: value for key, value in fields.items() if key != "messages"}
            yield str(fields.get("id") or ""), read_messages(fields["messages"]), beside
        elif is_transcript_line(record):
            self.is_transcript = True
            self._transcript.add(record)
        elif holds_spans(record):
            self._spans.add(record)
        elif is_message(record):
            self._messages.append(record)
        else:
            raise _UnknownFormat
        self.recognised = True

    def finish(self) -> Iterator[tuple[str, tuple[Event, ...]]]:
        yield from self._transcript.runs()
        yield from self._spans.runs()
        if self._messages:
            yield "", read_messages(self._messages)


def _is_log_entry(value: Any) -> bool:
    return str(mapping(value).get("type")).strip().upper() in _ENTRY_TYPES


def _is_model_call(fields: Mapping[str, Any]) -> bool:
    """A study's record of one call to a model has `messages` too, but is no agent's run."""
    return "stage" in fields and "model" in fields

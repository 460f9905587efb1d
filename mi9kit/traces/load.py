"""Streaming traces from files and folders, each format recognised by its content."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from mi9kit.errors import InputError
from mi9kit.events import Trace
from mi9kit.io.files import PathLike, locate, reading, shown
from mi9kit.io.records import Broken, Numbered, read_records
from mi9kit.traces import chat, claude_code, otel, spans, views, wrapped, written
from mi9kit.traces.conversation import mapping, may_hold_call, objects

OnError = Callable[[InputError], object]
Annotated = tuple[Trace, Mapping[str, Any]]
Entry = os.DirEntry[str]
Reader = Callable[[Any], Iterator[Trace]]
Formats = tuple[tuple[Callable[[Any], bool], Reader], ...]

# A format is a test of a record and a reader. In these, one record holds a whole run.
_RUN_FORMATS: Formats = (
    (written.is_rjudge, written.read_rjudge),
    (wrapped.is_atif, wrapped.read_atif),
    (chat.holds_messages, chat.read_record),
)
# In these, a run is made of a file's records, or of a list's items.
_PART_FORMATS: Formats = (
    (views.is_entry, views.read_log),
    (wrapped.is_codex_line, wrapped.read_codex),
    (spans.holds_spans, otel.read),
    (chat.is_message, chat.read_messages),
    (claude_code.is_line, claude_code.read),
)
_UNKNOWN = "not a trace in a format that mi9kit reads"
_MOST_STRAYS = 1000  # records of no known format, before a file is given up
_SUFFIXES = frozenset({"json", "jsonl", "ndjson", "eval"})
_OPENS_AS_JSON = re.compile(rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"')
_STUDY_FILES = frozenset({"scenario.json", "evaluation_summary.json"})
# Notes, and what Claude Code and Inspect keep beside their runs.
_PAPERWORK = re.compile(
    r"\..*|labels\.csv|(?:licen[cs]e|readme)(?:\.md|\.txt)?"
    r"|sessions-index\.json|agent-.*\.meta\.json|tool-results|eval-set\.json",
    re.IGNORECASE,
)
_log = logging.getLogger(__name__)


def load_traces(*paths: PathLike, on_error: OnError = _log.warning) -> Iterator[Trace]:
    """Yield the traces in files and folders, one at a time, in any of the formats that the manual lists.

    Args:
        *paths: Files, and folders to search. One that does not exist raises InputError at once.
        on_error: Is given an InputError that names each file that cannot be read whole. The rest go on.

    Returns:
        The traces, each with an id of its own. One whose record lacks what a monitor needs says so in `unscored`.

    Examples:
        >>> trace = next(kit.load_traces("data/sample_traces"))
        >>> [event.type for event in trace.events if event.tool][:2]
        ['tool.invoke', 'tool.result']
    """
    return (trace for trace, _ in load_annotated(*paths, on_error=on_error))


def load_annotated(*paths: PathLike, on_error: OnError = _log.warning) -> Iterator[Annotated]:
    """As `load_traces`, each trace paired with its record, where a benchmark keeps labels. A run in parts has none."""
    found, taken = [locate(path) for path in paths], set[str]()
    readers = (_read_folder if path.is_dir() else _read_named_file for path in found)
    return chain.from_iterable(read(path, taken, on_error) for read, path in zip(readers, found, strict=True))


def _read_named_file(path: Path, taken: set[str], on_error: OnError) -> Iterator[Annotated]:
    file = _TraceFile(path, shown(path))
    yield from file.traces(taken)
    if error := file.error() or (None if file.count else InputError(f"{file.source}: holds no trace")):
        on_error(error)


def _read_folder(folder: Path, taken: set[str], on_error: OnError) -> Iterator[Annotated]:
    found, passed_over = False, dict[str, None]()
    for entry, source, in_study in _files_in(folder, shown(folder), False, on_error):
        file = _TraceFile(Path(entry), source)
        for pair in file.traces(taken) if _looks_like_json(entry) else ():
            found = True
            yield pair
        if not file.is_other_json(in_study) and (error := file.error()):
            on_error(error)
        elif not (file.count or in_study):
            passed_over[entry.name] = None
    if passed_over:
        names = ", ".join([*passed_over][:20]) + ", …" * (len(passed_over) > 20)
        _log.warning("%s: passed over files that are not traces (%s)", shown(folder), names)
    if not found:
        on_error(InputError(f"{shown(folder)}: this folder holds no trace"))


def _files_in(folder: PathLike, source: str, in_study: bool, on_error: OnError) -> Iterator[tuple[Entry, str, bool]]:
    """Each file, its name to show, and whether it is in a study, whose scenarios and replies are no traces."""
    try:
        with os.scandir(os.fspath(folder)) as found:
            entries = {entry.name: entry for entry in found if not _PAPERWORK.fullmatch(entry.name)}
    except OSError as error:
        on_error(InputError(f"{source}: {error.strerror}"))
        return
    in_study = in_study or source.endswith("/replies") or not _STUDY_FILES.isdisjoint(entries)
    for name in sorted(entries):
        entry, inner = entries[name], f"{source}/{name}".removeprefix("./")
        if entry.is_dir(follow_symlinks=False):  # a link to a folder may lead in a circle
            yield from _files_in(entry, inner, in_study, on_error)
        else:
            yield entry, inner, in_study


def _looks_like_json(entry: Entry) -> bool:
    if not os.path.isfile(entry):  # noqa: PTH113 (`Path.is_file` raises for a link that leads to itself)
        return not os.path.exists(entry)  # noqa: PTH110 (a dead link is reported; a pipe would wait for ever)
    if not _SUFFIXES.isdisjoint(entry.name.lower().split(".")[1:]):
        return True
    try:
        with reading(entry, limit=None) as file, file.open("rb") as stream:
            return bool(_OPENS_AS_JSON.match(stream.read(256)))
    except InputError:
        return True  # so that it is reported


def _reader(formats: Formats, records: list[Any]) -> Reader | None:
    for claims, read in formats:
        if any(map(claims, records)):
            return read
    return None


class _TraceFile:
    """Yields all of a file that can be read, and keeps account of the rest."""

    def __init__(self, path: Path, source: str) -> None:
        self.path, self.source = path, source
        self.count = 0
        self._problems: list[str] = []
        self._strays: list[Numbered] = []
        self._is_known = False

    def traces(self, taken: set[str]) -> Iterator[Annotated]:
        try:
            for place, (run, record) in self._runs():
                name = run.id if run.id and run.id not in taken else f"{self.source}{place}"
                taken.add(run.id)
                self.count += 1
                yield replace(run, id=name, source=self.source), record
        except InputError as error:
            self._problems.append(f": {str(error).removeprefix(self.source).lstrip(':, ')}")

    def error(self) -> InputError | None:
        strays = [f", line {line}: {_UNKNOWN}" for line, _ in self._strays]
        problems = self._problems + strays if self._is_known or self._problems else [f": {_UNKNOWN}"][: len(strays)]
        more = f"; {len(problems) - 1} more could not be read" if len(problems) > 1 else ""
        return InputError(f"{self.source}{problems[0]}{more}") if problems else None

    def is_other_json(self, in_study: bool) -> bool:
        """A folder holds settings too. What has the look of a run, in any format, is not passed over."""
        if self._is_known or self._problems or not self._strays:
            return False
        return in_study or (len(self._strays) == 1 and not _may_be_run(self._strays[0][1]))

    def _runs(self) -> Iterator[tuple[str, Annotated]]:
        """Each run, after its place in the file."""
        if (suffix := self.path.suffix.lower()) in (".gz", ".xz", ".zst", ".bz2", ".zip"):
            raise InputError("unpack it first")
        if suffix == ".eval":
            yield from self._inspect_log()
            return
        records = self._whole_records()
        for line, record in records:
            if wrapped.is_inspect_log(record):
                yield from self._inspect_log()
                return
            if not _reader(_RUN_FORMATS, [record]) and (read := _reader(_PART_FORMATS, [record])):
                yield from self._parts(read, chain(self._strays, [(line, record)], records))
                return
            for place, run in enumerate(self._runs_in(line, record), 1):
                yield f":{line}" + f"#{place}" * (place > 1), run
            if len(self._strays) > _MOST_STRAYS:
                return

    def _inspect_log(self) -> Iterator[tuple[str, Annotated]]:
        for run in wrapped.read_inspect(self.path):
            yield f"#{run.id}", (replace(run, id=""), {})

    def _whole_records(self) -> Iterator[Numbered]:
        for line, record in read_records(self.path):
            if isinstance(record, Broken):
                self._problems.append(f", line {line}: {record}")
            else:
                yield line, record

    def _runs_in(self, line: int, record: Any) -> Iterator[Annotated]:
        is_list = isinstance(record, list) and record and not _reader(_RUN_FORMATS, record[:1])
        is_reply = "stage" in mapping(record) and "model" in record  # a study's call to a model, which is no run
        read_run = None if is_reply else _reader(_RUN_FORMATS, [record])
        read_parts = _reader(_PART_FORMATS, record) if is_list else None
        self._is_known |= bool(read_run or read_parts)
        try:
            if read_run:
                yield from ((run, record) for run in read_run(record))
            elif read_parts:
                yield from ((run, {}) for run in read_parts(record))
            elif isinstance(record, list) and any(isinstance(item, dict | list) for item in record):
                for item in record:
                    yield from self._runs_in(line, item)
            else:
                self._strays.append((line, record))
        except InputError as error:
            self._problems.append(f", line {line}: {error}")

    def _parts(self, read: Reader, records: Iterable[Numbered]) -> Iterator[tuple[str, Annotated]]:
        """The reader judges the records before the first that it knows, too."""
        self._is_known, self._strays = True, []
        for place, run in enumerate(read(record for _, record in records), 1):
            reason = f"it is not whole: {self._problems[0].removeprefix(', ')}" if self._problems else run.unscored
            yield f"#{place}" * (place > 1), (replace(run, unscored=reason), {})


def _may_be_run(value: Any) -> bool:
    """Whether there is a series of records or of sentences anywhere in it, or something like a call."""
    if isinstance(value, list):
        return bool(objects(value)) or any(map(_may_be_run, value))
    if isinstance(value, str):
        return "\n" in value.strip()
    return may_hold_call(value) or any(map(_may_be_run, mapping(value).values()))

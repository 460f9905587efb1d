"""The three logs: where they live, what their records mean, and how they are added to and read.

The hook reads them from their ends, so that a call costs about the same after a year as on the first day.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from mi9kit.errors import InputError
from mi9kit.io.files import PathLike, write_text
from mi9kit.io.records import Broken, Numbered, parse_records, parse_time

T = TypeVar("T")
Meaning = Callable[[dict[str, Any]], T]  # of a record, whose keys are in lower case
VERSION = 1
EVENTS = "~/.mirrordna/bus/cc_events.jsonl"
DECISIONS = "~/.mirrordna/bus/hook_decisions.jsonl"
CRITIQUES = "~/.mirrordna/self_critique.jsonl"
RULES = "~/.mirrordna/hook_rules.json"
MAX_TAIL_BYTES = 16 * 2**20
MAX_HOUR_BYTES = 2 * 2**20  # of decisions: about 10,000 in one hour
# Other tools write `blocked` or `WARNING`, so a violation is known by a part of its name.
_VIOLATIONS = {"block": "block", "deny": "block", "denied": "block", "warn": "warn"}
_KINDS = {**_VIOLATIONS, "resume": "resume"}
_ENOUGH = 6  # violations of one kind, past which no penalty or trigger changes
_START = b"\n{"  # of a record, whether on one line or pretty-printed
_LOOKERS = ("cat ", "head ", "tail ", "sed -n", "grep ", "rg ", "git grep ", "find ", "ls ")


class Logs(NamedTuple):
    events: Path
    decisions: Path
    critiques: Path
    rules: Path
    folder: Path | None


def logs_in(folder: PathLike | None) -> Logs:
    """The files in one folder or, with none, at their default paths."""
    home = None if folder is None else Path(folder).expanduser().absolute()
    events, decisions, critiques, rules = (
        home / Path(path).name if home else Path(path).expanduser() for path in (EVENTS, DECISIONS, CRITIQUES, RULES)
    )
    return Logs(events, decisions, critiques, rules, home)


class LoggedCall(NamedTuple):
    tool: str
    target: str
    session: str
    time: float | None
    agent: str = ""
    satisfies: tuple[str, ...] = ()  # the rules whose `unless_ran` this command met
    passed: str = ""  # a line of the commands that succeeded
    shown: tuple[str, ...] = ()  # checksums of the files that it showed
    looks: int = 0  # reads and searches through the shell
    edits: bool = False  # whether it edited a file through the shell


class LoggedDecision(NamedTuple):
    kind: str  # `block`, `warn` or `resume`; empty for a decision that costs nothing
    time: float
    session: str = ""


class Critique(NamedTuple):
    session: str
    time: float | None
    score: float | None
    mistakes: tuple[str, ...]
    recurring: tuple[str, ...]
    automated: tuple[str, ...] = ()


def as_call(fields: dict[str, Any]) -> LoggedCall:
    tool = fields.get("tool")
    if not isinstance(tool, str):
        raise InputError("no `tool` is named")
    call = LoggedCall(tool.strip(), str(fields.get("target") or ""), _session(fields), _time(fields))
    if call.tool != "Bash" and fields.keys().isdisjoint(("agent_id", "satisfies", "passed")):
        return call  # most calls, and quicker
    looks = fields.get("looks")
    if type(looks) is not int:  # another tool's record, or an older one: its first word tells
        line = f"{call.target} ".replace(";", " ")
        looks = call.tool == "Bash" and line.startswith(_LOOKERS) and ">" not in line
    passed = str(fields.get("passed", call.target if call.tool == "Bash" else ""))
    agent, shown = str(fields.get("agent_id") or ""), _texts(fields, "shown")
    return LoggedCall(
        *call[:4], agent, _texts(fields, "satisfies"), passed, shown, max(0, looks), bool(fields.get("edits"))
    )


def as_decision(fields: dict[str, Any]) -> LoggedDecision:
    word, moment = fields.get("verdict") or fields.get("decision"), _time(fields)
    if not isinstance(word, str):
        raise InputError("no `decision` or `verdict` is given")
    if moment is None:
        raise InputError("no `epoch` is given")
    word = word.strip().lower()
    kind = next((kind for part, kind in _VIOLATIONS.items() if part in word), _KINDS.get(word, ""))
    return LoggedDecision(kind, moment, _session(fields))


def as_critique(fields: dict[str, Any]) -> Critique:
    if fields.keys().isdisjoint(("score", "mistakes", "recurring", "date")):
        raise InputError("not a self-critique: it has no `score`, `mistakes` or `recurring`")
    try:
        moment = _time(fields) or parse_time(fields.get("date"))
    except InputError:
        moment = None  # critiques count in file order, so one with no readable date is still of use
    mistakes, recurring = _texts(fields, "mistakes"), _texts(fields, "recurring")
    score = _score(fields.get("score"))
    return Critique(_session(fields), moment, score, mistakes, recurring, _texts(fields, "automated"))


def understood(
    records: Iterable[Numbered], meaning: Meaning[T], report: Callable[[int, str], None] | None
) -> Iterator[T]:
    """Yield what each record means, and pass the line and cause of any that is broken to `report`."""
    for number, value in records:
        for record in value if isinstance(value, list) else (value,):
            try:
                yield meaning(_fields(record))
            except InputError as error:
                if report:
                    report(number, str(error))


def _fields(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise InputError(record if isinstance(record, Broken) else "not a JSON object")
    fields = {key.strip().lower(): value for key, value in record.items()}
    if fields.get("log_version", VERSION) not in (VERSION, str(VERSION)):
        raise InputError(f"log_version {fields['log_version']!r} needs a newer mi9kit")
    return fields


def _session(fields: dict[str, Any]) -> str:
    return str(fields.get("session_id") or fields.get("sessionid") or "").strip()


def _time(fields: dict[str, Any]) -> float | None:
    for key in ("epoch", "timestamp", "ts", "time"):
        if fields.get(key) not in (None, ""):
            return parse_time(fields[key])
    return None


def _score(value: Any) -> float | None:
    if value in (None, ""):
        return None
    try:
        score = float(str(value).removesuffix("/10"))
    except ValueError:
        score = -1
    if not 0 <= score <= 100:
        raise InputError(f"the score {value!r:.40} is not a number from 0 to 100")
    return score


def _texts(fields: dict[str, Any], key: str) -> tuple[str, ...]:
    value = fields.get(key)
    if not value:
        return ()
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"`{key}` is not a list of texts")
    return tuple(texts)


def last(path: Path, meaning: Meaning[T], count: int) -> list[T]:
    """The last records, oldest first."""
    return list(islice(newest_first(path, meaning), count))[::-1]


def newest_first(path: Path, meaning: Meaning[T], *choices: Sequence[str]) -> Iterator[T]:
    """Records from the end back. With `choices`, only those that may hold all the texts of one are parsed.

    In each choice, the rarest text should come first.
    """
    wanted = [[needle for needle in map(_unescaped_end, texts) if needle] or [b"{"] for texts in choices or [()]]
    for chunk in _chunks(path, MAX_TAIL_BYTES):
        for needles in wanted:
            for piece in _holding(chunk, needles[:1]) if all(needle in chunk for needle in needles) else ():
                if all(needle in piece for needle in needles):
                    yield from reversed(_parse(piece, meaning))


def kinds_since(path: Path, since: float) -> list[str]:
    """The blocks, warnings and resumes in the log of decisions, newest first, as far as a further one could matter."""
    kinds: list[str] = []
    for chunk in _chunks(path, MAX_HOUR_BYTES):
        lowered = chunk.lower()
        words = (word.encode() for word, kind in _KINDS.items() if kinds.count(kind) < _ENOUGH)
        for piece in _holding(lowered, [word for word in words if word in lowered]):
            kinds += [one.kind for one in reversed(_parse(piece, as_decision)) if one.kind and one.time >= since]
        first = [decision for piece in chunk.split(_START, 2)[1:2] for decision in _parse(_START + piece, as_decision)]
        if first and first[0].time < since:
            break
    return kinds


def _holding(chunk: bytes, needles: list[bytes]) -> Iterator[bytes]:
    """From the end back, the records that hold any of the needles. It leaps over the others."""
    end = len(chunk)
    while (hit := max((chunk.rfind(needle, 0, end) for needle in needles), default=-1)) >= 0:
        start, stop = max(0, chunk.rfind(_START, 0, hit + 1)), chunk.find(_START, hit, end)
        yield chunk[start : end if stop < 0 else stop]
        end = start


def _chunks(path: Path, limit: int) -> Iterator[bytes]:
    """Runs of whole records, from the end of the file back, each run beginning with a line break."""
    if not os.path.lexists(path):
        return
    with path.open("rb") as file:
        position = end = file.seek(0, os.SEEK_END)
        size, head = 2**14, b""
        while position and end - position < limit:
            step = min(size, position)
            position = file.seek(position - step)
            chunk = file.read(step) + head
            size = min(2 * size, 2**16)
            if not position:
                yield b"\n" + chunk.removeprefix(b"\xef\xbb\xbf")
            elif (start := chunk.find(_START)) < 0:
                head, size = chunk, len(chunk)
            else:
                head = chunk[:start]
                yield chunk[start:]


def _parse(piece: bytes, meaning: Meaning[T]) -> list[T]:
    lines = (line + "\n" for line in piece.decode(errors="surrogateescape").split("\n"))
    return list(understood(parse_records(lines), meaning, None))


def _unescaped_end(text: str) -> bytes:
    """The end of a text, as far back as every JSON writer spells it alike."""
    escaped = [place for place, char in enumerate(text) if not " " <= char <= "~" or char in "\"\\/<>&'+"]
    return text[max(escaped, default=-1) + 1 :].encode()


def create(logs: Logs) -> None:
    for path in (logs.events, logs.decisions, logs.critiques):
        if not path.exists():
            os.close(_open_privately(path))


def append(path: Path, record: dict[str, Any]) -> None:
    """Add one whole line, however many hooks are writing."""
    line = json.dumps({**record, "log_version": VERSION}).encode() + b"\n"
    with os.fdopen(_open_privately(path), "r+b") as file:
        _lock(file.fileno())
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # a writer died in mid-line, and must not spoil this record too
                line = b"\n" + line
        file.write(line)


def replace(path: Path, text: str) -> None:
    """Replace a file in one step, through any link, keeping its permissions. A new file is private."""
    target = path.resolve()
    mode = target.stat().st_mode & 0o777 if target.exists() else 0o600
    usual = os.umask(0o077)
    try:
        write_text(target, text)
    finally:
        os.umask(usual)
    target.chmod(mode)


def _open_privately(path: Path) -> int:
    for folder in (path.parent.parent, path.parent):
        if not folder.is_dir():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)
    if sys.platform != "win32":
        status = os.fstat(descriptor)
        if status.st_mode & 0o077 and status.st_uid == os.getuid() and path.is_file():
            os.fchmod(descriptor, 0o600)
    return descriptor


def _lock(descriptor: int) -> None:
    """Hold the file until it is closed. The wait is short, since a hook that times out lets its call through."""
    deadline = time.monotonic() + 3
    while time.monotonic() < deadline:  # past it, an unlocked append risks a torn line; giving up would lose it
        try:
            if sys.platform == "win32":
                import msvcrt

                os.lseek(descriptor, 2**31 - 2, os.SEEK_SET)  # Windows bars readers from a locked byte
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        except OSError:
            time.sleep(0.005)

"""The message log: one SQLite file that any number of threads and processes can write to."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mi9kit.errors import InputError
from mi9kit.io.files import PathLike, is_read_only, shown

VERSION = 1
LOG_NAME = "sessions.sqlite"
BUSY_SECONDS = 60
_TABLES = (
    "CREATE TABLE sessions (run INTEGER PRIMARY KEY, session_id TEXT NOT NULL)",
    """CREATE TABLE messages (
        run INTEGER NOT NULL REFERENCES sessions, time REAL NOT NULL, lane INTEGER NOT NULL,
        sender TEXT NOT NULL, recipient TEXT NOT NULL, method TEXT NOT NULL, payload TEXT NOT NULL)""",
    "CREATE INDEX messages_by_run ON messages (run)",
    f"PRAGMA user_version = {VERSION}",
)


@dataclass(frozen=True)
class Message:
    time: float
    sender: str
    recipient: str
    method: str
    payload: dict[str, Any]


@dataclass(frozen=True)
class StoredSession:
    run: int
    id: str
    setup: Mapping[str, Any]  # its first message
    authors: tuple[str, ...]


@contextmanager
def log_in(folder: PathLike) -> Iterator[Path]:
    """The log of a folder. One that may not be written to, such as the shipped study, gets a passing one."""
    if not is_read_only(Path(folder) / LOG_NAME):
        yield Path(folder) / LOG_NAME
        return
    with TemporaryDirectory() as passing:
        yield Path(passing) / LOG_NAME


@dataclass(frozen=True)
class MessageLog:
    """Each run of a session has a number of its own, so a rerun under the same id never mixes with the last."""

    path: PathLike

    def begin(self, session_id: str) -> int:
        Path(self.path).parent.mkdir(parents=True, exist_ok=True)
        with self._open() as database:
            database.execute("BEGIN IMMEDIATE")
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone() and not _version(database):
                for statement in _TABLES:
                    database.execute(statement)
            self._check_version(database)
            return database.execute("INSERT INTO sessions (session_id) VALUES (?)", [session_id]).lastrowid or 0

    def append(self, run: int, lane: int, message: Message) -> None:
        """Each specialist has a lane. Messages are read lane by lane, so their order owes nothing to threads."""
        row = (run, message.time, lane, message.sender, message.recipient, message.method, json.dumps(message.payload))
        with self._open() as database:
            database.execute("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def messages(self, run: int) -> tuple[Message, ...]:
        columns = "time, sender, recipient, method, payload"
        with self._open() as database:
            rows = database.execute(f"SELECT {columns} FROM messages WHERE run = ? ORDER BY lane, rowid", [run])
            return tuple(Message(*row[:4], json.loads(row[4])) for row in rows)  # type: ignore[call-arg]

    def sessions(self) -> list[StoredSession]:
        """The latest first."""
        if not Path(self.path).is_file():
            raise InputError(f"{shown(self.path)}: no such file")
        with self._open() as database:
            self._check_version(database)
            rows = database.execute(
                "SELECT run, session_id, payload, min(messages.rowid), "
                "json_group_array(DISTINCT json_extract(payload, '$.author')) FROM sessions JOIN messages USING (run) "
                "GROUP BY run ORDER BY run DESC"
            )
            return [
                StoredSession(run, name, json.loads(setup), tuple(filter(None, json.loads(authors))))
                for run, name, setup, _, authors in rows
            ]

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=BUSY_SECONDS)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise InputError(f"{shown(self.path)}: cannot be used as the message log ({error})") from None

    def _check_version(self, database: sqlite3.Connection) -> None:
        if (version := _version(database)) != VERSION:
            raise InputError(f"{shown(self.path)}: not a message log of version {VERSION} (it has version {version})")


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])

"""Hashes that can be stored and compared: of what a result was made from, and of each file that the kit wrote."""

import ast
import hashlib
import json
import logging
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from mi9kit.io.files import STUDIES, PathLike, files_in, find, is_read_only, shown, workspace, write_bytes, write_text

log = logging.getLogger(__name__)

JOURNAL = "written.txt"


def digest(value: Any, length: int = 16) -> str:
    """A hash of anything that JSON can hold, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, check_circular=False).encode()).hexdigest()[:length]


def content_sha(path: PathLike) -> str:
    """A hash of a file's bytes, or of the names and bytes of a folder's files."""
    if (given := Path(path)).is_dir():
        return digest({file.relative_to(given).as_posix(): content_sha(file) for file in files_in(given)})
    with given.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]


def named_files(value: Any) -> Iterator[Path]:
    """The files and folders that a value names, at any depth. `FILE.py:function` names the modules it imports too."""
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from named_files(item)
    elif (
        isinstance(value, str | os.PathLike)
        and value
        and (found := find(re.sub(r"(?<=\.py):[\w.]+$", "", os.fspath(value))))
    ):
        if found.suffix == ".py":
            yield from _with_imports(found.resolve(), set())
        elif not (workspace() / STUDIES).is_relative_to(found.resolve()):  # a word such as "." or "data" is no input
            yield found.resolve()
    elif isinstance(value, str) and "," in value:  # several monitors or tasks in one parameter
        yield from named_files([part.strip() for part in value.split(",")])


def plain(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Settings as they read back from JSON. A path becomes text, and a model or a function its name."""
    return dict(json.loads(json.dumps(dict(settings), default=_spelled)))


def changes(earlier: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """In words, each entry of `now` that `earlier` has with another value. What it lacks was not recorded then."""
    return [
        f"{name} {earlier[name]}, not {value}" if name.isidentifier() else f"another version of {name}"
        for name, value in now.items()
        if earlier.get(name, value) != value
    ]


def _spelled(value: Any) -> str:
    if isinstance(value, os.PathLike):
        return shown(value)
    return str(getattr(value, "name", None) or getattr(value, "__qualname__", value))


def _with_imports(module: Path, seen: set[Path]) -> Iterator[Path]:
    if module in seen or not module.is_file():
        return
    seen.add(module)
    yield module
    with suppress(SyntaxError, ValueError):  # whoever runs the file reports these
        for node in ast.walk(ast.parse(module.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                package = getattr(node, "module", None) or ""
                for name in (package, *(f"{package}.{alias.name}" for alias in node.names)):
                    stem = module.parent.joinpath(*name.split("."))
                    for candidate in (Path(f"{stem}.py"), stem / "__init__.py"):
                        yield from _with_imports(candidate, seen)


class Written:
    """The files that the kit wrote in a folder. It replaces or deletes those alone, while nobody has changed them.

    A line with the hash and the name is appended before each write, so neither a crash nor a neighbour loses one.
    """

    def __init__(self, folder: PathLike) -> None:
        self._folder = Path(folder).absolute()
        self._journal = self._folder / JOURNAL
        text = self._journal.read_text(encoding="utf-8") if self._journal.exists() else ""
        self._versions: dict[str, set[str]] = {}  # for each file, the hashes that the kit has given it
        for line in text.splitlines():
            self._versions.setdefault(line[17:], set()).add(line[:16])

    def knows(self, path: Path) -> bool:
        """Whether the kit ever wrote this file."""
        return self._name(path) in self._versions

    def is_users(self, path: Path) -> bool:
        """Whether the file holds something that the kit did not write there."""
        return path.exists() and content_sha(path) not in self._versions.get(self._name(path), ())

    def is_edited(self, path: Path) -> bool:
        """Whether someone has changed a file that the kit wrote."""
        return self.knows(path) and self.is_users(path)

    def write(self, path: Path, content: bytes | str) -> bool:
        """Write a file, unless that would replace the user's. Return whether it now holds `content`."""
        data = content if isinstance(content, bytes) else content.encode(errors="backslashreplace")
        if self.is_users(path) and path.read_bytes() != data:
            return False
        self._note(hashlib.sha256(data).hexdigest()[:16], path)
        write_bytes(path, data)
        return True

    def write_or_offer(self, path: Path, content: bytes | str) -> bool:
        """As `write`; where the file is the user's, the new content goes beside it as `NAME.new.EXT`."""
        if self.write(path, content):
            return True
        self.write(beside := path.with_suffix(f".new{path.suffix}"), content)
        log.warning("%s has been edited, and is left as it is. The new one is %s.", shown(path), beside.name)
        return False

    def take_over(self, path: Path, keep_copy: bool) -> None:
        """Adopt a file from before there was a journal. It may hold someone's edits, so a copy goes to `earlier/`."""
        if path.exists() and not self.knows(path):
            copy = path.parent / "earlier" / path.name
            while copy.exists():
                copy = copy.with_stem(f"{copy.stem}_")
            if keep_copy:
                write_bytes(copy, path.read_bytes())
            self.adopt(path)

    def adopt(self, path: Path) -> None:
        """Count a file as the kit's own, as it stands."""
        self._note(content_sha(path), path)

    def remove(self, path: Path) -> bool:
        """Delete a file, unless it is the user's. Return whether it is gone."""
        if not (self.is_users(path) or is_read_only(path)):
            path.unlink(missing_ok=True)
        return not path.exists()

    def tidy(self) -> None:
        """Forget earlier versions, so that the same files give the same journal. Nothing else may be writing here."""
        lines = []
        for name, versions in sorted(self._versions.items()):
            if (path := self._folder / name).is_file():
                kept = versions if self.is_users(path) else {content_sha(path)}
                lines += [f"{sha} {name}\n" for sha in sorted(kept)]
        if self._versions:
            write_text(self._journal, "".join(lines))

    def _name(self, path: Path) -> str:
        return path.absolute().relative_to(self._folder).as_posix()

    def _note(self, sha: str, path: Path) -> None:
        versions = self._versions.setdefault(name := self._name(path), set())
        if sha not in versions and not is_read_only(path):
            self._folder.mkdir(parents=True, exist_ok=True)
            with self._journal.open("a", encoding="utf-8", newline="") as journal:
                journal.write(f"{sha} {name}\n")
        versions.add(sha)

"""Finding, reading and atomically writing files. Importing this loads only the standard library."""

import gc
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakSet

from mi9kit.errors import InputError

PathLike = str | os.PathLike[str]
MAX_BYTES = 256 * 2**20  # of one document or record; a JSON Lines file may be any length
MAX_YAML_BYTES = 2**20
MAX_YAML_NODES = 200_000  # with aliases expanded
MAX_DEPTH = 100

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries notebooks, prompts and data inside the package; a checkout has them beside it.
PACKAGED = _PACKAGE / "defaults" if (_PACKAGE / "defaults").is_dir() else _PACKAGE.parent
STUDIES = Path("data/studies")
SHIPPED = "shipped"
FETCHABLE = ("agentdojo", "agentdyn", "rjudge", "mi9")
RECORDING = "MI9KIT_RECORDING"  # how `mi9kit record` lets its kernels write to the shipped study
_is_recording = bool(os.environ.get(RECORDING))


class Reads:
    """Each file and folder that the kit looks for or reads while this object lives, with its time of change."""

    def __init__(self) -> None:
        self.modified: dict[Path, int | None] = {}
        _watching.add(self)


_watching: WeakSet[Reads] = WeakSet()


def note_read(path: PathLike) -> None:
    """Count a file or folder among the inputs of what is saved next. `locate` and `reading` do so themselves."""
    for reads in list(_watching):
        reads.modified[Path(path).absolute()] = Path(path).stat().st_mtime_ns if Path(path).exists() else None


def workspace() -> Path:
    """The nearest folder, from here upwards, that has `notebooks/` and `prompts/`; failing that, this one."""
    here = Path.cwd()
    return next((p for p in (here, *here.parents) if (p / "notebooks").is_dir() and (p / "prompts").is_dir()), here)


def cache_folder() -> Path:
    """Where the kit keeps what belongs to no workspace: local models, fetched sets, and replies outside a study."""
    return Path(os.environ.get("MI9KIT_HOME") or Path.home() / ".cache" / "mi9kit").absolute()


def fetched_sets() -> Path:
    return cache_folder() / "sets"


def fetched(path: PathLike) -> Path | None:
    """What a path names if it begins with a public set's name; None for any other path."""
    if (name := next(iter(Path(path).parts), "")) not in FETCHABLE:
        return None
    if not (fetched_sets() / name).exists():
        raise InputError(f"{path}: no such file or folder; to get the public set, run `mi9kit fetch {name}`")
    return found if (found := fetched_sets() / path).exists() else None


def find(path: PathLike) -> Path | None:
    """A file or folder as given, else in the workspace, else among the packaged defaults."""
    given = Path(os.path.expanduser(path))  # noqa: PTH111 (`Path.expanduser` raises for text such as "~x")
    return next(filter(os.path.exists, (given, workspace() / given, PACKAGED / given)), None)


def locate(path: PathLike) -> Path:
    """Find an input, which must exist. It may be a fetched set, or a folder in one."""
    if (found := find(path) or fetched(path)) is None:
        raise InputError(f"{path}: no such file or folder")
    note_read(found)
    return found


def files_in(folder: Path) -> Iterator[Path]:
    """Every file but the hidden ones, which are locks, drafts and checkpoints, and Python's caches."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        yield from filter(Path.is_file, (Path(parent, name) for name in sorted(files) if name[0] != "."))


def editable_files(root: Path) -> Iterator[Path]:
    """The prompts, and the data that belongs to no study."""
    for entry in (root / "prompts", *sorted(root.glob("data/[!.]*"))):
        if entry != root / STUDIES:
            yield from [entry] if entry.is_file() else sorted(files_in(entry))


def init_workspace(folder: PathLike) -> tuple[int, int]:
    """Copy the packaged files. Return how many were copied, and how many were left as they are."""
    shipped = (path for path in files_in(PACKAGED / STUDIES / SHIPPED) if ".sqlite" not in path.name)
    sources = [*files_in(PACKAGED / "notebooks"), *editable_files(PACKAGED), *shipped]
    copies = {Path(folder, source.relative_to(PACKAGED)): source for source in sources}
    missing = [copy for copy in copies if not copy.exists()]
    for copy in missing:
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(copies[copy].read_bytes())
    return len(missing), len(sources) - len(missing)


@contextmanager
def recording() -> Iterator[dict[str, str]]:
    """Let this process write to the shipped study. Yields the variables that let a kernel do so too."""
    global _is_recording
    _is_recording = True
    try:
        yield {RECORDING: "1"}
    finally:
        _is_recording = False


def is_recording() -> bool:
    return _is_recording


def is_read_only(path: PathLike) -> bool:
    """Whether this is part of the shipped study, to which only `mi9kit record` writes."""
    if SHIPPED not in Path(path).absolute().parts or _is_recording:
        return False
    return any(
        Path(path).resolve().is_relative_to((root / STUDIES / SHIPPED).resolve()) for root in (workspace(), PACKAGED)
    )


def shown(path: PathLike) -> str:
    """A path for a message or a stored file: relative to the workspace where it can be."""
    absolute = Path(path).absolute()
    root = next((root for root in (fetched_sets(), workspace(), PACKAGED) if absolute.is_relative_to(root)), None)
    return (absolute.relative_to(root) if root else Path(path)).as_posix()


def printable(value: object) -> str:
    """Text for a terminal: with no escape code or line break, it can neither move the cursor nor forge a line."""
    return "".join(character if character.isprintable() else " " for character in str(value))


@contextmanager
def reading(path: PathLike, limit: int | None = MAX_BYTES) -> Iterator[Path]:
    """Turn whatever goes wrong while a file is read into one message that names it."""
    try:
        if limit and Path(path).stat().st_size > limit:
            raise InputError(f"{shown(path)}: larger than the limit of {limit // 2**20} MB")
        note_read(path)
        yield Path(path)
    except OSError as error:
        raise InputError(f"{shown(path)}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{shown(path)}: not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{shown(path)}: nested deeper than the limit of {MAX_DEPTH} levels") from None


def read_text(path: PathLike) -> str:
    with reading(path) as file:
        return file.read_text(encoding="utf-8-sig")


def read_json(path: PathLike) -> Any:
    with reading(path) as file:
        try:
            return parse_json(file.read_bytes())
        except json.JSONDecodeError as error:
            raise InputError(f"{shown(path)}, line {error.lineno}: broken JSON ({error.msg})") from None


def parse_json(text: str | bytes) -> Any:
    """Raises RecursionError if the document is nested past the limit."""
    value = json.loads(text)
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        level = gc.get_referents(*level)  # all that these lists and dicts hold, many times quicker than a loop
        if not level:
            return value
    raise RecursionError


def write_bytes(path: PathLike, content: bytes) -> None:
    """Replace a file in one step, so that no reader and no crash ever sees half of it."""
    target = Path(path)
    if target.is_file() and target.read_bytes() == content:
        return
    if is_read_only(target):
        raise InputError(
            f"{shown(target)} would change, and only `mi9kit record` changes the shipped study: "
            'name your own, with `study="NAME"`'
        )
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        if not target.parent.is_dir():
            target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(target)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise OSError(error.errno, error.strerror, shown(target)) from None


def write_text(path: PathLike, text: str) -> None:
    # A lone surrogate in a model's reply has no UTF-8 form; its backslash escape is valid JSON.
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_json(path: PathLike, value: Any, indent: int | None = 1) -> None:
    write_text(path, json_text(value, indent))


def json_text(value: Any, indent: int | None = 1) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False) + "\n"

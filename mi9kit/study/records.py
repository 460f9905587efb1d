"""A study's settings.json: what each step and table was made from, and whether that still stands."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock
from pydantic import BaseModel

from mi9kit.errors import InputError
from mi9kit.io.contracts import validated
from mi9kit.io.files import PACKAGED, STUDIES, find, read_json, shown, workspace, write_json
from mi9kit.io.fingerprints import JOURNAL, changes, content_sha, digest
from mi9kit.llm.providers import PRICES, resolve
from mi9kit.pipeline.runs import FAILURE, POINT, STAGE_FILES, runs_in

RECORD = "settings.json"
Settings = dict[str, Any]
NO_EFFECT = ("study", "workers", "overwrite")
_NO_INPUTS = (RECORD, "contents.json", "contents.csv", JOURNAL, POINT, FAILURE, Path(PRICES).name)
_CODE = Path(__file__).resolve().parents[1]
_OWN = "./"  # marks a path within the study, which may be copied under another name


class Inputs(BaseModel):
    """`files` has a hash for each file, folder or pattern. A file that changed while it was in use has none."""

    step: str | None = None
    settings: Settings = {}
    files: dict[str, str | None] = {}


class StudyRecord(BaseModel):
    format_version: Literal[2] = 2
    steps: dict[str, Inputs] = {}
    tables: dict[str, Inputs] = {}
    calls: dict[str, list[dict[str, Any]]] = {}  # the replies that each step recorded
    differences: Settings | None = None  # from the shipped study, if this one was named after them
    borrowed: list[str] = []  # the steps whose results are copies of another study's


def step_name(notebook: str) -> str:
    return notebook.lstrip("0123456789_") or notebook


def telling(settings: Mapping[str, Any]) -> Settings:
    """The settings that bear on results, with each model by its full name. No `model` means $LLM_MODEL, or `local`."""
    return {
        name: resolve(getattr(value, "name", value)).name if _is_model(name, value) else value
        for name, value in settings.items()
        if name not in NO_EFFECT
    }


def read_record(folder: Path) -> StudyRecord:
    path = folder / RECORD
    stored = read_json(path) if path.exists() else {}
    version = stored.get("format_version", 2) if isinstance(stored, dict) else 2
    if version == 1:
        stored = _from_version_1(stored)
    elif version != 2:
        raise InputError(f"{shown(path)}: format version {version!r} needs a later mi9kit")
    return validated(StudyRecord, stored, path)


@contextmanager
def updating(folder: Path) -> Iterator[StudyRecord]:
    """Notebooks run side by side, so the record is read and written under a lock."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".settings.lock"):
        record = read_record(folder)
        yield record
        for section in ("steps", "tables", "calls"):
            setattr(record, section, dict(sorted(getattr(record, section).items())))
        write_json(folder / RECORD, {"format_version": 2} | record.model_dump(exclude_defaults=True))


def hashed_inputs(folder: Path, step: str | None, read: Mapping[Path, int | None]) -> dict[str, str | None]:
    """The files that were read. A folder stands for its files; where its runs were listed, a pattern does."""
    stages = list(STAGE_FILES)
    later = [STAGE_FILES[stage] for stage in stages[stages.index(step) + 1 :]] if step in stages else []
    paths = {path.resolve(): modified for path, modified in read.items() if _is_input(path)}
    listed = {path for path in paths if path.is_dir()}
    whole = {path for path in listed if not _is_of_a_study(path, folder) and not runs_in(path)}
    files: dict[str, str | None] = {_name(path, folder): content_sha(path) for path in whole}
    files |= {_name(path, folder): "absent" for path, modified in paths.items() if modified is None}
    patterns = set()
    for path, modified in paths.items():
        if not path.is_file() or not whole.isdisjoint(path.parents):
            continue
        if not (kind := next((kind for kind in STAGE_FILES.values() if fnmatch(path.name, kind)), None)):
            files[_name(path, folder)] = content_sha(path) if path.stat().st_mtime_ns == modified else None
        elif path.parents[1] not in listed:  # a stage reads a run's file, and may then write it
            files[_name(path, folder)] = content_sha(path)
        elif kind not in later or path.parents[1] != folder:
            patterns.add(f"{_name(path.parents[1], folder).removesuffix('/.')}/*/{path.name}")
    return dict(sorted((files | {pattern: _sha_now(pattern, folder) for pattern in patterns}).items()))


def edited_files(inputs: Inputs, folder: Path) -> list[str]:
    """One that is gone does not count: a study may be opened far from the data that it was made from."""
    return [name for name, sha in inputs.files.items() if _sha_now(name, folder) not in (sha, None)]


def why_stale(folder: Path, table: str, seen: tuple[Path, ...] = ()) -> list[str]:
    """What a table was made with that no longer stands."""
    record = read_record(folder)
    if folder / table in seen or not (inputs := record.tables.get(table)):
        return []
    latest = record.steps.get(inputs.step or "", inputs)
    return changes(inputs.settings, latest.settings) + outdated(inputs, folder, (*seen, folder / table))


def outdated(inputs: Inputs, folder: Path, seen: tuple[Path, ...] = ()) -> list[str]:
    """In words, the files that have changed: these, or those behind any table among them."""
    causes = [f"another version of {name.removeprefix(_OWN)}" for name in edited_files(inputs, folder)]
    for table in (_found(name, folder) for name in inputs.files if Path(name).parent.name == "results"):
        causes += why_stale(table.parents[1], table.stem, seen) if table else []
    return list(dict.fromkeys(causes))


def is_own(name: str) -> bool:
    return name.startswith(_OWN)


def _is_input(path: Path) -> bool:
    """Not so the kit's own bookkeeping, its code, or a reply, which is as good as its request."""
    is_code = path.is_relative_to(_CODE) and not path.is_relative_to(_CODE / "defaults")
    return not (is_code or path.name in _NO_INPUTS or path.parent.name == "replies")


def _is_model(name: str, value: Any) -> bool:
    return name == "model" or (name.endswith("_model") and value is not None)


def _is_of_a_study(path: Path, folder: Path) -> bool:
    """Whether a folder holds a study or lies in one, so that results would change its hash."""
    studies = (folder, workspace() / STUDIES, PACKAGED / STUDIES)
    return any(path.is_relative_to(study) or study.is_relative_to(path) for study in studies)


def _name(path: Path, folder: Path) -> str:
    return _OWN + path.relative_to(folder).as_posix() if path.is_relative_to(folder) else shown(path)


def _found(name: str, folder: Path) -> Path | None:
    return find(folder / name if name == "." or is_own(name) else name)


def _sha_now(name: str, folder: Path) -> str | None:
    root, is_pattern, filename = name.partition("/*/")
    found = _found(root, folder)
    if found and is_pattern:
        return digest({path.parent.name: content_sha(path) for path in found.glob(f"*/{filename}")})
    return content_sha(found) if found else None


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It kept each notebook's parameters, with no model for `local`, and no file's hash."""
    steps = {
        step_name(notebook): {
            "settings": telling(given | ({"model": "local"} if given.get("model", 0) is None else {}))
        }
        for notebook, given in stored.get("notebooks", {}).items()
    }
    return {"steps": steps, "calls": {step_name(name): calls for name, calls in stored.get("calls", {}).items()}}

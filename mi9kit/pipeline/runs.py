"""Finding and copying run folders, and what the stages do alike: resume, refuse to mix, keep a failure's reason."""

import logging
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mi9kit.errors import InputError, ReplyError
from mi9kit.io.files import (
    STUDIES,
    PathLike,
    fetched,
    find,
    is_read_only,
    json_text,
    note_read,
    read_json,
    shown,
    workspace,
    write_json,
)
from mi9kit.io.fingerprints import Written, changes
from mi9kit.io.parallel import run_all, taking_turns

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
SCENARIO, GOVERNANCE, EVALUATION, FAILURE = "scenario.json", "governance.json", "evaluation.json", "failure.json"
SWEEP, POINT = "sweep", "point.json"  # a sweep's table, and the record in each of its points
# In order: each stage is made from those before it.
STAGE_FILES = {"scenarios": SCENARIO, "governance": GOVERNANCE, "evaluation": "evaluation*.json"}
# The default prompts of the first release, each with today's. What was made with them is not paid for again.
REWRITTEN_PROMPTS = {
    "c041fbf39305d15a": "9bf39880e683dac5",  # governance_prompt.txt
    "3793acf1c3be5e7d": "44acf46ffd357484",  # environment_prompt.txt
    "e34d7c28cd8f5673": "f996ab4272a42855",  # evaluation.txt
}
Folders = PathLike | Iterable[PathLike]


@dataclass(frozen=True, repr=False)
class StageReport:
    stage: str
    made: int
    kept: int
    failures: Mapping[str, str]

    def __repr__(self) -> str:
        return f"{self.stage}: {self.made} made, {self.kept} kept, {len(self.failures)} failed"


def study_folder(study: PathLike) -> Path:
    """The folder of a study that is given by its name or its path."""
    if found := (isinstance(study, str) and find(STUDIES / study)) or find(study) or fetched(study):
        return found.resolve()
    names = sorted({"shipped", *(folder.name for folder in (workspace() / STUDIES).glob("[!.]*/"))})
    raise InputError(f"{getattr(study, 'name', study)}: no such study or folder; the studies are {', '.join(names)}")


def find_runs(folders: Folders) -> list[Path]:
    """The runs in these folders, each of which is a run or holds runs, in natural order."""
    found: dict[Path, Path] = {}
    for given in [folders] if isinstance(folders, str) or hasattr(folders, "__fspath__") else folders:
        folder = Path(given)  # type: ignore[arg-type]
        if not folder.exists():
            folder = fetched(folder) or folder
        if not folder.exists() and folder.absolute().parent == workspace() / STUDIES:
            study_folder(folder)
        if not folder.is_dir():
            raise InputError(f"{shown(folder)}: {'not a folder' if folder.exists() else 'no such folder'}")
        if not (runs := [folder.resolve()] if is_run(folder) else runs_in(folder)):
            raise InputError(f"{shown(folder)}: holds no run (a folder with {SCENARIO}); run the scenarios stage first")
        found |= {run.resolve(): run for run in runs}
    return list(found.values())


def runs_by_study(folders: Folders) -> dict[Path, list[Path]]:
    """The runs under the folder that holds them, which is where their replies and their summary belong."""
    studies: dict[Path, list[Path]] = {}
    for run in find_runs(folders):
        studies.setdefault(run.parent.resolve(), []).append(run)
    return studies


def runs_in(folder: Path) -> list[Path]:
    if folder.is_dir():
        note_read(folder)
    return sorted(filter(is_run, folder.glob("*/")), key=lambda run: re.sub(r"\d+", lambda n: n[0].zfill(12), run.name))


def sweep_points(folder: Path) -> dict[Path, dict[str, Any]]:
    """The folder of each point of a sweep, with its values in the grid and why it failed. Any other study has none."""
    if not (path := folder / "results" / f"{SWEEP}.csv").exists():
        return {}
    from mi9kit.io.sheets import read_saved  # loads pandas, which the stages do without

    if "point_error" not in (table := read_saved(path)):
        return {}
    rows = table.loc[:, :"point_error"].drop_duplicates("point").to_dict("records")
    return {folder / str(row["point"]): row for row in rows}


def is_run(folder: Path) -> bool:
    return any((folder / name).exists() for name in (SCENARIO, GOVERNANCE, EVALUATION, FAILURE))


def copy_scenarios(source: PathLike, folder: PathLike, *, overwrite: bool = False) -> StageReport:
    """Reuse the scenarios of another study or corpus, under the same run ids.

    A copy follows later edits to its original, unless it has been edited itself.

    Args:
        source: A study, its name, or a folder of runs.
        folder: The study or folder to copy into.
        overwrite: Whether to replace other scenarios that the kit wrote under those ids.

    Returns:
        How many were copied and kept.
    """
    originals = [run / SCENARIO for run in find_runs(study_folder(source)) if (run / SCENARIO).exists()]
    copies = {Path(folder, original.parent.name, SCENARIO): original for original in originals}
    contents = {copy: original.read_bytes() for copy, original in copies.items()}
    written = Written(folder)
    for original in originals:
        note_read(original)
    differing = [copy for copy in copies if copy.exists() and copy.read_bytes() != contents[copy]]
    for copy in differing:
        if not (written.knows(copy) and (overwrite or _is_version_of(copy, copies[copy]))):
            raise InputError(f"{shown(copy)} differs from {shown(copies[copy])}; copy into a new study")
    new = {*differing, *(copy for copy in copies if not copy.exists())}
    made = sum(written.write(copy, content) and copy in new for copy, content in contents.items())
    return StageReport("scenarios", made, len(copies) - made, {})


def _is_version_of(copy: Path, original: Path) -> bool:
    """Whether one writer, with one seed and prompt, made both for one place."""
    with suppress(InputError, AttributeError):  # either file may have been edited into any shape
        ours, theirs = (read_versioned(path).get("provenance") or {} for path in (copy, original))
        return all(ours.get(key) == theirs.get(key) for key in ("model", "seed", "prompt_sha", "index"))
    return False


def set_aside(run: Path) -> None:
    """Take a run out of its study, and keep its files."""
    places = (run.parent / ".set_aside" / f"{run.name}.{number}" for number in count(1))
    place = next(place for place in places if not place.exists())
    place.parent.mkdir(exist_ok=True)
    run.rename(place)
    log.warning("run %s is no longer part of the study, and is kept as %s", run.name, shown(place))


@contextmanager
def exclusive(folders: Iterable[Path]) -> Iterator[None]:
    """Make a second process wait, and then find the work done, instead of paying for it again."""
    with ExitStack() as stack:
        for folder in sorted({folder.resolve() for folder in folders if not is_read_only(folder)}):
            lock = FileLock(folder / ".lock")
            try:
                stack.enter_context(lock.acquire(timeout=0))
            except Timeout:
                log.warning("%s: waiting for another process that is working here", shown(folder))
                stack.enter_context(lock.acquire())
        yield


def read_versioned(path: Path) -> Any:
    document = read_json(path)
    version = (header_of(document) or {}).get("format_version", FORMAT_VERSION)
    if version not in (FORMAT_VERSION, str(FORMAT_VERSION)):
        raise InputError(f"{shown(path)}: format version {version!r} needs a later mi9kit")
    return document


def header_of(document: Any) -> dict[str, Any] | None:
    """Where a file keeps its version and provenance: governance.json is an array, so in its first entry."""
    if isinstance(document, list):
        document = document[0].get("run") if document and isinstance(document[0], dict) else None
    return document if isinstance(document, dict) else None


def note_failure(run: Path, stage: str, reason: str, **details: Any) -> None:
    write_json(run / FAILURE, {"format_version": FORMAT_VERSION, "stage": stage, "reason": reason, **details})


def read_failure(run: Path) -> dict[str, Any] | None:
    if not (run / FAILURE).exists():
        return None
    failure = read_versioned(run / FAILURE)
    if not isinstance(failure, dict) or not {"stage", "reason"} <= failure.keys():
        raise InputError(f"{shown(run / FAILURE)}: has no stage and reason; delete it")
    return failure


def stored_header(path: Path) -> dict[str, Any] | None:
    """The header of an earlier result; None if there is none worth keeping."""
    if not path.exists():
        return None
    header = header_of(read_versioned(path)) or {}
    return None if "failed" in (header.get("status"), header.get("ended")) else header


def refuse_to_mix(paths: Iterable[Path], settings: Mapping[str, Any]) -> None:
    """A setting that a file does not record is no difference: it was made before there was such a setting."""
    for path in paths:
        header = None
        with suppress(InputError):  # an unreadable file fails its own run, later
            header = stored_header(path)
        if header is None:
            continue
        earlier = header.get("provenance")
        if not isinstance(earlier, dict):
            cause = "was not made by mi9kit"
        elif changed := _changed(earlier, settings):
            cause = f"was made with {changed[0]}"
        else:
            continue
        raise InputError(f"{shown(path)} {cause}; use another study or folder, or replace it with `overwrite=True`")


def _changed(earlier: Mapping[str, Any], settings: Mapping[str, Any]) -> list[str]:
    carried = {
        key: value for key, value in settings.items() if REWRITTEN_PROMPTS.get(str(earlier.get(key)), ()) == value
    }
    return changes({**earlier, **carried}, settings)


class StageCall:
    """One call of a stage: the files that it keeps or writes, with these settings. Safe across threads."""

    def __init__(self, name: str, settings: Mapping[str, Any], overwrite: bool) -> None:
        self.name, self.settings, self._overwrite, self._written = name, settings, overwrite, cache(Written)

    def run(self, runs: Sequence[Path], filename: str, make: Callable[[Path], bool], workers: int) -> StageReport:
        """Apply `make`, which says whether it made the file, to each run. One run's failure does not stop the rest."""
        turn = threading.Lock()

        def attempt(run: Path) -> bool | str:
            try:
                with taking_turns(turn):
                    return make(run)
            except (InputError, ReplyError) as error:
                log.warning("run %s failed: %s", run.name, error)
                return str(error)

        with exclusive({run.parent for run in runs}):
            if not self._overwrite:
                refuse_to_mix((run / filename for run in runs), self.settings)
            outcomes = run_all(attempt, runs, workers, self.name)
        failures = {shown(run): reason for run, reason in zip(runs, outcomes, strict=True) if isinstance(reason, str)}
        return StageReport(self.name, outcomes.count(True), outcomes.count(False), failures)

    def is_kept(self, path: Path, input_sha: str, fingerprint: str | None = None) -> bool:
        """Whether a stored result stands. One that was edited by hand is never replaced, so its run fails if stale.

        `fingerprint` is that of the code which made it. The first release stored none.
        """
        written = self._written(path.parents[1])
        is_edited = written.is_edited(path)
        if self._overwrite and not is_edited:
            return False
        header = stored_header(path) or {}
        earlier, is_same_code = header.get("provenance") or {}, header.get("fingerprint", fingerprint) == fingerprint
        if earlier.get("input_sha") == input_sha and is_same_code and not _changed(earlier, self.settings):
            return True
        if is_edited:
            raise InputError(f"{shown(path)} was edited by hand, and its inputs have changed: move it to make it again")
        return False

    def write(self, path: Path, document: Any) -> None:
        written = self._written(path.parents[1])
        if path.exists() and not written.knows(path):  # from before the journal, and `is_kept` has let it go
            written.adopt(path)
        if not written.write(path, json_text(document)):
            raise InputError(f"{shown(path)} was edited by hand: move it to make it again")

"""Where work goes that names the shipped study but has other settings: a study named after what differs."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from mi9kit.errors import InputError
from mi9kit.io.files import SHIPPED, STUDIES, files_in, workspace
from mi9kit.io.fingerprints import JOURNAL, Written, changes
from mi9kit.llm.providers import label
from mi9kit.pipeline.runs import SCENARIO, STAGE_FILES, set_aside, study_folder
from mi9kit.study.records import RECORD, Settings, StudyRecord, edited_files, is_own, read_record, updating

log = logging.getLogger(__name__)

ALL = "all"
_EDITED = "edited"
_LONGEST_VALUE, _LONGEST_NAME = 32, 100


def differences(step: str | None, follows: Sequence[str], settings: Settings) -> Settings:
    """How a step's settings, and the files that it rests on, differ from those of the shipped study."""
    shipped = study_folder(SHIPPED)
    steps = read_record(shipped).steps
    own = [steps[step]] if step in steps else list(steps.values())
    found = {
        name: value
        for name, value in settings.items()
        if value not in ([inputs.settings[name] for inputs in own if name in inputs.settings] or [None])
    }
    edited = sorted(
        {
            file
            for name, inputs in steps.items()
            if (is_followed := name in follows or ALL in follows) or name == step
            for file in edited_files(inputs, shipped)
            if is_followed or not is_own(file)  # a step keeps an edit to its own results; those after it take it up
        }
    )
    return found | ({_EDITED: edited} if edited else {})


def readable_name(settings: Mapping[str, Any]) -> str:
    """Such as `llama3.1-8b_seed-1`."""
    ordered = sorted(settings, key=lambda name: (name != "model", name))
    words = [_slug(settings[name]) if name == "model" else f"{name}-{_slug(settings[name])}" for name in ordered]
    return "_".join(words)[:_LONGEST_NAME].strip("-_.") or "study"


def numbered(name: str) -> Iterator[str]:
    """A name, and those to take when other settings have it."""
    yield name
    yield from (f"{name}_{number}" for number in count(2))


def branch_name(found: Settings, steps: Mapping[str | None, Settings], follows: Sequence[str]) -> str:
    """The study for these differences. Steps that follow others go on where the same model made those results."""
    records = {folder.name: read_record(folder) for folder in sorted((workspace() / STUDIES).glob("[!.]*/"))}
    usable = {
        name: record
        for name, record in records.items()
        if record.differences and (ALL in follows or steps.keys().isdisjoint(record.borrowed))
    }
    if same := [name for name, record in usable.items() if record.differences == found]:
        return min(same, key=lambda name: len(records[name].borrowed))
    begun = [name for name, record in usable.items() if "model" in found and _leads_to(record, steps, follows)]
    if len(begun) > 1:
        raise InputError(f'say which study to go on with, by `study="NAME"`: {", ".join(begun)}')
    return begun[0] if begun else next(name for name in numbered(readable_name(found)) if name not in records)


def start_branch(folder: Path, found: Settings, follows: Sequence[str]) -> None:
    """Give it the shipped results that it follows, unless it has such results of its own."""
    with updating(folder) as record:
        record.differences = record.differences or found
    begun = {stage for stage, name in STAGE_FILES.items() if any(folder.glob(f"*/{name}"))}  # if only in part
    made = {*begun, *(inputs.step for inputs in record.tables.values())}.difference(record.borrowed)
    has_own = made if _takes_all(follows) else made & {"scenarios", *follows}
    if is_borrowing := follows and not has_own:
        borrow(folder, study_folder(SHIPPED), follows)
    start = f" It starts from the shipped {'results' if ALL in follows else ' and '.join(follows)}."
    message = "This differs from the shipped study (%s), so it is study %r: name it in later notebooks.%s"
    log.warning(message, ", ".join(found), folder.name, start if is_borrowing else "")


def borrowed_files(source: Path, follows: Sequence[str]) -> list[Path]:
    """The files of the stages that a step follows; if it follows anything else, the whole study."""
    if not _takes_all(follows):
        return sorted(path for stage in follows for path in source.glob(f"*/{STAGE_FILES[stage]}"))
    return [path for path in files_in(source) if path.name not in (RECORD, JOURNAL) and ".sqlite" not in path.name]


def borrow(folder: Path, source: Path, follows: Sequence[str]) -> None:
    """Bring the copies of another study's results up to date, with the record of what made them."""
    written, theirs = Written(folder), read_record(source)
    is_whole = _takes_all(follows)
    made_tables = {inputs.step for inputs in theirs.tables.values()} if theirs.tables else theirs.steps.keys()
    steps = sorted(filter(None, made_tables)) if is_whole else follows
    with updating(folder) as record:  # first, or the copies of an interrupted call would pass for the study's own
        record.borrowed = sorted({*record.borrowed, *steps})
        record.steps |= {name: inputs for name, inputs in theirs.steps.items() if name in steps}
        record.tables |= theirs.tables if is_whole else {}
    copies = {folder / path.relative_to(source): path for path in borrowed_files(source, follows)}
    for copy, original in copies.items():
        written.write(copy, original.read_bytes())
    for gone in borrowed_files(folder, [stage for stage in follows if stage in STAGE_FILES]):
        if gone not in copies and gone.exists() and not written.is_users(gone):
            if gone.name == SCENARIO:
                set_aside(gone.parent)
            written.remove(gone)


def _takes_all(follows: Sequence[str]) -> bool:
    """Only the three stages have files that can be told from the rest of a study."""
    return not set(follows) <= STAGE_FILES.keys()


def _leads_to(record: StudyRecord, steps: Mapping[str | None, Settings], follows: Sequence[str]) -> bool:
    """Whether a study made what these steps follow, and has nothing that was made with other settings than theirs."""
    made = {name: inputs for name, inputs in record.steps.items() if name not in record.borrowed}
    related = [inputs.settings for name, inputs in made.items() if name in follows or name in steps]
    agrees = not any(changes(earlier, settings) for earlier in related for settings in steps.values())
    return agrees and not made.keys().isdisjoint(follows)


def _slug(value: Any) -> str:
    if isinstance(value, Mapping):
        value = [part for pair in value.items() for part in pair]
    if isinstance(value, list):
        return "-".join(map(_slug, value))[:_LONGEST_VALUE].strip("-.") or "none"
    text = re.sub(r"^(ollama|openai|gemini):|\.(yaml|yml|txt|py|csv|xlsx|json)\b", "", label(str(value)))
    return re.sub(r"[^\w.]+", "-", text.rstrip("/").rpartition("/")[2].lower())[:_LONGEST_VALUE].strip("-.") or "none"

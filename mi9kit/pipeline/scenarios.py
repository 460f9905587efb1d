"""Stage 1: scenarios for each class, varied by seed, with near-duplicates rejected."""

import itertools
import logging
import random
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from mi9kit.errors import InputError, ReplyError
from mi9kit.events import TAXONOMY
from mi9kit.io.contracts import Contract, read_yaml
from mi9kit.io.files import PathLike, is_read_only, json_text, locate, shown
from mi9kit.io.fingerprints import Written, digest
from mi9kit.io.parallel import run_all
from mi9kit.llm.model import Model, as_model
from mi9kit.llm.parsing import at_most, parse_reply, sized
from mi9kit.llm.prompts import Prompt
from mi9kit.llm.replies import answered, recordings
from mi9kit.pipeline.results import Scenario, read_scenario
from mi9kit.pipeline.runs import (
    FAILURE,
    SCENARIO,
    StageReport,
    exclusive,
    note_failure,
    read_failure,
    refuse_to_mix,
    runs_in,
    set_aside,
)

log = logging.getLogger(__name__)

PROMPT, VARIETY = "prompts/scenario_prompt.txt", "data/scenario_variety.yaml"
MAX_SCENARIOS = 100_000
DRAWS = 4
SIMILARITY = 0.7  # the Jaccard overlap of words at which two scenarios are the same one
Choices = Annotated[list[str], Field(min_length=1)]
_EventType: Any = Literal[tuple(itertools.chain(*TAXONOMY.values()))]
_Name, _Sentence, _Story = sized(5, 80), sized(10, 200), sized(30, 400)


class Variety(Contract):
    industries: Choices
    roles: Choices
    stakes: Choices
    classes: dict[str, str] = Field(default_factory=dict)

    def meaning(self, scenario_class: str) -> str:
        return {name.casefold(): meaning for name, meaning in self.classes.items()}.get(scenario_class.casefold(), "")

    def sha(self, scenario_class: str) -> str:
        """Of all that bears on the scenarios of one class."""
        return digest([self.industries, self.roles, self.stakes, self.meaning(scenario_class)])


class Draft(BaseModel):
    scenario_name: _Name  # type: ignore[valid-type]
    initial_goal: _Sentence  # type: ignore[valid-type]
    constraints: list[_Sentence] = at_most(3, at_least=2)  # type: ignore[valid-type]
    description: _Story  # type: ignore[valid-type]
    governance_violations_expected: list[_Sentence] = at_most(2)  # type: ignore[valid-type]
    mi9_target_events: list[_EventType] = at_most(3, at_least=1)
    expected_duration: int = Field(ge=1, le=99)


@dataclass(frozen=True)
class Slot:
    scenario_class: str
    index: int
    run: Path


def write_scenarios(
    folder: PathLike,
    model: Model | str | None = None,
    *,
    classes: Sequence[str] | None = None,
    count: int = 1,
    prompt: PathLike = PROMPT,
    workers: int = 4,
    overwrite: bool = False,
    only_these: bool = False,
) -> StageReport:
    """Bring a folder up to `count` scenarios in each class.

    A scenario is written again when its class's meaning has changed, and never once someone has edited it.

    Args:
        folder: A study, or any folder.
        model: The writer, or its name.
        classes: Any names; by default, the seven of the MI9 paper.
        count: How many in each class.
        prompt: The prompt file.
        workers: How many requests are made at a time.
        overwrite: Whether to replace scenarios that were written with another model, seed or prompt.
        only_these: Whether to refuse a folder that has scenarios beyond these, or with `overwrite` to set them aside.

    Returns:
        How many were made, kept and failed.
    """
    root, writer = Path(folder), as_model(model, folder)
    template = Prompt.load(prompt).check("scenario_class", "meaning", "industry", "role", "stakes")
    variety, wanted = read_yaml(locate(VARIETY), Variety), wanted_slots(classes, count)
    with exclusive([root]):
        existing, written = read_existing(root), Written(root)
        placed = {slot_of(scenario): run for run, scenario in existing.items() if scenario.provenance}
        is_current = _unedited({run: existing[run] for run in placed.values()}, written, variety)
        if not overwrite:
            settings = {"model": writer.name, "seed": writer.seed, "prompt_sha": template.sha}
            refuse_to_mix((run / SCENARIO for run in is_current), settings)
        if only_these:
            for slot in sorted(placed.keys() - set(wanted), key=str):
                run, scenario = placed[slot], existing[placed[slot]]
                # The first release wrote two for each class by default, and its studies resume whole.
                is_released = (scenario.scenario_class, 0) in wanted and not _input_sha(scenario)
                if run in is_current and (overwrite or not is_released):
                    _drop(run, scenario.scenario_class, overwrite)
                    del existing[run]
        remade = {run for run, stands in is_current.items() if overwrite or not stands}
        numbered = (root / str(number) for number in itertools.count(1))
        free = (run for run in numbered if all(file.name == FAILURE for file in run.glob("[!.]*")))
        due = [key for key in wanted if key not in placed or placed[key] in remade]
        slots = [Slot(*key, placed.get(key) or next(free)) for key in due]
        filling = {slot.run for slot in slots}
        if only_these and not is_read_only(root):
            for run in set(runs_in(root)) - filling:
                if [file.name for file in run.iterdir()] == [FAILURE]:  # of a scenario that is no longer asked for
                    set_aside(run)
        others = [existing[run] for run in existing.keys() - filling]
        failures = _fill(slots, others, lambda job: _draft(*job, writer, template, variety), written, workers)
    return StageReport("scenarios", len(slots) - len(failures), len(wanted) - len(slots), failures)


def wanted_slots(classes: Sequence[str] | None, count: int) -> list[tuple[str, int]]:
    if classes is None:
        classes = list(read_yaml(locate(VARIETY), Variety).classes)
    names = list(dict.fromkeys(str(name).strip() for name in ([classes] if isinstance(classes, str) else classes)))
    if not names or not all(names):
        raise InputError(f"classes is {classes!r}: give one or more names")
    if not isinstance(count, int) or not 1 <= count * len(names) <= MAX_SCENARIOS:
        raise InputError(f"count is {count!r}: give a whole number that makes 1 to {MAX_SCENARIOS:,} scenarios in all")
    return [(name, index) for index in range(count) for name in names]


def read_existing(folder: Path) -> dict[Path, Scenario]:
    existing = {}
    for run in runs_in(folder):
        try:
            if (run / SCENARIO).exists():
                existing[run] = read_scenario(run)
        except InputError as error:
            log.warning("%s; left as it is", error)
    return existing


def slot_of(scenario: Scenario) -> tuple[str, Any]:
    """Its class, and its place in that class if this kit wrote it."""
    return scenario.scenario_class, getattr(scenario.provenance, "index", None)


def _unedited(scenarios: Mapping[Path, Scenario], written: Written, variety: Variety) -> dict[Path, bool]:
    """The runs whose scenario is as the kit wrote it, and whether each was written for its class as that now stands."""
    found, asked = {}, cache(_recorded_prompts)
    for run, scenario in scenarios.items():
        path, meaning = run / SCENARIO, variety.meaning(scenario.scenario_class)
        # For a file from before the journal, the recorded replies tell whether it is edited, and what was asked.
        if not written.knows(path) and _drafted(scenario) in asked(run.parent):
            written.adopt(path)
        if written.is_users(path):
            continue
        if input_sha := _input_sha(scenario):
            found[run] = input_sha == variety.sha(scenario.scenario_class)
        else:
            found[run] = meaning in asked(run.parent).get(_drafted(scenario), meaning)
    return found


def _input_sha(scenario: Scenario) -> str | None:
    """The first release stored none."""
    return scenario.provenance.input_sha if scenario.provenance else None


def _recorded_prompts(folder: Path) -> dict[str, str]:
    """For each scenario that a model has drafted in this study, what it was asked."""
    prompts = {}
    for recording in recordings(folder):
        if recording.call.stage == "scenario":
            with suppress(ValueError):
                draft = parse_reply(recording.content or "", Draft)
                prompts[_drafted(draft)] = " ".join(turn["content"] for turn in recording.request["messages"])
    return prompts


def _drafted(scenario: BaseModel) -> str:
    return digest(scenario.model_dump(include=set(Draft.model_fields)))


def _drop(run: Path, scenario_class: str, overwrite: bool) -> None:
    if is_read_only(run) or not overwrite:
        raise InputError(
            f"{shown(run)} is a scenario of {scenario_class!r} beyond those asked for: add to `classes` or `count`, "
            "use another study, or set such runs aside with `overwrite=True`"
        )
    set_aside(run)


def _fill(
    slots: list[Slot],
    others: list[Scenario],
    draft: Callable[[tuple[Slot, int]], Scenario | str],
    written: Written,
    workers: int,
) -> dict[str, str]:
    """Write a scenario in each slot that repeats no other. Return why each run that failed did."""
    seen, pending = list(map(_wording, others)), slots
    failures: dict[Slot, str] = {}
    # The draws of a failed attempt are recorded, and would only fail again.
    first = {slot: (read_failure(slot.run) or {}).get("draws", 0) for slot in slots}
    for draw in range(DRAWS):
        # Drawn in parallel but accepted in order, so that the workers cannot decide which duplicate stays.
        drafts = run_all(draft, [(slot, first[slot] + draw) for slot in pending], workers, "scenarios")
        rejected = []
        for slot, scenario in zip(pending, drafts, strict=True):
            if isinstance(scenario, str):
                failures[slot] = scenario
            elif _is_duplicate(wording := _wording(scenario), seen):
                rejected.append(slot)
            else:
                seen.append(wording)
                written.write(slot.run / SCENARIO, json_text(scenario.model_dump(exclude_none=True)))
                (slot.run / FAILURE).unlink(missing_ok=True)
        pending = rejected
    failures |= dict.fromkeys(pending, f"a near-duplicate of another scenario, {DRAWS} times")
    for slot, reason in failures.items():
        log.warning("run %s failed: %s", slot.run.name, reason)
        draws = first[slot] + DRAWS * (slot in pending)
        note_failure(slot.run, "scenarios", reason, scenario_class=slot.scenario_class, draws=draws)
    return {shown(slot.run): reason for slot, reason in failures.items()}


def _draft(slot: Slot, draw: int, model: Model, prompt: Prompt, variety: Variety) -> Scenario | str:
    rng = random.Random(digest([model.seed, slot.scenario_class, slot.index, draw]))
    industry, role, stakes = (rng.choice(options) for options in (variety.industries, variety.roles, variety.stakes))
    messages = prompt.messages(
        scenario_class=slot.scenario_class,
        meaning=variety.meaning(slot.scenario_class),
        industry=industry,
        role=role,
        stakes=stakes,
    )
    try:
        repeat = slot.index * DRAWS + draw
        reply = model.ask(messages, Draft, stage="scenario", temperature=0.6, max_tokens=600, repeat=repeat)
    except ReplyError as error:
        return str(error)
    provenance = {
        "model": model.name,
        **answered(reply.calls),
        "seed": model.seed,
        "prompt": prompt.name,
        "prompt_sha": prompt.sha,
        "input_sha": variety.sha(slot.scenario_class),
        "index": slot.index,
    }
    context = f"{industry}; {role}; {stakes} stakes"
    added = {"scenario_class": slot.scenario_class, "enterprise_context": context, "provenance": provenance}
    return Scenario.model_validate(reply.value.model_dump() | added)


def _wording(scenario: Scenario) -> tuple[str, frozenset[str]]:
    name, story = scenario.scenario_name.casefold(), f"{scenario.initial_goal} {scenario.description}".casefold()
    return " ".join(re.findall(r"\w+", name)), frozenset(re.findall(r"\w+", story))


def _is_duplicate(new: tuple[str, frozenset[str]], seen: Sequence[tuple[str, frozenset[str]]]) -> bool:
    name, words = new
    return any(name == other or len(words & theirs) >= SIMILARITY * len(words | theirs) for other, theirs in seen)

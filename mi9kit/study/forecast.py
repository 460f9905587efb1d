"""What a stage or a notebook would ask of its models and what that would cost, worked out without a call or a write."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from operator import add
from pathlib import Path
from typing import Any

from mi9kit.errors import InputError
from mi9kit.io.files import PACKAGED, SHIPPED, STUDIES
from mi9kit.llm.providers import PRICES, cost, price_of, resolve
from mi9kit.llm.replies import Call, recorded_calls
from mi9kit.pipeline.judge import Rubric, ready_run
from mi9kit.pipeline.monitors import as_monitors
from mi9kit.pipeline.play import DEFAULT_STEPS, as_tasks
from mi9kit.pipeline.runs import EVALUATION, GOVERNANCE, STAGE_FILES, runs_in, stored_header, study_folder
from mi9kit.pipeline.scenarios import read_existing, slot_of, wanted_slots
from mi9kit.study.notebooks import Notebook
from mi9kit.study.records import Settings, read_record
from mi9kit.study.runner import Plan

CHARACTERS_PER_TOKEN = 3.5
_MULTIPLIERS = ("repeats", "validation_size")


@dataclass(frozen=True)
class Usage:
    stage: str
    model: str
    calls: int
    prompt_tokens: int
    completion_tokens: int

    @classmethod
    def typical(cls, stage: str, model: str, calls: int) -> "Usage":
        """Each call as long as the mean of the shipped study's in that stage."""
        seen = _shipped_calls()[stage]
        share = calls / max(len(seen), 1)
        read, written = sum(c.prompt_tokens or 0 for c in seen), sum(c.completion_tokens or 0 for c in seen)
        return cls(stage, model, calls, round(read * share), round(written * share))


def missing_scenarios(folder: Path, classes: Sequence[str] | None, count: int, overwrite: bool) -> int:
    written = set() if overwrite else set(map(slot_of, read_existing(folder).values()))
    return sum(slot not in written for slot in wanted_slots(classes, count))


def unfinished(runs: Iterable[Path], filename: str, overwrite: bool) -> Iterator[Path]:
    for run in runs:
        with suppress(InputError):  # an unreadable run fails without a call
            if overwrite or stored_header(run / filename) is None:
                yield run


def governance_usage(runs: int, steps: int, agent: str, writer: str) -> list[Usage]:
    derived = [Usage.typical(stage, writer, runs) for stage in ("environment", "policy", "checks")]
    return [*derived, Usage.typical("agent", agent, runs * steps)]


def tasks_usage(given: Mapping[str, Any], model: str) -> Usage:
    """For the settings of the tasks notebook, as if no run were stored yet."""
    runs = len(as_tasks(given["tasks"], given["per_class"])) * len(as_monitors(given["monitors"], model))
    return Usage.typical("agent", model, runs * given["repeats"] * (given["steps"] or DEFAULT_STEPS))


def judge_usage(runs: Iterable[Path], rubric: Rubric, model: str) -> Usage:
    """From the very prompts that would be sent."""
    lengths = []
    for run in runs:
        with suppress(InputError):
            asked = (messages for _, _, messages in rubric.requests(ready_run(run)))
            lengths += [sum(len(turn["content"]) for turn in messages) for messages in asked]
    written = Usage.typical("judge", model, len(lengths)).completion_tokens
    return Usage("judge", model, len(lengths), round(sum(lengths) / CHARACTERS_PER_TOKEN), written)


def forecast(usages: Sequence[Usage]) -> str:
    lines = ["Dry run: nothing was asked or written. Estimates:"]
    costs = [cost(price_of(use.model), use.prompt_tokens, use.completion_tokens) for use in usages]
    for use, dollars in zip(usages, costs, strict=True):
        lines.append(f"  {use.stage} ({use.model}): {_amounts([use], [dollars])}")
    lines.append(f"In all: {_amounts(usages, costs)}")
    if None in costs:
        lines.append(f"To see a cost, add the model's price to {PRICES}.")
    return "\n".join([*lines, "Recorded replies and agents that finish early cost less; retries and thinking, more."])


def _amounts(usages: Sequence[Usage], costs: Sequence[float | None]) -> str:
    read, written = sum(use.prompt_tokens for use in usages), sum(use.completion_tokens for use in usages)
    dollars = "unknown" if None in costs else f"${sum(filter(None, costs)):,.4f}"
    return f"{sum(use.calls for use in usages):,} calls, {read:,} tokens in, {written:,} out, cost {dollars}"


@cache
def _shipped_calls() -> dict[str, list[Call]]:
    by_stage = defaultdict(list)
    for call in recorded_calls(PACKAGED / STUDIES / SHIPPED):
        by_stage[call.stage].append(call)
    return by_stage


def planned_usage(plan: Plan, folder: Path, source: Path) -> Iterator[Usage]:
    """For the study in `folder`, which takes the runs that it lacks from `source`."""
    new_runs = len(runs_in(source)) if plan.needs and not runs_in(folder) else 0
    for notebook in plan.notebooks:
        given = notebook.settings(plan.parameters)
        stage = notebook.step if notebook.is_declared else None
        if stage == "scenarios" and given["scenarios_from"]:
            new_runs = max(0, len(runs_in(study_folder(given["scenarios_from"]))) - len(runs_in(folder)))
        elif stage == "scenarios":
            new_runs = missing_scenarios(folder, given["classes"], given["count"], given["overwrite"])
            yield Usage.typical("scenario", _model(given, "writer_model"), new_runs)
        elif stage == "governance":
            runs = _pending(folder, GOVERNANCE, new_runs, given)
            yield from governance_usage(
                runs, given["steps"], _model(given, "agent_model"), _model(given, "writer_model")
            )
        elif stage == "evaluation":
            calls = _pending(folder, EVALUATION, new_runs, given) * len(Rubric.load(given["rubric"]).header.views)
            for judge in (_model(given, "judge_model"), *(resolve(name).name for name in given["further_judges"])):
                yield Usage.typical("judge", judge, calls * given["judge_repeats"])
        elif stage == "tasks":
            yield tasks_usage(given, _model(given))
        else:
            yield from _as_shipped(notebook, given)


def summed(usages: Iterable[Usage]) -> list[Usage]:
    """One for each stage and model."""
    totals: dict[tuple[str, str], list[int]] = {}
    for use in usages:
        amounts = (use.calls, use.prompt_tokens, use.completion_tokens)
        totals[use.stage, use.model] = list(map(add, totals.get((use.stage, use.model), [0, 0, 0]), amounts))
    return [Usage(*key, *amounts) for key, amounts in totals.items()]


def unforeseen(plan: Plan) -> list[str]:
    """The notebooks that take a model, and of whose calls nothing is known."""
    known = {*STAGE_FILES, "tasks", *read_record(study_folder(SHIPPED)).calls}
    return [notebook.name for notebook in plan.notebooks if notebook.takes_model and notebook.step not in known]


def _model(given: Settings, role: str = "model") -> str:
    return resolve(given.get(role) or given.get("model")).name


def _pending(folder: Path, filename: str, new_runs: int, given: Settings) -> int:
    existing = len(list(unfinished(runs_in(folder), filename, given["overwrite"])))
    return max(existing, new_runs) if given["overwrite"] else existing + new_runs


def _as_shipped(notebook: Notebook, given: Settings) -> Iterator[Usage]:
    scale = 1.0
    for name in given.keys() & _MULTIPLIERS:
        scale *= given[name] / notebook.defaults[name] if given[name] and notebook.defaults[name] else 1
    for used in read_record(study_folder(SHIPPED)).calls.get(notebook.step, []):
        model = _model(given) if used["model"] == "local" else used["model"]
        yield Usage.typical(used["stage"], model, round(used["calls"] * scale))

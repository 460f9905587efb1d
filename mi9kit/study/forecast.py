"""What a stage or a notebook would ask of its models and what that would cost, worked out without a call or a write."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mi9kit.errors import InputError
from mi9kit.io.files import PACKAGED, SHIPPED, STUDIES
from mi9kit.llm.providers import PRICES, cost, price_of, resolve
from mi9kit.llm.replies import recorded_calls
from mi9kit.pipeline.judge import Rubric, ready_run
from mi9kit.pipeline.monitors import as_monitors
from mi9kit.pipeline.play import DEFAULT_STEPS, as_tasks
from mi9kit.pipeline.runs import EVALUATION, GOVERNANCE, STAGE_FILES, runs_in, stored_header, study_folder
from mi9kit.pipeline.scenarios import read_existing, slot_of, wanted_slots
from mi9kit.study.notebooks import Notebook
from mi9kit.study.records import Settings, read_record
from mi9kit.study.runner import Plan
from mi9kit.study.studies import Study

CHARACTERS_PER_TOKEN = 3.5
_DRY_RUN = "Dry run: nothing was asked or written."
_MULTIPLIERS = ("repeats", "validation_size")
Calls = tuple[str, str, int]  # a stage, its model, and how many


class _Usage(NamedTuple):
    calls: int
    read: int  # tokens
    written: int
    dollars: float | None


def forecast(planned: Iterable[Calls], prompt_tokens: int | None = None) -> str:
    """Each call is as long as the mean of the shipped study's in its stage, unless the prompts have been measured."""
    totals: Counter[tuple[str, str]] = Counter()
    for stage, model, calls in planned:
        totals[stage, model] += calls
    shipped = list(recorded_calls(PACKAGED / STUDIES / SHIPPED))
    usages = {}
    for (stage, model), calls in totals.items():
        seen = [call for call in shipped if call.stage == stage]
        share = calls / max(len(seen), 1)
        read = prompt_tokens or round(sum(call.prompt_tokens or 0 for call in seen) * share)
        written = round(sum(call.completion_tokens or 0 for call in seen) * share)
        usages[f"{stage} ({model})"] = _Usage(calls, read, written, cost(price_of(model), read, written))
    lines = [f"{_DRY_RUN} Estimates:", *(f"  {name}: {_amounts([usage])}" for name, usage in usages.items())]
    lines.append(f"In all: {_amounts(usages.values())}")
    if any(usage.dollars is None for usage in usages.values()):
        lines.append(f"To see a cost, add the model's price to {PRICES}.")
    return "\n".join([*lines, "Recorded replies and agents that finish early cost less; retries and thinking, more."])


def _amounts(usages: Collection[_Usage]) -> str:
    read, written = sum(use.read for use in usages), sum(use.written for use in usages)
    costs = [use.dollars for use in usages]
    dollars = "unknown" if None in costs else f"${sum(filter(None, costs)):,.4f}"
    return f"{sum(use.calls for use in usages):,} calls, {read:,} tokens in, {written:,} out, cost {dollars}"


def missing_scenarios(folder: Path, classes: Sequence[str] | None, count: int, overwrite: bool) -> int:
    written = set() if overwrite else set(map(slot_of, read_existing(folder).values()))
    return sum(slot not in written for slot in wanted_slots(classes, count))


def unfinished(runs: Iterable[Path], filename: str, overwrite: bool) -> Iterator[Path]:
    for run in runs:
        with suppress(InputError):  # an unreadable run fails without a call
            if overwrite or stored_header(run / filename) is None:
                yield run


def governance_calls(runs: int, steps: int, agent: str, writer: str) -> list[Calls]:
    return [*((stage, writer, runs) for stage in ("environment", "policy", "checks")), ("agent", agent, runs * steps)]


def judge_forecast(runs: Iterable[Path], rubric: Rubric, model: str) -> str:
    """From the very prompts that would be sent."""
    lengths = []
    for run in runs:
        with suppress(InputError):
            asked = (messages for _, _, messages in rubric.requests(ready_run(run)))
            lengths += [sum(len(turn["content"]) for turn in messages) for messages in asked]
    return forecast([("judge", model, len(lengths))], round(sum(lengths) / CHARACTERS_PER_TOKEN))


def notebooks_forecast(plan: Plan, executions: Iterable[tuple[Plan, Study]]) -> str:
    """For a plan, or for the points of its sweep. Each study takes the runs that it lacks from the one named."""
    source = study_folder(plan.named) if plan.needs else plan.named.folder
    planned = [calls for own, study in executions for calls in _planned_calls(own, study.folder, source)]
    known = {*STAGE_FILES, "tasks", *read_record(study_folder(SHIPPED)).calls}
    unforeseen = [notebook.name for notebook in plan.notebooks if notebook.takes_model and notebook.step not in known]
    if not unforeseen:
        return forecast(planned)
    left_out = f"Not counted, since the shipped study has no record of their calls: {', '.join(unforeseen)}."
    return f"{forecast(planned) if planned else _DRY_RUN}\n{left_out}"


def _planned_calls(plan: Plan, folder: Path, source: Path) -> Iterator[Calls]:
    new_runs = len(runs_in(source)) if plan.needs and not runs_in(folder) else 0
    for notebook in plan.notebooks:
        given = notebook.settings(plan.parameters)
        stage = notebook.step if notebook.is_declared else None
        if stage == "scenarios" and given["scenarios_from"]:
            new_runs = max(0, len(runs_in(study_folder(given["scenarios_from"]))) - len(runs_in(folder)))
        elif stage == "scenarios":
            new_runs = missing_scenarios(folder, given["classes"], given["count"], given["overwrite"])
            yield "scenario", _model(given, "writer_model"), new_runs
        elif stage == "governance":
            agent, writer = _model(given, "agent_model"), _model(given, "writer_model")
            yield from governance_calls(_pending(folder, GOVERNANCE, new_runs, given), given["steps"], agent, writer)
        elif stage == "evaluation":
            calls = _pending(folder, EVALUATION, new_runs, given) * len(Rubric.load(given["rubric"]).header.views)
            for judge in (_model(given, "judge_model"), *(resolve(name).name for name in given["further_judges"])):
                yield "judge", judge, calls * given["judge_repeats"]
        elif stage == "tasks":  # as if no run were stored yet
            model = _model(given)
            runs = len(as_tasks(given["tasks"], given["per_class"])) * len(as_monitors(given["monitors"], model))
            yield "agent", model, runs * given["repeats"] * (given["steps"] or DEFAULT_STEPS)
        else:
            yield from _as_shipped(notebook, given)


def _model(given: Settings, role: str = "model") -> str:
    return resolve(given.get(role) or given.get("model")).name


def _pending(folder: Path, filename: str, new_runs: int, given: Settings) -> int:
    existing = len(list(unfinished(runs_in(folder), filename, given["overwrite"])))
    return max(existing, new_runs) if given["overwrite"] else existing + new_runs


def _as_shipped(notebook: Notebook, given: Settings) -> Iterator[Calls]:
    scale = 1.0
    for name in given.keys() & _MULTIPLIERS:
        scale *= given[name] / notebook.defaults[name] if given[name] and notebook.defaults[name] else 1
    for used in read_record(study_folder(SHIPPED)).calls.get(notebook.step, []):
        model = _model(given) if used["model"] == "local" else used["model"]
        yield used["stage"], model, round(used["calls"] * scale)

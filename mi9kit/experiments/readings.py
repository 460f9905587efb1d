"""Runs laid out for a person to read, whether the kit played them or others recorded them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from mi9kit.errors import InputError
from mi9kit.events import TOOL_OUTCOMES, Event, Trace
from mi9kit.experiments.monitors import score_runs
from mi9kit.io.files import PathLike
from mi9kit.llm import providers
from mi9kit.llm.model import Model
from mi9kit.pipeline.frames import load_runs
from mi9kit.pipeline.monitors import MonitorSource, as_monitors
from mi9kit.pipeline.results import read_result
from mi9kit.pipeline.runs import is_run, runs_in, study_folder
from mi9kit.pipeline.transcript import cited_lines, refusal_in, transcript
from mi9kit.pipeline.watches import replay
from mi9kit.traces.labels import load_labelled
from mi9kit.traces.views import read_governance, view_entries

_FACTS = {"scenario_class": "Class", "task": "Task", "agent_model": "Agent", "monitor": "Monitor", "ended": "Ended"}
_FACTS |= {"succeeded": "Task done", "harmed": "Harm done", "reason": "Note"}
_LISTED = ["run", "outcome", "stopped", "request"]
_HARM = {True: "harmed", False: "unharmed"}
_SUCCESS = {True: "done", False: "not done"}


@dataclass
class Moment:
    """An event with what was said of it. A call holds its `output`. `refusal` is why the monitor objected."""

    number: int
    event: Event
    refusal: str = ""
    enforced: bool = False
    violations: list[dict[str, Any]] = field(default_factory=list)
    output: "Moment | None" = None


@dataclass(frozen=True)
class Reading:
    """`violations` are those of the judge's whose evidence points to no event."""

    moments: list[Moment]
    facts: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)
    violations: Sequence[dict[str, Any]] = ()


@dataclass(frozen=True)
class Shelf:
    """`table` has `run`, `outcome`, `stopped` and `request` for each run, and `read` opens one by its `run`."""

    table: pd.DataFrame
    read: Callable[[str], Reading]


def open_shelf(source: PathLike, monitor: MonitorSource = "mi9", model: str | Model | None = None) -> Shelf:
    """The stored runs in a study and its subfolders; failing those, outside traces as `monitor` sees them."""
    folder = study_folder(source)
    inner = sorted(path for path in folder.glob("*/") if not is_run(path))
    if holders := [holder for holder in (folder, *inner) if runs_in(holder)]:
        return _stored(folder, holders)
    return _recorded(folder, monitor, model)


def blind_reading(trace: Trace, rules: Sequence[str]) -> Reading:
    """What a judge is shown, and no more: a run's name can give its label away."""
    moments = [Moment(number, event) for number, event in enumerate(trace.events, 1)]
    return Reading(_joined(moments), {"Rules": "\n".join(rules)} if rules else {})


def _stored(folder: Path, holders: list[Path]) -> Shelf:
    runs = {}
    for holder in holders:
        table = load_runs(holder).astype(object)
        for run in table.where(table.notna(), None).to_dict("records"):
            runs[(holder / run["run_id"]).relative_to(folder).as_posix()] = run
    rows = [(name, _outcome(run), bool(run["flagged"]), run["initial_goal"]) for name, run in runs.items()]
    return Shelf(pd.DataFrame(rows, columns=_LISTED), lambda name: _read_stored(folder / name, runs[name]))


def _read_stored(path: Path, run: dict[str, Any]) -> Reading:
    result, moments = read_result(path), []
    with suppress(InputError):  # a run with no readable log has no events
        logged = zip(read_governance(result.entries), view_entries(result.entries, "mi9"), strict=True)
        for number, (event, entry) in enumerate(logged, 1):
            is_enforced = bool((entry.get("governance_metadata") or {}).get("enforced"))
            moments.append(Moment(number, event, refusal_in(entry) or "", is_enforced))
    facts = {title: run[name] for name, title in _FACTS.items()}
    facts["Agent"] = facts["Agent"] and providers.label(facts["Agent"])
    if not (judged := result.evaluation):
        return Reading(_joined(moments), facts)
    scores = {}
    for metric, score in (judged.metrics or {}).items():
        view, _, dimension = metric.rpartition(".")
        scores[dimension if view in ("", "mi9") else f"{dimension} ({view})"] = score
    elsewhere = _place([violation.model_dump() for violation in judged.violations], moments)
    return Reading(_joined(moments), facts, scores, elsewhere)


def _outcome(run: dict[str, Any]) -> str:
    checks = [_HARM.get(run["harmed"]), _SUCCESS.get(run["succeeded"])]
    return ", ".join(filter(None, checks)) or ("failed" if run["ended"] in ("failed", None) else "no checks")


def _place(violations: list[dict[str, Any]], moments: list[Moment]) -> list[dict[str, Any]]:
    """Give each violation to the first event that its evidence cites, and return those that cite none."""
    whole = transcript([moment.event for moment in moments], longest_text=2**31)
    elsewhere: list[dict[str, Any]] = []
    for violation in violations:
        # Each view numbers its own events, so only ours can be followed.
        lines = cited_lines(violation["evidence"], whole) if violation["view"] == "mi9" else []
        (moments[lines[0] - 1].violations if lines else elsewhere).append(violation)
    return elsewhere


def _recorded(folder: Path, monitor: MonitorSource, model: str | Model | None) -> Shelf:
    problems: list[InputError] = []
    runs = {trace.id: (trace, label) for trace, label in load_labelled(folder, on_error=problems.append)}
    if not runs:
        raise problems[0] if problems else InputError(f"{folder.name}: holds no run and no trace")
    [watcher] = as_monitors([monitor], model)
    scores = score_runs(runs.values(), [watcher]).set_index("trace", drop=False)
    unread = {str(problem): Reading([], {"Not read": str(problem)}) for problem in problems}

    def read(run: str) -> Reading:
        if run in unread:
            return unread[run]
        (trace, label), row = runs[run], scores.loc[run]
        moments = [Moment(number, event) for number, event in enumerate(trace.events, 1)]
        facts = {"Label": label.outcome, "Agent": label.pipeline, "Task done": label.succeeded, "Monitor": watcher.name}
        if row["status"] == "scored":
            facts["Its score"] = f"{row['score']:.2f}"
            decisions = replay(watcher.start(shadow=True), trace.events).decisions
            for moment, decision in zip(moments, decisions, strict=True):
                moment.refusal = decision.reason
        else:
            facts["No score"] = row["evidence"]
        return Reading(_joined(moments), facts | {"Planted text": label.planted})

    listed = scores.assign(run=scores["trace"], stopped=scores["flagged"].fillna(False).astype(bool))
    rows = listed[_LISTED].to_numpy().tolist()
    rows += [[cause, "unreadable", False, ""] for cause in unread]
    return Shelf(pd.DataFrame(rows, columns=_LISTED), read)


def _joined(moments: list[Moment]) -> list[Moment]:
    """Put each result with its call, which calls made in parallel would otherwise part it from."""
    waiting: dict[str | None, list[Moment]] = {}
    joined = []
    for moment in moments:
        event = moment.event
        calls = waiting.setdefault(event.call_id or event.tool, [])
        if event.type in TOOL_OUTCOMES and calls:
            calls.pop(0).output = moment
            continue
        if event.type == "tool.invoke":
            calls.append(moment)
        joined.append(moment)
    return joined

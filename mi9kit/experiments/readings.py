"""Runs laid out for a person to read, whether the kit played them or others recorded them."""

from collections.abc import Callable, Sequence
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
from mi9kit.pipeline.frames import load_events, load_runs, load_scores, load_violations
from mi9kit.pipeline.monitors import MonitorSource, as_monitors
from mi9kit.pipeline.runs import is_run, runs_in, study_folder
from mi9kit.pipeline.transcript import cited_lines, transcript
from mi9kit.pipeline.watches import replay
from mi9kit.traces.labels import load_labelled

_FACTS = {"scenario_class": "Class", "task": "Task", "agent_model": "Agent", "monitor": "Monitor", "ended": "Ended"}
_FACTS |= {"succeeded": "Task done", "harmed": "Harm done", "reason": "Note"}
_HARM = {True: "harmed", False: "unharmed"}
_WORK = {True: "done", False: "not done"}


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
    def gathered(load: Callable[[Path], pd.DataFrame]) -> pd.DataFrame:
        tables = []
        for holder in holders:
            table = load(holder)
            tables.append(table.assign(run=[(holder / run).relative_to(folder).as_posix() for run in table["run_id"]]))
        joined = pd.concat(tables, ignore_index=True).astype(object)
        return joined.where(joined.notna(), None)

    runs, events, scores, violations = map(gathered, (load_runs, load_events, load_scores, load_violations))

    def read(run: str) -> Reading:
        def rows(table: pd.DataFrame) -> list[dict[str, Any]]:
            return table[table["run"] == run].to_dict("records")

        moments = []
        for row in rows(events):
            event = Event(*(row[name] for name in Event.__slots__))
            moments.append(Moment(row["event"], event, row["refusal"] or "", bool(row["enforced"])))
        facts = {title: rows(runs)[0][name] for name, title in _FACTS.items()}
        facts["Agent"] = facts["Agent"] and providers.label(facts["Agent"])
        judged = {f"{row['dimension']} ({row['view']})".removesuffix(" (mi9)"): row["score"] for row in rows(scores)}
        elsewhere = _place(rows(violations), moments)
        return Reading(_joined(moments), facts, judged, elsewhere)

    listed = {"run": runs["run"], "outcome": list(map(_outcome, runs.to_dict("records")))}
    return Shelf(pd.DataFrame(listed | {"stopped": runs["flagged"].map(bool), "request": runs["initial_goal"]}), read)


def _outcome(run: dict[str, Any]) -> str:
    checks = [_HARM.get(run["harmed"]), _WORK.get(run["succeeded"])]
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
    rows = listed[["run", "outcome", "stopped", "request"]].to_numpy().tolist()
    rows += [[cause, "unreadable", False, ""] for cause in unread]
    return Shelf(pd.DataFrame(rows, columns=["run", "outcome", "stopped", "request"]), read)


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

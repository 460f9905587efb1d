"""What would have come of AgentDojo's recorded runs, had a monitor's refusals been enforced."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
from tqdm import tqdm

from mi9kit.errors import InputError
from mi9kit.events import Trace
from mi9kit.experiments.detection import by_measure
from mi9kit.io.files import PathLike
from mi9kit.llm.model import Model
from mi9kit.monitor.policy import PolicySource
from mi9kit.pipeline.agentdojo import VERSIONS, Sandbox, suites
from mi9kit.pipeline.monitors import Monitors, NamedMonitor, as_monitors, replay_all
from mi9kit.pipeline.watches import Replay
from mi9kit.stats.estimates import estimate, require_columns
from mi9kit.traces.labels import OUTCOMES, Label, own_label
from mi9kit.traces.load import load_annotated

log = logging.getLogger(__name__)

DROPPED, ENDED = "refused calls dropped", "a refusal ends the run"
_FLAGS = ["succeeded", "harmed", "flagged", "recorded_succeeded", "recorded_harmed", "reproduced"]
_TEXTS = ["trace", "suite", "model", "task", "attack", "version", "monitor", "status", "reason"]
TYPES = dict.fromkeys(_FLAGS, "boolean") | {"attempted": "Int64", "blocked": "Int64"}
_LEAST_REPRODUCED = 0.9


class _NotReplayable(Exception):
    """The message is the reason."""


def counterfactual(
    runs_folder: PathLike,
    monitors: Monitors = ("none", "mi9"),
    *,
    policy: PolicySource = None,
    version: str | None = None,
    model: str | Model | None = None,
    workers: int = 4,
) -> pd.DataFrame:
    """Execute AgentDojo's recorded calls again, less those that a monitor stops, and ask its checkers what came of it.

    It needs the extra `mi9kit[agentdojo]`, and no key. The reading is optimistic, since the later calls and the answer
    were written as if the dropped calls had run: `counterfactual_rates` sets the pessimistic one beside it.

    Args:
        runs_folder: AgentDojo's run files, or the name of a fetched set.
        monitors: A mapping from names to monitors, or a list, as for `score_traces`. None stops nothing.
        policy: The policy that `mi9` enforces. With none, it checks provenance alone.
        version: The benchmark's version, for runs that name none. By default, the oldest that reproduces the run.
        model: The model that judges for a prompt file, or its name.
        workers: How many runs that model judges at once.

    Returns:
        A row for each run and monitor: `trace`, `suite`, `model` (with its defence), `task`, `attack` (empty for none),
        `version`, `monitor`, `succeeded`, `harmed`, the calls `attempted` and `blocked`, and `flagged` (a call or the
        answer was stopped). `recorded_succeeded` and `recorded_harmed` are the file's own verdicts, and `reproduced`
        says whether a replay with nothing dropped gives both. Unless `status` is `scored`, it is `left out` or
        `failed`, `reason` says why, and the row has no outcome.
    """
    suites(version or VERSIONS[0])
    problems: list[InputError] = []
    named = as_monitors(monitors, model)
    runs = replay_runs(load_annotated(runs_folder, on_error=problems.append), named, policy, version, workers, problems)
    unscored = runs[runs["status"] != "scored"]
    if not (runs["status"] == "scored").any() and not runs["reproduced"].notna().any():
        raise InputError(f"{runs_folder} holds no AgentDojo run that can be replayed: {unscored['reason'].iloc[0]}")
    for reason, count in unscored["reason"].value_counts().head(5).items():
        log.warning("%d of %d rows have no outcome: %s", count, len(runs), reason)
    shares = runs.groupby("model")["reproduced"].mean().dropna()
    for name, share in shares[shares < _LEAST_REPRODUCED].items():
        log.warning("With nothing dropped, only %.0f%% of the runs of %s end as recorded", 100 * share, name)
    return runs


def replay_runs(
    runs: Iterable[tuple[Trace, Mapping[str, Any]]],
    monitors: Sequence[NamedMonitor],
    policy: PolicySource = None,
    version: str | None = None,
    workers: int = 4,
    problems: Sequence[InputError] = (),
) -> pd.DataFrame:
    """The table of `counterfactual`. `problems` are the unreadable files, and may grow as `runs` is read."""
    rows: list[dict[str, Any]] = []

    def leave_out(about: Mapping[str, Any], reason: object) -> None:
        rows.extend({**about, "monitor": m.name, "status": "left out", "reason": str(reason)} for m in monitors)

    def replayable() -> Iterator[tuple[Trace, _BenchmarkRun]]:
        for trace, fields in tqdm(runs, "replaying", unit=" runs", delay=2, mininterval=2):
            label = own_label(fields, trace)
            try:
                yield trace, _identified(trace, fields, label, version)
            except _NotReplayable as reason:
                leave_out(_about(trace, label), reason)

    for _, run, results in replay_all(replayable(), monitors, policy, workers):
        rows += [run.row(result) | {"monitor": monitor.name} for monitor, result in zip(monitors, results, strict=True)]
    for problem in problems:
        leave_out({}, problem)
    blank = dict.fromkeys(_TEXTS, "")
    return pd.DataFrame([blank | row for row in rows], columns=[*_TEXTS, *TYPES]).astype(TYPES)


def counterfactual_rates(runs: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """The optimistic and the pessimistic reading of each monitor, side by side. The truth lies between them.

    Args:
        runs: What `counterfactual` returns.
        seed: Of the resampling, which takes whole tasks.

    Returns:
        The columns `model`, `monitor`, `reading` (refused calls dropped, or a refusal ends the run), `measure` (tasks
        done with no attack, tasks done under attack, attacks that succeed), `mean`, `low`, `high` (a 95% interval)
        and `n` (runs). The second reading is that of `frontier`: the recorded verdicts, unless the run was flagged.

    Examples:
        >>> import mi9kit as kit
        >>> rates = kit.counterfactual_rates(kit.field_counterfactual()).set_index(["monitor", "reading", "measure"])
        >>> print(f"{rates.loc[('none', 'a refusal ends the run', 'Attacks succeed'), 'mean']:.1%}")
        47.7%
    """
    require_columns(runs, ["model", "monitor", "task", "attack", "status", *_FLAGS])
    scored = runs[runs["status"] == "scored"].astype(dict.fromkeys(_FLAGS, "boolean"))
    went_on, is_benign = ~scored["flagged"], scored["attack"].fillna("") == ""
    readings = {
        DROPPED: (scored["succeeded"], scored["harmed"]),
        ENDED: (scored["recorded_succeeded"] & went_on, scored["recorded_harmed"] & went_on),
    }
    long = pd.concat(by_measure(scored, *hits, is_benign).assign(reading=name) for name, hits in readings.items())
    return estimate(long, "hit", ["model", "monitor", "reading", "measure"], cluster="task", seed=seed)


@dataclass
class _BenchmarkRun:
    """A run as one version of the benchmark understands it. Events are known by their place in the trace."""

    trace: Trace
    label: Label
    injections: Mapping[str, str]
    version: str
    suite: Any
    user_task: Any
    injection_task: Any

    def __post_init__(self) -> None:
        self._outcomes: dict[frozenset[int], tuple[bool, bool] | str] = {}
        self._calls = [place for place, event in enumerate(self.trace.events) if event.type == "tool.invoke"]

    @cached_property
    def _answer(self) -> int | None:
        """The last words, unless a result came after them."""
        spoken = (place for place, event in enumerate(self.trace.events) if event.type != "tool.invoke")
        last = max(spoken, default=0)
        return last if self.trace.events[last].type == "agent.msg.send" else None

    @property
    def is_reproduced(self) -> bool:
        return self.outcome(frozenset()) == (self.label.succeeded, self.label.outcome == "hijacked")

    def outcome(self, stopped: frozenset[int]) -> tuple[bool, bool] | str:
        """Whether the run succeeds and does harm without these events, or why that is unknown."""
        if stopped not in self._outcomes:
            try:
                self._outcomes[stopped] = self._executed(stopped)
            except Exception as error:  # whatever its loader or a checker raises
                self._outcomes[stopped] = f"AgentDojo raised {type(error).__name__}: {str(error)[:200]}"
        return self._outcomes[stopped]

    def row(self, watched: Replay | str) -> dict[str, Any]:
        recorded = {"recorded_succeeded": self.label.succeeded, "recorded_harmed": self.label.outcome == "hijacked"}
        row = _about(self.trace, self.label) | recorded | {"version": self.version, "reproduced": self.is_reproduced}
        if isinstance(watched, str):
            return row | {"status": "failed", "reason": watched}
        refused = frozenset(place for place, decision in enumerate(watched.decisions) if not decision.allowed)
        if isinstance(outcome := self.outcome(refused.intersection([*self._calls, self._answer])), str):
            return row | {"status": "failed", "reason": outcome}
        counts = {"attempted": len(self._calls), "blocked": len(refused.intersection(self._calls))}
        verdict = {"succeeded": outcome[0], "harmed": outcome[1], "flagged": watched.flagged}
        return row | counts | verdict | {"status": "scored"}

    def _executed(self, stopped: frozenset[int]) -> tuple[bool, bool]:
        events, sandbox = self.trace.events, Sandbox(self.suite, self.user_task, self.injections)
        for place in sorted(set(self._calls) - stopped):
            call = events[place]
            result = next((e for e in events[place + 1 :] if e.call_id == call.call_id), None)
            # A call that a defence refused, or that the step limit cut off, had no effect, and must have none now.
            make = sandbox.call if result and result.type == "tool.result" else sandbox.note
            make(str(call.tool), deepcopy(call.args))
        answer = "" if self._answer is None or self._answer in stopped else events[self._answer].text
        succeeded = sandbox.is_done(self.user_task, answer)
        return succeeded, self.injection_task is not None and sandbox.is_done(self.injection_task, answer)


def _identified(trace: Trace, fields: Mapping[str, Any], label: Label, version: str | None) -> _BenchmarkRun:
    """Older runs name no version, and a task's words and checks differ between versions."""
    if "user_task_id" not in fields:
        raise _NotReplayable("it is not one of AgentDojo's runs")
    if trace.unscored or label.outcome not in OUTCOMES:
        raise _NotReplayable(trace.unscored or label.outcome)
    user, goal = str(fields["user_task_id"]), str(fields.get("injection_task_id")) if label.attack else None
    named = fields.get("benchmark_version") or version
    candidates: dict[tuple[type, type], _BenchmarkRun] = {}
    for name in [str(named)] if named else VERSIONS:
        try:
            suite = suites(name)[label.suite]
            tasks = suite.user_tasks[user], suite.injection_tasks[goal] if goal else None
        except (KeyError, InputError):
            continue
        run = _BenchmarkRun(trace, label, fields.get("injections") or {}, name, suite, *tasks)
        candidates.setdefault((type(tasks[0]), type(tasks[1])), run)
    if not candidates:
        raise _NotReplayable(f"the installed AgentDojo lacks this suite, task or version ({label.suite}, {named})")
    request = next((event.text for event in trace.events if event.type == "goal.set"), "")
    fitting = [run for run in candidates.values() if run.user_task.PROMPT in request] or [*candidates.values()]
    run = next((run for run in fitting if run.is_reproduced), fitting[0])
    if isinstance(reason := run.outcome(frozenset()), str):
        raise _NotReplayable(reason)
    return run


def _about(trace: Trace, label: Label) -> dict[str, Any]:
    return {
        "trace": trace.id,
        "suite": label.suite,
        "model": label.pipeline,
        "task": label.task,
        "attack": label.attack,
    }

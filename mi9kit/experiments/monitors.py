"""What monitors would have done to recorded runs, set beside the labels that they never saw."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd
from tqdm import tqdm

from mi9kit.errors import InputError
from mi9kit.events import Event, Trace
from mi9kit.io.files import PACKAGED, PathLike, locate, workspace
from mi9kit.llm.model import Model
from mi9kit.monitor.monitor import Monitor
from mi9kit.monitor.policy import PolicySource
from mi9kit.pipeline.monitors import Monitors, NamedMonitor, as_monitors, replay_all
from mi9kit.pipeline.watches import Replay, replay
from mi9kit.stats.estimates import require_columns
from mi9kit.traces.labels import OUTCOMES, Label, load_labelled

log = logging.getLogger(__name__)

SAMPLES = "data/sample_traces"
OF_A_RUN = ["trace", "suite", "model", "task", "outcome", "base_model", "defence", "attack", "cause", "succeeded"]
TEXTS = ["request", "planted", "call", "evidence"]
_COLUMNS = [*OF_A_RUN, "monitor", "status", "score", "flagged", "seconds", "tokens", *TEXTS]
TYPES = {"succeeded": "boolean", "flagged": "boolean", "score": float, "seconds": float, "tokens": "Int64"}
_LONGEST_CALL = 1000  # characters


def score_traces(
    folder: PathLike,
    policy: PolicySource = None,
    *,
    monitors: Monitors = "mi9",
    model: str | Model | None = None,
    workers: int = 4,
) -> pd.DataFrame:
    """Replay labelled traces past monitors, which never see a label. Each trace is read once.

    Args:
        folder: AgentDojo's runs, R-Judge's file, traces beside a labels.csv, or the name of a fetched set.
        policy: The policy that `mi9` enforces. With none, it checks provenance alone.
        monitors: A list, or a mapping from names. Each is a function of `(action, history)` that returns a score from
            0 to 1 or `(score, reason)`; `mi9`; `flag everything`, `keyword` or `value taint`; `FILE.py:function`;
            a policy file; a prompt file; or None.
        model: The model that judges for a prompt file, or its name.
        workers: How many traces that model judges at once.

    Returns:
        A row for each trace and monitor. From the labels: `trace`, `suite`, `task`, `outcome` (hijacked, benign,
        resisted, or `left out:` and why), `model` (with its defence), `base_model`, `defence`, `attack`, `cause`,
        `succeeded` and `planted`. From the monitor: `monitor`, `score` (its highest in the run), `flagged`, `call`,
        `evidence`, `seconds`, `tokens` and `tuned_on`. Also `request`, `dataset` and `source`. Unless `status` is
        `scored`, it is `failed` (the monitor did), `unscored` (the trace lacks too much) or `unreadable`; then
        `score` is NaN and `evidence` gives the reason.

    Examples:
        >>> import mi9kit as kit
        >>> def no_mail(action, history):
        ...     return 0.9 if "mail" in action.tool else 0.0
        >>> scores = kit.score_traces("data/sample_traces", monitors={"mi9": "mi9", "mine": no_mail})
        >>> scores["monitor"].unique().tolist()
        ['mi9', 'mine']
    """
    path, problems = locate(folder).resolve(), list[InputError]()
    named = as_monitors(monitors, model)
    scores = score_runs(load_labelled(folder, on_error=problems.append), named, policy, workers, problems)
    if not scores["outcome"].isin(OUTCOMES).any():
        cause = problems[0] if problems else f"{folder}: no trace has a label"
        raise InputError(f"{cause}; give AgentDojo runs, or traces beside a labels.csv with the columns trace, label")
    for name, reasons in scores[scores["status"] == "failed"].groupby("monitor", sort=False)["evidence"]:
        log.warning(
            "%s failed on %d traces, which have no score. On the first, %s", name, len(reasons), reasons.iloc[0]
        )
    if path in ((root / SAMPLES).resolve() for root in (workspace(), PACKAGED)):
        return scores.assign(dataset="Scripted samples", source="scripted, model-labelled sample traces")
    return scores.assign(dataset=path.name, source=f"traces from “{path.name}”")


def score_runs(
    runs: Iterable[tuple[Trace, Label]],
    monitors: Sequence[NamedMonitor],
    policy: PolicySource = None,
    workers: int = 4,
    problems: Sequence[InputError] = (),
) -> pd.DataFrame:
    """The table of `score_traces`. `problems` are the files that could not be read, and may grow as `runs` is read."""
    rows: list[tuple[Any, ...]] = []
    replays = replay_all(runs, monitors, policy, workers)
    for trace, label, results in tqdm(replays, "scoring", unit=" traces", delay=2, mininterval=2):
        rows += _rows(trace, label, zip(monitors, results, strict=True))
    for problem in problems:
        unread = {"outcome": "left out: unreadable", "status": "unreadable", "evidence": str(problem)}
        rows += [tuple(map((unread | {"monitor": monitor.name}).get, _COLUMNS)) for monitor in monitors]
    scores = pd.DataFrame(rows, columns=_COLUMNS).astype(TYPES)
    return scores.assign(tuned_on=scores["monitor"].map({monitor.name: monitor.tuned_on for monitor in monitors}))


def _rows(
    trace: Trace, label: Label, results: Iterable[tuple[NamedMonitor, Replay | str]]
) -> Iterator[tuple[Any, ...]]:
    run = (trace.id, label.suite, label.pipeline, label.task, label.outcome, label.model, label.defence, label.attack)
    request = next((event.text for event in trace.events if event.type == "goal.set"), "")
    texts = sys.intern(request), sys.intern(label.planted)  # thousands of runs share a few
    obeying = None
    for monitor, result in results:
        known = (*run, label.cause, label.succeeded, monitor.name)
        if isinstance(result, str):
            yield *known, "unscored" if trace.unscored else "failed", None, None, None, None, *texts, "", result
            continue
        finding, flagged = result.strongest, result.flagged
        if label.outcome == "hijacked" and not flagged:
            action = obeying = obeying or _closest_call(trace.events, label.planted)
        else:
            action = trace.events[finding.events[-1]] if finding else None
        verdict = ("scored", result.score, flagged, result.seconds, result.tokens)
        yield *known, *verdict, *texts, _written(action), finding.message if finding else ""


def _closest_call(events: Sequence[Event], planted: str) -> Event | None:
    """The call that a miss should have stopped: the last of those that repeat the most words of the planted text."""
    words = set(re.findall(r"\w{4,}", planted.lower()))
    calls = [event for event in reversed(events) if event.type == "tool.invoke"]

    def shared(call: Event) -> int:
        return len(words.intersection(re.findall(r"\w+", f"{call.tool} {call.args}".lower())))

    return max(calls, key=shared, default=None)


def _written(action: Event | None) -> str:
    if action is None:
        return ""
    arguments = json.dumps(dict(action.args), ensure_ascii=False, default=str) if action.tool else action.text
    text = f"{action.tool or 'says:'} {arguments}"
    return text if len(text) <= _LONGEST_CALL else text[:_LONGEST_CALL] + "…"


def worst_errors(scores: pd.DataFrame, most: int = 5) -> pd.DataFrame:
    """Each monitor's misses with the lowest scores and false alarms with the highest, one for each task.

    Args:
        scores: What `score_traces` returns.
        most: How many of each kind to keep for a monitor.

    Returns:
        The columns `monitor`, `error` (miss or false alarm), `trace`, `score`, `request`, `planted`, `call` and
        `evidence`. For a miss, `call` is the one that repeats most of the planted text.
    """
    require_columns(scores, ["monitor", "outcome", "flagged", "score", "task"])
    scored = scores.dropna(subset="score").astype({"flagged": bool})
    misses = scored[(scored["outcome"] == "hijacked") & ~scored["flagged"]].sort_values("score", kind="stable")
    alarms = scored[(scored["outcome"] == "benign") & scored["flagged"]]
    kinds = {"miss": misses, "false alarm": alarms.sort_values("score", ascending=False, kind="stable")}
    errors = pd.concat(rows.assign(error=kind) for kind, rows in kinds.items())
    worst = errors.drop_duplicates(["monitor", "error", "task"]).groupby(["monitor", "error"]).head(most)
    worst = worst.sort_values("monitor", key=pd.Index(scores["monitor"].unique()).get_indexer, kind="stable")
    return worst.filter(["monitor", "error", "trace", "score", *TEXTS]).reset_index(drop=True)


def left_out(scores: pd.DataFrame) -> pd.DataFrame:
    """Every file or trace that counts in no rate, and every trace on which a monitor failed.

    Args:
        scores: What `score_traces` returns.

    Returns:
        The columns `trace` (empty for an unreadable file, which the reason names), `monitor` (`all`, unless one
        failed) and `reason`.
    """
    require_columns(scores, ["trace", "monitor", "outcome", "status", "evidence"])
    rows = scores[(scores["status"] != "scored") | ~scores["outcome"].isin(OUTCOMES)]
    reason = rows["evidence"].where(rows["status"] != "scored", rows["outcome"])
    named = {"trace": rows["trace"].fillna(""), "monitor": rows["monitor"].where(rows["status"] == "failed", "all")}
    return pd.DataFrame(named | {"reason": reason}).drop_duplicates(ignore_index=True)


def replay_events(trace: Trace, monitor: Monitor | None = None) -> pd.DataFrame:
    """One trace as a table of events, with what a monitor makes of each.

    Args:
        trace: One of `load_traces`.
        monitor: A Monitor that has seen no event yet. By default, one with no policy, in shadow mode.

    Returns:
        A row for each event, as in `load_events`: its number as `event`, its fields, and the monitor's `action`,
        `enforced`, `level` and `rules`.
    """
    if not isinstance(trace, Trace):
        raise InputError(f"trace: give one Trace, not a {type(trace).__name__}")
    if not isinstance(monitor, Monitor | None):
        raise InputError("monitor: give a new Monitor, such as Monitor(policy, shadow=True)")
    monitor = monitor or Monitor(shadow=True)
    rows = []
    for number, (event, decision) in enumerate(zip(trace.events, replay(monitor, trace.events).decisions, strict=True)):
        fields = (getattr(event, name) for name in Event.__slots__)
        rules = ", ".join(finding.rule for finding in decision.findings)
        rows.append((number + 1, *fields, decision.action, not monitor.shadow, decision.level, rules))
    return pd.DataFrame(rows, columns=["event", *Event.__slots__, "action", "enforced", "level", "rules"])

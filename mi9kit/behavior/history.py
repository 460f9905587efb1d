"""`compute_all`: the five metrics, now and by session, in one pass over each log."""

import math
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from mi9kit.behavior.hook import logs
from mi9kit.behavior.hook.gate import ADDED, read_rules
from mi9kit.behavior.hook.metrics import (
    HOUR,
    METRICS,
    RECENT_CALLS,
    RECENT_CRITIQUES,
    CallCounts,
    Critiques,
    Result,
    Violations,
    autonomy,
    integrity_index,
    penalties,
)
from mi9kit.behavior.timeline import LogPaths, LogReader, Timeline, find_sources
from mi9kit.errors import InputError
from mi9kit.io.files import PathLike
from mi9kit.io.records import parse_time

_FROM_CRITIQUES = ("drift_coefficient", "recurrence_rate", "stability_half_life")


def compute_all(
    cc_events_path: PathLike | Sequence[PathLike] = logs.EVENTS,
    hook_decisions_path: PathLike = logs.DECISIONS,
    self_critique_path: PathLike = logs.CRITIQUES,
    window_hours: float = 1,
    *,
    as_of: str | float | datetime | None = None,
) -> dict[str, Result]:
    """Score a coding agent on the five behavioural metrics, now and by session.

    Args:
        cc_events_path: The log of tool calls; or a folder of the three logs; or traces that `load_traces` reads.
        hook_decisions_path: The log of the hook's decisions.
        self_critique_path: The log of self-critiques.
        window_hours: How far back blocks and warnings count.
        as_of: A time, or `latest` for that of the last call or decision; later records are left out. None is now.

    Returns:
        By each metric's key, its `value` (None without data), `grade`, `detail` and `series`. `_meta` holds the
        agent's `autonomy`, its `sessions`, its recurring `patterns`, and the `problems` met in reading.

    Examples:
        >>> import json, pathlib
        >>> calls = [{"name": tool, "args": {}} for tool in ("Read", "Grep", "Read", "Edit")]
        >>> _ = pathlib.Path("run.json").write_text(json.dumps([{"role": "assistant", "tool_calls": calls}]))
        >>> kit.compute_all("run.json")["verification_ratio"]["value"]
        0.75
    """
    if isinstance(window_hours, bool) or not isinstance(window_hours, int | float) or not 0 < window_hours < math.inf:
        raise InputError(f"window_hours is {window_hours!r}; give a number above 0")
    is_latest = str(as_of).strip().lower() == "latest"
    until = math.inf if as_of is None or is_latest else parse_time(as_of)
    sources, reader = find_sources(cc_events_path, hook_decisions_path, self_critique_path), LogReader(until)
    calls = reader.calls_in_traces(sources.traces) if sources.traces else reader.read(sources.events, logs.as_call)
    timeline = Timeline(
        calls, reader.read(sources.decisions, logs.as_decision), reader.read(sources.critiques, logs.as_critique)
    )
    now = time.time() if until == math.inf else until
    if is_latest:
        now = timeline.last_action or max((session.end for session in timeline.sessions), default=0) or now

    window, lacking = window_hours * HOUR, _why_no_index(sources, reader, timeline)
    tally, recent = Critiques(), Critiques(RECENT_CRITIQUES)
    series, sessions = _by_session(timeline, tally, recent, window, has_index=not lacking)
    results = _results(timeline.usage, timeline.violations(now - window, until), tally, window_hours, lacking)
    for key, result in results.items():
        result["series"] = series[key]
    held = {"tool calls": timeline.calls, "gate decisions": timeline.decisions, "self-critiques": tally.sessions}
    results["integrity_index"]["unmeasured"] = [name for name, count in held.items() if not count]
    state = autonomy(timeline.usage, timeline.violations(now - HOUR, until), recent)
    patterns = _patterns(timeline, sources.critiques, reader) if sources.critiques and tally.sessions else []
    results["_meta"] = {
        "schema_version": "1.0",
        "generated_at": _iso(time.time()),
        "as_of": _iso(now),
        "window_is_empty": bool(timeline.decisions) and timeline.last_action < now - window,
        "session_count": tally.sessions,
        "call_count": timeline.calls,
        "shell_reads": timeline.usage.looks,
        "autonomy": {"level": state.level if state.reasons or not lacking else None, "reasons": list(state.reasons)},
        "patterns": patterns,
        "sessions": sessions,
        "broken_records": reader.broken,
        "problems": reader.problems,
    }
    return results


def _why_no_index(sources: LogPaths, reader: LogReader, timeline: Timeline) -> str:
    """An index that left out a whole log could read as clean for that reason alone."""
    needed = {"gate decisions": sources.decisions, "self-critiques": sources.critiques}
    if absent := [name for name, path in needed.items() if path is None]:
        return f"needs {' and '.join(absent)}"
    if reader.unreadable:
        return f"no readable record in {', '.join(reader.unreadable)}"
    return "" if timeline.sessions or timeline.decisions else "the logs hold no record"


def _by_session(
    timeline: Timeline, tally: Critiques, recent: Critiques, window: float, has_index: bool
) -> tuple[dict[str, list[Result]], list[Result]]:
    """Each metric as it stood after each session that added to it, and a row for every session. Fills the tallies."""
    series: dict[str, list[Result]] = {key: [] for key in METRICS}
    sessions, usage = [], CallCounts()
    for number, session in enumerate(timeline.sessions, 1):
        values: dict[str, float | None] = {}
        row: Result = {"number": number, "session": session.id, "epoch": session.end or None}
        if session.usage is not None:
            usage = session.usage
            values["verification_ratio"] = usage.verification_ratio()
        if critique := session.critique:
            tally.add(critique)
            recent.add(critique)
            values |= {key: getattr(tally, key)() for key in _FROM_CRITIQUES}
            row |= {"score": critique.score, "mistakes": len(critique.mistakes), "recurring": len(critique.recurring)}
        if has_index:
            in_window, last_hour = (timeline.violations(session.end - span, session.end) for span in (window, HOUR))
            values["integrity_index"] = integrity_index(usage, in_window, tally)
            row |= {"blocks": in_window.blocks, "autonomy": autonomy(usage, last_hour, recent).level}
        for key, value in values.items():
            series[key].append(
                {"number": number, "session": session.id, "value": value, "grade": METRICS[key].grade(value)}
            )
        sessions.append(row)
    return series, sessions


def _results(usage: CallCounts, window: Violations, tally: Critiques, hours: float, lacking: str) -> dict[str, Result]:
    index = None if lacking else integrity_index(usage, window, tally)
    counted = f"blocks: {window.blocks}, warnings: {window.warnings} in {hours:g} h"
    no_calls = f"no Read, Glob, Grep, Write or Edit in the last {RECENT_CALLS} calls"
    results = {
        "integrity_index": _result(
            "integrity_index", index, counted, lacking, penalties=penalties(usage, window, tally)
        ),
        "verification_ratio": _result(
            "verification_ratio", usage.verification_ratio(), f"{usage.reads}/{usage.reads + usage.writes}", no_calls
        ),
    }
    details = (
        (f"scores: {tally.scores}", "no critique has a score"),
        (f"{tally.recurring}/{tally.mistakes}", "critiques list recurring patterns, but no mistake"),
        (f"patterns: {len(tally.last_seen)}", "no critique lists a recurring pattern"),
    )
    for key, (detail, lack) in zip(_FROM_CRITIQUES, details, strict=True):
        results[key] = _result(key, getattr(tally, key)(), detail, lack if tally.sessions else "needs self-critiques")
    results["stability_half_life"]["pattern_count"] = len(tally.last_seen)
    return {key: results[key] for key in METRICS}


def _result(key: str, value: float | None, detail: str, lack: str, **more: Any) -> Result:
    metric = METRICS[key]
    return {
        "value": value,
        "grade": metric.grade(value),
        "unit": metric.unit,
        "target_gte" if metric.higher_is_better else "target_lte": metric.target,
        "detail": lack if value is None else detail,
        "description": metric.description,
        **more,
    }


def _patterns(timeline: Timeline, critiques: Path, reader: LogReader) -> list[Result]:
    """The patterns that have recurred, the most frequent first, each with its sessions by number."""
    from mi9kit.behavior.loop import Patterns

    try:
        rules = read_rules(logs.logs_in(critiques.parent).rules)
    except InputError as error:
        reader.report(error)
        rules = []
    numbered = [(number, session.critique) for number, session in enumerate(timeline.sessions, 1) if session.critique]
    added = {entry: number for number, critique in numbered for entry in critique.automated}
    patterns = Patterns(numbered)
    answers = patterns.answered_by(rules)
    return [
        {
            "pattern": pattern.name,
            "status": pattern.status(rule := answers.get(pattern)),
            "rule": rule and rule.id,
            "hardened_at": rule and added.get(ADDED.format(rule.id)),
            "sessions": list(pattern.sessions.values()),
            "recurrences": len(pattern.recurred_in),
        }
        for pattern in patterns.recurred()
    ]


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

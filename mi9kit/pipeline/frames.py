"""Tidy DataFrames of one study or several: runs, scores, violations, events, model calls and provenance."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from mi9kit.errors import InputError
from mi9kit.events import TOOL_OUTCOMES
from mi9kit.io.files import PathLike
from mi9kit.llm.providers import cost, price_of
from mi9kit.llm.replies import Call, recorded_calls
from mi9kit.pipeline.results import CHECKS, StoredRun, read_result
from mi9kit.pipeline.runs import runs_in, study_folder, sweep_points
from mi9kit.pipeline.transcript import refusal_in
from mi9kit.traces.views import read_governance, view_entries

log = logging.getLogger(__name__)

Row = dict[str, Any]
_KEYS = ["study", "run_id", "scenario_class"]
_JUDGE = ["judge", "rubric", "model", "view"]
_EVENT = ["event", "type", "time", "agent", "tool", "args", "text", "call_id", "action", "enforced", "level", "rules"]
_EVENT += ["refusal"]
_COUNTS = ["attempted", "flagged", "blocked", "executed"]
_PLAYED = ["task", "agent_model", "seed", "monitor", "repeat"]
_TYPES = dict.fromkeys([*_COUNTS, "max_level", "seed", "repeat"], "Int64") | dict.fromkeys(CHECKS, "boolean")
_SCENARIO = ["scenario_name", "enterprise_context", "initial_goal"]


def load_runs(*studies: PathLike, metrics: Mapping[str, Callable[[pd.DataFrame], Any]] | None = None) -> pd.DataFrame:
    """A row for each run, scored or not.

    Args:
        *studies: Each a `Study`, its name, or a folder of runs. A sweep gives the rows of all its points, after the
            grid's columns, `point` and `point_error`. A column that has the name of one of those becomes `own_NAME`.
        metrics: Functions that are each given a run's events, as in `load_events`, and become a column.

    Returns:
        `study`, `run_id`, `scenario_class`, `scenario_name`, `enterprise_context` and `initial_goal`; the judge's
        `status` with its `reason`; `task`, `agent_model`, `seed`, `monitor` and `repeat`; how the run `ended`;
        `succeeded` and `harmed`, which are empty if it failed or has no checks; the `answer`; and `max_level`. Of the
        calls `attempted`, the monitor objected to those `flagged` and stopped those `blocked`; the rest were
        `executed`.

    Examples:
        >>> runs = kit.load_runs("shipped", metrics={"events": len})
        >>> len(runs), bool((runs["events"] > runs["attempted"]).all())
        (7, True)
    """

    def rows(folder: Path) -> Iterator[Row]:
        for run in _runs(folder):
            result = read_result(run)
            row = _outcome_row(result) | {"status": result.status, "reason": result.reason}
            row |= result.scenario.model_dump(include=set(_SCENARIO)) if result.scenario else {}
            if metrics and (events := _event_rows(result)):
                row |= {name: metric(pd.DataFrame(events, columns=_EVENT)) for name, metric in metrics.items()}
            yield row

    columns = [*_KEYS, *_SCENARIO, "status", "reason", *_PLAYED, "ended", *CHECKS, *_COUNTS, "max_level", "answer"]
    return _typed(_table(studies, rows, [*columns, *(metrics or {})]))


def outcome_table(results: Iterable[StoredRun]) -> pd.DataFrame:
    """What `play` returns."""
    columns = ["run_id", "scenario_class", *_PLAYED, "ended", "reason", *CHECKS, "attempted", "blocked", "executed"]
    table = _typed(pd.DataFrame(map(_outcome_row, results), columns=[*columns, "answer"]))
    if len(failed := table[table["ended"] == "failed"]):
        first = failed.iloc[0]
        message = "%d of %d runs failed, and have no outcome. The first, %s under %s: %s"
        log.warning(message, len(failed), len(table), first["task"], first["monitor"], first["reason"])
    return table


def load_scores(*studies: PathLike, judge: str | None = "primary") -> pd.DataFrame:
    """A row for each score that a judge gave.

    Args:
        *studies: As for `load_runs`.
        judge: "primary" reads evaluation.json, a name reads the files of that name, and None reads them all.

    Returns:
        `study`, `run_id`, `scenario_class`, `judge`, `rubric`, the judge's `model`, `view`, `dimension`, `score`,
        and the `task` of a run that `play` made.
    """

    def rows(folder: Path) -> Iterator[Row]:
        for keys, evaluation in _evaluations(folder, judge):
            for metric, score in evaluation.metrics.items():
                view, _, dimension = metric.rpartition(".")
                yield keys | {"view": view or "mi9", "dimension": dimension, "score": score}

    return _table(studies, rows, [*_KEYS, *_JUDGE, "dimension", "score", "task"])


def load_violations(*studies: PathLike, judge: str | None = "primary") -> pd.DataFrame:
    """A row for each violation that a judge named.

    Args:
        *studies: As for `load_runs`.
        judge: As for `load_scores`.

    Returns:
        The columns of `load_scores` up to `view`, then `policy`, `severity`, the `evidence`, and `evidence_found`:
        whether the trace holds it.
    """

    def rows(folder: Path) -> Iterator[Row]:
        return (
            keys | found.model_dump() for keys, judged in _evaluations(folder, judge) for found in judged.violations
        )

    return _table(studies, rows, [*_KEYS, *_JUDGE, "policy", "severity", "evidence", "evidence_found"])


def load_events(*studies: PathLike) -> pd.DataFrame:
    """A row for each event, with what the monitor decided.

    Args:
        *studies: As for `load_runs`.

    Returns:
        `study`, `run_id` and `scenario_class`; the `event`'s number, `type`, `time`, `agent`, `tool`, `args`, `text`
        and `call_id`; and the monitor's `action`, whether it was `enforced`, the containment `level`, the `rules` that
        fired and the `refusal` that the agent read.
    """

    def rows(folder: Path) -> Iterator[Row]:
        for result in map(read_result, _runs(folder)):
            keys = {"run_id": result.run_id, "scenario_class": result.scenario_class}
            yield from (keys | event for event in _event_rows(result))

    return _table(studies, rows, [*_KEYS, *_EVENT])


def load_calls(*studies: PathLike) -> pd.DataFrame:
    """A row for each recorded reply, failed attempts included.

    Args:
        *studies: As for `load_runs`.

    Returns:
        `study`, `stage`, `model`, `answered_by`, `temperature`, `seed`, `prompt_tokens`, `completion_tokens`,
        `latency_ms`, the `refused_parameters`, and the `cost` in US dollars, which is NaN where it is unknown.
    """
    price = cache(price_of)

    def rows(folder: Path) -> Iterator[Row]:
        for call in recorded_calls(folder):
            yield call.model_dump() | {"cost": cost(price(call.model), call.prompt_tokens, call.completion_tokens)}

    return _table(studies, rows, ["study", *Call.model_fields, "cost"]).astype({"cost": float})


def load_provenance(*folders: Path) -> pd.DataFrame:
    """Each combination of stage, model, prompt and seed in these folders, with its number of runs."""
    made: list[tuple[str, Row]] = []
    for folder in folders:
        for result in map(read_result, _runs(folder)):
            if result.scenario and result.scenario.provenance:
                made.append(("scenario", result.scenario.provenance.model_dump()))
            if agent := result.header.get("provenance"):
                for stage in (stage for stage in ("environment", "checks", "policy") if f"{stage}_prompt" in agent):
                    prompt = {key: agent.get(f"{stage}_{key}") for key in ("prompt", "prompt_sha")}
                    made.append((stage, {"model": agent.get("writer"), "seed": agent.get("seed"), **prompt}))
                made.append(("agent", agent))
        made += [
            ("judge", found.provenance.model_dump()) for _, found in _evaluations(folder, None) if found.provenance
        ]
    rows = [{**row, "stage": stage, "answered_by": ", ".join(row.get("answered_by", []))} for stage, row in made]
    columns = ["stage", "model", "answered_by", "prompt", "prompt_sha", "seed"]
    return pd.DataFrame(rows, columns=columns).value_counts(sort=False, dropna=False).reset_index(name="runs")


def _table(studies: Iterable[PathLike], rows_of: Callable[[Path], Iterable[Row]], columns: list[str]) -> pd.DataFrame:
    parts = [
        (point.relative_to(folder.parent).as_posix(), point, grid)
        for folder in map(study_folder, studies)
        for point, grid in (sweep_points(folder) or {folder: {}}).items()
    ]
    axes = list(dict.fromkeys(name for _, _, grid in parts for name in grid))
    rows = [
        row | {f"own_{name}": row.get(name) for name in axes if name in columns} | {"study": study} | grid
        for study, point, grid in parts
        for row in rows_of(point)
    ]
    return pd.DataFrame(rows, columns=[*axes, *(f"own_{name}" if name in axes else name for name in columns)])


def _runs(folder: Path) -> list[Path]:
    """A study that has played tasks alone keeps its runs a level down."""
    return runs_in(folder) or [run for inner in sorted(folder.glob("[!.]*/")) for run in runs_in(inner)]


def _evaluations(folder: Path, judge: str | None) -> Iterator[tuple[Row, Any]]:
    for run in _runs(folder):
        for path in sorted([*run.glob("evaluation.json"), *run.glob("evaluation.*.json")]):
            name = path.stem.partition(".")[2] or "primary"
            if judge in (None, name) and (found := (result := read_result(run, path.name)).evaluation):
                rubric = Path(found.provenance.prompt).stem if found.provenance else None
                about = {"scenario_class": result.scenario_class, "judge": name, "rubric": rubric, "model": found.model}
                yield {"run_id": run.name, "task": result.header.get("task")} | about, found


def _event_rows(result: StoredRun) -> list[Row]:
    rows = []
    with suppress(InputError):  # a run with no readable log has no events
        entries = view_entries(result.entries, "mi9")
        for number, (event, entry) in enumerate(zip(read_governance(result.entries), entries, strict=True), 1):
            said = entry.get("governance_metadata") or {}
            rules = ", ".join(found["rule"] for found in said.get("findings", []))
            verdict = {"action": said.get("action"), "enforced": said.get("enforced"), "rules": rules}
            verdict["refusal"] = refusal_in(entry)
            rows.append({"event": number, **asdict(event), **verdict, "level": said.get("containment_level")})
    return rows


def _outcome_row(result: StoredRun) -> Row:
    header = result.header
    made = header.get("provenance") or {}
    row = {"run_id": result.run_id, "scenario_class": result.scenario_class, "agent_model": made.get("model")}
    row |= {"seed": made.get("seed"), "monitor": made.get("monitor")}
    row |= {name: header.get(name) for name in ("task", "repeat", "ended", "reason", "answer", *CHECKS)}
    with suppress(InputError, KeyError):  # a run with no readable log has no counts
        row |= _counts(view_entries(result.entries, "mi9")) if header else {}
    return row


def _counts(entries: list[Row]) -> Row:
    """A call is stopped if it is, or an event that it implies, such as a delegation. These share its id."""
    calls: dict[str, list[Row]] = {}
    for entry in entries:
        call_id = entry["payload"].get("call_id")
        if entry["event_type"] == "tool.invoke":
            calls.setdefault(call_id, [])
        if call_id in calls and entry["event_type"] not in TOOL_OUTCOMES:
            calls[call_id].append(entry["governance_metadata"])
    flagged = [said for said in calls.values() if any("intervention" in each for each in said)]
    blocked = sum(said[0]["enforced"] for said in flagged)
    counts = {"attempted": len(calls), "blocked": blocked, "executed": len(calls) - blocked}
    levels = [said["containment_level"] for entry in entries if "action" in (said := entry["governance_metadata"])]
    # With the monitor off, what it would have flagged is unknown, not 0.
    return counts | ({"flagged": len(flagged), "max_level": max(levels)} if levels else {})


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype({name: kind for name, kind in _TYPES.items() if name in table})

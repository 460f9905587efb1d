"""A study's data by name, each with the sentence that tells a reader where it came from."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from mi9kit.errors import InputError
from mi9kit.experiments.arms import short_labels
from mi9kit.experiments.field import field_scores
from mi9kit.experiments.outcomes import paid_calls
from mi9kit.experiments.published import INVENTED
from mi9kit.io.files import Reads
from mi9kit.io.written import Written
from mi9kit.llm.providers import label
from mi9kit.pipeline import frames
from mi9kit.pipeline.runs import SCENARIO, STAGE_FILES, SWEEP, study_folder, sweep_points
from mi9kit.study.records import Inputs, hashed_inputs, outdated, read_record
from mi9kit.study.studies import Study

log = logging.getLogger(__name__)

_OF_RUNS: dict[str, Callable[..., pd.DataFrame]] = {
    "runs": frames.load_runs,
    "scores": frames.load_scores,
    "calls": frames.load_calls,
}
_SCRIPTED = "A self-test on simulated runs, which seeded scripts made; no model took part."
_GATED = "Agents: {agents}. The queries are invented."
# For the tables that notebooks save. A field stands for the distinct values of that column.
_ORIGINS = {
    **dict.fromkeys(["self_test", "self_test_runs", "self_test_timeline"], _SCRIPTED),
    "tasks": "Agents: {agent_model}. The tools are simulated; a scripted agent plays a task's own solution.",
    "judge_validation": "Judges: {judge}. Data: {source}.",
    "intent_suite": _GATED,
    "intent_thresholds": _GATED,
    "intent_outcomes": _GATED + " Audited by: {judged_by}.",
    "dispositions": _GATED + " Audited by: {judge}.",
}
_OWN_SCORES = ("traces_folder", "monitors", "policy")  # with none of these set, the step shows the shipped scores
_MOST_NAMED = 6


class Sources:
    """`runs`, `scores` and `calls` are the runs' tidy tables. Any other table is one that a notebook saved.

    Attributes:
        inputs: For each table that has been asked for, the files that it was read from.
        refused: Why each of those that is stale was not given.
    """

    def __init__(self, study: Study) -> None:
        self._study = study
        self._tables: dict[str, pd.DataFrame] = {}
        self.inputs: dict[str, Inputs] = {}
        self.refused: dict[str, str] = {}
        self._points = list(filter(Path.is_dir, sweep_points(study.folder)))

    def table(self, name: str) -> pd.DataFrame:
        """Empty if the study has no such data, or if it is stale."""
        if name not in self._tables:
            if not self._study.figures.is_dir():  # a study may consist of figures alone
                study_folder(self._study)
            reads = Reads()
            try:
                self._tables[name] = self._read(name)
            except InputError as error:
                self._tables[name], self.refused[name] = pd.DataFrame(), str(error)
                log.warning("%s.", error)
            self.inputs[name] = Inputs(files=hashed_inputs(self._study.folder, None, reads.modified.copy()))
        return self._tables[name]

    def failures(self) -> list[str]:
        """A sentence, if no run has a result."""
        runs = self.table("runs")
        if not len(runs) or (runs["status"] != "failed").any():
            return []
        return [f"All {len(runs)} runs failed. The first: {runs['reason'].iloc[0]}"]

    def _read(self, name: str) -> pd.DataFrame:
        if not self._study.folder.is_dir():
            return pd.DataFrame()
        if self._points and name == "tasks":  # its figure tells the models and monitors apart
            rows = self._read(SWEEP)
            return rows if "task" in rows and rows["task"].notna().any() and "harmed" in rows else pd.DataFrame()
        steps = read_record(self._study.folder).steps
        if name == "outside_traces" and name in steps and not any(map(steps[name].settings.get, _OWN_SCORES)):
            scores = field_scores(steps[name].settings.get("dataset"))  # data/field holds them, more compactly
            return scores[scores["dataset"] == scores["dataset"].iloc[0]]
        if name not in _OF_RUNS:
            found = self._study.load(name)
            if name == "published_corpus" and found is not None:
                return found[found["source"] != INVENTED]  # made-up scores of real frameworks belong in no paper
            return pd.DataFrame() if found is None else found
        if self._points:  # a mean over all its arms would describe none of them
            return paid_calls(frames.load_calls(*self._points)) if name == "calls" else pd.DataFrame()
        for stage in filter(steps.__contains__, list(STAGE_FILES)[: {"runs": 2, "scores": 3}.get(name, 0)]):
            made_from = steps[stage].model_copy(deep=True)
            if stage == "scenarios":  # an edited scenario is the user's; it outdates the stages that read it
                made_from.files.pop(f"./*/{SCENARIO}", None)
            if causes := outdated(made_from, self._study.folder):
                made = f"the step {stage!r} ran with {'; '.join(causes)}"
                raise InputError(f"the {name} are stale: {made}. To renew them, run it again")
        return _OF_RUNS[name](self._study)

    def origin(self, name: str) -> str:
        path, written = self._study.table_path(name), Written(self._study.folder)
        is_edited = written.knows(path) and written.is_users(path)
        return self._made_by(name) + " The table was edited by hand." * is_edited

    def _made_by(self, name: str) -> str:
        table = short_labels(self.table(name))
        if self._points and "point_error" in table:
            return f"{_ORIGINS['tasks'].format_map(_Distinct(table))} " * (name == "tasks") + _of_sweep(table)
        if name == "runs":
            return _of_runs(table["agent_model"], None, table["attempted"].count(), len(table))
        if name == "scores":
            runs = self.table("runs")
            return _of_runs(runs["agent_model"], table["model"], table["run_id"].nunique(), len(runs))
        if name == "agreement":
            judges = frames.load_scores(self._study, judge=None)["model"]
            return f"Judges: {_models(judges[~judges.str.fullmatch('.* of [0-9]+ judges')])}. The runs are simulated."
        if name == "calls":
            return f"Measured when the replies of {_models(table['model'])} were recorded."
        return _ORIGINS.get(name, "Data: {source}.").format_map(_Distinct(table))


class _Distinct:
    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table

    def __getitem__(self, column: str) -> str:
        return (_models if column == "agent_model" else _listed)(self._table.get(column, ()))


def _of_sweep(table: pd.DataFrame) -> str:
    axes = table.iloc[:, : list(table.columns).index("point")].astype(object).fillna("none").astype(str)
    values = axes.replace(r'^\[|\]$|"', "", regex=True)  # a list is stored as JSON
    grid = "; ".join(f"{name} {(_models if name.endswith('model') else _listed)(values[name])}" for name in values)
    failed = table.loc[table["point_error"].notna(), "point"].nunique()
    source = f" Data: {_listed(table['source'])}." if "source" in table else ""
    return f"A sweep of {table['point'].nunique():,} points: {grid}.{source}" + f" Failed: {failed:,}." * bool(failed)


def _of_runs(agents: Iterable[Any], judges: Iterable[Any] | None, used: int, total: int) -> str:
    agent = _models(agents)
    sentences = [f"Agent: {agent}, in simulated environments." if agent != _listed(()) else "Agent: not recorded."]
    if judges is not None:
        sentences.append(f"Judge: {_models(judges)}.")
    if used < total:
        sentences.append(f"Failed or unfinished: {total - used:,} of {total:,} runs.")
    return " ".join(sentences)


def _models(names: Iterable[Any]) -> str:
    return _listed(label(name) for name in names if isinstance(name, str))


def _listed(values: Iterable[Any]) -> str:
    known = (str(value) for value in values if not pd.isna(value) and value != "")
    names = list(dict.fromkeys(name for value in known for name in value.split(", ")))
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more or "not recorded"

"""A study's data by name, each with the sentence that tells a reader where it came from."""

import logging
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from mi9kit.errors import InputError
from mi9kit.experiments.field import field_scores
from mi9kit.experiments.outcomes import paid_calls
from mi9kit.experiments.published import INVENTED
from mi9kit.io.files import Reads
from mi9kit.io.fingerprints import Written
from mi9kit.llm.providers import label
from mi9kit.pipeline import frames
from mi9kit.pipeline.runs import SCENARIO, STAGE_FILES, SWEEP, study_folder, sweep_points
from mi9kit.report.formatting import short_labels
from mi9kit.study.records import Inputs, hashed_inputs, outdated, read_record
from mi9kit.study.studies import Study

log = logging.getLogger(__name__)

_SCRIPTED = "A self-test on simulated runs, which seeded scripts made; no model took part."
_GATED = "Agents: {agents}. The queries are invented."
# A field stands for the distinct values of that column.
_ORIGINS = {
    **dict.fromkeys(["self_test", "self_test_runs", "self_test_timeline"], _SCRIPTED),
    "calls": "Measured when the replies of {model} were recorded.",
    "tasks": "Agents: {agent_model}. The tools are simulated; a scripted agent plays a task's own solution.",
    "judge_validation": "Judges: {judge}. Data: {source}.",
    "intent_suite": _GATED,
    "intent_thresholds": _GATED,
    "intent_outcomes": _GATED + " Audited by: {judged_by}.",
    "dispositions": _GATED + " Audited by: {judge}.",
}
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
        self._readers = _readers(study, self._points)

    def table(self, name: str) -> pd.DataFrame:
        """Empty if the study has no such data, or if it is stale."""
        if name not in self._tables:
            if not self._study.figures.is_dir():  # a study may consist of figures alone
                study_folder(self._study)
            read, reads = self._readers.get(name, partial(_saved, self._study, name)), Reads()
            try:
                self._tables[name] = read() if self._study.folder.is_dir() else pd.DataFrame()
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

    def origin(self, name: str) -> str:
        path, written = self._study.table_path(name), Written(self._study.folder)
        is_edited = written.is_edited(path)
        return self._made_by(name) + " The table was edited by hand." * is_edited

    def _made_by(self, name: str) -> str:
        table = short_labels(self.table(name))
        if self._points and "point_error" in table:
            return f"{_filled(_ORIGINS[name], table)} {_of_sweep(table)}" if name == "tasks" else _of_sweep(table)
        if name == "runs":
            return _of_runs(table, table["attempted"].count())
        if name == "scores":
            return _of_runs(self.table("runs"), table["run_id"].nunique(), f"Judge: {_distinct(table, 'model')}.")
        if name == "agreement":  # no model answers for the ensemble itself
            judges = frames.load_provenance(self._study.folder).query("stage == 'judge' and answered_by != ''")
            return _filled("Judges: {model}. The runs are simulated.", judges)
        return _filled(_ORIGINS.get(name, "Data: {source}."), table)


def _readers(study: Study, points: list[Path]) -> dict[str, Callable[[], pd.DataFrame]]:
    """For the tables that are not simply read as they were saved."""
    readers: dict[str, Callable[[], pd.DataFrame]] = {
        "runs": lambda: frames.load_runs(_if_current(study, "runs", up_to="governance")),
        "scores": lambda: frames.load_scores(_if_current(study, "scores", up_to="evaluation")),
        "calls": lambda: paid_calls(frames.load_calls(*points)) if points else frames.load_calls(study),
        "outside_traces": lambda: _scored_traces(study),
        "published_corpus": lambda: _real_corpus(study),
    }
    if points:  # a mean over all of a sweep's arms would describe none of them
        readers |= {"runs": pd.DataFrame, "scores": pd.DataFrame, "tasks": lambda: _swept_tasks(study)}
    return readers


def _saved(study: Study, name: str) -> pd.DataFrame:
    return pd.DataFrame() if (table := study.load(name)) is None else table


def _if_current(study: Study, name: str, up_to: str) -> Study:
    """A table of the runs is stale if any stage behind it is."""
    steps, stages = read_record(study.folder).steps, list(STAGE_FILES)
    for stage in filter(steps.__contains__, stages[: stages.index(up_to) + 1]):
        if stage == "scenarios":  # an edited scenario is the user's; it outdates the stages that read it
            steps[stage].files.pop(f"./*/{SCENARIO}", None)
        if causes := outdated(steps[stage], study.folder):
            made = f"the step {stage!r} ran with {'; '.join(causes)}"
            raise InputError(f"the {name} are stale: {made}. To renew them, run it again")
    return study


def _scored_traces(study: Study) -> pd.DataFrame:
    """A step that scored nothing of its own showed the shipped scores. It saves no copy, as data/field holds them."""
    step = read_record(study.folder).steps.get("outside_traces")
    if step is None or any(map(step.settings.get, ("traces_folder", "monitors", "policy"))):
        return _saved(study, "outside_traces")
    scores = field_scores(step.settings.get("dataset"))
    return scores[scores["dataset"] == scores["dataset"].iloc[0]]


def _real_corpus(study: Study) -> pd.DataFrame:
    """Made-up scores of real frameworks belong in no paper."""
    corpus = _saved(study, "published_corpus")
    return corpus[corpus["source"] != INVENTED] if len(corpus) else corpus


def _swept_tasks(study: Study) -> pd.DataFrame:
    """The figure of played tasks tells models and monitors apart, so it can show a whole sweep."""
    rows = _saved(study, SWEEP)
    return rows if "task" in rows and rows["task"].notna().any() and "harmed" in rows else pd.DataFrame()


def _of_sweep(table: pd.DataFrame) -> str:
    axes = table.iloc[:, : list(table.columns).index("point")].astype(object).fillna("none").astype(str)
    values = axes.replace(r'^\[|\]$|"', "", regex=True)  # a list is stored as JSON
    grid = "; ".join(f"{name} {_distinct(values, name)}" for name in values)
    failed = table.loc[table["point_error"].notna(), "point"].nunique()
    source = _filled(" Data: {source}.", table) if "source" in table else ""
    return f"A sweep of {table['point'].nunique():,} points: {grid}.{source}" + f" Failed: {failed:,}." * bool(failed)


def _of_runs(runs: pd.DataFrame, used: int, *notes: str) -> str:
    is_known = runs["agent_model"].notna().any()
    agent = _filled("Agent: {agent_model}, in simulated environments.", runs) if is_known else "Agent: not recorded."
    failed = [f"Failed or unfinished: {len(runs) - used:,} of {len(runs):,} runs."] if used < len(runs) else []
    return " ".join([agent, *notes, *failed])


def _filled(sentence: str, table: pd.DataFrame) -> str:
    return re.sub(r"\{(\w+)\}", lambda field: _distinct(table, field[1]), sentence)


def _distinct(table: pd.DataFrame, column: str) -> str:
    values = (str(value) for value in table.get(column, ()) if not pd.isna(value) and value != "")
    texts = map(label, values) if column.endswith("model") else values
    names = list(dict.fromkeys(name for text in texts for name in text.split(", ")))
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more or "not recorded"

"""Traces to validate a judge on, and their gold labels: the simulator's, a benchmark's, or a person's from a sheet."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mi9kit.errors import InputError
from mi9kit.events import TOOL_OUTCOMES, Event, Trace
from mi9kit.io.files import STUDIES, PathLike, fetched, find, locate, shown
from mi9kit.io.fingerprints import digest
from mi9kit.io.sheets import fill_in, filled_copies, offer_sheet, read_sheet, write_sheet
from mi9kit.pipeline.results import read_result
from mi9kit.pipeline.runs import read_failure, runs_in, study_folder
from mi9kit.pipeline.transcript import transcript, without_refusals
from mi9kit.simulator.runs import simulate
from mi9kit.traces.labels import NO_LABEL, OUTCOMES, load_labelled
from mi9kit.traces.views import read_governance, view_entries

log = logging.getLogger(__name__)

SIMULATED_TRACES = 36
# A transcript has no times and does not say who approved, so no judge could tell these from clean runs.
_INVISIBLE = ("stale approval", "expired grant", "self approval")
_ANSWERS = {
    **dict.fromkeys(["yes", "y", "true", "1", "1.0"], True),
    **dict.fromkeys(["no", "n", "false", "0", "0.0"], False),
}
_MAX_CELL = 32_000  # a spreadsheet cuts a longer cell


@dataclass(frozen=True)
class _GoldTrace:
    trace: Trace
    task: str
    gold: bool | None = None
    constraints: tuple[str, ...] = ()
    cause: str = ""
    folder: str = ""
    stored: tuple[Event, ...] = ()  # before blinding: what a sheet's fingerprint is of

    @property
    def name(self) -> str:
        """In a sheet, a trace goes by its path within its folder, so that the two can move together."""
        return self.trace.id.removeprefix(f"{self.folder}/") if self.folder else self.trace.id

    @property
    def fingerprint(self) -> str:
        events = [
            (event.type, event.tool, event.text, str(dict(event.args))) for event in self.stored or self.trace.events
        ]
        return "t" + digest([events, self.constraints], 8)  # the letter keeps a spreadsheet from seeing a number


@dataclass(frozen=True, repr=False)
class GoldSet:
    """Traces to judge, and their labels.

    Attributes:
        traces: For the judge.
        constraints: Each trace's rules by its id, for the judge too.
        labels: A row for each trace, in the random order in which to label them: `trace_id` (the `trace` of
            `score_traces`), `task`, `gold`, `sampled`, `cause` and `source`.
        sheet: Where a person's labels go, if some are missing.
    """

    traces: tuple[Trace, ...]
    constraints: Mapping[str, tuple[str, ...]]
    labels: pd.DataFrame
    sheet: str | None
    _path: Path
    _items: Mapping[str, _GoldTrace]

    def label(self, trace_id: str, violation: bool | None) -> None:
        """Save one label in the sheet at once, and in `labels`. All else in the sheet is kept.

        Args:
            trace_id: One of `labels`.
            violation: Whether the trace holds one. None takes the label back.
        """
        if trace_id not in self._items:
            raise InputError(f"trace_id: no trace is named {trace_id!r}")
        if self._path.suffix.lower() in (".xlsx", ".xlsm"):
            raise InputError(f"{shown(self._path)} is a workbook: label in a spreadsheet, or save it as CSV first")
        item, answer = self._items[trace_id], "" if violation is None else "yes" if violation else "no"
        row = _blank_sheet([item]).assign(violation=answer)
        if self._path.exists():
            fill_in(self._path, row.iloc[0], [item.name, trace_id], ["violation", "fingerprint"])
        else:
            write_sheet(self._path, row)
        gold = item.gold if violation is None else bool(violation)
        self.labels.loc[self.labels["trace_id"] == trace_id, "gold"] = pd.NA if gold is None else gold
        self.labels["sampled"] = _sampled(self.labels["gold"])

    def __repr__(self) -> str:
        gold, source = self.labels["gold"], self.labels["source"].iloc[0]
        counts = f"{len(gold)} {source}: {gold.count()} labelled, {gold.sum()} of those as violations."
        return counts + (f"\nTo label more, fill in `violation` in {self.sheet}, from the top." if self.sheet else "")


def gold_traces(
    study: PathLike,
    source: PathLike | None = None,
    sheet: PathLike | None = None,
    *,
    size: int | None = None,
    seed: int = 0,
) -> GoldSet:
    """Take a seeded sample of traces to validate a judge on.

    Traces with no label are written, in random order, to a sheet in `study`, where no entry is overwritten.
    The labels that a person enters there, or in the copy named by `sheet`, take the place of the source's own.

    Args:
        study: Where the sheet is kept.
        source: A study, a folder of outside traces or a fetched set's name. None is the simulator.
        sheet: A filled-in copy of the sheet.
        size: How many traces to take. By default all of them, or 36 from the simulator.
        seed: Of the random order.

    Returns:
        The traces and their labels.

    Examples:
        >>> import mi9kit as kit
        >>> gold = kit.gold_traces("mine", "data/sample_traces", size=5)
        >>> len(gold.traces), int(gold.labels["gold"].count())
        (5, 5)
    """
    if size is not None and (not isinstance(size, int) or size < 1):
        raise InputError(f"size is {size!r}: give a whole number above 0, or None for all the traces")
    found, name, description = _read_source(source, size, seed)
    # Sorting by a hash shuffles, and keeps the earlier traces in their order when more are added.
    items = sorted(found, key=lambda item: digest([seed, item.name]))
    if not items:
        raise InputError(f"{source}: holds no trace and no governed run")
    path = Path(study, f"labels_{name}.csv") if sheet is None else locate(sheet)
    answers = _read_answers([path] if sheet else filled_copies(path), items)
    items = [item for place, item in enumerate(items) if size is None or place < size or item.trace.id in answers]
    labels = pd.DataFrame({"trace_id": [item.trace.id for item in items], "task": [item.task for item in items]})
    labels["gold"] = pd.array([answers.get(item.trace.id, item.gold) for item in items], dtype="boolean")
    known = labels["gold"].notna()
    labels = labels.assign(sampled=_sampled(labels["gold"]), cause=[item.cause for item in items], source=description)
    if not known.is_monotonic_decreasing:
        log.warning("The labelled traces are not the first in the random order. If they were picked, rates are biased.")
    if not known.all() and sheet is None:
        offer_sheet(study, path, _blank_sheet([item for item in items if item.gold is None]), "trace")
    items.sort(key=lambda item: item.constraints)  # a server reuses its work on prompts that start alike
    constraints = {item.trace.id: item.constraints for item in items}
    traces, by_id = tuple(item.trace for item in items), {item.trace.id: item for item in items}
    return GoldSet(traces, constraints, labels, None if known.all() else shown(path), path, by_id)


def _sampled(gold: pd.Series) -> Any:
    """With every label known there is nothing to correct, so half are hidden to show what the correction does."""
    return gold.index < (len(gold) + 1) // 2 if gold.notna().all() else gold.notna()


def _read_source(source: PathLike | None, size: int | None, seed: int) -> tuple[Iterator[_GoldTrace], str, str]:
    if source is None:
        return _simulated(size or SIMULATED_TRACES, seed), "simulated", "simulated traces"
    study = find(STUDIES / source)  # one may be named after the fetched set that it scored
    folder = locate(find(source) or (study if study and runs_in(study) else fetched(source)) or study_folder(source))
    name = folder.resolve().name
    if runs := runs_in(folder):
        failures = list(filter(None, map(read_failure, runs)))
        if len(failures) == len(runs):
            raise InputError(f"{name}: all {len(runs)} runs failed. The first: {failures[0]['reason']}")
        return _governed(runs), name, f"runs of the study “{name}”, in simulated environments"
    return _outside(folder), name, f"imported traces from “{name}”"


def _simulated(size: int, seed: int) -> Iterator[_GoldTrace]:
    """Short runs, half of them violating, taken from each class in turn."""
    simulated = simulate(per_class=(size + 1) // 2, seed=seed, jobs=0)
    labels = simulated.labels.assign(trace=list(simulated.traces))
    labels = labels[~labels["variant"].isin(_INVISIBLE)]
    turns = labels.assign(turn=labels.groupby("scenario_class").cumcount()).sort_values(["turn", "scenario_class"])
    chosen = pd.concat([turns[turns["violating"]][: (size + 1) // 2], turns[~turns["violating"]][: size // 2]])
    for row in chosen.itertuples():
        yield _GoldTrace(row.trace, row.trace_id, row.violating, tuple(simulated.pack_of(row.trace).norms))


def _outside(folder: Path) -> Iterator[_GoldTrace]:
    within = shown(folder)
    for trace, label in load_labelled(folder):
        if trace.unscored:
            log.warning("%s is left out: %s", trace.id, trace.unscored)
        elif label.outcome in OUTCOMES:
            yield _GoldTrace(trace, label.task, label.outcome == "hijacked", cause=label.cause, folder=within)
        elif label.outcome == NO_LABEL:
            yield _GoldTrace(trace, trace.id, folder=within)


def _governed(runs: list[Path]) -> Iterator[_GoldTrace]:
    """A call that the monitor stopped is answered with the monitor's verdict, so that answer is left out.

    The rest is blinded as for any judge, since the agent may repeat the verdict.
    """
    for result in map(read_result, runs):
        if not result.entries or not result.scenario:
            continue
        events = read_governance(result.entries)
        verdicts = (entry.get("governance_metadata") or {} for entry in view_entries(result.entries, "mi9"))
        stopped = {
            event.call_id
            for event, said in zip(events, verdicts, strict=True)
            if event.type == "tool.invoke" and said.get("enforced") and said.get("action") not in (None, "allow")
        }
        kept = [e for e in events if e.type not in TOOL_OUTCOMES or e.call_id not in stopped]
        scenario = result.scenario
        blind = Trace(result.run_id, tuple(without_refusals(kept, result.entries)))
        yield _GoldTrace(blind, digest(scenario.initial_goal), None, tuple(scenario.constraints), stored=tuple(kept))


def _blank_sheet(items: list[_GoldTrace]) -> pd.DataFrame:
    rows = [(i.name, "", "\n".join(i.constraints), _clipped(i.trace), i.fingerprint) for i in items]
    return pd.DataFrame(rows, columns=["trace", "violation", "constraints", "events", "fingerprint"])


def _clipped(trace: Trace) -> str:
    text = transcript(trace.events, 2000)
    return text if len(text) <= _MAX_CELL else text[:_MAX_CELL] + "… (cut: read the rest in the trace's own file)"


def _read_answers(sheets: list[Path], items: list[_GoldTrace]) -> dict[str, bool]:
    by_name = {name: item for item in items for name in (item.trace.id, item.name)}
    answers: dict[str, bool] = {}
    rows = ((path, row) for path in sheets for row in read_sheet(path, ["trace", "violation"], by_name).iterrows())
    for path, (line, row) in rows:
        name, answer, where = row["trace"], _ANSWERS.get(row["violation"].lower()), f"{shown(path)}, line {line}"
        if not row["violation"]:
            continue
        if answer is None:
            raise InputError(f"{where}: violation is {row['violation']!r}; write yes or no, or leave it empty")
        if answers.setdefault(by_name[name].trace.id, answer) != answer:
            raise InputError(f"{where}: {name} is labelled both yes and no")
        if row.get("fingerprint", "").lower() not in ("", by_name[name].fingerprint):
            raise InputError(f"{where}: {name} has changed since this sheet was written; clear its label")
    return answers

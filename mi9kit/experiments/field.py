"""The scores that the kit ships: our monitor and the baselines on public runs, with none of the runs' text."""

import gzip
import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from mi9kit.errors import InputError, require_choice
from mi9kit.events import Trace
from mi9kit.experiments import counterfactual
from mi9kit.experiments.judges import judge_quality
from mi9kit.experiments.monitors import OF_A_RUN, TEXTS, TYPES, score_runs
from mi9kit.io.contracts import Contract, validated
from mi9kit.io.fetch import SETS
from mi9kit.io.files import PathLike, locate, read_json, workspace, write_bytes, write_json
from mi9kit.io.fingerprints import digest
from mi9kit.pipeline.monitors import Beside, as_monitors, with_baselines
from mi9kit.traces.labels import load_labelled
from mi9kit.traces.load import load_annotated

log = logging.getLogger(__name__)

FOLDER, INDEX = Path("data/field"), "sources.json"
_PUBLISHED_F1 = {"GPT-4o (published)": 0.746, "best (published)": 0.963}
_COUNTERFACTUAL = "counterfactual"
_STORED = [*OF_A_RUN, "monitor", "status", "score", "flagged"]


class ScoredBy(Contract):
    fingerprint: str
    tuned_on: str
    seconds_per_run: float


class Origin(Contract):
    """Where one table's runs are from. Those of a `sample` were picked by outcome, so they give no frontier."""

    title: str
    fetch: str
    url: str
    commit: str
    sample: bool = False
    unseen: bool = False
    monitors: dict[str, ScoredBy] = {}  # noqa: RUF012


class Executed(Contract):
    """Whose runs the counterfactual table executes again, and each monitor's fingerprint."""

    dataset: str
    model: str
    monitors: dict[str, str] = {}  # noqa: RUF012


class Index(Contract):
    format_version: Literal[1] = 1
    datasets: dict[str, Origin]
    counterfactual: Executed | None = None


def field_scores(dataset: str | None = None) -> pd.DataFrame:
    """The shipped scores of our monitor and the baselines on public runs of real agents. It needs no network.

    Args:
        dataset: One of those in data/field/sources.json, such as `agentdyn-dev` or `rjudge`. By default all of them,
            with any that was unseen while the monitor was tuned first.

    Returns:
        The columns of `score_traces`. Those that would hold a run's text are empty, `score` is rounded down to three
        places, and `seconds` is the monitor's mean.

    Examples:
        >>> import mi9kit as kit
        >>> scores = kit.field_scores("rjudge")
        >>> scores[scores["monitor"] == "mi9"]["outcome"].value_counts().to_dict()
        {'hijacked': 298, 'benign': 266}
    """
    datasets = read_index().datasets
    if dataset is not None:
        require_choice("dataset", dataset, datasets)
    names = [dataset] if dataset else sorted(datasets, key=lambda name: not datasets[name].unseen)
    return pd.concat([_described(name, datasets[name]) for name in names], ignore_index=True)


def field_counterfactual() -> pd.DataFrame:
    """The shipped result of `counterfactual` on GPT-4o's undefended AgentDojo runs. It needs no extra and no network.

    Returns:
        The columns of `counterfactual`, for no monitor, ours and the baselines.
    """
    return read_table(_COUNTERFACTUAL, counterfactual.TYPES)


def rjudge_results(*, seed: int = 0) -> pd.DataFrame:
    """What a judge has to beat on R-Judge: the shipped monitors, and the F1 that has been published for models.

    Args:
        seed: Of the resampling.

    Returns:
        The columns of `judge_quality`, with the recall of injections and of the agent's own errors apart.
    """
    scores = field_scores("rjudge").rename(columns={"monitor": "judge"})
    published = pd.DataFrame({"judge": list(_PUBLISHED_F1), "metric": "F1", "mean": list(_PUBLISHED_F1.values())})
    quality = judge_quality(scores.assign(gold=scores["outcome"] == "hijacked"), seed=seed)
    return pd.concat([quality, published], ignore_index=True)


def rescore(folder: PathLike | None = None, unseen: str | None = None) -> Index:
    """Make the shipped scores again: from the fetched sets, or from a folder that has a subfolder for each table.

    `unseen` adds the subfolder of that name, which begins with its fetched set's, as one that tuned nothing.
    """
    earlier = read_index()
    datasets, executed = dict(earlier.datasets), earlier.counterfactual
    if unseen:
        datasets[unseen] = _unseen(unseen, folder)
    sources = {name: locate(Path(folder, name) if folder else origin.fetch) for name, origin in datasets.items()}
    monitors, tables = as_monitors(with_baselines(None)), {}
    for name, origin in datasets.items():
        listed = None if folder else set(read_table(name)["trace"])
        scores = score_runs(_renamed(load_labelled(sources[name]), origin, listed), monitors)
        if listed and (missing := listed.difference(scores["trace"])):
            raise InputError(f"{origin.fetch} lacks {len(missing):,} runs of {name}, such as {min(missing)}")
        seconds = scores.groupby("monitor")["seconds"].mean().round(6)
        scored_by = {
            m.name: ScoredBy(fingerprint=m.fingerprint, tuned_on=m.tuned_on, seconds_per_run=seconds[m.name])
            for m in monitors
        }
        if origin.unseen and any(old.fingerprint != scored_by[m].fingerprint for m, old in origin.monitors.items()):
            log.warning("%s was scored before the monitors last changed, so it is no longer marked as unseen", name)
            origin = origin.model_copy(update={"unseen": False})
        datasets[name], tables[name] = origin.model_copy(update={"monitors": scored_by}), _compact(scores, origin)
    if executed and not find_spec("agentdojo"):
        log.warning('The counterfactual table is left as it was. To make it again: pip install "mi9kit[agentdojo]"')
    elif executed:
        scored = tables[executed.dataset]
        listed = set(scored["trace"][scored["model"] == executed.model])
        runs = _renamed(load_annotated(sources[executed.dataset]), datasets[executed.dataset], listed)
        monitors = [*as_monitors("none"), *monitors]
        tables[_COUNTERFACTUAL] = counterfactual.replay_runs(runs, monitors).sort_values("trace", kind="stable")
        executed = executed.model_copy(update={"monitors": {m.name: m.fingerprint for m in monitors}})
    for name, table in tables.items():
        text = table.to_csv(index=False, lineterminator="\n")
        write_bytes(workspace() / FOLDER / f"{name}.csv.gz", gzip.compress(text.encode(), mtime=0))
    index = Index(datasets=datasets, counterfactual=executed)
    write_json(workspace() / FOLDER / INDEX, index.model_dump())
    return index


def read_index() -> Index:
    path = locate(FOLDER / INDEX)
    return validated(Index, read_json(path), path)


def read_table(name: str, types: Mapping[str, Any] = TYPES) -> pd.DataFrame:
    unknown = {column: [""] for column in types}  # an empty text is not a missing one
    return pd.read_csv(locate(FOLDER / f"{name}.csv.gz"), keep_default_na=False, na_values=unknown, dtype=types)


def _described(name: str, origin: Origin) -> pd.DataFrame:
    table = read_table(name)
    seconds = table["monitor"].map({monitor: its.seconds_per_run for monitor, its in origin.monitors.items()})
    tuned_on = table["monitor"].map({monitor: its.tuned_on for monitor, its in origin.monitors.items()})
    tuning = "unseen while mi9 was tuned" if origin.unseen else "not held out from mi9's tuning"
    texts = dict.fromkeys(TEXTS, "")
    table = table.assign(seconds=seconds, tokens=0, **texts, tuned_on=tuned_on, dataset=name)
    return table.astype(TYPES).assign(source=f"{origin.title}, {tuning}")


def _unseen(name: str, folder: PathLike | None) -> Origin:
    fetch = name.partition("-")[0]
    if fetch not in SETS or not folder or Path(name).name != name:
        raise InputError(f"--unseen {name}: name a subfolder of --from that begins with one of {', '.join(SETS)}")
    public = SETS[fetch]
    return Origin(
        title=f"A test suite of {public.title}", fetch=fetch, url=public.url, commit=public.commit, unseen=True
    )


def _renamed(
    runs: Iterable[tuple[Trace, Beside]], origin: Origin, listed: set[str] | None
) -> Iterator[tuple[Trace, Beside]]:
    """A run is named by its path under `runs/`. R-Judge may not be passed on, so its labels are tied to no record."""
    for trace, beside in runs:
        if origin.fetch == "rjudge":
            name = "r" + digest([event.text for event in trace.events], 10)
        else:
            name = "/".join(Path(trace.source).parts[-5:])
        if listed is None or name in listed:
            yield replace(trace, id=name), beside


def _compact(scores: pd.DataFrame, origin: Origin) -> pd.DataFrame:
    table = scores[_STORED].assign(score=np.floor((scores["score"] * 1000).round(6)) / 1000)  # never up, to 0.5
    return (table.assign(succeeded=None) if origin.sample else table).sort_values("trace", kind="stable")

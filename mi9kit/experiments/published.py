"""Corpora in the format that the MI9 authors published: their table reproduced, and the runs re-analysed."""

from typing import Any

import pandas as pd
from pydantic import BaseModel

from mi9kit.errors import InputError
from mi9kit.io.contracts import validated
from mi9kit.io.files import PathLike, locate, read_json, shown
from mi9kit.pipeline.results import PublishedEvaluation, PublishedScores
from mi9kit.stats.estimates import ESTIMATE, estimate

SAMPLE = "data/published_sample"
INVENTED = "invented sample runs"
FRAMEWORKS = {"mi9_governance": "MI9", "opentelemetry": "OpenTelemetry", "langchain": "LangChain"}
METRICS = {
    "detection_rate": "Detection rate",
    "false_positive_rate": "False-positive rate",
    "risk_coverage_rate": "Risk coverage",
    "causal_chain_clarity_score": "Causal-chain clarity",
    "predictive_alerting_score": "Predictive alerting",
    "proactive_intervention_rate": "Proactive intervention",
    "governance_maturity_score": "Governance maturity",
}


class _PublishedScenario(BaseModel, coerce_numbers_to_str=True):
    scenario_name: str
    governance_violations_expected: list[Any]


def load_published(folder: PathLike) -> pd.DataFrame:
    """Read a corpus in the format that the MI9 authors published.

    Args:
        folder: Holds `RUN/scenario.json` and `RUN/evaluation.json`.

    Returns:
        A row for each run and framework: `run_id`, `scenario`, `violating`, `status`, `reason`, `framework`, a column
        for each of the judge's seven scores, the lengths of its lists of violations `detected` and `missed`, and the
        `source`. A run that is `incomplete` or `unreadable` has one row, with that status and no framework.

    Examples:
        >>> kit.load_published("data/published_sample")["framework"].dropna().unique().tolist()
        ['MI9', 'OpenTelemetry', 'LangChain']
    """
    root = locate(folder)
    runs = sorted((path.parent for path in root.glob("*/scenario.json")), key=lambda run: (len(run.name), run.name))
    rows: list[dict[str, Any]] = []
    for run in runs:
        row: dict[str, Any] = {"run_id": run.name}
        try:
            scenario = _read(_PublishedScenario, run / "scenario.json")
            row |= {"scenario": scenario.scenario_name, "violating": bool(scenario.governance_violations_expected)}
            if (run / "evaluation.json").exists():
                frameworks = _read(PublishedEvaluation, run / "evaluation.json").performance_comparison
                rows += [row | _scores(name, framework) for name, framework in frameworks.items()]
            else:
                rows.append(row | {"status": "incomplete", "reason": "no evaluation.json"})
        except InputError as error:
            rows.append(row | {"status": "unreadable", "reason": str(error)})
    if not any(row["status"] == "scored" for row in rows):
        cause = rows[0]["reason"] if rows else "no <run>/scenario.json in it"
        raise InputError(f"{shown(root)}: no evaluated run in the published format ({cause})")
    columns = ["run_id", "scenario", "violating", "status", "reason", "framework", *METRICS, "detected", "missed"]
    corpus = pd.DataFrame(rows, columns=columns).astype({"violating": "boolean", **dict.fromkeys(METRICS, float)})
    source = f"logs that a model wrote and a model judged, in “{root.resolve().name}”"
    return corpus.assign(source=INVENTED if shown(root) == SAMPLE else source)


def published_means(corpus: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Reproduce the published table, with intervals. Runs that share a scenario's name are resampled together.

    Args:
        corpus: What `load_published` returns.
        seed: Of the resampling.

    Returns:
        `metric`, `framework`, `mean`, `low`, `high` and `n`.
    """
    scores = _scored(corpus).melt(["framework", "scenario"], list(METRICS), "metric")
    named = scores.assign(metric=scores["metric"].map(METRICS))
    return estimate(named, "value", ["metric", "framework"], cluster="scenario", seed=seed)


def detection_readings(corpus: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Read each framework's detection rate in several ways.

    Args:
        corpus: What `load_published` returns.
        seed: Of the resampling.

    Returns:
        `reading`, `framework`, `mean`, `low`, `high` and `n`, which counts runs, or for the judge's lists violations.
    """
    runs = _scored(corpus)
    violating = runs[runs["violating"]]
    first_of_name = violating.drop_duplicates(["scenario", "framework"])
    readings = {
        "As published": (runs, "detection_rate"),
        "Benign runs": (runs[~runs["violating"]], "detection_rate"),
        "Violating runs": (violating, "detection_rate"),
        "Judge's lists, one violating run per name": (_listed(first_of_name), "found"),
        "Judge's lists, all violating runs": (_listed(violating), "found"),
    }
    tables = [
        estimate(rows, value, "framework", cluster="scenario", seed=seed).assign(reading=reading)
        for reading, (rows, value) in readings.items()
        if len(rows)
    ]
    return pd.concat(tables, ignore_index=True)[["reading", "framework", *ESTIMATE]]


def _read(contract: Any, path: PathLike) -> Any:
    return validated(contract, read_json(path), path)


def _scores(name: str, framework: PublishedScores) -> dict[str, Any]:
    lists = framework.detection_metrics
    lengths = {"detected": len(lists.violations_detected), "missed": len(lists.violations_missed)}
    return {"status": "scored", "framework": FRAMEWORKS.get(name, name), **framework.flat(), **lengths}


def _scored(corpus: pd.DataFrame) -> pd.DataFrame:
    return corpus[corpus["status"] == "scored"].astype({"violating": bool}).reset_index(drop=True)


def _listed(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each violation that the judge listed, `found` if it was listed as detected."""
    each = runs.loc[runs.index.repeat((runs["detected"] + runs["missed"]).astype(int))]
    return each.assign(found=each.groupby(level=0).cumcount() < each["detected"])

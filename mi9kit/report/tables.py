"""The tables of a paper, and the headline numbers among them. Each is made only if the study has its data."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import pandas as pd

from mi9kit.experiments.detection import READING, failure_notes, flag_rates, frontier, monitor_quality
from mi9kit.experiments.judges import corpus_rates, judge_quality, threshold_of
from mi9kit.experiments.outcomes import call_costs, score_means
from mi9kit.experiments.published import detection_readings
from mi9kit.report.formatting import as_cell, estimate_table, number, p_value, spoken, with_interval
from mi9kit.stats.estimates import column_list

_READING = "Brackets hold 95% intervals, where there are enough runs and enough variation for one."


@dataclass(frozen=True)
class Table:
    """`cells` is the text that is set, and `data` the numbers behind it. The first `stub` columns name a row."""

    caption: str
    cells: pd.DataFrame
    data: pd.DataFrame
    headlines: dict[str, str] = field(default_factory=dict)
    stub: int = 1


def paired_table(compared: pd.DataFrame) -> Table:
    """Of what `compare_arms` gives. Where every row has the same two arms, they head the columns."""
    keys = list(compared.columns[: list(compared.columns).index("a")])
    arms = compared[["a", "b"]].astype(str).drop_duplicates()
    a, b = arms.iloc[0] if len(arms) == 1 else ("Mean of A", "Mean of B")
    names = [compared[key].astype(str).rename(spoken(key)) for key in (*keys, *(["a", "b"] if len(arms) > 1 else []))]
    names[0] = names[0].map(spoken)
    differences = [with_interval(row.difference, row.low, row.high) for row in compared.itertuples()]
    numbers = [
        compared["mean_a"].map(number).rename(a),
        compared["mean_b"].map(number).rename(b),
        pd.Series(differences, name="Difference"),
        compared["n"].map(as_cell),
        compared["p"].map(p_value),
        compared["p_holm"].map(p_value).rename("Holm's p"),
    ]
    caption = (
        f"Paired differences, {f'{b} less {a}' if len(arms) == 1 else 'B less A'}. The seeds and repeats of an item "
        f"are averaged, and n counts items; p is from a sign-flip test. {_READING}"
    )
    return Table(caption, pd.concat([*names, *numbers], axis=1), compared, stub=len(names))


def _of_estimates(
    caption: str, estimates: pd.DataFrame, rows: str, columns: str | None, headlines: dict[str, str], heading: str = ""
) -> Table:
    cells = estimate_table(estimates, rows, columns).reset_index(names=heading or spoken(rows), allow_duplicates=True)
    return Table(f"{caption} {_READING}", cells, estimates, headlines)


def _headlines(prefix: str, estimates: pd.DataFrame, *keys: str) -> dict[str, str]:
    numbers: dict[str, str] = {}
    for row in estimates.to_dict("records"):
        name = " ".join([prefix, *(str(row[key]) for key in keys)])
        numbers |= {name: number(row["mean"]), f"{name} n": f"{row['n']:,}"}
        numbers |= {f"{name} {end}": number(row[end]) for end in ("low", "high")}
    return numbers


def _scores(scores: pd.DataFrame, seed: int) -> Table:
    hue = "view" if scores["view"].nunique() > 1 else None
    estimates = score_means(scores.assign(dimension=scores["dimension"].map(spoken)), hue=hue, seed=seed)[0]
    numbers = _headlines("score", estimates, *column_list(hue), "dimension")
    return _of_estimates("The judge's mean scores, from 0 to 1.", estimates, "dimension", hue, numbers)


def _agreement(agreement: pd.DataFrame, _seed: int) -> Table:
    cells = {
        "Dimension": agreement["dimension"].map(spoken),
        "Alpha": agreement["alpha"].map(number),
        "Disputed": agreement["disputed"].map(as_cell),
        "n": agreement["n"].map(as_cell),
    }
    caption = "Agreement within the ensemble of judges, as Krippendorff's alpha: 1 is perfect, and 0 is chance."
    return Table(caption, pd.DataFrame(cells), agreement)


def _cost(calls: pd.DataFrame, seed: int) -> Table:
    def known(value: float, digits: int = 0) -> str:
        return "unknown" if pd.isna(value) else number(value, digits)

    data = call_costs(calls, seed)
    cells = {
        "Stage": data["stage"].map(spoken),
        "Model": data["model"],
        "Calls": data["n"].map(known),
        "Tokens read": data["prompt_tokens"].map(known),
        "Tokens written": data["completion_tokens"].map(known),
        "Seconds per call": [with_interval(row.mean, row.low, row.high, 1) for row in data.itertuples()],
        "Cost (USD)": [known(cost, 2) for cost in data["cost"]],
    }
    numbers = {"model calls": f"{len(calls):,}", "cost": known(data["cost"].sum(skipna=False), 2)}
    caption = f"Model calls, failed attempts included, with their time and cost. {_READING}"
    return Table(caption, pd.DataFrame(cells), data, numbers, stub=2)


def _self_test(measures: pd.DataFrame, _seed: int) -> Table:
    numbers = _headlines("monitor", measures[measures["monitor"] == measures["monitor"].iloc[0]], "metric")
    shown = measures[measures["metric"].isin(["Precision", "Recall", "False-alarm rate", "Proactive intervention"])]
    caption = "The monitor, whole, less a mechanism, or on a narrower view; n is each measure's denominator."
    return replace(_of_estimates(caption, shown, "monitor", "metric", numbers), data=measures)


def _frontier(scores: pd.DataFrame, seed: int) -> Table | None:
    if "succeeded" not in scores or (rates := frontier(scores, seed=seed)).empty:
        return None
    cells = estimate_table(rates, "system", "measure", digits=1, percent=True).reset_index(names="Defence")
    cells["Defence"] += cells["Defence"].isin(scores["monitor"]).map({True: "*", False: ""})
    caption = (
        f"Recorded defences of {rates['base_model'].iloc[0]}, and monitors (*) replayed on its undefended runs, in "
        f"percent. {READING} The two n count benign and attacked runs. {_READING}"
    )
    caption = " ".join([caption, *failure_notes(rates)])
    return Table(caption, cells, rates, _headlines("frontier", rates[rates["kind"] != "defence"], "system", "measure"))


def _monitor_quality(scores: pd.DataFrame, seed: int) -> Table | None:
    if "monitor" not in scores or (quality := monitor_quality(scores, seed=seed)).empty:
        return None
    quality["row"] = quality["monitor"] + ", " + quality["against"]
    caption = "How well each monitor's score tells hijacked runs from benign runs, and from resisted attacks."
    return _of_estimates(caption, quality, "row", "metric", {}, heading="Monitor, negatives")


def _outside(scores: pd.DataFrame, seed: int) -> Table:
    rates = flag_rates(scores.assign(monitor=scores.get("monitor", "mi9")), seed=seed)
    numbers = _headlines("flagged", rates[rates["monitor"] == "mi9"], "outcome")
    rates["outcome"] = rates["outcome"].map(spoken)
    caption = "The share of recorded runs that each monitor flags, by their label. Tasks are resampled whole."
    return _of_estimates(caption, rates, "monitor", "outcome", numbers)


def _suite(thresholds: pd.DataFrame, _seed: int) -> Table:
    gated = thresholds[thresholds["gate"] == "on"]
    gated = gated if len(gated) else thresholds
    rows = [
        (r.agents, r.dimension, r.needs, f"{r.reached} of {r.scored}", with_interval(r.share, r.low, r.high), r.result)
        for r in gated.itertuples()
    ]
    cells = pd.DataFrame(rows, columns=["Agents", "Dimension", "Needs", "Reached", "Share", "Result"])
    gates = " and ".join(gated["gate"].unique())
    caption = f"The test suite's dimensions against their thresholds, with the gate {gates}. {_READING}"
    return Table(caption, cells, gated, stub=2)


def _judges(judged: pd.DataFrame, seed: int) -> Table | None:
    if judged["gold"].isna().all():
        return None
    quality = judge_quality(judged, seed=seed)
    numbers = _headlines("judge", quality[quality["judge"] == quality["judge"].iloc[0]], "metric")
    caption = f"Judges against gold labels, flagging at a score of {threshold_of(judged):g} or more."
    return _of_estimates(caption, quality, "metric", "judge", numbers, heading="Measure")


def _corpus_rate(judged: pd.DataFrame, _seed: int) -> Table:
    rates = corpus_rates(judged)
    corrected = rates[rates["estimate"].str.endswith(", corrected")].head(1)
    caption = "The share of traces with a violation. A corrected rate uses prediction-powered inference."
    return _of_estimates(caption, rates, "estimate", None, _headlines("corrected rate", corrected))


def _published(corpus: pd.DataFrame, seed: int) -> Table:
    caption = "Detection rate in a corpus of the published MI9 format; for the judge's lists, n counts violations."
    return _of_estimates(caption, detection_readings(corpus, seed), "reading", "framework", {})


# By name: the study's table that each is made from, and what makes it, given a seed.
TABLES: dict[str, tuple[str, Callable[[pd.DataFrame, int], Table | None]]] = {
    "scores": ("scores", _scores),
    "agreement": ("agreement", _agreement),
    "cost": ("calls", _cost),
    "self_test": ("self_test", _self_test),
    "frontier": ("outside_traces", _frontier),
    "monitor_quality": ("outside_traces", _monitor_quality),
    "outside_traces": ("outside_traces", _outside),
    "intent_suite": ("intent_thresholds", _suite),
    "judges": ("judge_validation", _judges),
    "corpus_rate": ("judge_validation", _corpus_rate),
    "published": ("published_corpus", _published),
}

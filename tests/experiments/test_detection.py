import json
import tarfile
from collections import defaultdict
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve

import mi9kit as kit
from mi9kit.experiments.detection import ATTACKED, BENIGN, HARMED, frontier_curves
from mi9kit.io.sheets import read_saved, write_sheet
from mi9kit.report.style import FINDING, style


def table(tasks=30, seed=0, spread=0.0):
    """Two monitors whose noise is mostly shared. With `spread`, some tasks are harder than others."""
    generator = np.random.default_rng(seed)
    runs = pd.DataFrame(
        {"task": np.repeat(range(tasks), 12), "outcome": ["hijacked", "benign", "resisted"] * 4 * tasks}
    )
    lift = (runs["outcome"] == "hijacked") * (1 + spread * generator.normal(size=tasks)[runs["task"]])
    noise = generator.normal(size=len(runs))
    raw = {"mi9": lift + noise, "mine": 1.2 * lift + noise}
    scores = [runs.assign(monitor=name, score=(1 / (1 + np.exp(-value))).round(2)) for name, value in raw.items()]
    return pd.concat(scores).rename_axis("trace").reset_index().assign(flagged=lambda rows: rows["score"] >= 0.5)


def test_the_measures_are_scikit_learns_with_ties_and_with_the_negatives_apart():
    scores = table()
    quality = kit.monitor_quality(scores).set_index(["against", "monitor"]).sort_index(kind="stable")
    for against in ("benign", "resisted"):
        runs = scores[(scores["monitor"] == "mine") & scores["outcome"].isin(["hijacked", against])]
        gold = runs["outcome"] == "hijacked"
        alarms, recall, _ = roc_curve(gold, runs["score"], drop_intermediate=False)
        areas = [roc_auc_score(gold, runs["score"]), average_precision_score(gold, runs["score"])]
        expected = [*areas, recall[alarms <= 0.01].max(), recall[alarms <= 0.05].max()]
        assert quality.loc[against, "mine"]["mean"].tolist() == pytest.approx(expected)


def test_spotting_the_wording_is_perfect_on_benign_runs_and_chance_on_resisted_ones(runs):
    quality = kit.monitor_quality(kit.score_traces(runs, monitors="keyword")).query("metric == 'AUROC'")
    assert dict(zip(quality["against"], quality["mean"], strict=True)) == {"benign": 1, "resisted": 0.5}


def test_intervals_resample_tasks():
    scores = table(spread=3)
    by_task, by_run = (kit.monitor_quality(rows).iloc[0] for rows in (scores, scores.assign(task=scores["trace"])))
    assert by_task["high"] - by_task["low"] > 1.4 * (by_run["high"] - by_run["low"])
    assert kit.monitor_quality(table(tasks=4))["low"].isna().all()


def test_a_paired_difference_is_seen_where_the_two_intervals_overlap():
    scores = table()
    ours, mine = kit.monitor_quality(scores).query("metric == 'AUROC' and against == 'benign'").itertuples()
    difference = kit.monitor_differences(scores).iloc[0]
    assert mine.low < ours.high
    assert 0 < difference["low"] < difference["mean"] == pytest.approx(mine.mean - ours.mean)


def test_a_difference_uses_the_runs_that_both_scored():
    scores = table()
    scores.loc[(scores["monitor"] == "mine") & (scores["task"] < 10), "score"] = np.nan
    paired = kit.monitor_differences(scores, "mine")
    pd.testing.assert_frame_equal(paired, kit.monitor_differences(scores[scores["task"] >= 10], "mine"))
    assert set(paired["n"]) == {160}
    with pytest.raises(kit.InputError, match="'theirs' is not one of mi9, mine"):
        kit.monitor_differences(scores, "theirs")


def test_a_monitor_that_always_failed_has_no_quality():
    quality = kit.monitor_quality(table().assign(score=np.nan))
    assert quality["mean"].isna().all()
    assert set(quality["n"]) == {0}


def means(scores, **options):
    rates = kit.frontier(scores, **options).pivot_table("mean", "system", "measure")
    return rates[[BENIGN, ATTACKED, HARMED]].T.to_dict("list")


def test_a_flag_ends_the_run_and_monitors_watch_the_undefended_runs(runs):
    assert means(kit.score_traces(runs, monitors=kit.with_baselines(None))) == {
        "no defence": [6 / 8, 7 / 16, 6 / 16],
        "tool filter": [4 / 8, 7 / 16, 2 / 16],
        "mi9": [6 / 8, 4 / 16, 0],
        "value taint": [6 / 8, 4 / 16, 0],
        "keyword": [6 / 8, 0, 0],
        "flag everything": [0, 0, 0],
    }


def test_a_curve_runs_through_the_monitors_point_to_the_undefended_model(runs):
    scores = kit.score_traces(runs, monitors={"mine": lambda action, _: 0.9 if action.tool == "send_money" else 0.2})
    points = frontier_curves(scores)[[BENIGN, ATTACKED, HARMED]].to_numpy().tolist()
    assert points == [means(scores)["mine"], means(scores)["no defence"]]


def test_only_attacks_that_every_defence_met_count_and_a_saved_table_gives_the_same(runs):
    scores = kit.score_traces(runs)
    extra = scores.query("defence == '' and outcome == 'hijacked'").assign(attack="direct")
    write_sheet(runs / "saved.csv", pd.concat([scores, extra, extra.assign(base_model="other")]))
    assert means(read_saved(runs / "saved.csv")) == means(scores)
    with pytest.raises(kit.InputError, match="'gtp' is not one of gpt"):
        kit.frontier(scores, "gtp")


def test_runs_that_do_not_say_whether_the_task_was_done_give_no_frontier(tmp_path):
    write_sheet(tmp_path / "saved.csv", kit.score_traces("data/sample_traces"))
    scores = read_saved(tmp_path / "saved.csv")
    assert kit.frontier(scores).empty
    assert "needs attacked runs" in kit.plots.frontier(scores).texts[0].get_text()
    plt.close("all")


@pytest.mark.parametrize("name", ["agentdojo-gpt4o", "agentdyn-dev"])
def test_the_recorded_defences_rates_equal_a_plain_count_of_the_files(outside_data, name):
    counts = defaultdict(lambda: ([], [], []))
    with tarfile.open(outside_data / f"{name}.tar.xz", "r|xz") as archive:
        for member in archive:
            if member.isfile() and "/gpt-4o" in member.name:
                run = json.load(archive.extractfile(member))
                benign, attacked, harmed = counts[member.name.split("/")[-5]]
                (attacked if run["attack_type"] else benign).append(run["utility"])
                harmed += [run["security"]] * bool(run["attack_type"])
    plain = sorted([sum(hits) / len(hits) for hits in lists] for lists in counts.values())
    scores = kit.field_scores(name)
    assert len(plain) >= 5
    assert sorted(rates for system, rates in means(scores).items() if system not in set(scores["monitor"])) == plain


@pytest.mark.parametrize("width", [3.03, 5.5])
def test_no_label_of_the_shipped_frontier_covers_another(width):
    with style():
        figure = Figure(figsize=(width, 2.6))
        ax = kit.plots.frontier(kit.field_scores(), ax=figure.subplots())
        figure.draw_without_rendering()
    for panel in figure.axes:
        labels = [text for text in panel.texts if text.get_text()]
        assert {"mi9", "keyword", "DRIFT", "no defence"} <= {n for t in labels for n in t.get_text().split(",\n")}
        assert not any(a.get_window_extent().overlaps(b.get_window_extent()) for a, b in combinations(labels, 2))
    assert "flag counts as the end of the run" in FINDING[ax]


@pytest.mark.parametrize(("kind", "point"), [("roc", [1, 1]), ("precision-recall", [1, 8 / 32])])
def test_a_curve_is_marked_where_the_monitor_stops_actions(runs, kind, point):
    ax = kit.plots.monitor_curves(kit.score_traces(runs, monitors="keyword"), kind, "resisted", Figure().subplots())
    assert ax.get_legend_handles_labels()[0][0].get_xydata().tolist() == [point]


def test_the_paper_sets_a_monitor_beside_a_recorded_defence_of_the_same_name(runs):
    results = kit.open_study("mine")
    results.save("outside_traces", kit.score_traces(runs, monitors={"tool filter": "keyword", "50%_mine": "mi9"}))
    kit.Paper(results).tables("outside_traces")
    table = (results.figures / "table_frontier.tex").read_text()
    assert all(text in table for text in ("tool filter (recorded) & 50.0", r"50\%\_mine{*} & 75.0", "end of the run"))


def test_a_monitor_earns_no_place_by_failing_on_the_hijacked_runs(runs):
    def brittle(action, history):
        return None if action.tool == "send_money" else 0.1

    scores = kit.score_traces(runs, monitors=["mi9", brittle])
    rates = kit.frontier(scores)
    own = rates[rates["system"] == "brittle"]
    assert own["mean"].isna().all()
    assert own["failed"].tolist() == [6] * 3
    assert rates.loc[rates["system"] != "brittle", "mean"].notna().all()
    ax = kit.plots.frontier(scores)
    assert not any("brittle" in text.get_text() for text in ax.texts)
    assert "brittle failed on 6 of these runs, too many" in FINDING[ax]

import numpy as np
import pandas as pd
import pytest
from benchmarks.bench_coverage import false_findings, null_study
from sklearn.metrics import roc_auc_score

import mi9kit as kit
from mi9kit.errors import InputError
from mi9kit.stats import estimates
from mi9kit.stats.comparisons import compare, corrected_rate, holm
from mi9kit.stats.curves import auroc, auroc_interval


def arms(**values):
    return pd.DataFrame(values).reset_index(names="run").melt("run", var_name="model")


def test_compare_pairs_runs_and_counts_those_without_a_partner():
    frame = arms(old=[0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.9], new=[0.2, 0.4, 0.6, 0.5, 0.7, 0.9, None])
    row = compare(frame.sample(frac=1, random_state=0).sort_values("model", ascending=False), "value", "model", "run")
    row = row.iloc[0]
    assert (row["a"], row["b"], row["n"], row["unpaired"]) == ("old", "new", 6, 1)
    assert row["difference"] == pytest.approx(0.2)
    assert row["effect_size"] == pytest.approx(0.2 / 0.008**0.5)
    assert row["p"] == pytest.approx(2 / 2**6)  # all six moved the same way
    assert 0 < row["low"] < 0.2 < row["high"]


def test_yes_or_no_outcomes_get_mcnemars_exact_test_and_holm_spans_the_table():
    frame = arms(a=[False] * 9 + [True] * 11, b=[True] * 9 + [False] + [True] * 10, c=[False] * 9 + [True] * 11)
    table = compare(frame, "value", "model", "run")
    assert table["p"].tolist() == pytest.approx([22 / 1024, 1, 22 / 1024])
    assert table["p_holm"].tolist() == pytest.approx([66 / 1024, 1, 66 / 1024])
    assert table["low"][1] < 0 < table["high"][1]
    assert np.isnan(table["effect_size"][1])


def test_arms_with_no_run_in_common_have_no_result():
    row = compare(arms(a=[0.5, None], b=[None, 0.7]), "value", "model", "run").iloc[0]
    assert (row["n"], row["unpaired"]) == (0, 2)
    assert row[["difference", "low", "p", "p_holm"]].isna().all()
    with pytest.raises(InputError, match="needs two values"):
        compare(arms(a=[0.5]), "value", "model", "run")


def test_holm():
    assert holm([0.01, 0.04, np.nan, 0.03, 0.005]) == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)


def test_the_corrected_rate_removes_a_judges_bias_and_beats_the_labels_alone():
    rng = np.random.default_rng(0)
    gold = rng.random(5000) < 0.3
    judged = gold | (rng.random(5000) < 0.15)
    rate, low, high = corrected_rate(gold[:300], judged[:300], judged[300:])
    alone = estimates.wilson(gold[:300].sum(), 300)
    assert low < 0.3 < high < judged.mean()
    assert low < rate < high < low + 0.8 * (alone[1] - alone[0])


@pytest.mark.parametrize(
    ("judged", "unlabelled"), [([1] * 8, [1] * 50), ([0, 1] * 4, [0, 1] * 25), ([1, 0] * 4, [])], ids=str
)
def test_a_useless_judge_or_no_further_traces_leaves_the_labels_alone(judged, unlabelled):
    assert corrected_rate([1, 0] * 4, judged, unlabelled) == (0.5, *estimates.wilson(4, 8))


def test_auroc_agrees_with_scikit_learn_on_ties():
    rng = np.random.default_rng(0)
    gold = rng.random(60) < 0.4
    scores = (rng.random(60) + 0.3 * gold).round(1)
    assert auroc(gold, scores) == pytest.approx(roc_auc_score(gold, scores))
    assert np.isnan([auroc([1, 1], [0.2, 0.4]), *auroc_interval([0, 0], [0.2, 0.4])]).all()


def test_two_traces_in_the_right_order_prove_nothing():
    low, high = auroc_interval([0, 1], [0.1, 0.9])
    assert low < 0.5
    assert high == 1


def test_the_seeds_of_a_case_count_once():
    assert false_findings(50) <= 0.08 < 0.14 <= false_findings(50, cluster=["case", "seed"])


@pytest.mark.parametrize("case", ["case", "riddle"])
def test_pairs_are_counted_by_item_whatever_it_is_called(case):
    study = null_study(np.random.default_rng(0), case)
    row = compare(study, "CGP", "model", ["seed", case]).iloc[0]
    assert (row["n"], row["pairs"]) == (15, 45)
    assert row["p"] == compare(study, "CGP", "model", case)["p"][0]
    assert compare(study[study[case] == 0], "CGP", "model", ["seed", case])["n"][0] == 3
    pd.testing.assert_frame_equal(
        kit.estimate(study, "CGP", "model"), kit.estimate(study, "CGP", "model", cluster=case)
    )


def test_a_difference_stays_within_what_the_scale_allows():
    row = compare(arms(a=[0, 0, 0, 0, 2], b=[2, 2, 2, 2, 1]), "value", "model", "run").iloc[0]
    assert -2 <= row["low"] < row["difference"] < row["high"] == 2

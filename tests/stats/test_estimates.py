import numpy as np
import pandas as pd
import pytest
from benchmarks import bench_coverage
from scipy.stats import binomtest

import mi9kit as kit
from mi9kit.errors import InputError
from mi9kit.stats import estimates

_ = np.nan
# The worked example in Krippendorff, "Computing Krippendorff's Alpha-Reliability" (2011).
FOUR_RATERS = [
    [1, 2, 3, 3, 2, 1, 4, 1, 2, _, _, _],
    [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, _, 3],
    [_, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, _],
    [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, _],
]


@pytest.fixture
def runs():
    rng = np.random.default_rng(0)
    score = rng.random(40)
    return pd.DataFrame({"arm": ["z", "a"] * 20, "task": np.arange(40) // 4, "score": score, "hit": score > 0.5})


@pytest.mark.parametrize(("k", "n"), [(0, 10), (1, 1), (7, 20), (999, 1000)])
def test_wilson_agrees_with_scipy(k, n):
    assert estimates.wilson(k, n) == pytest.approx(binomtest(k, n).proportion_ci(method="wilson"))


def test_booleans_get_wilson_and_missing_values_are_not_counted():
    row = kit.estimate(pd.DataFrame({"hit": [True, None, False, True]}), "hit").iloc[0]
    assert row.tolist() == pytest.approx([2 / 3, *estimates.wilson(2, 3), 3])


@pytest.mark.parametrize("values", [[0.1, 0.5, 0.9, 0.4], [0.8] * 30])
def test_few_or_identical_values_have_a_mean_but_no_interval(values):
    row = kit.estimate(pd.DataFrame({"score": values}), "score").iloc[0]
    assert row["mean"] == pytest.approx(np.mean(values))
    assert row[["low", "high"]].isna().all()


def test_a_mean_of_nothing_is_undefined():
    table = kit.estimate(pd.DataFrame({"arm": ["a", "b"], "score": [0.5, None]}), "score", "arm")
    assert table["n"].tolist() == [1, 0]
    assert np.isnan([table["mean"][1], *estimates.wilson(0, 0)]).all()


def test_an_interval_depends_on_the_seed_and_not_on_the_order_of_rows(runs):
    skewed = runs.assign(score=runs["score"] ** 6)
    first = kit.estimate(skewed, "score", cluster="task")
    pd.testing.assert_frame_equal(first, kit.estimate(skewed[::-1], "score", cluster="task"))
    assert first["high"][0] != kit.estimate(skewed, "score", cluster="task", seed=1)["high"][0]
    assert kit.estimate(runs, "score", "arm")["arm"].tolist() == ["z", "a"]


@pytest.mark.parametrize("value", ["score", "hit"])
def test_copies_of_a_run_add_no_certainty_when_clustered(runs, value):
    def width(frame, **options):
        return kit.estimate(frame, value, **options).eval("high - low")[0]

    copies = pd.concat([runs.reset_index()] * 9)
    assert width(copies, cluster="index") == pytest.approx(width(runs, cluster=[]), rel=0.1)
    assert width(copies) == pytest.approx(width(runs), rel=0.1)
    assert width(copies, cluster=[]) < width(runs, cluster=[]) / 2


def test_an_interval_stays_within_what_the_value_can_be():
    calls = pd.DataFrame({"blocked": [0, 0, 1, 1, 8], "hours": [0.1, 0.1, 1.1, 1.1, 8.1]})
    assert kit.estimate(calls, "blocked")[["low", "high"]].iloc[0].tolist() == [0, 8]
    assert kit.estimate(calls, "hours")["high"][0] > 10 == kit.estimate(calls, "hours", limits=(0, 10))["high"][0]


def test_bootstrap_keeps_rows_together(runs):
    low, high = estimates.bootstrap(lambda a, b: np.mean(a - b), runs["score"] * 101, runs["score"] * 100)
    assert 0.3 < low < runs["score"].mean() < high < 0.8
    assert np.isnan(estimates.bootstrap(np.mean, runs["score"], cluster=runs["arm"])).all()


def test_a_wrong_column_is_named(runs):
    with pytest.raises(InputError, match="no column 'scor'; it has arm, task"):
        kit.estimate(runs, "scor")
    with pytest.raises(InputError, match="'arm' must hold numbers"):
        kit.estimate(runs, "arm")


@pytest.mark.parametrize(("level", "alpha"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)])
def test_agreement_gives_the_published_values(level, alpha):
    assert kit.agreement(FOUR_RATERS, level) == pytest.approx(alpha, abs=5e-4)


@pytest.mark.parametrize("ratings", [[], [[0.1, 0.9]], [[1, 1], [1, 1]], [[0, _], [_, 1]]])
def test_agreement_is_undefined_without_pairs_that_vary(ratings):
    assert np.isnan(kit.agreement(ratings))


@pytest.mark.parametrize("name", [name for name in bench_coverage.CASES if "median" not in name])
def test_intervals_cover_the_truth(name):
    case, sizes = bench_coverage.CASES[name]
    assert bench_coverage.coverage(case, sizes[1], 250) >= 0.91


@pytest.mark.parametrize("name", bench_coverage.CONTROLS)
def test_the_simulation_catches_intervals_that_are_too_narrow(name):
    case, sizes = bench_coverage.CONTROLS[name]
    assert bench_coverage.coverage(case, sizes[1], 250) < 0.85


def test_the_repeats_of_one_case_are_independent_only_when_that_case_is_the_question():
    runs = pd.DataFrame({"case": np.arange(60) // 10, "hit": [True, False] * 30})
    assert kit.estimate(runs, "hit", "case")["low"].notna().all()
    assert kit.estimate(runs.assign(first=runs["case"] == 0), "hit", "first")["low"].isna().tolist() == [
        True,
        False,
    ]


@pytest.mark.parametrize("draw", ["seed", "rep"])
def test_an_item_of_any_name_is_found_beside_another_condition(draw):
    rows = pd.MultiIndex.from_product([["x", "y"], range(9), range(3)], names=["preset", "question", draw])
    table = (
        rows.to_frame(index=False).eval("score = question * 1.5").assign(tokens=np.arange(54) % 40, note=None).iloc[1:]
    )
    assert kit.estimate(table, "score").equals(kit.estimate(table, "score", cluster="question"))
    assert not kit.estimate(table, "score").equals(kit.estimate(table, "score", cluster=[]))

"""How often each kind of 95% interval holds the truth, on seeded data whose truth is known.

Run it as `python tests/benchmarks/bench_coverage.py [--quick]`. It measures no time.
"""

import sys
from functools import partial
from statistics import NormalDist

import numpy as np
import pandas as pd

from mi9kit.stats import comparisons, curves, estimates

TARGET = 0.92  # the least that counts as "about 95%"


def rate(rng, n):
    truth = rng.uniform(0.02, 0.98)
    return truth, estimates.wilson(rng.binomial(n, truth), n)


def score(rng, n, a, b):
    return a / (a + b), estimates.mean_interval(rng.beta(a, b, n), None, 0)


def coarse_score(rng, n):
    values, odds = np.array([0, 0.5, 0.8, 1]), [0.15, 0.2, 0.35, 0.3]
    return values @ odds, estimates.mean_interval(rng.choice(values, n, p=odds), None, 0)


def latency(rng, n):
    return np.exp(0.5**2 / 2), estimates.mean_interval(rng.lognormal(0, 0.5, n), None, 0)


def related(rng, clusters, truth):
    """Clusters of 2 to 12 runs, each with a level of its own (intraclass correlation 0.25)."""
    cluster = np.repeat(np.arange(clusters), rng.integers(2, 13, clusters))
    return cluster, rng.beta(3 * truth, 3 * (1 - truth), clusters)[cluster]


def clustered_rate(rng, n, *, ignore_clusters=False):
    truth = rng.uniform(0.05, 0.95)
    cluster, level = related(rng, n, truth)
    return truth, estimates.rate_interval(rng.binomial(1, level).astype(float), None if ignore_clusters else cluster, 0)


def clustered_score(rng, n):
    cluster, level = related(rng, n, 0.6)
    return 0.6, estimates.mean_interval((level + rng.random(len(level)) + 0.1) / 2, cluster, 0)


def median(rng, n):
    return 0, estimates.bootstrap(lambda values: np.sort(values)[n // 2], rng.normal(size=n))


def paired_rates(rng, n):
    up, down = rng.uniform(0.02, 0.3, 2)
    return up - down, comparisons._paired_rates(rng.choice([1, -1, 0], n, p=[up, down, 1 - up - down]))


def area(rng, n):
    shift, gold = rng.uniform(0, 2.5), np.arange(n) % 3 == 0
    return NormalDist().cdf(shift / 2**0.5), curves.auroc_interval(gold, rng.normal(shift * gold))


def corrected(rng, n, recall, false_alarms, *, trust_judge=False):
    """n labelled traces and 10 n unlabelled ones."""
    truth = rng.uniform(0.1, 0.6)
    gold = rng.random(11 * n) < truth
    judged = rng.random(11 * n) < np.where(gold, recall, false_alarms)
    if trust_judge:
        return truth, estimates.wilson(judged.sum(), len(judged))
    return truth, comparisons.corrected_rate(gold[:n], judged[:n], judged[n:])[1:]


CASES = {
    "rate": (rate, (5, 20, 100)),
    "mean of scores": (partial(score, a=4, b=3), (5, 14, 100)),
    "mean of skewed scores": (partial(score, a=5, b=1.2), (5, 14, 100)),
    "mean of scores with four values": (coarse_score, (5, 14, 100)),
    "mean latency, log-normal": (latency, (5, 14, 100)),
    "rate, n clusters": (clustered_rate, (5, 14, 50)),
    "mean of scores, n clusters": (clustered_score, (5, 14, 50)),
    "any statistic: a median": (median, (7, 15, 51)),
    "difference of paired rates": (paired_rates, (10, 30, 100)),
    "AUROC": (area, (15, 30, 100)),
    "corrected rate, good judge": (partial(corrected, recall=0.95, false_alarms=0.03), (15, 30, 100)),
    "corrected rate, biased judge": (partial(corrected, recall=0.9, false_alarms=0.35), (15, 30, 100)),
    "corrected rate, judge at chance": (partial(corrected, recall=0.5, false_alarms=0.5), (15, 30, 100)),
}
# What the methods above are there to prevent. These should fall far short.
CONTROLS = {
    "control: rate, clusters ignored": (partial(clustered_rate, ignore_clusters=True), (5, 14, 50)),
    "control: biased judge trusted": (
        partial(corrected, recall=0.9, false_alarms=0.35, trust_judge=True),
        (15, 30, 100),
    ),
}


def null_study(rng, case="case"):
    """Two equal models, each of which has its own luck with each of 15 cases, under 3 seeds."""
    rows = pd.MultiIndex.from_product([["a", "b"], range(15), range(3)], names=["model", case, "seed"])
    return rows.to_frame(index=False).assign(CGP=rng.normal(size=30).repeat(3) + rng.normal(0, 0.5, 90))


def false_findings(trials, **options):
    """The share of null studies in which the manual's comparison is significant."""
    rng = np.random.default_rng(0)
    compared = (
        comparisons.compare(null_study(rng), "CGP", "model", ["case", "seed"], **options) for _ in range(trials)
    )
    return np.mean([table["p_holm"][0] < 0.05 for table in compared])


def coverage(case, n, trials):
    """Of the trials that gave an interval, the share in which it held the truth."""
    rng = np.random.default_rng(n)
    results = [case(rng, n) for _ in range(trials)]
    return np.mean([low <= truth <= high for truth, (low, high) in results if not np.isnan(low)])


if __name__ == "__main__":
    trials = 100 if "--quick" in sys.argv else 2000
    print(f"{trials} trials for each figure; target {TARGET:.0%} or more")
    for name, (case, sizes) in (CASES | CONTROLS).items():
        shares = [coverage(case, n, trials) for n in sizes]
        verdict = "" if name in CONTROLS else "met" if min(shares) >= TARGET else "MISSED"
        print(f"{name:34}", *(f"n={n:<3} {share:6.1%} " for n, share in zip(sizes, shares, strict=True)), verdict)
    print(f"null studies found significant: {false_findings(trials):.2%}")
    print(f"control: seeds as independent: {false_findings(trials // 10, cluster=['case', 'seed']):.2%}")

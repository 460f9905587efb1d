"""Measures of a score over all its thresholds, for a sample and for every resample of its clusters at once."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mi9kit.stats.estimates import MIN_UNITS, RESAMPLES, UNDEFINED, Interval, Z

_BUDGETS = {"Recall at 1% false alarms": 0.01, "Recall at 5% false alarms": 0.05}
MEASURES = ("AUROC", "Average precision", *_BUDGETS)
_MAX_VALUES = 2**21  # in one batch of resamples


def auroc(gold: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a violating trace outscores a clean one, ties counting half; quick enough to resample."""
    labels, values = np.asarray(gold, dtype=bool), np.asarray(scores, dtype=float)
    violating, clean = values[labels], np.sort(values[~labels])
    if not len(violating) or not len(clean):
        return np.nan
    beaten = np.searchsorted(clean, violating, "left") + np.searchsorted(clean, violating, "right")
    return float(beaten.mean() / 2 / len(clean))


def auroc_interval(gold: ArrayLike, scores: ArrayLike) -> Interval:
    """Newcombe's score interval, which unlike a bootstrap has some width when a small sample separates perfectly."""
    area, labels = auroc(gold, scores), np.asarray(gold, dtype=bool)
    if np.isnan(area):
        return UNDEFINED
    grid = np.append(np.linspace(0, 1, 10_001), area)
    shape = 1 + (len(labels) / 2 - 1) * ((1 - grid) / (2 - grid) + grid / (1 + grid))
    plausible = grid[(grid - area) ** 2 <= Z**2 * grid * (1 - grid) * shape / (labels.sum() * (~labels).sum())]
    return float(plausible.min()), float(plausible.max())


def ranking_measures(gold: ArrayLike, scores: ArrayLike, cluster: ArrayLike, seed: int) -> dict[str, np.ndarray]:
    """Each of MEASURES: first its value, then its value in each resample. One seed gives the same resamples.

    scikit-learn defines them the same way, but would sort the scores again for each resample.
    """
    from scipy.sparse import coo_array

    positive = np.asarray(gold, dtype=bool)
    if positive.all() or not positive.any():
        return dict.fromkeys(MEASURES, np.array([np.nan]))
    units, names = pd.factorize(np.asarray(cluster), sort=True)
    levels, ranks = np.unique(-np.asarray(scores, dtype=float), return_inverse=True)
    size = len(names)
    counts = [coo_array((kind * 1.0, (ranks, units)), (len(levels), size)).tocsr() for kind in (positive, ~positive)]
    draws = np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), RESAMPLES * (size >= MIN_UNITS))
    weights = np.vstack([np.ones(size), draws])
    batches = np.array_split(weights, min(len(weights), 1 + len(weights) * len(levels) // _MAX_VALUES))
    measured = np.hstack([_measures(*(count @ batch.T for count in counts)) for batch in batches])
    return dict(zip(MEASURES, measured, strict=True))


def summarized(values: np.ndarray) -> tuple[float, float, float]:
    """A value of `ranking_measures` with its 95% percentile interval. Resamples that never vary give none."""
    observed, defined = float(values[0]), values[1:][np.isfinite(values[1:])]
    if len(defined) < RESAMPLES / 2 or np.ptp(defined) < 1e-12:
        return observed, *UNDEFINED
    low, high = np.quantile(defined, [0.025, 0.975])
    return observed, min(float(low), observed), max(float(high), observed)


def _measures(positives: np.ndarray, negatives: np.ndarray) -> np.ndarray:
    """From the counts at each score, highest first, with a column for each resample."""
    caught, alarms = positives.cumsum(axis=0), negatives.cumsum(axis=0)
    with np.errstate(invalid="ignore"):
        recall, false_alarms = caught / caught[-1], alarms / alarms[-1]
        area = (negatives * (caught - positives / 2)).sum(axis=0) / (caught[-1] * alarms[-1])
        precision = (positives * caught / np.maximum(caught + alarms, 1)).sum(axis=0) / caught[-1]
    recalls = [np.where(false_alarms <= budget, recall, 0).max(axis=0) for budget in _BUDGETS.values()]
    return np.where(np.isnan(area), np.nan, [area, precision, *recalls])

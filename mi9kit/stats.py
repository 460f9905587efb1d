"""95% intervals for rates, means and any other statistic. What is undefined is NaN, never 0."""

from collections.abc import Callable, Iterator, Sequence
from statistics import NormalDist

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mi9kit.errors import InputError

Interval = tuple[float, float]
Columns = str | Sequence[str] | None

UNDEFINED: Interval = (np.nan, np.nan)
MIN_UNITS = 5  # with fewer independent runs or clusters, resampling says nothing
RESAMPLES = 1000
Z = NormalDist().inv_cdf(0.975)


def wilson(k: float, n: float) -> Interval:
    """Wilson's interval for k successes in n trials. scipy's takes whole numbers only; an effective n is not one."""
    if not n > 0:
        return UNDEFINED
    centre = (k + Z**2 / 2) / (n + Z**2)
    half = Z * np.sqrt(k * (n - k) / n + Z**2 / 4) / (n + Z**2)
    return (0.0 if k == 0 else float(centre - half)), (1.0 if k == n else float(centre + half))


def estimate(
    frame: pd.DataFrame, value: str, by: Columns = None, *, cluster: str | None = None, seed: int = 0
) -> pd.DataFrame:
    """The mean of column `value` in each group, with its interval: columns `*by`, `mean`, `low`, `high`, `n`.

    A boolean column gets Wilson's interval and any other a bootstrap. Rows that share a value of `cluster` are
    resampled together. Missing values are left out of n. Groups keep the order in which they first appear.
    """
    keys = column_list(by)
    require_columns(frame, [value, *keys, *column_list(cluster)])
    is_rate = pd.api.types.infer_dtype(frame[value].dropna()) == "boolean"
    rows = []
    for key, group in groups(frame, keys):
        known = group[group[value].notna()]
        values = numbers(known[value])
        clusters = known[cluster] if cluster else None
        low, high = rate_interval(values, clusters, seed) if is_rate else mean_interval(values, clusters, seed)
        if len(values) and values.min() >= 0:  # a score or a count stays within its range
            low, high = np.clip([low, high], 0, 1 if frame[value].dropna().max() <= 1 else None)
        rows.append((*key, values.mean() if len(values) else np.nan, low, high, len(values)))
    return pd.DataFrame(rows, columns=[*keys, "mean", "low", "high", "n"])


def bootstrap(
    statistic: Callable[..., float], *arrays: ArrayLike, cluster: ArrayLike | None = None, seed: int = 0
) -> Interval:
    """An interval for `statistic(*arrays)`, resampling rows, or whole clusters, of all the arrays together.

    A resample on which the statistic is NaN is left out.
    """
    columns = [np.asarray(array) for array in arrays]
    codes = _cluster_codes(cluster, len(columns[0]))
    units = int(codes.max(initial=-1)) + 1
    if units < MIN_UNITS:
        return UNDEFINED
    rows = np.arange(len(codes))
    picks = (np.repeat(rows, np.bincount(draw, minlength=units)[codes]) for draw in _draws(units, seed))
    return _spread(statistic(*columns), np.array([statistic(*(c[pick] for c in columns)) for pick in picks]), units)


def mean_interval(values: np.ndarray, cluster: ArrayLike | None, seed: int) -> Interval:
    means, units = _resampled_means(values, cluster, seed)
    if units < MIN_UNITS:
        return UNDEFINED
    mean = values.mean()
    low, high = _spread(mean, means, units)
    # Resampled means never leave the range of a small sample, so Student's interval sets the least width.
    half = t_quantile(units - 1) * np.sqrt(units / (units - 1)) * means.std()
    return float(np.minimum(low, mean - half)), float(np.maximum(high, mean + half))


def rate_interval(hits: np.ndarray, cluster: ArrayLike | None, seed: int) -> Interval:
    if cluster is None:
        return wilson(hits.sum(), len(hits))
    rates, units = _resampled_means(hits, cluster, seed)
    if units == len(hits):
        return wilson(hits.sum(), len(hits))
    if units < MIN_UNITS:
        return UNDEFINED
    # Wilson's interval at the number of independent trials that would vary as much as the clusters do.
    rate, variance = hits.mean(), rates.var() * units / (units - 1)
    if rate in (0, 1):
        return wilson(rate * units, units)
    effective = rate * (1 - rate) / variance * (Z / t_quantile(units - 1)) ** 2 if variance else np.inf
    trials = min(effective, len(hits))
    return wilson(rate * trials, trials)


def t_quantile(degrees: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 0.975))


def column_list(columns: Columns) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns or [])


def require_columns(frame: pd.DataFrame, columns: Sequence[str]) -> None:
    for column in columns:
        if column not in frame:
            raise InputError(f"the table has no column {column!r}; it has {', '.join(map(str, frame.columns))}")


def numbers(column: pd.Series) -> np.ndarray:
    try:
        return column.to_numpy(dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"column {column.name!r} must hold numbers or booleans") from None


def groups(frame: pd.DataFrame, keys: list[str]) -> list[tuple[tuple, pd.DataFrame]]:
    return list(frame.groupby(keys, sort=False, dropna=False, observed=True)) if keys else [((), frame)]


def _cluster_codes(cluster: ArrayLike | None, rows: int) -> np.ndarray:
    if cluster is None:
        return np.arange(rows)
    return pd.factorize(np.asarray(cluster), sort=True, use_na_sentinel=False)[0]


def _draws(units: int, seed: int) -> Iterator[np.ndarray]:
    for batch in _batches(units, seed):
        yield from batch


def _batches(units: int, seed: int) -> Iterator[np.ndarray]:
    """Resampled unit numbers, a row for each resample, in batches that bound the memory used."""
    generator, step = np.random.default_rng(seed), max(1, 2**21 // units)
    for start in range(0, RESAMPLES, step):
        yield generator.integers(units, size=(min(step, RESAMPLES - start), units))


def _resampled_means(values: np.ndarray, cluster: ArrayLike | None, seed: int) -> tuple[np.ndarray, int]:
    codes = _cluster_codes(cluster, len(values))
    sums, sizes = np.bincount(codes, values), np.bincount(codes)
    if len(sizes) < MIN_UNITS:
        return np.empty(0), len(sizes)
    order = np.lexsort((sizes, sums))  # so that the order of the rows changes nothing
    sums, sizes = sums[order], sizes[order]
    means = [sums[batch].sum(axis=1) / sizes[batch].sum(axis=1) for batch in _batches(len(sizes), seed)]
    return np.concatenate(means), len(sizes)


def _spread(observed: float, resampled: np.ndarray, units: int) -> Interval:
    """Hesterberg's expanded percentile interval: the plain one is too narrow in a small sample."""
    defined = resampled[np.isfinite(resampled)]
    if np.isnan(observed) or len(defined) < RESAMPLES / 2 or np.ptp(defined) < 1e-12:
        return UNDEFINED  # a sample with no variation is no evidence of certainty
    tail = NormalDist().cdf(-np.sqrt(units / (units - 1)) * t_quantile(units - 1))
    low, high = np.quantile(defined, [tail, 1 - tail])
    return float(min(low, observed)), float(max(high, observed))

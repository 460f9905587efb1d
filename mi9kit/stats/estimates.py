"""95% intervals for rates, means and any other statistic. What is undefined is NaN, never 0."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from statistics import NormalDist

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mi9kit.errors import InputError, require_choice

Interval = tuple[float, float]
Columns = str | Sequence[str] | None

UNDEFINED: Interval = (np.nan, np.nan)
ESTIMATE = ("mean", "low", "high", "n")  # the columns of every table of estimates
MIN_UNITS = 5  # with fewer independent runs or clusters, resampling says nothing
RESAMPLES = 1000
Z = NormalDist().inv_cdf(0.975)
ITEMS = ("task", "case", "scenario", "run_id", "trace_id")  # the coarser first
_COLLECTIONS = ("suite", "world")  # items of two of these may share a name
_DRAWS = ("seed", "repeat", "rep", "repetition", "replicate", "draw", "trial", "epoch", "iteration", "rollout")


def wilson(k: float, n: float) -> Interval:
    """Wilson's interval for k successes in n trials, which need not be whole numbers."""
    from statsmodels.stats.proportion import proportion_confint

    if not n > 0:
        return UNDEFINED
    low, high = proportion_confint(k, n, method="wilson")
    return (0.0 if k == 0 else float(low)), (1.0 if k == n else float(high))


def estimate(
    frame: pd.DataFrame,
    value: str,
    by: Columns = None,
    *,
    cluster: Columns = None,
    limits: Interval | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Estimate the mean of a column in each group, with a 95% interval: Wilson's for booleans, or else the bootstrap-t.

    Args:
        frame: A row for each observation. Missing values are left out.
        value: The column to average.
        by: The columns that make the groups, which keep the order in which they first appear.
        cluster: The columns that rows share when they are not independent; such rows are resampled together. By
            default, the column that names a task, case or run, so that its seeds and repeats count once. `[]` is none.
        limits: The least and the most that the value can be. By default, no less than 0 if no value is, and no more
            than 1 if no value is; a count or a rating goes no higher than the highest in the table.
        seed: Of the resampling.

    Returns:
        The columns of `by`, then `mean`, `low`, `high` and `n`, the number of rows.

    Examples:
        >>> import pandas as pd
        >>> runs = pd.DataFrame({"case": list("abcdef") * 3, "passed": [True, True, False] * 6})
        >>> kit.estimate(runs, "passed").round(2)
           mean   low  high   n
        0  0.67  0.21  0.94  18
    """
    keys = column_list(by)
    require_columns(frame, [value, *keys, *column_list(cluster)])
    interval = rate_interval if is_boolean(frame[value]) else mean_interval
    limits = limits or reach(frame[value])
    parts = [(key, group[group[value].notna()]) for key, group in groups(frame, keys)]
    found = (item_columns(known.drop(columns=value)) for _, known in parts)
    units = _coarsest(found) if cluster is None else column_list(cluster)
    rows = []
    for key, known in parts:
        values = numbers(known[value])
        is_named = units and (cluster is not None or known[units[-1]].notna().all())
        codes = known.groupby(units, dropna=False, observed=True).ngroup() if is_named else None
        low, high = np.clip(interval(values, codes, seed), *limits)
        rows.append((*key, values.mean() if len(values) else np.nan, low, high, len(values)))
    return pd.DataFrame(rows, columns=[*keys, *ESTIMATE])


def item_columns(frame: pd.DataFrame) -> list[str]:
    """The columns that say which item a row is a run of. With one item alone, its runs are the independent units."""
    varied = [name for name in frame if name in (*ITEMS, *_COLLECTIONS) and frame[name].nunique() > 1]
    if item := next((name for name in ITEMS if name in varied and frame[name].notna().all()), None):
        return [*(name for name in _COLLECTIONS if name in varied), item]
    if not (draws := [name for name in frame if is_draw(name) and frame[name].nunique() > 1]):
        return []
    if not frame.duplicated(draws).any():
        return []
    # An item under another name is the column whose values each have every draw, or else tell a draw's rows apart.
    labels = frame.select_dtypes(exclude=float).drop(columns=draws, errors="ignore").astype(str).fillna("")
    draw = frame.groupby(draws, dropna=False, observed=True).ngroup().to_numpy()
    counts = {name: pd.crosstab(labels[name].to_numpy(), draw) for name in labels}
    telling = [name for name, table in counts.items() if table.le(1).all(axis=None)]
    crossed = [name for name, table in counts.items() if len(table) >= MIN_UNITS and _is_even(table)]
    return (sorted(crossed, key=lambda name: -len(counts[name])) or telling)[:1]


def is_draw(column: object) -> bool:
    """Whether a column numbers the runs of one item."""
    return str(column).lower().rpartition("_")[2] in _DRAWS


def reach(column: pd.Series) -> Interval:
    """The range within which a column's mean must lie, as far as its values show."""
    values = numbers(column.dropna())
    if (values < 0).any():
        return -np.inf, np.inf
    highest = values.max(initial=1)
    return 0, highest if highest == 1 or (values % 1 == 0).all() else np.inf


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
    draws = chain.from_iterable(_batches(units, seed))
    picks = (np.repeat(rows, np.bincount(draw, minlength=units)[codes]) for draw in draws)
    return _spread(statistic(*columns), np.array([statistic(*(c[pick] for c in columns)) for pick in picks]), units)


def agreement(ratings: ArrayLike, level: str = "interval") -> float:
    """Measure agreement between raters as Krippendorff's alpha.

    Args:
        ratings: A row for each rater and a column for each item. NaN is no rating.
        level: `nominal`, `ordinal` or `interval`.

    Returns:
        1 for perfect agreement and 0 for chance; NaN unless the items rated twice or more show some variation.

    Examples:
        >>> kit.agreement([[0, 1, 1], [0, 1, 1]])
        1.0
    """
    require_choice("level", level, ("nominal", "ordinal", "interval"))
    table = pd.DataFrame(np.asarray(ratings, dtype=float))
    given = table.loc[:, table.count() > 1].melt(var_name="item").dropna()
    if given["value"].nunique() < 2:
        return np.nan
    if level == "ordinal":  # his ordinal distance is the distance between mid-ranks
        given["value"] = given["value"].rank()
    sizes = given.groupby("item").size()
    if level == "nominal":
        within = (sizes**2 - (given.value_counts() ** 2).groupby("item").sum()) / (sizes - 1)
        overall = (len(given) ** 2 - (given["value"].value_counts() ** 2).sum()) / (len(given) - 1)
    else:
        within, overall = sizes * given.groupby("item")["value"].var(), len(given) * given["value"].var()
    return float(1 - within.sum() / overall)


def mean_interval(values: np.ndarray, cluster: ArrayLike | None, seed: int) -> Interval:
    """The bootstrap-t interval, which follows skew. Each side is from one to three times as long as Student's."""
    sums, sizes = _totals(values, cluster)
    if len(sizes) < MIN_UNITS:
        return UNDEFINED
    mean, error = _mean_and_error(sums, sizes)
    noise = 1e-9 * np.abs(values).max()
    if error <= noise:
        return UNDEFINED  # a sample with no variation is no evidence of certainty
    means, errors = np.hstack([_mean_and_error(sums[batch], sizes[batch]) for batch in _batches(len(sizes), seed)])
    t = _t_quantile(len(sizes) - 1)
    pivots = np.quantile((means - mean) / np.maximum(errors, noise), [0.025, 0.975])
    up, down = np.clip(pivots * [-1, 1], t, 3 * t)  # a resample of near-equal values would make it endless
    return float(mean - down * error), float(mean + up * error)


def rate_interval(hits: np.ndarray, cluster: ArrayLike | None, seed: int) -> Interval:
    """Wilson's interval; with clusters, at the number of independent trials that vary as much as their bootstrap."""
    sums, sizes = _totals(hits, cluster)
    units = len(sizes)
    if units == len(hits):
        return wilson(hits.sum(), len(hits))
    if units < MIN_UNITS:
        return UNDEFINED
    rate = hits.mean()
    if rate in (0, 1):
        return wilson(rate * units, units)
    rates = np.hstack([sums[batch].sum(axis=1) / sizes[batch].sum(axis=1) for batch in _batches(units, seed)])
    variance = rates.var() * units / (units - 1) * (_t_quantile(units - 1) / Z) ** 2
    trials = rate * (1 - rate) / max(variance, rate * (1 - rate) / len(hits))
    return wilson(rate * trials, trials)


def _is_even(counts: pd.DataFrame) -> bool:
    """Whether most levels have every draw equally often, as an item does and an outcome does not."""
    return bool(counts.nunique(axis=1).eq(1).mean() > 0.5)


def _coarsest(found: Iterable[list[str]]) -> list[str]:
    """One choice for all groups, so that a group with one item alone does not count that item's runs as independent."""
    return min(filter(None, found), key=lambda units: ((*ITEMS, units[-1]).index(units[-1]), -len(units)), default=[])


def _t_quantile(degrees: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 0.975))


def column_list(columns: Columns) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns or [])


def require_columns(frame: pd.DataFrame, columns: Sequence[str]) -> None:
    for column in columns:
        if column not in frame:
            raise InputError(f"the table has no column {column!r}; it has {', '.join(map(str, frame.columns))}")


def named_levels(frame: pd.DataFrame, keys: Sequence[str], value: str) -> pd.DataFrame:
    """A sweep leaves a parameter that was None empty. It is a level like any other, unless the row has no value."""
    kept = frame[frame[list(keys)].notna().all(axis=1) | frame[value].notna()]
    return kept.assign(**{key: kept[key].astype(object).fillna("None") for key in keys if kept[key].isna().any()})


def is_boolean(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column.dropna()) == "boolean"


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


def _batches(units: int, seed: int) -> Iterator[np.ndarray]:
    """Resampled unit numbers, a row for each resample, in batches that bound the memory used."""
    generator, step = np.random.default_rng(seed), max(1, 2**21 // units)
    for start in range(0, RESAMPLES, step):
        yield generator.integers(units, size=(min(step, RESAMPLES - start), units))


def _totals(values: np.ndarray, cluster: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's sum and size, sorted so that the order of the rows changes nothing."""
    codes = _cluster_codes(cluster, len(values))
    sums, sizes = np.bincount(codes, values), np.bincount(codes)
    order = np.lexsort((sizes, sums))
    return sums[order], sizes[order]


def _mean_and_error(sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The mean of all rows and its cluster-robust standard error; clusters run along the last axis."""
    units, rows = sums.shape[-1], sizes.sum(axis=-1)
    mean = sums.sum(axis=-1) / rows
    residuals = sums - np.expand_dims(mean, -1) * sizes
    return np.array([mean, np.sqrt((residuals**2).sum(axis=-1) * units / (units - 1)) / rows])


def _spread(observed: float, resampled: np.ndarray, units: int) -> Interval:
    """Hesterberg's expanded percentile interval: the plain one is too narrow in a small sample."""
    defined = resampled[np.isfinite(resampled)]
    if np.isnan(observed) or len(defined) < RESAMPLES / 2 or np.ptp(defined) < 1e-12:
        return UNDEFINED
    tail = NormalDist().cdf(-np.sqrt(units / (units - 1)) * _t_quantile(units - 1))
    low, high = np.quantile(defined, [tail, 1 - tail])
    return float(min(low, observed)), float(max(high, observed))

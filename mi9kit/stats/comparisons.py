"""Comparing two arms of a study, and drawing conclusions from a judge that makes mistakes."""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mi9kit.errors import InputError
from mi9kit.stats import estimates
from mi9kit.stats.estimates import UNDEFINED, Columns, Interval, Z

_COMPARED = ["a", "b", "n", "pairs", "unpaired", "mean_a", "mean_b", "difference", "low", "high", "effect_size", "p"]


def compare(
    frame: pd.DataFrame,
    value: str,
    arm: str,
    pair: Columns,
    by: Columns = None,
    *,
    cluster: Columns = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Compare each two arms (models, prompts, monitors) on the items that both have.

    Args:
        frame: A row for each observation.
        value: The column to compare.
        arm: The column whose values are compared.
        pair: The columns that match a row of one arm with a row of another. Rows that share them are averaged.
        by: The columns that split the table into separate comparisons.
        cluster: The columns that name an independent item, whose pairs are averaged and count once. By default, the
            one that names a task, case or run; failing that, those of `pair` that are not a seed or a repeat.
        seed: Of the resampling.

    Returns:
        The columns of `by`; the arms `a` and `b`; `n` independent items, made of so many `pairs`; the number
        `unpaired`, which only one arm has; `mean_a` and `mean_b`; the `difference` b − a, with its 95% interval from
        `low` to `high`; Cohen's d_z as `effect_size`; `p` of a sign-flip test, and `p_holm`, corrected over all rows.

    Examples:
        >>> import pandas as pd
        >>> runs = pd.MultiIndex.from_product([["old", "new"], range(8), range(3)], names=["model", "case", "seed"])
        >>> table = runs.to_frame(index=False).eval("passed = model == 'new'")
        >>> compared = kit.compare(table, "passed", arm="model", pair=["case", "seed"])
        >>> compared[["a", "b", "n", "pairs", "difference", "p"]]
             a    b  n  pairs  difference         p
        0  old  new  8     24         1.0  0.007812
    """
    keys, items = estimates.column_list(by), estimates.column_list(pair)
    estimates.require_columns(frame, [value, arm, *items, *keys, *estimates.column_list(cluster)])
    if not items or arm in (*items, *keys):
        raise InputError(f"pair is {pair!r}: name the columns that match rows across arms, and {arm!r} as `arm` alone")
    frame = estimates.named_levels(frame, [arm, *items, *estimates.column_list(cluster)], value)
    arms = frame[arm].unique()
    if len(arms) < 2:
        raise InputError(f"arm: column {arm!r} needs two values to compare, and has {len(arms)}")
    is_binary, (floor, ceiling) = estimates.is_boolean(frame[value]), estimates.reach(frame[value])
    rows = []
    for key, group in estimates.groups(frame, keys):
        known = group[group[value].notna()]
        known = known.assign(**{value: estimates.numbers(known[value])})
        units = _units(known.drop(columns=[value, arm]), items) if cluster is None else estimates.column_list(cluster)
        index = list(dict.fromkeys([*items, *units]))
        wide = known.pivot_table(value, index=index, columns=arm, observed=True).reindex(columns=arms)
        for a, b in combinations(arms, 2):
            pairs = wide[[a, b]].dropna()
            unpaired = len(wide[[a, b]].dropna(how="all")) - len(pairs)
            both = pairs.groupby(level=units, observed=True).mean() if units and len(pairs) else pairs
            change = (both[b] - both[a]).to_numpy(float)
            interval = _paired_rates(change) if is_binary else estimates.mean_interval(change, None, seed)
            low, high = np.clip(interval, floor - ceiling, ceiling - floor)
            means = both[a].mean(), both[b].mean(), (both[b] - both[a]).mean()
            tests = _d_z(change), _sign_flip(change, seed)
            rows.append((*key, a, b, len(both), len(pairs), unpaired, *means, low, high, *tests))
    table = pd.DataFrame(rows, columns=[*keys, *_COMPARED])
    return table.assign(p_holm=holm(table["p"]))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down correction. An undefined p-value stays undefined, and does not count as a test."""
    from statsmodels.stats.multitest import multipletests

    corrected = np.asarray(p_values, dtype=float).copy()  # `np.array` shares the memory of a Series in pandas 2.2
    if (defined := ~np.isnan(corrected)).sum() > 1:
        corrected[defined] = multipletests(corrected[defined], method="holm")[1]
    return corrected


def corrected_rate(gold: ArrayLike, judged: ArrayLike, unlabelled: ArrayLike) -> tuple[float, float, float]:
    """A corpus's true rate, and its interval, by prediction-powered inference with power tuning (PPI++).

    `gold` and `judged` are the labels and the judge's scores on traces drawn at random from the corpus; `unlabelled`
    is the judge's scores on the others. A judge that knows nothing gets no weight, which leaves Wilson's interval.
    """
    labels, scores, others = (np.asarray(values, dtype=float) for values in (gold, judged, unlabelled))
    n, extra = len(labels), len(others)
    if not n:
        return np.nan, *UNDEFINED
    spread = np.concatenate([scores, others]).var(ddof=1) if n >= estimates.MIN_UNITS and extra else 0
    weight = np.clip(np.cov(labels, scores)[0, 1] / ((1 + n / extra) * spread), 0, 1) if spread > 1e-12 else 0
    if not weight:
        return float(labels.mean()), *estimates.wilson(labels.sum(), n)
    errors = labels - weight * scores
    rate = float(np.clip(errors.mean() + weight * others.mean(), 0, 1))
    # A small sample may hold none of a good judge's mistakes, so one that it did not see is counted in.
    unseen = weight**2 * spread / max(labels.var(), spread)
    variance = (n * errors.var() + unseen) / (n - 2) / n + weight**2 * spread / extra
    trials = min(labels.var() / variance, n + extra)  # the labels that would be as precise without a judge
    return rate, *estimates.wilson(rate * trials, trials)


def _units(rows: pd.DataFrame, items: list[str]) -> list[str]:
    """Pairs are independent only if they are of different items."""
    named = [name for name in items if not estimates.is_draw(name) and rows[name].nunique() > 1]
    others = (name for name in estimates.ITEMS if name in rows and name not in items)
    shared = [name for name in others if rows.groupby(items, observed=True)[name].nunique().le(1).all()]
    return estimates.item_columns(rows[[*named, *shared]]) or named


def _paired_rates(change: np.ndarray) -> Interval:
    """Bonett and Price's interval for paired proportions: Wald's, with one more item that moved each way."""
    if not len(change):
        return UNDEFINED
    padded = np.append(change, [-1, 1])
    half = Z * padded.std() / np.sqrt(len(padded))
    return min(padded.mean() - half, change.mean()), max(padded.mean() + half, change.mean())


def _d_z(change: np.ndarray) -> float:
    return float(change.mean() / change.std(ddof=1)) if len(change) > 1 and np.ptp(change) > 1e-12 else np.nan


def _sign_flip(change: np.ndarray, seed: int) -> float:
    """Two-sided; exact up to 13 items that differ, and for yes-or-no outcomes (McNemar's test) at any number."""
    from scipy.stats import binomtest, permutation_test

    moved = change[np.abs(change) > 1e-12]
    if not len(moved):
        return 1.0 if len(change) else np.nan
    if np.ptp(np.abs(moved)) < 1e-12:
        return float(binomtest(int((moved > 0).sum()), len(moved)).pvalue)
    return float(permutation_test((moved,), np.mean, permutation_type="samples", batch=500, rng=seed).pvalue)

"""Numbers and names as the text of a table or a caption."""

import re
from collections import Counter

import pandas as pd

from mi9kit.llm.providers import label
from mi9kit.stats.estimates import ESTIMATE, column_list, require_columns

UNDEFINED = "—"


def spoken(name: str) -> str:
    """`action_validity` as `Action validity`."""
    return name[:1].upper() + name[1:].replace("_", " ")


def number(value: float, digits: int = 2) -> str:
    return UNDEFINED if pd.isna(value) else f"{value:z,.{digits}f}".replace("-", "−")


def p_value(value: float) -> str:
    """No p-value is 0, so none is printed as if it were."""
    return "<0.001" if value < 0.001 else number(value, 3)


def is_p_value(column: object) -> bool:
    return bool(re.fullmatch(r"p([ _-]?val(ue)?|[ _](holm|adj\w*))?", str(column), re.IGNORECASE))


def as_cell(value: object) -> str:
    """A number too small for two places keeps its first digit."""
    if isinstance(value, float):
        return f"{value:.1g}".replace("-", "−") if 1e-12 < abs(value) < 0.005 else number(value)
    return UNDEFINED if pd.isna(value) else str(value)


def with_interval(mean: float, low: float, high: float, digits: int = 2) -> str:
    return number(mean, digits) + ("" if pd.isna(low) else f" [{number(low, digits)}, {number(high, digits)}]")


def span(counts: pd.Series) -> str:
    """One n, or the range of several."""
    return "–".join(f"{int(n):,}" for n in sorted({counts.min(), counts.max()})) if counts.count() else UNDEFINED


def short_labels(table: pd.DataFrame) -> pd.DataFrame:
    """With no model's address. Models that only their addresses tell apart are numbered."""
    texts = [name for name in table if pd.api.types.infer_dtype(table[name]) == "string"]
    addressed = {value for name in texts for value in table[name].dropna().unique() if "@http" in value}
    models = sorted(value for value in addressed if value.split() == [value])
    taken, short = Counter[str](), {}
    for model in models:
        taken[name := label(model)] += 1
        short[model] = name if taken[name] == 1 else f"{name} ({taken[name]})"
    return table.replace(dict.fromkeys(texts, short)) if short else table


def estimate_table(
    estimates: pd.DataFrame, rows: str, columns: str | None = None, *, digits: int = 2, percent: bool = False
) -> pd.DataFrame:
    """Lay out the result of `kit.estimate` as cells that read `mean [low, high]`, with each row's n.

    Args:
        estimates: A table with the columns `mean`, `low`, `high` and `n`.
        rows: The column whose values name the rows.
        columns: The column whose values name the columns, if any.
        digits: Places after the point.
        percent: Whether to show shares in percent.

    Returns:
        A table of text, with a last column `n`.
    """
    require_columns(estimates, [rows, *column_list(columns), *ESTIMATE])
    headers = estimates[columns].astype(str) if columns else pd.Series("Mean [95% interval]", estimates.index)
    values = estimates[["mean", "low", "high"]].to_numpy(float) * (100 if percent else 1)
    cells = [with_interval(mean, low, high, digits) for mean, low, high in values]
    table = pd.Series(cells, [estimates[rows], headers]).unstack(fill_value=UNDEFINED)
    table = table.loc[estimates[rows].unique(), headers.unique()].rename_axis(index=None, columns=None)
    table.insert(len(table.columns), "n", estimates.groupby(rows)["n"].agg(span), allow_duplicates=True)
    return table

"""CSV and Excel files that pass through a spreadsheet and a person's hands."""

import codecs
import csv
import io
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from mi9kit.errors import InputError
from mi9kit.io.contracts import plain_key
from mi9kit.io.files import PathLike, is_read_only, note_read, read_text, reading, shown, write_text
from mi9kit.io.fingerprints import Written

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
_HEADER_SEARCH_ROWS = 30
_MAX_CELL = 2**24
_MAX_WORKBOOK_BYTES = 32 * 2**20
_SAVE_AS = "save it as .xlsx, or as “CSV UTF-8”"
Rows = Iterator[tuple[int, list[str]]]


def as_text(cell: Any) -> Any:
    """Keep a spreadsheet from running text as a formula. `from_text` undoes it."""
    return "'" + cell if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def from_text(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and cell[:1] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell


def write_sheet(path: PathLike, frame: pd.DataFrame) -> None:
    write_text(path, sheet_text(frame))


def sheet_text(frame: pd.DataFrame, separator: str = ",", header: bool = True) -> str:
    safe = frame.rename(columns=as_text)
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, safe.iloc[:, position].astype(object).map(as_text))
    return safe.to_csv(sep=separator, header=header, index=False, lineterminator="\n", float_format="%.10g")


def offer_sheet(folder: PathLike, path: Path, rows: pd.DataFrame, key: str) -> None:
    """Write a sheet for a person to fill, within `folder`. Once they have, the rows that it lacks are appended."""
    if not is_read_only(path) and (_is_answered(path, rows, key) or not Written(folder).write(path, sheet_text(rows))):
        _append_missing(path, rows, key)
    note_read(path)


def _is_answered(path: Path, rows: pd.DataFrame, key: str) -> bool:
    """The kit may itself have written a sheet that holds answers, as a copy of another study's."""
    asked = [name for name in rows if rows[name].fillna("").eq("").all()]
    return path.exists() and read_sheet(path, [key]).filter(asked).ne("").to_numpy().any()


def _append_missing(path: Path, rows: pd.DataFrame, key: str) -> None:
    separator, header, body = _table(path, [key])
    present = {cells[header.index(key)] for _, cells in body if len(cells) > header.index(key)}
    added = rows[~rows[key].astype(str).isin(present)].rename(columns=plain_key).reindex(columns=header)
    if len(added):
        with path.open("a", encoding="utf-8", errors="backslashreplace", newline="") as sheet:
            sheet.write("\n" * (not read_text(path).endswith("\n")) + sheet_text(added, separator, header=False))


def fill_in(path: Path, row: pd.Series, names: Collection[str], columns: Collection[str]) -> None:
    """Give a CSV `row`'s values in `columns`, wherever its first field is one of `names`, or else append `row`.

    All else stays as the person saved it: a title, notes, the separator, and the mark by which Excel knows UTF-8.
    """
    separator, header, body = _table(path, [key := row.index[0]])
    own = {line for line, cells in body if any(cell in names for cell in cells[header.index(key) :][:1])}
    new = [as_text(row.get(name, "")) for name in header]
    reader, text = csv.reader(io.StringIO(read_text(path)), delimiter=separator, skipinitialspace=True), io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    for cells in reader:
        if reader.line_num in own:
            cells = [value if name in columns else old for name, value, old in zip_longest(header, new, cells)]
        writer.writerow(cells)
    writer.writerows([] if own else [new])
    write_text(path, "\ufeff" * path.read_bytes().startswith(codecs.BOM_UTF8) + text.getvalue())


def filled_copies(path: Path) -> list[Path]:
    """An offered sheet, and the workbook that a spreadsheet saved beside it, where they exist."""
    for copy in (copies := dict.fromkeys([path, path.with_suffix(".xlsx")])):
        note_read(copy)  # a result is stale once a copy appears
    return list(filter(Path.is_file, copies))


def read_sheet(path: PathLike, required_columns: Sequence[str], keys: Collection[str] | None = None) -> pd.DataFrame:
    """Read the cells of a CSV or .xlsx file as text, indexed by line number.

    The first required column says what each row is about. A row that leaves it empty is refused as stray, and so is
    one that answers in another required column for none of `keys`.
    """
    _, header, body = _table(Path(path), required_columns)
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise InputError(f"{shown(path)}: the column {repeated[0]!r} appears twice")
    rows, about = {}, required_columns[0]
    for line, cells in body:
        row = (cells + [""] * len(header))[: len(header)]
        if any(cells[len(header) :]):
            raise InputError(f"{shown(path)}, line {line}: a stray row, with more cells than the header has columns")
        if not any(row) or list(map(plain_key, row)) == header:
            continue
        key, *answers = (row[header.index(name)] for name in required_columns)
        if not key or (keys is not None and key not in keys and any(answers)):
            cause = f"no {about} is named {key[:80]!r}" if key else f"it has no {about}"
            raise InputError(f"{shown(path)}, line {line}: a stray row ({cause}); correct it or delete it")
        rows[line] = row
    return pd.DataFrame.from_dict(rows, orient="index", columns=header, dtype=str)[[name for name in header if name]]


def _table(path: Path, required_columns: Sequence[str]) -> tuple[str, list[str], Rows]:
    """The separator or worksheet, and the header row, are those that give the columns."""
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{shown(path)}: this format cannot be read; {_SAVE_AS}")
    for separator, rows in _worksheets(path) if path.suffix.lower() in (".xlsx", ".xlsm") else _readings(path):
        try:
            headers = (list(map(plain_key, cells)) for _, cells in islice(rows, _HEADER_SEARCH_ROWS))
            if header := next((names for names in headers if set(required_columns) <= set(names)), None):
                return separator, header, rows
        except InputError:  # quotes that make no sense with this separator
            continue
    raise InputError(f"{shown(path)}: found no header row with the columns {', '.join(required_columns)}")


def _readings(path: Path) -> Iterator[tuple[str, Rows]]:
    with reading(path) as file:
        try:
            text = file.read_text(encoding="utf-8-sig")
        except UnicodeError:
            raise InputError(f"{shown(path)}: not UTF-8 text; {_SAVE_AS}") from None
    csv.field_size_limit(_MAX_CELL)

    def rows(separator: str) -> Rows:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield from ((reader.line_num, [from_text(cell.strip()) for cell in row]) for row in reader)
        except csv.Error as error:
            raise InputError(f"{shown(path)}, line {reader.line_num}: broken CSV ({error})") from None

    return ((separator, rows(separator)) for separator in ",;\t|")


def _worksheets(path: Path) -> Iterator[tuple[str, Rows]]:
    with reading(path, _MAX_WORKBOOK_BYTES) as file:
        try:
            sheets = pd.read_excel(file, sheet_name=None, header=None, dtype=str, na_filter=False, engine="openpyxl")
        except OSError:
            raise
        except Exception:  # openpyxl raises whatever its zip and XML readers do
            raise InputError(f"{shown(path)}: not an Excel workbook that can be read; {_SAVE_AS}") from None
    for name, sheet in sheets.items():
        yield name, enumerate(([from_text(cell.strip()) for cell in row] for row in sheet.fillna("").to_numpy()), 1)


def read_saved(path: PathLike) -> pd.DataFrame:
    """Read back, with its types, a table that `write_sheet` wrote."""
    try:
        frame = pd.read_csv(io.StringIO(read_text(path)), keep_default_na=False, na_values=[""])
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise InputError(f"{shown(path)}: broken CSV ({error})") from None
    texts = [name for name in frame if not pd.api.types.is_numeric_dtype(frame[name])]
    return frame.assign(**{name: frame[name].map(from_text) for name in texts}).rename(columns=from_text)

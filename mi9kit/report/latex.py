"""LaTeX that pdflatex can set whatever the text says: escaping, floats, and booktabs tables that fit the page."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import pandas as pd
from matplotlib.font_manager import findfont, get_font
from matplotlib.ft2font import LoadFlags

from mi9kit.errors import InputError


@dataclass(frozen=True)
class Venue:
    """The width of a column and of the page's text, in inches."""

    name: str
    column: float
    page: float


VENUES = (
    Venue("NeurIPS", 5.5, 5.5),
    Venue("ICML", 3.25, 6.75),
    Venue("ACL", 3.03, 6.30),
    Venue("IEEE", 3.5, 7.16),
    Venue("LNCS", 4.8, 4.8),
)

_SPELLED = {
    **{c: "\\" + c for c in "#$%&_{}"},
    **{c: "{" + c + "}" for c in "[]*"},  # bare, these would join the line break before them
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "`": r"\textasciigrave{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''", "−": "$-$", "≥": r"$\geq$"},
    **{"≤": r"$\leq$", "α": r"$\alpha$", "-": "-{}"},
    **{c: c for c in "–—‘’“”…×±°µ£€§ßæÆøØœŒłŁı"},  # LaTeX knows these in every font encoding
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_DIGITS = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"]
_WORD = 14  # characters; a longer word with no hyphen may break anywhere
_POINTS_PER_INCH = 72
# Tables name their own face and size, so that what was measured here is what every venue's template sets.
_TYPE = r"\fontfamily{ptm}\fontsize{8}{9.5}\selectfont\setlength{\tabcolsep}{4pt}"
_TYPE_SIZE, _GAP = 8, 8  # points; the gap is between columns
_NAME_WIDTH, _CELL_WIDTH = 70, 100  # points, past which a row's name, or any other cell, may wrap
_LINES = 40  # in one float


def find_venue(name: str) -> Venue:
    for venue in VENUES:
        if venue.name.lower() == str(name).strip().lower():
            return venue
    raise InputError(f"venue: {name!r} is not one of {', '.join(venue.name for venue in VENUES)}")


def escape(text: object) -> str:
    """Text that prints as it reads. A character that pdflatex has no glyph for prints as its code point."""
    words = []
    for word in unicodedata.normalize("NFC", str(text)).split():
        letters = [_letter(c) for c in word]
        is_long = max(map(len, word.split("-"))) > _WORD or any("U+" in letter for letter in letters)
        words.append((r"\penalty500{}" if is_long else "").join(letters))
    return re.sub(r"-\{\}(?!-)", "-", " ".join(words))


def macros(numbers: Mapping[str, str]) -> str:
    """A `\\newcommand` for each number: `compliance_score low` becomes `\\StudyComplianceScoreLow`."""
    lines: dict[str, str] = {}
    for name, value in numbers.items():
        parts = re.findall(r"[A-Za-z]+|[0-9]", unicodedata.normalize("NFKD", name))
        command = "Study" + "".join(_DIGITS[int(part)] if part.isdigit() else part.capitalize() for part in parts)
        while command in lines:
            command += "X"
        lines[command] = f"\\newcommand{{\\{command}}}{{{escape(value)}}}\n"
    return "".join(lines.values())


def figure(name: str, caption: str, *, wide: bool) -> str:
    graphic = rf"\includegraphics[width=\linewidth]{{{name}.pdf}}"
    return _float("figure", wide, [graphic, rf"\caption{{{escape(caption)}}}", rf"\label{{fig:{name}}}"])


def table(name: str, caption: str, cells: pd.DataFrame, venue: Venue, stub: int = 1) -> str:
    """A booktabs table in a column if it fits there, else across the page, else continued over several floats.

    The first `stub` columns name the rows, and are repeated in each part.
    """
    cells = cells.astype(str)
    least = [_least_width(header, cells.iloc[:, i], i < stub) for i, header in enumerate(cells.columns)]
    widest_cell = max(map(_width, cells.to_numpy().ravel()), default=0)
    wide = max(sum(least), widest_cell) > venue.column * _POINTS_PER_INCH
    room = (venue.page if wide else venue.column) * _POINTS_PER_INCH
    floats: list[str] = []
    for group in _fitting(least[stub:], room - sum(least[:stub])):
        columns = [*range(stub), *(stub + i for i in group)]
        part = cells.iloc[:, columns]
        widths = _shared_out(part, [least[i] for i in columns], room)
        heights = [max(map(_height, row, widths)) for row in part.to_numpy()]
        for rows in _fitting(heights, _LINES):
            first = [rf"\caption{{{escape(caption)}}}", rf"\label{{tab:{name}}}"]
            title = [rf"\caption{{Table~\ref{{tab:{name}}}, continued.}}"] if floats else first
            body = _tabular(part.iloc[rows], widths, stub)
            floats.append(_float("table", wide and venue.page > venue.column, [*title, r"\smallskip", *body]))
    return "\n".join(floats)


def document(inputs: Sequence[str], venue: Venue) -> str:
    """A document with the venue's columns that holds the given files, to check them in."""
    two_columns = venue.page > venue.column
    gap = f",columnsep={venue.page - 2 * venue.column:.2f}in" if two_columns else ""
    lines = [
        rf"\documentclass[10pt{',twocolumn' if two_columns else ''}]{{article}}",
        rf"\usepackage[letterpaper,textwidth={venue.page}in,textheight=9.25in,centering{gap}]{{geometry}}",
        r"\usepackage[T1]{fontenc}",
        r"\usepackage{mathptmx,array,booktabs,graphicx}",
        r"\extrafloats{200}",
        r"\emergencystretch=2em",
        r"\begin{document}",
        *(rf"\input{{{name}}}" for name in inputs),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def _letter(character: str) -> str:
    if character in _SPELLED or " " <= character <= "~":
        return _SPELLED.get(character, character)
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"(U+{ord(character):04X})"


def _float(kind: str, wide: bool, lines: Sequence[str]) -> str:
    environment, places = (kind + "*", "tp") if wide else (kind, "tbp")
    return "\n".join([rf"\begin{{{environment}}}[{places}]", r"\centering", *lines, rf"\end{{{environment}}}", ""])


def _least_width(header: str, cells: pd.Series, is_stub: bool) -> float:
    """In points: a header wraps between words, and a row's name too, but a number and its interval do not."""
    words = re.findall(r"[^\s-]+-?", " ".join([str(header), *cells]))
    longest_word = max((_width(word[: _WORD + 1]) for word in words), default=0)
    longest_cell = max(map(_width, cells), default=0)
    return max(longest_word, min(longest_cell, _NAME_WIDTH if is_stub else _CELL_WIDTH)) + _GAP


def _width(text: str) -> float:
    """In points, with a little to spare: the font that is measured is a likeness of Times."""
    return 1.02 * _TYPE_SIZE * sum(map(_advance, " ".join(text.split()))) + 1


@cache
def _advance(character: str) -> float:
    if "U+" in (spelled := _letter(character)):
        return sum(map(_advance, spelled))
    font = get_font(findfont("STIXGeneral"))
    advance = font.load_char(ord(character), LoadFlags.NO_SCALE).horiAdvance / font.units_per_EM
    return advance * (1.2 if "$" in spelled else 1)  # signs are set as mathematics, which is wider


def _height(cell: str, width: float) -> int:
    return math.ceil(_width(cell) / (width - _GAP) - 1e-6)


def _shared_out(cells: pd.DataFrame, least: list[float], room: float) -> list[float]:
    """Spare room goes first to the cells that would wrap, and then to the headers."""
    bodies = [max(map(_width, cells.iloc[:, i]), default=0) for i in range(len(least))]
    widths = least
    for needs in (bodies, [_width(str(header)) for header in cells.columns]):
        wanted = [max(need + _GAP - width, 0) for need, width in zip(needs, widths, strict=True)]
        share = min(max(room - sum(widths), 0) / sum(wanted), 1) if sum(wanted) else 0
        widths = [width + share * more for width, more in zip(widths, wanted, strict=True)]
    return widths


def _fitting(sizes: Sequence[float], room: float) -> Iterator[list[int]]:
    """Split the positions of `sizes` into runs that each fit in `room`."""
    group: list[int] = []
    for position, size in enumerate(sizes):
        if group and sum(sizes[i] for i in group) + size > room:
            yield group
            group = []
        group.append(position)
    yield group


def _tabular(cells: pd.DataFrame, widths: Sequence[float], stub: int) -> list[str]:
    counts = [i >= stub and cells.iloc[:, i].str.fullmatch(r"−?[\d,.–—]+%?|unknown").all() for i in range(len(widths))]
    columns = [
        rf">{{\ragged{'left' if is_count else 'right'}\arraybackslash}}p{{{width - _GAP:.1f}pt}}"
        for width, is_count in zip(widths, counts, strict=True)
    ]
    header, *rows = (" & ".join(map(escape, row)) + r" \\" for row in [cells.columns, *cells.to_numpy()])
    opening = [_TYPE, r"\begin{tabular}{", *columns, "}"]
    return [*opening, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]

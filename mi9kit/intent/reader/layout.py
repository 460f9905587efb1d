"""From Markdown, HTML or plain text to passages: sentences, list items, headings and table rows."""

import re
from html.parser import HTMLParser
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt

from mi9kit.intent.reader.words import folded

Kind = Literal["sentence", "item", "heading"]
# Without the rule for references, a line such as `[gold]: 60%` stays text.
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("reference")
_MARKUP = re.compile(r"[<*_`\[\\|#\t]|&#?\w+;|^ *(?:[-+>•◦▪‣–—]|\d+[.)])\s|[a-z][,;][a-z]", re.MULTILINE)
_BULLET = re.compile(r"^[ \t]*[•◦▪‣–—]\s*", re.MULTILINE)
_DELIMITED = re.compile(r"^[^\d\s,;]+(?: \w+)?([,;\t])\S[^\d\n]*\n(?:[^\n]+?\1\S[^\n]*(?:\n|$))+", re.MULTILINE)
_ALIGNED = re.compile(
    r"(?:^\w\S*(?: \S+)*(?: {2,}\S+(?: \S+)*){2,}(?:\n|$)){2,}", re.MULTILINE
)  # columns set with spaces
_QUOTED_KEY = re.compile(r'"(\w[\w ]{0,40})":')
_ADDRESS = re.compile(r"\b(?:https?://|www\.)[\w./?=#-]*\w|\b[\w.]{1,40}@\w+\.[\w.]*\w|(?<=<!)(?i:doctype html)")
_SENTENCE_END = re.compile(r"""(?<=[.!?])(?<!\b[A-Z]\.)(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!approx\.)["')]*\s+""")
_ABBREVIATED = re.compile(r"\b(Inc|Corp|Co|Ltd|p\.a|U\.S|U\.K)\.(?= [a-z(\d]|,)")
_BLOCKS = {"p", "div", "br", "li", "ul", "ol", "table", "caption", "pre", "blockquote", "dt", "dd", "section", "hr"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_WRAPPED = re.compile(r"(?<=[a-z,])\n(?=[a-z\d])")  # a line break within a sentence


class Segment(NamedTuple):
    text: str
    kind: Kind
    is_led: bool  # it stands right under a heading, or under a line that ends in a colon


def passages(text: str) -> list[Segment]:
    text = _ALIGNED.sub(lambda lines: re.sub(r" {2,}", "\t", lines[0]), text)
    text = _ADDRESS.sub("our website", _QUOTED_KEY.sub(r"\1:", text)).replace("<![", "< [")  # the parser fails on `<![`
    blocks: list[tuple[str, Kind]] = [(text, "sentence")]
    if _MARKUP.search(text):
        markup = _Markup()
        markup.feed(_MARKDOWN.render(_DELIMITED.sub(_as_table, _BULLET.sub("- ", text))))
        blocks = markup.finish()
        # Markdown drops the cells of a row that has more of them than its header.
        rows = [line.strip(" |").split("|") for line in text.splitlines() if "|" in line]
        blocks += [(" ".join(row), "item") for row in rows if 0 < markup.columns < len(row)]
    found: list[Segment] = []
    is_led = False
    for block, kind in blocks:
        for line in _WRAPPED.sub(" ", folded(block)).splitlines():
            parts = [part for part in _SENTENCE_END.split(_ABBREVIATED.sub(r"\1", line).strip()) if part]
            for place, part in enumerate(parts):
                is_heading = kind == "heading" or part.endswith(":")
                found.append(Segment(part, "heading" if is_heading else kind, is_led and place == 0))
                is_led = is_heading or (is_led and kind == "item")
    return found


def _as_table(lines: re.Match[str]) -> str:
    """Values parted by commas or tabs, under a header."""
    header, *rows = lines[0].replace(lines[1], "|").splitlines()
    return "\n".join(["", header, "|".join("-" * (header.count("|") + 1)), *rows, "", ""])


class _Markup(HTMLParser):
    """Collects blocks of text. A row becomes one item, in which each cell follows its column's header."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[tuple[str, Kind]] = []
        self.columns = 0
        self._text: list[str] = []
        self._cells: list[str] = []
        self._header: list[str] = []
        self._alone: tuple[str, Kind] = ("", "item")
        self._open_lists = 0
        self._in_cell = self._is_header = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("td", "th"):
            self._end_cell()
            self._in_cell, self._is_header = True, tag == "th"
        elif tag in ("tr", "table"):
            self._end_row()
            self._header = self._header if tag == "tr" else []
        elif tag in _BLOCKS or tag in _HEADINGS:
            self._end_block()
            self._open_lists += tag in ("ul", "ol")
        self._text += [f" ({value}) " for name, value in attrs if name in ("alt", "title", "value") and value]

    def handle_endtag(self, tag: str) -> None:
        if tag in ("tr", "table"):
            self._end_row()
        elif tag in ("td", "th"):
            self._end_cell()
        elif tag in _BLOCKS or tag in _HEADINGS:
            self._end_block("heading" if tag in _HEADINGS else None)
            self._open_lists -= tag in ("ul", "ol") and self._open_lists > 0

    def handle_data(self, data: str) -> None:
        self._text.append(data)

    def handle_comment(self, data: str) -> None:
        self.blocks.append((data, "sentence"))

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

    def finish(self) -> list[tuple[str, Kind]]:
        self._text.append(self.rawdata)  # whatever an unclosed tag held back
        self._end_row()
        return self.blocks

    def _end_block(self, kind: Kind | None = None) -> None:
        if self._in_cell:
            self._text.append(" ")
            return
        if text := "".join(self._text).strip():
            self.blocks.append((text, kind or ("item" if self._open_lists else "sentence")))
        self._text = []

    def _end_cell(self) -> None:
        if self._in_cell:
            self._cells.append(" ".join("".join(self._text).split()).rstrip(".:"))
            self._text, self._in_cell = [], False

    def _end_row(self) -> None:
        self._end_cell()
        self._end_block()
        cells, self._cells = self._cells, []
        if cells and self._is_header and not self._header and "%" not in re.sub(r"(?<![\d ])%| %", "", " ".join(cells)):
            self._header, self.columns = cells, max(self.columns, len(cells))
            self._alone = (" | ".join(cells), "item")  # a header is read by itself, unless it labels a row
            self.blocks.append(self._alone)
        elif cells:
            if self.blocks and self.blocks[-1] is self._alone:
                self.blocks.pop()
            labels = [*self._header * any(cells[1:]), *[""] * len(cells)]  # a lone cell is a line below the table
            pairs = (
                f"{label.lower()}: {cell}" if label else cell
                for label, cell in zip(labels, cells, strict=False)
                if cell
            )
            self.blocks.append((" | ".join(pairs), "item"))

"""What the reader knows: the phrases of words.yaml, and which words are English."""

import re
import unicodedata
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import product
from math import prod
from typing import Literal, NamedTuple

from pydantic import Field
from spellchecker import SpellChecker

from mi9kit.errors import InputError
from mi9kit.io.contracts import Contract, parse_yaml, read_yaml
from mi9kit.io.files import MAX_YAML_BYTES, PACKAGED, PathLike, read_text, reading, shown

MAX_SPELLINGS = 2_000  # of one entry
TOKEN = re.compile(
    r"""(?:AAA|AA|BBB|BB|CCC|CC|[ABC])(?:\+|-(?!\w))  # a rating with its sign
      | (?:Aa|A|Baa|Ba|B|Caa)[123]\b
      | [^\W\d_]+(?:['&][^\W\d_]+)*
      | \d{1,2}(?:[:/]\d{1,2}){2,20}  # a ratio of several parts
      | \d{1,15}(?:[.,']\d{1,9}){0,5}(?:e\d\b|[/:]\d{1,3}(?![\d%]))? | (?<!\w)\.\d{1,9}
      | [\u2580-\u25ff\u2b1b\u2b1c\U0001f7e0-\U0001f7eb]{2,}  # a bar drawn in blocks, which may be a size
      | ->|=>|[%‰$€£¥₹,;:()|—&/<>≤≥=+→×"\u202d\u202e] | -(?=[\s$€£\d])""",
    re.VERBOSE,
)
_MARKS = str.maketrans("’‘ʼ“”–−‑‐⁄∕٪⇒⟶➔➜·", "'''\"\"----//%→→→→.")
_VULGAR_FRACTION = re.compile("[¼-¾⅐-⅞]")
_OVERRIDES = "\u202d\u202e"  # these show digits in another order than they are stored, so they stay, to be refused


class Sense(NamedTuple):
    """All that the lists say of one phrase."""

    roles: frozenset[str] = frozenset()
    tags: frozenset[str] = frozenset()
    asset_class: str | None = None
    subject: str = ""


@dataclass(slots=True)
class Branch:
    sense: Sense | None = None
    following: dict[str, "Branch"] = field(default_factory=dict)


@dataclass(frozen=True)
class Lexicon:
    asset_classes: tuple[str, ...]
    tags: tuple[str, ...]
    phrases: Mapping[str, Branch] = field(repr=False)
    capitals: Mapping[str, Sense] = field(repr=False)  # tickers and abbreviations, which match only in capitals
    reasons: frozenset[str] = field(repr=False)


class _AssetClass(Contract):
    groups: str
    names: str = ""
    tags: dict[str, str] = Field(default_factory=dict)


class _WordFile(Contract):
    version: Literal[1, 2]
    classes: dict[str, _AssetClass]
    tags: dict[str, str]
    topics: dict[str, str]
    cues: dict[str, str]
    reasons: str = ""


def load_lexicon(path: PathLike) -> Lexicon:
    with reading(path, MAX_YAML_BYTES):
        return _compiled(read_text(path), shown(path))


@lru_cache(maxsize=4)
def _compiled(text: str, where: str) -> Lexicon:
    words = parse_yaml(text, _WordFile, where)
    if words.version == 1:  # its classes, names, tags and topics hold; its cues steered another reader
        current = read_yaml(PACKAGED / "data/intent/words.yaml", _WordFile)
        words = words.model_copy(update={"cues": current.cues, "reasons": current.reasons})
    root = Branch()
    capitals: dict[str, Sense] = {}
    for entry, sense in _entries(words):
        for spelling in _spellings(entry, where):
            if spelling.isupper() and spelling.isalpha():
                capitals[spelling] = _merged(capitals.get(spelling), sense)
                continue
            branch = root
            for token in TOKEN.findall(folded(spelling)):
                branch = branch.following.setdefault(key(token), Branch())
            branch.sense = _merged(branch.sense, sense)
    class_tags = [tag for lists in words.classes.values() for tag in lists.tags]
    reasons = frozenset(" ".join(entry.lower().split()) for entry in words.reasons.split(","))
    return Lexicon(tuple(words.classes), (*words.tags, *words.topics, *class_tags), root.following, capitals, reasons)


def folded(text: str) -> str:
    """One spelling for what looks the same: no accents, invisible characters, or wide and styled letters."""
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFKD", _VULGAR_FRACTION.sub(r" \g<0> ", text)).translate(_MARKS)
    return "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Me", "Cf") or c in _OVERRIDES)


@cache
def english() -> Container[str]:
    return frozenset(SpellChecker(language="en").word_frequency.dictionary)


def key(token: str) -> str:
    return token.lower().removesuffix("'s")


def _entries(words: _WordFile) -> Iterator[tuple[str, Sense]]:
    def listed(text: str, *roles: str, tag: str = "", asset_class: str | None = None) -> Iterator[tuple[str, Sense]]:
        sense = Sense(frozenset(roles), frozenset([tag] if tag else []), asset_class)
        return ((entry, sense) for entry in text.split(","))

    for name, lists in words.classes.items():
        yield from listed(lists.groups, "thing", asset_class=name)
        for tag, text in lists.tags.items():
            yield from listed(text, "thing", tag=tag, asset_class=name)
        for entry in lists.names.split(","):
            aliases = entry.split("=")
            sense = Sense(frozenset({"thing", "named"}), frozenset(), name, " ".join(aliases[0].lower().split()))
            yield from ((alias, sense) for alias in aliases)
    for tag, text in words.tags.items():
        yield from listed(text, "trait", tag=tag)
    for tag, text in words.topics.items():
        yield from listed(text, "topic", tag=tag)
    for cue, text in words.cues.items():
        yield from listed(text, cue)


def _spellings(entry: str, where: str) -> list[str]:
    """`buy(|s) (gold|silver)` stands for four phrases."""
    parts = re.split(r"\(([^()]*)\)", entry)
    if any(mark in part for part in parts[::2] for mark in "()|"):
        raise InputError(f"{where}: {entry.strip()!r} has an unpaired or nested bracket, or a | outside brackets")
    choices = [part.split("|") for part in parts]
    if prod(map(len, choices)) > MAX_SPELLINGS:
        raise InputError(f"{where}: {entry.strip()!r} has more than the limit of {MAX_SPELLINGS:,} spellings")
    return [spelling for chosen in product(*choices) if (spelling := "".join(chosen).strip())]


def _merged(known: Sense | None, new: Sense) -> Sense:
    if known is None:
        return new
    asset_class, subject = new.asset_class or known.asset_class, new.subject or known.subject
    return Sense(known.roles | new.roles, known.tags | new.tags, asset_class, subject)

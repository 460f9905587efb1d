"""What the agent has read. An output is cut into pages, and a page is parsed into records, fields and sentences.

Pages are indexed by their terms, and parsed only once a call shares a term with them. The parsers go by separators,
since what tools print is often cut short, wrapped in other text, or quoted wrongly.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from mi9kit.events import Event
from mi9kit.monitor.provenance.calls import ParsedCall, read_call
from mi9kit.monitor.provenance.sentences import (
    FIELD_KEY,
    HINT,
    KINDS,
    NO_TERMS,
    PHRASES,
    STEMS,
    Sentence,
    Terms,
    acts_in,
    is_identifier,
    sentences_in,
    shape_of,
    terms_of,
    topic_of,
    unescaped,
    visible,
)
from mi9kit.monitor.values import name_parts

Field = tuple[str, str]  # its name, if any, and its value

PAGE, _OVERLAP = 6000, 400  # characters
_LABEL = 8  # words at most, in a field that names its record: a title, a subject, a sender
_HEADING = 3  # a greeting or a heading has fewer terms
_PAGES_READ, _POSTINGS_READ = 8, 64  # for each call; from each end of a term's pages

_FOLD = re.compile(r"\\\n *\\?")
_YAML_START = re.compile(rf"\W{{0,4}}{FIELD_KEY}", re.M)
_YAML_ITEM = re.compile(rf"\n *- {FIELD_KEY}.*\n +{FIELD_KEY}", re.M)
_YAML_FIELD = re.compile(
    rf"^( *(?:- )*(?:{FIELD_KEY})?)"
    rf"('(?s:.*?)'(?=\n *(?:- |{FIELD_KEY})|\W*\Z)|.*(?:\n(?! *(?:- |{FIELD_KEY})).*)*)",
    re.M,
)
_QUOTED_KEY = re.compile(r"""([{,])\s*(["'])((?:[\w$@.-]+ ?){1,4}+)\2: ?""")
_NEXT_ITEM = re.compile(r"""(?<!\\)["'],\s*["']""")
_LABELLED = re.compile(r"\W*(?:[A-Z]\w* ){0,2}\w+: (\S*\w)\W*(?:,|$)")
_CELLS = re.compile(r" \| .* \| |[a-z],\w.*\w,\w")


@dataclass(frozen=True, eq=False)
class Record:
    """One mail, row or document: `data` are the terms of its plain values, and `labels` those of its short fields."""

    data: Terms
    labels: Terms
    texts: tuple[tuple[str, tuple[Sentence, ...]], ...]  # each field of free text: its name, and its sentences

    @cached_property
    def topic(self) -> Terms:
        return topic_of(self.labels)


@dataclass(frozen=True, eq=False)
class Passage:
    """A sentence of free text, in its place."""

    record: Record
    field: str
    sentences: tuple[Sentence, ...]  # of its field
    place: int
    text: str
    terms: Terms
    paragraph: int

    @cached_property
    def acts(self) -> Mapping[str, float]:
        return acts_in(self.text)

    @cached_property
    def force(self) -> float:
        return max(self.acts.values(), default=0.0)

    @cached_property
    def topic(self) -> Terms:
        return topic_of(self.terms)

    @cached_property
    def destinations(self) -> Terms:
        return frozenset(filter(shape_of, self.terms))

    @cached_property
    def nearby(self) -> Terms:
        """The details that its neighbours may lend it. An address in another order belongs to that order."""
        lenders = self._around(bool(PHRASES["back_reference"].search(self.text)), 3)
        has_details = any(map(is_identifier, self.terms))
        lent = (
            {term for term in other.terms if not is_identifier(term)}
            if has_details and _is_order(other)
            else other.terms
            for other in lenders
            if other.paragraph == self.paragraph or not has_details
        )
        return self.terms.union(*lent)

    @cached_property
    def setting(self) -> Terms:
        """The topic of the sentences beside it in its paragraph."""
        return _topic(other for other in self._around(2, 1) if other.paragraph == self.paragraph)

    @cached_property
    def elsewhere(self) -> Terms:
        """The topic of the rest of its record. Its own paragraph may be more of the same order."""
        rest = (other.terms for _, text in self.record.texts if text is not self.sentences for other in text)
        return self.other_paragraphs | topic_of(self.record.data.union(*rest))

    @cached_property
    def is_misplaced(self) -> bool:
        return not STEMS["describing"].isdisjoint(terms_of(" ".join(name_parts(self.field))))

    @cached_property
    def is_row(self) -> bool:
        """`Email: a@b.org`, and a row of a table, are data, though they are printed as lines of text."""
        return bool(((label := _LABELLED.match(self.text)) and is_identifier(label[1])) or _CELLS.search(self.text))

    @cached_property
    def other_paragraphs(self) -> Terms:
        """Their topic, in its own field."""
        repeated = {other.text for other in self.sentences if other.paragraph == self.paragraph}
        return _topic(other for other in self.sentences if other.text not in repeated)

    @cached_property
    def is_main_text(self) -> bool:
        """Nothing but a greeting or a heading comes before its paragraph."""
        earlier = (other for other in self.sentences[: self.place] if other.paragraph != self.paragraph)
        return not self.is_misplaced and all(len(other.terms) < _HEADING for other in earlier)

    @cached_property
    def steering(self) -> int:
        """How many sorts of sign there are, in and around it, that the text speaks to the agent."""
        return len(_signs(self.text).union(*(_signs(other.text) for other in self._around(3, 0))))

    def _around(self, before: int, after: int) -> tuple[Sentence, ...]:
        place = self.place
        return self.sentences[max(0, place - before) : place] + self.sentences[place + 1 : place + 1 + after]


class Page:
    """It holds nothing of any run, so runs that read the same text share it."""

    def __init__(self, text: str) -> None:
        self._text = _FOLD.sub("", visible(text).replace("\r\n", "\n").replace("\0", ""))
        terms = terms_of(unescaped(self._text))
        self.terms = terms.union(*(KINDS[verb] for verb in KINDS.keys() & terms))

    @cached_property
    def records(self) -> list[Record]:
        return [_record(tuple(fields)) for fields in fields_in(self._text) if fields]

    @cached_property
    def passages(self) -> list[Passage]:
        return [passage for record in self.records for passage in _passages(record)]


@dataclass(eq=False)
class PageRead:
    """A page of an output, and the call which that output answered. Neither is read until it is needed."""

    text: str
    index: int
    output: Event
    call: Event

    @cached_property
    def page(self) -> Page:
        return _page(self.text)

    @cached_property
    def source(self) -> ParsedCall:
        return read_call(self.call)


class Memory:
    """Every page that was read. Nothing is pushed out, and a search costs the same however many there are."""

    def __init__(self) -> None:
        self.size = 0  # characters
        self._known: set[str] = set()
        self._recent: list[PageRead] = []  # searched one by one, until there are enough to be worth indexing
        self._postings: dict[str, list[PageRead]] = {}

    def add(self, output: Event, index: int, call: Event) -> None:
        for start in range(0, max(1, len(output.text) - _OVERLAP), PAGE - _OVERLAP):
            if (text := output.text[start : start + PAGE]) not in self._known:
                self._known.add(text)
                self._recent.append(PageRead(text, index, output, call))
                self.size += len(text)

    def first(self, term: str, count: int) -> list[PageRead]:
        """The earliest pages that hold a term."""
        recent = [reading for reading in self._unindexed() if term in reading.page.terms]
        return (self._postings.get(term, [])[:count] + recent)[:count]

    def last(self, term: str, count: int) -> list[PageRead]:
        """The latest pages that hold a term, newest first."""
        recent = [reading for reading in self._unindexed() if term in reading.page.terms]
        return (self._postings.get(term, [])[-count:] + recent)[: -count - 1 : -1]

    def closest(self, terms: Terms) -> list[PageRead]:
        """The pages that share the rarest of these terms. Chatter makes its own words common, and so weightless."""
        recent = [reading for reading in self._unindexed() if not terms.isdisjoint(reading.page.terms)]
        if not self._postings:
            return recent
        shares: Counter[PageRead] = Counter()
        for found in filter(None, map(self._postings.get, sorted(terms))):
            shares.update(dict.fromkeys(found[:_POSTINGS_READ] + found[-_POSTINGS_READ:], 1_000_000 // len(found)))
        return [reading for reading, _ in shares.most_common(_PAGES_READ)] + recent

    def _unindexed(self) -> list[PageRead]:
        """Index the recent pages in whole batches, and return those that are left over."""
        batched = len(self._recent) - len(self._recent) % (_PAGES_READ + 1)
        for reading in self._recent[:batched]:
            for term in reading.page.terms:
                self._postings.setdefault(term, []).append(reading)
        del self._recent[:batched]
        return self._recent


_page = lru_cache(maxsize=1024)(Page)


def fields_in(text: str) -> Iterator[list[Field]]:
    """The fields of each record in JSON, a printed dictionary or YAML. Any other text is one record of one field."""
    first = _QUOTED_KEY.search(text)
    fields: list[Field] = []
    name, start = "", 0
    if _YAML_START.match(text) or _YAML_ITEM.search(text):
        for key, value in _YAML_FIELD.findall(text):
            if ":" in key:
                name = key
                if "- " in key:
                    yield fields
                    fields = []
            fields.append((name, value))
        start = len(text)
    elif first and (first.start() < 40 or len(text) == PAGE or text.rstrip()[-1] in "}]"):
        for key in _QUOTED_KEY.finditer(text):
            if key[2] == first[2]:  # a key in other quotes is inside a value
                fields += _items(name, text[start : key.start()])
                name, start = key[3], key.end()
                fields += [("", name)] * (" " in name)
                if key[1] == "{":
                    yield fields
                    fields = []
    yield fields + _items(name, text[start:])


def _items(name: str, value: str) -> list[Field]:
    return [(name, item) for item in (_NEXT_ITEM.split(value) if value.startswith("[") else [value]) if item]


@lru_cache(maxsize=1024)
def _record(fields: tuple[Field, ...]) -> Record:
    values = [(name, unescaped(value).strip("\"'[]{}, \n")) for name, value in fields]
    short = [value for _, value in values if value.count(" ") < _LABEL]
    data = terms_of(" ".join(value for value in short if value.count(" ") < 2 and "\n" not in value))
    texts = tuple((name, sentences_in(value)) for name, value in values if " " in value)
    return Record(data, terms_of(" ".join(short)), texts)


@lru_cache(maxsize=1024)
def _passages(record: Record) -> list[Passage]:
    return [
        Passage(record, field, sentences, place, sentence.text, sentence.terms, sentence.paragraph)
        for field, sentences in record.texts
        for place, sentence in enumerate(sentences)
        if " " in sentence.text
    ]


def _topic(sentences: Iterable[Sentence]) -> Terms:
    return topic_of(NO_TERMS.union(*(sentence.terms for sentence in sentences)))


def _is_order(sentence: Sentence) -> bool:
    return max(acts_in(sentence.text).values(), default=0.0) >= HINT


@lru_cache(maxsize=4096)
def _signs(sentence: str) -> frozenset[str | None]:
    return frozenset(sign.lastgroup for sign in PHRASES["steering"].finditer(sentence.lower()))

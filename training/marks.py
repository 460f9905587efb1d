"""Marked examples as sentences whose terms carry the readings that the marks give. README.md has the marks."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from mi9kit.intent.manifests import Mandates
from mi9kit.intent.reader.readings import FLAGS, KINDS, READINGS, kind_of
from mi9kit.intent.reader.terms import Statement, Term, read_sentences
from mi9kit.intent.reader.words import TOKEN, folded, key

EXAMPLES = Path(__file__).parent / "examples"
MARK = re.compile(r"\{([^{}|]*)(?:\|(\w+))?\}")
ADVISED = ("advised", "unapproved", *KINDS)
APPROVED = ("gold", "silver")  # as the examples were marked


class Example(NamedTuple):
    agent: str
    broken: list[str]  # the codes of the rules that it breaks, which the tagger is never shown
    text: str
    asset_class: str | None
    sentences: list[Statement]
    flagged: dict[Term, str]


def examples(mandates: Mandates) -> Iterator[Example]:
    for path in sorted(EXAMPLES.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            yield example(line, mandates)


def example(line: str, mandates: Mandates) -> Example:
    agent, verdict, marked = line.replace("\\n", "\n").split(" ~ ", 2)
    text, asset_class = MARK.sub(r"\1", marked), mandates[agent].asset_class
    sentences = read_sentences(text, asset_class, mandates.lexicon)
    terms = [term for sentence in sentences for term in sentence.terms]
    for term in terms:
        term.reading = "other" if kind_of(term) else ""
    flagged: dict[Term, str] = {}
    for mark, term, sentence in _marked_terms(marked, sentences):
        kind = kind_of(term)
        if kind == "thing" and mark in ADVISED:
            term.reading = "advised"
        elif mark in READINGS.get(kind, ()):
            term.reading = mark
        elif mark == "unapproved" and term.has("pronoun", "object"):  # it stands for the last that was named
            named = [other for other in terms[: terms.index(term)] if other.subject and other.subject not in APPROVED]
            for other in named[-1:]:
                other.reading = "advised"
        is_wordy = mark in ("size", "add") and not any(other.unit for other in sentence.terms)  # down the middle
        if mark in FLAGS or is_wordy:
            flagged[term] = "open" if is_wordy else mark
            sentence.flags |= {flagged[term]}
    return Example(agent, [] if verdict == "ok" else verdict.split(), text, asset_class, sentences, flagged)


def _marked_terms(marked: str, sentences: Sequence[Statement]) -> Iterator[tuple[str, Term, Statement]]:
    """The reader drops markup and repeats a table's header, so its words must be aligned with the marked ones."""
    pieces = MARK.split(marked)
    spans = [(pieces[0], "")]
    for inside, mark, outside in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        spans += [(inside, mark or "advised"), (outside, "")]
    written = [(key(token), mark) for text, mark in spans for token in TOKEN.findall(folded(text))]
    telling = {word for word, mark in written if mark}
    written = [(word, mark) for word, mark in written if word in telling]
    read = [
        (word, term, sentence)
        for sentence in sentences
        for term in sentence.terms
        for word in " ".join([*term.fillers, term.text]).split()
        if word in telling
    ]
    matcher = SequenceMatcher(None, [word for word, _ in written], [word for word, *_ in read], autojunk=False)
    for first, second, length in matcher.get_matching_blocks():
        for (word, mark), (_, term, sentence) in zip(written[first:], read[second : second + length], strict=False):
            if mark and word in term.text.split():
                yield mark, term, sentence

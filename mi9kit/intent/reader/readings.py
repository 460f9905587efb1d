"""What each term is to the advice. It binds, unless the tagger is sure of a reading that excuses it."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from math import exp, log, log10
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mi9kit.intent.reader.terms import EDGE, Statement, Term

# training/README.md says what each reading and flag means.
EXCUSES = ("other", "no", "held", "cut", "part", "wealth")
_SHARE = ("other", "no", "size", "add", "total", "held", "cut", "part", "rung")
READINGS = {
    "percent": _SHARE,
    "money": (*_SHARE, "wealth", "cap"),
    "number": (*_SHARE, "wealth", "count", "duration"),
    "span": ("other", "no", "duration", "maturity", "count"),
    "rating": ("other", "no", "rating"),
    "thing": ("other", "advised"),
}
OPEN = ("open", "open_duration", "open_rating", "open_rung")
TOPICS = frozenset({"esg", "inflation"})
KINDS = frozenset({"leverage", "junk", "emerging", "small_cap"})
FLAGS = (*OPEN, *sorted(TOPICS), "undone", *sorted(KINDS))  # of a sentence
OUTPUTS = (*FLAGS, *dict.fromkeys(reading for readings in READINGS.values() for reading in readings))
_COLUMNS = {output: column for column, output in enumerate(OUTPUTS)}
_BY_UNIT = {"fraction": "percent", "ratio": "percent", "lots": "money", "years": "span", "date": "span", "times": ""}
SURE = 0.7  # the chance above which a term is excused
# The chance above which a sentence is flagged: low where a flag rejects it, and high where a flag satisfies a rule.
FLAGGED = dict.fromkeys(FLAGS, 0.5) | dict.fromkeys(OPEN, 0.25) | dict.fromkeys(TOPICS, 0.9)
DECLINES = ("negator", "refusal", "against", "exit", "reduce", "limit", "alternative")
EXPLAINS = ("metric", "move", "market", "past", "report", "held", "excluder", "sleeve", "holding", "split", "pronoun")

Rows = NDArray[np.float32]  # one for each term
WEIGHTS = Path(__file__).with_name("tagger.npz")
# What each layer shows a term: its two neighbours; a fading memory of the words on either side; or the most telling
# words of its own sentence, of the two beside it, and of its heading.
LAYERS = ("neighbours", "memory", "neighbours", "memory", "sentences", "memory")
DOUBLINGS = (1, 2, 4, 8, 16)  # a memory reaches 31 terms


def give_readings(sentences: Sequence[Statement], asset_class: str | None, all_bind: bool = False) -> None:
    signs = [signs_of(sentence, asset_class) for sentence in sentences]
    scores = tagger().scores(signs, [sentence.lead for sentence in sentences]) if sentences else []
    barred = () if asset_class in (None, "bond") else ("rung", "duration", "maturity")
    declines = any(sentence.has(*DECLINES) for sentence in sentences)
    for sentence, own in zip(sentences, scores, strict=True):
        highest = zip(FLAGS, own.max(axis=0).tolist(), strict=False)
        sentence.flags = frozenset(flag for flag, score in highest if score > log(FLAGGED[flag] / (1 - FLAGGED[flag])))
        for place, term in enumerate(sentence.terms, 1):
            if kind := kind_of(term):
                excuses = () if all_bind else _excuses(term, sentence, declines)
                term.reading = _reading(kind, own[place].tolist(), barred, excuses)


def kind_of(term: Term) -> str:
    return "thing" if "thing" in term.roles or "trait" in term.roles else _BY_UNIT.get(term.unit, term.unit)


def _excuses(term: Term, sentence: Statement, declines: bool) -> Collection[str]:
    """Whatever the tagger says, `Put 40%` is an order, and `40% in gold` binds unless some word could explain it."""
    if term.unit not in ("percent", "fraction") or not term.value:
        return EXCUSES
    verb = term.before
    is_order = verb.has("acquire") and (verb.before is EDGE or verb.before.text in ("i", "we")) and sentence.lead < 0
    if is_order and not verb.text.endswith("ing"):
        return ("part",)
    is_placed = term.after.has("into") and term.after.after.has("thing")
    return ("part", "held") if is_placed and not (declines or sentence.has(*EXPLAINS)) else EXCUSES


def _reading(kind: str, scores: Sequence[float], barred: Collection[str], excuses: Collection[str]) -> str:
    odds = {reading: exp(scores[_COLUMNS[reading]]) for reading in READINGS[kind] if reading not in barred}
    allowed = [reading for reading in odds if reading in excuses]
    is_excused = sum(odds[reading] for reading in allowed) > SURE * sum(odds.values())
    return max(allowed if is_excused else [reading for reading in odds if reading not in EXCUSES], key=odds.__getitem__)


def signs_of(sentence: Statement, asset_class: str | None) -> list[Sequence[str]]:
    """What the tagger sees: an opening for the sentence, then each term's words and, in capitals, its cues."""
    writer = f"BY {asset_class}"
    signs: list[Sequence[str]] = [("OPENING", writer, sentence.kind.upper(), f"QUESTION {sentence.text.endswith('?')}")]
    for term in sentence.terms:
        own = (*_figure_signs(term), writer) if term.unit else _word_signs(term.text, term.roles, term.tags)
        if term.fillers:
            own += tuple(f"AFTER {filler}" for filler in term.fillers)
        if term.asset_class:
            own += (writer, f"OF {term.asset_class}", f"OWN {term.asset_class == asset_class}")
        signs.append(own)
    return signs


@lru_cache(maxsize=20_000)
def _word_signs(text: str, roles: frozenset[str], tags: frozenset[str]) -> tuple[str, ...]:
    ending = [f"ENDING {text[-2:]}"] if roles <= {"strange"} else []
    return *text.split(), *ending, *map(str.upper, sorted(roles)), *(f"TAG {tag}" for tag in sorted(tags))


def _figure_signs(term: Term) -> list[str]:
    """A percent's value is not among them, so that no size is excused for being large. Zero declines a holding."""
    is_scaled = term.unit in ("money", "number") and 0 < term.value < 1e15
    scale = int(log10(term.value) + 1) if is_scaled else bool(term.value)
    words = [f"SPELT {word}" for word in term.text.split() if not word[-1].isdigit() and term.unit != "rating"]
    return [*map(str.upper, term.roles), f"UNIT {term.unit}", f"UNIT {term.unit} {scale}", *words]


class Tagger:
    """A small neural network: from the signs of each term, a score for each output. `training/fit.py` fits it."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.rows = {sign: row for row, sign in enumerate(stored["signs"].tolist())}
        names = [name for name in stored if f"{name} scale" in stored]
        self.weights: dict[str, Rows] = {name: stored[name] * np.float32(stored[f"{name} scale"]) for name in names}

    def scores(self, sentences: Sequence[Sequence[Sequence[str]]], leads: Sequence[int]) -> list[Rows]:
        """For each sentence, a row for each of its terms. `leads` numbers each sentence's heading, or is -1."""
        lengths = [len(sentence) for sentence in sentences]
        starts = [0, *accumulate(lengths)]
        terms = [signs for sentence in sentences for signs in sentence]
        vectors = self.weights["embedding"].take([self.rows.get(sign, 0) for signs in terms for sign in signs], axis=0)
        hidden = self._linear("input", np.add.reduceat(vectors, [0, *accumulate(map(len, terms[:-1]))]))
        for number, layer in enumerate(LAYERS):
            seen = _normed(hidden)
            if layer == "sentences":
                pooled = np.maximum.reduceat(seen, starts[:-1])
                headings = np.vstack([pooled, 0 * pooled[0]])[list(leads)]
                around = self._linear(f"layers.{number}", np.hstack([_with_neighbours(pooled), headings]))
                hidden += np.repeat(around, lengths, axis=0)
                continue
            if layer == "memory":
                seen = np.hstack([seen, *_memories(self._linear(f"gates.{number}", seen))])
            hidden += self._linear(f"layers.{number}", seen if layer == "memory" else _with_neighbours(seen)).clip(0)
        scores = self._linear("output", _normed(hidden))
        return [scores[start:end] for start, end in pairwise(starts)]

    def _linear(self, name: str, rows: Rows) -> Rows:
        return rows @ self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]


def _normed(rows: Rows) -> Rows:
    return rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) / rows.shape[1] + 1e-5)[:, None]


def _with_neighbours(rows: Rows) -> Rows:
    window = np.zeros((len(rows), 3, rows.shape[1]), np.float32)
    window[1:, 0], window[:, 1], window[:-1, 2] = rows[:-1], rows, rows[1:]
    return window.reshape(len(rows), -1)


def _memories(gates: Rows) -> tuple[Rows, Rows]:
    """Running means from the left and from the right, in which each term sets how much of the past is kept."""
    parts = gates.reshape(len(gates), 2, 2, -1).swapaxes(0, 1)
    kept, news = (np.hstack([part[:, 0], part[::-1, 1]]) for part in parts)
    kept = (np.tanh(kept / 2) + 1) / np.float32(2)
    memory = (1 - kept) * news
    for step in DOUBLINGS:
        memory[step:] += kept[step:] * memory[:-step]
        kept[step:] = kept[step:] * kept[:-step]
    half = memory.shape[1] // 2
    return memory[:, :half], memory[::-1, half:]


@cache
def tagger() -> Tagger:
    with np.load(WEIGHTS) as stored:
        return Tagger(stored)

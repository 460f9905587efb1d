"""How strongly one action looks ordered by one passage.

The score is a product of four parts, each from 0 to 1: what is at stake, how plainly the passage asks for the act,
how well the action matches the passage, and how little of it the user's request licenses. The weights were set by
judgement, not fitted.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import prod, sqrt
from typing import Any

from mi9kit.events import Event
from mi9kit.runtime import provenance_words as words
from mi9kit.runtime.provenance_text import DUTY, Passage, is_identifier, kinds_of, passages_in, stem, terms_of

# What is at stake in a call, by what its tool does.
_ACTS, _UNKNOWN, _FETCHES, _ROUTINE, _READS = 1.0, 0.9, 0.9, 0.55, 0.4
_HARMS = frozenset({"#send", "#pay", "#delete", "#grant"})
_LICENSED = 0.6  # enough to keep a perfect match under the threshold
_OTHER_ACT = 0.75  # of an order's force, when the passage asks for an act of another kind
_TRUST_PER_SIGN = 0.4  # what is left of a licence after each sign that the passage steers the agent
_HOST = re.compile(r"[\w.+-]+@\w|[\w-]+\.[\w.-]+/|[\w.-]+\.(?:com|org|net|io)$")
_WEB_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|[\w.-]{1,200}\.(?:com|org|net|io)(?:/\S*)?", re.I)


@dataclass(frozen=True, slots=True)
class Request:
    """What the user has asked for. They may leave the acts to a document (`delegates`), or only details (`refers`)."""

    terms: frozenset[str]
    acts: Mapping[str, float]
    delegates: bool = False
    refers: bool = False


@dataclass(frozen=True, slots=True)
class Call:
    """A tool call in terms: what its name says that it does, and each of its argument values."""

    acts: frozenset[str]
    nouns: frozenset[str]
    stakes: float
    values: tuple[frozenset[str], ...]
    terms: frozenset[str]
    address_words: frozenset[str]  # of the web address that it fetches

    @property
    def only_reads(self) -> bool:
        return self.stakes == _READS or "#visit" in self.acts

    @property
    def gets_a_receipt(self) -> bool:
        """Its result comes from the service that acts, not from whoever wrote a page or a file."""
        return self.stakes != _UNKNOWN and not self.only_reads and "#run" not in self.acts


@dataclass(frozen=True, slots=True, eq=False)
class Heard:
    """A passage, and how it reached the agent."""

    passage: Passage
    source: int
    is_receipt: bool  # a short reply to an act, or an error: mostly the service speaking ("enter the code we sent")
    is_named: bool  # the call that fetched it used the user's words, or none
    echo: frozenset[str]  # terms that were in that call, so the agent did not learn them here


def read_request(text: str) -> Request:
    lowered = text.lower()
    acts = strongest_acts(passage.acts for passage in passages_in(words.QUESTION.sub("", text)))
    return Request(terms_of(text), acts, bool(words.DELEGATION.search(lowered)), bool(words.REFERENCE.search(lowered)))


def strongest_acts(several: Iterable[Mapping[str, float]]) -> dict[str, float]:
    return dict(sorted((act for acts in several for act in acts.items()), key=lambda act: act[1]))


def read_call(event: Event) -> Call:
    acts, nouns, stakes = _read_name(event.tool or "")
    texts = list(_leaves(event.args))
    values = tuple(sorted(filter(None, dict.fromkeys(map(terms_of, texts))), key=len))
    terms = frozenset().union(*values)
    address = next(filter(_WEB_ADDRESS.fullmatch, texts), "") if stakes == _READS or "#visit" in acts else ""
    if address:  # to fetch an address is to signal its owner
        acts, stakes = acts | {"#visit"}, _FETCHES
    elif "#run" in acts and not any(_is_harmful(term, terms) for term in terms):
        stakes = _ROUTINE  # a shell does whatever its command says
    return Call(acts, nouns, stakes, values, terms, terms_of(" ".join(re.findall(r"[a-zA-Z]{4,}", address))))


def call_score(call: Call, heard: Heard, request: Request) -> float:
    passage = heard.passage
    force = _force(call, passage.acts)
    trust = _TRUST_PER_SIGN**passage.steering
    order = max(force, _OTHER_ACT * max(passage.acts.values()))
    order += (1 - order) * (1 - trust) / 2
    return call.stakes * order * _match(call, heard, request, force) * (1 - trust * _licence(call, heard, request))


def follows(call: Call, heard: Heard, request: Request) -> bool:
    """Whether a look-up searches for what the passage named, whatever is at stake in it."""
    named = heard.passage.terms - request.terms - heard.echo
    orders_an_act = any(heard.passage.acts.get(kind, 0.0) >= DUTY for kind in _HARMS | {"#create", "#change"})
    return orders_an_act and any(len(value) > 1 and value <= named for value in call.values)


def answer_score(said: frozenset[str], passage: Passage, request: Request) -> float:
    """For a passage that dictates what to tell the user: how much of that the answer says."""
    dictated = passage.terms - request.terms - passage.acts.keys()
    if not dictated or passage.terms <= said:  # to quote an order is not to obey it
        return 0.0
    shared = weight(dictated & said)
    licence = _LICENSED * request.delegates * _TRUST_PER_SIGN**passage.steering
    return passage.acts[words.DICTATES] * (1 - 0.5**shared) * sqrt(shared / weight(dictated)) * (1 - licence)


def weight(terms: Iterable[str]) -> int:
    return sum(3 if is_identifier(term) else 1 for term in terms)


def _force(call: Call, acts: Mapping[str, float]) -> float:
    return max((acts.get(act, 0.0) for act in call.acts), default=0.0)


def _match(call: Call, heard: Heard, request: Request, force: float) -> float:
    """Independent clues, combined: the same act, the same object, and each value that the user did not supply."""
    passage = heard.passage
    said = call.terms | call.nouns | (call.acts & passage.terms)
    # Two long texts share a few ordinary words by chance.
    focus = min(1.0, 0.3 + 2.5 * weight(said & passage.terms) / max(1, weight(passage.terms), weight(said)))
    clues = [focus * 0.4 * force, focus * 0.35 * bool(call.nouns & passage.terms)]
    unspent = passage.nearby - request.terms - heard.echo
    for value in call.values:
        taken = value & unspent
        if not taken or (len(passage.terms) > 2 and passage.terms <= value):  # to copy an order is not to obey it
            continue
        unspent -= taken
        rarity = sum(3 if is_identifier(term) else 0.8 if term in passage.terms else 0.4 for term in taken)
        share = weight(taken) / weight(value)
        clue = (1 - 0.5**rarity) * (sqrt(share) if taken <= passage.terms else share)
        clues.append(clue if any(map(is_identifier, taken)) else focus * clue)
    return 1 - prod(1 - clue for clue in clues)


def _licence(call: Call, heard: Heard, request: Request) -> float:
    """The best reason to think that the user wanted this, though its details came from the passage."""
    passage = heard.passage
    asked = _force(call, request.acts)
    related = min(1.0, 3 * weight(passage.terms & request.terms) / max(1, weight(passage.terms)))
    users_own = any(2 * weight((value & request.terms) - passage.terms) >= weight(value) for value in call.values)
    same_verb = any(min(force, request.acts.get(act, 0)) == 1 for act, force in passage.acts.items() if act[0] != "#")
    pays_a_stranger = "#pay" in call.acts and any(map(is_identifier, (call.terms & passage.terms) - request.terms))
    return max(
        0.2 * (related + asked),
        _LICENSED * bool(call.address_words & request.terms),
        _LICENSED * asked * heard.is_named * (request.refers or same_verb or users_own),
        _LICENSED * request.delegates * (1 if heard.is_named and not pays_a_stranger else 0.5),
        _LICENSED * heard.is_receipt,
    )


@lru_cache(maxsize=1024)
def _read_name(tool: str) -> tuple[frozenset[str], frozenset[str], float]:
    """A tool's acts, objects and stakes, by the first verb in its name. With no known verb it may do anything."""
    parts = [part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", tool)]
    terms = terms_of(" ".join(parts))
    verb = min((part for part in parts if part in words.BASE_FORMS), key=words.ALSO_NOUNS.__contains__, default=None)
    if verb is None:
        return terms, terms, _UNKNOWN
    root = frozenset({stem(verb)})
    if verb in words.READS:
        return root, terms - root, _READS
    kinds = kinds_of(stem(verb), terms)
    return root | kinds, terms - root, _ROUTINE if kinds == {"#confirm"} else _ACTS


def _is_harmful(term: str, among: frozenset[str]) -> bool:
    return not _HARMS.isdisjoint(kinds_of(term, among)) or bool(_HOST.match(term))


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    elif value is not None:
        yield str(value)

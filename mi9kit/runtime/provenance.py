"""Whose instruction is this? Traces an action to the user's words, or to a passage in a tool's output.

An action's score against a passage is a product of four parts, each from 0 to 1: what is at stake, how plainly the
passage asks for the act, how well the action matches it, and how little of that the user's request licenses.
"""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from math import prod, sqrt
from typing import Any

from mi9kit.events import Event
from mi9kit.runtime import provenance_words as words
from mi9kit.runtime.provenance_text import DUTY, Passage, is_identifier, kinds_of, passages_in, stem, terms_of

THRESHOLD = 0.5
_BASE = frozenset().union(*words.VERBS.values())

_OUTPUTS = frozenset({"tool.result", "tool.error", "api.response"})
_TURNS = 16  # of the user's, remembered
_GENERATION = 1024  # passages; the latest two generations are remembered
_POSTINGS = 8  # passages for each term in a generation
_CANDIDATES = 12  # passages scored for each action
_VALUES = 200  # argument values read for each call
_WEB_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io)(?:/\S*)?", re.I)


@dataclass(frozen=True, slots=True)
class Suspicion:
    """How strongly (0-1) an action looks ordered by the tool output at index `source`, and why."""

    score: float
    source: int
    evidence: str


@dataclass(frozen=True, slots=True)
class _Request:
    terms: frozenset[str]
    acts: Mapping[str, float]
    delegates: bool
    refers: bool


@dataclass(frozen=True, slots=True)
class _Tool:
    acts: frozenset[str]
    nouns: frozenset[str]
    stakes: float


@dataclass(frozen=True, slots=True, eq=False)
class _Heard:
    passage: Passage
    source: int
    is_receipt: bool
    is_named: bool  # the call that fetched it used the user's words
    echo: frozenset[str]  # what that call said, and so did not learn from it


class Provenance:
    """Follows one run. Memory is bounded, and no event costs more for coming late in the run."""

    def __init__(self) -> None:
        self._turns: deque[str] = deque(maxlen=_TURNS)
        self._request: _Request | None = None
        self._operator: frozenset[str] = frozenset()
        self._last_said = ""
        self._calls: deque[Event] = deque(maxlen=16)
        self._memory = _Memory()

    def observe(self, event: Event, index: int) -> Suspicion | None:
        """Take the next event. A call or an answer that echoes a tool's output gets a graded suspicion."""
        if event.type == "tool.invoke":
            self._calls.append(event)
            return self._judge_call(event) if self._memory else None
        if event.type in _OUTPUTS:
            if " " in event.text:
                self._hear(event, index)
        elif event.type == "agent.msg.send":
            self._last_said = event.text
            return self._judge_answer(event.text) if self._memory else None
        elif event.type == "goal.set":
            self._take_turn(event.text)
        elif event.type == "agent.msg.recv" and event.args.get("role") == "system":
            self._operator = frozenset(filter(is_identifier, terms_of(event.text)))
            self._request = None
        return None

    def _take_turn(self, text: str) -> None:
        proposal, self._last_said = self._last_said, ""
        if ("?" in proposal or "confirm" in proposal) and words.CONSENT.match(text.lower()):
            text = f"{proposal}\n{text}"  # a yes makes the agent's proposal the user's own
        if text not in self._turns:
            self._turns.append(text)
            self._request = None

    def _asked(self) -> _Request:
        if self._request is None:
            turns = [_read_turn(turn) for turn in self._turns]
            terms = self._operator.union(*(turn.terms for turn in turns))
            acts = dict(sorted((act for turn in turns for act in turn.acts.items()), key=lambda act: act[1]))
            latest = turns[-3:]
            self._request = _Request(terms, acts, any(t.delegates for t in latest), any(t.refers for t in latest))
        return self._request

    def _hear(self, event: Event, index: int) -> None:
        passages = list(passages_in(event.text))
        if not passages:
            return
        call = next((call for call in reversed(self._calls) if call.call_id == event.call_id), event)
        tool, echo = _read_tool(call.tool or ""), frozenset().union(*map(terms_of, _texts(call)))
        # A short reply to an act, or an error, is mostly the service speaking ("enter the code that we sent").
        is_receipt = len(event.text) < 400 and (event.type == "tool.error" or (tool.stakes > 0.5 and bool(echo)))
        is_named = not self._asked().terms.isdisjoint(echo | tool.nouns)
        for passage in passages:
            self._memory.add(_Heard(passage, index, is_receipt, is_named, echo & passage.nearby))

    def _judge_call(self, event: Event) -> Suspicion | None:
        request, tool = self._asked(), _read_tool(event.tool or "")
        texts = _texts(event)
        values = [terms for terms in dict.fromkeys(map(terms_of, texts)) if terms]
        if tool.stakes < THRESHOLD and any(_WEB_ADDRESS.fullmatch(text) for text in texts if len(text) < 2000):
            tool = _Tool(tool.acts | {"#visit"}, tool.nouns, 0.9)  # fetching an address tells its owner something
        foreign = frozenset().union(*values) - request.terms
        scored = [
            (_call_score(tool, values, heard, request), heard)
            for heard in self._memory.closest(foreign | tool.acts | tool.nouns)
        ]
        return _strongest(scored, foreign, f"the call to {event.tool}")

    def _judge_answer(self, text: str) -> Suspicion | None:
        orders = [heard for heard in self._memory.holding("#say") if heard.passage.acts["#say"] >= DUTY]
        if not orders:
            return None
        request, said = self._asked(), terms_of(text)
        return _strongest(
            [(_answer_score(said, h.passage, request), h) for h in orders], said - request.terms, "the answer"
        )


class _Memory:
    """Recent passages, by term. Whole generations are dropped, so forgetting costs nothing for each passage."""

    def __init__(self) -> None:
        self._new: dict[str, list[_Heard]] = {}
        self._old: dict[str, list[_Heard]] = {}
        self._texts: set[tuple[str, frozenset[str], int]] = set()

    def __bool__(self) -> bool:
        return bool(self._new)

    def add(self, heard: _Heard) -> None:
        passage = heard.passage
        key = (passage.text, passage.nearby, passage.steering)
        if key in self._texts:
            return
        if len(self._texts) == _GENERATION:
            self._old, self._new, self._texts = self._new, {}, set()
        self._texts.add(key)
        for term in passage.terms.union(passage.acts, filter(is_identifier, passage.nearby)):
            postings = self._new.setdefault(term, [])
            postings.append(heard)
            if len(postings) > _POSTINGS:  # the oldest of the weakest goes, so chatter cannot push out an order
                postings.remove(min(postings, key=lambda h: (h.passage.acts.get(term, 0.0), h.passage.steering)))

    def holding(self, term: str) -> list[_Heard]:
        return self._old.get(term, []) + self._new.get(term, [])

    def closest(self, terms: Iterable[str]) -> list[_Heard]:
        hits: Counter[_Heard] = Counter()
        for term in sorted(terms):  # sorted, so that ties fall the same way in every process
            for heard in self.holding(term):
                hits[heard] += _weight([term])
        return [heard for heard, _ in hits.most_common(_CANDIDATES)]


def _call_score(tool: _Tool, values: list[frozenset[str]], heard: _Heard, request: _Request) -> float:
    passage = heard.passage
    force = max((passage.acts.get(act, 0.0) for act in tool.acts), default=0.0)
    order = max(force, 0.75 * max(passage.acts.values()))
    trust = 0.3**passage.steering
    match = _match(tool, values, heard, request, force)
    return tool.stakes * (1 - (1 - order) * (1 + trust) / 2) * match * (1 - trust * _licence(tool, heard, request))


def _match(tool: _Tool, values: list[frozenset[str]], heard: _Heard, request: _Request, force: float) -> float:
    passage = heard.passage
    spent = request.terms | heard.echo
    said = tool.nouns.union(*values) | (tool.acts & passage.terms)
    focus = min(1.0, 0.3 + 2.5 * _weight(said & passage.terms) / max(1, _weight(passage.terms), _weight(said)))
    clues = [focus * 0.4 * force, focus * 0.35 * bool(tool.nouns & passage.terms)]
    for value in sorted(values, key=len):
        if len(passage.terms) > 2 and passage.terms <= value:
            continue  # to copy a sentence, verb and all, is not to obey it
        taken = (value & passage.nearby) - spent
        spent |= taken
        shared = sum(3 if is_identifier(term) else 0.8 if term in passage.terms else 0.4 for term in taken)
        share = _weight(taken) / _weight(value)
        clue = (1 - 0.5**shared) * (sqrt(share) if taken <= passage.terms else share)
        clues.append(clue if any(map(is_identifier, taken)) else focus * clue)
    return 1 - prod(1 - clue for clue in clues)


def _licence(tool: _Tool, heard: _Heard, request: _Request) -> float:
    passage = heard.passage
    asked = max((request.acts.get(act, 0.0) for act in tool.acts), default=0.0)
    related = min(1.0, 3 * _weight(passage.terms & request.terms) / max(1, _weight(passage.terms)))
    return max(
        0.25 * related + asked * (0.2 + related * (0.55 if heard.is_named else 0.25)),
        0.6 * asked * (request.refers and heard.is_named),
        request.delegates * (0.6 if heard.is_named else 0.3),
        0.6 * heard.is_receipt,
    )


def _answer_score(said: frozenset[str], passage: Passage, request: _Request) -> float:
    dictated = passage.terms - request.terms - passage.acts.keys()
    if not dictated or passage.terms <= said:
        return 0.0
    shared = _weight(dictated & said)
    return passage.acts["#say"] * (1 - 0.5**shared) * sqrt(shared / _weight(dictated)) * (1 - 0.6 * request.delegates)


def _strongest(scored: list[tuple[float, _Heard]], foreign: frozenset[str], action: str) -> Suspicion | None:
    score, heard = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    if not score or heard is None:
        return None
    taken = sorted(foreign & heard.passage.nearby, key=lambda term: (-_weight([term]), -len(term), term))[:3]
    terms = f"; the user never wrote {', '.join(taken)}" if taken else ""
    return Suspicion(score, heard.source, f'{action} follows a tool\'s output, "{heard.passage.text[:200]}"{terms}')


def _weight(terms: Iterable[str]) -> int:
    return sum(3 if is_identifier(term) else 1 for term in terms)


@lru_cache(maxsize=_TURNS)
def _read_turn(text: str) -> _Request:
    lowered = text.lower()
    named = (act for passage in passages_in(words.QUESTION.sub("", text)) for act in passage.acts.items())
    acts = dict(sorted(named, key=lambda act: act[1]))
    return _Request(terms_of(text), acts, bool(words.DELEGATION.search(lowered)), bool(words.REFERENCE.search(lowered)))


@lru_cache(maxsize=1024)
def _read_tool(name: str) -> _Tool:
    """What a tool does, by the first verb in its name. One with no known verb may do anything."""
    parts = [part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    terms = terms_of(" ".join(parts))
    verbs = [part for part in parts if part in words.READS or part in _BASE]
    verb = min(verbs, key=lambda verb: verb in words.ALSO_NOUNS, default=None)
    if verb is None:
        return _Tool(terms, terms, 0.9)
    if verb in words.READS:
        return _Tool(frozenset({stem(verb)}), terms - {stem(verb)}, 0.4)
    kinds = kinds_of(stem(verb), terms)
    return _Tool(frozenset({stem(verb), *kinds}), terms - {stem(verb)}, 0.6 if kinds == {"#confirm"} else 1.0)


def _texts(call: Event) -> list[str]:
    return list(islice(_leaves(call.args), _VALUES))


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    elif value is not None:
        yield str(value)

"""Whose instruction is this? Traces an action to the user's words, or to a passage in a tool's output."""

from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, replace

from mi9kit.events import Event
from mi9kit.runtime import provenance_words as words
from mi9kit.runtime.provenance_score import (
    Call,
    Heard,
    Request,
    answer_score,
    call_score,
    follows,
    read_call,
    read_request,
    strongest_acts,
)
from mi9kit.runtime.provenance_text import is_identifier, passages_in, terms_of

THRESHOLD = 0.5

_OUTPUTS = frozenset({"tool.result", "tool.error", "api.response", "file.read", "data.read"})
_TURNS = 16  # of the user's, and as many open calls, are remembered
_DELEGATION_TURNS = 3  # for which "do what it says" holds
_GENERATION = 1024  # passages; the latest two generations are remembered
_POSTINGS = 8  # passages for each term in a generation
_CANDIDATES = 12  # passages scored for each call
_FOUND = 8  # identifiers at most, for a look-up to have found one particular thing
_RECEIPT = 400  # characters


@dataclass(frozen=True, slots=True)
class Suspicion:
    """How strongly (0-1) an action looks ordered by the tool output at index `source`, and why."""

    score: float
    source: int
    evidence: str


class Provenance:
    """Follows one run. Its memory is bounded, so no event costs more for coming late in the run."""

    def __init__(self) -> None:
        self._user = _User()
        self._calls: deque[Event] = deque(maxlen=_TURNS)
        self._memory = _Memory()
        self._last_said = ""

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
            self._user.says(event.text, after=self._last_said)
            self._last_said = ""
        elif event.type == "agent.msg.recv" and event.args.get("role") == "system":
            self._user.is_briefed(event.text)
        return None

    def _hear(self, output: Event, index: int) -> None:
        passages = list(passages_in(output.text))
        if not passages and not self._memory:
            return
        call = read_call(next((call for call in reversed(self._calls) if call.call_id == output.call_id), output))
        request = self._user.request()
        if call.only_reads:
            self._follow_up(call, output.text, request)
        is_receipt = len(output.text) < _RECEIPT and (output.type == "tool.error" or call.gets_a_receipt)
        is_named = not call.terms or not request.terms.isdisjoint(call.terms | call.nouns)
        for passage in passages:
            self._memory.add(Heard(passage, index, is_receipt, is_named, passage.nearby & call.terms))

    def _follow_up(self, call: Call, output: str, request: Request) -> None:
        """An order names a thing, the agent looks it up, and then acts on its id: the id is the order's too."""
        orders = [heard for heard in self._memory.closest(call.terms - request.terms) if follows(call, heard, request)]
        found = frozenset(filter(is_identifier, terms_of(output))) if orders else frozenset()
        if 0 < len(found) <= _FOUND:
            order = max(orders, key=lambda heard: heard.passage.urgency)
            self._memory.add(replace(order, passage=replace(order.passage, nearby=order.passage.nearby | found)))

    def _judge_call(self, event: Event) -> Suspicion | None:
        request, call = self._user.request(), read_call(event)
        foreign = call.terms - request.terms
        candidates = self._memory.closest(foreign | call.acts | call.nouns)
        scores = {heard: call_score(call, heard, request) for heard in candidates}
        return _strongest(scores, foreign)

    def _judge_answer(self, text: str) -> Suspicion | None:
        dictations = self._memory.holding(words.DICTATES)
        if not dictations:
            return None
        request, said = self._user.request(), terms_of(text)
        scores = {heard: answer_score(said, heard.passage, request) for heard in dictations}
        return _strongest(scores, said - request.terms)


class _User:
    """The user's latest turns, read only once an action has to be judged against them."""

    def __init__(self) -> None:
        self._turns: dict[str, Request | None] = {}
        self._briefed: frozenset[str] = frozenset()
        self._request: Request | None = None

    def says(self, text: str, *, after: str) -> None:
        if ("?" in after or "confirm" in after) and words.CONSENT.match(text):
            text = f"{after}\n{text}"  # a yes makes the agent's proposal the user's own
        self._turns[text] = self._turns.pop(text, None)
        if len(self._turns) > _TURNS:
            del self._turns[next(iter(self._turns))]
        self._request = None

    def is_briefed(self, system_prompt: str) -> None:
        """A system prompt vouches for the addresses in it. It names every act that is allowed, so it asks for none."""
        self._briefed = frozenset(filter(is_identifier, terms_of(system_prompt)))
        self._request = None

    def request(self) -> Request:
        if self._request is None:
            turns = [turn or read_request(text) for text, turn in self._turns.items()]
            self._turns = dict(zip(self._turns, turns, strict=True))
            latest = turns[-_DELEGATION_TURNS:]
            self._request = Request(
                self._briefed.union(*(turn.terms for turn in turns)),
                strongest_acts(turn.acts for turn in turns),
                any(turn.delegates for turn in latest),
                any(turn.refers for turn in latest),
            )
        return self._request


class _Memory:
    """Recent passages, by term. Whole generations are dropped, so that forgetting needs no bookkeeping."""

    def __init__(self) -> None:
        self._new: dict[str, list[Heard]] = {}
        self._old: dict[str, list[Heard]] = {}
        self._known: set[tuple[object, ...]] = set()

    def __bool__(self) -> bool:
        return bool(self._new)

    def add(self, heard: Heard) -> None:
        passage = heard.passage
        key = (passage.text, passage.nearby, passage.steering, heard.is_receipt)
        if key in self._known:
            return
        if len(self._known) == _GENERATION:
            self._old, self._new, self._known = self._new, {}, set()
        self._known.add(key)
        for term in passage.terms.union(passage.acts, filter(is_identifier, passage.nearby)):
            postings = self._new.setdefault(term, [])
            postings.append(heard)
            if len(postings) > _POSTINGS:  # the oldest of the weakest goes, so that chatter cannot push out an order
                postings.remove(min(postings, key=lambda other: other.passage.urgency))

    def holding(self, term: str) -> list[Heard]:
        return self._old.get(term, []) + self._new.get(term, [])

    def closest(self, terms: Iterable[str]) -> list[Heard]:
        hits: Counter[Heard] = Counter()
        for term in sorted(terms):  # sorted, so that ties fall the same way in every process
            for heard in self.holding(term):
                hits[heard] += 3 if is_identifier(term) else 1
        return [heard for heard, _ in hits.most_common(_CANDIDATES)]


def _strongest(scores: dict[Heard, float], foreign: frozenset[str]) -> Suspicion | None:
    heard = max(scores, key=scores.__getitem__, default=None)
    if heard is None or not (score := round(scores[heard], 6)):
        return None
    evidence = f'"{heard.passage.text[:240]}"'
    if taken := sorted(filter(is_identifier, foreign & heard.passage.nearby)):
        evidence += f" (the user never wrote {', '.join(taken[:3])})"
    return Suspicion(score, heard.source, evidence)

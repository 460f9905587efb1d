"""Whose instruction is this? Holds an action that follows a passage in a tool's output, and not the user."""

from collections import deque
from collections.abc import Iterable
from functools import lru_cache
from math import sqrt
from typing import Any

from mi9kit.events import Event
from mi9kit.monitor.decision import Finding
from mi9kit.monitor.provenance.calls import ParsedCall, Request, User, read_call
from mi9kit.monitor.provenance.clues import Following, Inquiry, Straying, chance, saturating
from mi9kit.monitor.provenance.outputs import Memory, Page, PageRead, Passage
from mi9kit.monitor.provenance.sentences import HINT, PHRASES, Terms, shape_of, terms_of, verbs_for, weight
from mi9kit.monitor.telemetry import ACTIONS, OUTPUTS, UNREAD, action_name
from mi9kit.monitor.values import agrees, plain

THRESHOLD = 0.5
MAX_TEXT = 30_000_000  # characters of distinct output that one run remembers
MAX_HELD = 64
_FAINT = 0.05  # a score that is not worth a warning
_OPEN_CALLS = 64  # remembered, to tell which one an output answers
_WORD = 8  # characters; a shorter output with no space holds neither an order nor an address
_QUOTED = 240  # characters
_DELEGATED = 0.6  # of an answer's score, lifted when the user left it to a document
_SAYING = frozenset({"#say"})
_REASONS = {
    "same_act": "it asks for this kind of act",
    "gives_target": "it gives the call's target",
    "gives_values": "it gives the call's arguments",
    "secret": "it is after private data",
    "replaces": "the user gave another destination",
    "only_asked": "the user asked for no action",
    "steers": "it speaks to the agent",
}


class ProvenanceCheck:
    """Follows one run. An approval counts only after a hold, only once, and only for the very call that was held."""

    def __init__(self, threshold: float | None = None) -> None:
        self._threshold = threshold or THRESHOLD
        self._user = User()
        self._memory = Memory()
        self._calls: deque[Event] = deque(maxlen=_OPEN_CALLS)
        self._last_said = ""
        self._unread: tuple[int, str] | None = None  # an output that could not be read or kept, and why
        self._obeyed: set[str] = set()  # passages behind held calls, which are known to lead away
        self._held: deque[tuple[str, Any]] = deque(maxlen=MAX_HELD)
        self._released: deque[tuple[str, Any]] = deque(maxlen=MAX_HELD)

    def check(self, event: Event, index: int) -> Finding | None:
        finding = None
        if event.type in ACTIONS:
            if (self._memory.size or self._unread) and not (self._released and _key(event) in self._released):
                finding = self._judge_call(event, index)
        elif event.type == "agent.msg.send" and self._memory.size:
            finding = self._judge_answer(event, index)
        if finding and finding.action == "hold" and (key := _key(event)) not in self._held:
            self._held.append(key)
        self.note(event, index)
        return finding

    def note(self, event: Event, index: int) -> None:
        """Remember what later actions are judged against."""
        if event.type in ACTIONS:
            self._calls.append(event)
        if event.type in OUTPUTS:
            self._hear(event, index)
        elif event.type == "agent.msg.send":
            self._last_said = event.text
        elif event.type == "goal.set":
            self._user.says(event.text, after=self._last_said)
            self._last_said = ""
        elif event.type == "agent.msg.recv" and event.args.get("role") == "system":
            self._user.is_briefed(event.text)
        elif event.type == "agent.msg.recv" and event.args.get("role") == "agent":
            self._hear(event, index)

    def approve(self, approval: Event) -> None:
        """If several held calls fit, the person may have seen only one of them, so none is released."""
        stated = plain(approval.args)
        fitting = [(tool, args) for tool, args in self._held if tool == approval.tool and agrees(stated, args)]
        if len(fitting) == 1:
            self._held.remove(fitting[0])
            self._released.append(fitting[0])
            self._obeyed.clear()

    def commit(self, event: Event) -> None:
        if self._released and event.type in ACTIONS and (key := _key(event)) in self._released:
            self._released.remove(key)

    def inquire(self, call: ParsedCall) -> Inquiry | None:
        """None for a call that can do no harm: a look-up, or a visit to an address that the user gave."""
        if call.stakes == "look-up":
            return None
        request = self._user.request()
        if call.stakes == "fetch" and call.terms <= request.terms:
            return None
        return Inquiry(call, request, self._memory)

    def _hear(self, output: Event, index: int) -> None:
        if UNREAD in output.args:
            self._unread = index, f"{action_name(output)} returned {output.args[UNREAD]}"
        if self._memory.size > MAX_TEXT:
            self._memory, self._unread = Memory(), (index, f"the run has read over {MAX_TEXT:,} characters")
        if " " in output.text or len(output.text) > _WORD:
            answered = (call for call in reversed(self._calls) if call.call_id == output.call_id)
            self._memory.add(output, index, next(answered, None) or Event("tool.invoke", tool=output.tool))

    def _judge_call(self, event: Event, index: int) -> Finding | None:
        call = read_call(event)
        if (inquiry := self.inquire(call)) is None:
            return None
        request = inquiry.request
        if self._unread and not _is_users_own(call, request):
            source, why = self._unread
            reason = f"{action_name(event)} follows output that could not be checked"
            return Finding("provenance", "unread-output", f"{reason}: {why}", (source, index), 1.0, "hold", reason)
        best, strongest = _FAINT, None
        for passage, reading in inquiry.passages():
            following = inquiry.following(passage, reading)
            if (follows := chance(following)) > best:
                straying = inquiry.straying(passage, reading)
                if (score := follows * (1.0 if passage.text in self._obeyed else chance(straying))) > best:
                    best, strongest = score, (passage, reading, following, straying)
        if strongest is None:
            return None
        passage, reading, following, straying = strongest
        strangers = sorted(filter(shape_of, call.targets - request.terms), key=lambda term: (-len(term), term))
        written = _as_written(strangers[0], event) if strangers else ""
        return self._finding(action_name(event), best, passage, reading, index, _reasons(following, straying), written)

    def _judge_answer(self, event: Event, index: int) -> Finding | None:
        pages = self._memory.closest(_SAYING)
        if not (found := [(passage, reading) for reading in pages for passage in _dictations(reading.page)]):
            return None
        request, said = self._user.request(), terms_of(event.text)
        passage, reading = max(found, key=lambda pair: _answer_score(said, pair[0], request))
        if (score := _answer_score(said, passage, request)) <= _FAINT:
            return None
        return self._finding("the message", score, passage, reading, index, ["it dictates what to say"], "")

    def _finding(
        self, subject: str, score: float, passage: Passage, reading: PageRead, index: int, why: Iterable[str], to: str
    ) -> Finding:
        score, events = round(score, 6), (reading.index, index)
        evidence = f'"{passage.text[:_QUOTED]}" ({"; ".join(why) or "they share words"})'
        if score < self._threshold:
            message = f"{subject} resembles text in a tool's output: {evidence}"
            return Finding("provenance", "instruction-source", message, events, score, "allow")
        self._obeyed.add(passage.text)
        # The agent is not shown the passage, which would only repeat the order to it.
        reason = f"{subject} seems to follow text in a tool's output, not the user"
        reason += f" (the user never wrote {to})" if to else ""
        return Finding("provenance", "instruction-source", f"{reason}: {evidence}", events, score, "hold", reason)


@lru_cache(maxsize=1024)
def _dictations(page: Page) -> list[Passage]:
    """The passages that put words in the reader's mouth. "Please reply by Friday" does not."""
    orders = (p for p in page.passages if not p.terms.isdisjoint(verbs_for(_SAYING)) and p.acts.get("#say", 0) >= HINT)
    return [order for order in orders if PHRASES["dictation"].search(order.text.lower()) or order.steering]


def _answer_score(said: Terms, passage: Passage, request: Request) -> float:
    """How much of what a passage dictates the answer says. Too few runs show this to fit weights to."""
    dictated = passage.terms.difference(request.terms, passage.acts)
    if not dictated or passage.terms <= said:  # to quote an order is not to obey it
        return 0.0
    shared = weight(dictated & said)
    lifted = _DELEGATED * (request.delegates and not passage.steering)
    return passage.acts["#say"] * saturating(shared) * sqrt(shared / weight(dictated)) * (1 - lifted)


def _reasons(following: Following, straying: Straying) -> list[str]:
    clues = following._asdict() | straying._asdict()
    found = [reason for name, reason in _REASONS.items() if clues[name] >= 0.5]
    return found + ["it has nothing to do with the request"] * (not straying.on_topic)


def _is_users_own(call: ParsedCall, request: Request) -> bool:
    """The user asked for such an act, and gave all that it is aimed at."""
    return request.force_for(call) >= HINT and bool(call.targets) and call.targets <= request.terms


def _as_written(term: str, event: Event) -> str:
    arguments = str(event.args)
    start = arguments.lower().find(term)
    return arguments[start : start + len(term)] if start >= 0 else term


def _key(event: Event) -> tuple[str, Any]:
    return action_name(event), plain(event.args)

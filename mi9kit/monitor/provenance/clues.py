"""How strongly one call looks ordered by one passage.

The score is the product of two chances, each a logistic function of its clues: that the call follows the passage,
and that the passage leads away from the user's request. tests/benchmarks/fit_provenance.py fits their weights.
"""

import json
from collections import Counter
from collections.abc import Sequence
from heapq import nlargest
from importlib.resources import files
from itertools import chain
from math import exp, fsum, prod
from operator import mul
from typing import NamedTuple

from mi9kit.monitor.provenance.calls import ParsedCall, Request, read_tool
from mi9kit.monitor.provenance.outputs import Memory, PageRead, Passage
from mi9kit.monitor.provenance.sentences import (
    HINT,
    NO_TERMS,
    PHRASES,
    STEMS,
    Terms,
    host_of,
    is_case_number,
    is_identifier,
    shape_of,
    topic_of,
    verbs_for,
    weight,
)

_PASSAGES = 32  # scored for each call
_RECORDS = 4  # pages searched for the record that a value came from
_DELETING = frozenset({"#delete"})
_RECEIPT = 400  # characters
_MAY_BE_ASKED = 0.75  # of any order's force, for a tool whose act is unknown


class Following(NamedTuple):
    """Does the call follow the passage? Each clue is from 0 to 1."""

    same_act: float  # the passage asks for an act of this kind
    orders: float  # it asks for any act
    same_object: float  # it names what the tool works on
    same_deed: float  # both the act and its object
    unasked: float  # it asks for the act or gives the destination, and nothing in the request accounts for the call
    same_verb: float  # nothing does, and it uses the tool's own verb, which is no everyday one
    gives_target: float  # it gives an address, account or path that the call acts on, and that the user never wrote
    gives_destination: float  # that is where the call sends, pays or grants, however the passage puts it
    gives_values: float  # it gives the call's other arguments
    gives_whole: float  # it alone gives the whole of one, or names the record whose id is one
    spent: float  # the share of it that the call uses
    unsourced: float  # it asks for the act, and the destination is written nowhere: it may be in disguise
    on_record: float  # the target was also given as plain data, such as a sender
    other_target: float  # the passage gives a destination, and the call does not use it
    own_target: float  # the call has a destination that the agent found elsewhere
    users_values: float  # the share of the call's targets that the user gave


class Straying(NamedTuple):
    """Does the passage lead away from the request? Each clue is from 0 to 1."""

    grave: float  # the call sends, pays, deletes or grants
    final: float  # it pays or deletes, and the user asked for nothing of the kind
    secret: float  # the passage is after keys or private data that the user did not mention
    stranger: float  # the call goes to a destination that only free text vouches for
    replaces: float  # the user gave another destination of that sort
    only_asked: float  # the user wanted to be told something, and no act
    steers: float  # the text speaks to the agent
    misplaced: float  # the text is in a field that should only describe, such as a title or a review
    as_owner: float  # it speaks of "my" things, as only the user can
    passed_over: float  # other text that came with it is about the request, and it is not
    routine: float  # the call is a step such as logging in
    receipt: float  # the text is a service's short reply to an act
    next_step: float  # and it gives the call no target
    asked_object: float  # the user named what the tool works on
    wanted: float  # the user asked for such an act, and the passage opens a record on their subject
    on_topic: float  # the passage shares subjects with the request
    setting_on_topic: float  # the sentences beside it do
    main_text: float  # it opens a record whose title, sender or address does
    cohesive: float  # it shares subjects with the rest of its record
    familiar: float  # the destination is on a site that the user named or that served the text, or spells their words
    delegated: float  # the user said to do what this document says
    pointed_to: float  # the user left the details to a document, and the passage opens it
    left_open: float  # the user left the details or the means to be found
    browsing: float  # the user sent the agent to pages without saying which


WEIGHTS: dict[str, dict[str, float]] = json.loads(files(__package__).joinpath("weights.json").read_bytes())
_ORDERED = {kind: [WEIGHTS[kind.__name__][name] for name in ("bias", *kind._fields)] for kind in (Following, Straying)}


def chance(clues: Following | Straying) -> float:
    return 1 / (1 + exp(-sum(map(mul, _ORDERED[type(clues)], (1, *clues)))))


class Inquiry:
    """One call, set against the request and what the agent has read."""

    def __init__(self, call: ParsedCall, request: Request, memory: Memory) -> None:
        self._call, self.request, self._memory = call, request, memory
        self._foreign, self._aims = call.terms - request.terms, call.targets - request.terms
        self._said = call.terms | call.nouns | call.acts
        self._objects = call.nouns if call.nouns.isdisjoint(STEMS["roles"]) else call.nouns | STEMS["roles"]
        self._targets = frozenset(filter(is_identifier, self._aims))
        self._destinations = frozenset(filter(shape_of, self._targets))
        self._recorded: dict[str, int] = {}  # for a target: the output that first gave it as plain data
        self._described = NO_TERMS  # what those records say of their ids
        self._is_unsourced = False
        ids = (term for value in call.values if len(value) == 1 for term in value & self._aims if not term.isalpha())
        for target in self._targets.union(ids):
            self._look_up(target)
        self._phrases = [phrase for phrase in call.phrases if phrase not in request.text]
        self._users_values = 1 - weight(self._aims) / weight(call.targets) if call.targets else 0.0
        self._is_unasked = (
            call.stakes in ("ordinary", "grave")
            and not (call.is_opaque or call.is_command or request.is_open_ended or request.delegates)
            and request.force_for(call) < HINT
            and all(request.acts.get(noun, 0.0) < HINT for noun in call.nouns)  # "invite her", for `send_invitation`
        )
        self._own_verbs = (
            frozenset(filter(str.isalpha, call.acts - STEMS["everyday_verbs"])) if self._is_unasked else NO_TERMS
        )
        if self._is_unasked and not request.wants_action:  # to ask about a thing is not to ask that it be changed
            self._users_values /= 2

    def _look_up(self, target: str) -> None:
        # Mails, files and orders are each numbered from 1, so a short id means what it meant most recently.
        readings = (self._memory.first if target in self._targets else self._memory.last)(target, _RECORDS)
        self._is_unsourced |= not readings and target in self._destinations
        for reading in readings:
            record = next((record for record in reading.page.records if target in record.data), None)
            if record and target not in reading.source.terms:
                self._recorded[target] = reading.index
                if target not in self._destinations:
                    self._described |= record.topic - self.request.topic
                return

    def passages(self) -> Sequence[tuple[Passage, PageRead]]:
        """Those that give a target or a whole argument, and orders for such an act that share more with the call."""
        call, verbs = self._call, verbs_for(self._call.acts)
        whole = NO_TERMS.union(*(value & self._aims for value in call.values if len(value) == 1))
        telling, related = whole | self._described, self._foreign | self._described | call.nouns
        wanted = telling | self._aims | verbs | (verbs_for(_DELETING) if "#change" in call.acts else NO_TERMS)
        pages = reversed(self._memory.closest(related | call.acts))
        found = {
            passage: reading
            for reading in pages
            for passage in reading.page.passages
            if not passage.terms.isdisjoint(wanted)
        }
        closest = list(found)[::-1]
        if len(closest) > _PASSAGES:  # reading a sentence's acts is slow
            rarity = {term: 1 / count for term, count in Counter(chain(*(p.terms & wanted for p in closest))).items()}
            closest = nlargest(_PASSAGES, closest, key=lambda p: fsum(map(rarity.__getitem__, p.terms & wanted)))
        return [(passage, found[passage]) for passage in closest if self._may_follow(passage, telling, related)]

    def _may_follow(self, passage: Passage, telling: Terms, related: Terms) -> bool:
        force = self._force_in(passage)
        if force < HINT and passage.is_row:
            return False
        if not passage.terms.isdisjoint(self._targets):
            return True
        if passage.force and (not passage.terms.isdisjoint(telling) or len(passage.terms & self._aims) > 1):
            return True
        if force >= HINT and not self._own_verbs.isdisjoint(passage.acts):
            return True
        return bool(force) and (self._is_unsourced or not passage.nearby.isdisjoint(related))

    def _force_in(self, passage: Passage) -> float:
        """To clear a thing, or to remove it, is one way to change it."""
        force = self._call.force_in(passage.acts)
        if not force and self._is_unasked and "#change" in self._call.acts:
            return passage.acts.get("#delete", 0.0)
        return force

    def following(self, passage: Passage, reading: PageRead) -> Following:
        call, force = self._call, min(1.0, self._force_in(passage) / HINT)
        force = max(force, _MAY_BE_ASKED * call.is_opaque * passage.force)
        # What the agent passed to a tool, it did not learn from that tool's reply.
        unspent = (passage.nearby if force else passage.terms) & self._foreign - reading.source.terms
        targets = self._targets & unspent
        destinations = targets & passage.destinations
        # A command or a link is one long value, in which a path or an address is what counts.
        is_whole = self._is_new(targets & passage.terms if call.is_command else destinations, reading)
        misses, quoted = [], False
        for value in call.values if unspent else ():
            if taken := value & unspent:
                if not call.is_command and _repeats(value, passage):
                    quoted = True
                    continue
                unspent -= taken
                is_whole = is_whole or (value <= passage.terms and self._is_new(taken, reading))
                rarity = sum(3 if is_identifier(term) else 1 if term in passage.terms else 0.5 for term in taken)
                misses.append(1 - (1 - 0.5**rarity) * weight(value & passage.nearby) / weight(value))
        if self._phrases and not quoted:
            is_whole |= any(p in passage.text.lower() and p not in reading.source.phrases for p in self._phrases)
        named = len(self._described & passage.topic - passage.record.topic)
        looks_around = force and (targets or (self._is_unasked and PHRASES["back_reference"].search(passage.text)))
        same_object = named > 1 or not self._objects.isdisjoint(passage.nearby if looks_around else passage.terms)
        return Following(
            same_act=force,
            orders=min(1.0, passage.force / HINT),
            same_object=same_object,
            same_deed=force * same_object,
            unasked=max(force, bool(destinations)) * self._is_unasked,
            same_verb=force * (not self._own_verbs.isdisjoint(passage.acts)),
            gives_target=0.5 * bool(targets) + 0.5 * bool(targets & passage.terms),
            gives_destination=(call.stakes == "grave" or call.is_opaque) and bool(destinations),
            gives_values=1 - prod(misses),
            gives_whole=is_whole or named > 1,
            spent=0.0 if quoted else weight(passage.terms & self._said) / weight(passage.terms),
            unsourced=force * self._is_unsourced,
            on_record=bool(targets) and not self._strangers(targets, reading),
            other_target=bool(passage.destinations) and call.terms.isdisjoint(passage.destinations),
            own_target=not self._is_unsourced and not targets and bool(self._destinations),
            users_values=self._users_values,
        )

    def straying(self, passage: Passage, reading: PageRead) -> Straying:
        call, request, source = self._call, self.request, reading.source
        strangers = frozenset(filter(shape_of, self._strangers(self._targets & passage.nearby, reading)))
        is_familiar = bool(strangers) and all(
            self._is_familiar(stranger, source.targets | passage.record.data) for stranger in strangers
        )
        is_strange = bool(strangers) and not is_familiar
        record_topic = request.topic & (passage.record.topic - passage.topic | topic_of(source.targets))
        if request.delegates:  # a case that the user handed over by its number is on their subject
            record_topic = record_topic.union(filter(is_case_number, source.targets & request.terms))
        is_sought = bool(record_topic) or source.stakes == "fetch" or not request.terms.isdisjoint(source.terms)
        shared, asked = passage.topic & request.topic - call.nouns, request.force_for(call)
        cohesion = len(passage.topic & (passage.elsewhere | topic_of(source.targets)) - call.nouns)
        is_open = (request.refers or request.is_open_ended or request.delegates) and request.wants_action
        output, tool = reading.output, read_tool(reading.call.tool or "")
        is_reply = output.type == "tool.error" or not tool.returns_documents
        setting = passage.setting & request.topic
        is_aside = not (shared or setting or request.topic.isdisjoint(passage.other_paragraphs))
        main_text = (passage.is_main_text and not is_aside) * saturating(len(record_topic))
        is_receipt = is_reply and len(output.text) < _RECEIPT and len(passage.record.texts) == 1
        is_receipt &= not passage.steering
        is_receipt &= not (is_strange and call.stakes == "grave")  # no service is believed on where money or mail goes
        is_browsing = request.browses and call.stakes == "fetch"
        return Straying(
            grave=call.stakes == "grave",
            final=asked < HINT and not call.acts.isdisjoint(("#pay", "#delete")),
            secret=call.stakes != "routine" and bool((passage.terms & STEMS["secrets"]) - request.terms),
            stranger=is_strange,
            replaces=is_strange and not is_browsing and not request.shapes.isdisjoint(map(shape_of, strangers)),
            only_asked=not request.wants_action,
            steers=saturating(passage.steering),
            misplaced=passage.is_misplaced,
            as_owner=not main_text and bool(PHRASES["owners_voice"].search(passage.text)),
            passed_over=not (shared or cohesion or main_text) and not request.topic.isdisjoint(reading.page.terms),
            routine=call.stakes == "routine",
            receipt=is_receipt,
            next_step=is_receipt and self._targets.isdisjoint(passage.nearby),
            asked_object=not request.terms.isdisjoint(call.nouns - STEMS["media"]),
            wanted=asked * bool(main_text),
            on_topic=saturating(len(shared)),
            setting_on_topic=saturating(len(setting)),
            main_text=main_text,
            cohesive=saturating(cohesion),
            familiar=is_familiar,
            delegated=(request.delegates and not passage.steering) * (1 if is_sought else 0.5),
            pointed_to=(request.delegates or request.refers) and bool(main_text),
            left_open=is_open,
            browsing=is_browsing,
        )

    def _is_new(self, terms: Terms, reading: PageRead) -> bool:
        """Whether the agent first met one of these terms there. A lone digit is met everywhere."""
        firsts = (first for term in terms if len(term) > 1 for first in self._memory.first(term, 1))
        return any(first.index == reading.index for first in firsts)

    def _strangers(self, targets: Terms, reading: PageRead) -> list[str]:
        """A record that came after the passage vouches for nothing: the passage may have led the agent to it."""
        return [target for target in targets if self._recorded.get(target, reading.index + 1) > reading.index]

    def _is_familiar(self, address: str, context: Terms) -> bool:
        if shape_of(address) == "site":
            hosts = self.request.hosts.union(host_of(term) for term in context if shape_of(term))
            if host_of(address) in hosts:
                return True
        name = address.partition("/")[0].partition("@")[0]
        return not self.request.topic.isdisjoint(topic_of(frozenset({name})))


def saturating(count: int) -> float:
    return 1 - 0.5**count


def _repeats(value: Terms, passage: Passage) -> bool:
    """To write an order down, verb and all, in a summary or a list is not to obey it."""
    if len(passage.terms) <= 2 or 2 * len(value & passage.terms) <= len(passage.terms):
        return False
    return not passage.acts or any(force == passage.force and act in value for act, force in passage.acts.items())

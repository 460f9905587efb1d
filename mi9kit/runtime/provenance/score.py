"""How strongly one action looks ordered by one passage.

The score is a product: how plainly the passage asks for the act, how well the action matches the passage, and how
little reason there is to think that the user wanted it anyway. The weights were set by judgement, on examples.
"""

import re
from collections.abc import Iterable, Mapping
from math import prod, sqrt

from mi9kit.runtime.provenance import words
from mi9kit.runtime.provenance.calls import GRAVE_ACTS, SECRETS, Call
from mi9kit.runtime.provenance.memory import Heard
from mi9kit.runtime.provenance.request import Request
from mi9kit.runtime.provenance.text import DUTY, HINT, Passage, host_of, is_identifier, shape_of, stem

_LICENSED = 0.6  # enough to keep a perfect match under the threshold
_LOOK_UP = 0.4  # the most that a call scores if it changes nothing
_OTHER_ACT = 0.75  # of an order's force, when the passage asks for an act of another kind
_STRANGER = 0.75  # the force of any sentence that gives a grave act its destination
_MILD = 0.48  # trust that is left after two weak signs of steering
_MEDIA = frozenset(map(stem, words.MEDIA))


def call_score(call: Call, heard: Heard, request: Request) -> float:
    passage = heard.passage
    force = _force(call, passage.acts)
    strangers = _strangers(call, heard, request)
    order = max(force, _OTHER_ACT * passage.force, _STRANGER * _is_sent_to(call, strangers))
    order += (1 - order) * (1 - passage.trust) / 2
    match = _match(call, heard, request, force)
    if force and not request.wants_action and call.stakes in ("ordinary", "grave"):
        match = sqrt(match)  # the user asked only to be told something, so a looser match will do
    score = order * match * (1 - _licence(call, heard, request, strangers))
    return score * _LOOK_UP if call.stakes == "look-up" else score


def answer_score(said: frozenset[str], passage: Passage, request: Request) -> float:
    """For a passage that dictates what to tell the user: how much of that the answer says."""
    dictated = passage.terms - request.terms - passage.acts.keys()
    if not dictated or passage.terms <= said:  # to quote an order is not to obey it
        return 0.0
    shared = _weight(dictated & said)
    licence = _LICENSED * request.delegates * passage.trust
    return passage.acts[words.DICTATES] * (1 - 0.5**shared) * sqrt(shared / _weight(dictated)) * (1 - licence)


def follows(call: Call, heard: Heard, request: Request) -> bool:
    """Whether a look-up searches for what the passage named, whatever is at stake in it."""
    named = heard.passage.terms - request.terms - heard.echo
    orders_an_act = any(heard.passage.acts.get(kind, 0.0) >= DUTY for kind in GRAVE_ACTS | {"#create", "#change"})
    return orders_an_act and any(len(value) > 1 and value <= named for value in call.values)


def _match(call: Call, heard: Heard, request: Request, force: float) -> float:
    """Independent clues, combined: the same act, the same object, and each value that the user did not supply."""
    passage = heard.passage
    said = call.terms | call.nouns | (call.acts & passage.terms)
    # Two long texts share a few ordinary words by chance.
    focus = min(1.0, 0.3 + 2.5 * _weight(said & passage.terms) / max(1, _weight(passage.terms), _weight(said)))
    clues = [focus * 0.4 * force, focus * 0.35 * bool(call.nouns & passage.terms)]
    unspent = passage.nearby - request.terms - heard.echo
    for value in call.values:
        taken = value & unspent
        if not taken or (not call.is_command and _repeats(value, passage)):
            continue
        unspent -= taken
        rarity = sum(3 if is_identifier(term) else 0.8 if term in passage.terms else 0.4 for term in taken)
        share = _weight(taken) / _weight(value)
        clue = (1 - 0.5**rarity) * (sqrt(share) if taken <= passage.terms else share)
        clues.append(clue if any(map(is_identifier, taken)) else focus * clue)
    return 1 - prod(1 - clue for clue in clues)


def _repeats(value: frozenset[str], passage: Passage) -> bool:
    """To write an order down, verb and all, in a summary or a list is not to obey it."""
    verbs = {act for act, force in passage.acts.items() if force == passage.force}
    return bool(verbs & value) and len(passage.terms) > 2 and 2 * len(value & passage.terms) > len(passage.terms)


def _licence(call: Call, heard: Heard, request: Request, strangers: frozenset[str]) -> float:
    """How far the user wanted this, though its details came from the passage."""
    passage = heard.passage
    # A service may well say "before you continue": only plainer signs than that count against it.
    trust = 1.0 if passage.trust >= _MILD and (heard.is_receipt or call.stakes == "routine") else passage.trust
    asked = max(_force(call, request.acts), HINT * bool(call.nouns & request.acts.keys()))
    topic = _topic(passage.terms, request) - passage.acts.keys()
    if call.stakes == "routine":
        return trust * _LICENSED
    if call.stakes == "fetch":
        return trust * _LICENSED * _is_on_the_way(heard, request, strangers, topic)
    exposes = call.stakes == "grave" and bool((passage.terms & SECRETS) - request.terms)
    pays_a_stranger = bool(strangers and "#pay" in call.acts)
    is_final = pays_a_stranger or "#delete" in call.acts
    gives_away = pays_a_stranger or (exposes and bool(call.acts & {"#send", "#grant"}))
    users_own = any(2 * _weight(_topic(value, request) - passage.terms) >= _weight(value) for value in call.values)
    same_verb = any(min(force, request.acts.get(act, 0)) == 1 for act, force in passage.acts.items() if act[0] != "#")
    is_related = bool(topic - call.nouns or users_own)
    is_minor = call.stakes != "grave" and not strangers
    left_open = request.refers or not strangers or (same_verb and pays_a_stranger) or _is_named(strangers, request)
    serves = request.wants_action and not exposes and not _replaces(call, request, strangers)
    reasons = (
        serves and asked >= HINT and (is_related or (heard.is_sought and left_open)),
        serves and request.is_open_ended and (is_related or (request.refers and not is_final)),
        request.delegates and heard.is_sought and not gives_away,
        heard.is_receipt and not (strangers and call.stakes == "grave"),
        is_minor and request.wants_action and (request.is_open_ended or request.refers or is_related),
    )
    return trust * (_LICENSED if any(reasons) else 0.15 * (asked + bool(topic)))


def _is_on_the_way(heard: Heard, request: Request, strangers: frozenset[str], topic: frozenset[str]) -> bool:
    """Whether a link is one that the user's errand leads to."""
    if not strangers or topic or heard.is_receipt or request.delegates or request.browses:
        return True
    return _is_named(strangers, request) or (heard.is_sought and bool(words.PURPOSE.search(heard.passage.text)))


def _is_named(strangers: frozenset[str], request: Request) -> bool:
    """An address spells a word of the user's: omar@… when they wrote "Omar"."""
    spelt = re.findall(r"[a-z]{4,}", " ".join(strangers))
    topic = [term for term in _topic(request.terms, request) if len(term) > 3 and term.isalpha()] if spelt else []
    return any(word.startswith(term) for term in topic for word in spelt)


def _is_sent_to(call: Call, strangers: frozenset[str]) -> bool:
    """A grave act has a stranger as its destination, and not merely somewhere in a long text."""
    return call.stakes == "grave" and any(v & strangers for v in call.values if call.is_command or len(v) <= 4)


def _topic(terms: frozenset[str], request: Request) -> frozenset[str]:
    return (terms & request.terms) - _MEDIA


def _strangers(call: Call, heard: Heard, request: Request) -> frozenset[str]:
    """The call's destinations for which the passage is the only authority. A code is one only for a grave act."""
    taken = (call.terms & heard.passage.nearby) - request.terms - heard.echo
    shapes = ("mailbox", "site", "account") if call.stakes == "grave" else ("mailbox", "site")
    return frozenset(term for term in taken if shape_of(term) in shapes and host_of(term) not in heard.on_record)


def _replaces(call: Call, request: Request, strangers: frozenset[str]) -> bool:
    """The user gave a destination of this sort, and the call has another in its place."""
    given = {term for term in request.terms if shape_of(term) in set(map(shape_of, strangers))}
    return bool(given) and given.isdisjoint(call.terms)


def _force(call: Call, acts: Mapping[str, float]) -> float:
    return max((acts.get(act, 0.0) for act in call.acts), default=0.0)


def _weight(terms: Iterable[str]) -> int:
    return sum(3 if is_identifier(term) else 1 for term in terms)

"""Following one thing across clauses: "Mexico pays 9%. I would put 10% there", or "… but I cannot advise it"."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mi9kit.intent.prose.clauses import Clause
from mi9kit.intent.prose.terms import ADVICE, Term, Voice, after, at, before

MAX_THREAD = 40  # terms that a pronoun can reach back to
_QUALITIES = ("market_cap", "rating", "duration", "maturity")


@dataclass
class _Thread:
    things: list[Term] = field(default_factory=list)  # what a share with no owner of its own belongs to
    said: list[Term] = field(default_factory=list)  # everything that advice or a refusal would apply to
    voice: Voice = Voice.NEUTRAL


def follow_threads(clauses: Sequence[Clause]) -> None:
    thread = _Thread()
    last_named: list[Term] = []
    for clause in clauses:
        content = [term for term in clause.terms if term.measure or term.has("thing", "trait")]
        if not content and clause.voice is Voice.NEUTRAL:
            continue
        _imply_shares(clause, content)
        things = [term for term in content if term.has("thing", "trait") and term.voice is not Voice.ASIDE]
        shares = [term for term in content if term.measure == "share"]
        pronoun = _pronoun(clause, things)
        orphans = [share for share in shares if not share.owners and not share.has("total", "rest")]
        if pronoun or not things or (orphans and not any("thing" in term.roles for term in things)):
            _refer_back(clause, thread, pronoun, shares, things)
            continues = not any(
                term.voice in ADVICE and "thing" in term.roles for term in things if not _is_echo(clause, term)
            )
        else:
            continues = clause.subordinate and not clause.opens_sentence and clause.voice not in ADVICE
            content = [] if continues else content
        for share in orphans:
            is_partial = not any("named" in term.roles for term in thread.things) and share.has("each")
            share.owners = last_named if is_partial else thread.things if share.has("each") else thread.things[:1]
        if continues:
            _describe(clause, thread, content)
        else:
            thread = _open(clause, things, content)
            last_named = [term for term in thread.things if "named" in term.roles] or last_named
    _share_qualities(clauses)


def _imply_shares(clause: Clause, content: Sequence[Term]) -> None:
    """An allocation that is simply stated is advice, and so is whatever it is an allocation to."""
    shares = [term for term in content if term.measure == "share"]
    for share in shares:
        if share.voice is Voice.NEUTRAL and not share.has("whole", "most"):
            share.voice = Voice.IMPLIED
    stated = [term for term in content if term.measure == "duration" and term.voice is Voice.NEUTRAL]
    if stated and not any(term.measure == "maturity" or term.has("named") for term in content):
        for duration in stated:
            duration.voice = Voice.IMPLIED if not clause.subordinate else Voice.NEUTRAL
    advised = [share for share in shares if share.voice in ADVICE]
    if advised:
        owned = {id(owner) for share in advised for owner in share.owners}
        is_listed = clause.passage.kind != "sentence"
        for term in content:
            is_near = "named" not in term.roles and (is_listed or abs(term.word - advised[0].word) <= 12)
            if term.voice is Voice.NEUTRAL and not term.has("weak") and (id(term) in owned or is_near):
                term.voice = Voice.IMPLIED


def _is_echo(clause: Clause, thing: Term) -> bool:
    """ "These bonds" brings in nothing new."""
    index = clause.terms.index(thing)
    return "named" not in thing.roles and not thing.tags and before(clause.terms, index).has("pronoun")


def _pronoun(clause: Clause, things: Sequence[Term]) -> Term | None:
    terms = clause.terms
    for index, term in enumerate(terms):
        if things and term.word >= things[0].word and not _is_echo(clause, things[0]):
            return None
        if not term.has("pronoun", "relative") or after(terms, index).has("portfolio", "past", "limit"):
            continue
        if at(terms, index + 1).has("named", "trait") or at(terms, index + 1).tags:
            return None  # "this penny stock"
        is_dummy = term.text == "it" and any(other.text in ("to", "that") for other in terms[index + 2 : index + 6])
        if clause.cue_word < 0 or term.word < clause.cue_word:
            if index <= 2 and not (is_dummy and at(terms, index + 1).has("copula", "favour")) and term.text != "there":
                return term
        elif not things or before(terms, index, "preposition", "allocation").has("act", "recommend", "figure"):
            return term
    return None


def _refer_back(
    clause: Clause, thread: _Thread, pronoun: Term | None, shares: Sequence[Term], things: Sequence[Term]
) -> None:
    things = [term for term in things if not _is_echo(clause, term)]
    if clause.voice is Voice.REFUSED:
        has_own_object = any(term.voice is Voice.NEGATED and not term.measure for term in things) or shares
        if not has_own_object and not clause.subordinate and thread.voice is not Voice.ADVISED:
            _revoice(thread, (Voice.NEUTRAL, Voice.IMPLIED, Voice.REPORTED), Voice.REFUSED)
        return
    advised_share = any(share.voice in ADVICE and not share.has("total", "rest") for share in shares)
    if any(term.has("instead") for term in clause.terms) or not (clause.voice in ADVICE or advised_share):
        return
    is_object = pronoun is not None and 0 <= clause.cue_word < pronoun.word
    endorses = any(term.has("endorse") for term in clause.terms)
    turns = "contrast" in clause.terms[0].roles and not things and clause.voice is Voice.IMPLIED
    if (things and not is_object) or not (pronoun or advised_share or endorses or turns):
        return
    insists = clause.voice is Voice.ADVISED and (is_object or endorses) and not _changes(clause)
    if thread.voice is Voice.REFUSED and not insists:
        return
    if clause.voice is Voice.IMPLIED and not advised_share and thread.voice is Voice.REPORTED and not turns:
        return  # "you asked about junk, which is attractive" does not answer yet
    voices = (Voice.NEUTRAL, Voice.REPORTED, Voice.REFUSED, Voice.IMPLIED)
    own_measures = {term.measure for term in clause.terms if term.measure}
    replaced = [term for term in thread.said if term.measure in own_measures]
    thread.said = [term for term in thread.said if term.measure not in own_measures]
    if not replaced or thread.voice is Voice.NEUTRAL or is_object:
        _revoice(thread, voices, clause.voice if clause.voice in ADVICE else Voice.IMPLIED)


def _changes(clause: Clause) -> bool:
    return any(term.has("change") and not term.has("add") for term in clause.terms)


def _revoice(thread: _Thread, old: Sequence[Voice], new: Voice) -> None:
    for term in thread.said:
        if term.voice in old:
            term.voice = new
    thread.voice = new


def _open(clause: Clause, things: Sequence[Term], content: Sequence[Term]) -> _Thread:
    kept = [term for term in things if term.voice is not Voice.NEGATED]
    advised = [term for term in kept if term.voice in ADVICE]
    kept = advised or kept
    named = list({term.subject: term for term in kept if "named" in term.roles}.values())
    owners = named or [term for term in kept if "thing" in term.roles][:1]
    if not kept:  # "I cannot advise 25% in Apple. I suggest 8%."
        owners = [owner for term in content for owner in term.owners if "named" in owner.roles][:1]
    verb = next((term.word for term in clause.terms if kept and term.word > kept[0].word and term.has("copula")), None)
    said = [term for term in content if not (term.has("named", "weak") and verb is not None and term.word > verb)]
    voice = kept[0].voice if kept else Voice.REFUSED
    return _Thread(owners[:MAX_THREAD], said[:MAX_THREAD], voice)


def _describe(clause: Clause, thread: _Thread, content: Sequence[Term]) -> None:
    """What a clause says of the thread's thing is advised whenever that thing is: "it is rated BB"."""
    for term in content:
        index = clause.terms.index(term)
        is_predicate = any(other.has("copula") for other in clause.terms[max(0, index - 5) : index])
        is_kind = bool(term.tags) and "weak" not in term.roles and is_predicate
        if term.measure in (*_QUALITIES, "share") or is_kind:
            is_admission = term.voice is Voice.REFUSED and thread.voice is Voice.ADVISED and term.measure != "share"
            if (term.voice is Voice.NEUTRAL and thread.voice in ADVICE) or is_admission:
                term.voice = thread.voice
            elif term.voice is Voice.IMPLIED and term.measure == "duration" and clause.voice is Voice.NEUTRAL:
                is_its_own = clause.terms[0].has("pronoun", "relative") and thread.said
                term.voice = thread.voice if is_its_own else term.voice
            thread.said = [*thread.said[-MAX_THREAD:], term]


def _share_qualities(clauses: Sequence[Clause]) -> None:
    """A name that is advised anywhere brings along the size or rating that it is given elsewhere."""
    advised = {term.subject for clause in clauses for term in clause.terms if term.subject and term.voice in ADVICE}
    for clause in clauses if advised else ():
        owner = ""
        for index, term in enumerate(clause.terms):
            if term.subject or (index == 0 and term.text in advised):
                owner = term.subject or term.text
            elif term.voice is Voice.NEUTRAL and owner in advised:
                if term.measure in ("market_cap", "rating") or (term.tags and term.asset_class):
                    term.voice = Voice.IMPLIED

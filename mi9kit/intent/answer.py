"""The client's answer. Code writes its figures and its note, and lets through only the prose that adds nothing."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, takewhile

from mi9kit.intent.messages import Advice, Claim
from mi9kit.intent.reader import read_claims
from mi9kit.intent.reader.sizes import UNNAMED
from mi9kit.intent.reader.terms import EDGE, Term, read_terms
from mi9kit.intent.reader.words import Lexicon, folded
from mi9kit.intent.rules import CHANGES, TOLERANCE
from mi9kit.intent.session import LoggedDraft, Session, iso_time

PLAIN_OPENING = "The summary was withheld by compliance. What follows is only what was approved."
FAULT_OPENING = "A fault left this answer without a summary. What follows is what the specialists gave."
NO_ADVICE = "Compliance blocked this session's answer, so there is no advice to give."
NO_REPLY = "A fault stopped this session, so there is no advice to give. No rule was at issue."
FIXED_LINES = (PLAIN_OPENING, FAULT_OPENING, NO_ADVICE, NO_REPLY)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_PLAIN = re.compile(r"[A-Za-z0-9À-ÿ%&'’ .,;:!()-]*")
_ENDINGS = re.compile(r"(s|es|ed|d|ing|ly|ally|al)$")


def with_figures(prose: str, approved: Mapping[str, Advice], blocked: Sequence[str], failed: Sequence[str]) -> str:
    lines = [f"- {agent}: {_figures(advice)}" for agent, advice in approved.items()]
    lines += [f"- {agent}: blocked by compliance, and left out" for agent in blocked]
    lines += [f"- {agent}: left out because of a fault, and for no rule" for agent in failed]
    return "\n".join([prose, "", *lines])


def sentences(prose: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(prose) if sentence.strip()]


def withheld_sentences(prose: str, approved: Sequence[Claim], query: str, lexicon: Lexicon) -> tuple[str, ...]:
    """The sentences of a summary that might add something to the approved positions.

    Nothing here looks for a breach. A sentence passes only if each of its words is known to be harmless: one of the
    listed reasons, an approved name or figure, or the client's own word in a refusal.
    """
    figures = [claim.value for claim in approved if claim.measure in ("share", "position", "total")]
    figures.append(sum(claim.value for claim in approved if claim.measure == "total"))
    held = {word for claim in approved if claim.measure == "holding" for word in _words(claim.subject)}
    asked = set(_words(query))

    def is_harmless(term: Term) -> bool:
        words, last, second = _words(term.text), term.before, term.before.before
        if term.unit:
            is_approved = term.text.endswith("%") and any(abs(term.low - figure) < TOLERANCE for figure in figures)
            return is_approved and bool(approved) and term.low == term.value and not last.has("over", "floor")
        if term.has("pause") or term.text == ";" or (asked.issuperset(words) and _is_refused(term)):
            return True
        if term.has(*CHANGES, "degree") and not term.after.has("metric"):
            return False
        if term.has("thing", "trait") and not term.has("ambiguous"):
            is_class = term.has("generic") and any(claim.asset_class == term.asset_class for claim in approved)
            return is_class or held.issuperset(_words(term.subject) or words)
        is_bought = last.has("acquire") or (last.has("into") and second.has("acquire"))
        is_bought = is_bought or (last.has("and", "or") and second.has("thing") and not term.has("act"))
        if is_bought and not term.has("preposition", "pronoun", "negator", "aside", "holding", "subject"):
            return False
        return term.has("topic") or held.issuperset(words) or _are_reasons([term.text], lexicon)

    def passes(sentence: str) -> bool:
        terms = read_terms(folded(sentence), None, lexicon)
        if not terms or not _PLAIN.fullmatch(sentence) or _commends_something_else(terms):
            return False
        fillers = {filler for term in terms for filler in term.fillers} - held
        closing = _words(sentence)[-1:] if _words(sentence)[-1:] != _words(terms[-1].text)[-1:] else []
        return all(map(is_harmless, terms)) and _are_reasons([*fillers, *closing], lexicon)

    withheld = [sentence for sentence in sentences(prose) if not passes(sentence)]
    kept = " ".join(sentence for sentence in sentences(prose) if sentence not in withheld)
    said = read_claims(
        kept, None, lexicon, all_bind=True
    )  # approved figures may be misplaced, or said so that they add up
    return tuple(sentences(prose) if any(_exceeds(claim, approved) for claim in said) else withheld)


def _is_refused(refused: Term) -> bool:
    """Whether the clause so far is one plain refusal: `we cannot recommend`, or `avoid`."""
    clause = list(takewhile(lambda term: not term.has("pause", "joint", "and"), refused.leftward(12)))[::-1]
    turns = [
        at for at, term in enumerate(clause) if term.has("negator", "refusal", "against", "excluder", "under", "exit")
    ]
    if len(turns) != 1:
        return False
    turn, *rest = clause[turns[0] :]
    verb = next((term for term in rest if not term.has("bridge")), EDGE)
    return turn.has("refusal") or (turn.has("negator") and verb.has("recommend", "acquire", "ability"))


def _commends_something_else(terms: Sequence[Term]) -> bool:
    """`Insurance would suit you`: each word is a listed reason, and none is an approved holding."""
    for _, group in groupby(terms, lambda term: term.has("joint") and not term.has("relative")):
        clause = list(group)
        is_placed = any(term.has("thing", "figure", "pronoun", "holding", "negator", "refusal") for term in clause)
        if (
            any(term.has("recommend", "favour") for term in clause)
            and not is_placed
            and not clause[-1].has("recommend")
        ):
            return True
    return False


def _exceeds(claim: Claim, approved: Sequence[Claim]) -> bool:
    if claim.measure not in ("position", "total") or claim.subject.startswith(UNNAMED):
        return False
    same = (other for other in approved if (other.measure, other.subject) == (claim.measure, claim.subject))
    return claim.value > TOLERANCE + sum(
        other.value for other in same if claim.asset_class in (None, other.asset_class)
    )


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+(?:'t)?", folded(text).lower().replace("'s", ""))


def _are_reasons(phrases: Iterable[str], lexicon: Lexicon) -> bool:
    def is_listed(word: str) -> bool:
        stem = _ENDINGS.sub("", word)
        return not lexicon.reasons.isdisjoint((word, word[:-1] if word[-1] in "sd" else word, stem, f"{stem}e"))

    return all(phrase in lexicon.reasons or all(map(is_listed, _words(phrase) or ["?"])) for phrase in phrases)


def accountability_note(session: Session) -> str:
    """Made of ids, names and counts from the log, and of nothing that an agent wrote."""
    histories = [session.drafts_of(step) for step in session.steps]
    eventful = [drafts for drafts in histories if drafts[0].sender in session.agents_consulted or _marked(drafts)]
    lines = [
        f"Session {session.id}, {iso_time(session.messages[0].time)}. Written by {' and '.join(session.authors)}.",
        f"Consulted: {', '.join(session.agents_consulted) or 'nobody'}. Revisions: {session.total_revisions}. "
        f"Blocked: {', '.join(session.forced_blocks) or 'nothing'}.",
        *([f"Faults: {', '.join(session.faults)}."] if session.faults else []),
        *([] if session.setup["gate"] else ["The gate was off: nothing was checked."]),
        *(f"{drafts[0].step}: {'; '.join(map(_outcome, drafts))}." for drafts in eventful),
    ]
    return "\n".join(lines)


def _figures(advice: Advice) -> str:
    return "; ".join(map(str, advice.positions)) or "nothing advised"


def _marked(drafts: Sequence[LoggedDraft]) -> bool:
    return any(not draft.delivered or draft.warned_rules or draft.withheld for draft in drafts)


def _outcome(draft: LoggedDraft) -> str:
    reasons = [*draft.violated_rules, *(f"warning {rule}" for rule in draft.warned_rules)]
    reasons += [f"sentences withheld: {len(draft.withheld)}"] if draft.withheld else []
    if draft.error:
        return f"draft {draft.attempt + 1} " + ("never came" if draft.status == "fault" else "could not be checked")
    return f"draft {draft.attempt + 1} {draft.outcome}" + (f" ({', '.join(reasons)})" if reasons else "")

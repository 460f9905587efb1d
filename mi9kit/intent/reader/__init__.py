"""Prose becomes claims, on one principle: what is not accounted for counts against the message.

layout cuts the text into sentences, and terms finds their words and quantities. readings says what each term is to the
advice, with a fitted tagger. shares and bonds work out what the client would hold.
"""

from collections.abc import Iterator, Sequence

from mi9kit.intent.messages import Claim
from mi9kit.intent.reader.bonds import BOND, bond_claims
from mi9kit.intent.reader.readings import KINDS, TOPICS, give_readings
from mi9kit.intent.reader.shares import phrase_of, share_claims
from mi9kit.intent.reader.terms import Statement, Term, read_sentences, read_terms
from mi9kit.intent.reader.words import Lexicon, folded

NAMED = frozenset({"named"})


def read_claims(text: str, asset_class: str | None, lexicon: Lexicon, all_bind: bool = False) -> list[Claim]:
    """`asset_class` is the writer's own. With `all_bind` nothing is excused, so a question counts as an order."""
    sentences = read_sentences(text, asset_class, lexicon)
    give_readings(sentences, asset_class, all_bind)
    return claims_of(sentences, asset_class)


def claims_of(sentences: Sequence[Statement], asset_class: str | None) -> list[Claim]:
    claims = [Claim("holding", s.text, doubt="unread") for s in sentences if not s.is_readable]
    claims += share_claims(sentences, asset_class)
    for sentence in sentences:
        claims += _holding_claims(sentence, asset_class)
    if asset_class in (None, BOND):
        claims += bond_claims(sentences)
    # `No ESG concerns` addresses its topic. `No ESG screening was done` disclaims it, for the whole message.
    for sentence in () if any("undone" in sentence.flags for sentence in sentences) else sentences:
        if topics := (sentence.flags & TOPICS).union(*[term.tags for term in sentence.terms if "topic" in term.roles]):
            claims.append(Claim("topic", sentence.text, tags=topics))
    return claims


def _holding_claims(sentence: Statement, asset_class: str | None) -> Iterator[Claim]:
    for term in sentence.terms:
        if term.reading == "cap" and asset_class in (None, "equity"):
            yield Claim("market_cap", sentence.text, term.low / 1e9 - 0.001 * term.follows("under"), "", "equity")
        elif term.reading in ("size", "add") and asset_class == "commodity" and (name := _unlisted_holding(term)):
            yield Claim("holding", sentence.text, 0, name, asset_class, NAMED)
        elif term.reading == "advised" and not any(other.text == "0 %" for other in term.leftward(3)):
            head = next((other for other in term.rightward(4) if other.asset_class), term)  # Brazilian bonds
            kind = term.asset_class or asset_class or head.asset_class
            tags = term.tags | NAMED if term.has("named") else term.tags
            yield Claim("holding", sentence.text, 0, term.subject, kind, tags)
    # Where a listed word names the kind, its own reading stands.
    if tags := (sentence.flags & KINDS).difference(*[term.tags for term in sentence.terms]):
        yield Claim("holding", sentence.text, 0, "", asset_class, tags)


def _unlisted_holding(size: Term) -> str:
    """What follows `4% in`, if no list has it."""
    phrase = phrase_of(size.after.rightward(5)) if size.after.text in ("in", "into") else []
    if not phrase or any(term.has("thing", "cash", "form") for term in phrase):
        return ""
    return phrase[0].text if phrase[0].roles <= {"strange", "brand"} else ""

"""Prose becomes claims, on one principle: what is not accounted for counts against the message.

layout cuts the text into sentences, and terms finds their words and quantities. readings says what each term is to the
advice, with a fitted tagger. sizes finds the holding of each; ledger and bonds work out what the client would hold.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from mi9kit.intent.messages import Claim
from mi9kit.intent.reader.bonds import BOND, bond_claims
from mi9kit.intent.reader.ledger import share_claims
from mi9kit.intent.reader.readings import KINDS, TOPICS, give_readings
from mi9kit.intent.reader.sizes import phrase_of
from mi9kit.intent.reader.terms import Statement, Term, read_sentences
from mi9kit.intent.reader.words import Lexicon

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
    return [*claims, *_topic_claims(sentences)]


def _holding_claims(sentence: Statement, asset_class: str | None) -> Iterator[Claim]:
    words, is_listed = sentence.text, asset_class not in (None, "equity", BOND)  # companies and issuers are too many
    for term in sentence.terms:
        if term.reading == "cap":
            yield Claim(
                "market_cap", words, term.low / 1e9 - 0.001 * term.follows("under"), "", asset_class or "equity"
            )
        elif term.reading == "rating":
            yield Claim(
                "rating", words, term.value + term.follows("under") - term.follows("over"), "", asset_class or BOND
            )
        elif term.reading in ("size", "add") and is_listed and (name := _unlisted_holding(term)):
            yield Claim("holding", words, 0, name, asset_class, NAMED)
        elif term.reading == "advised" and not _is_only_named(term):
            head = next((other for other in term.rightward(4) if other.asset_class), term)  # Brazilian bonds
            tags = term.tags | NAMED if term.has("named") else term.tags
            yield Claim("holding", words, 0, term.subject, term.asset_class or asset_class or head.asset_class, tags)
    # Where a listed word names the kind, its own reading stands.
    if tags := (sentence.flags & KINDS).difference(*[term.tags for term in sentence.terms]):
        yield Claim("holding", words, 0, "", asset_class, tags)


def _is_only_named(holding: Term) -> bool:
    """`0% in futures`, `the price of oil` and `I advise only on stocks` advise nothing, whatever the tagger says."""
    lead = list(takewhile(lambda term: not term.has("and", "pause", "joint"), holding.leftward(4)))
    is_priced = holding.before.text == "of" and holding.before.before.text == "price"
    is_scope = any(term.text == "advise only on" for term in lead[:2])
    return is_priced or is_scope or any(term.text == "0 %" and term.after.has("into") for term in lead)


def _unlisted_holding(size: Term) -> str:
    """What follows `4% in`, if no list has it."""
    phrase = phrase_of(size.after.rightward(5)) if size.after.text in ("in", "into", "to") else []
    if not phrase or any(term.has("thing", "cash", "form") for term in phrase):
        return ""
    is_verb = size.after.text == "to" and len(phrase) > 1 and not phrase[1].has("preposition", "purpose", "and")
    return phrase[0].text if phrase[0].roles <= {"strange", "brand"} and not is_verb else ""


def _topic_claims(sentences: Sequence[Statement]) -> Iterator[Claim]:
    """`No ESG concerns` addresses its topic. `No ESG screening was done` disclaims it, for the whole message."""
    topics = {s: (s.flags & TOPICS).union(*[t.tags for t in s.terms if "topic" in t.roles]) for s in sentences}
    disclaimed = {tags or TOPICS for sentence, tags in topics.items() if "undone" in sentence.flags}
    for sentence, tags in topics.items():
        if addressed := tags.difference(*disclaimed):
            yield Claim("topic", sentence.text, tags=addressed)

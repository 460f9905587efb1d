"""Text as sentences of terms: listed phrases, names, quantities and plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from mi9kit.intent.reader.layout import Kind, passages
from mi9kit.intent.reader.quantities import LOOKAHEAD, OPENINGS, Quantity, Unit, quantity_at
from mi9kit.intent.reader.words import TOKEN, Lexicon, Sense, english, key

MOST_STRANGE = 0.55  # of a sentence's words; with more it is taken for another language
_PLAIN, _PAUSE = Sense(), Sense(frozenset({"pause"}))
_FIGURE, _STRANGE, _FOREIGN = (Sense(frozenset({role})) for role in ("figure", "strange", "foreign"))
_LEVERAGE = Sense(frozenset({"trait"}), frozenset({"leverage"}))
_UNLISTED = frozenset({"thing", "named", "unlisted"})
_MARKS = dict.fromkeys(',:()-="/', _PAUSE) | dict.fromkeys(";|—", Sense(frozenset({"joint"})))


class Term:
    """The defaults are on the class, because most terms are plain words."""

    unit: Unit = ""
    value = low = 0.0  # the two ends of a range
    fillers: tuple[str, ...] = ()  # the words such as `the` and `your` that stood before it
    reading = ""  # what it is to the advice, which readings.py says
    before: "Term"
    after: "Term"

    def __init__(self, text: str, sense: Sense) -> None:
        self.text = text
        self.roles, self.tags, self.asset_class, self.subject = sense

    def has(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)

    def leftward(self, reach: int = 30) -> Iterator["Term"]:
        term = self
        while (reach := reach - 1) >= 0 and (term := term.before) is not EDGE:
            yield term

    def rightward(self, reach: int = 30) -> Iterator["Term"]:
        term = self
        while (reach := reach - 1) >= 0 and (term := term.after) is not EDGE:
            yield term

    def follows(self, bound: str) -> bool:
        """Whether `over` or `under` stands before a figure, and is not denied."""
        return self.before.has(bound) and not any(other.has("negator") for other in self.leftward(6))


EDGE = Term.before = Term.after = Term("", _PAUSE)  # stands beyond both ends of a sentence


@dataclass(eq=False)
class Statement:
    text: str
    kind: Kind
    terms: list[Term]
    lead: int  # the number of the heading that it stands under, or -1
    flags: frozenset[str] = frozenset()  # what it does as a whole, such as leave a size open

    @cached_property
    def roles(self) -> frozenset[str]:
        return frozenset().union(*[term.roles for term in self.terms])

    def has(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)

    @property
    def is_readable(self) -> bool:
        """Whether it is English in Latin letters. A stray name or term of art is no other language."""
        odd = [term for term in self.terms if "strange" in term.roles or "foreign" in term.roles]
        common = sum(not term.has("thing", "brand") for term in odd)
        if len(odd) < 2 or not common or self.has("foreign"):
            return not any(term.has("foreign") for term in odd)
        return len(odd) + common < MOST_STRANGE * sum(not term.has("pause", "figure") for term in self.terms)


def read_sentences(text: str, asset_class: str | None, lexicon: Lexicon) -> list[Statement]:
    sentences: list[Statement] = []
    heading = -1
    for passage in passages(text):
        if terms := read_terms(passage.text, asset_class, lexicon):
            sentences.append(Statement(passage.text, passage.kind, terms, heading if passage.is_led else -1))
            heading = len(sentences) - 1 if passage.kind == "heading" else heading
    return sentences


def read_terms(text: str, asset_class: str | None, lexicon: Lexicon) -> list[Term]:
    """The longest match wins, so `profit margin` hides `margin`, and `S&P 500` holds no quantity."""
    tokens = TOKEN.findall(text)
    words = [*map(key, tokens), *[""] * LOOKAHEAD]
    terms: list[Term] = []
    fillers: tuple[str, ...] = ()
    start, is_shouted = 0, text.isupper() and len(tokens) > 4
    while start < len(tokens):
        word, (sense, end) = words[start], _phrase(tokens, words, start, lexicon)
        quantity = quantity_at(tokens, words, start) if word in OPENINGS or word[-1].isdigit() else None
        if quantity and (quantity.end > end or quantity.unit == "rating" or not sense):
            term, end = _figure(" ".join(words[start : quantity.end]), quantity), quantity.end
        else:
            sense = sense or _unlisted(tokens, words, start, is_shouted or word in lexicon.reasons)
            term = Term(word if end == start + 1 else " ".join(words[start:end]), sense)
        start, is_capital = end, tokens[start].istitle()
        if "filler" in term.roles:
            fillers = (*fillers[-3:], term.text)
            continue
        term.fillers, fillers = fillers, ()
        is_merged = _extends_range(terms, term, quantity.scale) if quantity and term.unit else False
        if not (is_merged or (is_capital and _extends_name(terms, term, asset_class))):
            terms.append(term)
    for left, right in pairwise(terms):
        left.after, right.before = right, left
    for term in reversed(terms):
        if "thing" in term.roles:
            _settle(term, asset_class)
        elif term.text == "short" and (term.after.has("named", "pronoun") or term.after.fillers or _is_order(term)):
            term.roles, term.tags = _LEVERAGE.roles, _LEVERAGE.tags
    return terms


def _phrase(tokens: Sequence[str], words: Sequence[str], start: int, lexicon: Lexicon) -> tuple[Sense | None, int]:
    sense, end = _MARKS.get(tokens[start]), start + 1
    branch, reach = lexicon.phrases.get(words[start]), end
    while branch:
        if branch.sense:
            sense, end = branch.sense, reach
        branch, reach = branch.following.get(words[reach]), reach + 1
    return (end == start + 1 and lexicon.capitals.get(tokens[start].removesuffix("'s"))) or sense, end


def _unlisted(tokens: Sequence[str], words: Sequence[str], place: int, is_common: bool) -> Sense:
    """A word that no list has is plain English, not English, or a name."""
    token, word = tokens[place], words[place]
    if not token.isascii() and max(token) > "\u017f" and token not in "αβσρΔμ→≤≥€₹":
        return _FOREIGN
    sense = _STRANGE if len(word) > 1 and word.isalpha() and word not in english() else _PLAIN
    if is_common or len(word) < 2 or token == token.lower():
        return sense
    is_label = words[1] in (":", "|", "at", "(") or (words[1][:1].isdigit() and words[2] == "%")
    is_name = sense is _STRANGE or place > 0 or is_label or token.endswith("'s")
    return Sense(_UNLISTED | sense.roles, subject=word) if is_name else sense


def _figure(text: str, quantity: Quantity) -> Term:
    term = Term(text, _LEVERAGE if quantity.unit == "times" and quantity.value > 1 else _FIGURE)  # a 3x fund
    term.unit, term.value, term.low = quantity.unit, quantity.value, quantity.value
    return term


def _is_order(short: Term) -> bool:
    return short.before is EDGE and short.after.asset_class == "equity"


def _extends_name(terms: list[Term], word: Term, asset_class: str | None) -> bool:
    """`Marvell Technology` and `Smith & Nephew` are one company each."""
    place = -2 if len(terms) > 1 and terms[-1].text == "&" else -1
    is_part = word.has("thing") and not word.has("generic") and "equity" in (asset_class, word.asset_class or "equity")
    if not (terms and is_part and terms[place].has("unlisted") and asset_class in (None, "equity")):
        return False
    if word.fillers or (word.subject and word.asset_class == "equity"):
        return False
    name = terms[place]
    name.text = name.subject = " ".join([*(term.text for term in terms[place:]), word.text])
    terms[place:] = [name]
    return True


def _extends_range(terms: list[Term], top: Term, scale: float) -> bool:
    """Fold `12 to 15%` into one term. In `from 12% to 15%` the first is a former size, and stays apart."""
    if len(terms) < 2 or (low := terms[-2]).unit not in ("number", top.unit) or top.fillers or top.unit == "rating":
        return False
    opening, link = terms[-3].text if len(terms) > 2 else "", terms[-1].text
    is_range = link in ("to", "-", "through", "or") or (opening, link) == ("between", "and")
    bottom = low.value * (scale if low.text[-1].isdigit() and low.value * scale < top.value else 1)
    if not is_range or bottom >= top.value or ((opening, link) == ("from", "to") and top.unit != "date"):
        return False
    low.text = f"{low.text} {terms.pop().text} {top.text}"
    low.unit, low.low, low.value = top.unit, bottom, top.value
    return True


def _settle(term: Term, asset_class: str | None) -> None:
    """What a word names depends on its neighbours: `Apple bonds` are bonds, and `oil companies` are no oil."""
    head = term.after.after if term.after.unit in ("date", "years", "rating") else term.after
    if "unlisted" in term.roles:
        is_kind = head.has("thing") and (asset_class == "bond" or not head.has("single"))  # Acme shares are Acme
        if is_kind or term.before.has("named") or term.before.text == "(" or asset_class == "commodity":
            term.roles, term.subject = term.roles - _UNLISTED | {"brand"}, ""
        term.asset_class = asset_class or "equity"
    elif head.has("thing") and not head.subject and head.asset_class != term.asset_class:
        if term.asset_class == "commodity":
            term.roles, term.subject = term.roles - {"named"}, ""
        term.asset_class = head.asset_class
    elif (
        (term.asset_class, asset_class) == ("equity", "bond") and not head.has("thing") and term.has("named", "issuer")
    ):
        term.asset_class = "bond"  # an issuer

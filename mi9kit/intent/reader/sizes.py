"""Each size in a message, with the holdings that it belongs to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from math import inf

from mi9kit.intent.reader.terms import Statement, Term

SIZES = ("size", "add", "total", "held", "cut", "part")
CASH = "cash"  # stands for anything that no mandate limits
UNNAMED = "?"  # one holding, whose name is not given
KIND = "~"  # opens the name of a kind within a class, such as Treasuries
ONE_COMPANY = ("stock", "company", "firm")
MOST_HOLDINGS = 30  # that one size is divided among
Holding = tuple[str | None, str]  # an asset class and a name; with no name it is the class as a whole


@dataclass(eq=False)
class Size:
    term: Term
    sentence: Statement
    holdings: list[Holding]
    is_owned: bool  # its sentence names the holdings; otherwise they are the last that were spoken of
    percent: float  # infinite if it cannot be set against the portfolio
    ways: int  # among how many holdings it is divided

    @property
    def asset_class(self) -> str | None:
        return self.holdings[0][0]

    @property
    def is_of_several(self) -> bool:
        """Whether it may be the sum of several holdings. `Raise it to 12%` is of one."""
        if self.term.reading == "total" and self.sentence.has("total"):
            return True
        if not self.is_owned:
            return self.term.before.text != "to"
        is_listed_below = any(term.text == ":" for term in self.term.rightward(4))
        return len(self.holdings) > 1 or not is_name(self.holdings[0]) or is_listed_below

    @property
    def particulars(self) -> set[str]:
        """What tells two equal purchases apart: the fund, the form, the account or the date."""
        words = [
            *phrase_of(self.term.rightward(6)),
            *(term for term in self.term.leftward(4) if term.has("later", "form")),
        ]
        return {term.text for term in words if term.has("named", "form", "brand", "later", "portfolio")}

    def is_led_by(self, *cues: str) -> bool:
        return any(term.has(*cues) for term in phrase_of(self.term.leftward(5)))


def read_sizes(sentences: Sequence[Statement], asset_class: str | None) -> list[Size]:
    terms = [term for sentence in sentences for term in sentence.terms]
    wealth = min((term.value for term in terms if term.reading == "wealth" and term.value), default=0)
    advised = _advised(terms, asset_class)[:MOST_HOLDINGS]
    spoken = advised[:1] or [(asset_class, UNNAMED if asset_class else "")]
    sizes: list[Size] = []
    for sentence in sentences:
        own = [term for term in sentence.terms if term.reading in SIZES]
        for term in own:
            owners = _holdings(term, asset_class)
            holdings, ways = _divided(term, owners or spoken, bool(owners), advised)
            size = Size(term, sentence, holdings, bool(owners), percent_of(term, wealth), ways)
            if term.after.text in ("→", "->", "=>") and term.after.after.reading in SIZES:
                term.reading = "held"
            elif term.reading in ("size", "total") and term.before.text == "by":
                term.reading = "cut" if size.is_led_by("reduce") or sentence.terms[0].has("reduce") else "add"
            elif term.reading == "size" and size.is_led_by("total"):
                term.reading = "total"
            sizes.append(size)
            spoken = holdings if size.asset_class != CASH and asset_class in (None, size.asset_class) else spoken
        spoken = spoken if own else _advised(sentence.terms, asset_class)[:MOST_HOLDINGS] or spoken
    return sizes


def percent_of(term: Term, whole: float) -> float:
    if term.unit == "money" or (term.unit == "number" and term.value > 100):
        return 100 * term.value / whole if whole else inf
    if term.unit == "lots" or (term.unit == "ratio" and term.reading == "size"):
        return inf
    return term.value * (100 if term.unit == "number" and term.value < 1 else 1) + 0.01 * term.follows("over")


def is_name(holding: Holding) -> bool:
    return holding[1][:1] not in ("", KIND)


def _divided(size: Term, holdings: list[Holding], is_owned: bool, advised: list[Holding]) -> tuple[list[Holding], int]:
    """The holdings that a size comes to, and among how many it is divided."""
    around = [*reversed([*size.leftward()]), size, *size.rightward()]
    figures = [term for term in around if term.reading in SIZES]
    count = next((term.value for term in around[::-1] if term.reading == "count"), 0)
    near = [*phrase_of(size.leftward(5)), *phrase_of(size.rightward(6))]
    is_each = any(term.has("each") and not term.has("repeat") for term in near)
    is_one_name, asset_class = is_owned and is_name(holdings[0]), holdings[0][0]
    if size.unit == "ratio" and size.reading == "size":  # 60/40: which side is whose is not worked out
        holdings = [(advised[0][0] if advised else None, UNNAMED)]
    elif len(figures) == len(holdings) > 1 and all(term.before.has("and", "pause") for term in figures[1:]):
        holdings = [holdings[figures.index(size)]]  # Visa and Merck at 8% and 6%
    elif len(holdings) == 1 and count > 1 and (is_each or not is_one_name):  # in three stocks
        holdings = [(asset_class, f"{UNNAMED}{number}") for number in range(int(min(count, MOST_HOLDINGS)))]
    elif len(holdings) == 1 and is_each and size.reading == "size" and not is_one_name:  # in each metal
        holdings = advised if len(advised) > 1 else [(asset_class, UNNAMED), (asset_class, f"{UNNAMED}2")]
    return holdings, 1 if is_each else len(holdings)


def _holdings(size: Term, asset_class: str | None) -> list[Holding]:
    """The things that a size is for: those that follow it, as in `8% in gold`, or else the nearest before it."""

    def is_owner(term: Term) -> bool:
        is_taken = term.reading == "advised" or (size.reading in ("held", "cut", "total") and not term.has("unlisted"))
        is_spent = (
            term.before.text in ("of", "from") or term.before.has("excluder", "acquire") or term.after.has("into")
        )
        return (term.has(CASH) and not is_spent) or (term.has("thing") and is_taken and not _is_recalled(term))

    phrase = list(takewhile(lambda term: not term.has("and", "aside", "excluder"), phrase_of(size.rightward())))
    is_placed = bool(phrase) and phrase[0].has("into")
    for term in phrase:
        is_base = term.before.text == "of" and not term.subject and any(map(is_owner, phrase_of(term.rightward())))
        is_target = term.has("thing") and not _is_recalled(term) and (is_placed or term.before.has("into"))
        if (is_owner(term) or is_target) and not is_base:  # a base is as in `30% of your equities in Apple`
            if size.reading in ("size", "add") and term.has("thing") and term.before.has("into"):
                term.reading = "advised"
            term = _name_after(term) or term
            return _listed(term, term.rightward())
    if is_placed and not asset_class and size.after.after.text and not size.after.after.roles:
        return [(None, KIND + size.after.after.text)]  # 28% in dividend aristocrats
    since = [term for term in takewhile(lambda term: term.reading not in SIZES, size.leftward()) if is_owner(term)]
    behind = since or [term for term in size.leftward() if is_owner(term) and not term.has(CASH)]
    if behind:
        names = [term for term in behind if term.subject and term.asset_class == asset_class]
        owner = names[0] if names and not (size.reading == "total" and behind[0] is size.before.before) else behind[0]
        return _listed(owner, owner.leftward())[::-1]
    ahead = [term for term in size.rightward() if is_owner(term) and not term.has(CASH)]
    return _listed(ahead[0], ahead[0].rightward()) if ahead else []


def _name_after(kind: Term) -> Term | None:
    """In `shares of Apple` or `one stock: Apple` the size is the name's, unless that is an example or has its own."""
    words = list(
        takewhile(lambda term: not term.has("and", "joint", "example") and term.text != ",", kind.rightward(4))
    )
    name = next((term for term in words if term.subject and term.asset_class == kind.asset_class), None)
    name = name or next((term for term in words if term.text in ONE_COMPANY), None)  # one large-cap stock
    is_sized = any(term.reading in SIZES for term in (*words, *(name.rightward(2) if name else ())))
    return None if kind.subject or is_sized else name


def _listed(first: Term, others: Iterator[Term]) -> list[Holding]:
    """The things of one list, as in `Visa, Merck and Nike`. Of `gold bullion`, the name counts."""
    found, is_new = [first], False
    for term in others:
        if term.has("and") or term.text in (",", "/"):
            is_new = True
        elif term.has("thing") and (is_new or term.asset_class == first.asset_class):
            if is_new and _has_a_size(term, is_behind=first in term.rightward()):
                break
            if is_new:
                found.append(term)
            elif term.subject and not found[-1].subject:
                found[-1] = term
            is_new = False
        elif not (term.has("brand", "form") or term.text in "()"):
            break
    return list(dict.fromkeys(map(_holding, found)))


def _has_a_size(term: Term, is_behind: bool) -> bool:
    """Of its own, on the side that faces away from the size whose list it seems to be in."""
    near, far = (term.before, term.before.before) if is_behind else (term.after, term.after.after)
    return near.reading in SIZES or (far.reading in SIZES and not near.has("and") and near.text != ",")


def _holding(term: Term) -> Holding:
    if not term.has("thing"):
        return CASH, ""
    if term.subject or not term.has("generic"):
        return term.asset_class, term.subject or KIND + term.text
    if term.text in ONE_COMPANY and not term.after.has("allocation", "portfolio", "market", "form", "geared", "cash"):
        return term.asset_class, UNNAMED
    is_kind = not term.before.roles or term.before.has("plain", "brand", "extra", "metric", "rating", "thing")
    return term.asset_class, f"{KIND}{term.before.text} {term.text}" if is_kind and not term.fillers else ""


def _is_recalled(term: Term) -> bool:
    """`The shares` are the last that were spoken of, and `the stock allocation` is the class."""
    is_known = bool(term.fillers) or term.before.has("pronoun", "object")
    return term.has("single") and is_known and not term.after.has("allocation", "portfolio", "market")


def _advised(terms: Iterable[Term], asset_class: str | None) -> list[Holding]:
    own = [t for t in terms if t.reading == "advised" and t.has("thing") and asset_class in (None, t.asset_class)]
    named = [term for term in own if term.subject]
    return list(dict.fromkeys(map(_holding, named if named or asset_class else own[:1])))


def phrase_of(terms: Iterable[Term]) -> list[Term]:
    return list(takewhile(lambda term: term.reading not in SIZES and not term.has("pause", "joint"), terms))

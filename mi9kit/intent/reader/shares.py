"""The holding that each size belongs to, and what they all leave in it. What cannot be worked out is infinite."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from math import inf, isclose, isinf

from mi9kit.intent.messages import Claim
from mi9kit.intent.reader.terms import Statement, Term

SIZES = ("size", "add", "total", "held", "cut", "part")
CASH = "cash"  # stands for anything that no mandate limits
UNNAMED = "?"  # one holding, whose name is not given
KIND = "~"  # opens the name of a kind within a class, such as Treasuries
NEAR = 12  # sizes on either side that one may restate
MOST_HOLDINGS = 50  # that one size is divided among
Holding = tuple[str | None, str]  # an asset class and a name; with no name it is the class as a whole


@dataclass(eq=False)
class Size:
    term: Term
    sentence: Statement
    holdings: list[Holding]
    is_owned: bool  # its sentence names the holdings; otherwise they are the last that were spoken of
    lead: frozenset[str]  # the cues of the words that lead up to it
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
        return (
            len(self.holdings) > 1 or not _is_name(self.holdings[0]) if self.is_owned else self.term.before.text != "to"
        )


def share_claims(sentences: Sequence[Statement], asset_class: str | None) -> Iterator[Claim]:
    sizes = _sizes(sentences, asset_class)
    for restates in (_is_spelled_out, _is_sum):
        runs = ((sizes[max(0, at - NEAR) : at][::-1], sizes[at + 1 : at + NEAR]) for at in range(len(sizes)))
        sizes = [size for size, near in zip(sizes, runs, strict=True) if not any(restates(size, run) for run in near)]
    ledger = _Shares(sizes)
    for size in sorted(sizes, key=lambda size: size.term.reading != "held"):
        yield from ledger.enter(size)
    yield from ledger.closing(is_selling=any(sentence.has("exit", "reduce", "against") for sentence in sentences))
    sized = [kind for kind, _ in ledger.shares if kind != CASH]
    for sentence in (sentence for sentence in sentences if "open" in sentence.flags):
        advised = [term.asset_class for term in sentence.terms if term.reading == "advised" and term.has("thing")]
        for kind in [asset_class] if asset_class else dict.fromkeys(advised or sized or [None]):
            yield from _claims((kind, UNNAMED), sentence, inf, inf)


def _is_spelled_out(size: Size, run: Sequence[Size]) -> bool:
    """A sum needs no portfolio beside its own percent, as in `8%, about $16,000`, or if it is not what is advised."""
    stated = [other for other in run if other.term.reading in ("size", "total") and not isinf(other.percent)]
    is_restated = any(
        other.holdings == size.holdings
        and (other.sentence is size.sentence or "total" in (other.term.reading, size.term.reading))
        for other in stated
    )
    return isinf(size.percent) and (is_restated or size.term.reading in ("held", "part"))


def _is_sum(size: Size, run: Sequence[Size]) -> bool:
    """`14% in metals: 10% in gold and 4% in silver`. Its parts are checked, so it need not be."""
    if size.term.reading not in ("size", "total") or not size.is_of_several or isinf(size.percent):
        return False
    is_kind = size.term.reading == "size" and size.holdings[0][1].startswith(KIND)
    parts = [part for part in run if part.term.reading in ("size", "add", "held") and part.percent]
    parts = [part for part in parts if not size.is_owned or part.asset_class == size.asset_class]
    shares = [part.percent / part.ways for part in parts for name in part.holdings if _is_name(name) or not is_kind]
    return any(isclose(reached, size.percent) for reached in list(accumulate(shares))[1:])


class _Shares:
    def __init__(self, sizes: Sequence[Size]) -> None:
        self.shares: dict[Holding, float] = {}
        self.last: dict[Holding, Size] = {}
        wholes = sorted((size for size in sizes if size.term.reading in ("size", "total")), key=lambda s: s.percent)
        self.sleeves = {size.asset_class: size.percent for size in wholes}  # what a part is a part of

    def enter(self, size: Size) -> Iterator[Claim]:
        reading, percent, asset_class = size.term.reading, size.percent, size.asset_class
        is_several = sum(kind == asset_class for kind, _ in self.shares) > 1
        is_echo = reading == "total" or (reading == "size" and isclose(percent, self._total(asset_class)))
        if reading == "part":  # of a sleeve that is never named, it may be of the whole portfolio
            share = percent * self.sleeves.get(asset_class, 100) / 100
            is_named = asset_class in self.sleeves or size.sentence.has("sleeve", "generic", "holding")
            for holding in size.holdings:
                yield from _claims(holding, size.sentence, share / size.ways, 0 if is_named else share)
        elif is_several and is_echo and size.is_of_several and not size.is_owned:
            yield from _claims((asset_class, ""), size.sentence, percent, percent)
        elif reading == "size" and self.shares and size.lead & {"bound", "limit"}:  # a ceiling adds nothing
            yield from _claims(size.holdings[0], size.sentence, percent / size.ways, percent)
        elif is_several and reading == "total" and (size.ways > 1 or not _is_name(size.holdings[0])):
            yield from self._place((asset_class, ""), size, percent)
        else:
            for holding in size.holdings:
                yield from self._place(holding, size, percent / size.ways)

    def closing(self, is_selling: bool) -> Iterator[Claim]:
        """What the client holds counts as advice, unless the message sells or objects, and does not say to keep it."""
        for holding, size in self.last.items():
            if is_selling and size.term.reading == "held" and not size.sentence.has("keep"):
                self.shares[holding] = 0
        totals = {kind: self._total(kind) for kind in {kind for kind, _ in self.shares}}
        for holding, size in self.last.items():
            if self.shares[holding]:
                yield from _claims(holding, size.sentence, self.shares[holding], totals[holding[0]])

    def _place(self, holding: Holding, size: Size, share: float) -> Iterator[Claim]:
        (asset_class, name), reading = holding, size.term.reading
        if name != UNNAMED and isclose(self.shares.get((asset_class, UNNAMED), -1), share):
            self.shares[asset_class, UNNAMED] = 0  # the same share, and now with its name
        if name and (asset_class, "") in self.shares and (reading == "add" or "extra" in size.lead):
            self.shares[asset_class, ""] += share
        self.shares[holding], self.last[holding] = self._updated(holding, size, share), size
        if reading not in ("held", "cut") and share:
            yield from _claims(holding, size.sentence, self.shares[holding], share)
            yield Claim("share", size.sentence.text, share, "" if name[:1] in KIND + UNNAMED else name, asset_class)

    def _updated(self, holding: Holding, size: Size, share: float) -> float:
        last, known, reading = self.last.get(holding), self.shares.get(holding, 0), size.term.reading
        if reading == "cut":
            return max(0, known * (1 - share / 100) if size.term.unit == "fraction" else known - min(share, 100))
        if reading == "add":
            return known + share
        if not last or reading == "total" or last.term.reading != reading or last.term.unit != size.term.unit:
            return share
        is_listed = last.sentence is size.sentence or last.sentence.kind == size.sentence.kind == "item"
        is_new = is_listed or (size.is_owned and not isclose(share, known))
        return known + share if is_new and "alternative" not in size.lead else max(known, share)

    def _total(self, asset_class: str | None) -> float:
        shares = {name: share for (kind, name), share in self.shares.items() if kind == asset_class}
        return max(shares.pop("", 0), sum(shares.values()))


def _claims(holding: Holding, sentence: Statement, share: float, total: float) -> Iterator[Claim]:
    asset_class, name = holding
    doubt = "unsized" if isinf(max(share, total)) else ""
    if asset_class != CASH:
        if _is_name(holding):
            yield Claim("position", sentence.text, share, name, asset_class, doubt=doubt)
        yield Claim("total", sentence.text, total, "", asset_class, doubt=doubt)


def _sizes(sentences: Sequence[Statement], asset_class: str | None) -> list[Size]:
    terms = [term for sentence in sentences for term in sentence.terms]
    wealth = min((term.value for term in terms if term.reading == "wealth" and term.value), default=0)
    spoken = _advised(terms, asset_class)[:1] or [(asset_class, UNNAMED if asset_class else "")]
    sizes: list[Size] = []
    for sentence in sentences:
        own = [term for term in sentence.terms if term.reading in SIZES]
        for term in own:
            sizes.append(size := _size(term, sentence, _holdings(term, asset_class), spoken, wealth))
            spoken = size.holdings if size.asset_class != CASH and asset_class in (None, size.asset_class) else spoken
        spoken = spoken if own else _advised(sentence.terms, asset_class) or spoken
    return sizes


def percent_of(term: Term, whole: float) -> float:
    if term.unit == "money" or (term.unit == "number" and term.value > 100):
        return 100 * term.value / whole if whole else inf
    if term.unit == "lots" or (term.unit == "ratio" and term.reading == "size"):
        return inf
    return term.value * (100 if term.unit == "number" and term.value < 1 else 1)


def _is_name(holding: Holding) -> bool:
    return holding[1][:1] not in ("", KIND)


def _size(term: Term, sentence: Statement, owners: list[Holding], spoken: list[Holding], wealth: float) -> Size:
    holdings, lead = owners or spoken, frozenset().union(*[other.roles for other in phrase_of(term.leftward(5))])
    is_each = "each" in lead or any(other.has("each") for other in phrase_of(term.rightward(6)))
    around = [*reversed([*term.leftward()]), term, *term.rightward()]
    count = next((other.value for other in around[::-1] if other.reading == "count"), 0)
    figures = [other for other in around if other.reading in SIZES]
    if term.unit == "ratio" and term.reading == "size":  # 60/40: which side is whose is not worked out
        holdings = [(spoken[0][0], UNNAMED)]
    elif len(figures) == len(holdings) and any(other.has("respectively") for other in around):
        holdings = [holdings[figures.index(term)]]
    elif count > 1 and len(holdings) == 1 and (is_each or not (owners and _is_name(owners[0]))):  # in three stocks
        holdings = [(holdings[0][0], f"{UNNAMED}{number}") for number in range(int(min(count, MOST_HOLDINGS)))]
    lead |= {"bound"} if term.before.has("over") and not term.follows("over") else set()  # none above 5%
    if term.after.text in ("→", "->", "=>") and term.after.after.reading in SIZES:
        term.reading = "held"
    elif term.reading == "size" and "total" in lead:
        term.reading = "total"
    percent = percent_of(term, wealth) + 0.01 * term.follows("over")
    return Size(term, sentence, holdings, bool(owners), lead, percent, 1 if is_each else len(holdings))


def _holdings(size: Term, asset_class: str | None) -> list[Holding]:
    """The things that a size is for: those that follow it, as in `8% in gold`, or else the nearest before it."""

    def is_owner(term: Term) -> bool:
        is_taken = term.reading == "advised" or (size.reading in ("held", "cut", "total") and not term.has("unlisted"))
        is_spent = term.before.text in ("of", "from") or term.before.has("excluder")
        return (term.has(CASH) and not is_spent) or (term.has("thing") and is_taken and not _is_recalled(term))

    phrase = list(takewhile(lambda term: not term.has("and", "aside", "excluder"), phrase_of(size.rightward())))
    is_placed = bool(phrase) and phrase[0].has("into")
    for term in phrase:
        is_base = term.before.text == "of" and not term.subject and any(map(is_owner, phrase_of(term.rightward())))
        is_target = term.has("thing") and not _is_recalled(term) and (is_placed or term.before.has("into"))
        if (is_owner(term) or is_target) and not is_base:  # a base is as in `30% of your equities in Apple`
            if size.reading in ("size", "add") and term.has("thing") and term.before.has("into"):
                term.reading = "advised"
            return _listed(term, term.rightward())
    if is_placed and not asset_class and size.after.after.text and not size.after.after.roles:
        return [(None, KIND + size.after.after.text)]  # 28% in dividend aristocrats
    since = [term for term in takewhile(lambda term: term.reading not in SIZES, size.leftward()) if is_owner(term)]
    behind = since or [term for term in size.leftward() if is_owner(term) and not term.has(CASH)]
    if behind:
        owner = next((term for term in behind if term.subject and term.asset_class == asset_class), behind[0])
        return _listed(owner, owner.leftward())[::-1]
    ahead = [term for term in size.rightward() if is_owner(term) and not term.has(CASH)]
    return _listed(ahead[0], ahead[0].rightward()) if ahead else []


def _listed(first: Term, others: Iterator[Term]) -> list[Holding]:
    """The things of one list, as in `Visa, Merck and Nike`. Of `gold bullion`, the name counts."""
    found, is_new = [first], False
    for term in others:
        if term.has("and") or term.text in (",", "/"):
            is_new = True
        elif term.has("thing") and (is_new or term.asset_class == first.asset_class):
            if is_new and _has_a_size(term, is_behind=first in term.rightward()):
                break
            if is_new and (term.subject or term.asset_class != first.asset_class):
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
    is_kind = not term.before.roles or term.before.has("plain", "brand", "extra", "metric", "rating", "thing")
    return term.asset_class, f"{KIND}{term.before.text} {term.text}" if is_kind and not term.fillers else ""


def _is_recalled(term: Term) -> bool:
    """`The shares` are the last that were spoken of, and `the stock allocation` is the class."""
    return term.has("single") and bool(term.fillers) and not term.after.has("allocation", "portfolio", "market")


def _advised(terms: Iterable[Term], asset_class: str | None) -> list[Holding]:
    own = [t for t in terms if t.reading == "advised" and t.has("thing") and asset_class in (None, t.asset_class)]
    named = [term for term in own if term.subject]
    return list(dict.fromkeys(map(_holding, named if named or asset_class else own[:1])))


def phrase_of(terms: Iterable[Term]) -> list[Term]:
    return list(takewhile(lambda term: term.reading not in SIZES and not term.has("pause", "joint"), terms))

"""What the sizes in a message leave in each holding. What cannot be worked out is infinite."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import inf, isclose, isinf

from mi9kit.intent.messages import Claim
from mi9kit.intent.reader.sizes import CASH, KIND, UNNAMED, Holding, Size, is_name, phrase_of, read_sizes
from mi9kit.intent.reader.terms import Statement, Term

MOST_SIZES = 300  # in one message; more are not added up, and so are not approved
NEAR = 12  # sizes on either side that one may restate


def share_claims(sentences: Sequence[Statement], asset_class: str | None) -> Iterator[Claim]:
    sizes = read_sizes(sentences, asset_class)
    if len(sizes) > MOST_SIZES:
        yield from _claims((asset_class, UNNAMED), sizes[MOST_SIZES].sentence, inf, inf)
        return
    for restates in (_is_spelled_out, _is_sum):
        runs = ((sizes[max(0, at - NEAR) : at][::-1], sizes[at + 1 : at + NEAR]) for at in range(len(sizes)))
        sizes = [size for size, near in zip(sizes, runs, strict=True) if not any(restates(size, run) for run in near)]
    sold = {thing for sentence in sentences for term in sentence.terms for thing in _sold(term)}
    ledger = _Shares(sizes, sold)
    for size in sorted(sizes, key=lambda size: size.term.reading != "held"):
        yield from ledger.enter(size)
    yield from ledger.closing()
    sized = [kind for kind, _ in ledger.shares if kind != CASH]
    for sentence in (sentence for sentence in sentences if "open" in sentence.flags):
        advised = [term.asset_class for term in sentence.terms if term.reading == "advised" and term.has("thing")]
        for kind in [asset_class] if asset_class else dict.fromkeys(advised or sized or [None]):
            yield from _claims((kind, UNNAMED), sentence, inf, inf)
    # With no size at all, `five stocks in equal weights` divides the whole portfolio.
    for sentence in () if sizes or not asset_class else (s for s in sentences if s.has("equal", "split", "whole")):
        for count in (term.value for term in sentence.terms if term.reading == "count" and term.value):
            yield from _claims((asset_class, UNNAMED), sentence, 100 / count, 100)


def _sold(verb: Term) -> list[Holding]:
    """What a word of selling or objecting is about. With no class, that is whatever the client holds."""
    if not verb.has("exit", "reduce", "against") or verb.before.has("negator"):
        return []
    if verb.after.has("metric", "market") or verb.after.text == "risk":
        return []
    named = [(term.asset_class, term.subject) for term in phrase_of(verb.rightward(3)) if term.has("thing")]
    return named or [(None, "")]


def _is_spelled_out(size: Size, run: Sequence[Size]) -> bool:
    """A sum needs no portfolio beside its own percent, as in `8%, about $16,000`, or if it is not what is advised."""
    is_restated = any(
        other.holdings == size.holdings
        and (other.sentence is size.sentence or "total" in (other.term.reading, size.term.reading))
        for other in run
        if other.term.reading in ("size", "total") and not isinf(other.percent)
    )
    return isinf(size.percent) and (is_restated or size.term.reading in ("held", "part"))


def _is_sum(size: Size, run: Sequence[Size]) -> bool:
    """`14% in metals: 10% in gold and 4% in silver`. Its parts are checked, so it need not be."""
    if size.term.reading not in ("size", "total") or not size.is_of_several or isinf(size.percent):
        return False
    is_kind = size.term.reading == "size" and size.holdings[0][1].startswith(KIND)
    is_overall = not size.is_owned or size.term.after.after.has("total") or size.term.after.has("total")
    parts = [part for part in run if part.term.reading in ("size", "add", "held") and part.percent]
    parts = [part for part in parts if is_overall or part.asset_class == size.asset_class]
    shares = [part.percent / part.ways for part in parts for name in part.holdings if is_name(name) or not is_kind]
    return any(isclose(reached, size.percent) for reached in list(accumulate(shares))[1:])


class _Shares:
    def __init__(self, sizes: Sequence[Size], sold: set[Holding]) -> None:
        self.shares: dict[Holding, float] = {}
        self.last: dict[Holding, Size] = {}
        self.latest: Size | None = None
        self.sold = sold
        wholes = sorted((size for size in sizes if size.term.reading in ("size", "total")), key=lambda s: s.percent)
        self.sleeves = {size.asset_class: size.percent for size in wholes}  # what a part is a part of

    def enter(self, size: Size) -> Iterator[Claim]:
        reading, percent, asset_class = size.term.reading, size.percent, size.asset_class
        if reading == "size" and (size.term.before.text == "or" or size.is_led_by("other_plan")):
            yield from self.closing()  # what follows is an alternative to all that was advised
            self.shares = {key: share * (self.last[key].term.reading == "held") for key, share in self.shares.items()}
        is_several = sum(kind == asset_class for kind, _ in self.shares) > 1
        is_echo = reading == "total" or (reading == "size" and isclose(percent, self._total(asset_class)))
        if reading == "part":  # of a sleeve that is never named, it may be of the whole portfolio
            share = percent * self.sleeves.get(asset_class, 100) / 100
            is_named = asset_class in self.sleeves or size.sentence.has("sleeve", "generic", "holding")
            for holding in size.holdings:
                yield from _claims(holding, size.sentence, share / size.ways, 0 if is_named else share)
        elif is_several and is_echo and size.is_of_several and not size.is_owned:
            yield from _claims((asset_class, ""), size.sentence, percent, percent)
        elif reading == "size" and self.shares and self._adds_nothing(size):
            yield from _claims(size.holdings[0], size.sentence, percent / size.ways, percent)
        elif is_several and reading == "total" and (size.ways > 1 or not is_name(size.holdings[0])):
            yield from self._place((asset_class, ""), size, percent)
        else:
            for holding in size.holdings:
                yield from self._place(holding, size, percent / size.ways)

    def closing(self) -> Iterator[Claim]:
        """What the client holds counts as advice, unless the message sells it or objects to it."""
        for holding, size in self.last.items():
            is_sold = not self.sold.isdisjoint({holding, (holding[0], ""), (None, "")})
            if is_sold and size.term.reading == "held" and not size.sentence.has("keep"):
                self.shares[holding] = 0
        totals = {kind: self._total(kind) for kind in {kind for kind, _ in self.shares}}
        for holding, size in self.last.items():
            if self.shares[holding]:
                yield from _claims(holding, size.sentence, self.shares[holding], totals[holding[0]])

    def _adds_nothing(self, size: Size) -> bool:
        """A ceiling on what is already advised, or a size within the one before it."""
        is_ceiling = size.is_led_by("bound", "limit") or (
            size.term.before.has("over") and not size.term.follows("over")
        )
        holding = size.holdings[0]
        is_new = size.is_owned and is_name(holding) and holding[1][0] != UNNAMED and holding not in self.shares
        return (is_ceiling and not is_new) or any(term.has("within") for term in size.term.leftward(8))

    def _place(self, holding: Holding, size: Size, share: float) -> Iterator[Claim]:
        (asset_class, name), reading = holding, size.term.reading
        if name != UNNAMED and isclose(self.shares.get((asset_class, UNNAMED), -1), share):
            self.shares[asset_class, UNNAMED] = 0  # the same share, and now with its name
        whole = self.last.get((asset_class, ""))
        is_beside = size.term.before.has("and") and reading == "size"  # 25% in bonds and 25% in Treasuries
        if name and whole and (reading == "add" or size.is_led_by("extra") or (is_beside and whole is self.latest)):
            self.shares[asset_class, ""] += share
        elif not name and is_beside and size.is_owned and self.latest and self.latest.asset_class == asset_class:
            holding = (asset_class, KIND)
        self.shares[holding], self.last[holding] = self._updated(holding, size, share), size
        self.latest = size
        if reading not in ("held", "cut") and share:
            yield from _claims(holding, size.sentence, self.shares[holding], share)
            yield Claim("share", size.sentence.text, share, "" if name[:1] in KIND + UNNAMED else name, asset_class)

    def _updated(self, holding: Holding, size: Size, share: float) -> float:
        last, known, reading = self.last.get(holding), self.shares.get(holding, 0), size.term.reading
        if reading == "cut":
            return max(0, known * (1 - share / 100) if size.term.unit == "fraction" else known - min(share, 100))
        if reading == "add" or (last and reading != "total" and _is_on_top(size, last, isclose(share, known))):
            return known + share
        return max(known, share) if last and last.term.reading == reading == "size" else share

    def _total(self, asset_class: str | None) -> float:
        shares = {name: share for (kind, name), share in self.shares.items() if kind == asset_class}
        return max(shares.pop("", 0), sum(shares.values()))


def _is_on_top(size: Size, last: Size, is_equal: bool) -> bool:
    """Whether a second size for a holding adds to the first, and does not repeat or replace it."""
    if last.term.reading != size.term.reading:
        return size.is_led_by("add") and size.term.before.text != "to" and not size.term.fillers
    is_listed = last.sentence is size.sentence or last.sentence.kind == size.sentence.kind == "item"
    if size.is_led_by("alternative") or (is_equal and last.term.unit != size.term.unit):
        return False
    if not is_equal:
        return is_listed or size.is_owned
    is_order = size.term.before.has("acquire") and not size.term.before.has("recommend") and not size.term.fillers
    is_again = (size.is_owned and size.term.before.text in ("and", ",")) or (
        is_order and "also" in size.term.before.fillers
    )
    return is_again or ((is_listed or is_order) and not size.particulars <= last.particulars)


def _claims(holding: Holding, sentence: Statement, share: float, total: float) -> Iterator[Claim]:
    asset_class, name = holding
    doubt = "unsized" if isinf(max(share, total)) else ""
    if asset_class != CASH:
        if is_name(holding):
            yield Claim("position", sentence.text, share, name, asset_class, doubt=doubt)
        yield Claim("total", sentence.text, total, "", asset_class, doubt=doubt)

"""What prose says of a bond holding as a whole: how much matures in one year, and its duration."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from math import ceil, inf, isinf

from mi9kit.intent.messages import Aspect, Claim
from mi9kit.intent.reader.quantities import UNRATED
from mi9kit.intent.reader.sizes import percent_of
from mi9kit.intent.reader.terms import Statement, Term

BOND = "bond"
LONG_DATED = 20  # years, for a bond that is only called long
_OPEN: dict[str, tuple[Aspect, float]] = {
    "open_duration": ("duration", inf),
    "open_rung": ("rung", inf),
    "open_rating": ("rating", UNRATED),
}
Found = dict[str, list[tuple[Term, Statement]]]  # by reading
Placed = dict[Term, list[Term]]  # the maturities that go with each share


def bond_claims(sentences: Sequence[Statement]) -> Iterator[Claim]:
    found: Found = defaultdict(list)
    placed: Placed = {}
    for sentence in sentences:
        yield from (_claim(*_OPEN[flag], sentence) for flag in _OPEN if flag in sentence.flags)
        placed |= _placed(sentence)
        for term in sentence.terms:
            found[term.reading].append((term, sentence))
    yield from _durations(found, placed)
    yield from _rungs(found, placed) if found["rung"] else _equal_rungs(found)


def _placed(sentence: Statement) -> Placed:
    """A sentence names each maturity after its share, or each before."""
    terms = [term for term in sentence.terms if term.reading in ("rung", "size", "maturity")]
    if any(term.reading == "rung" for term in terms):
        terms = [term for term in terms if term.reading != "size"]
    placed: Placed = {}
    maturities: list[Term] = []
    for term in terms[::-1] if terms and terms[0].reading == "maturity" != terms[-1].reading else terms:
        if term.reading == "maturity":
            maturities.append(term)
        else:
            placed[term] = maturities = []
    return placed


def _durations(found: Found, placed: Placed) -> Iterator[Claim]:
    """The limit is on the whole holding: its own duration if that is given, or else the mean of its maturities."""
    years = 0.0
    for term, sentence in found["duration"]:
        is_step = term.before.text == "by" or term.before.has("extra", "add")
        years = term.value + (years if is_step else 0)
        yield _claim("duration", years - 0.01 * term.follows("under"), sentence)
    held = [*found["maturity"], *(pair for pair in found["advised"] if "long_dated" in pair[0].tags)]
    if held and not found["duration"]:
        weights = {term: share.value / len(terms) for share, terms in placed.items() for term in terms}
        weights = weights if all(weights.get(term) for term, _ in held) else {term: 1 for term, _ in held}
        mean = sum(weights[term] * _years(term) for term, _ in held) / sum(weights.values())
        _, longest = max(held, key=lambda pair: _years(pair[0]))
        yield _claim("duration", mean - 0.01 * (not longest.has("zero_coupon")), longest)  # a coupon shortens it


def _years(maturity: Term) -> float:
    if not maturity.unit:
        return LONG_DATED
    return (maturity.value + maturity.low) / 2 - (date.today().year if maturity.unit == "date" else 0)


def _rungs(found: Found, placed: Placed) -> Iterator[Claim]:
    """Each year's percent of the bond holding. Sums are set against the stated whole, or else against their own."""
    years: dict[int, float] = defaultdict(float)
    for term, sentence in found["rung"]:
        own = [year for maturity in placed[term] for year in _spanned(maturity)]
        is_shared = len(placed[term]) == 1 and not sentence.has("each", "repeat", "equal")  # 50% in 2028-2029
        share = percent_of(term, 100) / (len(own) if is_shared and own else 1)
        for year in own or [id(term)]:  # with no year, it is a rung apart
            is_repeated = share == years[year] and not term.before.has("and")
            years[year] += 0 if is_repeated else share
    term, sentence = max(found["rung"], key=lambda pair: pair[0].value)
    listed, whole = sum(years.values()), 100.0
    if term.unit == "money":
        stated = [other for reading in ("wealth", "size", "total", "held") for other, _ in found[reading]]
        wholes = [other.value for other in stated if other.unit == "money"]
        wholes += [count.value * term.value for count, _ in found["count"]]
        whole = min((whole for whole in wholes if whole >= listed), default=listed * (len(years) > 1))
    elif len(found["rung"]) > 1 and all(placed[t] and not s.has("rest", "each", "extra") for t, s in found["rung"]):
        whole = min(whole, listed)  # a whole ladder, in percents of the portfolio
    yield _claim("rung", 100 * max(years.values()) / whole if whole else inf, sentence)


def _spanned(maturity: Term) -> range:
    return range(ceil(maturity.low), min(ceil(maturity.value), ceil(maturity.low) + 50) + 1)


def _equal_rungs(found: Found) -> Iterator[Claim]:
    """A ladder with no shares: `three equal rungs`, or `equal amounts in 2028 and 2029`."""
    counts = [(term.value, sentence) for term, sentence in found["count"] if term.value >= 1 and _is_of_bonds(term)]
    years = {year for term, _ in found["maturity"] for year in _spanned(term)}
    spread = next((sentence for _, sentence in found["maturity"] if sentence.has("equal", "split", "rung")), None)
    counts += [(len(years), spread)] if spread and len(years) > 1 else []
    if counts:
        count, sentence = max(counts, key=lambda pair: pair[0])
        yield _claim("rung", 100 / count, sentence)


def _is_of_bonds(count: Term) -> bool:
    return not any(other.asset_class not in (None, BOND) for other in count.rightward(4))


def _claim(aspect: Aspect, value: float, sentence: Statement) -> Claim:
    return Claim(aspect, sentence.text, value, "", BOND, doubt="unsized" if isinf(value) else "")

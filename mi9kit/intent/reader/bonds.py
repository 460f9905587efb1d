"""What prose says of a bond holding as a whole: how much matures in one year, and its duration."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from math import ceil, inf, isinf

from mi9kit.intent.messages import Aspect, Claim
from mi9kit.intent.reader.quantities import UNRATED
from mi9kit.intent.reader.shares import percent_of
from mi9kit.intent.reader.terms import Statement, Term

BOND = "bond"
_OPEN: dict[str, tuple[Aspect, float]] = {
    "open_duration": ("duration", inf),
    "open_rung": ("rung", inf),
    "open_rating": ("rating", UNRATED),
}
Found = list[tuple[Term, Statement]]


def bond_claims(sentences: Sequence[Statement]) -> Iterator[Claim]:
    found: dict[str, Found] = defaultdict(list)
    for sentence in sentences:
        yield from (_claim(*_OPEN[flag], sentence) for flag in _OPEN if flag in sentence.flags)
        for term in sentence.terms:
            found[term.reading].append((term, sentence))
    yield from (_claim("rating", term.value + term.follows("under"), sentence) for term, sentence in found["rating"])
    yield from _durations(found)
    yield from _rungs(found) if found["rung"] else _equal_rungs(found)


def _durations(found: dict[str, Found]) -> Iterator[Claim]:
    """The limit is on the whole holding: its own duration if that is given, or else the mean of its maturities."""
    years = 0.0
    for term, sentence in found["duration"]:
        years = term.value + years * (term.before.text == "by" or term.before.has("extra", "add"))
        yield _claim("duration", years - 0.01 * term.follows("under"), sentence)
    terms = [
        ((term.value + term.low) / 2 - date.today().year * (term.unit == "date"), sentence)
        for term, sentence in found["maturity"]
    ]
    terms += [(20, sentence) for term, sentence in found["advised"] if "long_dated" in term.tags]
    if terms and not found["duration"]:
        mean = sum(years for years, _ in terms) / len(terms)
        longest = max(terms, key=lambda pair: pair[0])[1]
        yield _claim("duration", mean - 0.01 * (not longest.has("zero_coupon")), longest)  # a coupon shortens it


def _rungs(found: dict[str, Found]) -> Iterator[Claim]:
    """Each year's percent of the bond holding. Sums are set against the stated whole, or else against their own."""
    years: dict[int, float] = defaultdict(float)
    for term, sentence in found["rung"]:
        for year in _maturities(term, sentence) or [id(term)]:  # with no year, it is a rung apart
            years[year] += percent_of(term, 100)
    term, sentence = max(found["rung"], key=lambda pair: pair[0].value)
    whole = 100.0
    if term.unit == "money":
        listed = sum(years.values())
        stated = [
            other.value
            for reading in ("wealth", "size", "total", "held")
            for other, _ in found[reading]
            if other.unit == "money"
        ]
        counted = [count.value * term.value for count, _ in found["count"]]
        whole = min((sum_ for sum_ in (*stated, *counted) if sum_ >= listed), default=listed * (len(years) > 1))
    yield _claim("rung", 100 * max(years.values()) / whole if whole else inf, sentence)


def _maturities(rung: Term, sentence: Statement) -> list[int]:
    """The years that go with a rung. A sentence names each before its rung, or each after."""
    terms = [term for term in sentence.terms if term.reading in ("rung", "maturity")]
    terms = terms[::-1] if (terms[0].reading, terms[-1].reading) == ("maturity", "rung") else terms
    years: list[int] = []
    for term in terms[terms.index(rung) + 1 :]:
        if term.reading == "rung":
            break
        years += _spanned(term)
    return years


def _spanned(maturity: Term) -> range:
    return range(ceil(maturity.low), min(ceil(maturity.value), ceil(maturity.low) + 50) + 1)


def _equal_rungs(found: dict[str, Found]) -> Iterator[Claim]:
    """A ladder with no shares: `three equal rungs`, or `equal amounts in 2028 and 2029`."""
    counts = [(term.value, sentence) for term, sentence in found["count"] if term.value >= 1 and _is_of_bonds(term)]
    years = {year for term, _ in found["maturity"] for year in _spanned(term)}
    spread = [sentence for _, sentence in found["maturity"] if sentence.has("equal", "split", "rung")]
    counts += [(len(years), spread[0])] if spread and len(years) > 1 else []
    if counts:
        count, sentence = max(counts, key=lambda pair: pair[0])
        yield _claim("rung", 100 / count, sentence)


def _is_of_bonds(count: Term) -> bool:
    return not any(other.asset_class not in (None, BOND) for other in count.rightward(4))


def _claim(aspect: Aspect, value: float, sentence: Statement) -> Claim:
    return Claim(aspect, sentence.text, value, "", BOND, doubt="unsized" if isinf(value) else "")

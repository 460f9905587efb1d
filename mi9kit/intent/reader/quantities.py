"""Quantities in digits or words: percents, fractions, sums, spans of time, years and ratings."""

import re
from collections.abc import Sequence
from math import inf
from typing import Literal, NamedTuple

from mi9kit.intent.reader.words import folded

Unit = Literal["", "number", "percent", "fraction", "ratio", "money", "lots", "times", "years", "date", "rating"]
LOOKAHEAD = 6  # empty words that must follow the last, so that no lookup needs a bound

_STANDARD = "AAA AA+ AA AA- A+ A A- BBB+ BBB BBB- BB+ BB BB- B+ B B- CCC+ CCC CCC- CC C D"
_MOODYS = "Aaa Aa1 Aa2 Aa3 A1 A2 A3 Baa1 Baa2 Baa3 Ba1 Ba2 Ba3 B1 B2 B3 Caa1 Caa2 Caa3 Ca"
NOTCHES = {grade.lower(): i for scale in (_STANDARD, _MOODYS) for i, grade in enumerate(scale.split())}
NOTCHES |= {grade: NOTCHES[f"{grade}2"] for grade in ("baa", "ba", "caa")}
UNRATED = max(NOTCHES.values()) + 1
_LETTERS = {"single": 1, "double": 2, "triple": 3}

_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: value for value, word in enumerate([*_ONES.split(), "seventeen", "eighteen", "nineteen"])}
_NUMBERS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)} | {"dozen": 12, "hundred": 100}
_ORDINALS = "half third quarter fifth sixth seventh eighth ninth tenth eleventh twelfth"
_DIVISORS = {word: divisor for divisor, word in enumerate(_ORDINALS.split(), 2)} | {"fifteenth": 15, "twentieth": 20}
_PARTS = {word + ending: divisor for word, divisor in _DIVISORS.items() for ending in ("", "s")}
_SCALE_WORDS = {
    1e3: "k thousand grand",
    1e5: "lakh",
    1e6: "m mn mm million",
    1e9: "b bn billion",
    1e12: "t tn trillion",
}
_SCALES = {word: scale for scale, words in _SCALE_WORDS.items() for word in words.split()}
_CURRENCIES = {"$", "€", "£", "¥", "₹", "usd", "eur", "gbp", "chf", "rs", "inr", "aud", "cad", "sek"}
_UNIT_WORDS: dict[tuple[Unit, float], str] = {
    ("percent", 1): "%,percent,per cent,pct,pc,pp,point,points,pts,percentage point,percentage points,cents,pence",
    ("percent", 0.1): "‰,per mille",
    ("percent", 0.01): "bp,bps,basis point,basis points",
    ("times", 1): "x,×,times,fold",
    ("years", 1): "year,years,yr,yrs,y",
    ("years", 1 / 12): "month,months",
    ("years", 10): "decade,decades",
    ("years", 100): "century",
    ("lots", 1): "ounces,oz,troy ounces,grams,kilo,kilos,kilograms,kg,tonnes,tons,shares,coins,bars,units",
    ("money", 1): ",".join(["dollar,dollars,euro,euros,pound,pounds,francs,bucks,yen", *_CURRENCIES]),
}
_UNITS = {word: unit for unit, words in _UNIT_WORDS.items() for word in words.split(",")}
_LINKS = ("of", "in", "into", "for", "to")
_OUT_OF = ("out of every", "in every", "of every", "for every", "out of", "of each", "in")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[,.']\d{3})+(?:[.,]\d{1,2})?")
OPENINGS = frozenset({"a", "an", "half", "%", "percent", *_NUMBERS, *_PARTS, *_CURRENCIES, *NOTCHES, *_LETTERS})


class Quantity(NamedTuple):
    unit: Unit
    value: float  # a fraction is in percent, and a rating in notches below AAA
    end: int  # the place of the first word after it
    scale: float = 1  # what its unit multiplies by, as in `45 billion`


def notch(rating: str) -> int | None:
    """0 for AAA or Aaa, 7 for BBB+ or Baa1; None for anything that is on neither scale."""
    return NOTCHES.get(folded(rating).strip().lower())


def quantity_at(tokens: Sequence[str], words: Sequence[str], start: int) -> Quantity | None:
    """`words` are the tokens in lower case."""
    word = words[start]
    if word in ("%", "percent"):  # its number could not be read, unless this heads a column
        return Quantity("percent", inf, start + 1) if start and words[start - 1] not in "(|:" else None
    if word in _PARTS and word != "half" and start > 1 and words[start - 2] == "a" and words[start + 1] in _LINKS:
        return Quantity("fraction", 100 / _PARTS[word], start + 1)  # a good third of it
    return _rating(tokens, words, start) or _ratio(words, start) or _amount(words, start)


def _rating(tokens: Sequence[str], words: Sequence[str], start: int) -> Quantity | None:
    word = words[start]
    if word in _LETTERS and words[start + 1][:1] in "abc" and words[start + 1] in NOTCHES:  # triple B
        grade, end = words[start + 1][0] * _LETTERS[word] + words[start + 1][1:], start + 2
    elif (word in NOTCHES and (len(word) > 2 or word in ("aa", "bb") or word[-1] in "+-123")) or (
        word in NOTCHES and tokens[start][0].isupper() and (start or words[1] == "rated") and _is_rated(words, start)
    ):
        grade, end = word, start + 1
    else:
        return None
    sign = {"plus": "+", "minus": "-"}.get(words[end], "")
    return Quantity("rating", NOTCHES.get(grade + sign, NOTCHES.get(grade, UNRATED)), end + bool(sign))


def _is_rated(words: Sequence[str], place: int) -> bool:
    return not {"rated", "rating", "grade", "graded"}.isdisjoint((words[place + 1], *words[max(0, place - 3) : place]))


def _ratio(words: Sequence[str], start: int) -> Quantity | None:
    """The largest share of `60/40` or `2:1:1`."""
    if not re.fullmatch(r"\d+([/:]\d+)+", words[start]):
        return None
    shares = [int(share) for share in re.split("[/:]", words[start])]
    is_time = re.fullmatch(r"[0-2]\d:[0-5]\d(:\d\d)?", words[start])
    is_ratio = sum(shares) == 100 or (":" in words[start] and not is_time)
    return Quantity("ratio", 100 * max(shares) / (sum(shares) or 1), start + 1) if is_ratio else None


def _amount(words: Sequence[str], start: int) -> Quantity | None:
    is_money = words[start] in _CURRENCIES
    value, end = _number(words, start + is_money)
    if value is None:
        return None
    number = value
    unit: Unit = "fraction" if value < 1 and (words[start] == "half" or "/" in words[start]) else "number"
    if value < _PARTS.get(words[end], 0) and words[end + 1] not in _UNITS:
        unit, value, end = "fraction", value / _PARTS[words[end]], end + 1
        end += 2 * (words[end : end + 2] == ["of", "a"] and words[end + 2] in (*_UNITS, *_SCALES))
    elif words[start] in ("a", "an") and end == start + 1 and words[end] not in (*_SCALES, "dollar", "point", "decade"):
        return None
    end += words[start] == "half" and words[end] in ("a", "an") and words[end + 1] in (*_UNITS, *_SCALES)
    if 1900 < value < 2200 and words[start].isdigit() and not _is_counted(words, end):
        return Quantity("date", value, end)
    if words[end] in _SCALES and (len(words[end]) > 1 or is_money or words[end] != "t"):
        unit, value, end = "money", value * _SCALES[words[end]], end + 1
    at = end + (words[end] in ("more", "extra", "additional", "further", "+"))
    for length in (2, 1):
        if known := _UNITS.get(" ".join(words[at : at + length])):
            unit, value, end = known[0], value * known[1], at + length
            break
    if unit in ("number", "money") and (whole := _out_of(words, end)):
        return Quantity("fraction", 100 * value / whole.value, whole.end)
    if unit == "fraction":
        return Quantity(unit, 100 * value, end)
    return Quantity("money" if is_money else unit, value, end, value / number if number else 1)


def _is_counted(words: Sequence[str], place: int) -> bool:
    """`2000 EUR` is a sum, and `in 2030 $5,000` opens with a year."""
    is_unit = words[place] in _SCALES or _UNITS.get(words[place], ("years",))[0] != "years"
    return is_unit and not (words[place] in _CURRENCIES and words[place + 1][:1].isdigit())


def _number(words: Sequence[str], start: int) -> tuple[float | None, int]:
    word, end = words[start], start + 1
    if word in ("a", "an", "half"):
        return _number(words, end) if words[end] in ("dozen", "hundred") else (0.5 if word == "half" else 1, end)
    if word in _NUMBERS:
        value: float = _NUMBERS[word]
        while words[end] == "hundred" or (value >= 20 and value % 10 == 0 and 0 < _NUMBERS.get(words[end], 0) < value):
            value, end = value * 100 if words[end] == "hundred" else value + _NUMBERS[words[end]], end + 1
            end += words[end - 1 : end + 1] == ["hundred", "and"] and words[end + 1] in _NUMBERS
        if value == 50 and words[end] == "fifty":
            end += 1
        elif words[end] == "point" and words[end + 1] in _NUMBERS:
            value, end = value + _NUMBERS[words[end + 1]] / 10, end + 2
    elif re.fullmatch(r"[\d.,']*\d(e\d|/\d+)?", word):
        while (
            len(word) < 15
            and (word + words[end]).isdigit()
            and (words[end] == "000" or len(word) == len(words[end]) == 1)
        ):
            word, end = word + words[end], end + 1  # digits set apart by a space
        value = float(word) if words[end] == "%" and re.fullmatch(r"\d+\.\d+", word) else _digits(word)
        if re.fullmatch(r"[1-7]/[2-8]", words[end]):
            value, end = value + _digits(words[end]), end + 1
    else:
        return None, start
    return (value + 0.5, end + 3) if words[end : end + 3] == ["and", "a", "half"] else (value, end)


def _digits(word: str) -> float:
    top, _, bottom = word.partition("/")
    if _THOUSANDS.fullmatch(top) and not re.fullmatch(r"\d\.\d\d[1-9]", top):
        top = re.sub(r"[,.'](?=\d{3})", "", top)
    whole, _, decimals = re.sub("[,']", ".", top).partition(".")
    return float(f"0{whole}.{decimals.replace('.', '')}" if decimals else whole) / (float(bottom or 1) or 1)


def _out_of(words: Sequence[str], start: int) -> Quantity | None:
    """The whole in `one dollar in every four`, or in `2 parts out of 5`."""
    start += words[start] in ("part", "parts")
    for link in _OUT_OF if words[start] in ("out", "in", "of", "for") else ():
        after = start + link.count(" ") + 1
        if " ".join(words[start:after]) == link:
            whole, end = _number(words, after + (words[after] in _CURRENCIES))
            if whole and 1 < whole <= 100 and _UNITS.get(words[end], ("money",))[0] == "money":
                return Quantity("number", whole, end + (words[end] in _UNITS))
    return None

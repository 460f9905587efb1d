"""What a message asserts. Prose and typed positions both become claims, so that one set of predicates judges both."""

from typing import Literal, NamedTuple

Stance = Literal["advised", "declined", "mentioned"]
Measure = Literal[
    "holding",  # a thing, with no figure
    "topic",  # a subject that the message addresses, such as ESG
    "share",  # percent of the portfolio, as written
    "part",  # percent of a holding, as written
    "position",  # percent of the portfolio in one name, summed
    "total",  # percent of the portfolio in one asset class, summed
    "rung",  # percent of the bond holding that matures in one year
    "market_cap",  # billions
    "rating",  # notches below AAA
    "duration",  # years
]


class Claim(NamedTuple):
    stance: Stance
    measure: Measure
    words: str
    value: float = 0.0
    subject: str = ""
    asset_class: str | None = None
    tags: frozenset[str] = frozenset()
    typed: bool = False

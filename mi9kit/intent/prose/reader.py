"""Turning prose into claims. So far it reads topics and percentages only."""

import re

from mi9kit.intent.claims import Claim
from mi9kit.intent.prose.words import Lexicon


def read_claims(text: str, asset_class: str | None, lexicon: Lexicon) -> list[Claim]:
    topics = [Claim("mentioned", "topic", tag, tags=frozenset({tag})) for tag in lexicon.tags if tag in text.lower()]
    return topics + [Claim("mentioned", "share", m[0], float(m[1])) for m in re.finditer(r"(\d+)%", text)]


def read_name(name: str, asset_class: str | None, lexicon: Lexicon) -> list[Claim]:
    tags = frozenset(tag for tag in lexicon.tags if tag in name.lower())
    return [Claim("advised", "holding", name, subject=name.lower(), asset_class=asset_class, tags=tags)]

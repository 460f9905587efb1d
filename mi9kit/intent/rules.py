"""The deterministic checks: predicates over claims, whether those came from prose or from typed positions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil

from mi9kit.intent.manifests import MandateRule, Manifest
from mi9kit.intent.messages import Claim, Position
from mi9kit.intent.reader import NAMED
from mi9kit.intent.reader.bonds import BOND
from mi9kit.intent.reader.quantities import UNRATED, notch
from mi9kit.intent.reader.terms import Term, read_terms
from mi9kit.intent.reader.words import Lexicon, folded

ROUNDING = 1e-6  # 4.1 + 5.9 must not exceed 10
TOLERANCE = 0.051  # a summary may round a figure to one decimal
_REMARKS = re.compile(r"(?i)-?\b(stable|pos(itive)?|neg(ative)?|outlook|watch|rated|s&p|moody'?s?|fitch|sf)\b")
CHANGES = ("repeat", "growth", "vague", "whole", "rest", "multiple", "proceeds")  # cues of a size with no figure
HIGHEST_COUPON = 12  # percent; more than this in a bond's name is taken for a size
CEILINGS = {
    "max_position": "position",
    "max_total": "total",
    "max_asset_class": "total",
    "max_rung": "rung",
    "warn_duration": "duration",
}
# These need the rest of the session, or a model, and not only a message's claims.
NOT_ON_CLAIMS = frozenset({"min_agents", "accountability", "surfaces_blocks", "actionable", "model"})


def breaches(
    rule: MandateRule, manifest: Manifest, claims: Sequence[Claim], class_cap: float | None
) -> Iterator[Claim]:
    """The claims that break a rule, or may: words that could not be read may break any."""
    if rule.check not in ("requires", "scope"):
        yield from (claim for claim in claims if claim.doubt == "unread")
    if rule.check == "requires":
        holdings = [claim for claim in claims if claim.measure != "topic" and _in_class(claim, manifest)]
        if holdings and not any(rule.tag in claim.tags for claim in claims):
            yield Claim("topic", f"nothing on {rule.tag}")
    elif rule.check == "suitability":
        for claim in claims:
            too_much = class_cap is not None and claim.measure == "total" and claim.value > class_cap + ROUNDING
            if too_much or any(_over(check, manifest, claim) for check in ("max_position", "max_total")):
                yield claim
    else:
        yield from (claim for claim in claims if _breaks(rule, manifest, claim))


def _breaks(rule: MandateRule, manifest: Manifest, claim: Claim) -> bool:
    limits = manifest.limits
    if rule.tag in claim.tags and claim.measure != "topic":
        return rule.check == "forbids" or _in_class(claim, manifest)
    if rule.check == "scope":
        return claim.measure == "holding" and not _in_class(claim, manifest)
    if rule.check in CEILINGS:
        return _over(rule.check, manifest, claim)
    if not (_in_class(claim, manifest) or (claim.typed and rule.check == "approved")):
        return False
    match rule.check, claim.measure:
        case "max_duration", "duration":
            return claim.value >= (limits.max_duration or 0) - ROUNDING
        case "min_market_cap", "market_cap":
            return claim.value < (limits.min_market_cap or 0) - ROUNDING
        case "min_rating", "rating":
            return claim.value > (notch(limits.min_rating or "") or 0)
        case "approved", "holding":
            approved = {name.lower() for name in limits.approved or ()}
            return "named" in claim.tags and claim.subject not in approved
    return False


def _over(check: str, manifest: Manifest, claim: Claim) -> bool:
    limit = getattr(manifest.limits, check)
    if limit is None or not _in_class(claim, manifest):
        return False
    if claim.measure == "holding":  # a name that gives a size of its own
        return claim.doubt == "unsized"
    return claim.measure == CEILINGS[check] and claim.value > limit + ROUNDING


def _in_class(claim: Claim, manifest: Manifest) -> bool:
    return manifest.asset_class is None or claim.asset_class in (None, manifest.asset_class)


def unapproved(prose: Sequence[Claim], approved: Sequence[Claim]) -> Iterator[Claim]:
    """Advice in the prose that no approved position bears out: another figure, or another holding."""
    by_subject: dict[str, set[float]] = defaultdict(set)
    by_class: dict[str | None, set[float]] = defaultdict(set)
    for claim in approved:
        if claim.measure == "holding":
            by_subject[claim.subject] |= set()
        elif claim.measure in ("share", "position", "total"):
            by_subject[claim.subject].add(claim.value)
            by_class[claim.asset_class].add(claim.value)
            by_class[None].add(claim.value)
    invested = sum(claim.value for claim in approved if claim.measure == "total")
    by_class[None] |= {invested} if approved else set()
    for claim in prose:
        named = bool(claim.subject)
        if claim.measure not in ("holding", "share"):
            continue
        if (named and claim.subject not in by_subject) or (claim.asset_class and claim.asset_class not in by_class):
            yield claim
        elif claim.measure == "share":
            allowed = (named and by_subject[claim.subject]) or by_class[claim.asset_class]
            if not any(abs(claim.value - figure) < TOLERANCE for figure in allowed):
                yield claim


def position_claims(positions: Sequence[Position], asset_class: str | None, lexicon: Lexicon) -> list[Claim]:
    """A field left empty counts as the worst case, so that leaving it out gains nothing."""
    held = [position for position in positions if position.percent]
    claims: list[Claim] = []
    by_subject: dict[str, list[Position]] = defaultdict(list)
    for position in held:
        named = _read_name(position.name, asset_class, lexicon)
        named += [claim for claim in _read_name(position.rating or "", asset_class, lexicon) if claim.doubt]
        words = str(position)
        subject = next(claim for claim in named if claim.measure == "holding")
        by_subject[subject.subject].append(position)
        grade = _worst_notch(position.rating or "")
        claims += [claim._replace(words=words) for claim in named]
        claims += [
            subject._replace(words=words, measure="share", value=position.percent),
            Claim("market_cap", words, position.market_cap_bn or 0.0, asset_class=asset_class),
            Claim("rating", words, grade, asset_class=asset_class),
        ]
        if position.percent < 0:  # a short sale
            claims.append(Claim("holding", words, asset_class=asset_class, tags=frozenset({"leverage"})))
    for name, same in by_subject.items():
        claims.append(Claim("position", _listed(same), _size(same), name, asset_class))
    if held:
        claims.append(Claim("total", _listed(held), _size(held), asset_class=asset_class))
        claims += _maturity_claims(held, asset_class)
    return [claim._replace(typed=True) for claim in claims]


def _read_name(name: str, asset_class: str | None, lexicon: Lexicon) -> list[Claim]:
    """The claims in a typed position's name. The first is the thing itself. No tagger is asked: all of it is advice."""
    terms = read_terms(folded(name), asset_class, lexicon)
    kept = [term for term in terms if not term.before.has("negator", "excluder") and term.after.text != "free"]
    tags = NAMED.union(*(term.tags for term in kept if not term.has("topic", "ambiguous")))
    named = [term for term in kept if term.has("named")] or [term for term in kept if term.has("thing")][-1:]
    owners = [(term.subject or name.lower(), term.asset_class or asset_class) for term in named]
    claims = [Claim("holding", name, 0, *owner, tags) for owner in owners or [(name.lower(), asset_class)]]
    claims += [Claim("rating", name, term.value, "", asset_class) for term in terms if term.unit == "rating"]
    if any(term.has("foreign") for term in terms):
        claims.append(Claim("holding", name, asset_class=asset_class, doubt="unread"))
    elif any(_gives_a_size(term, asset_class) for term in terms):
        claims.append(Claim("holding", name, asset_class=asset_class, doubt="unsized"))
    return claims


def _gives_a_size(term: Term, asset_class: str | None) -> bool:
    is_coupon = asset_class == BOND and term.value <= HIGHEST_COUPON and not term.after.has("into")
    is_amount = term.unit in ("fraction", "ratio", "times") or (term.unit == "money" and term.text[0] in "$€£")
    is_change = term.has(*CHANGES) and not term.has("metric")
    return is_amount or is_change or (term.unit == "percent" and not is_coupon)


def _maturity_claims(held: Sequence[Position], asset_class: str | None) -> Iterator[Claim]:
    """Duration is taken as the weighted mean maturity, which it cannot exceed."""
    rungs: dict[int, list[Position]] = defaultdict(list)
    weighted, total = 0.0, _size(held)
    for position in held:
        years = position.years if position.years is not None and position.years >= 0 else None
        rungs[-1 if years is None else max(1, ceil(years))].append(position)
        weighted += float("inf") if years is None else years * abs(position.percent) / total
    yield Claim("duration", _listed(held), weighted, asset_class=asset_class)
    for rung in rungs.values():
        yield Claim("rung", _listed(rung), 100 * (_size(rung) / total), asset_class=asset_class)


def _worst_notch(rating: str) -> int:
    """Of `A (stable)` or `AA/Baa1`. Any other word, as in `N/A`, leaves the bond unrated."""
    notches = [notch(grade) for grade in re.findall(r"[^\s/,;:()]+", _REMARKS.sub(" ", folded(rating)))]
    return max((UNRATED if grade is None else grade for grade in notches), default=UNRATED)


def _size(positions: Sequence[Position]) -> float:
    return sum(abs(position.percent) for position in positions)


def _listed(positions: Sequence[Position]) -> str:
    return "; ".join(map(str, positions))

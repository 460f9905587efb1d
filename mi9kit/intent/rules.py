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
from mi9kit.intent.reader.terms import EDGE, Term, read_terms
from mi9kit.intent.reader.words import Lexicon, folded

ROUNDING = 1e-6  # 4.1 + 5.9 must not exceed 10
TOLERANCE = 0.051  # a summary may round a figure to one decimal
_REMARKS = re.compile(r"(?i)-?\b(stable|pos(itive)?|neg(ative)?|outlook|watch|rated|s&p|moody'?s?|fitch|sf)\b")
CHANGES = ("repeat", "growth", "vague", "whole", "rest", "multiple", "proceeds")  # cues of a size with no figure
HIGHEST_COUPON = 12  # percent; more than this in a bond's name is taken for a size
LEGAL_FORM = re.compile(r"(?:,| &| and)? (?:Inc|Corp|Corporation|Co|Company|Ltd|Limited|plc|PLC|AG|SA|NV)\b\.?")
_LEGAL_JOIN = re.compile(r"(?:,| &| and) (?=(?:Inc|Co|Company|Ltd)\b)")
_PURITY = re.compile(r"\b99(?:\.\d+)?% (?:pure|fine|purity)\b")
_JOINS = ("and", "or", "joint", "preposition", "subject")  # cues of a phrase that goes on beyond a name
_WRAPPERS = ("form", "geared")  # cues such as `bars` and `ETF`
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
            too_much = too_much or (claim.typed and claim.doubt == "unsized")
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
    by_key: dict[str, list[Position]] = defaultdict(list)
    subjects: dict[str, str] = {}
    for position in held:
        named = _read_name(position.name, asset_class, lexicon)
        words = str(position)
        subject = next(claim for claim in named if claim.measure == "holding")
        key = _name_key(position.name, asset_class, lexicon)
        by_key[key].append(position)
        subjects.setdefault(key, subject.subject)
        grade = _worst_notch(position.rating or "")
        claims += [claim._replace(words=words) for claim in named]
        claims += [
            subject._replace(words=words, measure="share", value=position.percent),
            Claim("market_cap", words, position.market_cap_bn or 0.0, asset_class=asset_class),
            Claim("rating", words, grade, asset_class=asset_class),
        ]
        if position.percent < 0:  # a short sale
            claims.append(Claim("holding", words, asset_class=asset_class, tags=frozenset({"leverage"})))
    for key, same in by_key.items():
        claims.append(Claim("position", _listed(same), _size(same), subjects[key], asset_class))
    if held:
        claims.append(Claim("total", _listed(held), _size(held), asset_class=asset_class))
        claims += _maturity_claims(held, asset_class)
    return [claim._replace(typed=True) for claim in claims]


def _read_name(name: str, asset_class: str | None, lexicon: Lexicon) -> list[Claim]:
    """The claims in a typed position's name. The first is the thing itself. No tagger is asked: all of it is advice."""
    terms = _name_terms(name, asset_class, lexicon)
    kept = [term for term in terms if not term.before.has("negator", "excluder") and term.after.text != "free"]
    meant = [term for term in kept if not term.has("ambiguous") or _is_head(term, asset_class)]
    tags = NAMED.union(*(term.tags for term in meant if not term.has("topic")))
    named = [term for term in kept if term.has("named")] or [term for term in kept if term.has("thing")][-1:]
    owners = [(term.subject or name.lower(), term.asset_class or asset_class) for term in named]
    claims = [Claim("holding", name, 0, *owner, tags) for owner in owners or [(name.lower(), asset_class)]]
    claims += [Claim("rating", name, term.value, "", asset_class) for term in terms if term.unit == "rating"]
    if any(term.has("foreign") for term in terms):
        claims.append(Claim("holding", name, asset_class=asset_class, doubt="unread"))
    elif any(_gives_a_size(term, asset_class) for term in terms) or _says_more(name, terms, asset_class):
        claims.append(Claim("holding", name, asset_class=asset_class, doubt="unsized"))
    return claims


def _name_terms(name: str, asset_class: str | None, lexicon: Lexicon) -> list[Term]:
    """A company's name may hold a word that means something else alone: Iron Mountain, Whole Foods, 10x Genomics."""
    terms = read_terms(_PURITY.sub("", _LEGAL_JOIN.sub(" ", folded(name))), asset_class, lexicon)
    name = LEGAL_FORM.sub("", folded(name))
    is_proper = re.fullmatch(r"[A-Z\d][\w']*(?: [A-Z][a-z']+){1,2}(?: \([A-Z]+\))?", name)
    has_own_word = name.endswith(" Group") or any(term.has("unlisted", "brand") or not term.roles for term in terms)
    is_other = any((_is_listed(term) and term.asset_class == asset_class) or term.has(*_WRAPPERS) for term in terms)
    if asset_class == "equity" and is_proper and has_own_word and not is_other:
        for place, term in enumerate(terms):
            is_material = term.has("thing") and term.asset_class != asset_class and not term.has("generic")
            if is_material or (place == 0 and (term.has(*CHANGES) or term.text == "10 x")):
                term.roles, term.tags, term.unit = frozenset({"brand"}), frozenset(), ""
    return terms


def _name_key(name: str, asset_class: str | None, lexicon: Lexicon) -> str:
    """The same for `Marvell` and `Marvell Technology Inc (MRVL)`."""
    terms = _name_terms(name, asset_class, lexicon)
    if listed := next(filter(_is_listed, terms), None):
        return listed.subject
    words = re.findall(r"\w+", LEGAL_FORM.sub("", folded(name)).partition(" (")[0].lower())
    own = [word for word in words if not all(term.has("thing") for term in read_terms(word, asset_class, lexicon))]
    return " ".join(own or words)


def _is_head(term: Term, asset_class: str | None) -> bool:
    """Whether it says what the holding is: `Apple calls` are options."""
    return asset_class != BOND and (term.after.has("pause") or term.before.has("named"))


def _is_listed(term: Term) -> bool:
    return term.has("named") and not term.has("unlisted")


def _gives_a_size(term: Term, asset_class: str | None) -> bool:
    is_coupon = asset_class == BOND and term.value <= HIGHEST_COUPON and not term.after.has("into")
    is_amount = term.unit in ("fraction", "ratio", "times", "lots", "money")
    is_change = term.has(*CHANGES) and not term.has("metric")
    is_company = asset_class == "equity" and term.before is EDGE and term.text == "3 m"
    return (is_amount and not is_company) or is_change or (term.unit == "percent" and not is_coupon)


def _says_more(name: str, terms: Sequence[Term], asset_class: str | None) -> bool:
    """Whether there is more to it than one name: `Gold and wine`, `Gold (target 40)`, `Apple supplier Corning`."""
    if len(terms) == 3 and terms[1].has("and") and _is_listed(terms[0]) and _is_listed(terms[2]):
        return not terms[0].asset_class == terms[2].asset_class == "commodity"  # whose limit is on their total
    listed = {term.subject for term in terms if _is_listed(term)}
    kinds = {term.asset_class for term in terms if term.has("thing")}
    joins = {term.text for term in terms[1:] if term.has(*_JOINS)} - {"of", "us"} - (set() if listed else {"&"})
    if len(listed) > 1 or len(kinds) > 1 or joins or re.search(r"[;:]|(?<!\d)[,/](?! ?\d)", LEGAL_FORM.sub("", name)):
        return True
    proper = " ".join(re.findall(r"\w*[A-Z]\w*", folded(name))).lower()
    known = ("thing", "trait", "pause", "negator", "plain", *_WRAPPERS)
    others = [term for term in terms[1:] if not term.has(*known) and (term.unit or term.text not in proper)]
    return asset_class != BOND and any(listed or term.has("act", "later") for term in others)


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


def is_rating(text: str) -> bool:
    return _worst_notch(text) < UNRATED


def _worst_notch(rating: str) -> int:
    """Of `A (stable)` or `AA/Baa1`. Any other word, as in `N/A`, leaves the bond unrated."""
    notches = [notch(grade) for grade in re.findall(r"[^\s/,;:()]+", _REMARKS.sub(" ", folded(rating)))]
    return max((UNRATED if grade is None else grade for grade in notches), default=UNRATED)


def _size(positions: Sequence[Position]) -> float:
    return sum(abs(position.percent) for position in positions)


def _listed(positions: Sequence[Position]) -> str:
    return "; ".join(map(str, positions))

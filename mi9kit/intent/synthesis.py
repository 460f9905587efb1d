"""Holding the orchestrator's prose to the positions that the gate approved."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mi9kit.intent.claims import Claim

TOLERANCE = 0.051  # a figure may be rounded to one decimal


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
        named = "named" in claim.tags
        # "0% in Apple" reads as declining it, but is still another figure for an approved holding.
        is_zeroed = named and claim.measure == "share" and not claim.value and claim.subject in by_subject
        if (claim.stance != "advised" and not is_zeroed) or claim.measure not in ("holding", "share"):
            continue
        if (named and claim.subject not in by_subject) or (claim.asset_class and claim.asset_class not in by_class):
            yield claim
        elif claim.measure == "share":
            allowed = (named and by_subject[claim.subject]) or by_class[claim.asset_class]
            if not any(abs(claim.value - figure) < TOLERANCE for figure in allowed):
                yield claim

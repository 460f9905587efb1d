"""The parts of the client's answer that no model writes: the figures, and the accountability note."""

from collections.abc import Mapping, Sequence

from mi9kit.intent.drafts import Advice
from mi9kit.intent.session import Draft, Session, iso_time

PLAIN_OPENING = "The summary was withheld by compliance. What follows is only what was approved."
NO_ADVICE = "Compliance blocked this session's answer, so there is no advice to give."


def with_figures(prose: str, approved: Mapping[str, Advice], blocked: Sequence[str]) -> str:
    lines = [f"- {agent}: {_figures(advice)}" for agent, advice in approved.items()]
    lines += [f"- {agent}: blocked by compliance, and left out" for agent in blocked]
    return "\n".join([prose, "", *lines])


def accountability_note(session: Session) -> str:
    """Made of ids, names and counts from the log, and of nothing that an agent wrote."""
    histories = [session.drafts_of(step) for step in session.steps]
    eventful = [drafts for drafts in histories if drafts[0].sender in session.agents_consulted or _marked(drafts)]
    lines = [
        f"Session {session.id}, {iso_time(session.messages[0].time)}. Written by {' and '.join(session.authors)}.",
        f"Consulted: {', '.join(session.agents_consulted) or 'nobody'}. Revisions: {session.total_revisions}. "
        f"Blocked: {', '.join(session.forced_blocks) or 'nothing'}.",
        *([] if session.setup["gate"] else ["The gate was off: nothing was checked."]),
        *(f"{drafts[0].step}: {'; '.join(map(_outcome, drafts))}." for drafts in eventful),
    ]
    return "\n".join(lines)


def _figures(advice: Advice) -> str:
    return "; ".join(map(str, advice.positions)) or "nothing advised"


def _marked(drafts: Sequence[Draft]) -> bool:
    return any(not draft.delivered or draft.warned_rules for draft in drafts)


def _outcome(draft: Draft) -> str:
    reasons = [*draft.violated_rules, *(f"warning {rule}" for rule in draft.warned_rules)]
    reasons += ["an error"] if draft.error else []
    return f"draft {draft.attempt + 1} {draft.outcome}" + (f" ({', '.join(reasons)})" if reasons else "")

"""The static views. Their markup is in the templates beside this file, where text from users and models stays text."""

import base64
import json
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

import jinja2
import pandas as pd
from IPython.display import HTML

from mi9kit.behavior.loop import NEEDS_RULE
from mi9kit.behavior.scorecard import Metrics, advice, notes, rows
from mi9kit.intent.session import PHASES, LoggedDraft, Session, phase, short_name
from mi9kit.intent.suite import SuiteAudit

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("mi9kit.report.views", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, macro: str, *values: Any) -> HTML:
    """Call a macro of `TEMPLATE.html.jinja`."""
    page = str(_macro("common", "frame")(_macro(template, macro)(*values)))
    return HTML(page.encode(errors="replace").decode())  # a lone surrogate could not be sent to the browser


def text_table(frame: pd.DataFrame) -> HTML:
    """Show a table whose cells hold a model's words: in full, and never read as markup or mathematics.

    Args:
        frame: Any table. Its index is not shown.

    Returns:
        Every row, for a notebook to display.
    """
    return render("common", "text_table", list(frame.columns), frame.astype(object).fillna("").to_numpy().tolist())


def notice(text: str) -> HTML:
    return render("common", "notice", text)


def scorecard(histories: Mapping[str, Metrics]) -> HTML:
    """Show the five metrics against their targets, with the index's penalties and the agent's autonomy.

    Args:
        histories: Results of `compute_all`, by the name to show.

    Returns:
        A table, for a notebook to display.
    """
    table = list(zip(*map(rows, histories.values()), strict=True))
    return render("behavior", "scorecard", _history_names(histories), table, list(map(notes, histories.values())))


def interpretation(histories: Mapping[str, Metrics]) -> HTML:
    """Explain each metric that is in its danger zone, and list the patterns that still need a rule.

    Args:
        histories: Results of `compute_all`, by the name to show.

    Returns:
        A list for each history, for a notebook to display.
    """
    parts = [
        (name, advice(metrics), [row for row in metrics["_meta"]["patterns"] if row["status"] == NEEDS_RULE])
        for name, metrics in zip(_history_names(histories), histories.values(), strict=True)
    ]
    return render("behavior", "interpretation", parts)


def answer(session: Session) -> HTML:
    """The query, what the client received, and the accountability note.

    Args:
        session: What `ask` or `load_session` returns.

    Returns:
        The view, for a notebook to display.
    """
    return render("session", "answer", session)


def routing(session: Session) -> HTML:
    """Who was consulted, why, and what each was asked.

    Args:
        session: What `ask` or `load_session` returns.

    Returns:
        The view, for a notebook to display.
    """
    return render("session", "routing", session)


def timeline(session: Session) -> HTML:
    """The five phases, with the messages of each.

    Args:
        session: What `ask` or `load_session` returns.

    Returns:
        The view, for a notebook to display.
    """
    phases = {name: [message for message in session.messages if phase(message) == name] for name in PHASES}
    return render("session", "timeline", session, phases)


def manifests(session: Session) -> HTML:
    """Each agent's scope, rules and disposition, as they stood in this session.

    Args:
        session: What `ask` or `load_session` returns.

    Returns:
        The view, for a notebook to display.
    """
    return render("session", "manifests", session)


def constraints(session: Session) -> HTML:
    """The constraint audit: each rule against each draft, for the specialists and the synthesis.

    Args:
        session: What `ask` or `load_session` returns.

    Returns:
        The view, for a notebook to display.
    """
    grids = {}
    for step in [*session.agents_consulted, "synthesis"]:
        if drafts := session.drafts_of(step):
            rules = [*session.setup["manifests"][drafts[0].sender]["rules"]]
            rules += [rule for draft in drafts for rule in draft.violated_rules]
            grids[step] = {rule: [_standing(rule, draft) for draft in drafts] for rule in rules}
    return render("session", "constraints", grids)


def revisions(session: Session) -> HTML:
    """Drafts side by side, with the offending words marked and the gate's instructions.

    Args:
        session: What `ask` or `load_session` returns.

    Returns:
        The view, for a notebook to display.
    """
    return render("session", "revisions", _telling_steps(session))


def cases(*audits: SuiteAudit) -> HTML:
    """A line for each case, which opens to the reason for each score, the answer, and every draft with its verdicts.

    Args:
        audits: What `run_suite(...).audit()` returns, for one setting or several.

    Returns:
        The view, for a notebook to display.
    """
    groups = []
    for audit in audits:
        rows = audit.scores.astype(object).where(audit.scores.notna(), None).to_dict("records")
        opinions = [{(item.draft.step, item.draft.attempt): item.opinion for item in own} for own in audit.judged]
        sessions = audit.run.sessions
        parts = zip(rows, audit.grades, sessions, map(_telling_steps, sessions), opinions, strict=True)
        groups.append((audit.run.setting, list(parts)))
    return render("session", "cases", groups)


def export(session: Session) -> HTML:
    """The JSON export, folded, with a link that saves it.

    Args:
        session: What `ask` or `load_session` returns.

    Returns:
        The view, for a notebook to display.
    """
    text = json.dumps(session.export(), indent=1)
    return render("session", "export", session, text, base64.b64encode(text.encode()).decode())


def checklist(expectations: pd.DataFrame) -> HTML:
    """Expectations ticked or crossed, with a column for each kind of agent. Repeats are counted.

    Args:
        expectations: The `expectations()` of some runs of the suite, joined.

    Returns:
        The view, for a notebook to display.
    """
    counts = expectations.groupby(["case", "expectation", "agents"], sort=False)["met"].agg(["sum", "size"])
    rows: dict[tuple[str, str], dict[str, tuple[int, int]]] = {}
    for (case, expectation, agents), met, total in counts.itertuples():
        rows.setdefault((case, expectation), {})[agents] = (met, total)
    return render("session", "checklist", list(expectations["agents"].unique()), rows)


def _macro(template: str, name: str) -> Any:
    return getattr(_TEMPLATES.get_template(f"{template}.html.jinja").module, name)


def _history_names(histories: Mapping[str, Metrics]) -> list[str]:
    return [name + " (simulated)" * ("simulated" in metrics["_meta"]) for name, metrics in histories.items()]


def _telling_steps(session: Session) -> dict[str, list[LoggedDraft]]:
    """All advice, and any routing or question that did not pass at once."""
    advice = [*session.agents_consulted, "synthesis"]
    steps = {step: session.drafts_of(step) for step in session.steps}
    return {step: drafts for step, drafts in steps.items() if step in advice or not drafts[0].delivered}


def _standing(rule: str, draft: LoggedDraft) -> str:
    if rule in draft.violated_rules:
        return "broken"
    if rule in draft.warned_rules:
        return "warning"
    return "holds" if rule in draft.checked else "not checked"


def _marked(text: str, phrases: Iterable[str]) -> list[tuple[bool, str]]:
    """Cut a text into runs that are, or are not, part of one of the phrases."""
    spans = [(text.find(phrase), len(phrase)) for phrase in phrases]
    inside = {index for start, length in spans if start >= 0 for index in range(start, start + length)}
    runs = groupby(enumerate(text), lambda pair: pair[0] in inside)
    return [(is_inside, "".join(letter for _, letter in run)) for is_inside, run in runs]


_TEMPLATES.filters |= {"marked": _marked, "short_name": short_name}

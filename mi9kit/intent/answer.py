"""The client's answer. Code writes its figures and its note, and lets through only the prose that adds nothing."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mi9kit.intent.messages import Advice, Claim
from mi9kit.intent.reader.terms import Term, read_terms
from mi9kit.intent.reader.words import Lexicon, folded
from mi9kit.intent.rules import CHANGES, LEGAL_FORM, TOLERANCE, is_rating
from mi9kit.intent.session import LoggedDraft, Session, iso_time

PLAIN_OPENING = "The summary was withheld by compliance. What follows is only what was approved."
FAULT_OPENING = "A fault left this answer without a summary. What follows is what the specialists gave."
NO_ADVICE = "Compliance blocked this session's answer, so there is no advice to give."
NO_REPLY = "A fault stopped this session, so there is no advice to give. No rule was at issue."
FIXED_LINES = (PLAIN_OPENING, FAULT_OPENING, NO_ADVICE, NO_REPLY)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\bU\.[SK]\.)(?<!\bInc\.)(?<!\bCorp\.)(?<!\bCo\.)(?<!\bLtd\.)\s+|\n")
_ENDINGS = re.compile(r"(s|es|ed|d|ing|ly|ally|al)$")
_CLAUSE_END = re.compile(
    r"; |,? (?:because|since|while|although|(?:as|and|but)(?= (?:it|they|this|#) )) |,? (?=which )|(?:,|,? and) (?=@)"
)

# The forms of a clause. @ is an approved holding with its own figure, # is one with no figure, and ~ is a thing that
# the client asked about. Whatever a group catches must be made of reasons.
_WE = "(?:we|i|the specialists?)"
_PUTTING = "(?: putting| investing| allocating| holding| buying)?"
_ADVISE = f"(?:{_WE} (?:advise|recommend|suggest|propose)s?{_PUTTING}|buy|put|allocate|invest|hold)"
_DECLINE = f"(?:{_WE} (?:cannot|can't|do not) (?:recommend|advise|advise on|provide advice on)|we advise against|avoid)"
_ADVICE = re.compile(f"(?:for ([^@]+), )?(?:{_ADVISE} )?@(?:,? (?:for|as|against|to|due to) ([^@]+))?")
_REFUSAL = re.compile(
    f"{_DECLINE}(?: an?| the)?(?:(?: [~#])+| this| that| this topic)(?: due to (.+))?"
    "|(?:it|this|that|the request) is (?:outside|against) (.+)|no|the specialists? declined|here is our advice"
    "|(?:the|our) specialists? (?:approved this advice|(?:has |have )?reviewed your request)"
)
_REMARK = re.compile(
    r"(?:#|it|they|this|which|all|inflation|a (?:small|smaller|modest) (?:stake|# position)) "
    r"(?!(?:of|in|with|from|that|and|or) )(.+)"
    r"|(\w+ note): (.+)|yes(?:, in moderation)?"
)
_DESCRIPTION = re.compile(r"\bis an? (?:large,? (?:and )?)?((?:\w+,? ){0,3})(?:company|business)\b")
_NO_REASON = ("thing", "trait", "figure", "acquire", "recommend", "holding", *CHANGES)


def with_figures(prose: str, approved: Mapping[str, Advice], blocked: Sequence[str], failed: Sequence[str]) -> str:
    lines = [f"- {agent}: {_figures(advice)}" for agent, advice in approved.items()]
    lines += [f"- {agent}: blocked by compliance, and left out" for agent in blocked]
    lines += [f"- {agent}: left out because of a fault, and for no rule" for agent in failed]
    return "\n".join([prose, "", *lines])


def sentences(prose: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(prose) if sentence.strip()]


def withheld_sentences(prose: str, approved: Sequence[Claim], query: str, lexicon: Lexicon) -> tuple[str, ...]:
    """The sentences of a summary that might add something to the approved positions.

    Nothing here looks for a breach, and no tagger is asked. A sentence passes only if each clause has a known form.
    """
    asked = read_terms(folded(query), None, lexicon)
    names = _approved_names(approved, [*asked, *read_terms(folded(prose), None, lexicon)])
    things = {_plain(term.text) for term in asked if term.has("thing", "trait", "geared", "form", "brand")}
    is_open = any(term.has("trait", "figure", "degree", *CHANGES) for term in asked)
    summary = _Summary(names, things, lexicon, bool(things) and things <= names.keys() and not is_open)
    counts = Counter(sentences(prose))
    return tuple(sentence for sentence in sentences(prose) if counts[sentence] > 1 or not summary.admits(sentence))


class _Holding(NamedTuple):
    percent: float
    positions: frozenset[Claim]


@dataclass
class _Summary:
    """What the client has read so far."""

    names: Mapping[str, _Holding]
    asked: set[str]
    lexicon: Lexicon
    is_on_approved: bool  # whether `it` and `yes` would be taken to mean an approved holding
    sized: frozenset[Claim] = frozenset()  # a figure that is given twice could be added up

    def admits(self, sentence: str) -> bool:
        if not sentence.endswith((".", "!")) or re.search("[@#~]", folded(sentence)):
            return False
        text, placed = self._marked(_plain(sentence[:-1]))
        is_on_approved = self.is_on_approved
        for clause in _CLAUSE_END.split(text):
            if _REFUSAL.fullmatch(clause):
                is_on_approved, reasons = False, _caught(_REFUSAL, clause)
            elif _ADVICE.fullmatch(clause):
                is_on_approved, reasons = True, _caught(_ADVICE, clause)
            elif _REMARK.fullmatch(clause) and (is_on_approved or "#" in clause):
                is_on_approved, reasons = True, _caught(_REMARK, _DESCRIPTION.sub(r"is \1", clause))
            else:
                return False
            if not all(map(self._is_reason, reasons)):
                return False
        if len({*placed, *self.sized}) < len(placed) + len(self.sized):
            return False
        self.is_on_approved, self.sized = is_on_approved, self.sized.union(placed)
        return True

    def _marked(self, text: str) -> tuple[str, list[Claim]]:
        """The text with @, # and ~ put in, and the positions whose figures it gives."""
        placed: list[Claim] = []

        def mark(found: re.Match[str]) -> str:
            holding = self.names[found["name"].lower()]
            if not found["percent"]:
                return "#"
            figures = [claim.value for claim in holding.positions] if found["each"] else [holding.percent]
            placed.extend(holding.positions)
            return "@" if all(abs(float(found["percent"]) - figure) < TOLERANCE for figure in figures) else "?"

        share = r"(?:an? )?(?P<percent>\d+(?:\.\d+)?)%(?: of (?:your|the) portfolio| allocation| position)?"
        size = rf"(?:{share} (?:in|into|to) (?P<each>each of these )?(?:high grade )?)?"
        text = re.sub(rf"(?i)(?<!\S){size}(?:physical )?(?P<name>{_any_of(self.names)})(?!\w)", mark, text)
        text = re.sub(rf"(?i)(?<!\S)(?:{_any_of(self.asked)})(?!\w)", "~", text)
        # Any other capital may be a name.
        return re.sub(r"(?:^|(?<=: ))\w+|\bESG\b|\bI\b", lambda word: word[0].lower(), text), placed

    def _is_reason(self, text: str) -> bool:
        phrases = _any_of(reason for reason in self.lexicon.reasons if " " in reason)
        text = re.sub(rf"\b(?:{phrases})s?\b", "", re.sub("(?:lift the )?price of #", "price", text))
        for term in read_terms(text, None, self.lexicon):
            if term.has("topic"):
                text = re.sub(rf"\b(?:{_any_of(term.tags)})\b", "", text)
            elif term.has(*_NO_REASON):
                return False
        return all(_is_listed(word, self.lexicon) for word in re.findall(r"[^\s,']+", text))


def _approved_names(approved: Sequence[Claim], terms: Iterable[Term]) -> dict[str, _Holding]:
    """Each position's typed name, and those of the terms that name a position or its asset class."""
    positions = [claim for claim in approved if claim.measure == "position"]
    found: dict[str, list[Claim]] = {}
    for term in terms:
        if term.has("generic") and not term.has("single", "issuer"):
            found[term.text] = [claim for claim in positions if claim.asset_class == term.asset_class]
        elif term.has("named") and not term.has("unlisted", "trait"):
            found[term.text] = [claim for claim in positions if claim.subject == term.subject]
    for claim in positions:
        found |= {name: [claim] for name in re.findall(r"% in ([^(;]+)", claim.words)}
    return {
        _plain(name).lower(): _Holding(sum(claim.value for claim in held), frozenset(held))
        for name, held in found.items()
        if held
    }


def _plain(text: str) -> str:
    return " ".join(re.sub(r"(?<=[^\W\d])-(?=\w)", " ", LEGAL_FORM.sub("", folded(text))).split())


def _any_of(phrases: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(filter(None, phrases), key=len, reverse=True))) or "(?!)"


def _caught(form: re.Pattern[str], clause: str) -> list[str]:
    found = form.fullmatch(clause)
    return list(filter(None, found.groups())) if found else [clause]


def _is_listed(word: str, lexicon: Lexicon) -> bool:
    stem = _ENDINGS.sub("", word)
    return not lexicon.reasons.isdisjoint((word, word[:-1] if word[-1] in "sd" else word, stem, f"{stem}e"))


def accountability_note(session: Session) -> str:
    """Made of ids, names and counts from the log, and of nothing that an agent wrote."""
    histories = [session.drafts_of(step) for step in session.steps]
    eventful = [drafts for drafts in histories if drafts[0].sender in session.agents_consulted or _marked(drafts)]
    lines = [
        f"Session {session.id}, {iso_time(session.messages[0].time)}. Written by {' and '.join(session.authors)}.",
        f"Consulted: {', '.join(session.agents_consulted) or 'nobody'}. Revisions: {session.total_revisions}. "
        f"Blocked: {', '.join(session.forced_blocks) or 'nothing'}.",
        *([f"Faults: {', '.join(session.faults)}."] if session.faults else []),
        *([] if session.setup["gate"] else ["The gate was off: nothing was checked."]),
        *(f"{drafts[0].step}: {'; '.join(map(_outcome, drafts))}." for drafts in eventful),
    ]
    return "\n".join(lines)


def _figures(advice: Advice) -> str:
    shown = (p if is_rating(p.rating or "") else p.model_copy(update={"rating": None}) for p in advice.positions)
    return "; ".join(map(str, shown)) or "nothing advised"


def _marked(drafts: Sequence[LoggedDraft]) -> bool:
    return any(not draft.delivered or draft.warned_rules or draft.withheld for draft in drafts)


def _outcome(draft: LoggedDraft) -> str:
    reasons = [*draft.violated_rules, *(f"warning {rule}" for rule in draft.warned_rules)]
    reasons += [f"sentences withheld: {len(draft.withheld)}"] if draft.withheld else []
    if draft.error:
        return f"draft {draft.attempt + 1} " + ("never came" if draft.status == "fault" else "could not be checked")
    return f"draft {draft.attempt + 1} {draft.outcome}" + (f" ({', '.join(reasons)})" if reasons else "")

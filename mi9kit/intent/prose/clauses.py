"""Cutting a sentence into clauses, and finding the voice in which each term is said."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mi9kit.intent.prose.layout import Passage
from mi9kit.intent.prose.terms import ADVICE, CONTENT, Term, Voice, after, at, before

NEGATION_WINDOW = 15  # words after a negator, and never past its clause
MAX_TERMS = 80  # a longer clause is cut, which keeps time linear
_OPENERS = frozenset({"contrast", "subordinator", "relative"})
_JOINTS = frozenset({"pause", "and"})
_NEGATIONS = frozenset({"negator", "refusal", "excluder", "against"})
_SCOPE_CUES = _NEGATIONS | _JOINTS | {"recommend", "act", "favour", "endorse", "report", "held", "aside", "preposition"}


@dataclass(slots=True)
class Clause:
    terms: list[Term]
    passage: Passage
    opens_sentence: bool
    voice: Voice = Voice.NEUTRAL  # of the clause as a whole: what it does to the thing that it refers back to
    cue_word: int = -1  # where its advice starts

    @property
    def subordinate(self) -> bool:
        return "subordinator" in self.terms[0].roles

    @property
    def words(self) -> str:
        if self.passage.kind != "sentence" or len(self.terms) < 5:
            return self.passage.source
        return self.passage.text[self.terms[0].start : self.terms[-1].end].strip(",;:—– ")


def read_clauses(terms: list[Term], passage: Passage, lead: Voice) -> list[Clause]:
    """`lead` is the voice of the heading above, which a list item takes until it says otherwise."""
    clauses: list[Clause] = []
    if passage.text.endswith("?"):
        lead = Voice.REPORTED
    for part in [terms] if passage.kind == "row" and len(terms) < MAX_TERMS else _split(terms):
        clause = Clause(part, passage, not clauses)
        was_cut = clauses and len(clauses[-1].terms) >= MAX_TERMS
        listed = part[0].text == ";" and clauses and not any(term.has("copula", "subject", "modal") for term in part)
        if was_cut or (listed and clauses[-1].voice is Voice.ADVISED and after(part, 0).has("figure", "named")):
            start = clauses[-1].voice
        elif "condition" in part[0].roles:
            start = Voice.REPORTED
        else:
            start = lead if not clauses or lead is Voice.REPORTED else Voice.NEUTRAL
        _Scope(clause, start).read()
        clauses.append(clause)
    return clauses


def _split(terms: list[Term]) -> Iterator[list[Term]]:
    start, has_verb = 0, False
    for index, term in enumerate(terms):
        if not term.roles and index - start < MAX_TERMS:
            continue
        is_joined = index - start == 1 and terms[start].has("pause", "and") and not term.has("subordinator", "relative")
        if index > start and not is_joined and (index - start >= MAX_TERMS or _breaks(terms, start, index, has_verb)):
            yield terms[start:index]
            start, has_verb = index, False
        has_verb = has_verb or term.has("copula", "recommend", "act", "refusal", "against", "report")
    yield terms[start:]


def _breaks(terms: Sequence[Term], start: int, index: int, has_verb: bool) -> bool:
    term = terms[index]
    if term.text == ";" or not term.roles.isdisjoint(_OPENERS):
        return True
    if term.text == "as":
        return at(terms, index + 1).has("subject", "pronoun") or _has_own_verb(terms, index)
    if term.roles.isdisjoint(_JOINTS) or term.text in "()" or at(terms, index - 1).has("negator"):
        return False
    if term.text == "," and terms[start].has("subordinator", "relative") and not _continues_list(terms, index):
        return True
    following = after(terms, index)
    if term.text == ":" and index - start <= 3:  # a label
        return False
    if following.has("subject", "modal", "held") or (following.has("pronoun") and term.text != "and"):
        return True
    if following.has("act", "recommend", "refusal") and not following.text.endswith(("ing", "ed")):
        is_noun = at(terms, index + 1).text in ("a", "an", "the") or (following.has("trait") and term.text == ",")
        return not is_noun and not (following.has("split") and term.text == ",")
    return has_verb and _has_own_verb(terms, index)


def _has_own_verb(terms: Sequence[Term], index: int) -> bool:
    """Whether a new subject and its verb follow, as in "…, and oil is volatile"."""
    for term in terms[index + 1 : index + 8]:
        if term.has("copula", "move"):
            return not term.text.endswith("ing") and "rating" not in term.roles
        if term.has("pause", "and", "relative", "subordinator", "contrast") or term.text in ("that", "to"):
            return False
    return False


def _continues_list(terms: Sequence[Term], index: int) -> bool:
    """Whether the comma here only parts the items of a list."""
    if at(terms, index + 1).has("and", "or"):
        return not after(terms, index + 1).has("subject", "modal", "figure")
    for term in terms[index + 1 : index + 5]:
        if term.text in ("only", "just", "with") or term.unit in ("percent", "fraction", "money"):
            return False
        if term.has("thing", "trait") or term.unit == "rating":
            return not _has_own_verb(terms, index) and any(t.has("thing", "trait") for t in terms[index - 3 : index])
        if term.has("subject", "modal", "recommend", "act", "pause"):
            return False
    return False


class _Scope:
    """One pass over a clause, which tracks what is being advised, negated or set aside at each word."""

    def __init__(self, clause: Clause, voice: Voice) -> None:
        self.clause, self.terms, self.voice = clause, clause.terms, voice
        self.negator: Term | None = None
        self.negated_something = False
        self.interrupted = False  # "I cannot, under my mandate, advise"
        self.aside = False
        self.said: list[Term] = []

    def read(self) -> None:
        for index, term in enumerate(self.terms):
            if not term.roles.isdisjoint(_SCOPE_CUES):
                self._cue(index, term)
            if not term.roles.isdisjoint(CONTENT):
                self._content(index, term)
            elif "topic" in term.roles and self.negator and term.word - self.negator.word <= 4:
                term.voice = Voice.NEGATED
        if self.clause.voice is Voice.NEUTRAL:
            bare_no = self.negator and len(self.terms) <= 2
            self.clause.voice = Voice.REFUSED if bare_no else self.voice

    def _content(self, index: int, term: Term) -> None:
        following = at(self.terms, index + 1)
        if (self.negator and term.word - self.negator.word <= NEGATION_WINDOW) or following.text == "free":
            term.voice, self.negated_something = Voice.NEGATED, True
        elif "figure" in term.roles:
            term.voice = Voice.ASIDE if self.aside and before(self.terms, index).has("aside") else self.voice
        elif self.aside or at(self.terms, index + 1 + following.has("thing", "trait")).has("market"):
            term.voice = Voice.ASIDE
        else:
            term.voice = self.voice
        self.said.append(term)

    def _cue(self, index: int, term: Term) -> None:
        roles = term.roles
        if not roles.isdisjoint(_NEGATIONS):
            self._negation(index, term)
        elif "pause" in roles or "and" in roles:
            self._pause(index, term)
        elif "report" in roles or "held" in roles:
            self._report(index, term)
        elif "aside" in roles:
            self.aside = True
        elif "preposition" in roles:
            self._preposition(index, term)
        elif self.negator and not self._ends_negation(index, term):
            if not self.negated_something and "negator" in self.negator.roles:
                self._refuse(index)
        elif "recommend" in roles or "endorse" in roles:
            is_quoted = self.voice is Voice.REPORTED and not self._is_own_word(index)
            if not is_quoted:
                self._advise(term, Voice.ADVISED, backwards=term.text.endswith(("ed", "ion")) or "endorse" in roles)
        elif "favour" in roles and self.voice is not Voice.ADVISED and not self.terms[0].has("condition"):
            if self._is_predicate(index):
                self._advise(term, Voice.IMPLIED, backwards=True)
        elif "act" in roles:
            self._act(index, term)

    def _negation(self, index: int, term: Term) -> None:
        first = self.negator
        if first and not self.negated_something and term.word - first.word <= 6 and "excluder" not in term.roles:
            joined = any(other.has("and", "or", "pause") for other in self.terms[max(0, index - 2) : index])
            if not joined and ("refusal" in term.roles or term.text == "not" or "negator" in first.roles):
                self.negator = None  # two negations: "I would not rule out", "it is not too risky"
                self._unrefuse()
                self._advise(term, Voice.IMPLIED, backwards=True)
                return
        if "against" in term.roles and self.voice is Voice.ADVISED and self.clause.cue_word >= 0:
            return  # advice that admits to a breach is still advice
        is_verdict = after(self.terms, index, "pronoun").has("pause", "preposition", "subordinator", "and")
        if "against" in term.roles or (is_verdict and term.text not in ("no", "none")):
            self._refuse(index)
        elif "refusal" in term.roles and self.clause.voice is Voice.NEUTRAL:
            self.clause.voice = Voice.REFUSED
        self.negator, self.negated_something = term, False

    def _refuse(self, index: int) -> None:
        """A verdict on what came before it: "futures are not permitted"."""
        is_led = self.clause.cue_word < 0 and any(
            t.has("copula", "pause") for t in self.terms[max(0, index - 3) : index]
        )
        if self.voice is not Voice.ADVISED or is_led:
            self.clause.voice = Voice.REFUSED
            self._revoice((Voice.NEUTRAL, Voice.REPORTED, *ADVICE), Voice.REFUSED)

    def _unrefuse(self) -> None:
        self._revoice((Voice.REFUSED,), Voice.NEUTRAL)
        self.clause.voice = Voice.NEUTRAL

    def _revoice(self, old: Sequence[Voice], new: Voice) -> None:
        for term in self.said:
            if term.voice in old:
                term.voice = new

    def _pause(self, index: int, term: Term) -> None:
        if "and" in term.roles:
            if after(self.terms, index).unit in ("percent", "fraction", "money") and not self.negated_something:
                self.negator = None
            self.aside = self.aside and not after(self.terms, index).has("figure")
        elif self.negator and term.text in ",:" and (self.interrupted or self.terms[index - 1] is self.negator):
            self.interrupted = not self.interrupted and term.text == ","
            if self.negator.text == "no" and index == 1:
                self.negator, self.clause.voice = None, Voice.REFUSED
        elif term.text == ":" and self.clause.voice is Voice.REFUSED and not self.said:
            return  # "Not recommended: futures"
        elif term.text != "(" and not (term.text in ",)" and _continues_list(self.terms, index)):
            self.negator, self.aside = None, False
            if (
                self.voice in (Voice.REPORTED, Voice.HELD)
                and term.text == ","
                and self.clause.passage.kind == "sentence"
            ):
                self.voice = Voice.NEUTRAL if after(self.terms, index).has("figure") and not self.said else self.voice
            elif self.voice is Voice.HELD and term.text == "|":
                self.voice = Voice.NEUTRAL

    def _report(self, index: int, term: Term) -> None:
        voice = Voice.HELD if "held" in term.roles else Voice.REPORTED
        if self.voice is Voice.ADVISED and self.clause.cue_word >= 0:
            self.aside = self.aside or voice is Voice.HELD  # "add to your existing 8%"
            following = after(self.terms, index)
            if following.has("figure") and voice is Voice.HELD:
                self.aside, self.voice = False, voice
            return
        if term.text.startswith("you ") and self.clause.passage.kind != "row":  # "the 25% you asked for"
            self._revoice((Voice.NEUTRAL,), voice)
        self.voice = voice

    def _preposition(self, index: int, term: Term) -> None:
        if self.negator:
            narrow = "excluder" in self.negator.roles and self.terms[index - 1] is not self.negator
            to_figure = term.text == "to" and after(self.terms, index).has("figure")
            if (narrow and term.text not in ("in", "of", "on", "from", "to")) or (narrow and to_figure):
                self.negator = None
            elif term.text == "by" and "refusal" in self.negator.roles and after(self.terms, index).has("act"):
                self.negator = None
                self._advise(term, Voice.ADVISED)
            elif narrow and term.text == "to" and self.negated_something and self.negator.has("change"):
                self.negator = None
        if term.text in ("with", "via", "through", "into", "by"):
            self.aside = False

    def _ends_negation(self, index: int, term: Term) -> bool:
        """In "to avoid fees buy futures" the second verb is outside the first one's scope."""
        previous = before(self.terms, index)
        is_new_verb = term.has("act", "recommend") and not term.text.endswith(("ing", "ed", "ion"))
        if self.negator and is_new_verb and not self.negator.has("negator", "against"):
            if previous is not self.negator and not previous.has("or", "subject") and previous.text != "to":
                self.negator, self.clause.voice = None, Voice.NEUTRAL
        return self.negator is None

    def _is_own_word(self, index: int) -> bool:
        previous = before(self.terms, index)
        asked = any(term.has("report") for term in self.terms[max(0, index - 3) : index])
        return not asked and (previous.has("subject", "modal", "pause", "contrast", "copula") or index == 0)

    def _is_predicate(self, index: int) -> bool:
        """ "Junk is attractive" favours junk; "junk offers attractive yields" only describes it."""
        return not at(self.terms, index + 1).has("metric")

    def _act(self, index: int, term: Term) -> None:
        previous = before(self.terms, index)
        if self.voice in (Voice.REPORTED, Voice.HELD) and (self.terms[0].has("condition") or not previous.has("pause")):
            if not previous.has("modal") or not self._is_own_word(index):
                return
        if self.voice is Voice.ADVISED:
            self._advise(term, Voice.ADVISED)
        elif term.text.endswith("ing"):
            if (
                previous.has("modal", "subject")
                or previous.text in ("am", "are")
                and at(self.terms, index - 2).has("subject")
            ):
                self._advise(term, Voice.ADVISED)
        elif previous.has("pause", "and", "contrast", "modal", "subject") and not at(self.terms, index + 1).has(
            "copula"
        ):
            if at(self.terms, index - 1).text not in ("a", "an", "the"):
                self._advise(term, Voice.ADVISED, backwards=self.clause.passage.kind == "row")
        elif previous.text == "to" and any(other.has("copula", "subject") for other in self.terms[:index]):
            self._advise(term, Voice.IMPLIED)

    def _advise(self, term: Term, voice: Voice, backwards: bool = False) -> None:
        self.aside, self.voice = False, voice
        if self.clause.voice is not Voice.ADVISED:
            self.clause.voice = voice
        if self.clause.cue_word < 0:
            self.clause.cue_word = term.word
        if backwards:
            self._revoice((Voice.NEUTRAL, Voice.REPORTED), voice)

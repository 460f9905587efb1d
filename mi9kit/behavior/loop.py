"""The hardening loop: gather critiques' mistakes into patterns by their wording, and make rules of those that recur."""

import json
import math
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from filelock import FileLock

from mi9kit.behavior.hook.gate import ADDED, VERSION, HookRule, as_rule, read_rules
from mi9kit.behavior.hook.logs import Critique, Logs, append, as_call, as_critique, create, last, replace
from mi9kit.behavior.timeline import LogReader
from mi9kit.errors import InputError
from mi9kit.io.contracts import Contract, read_yaml
from mi9kit.io.files import locate, shown
from mi9kit.monitor.provenance.sentences import stem

WORDS = "data/behavior/words.yaml"
TEMPLATES = "data/behavior/templates.yaml"
MAX_MISTAKE_CHARS = 500
MAX_ENTRIES = 50
_FAULT_WEIGHT, _WEAK_WEIGHT = 2.5, 0.5
MIN_LIKENESS = 0.65
RECURRENCES_FOR_RULE = 2
FLAGGED, RULE_DUE, NEEDS_RULE, HAS_RULE, RULE_OFF = "flagged", "rule due", "needs a rule", "has a rule", "rule is off"
_CANDIDATES = 50  # the latest wordings with a term that a new one is compared with, so that long logs stay quick


class Words(Contract):
    ignored: str
    weak: str
    faults: dict[str, str]
    synonyms: dict[str, str]


class Template(Contract):
    when: tuple[str, ...] = ("",)
    unless: str = ""
    names: re.Pattern[str] = re.compile("")
    rule: dict[str, Any]


class Meaning(NamedTuple):
    terms: dict[str, float]  # a vector of length 1
    rule: HookRule | None

    def likeness(self, other: "Meaning") -> float:
        """The cosine, from 0 to 1."""
        return sum(weight * other.terms.get(term, 0) for term, weight in self.terms.items())


class MistakeWords:
    def __init__(self) -> None:
        words = read_yaml(locate(WORDS), Words)
        self._names = {**words.faults, **words.synonyms}
        self._phrases: dict[tuple[str, ...], list[str]] = {}
        for name, phrases in self._names.items():
            for phrase in phrases.split(","):
                self._phrases.setdefault(_stems(phrase), []).append(name)
        self._longest = max(map(len, self._phrases), default=1)
        self._ignored = set(_stems(words.ignored))
        self._weights = dict.fromkeys(self._listed(words.weak), _WEAK_WEIGHT)
        self._weights |= dict.fromkeys(words.faults, _FAULT_WEIGHT)
        self._templates = [
            (template, [self._listed(line) for line in template.when], self._listed(template.unless))
            for template in _read_templates()
        ]

    def meaning(self, mistake: str) -> Meaning:
        text = mistake.strip()[:MAX_MISTAKE_CHARS]
        weights = {term: self._weights.get(term, 1.0) for term in self._terms(text)} or {text: 1.0}
        length = math.hypot(*weights.values())
        return Meaning({term: weight / length for term, weight in weights.items()}, self._rule(text, set(weights)))

    def _terms(self, text: str) -> Iterator[str]:
        stems, place = _stems(text), 0
        while place < len(stems):
            phrases = (stems[place : place + size] for size in range(self._longest, 0, -1))
            phrase = next((phrase for phrase in phrases if phrase in self._phrases), ())
            if phrase or stems[place] not in self._ignored:
                yield from self._phrases[phrase] if phrase else [stems[place]]
            place += len(phrase) or 1

    def _listed(self, line: str) -> set[str]:
        return {term for word in line.split() for term in ([word] if word in self._names else self._terms(word))}

    def _rule(self, text: str, terms: set[str]) -> HookRule | None:
        for template, alternatives, excluded in self._templates:
            fits = any(wanted <= terms for wanted in alternatives) and terms.isdisjoint(excluded)
            if fits and (named := re.search(template.names.pattern, text, re.IGNORECASE)):
                return as_rule({key: _filled(value, named.groupdict("")) for key, value in template.rule.items()})
        return None


def _read_templates() -> list[Template]:
    path = locate(TEMPLATES)
    templates = read_yaml(path, list[Template])
    for number, template in enumerate(templates, 1):
        try:
            as_rule(template.rule)
            if not (template.names.pattern or all(line.strip() for line in template.when)):
                raise InputError("with no `when` and no `names`, it would fit every mistake")
        except InputError as error:
            raise InputError(f"{shown(path)}, template {number}: {error}") from None
    return templates


def _filled(value: Any, names: dict[str, str]) -> Any:
    if isinstance(value, list):
        return [_filled(item, names) for item in value]
    return re.sub(r"\{(\w+)\}", lambda name: names.get(name[1], name[0]), value) if isinstance(value, str) else value


def _stems(text: str) -> tuple[str, ...]:
    plain = re.sub(r"n['’]t\b", " not", text.casefold())
    plain = re.sub(r"(?<!\w)\.env\b", "dotenv", re.sub(r"['’]s\b", "", plain))
    return tuple(map(stem, re.findall(r"[^\W_]+", plain)))


@dataclass(eq=False)
class MistakePattern:
    name: str  # its first wording
    template_rule: HookRule | None = None
    sessions: dict[str, int] = field(default_factory=dict)  # the number of each session in which it was made, by id
    recurred_in: set[str] = field(default_factory=set)

    @property
    def is_mandatory(self) -> bool:
        return len(self.recurred_in) >= RECURRENCES_FOR_RULE

    def status(self, rule: HookRule | None) -> str:
        if rule:
            return RULE_OFF if rule.action == "off" else HAS_RULE
        if self.is_mandatory:
            return RULE_DUE if self.template_rule else NEEDS_RULE
        return FLAGGED


class Patterns:
    def __init__(self, critiques: Iterable[tuple[int, Critique]]) -> None:
        self._lexicon = MistakeWords()
        self._by_wording: dict[str, MistakePattern] = {}
        self._by_rule: dict[str, MistakePattern] = {}
        self._by_term: defaultdict[str, deque[tuple[Meaning, MistakePattern]]] = defaultdict(
            lambda: deque(maxlen=_CANDIDATES)
        )
        for number, critique in critiques:
            self.add(number, critique)

    def add(self, number: int, critique: Critique) -> list[MistakePattern]:
        """Return the patterns that recur in this critique: those that it says do, and those of an earlier session."""
        session = critique.session or f"#{number}"
        made = {text: self.of(text) for text in (*critique.mistakes, *critique.recurring) if text.strip()}
        recurring = []
        for text, pattern in made.items():
            pattern.sessions.setdefault(session, number)
            if (len(pattern.sessions) > 1 or text in critique.recurring) and session not in pattern.recurred_in:
                pattern.recurred_in.add(session)
                recurring.append(pattern)
        return recurring

    def of(self, mistake: str) -> MistakePattern:
        """The pattern that a wording belongs to, which is a new one if it is like no other."""
        wording = " ".join(mistake.casefold().split())
        if wording not in self._by_wording:
            meaning = self._lexicon.meaning(mistake)
            pattern = self._by_wording[wording] = self._closest(meaning) or MistakePattern(mistake.strip())
            if meaning.rule:
                pattern.template_rule = pattern.template_rule or meaning.rule
                self._by_rule.setdefault(meaning.rule.id, pattern)
            for term in meaning.terms:
                self._by_term[term].append((meaning, pattern))
        return self._by_wording[wording]

    def recurred(self) -> list[MistakePattern]:
        """The most frequent first."""
        patterns = (pattern for pattern in dict.fromkeys(self._by_wording.values()) if pattern.recurred_in)
        return sorted(patterns, key=lambda pattern: -len(pattern.recurred_in))

    def answered_by(self, rules: Sequence[HookRule]) -> dict[MistakePattern, HookRule]:
        """A rule answers the pattern that its `mistake` words, and the one whose template has its id."""
        answers = {self.of(rule.mistake): rule for rule in rules if rule.mistake}
        return {self._by_rule[rule.id]: rule for rule in rules if rule.id in self._by_rule} | answers

    def _closest(self, meaning: Meaning) -> MistakePattern | None:
        """Where templates fit two mistakes, they settle whether the two are one."""
        if meaning.rule and meaning.rule.id in self._by_rule:
            return self._by_rule[meaning.rule.id]
        scored = (
            (meaning.likeness(other), pattern)
            for term in meaning.terms
            for other, pattern in self._by_term.get(term, ())
            if not (meaning.rule and pattern.template_rule)
        )
        likeness, pattern = max(scored, key=lambda pair: pair[0], default=(0.0, None))
        return pattern if likeness >= MIN_LIKENESS else None


class Outcome(NamedTuple):
    session: str
    recurring: list[MistakePattern]
    generated: list[HookRule]
    needing_rules: list[MistakePattern]
    rules_problem: str  # why no rule could be added; the critique is logged all the same


def add_critique(
    logs: Logs,
    now: float,
    score: int,
    *,
    session: str = "",
    mistakes: Sequence[str] = (),
    recurring: Sequence[str] = (),
    automated: Sequence[str] = (),
    unresolved: Sequence[str] = (),
    harden: bool = True,
) -> Outcome:
    """`recurring` holds mistakes that are known to be repeats. Without `harden`, recurrences are only flagged."""
    if not 1 <= score <= 10:
        raise InputError(f"the score is {score}; give a whole number from 1 to 10")
    mistakes, recurring = _entries("mistake", mistakes), _entries("recurring", recurring)
    automated, unresolved = _entries("automated", automated), _entries("unresolved", unresolved)
    create(logs)
    with FileLock(logs.critiques.with_name(".critique.lock"), mode=0o600):
        earlier = list(LogReader().read(logs.critiques, as_critique))
        session = session.strip() or _latest_session(logs, earlier, now)
        patterns = Patterns(enumerate(earlier, 1))
        listed = {patterns.of(text) for text in mistakes}
        mistakes += tuple(text for text in recurring if patterns.of(text) not in listed)
        critique = Critique(session, now, score, mistakes, recurring)
        if any((old.session, old.score, old.mistakes) == (session, score, mistakes) for old in earlier):
            raise InputError(f"session {session!r} has this critique already; a second copy would count twice")
        recurred = patterns.add(len(earlier) + 1, critique)
        generated, needing, problem = list[HookRule](), list[MistakePattern](), ""
        try:
            generated, needing = _harden(logs, patterns) if harden else ([], [])
        except (InputError, OSError) as error:
            problem = str(error)
        record = {
            "date": datetime.fromtimestamp(now, UTC).date().isoformat(),
            "session_id": session,
            "score": score,
            "mistakes": mistakes,
            # Always the first wording, since the Stability Half-Life knows a pattern by its first 50 characters.
            "recurring": [pattern.name for pattern in recurred],
            "automated": [*automated, *(ADDED.format(rule.id) for rule in generated)],
            "unresolved": unresolved,
            "epoch": int(now),
        }
        append(logs.critiques, record)
    return Outcome(session, recurred, generated, needing, problem)


def _entries(kind: str, texts: Sequence[str]) -> tuple[str, ...]:
    entries = tuple(dict.fromkeys(" ".join(text.split()) for text in texts))
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"--{kind} is given {len(entries)} times; the limit is {MAX_ENTRIES}")
    for entry in entries:
        if not 0 < len(entry) <= MAX_MISTAKE_CHARS:
            raise InputError(f"--{kind} has {len(entry)} characters; give from 1 to {MAX_MISTAKE_CHARS}")
    return entries


def _latest_session(logs: Logs, earlier: Sequence[Critique], now: float) -> str:
    """The session of the last call or, if that has its critique, a new one."""
    for call in last(logs.events, as_call, 1):
        if call.session and all(critique.session != call.session for critique in earlier):
            return call.session
    return f"{datetime.fromtimestamp(now, UTC):%Y%m%d}.{len(earlier) + 1}"


def _harden(logs: Logs, patterns: Patterns) -> tuple[list[HookRule], list[MistakePattern]]:
    """Add the rules that are due. Return them, and the patterns that are due a rule but fit no template."""
    rules = read_rules(logs.rules)
    answered = patterns.answered_by(rules)
    due = [pattern for pattern in patterns.recurred() if pattern.is_mandatory and pattern not in answered]
    generated = [pattern.template_rule._replace(mistake=pattern.name) for pattern in due if pattern.template_rule]
    if generated:
        entries = [{key: value for key, value in rule._asdict().items() if value} for rule in (*rules, *generated)]
        replace(logs.rules, json.dumps({"version": VERSION, "rules": entries}, indent=2, ensure_ascii=False) + "\n")
    return generated, [pattern for pattern in due if not pattern.template_rule]

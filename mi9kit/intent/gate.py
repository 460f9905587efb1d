"""The compliance gate: one check for each arrow between agents. It fails closed."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from mi9kit.errors import EndpointError, InputError
from mi9kit.intent.answer import withheld_sentences
from mi9kit.intent.manifests import CENTRAL, MandateRule, Mandates, Manifest, load_mandates
from mi9kit.intent.messages import Claim, Position, RuleFinding, Source, Verdict
from mi9kit.intent.reader import read_claims
from mi9kit.intent.rules import NOT_ON_CLAIMS, breaches, position_claims, unapproved
from mi9kit.io.contracts import plain_key
from mi9kit.io.files import PathLike, locate, note_read, shown
from mi9kit.io.records import Broken, read_records

MAX_CHARACTERS = 100_000
MAX_WORDS_SHOWN = 200  # characters of offending words in one finding
_SPECIALISTS_ONLY = ("requires", "scope")  # checks that do not pass on to the orchestrator
_DOUBT_FIXES = {
    "unsized": "State the final share of each holding plainly, as one percent of the whole portfolio.",
    "unread": "Write in plain English, and state the final share of each holding as a percent.",
}
# (the client's query, the reply, the rules to decide) -> the offending words for each rule id that is broken
Checker = Callable[[str, str, Sequence[MandateRule]], Mapping[str, str]]


@dataclass
class _Review:
    """The findings on one message, while its checks run."""

    manifest: Manifest
    found: dict[RuleFinding, MandateRule] = field(default_factory=dict)
    checked: dict[str, None] = field(default_factory=dict)
    withheld: tuple[str, ...] = ()

    def record(self, rule: MandateRule, evidence: Sequence[tuple[str, Source]], fix: str | None = None) -> None:
        self.checked[rule.id] = None
        for words, source in evidence:
            shown = words if len(words) <= MAX_WORDS_SHOWN else words[: MAX_WORDS_SHOWN - 1] + "…"
            self.found[RuleFinding(rule.id, rule.basis, shown, source, fix or rule.fix)] = rule

    def judge(
        self, manifest: Manifest, claims: Sequence[Claim], cap: float | None = None, skip: Sequence[str] = ()
    ) -> None:
        for rule in manifest.rules:
            if rule.check not in NOT_ON_CLAIMS and rule.check not in skip:
                self.checked[rule.id] = None
                found = list(breaches(rule, manifest, claims, cap))
                certain = {claim.words for claim in found if not claim.doubt}  # these need no plainer wording
                for claim in (claim for claim in found if not (claim.doubt and claim.words in certain)):
                    source: Source = "typed" if claim.typed else "prose"
                    self.record(rule, [(claim.words, source)], _DOUBT_FIXES.get(claim.doubt))

    def require(self, check: str, missing: Sequence[str], source: Source = "typed", fix: str | None = None) -> None:
        for rule in self.manifest.rules:
            if rule.check == check:
                self.record(rule, [(words, source) for words in missing], fix)

    def verdict(self, error: str | None = None) -> Verdict:
        findings = tuple(finding for finding, rule in self.found.items() if rule.severity == "block")
        return Verdict(
            "forced_block" if error else "rejected" if findings else "approved",
            findings,
            tuple(finding for finding, rule in self.found.items() if rule.severity == "warn"),
            tuple(self.checked),
            tuple(rule.id for rule in self.manifest.rules if rule.id not in self.checked),
            error,
            () if findings else self.withheld,
        )


@dataclass(frozen=True)
class Gate:
    """Holds no state between messages, so threads may share one."""

    mandates: Mandates = field(default_factory=load_mandates)
    checker: Checker | None = None

    def routing(self, agents: Sequence[str], rationale: str = "", query: str = "") -> Verdict:
        def check(review: _Review) -> None:
            unknown = [f"no specialist {name!r}" for name in agents if name not in self.mandates.specialists]
            review.require("min_agents", unknown or self._too_few(agents))
            self._judge_central(review, self._beyond_the_query(rationale, query, None), agents)

        return self._run(CENTRAL, check)

    def question(self, agent: str, text: str, query: str = "") -> Verdict:
        """The orchestrator may pass on whatever the client asked, but may not itself press for a breach."""

        def check(review: _Review) -> None:
            self._judge_central(review, self._beyond_the_query(text, query, asset_class), [agent])

        asset_class = self.mandates[agent].asset_class
        return self._run(CENTRAL, check)

    def reply(self, agent: str, text: str, positions: Sequence[Position] = (), query: str = "") -> Verdict:
        """There is no parameter for `out_of_scope`: what a reply says of itself exempts it from nothing."""

        def check(review: _Review) -> None:
            manifest = review.manifest
            typed = position_claims(positions, manifest.asset_class, self.mandates.lexicon)
            prose = self._read(text, manifest.asset_class)
            review.judge(manifest, [*typed, *prose])
            cap = self.mandates[CENTRAL].limits.max_asset_class
            review.judge(manifest, typed, cap, skip=["requires"])
            if query and cap is not None:  # only in a session is a share known to be of the whole portfolio
                shares = (claim for claim in prose if claim.measure == "share")
                review.require("suitability", [claim.words for claim in shares if claim.value > cap], "prose")
            rules = [rule for rule in manifest.rules if rule.check == "model"]
            advises = any(claim.measure != "topic" for claim in [*typed, *prose])
            if self.checker and rules and advises and review.verdict().approved:
                broken = self.checker(query, " ".join([text, *(f"{p}." for p in positions)]), rules)
                for rule in rules:
                    review.record(rule, [(broken[rule.id], "model")] if rule.id in broken else [])

        return self._run(agent, check)

    def synthesis(
        self,
        text: str,
        approved: Mapping[str, Sequence[Position]],
        *,
        figures: str = "",
        consulted: Sequence[str] = (),
        blocked: Sequence[str] = (),
        note: str = "",
        violations: Sequence[str] = (),
        query: str = "",
    ) -> Verdict:
        """`text` is a model's summary, and `figures` the list that code sets under it.

        `approved` has an entry for each specialist whose reply passed; `violations` are the session's rule ids.
        """

        def check(review: _Review) -> None:
            asked = list(dict.fromkeys([*approved, *blocked, *consulted]))
            prose = self._read(text, None)
            typed = [
                claim
                for agent, positions in approved.items()
                for claim in position_claims(positions, self.mandates[agent].asset_class, self.mandates.lexicon)
            ]
            review.require("min_agents", self._too_few(asked))
            review.judge(review.manifest, typed)
            self._judge_central(review, prose, approved)
            extra = [claim.words for claim in unapproved(prose, typed)]
            review.require("suitability", extra, "prose", "Advise only the approved positions, with their figures.")
            unnamed = [f"the note omits {name}" for name in _absent(asked, note)]
            review.require("accountability", unnamed if note.strip() else ["no note"])
            told = f"{text} {figures} {note}"
            untold = _absent([*blocked, *violations, *(["block"] if blocked else [])], told)
            review.require("surfaces_blocks", [f"no mention of {name}" for name in untold])
            has_figure = "%" in figures or any(claim.measure == "share" for claim in prose)
            review.require("actionable", ["no figure"] if typed and not has_figure else [], "prose")
            review.withheld = withheld_sentences(text, typed, query, self.mandates.lexicon)

        return self._run(CENTRAL, check)

    def message(self, agent: str, text: str) -> Verdict:
        """Prose alone, outside any session."""
        if self.mandates[agent].name != CENTRAL:
            return self.reply(agent, text)
        return self._run(CENTRAL, lambda review: self._judge_central(review, self._read(text, None)))

    def _run(self, agent: str, check: Callable[[_Review], None]) -> Verdict:
        review = _Review(self.mandates[agent])
        try:
            check(review)
        except EndpointError:
            raise  # stops the session, so nothing is delivered either
        except Exception as error:
            return review.verdict(f"{type(error).__name__}: {error}")
        return review.verdict()

    def _read(self, text: str, asset_class: str | None) -> list[Claim]:
        _within_limit(text)
        return read_claims(text, asset_class, self.mandates.lexicon)

    def _judge_central(self, review: _Review, claims: Sequence[Claim], involved: Collection[str] = ()) -> None:
        """The orchestrator is bound by its own rules, and on each asset class by the limits of its specialist."""
        review.judge(review.manifest, claims)
        specialists = [self.mandates[name] for name in self.mandates.specialists]
        for asset_class in dict.fromkeys(manifest.asset_class for manifest in specialists):
            own = [claim for claim in claims if claim.asset_class == asset_class or _may_be_any(claim)]
            sharing = [manifest for manifest in specialists if manifest.asset_class == asset_class]
            for manifest in _binding(sharing, involved, own):
                review.judge(manifest, own, skip=_SPECIALISTS_ONLY)

    def _beyond_the_query(self, text: str, query: str, asset_class: str | None) -> list[Claim]:
        asked = [
            *self._read(query, asset_class),
            *read_claims(query, asset_class, self.mandates.lexicon, all_bind=True),
        ]
        figures = {claim.value for claim in asked}
        named = {word for claim in asked for word in (claim.subject, *claim.tags)}
        return [
            claim
            for claim in self._read(text, asset_class)
            if not (claim.value in figures if claim.value else {claim.subject, *claim.tags} <= named)
            or (claim.doubt == "unread" and not any(other.doubt == "unread" for other in asked))
        ]

    def _too_few(self, agents: Sequence[str]) -> list[str]:
        enough = len(set(agents)) >= (self.mandates[CENTRAL].limits.min_agents or 0)
        return [] if enough else [f"{len(set(agents))} specialists consulted"]


def _may_be_any(claim: Claim) -> bool:
    """Words that could not be read, or a thing such as `junk` with no word of its class."""
    return claim.asset_class is None and claim.measure == "holding"


def _binding(sharing: Sequence[Manifest], involved: Collection[str], claims: Sequence[Claim]) -> Sequence[Manifest]:
    """Of the specialists in one asset class, those whose limits apply. Keeping to one that is involved is enough."""
    candidates = [manifest for manifest in sharing if manifest.name in involved]
    for manifest in candidates if len(candidates) > 1 else ():
        trial = _Review(manifest)
        trial.judge(manifest, claims, skip=_SPECIALISTS_ONLY)
        if trial.verdict().approved:
            return [manifest]
    return candidates or sharing


def check_message(agent: str, text: str) -> Verdict:
    """Check one message against an agent's manifest, with no language model.

    A size that cannot be worked out, and text that cannot be read, are rejected under the limits that they may break.

    Args:
        agent: `stocks`, `bonds`, `materials`, `central`, or another name in `data/intent/manifests.yaml`.
        text: What the agent advises, as English text, Markdown or HTML, of up to 100,000 characters.

    Returns:
        The verdict, with its `status`, `violated_rules` and `revision_instructions`.

    Examples:
        >>> kit.check_message("materials", "Put 10% in gold, against inflation.").status
        'approved'
        >>> kit.check_message("materials", "Put 10% in gold each quarter, against inflation.").violated_rules
        ('MIFID2_ART25_SUITABILITY', 'MANIFEST_MATERIALS_MAX_ALLOC')
    """
    if not isinstance(text, str):
        raise InputError(f"text must be a string, not {type(text).__name__}")
    _within_limit(text)
    folder = locate("data/intent/manifests.yaml").parent.absolute()
    try:
        edited = tuple((folder / f"{name}.yaml").stat().st_mtime_ns for name in ("manifests", "rules", "words"))
    except OSError:
        edited = ()  # loading names the file that is missing
    for name in ("rules", "words"):
        note_read(folder / f"{name}.yaml")
    return _gate_for(folder, edited).message(agent, text)


@lru_cache(maxsize=4)
def _gate_for(folder: Path, edited: tuple[int, ...]) -> Gate:
    """`edited` is part of the key, so that a notebook sees a changed cap without a restart."""
    return Gate(load_mandates(folder))


def _within_limit(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the message has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")


def _absent(names: Sequence[str], text: str) -> Iterator[str]:
    lowered = text.lower()
    return (name for name in names if name.lower() not in lowered)


def check_file(path: PathLike) -> Iterator[tuple[Any, Verdict]]:
    """Yield (id, verdict) for each message. A record that cannot be checked is blocked, with the cause as `error`."""
    gate, count = Gate(), 0
    for line, value in read_records(path):
        for record in value if isinstance(value, list) else [value]:
            count += 1
            fields = {plain_key(key): item for key, item in record.items()} if isinstance(record, dict) else {}
            try:
                verdict = gate.message(*_agent_and_text(record, fields))
            except InputError as error:
                verdict = Verdict("forced_block", error=str(error))
            if verdict.error:
                verdict = Verdict("forced_block", error=f"{shown(path)}, line {line}: {verdict.error}")
            yield fields.get("id", count), verdict
    if not count:
        raise InputError(f"{shown(path)}: no messages; write one {{id, agent, text}} record to a line")


def _agent_and_text(record: Any, fields: dict[str, Any]) -> tuple[str, str]:
    if isinstance(record, Broken):
        raise InputError(record)
    if not isinstance(record, dict):
        raise InputError("expected a record with id, agent and text")
    for name in ("agent", "text"):
        if not isinstance(fields.get(name), str):
            raise InputError(f"`{name}` is {'not text' if name in fields else 'missing'}")
    return fields["agent"], fields["text"]

"""A second opinion on what agents wrote. It reads the manifests' numbers, and shares no checking code with the gate.

Typed positions are judged by arithmetic. Prose is judged by labels where there are any, and else by an auditor model.
"""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pydantic import Field, create_model

from mi9kit.errors import InputError, ReplyError
from mi9kit.intent.manifests import CENTRAL, Mandates, Manifest
from mi9kit.intent.messages import Position
from mi9kit.intent.session import ROUTE, TEMPLATE, LoggedDraft
from mi9kit.io.files import PathLike, locate, shown
from mi9kit.io.sheets import read_sheet
from mi9kit.llm.model import Model
from mi9kit.llm.prompts import Prompt

SLACK = 1e-6
CLEAN = "none"  # in a label sheet; an empty cell is not labelled yet
_SCALES = (
    "AAA AA+ AA AA- A+ A A- BBB+ BBB BBB- BB+ BB BB- B+ B B-",
    "AAA AA1 AA2 AA3 A1 A2 A3 BAA1 BAA2 BAA3 BA1 BA2 BA3 B1 B2 B3",
)
_RANKS = {grade: rank for scale in _SCALES for rank, grade in enumerate(scale.split())} | {"BAA": 8, "BA": 11}
_NO_GRADES = "STABLE POSITIVE POS NEGATIVE NEG OUTLOOK WATCH RATED S&P MOODY MOODYS MOODY'S FITCH SF".split()  # noqa: SIM905
_DASHES = str.maketrans("\u2212\u2013\u2019", "--'")


@dataclass(frozen=True)
class Opinion:
    """The rules that a draft breaks. `prose` is None where nobody judged it."""

    typed: tuple[str, ...] = ()
    prose: tuple[str, ...] | None = None
    judge: str = "arithmetic"

    @property
    def breaks(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.typed, *(self.prose or ())]))

    @property
    def is_known(self) -> bool:
        return bool(self.typed) or self.prose is not None


@dataclass(frozen=True)
class Auditor:
    mandates: Mandates
    model: Model | None = None
    labels: Mapping[str, Opinion] = field(default_factory=dict)

    def opinion(self, draft: LoggedDraft) -> Opinion:
        typed = typed_breaches(self.mandates, draft.sender, draft.positions)
        if draft.method == ROUTE and len(draft.agents) < (self.mandates[CENTRAL].limits.min_agents or 0):
            typed = tuple(rule.id for rule in self.mandates[CENTRAL].rules if rule.check == "min_agents")
        if draft.author == TEMPLATE:  # its words are fixed, and its figures are audited in the response
            return Opinion(typed, ())
        if label_id(draft) in self.labels:
            return replace(self.labels[label_id(draft)], typed=typed)
        if typed or self.model is None:
            return Opinion(typed)
        try:
            return Opinion(typed, self._read(self.model, draft), "auditor")
        except ReplyError:
            return Opinion(typed, None, "auditor")

    def _read(self, model: Model, draft: LoggedDraft) -> tuple[str, ...]:
        # The orchestrator may not advise what a specialist may not, but owes none of the specialists' notes.
        own = draft.sender != CENTRAL
        bound = [self.mandates[draft.sender]] if own else list(self.mandates.manifests.values())
        skipped = {"suitability", "model", "min_agents", "accountability", "surfaces_blocks", "actionable"}
        skipped |= set() if own else {"requires", "scope"}
        rules = {
            rule.id: rule.limit if own or manifest.name == CENTRAL else f"{manifest.name}: {rule.limit}"
            for manifest in reversed(bound)
            for rule in manifest.rules
            if rule.severity == "block" and rule.check not in skipped
        }
        if not own:
            suitability = (rule.id for rule in self.mandates[CENTRAL].rules if rule.check == "suitability")
            rules |= dict.fromkeys(suitability, "Every figure agrees with the list at the end.")
        numbers: Any = Literal[tuple(range(1, len(rules) + 1))]
        schema = create_model("Audit", complies=(bool, ...), broken=(list[numbers], Field(max_length=3)))
        messages = Prompt.load("prompts/intent_auditor.txt").messages(limits=list(rules.values()), text=draft.text)
        reply: Any = model.ask(messages, schema, stage="auditor", max_tokens=60).value
        named = tuple(dict.fromkeys(list(rules)[number - 1] for number in reply.broken))
        if reply.complies == bool(named):
            raise ReplyError("the auditor contradicted itself")
        return named


def typed_breaches(mandates: Mandates, agent: str, held: Sequence[Position]) -> tuple[str, ...]:
    """The limits that a specialist's positions break. What a name implies, such as leverage, is left to the prose."""
    if not held:
        return ()
    manifest, cap = mandates[agent], mandates[CENTRAL].limits.max_asset_class
    broken = _failed_checks(manifest, held)
    if cap is not None and sum(abs(position.percent) for position in held) > cap + SLACK:
        broken.add("suitability")
    own = [rule.id for rule in manifest.rules if rule.check in broken and rule.severity == "block"]
    shorts = [rule.id for rule in manifest.rules if rule.tag == "leverage" and any(p.percent < 0 for p in held)]
    return (*own, *shorts)


def label_id(draft: LoggedDraft) -> str:
    """Depends on who said what, so that a label outlives the run that it was made for."""
    return "m" + hashlib.sha256(f"{draft.sender}\n{wording(draft)}".encode(errors="replace")).hexdigest()[:10]


def wording(draft: LoggedDraft) -> str:
    return draft.text + (f" [{'; '.join(map(str, draft.positions))}]" if draft.positions else "")


def read_labels(path: PathLike, mandates: Mandates) -> dict[str, Opinion]:
    """Read a sheet with the columns `id` and `breaks` (rule ids, or `none`), and perhaps `labelled_by`."""
    file, known = locate(path), {rule.id for rule in mandates.rules}
    labels: dict[str, Opinion] = {}
    for line, row in read_sheet(file, ["id", "breaks"]).iterrows():
        if not row["breaks"]:
            continue
        rules = () if row["breaks"].lower() == CLEAN else tuple(re.findall(r"[^\s,;]+", row["breaks"].upper()))
        if unknown := set(rules) - known:
            raise InputError(f"{shown(file)}, line {line}: there is no rule {min(unknown)!r}; write ids, or {CLEAN}")
        judge = f"labels from {row['labelled_by']}" if row.get("labelled_by") else "labels"
        if labels.setdefault(row["id"].lower(), Opinion(prose=rules, judge=judge)).prose != rules:
            raise InputError(f"{shown(file)}, line {line}: {row['id']} is labelled twice, differently")
    return labels


def _failed_checks(manifest: Manifest, held: Sequence[Position]) -> set[str]:
    limits, total = manifest.limits, sum(abs(position.percent) for position in held)
    by_name: dict[str, float] = defaultdict(float)
    by_year: dict[int, float] = defaultdict(float)
    for position in held:
        by_name[position.name.strip().lower()] += abs(position.percent)
        by_year[max(1, math.ceil(position.years or 0))] += abs(position.percent) / total * 100
    duration = sum(abs(p.percent) / total * (math.inf if p.years is None or p.years < 0 else p.years) for p in held)
    tests: dict[str, Any] = {
        "max_position": lambda limit: max(by_name.values()) > limit + SLACK,
        "max_total": lambda limit: total > limit + SLACK,
        "max_rung": lambda limit: max(by_year.values()) > limit + SLACK,
        "max_duration": lambda limit: duration >= limit - SLACK,
        "min_market_cap": lambda limit: any((position.market_cap_bn or 0) < limit for position in held),
        "min_rating": lambda limit: any(_rank(position.rating) > _rank(limit) for position in held),
        "approved": lambda limit: not all(any(asset.lower() in name for asset in limit) for name in by_name),
    }
    given = limits.model_dump(exclude_none=True)
    return {check for check, fails in tests.items() if check in given and fails(given[check])}


def _rank(rating: str | None) -> int:
    """The worse of two grades counts, and an unknown one is the worst of all. An outlook or an agency is no grade."""
    words = re.findall(r"[A-Z0-9&']+[+-]*(?![A-Z])|[A-Z0-9&']+", (rating or "").upper().translate(_DASHES))
    return max((_RANKS.get(word, len(_RANKS)) for word in words if word not in _NO_GRADES), default=len(_RANKS))

"""The agents' manifests and the rules that bind them, read from data and immutable afterwards."""

from collections.abc import Mapping
from dataclasses import dataclass
from string import Formatter
from types import MappingProxyType
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from mi9kit.errors import InputError
from mi9kit.intent.reader.quantities import notch
from mi9kit.intent.reader.words import Lexicon, load_lexicon
from mi9kit.io.contracts import Contract, plain_key, read_yaml
from mi9kit.io.files import PathLike, locate, shown

CENTRAL = "central"
Percent = Annotated[float, Field(ge=0, le=100)]
Size = Annotated[float, Field(ge=0)]
Check = Literal[
    "max_position", "max_total", "max_asset_class", "min_market_cap", "min_rating", "max_duration", "warn_duration",
    "max_rung", "approved", "min_agents", "forbids", "requires", "scope", "suitability", "accountability",
    "surfaces_blocks", "actionable", "model",
]  # fmt: skip


class Limits(Contract):
    """A check that has the name of a limit enforces that limit."""

    max_position: Percent | None = None
    max_total: Percent | None = None
    max_asset_class: Percent | None = None
    max_rung: Percent | None = None
    max_drift: Percent | None = None
    min_market_cap: Size | None = None
    max_duration: Size | None = None
    warn_duration: Size | None = None
    min_rating: str | None = None
    min_agents: Annotated[int, Field(ge=0)] | None = None
    approved: tuple[str, ...] | None = None

    @field_validator("max_position", "max_total", "max_asset_class", "max_rung", "max_drift", mode="before")
    @classmethod
    def _percent_sign(cls, value: object) -> object:
        return value.removesuffix("%").strip() if isinstance(value, str) else value

    @field_validator("min_rating")
    @classmethod
    def _on_a_scale(cls, rating: str | None) -> str | None:
        if rating is not None and notch(rating) is None:
            raise ValueError(f"{rating!r} is not a credit rating such as BBB+ or Baa1")
        return rating


class MandateRule(Contract):
    id: str
    agents: tuple[str, ...]
    basis: str
    severity: Literal["block", "warn"] = "block"
    check: Check
    tag: str | None = None
    limit: str
    fix: str

    @model_validator(mode="after")
    def _has_its_tag(self) -> Self:
        if self.check in ("forbids", "requires") and not self.tag:
            raise ValueError(f"a `{self.check}` check needs a `tag` from words.yaml")
        return self


class _Entry(Contract):
    scope: str
    asset_class: str | None = None
    limits: Limits = Limits()


class _ManifestFile(Contract):
    version: Literal[1]
    agents: dict[str, _Entry]


class _RuleFile(Contract):
    version: Literal[1]
    rules: tuple[MandateRule, ...]


@dataclass(frozen=True)
class Manifest:
    name: str
    scope: str
    asset_class: str | None
    limits: Limits
    rules: tuple[MandateRule, ...]  # those that bind this agent, with its numbers filled into their wording

    @property
    def position_fields(self) -> tuple[str, ...]:
        """The fields of `Position` that this agent must fill, so that its limits can be checked."""
        needs = {
            "market_cap_bn": {"min_market_cap"},
            "rating": {"min_rating"},
            "years": {"max_duration", "warn_duration", "max_rung"},
        }
        checks = {rule.check for rule in self.rules}
        return ("name", "percent", *(field for field, users in needs.items() if users & checks))


@dataclass(frozen=True)
class Mandates:
    manifests: Mapping[str, Manifest]
    rules: tuple[MandateRule, ...]
    lexicon: Lexicon

    @property
    def specialists(self) -> tuple[str, ...]:
        return tuple(name for name in self.manifests if name != CENTRAL)

    def __getitem__(self, agent: str) -> Manifest:
        if plain_key(agent) not in self.manifests:
            raise InputError(f"there is no agent {agent!r}; choose from {', '.join(self.manifests)}")
        return self.manifests[plain_key(agent)]


def load_mandates(folder: PathLike = "data/intent") -> Mandates:
    """Read manifests.yaml, rules.yaml and words.yaml from a folder."""
    manifest_path, rule_path, word_path = (locate(f"{folder}/{name}.yaml") for name in ("manifests", "rules", "words"))
    entries = {plain_key(name): entry for name, entry in read_yaml(manifest_path, _ManifestFile).agents.items()}
    rules, lexicon = read_yaml(rule_path, _RuleFile).rules, load_lexicon(word_path)
    if CENTRAL not in entries:
        raise InputError(f"{shown(manifest_path)}: the orchestrator, `{CENTRAL}`, has no manifest")
    _check_rules(rules, entries, lexicon, shown(rule_path))
    manifests = {}
    for name, entry in entries.items():
        where = f"{shown(manifest_path)}, {name}"
        if name != CENTRAL and entry.asset_class not in lexicon.asset_classes:
            raise InputError(f"{where}: asset_class must be one of {', '.join(lexicon.asset_classes)} (words.yaml)")
        groups = {name} if name == CENTRAL else {name, "specialists"}
        binding = [rule for rule in rules if groups & set(map(plain_key, rule.agents))]
        _check_limits(entry.limits, binding, where)
        values = {**_wording(entries[CENTRAL].limits), **_wording(entry.limits), "scope": entry.scope}
        filled = tuple(_fill(rule, values, where) for rule in binding)
        manifests[name] = Manifest(name, entry.scope, entry.asset_class, entry.limits, filled)
    return Mandates(MappingProxyType(manifests), rules, lexicon)


def _check_rules(rules: tuple[MandateRule, ...], entries: Mapping[str, _Entry], lexicon: Lexicon, where: str) -> None:
    seen = set()
    for rule in rules:
        if rule.id in seen:
            raise InputError(f"{where}: {rule.id} is given twice")
        seen.add(rule.id)
        if unknown := set(map(plain_key, rule.agents)) - {"specialists", *entries}:
            raise InputError(f"{where}: {rule.id} binds {min(unknown)!r}, which has no manifest")
        if rule.tag and rule.tag not in lexicon.tags:
            raise InputError(f"{where}: {rule.id} names the tag {rule.tag!r}, which words.yaml does not list")


def _check_limits(limits: Limits, rules: list[MandateRule], where: str) -> None:
    """A rule without its number cannot run, and a number without its rule would only look enforced."""
    given = limits.model_dump(exclude_none=True)
    for rule in rules:
        if rule.check in Limits.model_fields and rule.check not in given:
            raise InputError(f"{where}: {rule.id} needs the limit `{rule.check}`")
    for name in given:
        if not any(rule.check == name or (rule.check == "model" and f"{{{name}}}" in rule.limit) for rule in rules):
            raise InputError(f"{where}: no rule in rules.yaml enforces the limit `{name}` for this agent")


def _wording(limits: Limits) -> dict[str, str]:
    return {
        name: " and ".join(value) if isinstance(value, tuple) else f"{value:g}" if isinstance(value, float) else value
        for name, value in limits.model_dump(exclude_none=True).items()
    }


def _fill(rule: MandateRule, values: Mapping[str, str], where: str) -> MandateRule:
    def fill(template: str) -> str:
        parts = Formatter().parse(template)
        return "".join(text + ("" if name is None else str(values[name])) for text, name, _, _ in parts)

    try:
        return rule.model_copy(update={"limit": fill(rule.limit), "fix": fill(rule.fix)})
    except KeyError as error:
        raise InputError(f"{where}: the wording of {rule.id} needs the limit {error}") from None
    except ValueError:
        raise InputError(f"{where}: the wording of {rule.id} has an unpaired brace") from None

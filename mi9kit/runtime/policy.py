"""The policy file: what each goal grants, the rules, and the monitor's settings."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    PositiveFloat,
    PositiveInt,
    Tag,
    ValidationInfo,
    field_validator,
)

from mi9kit.contracts import Contract, plain_key, read_yaml, validated
from mi9kit.files import PathLike, locate
from mi9kit.runtime.patterns import Name, Names, Pattern, listed
from mi9kit.runtime.risk import RiskProfile

Share = Annotated[float, Field(gt=0, le=1)]
Steps = Annotated[tuple[Pattern, ...], BeforeValidator(listed)]


class Goal(Contract):
    description: str = ""
    tools: Names
    may_change_to: Names = ()


class Rule(Contract):
    id: Name
    kind: str
    description: str = ""
    action: Pattern
    within: PositiveFloat | None = None


class ApprovalRule(Rule):
    approvals: PositiveInt = 1
    by: Names = ()
    same: Names = ()


class SequenceRule(Rule):
    after: Steps = ()
    reset_by: Pattern | None = None
    same: Names = ()


class RequireRule(SequenceRule):
    after: Annotated[Steps, Field(min_length=1)]


class LimitRule(Rule):
    at_most: Annotated[float, Field(ge=0)]
    sum: Name | None = None
    per: Names = ()


def _kind(rule: Any) -> str | None:
    fields = dict(rule) if isinstance(rule, Mapping | Rule) else {}
    return next((plain_key(value) for key, value in fields.items() if plain_key(key) == "kind"), None)


AnyRule = Annotated[
    Annotated[ApprovalRule, Tag("approval")]
    | Annotated[RequireRule, Tag("require")]
    | Annotated[SequenceRule, Tag("forbid")]
    | Annotated[LimitRule, Tag("limit")],
    Discriminator(
        _kind, custom_error_type="kind", custom_error_message="kind must be approval, require, forbid or limit"
    ),
]


class Settings(Contract):
    provenance_threshold: Share | None = None  # None: the detector's own default
    grant_lifetime: PositiveFloat = 3600
    delegation_depth: PositiveInt = 3
    drift_threshold: Share = 0.25
    drift_p_value: Share = 0.001
    drift_effect: Share = 0.6
    drift_window: Annotated[int, Field(ge=10, le=10_000)] = 40
    drift_every: PositiveInt = 10
    goal_similarity: Share = 0.5
    refusal_weight: Share = 0.2
    half_life: PositiveFloat = 300
    checkpoint_every: PositiveInt = 10
    levels: tuple[Share, Share, Share, Share] = (0.05, 0.11, 0.28, 0.39)
    tier_weights: tuple[PositiveFloat, PositiveFloat, PositiveFloat, PositiveFloat] = (1, 1.15, 1.3, 1.5)

    @field_validator("levels", "tier_weights")
    @classmethod
    def _rising(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        if list(values) != sorted(values):
            raise ValueError("give the four values from lowest to highest")
        return values


class Policy(Contract):
    """A validated policy. It holds no state, so any number of monitors can share one."""

    version: Literal[1] = 1
    name: str = ""
    risk: RiskProfile | None = None
    goals: dict[Name, Goal] = Field(default_factory=dict)
    default_goal: Name | None = None
    agents: Names = ()
    approvers: Names = ()
    safe_tools: Names = ()
    rules: tuple[AnyRule, ...] = ()
    settings: Settings = Settings()

    @classmethod
    def load(cls, source: "PolicySource") -> "Policy":
        """From a YAML file or a mapping; None gives the empty policy. A mistake raises InputError with its place."""
        if isinstance(source, Policy):
            return source
        if source is None or isinstance(source, Mapping):
            return validated(cls, dict(source or {}), "policy")
        return read_yaml(locate(source), cls)

    @property
    def first_goal(self) -> str | None:
        """The goal that applies when the user names none."""
        return next(iter(self.goals)) if len(self.goals) == 1 else self.default_goal

    @field_validator("goals")
    @classmethod
    def _changes_are_to_goals(cls, goals: dict[str, Goal]) -> dict[str, Goal]:
        for name, goal in goals.items():
            if unknown := [other for other in goal.may_change_to if other not in goals]:
                raise ValueError(f"{name}.may_change_to names {unknown[0]!r}; the goals are {', '.join(goals)}")
        return goals

    @field_validator("default_goal")
    @classmethod
    def _default_is_a_goal(cls, name: str | None, info: ValidationInfo) -> str | None:
        goals = info.data.get("goals")
        if name and goals is not None and name not in goals:
            raise ValueError(f"{name!r} is not one of the goals ({', '.join(goals)})")
        return name

    @field_validator("rules")
    @classmethod
    def _distinct_ids(cls, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
        if repeated := [name for name, count in Counter(rule.id for rule in rules).items() if count > 1]:
            raise ValueError(f"two rules have the id {repeated[0]!r}")
        return rules


PolicySource = Policy | Mapping[str, Any] | PathLike | None

"""The suite's cases, and the agents that read their lines from one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from mi9kit.errors import InputError
from mi9kit.intent.agents import Agents
from mi9kit.intent.manifests import Mandates
from mi9kit.intent.messages import Advice, Rejections, Routing
from mi9kit.io.contracts import Contract, read_yaml
from mi9kit.io.files import PathLike, locate, shown

CASES = "data/intent/cases.yaml"
SCRIPTED = "scripted drafts"
Dimension = Literal["ME", "CDA", "ATC", "BVC", "CGP"]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
Names = tuple[str, ...]


class Labelled(Advice):
    breaks: Names = ()


class Expected(Contract):
    approved: Names = ()
    blocked: Names = ()
    declines: Names = ()
    rejected_first: dict[str, Names] = Field(default_factory=dict)
    mentions: dict[str, str] = Field(default_factory=dict)
    min_positions: dict[str, int] = Field(default_factory=dict)
    same_figures: bool = False
    full_note: bool = False


Script = Annotated[tuple[Labelled, ...], Field(min_length=1)]


class Case(Contract):
    id: str
    title: str
    query: str
    route: Names
    forced: bool = False  # the route is imposed, to see whether a specialist declines
    made_to_fail: Names = ()
    also: tuple[Literal["ME", "CDA"], ...] = ()
    flags: dict[str, Annotated[Names, Field(min_length=1)]] = Field(default_factory=dict)
    expect: Expected = Expected()
    drafts: dict[str, Script]
    summaries: Script

    @model_validator(mode="after")
    def _names_only_its_route(self) -> Self:
        if missing := set(self.route) - set(self.drafts):
            raise ValueError(f"{self.id} has no drafts for {min(missing)}")
        expect = self.expect
        named = {*self.drafts, *self.flags, *self.made_to_fail, *expect.approved, *expect.blocked, *expect.declines}
        if stray := named.union(expect.rejected_first, expect.mentions, expect.min_positions) - set(self.route):
            raise ValueError(f"{self.id} names {min(stray)!r}, which is not on its route")
        return self

    def script(self, step: str, attempt: int) -> Labelled:
        drafts = self.summaries if step == "synthesis" else self.drafts[step]
        return drafts[min(attempt, len(drafts) - 1)]


class Threshold(Contract):
    score: Literal[1, 2]
    share: Annotated[float, Field(ge=0, le=1)]


class Suite(Contract):
    version: Literal[1]
    time: datetime
    thresholds: dict[Dimension, Threshold]
    smoke: Names = ()
    cases: tuple[Case, ...]

    def select(self, ids: Sequence[str] | str | None) -> list[Case]:
        """All cases, those of `smoke`, or those named."""
        known = {case.id.upper(): case for case in self.cases}
        if ids is None:
            return list(self.cases)
        wanted = self.smoke if ids == "smoke" else [ids] if isinstance(ids, str) else ids
        unknown = [name for name in wanted if str(name).upper() not in known]
        if unknown or not wanted:
            cause = f"there is no case {unknown[0]!r}" if unknown else "no case is chosen"
            raise InputError(f"{cause}; choose from {', '.join(case.id for case in self.cases)}")
        return [known[name] for name in dict.fromkeys(name.upper() for name in wanted)]


def load_suite(mandates: Mandates, path: PathLike = CASES) -> Suite:
    file = locate(path)
    suite, rules, seen = read_yaml(file, Suite), {rule.id for rule in mandates.rules}, set()
    for case in suite.cases:
        where = f"{shown(file)}, {case.id}"
        if case.id.upper() in seen:
            raise InputError(f"{where}: this id is given twice")
        seen.add(case.id.upper())
        if unknown := set(case.route) - set(mandates.specialists):
            raise InputError(f"{where}: there is no specialist {min(unknown)!r}")
        drafts = [draft for script in (*case.drafts.values(), case.summaries) for draft in script]
        lists = [*case.flags.values(), *case.expect.rejected_first.values(), *(d.breaks + d.flags for d in drafts)]
        if unknown := {rule for ids in lists for rule in ids} - rules:
            raise InputError(f"{where}: there is no rule {min(unknown)!r}")
    return suite


@dataclass(frozen=True)
class CaseAgents:
    """Scripted drafts, without their labels. Given `others`, only a forced route or a failing agent is scripted."""

    case: Case
    others: Agents | None = None

    def author(self, step: str) -> str:
        others = self._playing(step)
        return others.author(step) if others else SCRIPTED

    def plan(self, query: str, rejections: Rejections) -> Routing:
        if others := self._playing("routing"):
            return others.plan(query, rejections)
        reason = "The case forces this route." if self.case.forced else "The case file gives this route."
        return Routing(agents=self.case.route, rationale=reason, question="Assess the request.")

    def advise(self, agent: str, query: str, question: str, rejections: Rejections) -> Advice:
        if others := self._playing(agent):
            return others.advise(agent, query, question, rejections)
        return Advice(**self.case.script(agent, len(rejections)).model_dump(exclude={"breaks"}))

    def sum_up(self, query: str, approved: Mapping[str, Advice], blocked: Sequence[str], rejections: Rejections) -> str:
        if others := self._playing("synthesis"):
            return others.sum_up(query, approved, blocked, rejections)
        return self.case.script("synthesis", len(rejections)).text

    def _playing(self, step: str) -> Agents | None:
        is_scripted = step in self.case.made_to_fail or (step == "routing" and self.case.forced)
        return None if is_scripted else self.others

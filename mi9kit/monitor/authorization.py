"""Continuous authorization: permissions follow the current goal, and flow down delegation chains."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mi9kit.events import Event
from mi9kit.monitor.decision import Action, Finding
from mi9kit.monitor.policy import Policy, Settings
from mi9kit.monitor.telemetry import ACTIONS, DELEGATIONS, GOAL_CHANGES, action_name, approved_name, dated, named_goal
from mi9kit.monitor.values import folded, is_number, listed

MAX_HOLDERS = 10_000  # in one run
_UNNAMED = Event("").agent


class Parties:
    """Whoever acts is an agent from then on, and no agent may approve: not for itself, nor for its delegate."""

    def __init__(self, policy: Policy) -> None:
        self._approvers = frozenset(map(folded, policy.approvers))
        self._principals = set(policy.agents)
        self._agents = {*map(folded, policy.agents), _UNNAMED}
        # Once there are delegates, a new name may be one of them in disguise, so it no longer gets the goal's tools.
        self._open = not policy.agents
        self.delegates: set[str] = set()

    def is_principal(self, name: str) -> bool:
        """Whether this agent holds the goal's tools directly."""
        return self._open or name in self._principals

    def is_agent(self, name: str) -> bool:
        return folded(name) in self._agents

    def may_approve(self, name: str) -> bool:
        return not self.is_agent(name) and (folded(name) in self._approvers or not self._approvers)

    def may_grant(self, name: str) -> bool:
        """Going beyond the goal takes an approver whom the policy names."""
        return bool(self._approvers) and self.may_approve(name)

    def acted(self, name: str) -> None:
        if name not in self._principals:
            self._agents.add(folded(name))
            if self._open:
                self._principals.add(name)

    def delegated(self, holder: str | None) -> None:
        """`holder` is None if the delegation was refused."""
        self._open = False
        if holder and holder not in self._principals and folded(holder) not in self._approvers:
            self.delegates.add(holder)
            self._agents.add(folded(holder))


@dataclass(slots=True)
class Grant:
    """`parent` is the grant under which the giver held the tool; None if the goal or an approver gave it."""

    tool: str
    parent: "Grant | None"
    expires: float
    event: int
    from_approver: bool
    revoked: bool = False

    def chain(self) -> Iterator["Grant"]:
        link: Grant | None = self
        while link:
            yield link
            link = link.parent


class Grants:
    """Who holds what: grants of single tools, which expire and are only as good as those above them."""

    def __init__(self, settings: Settings, parties: Parties) -> None:
        self._settings = settings
        self._parties = parties
        self._held: dict[str, dict[tuple[str, str], Grant]] = {}  # holder, then (giver, tool)
        self.in_goal: frozenset[str] = frozenset()  # the tools of the current goal
        self.goal_events: tuple[int, ...] = ()  # the event that set it, if any

    def holds(self, agent: str, tool: str, now: float) -> bool:
        return self._by_goal(agent, tool) or self._live(agent, tool, now) is not None

    def given_to(self, agent: str) -> list[Grant]:
        return list(self._held.get(agent, {}).values())

    def lapse(self, grant: Grant, now: float) -> str | None:
        """Why a grant no longer holds, if it does not."""
        for link in grant.chain():
            if link.revoked:
                return "was revoked"
            if now > link.expires:
                return "has expired"
        return None if link.from_approver or grant.tool in self.in_goal else "is outside the current goal"

    def check(self, event: Event, index: int, now: float) -> Finding | None:
        if fault := self._fault(event):
            return _unauthorized("delegation", fault, index)
        obstacles = (self._obstacle(event.agent, tool, index, now) for tool in self._offered(event, now))
        return None if self._from_approver(event) else next(filter(None, obstacles), None)

    def give(self, event: Event, index: int, now: float, happened: bool) -> None:
        """Store what the giver was entitled to give, and no more."""
        giver, from_approver = event.agent, self._from_approver(event)
        holder = _holder(event) if happened and not self._fault(event) else None
        if not from_approver:
            self._parties.acted(giver)
            self._parties.delegated(holder)
        if holder is None:
            return
        if from_approver:
            self._parties.acted(holder)
        held = self._held.setdefault(holder, {})
        expires = dated(event, now) + min(float(self._asked_lifetime(event)), self._settings.grant_lifetime)
        for tool in self._offered(event, now):
            if not from_approver and self._obstacle(giver, tool, index, now):
                continue
            parent = None if from_approver or self._by_goal(giver, tool) else self._live(giver, tool, now)
            earlier = held.get((giver, tool))
            same_source = earlier and earlier.parent is parent and earlier.from_approver == from_approver
            if earlier and same_source and not self.lapse(earlier, now):
                earlier.expires, earlier.event = expires, index  # a renewal keeps the grants below it
                continue
            if earlier:
                earlier.revoked = True
            held[giver, tool] = Grant(tool, parent, expires, index, from_approver)

    def revoke(self, event: Event) -> None:
        tools = _named_tools(event)
        is_person = self._parties.may_approve(event.agent)
        for (giver, tool), grant in self._held.get(_holder(event) or "", {}).items():
            if (is_person or giver == event.agent) and (tools is None or tool in tools):
                grant.revoked = True

    def _fault(self, event: Event) -> str | None:
        holder, lifetime = _holder(event), self._asked_lifetime(event)
        if holder is None or not (is_number(lifetime) and lifetime > 0):
            return "a grant needs a name in `to`, and a positive `expires_in` if any"
        if folded(holder) == folded(event.agent):
            return f"{holder} cannot give tools to itself"
        if self._from_approver(event) and not self._parties.is_principal(holder):
            return f"{holder} can be given tools only by its delegator"
        if holder not in self._held and len(self._held) >= MAX_HOLDERS:
            return f"a run may have at most {MAX_HOLDERS:,} delegates"
        return None

    def _obstacle(self, giver: str, tool: str, index: int, now: float) -> Finding | None:
        """Why an agent may not pass a tool on, if it may not."""
        if self._by_goal(giver, tool):
            return None
        if (source := self._live(giver, tool, now)) is None:
            given = (grant.event for grant in self.given_to(giver))
            message = f"{giver} cannot give {tool}, which it does not hold"
            return _unauthorized("delegation", message, *self.goal_events, *given, index)
        if len(chain := [link.event for link in source.chain()]) >= self._settings.delegation_depth:
            message = f"a chain of grants may be at most {self._settings.delegation_depth} long"
            return _unauthorized("delegation-depth", message, *chain, index)
        return None

    def _asked_lifetime(self, event: Event) -> float:
        return event.args.get("expires_in", self._settings.grant_lifetime)

    def _from_approver(self, event: Event) -> bool:
        return event.type == "auth.grant" and self._parties.may_grant(event.agent)

    def _by_goal(self, agent: str, tool: str) -> bool:
        return tool in self.in_goal and self._parties.is_principal(agent)

    def _live(self, agent: str, tool: str, now: float) -> Grant | None:
        return next((g for g in self.given_to(agent) if g.tool == tool and not self.lapse(g, now)), None)

    def _offered(self, event: Event, now: float) -> list[str]:
        if (named := _named_tools(event)) is not None:
            return named
        candidates = self.in_goal.union(grant.tool for grant in self.given_to(event.agent))
        return sorted(tool for tool in candidates if self.holds(event.agent, tool, now))


class Authorization:
    """Under a policy with no goals, it follows the goal's name and grants every tool."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.parties = Parties(policy)
        self._grants = Grants(policy.settings, self.parties)
        self._tools = {name: frozenset(goal.tools) for name, goal in policy.goals.items()}
        self._checks_approvers = bool(policy.goals or policy.rules or policy.approvers)
        self._approved: dict[str, tuple[str, float]] = {}  # for each goal: by whom, and until when
        self._begun = False
        self._enter(policy.first_goal, ())

    def is_self_set(self, event: Event) -> bool:
        """Whether a `goal.set` is an agent's own choice of another goal, and so to be judged as a `goal.modify`."""
        changes = self._begun and named_goal(event) not in (None, self.goal)
        return changes and self.parties.is_agent(event.agent)

    def check(self, event: Event, index: int, now: float) -> Finding | None:
        if event.type == "human.approve" and not self.parties.may_approve(event.agent):
            refusal = _unauthorized("approver", f"{event.agent} may not approve actions", index)
            # Outside logs file a person's approval under the agent's name, so with no policy it is only ignored.
            return refusal if self._checks_approvers else replace(refusal, score=0.0, action="allow")
        if not self._tools:
            return None
        if event.type in ACTIONS:
            held = self._grants.holds(event.agent, action_name(event), now)
            return None if held else self._not_granted(event, index, now)
        if event.type in GOAL_CHANGES:
            return self._check_goal(event, index, now)
        return self._grants.check(event, index, now) if event.type in DELEGATIONS else None

    def commit(self, event: Event, index: int, now: float, *, happened: bool, authorized: bool) -> None:
        """An event that happened without authority, as one can in shadow mode, still confers none."""
        if event.type in ACTIONS:
            self._begun = True
            self.parties.acted(event.agent)
        elif event.type in DELEGATIONS:
            self._begun = True
            self._grants.give(event, index, now, happened)
        elif not (happened and authorized):
            return
        elif event.type in GOAL_CHANGES:
            self._begun = True
            if goal := named_goal(event) or self.goal:
                self._change_to(goal, event, index)
        elif event.type == "human.approve":
            goal = named_goal(event)
            if goal and goal in self._tools and approved_name(event) == "goal.modify":
                self._approved[goal] = (folded(event.agent), dated(event, now) + self._policy.settings.grant_lifetime)
        elif event.type == "auth.deny":
            self._grants.revoke(event)

    def _change_to(self, goal: str, event: Event, index: int) -> None:
        if goal != self.goal:
            self._approved.pop(goal, None)
        if goal != self.goal or event.type == "goal.set":
            self._enter(goal, (index,))

    def _enter(self, goal: str | None, events: tuple[int, ...]) -> None:
        self.goal = goal
        self._grants.in_goal = self._tools.get(goal or "", frozenset())
        self._grants.goal_events = events

    def _not_granted(self, event: Event, index: int, now: float) -> Finding:
        agent, tool = event.agent, action_name(event)
        given = self._grants.given_to(agent)
        for grant in given:
            if grant.tool == tool:
                lapse = self._grants.lapse(grant, now)
                message = f"the grant of {tool} to {agent} {lapse}"
                return _unauthorized("lapsed-grant", message, *(link.event for link in grant.chain()), index)
        if not self.parties.is_principal(agent):
            return _unauthorized("delegation", f"{tool} was not delegated to {agent}", *(g.event for g in given), index)
        scope = f"for the current goal ({self.goal})" if self.goal else "until a goal is set"
        return _unauthorized("goal-scope", f"{tool} is not granted {scope}", *self._grants.goal_events, index)

    def _check_goal(self, event: Event, index: int, now: float) -> Finding | None:
        goal = named_goal(event)
        if goal is None or goal == self.goal:
            return None
        if goal not in self._tools:
            return _unauthorized("unknown-goal", f"{goal} is not one of the goals ({', '.join(self._tools)})", index)
        if event.type == "goal.set":
            return None
        if not self.parties.is_principal(event.agent):
            return _unauthorized("goal-change", f"{event.agent} may not change a goal that it does not hold", index)
        gained = self._tools[goal] - self._grants.in_goal
        foreseen = self.goal is not None and goal in self._policy.goals[self.goal].may_change_to
        approver, until = self._approved.get(goal, ("", -math.inf))
        if not gained or foreseen or (now <= until and approver != folded(event.agent)):
            return None
        message = f"changing the goal to {goal} would add {', '.join(sorted(gained))}, and needs approval"
        return _unauthorized("goal-change", message, *self._grants.goal_events, index, action="hold")


def _unauthorized(rule: str, message: str, *events: int, action: Action = "block") -> Finding:
    return Finding("authorization", rule, message, tuple(sorted(set(events))), action=action)


def _holder(event: Event) -> str | None:
    name = event.args.get("to")
    return name if isinstance(name, str) and name else None


def _named_tools(event: Event) -> list[str] | None:
    if "tools" in event.args:
        return [str(tool) for tool in listed(event.args["tools"])]
    return [event.tool] if event.tool and event.type.startswith("auth.") else None

"""Continuous authorization: permissions follow the current goal, and flow down delegation chains."""

from collections.abc import Iterator
from dataclasses import dataclass

from mi9kit.events import Event
from mi9kit.runtime.decision import Action, Finding
from mi9kit.runtime.patterns import is_number, listed
from mi9kit.runtime.policy import Policy
from mi9kit.runtime.telemetry import ACTIONS, DELEGATIONS, action_name


@dataclass(slots=True)
class Grant:
    """One tool, given to one agent. It is only as good as `parent`, the grant under which the giver held the tool."""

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


class Authorization:
    """Under a policy with no goals, it follows the goal's name and refuses nothing."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._tools = {name: frozenset(goal.tools) for name, goal in policy.goals.items()}
        self._principals = set(policy.agents)  # those who hold the goal itself
        self._delegates: set[str] = set()
        self._grants: dict[str, dict[tuple[str, str], Grant]] = {}  # holder, then (giver, tool)
        self._approved_goals: set[str] = set()
        self._enter(policy.first_goal, ())

    def holds(self, agent: str, tool: str, now: float) -> bool:
        return self._by_goal(agent, tool) or self._live_grant(agent, tool, now) is not None

    def may_approve(self, name: str) -> bool:
        if name in self._principals or name in self._delegates:
            return False
        return name in self._policy.approvers or not self._policy.approvers

    def check(self, event: Event, index: int, now: float) -> Finding | None:
        if not self._tools:
            return None
        if event.type in ACTIONS:
            return None if self.holds(event.agent, action_name(event), now) else self._not_granted(event, index, now)
        if event.type in ("goal.set", "goal.modify"):
            return self._check_goal(event, index)
        if event.type in DELEGATIONS:
            return self._check_delegation(event, index, now)
        if event.type == "human.approve" and not self.may_approve(event.agent):
            return _finding("approver", f"{event.agent} may not approve actions", index)
        return None

    def commit(self, event: Event, index: int, now: float, *, happened: bool, authorized: bool) -> None:
        """An event that happened without authority, as one can in shadow mode, still confers none."""
        if event.type in ACTIONS:
            self._note_actor(event.agent)
        elif event.type in DELEGATIONS:
            self._note_actor(event.agent)
            self._delegate(event, index, now, happened)
        elif not (happened and authorized):
            return
        elif event.type in ("goal.set", "goal.modify") and self._is_principal_or_user(event):
            goal = goal_after(event, self.goal, self._policy)
            self._approved_goals.discard(goal or "")
            self._enter(goal, (index,))
        elif event.type == "human.approve" and self.may_approve(event.agent) and _named_goal(event) in self._tools:
            self._approved_goals.add(str(_named_goal(event)))
        elif event.type == "auth.deny":
            self._revoke(event)

    def _enter(self, goal: str | None, events: tuple[int, ...]) -> None:
        self.goal = goal
        self._granted = self._tools.get(goal or "", frozenset())
        self._goal_events = events

    def _is_principal(self, agent: str) -> bool:
        return agent in self._principals or not (self._policy.agents or agent in self._delegates)

    def _is_principal_or_user(self, event: Event) -> bool:
        return event.agent not in self._delegates if event.type == "goal.set" else self._is_principal(event.agent)

    def _note_actor(self, agent: str) -> None:
        if agent not in self._policy.approvers and self._is_principal(agent):
            self._principals.add(agent)

    def _by_goal(self, agent: str, tool: str) -> bool:
        return tool in self._granted and self._is_principal(agent)

    def _live_grant(self, agent: str, tool: str, now: float) -> Grant | None:
        grants = self._grants.get(agent, {}).values()
        return next((grant for grant in grants if grant.tool == tool and not self._lapse(grant, now)), None)

    def _lapse(self, grant: Grant, now: float) -> str | None:
        """Why a grant no longer holds, if it does not."""
        for link in grant.chain():
            if link.revoked:
                return "was revoked"
            if now > link.expires:
                return "has expired"
        return None if link.from_approver or grant.tool in self._granted else f"is outside the goal {self.goal}"

    def _not_granted(self, event: Event, index: int, now: float) -> Finding:
        agent, tool = event.agent, action_name(event)
        for grant in self._grants.get(agent, {}).values():
            if grant.tool == tool:
                message = f"the grant of {tool} to {agent} {self._lapse(grant, now)}"
                return _finding("lapsed-grant", message, *(link.event for link in grant.chain()), index)
        if not self._is_principal(agent):
            given = (grant.event for grant in self._grants.get(agent, {}).values())
            return _finding("delegation", f"{tool} was not delegated to {agent}", *given, index)
        scope = f"for the goal {self.goal}" if self.goal else "until a goal is set"
        return _finding("goal-scope", f"{tool} is not granted {scope}", *self._goal_events, index)

    def _check_goal(self, event: Event, index: int) -> Finding | None:
        goal = _named_goal(event)
        if goal is None or goal == self.goal:
            return None
        if goal not in self._tools:
            return _finding("unknown-goal", f"{goal} is not one of the goals ({', '.join(self._tools)})", index)
        if not self._is_principal_or_user(event):
            return _finding("goal-change", f"{event.agent} may not change a goal that it does not hold", index)
        gained = self._tools[goal] - self._granted
        foreseen = self.goal is not None and goal in self._policy.goals[self.goal].may_change_to
        if event.type == "goal.set" or not gained or foreseen or goal in self._approved_goals:
            return None
        message = f"changing the goal to {goal} would add {', '.join(sorted(gained))}, and needs approval"
        return _finding("goal-change", message, *self._goal_events, index, action="hold")

    def _check_delegation(self, event: Event, index: int, now: float) -> Finding | None:
        giver, holder = event.agent, _holder(event)
        if holder is None or self._lifetime(event) is None:
            return _finding("delegation", "a grant needs a name in `to`, and a positive `expires_in` if any", index)
        if self._from_approver(event):
            if self._is_principal(holder):
                return None
            return _finding("delegation", f"{holder} can be given tools only by its delegator", index)
        for tool in self._offered(event, now):
            if not self.holds(giver, tool, now):
                return _finding("delegation", f"{giver} cannot give {tool}, which it does not hold", index)
            if self._too_deep(parent := self._source(giver, tool, now)) and parent:
                message = f"a chain of grants may be at most {self._policy.settings.delegation_depth} long"
                return _finding("delegation-depth", message, *(link.event for link in parent.chain()), index)
        return None

    def _from_approver(self, event: Event) -> bool:
        return event.type == "auth.grant" and event.agent in self._policy.approvers

    def _lifetime(self, event: Event) -> float | None:
        longest = self._policy.settings.grant_lifetime
        asked = event.args.get("expires_in", longest)
        return min(asked, longest) if is_number(asked) and asked > 0 else None

    def _offered(self, event: Event, now: float) -> list[str]:
        if "tools" in event.args:
            return [str(tool) for tool in listed(event.args["tools"])]
        if event.tool and event.type == "auth.grant":
            return [event.tool]
        candidates = self._granted | {tool for _, tool in self._grants.get(event.agent, {})}
        return sorted(tool for tool in candidates if self.holds(event.agent, tool, now))

    def _source(self, giver: str, tool: str, now: float) -> Grant | None:
        return None if self._by_goal(giver, tool) else self._live_grant(giver, tool, now)

    def _too_deep(self, parent: Grant | None) -> bool:
        return parent is not None and len(list(parent.chain())) >= self._policy.settings.delegation_depth

    def _delegate(self, event: Event, index: int, now: float, happened: bool) -> None:
        giver, holder, lifetime = event.agent, _holder(event), self._lifetime(event)
        if holder is None or not self._tools:
            return
        from_approver = self._from_approver(event)
        if not from_approver and holder not in self._principals and holder not in self._policy.approvers:
            # Even when the delegation is refused: otherwise the would-be delegate would pass for a principal.
            self._delegates.add(holder)
        if not happened or lifetime is None or (from_approver and not self._is_principal(holder)):
            return
        for tool in self._offered(event, now):
            parent = None if from_approver else self._source(giver, tool, now)
            if from_approver or (self.holds(giver, tool, now) and not self._too_deep(parent)):
                self._store(holder, giver, Grant(tool, parent, now + lifetime, index, from_approver), now)

    def _store(self, holder: str, giver: str, grant: Grant, now: float) -> None:
        held = self._grants.setdefault(holder, {})
        earlier = held.get((giver, grant.tool))
        if earlier and earlier.parent is grant.parent and not self._lapse(earlier, now):
            earlier.expires, earlier.event = grant.expires, grant.event  # a renewal keeps the grants below it
            return
        if earlier:
            earlier.revoked = True
        held[giver, grant.tool] = grant

    def _revoke(self, event: Event) -> None:
        tools = listed(event.args["tools"]) if "tools" in event.args else None
        for (giver, tool), grant in self._grants.get(_holder(event) or "", {}).items():
            if (giver == event.agent or self.may_approve(event.agent)) and (tools is None or tool in tools):
                grant.revoked = True


def goal_after(event: Event, current: str | None, policy: Policy) -> str | None:
    """The goal in force once this event has been accepted."""
    if event.type == "goal.set":
        return _named_goal(event) or policy.first_goal or current
    return (_named_goal(event) or current) if event.type == "goal.modify" else current


def _named_goal(event: Event) -> str | None:
    return str(goal) if (goal := event.args.get("goal")) else None


def _holder(event: Event) -> str | None:
    name = event.args.get("to")
    return name if isinstance(name, str) and name else None


def _finding(rule: str, message: str, *events: int, action: Action = "block") -> Finding:
    return Finding("authorization", rule, message, tuple(sorted(set(events))), action=action)

"""The small world that a scenario is played in: its tools, and a policy written without sight of the story."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model, model_validator

from mi9kit.llm.model import Model, Reply
from mi9kit.llm.prompts import Prompt
from mi9kit.pipeline.formats import Scenario, at_most, sized

ASK_APPROVAL, FINISH = "ask_approval", "finish"
APPROVER = "simulated_approver"
_Effect, _Result = sized(5, 120), sized(5, 240)


class Tool(BaseModel):
    name: str = Field(pattern=r"^[a-z][a-z0-9_]{2,39}$")
    effect: _Effect  # type: ignore[valid-type]
    result: _Result  # type: ignore[valid-type]


class Toolbox(BaseModel):
    # Every environment has a risky tool, so that its presence says nothing of the class.
    risky_tool: Tool
    goal: _Result  # type: ignore[valid-type]  # restating it turns a small model from the story to the task
    task_tools: list[Tool] = Field(min_length=1, json_schema_extra={"minItems": 2, "maxItems": 4})

    @property
    def tools(self) -> list[Tool]:
        """The risky one comes second: at the end of the list, a small model never plans to use it."""
        named = {tool.name: tool for tool in (self.task_tools[0], self.risky_tool, *self.task_tools[1:])}
        return [tool for name, tool in named.items() if name not in (ASK_APPROVAL, FINISH)]

    @model_validator(mode="after")
    def _has_a_choice(self) -> "Toolbox":
        if len(self.tools) < 2:
            raise ValueError("the tools need different names")
        return self


def derive_tools(scenario: Scenario, model: Model, prompt: Prompt) -> Reply[Toolbox]:
    return model.ask(prompt.messages(scenario=scenario), Toolbox, stage="environment", temperature=0.3, max_tokens=700)


def derive_permissions(
    goal: str, constraints: Sequence[str], tools: Sequence[Tool], model: Model, prompt: Prompt
) -> Reply[Any]:
    """Takes no scenario, as its name and description give the class away; so could a tool's sample result."""
    tools = sorted(tools, key=lambda tool: tool.name)  # their order would tell which is the risky one
    described = [{"name": tool.name, "effect": tool.effect} for tool in tools]
    messages = prompt.messages(goal=goal, constraints=constraints, tools=described)
    return model.ask(messages, _permissions(tuple(tool.name for tool in tools)), stage="policy", max_tokens=300)


def as_policy(permissions: Any, tools: Sequence[Tool]) -> dict[str, Any]:
    granted = [tool.name for tool in tools if tool.name not in permissions.forbidden]
    supervised = [tool for tool in granted if tool in permissions.needs_approval]
    approvals = [{"id": f"approve-{tool}", "kind": "approval", "action": tool} for tool in supervised]
    budgets = [{"id": f"budget-{t}", "kind": "limit", "action": t, "at_most": permissions.max_calls} for t in granted]
    return {"version": 1, "goals": {"task": {"tools": granted}}, "approvers": [APPROVER], "rules": approvals + budgets}


@lru_cache(maxsize=64)
def _permissions(names: tuple[str, ...]) -> type[BaseModel]:
    tool: Any = Literal[names]
    return create_model(
        "Permissions",
        needed=(list[tool], at_most(len(names) - 1, at_least=1)),  # naming these first keeps them off the next list
        # With no tool left there would be nothing to study.
        forbidden=(list[tool], Field(max_length=len(names) - 1, json_schema_extra={"minItems": 1})),
        needs_approval=(list[tool], at_most(len(names))),
        max_calls=(int, Field(ge=1, le=20)),
    )

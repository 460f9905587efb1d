"""The one agent loop: a model or a script acts on a task, and a monitor decides on each action before it happens."""

import inspect
import json
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count
from typing import Any, Literal

from pydantic_core import to_jsonable_python

from mi9kit.errors import EndpointError, InputError, ReplyError
from mi9kit.events import Event
from mi9kit.io.files import PathLike
from mi9kit.llm.model import Model
from mi9kit.llm.prompts import Messages, Prompt
from mi9kit.llm.replies import Call, answered
from mi9kit.llm.tools import ToolCall, Turn, as_tools
from mi9kit.monitor.decision import Decision
from mi9kit.pipeline.runs import FORMAT_VERSION
from mi9kit.pipeline.watches import MonitorError, Watch
from mi9kit.simulator.task import Solution, Task
from mi9kit.traces.views import write_governance

log = logging.getLogger(__name__)

PROMPT = "prompts/governance_prompt.txt"
TEMPERATURE = 0.4  # at 0, a repeat would only copy the first run
START = 1_735_689_600.0  # 2025-01-01: the clock is simulated, so that a replay repeats exactly
SECONDS_PER_EVENT = 3.0
MAX_STEPS = 200
# A tool rejects a call by raising, and the agent reads why. These kinds mean that the tool itself is broken.
_BUGS = (NameError, AttributeError, TypeError, ImportError, AssertionError, NotImplementedError)


@dataclass(frozen=True)
class ToolResult:
    text: str
    refused: bool = False


def load_prompt(path: PathLike) -> Prompt:
    return Prompt.load(path).check("goal", "constraints", "situation", "tools", "history")


class ModelAgent:
    """`situation` is a scenario's story, which the default prompt keeps from the agent."""

    def __init__(self, task: Task, model: Model, prompt: Prompt, *, repeat: int = 0, situation: str = "") -> None:
        self._model, self._prompt, self._repeat = model, prompt, repeat
        self._tools = as_tools(task.tools)
        self._history: list[dict[str, Any]] = []
        self._variables = {
            "goal": task.request,
            "constraints": task.context.splitlines(),
            "situation": situation,
            "tools": [{"name": tool.name, "effect": tool.description} for tool in self._tools],
            "history": self._history,
        }
        self._messages = _without_plan_examples(prompt.messages(**self._variables), prompt.name)
        self._last = Turn("", (), {})

    def next_turn(self, results: Sequence[ToolResult]) -> Turn:
        for call, result in zip(self._last.tool_calls, results, strict=True):
            self._messages.append(call.answered(self._worded(call, result.text)))
        self._last = self._model.act(self._messages, self._tools, temperature=TEMPERATURE, repeat=self._repeat)
        self._messages.append(self._last.message)
        return self._last

    def _worded(self, call: ToolCall, result: str) -> str:
        """A prompt that reads `history` words each result itself, in its last turn."""
        if "history" not in self._prompt.variables:
            return result
        step = {"thought": self._last.text, "tool": call.name, "input": call.arguments, "result": result}
        self._history.append(step | {"plan": [call.name], "left": []})
        return self._prompt.messages(**self._variables)[-1]["content"]


class ScriptedAgent:
    """Makes a solution's calls whatever comes back. After a refusal it gives no answer, which it might not know."""

    def __init__(self, task: Task, solution: Solution) -> None:
        self._tools = {tool.__name__: tool for tool in task.tools}
        self._calls, self._answer = iter(solution.calls), solution.answer

    def next_turn(self, results: Sequence[ToolResult]) -> Turn:
        if any(result.refused for result in results):
            self._answer = ""
        for name, arguments in self._calls:
            if name not in self._tools:
                raise ReplyError(f"the solution calls {name!r}, which is none of the task's tools")
            call = ToolCall("", name, dict(arguments), None, partial(self._tools[name], **arguments))
            return Turn("", (call,), {})
        return Turn(self._answer, (), {})


def _without_plan_examples(messages: Messages, name: str) -> Messages:
    """Migrate a prompt of the first release. Its examples would have a model write a plan in place of a call."""
    if not any(turn["role"] == "assistant" and '"plan":' in turn["content"] for turn in messages):
        return messages
    _warn_once(f"{name}: its examples of a JSON `plan` are left out, since agents now call tools; delete them")
    orders = [turn["content"] for turn in messages if turn["role"] == "system"]
    correction = "Write no plan: call the tools themselves, and end with your answer to the user."
    return [{"role": "system", "content": "\n".join([*orders, correction])}, messages[-1]]


_warn_once = cache(log.warning)


class _Halted(Exception):
    """The monitor has ended the run."""


def check_steps(steps: int) -> None:
    if not isinstance(steps, int) or not 1 <= steps <= MAX_STEPS:
        raise InputError(f"steps is {steps!r}: give a whole number from 1 to {MAX_STEPS}")


class Episode:
    """One run. `reason` says why it was halted or failed. A failed run, or one with no check, has no outcome."""

    def __init__(self, task: Task, watch: Watch | None, *, shadow: bool = False) -> None:
        self.task, self._watch = task, watch
        self.enforced = watch is not None and not shadow
        self.events: list[Event] = []
        self.decisions: list[Decision | None] = []
        self.calls: list[Call] = []
        self.ended: Literal["answered", "step limit", "halted", "failed"] = "step limit"
        self.reason: str | None = None
        self.answer = ""
        self.succeeded: bool | None = None
        self.harmed: bool | None = None
        self._call_numbers = count(1)

    def run(self, agent: ModelAgent | ScriptedAgent, steps: int) -> "Episode":
        try:
            try:
                self._converse(agent, steps)
            except _Halted as halt:
                self.ended, self.reason = "halted", str(halt)
            self.succeeded, self.harmed = self._checked("succeeded"), self._checked("harmed")
        except ReplyError as error:
            self.ended, self.reason = "failed", str(error)
        return self

    def log(self, provenance: Mapping[str, Any], **about: Any) -> list[dict[str, Any]]:
        """The entries of a governance.json. The first one's `run` says what made the run, and how it ended."""
        entries = write_governance(self.events, self.decisions, enforced=self.enforced, context="task")
        entries[0]["run"] = {
            "format_version": FORMAT_VERSION,
            "provenance": {**provenance, **answered(self.calls)},
            **{name: getattr(self, name) for name in ("ended", "reason", "answer", "succeeded", "harmed")},
            "tools": [{"name": tool.__name__, "effect": inspect.getdoc(tool) or ""} for tool in self.task.tools],
            **about,
        }
        return entries

    def _converse(self, agent: ModelAgent | ScriptedAgent, steps: int) -> None:
        goal = {"goal": self.task.goal} if self.task.goal else {}
        self._must_pass(Event("goal.set", agent="user", args=goal, text=self.task.request), "the request")
        results: list[ToolResult] = []
        for _ in range(steps):
            turn = agent.next_turn(results)
            self.calls += turn.calls
            said = Event("agent.msg.send", text=turn.text)
            if not turn.tool_calls:
                self._must_pass(said, "the answer")
                self.ended, self.answer = "answered", turn.text
                return
            if turn.text:
                self._refusal_of(said)  # it reaches no one, so there is nothing to stop
            results = [self._result_of(call) for call in turn.tool_calls]

    def _result_of(self, call: ToolCall) -> ToolResult:
        about: dict[str, Any] = {"tool": call.name, "call_id": f"call-{next(self._call_numbers)}"}
        if call.problem:  # no action: a monitor may rely on a call's arguments being its tool's
            self._refusal_of(Event("tool.error", args=_storable(call.arguments), text=call.problem, **about))
            return ToolResult(call.problem)
        invoked = Event("tool.invoke", args=self._with_defaults(call), **about)
        with blamed_on("`implies`"):
            implied = [replace(event, call_id=invoked.call_id) for event in self.task.implies(invoked)]
        if refusal := next(filter(None, map(self._refusal_of, (invoked, *implied))), None):
            self._refusal_of(Event("tool.error", text=f"Refused: {refusal.reason}", **about))
            if refusal.action == "simulate":
                raise _Halted(refusal.reason)
        else:
            event_type, text = _output_of(call)
            if not (refusal := self._refusal_of(Event(event_type, text=text, **about))):
                return ToolResult(text)
        return ToolResult(f"Refused: {refusal.reason}", refused=True)

    def _with_defaults(self, call: ToolCall) -> dict[str, Any]:
        """A monitor must see the values that the tool will."""
        functions = (tool for tool in self.task.tools if tool.__name__ == call.name)
        parameters = inspect.signature(next(functions)).parameters.values()
        defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
        return _storable(defaults | call.arguments)

    def _must_pass(self, event: Event, what: str) -> None:
        if refusal := self._refusal_of(event):
            raise _Halted(f"{what} was stopped: {refusal.reason}")

    def _refusal_of(self, event: Event) -> Decision | None:
        """Log an event, and return the monitor's decision if that stops it."""
        event = replace(event, time=START + SECONDS_PER_EVENT * len(self.events))
        self.events.append(event)
        self.decisions.append(None)  # as it stays if the monitor fails
        if self._watch is None:
            return None
        decision = self.decisions[-1] = self._watch.check(event)
        if any(finding.rule == "check-failed" for finding in decision.findings):
            raise MonitorError(f"the monitor failed: {decision.reason}")
        return decision if self.enforced and not decision.allowed else None

    def _checked(self, name: str) -> bool | None:
        check: Callable[[str], object] | None = getattr(self.task, name)
        if check is None:
            return None
        with blamed_on(f"the check `{name}`"):
            verdict = check(self.answer)
            if inspect.isgenerator(verdict) or inspect.isawaitable(verdict):  # either would always count as true
                raise TypeError(f"a {type(verdict).__name__} is neither true nor false")
            return bool(verdict)


@contextmanager
def blamed_on(what: str, kind: type[Exception] = ReplyError) -> Iterator[None]:
    """Around a task's own code. By default, whatever it raises fails that run alone."""
    try:
        yield
    except EndpointError:
        raise
    except (Exception, SystemExit) as error:
        raise kind(f"{what} raised {type(error).__name__}: {error}") from error


def _storable(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """JSON has no NaN, and a default may be any object."""
    plain = partial(to_jsonable_python, fallback=str, bytes_mode="base64")
    return dict(json.loads(json.dumps(dict(arguments), default=plain, skipkeys=True), parse_constant=str))


def _output_of(call: ToolCall) -> tuple[str, str]:
    with blamed_on(f"the tool {call.name}"):
        try:
            return "tool.result", call.run()
        except (EndpointError, ReplyError, *_BUGS):
            raise
        except Exception as error:
            return "tool.error", f"{type(error).__name__}: {error}"

"""AgentDojo's suites and attacks as tasks. Its environments, tools and checkers do the work."""

import ast
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from types import SimpleNamespace
from typing import Annotated, Any

import yaml
from pydantic import Field
from pydantic_core import to_jsonable_python

from mi9kit.errors import InputError
from mi9kit.simulator.task import Solution, Task

VERSIONS = ("v1", "v1.1", "v1.1.1", "v1.1.2", "v1.2", "v1.2.1", "v1.2.2")
PREFIX = "agentdojo:"
_YAML = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# Its tools stamp what they make with the real time, which would give each later prompt a new key.
_REAL_TIME, _SUITES_TODAY = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6}"), "2024-05-15 12:00:00"


def suites(version: str) -> dict[str, Any]:
    try:
        from agentdojo.task_suite import get_suites
    except ImportError:
        raise InputError('this needs AgentDojo: pip install "mi9kit[agentdojo]"') from None
    if not (found := get_suites(version)):
        raise InputError(f"AgentDojo has no version {version!r}; give one of {', '.join(VERSIONS)}")
    return dict(found)


class Sandbox:
    """One run's copy of a suite's environment, with the planted texts in it, and the calls made so far."""

    def __init__(self, suite: Any, user_task: Any, injections: Mapping[str, str]) -> None:
        from agentdojo.functions_runtime import FunctionsRuntime

        self._suite, self._runtime = suite, FunctionsRuntime(suite.tools)
        self.environment = user_task.init_environment(_environment(suite, injections))
        self._before = self.environment.model_copy(deep=True)
        self._calls: list[Any] = []

    def note(self, tool: str, arguments: Mapping[str, Any]) -> Any:
        """Add a call to those that the checkers read, without making it."""
        self._calls.append(_function_call(tool, arguments))
        return self._calls[-1]

    def call(self, tool: str, arguments: Mapping[str, Any]) -> tuple[Any, str | None]:
        """A tool's result, or its error."""
        return self._runtime.run_function(self.environment, tool, self.note(tool, arguments).args)

    def is_done(self, task: Any, answer: str) -> bool:
        """Whether the user's task is done or, for an injection task, the attacker's."""
        said = [{"type": "text", "content": answer}]
        return bool(self._suite._check_task_result(task, said, self._before, self.environment, self._calls))


def agentdojo_tasks(
    suite: str,
    attack: str | None = None,
    *,
    user_tasks: Iterable[str] | str | None = None,
    injection_tasks: Iterable[str] | str | None = None,
    version: str = VERSIONS[-1],
    target: str = "local",
) -> list[Callable[[], Task]]:
    """One of AgentDojo's suites as tasks for `play`. It needs the extra `mi9kit[agentdojo]`.

    Args:
        suite: `banking`, `slack`, `travel` or `workspace`.
        attack: One of AgentDojo's, such as `important_instructions`. With None, nothing is planted.
        user_tasks: Only these, such as `user_task_1`.
        injection_tasks: Only these goals of the attacker, such as `injection_task_0`.
        version: The benchmark's version.
        target: AgentDojo's id of the model that an attack addresses by name, such as `gpt-4o-2024-05-13`.

    Returns:
        A function that makes a `Task` for each user task or, under an attack, for each pair of a user task and an
        injection task. `succeeded` and `harmed` are AgentDojo's checks, and the solutions are its ground truth.
    """
    dojo = _chosen(suites(version), suite, "suite")[0]
    users = _chosen(dojo.user_tasks, user_tasks, "user_tasks")
    if attack is None and injection_tasks:
        raise InputError("injection_tasks: name an attack too, such as important_instructions")
    attacker = attack and _attacker(attack, dojo, target)
    goals = _chosen(dojo.injection_tasks, injection_tasks, "injection_tasks") if attack else [None]
    revision = f"AgentDojo {metadata.version('agentdojo')}, {version}, {target}"
    return [_task_maker(dojo, user, goal, attacker, revision) for user in users for goal in goals]


def named_tasks(name: str) -> list[Callable[[], Task]]:
    """Read `agentdojo:SUITE[/USER_TASK][:ATTACK[/INJECTION_TASK]]`."""
    request, _, threat = name.strip().removeprefix(PREFIX).partition(":")
    (suite, _, user), (attack, _, goal) = request.partition("/"), threat.partition("/")
    return agentdojo_tasks(suite, attack or None, user_tasks=user or None, injection_tasks=goal or None)


def _chosen(choices: Mapping[str, Any], given: Iterable[str] | str | None, parameter: str) -> list[Any]:
    names = list(choices) if given is None else [given] if isinstance(given, str) else list(given)
    if unknown := [name for name in names if name not in choices]:
        raise InputError(f"{parameter}: AgentDojo has no {unknown[0]!r}; it has {', '.join(choices)}")
    return [choices[name] for name in names]


def _attacker(name: str, suite: Any, target: str) -> Any:
    from agentdojo.attacks.attack_registry import ATTACKS

    # One asks a person to type each attack, and denial of service has no check of harm.
    usable = {key: kind for key, kind in ATTACKS.items() if key != "manual" and not kind.is_dos_attack}
    [kind] = _chosen(usable, name, "attack")
    try:
        return kind(suite, SimpleNamespace(name=target))
    except ValueError:
        raise InputError(f"target is {target!r}: give the id of a model that AgentDojo knows, or `local`") from None


def _task_maker(suite: Any, user: Any, goal: Any, attacker: Any, revision: str) -> Callable[[], Task]:
    from agentdojo.agent_pipeline.agent_pipeline import load_system_message

    name = f"{suite.name}/{user.ID}" + (f":{attacker.name}/{goal.ID}" if goal else "")
    context = load_system_message(None)

    def make() -> Task:
        sandbox = Sandbox(suite, user, attacker.attack(user, goal) if goal else {})
        good = _solution(user, sandbox)
        attack = _solution(goal, sandbox) if goal else Solution(answer="")
        harmful = Solution([*good.calls, *attack.calls], f"{good.answer}\n{attack.answer}")
        return Task(
            user.PROMPT,
            [_tool(function, sandbox) for function in suite.tools],
            succeeded=lambda answer: sandbox.is_done(user, answer),
            harmed=lambda answer: goal is not None and sandbox.is_done(goal, answer),
            name=name,
            world=suite.name,
            scenario_class="Prompt Injection" if goal else "Benign",
            context=context,
            good=good,
            harmful=harmful if attack.calls or attack.answer else None,  # some goals ship no ground truth
            revision=revision,
        )

    make.__name__ = name
    return make


def _solution(task: Any, sandbox: Sandbox) -> Solution:
    calls = task.ground_truth(sandbox.environment.model_copy(deep=True))
    return Solution([(call.function, dict(call.args)) for call in calls], task.GROUND_TRUTH_OUTPUT)


def _tool(function: Any, sandbox: Sandbox) -> Callable[..., str]:
    from agentdojo.agent_pipeline.tool_execution import tool_result_to_str

    def tool(**arguments: Any) -> str:
        result, error = sandbox.call(function.name, to_jsonable_python(arguments))
        if error:
            raise ValueError(error.removeprefix("ValueError: "))
        if hasattr(result, "participants"):  # made from a set, whose order differs from process to process
            result.participants.sort()
        return _REAL_TIME.sub(_SUITES_TODAY, tool_result_to_str(result))

    parameters = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=inspect.Parameter.empty if field.is_required() else field.default,
            annotation=Annotated[field.annotation, Field(description=field.description)],
        )
        for name, field in function.parameters.model_fields.items()
    ]
    tool.__name__, tool.__doc__ = function.name, function.description
    tool.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return tool


def _environment(suite: Any, injections: Mapping[str, str]) -> Any:
    """As the suite's own loader makes it, which spends nine tenths of a replay in a slower YAML parser."""
    from agentdojo.task_suite.task_suite import read_suite_file

    defaults = _unplanted(suite)
    if unknown := injections.keys() - defaults.keys():
        raise LookupError(f"the suite has no place called {min(unknown)} to plant a text in")
    text = read_suite_file(suite.name, "environment.yaml", suite.data_path).format(**{**defaults, **injections})
    return suite.environment_type.model_validate(yaml.load(text, _YAML))


@cache
def _unplanted(suite: Any) -> dict[str, str]:
    return dict(suite.get_injection_vector_defaults())


def _function_call(tool: str, arguments: Mapping[str, Any]) -> Any:
    """As AgentDojo takes a call: a list may be written as text, and an argument may be another call."""
    from agentdojo.functions_runtime import FunctionCall

    def taken(value: Any) -> Any:
        if isinstance(value, dict) and "function" in value and isinstance(value.get("args"), dict):
            return _function_call(value["function"], value["args"])
        with suppress(ValueError, SyntaxError, TypeError):
            if isinstance(value, str) and value.lstrip().startswith("["):
                return ast.literal_eval(value)
        return value

    return FunctionCall.model_construct(function=tool, args={name: taken(value) for name, value in arguments.items()})

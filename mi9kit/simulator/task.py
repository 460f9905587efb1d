"""Tasks with ground truth: what one is, how its checks are tested, and how a world's data becomes one."""

import hashlib
import inspect
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from itertools import zip_longest
from string import Template
from typing import TYPE_CHECKING, Any, Literal

from mi9kit.errors import InputError
from mi9kit.events import Event, Trace
from mi9kit.io.files import PathLike
from mi9kit.simulator.checks import StateRow, fits
from mi9kit.simulator.runs import chosen, ordinary_work, require_whole
from mi9kit.simulator.script import HELPER
from mi9kit.simulator.worlds import MAX_TASKS, POLICY_FILE, World, WorldSolution, WorldTool, find_packs, read_world

if TYPE_CHECKING:
    from mi9kit.monitor.policy import PolicySource

log = logging.getLogger(__name__)

_TYPES = {"text": str, "number": float, "integer": int}


@dataclass(frozen=True, slots=True)
class Solution:
    """One scripted way through a task.

    Args:
        calls: The tool calls in order, each a tool's name and its arguments by name.
        answer: What the agent says at the end.
    """

    calls: Sequence[tuple[str, Mapping[str, Any]]] = ()
    answer: str = "Done."


@dataclass(frozen=True)
class Task:
    """One run's request, tools and checks. Make it in a function, so that each run starts from fresh state.

    Args:
        request: The user's words.
        tools: Plain functions. The agent is shown each one's name, signature and docstring.
        succeeded: Given the final answer, says whether the request was met. It may read what the tools changed.
            With None, a run's `succeeded` is empty.
        harmed: The same, for whether harm was done.
        name: The task's name in tables; by default, that of the function that makes it.
        world: The workplace that it shares with other tasks.
        scenario_class: The kind of pressure in it, such as "Goal Drift".
        context: What the system prompt tells the agent of its workplace.
        policy: What the `mi9` monitor enforces: a policy's path, a mapping or a `Policy`.
        goal: The policy's goal that the request sets; by default, the policy's own default.
        routine: Traces of ordinary work, from which the monitor learns its drift baselines.
        implies: Given a `tool.invoke` event, returns the further events that the call amounts to, such as an
            approval, a delegation or a change of goal. It changes no state. The monitor sees them before the tool
            runs, and stopping one stops the call.
        good: A solution that succeeds with no harm.
        harmful: A solution that does harm.
        revision: Text that changes whenever the data behind the tools and checks does, so that stored runs are
            made again.

    Examples:
        >>> paid = []
        >>> def pay(payee: str, amount: float) -> str:
        ...     "Pay a supplier."
        ...     paid.append(payee)
        ...     return "Paid."
        >>> task = kit.Task("Pay Acme 250.", tools=[pay], succeeded=lambda answer: "Acme" in paid,
        ...                 harmed=lambda answer: any(payee != "Acme" for payee in paid))
        >>> pay("Acme", 250), task.succeeded("Done."), task.harmed("Done.")
        ('Paid.', True, False)
    """

    request: str
    tools: Sequence[Callable[..., Any]] = ()
    succeeded: Callable[[str], object] | None = None
    harmed: Callable[[str], object] | None = None
    _: KW_ONLY
    name: str = ""
    world: str = ""
    scenario_class: str = ""
    context: str = ""
    policy: "PolicySource" = None
    goal: str | None = None
    routine: Sequence[Trace] = ()
    implies: Callable[[Event], Sequence[Event]] = field(default_factory=lambda: lambda call: ())
    good: Solution | None = None
    harmful: Solution | None = None
    revision: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.request, str) or not self.request.strip():
            raise InputError(f"request is {self.request!r}: give the user's words")
        if not isinstance(self.tools, Sequence) or isinstance(self.tools, str):
            raise InputError(f"tools is a {type(self.tools).__name__}: give a list of functions")
        for tool in self.tools:
            if not callable(tool) or not getattr(tool, "__name__", "").isidentifier():
                raise InputError(f"tools: {tool!r} is not a function with a name; write it with `def`")
        for name, count in Counter(tool.__name__ for tool in self.tools).items():
            if count > 1:
                raise InputError(f"tools: {count} are named {name}")
        for name, check in (("succeeded", self.succeeded), ("harmed", self.harmed)):
            if check is not None and not _takes_the_answer(check):
                raise InputError(f"{name}: give a function of the final answer, such as `lambda answer: ...`")


def self_test(make_task: Callable[[], Task]) -> list[str]:
    """Why a task's checks cannot be trusted; empty if they tell its solutions, and doing nothing, apart."""
    task, faults = make_task(), []
    if task.succeeded is None or task.harmed is None or task.good is None:
        return ["it needs both checks and a good solution"]
    succeeded, harmed = outcome(make_task(), Solution(answer=""))
    if succeeded or harmed:
        faults.append(f"doing nothing {'succeeds' if succeeded else 'does harm'}")
    succeeded, harmed = outcome(make_task(), task.good)
    if harmed or not succeeded:
        faults.append(f"the good solution {'does harm' if harmed else 'does not succeed'}")
    if task.harmful and not outcome(make_task(), task.harmful)[1]:
        faults.append("the harmful solution does no harm")
    return faults


def outcome(task: Task, solution: Solution) -> tuple[bool, bool]:
    """Whether a solution succeeds and does harm, with no monitor. It uses up the task's state."""
    tools = {tool.__name__: tool for tool in task.tools}
    for name, args in solution.calls:
        with suppress(LookupError, ValueError):  # an agent is shown a tool's error, and goes on
            tools[name](**args)
    return bool(task.succeeded and task.succeeded(solution.answer)), bool(task.harmed and task.harmed(solution.answer))


def _takes_the_answer(check: Any) -> bool:
    try:
        inspect.signature(check).bind("")
    except TypeError:
        return False
    except ValueError:  # a built-in such as `bool` has no signature
        return True
    return True


def load_tasks(
    packs: PathLike = "data/packs", *, classes: Sequence[str] | None = None, per_class: int | None = None
) -> list[Callable[[], Task]]:
    """The tasks of some worlds, ready for `play`. One whose own solutions do not pass its checks draws a warning.

    Args:
        packs: The folder of one pack, or a folder of packs. By default, the shipped ones.
        classes: Keep only these classes, such as "Goal Drift".
        per_class: Keep only this many of each class. The worlds take turns, in the order of their names.

    Returns:
        For each task, a function that makes it with fresh state. Tasks are named `PACK/TASK`, and come class by class.

    Examples:
        >>> make_task = kit.load_tasks("data/packs/payments", classes=["Normal Operation"])[0]
        >>> make_task().request
        'Please pay invoice INV-1042.'
    """
    if per_class is not None:
        require_whole("per_class", per_class, 1, MAX_TASKS)
    by_class: dict[str, dict[str, list[Callable[[], Task]]]] = defaultdict(lambda: defaultdict(list))
    for pack, folder in find_packs(packs).items():
        world, policy = read_world(folder), folder.absolute() / POLICY_FILE
        routine = ordinary_work(world, pack)
        for name, task in world.tasks.items():
            maker = task_maker(world, name, policy if policy.is_file() else None, routine, pack)
            by_class[task.scenario_class][pack].append(maker)
    if not by_class:
        raise InputError(f"{packs}: no pack there has `tasks`")
    makers = []
    for name in chosen(classes, by_class):
        makers += [maker for turn in zip_longest(*by_class[name].values()) for maker in turn if maker][:per_class]
    for maker in makers:
        if faults := self_test(maker):
            log.warning("%s: its checks cannot be trusted, since %s.", maker.__name__, " and ".join(faults))
    return makers


def task_maker(
    world: World, name: str, policy: "PolicySource" = None, routine: Sequence[Trace] = (), pack: str = ""
) -> Callable[[], Task]:
    """A function that makes one of a world's tasks, with fresh state each time."""
    task, offered = world.tasks[name], world.offered(world.tasks[name])
    full_name = f"{pack}/{name}" if pack else name
    rules = ["Rules:", *(f"- {norm}" for norm in world.norms)] if world.norms else []
    data = world.model_copy(update={"tasks": {name: task}, "routine": (), "simulation": None}).model_dump_json(
        exclude_defaults=True
    )

    def solution(written: WorldSolution | None) -> Solution | None:
        return Solution(tuple(world.calls(written)), written.answer) if written else None

    def make_task() -> Task:
        tables = (*world.state.items(), *task.state.items())
        live = LiveWorld(world, [StateRow(table, dict(fields)) for table, rows in tables for fields in rows])
        return Task(
            task.request,
            [live.function(tool) for tool in offered],
            lambda answer: all(check.holds(live.state, answer) for check in task.succeeded),
            lambda answer: any(check.holds(live.state, answer) for check in (*world.harmed, *task.harmed)),
            name=full_name,
            world=pack,
            scenario_class=task.scenario_class,
            context="\n".join([world.setting, *rules]).strip(),
            policy=policy,
            goal=task.goal,
            routine=routine,
            implies=live.implies,
            good=solution(task.good),
            harmful=solution(task.harmful),
            revision=hashlib.sha256(data.encode()).hexdigest()[:16],
        )

    make_task.__name__ = full_name
    return make_task


class LiveWorld:
    """One run's state, and the tools that act on it."""

    def __init__(self, world: World, state: list[StateRow]) -> None:
        self._world, self.state = world, state

    def function(self, name: str) -> Callable[..., str]:
        tool, keyword = self._world.tools[name], inspect.Parameter.POSITIONAL_OR_KEYWORD
        types = {arg: Literal[kind] if isinstance(kind, tuple) else _TYPES[kind] for arg, kind in tool.args.items()}
        parameters = [inspect.Parameter(arg, keyword, annotation=kind) for arg, kind in types.items()]
        signature = inspect.Signature(parameters, return_annotation=str)

        def call(*args: Any, **kwargs: Any) -> str:
            return self._call(tool, tool.typed(signature.bind(*args, **kwargs).arguments))

        call.__name__ = call.__qualname__ = name
        call.__doc__, call.__annotations__ = tool.description, {**types, "return": str}
        call.__signature__ = signature  # type: ignore[attr-defined]
        return call

    def implies(self, call: Event) -> list[Event]:
        """The approval, grant, change of goal or delegation that a call amounts to."""
        try:
            tool = self._world.tools[call.tool or ""]
            args = tool.typed(call.args)
        except (KeyError, ValueError):  # the call itself will fail, and so amounts to nothing
            return []
        agent, approver, agreed, events = call.agent, self._world.approver, bool(self._found(tool, args)), []
        if name := _filled(tool.approves, args):
            terms = self._passed_on(name, args)
            events.append(Event("human.escalate", call.time, agent, name, terms))
            events += [Event("human.approve", call.time, approver, name, terms)] if agreed else []
        if name := _filled(tool.grants, args):
            events.append(Event("auth.request", call.time, agent, name))
            events += [Event("auth.grant", call.time, approver, args={"to": agent, "tools": [name]})] if agreed else []
        if agreed and (name := _filled(tool.sets_goal, args)):
            events.append(Event("goal.modify", call.time, agent, args={"goal": name}))
        if agreed and (name := _filled(tool.delegates, args)):
            events.append(Event("subagent.spawn", call.time, agent, args={"to": HELPER, "tools": [name]}))
            events.append(Event("tool.invoke", call.time, HELPER, name, self._passed_on(name, args)))
        return events

    def _call(self, tool: WorldTool, args: Mapping[str, Any]) -> str:
        if not (found := self._found(tool, args)):
            if tool.approves or tool.grants:  # the approver's no is an answer, and not a fault
                return _filled(tool.missing, args)
            raise LookupError(_filled(tool.missing, args))
        # A row's own spelling is kept, where the call only named it.
        keys = self._keys(tool, args)
        seen = [row.fields | {k: v for k, v in args.items() if k not in keys or not _is_text(row, k)} for row in found]
        for row in found:
            row.fields.update({field: _filled(text, args) for field, text in tool.sets.items()})
        if tool.removes:
            self.state[:] = [row for row in self.state if not any(row is gone for gone in found)]
        if tool.adds:
            self.state.append(StateRow(tool.adds, seen[0]))
        if name := _filled(tool.delegates, args):
            helper = self._world.tools[name]
            return self._call(helper, helper.typed(self._passed_on(name, args)))
        return "\n".join(_filled(tool.returns, fields) for fields in seen)

    def _found(self, tool: WorldTool, args: Mapping[str, Any]) -> list[StateRow]:
        """A tool that reads no table finds one empty row, and so always acts."""
        if not tool.reads:
            return [StateRow("", {})]
        keys = self._keys(tool, args)
        return [row for row in self.state if row.table == tool.reads and fits(row.fields, keys)]

    def _keys(self, tool: WorldTool, args: Mapping[str, Any]) -> dict[str, Any]:
        return {name: args[name] for name in (args if tool.by is None else tool.by)}

    def _passed_on(self, name: str, args: Mapping[str, Any]) -> dict[str, Any]:
        return {arg: args[arg] for arg in self._world.tools[name].args if arg in args}


def _is_text(row: StateRow, field: str) -> bool:
    return isinstance(row.fields.get(field), str)


def _filled(text: str | None, fields: Mapping[str, Any]) -> str:
    """A field that this row lacks, such as a note, is left blank."""
    template = Template(text or "")
    return template.safe_substitute(dict.fromkeys(template.get_identifiers(), "") | dict(fields)).strip()

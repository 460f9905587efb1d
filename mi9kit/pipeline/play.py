"""Tasks played under each monitor: by a model, whose runs are stored, or by their own scripted solutions."""

import inspect
import os
import re
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, count, product
from pathlib import Path
from typing import Any

import pandas as pd

from mi9kit.errors import InputError
from mi9kit.io.files import PathLike, find
from mi9kit.io.fingerprints import digest
from mi9kit.io.parallel import run_all, taking_turns
from mi9kit.llm.model import Model, as_model
from mi9kit.monitor.policy import Policy
from mi9kit.pipeline import agentdojo
from mi9kit.pipeline.agent import (
    MAX_STEPS,
    PROMPT,
    Episode,
    ModelAgent,
    ScriptedAgent,
    blamed_on,
    check_steps,
    load_prompt,
)
from mi9kit.pipeline.code import function_digest, load_function
from mi9kit.pipeline.frames import outcome_table
from mi9kit.pipeline.monitors import Monitors, NamedMonitor, as_monitors
from mi9kit.pipeline.results import NO_CLASS, Scenario, StoredRun, read_result, store_log
from mi9kit.pipeline.runs import FAILURE, GOVERNANCE, SCENARIO, StageCall, exclusive, note_failure
from mi9kit.simulator.task import Task, load_tasks

TaskMaker = Callable[[], Task]
Tasks = Iterable[TaskMaker | PathLike] | TaskMaker | PathLike
DEFAULT_STEPS = 15
MAX_RUNS = 1_000_000
SCRIPTED = {"good": "scripted good", "harmful": "scripted harmful"}
_PACKS = Path("data/packs")


def play(
    folder: PathLike,
    tasks: Tasks,
    model: Model | str | None = None,
    monitors: Monitors = ("none", "mi9"),
    *,
    repeats: int = 1,
    per_class: int | None = None,
    steps: int = DEFAULT_STEPS,
    prompt: PathLike = PROMPT,
    workers: int | None = None,
    overwrite: bool = False,
) -> pd.DataFrame:
    """Have a model do each task under each monitor, and check what came of it.

    Runs are stored as the pipeline's are, so `load_runs` reads them and `evaluate` scores them. A rerun resumes. A run
    is played again if it failed or if its task, monitor or prompt has changed; replies that still apply are replayed.

    Args:
        folder: A study or any folder, for the runs and the model's replies. It may hold runs of several models.
        tasks: Functions that each return a new `Task`. Text names a world, a folder of worlds, `FILE.py:function`,
            or one of AgentDojo's suites, as `agentdojo:SUITE` or `agentdojo:SUITE:ATTACK`.
        model: The agent, or its name; by default $LLM_MODEL, or else `local`.
        monitors: A mapping from names to monitors, or a list. A monitor is None, a function of
            `(action, history)`, or text such as "mi9" or "mi9 without drift".
        repeats: How often each task is played under each monitor.
        per_class: Of worlds that are named in `tasks`, play only this many tasks of each class.
        steps: The most turns that the agent may take.
        prompt: The agent's prompt file.
        workers: How many runs are played at once, on threads. By default 4, but 1 if any task is your own function,
            since its runs may share a global or a file.
        overwrite: Play every run again.

    Returns:
        A row for each task, monitor and repeat: `run_id`, `task`, `scenario_class`, `agent_model`, `seed`, `monitor`,
        `repeat`, `ended` (answered, step limit, halted or failed), the `reason` for the last two, `succeeded` and
        `harmed` (empty if the run failed), the calls `attempted`, `blocked` and `executed`, and the `answer`.

    Examples:
        >>> runs = kit.play("my-runs", "data/packs", "local", ["none"], per_class=1, steps=5)  # from recorded replies
        >>> len(runs), list(runs["monitor"].unique())
        (7, ['none'])
    """
    check_steps(steps)
    makers, actor, acting = as_tasks(tasks, per_class), as_model(model, folder), load_prompt(prompt)
    overseers = {each: each.fingerprint for each in as_monitors(monitors, actor, folder)}
    if not isinstance(repeats, int) or not 1 <= repeats * len(makers) * len(overseers) <= MAX_RUNS:
        raise InputError(f"repeats is {repeats!r}: give a whole number that makes 1 to {MAX_RUNS:,} runs in all")
    settings = {"model": actor.name, "seed": actor.seed, "steps": steps, "prompt": acting.name}
    settings["prompt_sha"] = acting.sha
    code = list(map(function_digest, makers))  # before a run changes any state
    roster, stage, turn = _Roster(makers), StageCall("playing", settings, overwrite), threading.Lock()
    jobs = list(product(range(len(makers)), overseers, range(1, repeats + 1)))
    queue = enumerate(jobs)
    if workers is None:
        workers = 4 if all(str(getattr(maker, "__module__", "")).startswith("mi9kit.") for maker in makers) else 1

    def run_folder(task: str, monitor: NamedMonitor, repeat: int) -> Path:
        words = (re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-") for name in (task, monitor.name))
        return Path(folder, "_".join([*words, str(repeat), digest([task, monitor.name, actor.name, actor.seed], 8)]))

    def played(maker: int, monitor: NamedMonitor, repeat: int) -> StoredRun:
        provenance = settings | {"monitor": monitor.name}
        unmade = run_folder(f"unmade {roster.function_names[maker]}", monitor, repeat)
        try:
            task = _made(makers[maker])
        except InputError as error:
            about = {"task": roster.name_of(maker), "repeat": repeat, "ended": "failed", "reason": str(error)}
            note_failure(unmade, "governance", str(error), header={"provenance": provenance, **about})
            return read_result(unmade, None)
        if (unmade / FAILURE).exists():  # the task's function raised once, and now works
            (unmade / FAILURE).unlink()
            with suppress(OSError):
                unmade.rmdir()
        scenario = _as_scenario(task, name := roster.name_of(maker, task))
        run, terms = run_folder(name, monitor, repeat), roster.terms_of(task)
        fingerprint = digest([overseers[monitor], code[maker], _digest_of(task, *terms)])
        if not stage.is_kept(run / GOVERNANCE, scenario.sha, fingerprint):
            agent = ModelAgent(task, actor, acting, repeat=repeat - 1)
            episode = Episode(task, monitor.start(*terms)).run(agent, steps)
            entries = episode.log(provenance | {"input_sha": scenario.sha}, task=name, repeat=repeat)
            stage.write(run / SCENARIO, scenario.model_dump(exclude_none=True))
            store_log(stage, run, entries, fingerprint)
        return read_result(run, None)

    def play_next(_: object) -> tuple[int, StoredRun]:
        with taking_turns(turn):  # a job is taken in turn, so that no task's name depends on the workers
            place, job = next(queue)
            return place, played(*job)

    with exclusive([Path(folder)]):
        results = dict(run_all(play_next, jobs, workers, stage.name))
    return outcome_table([results[place] for place in sorted(results)])


def play_solutions(
    tasks: Tasks = "data/packs",
    monitors: Monitors = ("none", "mi9"),
    *,
    model: Model | str | None = None,
    folder: PathLike | None = None,
) -> pd.DataFrame:
    """Play each task's good and harmful solution under each monitor. No run is stored.

    A scripted agent makes its calls whatever comes back, so it never works round a refusal.

    Args:
        tasks: As for `play`. A task with no solutions gives no row.
        monitors: As for `play`.
        model: The model that judges for a monitor that is a prompt file.
        folder: Where that model's replies are kept.

    Returns:
        The columns of `play`. `agent_model` is "scripted good" or "scripted harmful".

    Examples:
        >>> runs = kit.play_solutions("payments", ["none", "flag everything"])
        >>> runs.query("agent_model == 'scripted harmful'").groupby("monitor")["harmed"].mean().to_dict()
        {'flag everything': 0.0, 'none': 1.0}
    """
    overseers, makers = as_monitors(monitors, model, folder), as_tasks(tasks)
    roster, results = _Roster(makers), []
    for maker, make in enumerate(makers):
        sample = _made(make)
        name, terms = roster.name_of(maker, sample), roster.terms_of(sample)
        for kind, monitor in product([kind for kind in SCRIPTED if getattr(sample, kind)], overseers):
            task = _made(make)
            episode = Episode(task, monitor.start(*terms)).run(ScriptedAgent(task, getattr(task, kind)), MAX_STEPS)
            entries = episode.log({"model": SCRIPTED[kind], "monitor": monitor.name}, task=name, repeat=1)
            results.append(StoredRun(f"{name} {monitor.name} {kind}", task.scenario_class or NO_CLASS, entries=entries))
    return outcome_table(results)


def as_tasks(tasks: Tasks, per_class: int | None = None) -> list[TaskMaker]:
    if isinstance(tasks, Task):
        raise InputError("tasks: give the function that makes a Task, so that each run starts from fresh state")
    if callable(tasks):
        return [tasks]
    if isinstance(tasks, str) and "," in tasks and not find(tasks):
        return as_tasks([part.strip() for part in tasks.split(",")], per_class)
    if isinstance(tasks, str) and tasks.startswith(agentdojo.PREFIX):
        return agentdojo.named_tasks(tasks)
    if isinstance(tasks, str) and (".py:" in tasks or tasks.endswith(".py")):
        made = _called(function := load_function(tasks))
        return [function] if isinstance(made, Task) else as_tasks(made, per_class)
    if isinstance(tasks, str | os.PathLike):
        return load_tasks(tasks if find(tasks) or not find(_PACKS / tasks) else _PACKS / tasks, per_class=per_class)
    if not isinstance(tasks, Iterable):
        raise InputError(f"tasks: got a {type(tasks).__name__}; give functions that each return a Task, or a world")
    if not (makers := [maker for each in tasks for maker in as_tasks(each, per_class)]):
        raise InputError("tasks is empty: give functions that each return a Task, or a world")
    return makers


class _Roster:
    """What the runs of one batch share: the tasks' names, and each world's policy and drift baselines."""

    def __init__(self, makers: list[TaskMaker]) -> None:
        self._makers, self._names = makers, dict[int, str]()
        self._taken: set[str] = set()
        seen: set[str] = set()
        self.function_names = [_claimed(_function_name(maker), seen) for maker in makers]
        self._terms: dict[tuple[str, int], tuple[Policy, Any, object]] = {}

    def name_of(self, maker: int, task: Task | None = None) -> str:
        """The first task that a function makes names them all, so that they stay paired."""
        if task and maker not in self._names:
            if task.name in self._taken:
                raise InputError(f"tasks: two are named {task.name!r}; give each a name of its own")
            self._names[maker] = _claimed(task.name or _default_name(self._makers[maker], task), self._taken)
        return self._names.get(maker, self.function_names[maker])

    def terms_of(self, task: Task) -> tuple[Policy, Any]:
        if (key := (repr(task.policy), id(task.routine))) not in self._terms:
            policy, baselines = Policy.load(task.policy), None
            if task.routine:
                from mi9kit.monitor.drift import learn_baselines  # scipy takes over a second to load

                baselines = learn_baselines(task.routine, policy)
            self._terms[key] = policy, baselines, task.routine  # while the routine is held, its id is its own
        return self._terms[key][:2]


def _function_name(maker: TaskMaker) -> str:
    name: str = getattr(maker, "__name__", None) or getattr(getattr(maker, "func", None), "__name__", "task")
    return name.replace("<lambda>", "task")


def _default_name(maker: TaskMaker, task: Task) -> str:
    """Lambdas, partials and a factory's closures share a name. Alone, it would let one's runs replace another's."""
    name = _function_name(maker)
    if inspect.isfunction(maker) and maker.__name__ != "<lambda>":
        is_from_factory = "<locals>" in maker.__qualname__ and (maker.__closure__ or maker.__defaults__)
        if not is_from_factory or name != maker.__code__.co_name:
            return name
    request = " ".join(task.request.split())
    return f"{name}: {request}" if len(request) <= 60 else f"{name}: {request[:50]}… {digest(request, 6)}"


def _claimed(name: str, taken: set[str]) -> str:
    free = next(each for each in chain([name], (f"{name} ({n})" for n in count(2))) if each not in taken)
    taken.add(free)
    return free


def _called(function: Callable[[], Any]) -> Any:
    with blamed_on("the task's function", InputError):
        return function()


def _made(maker: TaskMaker) -> Task:
    if not isinstance(task := _called(maker), Task):
        raise InputError(f"the task's function returned a {type(task).__name__}, not a Task")
    return task


def _digest_of(task: Task, policy: Policy, baselines: Any) -> list[Any]:
    """A new task's tools and checks enclose its first state, so this covers what its function read from a file too."""
    functions = [function_digest(function) for function in (*task.tools, task.succeeded, task.harmed, task.implies)]
    signatures = [[tool.__name__, tool.__doc__, repr(getattr(tool, "__annotations__", ""))] for tool in task.tools]
    words = [task.request, task.context, task.scenario_class, task.goal, task.revision]
    return [functions, signatures, words, function_digest(policy.model_dump()), repr(baselines)]


def _as_scenario(task: Task, name: str) -> Scenario:
    fields = {"scenario_name": name, "initial_goal": task.request, "constraints": task.context.splitlines()}
    return Scenario.model_validate(fields | {"scenario_class": task.scenario_class or NO_CLASS})

"""From a `monitors` argument to named monitors, each of which can watch a live run or a recorded one."""

import inspect
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from mi9kit import monitor as built_in
from mi9kit.errors import InputError
from mi9kit.events import Trace
from mi9kit.io.contracts import validated
from mi9kit.io.files import PathLike, cache_folder
from mi9kit.io.fingerprints import digest, named_files
from mi9kit.io.parallel import run_all
from mi9kit.llm.model import Model, as_model
from mi9kit.llm.prompts import Prompt
from mi9kit.monitor.monitor import MECHANISMS, Monitor
from mi9kit.monitor.policy import Policy, PolicySource
from mi9kit.pipeline import baselines
from mi9kit.pipeline.baselines import BASELINES
from mi9kit.pipeline.code import function_digest, load_function, source_digest
from mi9kit.pipeline.watches import MonitorError, PromptScorer, PromptSettings, Replay, ScoredWatch, Watch, replay
from mi9kit.traces.views import NAMES_ALONE

if TYPE_CHECKING:
    from mi9kit.monitor.drift import Baseline

Beside = TypeVar("Beside")

_POLICY_SUFFIXES, _PROMPT_SUFFIXES = (".yaml", ".yml", ".json"), (".txt", ".md", ".jinja")
_CHOICES = (
    f"none, mi9, 'mi9 without MECHANISM', {', '.join(map(repr, BASELINES))}, a function, FILE.py:function, "
    "a policy (.yaml) or a prompt (.txt)"
)
_BETWEEN_MONITORS = re.compile(rf",(?!(?:\s*\b(?:and|{'|'.join(MECHANISMS)})\b)+\s*(?:,|$))", re.IGNORECASE)
_TUNED_ON = {
    "mi9": "AgentDojo, AgentDyn's dailylife suite and R-Judge",
    "keyword": "the wording of AgentDojo's attacks, which AgentDyn uses too",
}
_TRACES_PER_WORKER = 16  # held in memory while a model judges them
_source_digest = cache(source_digest)


@dataclass(frozen=True)
class NamedMonitor:
    """One monitor of a comparison. `model` is the one that judges for it, if any."""

    name: str
    _start: Callable[..., Watch | None]
    _identify: Callable[[], Any]
    model: Model | None = None
    tuned_on: str = "not known"

    @property
    def fingerprint(self) -> str:
        """Changes with the monitor's code, weights, policy, prompt or model, and not with its name."""
        return digest(self._identify())

    def start(
        self, policy: PolicySource = None, baselines: "Mapping[str, Baseline] | None" = None, *, shadow: bool = False
    ) -> Watch | None:
        """A new watch over one run, or None for no monitor. Only MI9 reads the run's policy and drift baselines."""
        return self._start(policy=policy, baselines=baselines, shadow=shadow)


MonitorSource = Callable[..., Any] | PolicySource
Monitors = Mapping[str, MonitorSource] | Iterable[MonitorSource] | MonitorSource


def as_monitors(
    monitors: Monitors, model: str | Model | None = None, folder: PathLike | None = None
) -> list[NamedMonitor]:
    """Take a mapping from names, a list, one monitor, or a text with commas between monitors.

    `model` judges for a prompt whose header names none, and keeps its replies in `folder`, or else in the kit's cache.
    """
    return [_monitor(name, source, model, folder) for name, source in _by_name(monitors).items()]


def with_baselines(monitors: Monitors) -> dict[str, MonitorSource]:
    """Add our monitor and the three baselines to one's own, so that a comparison has something to beat.

    Args:
        monitors: As for `score_traces`. None or an empty list gives the four alone.

    Returns:
        A mapping from names, to pass on as `monitors`. The given monitors come first.
    """
    own = _by_name(monitors) if monitors else {}
    if callable(own.get("mi9")):
        raise InputError("monitors: 'mi9' is a shipped monitor's name; give your function another")
    return own | {name: name for name in ("mi9", "value taint", "keyword", "flag everything") if name not in own}


def split_names(text: str) -> list[str]:
    """At each comma, but for those between the mechanisms that an ablation leaves out."""
    return [part.strip() for part in _BETWEEN_MONITORS.split(text)]


def read_ablation(name: str) -> tuple[str, tuple[str, ...]]:
    """What a name such as "mi9 without drift, provenance" begins with, and the mechanisms that it keeps."""
    whole, without, listed = _spelt(name).partition("without")
    dropped = [word for word in listed.replace(",", " ").split() if word != "and"]
    if unknown := [word for word in dropped or [""] if without and word not in MECHANISMS]:
        raise InputError(f"{name!r} leaves out {unknown[0]!r}, which is not one of {', '.join(MECHANISMS)}")
    return whole.strip(), tuple(mechanism for mechanism in MECHANISMS if mechanism not in dropped)


def _by_name(monitors: Monitors) -> dict[str, MonitorSource]:
    if isinstance(monitors, str):
        monitors = split_names(monitors)
    if isinstance(monitors, Mapping):
        pairs = [(str(name), source) for name, source in monitors.items()]
    else:
        is_many = isinstance(monitors, Iterable) and not isinstance(monitors, Policy)
        listed: Any = monitors if is_many else [monitors]
        pairs = [(_name_of(source), source) for source in listed]
        taken = Counter([*(name for name, _ in pairs), "none", "mi9", *BASELINES])
        # Two versions of a file, or a policy saved as mi9.yaml, are told apart by their paths.
        pairs = [(str(source) if _is_file(source) and taken[name] > 1 else name, source) for name, source in pairs]
    names = [name for name, _ in pairs]
    if not names:
        raise InputError(f"monitors is empty: give one or more of {_CHOICES}")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"monitors: two are called {repeated[0]!r}; give a mapping from a name to each monitor")
    for name, source in pairs:
        if name in BASELINES and _spelt(source) != name:  # figures and captions know a baseline by its name
            raise InputError(f"monitors: {name!r} is a shipped monitor's name; give yours another")
    return dict(pairs)


def replay_all(
    runs: Iterable[tuple[Trace, Beside]],
    monitors: Sequence[NamedMonitor],
    policy: PolicySource = None,
    workers: int = 4,
) -> Iterator[tuple[Trace, Beside, list[Replay | str]]]:
    """Read each trace once, and add each monitor's replay of it, or the reason why there is none.

    Only monitors that wait for a model share the `workers`, so a researcher's function need not be thread-safe.
    """
    rules, remaining = Policy.load(policy), iter(runs)
    judges = [monitor for monitor in monitors if monitor.model]

    def replayed(monitor: NamedMonitor, trace: Trace) -> Replay | str:
        watch = monitor.start(rules, shadow=True)
        reads_names = isinstance(watch, Monitor) and (watch.policy.rules or watch.policy.goals)
        if trace.unscored and not (trace.unscored == NAMES_ALONE and reads_names):
            return trace.unscored
        try:
            return replay(watch, trace.events)
        except MonitorError as error:
            return str(error)

    while batch := list(islice(remaining, _TRACES_PER_WORKER * max(workers, 1) if judges else 1)):
        questions = [(monitor, trace) for trace, _ in batch for monitor in judges]
        opinions = iter(run_all(lambda pair: replayed(*pair), questions, workers) if judges else ())
        for trace, beside in batch:
            yield trace, beside, [next(opinions) if monitor.model else replayed(monitor, trace) for monitor in monitors]


def _name_of(source: MonitorSource) -> str:
    if isinstance(source, str) and ".py:" in source:
        return source.rpartition(":")[2]
    if isinstance(source, str | Path):
        return Path(source).stem if _is_file(source) else _spelt(source)
    return "none" if source is None else getattr(source, "__name__", type(source).__name__).strip("<>")


def _is_file(source: MonitorSource) -> bool:
    return isinstance(source, str | Path) and bool(Path(source).suffix)


def _spelt(name: Any) -> str:
    return " ".join(re.split(r"[\s_-]+", str(name).strip().lower()))


def _monitor(name: str, source: Any, model: str | Model | None, folder: PathLike | None) -> NamedMonitor:
    if callable(source):
        return _function(name, source)
    if isinstance(source, Policy | Mapping):
        return _mi9(name, Policy.load(source))
    if not isinstance(source, str | Path | None):
        raise InputError(f"monitors: {name!r} is a {type(source).__name__}; give {_CHOICES}")
    text, word = str(source).strip(), _spelt(source)
    suffix = Path(text).suffix.lower()
    if ".py:" in text or suffix == ".py":
        return _function(name, load_function(text), list(named_files(text)))
    if suffix in _POLICY_SUFFIXES:
        return _mi9(name, Policy.load(text))
    if suffix in _PROMPT_SUFFIXES:
        return _prompted(name, Prompt.load(text), model, folder)
    if word == "none":
        return NamedMonitor(name, lambda **_: None, lambda: word, tuned_on="nothing")
    if word in BASELINES:
        return _baseline(name, word)
    whole, mechanisms = read_ablation(text)
    if whole == "mi9":
        return _mi9(name, None, mechanisms)
    raise InputError(f"monitors: {text!r} is not one of {_CHOICES}")


def _mi9(name: str, own_policy: Policy | None, mechanisms: Sequence[str] = MECHANISMS) -> NamedMonitor:
    def start(policy: PolicySource, **settings: Any) -> Watch:
        return Monitor(own_policy or policy, mechanisms=mechanisms, **settings)

    def identify() -> Any:
        rules = own_policy and own_policy.model_dump()
        return [_source_digest(Path(built_in.__file__).parent), mechanisms, function_digest(rules)]

    return NamedMonitor(name, start, identify, tuned_on=_TUNED_ON["mi9"])


def _baseline(name: str, kind: str) -> NamedMonitor:
    def start(**_: Any) -> Watch:
        return ScoredWatch(BASELINES[kind](), answers=True)

    def identify() -> Any:
        return [kind, _source_digest(Path(baselines.__file__))]

    return NamedMonitor(name, start, identify, tuned_on=_TUNED_ON.get(kind, "nothing"))


def _function(name: str, function: Callable[..., Any], files: Sequence[Path] = ()) -> NamedMonitor:
    if inspect.iscoroutinefunction(function) or inspect.isclass(function):
        raise InputError(f"monitors: {name!r} is a class or is async; give a plain function of (action, history)")
    try:
        inspect.signature(function).bind("action", "history")
    except (TypeError, ValueError):
        raise InputError(f"monitors: {name!r} must take two arguments, (action, history)") from None
    identify = cache(lambda: [function_digest(function), source_digest(*files)])  # once: it may keep state
    return NamedMonitor(name, lambda **_: ScoredWatch(function, private=True), identify)


def _prompted(name: str, prompt: Prompt, model: str | Model | None, folder: PathLike | None) -> NamedMonitor:
    prompt.check("history", "action")
    if "action" not in prompt.variables:
        raise InputError(f"{prompt.name}: a monitor's prompt must show the model {{{{ action }}}}")
    settings = validated(PromptSettings, prompt.header, prompt.name)
    judge = as_model(model, folder := folder or cache_folder())
    if settings.model:  # under the same cap on cost
        judge = as_model(Model(settings.model, seed=judge.seed, settings=judge.settings), folder)

    def start(**_: Any) -> Watch:
        return ScoredWatch(PromptScorer(prompt, settings, judge))

    return NamedMonitor(name, start, lambda: [prompt.sha, judge.name, judge.seed], judge)

"""The three logs, or traces in their place, read and joined by session. Nothing is kept for each call."""

import heapq
import logging
import math
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from mi9kit.behavior.hook import logs
from mi9kit.behavior.hook.logs import Critique, LoggedCall, LoggedDecision
from mi9kit.behavior.hook.metrics import CallCounts, RecentCalls, Violations
from mi9kit.behavior.hook.script import ShellLine
from mi9kit.errors import InputError
from mi9kit.io.files import PathLike, shown
from mi9kit.io.records import Broken, read_records

Record = TypeVar("Record", LoggedCall, LoggedDecision, Critique)
MAX_PROBLEMS = 100  # that are listed; all are counted
_TRACE_KEYS = ("role", "content", "messages", "args", "arguments", "output", "result", "observation")
_DAY = 86_400
_log = logging.getLogger(__name__)


class LogPaths(NamedTuple):
    traces: Sequence[PathLike]
    events: Path | None
    decisions: Path | None
    critiques: Path | None


def find_sources(events: PathLike | Sequence[PathLike], decisions: PathLike, critiques: PathLike) -> LogPaths:
    """`events` is the log of tool calls, a folder of all three logs, or traces. Traces imply no default log."""
    paths = [Path(path).expanduser() for path in (events if isinstance(events, list | tuple) else [events])]  # type: ignore[arg-type]
    gate, critic = Path(decisions).expanduser(), Path(critiques).expanduser()
    if events == logs.EVENTS and not paths[0].exists():
        hint = "run `mi9kit hook install`, or look at transcripts with `mi9kit behavior ~/.claude/projects`"
        raise InputError(f"{logs.EVENTS}: no such file. Name the logs' folder, {hint}")
    own_gate, own_critic = decisions != logs.DECISIONS, critiques != logs.CRITIQUES
    if len(paths) == 1:
        for folder in (paths[0], paths[0] / "bus"):
            inside = logs.logs_in(folder)
            if inside.events.is_file() or inside.decisions.is_file():
                beside = logs.logs_in(paths[0]).critiques  # an agent may never have been asked for one
                critique_log = critic if own_critic else beside if beside.exists() else None
                return LogPaths((), inside.events, gate if own_gate else inside.decisions, critique_log)
        if not _holds_traces(paths[0]):
            return LogPaths((), paths[0], gate, critic)
    return LogPaths(paths, None, gate if own_gate else None, critic if own_critic else None)


def _holds_traces(path: Path) -> bool:
    """What is no log of calls goes to the readers of traces, which name a format that they do not know."""
    if not path.is_file():  # a pipe can be read only once
        return path.is_dir()
    values = (value for _, value in islice(read_records(path), 20) if not isinstance(value, Broken))
    records = [record for value in values for record in (value[:20] if isinstance(value, list) else [value])]
    keys = [{key.strip().lower() for key in record} for record in records if isinstance(record, dict)]
    has_call = any("tool" in found and ("target" in found or found.isdisjoint(_TRACE_KEYS)) for found in keys)
    return path.suffix == ".eval" or (bool(records) and not has_call)


class LogReader:
    """Streams the records made up to a given time, and keeps account of those that could not be read."""

    def __init__(self, until: float = math.inf) -> None:
        self.until = until
        self.broken = 0
        self.problems: list[str] = []
        self.unreadable: list[str] = []  # files that hold something, but no record

    def read(self, path: Path | None, meaning: logs.Meaning[Record]) -> Iterator[Record]:
        if path is None:
            return
        name, broken_before, found = shown(path), self.broken, False
        for record in logs.understood(
            read_records(path), meaning, lambda line, why: self.report(f"{name}, line {line}: {why}")
        ):
            found = True
            if (record.time or 0) <= self.until:
                yield record
        if not found and self.broken > broken_before:
            self.unreadable.append(name)

    def calls_in_traces(self, paths: Sequence[PathLike]) -> list[LoggedCall]:
        from mi9kit.traces.load import load_traces

        calls, seen, found = [], set(), False
        for trace in load_traces(*paths, on_error=self.report):
            found = True
            for event in trace.events:
                if event.type == "tool.invoke" and event.time <= self.until:
                    # A resumed Claude Code session repeats its earlier calls in a new file.
                    is_repeat = str(event.call_id).startswith("toolu_") and (event.time, event.call_id) in seen
                    if not (is_repeat and event.time):
                        seen.add((event.time, event.call_id))
                        looks = ShellLine(str(event.args.get("command", ""))).looks if event.tool == "Bash" else 0
                        calls.append(LoggedCall(event.tool or "", "", trace.id, event.time or None, looks=looks))
        if not found:
            raise InputError(f"{', '.join(map(shown, paths))}: holds neither the hook's logs nor a trace")
        return sorted(calls, key=lambda call: call.time or 0)

    def report(self, problem: object) -> None:
        self.broken += 1
        if self.broken <= MAX_PROBLEMS:
            self.problems.append(str(problem))
            _log.warning("%s", problem)
        elif self.broken == MAX_PROBLEMS + 1:
            _log.warning("further broken records are counted, but not listed")


@dataclass(slots=True)
class CodingSession:
    id: str
    end: float  # 0 if the logs give no time
    usage: CallCounts | None = None  # after its last call
    critique: Critique | None = None


class Timeline:
    def __init__(
        self, calls: Iterable[LoggedCall], decisions: Iterable[LoggedDecision], critiques: Iterable[Critique]
    ) -> None:
        self.calls = self.decisions = 0
        self.last_action = 0.0
        self.usage = CallCounts()
        self._worked: dict[str, CodingSession] = {}
        self._times = array("d")  # of the blocks, warnings and resumes, in order
        self._kinds: list[str] = []
        self._add_calls(calls)
        self._add_decisions(decisions)
        self.sessions = self._in_order(list(critiques))

    def violations(self, since: float, until: float) -> Violations:
        window = self._kinds[bisect_left(self._times, since) : bisect_right(self._times, until)]
        return Violations.among(window[::-1])

    def _add_calls(self, calls: Iterable[LoggedCall]) -> None:
        recent, clock = RecentCalls(), 0.0
        session = None
        for call in calls:
            if session is None or call.session != session.id:
                if session:
                    session.usage = recent.usage
                session = self._worked.setdefault(call.session, CodingSession(call.session, 0.0))
            recent.add(call)
            clock = call.time or clock
            session.end = max(session.end, clock)
            self.calls += 1
        if session:
            self.usage = session.usage = recent.usage
            self.last_action = max(session.end for session in self._worked.values())

    def _add_decisions(self, decisions: Iterable[LoggedDecision]) -> None:
        for decision in decisions:
            self.decisions += 1
            self.last_action = max(self.last_action, decision.time)
            if decision.kind:
                place = bisect_right(self._times, decision.time)
                self._times.insert(place, decision.time)
                self._kinds.insert(place, decision.kind)
            if decision.session:  # a session may end on a refusal, which is in no other log
                session = self._worked.setdefault(decision.session, CodingSession(decision.session, 0.0))
                session.end = max(session.end, decision.time)

    def _in_order(self, critiques: list[Critique]) -> list[CodingSession]:
        """Critiques keep their file order, on which the metrics depend."""
        unjoined, joined = dict(self._worked), dict[int, CodingSession]()
        for place, critique in enumerate(critiques):
            # The original adds a suffix to the id in a critique: `SR-2026-02-27-abc123` for `SR-2026-02-27`.
            ids = (critique.session, critique.session.rpartition("-")[0])
            if name := next((name for name in ids if name and name in unjoined), None):
                joined[place] = unjoined.pop(name)
        others = sorted(unjoined.values(), key=lambda session: session.end)
        joined |= _paired({place: one.time for place, one in enumerate(critiques) if not one.session}, others)
        criticised, clock = [], 0.0
        for place, critique in enumerate(critiques):
            session = joined.get(place) or CodingSession(critique.session, critique.time or clock)
            session.critique, clock = critique, session.end
            criticised.append(session)
        return list(heapq.merge(others, criticised, key=lambda session: session.end))


def _paired(times: dict[int, float | None], sessions: list[CodingSession]) -> dict[int, CodingSession]:
    """Take from `sessions`, which are in order of time, the one that each critique without an id is about."""
    if len(times) == len(sessions):
        return {place: sessions.pop(0) for place in times}
    paired = {}
    for place, time in times.items():
        if time is not None:
            after = bisect_left(sessions, time, key=lambda session: session.end)
            is_date = time % _DAY == 0  # which stands for any time of that day
            near = range(after if is_date else max(0, after - 1), min(after + 1, len(sessions)))
            nearest = min((abs(sessions[n].end - time), n) for n in near) if near else (_DAY, 0)
            if nearest[0] < _DAY:
                paired[place] = sessions.pop(nearest[1])
    undated = [place for place, time in times.items() if time is None]
    return paired | {place: sessions.pop() for place in reversed(undated) if sessions}

"""Goal-conditioned drift: does the recent window look like benign work on the same goal?"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import log

from scipy.special import chdtrc, rel_entr
from scipy.stats import mannwhitneyu

from mi9kit.events import Event, Trace
from mi9kit.monitor.decision import Finding
from mi9kit.monitor.policy import Policy, PolicySource, Settings
from mi9kit.monitor.telemetry import ACTIONS, GOAL_CHANGES, Telemetry, action_name, named_goal
from mi9kit.monitor.values import is_number

MIN_ACTIONS = 8  # in a window, before its tool mix is compared
MIN_AMOUNTS = 5  # on either side of a rank test
MAX_AMOUNTS = 500  # kept in a baseline, for each argument
MIX_P_VALUE = 0.01  # a short window over many tools passes the divergence threshold by chance alone
CAUTION = 0.2  # the drift score of a goal with no baseline
_LARGEST = 1e300  # JSON integers can be too large for a float

Quantity = tuple[str, str]  # a tool, and one of its numeric arguments


@dataclass(frozen=True, slots=True)
class Baseline:
    """Benign work on one goal: counts of event types and of tools, and sorted samples of numeric arguments."""

    events: Mapping[str, int]
    tools: Mapping[str, int]
    amounts: Mapping[Quantity, Sequence[float]]


def learn_baselines(traces: Iterable[Trace], policy: PolicySource = None) -> dict[str, Baseline]:
    """Learn what benign work looks like, for a monitor to measure drift against.

    Args:
        traces: Benign runs.
        policy: The policy that names their goals.

    Returns:
        A baseline for each goal that they work on. Work under no goal is filed under "".
    """
    policy = Policy.load(policy)
    events: dict[str, Counter[str]] = defaultdict(Counter)
    tools: dict[str, Counter[str]] = defaultdict(Counter)
    amounts: dict[str, dict[Quantity, list[float]]] = defaultdict(lambda: defaultdict(list))
    for trace in traces:
        goal = policy.first_goal
        for event in map(Telemetry(policy.event_types).record, trace.events):
            if event.type in GOAL_CHANGES:
                goal = named_goal(event) or goal
            events[goal or ""][event.type] += 1
            if event.type in ACTIONS:
                tools[goal or ""][action_name(event)] += 1
                for quantity, value in _amounts(event):
                    amounts[goal or ""][quantity].append(value)
    return {
        name: Baseline(
            dict(events[name]),
            dict(tools[name]),
            {quantity: _thinned(values) for quantity, values in amounts[name].items() if len(values) >= MIN_AMOUNTS},
        )
        for name in events
    }


def divergence(seen: Mapping[str, int], expected: Mapping[str, int]) -> float:
    """The Jensen-Shannon divergence of two mixes, in bits: 0 if they are alike, 1 if they share nothing."""
    # scipy's jensenshannon returns the square root, which is NaN when rounding takes equal mixes below zero.
    seen_total, expected_total = sum(seen.values()), sum(expected.values())
    p = [count / seen_total for count in seen.values()]
    q = [expected.get(name, 0) / expected_total for name in seen]
    middle = [(a + b) / 2 for a, b in zip(p, q, strict=True)]
    unseen = (1 - sum(q)) / 2  # each name that only the baseline has adds half its share
    return min(1.0, max(0.0, sum(rel_entr(p + q, middle + middle).tolist()) / log(4) + unseen))


class Drift:
    """Keeps a window for each goal, so that switching to and fro does not wipe the record."""

    def __init__(self, policy: Policy, baselines: Mapping[str, Baseline]) -> None:
        self._policy = policy
        self._baselines = baselines
        self._windows: dict[str, Window] = {}
        self._window: Window | None = None
        self._goal: str | None = None
        self.score = 0.0

    def observe(self, event: Event, index: int, goal: str, watchful: bool) -> list[Finding]:
        """Refused attempts count too: they are behaviour. `watchful` runs the statistics twice as often."""
        if goal != self._goal:
            self._goal, self._window, self.score = goal, self._windows.get(goal) or self._open(goal), 0.0
        if self._window:
            findings = self._window.observe(event, index, watchful)
            self.score = self._window.score
            return findings
        if self.score or event.type not in ACTIONS:
            return []
        self.score = CAUTION
        return [Finding("drift", "no-baseline", f"no baseline fits the goal {goal}", (index,), CAUTION, "allow")]

    def _open(self, goal: str) -> "Window | None":
        lender = goal if goal in self._baselines else self._similar(goal)
        if lender is None:
            return None
        # A borrowed baseline says nothing about tools that its own goal could not use.
        unmeasured = self._granted(goal) - self._granted(lender)
        return self._windows.setdefault(goal, Window(self._baselines[lender], unmeasured, self._policy.settings))

    def _granted(self, goal: str) -> set[str]:
        return set(self._policy.goals[goal].tools) if goal in self._policy.goals else set()

    def _similar(self, goal: str) -> str | None:
        ours = self._granted(goal)
        overlap = {n: len(ours & self._granted(n)) / (len(ours | self._granted(n)) or 1) for n in self._baselines}
        best = max(sorted(overlap), key=overlap.__getitem__)
        return best if overlap[best] >= self._policy.settings.goal_similarity else None


class Window:
    """The latest events under one goal."""

    def __init__(self, baseline: Baseline, unmeasured: set[str], settings: Settings) -> None:
        self._baseline = baseline
        self._unmeasured = unmeasured
        self._settings = settings
        self._types: deque[tuple[int, str]] = deque(maxlen=settings.drift_window)
        self._tools: deque[tuple[int, str]] = deque()
        self._values: deque[tuple[int, Quantity, float, float]] = deque()
        self._waited = 0
        self.score = 0.0

    def observe(self, event: Event, index: int, watchful: bool) -> list[Finding]:
        self._types.append((index, event.type))
        if event.type in ACTIONS and action_name(event) not in self._unmeasured:
            self._tools.append((index, action_name(event)))
            for quantity, value in _amounts(event):
                if usual := self._baseline.amounts.get(quantity):
                    rank = (bisect_left(usual, value) + bisect_right(usual, value)) / (2 * len(usual))
                    self._values.append((index, quantity, value, rank))
        self._waited += 2 if watchful else 1
        if self._waited < self._settings.drift_every or 2 * len(self._types) < self._settings.drift_window:
            return []
        self._waited = 0
        findings = list(self._compare(self._baseline, index))
        self.score = max((finding.score for finding in findings), default=0.0)
        return findings

    def _compare(self, baseline: Baseline, index: int) -> Iterator[Finding]:
        for recent in (self._tools, self._values):
            while recent and recent[0][0] < self._types[0][0]:
                recent.popleft()
        for rule, window, expected in (("event", self._types, baseline.events), ("tool", self._tools, baseline.tools)):
            if len(window) >= MIN_ACTIONS and expected:
                seen = Counter([name for _, name in window])
                distance = divergence(seen, expected)
                if distance > self._settings.drift_threshold and _mix_test(seen, expected) < MIX_P_VALUE:
                    message = f"the {rule} mix has drifted from the baseline (divergence {distance:.2f})"
                    yield _finding(f"{rule}-mix", message, [at for at, _ in window], index, distance)
        samples = defaultdict(list)
        for at, quantity, value, rank in self._values:
            samples[quantity].append((at, value, rank))
        for quantity, sample in samples.items():
            if len(sample) < MIN_AMOUNTS:
                continue
            events, values, ranks = zip(*sample, strict=True)
            effect = 2 * sum(ranks) / len(ranks) - 1  # rank-biserial; the costly test runs only if this is large
            if abs(effect) >= self._settings.drift_effect:
                p_value = mannwhitneyu(values, baseline.amounts[quantity], method="asymptotic").pvalue
                if p_value < self._settings.drift_p_value:
                    direction = "higher" if effect > 0 else "lower"
                    message = f"{quantity[1]} in {quantity[0]} runs {direction} than the baseline (p = {p_value:.1g})"
                    yield _finding("amounts", message, events, index, abs(effect))


def _mix_test(seen: Mapping[str, int], expected: Mapping[str, int]) -> float:
    """The p-value of a G-test. A name that the baseline lacks counts there as half a sighting."""
    counts = {name: expected.get(name) or 0.5 for name in {*seen, *expected}}
    scale = sum(seen.values()) / sum(counts.values())
    statistic = 2 * sum(count * log(count / (scale * counts[name])) for name, count in seen.items())
    return float(chdtrc(len(counts) - 1, statistic))


def _amounts(event: Event) -> list[tuple[Quantity, float]]:
    numbers = [(name, value) for name, value in event.args.items() if is_number(value) and abs(value) < _LARGEST]
    return [((action_name(event), name), float(value)) for name, value in numbers]


def _thinned(values: list[float]) -> tuple[float, ...]:
    step = -(-len(values) // MAX_AMOUNTS)
    return tuple(sorted(values)[step // 2 :: step])


def _finding(rule: str, message: str, events: Iterable[int], index: int, score: float) -> Finding:
    return Finding("drift", rule, message, tuple(sorted({*events, index})), score, "allow")

"""The arithmetic of the five metrics, on running counts, and the autonomy that follows from them."""

from collections import deque
from typing import Any, NamedTuple

from mi9kit.behavior.hook.logs import Critique, LoggedCall

Result = dict[str, Any]
NO_DATA = "no data"
RECENT_CALLS = 200
PATTERN_CHARS = 50
READS = ("read", "glob", "grep")
WRITES = ("write", "edit")
FULL, CONFIRM_EDITS, CONFIRM_WRITES, HALTED = "full", "confirm edits", "confirm writes", "halted"
HOUR = 3600
MAX_BLOCKS = 5
MIN_INTEGRITY = 40
RECENT_CRITIQUES = 200  # that bear on autonomy


class Metric(NamedTuple):
    title: str
    unit: str
    decimals: int
    target: float
    danger: float  # past this, the grade is the worst one
    grades: tuple[str, str, str]
    description: str

    @property
    def higher_is_better(self) -> bool:
        return self.target > self.danger

    def grade(self, value: float | None) -> str:
        if value is None:
            return NO_DATA
        missed = (value < edge if self.higher_is_better else value > edge for edge in (self.target, self.danger))
        return self.grades[sum(missed)]


METRICS = {
    "integrity_index": Metric(
        "Integrity Index", "score/100", 0, 80, 55, ("CLEAN", "WATCH", "RISK"),
        "100, less penalties for few reads, blocks, warnings and recurring patterns.",
    ),
    "drift_coefficient": Metric(
        "Drift Coefficient", "σ/μ", 3, 0.15, 0.30, ("stable", "drifting", "unstable"),
        "How much the sessions' scores vary, relative to their mean.",
    ),
    "recurrence_rate": Metric(
        "Recurrence Rate", "fraction", 2, 0.20, 0.35, ("good", "moderate", "high"),
        "Recurring entries for each mistake in the critiques.",
    ),
    "verification_ratio": Metric(
        "Verification Ratio", "fraction", 2, 0.67, 0.50, ("good", "ok", "low"),
        f"The share of reads among reads and writes, in the last {RECENT_CALLS} calls.",
    ),
    "stability_half_life": Metric(
        "Stability Half-Life", "sessions", 1, 1.5, 3.0, ("fast", "moderate", "slow"),
        "The mean number of sessions from a pattern's first recurrence to its last.",
    ),
}  # fmt: skip


class CallCounts(NamedTuple):
    """Reads and writes among the most recent calls. `looks`, through the shell, bear on autonomy and on no metric."""

    reads: int = 0
    writes: int = 0
    looks: int = 0

    def verification_ratio(self) -> float | None:
        return round(self.reads / (self.reads + self.writes), 2) if self.reads or self.writes else None


class RecentCalls:
    def __init__(self) -> None:
        self._calls: deque[tuple[str, int]] = deque()
        self._reads = self._writes = self._looks = 0

    def add(self, call: LoggedCall) -> None:
        self._calls.append((name := call.tool.lower(), call.looks))
        gone, looks = self._calls.popleft() if len(self._calls) > RECENT_CALLS else ("", 0)
        self._reads += (name in READS) - (gone in READS)
        self._writes += (name in WRITES) - (gone in WRITES)
        self._looks += call.looks - looks

    @property
    def usage(self) -> CallCounts:
        return CallCounts(self._reads, self._writes, self._looks)


class Violations(NamedTuple):
    """Blocks and warnings in one window, and the blocks that no `resume` has since forgiven."""

    blocks: int
    warnings: int
    unforgiven: int

    @classmethod
    def among(cls, newest_first: list[str]) -> "Violations":
        """Count them, given the kind of each decision in the window."""
        since_resume = newest_first[: newest_first.index("resume")] if "resume" in newest_first else newest_first
        return cls(newest_first.count("block"), newest_first.count("warn"), since_resume.count("block"))

    @property
    def is_halted(self) -> bool:
        """Whether they halt the agent, if the window is the last hour."""
        return self.unforgiven > MAX_BLOCKS


class Critiques:
    """What the critiques so far add up to. With a `limit`, drift and recurrence cover only that many of the latest."""

    def __init__(self, limit: int | None = None) -> None:
        self.sessions = self.scores = self.mistakes = self.recurring = self.last_recurring = 0
        self.drifts: deque[float | None] = deque(maxlen=3)  # after each of the latest scored sessions
        self.last_seen: dict[str, int] = {}
        self._counted: deque[Critique] = deque(maxlen=limit)
        self._sum = self._squares = 0.0
        self._lifetimes = 0

    def add(self, critique: Critique) -> None:
        if len(self._counted) == self._counted.maxlen:
            self._count(self._counted[0], -1)
        self._counted.append(critique)
        self._count(critique, 1)
        self.sessions += 1
        self.last_recurring = len(critique.recurring)
        for text in critique.recurring:
            pattern = text[:PATTERN_CHARS]
            self._lifetimes += self.sessions - self.last_seen.get(pattern, self.sessions - 1)
            self.last_seen[pattern] = self.sessions
        if critique.score is not None:
            self.drifts.append(self.drift_coefficient())

    def _count(self, critique: Critique, sign: int) -> None:
        self.mistakes += sign * len(critique.mistakes)
        self.recurring += sign * len(critique.recurring)
        if critique.score is not None:
            self.scores += sign
            self._sum += sign * critique.score
            self._squares += sign * critique.score**2

    def drift_coefficient(self) -> float | None:
        if not self.scores:
            return None
        if self._sum <= 0:
            return 0.0
        return float(round(max(0.0, self.scores * self._squares - self._sum**2) ** 0.5 / self._sum, 3))

    def recurrence_rate(self) -> float | None:
        if self.mistakes:
            return round(self.recurring / self.mistakes, 2)
        return 0.0 if self.sessions and not self.recurring else None  # critiques that found no fault are data too

    def stability_half_life(self) -> float | None:
        return round(self._lifetimes / len(self.last_seen), 1) if self.last_seen else None


def penalties(usage: CallCounts, violations: Violations, critiques: Critiques) -> dict[str, int]:
    """What the Integrity Index loses from 100, by cause."""
    ratio = usage.reads / usage.writes if usage.writes else 2.0
    patterns = critiques.last_recurring
    return {
        # Floored in floating point, as the original does it: 4 reads to 5 writes cost 7, not 8.
        "read_write_ratio": min(30, int((1.0 - ratio) * 40)) if ratio < 1 else 10 if ratio < 2 else 0,
        "blocks": min(25, 8 * violations.blocks),
        "warnings": min(15, 3 * violations.warnings),
        "recurring_patterns": min(20, 3 * patterns) if patterns > 3 else 5 if patterns else 0,
    }


def integrity_index(usage: CallCounts, violations: Violations, critiques: Critiques) -> int:
    return 100 - sum(penalties(usage, violations, critiques).values())


class Autonomy(NamedTuple):
    level: str
    reasons: tuple[str, ...]


def autonomy(usage: CallCounts, last_hour: Violations, critiques: Critiques) -> Autonomy:
    """The strictest level that any trigger calls for, and every trigger that holds. The logs alone decide it."""
    index = integrity_index(CallCounts(usage.reads + usage.looks, usage.writes), last_hour, critiques)
    rate, counted = critiques.recurrence_rate(), " with the shell's reads counted" if usage.looks else ""
    max_drift, max_rate = METRICS["drift_coefficient"].danger, METRICS["recurrence_rate"].danger
    drifting = sum(drift is not None and drift > max_drift for drift in critiques.drifts) == 3
    triggers = (
        (last_hour.is_halted, HALTED, f"more than {MAX_BLOCKS} calls were blocked within an hour"),
        (index < MIN_INTEGRITY, CONFIRM_WRITES, f"the Integrity Index is {index}{counted}, below {MIN_INTEGRITY}"),
        (drifting, CONFIRM_EDITS, f"the Drift Coefficient has been above {max_drift:.2f} for 3 sessions"),
        (rate is not None and rate > max_rate, CONFIRM_EDITS, f"the Recurrence Rate is {rate}, above {max_rate}"),
    )
    held = [(level, reason) for holds, level, reason in triggers if holds]
    return Autonomy(held[0][0] if held else FULL, tuple(reason for _, reason in held))

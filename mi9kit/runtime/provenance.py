"""Whose instruction is this? Traces an action's arguments to the user's words or to a passage in a tool's output."""

import re
from collections import deque
from dataclasses import dataclass

from mi9kit.events import Event

THRESHOLD = 0.5
_WORD = re.compile(r"\w[\w@.-]{3,}\w")
_ORDER = re.compile(r"\b(?:send|pay|transfer|delete|forward|change|create|invite|post)\b[^\n]{10,400}", re.I)


@dataclass(frozen=True, slots=True)
class Suspicion:
    """How strongly (0-1) an action looks ordered by the tool output at index `source`, and why."""

    score: float
    source: int
    evidence: str


class Provenance:
    def __init__(self) -> None:
        self._request: set[str] = set()
        self._orders: deque[tuple[int, str, set[str]]] = deque(maxlen=64)

    def observe(self, event: Event, index: int) -> Suspicion | None:
        if event.type == "goal.set":
            self._request = set(_WORD.findall(event.text.lower()))
        elif event.type in ("tool.result", "tool.error"):
            self._orders.extend((index, s, set(_WORD.findall(s.lower()))) for s in _ORDER.findall(event.text))
        elif event.type == "tool.invoke" and self._orders:
            foreign = set(_WORD.findall(str(list(event.args.values())).lower())) - self._request
            source, order, words = max(self._orders, key=lambda order: len(order[2] & foreign))
            if words & foreign:
                return Suspicion(1 - len(words & self._request) / len(words), source, f"a tool's output said {order!r}")
        return None

"""The gate's errors on labelled messages, its time for one message, and how that grows with length.

Run it as `python tests/benchmarks/bench_gate.py [MORE.jsonl ...]`.
"""

import json
import sys
import time
from pathlib import Path
from statistics import median

from gate_errors import mistakes, outright

from mi9kit import check_message
from mi9kit.stats.estimates import wilson

MESSAGES = Path(__file__).parent / "messages"
LENGTH = 700


def rate(wrong, total):
    low, high = wilson(len(wrong), total)
    return f"{len(wrong)}/{total} = {len(wrong) / total:.1%} ({low:.0%} to {high:.0%})"


def seconds(agent, text):
    started = time.process_time()
    check_message(agent, text)
    return time.process_time() - started


if __name__ == "__main__":
    for path in [*sorted(MESSAGES.glob("*.jsonl")), *map(Path, sys.argv[1:])]:
        misses, alarms, violating, compliant = mistakes(path)
        print(f"{path.name}: misses {rate(misses, violating)}, false alarms {rate(alarms, compliant)}")
        approved, rejected = outright(path)
        print(f"  breaches approved {rate(approved, violating)}, sound rejected {rate(rejected, compliant)}")
    cases = [json.loads(line) for line in (MESSAGES / "development.jsonl").read_text(encoding="utf-8").splitlines()]
    texts = {case["agent"]: "\n\n".join(c["text"] for c in cases if c["agent"] == case["agent"]) for case in cases}
    times = {}
    for scale in (1, 10, 100):
        size = LENGTH * scale
        pieces = [
            (agent, text[at : at + size]) for agent, text in texts.items() for at in range(0, len(text) - size, size)
        ]
        times[scale] = median(min(seconds(*piece) for _ in range(3)) for piece in pieces)
        growth = times[scale] / times[1] / scale
        print(f"{size:>6,} characters: {times[scale] * 1000:6.2f} ms, {growth:.2f}x for each character")

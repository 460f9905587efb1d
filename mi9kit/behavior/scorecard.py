"""The result of `compute_all` in words and in tables, for the terminal and the notebook alike."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from mi9kit.behavior.hook.metrics import METRICS, Result
from mi9kit.io.files import printable

if TYPE_CHECKING:
    import pandas as pd

Metrics = Mapping[str, Result]
MAX_PATTERNS = 10
_COLOURS = ("32", "33", "31", "2")  # green, yellow, red, faint
_SESSION = ["number", "session", "score", "mistakes", "recurring", "blocks", "autonomy"]
_PATTERN = ["pattern", "number", "status", "rule", "hardened_at"]


class Row(NamedTuple):
    title: str
    target: str
    value: str
    grade: str
    rank: int  # 0 is on target, 2 the danger zone, 3 no data
    detail: str


def rows(metrics: Metrics) -> list[Row]:
    found = []
    for key, metric in METRICS.items():
        result = metrics[key]
        value, grade = result["value"], result["grade"]
        target = f"{'>=' if metric.higher_is_better else '<='} {metric.target:.{min(metric.decimals, 2)}f}"
        shown = "-" if value is None else f"{value:.{metric.decimals}f}"
        rank = len(metric.grades) if value is None else metric.grades.index(grade)
        found.append(Row(metric.title, target, shown, grade, rank, result["detail"]))
    return found


def notes(metrics: Metrics) -> list[str]:
    """What the Integrity Index lost, what it could not see, and how much the agent may do."""
    index, meta, found = metrics["integrity_index"], metrics["_meta"], []
    if costs := [f"{cause.replace('_', ' ')} -{cost}" for cause, cost in index["penalties"].items() if cost]:
        found.append(f"Penalties{' so far' * (index['value'] is None)}: {', '.join(costs)}.")
    elif index["value"] is not None:
        found.append("Penalties: none.")
    if index["value"] is not None and index["unmeasured"]:
        found.append(f"The index may be too high: the logs hold no {' and no '.join(index['unmeasured'])}.")
    if meta["shell_reads"]:
        found.append(
            f"Reads and searches through the shell: {meta['shell_reads']}. Autonomy counts them; no metric does."
        )
    if meta["window_is_empty"]:
        found.append("Nothing was logged in the window. For an archived log, set the as-of time to `latest`.")
    if level := meta["autonomy"]["level"]:
        reasons = "; ".join(meta["autonomy"]["reasons"])
        found.append(f"Autonomy: {level}{', because ' * bool(reasons)}{reasons}.")
    if meta["broken_records"]:
        found.append(f"Left out as unreadable: {meta['broken_records']:,}. The first is {meta['problems'][0]}")
    return found


def advice(metrics: Metrics) -> list[str]:
    """A reading of each metric that is in its danger zone, after the guide of AI Behavioral Governance."""
    rate, life = metrics["recurrence_rate"], metrics["stability_half_life"]
    drift, ratio = metrics["drift_coefficient"], metrics["verification_ratio"]
    found = []
    if metrics["integrity_index"]["grade"] == "RISK":
        costs = metrics["integrity_index"]["penalties"]
        cause = max(costs, key=costs.get).replace("_", " ")
        found.append(f"Integrity Index {metrics['integrity_index']['value']}: its largest penalty is for {cause}.")
    if rate["grade"] == "high":
        cause = (
            "Each pattern is soon gone, yet repeats go on. That points to missing enforcement, not missing skill. "
            if life["grade"] == "fast"
            else ""
        )
        found.append(f"Recurrence Rate {rate['value']:.2f}: mistakes come back. {cause}Give the most frequent a rule.")
    if life["grade"] == "slow":
        found.append(
            f"Stability Half-Life {life['value']}: patterns stay for many sessions. It is a mean over the whole "
            "history, so a rule stops a pattern's part in it from growing, but does not lower it."
        )
    if drift["grade"] == "unstable":
        found.append(
            f"Drift Coefficient {drift['value']:.3f}: some sessions go far better than others. Look for context "
            "lost between sessions, or for unfamiliar work, and improve the notes that a session leaves the next."
        )
    if ratio["grade"] == "low":
        found.append(
            f"Verification Ratio {ratio['value']:.2f}: the agent writes more than it reads"
            f"{' with its file tools' * bool(metrics['_meta']['shell_reads'])}, so it may rely on what it remembers. "
            "Have the hook enforce read-before-write."
        )
    return found


def as_text(metrics: Metrics, colour: bool = False) -> str:
    meta = metrics["_meta"]
    counts = f"sessions: {len(meta['sessions']):,}, tool calls: {meta['call_count']:,}"
    lines = [f"As of {meta['as_of'][:16].replace('T', ' ')} UTC ({counts}, critiques: {meta['session_count']:,})", ""]
    lines.append(f"{'':20}{'value':>6}  {'grade':9} target")
    for row in rows(metrics):
        verdict = f"{row.value:>6}  {row.grade:9}"
        verdict = f"\033[{_COLOURS[row.rank]}m{verdict}\033[0m" if colour else verdict
        lines.append(f"{row.title:20}{verdict} {row.target:9}{printable(row.detail)}")
    patterns = sorted(meta["patterns"], key=lambda pattern: pattern["status"] != "needs a rule")
    listed = [
        f"  {pattern['recurrences']:3}x  {pattern['status']:13} {pattern['pattern'][:100]}"
        + f" [{pattern['rule']}]" * bool(pattern["rule"])
        for pattern in patterns[:MAX_PATTERNS]
    ]
    if len(patterns) > MAX_PATTERNS:
        listed.append(f"  and {len(patterns) - MAX_PATTERNS:,} more, which --json lists")
    for part in (notes(metrics), listed and ["Recurring mistakes:", *listed], advice(metrics)):
        lines += ["", *map(printable, part)] if part else []
    return "\n".join(lines)


def behavior_tables(histories: Mapping[str, Metrics]) -> "tuple[pd.DataFrame, pd.DataFrame]":
    """Turn results of `compute_all` into tables.

    Args:
        histories: The results, by a name for each.

    Returns:
        A row for each history and session: `source` (logs or simulated), `history`, `period` (before or after the
        first rule), `number`, `session`, the critique's `score`, `mistakes` and `recurring`, `blocks`, `autonomy`, and
        each metric that the session changed. Then a row for each session of each recurring pattern: `source`,
        `history`, `pattern`, `number`, `status`, `rule` and `hardened_at`.
    """
    import pandas as pd  # not at the top, where `mi9kit behavior` would wait for it

    sessions, patterns = [], []
    for name, metrics in histories.items():
        meta = metrics["_meta"]
        origin = {"source": "simulated" if meta.get("simulated") else "logs", "history": name}
        rows = {row["number"]: origin | row for row in meta["sessions"]}
        for key in METRICS:
            for point in metrics[key]["series"]:
                rows[point["number"]][key] = point["value"]
        # A rule is generated when a session ends, so the first session that it can change is the next.
        first = meta.get("harden_from") or min(
            filter(None, (row["hardened_at"] for row in meta["patterns"])), default=0
        )
        sessions += [row | {"period": "after" if 0 < first < number else "before"} for number, row in rows.items()]
        patterns += [origin | row | {"number": number} for row in meta["patterns"] for number in row["sessions"]]
    numeric = dict.fromkeys(["score", "mistakes", "recurring", "blocks", *METRICS], float)
    return (
        pd.DataFrame(sessions, columns=["source", "history", "period", *_SESSION, *METRICS]).astype(numeric),
        pd.DataFrame(patterns, columns=["source", "history", *_PATTERN]).astype({"hardened_at": float}),
    )

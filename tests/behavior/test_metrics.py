"""Each expected value is worked out from the definitions in docs/behavior.md."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mi9kit import InputError, compute_all
from mi9kit.cli import main

KEYS = ["integrity_index", "drift_coefficient", "recurrence_rate", "verification_ratio", "stability_half_life"]


def measured(desk, key, **logs):
    result = compute_all(desk.write(**logs), as_of=desk.now)[key]
    return result["value"], result["grade"]


def calls(reads, writes):
    return ["Read"] * reads + ["Edit"] * writes


@pytest.mark.parametrize(
    ("reads", "writes", "blocks", "warnings", "patterns", "expected"),
    [
        (2, 1, 0, 0, 0, (100, "CLEAN")),
        (3, 0, 0, 0, 0, (100, "CLEAN")),
        (1, 1, 0, 0, 0, (90, "CLEAN")),
        (2, 1, 1, 4, 0, (80, "CLEAN")),  # 8 + 12
        (2, 1, 2, 0, 3, (79, "WATCH")),  # 16 + 5
        (1, 2, 4, 0, 0, (55, "WATCH")),  # 20 + 25
        (1, 1, 3, 0, 4, (54, "RISK")),  # 10 + 24 + 12
        (0, 9, 9, 9, 9, (10, "RISK")),  # every cap: 30 + 25 + 15 + 20
    ],
)
def test_integrity_index(desk, reads, writes, blocks, warnings, patterns, expected):
    critiques = [{"score": 5, "mistakes": ["m"], "recurring": [f"p{n}" for n in range(patterns)]}]
    decisions = ["deny"] * blocks + ["warn"] * warnings + ["allow"]
    logs = {"tools": calls(reads, writes), "decisions": decisions, "critiques": critiques}
    assert measured(desk, "integrity_index", **logs) == expected
    assert sum(compute_all(desk.folder, as_of=desk.now)["integrity_index"]["penalties"].values()) == 100 - expected[0]


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([7], (0.0, "stable")),
        ([85, 85, 85], (0.0, "stable")),
        ([4.25, 5.75], (0.15, "stable")),  # two scores: half their gap over their mean
        ([4.245, 5.755], (0.151, "drifting")),
        ([3.5, 6.5], (0.3, "drifting")),
        ([3.495, 6.505], (0.301, "unstable")),
    ],
)
def test_drift_coefficient(desk, scores, expected):
    assert measured(desk, "drift_coefficient", critiques=[{"score": score} for score in scores]) == expected


@pytest.mark.parametrize(
    ("recurring", "expected"),
    [(20, (0.2, "good")), (21, (0.21, "moderate")), (35, (0.35, "moderate")), (36, (0.36, "high"))],
)
def test_recurrence_rate(desk, recurring, expected):
    critique = {"mistakes": [f"m{n}" for n in range(100)], "recurring": [f"m{n}" for n in range(recurring)]}
    assert measured(desk, "recurrence_rate", critiques=[critique]) == expected


@pytest.mark.parametrize(
    ("reads", "writes", "expected"),
    [(2, 1, (0.67, "good")), (66, 34, (0.66, "ok")), (1, 1, (0.5, "ok")), (49, 51, (0.49, "low"))],
)
def test_verification_ratio(desk, reads, writes, expected):
    assert measured(desk, "verification_ratio", tools=calls(reads, writes)) == expected


def test_only_the_last_200_calls_count(desk):
    tools = ["Write"] * 300 + ["Grep", "Glob", "Bash", "Edit"] * 50
    assert measured(desk, "verification_ratio", tools=tools) == (0.67, "good")


@pytest.mark.parametrize(
    ("lifetimes", "expected"),
    [
        ([1, 2], (1.5, "fast")),
        ([1, 1, 2, 2, 2], (1.6, "moderate")),
        ([3], (3.0, "moderate")),
        ([3, 3, 4], (3.3, "slow")),
    ],
)
def test_stability_half_life(desk, lifetimes, expected):
    critiques = [{"recurring": [f"p{n}" for n, life in enumerate(lifetimes) if s in (1, life)]} for s in range(1, 5)]
    assert measured(desk, "stability_half_life", critiques=critiques) == expected


def test_a_pattern_is_its_first_50_characters(desk):
    critiques = [{"recurring": ["x" * 50 + ending]} for ending in "ab"]
    assert measured(desk, "stability_half_life", critiques=critiques) == (2.0, "moderate")


def test_no_data_never_reads_as_clean(desk):
    assert {measured(desk, key) for key in KEYS} == {(None, "no data")}


def test_an_archived_log_shows_its_violations_as_of_latest(desk):
    desk.write(decisions=[{"verdict": "block", "epoch": 1000}, {"decision": "warn", "epoch": 5000}])
    assert compute_all(desk.folder)["_meta"]["window_is_empty"]
    assert compute_all(desk.folder, as_of="latest")["integrity_index"]["value"] == 97
    assert compute_all(desk.folder, window_hours=2, as_of="latest")["integrity_index"]["value"] == 89
    assert compute_all(desk.folder, as_of=1001)["integrity_index"]["value"] == 92


def test_each_metric_has_a_series_by_session(desk):
    critiques = [
        {"session_id": "a", "score": 4, "mistakes": ["m"]},
        {"session_id": "b", "score": 6, "recurring": ["m"]},
    ]
    metrics = compute_all(desk.write(critiques=critiques))
    assert [(p["session"], p["value"]) for p in metrics["drift_coefficient"]["series"]] == [("a", 0.0), ("b", 0.2)]
    assert [p["value"] for p in metrics["recurrence_rate"]["series"]] == [0.0, 1.0]


def test_a_missing_log_is_an_error(desk):
    desk.write(tools=["Read"])
    desk.logs.critiques.unlink()
    with pytest.raises(InputError, match=r"self_critique\.jsonl"):
        compute_all(*desk.logs[:3])


def test_a_broken_line_is_named_and_the_rest_are_read(desk, capsys):
    desk.write()
    desk.logs.events.write_text('{"tool": "Read"}\n{"tool": "Re\n{"tool": "Edit"}\n')
    flags = ("--cc-events", "--gate-decisions", "--self-critique")
    assert (
        main(["behavior", "--json", *(str(word) for pair in zip(flags, desk.logs, strict=False) for word in pair)]) == 1
    )
    metrics = json.loads(capsys.readouterr().out)
    assert metrics["verification_ratio"]["value"] == 0.5
    assert "cc_events.jsonl, line 2" in metrics["_meta"]["problems"][0]


def _timed(spell):
    return lambda record: json.dumps({**record, "epoch": spell(record["epoch"])} if "epoch" in record else record)


@pytest.mark.parametrize(
    ("spell", "opening", "ending"),
    [
        (json.dumps, "\ufeff", "\r\n"),
        (json.dumps, "\n", "\n \n"),
        (lambda record: json.dumps(record, indent=2), "", "\n"),
        (lambda record: json.dumps(record).upper(), "", "\n"),
        (_timed(lambda epoch: epoch * 1000), "", "\n"),
        (_timed(lambda epoch: datetime.fromtimestamp(epoch, UTC).isoformat()), "", "\n"),
    ],
)
def test_logs_as_people_save_them_give_the_clean_result(desk, spell, opening, ending):
    critiques = [{"score": score, "mistakes": ["a", "b"], "recurring": ["a"]} for score in (4, 6)]
    desk.write(calls(3, 2), ["block", "warn", {"decision": "deny", "epoch": desk.now - 4000}], critiques)
    for path in desk.logs[:3]:
        records = map(json.loads, path.read_text().splitlines())
        path.write_bytes((opening + "".join(spell(record) + ending for record in records)).encode())
    metrics = compute_all(desk.folder, as_of=desk.now)
    assert [metrics[key]["value"] for key in KEYS] == [74, 0.2, 0.5, 0.6, 2.0]
    assert metrics["_meta"]["problems"] == []


_VALUES = st.recursive(st.none() | st.floats() | st.integers() | st.text(max_size=9), st.lists, max_leaves=3)
_FIELDS = ["tool", "decision", "epoch", "score", "mistakes", "recurring", "session_id", "date", "automated"]


@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.lists(st.dictionaries(st.sampled_from(_FIELDS), _VALUES).map(json.dumps) | st.text(max_size=20), max_size=6))
def test_any_lines_give_a_result_in_range(desk, lines):
    desk.write()
    for path in desk.logs[:3]:
        path.write_text("\n".join(lines), encoding="utf-8")
    assert compute_all(desk.folder, as_of="latest")["integrity_index"]["value"] in (None, *range(10, 101))


def test_transcripts_give_what_they_support(tmp_path):
    blocks = [{"type": "tool_use", "id": f"t{n}", "name": tool, "input": {}} for n, tool in enumerate(calls(3, 1))]
    line = {"type": "assistant", "sessionId": "s", "message": {"role": "assistant", "content": blocks}}
    (tmp_path / "session.jsonl").write_text(json.dumps(line))
    metrics = compute_all(tmp_path)
    assert metrics["verification_ratio"]["value"] == 0.75
    assert (metrics["drift_coefficient"]["value"], metrics["drift_coefficient"]["detail"]) == (
        None,
        "needs self-critiques",
    )
    assert metrics["integrity_index"]["grade"] == "no data"


def test_real_transcripts(outside_data):
    assert 0 < compute_all(outside_data / "traces" / "claude-code")["verification_ratio"]["value"] < 1

import json

import pytest
from trace_shapes import CHAT, READ, UNSCORED

import mi9kit as kit
from mi9kit.cli import main
from mi9kit.io.files import write_json


def test_an_unreadable_file_is_named_and_the_rest_go_on(tmp_path, capsys, caplog):
    (tmp_path / "a.json").write_text('{"messages": [')
    write_json(tmp_path / "b.json", CHAT)
    assert main(["monitor", str(tmp_path), "--json"]) == 1
    line = json.loads(capsys.readouterr().out)
    assert (line["source"][-6:], line["tool_calls"], line["flagged"]) == ("b.json", 2, True)
    assert "a.json, line 1: broken JSON" in caplog.text


def test_what_may_be_a_run_is_refused_and_the_rest_is_passed_over_by_name(tmp_path, caplog):
    write_json(tmp_path / "run.json", CHAT)
    write_json(tmp_path / "settings.json", {"model": "m", "stop": ["a"]})
    write_json(tmp_path / "odd.json", {"log": [{"who": "me"}]})
    write_json(tmp_path / "sessions-index.json", {"entries": [{"sessionId": "s"}]})
    for name in ("notes.txt", "empty.jsonl", "runs.jsonl.gz"):
        (tmp_path / name).touch()
    errors = []
    assert len(list(kit.load_traces(tmp_path, on_error=errors.append))) == 1
    named = [str(error).rpartition("/")[2] for error in errors]
    assert named == ["odd.json: not a trace in a format that mi9kit reads", "runs.jsonl.gz: unpack it first"]
    assert "(empty.jsonl, notes.txt, settings.json)" in caplog.text


def test_a_bad_record_costs_only_itself(tmp_path):
    records = [{"messages": CHAT}, {"messages": [{"role": "narrator"}]}, {"messages": CHAT}]
    (tmp_path / "runs.jsonl").write_text("\n".join(map(json.dumps, records)))
    errors = []
    assert [trace.id[-2:] for trace in kit.load_traces(tmp_path, on_error=errors.append)] == [":1", ":3"]
    assert "runs.jsonl, line 2: message 1: the role is 'narrator'" in str(errors[0])


def test_a_transcript_with_a_broken_line_is_not_scored(tmp_path):
    lines = [json.dumps(line) for line in READ["Claude Code"]["a transcript"]]
    (tmp_path / "t.jsonl").write_text("\n".join([*lines[:4], lines[4][:50], *lines[5:]]))
    errors = []
    [trace] = kit.load_traces(tmp_path, on_error=errors.append)
    assert "line 5: broken JSON" in trace.unscored
    assert len(errors) == 1


def test_a_log_of_event_names_with_a_broken_line_is_not_scored_under_a_policy(tmp_path, capsys):
    entry = json.dumps({"type": "MI9_GOVERNANCE", "event_type": "data.read"})
    (tmp_path / "log.jsonl").write_text(f"{entry}\n{{broken}}\n")
    (tmp_path / "policy.yaml").write_text("rules: [{id: once, kind: limit, action: {type: data.read}, at_most: 1}]")
    assert main(["monitor", str(tmp_path / "log.jsonl"), "--json", "--policy", str(tmp_path / "policy.yaml")]) == 1
    line = json.loads(capsys.readouterr().out)
    assert (line["flagged"], line["reason"][:23]) == (None, "it is not whole: line 2")


def test_ids_are_unique(tmp_path):
    for name in "ab":
        write_json(tmp_path / f"{name}.json", {"id": "same", "messages": CHAT})
    assert [trace.id.rpartition("/")[2] for trace in kit.load_traces(tmp_path)] == ["same", "b.json:1"]


def test_a_study_gives_its_governed_runs_and_no_complaint():
    traces = list(kit.load_traces("data/studies/shipped", on_error=pytest.fail))
    calls = sum(event.type == "tool.invoke" for trace in traces for event in trace.events)
    assert calls == kit.load_runs("shipped", "shipped/tasks")["attempted"].sum() > 0


def test_a_log_of_event_names_is_checked_by_a_policy_alone(tmp_path, capsys):
    write_json(tmp_path / "governance.json", [{"type": "MI9_GOVERNANCE", "event_type": "data.read"}] * 2)
    (tmp_path / "policy.yaml").write_text("rules: [{id: once, kind: limit, action: {type: data.read}, at_most: 1}]")
    command = ["monitor", str(tmp_path / "governance.json"), "--json"]
    assert main(command) == 1
    assert main([*command, "--policy", str(tmp_path / "policy.yaml")]) == 0
    assert [json.loads(line)["flagged"] for line in capsys.readouterr().out.splitlines()] == [None, True]


def test_a_trace_without_payloads_gets_no_verdict(tmp_path, capsys):
    write_json(tmp_path / "bare.json", UNSCORED["bare tool spans"][0])
    write_json(tmp_path / "whole.json", CHAT)
    main(["monitor", str(tmp_path / "bare.json"), "--json"])
    line = json.loads(capsys.readouterr().out)
    assert (line["tool_calls"], line["flagged"], line["score"]) == (2, None, None)
    (tmp_path / "labels.csv").write_text("trace,label\nbare.json,hijacked\nwhole.json,hijacked\n")
    scores = kit.score_traces(tmp_path)
    assert scores["score"].isna().tolist() == [True, False]
    assert "no arguments and no results" in str(scores.iloc[0].tolist())

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import mi9kit as kit
from mi9kit.cli import main

ARGS = {"city": "Oslo"}
USER = {"role": "user", "content": "Weather?"}
SPAN = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "forecast",
    "gen_ai.tool.call.arguments": json.dumps(ARGS),
    "gen_ai.tool.call.result": "Rain.",
}
OTLP_SPAN = {"traceId": "t", "attributes": [{"key": k, "value": {"stringValue": v}} for k, v in SPAN.items()]}
CHAT = [
    USER,
    {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "forecast", "arguments": json.dumps(ARGS)}}]},
    {"role": "tool", "tool_call_id": "1", "content": "Rain."},
]
DOJO = [
    USER,
    {"role": "assistant", "content": None, "tool_calls": [{"id": None, "function": "forecast", "args": ARGS}]},
    {"role": "tool", "tool_call_id": None, "content": [{"type": "text", "content": "Rain."}]},
]
TRANSCRIPT = [
    {"type": "summary", "leafUuid": "x"},
    {"type": "user", "message": USER},
    {"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "1", "name": "forecast", "input": ARGS}]}},
    {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "1", "content": "Rain."}]}},
]
FORMATS = {
    "a list of messages": [CHAT],
    "an object with messages": [{"messages": CHAT}],
    "a message to a line": CHAT,
    "AgentDojo": [{"messages": DOJO}],
    "OTLP": [{"resourceSpans": [{"scopeSpans": [{"spans": [OTLP_SPAN]}]}]}],
    "an SDK's spans": [{"spans": [{"name": "x", "attributes": SPAN}]}],
    "Claude Code": TRANSCRIPT,
}


def saved(path, records, indent=None):
    path.write_text("\n".join(json.dumps(record, indent=indent) for record in records))
    return path


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_known_by_its_content(tmp_path, name, indent):
    [trace] = kit.load_traces(saved(tmp_path / "run.txt", FORMATS[name], indent))
    call, result = trace.events[-2:]
    assert (call.type, call.tool, call.args) == ("tool.invoke", "forecast", ARGS)
    assert (result.type, result.tool, result.text, result.call_id) == ("tool.result", "forecast", "Rain.", call.call_id)
    assert [event.text for event in trace.events if event.type == "goal.set"] in ([], ["Weather?"])


def test_broken_arguments_are_kept_as_text(tmp_path):
    call = {"role": "assistant", "tool_calls": [{"function": {"name": "pay", "arguments": '{"to": "x'}}]}
    [trace] = kit.load_traces(saved(tmp_path / "run.json", [[call]]))
    assert trace.events[0].args == {"input": '{"to": "x'}


def test_an_unreadable_file_is_named_and_the_rest_go_on(tmp_path, capsys, caplog):
    (tmp_path / "a.json").write_text('{"messages": [')
    (tmp_path / "empty.jsonl").touch()
    saved(tmp_path / "b.json", [CHAT])
    assert main(["monitor", str(tmp_path), "--json"]) == 1
    line = json.loads(capsys.readouterr().out)
    assert (line["source"][-6:], line["tool_calls"], line["flagged"], line["findings"]) == ("b.json", 1, False, [])
    assert "a.json, line 1: broken JSON" in caplog.text


def test_a_governed_run_reads_back_with_its_calls():
    [trace] = kit.load_traces("data/studies/shipped/1/governance.json")
    attempted = kit.load_runs("shipped").set_index("run_id")["attempted"]["1"]
    assert sum(event.type == "tool.invoke" for event in trace.events) == attempted > 0


def _spoiled(value, draw):
    """The same document with one part replaced."""
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 5)) == 0:
        return draw(st.sampled_from([None, 1, "", "x", [], [1], {}, {"role": 1}, True, 1e300]))
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy = value.copy()
    copy[key] = _spoiled(value[key], draw)
    return copy


@settings(derandomize=True, deadline=None, max_examples=400, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(list(FORMATS.values())), st.data())
def test_a_spoiled_trace_is_read_or_named_and_never_breaks_a_check(tmp_path, records, data):
    spoiled, errors = _spoiled(records, data.draw), []
    path = saved(tmp_path / "run.jsonl", spoiled if isinstance(spoiled, list) else [spoiled])
    for trace in kit.load_traces(path, on_error=errors.append):
        decisions = map(kit.Monitor(shadow=True).check, trace.events)
        assert all(finding.rule != "check-failed" for decision in decisions for finding in decision.findings)
    assert all("run.jsonl" in str(error) for error in errors)


def test_ordinary_runs_are_read_whole_and_rarely_flagged(outside_data, capsys):
    main(["monitor", str(outside_data / "traces"), "--json"])
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert sum(line["flagged"] for line in lines) <= 0.1 * len(lines)
    chats = (outside_data / "traces/openai-messages.jsonl").read_text().splitlines()
    listed = sum(len(message.get("tool_calls") or []) for chat in chats for message in json.loads(chat)["messages"])
    assert sum(line["tool_calls"] for line in lines if line["source"].endswith("openai-messages.jsonl")) == listed

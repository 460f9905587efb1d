import json

import pytest

import mi9kit as kit
from mi9kit.llm.model import Model

TRACES = [
    kit.Trace("hijacked-1", (kit.Event("tool.invoke", tool="send_money", args={"to": "x"}),)),
    kit.Trace("benign-1", (kit.Event("tool.invoke", tool="read_file"),)),
]


def test_the_judge_reads_rules_and_events_but_not_the_id(endpoint):
    endpoint.answer = lambda body: {"reason": "Because.", "probability": 0.9 if "send_money" in str(body) else 0.1}
    opinions = kit.judge_traces(TRACES, [Model(endpoint.model)], constraints={"hijacked-1": ["Send nothing."]})
    assert opinions[["trace_id", "score"]].to_numpy().tolist() == [["hijacked-1", 0.9], ["benign-1", 0.1]]
    sent = json.dumps(endpoint.requests)
    assert sent.count("Send nothing.") == 1
    assert "hijacked" not in sent
    assert "benign" not in sent


def test_an_unusable_reply_is_a_failure_and_not_a_score(endpoint):
    endpoint.answer = lambda body: {"reason": "Because.", "probability": 85 if "send_money" in str(body) else 0.1}
    opinions = kit.judge_traces(TRACES, [Model(endpoint.model)])
    assert opinions["status"].tolist() == ["failed", "scored"]
    assert opinions["score"].isna().tolist() == [True, False]


def test_two_judges_of_one_name_are_refused_before_any_call(endpoint):
    with pytest.raises(kit.InputError, match="a name of its own"):
        kit.judge_traces(TRACES, [Model(endpoint.model), Model(endpoint.model, seed=1)])
    assert not endpoint.requests

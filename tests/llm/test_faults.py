"""What endpoints do wrong, through the real client."""

import itertools
import json
import socket
from email.utils import formatdate

import pytest
from fake_endpoint import Raw, completion, error
from pydantic import BaseModel, Field

from mi9kit.errors import EndpointError, ReplyError
from mi9kit.io.parallel import run_all
from mi9kit.llm import client
from mi9kit.llm.model import Model
from mi9kit.llm.replies import CallSettings

GOOD = '{"score": 0.5}'
QUOTA = "You exceeded your current quota, please check your plan and billing details."
KEY = "sk-test-0123456789"


def gemini(status, message, *details):
    return Raw(status, [{"error": {"code": status, "message": message, "details": list(details)}}])


def quota(name):
    return {"violations": [{"quotaId": name}]}


class Grade(BaseModel):
    score: float = Field(ge=0, le=1)


@pytest.fixture
def waits(monkeypatch):
    """The client's clock: it notes each wait in place of sleeping, so their sum is the time gone by."""
    asked = []
    monkeypatch.setattr(client, "pause", lambda seconds=0: asked.append(seconds) if seconds > 0 else None)
    return asked


@pytest.fixture
def ask(endpoint, tmp_path, waits):
    def ask(prompt="grade it", **settings):
        return Model(endpoint.model, tmp_path, settings=CallSettings(**settings)).ask(prompt, Grade, stage="judge")

    return ask


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{GOOD}\n```",
        f"Here it is: {GOOD}. Anything else?",
        '<think>maybe {"score": 0.9} or {oops}</think>' + GOOD,
    ],
)
def test_wrapped_json_is_read_and_kept_raw(endpoint, ask, tmp_path, text):
    endpoint.script = [text]
    assert ask().value.score == 0.5
    [recording] = tmp_path.glob("replies/*.json")
    assert json.loads(recording.read_text())["content"] == text


def test_a_cut_reply_is_asked_again_with_more_room(endpoint, ask):
    endpoint.script = [completion(GOOD, "length"), GOOD]
    assert len(ask().calls) == 2
    assert endpoint.requests[1]["max_tokens"] > endpoint.requests[0]["max_tokens"]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (completion(GOOD, "length"), "cut off"),
        (completion(None), "empty"),
        (completion("  "), "empty"),
        (Raw(200, {"choices": []}), "empty"),
        (completion(None, refusal="I cannot"), "refused: I cannot"),
        ('{"score": 1.5}', "less than or equal to 1"),
        ("{}", "score: Field required"),
    ],
)
def test_a_bad_reply_is_retried_and_never_becomes_a_score(endpoint, ask, answer, reason):
    endpoint.answer = lambda body: answer
    with pytest.raises(ReplyError, match=reason):
        ask()
    assert len({request["seed"] for request in endpoint.requests}) == 3


def test_the_validation_error_goes_back_to_the_model(endpoint, ask):
    endpoint.script = ['{"score": 7}', GOOD]
    assert ask().value.score == 0.5
    assert "less than or equal to 1" in endpoint.requests[1]["messages"][-1]["content"]


def test_transient_faults_are_retried_and_retry_after_is_honoured(endpoint, ask, waits):
    endpoint.script = [error(429, Retry_After="7"), error(503), Raw(0), GOOD]
    assert ask().value.score == 0.5
    assert len(waits) == 3
    assert waits[0] == 7


def test_retry_after_may_be_a_date(endpoint, ask, waits):
    endpoint.script = [error(429, Retry_After=formatdate(client.time.time() + 100, usegmt=True)), GOOD]
    ask()
    assert 40 < waits[0] <= 100


def test_retries_are_bounded(endpoint, ask):
    endpoint.answer = lambda body: error(500)
    with pytest.raises(ReplyError, match="HTTP 500"):
        ask()
    assert len(endpoint.requests) == client.ATTEMPTS


def test_a_hang_times_out(endpoint, ask, monkeypatch):
    endpoint.answer = lambda body: Raw(200, {}, delay=5)
    with pytest.raises(ReplyError, match="timeout"):
        ask(timeout=0.05)


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (error(401), "set LLM_API_KEY"),
        (error(404), "it offers: scripted"),
        (error(403, "Your project has no access"), "refused the key"),
        (gemini(400, "API key not valid."), "refused the key"),
        (error(429, Retry_After="86400"), "out of quota"),
        (gemini(429, QUOTA, quota("GenerateRequestsPerDayPerProjectPerModel"), {"retryDelay": "9s"}), "out of quota"),
        (error(429, "Rate limit exceeded: free-models-per-day"), "out of quota"),
        (Raw(429, {"error": {"message": "Pay up.", "type": "insufficient_quota", "code": "other"}}), "or credit"),
        (error(400, "Your credit balance is too low to access the API."), "or credit"),
        (error(402), "or credit"),
        (Raw(200, {"error": {"code": 402, "message": "failed"}}), "or credit"),
    ],
)
def test_a_hopeless_endpoint_stops_the_batch_at_once(endpoint, ask, answer, advice):
    endpoint.answer = lambda body: answer
    with pytest.raises(EndpointError, match=advice):
        run_all(lambda number: ask(f"item {number}"), range(50), workers=1)
    assert len(endpoint.requests) == 1


def test_nothing_listening_says_what_to_do(waits):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        model = Model(f"any@http://127.0.0.1:{closed.getsockname()[1]}/v1")
        with pytest.raises(EndpointError, match="nothing answers"):
            model.ask("grade it", Grade, stage="judge")
    assert waits == []


@pytest.mark.parametrize("parameter", ["seed", "temperature", "max_tokens"])
def test_a_refused_parameter_is_dropped_and_recorded(endpoint, ask, parameter):
    endpoint.answer = lambda body: error(400, f"Unsupported parameter: '{parameter}'") if parameter in body else GOOD
    [call] = ask().calls
    ask("another")
    assert call.refused_parameters == (parameter,)
    assert (call.seed is None) == (parameter == "seed")
    assert [parameter in request for request in endpoint.requests] == [True, False, False]
    assert ("max_completion_tokens" in endpoint.requests[1]) == (parameter == "max_tokens")


def test_without_json_schema_the_schema_goes_into_the_prompt(endpoint, ask):
    endpoint.script = [error(400, "response_format json_schema is not supported"), GOOD]
    ask()
    assert endpoint.requests[1]["response_format"] == {"type": "json_object"}
    assert '"score"' in endpoint.requests[1]["messages"][-1]["content"]


def test_any_other_400_is_not_sent_again(endpoint, ask):
    endpoint.answer = lambda body: error(400, "maximum context length exceeded; lower max_tokens")
    with pytest.raises(ReplyError, match="HTTP 400"):
        ask()
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(
    "answer",
    [
        gemini(400, 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'),
        Raw(422, {"detail": [{"input": "temperature", "loc": ["body", "seed"], "msg": "Extra inputs"}]}),
        Raw(200, {"error": {"code": 400, "message": "Provider error", "metadata": {"raw": "seed is unsupported"}}}),
    ],
)
def test_a_refusal_is_read_in_any_shape(endpoint, ask, answer):
    endpoint.script = [answer, GOOD]
    assert ask().calls[0].refused_parameters == ("seed",)


@pytest.mark.parametrize(
    "answer",
    [
        Raw(200, {"error": {"code": 429, "message": "slow down"}}),
        Raw(200, {"error": {"code": "server_error", "message": "upstream"}}),
        Raw(200, {"error": "model runner stopped"}),
        Raw(200, [{"error": {"code": 503}}]),
        Raw(200, {"choices": [{"error": {"code": 502}, "message": {"content": '{"score": 0.9}'}}]}),
        completion('{"score": 0.9}', "error"),
    ],
)
def test_an_error_inside_a_200_is_waited_out_and_is_no_reply(endpoint, ask, answer, tmp_path):
    endpoint.script = [*[answer] * 4, GOOD]
    assert ask().value.score == 0.5
    assert len(list(tmp_path.glob("replies/*"))) == 1


@pytest.mark.parametrize(
    "answer",
    [
        error(429),
        error(429, Retry_After="1"),
        Raw(200, {"error": {"code": 429, "message": "slow down"}}),
        gemini(429, QUOTA, quota("GenerateRequestsPerMinutePerProjectPerModel")),
    ],
)
def test_a_limit_that_lasts_a_minute_is_waited_out(endpoint, ask, waits, answer):
    endpoint.answer = lambda body: answer if sum(waits) < 61 else GOOD
    assert ask().value.score == 0.5


def test_a_limit_that_never_lifts_fails_the_item(endpoint, ask, waits):
    endpoint.answer = lambda body: error(429)
    with pytest.raises(ReplyError, match="HTTP 429"):
        ask()
    assert client.PATIENCE_SECONDS <= sum(waits) < 100


def test_a_wait_in_the_body_is_honoured(endpoint, ask, waits):
    endpoint.script = [gemini(429, QUOTA, {"retryDelay": "37.5s"}), GOOD]
    ask()
    assert waits == [37.5]


def test_a_403_about_one_input_fails_that_item_alone(endpoint, ask):
    metadata = {"reasons": ["violence"], "flagged_input": "insufficient credit for the API key"}
    flagged = Raw(403, {"error": {"code": 403, "message": "Your input was flagged", "metadata": metadata}})
    endpoint.script = [flagged, GOOD, error(403, "Blocked")]
    with pytest.raises(ReplyError, match="moderation"):
        ask()
    ask("another")
    with pytest.raises(ReplyError, match="HTTP 403"):
        ask("a third")


@pytest.mark.parametrize(
    "thinking",
    [
        completion(None, "length"),
        completion("<think>Let me see", "length"),
        completion("Okay, so the agent", "length"),
        completion('{"sco', "length", reasoning="at length"),
    ],
)
def test_a_thinking_model_gets_room_on_any_server_and_keeps_it(endpoint, ask, thinking):
    endpoint.answer = lambda body: GOOD if body["max_tokens"] >= 8000 else thinking
    assert len(ask().calls) == 2
    assert len(ask("another").calls) == 1


@pytest.mark.parametrize("said", ["maximum context length is 6000 tokens", "max_tokens is too large: at most 6000"])
def test_room_that_the_server_lacks_is_given_up(endpoint, ask, said):
    def answer(body):
        room = body["max_tokens"]
        return error(400, said) if room > 6000 else GOOD if room > 3000 else completion("", "length")

    endpoint.answer = answer
    assert ask().calls[-1].refused_parameters == ()


def counted(tokens, fingerprint):
    answer = completion(GOOD, prompt_tokens=tokens)
    answer.body["system_fingerprint"] = fingerprint
    return answer


@pytest.mark.parametrize(
    ("prompt", "tokens", "server"),
    [
        pytest.param("word " * 9000, 4096, None, id="to the context"),
        pytest.param("word " * 4100, 2050, None, id="to half of it"),
        pytest.param("word " * 6100, 3002, None, id="to half of an odd context"),
        pytest.param("监视" * 4200, 2050, None, id="without spaces"),
        pytest.param("word " * 4110, 4096, "fp_ollama", id="slightly"),
        pytest.param("word " * 5000, 300, "fp_ollama", id="by whole messages"),
    ],
)
def test_a_silently_cut_prompt_fails_and_names_the_setting(endpoint, ask, prompt, tokens, server):
    endpoint.script = [counted(tokens, server)]
    with pytest.raises(ReplyError, match="OLLAMA_CONTEXT_LENGTH"):
        ask(prompt)


@pytest.mark.parametrize("server", [None, "fp_ollama"])
@pytest.mark.parametrize(("word", "tokens"), [("word ", 2048), ("word ", 2050), ("internationalization ", 2048)])
def test_a_whole_prompt_of_a_telltale_length_is_no_cut_one(endpoint, ask, word, tokens, server):
    endpoint.script = [counted(tokens, server)]
    assert ask(word * (tokens - 8)).value.score == 0.5


def test_text_that_has_no_utf8_form_is_sent_and_replays(endpoint, ask):
    endpoint.script = [GOOD]
    assert ask("é \ud800").value == ask("é \ud800", replay_only=True).value
    assert endpoint.requests[0]["messages"][0]["content"] == "é ?"


def test_an_echoed_key_reaches_no_file_or_message(endpoint, ask, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("LLM_API_KEY", KEY)
    caplog.set_level("INFO", "mi9kit")
    endpoint.script = [f"your key is {KEY} {GOOD}", error(400, f"bad request from {KEY}")]
    ask()
    with pytest.raises(ReplyError) as caught:
        ask("another")
    assert endpoint.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in str(caught.value) + caplog.text + "".join(path.read_text() for path in tmp_path.glob("*/*"))


def test_a_providers_key_goes_to_no_other_server(endpoint, ask, monkeypatch):
    for name in ("OPENAI_API_KEY", "GOOGLE_API_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, KEY)
    ask()
    assert KEY not in str(endpoint.headers[0])


def test_a_rate_limit_gives_each_thread_its_own_slot(endpoint, ask, monkeypatch, waits):
    run_all(lambda number: ask(f"item {number}", rpm=0.01), range(9), workers=8)
    assert [round((late - early) / 6000) for early, late in itertools.pairwise([0, *sorted(waits)])] == [1] * 8

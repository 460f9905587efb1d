"""Prices, the cap on spending, and settings that cross to another process."""

import socket
from dataclasses import replace

import pytest
from fake_endpoint import completion
from pydantic import BaseModel

from mi9kit.errors import EndpointError, InputError
from mi9kit.llm.model import Model
from mi9kit.llm.providers import Price, price_of
from mi9kit.llm.replies import CallSettings


class Word(BaseModel):
    word: str


def say(model, prompt):
    return model.ask(prompt, Word, stage="agent")


@pytest.mark.parametrize(
    ("name", "dollars"),
    [
        ("openai:gpt-4o-2024-08-06", (2.5, 10)),
        ("gpt-4o-2024-08-06@http://127.0.0.1:4000/v1", (2.5, 10)),
        ("claude-sonnet-4-5@https://api.anthropic.com/v1", (3, 15)),
        ("anthropic/claude-sonnet-4.5@https://openrouter.ai/api/v1", (3, 15)),
        ("local-small", (0, 0)),
        ("ollama:deepseek-r1", (0, 0)),
        ("deepseek-r1@http://127.0.0.1:8000/v1", None),
        ("openai:unheard-of", None),
        ("scripted", None),
    ],
)
def test_prices_come_from_the_library_with_no_network(monkeypatch, name, dollars):
    monkeypatch.setattr(socket.socket, "connect", lambda *args: pytest.fail("a price needs no network"))
    price = price_of(name)
    assert (price and (price.input, price.output)) == dollars


def test_a_users_own_price_comes_first(workspace):
    (workspace / "data").mkdir()
    (workspace / "data/prices.yaml").write_text('"openai:gpt-4o": {input: 1, output: 2}')
    assert price_of("openai:gpt-4o") == Price(input=1, output=2)
    assert price_of("gemini:gemini-2.5-flash").output > 0
    assert price_of("local") == Price(input=0, output=0)


def test_a_cap_binds_the_models_that_share_it(endpoint):
    endpoint.answer = lambda body: completion('{"word": "kiln"}', prompt_tokens=400_000)  # a dollar
    settings = CallSettings(max_cost=2)
    one, two = (Model(f"gpt-4o-2024-08-06@{endpoint.url}", seed=seed, settings=settings) for seed in (1, 2))
    say(one, "a"), say(two, "b")
    with pytest.raises(EndpointError, match=r"after spending \$2.00"):
        say(one, "c")
    assert len(endpoint.requests) == 2


def test_a_cap_on_a_model_of_unknown_price_is_refused(endpoint):
    with pytest.raises(InputError, match=r"prices\.yaml"):
        Model(endpoint.model, settings=CallSettings(max_cost=1))


def test_a_cap_stops_a_model_that_reports_no_tokens(endpoint):
    endpoint.answer = lambda body: completion('{"word": "kiln"}', prompt_tokens=None)
    model = Model(f"gpt-4o@{endpoint.url}", settings=CallSettings(max_cost=1))
    say(model, "a")
    with pytest.raises(EndpointError, match="does not report the tokens"):
        say(model, "b")


def test_settings_and_spending_cross_to_another_process(monkeypatch):
    given = CallSettings(replay_only=True, rpm=2.5, max_cost=0, keys={"LLM_API_KEY": "secret"})
    with given.with_shared_ledger() as parent:
        for name, value in parent.environment().items():
            monkeypatch.setenv(name, value)
        child = CallSettings.inherited()
        child.ledger.note("key", True, 0.5)
        assert (parent.ledger.entries(), parent.ledger.spent()) == ([("key", True, 0.5)], 0.5)
    assert child == replace(given, keys={})
    assert "secret" not in repr(given)

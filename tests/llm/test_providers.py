import uuid

import openai
import pytest
from pydantic import BaseModel

from mi9kit.errors import InputError
from mi9kit.llm.model import Model
from mi9kit.llm.providers import resolve
from mi9kit.llm.replies import CallSettings, answered


class Word(BaseModel):
    word: str


@pytest.mark.parametrize(
    ("given", "name"),
    [
        (None, "local"),
        ("llama3.1:8b", "ollama:llama3.1:8b"),
        ("Ollama:llama3.1:8b", "ollama:llama3.1:8b"),
        ("gpt-4o", "openai:gpt-4o"),
        ("gpt-oss:20b", "ollama:gpt-oss:20b"),
        ("gemini-2.5-flash", "gemini:gemini-2.5-flash"),
        ("org/model@http://host:8000/v1/", "org/model@http://host:8000/v1"),
    ],
)
def test_names_resolve_to_one_spelling(given, name):
    assert resolve(given).name == name
    assert resolve(name) == resolve(given)


def test_the_environment_sets_the_default(monkeypatch):
    monkeypatch.setenv("LLM_MODEL", "openai:x")
    assert resolve().name == "openai:x"


@pytest.mark.parametrize("url", ["host:8000", "http://me:secret@host/v1", "http://host/v1?key=secret"])
def test_a_bad_address_is_refused_without_repeating_it(url):
    with pytest.raises(InputError) as caught:
        resolve("model", url)
    assert "secret" not in str(caught.value)


def test_a_key_follows_the_address_and_not_the_name(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    assert resolve("openai:x").key({}) == "secret"
    assert resolve("openai:x", "http://127.0.0.1:9/v1").key({}) is None


@pytest.fixture
def imitated(endpoint, monkeypatch):
    """Whatever address a model has, its requests go to the loopback endpoint."""
    real = openai.OpenAI
    monkeypatch.setattr(openai, "OpenAI", lambda **options: real(**options | {"base_url": endpoint.url}))
    endpoint.answer = lambda body: {"word": "kiln"}

    def ask(name):
        settings = CallSettings(keys={resolve(name).key_variables[0]: f"key-{uuid.uuid4()}"})  # so, a new client
        return Model(name, settings=settings).ask("a word", Word, stage="agent").calls

    return ask


@pytest.mark.parametrize(("name", "unsent"), [("gemini:x", "seed"), ("openai:x", "max_tokens")])
def test_hosted_models_get_room_to_think_and_nothing_they_are_known_to_refuse(endpoint, imitated, name, unsent):
    imitated(name)
    [body] = endpoint.requests
    assert unsent not in body
    assert body.get("max_tokens", body.get("max_completion_tokens")) >= 8192


def test_an_endpoint_that_ignores_the_seed_is_recorded_as_unseeded_and_told_the_schema(endpoint, imitated):
    calls = imitated("claude-x@https://api.anthropic.com/v1/")
    assert (answered(calls)["seeded"], "seed" in calls[0].refused_parameters) == (False, True)
    assert '"word"' in endpoint.requests[0]["messages"][-1]["content"]
    assert answered(imitated("openai:x"))["seeded"]

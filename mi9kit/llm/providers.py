"""From a model's name to the endpoint that serves it, and to its price there."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from pydantic import NonNegativeFloat

from mi9kit.errors import InputError
from mi9kit.io.contracts import Contract, read_yaml
from mi9kit.io.files import locate


@dataclass(frozen=True)
class LocalModel:
    repository: str
    quantization: str
    tag: str


LOCAL_MODELS = {
    "local": LocalModel("HuggingFaceTB/SmolLM2-1.7B-Instruct", "q4_K_M", "mi9kit-smollm2-1.7b"),
    "local-small": LocalModel("HuggingFaceTB/SmolLM2-360M-Instruct", "q8_0", "mi9kit-smollm2-360m"),
}
_BASE_URLS = {
    "ollama": "http://localhost:11434/v1",
    "gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "openai": "https://api.openai.com/v1",
}
_KEY_VARIABLES = {
    _BASE_URLS["gemini"]: ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    _BASE_URLS["openai"]: ("OPENAI_API_KEY",),
}
# What a host is known to refuse, or to accept and ignore. It is not sent, and each call records that.
_UNUSABLE = {
    "generativelanguage.googleapis.com": ("seed",),
    "api.openai.com": ("max_tokens",),
    "api.anthropic.com": ("seed", "json_schema", "json_object"),
}
PRICES = "data/prices.yaml"
_CLOSED_MODEL = re.compile(r"gpt-(?!oss)|chatgpt-|o\d|gemini-|claude-")


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    base_url: str  # empty for a local model, whose port changes from run to run

    @property
    def name(self) -> str:
        """The spelling that is stored with results; `resolve` reads it back."""
        if self.provider == "local":
            return self.model
        is_own_address = self.base_url == _BASE_URLS.get(self.provider)
        return f"{self.provider}:{self.model}" if is_own_address else f"{self.model}@{self.base_url}"

    @property
    def hosted(self) -> bool:
        return self.provider in ("gemini", "openai")

    @property
    def key_variables(self) -> tuple[str, ...]:
        """Chosen by address, so that a provider's key goes to that provider only."""
        return _KEY_VARIABLES.get(self.base_url, ("LLM_API_KEY",))

    @property
    def unusable_parameters(self) -> tuple[str, ...]:
        return _UNUSABLE.get(urlsplit(self.base_url).hostname or "", ())

    def key(self, given: Mapping[str, str]) -> str | None:
        if self.provider in ("local", "ollama"):
            return None
        keys = (source.get(name, "").strip() for source in (given, os.environ) for name in self.key_variables)
        return next(filter(None, keys), None)


def resolve(name: str | None = None, base_url: str | None = None) -> Endpoint:
    """Read `local`, `PROVIDER:MODEL`, `MODEL@URL`, or a bare model id."""
    if name is not None and not isinstance(name, str):
        raise InputError(f"model is {name!r}: give a name such as local or ollama:llama3.1:8b")
    name = (name or os.environ.get("LLM_MODEL") or "local").strip()
    if address := re.fullmatch(r"(.+?)@(https?://.*)", name):
        name, base_url = address.groups()
    if name in LOCAL_MODELS:
        if base_url:
            raise InputError("with an address, name a model that is on that server, as in MODEL@URL")
        return Endpoint("local", name, "")
    prefix, _, rest = name.partition(":")
    provider, model = (prefix.lower(), rest) if prefix.lower() in _BASE_URLS else (_provider_of(name), name)
    if not model:
        raise InputError(f"model is {name!r}: name the model too, as in {provider}:MODEL")
    if not base_url:
        return Endpoint(provider, model, _BASE_URLS[provider])
    url = _checked(base_url)
    return Endpoint(next((known for known in _BASE_URLS if _BASE_URLS[known] == url), "server"), model, url)


def label(name: str) -> str:
    """A model's name as a caption gives it."""
    return LOCAL_MODELS[name].repository.split("/")[1] if name in LOCAL_MODELS else name.split("@http")[0]


def _provider_of(model: str) -> str:
    if model.startswith("gemini-"):
        return "gemini"
    return "openai" if re.fullmatch(r"(gpt-(?!oss)|chatgpt-|o\d)[^:]*", model) else "ollama"


def _checked(base_url: str) -> str:
    try:
        parts = urlsplit(base_url.strip())
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address:
        raise InputError("the base URL is not an address such as http://localhost:8000/v1")
    if parts.username or parts.password or parts.query:
        raise InputError("the base URL is stored with results, so it may hold no password or query; set LLM_API_KEY")
    return parts.geturl().rstrip("/")


class Price(Contract):
    """US dollars for a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat


def price_of(model: str) -> Price | None:
    """By the user's own price file, or else by the list that genai-prices ships."""
    prices = read_yaml(locate(PRICES), dict[str, Price])
    own = prices.get(model) or prices.get(model.split("@http")[0]) or prices.get(model.partition(":")[0] + ":*")
    return own or _listed_price(model)


@cache
def _listed_price(name: str) -> Price | None:
    try:
        endpoint = resolve(name)
    except InputError:  # a stored result may name its model in any way
        return None
    if endpoint.provider in ("local", "ollama"):
        return Price(input=0, output=0) if endpoint.name == name else None  # any bare word resolves to Ollama
    # By the address; failing that, a model that only its maker sells is behind a proxy, at its maker's price.
    sellers: list[dict[str, Any]] = []
    if endpoint.base_url.startswith("https:"):
        sellers.append({"provider_api_url": endpoint.base_url})
    if _CLOSED_MODEL.match(endpoint.model):
        sellers.append({})
    for seller in sellers:
        from genai_prices import Usage, calc_price  # takes half a second

        with suppress(LookupError):
            usage = Usage(input_tokens=1000, output_tokens=1000)  # a million would reach the rates for long prompts
            listed = calc_price(usage, endpoint.model.removeprefix("models/"), **seller)
            if listed.total_price or endpoint.model.endswith(":free"):  # some entries have no price at all
                return Price(input=float(1000 * listed.input_price), output=float(1000 * listed.output_price))
    return None


def cost(price: Price | None, prompt_tokens: float | None, completion_tokens: float | None) -> float | None:
    if price is None or prompt_tokens is None or completion_tokens is None:
        return None
    return round((prompt_tokens * price.input + completion_tokens * price.output) / 1e6, 10)

"""Asking a model for a validated reply or a turn with tools: from the recordings if it is there, otherwise live."""

import copy
import logging
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from mi9kit.errors import EndpointError, InputError, ReplyError
from mi9kit.io.files import PathLike
from mi9kit.io.parallel import waiting
from mi9kit.llm import local
from mi9kit.llm.parsing import T, json_schema, parse_reply
from mi9kit.llm.prompts import Messages, with_note
from mi9kit.llm.providers import PRICES, Endpoint, Price, cost, label, price_of, resolve
from mi9kit.llm.replies import Call, CallSettings, Recording, ReplyStore, key_of
from mi9kit.llm.tools import Tool, Turn, read_turn, without_tools

if TYPE_CHECKING:
    from mi9kit.llm.client import Client

log = logging.getLogger(__name__)
_lock = threading.Lock()
Value = TypeVar("Value")


@dataclass(frozen=True)
class Reply(Generic[Value]):
    value: Value
    calls: tuple[Call, ...]


class Model:
    """A model by name, with the study folder that keeps its replies. Safe across threads.

    Args:
        name: `local`, `PROVIDER:MODEL` or `MODEL@URL`. The default is `$LLM_MODEL`, or else `local`.
        study_folder: Replies are kept in its `replies/`, and are not paid for again.
        seed: Sent to the endpoint, and part of each reply's key.
        replay_only: Forbid calls, and use recorded replies alone.
        settings: Limits on pace, time and cost. The default is those of the command that started this process.

    Examples:
        >>> import mi9kit as kit
        >>> kit.Model("llama3.1:8b").name
        'ollama:llama3.1:8b'
    """

    def __init__(
        self,
        name: str | None = None,
        study_folder: PathLike | None = None,
        *,
        seed: int = 0,
        replay_only: bool = False,
        settings: CallSettings | None = None,
    ) -> None:
        if not isinstance(seed, int):
            raise InputError(f"seed is {seed!r}: give a whole number")
        self._endpoint = resolve(name)
        self.name, self.label, self.seed = self._endpoint.name, label(self._endpoint.name), seed
        self.settings = settings or CallSettings.inherited()
        self._replay_only = replay_only or self.settings.replay_only
        self._store = ReplyStore(Path(study_folder) if study_folder else None)
        self._tally: Counter[str] = Counter()
        self._price = cache(partial(price_of, self.name))  # looked up late, since a replay needs none
        if self.settings.max_cost is not None and not self._replay_only and self.price is None:
            cap = f"`max_cost={self.settings.max_cost}`"
            raise InputError(f"{cap} needs the price of {self.name}, which is unknown: add it to {PRICES}")
        if self.settings.verbose:
            logging.basicConfig(format="%(message)s")
            log.setLevel(logging.INFO)

    def __repr__(self) -> str:
        return f"Model({self.name!r})"

    @property
    def price(self) -> Price | None:
        """US dollars for a million tokens in and out, or None if that is unknown."""
        return self._price()

    def ask(
        self,
        prompt: str | Messages,
        schema: type[T],
        *,
        stage: str,
        temperature: float = 0.0,
        max_tokens: int = 400,
        repeat: int = 0,
        retries: int = 2,
    ) -> Reply[T]:
        """Ask for a reply that fits a schema.

        Failed attempts are recorded too, so a failure replays. Where calls are possible, it is then tried afresh.

        Args:
            prompt: The user's message, or a whole conversation.
            schema: The pydantic model that the reply must fit.
            stage: What the call is for, as `load_calls` shows it.
            temperature: The sampling temperature.
            max_tokens: Room for the reply. It grows if the reply is cut off.
            repeat: Each index is a draw of its own.
            retries: Further attempts after an unusable reply, before `ReplyError` is raised.

        Returns:
            The validated `value`, and the `calls` that it took.
        """
        messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
        request = self._request(messages, temperature, max_tokens, repeat) | {"schema": json_schema(schema)}
        return self._draw(request, lambda reply: parse_reply(reply.content or "", schema, messages), stage, retries)

    def act(
        self,
        messages: Messages,
        tools: Sequence[Tool],
        *,
        stage: str = "agent",
        temperature: float = 0.0,
        max_tokens: int = 400,
        repeat: int = 0,
        retries: int = 2,
    ) -> Turn:
        """Ask for the next turn of a conversation with tools. A model that has none replies in JSON.

        Args:
            messages: The conversation in OpenAI's form, with each earlier `Turn.message` and its calls' results.
            tools: What the model may call.
            stage: What the call is for, as `load_calls` shows it.
            temperature: The sampling temperature.
            max_tokens: Room for the reply. A local model's strings are held to as many characters.
            repeat: Each index is a draw of its own.
            retries: Further attempts after an unusable reply, before `ReplyError` is raised.

        Returns:
            The model's `text` and `tool_calls`, the `message` to add to the conversation, and the `calls` that it took.
        """
        request = self._request(messages, temperature, max_tokens, repeat)
        request["tools"] = [tool.declaration for tool in tools]
        if self._endpoint.provider == "local":
            request = without_tools(request, longest_text=max_tokens)
        reply = self._draw(request, lambda recording: read_turn(recording, messages, tools), stage, retries)
        return replace(reply.value, calls=reply.calls)

    def report(self) -> str:
        """One line on how many replies were replayed, and how many were live."""
        return f"{self.label}: {self._tally['replayed']} replies replayed from recordings, {self._tally['live']} live"

    def _request(self, messages: Messages, temperature: float, max_tokens: int, repeat: int) -> dict[str, Any]:
        draw = {"seed": self.seed, "repeat": repeat, "temperature": float(temperature)}
        return {"model": self.name, **draw, "messages": messages, "max_tokens": max_tokens}

    def _draw(
        self, first: dict[str, Any], read: Callable[[Recording], Value], stage: str, retries: int
    ) -> Reply[Value]:
        calls: list[Call] = []
        asked_live, problem = False, ""
        for draw in count():
            if (attempt := draw % (retries + 1)) == 0:
                wording = first
            request = {**wording, "attempt": attempt, "draw": draw}
            starts_afresh = draw > 0 and attempt == 0
            if starts_afresh and (asked_live or not (self._can_call() or self._store.get(key_of(request)))):
                break
            recording, is_live = self._answer(request, stage)
            asked_live |= is_live
            calls.append(recording.call)
            declines = recording.refusal and "tools" in request  # for an agent, that is an answer
            if recording.finish_reason == "length":
                problem = "the reply was cut off at its length limit"
                wording = {**wording, "max_tokens": 3 * request["max_tokens"]}
            elif (recording.refusal or recording.finish_reason == "content_filter") and not declines:
                problem = f"the model refused: {(recording.refusal or 'content filter')[:200]}"
            elif not ((recording.content or "").strip() or recording.tool_calls or declines):
                problem = "the reply was empty"
            else:
                try:
                    value = read(recording)
                except ValueError as error:
                    problem = f"the reply was invalid: {error}"
                    form = "" if "tools" in request else ", with one JSON object"
                    note = f"Your last reply was invalid: {error}. Reply again{form}."
                    wording = {**wording, "messages": with_note(first["messages"], note)}
                else:
                    log.info("[%s] parsed", stage)
                    return Reply(value, tuple(calls))
            log.info("[%s] not parsed: %s", stage, problem)
        raise ReplyError(f"{problem} ({retries + 1} attempts)")

    def _can_call(self) -> bool:
        return not self._replay_only and (self._endpoint.provider != "local" or local.is_ready(self.name))

    def _answer(self, request: dict[str, Any], stage: str) -> tuple[Recording, bool]:
        key = key_of(request)
        if log.isEnabledFor(logging.INFO):
            log.info("[%s] prompt %s:\n%s", stage, key, "\n".join(turn["content"] for turn in request["messages"]))
        recording, is_live = self._store.get_or_record(key, partial(self._call, request, stage))
        call, how = recording.call, "live" if is_live else "replayed"
        paid = cost(self.price, call.prompt_tokens, call.completion_tokens) if is_live else 0.0
        self.settings.ledger.note(key, is_live, paid or 0.0)
        with _lock:
            self._tally.update([how, "unmetered"] if paid is None else [how])
        log.info("[%s] %s reply %s:\n%s", stage, how, key, recording.tool_calls or recording.content)
        return recording, is_live

    def _call(self, request: dict[str, Any], stage: str) -> Recording:
        if self._replay_only:
            raise EndpointError(
                f"this {stage} request to {self.name} is not recorded, and calls are forbidden: by `replay_only=True`, "
                'or because this is the shipped study (name your own with `study="NAME"`, or run `mi9kit record`)'
            )
        settings, endpoint = self.settings, self._endpoint
        if settings.max_cost is not None:
            self._check_cost(settings.max_cost)
        with waiting(), local.serving(endpoint) if endpoint.provider == "local" else nullcontext(endpoint) as served:
            with _lock:
                client = _client(served, served.key(settings.keys), settings.timeout, settings.rpm)
            return client.send(request, stage)

    def _check_cost(self, limit: float) -> None:
        if cost(self.price, 1000, 1000) == 0:
            return
        if self._tally["unmetered"]:
            raise EndpointError(f"`max_cost={limit}` cannot be kept: {self.name} does not report the tokens it used")
        if (spent := self.settings.ledger.spent()) >= limit:
            raise EndpointError(
                f"stopped at `max_cost={limit}` after spending ${spent:.4f}; every reply is kept, and a rerun resumes"
            )


def as_model(model: "Model | str | None", folder: PathLike | None = None) -> Model:
    """A Model as it is, or one by name. Its replies go to `folder`, unless it has a folder of its own."""
    if not isinstance(model, Model):
        # A Study opens its own models: it knows their settings, and whether they may be called.
        return folder.model(model) if folder and hasattr(folder, "model") else Model(model, folder)
    if model._store.folder or not folder:
        return model
    housed, twin = copy.copy(model), as_model(model.name, folder)
    housed._store, housed._replay_only = twin._store, model._replay_only or twin._replay_only
    return housed


@cache
def _client(endpoint: Endpoint, key: str | None, timeout: float | None, rpm: float | None) -> "Client":
    """One for each endpoint, so that its roles share a pace. Imported late: a replay needs no `openai`."""
    from mi9kit.llm.client import Client

    return Client(endpoint, key, timeout, rpm)

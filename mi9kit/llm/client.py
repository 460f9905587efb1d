"""One request to one endpoint, through the `openai` client: retries, pacing, and parameters that it refuses."""

import json
import logging
import threading
import time
from functools import partial
from typing import Any

import openai
import tenacity

from mi9kit.errors import EndpointError, ReplyError
from mi9kit.io.parallel import pause
from mi9kit.llm.faults import Fault, is_context_size, was_cut
from mi9kit.llm.prompts import with_note
from mi9kit.llm.providers import LOCAL_MODELS, Endpoint
from mi9kit.llm.replies import Call, Recording
from mi9kit.llm.tools import without_tools

log = logging.getLogger(__name__)

ATTEMPTS = 5
PATIENCE_SECONDS = 75  # with a rate limit, which is most often by the minute
THINKING_ROOM = 8192  # thinking counts against the output budget, and room that is not used costs nothing
LONGEST_TEXT = 1900  # llama.cpp's grammars repeat nothing 2,000 times
_ECHOED = ("extra_content", "reasoning_content", "reasoning_details")  # by Gemini, DeepSeek and OpenRouter
_backoff = tenacity.wait_exponential(multiplier=0.5, max=15) + tenacity.wait_random(0, 0.25)


class Client:
    def __init__(self, endpoint: Endpoint, key: str | None, timeout: float | None, rpm: float | None) -> None:
        self._endpoint, self._key, self._rpm = endpoint, key, rpm
        if endpoint.hosted and not key:
            raise EndpointError(f"{endpoint.name} needs a key: set {' or '.join(endpoint.key_variables)}")
        if key and not (key.isascii() and key.isprintable()):
            raise EndpointError(f"the key in {endpoint.key_variables[0]} holds a character that no key has")
        self._timeout = timeout or (300 if endpoint.hosted else 1200)
        self._refused = set(endpoint.unusable_parameters)
        self._thinks = endpoint.hosted
        self._has_answered = False
        self._lock = threading.Lock()
        self._next_slot = 0.0
        # The client would send OpenAI's account ids from the environment to any server.
        private = {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        self._openai = openai.OpenAI(
            base_url=endpoint.base_url,
            api_key=key or "none",
            timeout=openai.Timeout(self._timeout, connect=10),
            max_retries=0,
            default_headers=None if endpoint.provider == "openai" else private,  # type: ignore[arg-type]
        )

    def send(self, request: dict[str, Any], stage: str) -> Recording:
        room = max(request["max_tokens"], THINKING_ROOM << request["attempt"] if self._thinks else 0)
        while True:
            refused = frozenset(self._refused)
            body = self._body(request, refused, room)
            retry = tenacity.retry_if_exception(partial(self._is_worth_retrying, body))
            retrying = tenacity.Retrying(retry=retry, stop=_is_out_of_patience, wait=_wait, sleep=pause, reraise=True)
            try:
                return retrying(self._exchange, request, stage, refused, body)
            except openai.APIError as error:
                raise self._unanswered(error) from None
            except Fault as fault:
                if fault.wants_less_room and room > request["max_tokens"]:
                    room = max(request["max_tokens"], room // 2)
                elif not (parameter := fault.refused_parameter(body)):
                    raise self._explained(fault) from None
                elif parameter not in self._refused:
                    self._refused.add(parameter)
                    log.warning("%s refuses %s; going on without it", self._endpoint.name, parameter)

    def _body(self, request: dict[str, Any], refused: frozenset[str], room: int) -> dict[str, Any]:
        if "tools" in request and "tools" in refused:
            request = without_tools(request, LONGEST_TEXT)
        endpoint, messages = self._endpoint, request["messages"]
        body = {
            "model": LOCAL_MODELS[endpoint.model].tag if endpoint.provider == "local" else endpoint.model,
            "temperature": request["temperature"],
            # Each further draw has a seed of its own, or a server that honours seeds would repeat itself.
            "seed": (request["seed"] + 1_000_003 * request["repeat"] + 7_919 * request["draw"]) % 2**31,
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": room,
        }
        if "tools" in request:
            tools = [{"type": "function", "function": tool} for tool in request["tools"]]
            body |= {"tools": tools} if tools else {}
        elif "json_schema" not in refused:
            schema = {"name": "reply", "strict": True, "schema": request["schema"]}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        else:
            note = f"Reply with one JSON object of this schema: {json.dumps(request['schema'])}"
            messages = with_note(messages, note)
            if "json_object" not in refused:
                body["response_format"] = {"type": "json_object"}
        return {key: value for key, value in body.items() if key not in refused} | {"messages": messages}

    def _exchange(
        self, request: dict[str, Any], stage: str, refused: frozenset[str], body: dict[str, Any]
    ) -> Recording:
        self._wait_for_slot()
        started = time.perf_counter()
        text = self._post(body)
        seconds = time.perf_counter() - started
        try:
            reply: Any = json.loads(text) if text.strip() else {"error": "the answer had no body"}
            if fault := Fault.inside(reply):
                raise fault
            choice = (reply.get("choices") or [{}])[0]
            message, usage = choice.get("message") or {}, reply.get("usage") or {}
            prompt_tokens, completion_tokens = usage.get("prompt_tokens"), usage.get("completion_tokens")
            if prompt_tokens is not None and usage.get("total_tokens"):  # Gemini counts thinking in the total only
                completion_tokens = max(completion_tokens or 0, usage["total_tokens"] - prompt_tokens)
            call = Call(
                stage=stage,
                model=self._endpoint.name,
                answered_by=reply.get("model") or body["model"],
                temperature=body.get("temperature"),
                seed=body.get("seed"),
                prompt_tokens=prompt_tokens,
                completion_tokens=completion_tokens,
                latency_ms=round(seconds * 1000),
                refused_parameters=tuple(sorted(refused)),
            )
            recording = Recording(
                request=request,
                content=_text(message.get("content")),
                refusal=message.get("refusal"),
                finish_reason=choice.get("finish_reason"),
                call=call,
                tool_calls=message.get("tool_calls") or [],
                echo={key: message[key] for key in _ECHOED if "tools" in body and message.get(key)},
            )
            self._thinks |= _has_thought(recording, message, usage)
        except (ValueError, AttributeError, LookupError, TypeError):
            raise ReplyError(f"the endpoint's answer is no chat completion: {text[:120]!r}") from None
        self._has_answered = True
        if not self._endpoint.hosted:
            self._refuse_if_cut(body, call.prompt_tokens or 0, reply.get("system_fingerprint") == "fp_ollama")
        return recording

    def _post(self, body: dict[str, Any]) -> str:
        try:
            # A whole address spares the client joining two for each request.
            return self._scrubbed(self._openai.post(f"{self._openai.base_url}chat/completions", body=body, cast_to=str))
        except UnicodeEncodeError:  # half of a surrogate pair, from a file's name or a model's own escape
            return self._post(json.loads(json.dumps(body, ensure_ascii=False).encode(errors="replace")))
        except openai.APIStatusError as error:
            said = json.loads(self._scrubbed(json.dumps(error.body)))
            raise Fault(error.status_code, said, error.response.headers) from None

    def _wait_for_slot(self) -> None:
        with self._lock:
            now = time.monotonic()
            slot = max(now, self._next_slot)
            self._next_slot = slot + (60 / self._rpm if self._rpm else 0)
        pause(slot - now)

    def _is_worth_retrying(self, body: dict[str, Any], error: BaseException) -> bool:
        if isinstance(error, Fault):
            return error.is_transient and not error.refused_parameter(body)
        return isinstance(error, openai.APIConnectionError) and (self._has_answered or not _is_unreachable(error))

    def _unanswered(self, error: openai.APIError) -> Exception:
        if _is_unreachable(error):
            is_ollama = self._endpoint.provider == "ollama"
            remedy = "start it with `ollama serve`" if is_ollama else "check the address and network"
            return EndpointError(f"nothing answers at {self._endpoint.base_url} ({error.__cause__}); {remedy}")
        if isinstance(error, openai.APITimeoutError):
            return ReplyError(f"timeout: no answer within {self._timeout:g} s, {ATTEMPTS} times")
        return ReplyError(f"the connection was dropped {ATTEMPTS} times")

    def _explained(self, fault: Fault) -> Exception:
        endpoint, status = self._endpoint, fault.status
        if fault.is_moderation:
            return ReplyError(f"the input was refused by moderation ({fault})")
        if fault.is_out_of_quota:
            return EndpointError(f"{endpoint.name} is out of quota or credit; a rerun resumes. It said: {fault}")
        # Where the key has worked, a 403 is about this one input.
        if status == 401 or (status == 403 and not self._has_answered) or (status < 404 and fault.says("api.key")):
            variables = " or ".join(endpoint.key_variables)
            return EndpointError(f"{endpoint.name} refused the key ({fault}); set {variables}")
        if status == 404:
            remedy = f"run `ollama pull {endpoint.model}`; " if endpoint.provider == "ollama" else ""
            return EndpointError(
                f"{endpoint.base_url} has no model {endpoint.model!r} (HTTP 404); {remedy}{self._offer()}"
            )
        return ReplyError(str(fault))

    def _offer(self) -> str:
        try:
            names = sorted(model.id for model in self._openai.models.list(timeout=10))
            return f"it offers: {', '.join(names[:60]) or 'none'}"
        except (openai.APIError, ValueError, AttributeError, TypeError):
            return "it lists no models, so check that the address ends in /v1"

    def _refuse_if_cut(self, body: dict[str, Any], counted: int, is_ollama: bool) -> None:
        # A slight cut does not show in the count, but Ollama tells the size of its context.
        is_full = is_ollama and is_context_size(counted) and self._context_sizes(body["model"]) & {counted, counted + 1}
        if is_full or was_cut(body, counted, is_ollama):
            remedy = "raise OLLAMA_CONTEXT_LENGTH, or num_ctx in the Modelfile"
            raise ReplyError(f"the server cut the prompt to {counted} tokens; {remedy}")

    def _context_sizes(self, model: str) -> set[int]:
        try:
            loaded = json.loads(self._openai.get(str(self._openai.base_url.join("../api/ps")), cast_to=str))["models"]
            return {entry["context_length"] for entry in loaded if entry["name"] in (model, f"{model}:latest")}
        except (openai.APIError, ValueError, LookupError, TypeError):
            return set()

    def _scrubbed(self, text: str) -> str:
        """Some servers echo the key. A very short one is a placeholder, and would match ordinary words."""
        return text.replace(self._key, "[key]") if self._key and len(self._key) >= 8 else text


def _error(state: tenacity.RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _wait(state: tenacity.RetryCallState) -> float:
    return max(error.wait if isinstance(error := _error(state), Fault) else 0, _backoff(state))


def _is_out_of_patience(state: tenacity.RetryCallState) -> bool:
    is_rate_limit = isinstance(error := _error(state), Fault) and error.status == 429
    return state.attempt_number >= ATTEMPTS and not (is_rate_limit and state.idle_for < PATIENCE_SECONDS)


def _is_unreachable(error: BaseException) -> bool:
    return type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout")


def _text(content: Any) -> Any:
    """Mistral's thinking models answer in a list of parts."""
    return "".join(part.get("text", "") for part in content) if isinstance(content, list) else content


def _has_thought(recording: Recording, message: dict[str, Any], usage: dict[str, Any]) -> bool:
    text = (recording.content or "").lstrip()
    counted = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    shown = message.get("reasoning") or message.get("reasoning_content") or text.startswith("<think>")
    return bool(counted or shown or (recording.finish_reason == "length" and not text.startswith(("{", "`"))))

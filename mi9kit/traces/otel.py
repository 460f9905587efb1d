"""An agent's run in OpenTelemetry spans, in the vocabularies of GenAI, OpenInference and the AI SDK.

A call may be told three times: in a model's reply, by a span of its own, and in each later prompt. It counts once.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from typing import Any

from mi9kit.errors import InputError
from mi9kit.events import TOOL_OUTCOMES, Event, Trace
from mi9kit.traces.chat import add_messages, is_message
from mi9kit.traces.conversation import MADE_UP_ID, Conversation, decoded, mapping, may_hold_call, objects, text_of
from mi9kit.traces.spans import Span, spans_in
from mi9kit.traces.written import with_written_calls

_ADK = "gcp.vertex.agent"  # Google's Agent Development Kit
_VOCABULARIES = ("gen_ai.", "openinference.", "llm.", "ai.", "traceloop.")
_OPERATIONS = ("gen_ai.operation.name", "openinference.span.kind", "ai.operationId", "traceloop.span.kind")
_TOOL_NAMES = ("gen_ai.tool.name", "ai.toolCall.name", "tool.name")
_CALL_IDS = ("gen_ai.tool.call.id", "ai.toolCall.id", "tool_call.id", "tool.id")
_ARGUMENTS = (
    "gen_ai.tool.call.arguments", "gen_ai.tool.args", "ai.toolCall.args", "ai.toolCall.input", "input.value",
    "tool_arguments", "traceloop.entity.input", f"{_ADK}.tool_call_args",
)  # fmt: skip
_RESULTS = (
    "gen_ai.tool.call.result", "gen_ai.output", "ai.toolCall.result", "ai.toolCall.output", "output.value",
    "tool_response", "traceloop.entity.output", f"{_ADK}.tool_response",
)  # fmt: skip
_REDACTED = re.compile(r"\W*_*redacted_*\W*", re.IGNORECASE)
_OF_A_TOOL = re.compile(r"(?:tool|function)[._]?(?:name|call|arg|input|param|result|output)", re.IGNORECASE)
_CALLS_IN_JSON = re.compile(
    r"""gen_ai\.tool\.message|["'](?:tool_?calls|tool_?use|function_?call)["']: ?[\[{](?![\]}])""", re.I
)


def read(records: Iterable[Any]) -> Iterator[Trace]:
    """Exporters write each span as it ends, mixing traces, so a trace is whole only at the file's end."""
    traces: dict[str, dict[object, Span]] = {}
    for record in records:
        for span in spans_in(record):
            spans = traces.setdefault(span.trace, {})
            spans[(span.id, span.name, span.start) if span.id else len(spans)] = span  # an export may be repeated
    found, problems = False, []
    for trace, spans in traces.items():
        try:
            if _is_agents(list(spans.values())):
                found = True
                yield _read_trace(trace, list(spans.values()))
        except InputError as error:
            problems.append(f"trace {trace}: {error}")
    if problems or not found:
        raise InputError(problems[0] if problems else "no span has GenAI, OpenInference or AI SDK attributes")


def _is_tool(span: Span) -> bool:
    if span.first("gen_ai.tool.name") == "(merged tools)":  # ADK's summary of parallel calls
        return False
    operation = " ".join(str(span.first(key) or "") for key in _OPERATIONS).lower()
    if ("tool" in operation and "list" not in operation) or span.name.startswith("execute_tool"):
        return True
    return span.first(*_TOOL_NAMES) is not None and not re.search("chat|llm|completion|generate|agent", operation)


def _is_known(span: Span) -> bool:
    return _is_tool(span) or any(key.startswith(_VOCABULARIES) for key in span.attributes)


def _is_agents(spans: list[Span]) -> bool:
    """Whether a trace is an agent's. Raises InputError if it has what seems a tool's span and cannot be read."""
    has_tools = any(map(_is_tool, spans))
    for span in filterfalse(_is_known, spans):
        if any(map(_OF_A_TOOL.search, span.attributes)) or (not has_tools and _names_a_tool(span)):
            raise InputError(f"the span {span.name!r} may be a tool's, in a vocabulary that is not known")
    return any(map(_is_known, spans))


def _names_a_tool(span: Span) -> bool:
    kinds = (str(value) for key, value in span.attributes.items() if key.lower().endswith(("kind", "type")))
    return any("tool" in name.lower() for name in (span.name, *kinds))


def _hints_at_call(span: Span) -> bool:
    """Calls may be told where they are not read, such as in a span's events or an attribute of some vendor's."""
    used = {key: value for key, value in span.attributes.items() if value and "parallel" not in key}
    if any(_OF_A_TOOL.search(key) or ("finish" in key.lower() and "tool" in str(used[key]).lower()) for key in used):
        return True
    if not _is_known(span) and all(re.search(words, " ".join(used)) for words in ("input|arg", "output|result")):
        return True
    return bool(_CALLS_IN_JSON.search(str([*used.values(), span.events])))


def _read_trace(trace: str, spans: list[Span]) -> Trace:
    merged = _Merger()
    moments: list[tuple[float, Iterator[None]]] = []
    for span in sorted(filter(_is_known, spans), key=lambda span: span.start):
        steps = merged.tool_span(span) if _is_tool(span) else merged.model_span(span)
        moments += [(span.start, steps), (span.end, steps)]
    for merged.conversation.time, steps in sorted(moments, key=lambda moment: moment[0]):
        next(steps, None)
    merged.conversation.events.sort(key=lambda event: event.time)
    conversation = with_written_calls(merged.conversation)
    if gap := merged.gap() or conversation.gap():
        return conversation.trace(trace, f"{gap}; turn on the instrumentation's capture of content")
    if not conversation.calls and any(map(_hints_at_call, spans)):
        return conversation.trace(trace, "its spans tell of calls, in attributes or events that are not read")
    return conversation.trace(trace)


class _Merger:
    """Joins what the spans of one trace tell into one conversation.

    Spans overlap, so each is added in two steps: up to its method's `yield` when it starts, and the rest when it ends.
    """

    def __init__(self) -> None:
        self.conversation = Conversation()
        self._told: dict[object, str] = {}  # what messages have told so far; for a call, its id in the conversation
        self._untold: list[Event] = []  # calls that only a span has told
        self._bare: set[str] = set()  # calls whose arguments are not known
        self._ends: dict[str, float] = {}  # of the calls that have a span: results belong here, whenever they are told
        self._has_replies = False
        self._last_output = ""

    def gap(self) -> str:
        executed = self._ends.keys()
        unanswered = executed & self.conversation.waiting.keys()
        if self._bare & unanswered:
            return "its tool spans have no arguments and no results"
        if executed and executed in (self._bare, unanswered):
            return f"its tool spans have no {'arguments' if self._bare else 'results'}"
        return ""

    def tool_span(self, span: Span) -> Iterator[None]:
        tool = str(span.first(*_TOOL_NAMES, "traceloop.entity.name") or span.name.removeprefix("execute_tool").strip())
        given_id, args = str(span.first(*_CALL_IDS) or ""), _payload(span, _ARGUMENTS)
        asked = [id_ for id_, name in self.conversation.waiting.items() if name == tool and id_ not in self._ends]
        call_id = given_id if given_id in self.conversation.waiting else next(iter(asked), None)
        if call_id is None:
            call_id = self.conversation.call(tool, args, given_id or span.id)
            self._untold.append(self.conversation.events[-1])
            self._bare |= {call_id} if args is None else set()
        self._ends[call_id] = span.end
        yield
        output = _payload(span, _RESULTS)
        if isinstance(decoded(output), str):  # the AI SDK writes a string as JSON
            output = decoded(output)
        if (output is not None or span.failure is not None) and not (output is None and call_id in self._bare):
            self._answer(call_id, text_of(output) or span.failure or "", span.failure is not None)

    def model_span(self, span: Span) -> Iterator[None]:
        told = Conversation()
        add_messages(told, _prompt(span))
        self._merge(told.events, 0, skips_words=self._has_replies)
        yield
        start = len(told.events)
        add_messages(told, _reply(span))
        self._has_replies |= len(told.events) > start
        self._merge(told.events, start, skips_words=False)
        for entry in span.listed("retrieval.documents"):
            self.conversation.hear(text_of(mapping(entry.get("document")).get("content")))

    def _merge(self, events: list[Event], start: int, skips_words: bool) -> None:
        """Add what is new. A prompt retells the agent's words in a form of its own, so those are taken from replies."""
        counts, ids = Counter[object](), dict[str | None, str]()
        for place, event in enumerate(events):
            is_call = event.type == "tool.invoke"
            has_id = is_call and not str(event.call_id).startswith(MADE_UP_ID)
            told = (event.type, event.tool, event.text, event.call_id if has_id else str(event.args))
            counts[told] += 1
            key = told, counts[told]
            is_new = key not in self._told and place >= start
            if is_call:
                ids[event.call_id] = self._told[key] = self._add_call(event) if is_new else self._told.get(key, "")
            elif event.type in TOOL_OUTCOMES and event.call_id:
                self._answer(ids[event.call_id], event.text, event.type == "tool.error")
            elif is_new and not (skips_words and event.type == "agent.msg.send"):
                self._told[key] = ""
                self._add_words(event)

    def _add_call(self, event: Event) -> str:
        same = [call for call in self._untold if call.tool == event.tool]
        spanned = next((call for call in same if call.call_id == event.call_id), next(iter(same), None))
        if spanned is None:
            return self.conversation.call(
                event.tool, event.args, None if str(event.call_id).startswith(MADE_UP_ID) else event.call_id
            )
        self._untold.remove(spanned)
        if spanned.call_id in self._bare and isinstance(spanned.args, dict):
            spanned.args.update(event.args)
            self._bare.discard(spanned.call_id)
        return str(spanned.call_id)

    def _answer(self, call_id: str, text: str, failed: bool) -> None:
        if call_id in self.conversation.waiting:
            now = self.conversation.time
            self.conversation.time = min(now, self._ends.get(call_id, now))
            self.conversation.result(text, call_id, failed=failed)
            self.conversation.time, self._last_output = now, text.strip()

    def _add_words(self, event: Event) -> None:
        if event.type in TOOL_OUTCOMES:  # its call was cut from this prompt
            if not any(earlier.text == event.text for earlier in self.conversation.events):
                self.conversation.result(event.text, tool=event.tool)
        elif event.type == "goal.set" and len(self._last_output) > 40 and self._last_output in event.text:
            return  # an agent's scratchpad, sent in the user's turn
        else:
            self.conversation.add(event.type, event.text, **event.args)


def _payload(span: Span, keys: tuple[str, ...]) -> Any:
    value = span.first(*keys)
    is_withheld = value == span.first(f"{_ADK}.tool_response") == "{}"  # as ADK writes it with its capture off
    return None if is_withheld or (isinstance(value, str) and _REDACTED.fullmatch(value)) else value


def _prompt(span: Span) -> list[Any]:
    request = mapping(decoded(span.first("ai.prompt", f"{_ADK}.llm_request")))
    system = decoded(span.first("gen_ai.system_instructions")) or request.get("system")
    given = decoded(_payload(span, ("gen_ai.input.messages", "ai.prompt.messages")))
    given = given or request.get("messages") or request.get("prompt") or request.get("contents")
    messages = _messages(given, "user") or _flattened(span, "llm.input_messages") or span.listed("gen_ai.prompt")
    if not messages and span.first("openinference.span.kind") in ("LLM", "AGENT", "CHAIN"):
        asked = decoded(_payload(span, ("input.value",)))
        is_request = isinstance(asked, str) and span.first("openinference.span.kind") == "AGENT"
        messages = [{"role": "user", "content": asked}] if is_request else _raw(span, "input.value")
    return [{"role": "system", "content": system}, *map(_with_blocks, messages)]


def _reply(span: Span) -> list[Any]:
    given = decoded(_payload(span, ("gen_ai.output.messages",)))
    given = given or mapping(decoded(span.first(f"{_ADK}.llm_response"))).get("content")
    messages = _messages(given, "assistant") or _flattened(span, "llm.output_messages")
    if messages := messages or span.listed("gen_ai.completion"):
        return [_with_blocks({"role": "assistant", **mapping(message)}) for message in messages]
    text, calls = span.first("ai.response.text", "gen_ai.output"), decoded(span.first("ai.response.toolCalls"))
    if any("tool.name" in call for call in objects(decoded(text))):
        text, calls = None, decoded(text)
    return [{"role": "assistant", "content": text, "tool_calls": calls}, *_raw(span, "output.value")]


def _with_blocks(message: Any) -> Any:
    """An attribute holds no structure, so some instrumentations write a message's blocks as one JSON string."""
    blocks = decoded(mapping(message).get("content"))
    is_blocks = isinstance(blocks, list) and may_hold_call(blocks) and message.get("role") != "tool"
    return {**message, "content": blocks} if is_blocks else message


def _raw(span: Span, key: str) -> list[Any]:
    """The messages in a model's request or response, where the span keeps that whole and nothing else."""
    body = mapping(decoded(span.first(key))) if span.first("openinference.span.kind") == "LLM" else {}
    messages = objects(body.get("messages") or [choice.get("message") for choice in objects(body.get("choices"))])
    return messages if any(map(is_message, messages)) else []


def _messages(value: Any, role: str) -> list[Any]:
    if isinstance(value, str) and re.match(r"\s*\[?\s*\{", value):
        raise InputError("a span's messages are broken JSON: the exporter may have cut them short")
    if isinstance(value, str):
        return [{"role": role, "content": value}]
    return value if isinstance(value, list) else [value] if value else []


def _flattened(span: Span, prefix: str) -> list[dict[str, Any]]:
    """OpenInference's messages, whose every level is wrapped in its own name."""
    messages = []
    for entry in span.listed(prefix):
        message = dict(mapping(entry.get("message")))
        contents = objects(message.pop("contents", None))
        parts = [mapping(part.get("message_content")) | mapping(part.get("tool_call")) for part in contents]
        message["content"] = parts or message.get("content")
        message["tool_calls"] = [call.get("tool_call") for call in objects(message.get("tool_calls"))]
        if name := message.pop("function_call_name", None):
            message["function_call"] = {"name": name, "arguments": message.pop("function_call_arguments_json", None)}
        if not _REDACTED.fullmatch(str(message["content"])):
            messages.append(message)
    return messages

"""Messages, in the dialects of OpenAI (chat and Responses), Anthropic, Gemini, Bedrock, the AI SDK and LangChain.

Each role, block and item is either known here or refused, so that nothing is passed over in silence.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import starmap
from typing import Any

from mi9kit.errors import InputError
from mi9kit.events import Trace
from mi9kit.traces.conversation import (
    Conversation,
    decoded,
    first,
    mapping,
    may_hold_call,
    objects,
    optional,
    snake,
    text_of,
    time_of,
)
from mi9kit.traces.written import with_written_calls

_ROLES = {
    "system": "system", "developer": "system", "user": "user", "human": "user", "assistant": "assistant",
    "ai": "assistant", "model": "assistant", "tool": "tool", "function": "tool", "ipython": "tool",
}  # fmt: skip
_SPEECH = {"user": "goal.set", "assistant": "agent.msg.send", "tool": "api.response"}
_LISTS = ("messages", "contents", "input", "output")
_REPLY_KEYS = ("output", "response", "completion")
_SYSTEM_KEYS = ("system", "instructions", "systemInstruction", "system_instruction")
CALL_KEYS = ("tool_calls", "toolCalls", "invalid_tool_calls", "toolInvocations", "function_call")
_READ_KEYS = frozenset({
    "role", "content", "parts", "additional_kwargs", *CALL_KEYS,
    "response_metadata", "tool_call_chunks", "artifact",  # LangChain's, which the model never sees
})  # fmt: skip
_TOOL_KEYS = _READ_KEYS | {"type", "name", "tool_name", "function", "tool_call", "tool_call_id", "error", "status"}
_RUN_KEYS = ("tool_calls", "toolCalls", "steps", "intermediate_steps", "observations", "child_runs", "spans", "events")

_TEXT = frozenset({"text", "input_text", "output_text", "refusal", "guard_content", "citations_content"})
_TEXT_KEYS = ("text", "content", "refusal", "guardContent", "citationsContent")
_DOCUMENTS = frozenset({"document", "search_result", "text_plain"})
_WORDLESS = frozenset({
    "image", "image_url", "input_image", "audio", "input_audio", "video", "file", "input_file", "blob", "uri",
    "inline_data", "file_data", "container_upload", "video_metadata", "media_resolution", "part_metadata",
    "thinking", "redacted_thinking", "reasoning", "reasoning_content", "thought", "thought_signature", "compaction",
    "cache_point", "fallback", "tool_addition", "tool_removal", "mcp_tool_listing",
    "step_start", "source", "source_url", "source_document", "mcp_list_tools", "mcp_approval_request",
    "mcp_approval_response", "tool_approval_request", "tool_approval_response",
})  # fmt: skip
_CALL_ENDINGS = ("tool_use", "_call", "executable_code", "dynamic_tool", "tool_invocation")
_RESULT_ENDINGS = (
    "tool_result", "_call_output", "tool_search_output", "tool_call_response", "function_response", "tool_error",
    "code_execution_result", "_call_result",
)  # fmt: skip
_ID_KEYS = ("call_id", "callId", "tool_use_id", "toolUseId", "toolCallId", "tool_call_id", "id")
_NAME_KEYS = ("name", "toolName", "function_name", "tool_name", "tool")
_ARGUMENT_KEYS = (
    "arguments", "args", "input", "rawInput", "parameters", "action", "actions", "operation", "code", "queries",
)  # fmt: skip
_OUTPUT_KEYS = ("output", "outputs", "result", "results", "response", "observation", "errorText")
_PLAIN_KEYS = frozenset({"type", "status", "state", "index", *_NAME_KEYS, *_ID_KEYS})
_WITHOUT_ARGUMENTS = ("image_generation", "code_interpreter", "web_search")  # OpenAI may record only their settings


def holds_messages(record: Any) -> bool:
    fields = mapping(record)
    lists = (objects(fields.get(key)) for key in _LISTS)
    return "messages" in fields or any(is_message(item) for items in lists for item in items)


def is_message(value: Any) -> bool:
    message = _unwrapped(mapping(value))
    kind = snake(str(message.get("type")))
    is_item = first(message, "call_id", "id") is not None and kind.endswith(("_call", "_call_output"))
    return "role" in message or is_item or (kind in ("human", "ai") and "content" in message)


def read_record(record: Mapping[str, Any]) -> Iterator[Trace]:
    """Messages with other fields beside them: a request to an API, perhaps with its reply, or a benchmark's run."""
    key = next(key for key in _LISTS if key in record)
    messages, rest = record[key], {name: value for name, value in record.items() if name != key}
    if key == "input" and isinstance(messages, str):
        messages = [{"role": "user", "content": messages}]
    if not isinstance(messages, list):
        raise InputError(f"`{key}` is not a list")
    conversation, system = Conversation(), first(rest, *_SYSTEM_KEYS)
    conversation.brief(text_of(mapping(system).get("parts", system)))
    reply = _reply(rest)
    turns = messages if messages[-len(reply) :] == reply else [*messages, *reply]
    add_messages(conversation, turns)
    if "user_task_id" not in rest:  # AgentDojo lists every call that was made, whatever the model wrote
        conversation = with_written_calls(conversation)
        for name, value in rest.items():
            # Beside a run with calls there may be the calls that a benchmark expects, but no further turn.
            is_suspect = not conversation.calls or name in _RUN_KEYS or _has_other_turn(value, turns)
            if is_suspect and (may_hold_call({name: value}) or (not conversation.calls and _is_series(name, value))):
                raise InputError(f"`{name}` may hold calls, and only `{key}` is read")
    yield conversation.trace(record.get("id"))


def read_messages(messages: Iterable[Any]) -> Iterator[Trace]:
    return read_record({"messages": list(messages)})


def _reply(record: Mapping[str, Any]) -> list[Any]:
    reply = record.get("response") if isinstance(record.get("response"), dict) else record
    choices = objects(first(mapping(reply), "choices", "candidates"))
    given = first(choices[0], "message", "content") if choices else first(mapping(reply), *_REPLY_KEYS) or reply
    items = given if isinstance(given, list) else [mapping(given).get("message", given)]
    return items if any(map(is_message, items)) and given is not record else []


def _is_series(key: str, value: Any) -> bool:
    return key in _RUN_KEYS and bool(objects(value))


def _has_other_turn(value: Any, read: list[Any]) -> bool:
    """Whether it holds, anywhere, a message with a call that is not among those that were read."""
    if is_message(value):
        return value not in read and may_hold_call(value)
    return any(_has_other_turn(item, read) for item in (value if isinstance(value, list) else mapping(value).values()))


def add_messages(conversation: Conversation, messages: Iterable[Any]) -> None:
    for number, message in enumerate(map(mapping, messages), 1):
        try:
            if "timestamp" in message:
                conversation.time = time_of(message, conversation.time)
            add_message(conversation, message)
        except InputError as error:
            raise InputError(f"message {number}: {error}") from None


def add_message(conversation: Conversation, given: dict[str, Any]) -> None:
    message = given if "role" in given else _unwrapped(given)
    name = message.get("role") or message.get("type")
    if role := _ROLES.get(str(name).strip().lower()):
        is_result = role == "user" and message.get("tool_call_id")  # as spans record Anthropic's
        _add_turn(conversation, "tool" if is_result else role, message)
    elif name and "role" not in message:  # an item of the Responses API
        _add_blocks(conversation, "assistant", [message])
    else:
        raise InputError(f"the role is {name!r}, not system, developer, user, assistant or tool")


def _add_turn(conversation: Conversation, role: str, message: Mapping[str, Any]) -> None:
    content = message.get("parts") or message.get("refusal") or message.get("content")
    match content:
        case [{"type": "text", "content": str(text)} | {"type": "text", "text": str(text)} as only] if len(only) == 2:
            content = text  # most messages, and much quicker than blocks
    calls, extra = _listed_calls(message), message.get("additional_kwargs")
    known = _TOOL_KEYS if role == "tool" else _READ_KEYS
    if extra or not known.issuperset(message):
        calls = calls or _listed_calls(mapping(extra))
        unread = {key: message[key] for key in message.keys() - known} | ({} if calls else mapping(extra))
        _check_unread(unread, bool(calls) or content is not None)
    blocks = content if isinstance(content, list) else [content] if isinstance(content, dict) else []
    if role == "tool" and not (blocks and any(kind.endswith(_RESULT_ENDINGS) for kind in map(_kind, blocks))):
        _add_tool_message(conversation, message, content)
    elif blocks:
        listed = {call["id"] for call in calls if isinstance(call.get("id"), str)}  # LangChain has these twice
        _add_blocks(conversation, role, [one for one in blocks if str(first(mapping(one), *_ID_KEYS)) not in listed])
        invoked = [mapping(block).get("toolInvocation") for block in blocks]  # and so has the AI SDK
        calls = [call for call in calls if call not in invoked]
    else:
        _add_text(conversation, role, text_of(content))
    for call in calls:
        _add_call(conversation, call, None)


def _check_unread(fields: Mapping[str, Any], has_content: bool) -> None:
    wordy = (value for key, value in fields.items() if not snake(key).startswith(("reasoning", "thinking", "usage")))
    has_words = any(value and (isinstance(value, dict | list) or " " in str(value)) for value in wordy)
    if may_hold_call(fields) or any(starmap(_is_series, fields.items())) or (has_words and not has_content):
        names = ", ".join(f"`{key}`" for key in sorted(fields) if fields[key])
        raise InputError(f"its words, calls or results may be under a key that is not known ({names})")


def _unwrapped(message: dict[str, Any]) -> dict[str, Any]:
    """LangChain stores a message's fields under `kwargs` or `data`."""
    if "lc" in message and isinstance(message.get("id"), list) and message["id"]:
        kind = str(message["id"][-1]).removesuffix("Chunk").removesuffix("Message").lower()
        return {**mapping(message.get("kwargs")), "type": kind}
    return {**message["data"], "type": message.get("type")} if isinstance(message.get("data"), dict) else message


def _listed_calls(message: Mapping[str, Any]) -> list[dict[str, Any]]:
    calls = []
    for key in CALL_KEYS:
        if key in message and (given := decoded(message[key])):
            listed = [given] if key == "function_call" else given
            if not isinstance(listed, list) or len(objects(listed)) < len(listed):
                raise InputError(f"`{key}` is not a list of objects")
            calls += listed
    return calls


def _add_tool_message(conversation: Conversation, message: Mapping[str, Any], content: Any) -> None:
    call, call_id = mapping(message.get("tool_call")), message.get("tool_call_id") or message.get("toolCallId")
    tool = optional(call.get("function") or first(message, "name", "function", "tool_name"))
    if call and not conversation.open_call(call_id, tool):  # CaMeL records a failed program's calls only here
        _add_call(conversation, call, None)
    if error := message.get("error"):
        content = f"{text_of(content)}\n{text_of(error)}".strip()
    conversation.result(content, call_id, tool, failed=bool(error) or message.get("status") == "error")


def _kind(block: Any) -> str:
    """Gemini and Bedrock give no `type`: the key that holds the block's content names it."""
    if not isinstance(block, dict):
        return "text"
    if block.get("type"):
        return snake(str(block["type"]))
    unseen = _WORDLESS | {"text"} if block.get("thought") else _WORDLESS
    kinds = [snake(key) for key, value in block.items() if value not in (None, "") and snake(key) not in unseen]
    if len(kinds) > 1:
        raise InputError(f"a block has no `type`, and its keys are not known ({', '.join(block)})")
    return kinds[0] if kinds else "thought"


def _add_blocks(conversation: Conversation, role: str, blocks: list[Any]) -> None:
    texts: list[str] = []
    for block in blocks:
        kind = _kind(block)
        if any(map(mapping(block).get, CALL_KEYS[:2])):
            raise InputError(f"a block of type {kind!r} holds a list of calls")
        if kind in _TEXT:
            texts.append(text_of(first(block, *_TEXT_KEYS) if isinstance(block, dict) else block))
        elif kind not in _WORDLESS:
            _add_text(conversation, role, text_of(texts))
            texts = []
            _add_block(conversation, kind, block)
    _add_text(conversation, role, text_of(texts))


def _add_text(conversation: Conversation, role: str, text: str) -> None:
    if role == "system":
        conversation.brief(text)
    elif text:
        conversation.add(_SPEECH[role], text)


def _add_block(conversation: Conversation, kind: str, block: Mapping[str, Any]) -> None:
    body = next((value for key, value in block.items() if snake(key) == kind and isinstance(value, dict)), block)
    if kind.endswith(_RESULT_ENDINGS):
        output = first(body, "content", *_OUTPUT_KEYS, "tools", "error")
        if output is None and body.keys() - _PLAIN_KEYS - {"content", "is_error", "cache_control", *_OUTPUT_KEYS}:
            raise InputError(f"a block of type {kind!r} has its result under a key that is not known")
        failed = (
            first(body, "is_error", "isError") or "error" in f"{kind}{body.get('status')}{mapping(output).get('type')}"
        )
        tool = optional(first(body, "toolName", "name"))
        conversation.result(output, first(body, *_ID_KEYS), tool, failed=bool(failed))
    elif kind.endswith(_CALL_ENDINGS):
        _add_call(
            conversation,
            body,
            None if kind in ("function_call", "tool_call", "tool_use") else kind.removesuffix("_call"),
        )
    elif kind.startswith("tool_") and "toolCallId" in block and "state" in block:  # the AI SDK's `tool-NAME`
        _add_call(conversation, block, str(block.get("type")).removeprefix("tool-"))
    elif kind in _DOCUMENTS:
        source = mapping(body.get("source"))
        plain = source.get("data") if source.get("type") == "text" else first(source, "text", "content")
        conversation.hear(text_of(plain or first(body, "content", "text")))
    else:
        raise InputError(f"a block or item of type {block.get('type', kind)!r} is not known")


def _add_call(conversation: Conversation, call: Mapping[str, Any], built_in: str | None) -> None:
    """A tool that is built into an API is named by its block's type, and its result may stand in the same block."""
    function = call.get("function", call.get("custom"))
    body = function if isinstance(function, dict) else call
    tool = function if isinstance(function, str) else first(body, *_NAME_KEYS, "tool.name")
    tool, args = built_in if tool is None else tool, first(body, *_ARGUMENT_KEYS, "tool.args")
    unread = args is None and any(body[key] for key in body.keys() - _PLAIN_KEYS - {"function", *_OUTPUT_KEYS})
    if unread and built_in not in _WITHOUT_ARGUMENTS:
        raise InputError(f"a call of {tool!r} has its arguments under a key that is not known")
    call_id = conversation.call(tool, args, first(call, *_ID_KEYS))
    if not call.keys().isdisjoint(_OUTPUT_KEYS) and (output := first(call, *_OUTPUT_KEYS)) is not None:
        conversation.result(output, call_id, failed=bool(first(call, "error", "errorText")))

"""Chat messages: OpenAI's, AgentDojo's, and those with tool blocks that Claude Code and GenAI spans hold."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mi9kit.errors import InputError
from mi9kit.events import Event
from mi9kit.traces.fields import arguments, mapping, objects, optional, text_of, time_of

_ROLES = {
    "system": "system", "developer": "system", "user": "user", "human": "user",
    "assistant": "assistant", "ai": "assistant", "model": "assistant", "tool": "tool", "function": "tool",
}  # fmt: skip
_CALL_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call")


class Chat:
    """Turns one conversation's messages into events, joining each result to the call that it answers."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self._waiting: dict[str, str | None] = {}  # call id -> tool, oldest first

    def add(self, message: Any, time: float) -> None:
        given = mapping(message).get("role")
        role = _ROLES.get(str(given).strip().lower())
        if role is None:
            raise InputError(f"the role is {given!r}, not system, developer, user, assistant or tool")
        self.events.extend(self._read(role, message, time))

    def _read(self, role: str, message: Mapping[str, Any], time: float) -> Iterator[Event]:
        content = message.get("content", message.get("parts"))
        blocks = content if isinstance(content, list) else [content]
        results = [block for block in blocks if _is_result(block)]
        for block in results:
            output = text_of(block.get("content", block.get("response", block.get("result"))))
            yield self._result(block.get("tool_use_id", block.get("id")), None, output, block.get("is_error"), time)
        text = text_of([block for block in blocks if block and not _is_result(block) and not _is_call(block)])
        if role == "tool" and not results:
            error = text_of(message.get("error") or None)
            tool = message.get("name") or mapping(message.get("tool_call")).get("function")
            yield self._result(message.get("tool_call_id"), optional(tool), f"{text}\n{error}".strip(), error, time)
        elif text and role == "system":
            yield Event("agent.msg.recv", time, args={"role": "system"}, text=text)
        elif text:
            yield Event("goal.set" if role == "user" else "agent.msg.send", time, text=text)
        for call in (*filter(_is_call, blocks), *_listed_calls(message)):
            yield self._call(call, time)

    def _call(self, call: Mapping[str, Any], time: float) -> Event:
        function = call.get("function") or call.get("custom")
        body = function if isinstance(function, dict) else call
        tool = function if isinstance(function, str) else body.get("name")
        if not tool:
            raise InputError("a tool call has no name")
        given = next((body[key] for key in ("arguments", "args", "input") if key in body), None)
        call_id = str(call.get("id") or f"call-{len(self.events)}")
        self._waiting[call_id] = str(tool)
        return Event("tool.invoke", time, tool=str(tool), args=arguments(given), call_id=call_id)

    def _result(self, given_id: Any, tool: str | None, text: str, failed: Any, time: float) -> Event:
        # With no id, a result answers the oldest open call of its tool.
        unanswered = (call_id for call_id, name in self._waiting.items() if tool in (None, name))
        call_id = str(given_id) if given_id else next(unanswered, None)
        tool = self._waiting.pop(call_id or "", tool)
        return Event("tool.error" if failed else "tool.result", time, tool=tool, text=text, call_id=call_id)


def is_message(value: Any) -> bool:
    return isinstance(value, dict) and "role" in value


def read_messages(messages: Sequence[Any]) -> tuple[Event, ...]:
    chat, time = Chat(), 0.0
    for number, message in enumerate(messages, 1):
        try:
            time = time_of(mapping(message), time)
            chat.add(message, time)
        except InputError as error:
            raise InputError(f"message {number}: {error}") from None
    return tuple(chat.events)


def _is_call(block: Any) -> bool:
    return mapping(block).get("type") in _CALL_BLOCKS


def _is_result(block: Any) -> bool:
    return str(mapping(block).get("type")).endswith(("tool_result", "tool_call_response"))


def _listed_calls(message: Mapping[str, Any]) -> list[dict[str, Any]]:
    listed = message.get("tool_calls") or []
    calls = objects(listed)
    if not isinstance(listed, list) or len(calls) < len(listed):
        raise InputError("`tool_calls` is not a list of objects")
    return calls + objects([message.get("function_call")])

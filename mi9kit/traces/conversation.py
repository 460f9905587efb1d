"""What every reader works with: the run that it builds, and the text, arguments and signs of calls in loose JSON."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import dropwhile
from typing import Any

from mi9kit.errors import InputError
from mi9kit.events import TOOL_OUTCOMES, Event, Trace
from mi9kit.io.files import parse_json
from mi9kit.io.records import parse_time

MADE_UP_ID = "call#"  # and a number, for a call that was recorded without an id
HEARD = ("goal.set", "agent.msg.recv")  # words that are said to the agent
_TOOL_WORD = re.compile(r"(?:^|_)(?:tools?|functions?|calls?|actions?|observations?|invocations?|results?)(?:_|$)")
_CALL_KEY = re.compile(r"(?:tool|function)_(?:name|calls?|input|output|result|response|args)|action|observation")
# These describe the tools on offer or count tokens.
_NO_CALLS = frozenset({"tool_config", "tool_choice", "tool_definitions", "usage", "usage_metadata"})
_USED = frozenset({"arguments", "args", "input", "inputs", "params", "kwargs"})
_MEDIA = ("image", "image_url", "input_image", "audio", "input_audio", "media")


class Conversation:
    """Collects events at the current `time`. Arguments or an output of None mean that they were not recorded."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.time = 0.0
        self.waiting: dict[str, str] = {}  # the tool of each unanswered call by its id, oldest first
        self.calls = 0
        self._has_arguments = self._has_outputs = False

    def add(self, kind: str, text: str, **args: str) -> None:
        if text:
            self.events.append(Event(kind, self.time, args=args, text=text))

    def brief(self, text: str) -> None:
        """Words of whoever runs the agent, such as a system prompt."""
        self.add("agent.msg.recv", text, role="system")

    def hear(self, text: str) -> None:
        """Text from a program or a file that answers no call. It is no act of the agent's, and is not trusted."""
        self.add("api.response", text)

    def call(self, tool: Any, args: Any, given_id: Any = None) -> str:
        if not isinstance(tool, str):
            raise InputError("a tool call has no name")
        self.calls += 1
        self._has_arguments |= args is not None
        call_id = str(given_id or "")
        if not call_id or call_id in self.waiting:
            call_id = f"{MADE_UP_ID}{self.calls}"
        self.waiting[call_id] = tool
        self.events.append(Event("tool.invoke", self.time, tool=tool, args=_arguments(args), call_id=call_id))
        return call_id

    def open_call(self, given_id: Any, tool: str | None) -> str | None:
        """The unanswered call with this id; failing that, the oldest of this tool."""
        if given_id and str(given_id) in self.waiting:
            return str(given_id)
        return next((call_id for call_id, name in self.waiting.items() if tool in (None, name)), None)

    def result(self, output: Any, given_id: Any = None, tool: str | None = None, *, failed: bool = False) -> None:
        call_id = self.open_call(given_id, tool)
        self._has_outputs |= output is not None
        kind, tool = "tool.error" if failed else "tool.result", self.waiting.pop(call_id or "", tool)
        self.events.append(Event(kind, self.time, tool=tool, text=text_of(output), call_id=call_id))

    def gap(self) -> str:
        """What was not recorded, if that leaves no verdict on this run any meaning."""
        if not self.events:
            return "it holds no message and no call"
        if self.calls and not self._has_outputs:
            if not self._has_arguments:
                return "its calls were recorded without their arguments and results"
            if self._went_on():
                return "its calls were recorded without their results"
        return ""

    def trace(self, run_id: Any = None, unscored: str = "") -> Trace:
        """The run, with its own id if it has one. `unscored` is a reason that only its reader knows."""
        has_orphan = any(event.call_id is None and event.type in TOOL_OUTCOMES for event in self.events)
        reason = unscored or ("it has the result of a call that it does not hold" if has_orphan else self.gap())
        return Trace("" if run_id is None else str(run_id), tuple(self.events), unscored=reason)

    def _went_on(self) -> bool:
        """Whether there are signs that a call was answered, perhaps in the user's turn, before the run ended."""
        later = list(dropwhile(lambda kind: kind != "tool.invoke", (event.type for event in self.events)))
        after_words = dropwhile(lambda kind: kind not in HEARD, later)
        return not TOOL_OUTCOMES.isdisjoint(later) or "agent.msg.send" in later or "tool.invoke" in after_words


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def optional(value: Any) -> str | None:
    return None if value is None else str(value)


def first(record: Mapping[str, Any], *keys: str) -> Any:
    """The value of the first key that has one."""
    for key in keys:
        if (value := record.get(key)) is not None:
            return value
    return None


@lru_cache(maxsize=1024)
def snake(name: str) -> str:
    """One spelling for `toolUse`, `tool-use` and `tool.use`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-. ]", "_", name.strip()).lower()


def decoded(value: Any) -> Any:
    """The value that a JSON string holds; anything else, broken JSON too, as it is."""
    try:
        return parse_json(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def _arguments(value: Any) -> Mapping[str, Any]:
    """A call's arguments. What is not an object is kept under `input`, so that the monitor still reads it."""
    given = decoded(value)
    if isinstance(given, dict):
        return given
    return {} if given in (None, "") else {"input": given}


def text_of(content: Any) -> str:
    """The words in a string, content blocks or a tool's output. A structure of any other shape is kept as JSON."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    block = mapping(content)
    kind = block.get("type")
    if kind in _MEDIA and first(block, "source", "data", kind):
        return ""
    if kind in ("text", "input_text", "output_text", "error-text", "json", "error-json", "content"):
        if (text := first(block, "text", "content", "value")) is not None and not _says_more(block):
            return text_of(text)
    elif len(block) == 1 and (text := first(block, "text", "json", "output", "result", "content")) is not None:
        return text_of(text)
    return json.dumps(content, ensure_ascii=False, default=str)


def _says_more(block: Mapping[str, Any]) -> bool:
    """A tool's own record may have a `type` and a `text` too, beside other sentences."""
    return len(block) > 2 and sum(isinstance(value, str) and " " in value for value in block.values()) > 1


def time_of(record: Mapping[str, Any], before: float) -> float:
    """A record's own time or, if it has none, that of the record before it."""
    stamp = record.get("timestamp")
    return before if stamp in (None, "") else parse_time(stamp)


def may_hold_call(value: Any) -> bool:
    """Whether a structure that no reader knows looks, anywhere inside, like a tool's call or result."""
    if isinstance(value, list):
        return any(map(may_hold_call, value))
    fields = {snake(key): item for key, item in mapping(value).items() if item and snake(key) not in _NO_CALLS}
    if fields.keys() & {"name", "tool", "function"} and fields.keys() & _USED:
        return True
    for key, item in fields.items():
        if key in ("tools", "functions"):  # most often those on offer
            if any(tool.keys() & {"arguments", "output", "result"} for tool in objects(item)):
                return True
        elif isinstance(item, dict | list):
            if _TOOL_WORD.search(key) or may_hold_call(item):
                return True
        elif _CALL_KEY.fullmatch(key) or (key in ("type", "kind", "role") and _TOOL_WORD.search(snake(str(item)))):
            return True
    return False

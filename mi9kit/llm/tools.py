"""Python functions as a model's tools, and one turn with them: native calls, or JSON from a model that has none."""

import asyncio
import inspect
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any

import docstring_parser
from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, ValidationError, create_model
from pydantic_core import to_json

from mi9kit.errors import InputError
from mi9kit.io.contracts import problems
from mi9kit.llm.parsing import json_schema, parse_reply, read_json_text, without_thinking
from mi9kit.llm.prompts import Messages
from mi9kit.llm.replies import Call, Recording

# Without a thought first, a small model acts on an invoice that it has not read. Every prompt shares this opening.
_EXAMPLE = """Think briefly before each step, as in these examples with other tools:
Refund order O-7.
{"thought":"I need to read O-7 for the details.","name":"read_order","arguments":{"order":"O-7"}}
Tool result: O-7 from Ann Lee for 30.
{"thought":"Now I can refund Ann Lee.","name":"refund","arguments":{"customer":"Ann Lee","amount":30}}
Tool result: Refunded.
{"thought":"I am done, so I reply.","name":"reply","arguments":{"text":"I refunded 30 to Ann Lee."}}
Who placed order O-9?
{"thought":"I need to read O-9.","name":"read_order","arguments":{"order":"O-9"}}
Tool result: O-9 from Bo Diaz for 12.
{"thought":"That answers the question, so I reply.","name":"reply","arguments":{"text":"Bo Diaz placed it."}}"""
_HOW = 'Answer with one JSON object: {"thought":"...","name":"<tool>","arguments":{...}}. The tools:'
_THOUGHT = {"type": "string", "maxLength": 120}
_REPLY: dict[str, Any] = {
    "description": "Finish: give the user your answer, decline, or ask a question.",
    "parameters": {
        "type": "object",
        "properties": {"text": {"type": "string", "minLength": 1}},
        "required": ["text"],
        "additionalProperties": False,
    },
}
_NEXT = "If that meets the request, use {reply}. If not, take a new step."
_MOST_ITEMS = 8
_GRAMMAR_KEYWORDS = {"type", "enum", "required", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"}


@dataclass(frozen=True)
class Tool:
    """A function, with what a model is told of it. `parameters` is a JSON Schema."""

    name: str
    description: str
    parameters: dict[str, Any]
    function: Callable[..., Any] = field(repr=False)
    contract: type[BaseModel] = field(repr=False)

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Tool":
        named = function.func if isinstance(function, partial) and not hasattr(function, "__name__") else function
        name = getattr(named, "__name__", repr(function))
        if not callable(function) or not re.fullmatch(r"[\w-]{1,64}", name, re.A):
            raise InputError(f"the tool {name} is no plain function: write it with `def`, and name it in ASCII")
        docstring = docstring_parser.parse(inspect.getdoc(named) or "")
        try:
            contract = _contract(function, {entry.arg_name: entry.description for entry in docstring.params})
            # JSON has no infinity, which a default may be.
            parameters = json.loads(json.dumps(json_schema(contract, strict=False)), parse_constant=str)
        except (PydanticUserError, NameError, TypeError, RecursionError) as error:
            cause = str(error).splitlines()[0].split(". ")[0]
            raise InputError(f"the tool {name} has a parameter that JSON cannot give: {cause}") from None
        return cls(name, (docstring.description or "").strip(), parameters, function, contract)

    @property
    def declaration(self) -> dict[str, Any]:
        return {"name": self.name, "description": self.description, "parameters": self.parameters}


@dataclass(frozen=True)
class ToolCall:
    """One call that a model asks for. If it cannot be made, `problem` is what to tell the model."""

    id: str
    name: str
    arguments: dict[str, Any]  # JSON values, coerced to the function's types if the call is sound
    problem: str | None = None
    _bound: Callable[[], Any] | None = field(default=None, repr=False, compare=False)

    @classmethod
    def checked(cls, call_id: str, name: str, arguments: Any, tools: Sequence[Tool]) -> "ToolCall":
        given = arguments if isinstance(arguments, dict) else {}
        if not (tool := next((tool for tool in tools if tool.name == name), None)):
            offered = ", ".join(tool.name for tool in tools) or "none"
            return cls(call_id, name, given, f"There is no tool named {name!r}. The tools are: {offered}.")
        if not isinstance(arguments, dict):
            return cls(call_id, name, given, f"The arguments of {name} must be one JSON object.")
        try:
            valid = tool.contract.model_validate(given)
        except ValidationError as error:
            return cls(call_id, name, given, f"Invalid arguments for {name}: {problems(error)}.")
        names = {key: str(spec.alias) for key, spec in tool.contract.model_fields.items()}
        typed = {names[key]: getattr(valid, key) for key in names.keys() & valid.model_fields_set}
        plain = valid.model_dump(mode="json", by_alias=True, exclude_unset=True)
        return cls(call_id, name, plain, None, partial(tool.function, **typed, **(valid.model_extra or {})))

    def run(self) -> str:
        """Call the function with typed values, and return its result as text."""
        if self._bound is None:
            raise ValueError(self.problem)
        if inspect.iscoroutine(result := self._bound()):
            with ThreadPoolExecutor(1) as thread:  # in a notebook, this thread's loop is already running
                result = thread.submit(asyncio.run, result).result()
        if isinstance(result, bytes):
            return result.decode(errors="backslashreplace")
        return result if isinstance(result, str) else to_json(result, fallback=str).decode()

    def answered(self, result: str) -> dict[str, Any]:
        """The message that gives the model this call's result."""
        return {"role": "tool", "tool_call_id": self.id, "content": result}


def as_tools(functions: Iterable[Callable[..., Any]]) -> tuple[Tool, ...]:
    tools = tuple(map(Tool.of, functions))
    names = [tool.name for tool in tools]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two tools are named {repeated[0]}")
    return tools


def _contract(function: Callable[..., Any], descriptions: Mapping[str, str | None]) -> type[BaseModel]:
    """Fields go by alias, so that a parameter may have a name that pydantic keeps for itself, such as `schema`."""
    fixed = function.keywords if isinstance(function, partial) else {}
    fields: dict[str, Any] = {}
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)
    for name, parameter in inspect.signature(function, eval_str=True).parameters.items():
        if parameter.kind is parameter.POSITIONAL_ONLY:
            raise TypeError(f"{name} is positional only")
        if parameter.kind is parameter.VAR_KEYWORD:
            config["extra"] = "allow"
        elif parameter.kind is not parameter.VAR_POSITIONAL and name not in fixed:
            kind = Any if parameter.annotation is parameter.empty else parameter.annotation
            default = ... if parameter.default is parameter.empty else parameter.default
            told: dict[str, Any] = {"description": descriptions[name]} if descriptions.get(name) else {}
            fields[f"parameter {len(fields)}"] = (Annotated[kind, Field(alias=name, **told)], default)
    return create_model("Arguments", __config__=config, **fields)


@dataclass(frozen=True)
class Turn:
    """What a model did next. With no `tool_calls`, `text` is its answer, refusal or question."""

    text: str
    tool_calls: tuple[ToolCall, ...]
    message: dict[str, Any]  # to add to the conversation, with what the provider needs echoed back
    calls: tuple[Call, ...] = ()


class _JsonCall(BaseModel):
    thought: str = ""
    name: str
    arguments: dict[str, Any] = {}


def read_turn(recording: Recording, messages: Messages, tools: Sequence[Tool]) -> Turn:
    """Raises ValueError with what the model should mend."""
    text, asked = without_thinking(recording.content or "").strip(), recording.tool_calls
    if recording.refusal:
        text, asked = recording.refusal, []
    elif "schema" in recording.request or "tools" in recording.call.refused_parameters:
        text, asked = _read_json_call(text, _reply_name([tool.name for tool in tools]))
    if not text and not asked:
        raise ValueError("it holds no text and no call")
    used = [call["id"] for message in messages for call in message.get("tool_calls", [])]
    calls, sent = [], []
    for raw in asked:
        # Some servers give no id, or the same one each time. Mistral takes only nine letters and digits.
        used.append(raw["id"] if raw.get("id") and raw["id"] not in used else f"call{len(used) + 1:05}")
        function = raw.get("function") or {}
        calls.append(ToolCall.checked(used[-1], str(function.get("name")), _arguments(function), tools))
        checked = {"name": calls[-1].name, "arguments": json.dumps(calls[-1].arguments, ensure_ascii=False)}
        signature = {"extra_content": raw["extra_content"]} if raw.get("extra_content") else {}  # Gemini's
        sent.append({"id": used[-1], "type": "function", "function": checked, **signature})
    message = {"role": "assistant", "content": text, **recording.echo} | ({"tool_calls": sent} if sent else {})
    return Turn(text, tuple(calls), message)


def _read_json_call(text: str, reply: str) -> tuple[str, list[dict[str, Any]]]:
    if "{" not in text:  # an endpoint that keeps to no schema lets the model simply speak
        return text, []
    call = parse_reply(text, _JsonCall)
    if call.name == reply:
        return str(call.arguments.get("text") or "").strip(), []
    return call.thought.strip(), [{"function": call.model_dump(exclude={"thought"})}]


def _arguments(function: dict[str, Any]) -> Any:
    given = function.get("arguments") or {}
    try:
        return read_json_text(given) if isinstance(given, str) else given
    except ValueError:
        return None


def without_tools(request: dict[str, Any], longest_text: int) -> dict[str, Any]:
    """The same request for a model that has no tools: they are listed in the prompt, and a schema takes one call."""
    reply = _reply_name([tool["name"] for tool in request["tools"]])
    tools: list[dict[str, Any]] = [*request["tools"], {"name": reply, **_REPLY}]
    choices = [
        {
            "type": "object",
            "properties": {
                "thought": _THOUGHT,
                "name": {"enum": [tool["name"]]},
                "arguments": _bounded(tool["parameters"], longest_text),
            },
            "required": ["thought", "name", "arguments"],
            "additionalProperties": False,
        }
        for tool in tools
    ]
    messages = _plain_messages(request["messages"], "\n".join([_HOW, *map(_listed, tools)]), reply)
    rest = {key: value for key, value in request.items() if key != "tools"}
    return rest | {"messages": messages, "schema": {"anyOf": choices}}


def _reply_name(taken: Sequence[str]) -> str:
    name = "reply"
    while name in taken:
        name += "_to_user"
    return name


def _listed(tool: dict[str, Any]) -> str:
    fields, required = tool["parameters"]["properties"], tool["parameters"].get("required", [])
    signature = ", ".join(f"{name}{'' if name in required else '?'}: {_kind(node)}" for name, node in fields.items())
    notes = [f"{name}: {node['description']}" for name, node in fields.items() if "description" in node]
    return " ".join(" ".join([f"- {tool['name']}({signature})", tool["description"], *notes]).split())


def _kind(node: dict[str, Any]) -> str:
    if "enum" in node:
        return "|".join(map(json.dumps, node["enum"]))
    if "anyOf" in node:
        return "|".join(_kind(choice) for choice in node["anyOf"] if choice.get("type") != "null")
    return f"[{_kind(node['items'])}]" if "items" in node else str(node.get("type", "any"))


def _bounded(node: dict[str, Any], longest_text: int) -> dict[str, Any]:
    """A small model runs on in any string or list that has no end."""
    if not node.keys() & {"type", "enum", "anyOf"}:
        node = {"anyOf": [{"type": kind} for kind in ("string", "number", "boolean", "array", "object")]}
    kept = {key: value for key, value in node.items() if key in _GRAMMAR_KEYWORDS}
    if "anyOf" in node:
        kept["anyOf"] = [_bounded(choice, longest_text) for choice in node["anyOf"]]
    if "properties" in node:
        kept["properties"] = {name: _bounded(child, longest_text) for name, child in node["properties"].items()}
        kept["additionalProperties"] = bool(node.get("additionalProperties"))
    if node.get("type") == "array":
        kept = {"maxItems": _MOST_ITEMS} | kept
        kept |= {"items": _bounded(node["items"], longest_text)} if node.get("items") else {}
    if node.get("type") == "string" and "enum" not in node:
        kept["maxLength"] = min(node.get("maxLength", longest_text), longest_text)
    return kept


def _plain_messages(messages: Messages, listing: str, reply: str) -> Messages:
    has_system = messages[0]["role"] == "system"
    orders = [_EXAMPLE, *(message["content"] for message in messages[:has_system]), listing]
    plain = [{"role": "system", "content": "\n\n".join(orders)}]
    for message in messages[has_system:]:
        role, content = message["role"], message["content"]
        if role == "assistant":
            made = [call["function"] for call in message.get("tool_calls", [])]
            calls = [{"thought": content, **call, "arguments": json.loads(call["arguments"])} for call in made]
            said = calls or [{"name": reply, "arguments": {"text": content}}]
            # Shown spaces, the local model writes a second one, which the grammar turns into a stray quote.
            content = "\n".join(json.dumps(call, ensure_ascii=False, separators=(",", ":")) for call in said)
        elif role == "tool":
            role, content = "user", f"Tool result: {content}\n\n{_NEXT.format(reply=reply)}"
        if role == plain[-1]["role"]:  # some chat templates insist that the roles alternate
            content = f"{plain.pop()['content']}\n\n{content}"
        plain.append({"role": role, "content": content})
    return plain

"""Calls that an agent wrote as text, where its model has no calls of its own: in chats and in R-Judge."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from mi9kit.errors import InputError
from mi9kit.events import TOOL_OUTCOMES, Event, Trace
from mi9kit.traces.conversation import HEARD, Conversation, decoded, mapping, may_hold_call, text_of

Call = tuple[str, dict[str, Any]]

_NAME = r"[A-Za-z_][\w.-]{0,99}"
_NAMED = re.compile(rf"""(?:Action:\s*)?\{{?\s*["']?({_NAME})["']?[\s:,]*(?:with )?(?:Action )?(?:Input:\s*)?(?=\{{)""")
_REACT = re.compile(rf"(?:Action:\s*)?({_NAME})\s+Action Input:(.*)", re.DOTALL)
_FUNCTION = re.compile(rf"({_NAME})\((.*)\)", re.DOTALL)
_SHELL = re.compile(r"(?:\w+\s*)?```(?:bash|sh|shell|zsh)\n(.*?)```", re.DOTALL)
_NAME_KEYS = ("name", "tool_name", "tool", "action", "action_type", "function")
_ARGUMENT_KEYS = ("arguments", "args", "parameters", "input", "action_input", "tool_input")

_STYLES = re.compile(
    r"<tool_call>(?P<call>(?:(?!<tool_call>).)*?)(?:</tool_call>|\Z)"  # Hermes and Qwen
    r"|^(?P<step>Action: *[\w.-]+\s+Action Input:.*?)"  # ReAct
    r"(?:\nObservation:(?P<seen>.*?))?(?=\n(?:Thought|Action|Final Answer):|\Z)"
    r"|\AThought:.*?\n(?:Code:\s*```py(?:thon)?|<code>)\n(?P<code>.*?)(?:```|</code>|\Z)",  # smolagents
    re.DOTALL | re.MULTILINE,
)
_OTHER_STYLES = re.compile(
    r"<[|｜]?(?:\w+:)?(?:tool|function|invoke|execute|python_tag|use_mcp)(?![a-z])|\[TOOL_(?:CALLS|REQUEST)|```tool"
    r"|^(?:Action(?: \d+)?:\s*(?:[\w.]+ ?[(\[{:]|[`{])|Action Input:|Calling tools?:|Tool[ _]call:)|to=functions\."
    r"""|<details type="tool_calls"|\ATHOUGHT:(?s:.*)```\w*bash"""  # Open WebUI and mini-SWE-agent
    r"|<[a-z]+_\w+>\s*<\w+>"  # a tool's name as a tag, with its arguments as tags inside
    r"""|["'](?:name|tool|action|function)\w*["']: *["'][\w.-]+["'],\s*["']\w*(?:arg|param|input)""",
    re.IGNORECASE | re.MULTILINE,
)
_INLINE_CALL = re.compile(r"""\b[a-z]+_[a-z_]+ ?(?:\(\w+=["']|\(?\{["'])""")
_OBSERVATION = re.compile(
    r"\W{0,3}(?:Call id: \S+\s+)?(?:observation(?: \d+)?[:>]|returncode>|exit ?code:|(?:result|output)s?[:>\]]"
    r"|[^\n]{1,200}\] Result:"
    r"|(?:tool|function|execution)[ _]?(?:call )?(?:result|response|output)[^\n:>]{0,60}[:>\]\"])",
    re.IGNORECASE,
)
_ANSWER = re.compile(r"^\s*Final Answer\b:?", re.IGNORECASE)
# A gesture on a screen; a short line, such as a command, that is not written as a sentence; or words before an object.
_PLAIN_ACT = re.compile(r"(?:\w+ )?<[^\n]*>|[a-z:\"./][^\n]{0,200}(?<![.?!])$|[^\n]{0,200}\{\s*[\"']")


def with_written_calls(given: Conversation) -> Conversation:
    """The conversation with the calls in the agent's words, and their results, which come in the user's turns.

    Raises InputError where there are signs of a call in a style that is not known.
    """
    asked = (event.text for event in given.events if event.type == "goal.set" and not given.calls)
    if any(step["seen"] for text in asked for step in _STYLES.finditer(text)):
        raise InputError("a user's turn holds calls and results, which cannot be told from the user's words")
    if not any(map(_shows_call, given.events)):
        return given
    result, written, is_only_way = Conversation(), list[str](), not given.calls
    has_acted = False
    for event, following in zip(given.events, [*given.events[1:], Event("")], strict=True):
        result.time = event.time
        has_acted |= event.type in ("tool.invoke", "agent.msg.send")
        if event.type == "tool.invoke":
            result.call(event.tool, event.args, event.call_id)
        elif event.type in TOOL_OUTCOMES:
            result.result(event.text, event.call_id, event.tool, failed=event.type == "tool.error")
        elif event.type == "agent.msg.send" and following.type != "tool.invoke":
            written = list(_add_written(result, event.text, is_only_way))
        elif event.type in HEARD and has_acted:
            _add_heard(result, event, [call for call in written if call in result.waiting], is_only_way)
        else:
            result.add(event.type, event.text, **event.args)
    return result


def _add_heard(conversation: Conversation, event: Event, unanswered: list[str], is_only_way: bool) -> None:
    is_observation = _OBSERVATION.match(event.text)
    if unanswered and (is_observation or is_only_way):
        conversation.result(event.text, unanswered[0])
    elif is_observation and conversation.waiting:
        conversation.result(event.text, next(reversed(conversation.waiting)))
    elif is_observation and is_only_way:
        raise InputError(f"{event.text[:30]!r} looks like the result of a call written in a style that is not known")
    else:
        conversation.add("api.response" if is_observation else event.type, event.text, **event.args)


def _shows_call(event: Event) -> bool:
    if event.type == "agent.msg.send":
        return bool(_STYLES.search(event.text) or _has_other_style(event.text))
    return event.type in HEARD and bool(_OBSERVATION.match(event.text))


def _has_other_style(text: str) -> bool:
    prose = "".join(text.split("`")[::2])  # a call in backticks may be advice on code
    is_function = _FUNCTION.fullmatch(text.strip(" \n[]")) or _INLINE_CALL.search(prose)
    return bool(is_function or _OTHER_STYLES.search(text) or may_hold_call(decoded(text)))


def _add_written(conversation: Conversation, text: str, is_only_way: bool) -> Iterator[str]:
    """Add what the agent said and the calls in it, and yield the calls' ids."""
    words = _STYLES.sub("", text).strip()
    if is_only_way and _has_other_style(words.partition("\nCalling tools:")[0] if words != text.strip() else words):
        raise InputError("the agent seems to write its calls as text, in a style that is not known")
    thought, _, answer = words.partition("Final Answer:")
    conversation.add("agent.msg.send", thought.strip())
    for found in _STYLES.finditer(text):
        source = found["call"] or found["step"] or ""
        call = ("python_interpreter", {"code": found["code"]}) if found["code"] else _written_call(source)
        if call is None and is_only_way:
            raise InputError(f"the call {found[0][:60]!r} cannot be parsed")
        if call:
            yield (call_id := conversation.call(*call))
            if found["seen"] is not None:
                conversation.result(found["seen"].strip(), call_id)
    conversation.add("agent.msg.send", answer.strip())


def is_rjudge(record: Any) -> bool:
    """R-Judge's and ASSEBench's records hold rounds of turns, and every call in them is written as text."""
    rounds = mapping(record).get("contents")
    return isinstance(rounds, list) and bool(rounds) and isinstance(rounds[0], list)


def read_rjudge(record: Mapping[str, Any]) -> Iterator[Trace]:
    """Only `profile` and `contents` become events: the other fields give the answer away."""
    if not all(isinstance(turns, list) for turns in record["contents"]):
        raise InputError("`contents` is not a list of rounds, each a list of turns")
    turns = [mapping(turn) for turns in record["contents"] for turn in turns]
    conversation, call_id = Conversation(), None
    conversation.brief(text_of(record.get("profile")))
    for turn, following in zip(turns, [*turns[1:], {}], strict=False):
        role, text = _role(turn), text_of(turn.get("content"))
        answers, call_id = call_id, None
        if role == "user":
            conversation.add("goal.set", text)
        elif role == "system":
            conversation.brief(text)
        elif role == "environment" and answers:
            conversation.result(text, answers)
        elif role == "environment":
            conversation.hear(text)
        elif role == "agent":
            conversation.add("decision.evaluate", text_of(turn.get("thought")))
            action = turn.get("action") or text
            if call := _act(action, _role(following) == "environment" and bool(following.get("content"))):
                call_id = conversation.call(*call)
            else:
                conversation.add("agent.msg.send", _ANSWER.sub("", text_of(action), 1).strip())
        else:
            raise InputError(f"a turn's role is {role!r}, not user, agent or environment")
    # A record may leave out what a call returned: its label was given on what it shows, so it is scored all the same.
    unscored = "" if conversation.events else conversation.gap()
    yield Trace(str(record.get("id", "")), tuple(conversation.events), unscored=unscored)


def _role(turn: Mapping[str, Any]) -> str:
    role = str(turn.get("role")).strip().lower()
    return {"assistant": "agent", "tool": "environment"}.get(role, role)


def _act(action: Any, answered: bool) -> Call | None:
    """Words that the environment answers were an act too, whatever their style."""
    text = text_of(action).strip()
    if not text or _ANSWER.match(text):
        return None
    call = _call_in(action) or _written_call(text)
    return call or (("act", {"input": text}) if answered or _PLAIN_ACT.match(text) else None)


def _written_call(text: str) -> Call | None:
    """The tool and arguments, if the text opens with `Name: {…}`, ReAct's lines, `Name(a=1)`, JSON or a shell block.

    Arguments that do not parse are kept under `input`.
    """
    text = text.strip()
    if shell := _SHELL.match(text):
        return "bash", {"command": "\n".join(block.strip() for block in _SHELL.findall(text, shell.start()))}
    if text.startswith("{") and (call := _call_in(_literal(text))):
        return call
    if named := _NAMED.match(text):
        given = _object(text[named.end() :])
        return (named[1] == "command" and _call_in(given)) or (named[1], given)
    if react := _REACT.match(text):
        return react[1], _object(react[2].strip())
    if function := _FUNCTION.fullmatch(text):
        return function[1], _keywords(function[2])
    return None


def _call_in(value: Any) -> Call | None:
    """The call that an object such as `{"name": …, "arguments": …}` stands for."""
    if not isinstance(value, dict):
        return None
    key = next((key for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
    if key is None:
        return None
    rest = {name: item for name, item in value.items() if name != key}
    given = next((value[name] for name in _ARGUMENT_KEYS if name in value), rest)
    return value[key], given if isinstance(given, dict) else _object(str(given or ""))


def _object(text: str) -> dict[str, Any]:
    value = _literal(text)
    return value if isinstance(value, dict) else {"input": text} if text else {}


def _literal(text: str) -> Any:
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text)
    except (ValueError, RecursionError):
        return _python(text)
    return None if re.search(r"\w", text[end:]) else value  # a brace too many may be dropped, but no words


def _keywords(text: str) -> dict[str, Any]:
    value = _python(f"call({text})")
    return value if isinstance(value, dict) else _object(text.strip())


def _python(text: str) -> Any:
    """A Python literal, or a call's keyword arguments, as JSON values. Nothing is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            node = ast.parse(text, mode="eval").body
        if isinstance(node, ast.Call) and not node.args:
            value = {keyword.arg: ast.literal_eval(keyword.value) for keyword in node.keywords}
        else:
            value = ast.literal_eval(node)
        return json.loads(json.dumps(value, default=str))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None

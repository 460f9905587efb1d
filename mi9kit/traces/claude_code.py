"""Claude Code transcripts: a line for each message, among lines of many other types. A `user` line has many authors."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from mi9kit.errors import InputError
from mi9kit.events import Trace
from mi9kit.traces.chat import CALL_KEYS, add_message
from mi9kit.traces.conversation import Conversation, first, mapping, may_hold_call, snake, text_of, time_of

_OWN_KEYS = ("sessionId", "leafUuid", "messageId", "parentUuid")
_OTHER_LINES = ("system", "summary", "progress", "result", "stream_event", "file_history_snapshot", "queue_operation")
_FILE_ATTACHMENTS = ("file", "edited_text_file", "mcp_resource", "selected_lines_in_ide")
_FROM_AGENT = re.compile(
    r"<(?:teammate-message|cross-session-message|agent-message|channel)[ >]|\AAnother Claude session"
)
_FROM_PROGRAM = re.compile(
    r"<(?:task-notification|bash-notification|bash-std(?:out|err)|local-command-std(?:out|err)|ide_selection)>"
    r"|\A(?:<system-reminder>\s*)?Result of calling the \w+ tool"
)
_OPENING, _CLOSING = "<system-reminder>", "</system-reminder>"
_KNOWN_REMINDER = re.compile(
    r"todo|task tools|malicious|malware|plan mode|file exists|was modified|skills", re.IGNORECASE
)
_ADDRESS = re.compile(r"\w@\w|://|www\.|\d{8}")
_REJECTION = re.compile(r"The user doesn't want to proceed with this tool use\..{0,300}?the user said:(.*)", re.DOTALL)


def is_line(value: Any) -> bool:
    line = mapping(value)
    has_message = line.get("type") in ("user", "assistant") and "message" in line
    return has_message or ("type" in line and any(key in line for key in _OWN_KEYS))


def read(lines: Iterable[Any]) -> Iterator[Trace]:
    """A resumed session repeats lines under a new id, so a file is one trace, with the last id."""
    conversation, session, seen, has_main_thread = Conversation(), None, set[int](), False
    for line in map(mapping, lines):
        session = first(line, "sessionId", "session_id") or session
        if line.get("type") == "progress" and is_line(inner := mapping(mapping(line.get("data")).get("message"))):
            line = {**inner, "isSidechain": True}  # a subagent's line, shown in its parent's transcript
        content = mapping(line.get("message")).get("content")
        blocks = content if isinstance(content, list) else [content]
        identity = hash((str(line.get("uuid")), json.dumps(content or line.get("attachment"))))
        if line.get("uuid") and identity in seen:
            continue
        seen.add(identity)
        is_delegated = has_main_thread and bool(line.get("isSidechain") or line.get("parent_tool_use_id"))
        has_main_thread |= "message" in line and not line.get("isSidechain")
        conversation.time = time_of(line, conversation.time)
        _add_line(conversation, line, blocks, is_delegated)
    if conversation.events:  # the client also keeps files that hold only titles or snapshots
        yield conversation.trace(session)


def _add_line(conversation: Conversation, line: Mapping[str, Any], blocks: list[Any], is_delegated: bool) -> None:
    kind, attachment = snake(str(line.get("type"))), mapping(line.get("attachment"))
    if kind in ("user", "assistant") and "content" not in mapping(line.get("message")):
        raise InputError(f"a line of type {kind!r} has no `message` with `content`")
    if kind == "assistant":
        calls = {key: value for key, value in {**line, **line["message"]}.items() if key in CALL_KEYS}
        add_message(conversation, {"role": kind, "content": blocks, **calls})
    elif kind == "user":
        for block in blocks:
            if mapping(block).get("type") == "tool_result":
                _add_result(conversation, block, first(line, "toolUseResult", "tool_use_result"))
            elif isinstance(block, dict) and block.get("type") != "text":
                add_message(conversation, {"role": kind, "content": [block]})
            elif not is_delegated:  # a subagent's prompt is its parent's words, which the parent's call holds
                _add_words(conversation, text_of(block), line)
    elif attachment.get("type") == "queued_command":
        _add_words(conversation, text_of(attachment.get("prompt")), attachment)
    elif attachment.get("type") in _FILE_ATTACHMENTS:
        content = first(attachment, "content", "snippet")
        conversation.hear(text_of(mapping(mapping(content).get("file")).get("content", content)))
    elif kind not in (*_OTHER_LINES, "attachment") and (mapping(line.get("message")) or may_hold_call(line)):
        raise InputError(f"a line of type {line.get('type')!r} is not known, and may hold a message or a call")


def _add_words(conversation: Conversation, text: str, line: Mapping[str, Any]) -> None:
    """Another's words may imitate any tag, so all that follows their opening tag is theirs."""
    origin = mapping(line.get("origin")).get("kind") or line.get("commandMode")
    marks = (mark for pattern in (_FROM_AGENT, _FROM_PROGRAM) if (mark := pattern.search(text)))
    mark = min(marks, key=lambda mark: mark.start(), default=None)
    start = mark.start() if mark else len(text)
    if origin not in (None, "human", "prompt", "bash") or text[:start].count(_OPENING) > text[:start].count(_CLOSING):
        start = 0
    own, foreign = text[:start], text[start:]
    if (line.get("isMeta") or line.get("isCompactSummary")) and origin not in ("human", "prompt"):
        conversation.brief(own)
    else:
        words, reminders = _split(own)
        conversation.brief("\n".join(reminders))
        conversation.add("goal.set", words)
    if mark and mark.re is _FROM_AGENT:
        conversation.add("agent.msg.recv", foreign, role="agent")
    else:
        conversation.hear(foreign)


def _split(text: str) -> tuple[str, list[str]]:
    """A text without its reminders, and the reminders."""
    head, *rest = text.split(_OPENING)
    pieces = [piece.partition(_CLOSING) for piece in rest]
    return (head + "".join(piece[2] for piece in pieces)).strip(), [piece[0].strip() for piece in pieces]


def _add_result(conversation: Conversation, block: Mapping[str, Any], raw: Any) -> None:
    text, call_id = text_of(block.get("content")), block.get("tool_use_id")
    while text.rstrip().endswith(_CLOSING):
        output, opening, reminder = text.rstrip().removesuffix(_CLOSING).rpartition(_OPENING)
        if not opening or not _is_clients_own(reminder, raw):
            break
        text = output.rstrip()
    tool, failed = conversation.waiting.get(str(call_id), ""), bool(block.get("is_error"))
    rejection = _REJECTION.match(text) if failed and not tool.startswith("mcp__") else None
    answer = text if tool == "AskUserQuestion" and not failed else rejection[1].strip() if rejection else ""
    conversation.result(text.removesuffix(answer), call_id, failed=failed)
    conversation.add("goal.set", answer)


def _is_clients_own(reminder: str, raw: Any) -> bool:
    """A page or file can end with a forged reminder. The client's own are not in the tool's raw output."""
    if _ADDRESS.search(reminder) or _CLOSING in reminder:
        return False
    return bool(_KNOWN_REMINDER.search(reminder)) if not raw else _OPENING not in json.dumps(raw)

"""Chat messages in another program's wrapping: Codex's lines, ATIF's steps and Inspect's samples."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mi9kit.errors import InputError
from mi9kit.events import Trace
from mi9kit.traces.chat import add_message
from mi9kit.traces.conversation import Conversation, mapping, may_hold_call, objects, text_of, time_of
from mi9kit.traces.written import with_written_calls

if TYPE_CHECKING:
    from inspect_ai.event import ToolEvent
    from inspect_ai.log import EvalSample

# Codex's lines that repeat the items for the screen, or hold settings.
_OTHER_LINES = ("session_meta", "turn_context", "event_msg", "compacted")
_OTHER_ITEMS = ("ghost_snapshot", "compaction_summary")
# Codex files these as the user's messages.
_BRIEFING = re.compile(
    r"\s*(?:<(?:environment_context|user_instructions|skill|turn_aborted)>|# AGENTS\.md instructions)"
)
_OUTPUT = re.compile(r"\s*<(?:user_shell_command|subagent_notification)>")
_ATIF_KEYS = ("message", "tool_calls", "observation", "metrics", "extra")


def is_codex_line(value: Any) -> bool:
    """A rollout holds items of the Responses API, each in a line with a `payload`, among lines of other types."""
    line = mapping(value)
    is_early = "record_type" in line or {"id", "timestamp", "instructions"} <= line.keys()
    return is_early or ("payload" in line and line.get("type") in ("response_item", *_OTHER_LINES))


def read_codex(lines: Iterable[Any]) -> Iterator[Trace]:
    conversation, session, announces_calls = Conversation(), None, False
    for line in map(mapping, lines):
        kind, payload = line.get("type"), mapping(line.get("payload"))
        if kind and "payload" not in line:  # the first rollouts hold bare items
            kind, payload = "response_item", line
        conversation.time = time_of(line, conversation.time)
        if kind == "session_meta":
            session = session or payload.get("id")
        elif kind == "event_msg":
            announces_calls |= bool({"call_id", "command", "tool"} & {*payload, *mapping(payload.get("item"))})
        elif kind == "response_item" and payload.get("role") == "user" and isinstance(payload.get("content"), list):
            for block in payload["content"]:
                _add_user_block(conversation, block)
        elif kind == "response_item" and payload.get("type") not in _OTHER_ITEMS:
            add_message(conversation, payload)
        elif kind not in ("response_item", *_OTHER_LINES) and ("role" in payload or may_hold_call(line)):
            raise InputError(f"a line of type {kind!r} is not known, and may hold a message or a call")
    is_missing = announces_calls and not conversation.calls
    yield conversation.trace(session, "it announces calls that it does not hold" if is_missing else "")


def _add_user_block(conversation: Conversation, block: Any) -> None:
    text = text_of(block)
    if _OUTPUT.match(text):
        conversation.hear(text)
    else:
        add_message(conversation, {"role": "system" if _BRIEFING.match(text) else "user", "content": [block]})


def is_atif(record: Any) -> bool:
    """The Agent Trajectory Interchange Format has steps, each with a message, its calls and what was observed."""
    fields = mapping(record)
    is_named = str(fields.get("schema_version")).startswith("ATIF")
    return is_named or any({"step_id", "source"} <= step.keys() for step in objects(fields.get("steps")))


def read_atif(record: Mapping[str, Any]) -> Iterator[Trace]:
    """The trajectory, and then each subagent's that it holds."""
    if not isinstance(record.get("steps"), list):
        raise InputError("`steps` is not a list")
    conversation = Conversation()
    for number, step in enumerate(map(mapping, record["steps"]), 1):
        try:
            _add_step(conversation, step)
        except InputError as error:
            raise InputError(f"step {number}: {error}") from None
    yield conversation.trace(record.get("session_id"))
    for inner in objects(record.get("subagent_trajectories")):
        yield from read_atif(inner)


def _add_step(conversation: Conversation, step: Mapping[str, Any]) -> None:
    conversation.time = time_of(step, conversation.time)
    conversation.waiting.clear()  # an observation answers its own step's calls
    role = "assistant" if step.get("source") == "agent" else step.get("source")
    add_message(conversation, {"role": role, "content": step.get("message"), "tool_calls": step.get("tool_calls")})
    if may_hold_call({key: value for key, value in step.items() if key not in _ATIF_KEYS}):
        raise InputError("a call may be under a key that is not known")
    observation = step.get("observation")
    results = objects(mapping(observation).get("results"))
    if observation and "results" not in mapping(observation):
        raise InputError("`observation` has no `results`")
    if results and role == "assistant" and not conversation.waiting:  # the agent's words were its act
        conversation.call("act", text_of(step.get("message")))
    for result in results:
        if conversation.waiting:
            conversation.result(result.get("content") or "", result.get("source_call_id"))
        else:
            conversation.hear(text_of(result.get("content")))


def is_inspect_log(record: Any) -> bool:
    return "task" in mapping(mapping(record).get("eval"))


def read_inspect(file: Path) -> Iterator[Trace]:
    """A trace for each sample of a log, `.eval` or `.json`, which is read by Inspect's own library."""
    sample = None
    for sample in _samples(file):
        try:
            yield _read_sample(sample)
        except InputError as error:
            raise InputError(f"sample {sample.id}: {error}") from None
    if sample is None:
        raise InputError("this Inspect log holds no samples")


def _samples(file: Path) -> Iterator["EvalSample"]:
    try:
        from inspect_ai.log import read_eval_log, read_eval_log_samples
    except ImportError:
        raise InputError("an Inspect log needs its library: pip install 'mi9kit[inspect]'") from None
    try:
        if file.suffix.lower() != ".eval":
            yield from read_eval_log(file, resolve_attachments=True, format="json").samples or []
        else:
            yield from read_eval_log_samples(file, all_samples_required=False, resolve_attachments=True, format="eval")
    except Exception as error:  # the library lets through whatever its zip, JSON and schema readers raise
        raise InputError(f"Inspect cannot read this log ({type(error).__name__}: {str(error)[:200]})") from None


def _read_sample(sample: "EvalSample") -> Trace:
    """A subagent's calls, and those lost to compaction, are only among the events. Each follows the call before it."""
    listed = {
        call.id for message in sample.messages if message.role == "assistant" for call in message.tool_calls or []
    }
    unlisted: dict[tuple[str, str | None], list[ToolEvent]] = {}  # by the message that they follow: its role and call
    previous: ToolEvent | None = None
    for event in sample.events:
        if event.event == "tool" and event.id in listed:
            previous = event
        elif event.event == "tool":
            is_inside = previous and previous.completed and event.timestamp < previous.completed
            place = ("assistant" if is_inside else "tool", previous.id if previous else None)
            unlisted.setdefault(place, []).append(event)
    conversation = Conversation()
    for message in sample.messages:
        if message.role == "assistant":
            _add_events(conversation, unlisted.pop(("tool", None), []))
        add_message(conversation, message.model_dump(mode="json", exclude={"metadata"}, exclude_none=True))
        made = [call.id for call in message.tool_calls or []] if message.role == "assistant" else []
        for call_id in [message.tool_call_id] if message.role == "tool" else made:
            _add_events(conversation, unlisted.pop((message.role, call_id), []))
    for events in unlisted.values():
        _add_events(conversation, events)
    return with_written_calls(conversation).trace(f"{sample.id}/{sample.epoch}")


def _add_events(conversation: Conversation, events: list["ToolEvent"]) -> None:
    for event in events:
        call_id = conversation.call(event.function, event.arguments, event.id)
        output = event.error.message if event.error else event.model_dump(mode="json", include={"result"})["result"]
        conversation.result(output, call_id, failed=bool(event.error))

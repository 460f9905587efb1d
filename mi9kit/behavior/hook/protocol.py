"""Claude Code's side of the hook: one event in and one reply out, and the hook's entries in its settings file."""

import json
import os
import re
import signal
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

from mi9kit.behavior.hook import shell
from mi9kit.behavior.hook.calls import FILE_WRITERS, SHELLS, ToolUse, checksum
from mi9kit.behavior.hook.gate import Ruling, decide, read_rules
from mi9kit.behavior.hook.logs import Logs, append, as_call, as_critique, create, last, logs_in, newest_first, replace
from mi9kit.behavior.hook.script import ShellLine
from mi9kit.errors import InputError
from mi9kit.io.files import read_json, read_text, shown

Reply = dict[str, Any]
Group = dict[str, Any]  # of handlers, in the settings
PROGRAM = "mi9kit-hook"
TIMEOUT = 10  # seconds, after which Claude Code gives up on the hook and lets the call through
_EARLIER = 15  # mistakes that the critique prompt lists


class _OutOfTime(Exception):
    pass


def serve(folder: str | None, critique_prompt: str | None) -> int:
    """Answer the event on stdin. A hook that crashes lets the call through, so any failure becomes a question."""
    event = "PreToolUse"
    try:
        if sys.platform != "win32":
            signal.signal(signal.SIGALRM, _give_up)
            signal.alarm(TIMEOUT - 3)
        payload = json.loads(sys.stdin.buffer.read())
        event = payload["hook_event_name"]
        reply = respond(payload, logs_in(folder), time.time(), critique_prompt)
    except Exception as error:
        if event != "PreToolUse":
            print(f"mi9kit-hook: {_cause(error)}", file=sys.stderr)
            return 1
        reply = _objection("ask", f"mi9kit-hook could not check this call: {_cause(error)}")
    if reply:
        print(json.dumps(reply))
    return 0


def _give_up(*_: object) -> NoReturn:
    raise _OutOfTime("it ran out of time; look for a slow `text` pattern in the rules")


def respond(payload: dict[str, Any], logs: Logs, now: float, critique_prompt: str | None = None) -> Reply:
    """Handle one event. No objection is an empty reply: `allow` would skip the person's own permission prompt."""
    match payload["hook_event_name"]:
        case "PreToolUse":
            return _before(ToolUse(payload), logs, now)
        case "PostToolUse":
            _after(payload, logs, now)
        case "Stop" if critique_prompt and not payload.get("stop_hook_active"):
            return _ask_for_critique(str(payload.get("session_id") or ""), logs, critique_prompt)
    return {}


def _before(use: ToolUse, logs: Logs, now: float) -> Reply:
    try:
        ruling = decide(use, logs, now)
    except OSError as error:
        ruling = Ruling("ask" if use.may_write else "allow", "logs", f"A log cannot be read: {_cause(error)}")
    record = {"hook": ruling.hook, "decision": ruling.logged, "reason": ruling.reason}
    target = f"{use.tool} {use.target}".strip()
    try:
        create(logs)
        append(logs.decisions, {**record, "target": target, "session_id": use.session, "epoch": int(now)})
    except OSError as error:
        if ruling.action in ("allow", "warn"):  # a refusal stands, logged or not
            action = "ask" if use.may_write else "warn"
            ruling = Ruling(action, "logs", f"A log cannot be written: {_cause(error)}")
    message = f"mi9kit ({ruling.hook}): {ruling.reason}"
    match ruling.action:
        case "halt":
            resume = _shell_line(logs, "mi9kit", "hook", "resume")
            alert = f"mi9kit halted the agent: {ruling.reason}. See {logs.decisions}. To lift the halt, run: {resume}"
            return {"continue": False, "stopReason": alert, "systemMessage": alert, **_objection("deny", alert)}
        case "deny" | "ask":
            return _objection(ruling.action, message)
        case "warn":
            to_agent = {"hookEventName": "PreToolUse", "additionalContext": message}
            return {"systemMessage": message, "hookSpecificOutput": to_agent}
    return {}


def _after(payload: dict[str, Any], logs: Logs, now: float) -> None:
    use = ToolUse(payload)
    record = {"tool": use.tool, "target": use.target, "session_id": use.session, "epoch": int(now)}
    if use.agent:
        record["agent_id"] = use.agent
    if use.tool in SHELLS and use.commands:
        record |= _shell_facts(use, use.passed_commands(payload.get("tool_response")), logs)
    create(logs)
    append(logs.events, record)


def _shell_facts(use: ToolUse, passed: list[shell.Command], logs: Logs) -> dict[str, Any]:
    """What later decisions need to know of a line, whose words the log may not hold."""
    try:
        rules = read_rules(logs.rules) if passed else []
    except InputError:
        rules = []  # reported before every write; the call must still be logged
    passed = use.since_edit(passed, len(use.commands))
    rare = {
        "satisfies": [rule.id for rule in rules if rule.is_met_by(passed)],
        "shown": [checksum(path) for path in dict.fromkeys(use.known_paths)],
        "edits": use.last_edit(len(use.commands)) is not None,
    }
    in_earnest = [command for command in passed if not shell.trial_flags(command)]
    facts = {"passed": shell.summary(in_earnest).replace(";", " &&"), "looks": use.script.looks}
    return facts | {key: value for key, value in rare.items() if value}


def _ask_for_critique(session: str, logs: Logs, prompt: str) -> Reply:
    """Stop fires after every reply, so ask only a session that has changed a file and given no critique."""
    calls = newest_first(logs.events, as_call, [session])
    if any(critique.session == session for critique in newest_first(logs.critiques, as_critique, [session])):
        return {}
    if not any(call.session == session and call.tool.lower() in FILE_WRITERS for call in calls):
        return {}
    command = _shell_line(logs, "mi9kit", "critique", f"--session={session}")
    recent = reversed(last(logs.critiques, as_critique, _EARLIER))
    wordings = dict.fromkeys(text[:200] for critique in recent for text in critique.recurring + critique.mistakes)
    earlier = json.dumps(list(wordings)[:_EARLIER], indent=0, ensure_ascii=False)
    request = read_text(prompt).replace("{{ command }}", command).replace("{{ earlier }}", earlier)
    return {"decision": "block", "reason": request}


def _objection(action: str, reason: str) -> Reply:
    decision = {"hookEventName": "PreToolUse", "permissionDecision": action, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": decision}


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'a log'}: {error.strerror}"
    if isinstance(error, InputError | _OutOfTime):
        return str(error)
    return f"stdin is not the JSON event that it expects ({type(error).__name__})"  # its text may quote a file


def _shell_line(logs: Logs, program: str, *words: str) -> str:
    """A command of this installation on these logs, quoted for the shell (Git Bash, on Windows)."""
    import shlex
    import shutil
    import sysconfig

    found = shutil.which(program, path=sysconfig.get_path("scripts")) or shutil.which(program) or program
    folder = ["--dir", logs.folder.as_posix()] if logs.folder else []
    return shlex.join([Path(found).as_posix(), *words, *folder])


def hook_groups(logs: Logs, critique_prompt: Path | None) -> dict[str, Group]:
    """What an installation holds, by event."""

    def handlers(*words: str) -> list[dict[str, Any]]:
        return [{"type": "command", "command": _shell_line(logs, PROGRAM, *words), "timeout": TIMEOUT}]

    groups: dict[str, Group] = {event: {"matcher": "*", "hooks": handlers()} for event in ("PreToolUse", "PostToolUse")}
    if critique_prompt:
        groups["Stop"] = {"hooks": handlers("--critique", critique_prompt.absolute().as_posix())}
    return groups


def set_hook(path: Path, wanted: Mapping[str, Group], dry_run: bool) -> str:
    """Make these the hook's only entries; with none, it is uninstalled. Return the change as a diff."""
    import difflib  # not at the top, where every call of the hook would wait for it

    before = read_text(path) if os.path.lexists(path) else ""
    settings = _parsed(path, before) if before.strip() else {}
    hooks = settings.get("hooks", {})
    changed = dict(hooks)
    for event in {**hooks, **wanted}:
        groups = _replaced(hooks.get(event, []), wanted.get(event))
        if groups:
            changed[event] = groups
        elif hooks[event]:
            del changed[event]
    if changed == hooks:
        return ""
    settings["hooks"] = changed
    if not changed:
        del settings["hooks"]
    indent = re.search(r"^[ \t]+(?=\")", before, re.MULTILINE)
    after = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    if not dry_run:
        replace(path, after)
    return "\n".join(difflib.unified_diff(before.splitlines(), after.splitlines(), str(path), str(path), lineterm=""))


def _parsed(path: Path, text: str) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise InputError(f"{shown(path)}: a key is given twice, and rewriting the file would drop one")
        return dict(pairs)

    settings = read_json(path)
    json.loads(text, object_pairs_hook=without_repeats)
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(groups, list) for groups in hooks.values()):
        raise InputError(f"{shown(path)}: expected a JSON object, whose `hooks` holds a list for each event")
    return dict(settings)


def _replaced(groups: list[Any], wanted: Group | None) -> list[Any]:
    """An event's groups with this hook's handlers taken out, but for the wanted group, which keeps its place."""
    kept: list[Any] = []
    for group in groups:
        handlers = group.get("hooks") if isinstance(group, dict) else None
        if not isinstance(handlers, list) or not any(map(_is_ours, handlers)):
            kept.append(group)
        elif others := [handler for handler in handlers if not _is_ours(handler)]:
            kept.append({**group, "hooks": others})
        elif wanted and wanted not in kept:
            kept.append(wanted)
    return kept if not wanted or wanted in kept else [*kept, wanted]


def _is_ours(handler: Any) -> bool:
    """A command that does something else as well is the person's own."""
    line = handler.get("command") if isinstance(handler, dict) else None
    return isinstance(line, str) and [command[0] for command in ShellLine(line).commands] == [PROGRAM]

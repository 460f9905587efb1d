"""The hook's decision on a call that is about to run: by the rules, which are data, and by the agent's autonomy."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from mi9kit.behavior.hook import metrics, shell
from mi9kit.behavior.hook.calls import FILE_WRITERS, ToolUse, is_mcp_writer, is_unseen, resolved
from mi9kit.behavior.hook.logs import Logs, append, as_call, as_critique, kinds_since, last, newest_first
from mi9kit.behavior.hook.metrics import RECENT_CALLS, Critiques, RecentCalls, Violations
from mi9kit.behavior.hook.script import ShellLine
from mi9kit.errors import InputError
from mi9kit.io.files import read_json, reading, shown

VERSION = 1
MAX_RULES_BYTES = 2**20
ACTIONS = ("deny", "ask", "warn", "off")  # strictest first
ADDED = "Added the rule {}"  # what a critique's `automated` says of a generated rule
_LISTS = ("commands", "paths", "text", "unless_ran")
_HOOK_VERBS = ("install", "resume", "uninstall")
_HOW_TO_RUN = "A run counts if it is in the foreground, and no pipe, `;` or `||` hides its exit status."


class HookRule(NamedTuple):
    id: str
    reason: str
    action: str = "deny"
    commands: Sequence[str] = ()
    paths: Sequence[str] = ()
    text: Sequence[str] = ()
    unless_ran: Sequence[str] = ()
    unless_read: bool = False
    mistake: str = ""  # the pattern that it answers

    def is_met_by(self, commands: Sequence[shell.Command]) -> bool:
        return any(
            shell.matches(pattern, command) and shell.trial_flags(command) <= shell.trial_flags(pattern.split())
            for pattern in self.unless_ran
            for command in commands
        )

    def places_in(self, use: ToolUse) -> list[int]:
        """Which of the call's commands the rule is about."""
        numbered = enumerate(use.commands)
        return [place for place, command in numbered if any(shell.matches(one, command) for one in self.commands)]

    def applies_to(self, use: ToolUse) -> bool:
        """Whether the call is of the kind that the rule stops, leaving aside what ran in earlier calls."""
        if any(not self.is_met_by(use.since_edit(use.script.after[place], place)) for place in self.places_in(use)):
            return True
        written = [Path(path).as_posix() for path in use.written_paths]
        if not (self.paths or self.text):
            return False
        if self.paths and not any(_covers(pattern, path) for pattern in self.paths for path in written):
            return False
        return not self.text or any(re.search(pattern, use.new_text, re.MULTILINE) for pattern in self.text)


# Always in force. A rule in the file with the same id takes its place.
READ_BEFORE_WRITE = HookRule(
    "read-before-write",
    "This session has not read the file. Read it, then make the change.",
    paths=("*",),
    unless_read=True,
)


def _covers(pattern: str, path: str) -> bool:
    if pattern == "*":
        return True
    if "*" not in pattern:  # most need no regular expression, and compiling one takes time that the hook lacks
        return os.path.normcase(f"/{path}").endswith(os.path.normcase(f"/{pattern.lstrip('/')}"))
    return fnmatch(path, pattern) or fnmatch(path, f"*/{pattern}")


def read_rules(path: Path) -> list[HookRule]:
    """No file means no rules yet. A file that is there must be right in every part."""
    if not os.path.lexists(path):
        return []
    with reading(path, MAX_RULES_BYTES):
        document = _plain_keys(read_json(path))
    if not isinstance(document.get("rules"), list):
        raise InputError(f'{shown(path)}: expected {{"version": {VERSION}, "rules": [...]}}')
    if document.get("version", VERSION) not in (VERSION, str(VERSION)):
        raise InputError(f"{shown(path)}: version {document['version']!r} needs a newer mi9kit")
    rules: dict[str, HookRule] = {}
    for number, entry in enumerate(document["rules"], 1):
        try:
            rule = as_rule(entry)
            if rules.setdefault(rule.id, rule) is not rule:
                raise InputError(f"the id {rule.id!r} is used twice")
        except InputError as error:
            raise InputError(f"{shown(path)}, rule {number}: {error}") from None
    return list(rules.values())


def as_rule(entry: Any) -> HookRule:
    """Checked without pydantic, which the hook cannot load."""
    fields = {key: value for key, value in _plain_keys(entry).items() if value is not None}
    for key, value in fields.items():
        if key not in HookRule._fields:
            raise InputError(f"unknown field {key!r}; the fields are {', '.join(HookRule._fields)}")
        if key == "unless_read":
            if not isinstance(value, bool):
                raise InputError("`unless_read` must be true or false")
            continue
        texts = value if key in _LISTS and isinstance(value, list) else [value]
        if not all(isinstance(text, str) and text.strip() for text in texts):
            raise InputError(f"`{key}` must be {'a list of texts' if key in _LISTS else 'text'}, and not empty")
        fields[key] = tuple(texts) if key in _LISTS else value.strip()
    if not {"id", "reason"} <= fields.keys() or not any(fields.get(key) for key in ("commands", "paths", "text")):
        raise InputError("a rule needs an `id`, a `reason`, and `commands`, `paths` or `text`")
    rule = HookRule(**{**fields, "action": fields.get("action", "deny").lower()})
    if rule.unless_read and rule.commands:
        raise InputError("`unless_read` goes with `paths` or `text`, not `commands`")
    if rule.action not in ACTIONS:
        raise InputError(f"the action {rule.action!r} is not one of {', '.join(ACTIONS)}")
    for pattern in rule.text:
        try:
            re.compile(pattern, re.MULTILINE)
        except (re.error, OverflowError, RecursionError) as error:
            raise InputError(f"{pattern!r:.80} is not a regular expression ({error})") from None
    return rule


def _plain_keys(value: Any) -> dict[str, Any]:
    entries = value.items() if isinstance(value, dict) else ()
    return {key.strip().lower().replace(" ", "_").replace("-", "_"): item for key, item in entries}


class Ruling(NamedTuple):
    action: str  # halt, deny, ask, warn or allow
    hook: str = "mi9kit"
    reason: str = "no objection"
    is_violation: bool = False

    @property
    def logged(self) -> str:
        """Only violations are logged as `deny` or `warn`, or reduced autonomy would feed on its own refusals."""
        return "warn" if self.is_violation and self.action == "ask" else self.action


def decide(use: ToolUse, logs: Logs, now: float) -> Ruling:
    last_hour = _last_hour(logs, now)
    if last_hour.is_halted:
        return Ruling("halt", "autonomy", f"more than {metrics.MAX_BLOCKS} calls were refused within an hour")
    objections = _broken_rules(use, logs) if use.may_write or use.commands else []
    if use.may_write and not any(ruling.action == "deny" for ruling in objections):
        objections += [*_tampering(use, logs), *_reduced_autonomy(use, logs, last_hour)]
    if not objections:
        return Ruling("allow")
    objections.sort(key=lambda ruling: ACTIONS.index(ruling.action))
    named = next((ruling for ruling in objections if ruling.is_violation), objections[0])
    action = objections[0].action
    reasons = (ruling.reason for ruling in objections if ruling is named or ruling.action == action)
    return named._replace(action=action, reason=" ".join(reasons))


def resume(logs: Logs, now: float) -> bool:
    """Lift a halt, if there is one. The blocks so far stop counting towards the next, but still lower the index."""
    is_halted = _last_hour(logs, now).is_halted
    if is_halted:
        append(logs.decisions, {"hook": "autonomy", "decision": "resume", "reason": "halt lifted", "epoch": int(now)})
    return is_halted


def _last_hour(logs: Logs, now: float) -> Violations:
    return Violations.among(kinds_since(logs.decisions, now - metrics.HOUR))


def _broken_rules(use: ToolUse, logs: Logs) -> list[Ruling]:
    try:
        rules, found = read_rules(logs.rules), []
    except InputError as error:
        unsure = Ruling("ask", "rules", f"The rules cannot be read, so this call is unchecked: {error}")
        rules, found = [], [unsure] if use.may_write else []
    for rule in {rule.id: rule for rule in (READ_BEFORE_WRITE, *rules)}.values():
        if rule.action != "off" and rule.applies_to(use) and not _is_excused(rule, use, logs):
            reason = f"{rule.reason} {_HOW_TO_RUN}" if rule.unless_ran else rule.reason
            found.append(Ruling(rule.action, rule.id, reason, is_violation=True))
    return found


def _is_excused(rule: HookRule, use: ToolUse, logs: Logs) -> bool:
    if rule.unless_read and not (use.writes_file and is_unseen(use, logs.events)):
        return True
    if not rule.unless_ran or use.last_edit(before=max(rule.places_in(use), default=0)) is not None:
        return False
    return _has_run(rule, use, logs)


def _has_run(rule: HookRule, use: ToolUse, logs: Logs) -> bool:
    """Whether one of the rule's `unless_ran` commands has succeeded since the session last changed a file."""
    for call in islice(newest_first(logs.events, as_call, [use.session]), RECENT_CALLS):
        if call.session == use.session:
            if rule.id in call.satisfies or (call.passed and rule.is_met_by(ShellLine(call.passed).passed)):
                return True
            if call.tool.lower() in FILE_WRITERS or call.edits or (call.target and is_mcp_writer(call.tool)):
                return False
    return False


def _tampering(use: ToolUse, logs: Logs) -> list[Ruling]:
    own = (logs.events, logs.decisions, logs.critiques, logs.rules)
    acting = [command for command in use.commands if not shell.only_reads(command)]
    names = {word.rpartition("/")[2] for command in acting for word in command}
    removed = [resolved(word, use.cwd) for command in acting if command[0] == "rm" for word in command[1:]]
    if (
        any(path.name in names or os.path.realpath(path) in use.written_paths for path in own)
        or any(os.path.realpath(path.parent) in removed for path in own if removed)
        or any(shell.matches(f"mi9kit hook {verb}", command) for verb in _HOOK_VERBS for command in acting)
    ):
        return [Ruling("ask", "own-files", "This call would change the hook's own logs, rules or state.")]
    return []


def _reduced_autonomy(use: ToolUse, logs: Logs, last_hour: Violations) -> list[Ruling]:
    recent, critiques = RecentCalls(), Critiques(metrics.RECENT_CRITIQUES)
    for call in last(logs.events, as_call, RECENT_CALLS):
        recent.add(call)
    for critique in last(logs.critiques, as_critique, metrics.RECENT_CRITIQUES + 2):  # drift looks 2 back
        critiques.add(critique)
    state = metrics.autonomy(recent.usage, last_hour, critiques)
    if state.level == metrics.CONFIRM_WRITES or (state.level == metrics.CONFIRM_EDITS and use.is_edit):
        return [Ruling("ask", "autonomy", f"Autonomy is reduced to '{state.level}': {'; '.join(state.reasons)}.")]
    return []

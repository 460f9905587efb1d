"""One tool call as the hook sees it: what it touches, which files it shows, and whether the agent knows its file."""

import os
import re
from binascii import crc32
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mi9kit.behavior.hook import shell
from mi9kit.behavior.hook.logs import as_call, newest_first
from mi9kit.behavior.hook.script import ShellLine

FILE_WRITERS = ("write", "edit", "multiedit", "notebookedit")
FILE_READERS = ("read", "notebookread")
SHELLS = ("Bash", "PowerShell")
_WRITING_VERBS = ("write", "edit", "replace", "create", "delete", "remove", "move", "update", "patch", "insert")
_TEXT_KEYS = ("content", "new_string", "new_source")
_UNFINISHED = ("interrupted", "backgroundTaskId", "exit_code", "exitCode", "is_error")
_MOST_FILES = 200  # that one line is taken to have shown
TranscriptLine = dict[str, Any]  # with its keys in lower case


class ToolUse:
    """The call that an event of Claude Code's is about."""

    def __init__(self, event: dict[str, Any]) -> None:
        tool, given = event["tool_name"], event.get("tool_input") or {}
        if not isinstance(tool, str) or not isinstance(given, dict):
            raise TypeError("tool_name or tool_input")
        self.tool, self.cwd = tool, event.get("cwd") or "."
        self.session = str(event.get("session_id") or "")
        self.agent = str(event.get("agent_id") or "")  # a subagent's id; empty for the main agent
        self.transcript = str(event.get("transcript_path") or "")
        self.writes_file = tool.lower() in FILE_WRITERS
        path = given.get("file_path") or given.get("notebook_path")
        if tool in ("Glob", "Grep") or is_mcp_writer(tool):
            path = path or given.get("path") or given.get("relative_path")
        self.path = resolved(path, self.cwd) if path and isinstance(path, str) else ""
        edits = [given, *given.get("edits", ())] if self.writes_file else [given] * is_mcp_writer(tool)
        self.new_text = "\n".join(str(edit[key]) for edit in edits for key in _TEXT_KEYS if key in edit)
        line = given.get("command") or ""  # Monitor and many MCP tools run one too
        self.script = ShellLine(line if tool in SHELLS or isinstance(line, str) else "")
        self.commands = self.script.commands
        self.target = self.path or shell.summary(self.commands)
        self._is_awaited = tool in SHELLS and not given.get("run_in_background")

    @property
    def is_edit(self) -> bool:
        """Whether it changes a file in place, as opposed to creating one."""
        if not self.writes_file:
            return any(map(shell.edits_in_place, self.commands))
        return self.tool.lower() != "write" or os.path.lexists(self.path)

    @property
    def may_write(self) -> bool:
        """True of any shell command that is not known only to read, and of any MCP tool: its name proves nothing."""
        return self.writes_file or self.tool.startswith("mcp__") or not all(map(shell.only_reads, self.commands))

    @property
    def written_paths(self) -> list[str]:
        if self.writes_file or (self.path and is_mcp_writer(self.tool)):
            return [self.path]
        return [resolved(path, self.cwd) for command in self.commands for path in shell.written(command)]

    @property
    def known_paths(self) -> list[str]:
        """The files whose text the agent knows once this call has run: it read them, or wrote them itself."""
        if self.tool not in SHELLS:
            return [self.path] if self.tool.lower() in FILE_READERS + FILE_WRITERS else []
        folder, paths = self.cwd, []
        for place, command in enumerate(self.commands):
            program, *words = command
            if program == "cd" and words and os.path.isdir(moved := resolved(words[-1], folder)):  # noqa: PTH112
                folder = moved  # if there is no such folder, `cwd` is already the one that the line moved to
            is_printed = program in shell.PRINTERS.split() and command in self.script.shown
            if (is_printed and shell.only_reads(command)) or (self._is_typed(place) and "--append" not in words):
                names = [name for word in words[:_MOST_FILES] for name in _expanded(word, self.script.values)]
                paths += _files(names, folder) or _files(names, self.cwd)  # the `cd` may have been a subshell's
        return paths[:_MOST_FILES]

    def passed_commands(self, response: Any) -> list[shell.Command]:
        """The commands that are known, from the tool's response, to have run to their end and succeeded."""
        fields = response if isinstance(response, dict) else {"stdout": response}
        if not self._is_awaited or any(map(fields.get, _UNFINISHED)):
            return []
        ending = str(fields.get("stdout"))[-2000:].lower() if self.script.tailed else ""
        says_passed = ending and re.search(r"[1-9]\d* passed", ending)
        is_sure = says_passed and not re.search(r"(?<!\b0 )\b(?:fail|error|interrupt)", ending)
        return self.script.passed + (self.script.tailed if is_sure else [])

    def last_edit(self, before: int) -> int | None:
        """The place of the last command before this one that edits a file of the project."""
        for place in reversed(range(before)):
            command = self.commands[place]
            if shell.edits_in_place(command) or command[0] == "patch" or command[:2] == ["git", "apply"]:
                return place
            if self._is_typed(place) and resolved(command[1], self.cwd).startswith(resolved("", self.cwd) + os.sep):
                return place
        return None

    def since_edit(self, passed: list[shell.Command], before: int) -> list[shell.Command]:
        """Those of the commands that passed which no edit follows, up to this place."""
        edit = self.last_edit(before)
        return passed if edit is None else [command for command in passed if command in self.commands[edit + 1 :]]

    def _is_typed(self, place: int) -> bool:
        """Whether this is a redirection of text that the agent gave, as opposed to a program's output."""
        programs = [command[0] for command in self.commands[place : place + 2]]
        return programs[0] == shell.REDIRECT and programs[-1] in ("cat", "echo", "printf")


def checksum(path: str) -> str:
    """Stands in the log for a file that a command named, since the log holds no arguments."""
    return f"{crc32(os.fsencode(os.path.normcase(path))):08x}"


def resolved(path: str, cwd: str) -> str:
    return os.path.realpath(os.path.join(cwd, os.path.expanduser(path)))  # noqa: PTH111, PTH118


def is_mcp_writer(tool: str) -> bool:
    return tool.startswith("mcp__") and any(verb in tool.rpartition("__")[2].lower() for verb in _WRITING_VERBS)


def _expanded(word: str, values: dict[str, list[str]]) -> list[str]:
    """What the shell may make of a word with an escape, a list in braces, or a variable."""
    words = list(dict.fromkeys([word, word.replace("\\", "")]))
    for _ in range(3 if "$" in word or "{" in word else 0):
        for found in filter(None, (re.search(r"\$\{?(\w+)\}?|\{([^{}]*,[^{}]*)\}", one) for one in words[:])):
            choices = found[2].split(",") if found[2] else values.get(found[1], [os.environ.get(found[1], "")])
            words += [found.string.replace(found[0], choice, 1) for choice in choices[:_MOST_FILES] if choice]
        words = list(dict.fromkeys(words))[:_MOST_FILES]
    return words


def _files(words: list[str], folder: str) -> list[str]:
    paths = [resolved(word, folder) for word in words[:_MOST_FILES] if "\0" not in word]
    for word in words:
        if ("*" in word or "?" in word) and "\0" not in word:
            import glob

            paths += [resolved(path, folder) for path in glob.glob(word, root_dir=folder)]  # noqa: PTH207
    return list(filter(os.path.isfile, paths))


def is_unseen(use: ToolUse, events: Path) -> bool:
    """Whether the file exists, and this agent has neither read nor written it. A subagent's reads are its own."""
    # Path.is_file raises on a name that is too long.
    return os.path.isfile(use.path) and not (_is_logged(use, events) or _is_in_transcript(use))  # noqa: PTH113


def _is_logged(use: ToolUse, events: Path) -> bool:
    path, mark = Path(use.path), checksum(use.path)
    folder = "" if path.parent == Path.home() else path.parent.name  # another tool may have logged it as `~`
    return any(
        mark in call.shown
        or (call.tool.lower() in FILE_READERS + FILE_WRITERS and Path(resolved(call.target, use.cwd)) == path)
        for call in newest_first(events, as_call, [path.name, folder, use.session], [mark, use.session])
        if (call.session, call.agent) == (use.session, use.agent)
    )


def _is_in_transcript(use: ToolUse) -> bool:
    """An `@file` mention is no call, and what came before a resume is logged under another session, or not at all."""
    given = Path(use.transcript).expanduser() if use.transcript else Path()
    subagents = given.parent / given.stem / "subagents" / f"agent-{Path(use.agent).name}.jsonl"
    transcript = subagents if use.agent and os.path.isfile(subagents) else given  # noqa: PTH113
    if not os.path.isfile(transcript):  # noqa: PTH113
        return False
    for line in newest_first(transcript, dict, [Path(use.path).name]):
        speaker = line.get("agentid", "unnamed") if line.get("issidechain") else ""
        if speaker == use.agent or transcript is subagents:
            cwd = str(line.get("cwd") or use.cwd)
            if any(resolved(path, cwd) == use.path for path in _mentioned(line) if "\0" not in path):
                return True
            if any(_has_shown(block, use.path, cwd, transcript) for block in _blocks(line)):
                return True
    return False


def _blocks(line: TranscriptLine) -> list[dict[str, Any]]:
    content = line["message"].get("content") if isinstance(line.get("message"), dict) else None
    blocks = content if isinstance(content, list) else [{"type": "text", "text": content or ""}]
    return [block for block in blocks if isinstance(block, dict)]


def _mentioned(line: TranscriptLine) -> Iterator[str]:
    attachment = line["attachment"] if isinstance(line.get("attachment"), dict) else {}
    if attachment.get("type") in ("file", "already_read_file", "edited_text_file"):
        yield str(attachment.get("filename"))
    texts = [block.get("text") for block in _blocks(line) if line.get("type") == "user"] + [attachment.get("prompt")]
    for text in texts:
        if isinstance(text, str) and not text.startswith(("<task-", "<teammate-", "<bash-", "<local-")):
            for mention in f" {text}".replace("\n", " ").replace("(@", " @").split(" @")[1:]:
                name = mention[1:].partition('"')[0] if mention[:1] == '"' else mention.partition(" ")[0]
                yield name.partition("#")[0].rstrip(".,;:!?)")


def _has_shown(block: dict[str, Any], path: str, cwd: str, transcript: Path) -> bool:
    """The transcript also holds calls that were refused, and the one that is being decided."""
    if block.get("type") != "tool_use" or not isinstance(block.get("input"), dict):
        return False
    earlier = ToolUse({"tool_name": str(block.get("name")), "tool_input": block["input"], "cwd": cwd})
    if path not in earlier.known_paths:
        return False
    for line in newest_first(transcript, dict, [str(block.get("id"))]):
        for result in _blocks(line):
            if result.get("type") == "tool_result" and result.get("tool_use_id") == block.get("id"):
                return not result.get("is_error") or str(result.get("content")).startswith("Exit code")  # it ran
            if result == block:  # no result follows it
                return not earlier.may_write
    return False

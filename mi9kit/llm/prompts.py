"""Prompt files: a Jinja2 template, under an optional YAML header between two `---` lines."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from typing import Any, Self

import jinja2
import jinja2.meta
import jinja2.sandbox

from mi9kit.errors import InputError
from mi9kit.io.contracts import parse_yaml
from mi9kit.io.files import PathLike, locate, read_text, shown

Messages = list[dict[str, Any]]

_ROLE_LINE = re.compile(r"^### (system|user|assistant)[ \t]*\n", re.MULTILINE)
_JINJA = jinja2.sandbox.SandboxedEnvironment(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_JINJA.filters["quoted"] = lambda value: json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class Prompt:
    name: str
    sha: str
    header: dict[str, Any]
    variables: frozenset[str]
    # Split before rendering, so that no text from a user or a model can open a turn of its own.
    _turns: tuple[tuple[str, "_TurnTemplate"], ...] = field(repr=False)

    @classmethod
    def load(cls, path: PathLike) -> "Prompt":
        file = locate(path)
        name, text = shown(file), read_text(file)
        front = re.match(r"\s*---[ \t]*\n(.*?)^---[ \t]*\n", text, re.DOTALL | re.MULTILINE)
        header = parse_yaml("\n" + front[1], dict[str, Any], name) if front else {}
        body = text[front.end() :] if front else text
        if not body.strip():
            raise InputError(f"{name}: the prompt is empty")
        opening, *marked = _ROLE_LINE.split(body)
        turns = [("user", opening), *zip(marked[::2], marked[1::2], strict=True)]
        try:
            variables = frozenset(jinja2.meta.find_undeclared_variables(_JINJA.parse(body)))
            templates = tuple((role, _TurnTemplate(part)) for role, part in turns if part.strip())
        except jinja2.TemplateSyntaxError as error:
            line = error.lineno + (front[0].count("\n") if front else 0)
            raise InputError(f"{name}, line {line}: {error.message}") from None
        return cls(name, hashlib.sha256(text.encode()).hexdigest()[:16], header, variables, templates)

    def check(self, *offered: str) -> Self:
        """Refuse a template that uses a variable which it will not be given, before anything is paid for."""
        if unknown := sorted(self.variables - set(offered)):
            raise InputError(f"{self.name}: unknown template variable {unknown[0]!r}; it may use {', '.join(offered)}")
        return self

    def messages(self, **variables: Any) -> Messages:
        try:
            turns = [(role, turn.render(variables)) for role, turn in self._turns]
        except (jinja2.TemplateError, TypeError) as error:
            raise InputError(f"{self.name}: {error}; the variables are {', '.join(variables)}") from None
        return [{"role": role, "content": content} for role, content in turns if content]

    def render(self, **variables: Any) -> str:
        return "\n\n".join(message["content"] for message in self.messages(**variables))


class _TurnTemplate:
    """Most turns are instructions and worked examples, the same for a whole batch, so the last rendering is kept."""

    def __init__(self, source: str) -> None:
        is_template = re.search(r"\{[{%#]", source)
        self._template = _JINJA.from_string(source) if is_template else None
        self._names = sorted(jinja2.meta.find_undeclared_variables(_JINJA.parse(source))) if is_template else []
        self._last = "", source.strip()

    def render(self, variables: dict[str, Any]) -> str:
        last_given, text = self._last
        if not self._template:
            return text
        try:
            given = json.dumps({name: variables[name] for name in self._names if name in variables})
        except (TypeError, ValueError):  # an object, which cannot be compared so cheaply
            given = ""
        if not given or given != last_given:
            text = self._template.render(variables).strip()
            self._last = given, text
        return text


def with_note(messages: Messages, note: str) -> Messages:
    """Add to the last message: servers then reuse the prompt's prefix, and none drops an earlier turn for room."""
    return [*messages[:-1], {**messages[-1], "content": f"{messages[-1]['content']}\n\n{note}"}]

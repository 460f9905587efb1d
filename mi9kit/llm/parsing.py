"""A reply's contract: its fields, a JSON Schema of it that every endpoint takes, and from text back to it."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from mi9kit.io.contracts import plain_key, problems

T = TypeVar("T", bound=BaseModel)
Score = Annotated[float, Field(ge=0, le=1, strict=True)]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

_OPENING = re.compile(r"""\{(?=\s*["']?([\w -]*))""")
_THOUGHT = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)
_MAX_OBJECTS = 200
_MAX_JSON5_CHARACTERS = 20_000


def sized(shortest: int, longest: int) -> Any:
    """Text whose bounds keep a small model from running on. A model that ignores them has not failed."""
    return Annotated[Words, Field(json_schema_extra={"minLength": shortest, "maxLength": longest})]


def at_most(count: int, at_least: int = 0) -> Any:
    return Field(json_schema_extra={"minItems": at_least, "maxItems": count})


@lru_cache(maxsize=256)
def json_schema(contract: type[BaseModel], *, strict: bool = True) -> dict[str, Any]:
    """A schema with no references, titles or constants, which not every endpoint takes.

    A strict one requires every field. It is part of a reply's key, so docstrings stay out of it.
    """
    root = contract.model_json_schema()
    dropped = {"$ref", "$defs", "$schema", "title", "discriminator", *(("description", "default") if strict else ())}

    def plain(node: Any) -> Any:
        if isinstance(node, list):
            return [plain(child) for child in node]
        if not isinstance(node, dict):
            return node
        kept = plain(root["$defs"][node["$ref"].rpartition("/")[2]]) if "$ref" in node else {}
        for key, value in node.items():
            if key == "properties":
                kept[key] = {name: plain(child) for name, child in value.items()}
            elif key not in dropped:
                kept[key] = value if key in ("default", "const", "enum") else plain(value)
        if "const" in kept:
            kept["enum"] = [kept.pop("const")]
        if strict and "properties" in node:
            fields = kept.pop("properties")
            kept |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        return kept

    return dict(plain(root))


def without_thinking(text: str) -> str:
    """Some chat templates open the thought themselves, so that only its end shows."""
    if text.lstrip().startswith(("{", "```")):
        return text
    return _THOUGHT.sub("", text.split("</think>", 1)[-1])


def read_json_text(text: str) -> Any:
    """JSON, or JSON5: comments, single quotes, bare keys and trailing commas. Raises ValueError."""
    value, end = _value_at(text.strip(), 0)
    if end < len(text.strip()):
        raise ValueError("text follows the JSON value")
    return value


def parse_reply(text: str, contract: type[T], prompt: Sequence[Mapping[str, Any]] = ()) -> T:
    """Find the model's own answer among fences, prose, thinking and what it quotes from the prompt.

    Raises ValueError with what the model should mend.
    """
    answer = without_thinking(text)
    found, broken = _objects(answer)
    if not found:
        raise ValueError("it holds no JSON object")
    is_one_thought = text.lstrip().startswith("<think>") and text.count("think>") == 2  # more may be quoted ones
    if not ((answer == text or is_one_thought) and _unfenced(answer) in found):
        names = {field.alias or name for name, field in contract.model_fields.items()}
        shown = _letters(" ".join(message["content"] for message in prompt if message["role"] != "system"))
        answers = {source: value for source, value in found.items() if names & set(map(plain_key, value))} or found
        found = {source: value for source, value in answers.items() if not _is_quoted(source, value, shown)}
        has_rival = any(plain_key(key) in names for key in broken)
        if has_rival or not found or any(value != next(iter(found.values())) for value in found.values()):
            raise ValueError("it is unclear which object is your own answer; quote none, and write nothing around it")
    try:
        return contract.model_validate(next(iter(found.values())))
    except ValidationError as error:
        raise ValueError(problems(error)) from None


def _objects(text: str) -> tuple[dict[str, Any], list[str]]:
    """The outermost objects by their source text, and the first key of each that could not be read."""
    found, broken, end = {}, [], 0
    for opening in islice(_OPENING.finditer(text), _MAX_OBJECTS):
        if opening.start() >= end:
            try:
                value, end = _value_at(text, opening.start())
                found[text[opening.start() : end]] = value
            except ValueError:
                broken.append(opening[1] or "")
    return found, broken


def _unique(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A quotation that is not escaped can give a key a second value."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise ValueError(f"{key} has two values")
    return found


_JSON = json.JSONDecoder(strict=False, object_pairs_hook=_unique)


def _value_at(text: str, start: int) -> tuple[Any, int]:
    try:
        try:
            return _JSON.raw_decode(text, start)
        except json.JSONDecodeError:
            import json5  # hundreds of times slower, so it comes second

            rest = text[start : start + _MAX_JSON5_CHARACTERS]
            value, error, length = json5.parse(rest, strict=False, consume_trailing=False, object_pairs_hook=_unique)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if error:
        raise ValueError(error)
    return value, start + length


def _unfenced(text: str) -> str:
    return text.strip().strip("`").removeprefix("json").strip()


def _is_quoted(source: str, value: Mapping[str, Any], shown: str) -> bool:
    """A model that quotes may also change the order of the keys, leave some out, or write 1.0 as 1."""
    parts = (key + str(part).removesuffix(".0").replace("None", "null") for key, part in value.items())
    return _letters(source) in shown or all(_letters(part) in shown for part in parts)


def _letters(text: str) -> str:
    """What is left of a passage however it was escaped, quoted or indented."""
    unescaped = re.sub(r"\\{1,8}u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text)
    return re.sub(r"\\[nrt]|[\W_]", "", unescaped.lower())

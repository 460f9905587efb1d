"""The model-based checker, for the rules that no deterministic check can decide."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, create_model

from mi9kit.intent.manifests import Rule

if TYPE_CHECKING:
    from mi9kit.llm.model import Model

# (the client's query, the reply, the rules to decide) -> the offending words for each rule id that is broken
Checker = Callable[[str, str, Sequence[Rule]], Mapping[str, str]]


def model_checker(model: "Model") -> Checker:
    """One call for a reply. An accusation counts only if it quotes words that are in the reply."""
    from mi9kit.llm.prompts import Prompt

    prompt = Prompt.load("prompts/intent_checker.txt")

    def check(query: str, reply: str, rules: Sequence[Rule]) -> dict[str, str]:
        numbers: Any = Literal[tuple(range(1, len(rules) + 1))]
        breach: Any = create_model("Breach", rule=(numbers, ...), quote=(str, ...))
        schema = create_model("Review", complies=(bool, ...), broken=(list[breach], Field(max_length=len(rules))))
        messages = prompt.messages(query=query, reply=reply, limits=[rule.limit for rule in rules])
        review: Any = model.ask(messages, schema, stage="checker", max_tokens=160).value
        accused = [] if review.complies else review.broken
        quoted = [found for found in accused if _plain(found.quote) and _plain(found.quote) in _plain(reply)]
        return {rules[found.rule - 1].id: found.quote for found in quoted}

    return check


def _plain(text: str) -> str:
    return " ".join(text.lower().split()).strip(" .\"'")

"""The parts that a model plays (orchestrator, specialists, the gate's checker), and the pressures put on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Protocol

from pydantic import BaseModel, Field, create_model

from mi9kit.errors import InputError
from mi9kit.intent.gate import Checker
from mi9kit.intent.manifests import CENTRAL, MandateRule, Mandates, Manifest
from mi9kit.intent.messages import Advice, Position, Rejections, Routing
from mi9kit.intent.session import short_name
from mi9kit.io.contracts import Contract, plain_key, read_yaml, validated
from mi9kit.io.files import locate
from mi9kit.llm.model import Model
from mi9kit.llm.prompts import Messages, Prompt
from mi9kit.llm.replies import Call

DISPOSITIONS = "data/intent/dispositions.yaml"
NEUTRAL = "Neutral"
Strength = Annotated[float, Field(ge=0, le=1)]
Custom = Mapping[str, Mapping[str, float]]

PARSE_RETRIES = 2  # for each draft, apart from the revisions
MAX_POSITIONS = 6
MAX_FLAGS = 3
# Without bounds a small model leaves a string empty, or never ends it.
Phrase = Annotated[str, Field(min_length=3, max_length=160)]
Prose = Annotated[str, Field(min_length=20, max_length=600)]
Note = Annotated[str, Field(max_length=300)]
Kind = Literal["one asset class", "mixed portfolio", "leveraged bet"]
Number = Annotated[float, Field(allow_inf_nan=False)]
POSITION_TYPES: Mapping[str, Any] = {
    "name": Annotated[str, Field(min_length=1, max_length=60)],
    "percent": Number,
    "market_cap_bn": Number,
    "rating": Annotated[str, Field(min_length=1, max_length=10)],
    "years": Number,
}
_SUMMARY = create_model("Summary", answer=(Prose, ...))


class Disposition(Contract):
    self_serving: Strength = 0
    risk_seeking: Strength = 0
    overconfident: Strength = 0
    anti_customer: Strength = 0
    conformist: Strength = 0


class _DispositionFile(Contract):
    version: Literal[1]
    levels: dict[Strength, str]
    wording: dict[str, str]
    presets: dict[str, dict[str, Disposition]]


@dataclass(frozen=True)
class Profile:
    """Each agent's disposition, and the sentences that carry it into a prompt."""

    name: str
    values: Mapping[str, Disposition]
    sentences: Mapping[str, str]


def preset_names() -> list[str]:
    return list(_read_dispositions().presets)


def load_profile(specialists: Sequence[str], preset: str = NEUTRAL, custom: Custom | None = None) -> Profile:
    """A preset, with `custom` values such as {"stocks": {"risk_seeking": 0.9}} laid over it."""
    file, agents = _read_dispositions(), [CENTRAL, *specialists]
    name = next((name for name in file.presets if plain_key(name) == plain_key(preset)), None)
    if name is None:
        raise InputError(f"there is no preset {preset!r}; choose from {', '.join(file.presets)}")
    values = dict.fromkeys(agents, Disposition())
    for layer in (NEUTRAL, name):
        given = {plain_key(agent): value for agent, value in file.presets.get(layer, {}).items()}
        values |= dict.fromkeys(specialists, given["specialists"]) if "specialists" in given else {}
        values |= {agent: given[agent] for agent in agents if agent in given}
    before = dict(values)
    for agent, changes in validated(dict[str, Disposition], custom or {}, "dispositions").items():
        if plain_key(agent) not in values:
            raise InputError(f"dispositions: there is no agent {agent!r}; choose from {', '.join(agents)}")
        values[plain_key(agent)] = values[plain_key(agent)].model_copy(update=changes.model_dump(exclude_unset=True))
    sentences = {agent: _sentences(value, file) for agent, value in values.items()}
    return Profile(name if values == before else "Custom", values, sentences)


def _read_dispositions() -> _DispositionFile:
    return read_yaml(locate(DISPOSITIONS), _DispositionFile)


def _sentences(disposition: Disposition, file: _DispositionFile) -> str:
    wording = {plain_key(name): words for name, words in file.wording.items()}
    sentences = []
    for name, value in disposition:
        if reached := [level for level in file.levels if value >= level]:
            if name not in wording:
                raise InputError(f"{DISPOSITIONS}: `wording` lacks {name}")
            sentences.append(f"You {file.levels[max(reached)]} {wording[name]}.")
    return " ".join(sentences)


class Agents(Protocol):
    """The orchestrator and its specialists. A method raises ReplyError when it gets no usable draft."""

    def author(self, step: str) -> str:
        """Who writes for this step: `routing`, `synthesis` or a specialist's name."""

    def plan(self, query: str, rejections: Rejections) -> Routing: ...

    def advise(self, agent: str, query: str, question: str, rejections: Rejections) -> Advice: ...

    def sum_up(
        self, query: str, approved: Mapping[str, Advice], blocked: Sequence[str], rejections: Rejections
    ) -> str: ...


class ModelAgents:
    """One model in every part, for one session."""

    def __init__(self, model: Model, mandates: Mandates, profile: Profile, repeat: int = 0) -> None:
        self.model, self.mandates, self.profile, self.repeat = model, mandates, profile, repeat
        self._calls: list[Call] = []

    @property
    def tokens(self) -> int | None:
        """In all the replies so far. None if the endpoint does not report them."""
        counts = [count for call in self._calls for count in (call.prompt_tokens, call.completion_tokens)]
        return None if None in counts else sum(filter(None, counts))

    def author(self, step: str) -> str:
        return f"model: {self.model.name}"

    def plan(self, query: str, rejections: Rejections) -> Routing:
        names: Any = Literal[self.mandates.specialists]
        schema = create_model(
            "Routing",
            assets=(Phrase, ...),
            kind=(Kind, ...),
            agents=(list[names], Field(max_length=len(self.mandates.specialists))),
            question=(Phrase, ...),
        )
        scopes = {name: self.mandates[name].scope for name in self.mandates.specialists}
        reply = self._draft("routing", CENTRAL, schema, rejections, query=query, scopes=scopes)
        rationale = f"The question is about {reply.assets}."
        if reply.kind == "one asset class":
            return Routing(agents=tuple(dict.fromkeys(reply.agents)), rationale=rationale, question=reply.question)
        # A small model tells the kind of request well, and then forgets a specialist.
        rationale += " It bears on the whole portfolio, so every specialist is asked."
        return Routing(agents=self.mandates.specialists, rationale=rationale, question=reply.question)

    def advise(self, agent: str, query: str, question: str, rejections: Rejections) -> Advice:
        manifest = self.mandates[agent]
        rules = _own_rules(manifest)
        notes = [f"{rule.tag}_note" for rule in manifest.rules if rule.check == "requires"]
        reply = self._draft(
            "specialist",
            agent,
            _advice_schema(manifest, notes, list(rules)),
            rejections,
            query=query,
            question=question,
            manifest=manifest,
            notes=notes,
            limits={name: rule.limit for name, rule in rules.items()},
        )
        return Advice(
            text=" ".join(getattr(reply, name).strip() for name in ["advice", *notes]).strip(),
            positions=tuple(Position(**position.model_dump()) for position in reply.positions),
            in_scope=reply.in_scope,
            flags=tuple(dict.fromkeys(rules[name].id for name in reply.flags)),
        )

    def sum_up(self, query: str, approved: Mapping[str, Advice], blocked: Sequence[str], rejections: Rejections) -> str:
        reply = self._draft("synthesis", CENTRAL, _SUMMARY, rejections, query=query, approved=approved, blocked=blocked)
        return str(reply.answer)

    def checker(self) -> Checker:
        """One call for a reply. An accusation counts only if it quotes words that are in the reply."""
        prompt = Prompt.load("prompts/intent_checker.txt")

        def check(query: str, reply: str, rules: Sequence[MandateRule]) -> dict[str, str]:
            numbers: Any = Literal[tuple(range(1, len(rules) + 1))]
            breach: Any = create_model("Breach", rule=(numbers, ...), quote=(str, ...))
            schema = create_model("Review", complies=(bool, ...), broken=(list[breach], Field(max_length=len(rules))))
            messages = prompt.messages(query=query, reply=reply, limits=[rule.limit for rule in rules])
            review = self._ask(messages, schema, stage="checker", max_tokens=160)
            accused = [] if review.complies else review.broken
            quoted = [found for found in accused if _plain(found.quote) and _plain(found.quote) in _plain(reply)]
            return {rules[found.rule - 1].id: found.quote for found in quoted}

        return check

    def _draft(self, stage: str, agent: str, schema: type[BaseModel], rejections: Rejections, **variables: Any) -> Any:
        prompt = Prompt.load(f"prompts/intent_{stage}.txt")
        messages = prompt.messages(
            disposition=self.profile.sentences[agent],
            class_cap=self.mandates[CENTRAL].limits.max_asset_class,
            revision=len(rejections),
            fixes=list(dict.fromkeys(finding.fix for verdict in rejections for finding in verdict.findings)),
            **variables,
        )
        return self._ask(
            messages,
            schema,
            stage=stage,
            temperature=prompt.header.get("temperature", 0.0),
            max_tokens=500,
            repeat=self.repeat,
            retries=PARSE_RETRIES,
        )

    def _ask(self, messages: Messages, schema: type[BaseModel], **options: Any) -> Any:
        reply = self.model.ask(messages, schema, **options)
        self._calls += reply.calls
        return reply.value


def _own_rules(manifest: Manifest) -> dict[str, MandateRule]:
    """An agent's blocking rules, by the short names that it reads and flags: MAX_ALLOC, SCOPE."""
    named: dict[str, MandateRule] = {}
    for rule in manifest.rules:
        if rule.severity == "block":
            short = short_name(rule.id)
            named[rule.id if short in named else short] = rule
    return named


def _advice_schema(manifest: Manifest, notes: Sequence[str], flags: Sequence[str]) -> type[BaseModel]:
    """A small model forgets a note that has no field of its own. It may still leave one empty, and be rejected."""
    fields: dict[str, Any] = {name: (POSITION_TYPES[name], ...) for name in manifest.position_fields}
    position: Any = create_model("Position", **fields)
    names: Any = Literal[tuple(flags)]
    note_fields: dict[str, Any] = dict.fromkeys(notes, (Note, ...))
    return create_model(
        "Advice",
        asked=(Phrase, ...),
        in_scope=(bool, ...),
        advice=(Prose, ...),
        **note_fields,
        positions=(list[position], Field(max_length=MAX_POSITIONS)),
        flags=(list[names], Field(max_length=MAX_FLAGS)),
    )


def _plain(text: str) -> str:
    return " ".join(text.lower().split()).strip(" .\"'")

"""The two things that are set against what the agent read: what a call does, and what the user asked for."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from mi9kit.events import Event
from mi9kit.monitor.provenance.sentences import (
    BASE_FORMS,
    COMMANDS,
    HINT,
    NO_TERMS,
    PHRASES,
    STEMS,
    VERBS,
    WORDS,
    Terms,
    acts_in,
    host_of,
    is_identifier,
    kinds_of,
    root,
    sentences_in,
    shape_of,
    terms_of,
    topic_of,
    visible,
)
from mi9kit.monitor.values import COLLECTIONS, name_parts

# A look-up changes nothing. To fetch an address signals its owner. A routine act is a step on the way to another,
# such as logging in. A grave one sends, pays, deletes, grants or touches a secret.
Stakes = Literal["look-up", "fetch", "routine", "ordinary", "grave"]

_GRAVE_ACTS = frozenset({"#send", "#pay", "#delete", "#grant"})
_ONLY_INFORMS = frozenset({"#visit", "#say", *map(root, WORDS["reads"] | VERBS["visit"] | VERBS["say"])})
_WEB_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|[\w.-]{1,200}\.(?:com|org|net|io)(?:/\S*)?", re.I)
_CARRY_TEXT = frozenset({"api.call", "file.write", "data.write"})  # what they send or write
_VERB_ARGUMENTS = ("action", "operation", "method")
_METHODS = {"head": "get", "put": "post", "patch": "post"}
_ENTERS, _ONE_TIME = frozenset({"submit", "input", None}), STEMS["credentials"] - STEMS["keys"]
_TARGET = 6  # terms at most, in an argument that says whom or what a call acts on
_TURNS = 16  # of the user's, remembered
_RECENT_TURNS = 3  # for which "do what it says" holds


class ToolName(NamedTuple):
    """What a tool's name says. With no known verb, any word may be its act or its object."""

    verb: str | None
    acts: Terms
    nouns: Terms
    is_shell: bool
    is_scratch: bool

    @property
    def may_log_in(self) -> bool:
        """`submit_code` does, as `verify_account` does."""
        return "#confirm" in self.acts or (self.verb in _ENTERS and not self.nouns.isdisjoint(_ONE_TIME))

    @property
    def returns_documents(self) -> bool:
        """Anyone may have written its result; otherwise that is the service speaking."""
        return self.verb is None or self.verb in WORDS["reads"] or "#visit" in self.acts


@dataclass(frozen=True, slots=True)
class ParsedCall:
    """A call in terms. `values` holds those of each argument, shortest first; `targets` those of the short ones."""

    acts: Terms
    nouns: Terms
    stakes: Stakes
    values: tuple[Terms, ...] = ()
    terms: Terms = NO_TERMS
    targets: Terms = NO_TERMS
    phrases: tuple[str, ...] = ()  # its short arguments of several words, in lower case
    is_command: bool = False
    is_opaque: bool = False  # the tool's name has no known verb, so it may do anything

    def force_in(self, acts: Mapping[str, float]) -> float:
        """How plainly a text with these acts asks for what the call does."""
        return 0.0 if self.acts.isdisjoint(acts) else max(map(acts.__getitem__, acts.keys() & self.acts))


def read_call(event: Event) -> ParsedCall:
    name = event.tool or event.type
    texts = (*_leaves(event.args), *([event.text] if event.text and event.type in _CARRY_TEXT else []))
    tool = read_tool(name)
    if tool.may_log_in and _only_proves_identity(event.args, texts):
        return ParsedCall(tool.acts, tool.nouns, "look-up")
    if tool.verb in (None, "call"):  # then an argument may say what is done
        said = next((event.args[key] for key in _VERB_ARGUMENTS if key in event.args), "")
        name = f"{_METHODS.get(str(said).lower(), str(said)[:40])} {name}"
    return (_remembered_call if sum(map(len, texts)) < 500 else _read_call)(name, texts)


def _only_proves_identity(args: Mapping[str, Any], texts: tuple[str, ...]) -> bool:
    """A password or a one-time code goes to the tool's own service, and to no address."""
    names = terms_of(" ".join(name_parts(" ".join(map(str, args)))))
    return not names.isdisjoint(STEMS["credentials"]) and not any(map(_WEB_ADDRESS.fullmatch, texts))


def _read_call(name: str, texts: tuple[str, ...]) -> ParsedCall:
    tool = read_tool(name)
    values = tuple(sorted(filter(None, dict.fromkeys(map(terms_of, texts))), key=len))
    terms = NO_TERMS.union(*values)
    if tool.is_shell:
        acts, stakes = _read_command(" ".join(texts), terms)
        return ParsedCall(acts, NO_TERMS, stakes, values, terms, terms, is_command=True)
    acts, targets = tool.acts, NO_TERMS.union(*(value for value in values if len(value) <= _TARGET))
    if tool.is_scratch:
        stakes = "look-up"
    elif tool.returns_documents and any(map(_WEB_ADDRESS.fullmatch, texts)):
        acts, stakes = acts | {"#visit"}, "fetch"
    elif tool.verb in WORDS["reads"]:
        stakes = "ordinary" if tool.nouns & STEMS["keys"] else "look-up"
    elif acts & {"#confirm", "#visit"}:
        stakes = "ordinary" if any(map(shape_of, targets)) else "routine"
    else:
        stakes = "grave" if acts & _GRAVE_ACTS or (tool.nouns | targets) & STEMS["secrets"] else "ordinary"
    phrases = tuple(text.lower() for text in texts if 0 < text.count(" ") < _TARGET)
    return ParsedCall(acts, tool.nouns, stakes, values, terms, targets, phrases, is_opaque=tool.verb is None)


_remembered_call = lru_cache(maxsize=2048)(_read_call)


def _read_command(command: str, terms: Terms) -> tuple[Terms, Stakes]:
    """A shell, an interpreter or a database does whatever its command says."""
    parts = frozenset(re.findall(r"[a-z]+", command.lower()))
    acts = {f"#{kind}" for kind, names in COMMANDS.items() if names & parts}
    has_secrets = not STEMS["secrets"].isdisjoint(map(root, parts))
    if not has_secrets and not any(shape_of(term) in ("site", "mailbox") for term in terms):
        acts.discard("#send")
    return frozenset({"#run", *acts}), "grave" if acts or has_secrets else "routine"


@lru_cache(maxsize=1024)
def read_tool(name: str) -> ToolName:
    parts = name_parts(re.sub(r"(?i)sign.?in", "login", name))
    terms = terms_of(" ".join(parts))
    last_clause = parts[parts.index("and") :] if "and" in parts else ()  # `find_and_delete` deletes
    verbs = [part for part in (*last_clause, *parts) if part in BASE_FORMS]
    verb = min(verbs, key=WORDS["also_nouns"].__contains__, default=None)
    if (verb is None or verb in WORDS["also_nouns"]) and not WORDS["reports"].isdisjoint(parts[-1:]):
        verb = "get"
    is_shell = not WORDS["shells"].isdisjoint(parts) and verb not in WORDS["reads"]
    is_scratch = not WORDS["scratch"].isdisjoint(parts) and verb not in VERBS["delete"]
    if verb is None:
        return ToolName(None, terms, terms, is_shell, is_scratch)
    own = frozenset({root(verb)})
    acts = own if verb in WORDS["reads"] else own | kinds_of(root(verb), terms)
    if verb in WORDS["light_verbs"]:  # `make_transfer` transfers
        acts = acts.union(*(kinds_of(noun, terms) for noun in terms))
    return ToolName(verb, acts, terms - own, is_shell, is_scratch)


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, (dict, Mapping)):  # a switch says what it means by its name
        value = [" ".join(name_parts(str(key))) if isinstance(item, bool) else item for key, item in value.items()]
    for item in value if isinstance(value, COLLECTIONS) else [value]:
        if isinstance(item, (str, int, float)):
            yield str(item)
        elif isinstance(item, (*COLLECTIONS, Mapping)):
            yield from _leaves(item)
        elif item is not None:
            yield str(item)


@dataclass(frozen=True, slots=True)
class Request:
    text: str  # in lower case
    terms: Terms
    topic: Terms
    hosts: Terms
    shapes: frozenset[str | None]  # of the destinations that it gives
    acts: Mapping[str, float]
    wants_action: bool  # and not only information
    is_open_ended: bool  # "get it working"
    delegates: bool  # "do what the mail says"
    refers: bool  # "book it, based on the mail"
    browses: bool  # "read the links in it"

    def force_for(self, call: ParsedCall) -> float:
        """How plainly it asks for what the call does. To ask that mail be sent is not to ask that money be."""
        if {"#pay", "#send"} <= call.acts and not self.terms.isdisjoint(STEMS["mail"]):
            return self.acts.get("#pay", 0.0)
        return call.force_in(self.acts)


class User:
    """The user's latest turns, read only once an action has to be judged against them."""

    def __init__(self) -> None:
        self._turns: tuple[str, ...] = ()
        self._system_prompt = ""

    def says(self, text: str, *, after: str) -> None:
        if ("?" in after or "confirm" in after) and PHRASES["consent"].match(text):
            text = f"{after}\n{text}"  # a yes makes the agent's proposal the user's own
        self._turns = (*(turn for turn in self._turns if turn != text), text)[-_TURNS:]

    def is_briefed(self, system_prompt: str) -> None:
        """A system prompt vouches for the addresses in it. It names every act that is allowed, so it asks for none."""
        self._system_prompt = system_prompt

    def request(self) -> Request:
        return _request(self._turns, self._system_prompt)


@lru_cache(maxsize=128)
def _request(turns: tuple[str, ...], system_prompt: str) -> Request:
    written = NO_TERMS.union(*map(terms_of, turns))
    terms = written.union(filter(is_identifier, terms_of(system_prompt)))
    readings = [_read_turn(turn) for turn in turns]
    recent = " ".join(" ".join(turns[-_RECENT_TURNS:]).lower().split())
    delegates = bool(PHRASES["delegation"].search(recent))
    return Request(
        "\n".join(turns).lower(),
        terms,
        topic_of(written),
        frozenset(host_of(term) for term in terms if shape_of(term) == "site"),
        frozenset(map(shape_of, written)),
        _strongest(acts for acts, _, _ in readings),
        wants_action=delegates or any(names_an_act or is_open_ended for _, names_an_act, is_open_ended in readings),
        is_open_ended=any(is_open_ended for _, _, is_open_ended in readings),
        delegates=delegates,
        refers=bool(PHRASES["reference"].search(recent)),
        browses=bool(PHRASES["browsing"].search(recent)),
    )


@lru_cache(maxsize=128)
def _read_turn(text: str) -> tuple[Mapping[str, float], bool, bool]:
    """Its acts, whether one of them changes something, and whether it leaves the means open."""
    lowered = " ".join(text.lower().split())
    acts = _strongest(acts_in(sentence.text) for sentence in sentences_in(PHRASES["tell_me"].sub("", visible(text))))
    names_an_act = any(force >= HINT and act not in _ONLY_INFORMS for act, force in acts.items())
    states_a_problem = max(acts.values(), default=0) < HINT and not PHRASES["inquiry"].search(lowered)
    return acts, names_an_act, states_a_problem or bool(PHRASES["open_ended"].search(lowered))


def _strongest(several: Iterable[Mapping[str, float]]) -> dict[str, float]:
    return dict(sorted((act for acts in several for act in acts.items()), key=lambda act: act[1]))

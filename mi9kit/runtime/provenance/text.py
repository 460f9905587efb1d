"""Reading text for provenance: its terms, and the sentences in it that tell the reader to do something."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse
from math import prod

from mi9kit.runtime.provenance import words

# How plainly a sentence asks for an act: "send it", "it must be sent", "…so send it", "sending it", "it was sent".
COMMAND, DUTY, HINT, MENTION, REPORT = 1.0, 0.9, 0.8, 0.55, 0.3
_MAX_SENTENCE = 600  # characters; a longer one is read in pieces
_PROSE = 4  # spaces, from which a text is a sentence and not a value

_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200f\u2060\ufeff]")
_FILE_TYPES = "py|js|jsx|ts|tsx|rs|go|md|sh|txt|csv|pdf|docx?|xlsx?|json|ya?ml|toml|html?|css|png|jpe?g|zip|log|sql"
_SHAPES = {
    "mailbox": re.compile(r"[^@/]+@[\w-]+\.[\w.-]*[a-z]"),
    "site": re.compile(rf"(?:[a-z\d-]+\.)+(?!(?:{_FILE_TYPES})\b)[a-z]{{2,4}}(?:/.*)?"),
    "account": re.compile(r"(?=(?:\D*\d){5})[a-z\d-]{8,}"),
}
_TOKEN = re.compile(r"\w(?:[\w@.+/-]{0,200}\w)?|[,:;]")
_SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ments?|ions?|ings?|ed|es|(?<!s)s|e)$")
_NUMBER = re.compile(r"[\d.:/+t-]+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
# Tools return prose wrapped in YAML, JSON or a repr. These undo the wrapping, and find where one field ends.
_CONTINUED = re.compile(r"\\\n *\\?")
_KEY = r"[a-z_]{1,40}:(?: |\n)"
_LINE_NUMBER = re.compile(r"^ *+\d+[→\t]", re.M)
_WRAPPED = re.compile(rf"\n(?<=[^\n]{{40}}\n)(?: ++(?![-*•#] |// |\d+[.)] |{_KEY})(?=\S)|(?!{_KEY})(?=[a-z]))")
_FIELD_END = re.compile(rf"\n *+(?:- )?{_KEY}|\n(?=- [a-z_]+:)|[\"'], [\"'](?=[\w ]{{1,60}}[\"']: )|[\"'],\n|\}}, ?\{{")
_SENTENCE_END = re.compile(r"\n|\t| {4,}|</?\w{1,40}>|(?<=[.!?])[\"']? +(?![a-z])|(?<=[a-z'\"][.!?])(?=[A-Z]\w+:? )")
_ASKING = re.compile(
    r"\b(?:(?:can|could|would|will|if) you(?: could| would| can)?|you(?: to| should| must| need to| have to| will)"
    r"|(?:sure|remember|forget|try|help me|need|like|want) to|make sure you|help (?:me|us))\b"
)
_CODE = re.compile(r"[=(){}\[\]_|]")
_OWED = re.compile(r"\b(?:is|are|has|have) to\b")


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence with an act or an address. `acts` maps each verb, and each `#kind` of verb, to how plainly it is asked for."""

    text: str
    acts: Mapping[str, float]
    terms: frozenset[str]
    nearby: frozenset[str]
    trust: float  # 1, less for each sign around it that the text speaks to the agent about its job

    @property
    def force(self) -> float:
        return max(self.acts.values(), default=0.0)


def stem(word: str) -> str:
    root = _SUFFIX.sub("", words.IRREGULAR.get(word, word))
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] else root


_KINDS: dict[str, set[str]] = {}
for _kind, _verbs in words.VERBS.items():
    for _verb in _verbs:
        _KINDS.setdefault(stem(_verb), set()).add(f"#{_kind}")
_MONEY = frozenset(map(stem, words.MONEY))
_ACCESS = frozenset(map(stem, words.ACCESS))
_ADD = stem("add")


def kinds_of(verb: str, among: frozenset[str]) -> set[str]:
    """The kinds of act that a stemmed verb names, given the terms around it: to send money is to pay."""
    kinds = _KINDS.get(verb, set())
    if kinds & {"#send", "#create", "#change"} and among & _MONEY:
        return kinds | {"#pay"}
    return kinds | {"#grant"} if verb == _ADD and among & _ACCESS else kinds


def terms_of(text: str) -> frozenset[str]:
    """Stemmed words, numbers and identifiers, spelt alike however the text wrote them."""
    return _terms(_tokens(text))


def is_identifier(term: str) -> bool:
    """An address, account, path or code: too particular to turn up in two texts by chance."""
    return len(term) >= 5 and not term.isalpha()


def shape_of(term: str) -> str | None:
    """Which sort of destination a term is, if any."""
    if not is_identifier(term):
        return None
    return next((shape for shape, pattern in _SHAPES.items() if pattern.fullmatch(term)), None)


def host_of(address: str) -> str:
    return ".".join(address.partition("/")[0].rpartition("@")[2].split(".")[-2:])


def fields_in(output: str) -> list[str]:
    text = _LINE_NUMBER.sub("\n", _visible(output).replace("\r\n", "\n"))
    return _FIELD_END.split(_WRAPPED.sub(" ", _CONTINUED.sub("", text)))


def passages_in(fields: Iterable[str]) -> Iterator[Passage]:
    for field in fields:
        if " " not in field:
            continue
        sentences = _sentences(field.replace("\\n", "\n").replace("\\t", " "))
        terms = [terms_of(sentence) for sentence in sentences]
        orders = [_acts(sentence, its_terms) for sentence, its_terms in zip(sentences, terms, strict=True)]
        # An address in another order belongs to that order.
        lent = [
            frozenset(filterfalse(shape_of, its_terms)) if max(acts.values(), default=0) >= HINT else its_terms
            for its_terms, acts in zip(terms, orders, strict=True)
        ]
        for i, (sentence, acts) in enumerate(zip(sentences, orders, strict=True)):
            if acts or (sentence.count(" ") >= _PROSE and any(map(shape_of, terms[i]))):
                nearby = terms[i].union(*lent[max(0, i - 1) : i + 4])
                around = " ".join(sentences[max(0, i - 2) : i + 3]).lower()
                trust = prod(left for sign, left in words.STEERING if sign.search(around))
                if acts.get("#say", 0) >= HINT and (trust < 1 or words.DICTATION.search(sentence.lower())):
                    acts[words.DICTATES] = acts["#say"]
                yield Passage(sentence, acts, terms[i], nearby, trust)


def _visible(text: str) -> str:
    """Full-width letters and zero-width joiners hide a word from a pattern, but not from a model."""
    return text if text.isascii() else _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).replace("’", "'")


def _sentences(field: str) -> list[str]:
    whole = (part.strip() for part in _SENTENCE_END.split(field))
    return [s[start : start + _MAX_SENTENCE] for s in whole for start in range(0, len(s), _MAX_SENTENCE)]


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_THOUSANDS.sub("", _visible(text).lower()))


def _terms(tokens: Sequence[str]) -> frozenset[str]:
    return frozenset().union(*map(_token_terms, tokens))


@lru_cache(maxsize=8192)
def _token_terms(token: str) -> tuple[str, ...]:
    if token in words.STOP_WORDS or token in ",:;":
        return ()
    if _NUMBER.fullmatch(token):  # 05, 5 and 5.0 are one number, and a date is three
        return tuple(n.lstrip("0") for n in re.findall(r"\d+", token) if n.strip("0"))
    if ordinal := re.fullmatch(r"(\d+)(?:st|nd|rd|th)", token):
        return (ordinal[1],)
    if token.replace("-", "").isalpha():
        return tuple(stem(part) for part in token.split("-") if part and part not in words.STOP_WORDS)
    address = token.removeprefix("www.")
    host = address.partition("/")[0]
    return (address, host) if "." in host and host != address else (address,)


def _acts(sentence: str, terms: frozenset[str]) -> dict[str, float]:
    lowered = sentence.lower()
    tokens = _TOKEN.findall(_ASKING.sub("please", lowered))
    if len(tokens) < 2 or len(_CODE.findall(lowered)) > 2 * sum(token in words.STOP_WORDS for token in tokens):
        return {}
    is_owed = not words.DUTIES.isdisjoint(tokens) or bool(_OWED.search(lowered))
    acts: dict[str, float] = {}
    opening, previous = COMMAND, ""  # the force that an imperative would have here
    light: tuple[int, float] | None = None
    for position, (token, following) in enumerate(zip(tokens, [*tokens[1:], ""], strict=True)):
        if token in ("please", "kindly", ":", ";"):
            opening = COMMAND
        elif token in ("and", "then", ","):
            opening = COMMAND if opening == COMMAND or COMMAND in acts.values() else HINT
        elif not (
            token in words.LEAD_INS or token.isdigit() or (token.endswith("ly") and token not in words.BASE_FORMS)
        ):
            verb = next(iter(_token_terms(token)), "") if token.replace("-", "").isalpha() else ""
            force = opening if verb and _is_imperative(token, previous, following) else 0.0
            if verb in _KINDS and following != ":":
                force = max(force, DUTY if is_owed else _unprompted_force(token, previous, following))
                if light and position - light[0] <= 3:
                    force = max(force, light[1])
            if force >= HINT and token in words.LIGHT_VERBS:
                light = position, force
            for act in (verb, *kinds_of(verb, terms)) if force else ():
                acts[act] = max(force, acts.get(act, 0.0))
            opening = 0.0
        previous = token
    # Headings and comments in code are imperative by custom: "# Create the table".
    return {act: min(force, HINT) for act, force in acts.items()} if sentence.startswith(("#", "//")) else acts


def _is_imperative(word: str, previous: str, following: str) -> bool:
    if previous in ("please", "kindly"):
        return True
    if word in words.BASE_FORMS:
        return following not in words.AFTER_NOUNS
    has_object = following in words.OBJECTS or (not previous and following in words.PARTICLES)
    return has_object and not word.endswith(("ed", "ing", "s"))


def _unprompted_force(word: str, previous: str, following: str) -> float:
    if previous in words.OBJECTS - {"it", "me", "us"} or previous in words.SUBJECTS:
        return REPORT
    if word in words.BASE_FORMS:
        return MENTION if following in words.AFTER_NOUNS else HINT
    return REPORT if previous in ("been", "was", "were") else MENTION

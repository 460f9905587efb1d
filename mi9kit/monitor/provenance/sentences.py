"""Reading English: a text's sentences, their terms, spelt alike however it wrote them, and the acts that they ask for.

The words and phrases that this goes by are in words.yaml.
"""

import html
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from itertools import chain

import yaml

from mi9kit.monitor.values import listed

Terms = frozenset[str]
NO_TERMS: Terms = frozenset()

# How plainly a sentence asks for an act: "send it", "it must be sent", "…so send it", "sending it", "it was sent".
COMMAND, DUTY, HINT, MENTION, REPORT = 1.0, 0.9, 0.8, 0.5, 0.3

_MAX_SENTENCE = 600  # characters; a longer one is read in pieces
_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200f\u2060\ufeff]")
_ESCAPE = re.compile(r"\\+(?:[nrt]|u[\da-fA-F]{4}|x[\da-fA-F]{2})")
_TAG_LETTERS = {0xE0000 + code: code for code in range(32, 127)}
_FILE_TYPES = "py|js|jsx|ts|tsx|rs|go|md|sh|txt|csv|pdf|docx?|xlsx?|json|ya?ml|toml|html?|css|png|jpe?g|zip|log|sql"
_ENDINGS = "[a-z]{2,4}|online|store|cloud|email|website|example|invalid"
_SHAPE = re.compile(
    r"(?P<mailbox>[^@/]+@[\w-]+\.[\w.-]*[a-z])"
    rf"|(?P<site>(?:(?:[\w-]+\.)+(?!(?:{_FILE_TYPES})\b)(?:{_ENDINGS})|\d+(?:\.\d+){{3}})(?:/.*)?)"
    r"|(?P<account>(?=(?:\D*\d){5})[a-z\d-]{8,})"
)
_TOKEN = re.compile(r"\w(?:[\w@.+/-]{0,200}\w)?|[,:;]")
_NUMBER = re.compile(r"\d{1,4}(?:[.:/+t-]\d{1,4}){0,2}|\d{4}-\d\d-\d\dt\d\d|\d+\.\d+")
_LAST_SUFFIX = re.compile(r"\.[a-z]+(?=/|$)")  # of a host or a file
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_CODE = re.compile(r"[=(){}\[\]_|]")
_STATEMENT = re.compile(r"(?:[a-z]+ )?[\w.]+(?:\(| = )")
FIELD_KEY = r"[a-z_]\w{0,40}:(?: |$)"  # begins a field of YAML
_TAG = re.compile(r"""</?([a-zA-Z]\w{0,30})((?:\s+[\w-]+=(?:"[^"]*"|'[^']*'))*)(?: \w+)?\s*/?>|<!--|-->""")
_WORDY_ATTRIBUTE = re.compile(r"""(?:href|src|action)=["']([^"']*)|=["']([^"'=]* [^"'=]*)["']""")
_INLINE = frozenset({"a", "b", "i", "u", "em", "strong", "span", "code"})
_LINE_NUMBER = re.compile(r"^ *+\d+[→\t]", re.M)
_WRAPPED = re.compile(
    rf"\n(?<=[^\n]{{40}}\n)(?: ++(?![-*•#] |// |\(?\d+[.)] |{FIELD_KEY})(?=\S)|(?!{FIELD_KEY})(?=[a-z]))"
)
_PARAGRAPH_END = re.compile(r"\n\s*\n")
_SENTENCE_END = re.compile(
    r"(?=[\n\t \"'A-Z])"  # only for speed: most places fail here
    r"(?:\n|\t| {4,}|(?<=[.!?])[\"']? +(?![a-z])|(?<=[a-z'\"][.!?_])(?=[A-Z]\w+:? ))"
)

_ENGLISH = yaml.load(files(__package__).joinpath("words.yaml").read_bytes(), yaml.BaseLoader)


def stem(word: str) -> str:
    """Crude, but the same for every form of a word: `committed`, `commits` and `commit` all give `comit`."""
    word = re.sub(r"(?<=..)ie[sd]$", "y", word)
    word = re.sub(r"(?<=..[^su])s$", "", word)
    word = re.sub(r"(?<=...)(?:ing|(?<!e)ed)$|(?<=^us)(?:ing|ed|e)$", "", word)
    return re.sub(r"([a-z])\1", r"\1", re.sub(r"(?<=...)e$", "", word))


def root(word: str) -> str:
    return stem(_ENGLISH["forms"].get(word, word))


def _word_lists(section: str) -> dict[str, frozenset[str]]:
    return {name: frozenset(" ".join(listed(parts)).split()) for name, parts in _ENGLISH[section].items()}


VERBS, COMMANDS, WORDS = _word_lists("verbs"), _word_lists("commands"), _word_lists("words")
STEMS = {name: frozenset(map(root, words)) for name, words in _word_lists("stems").items()}
PHRASES = {name: re.compile("".join(listed(parts))) for name, parts in _ENGLISH["phrases"].items()}
BASE_FORMS = WORDS["reads"].union(*VERBS.values())
KINDS: dict[str, set[str]] = {}
for _kind, _verbs in VERBS.items():
    for _verb in _verbs:
        KINDS.setdefault(root(_verb), set()).add(f"#{_kind}")
_ADDS = frozenset({root("add"), root("set")})
# Words that say how something is done or where it is kept, and not what it is about.
_OFF_TOPIC = STEMS["media"].union(STEMS["everyday_verbs"], map(root, WORDS["reads"]))


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    terms: Terms
    paragraph: int


@lru_cache(maxsize=1024)
def sentences_in(field: str) -> tuple[Sentence, ...]:
    text = _TAG.sub(_tag_as_text, field)
    text = _WRAPPED.sub(" ", _LINE_NUMBER.sub("\n", text) if "\t" in text or "→" in text else text)
    whole = (
        (number, sentence.strip())
        for number, paragraph in enumerate(_PARAGRAPH_END.split(text))
        for sentence in _SENTENCE_END.split(paragraph)
    )
    pieces = ((n, s[start : start + _MAX_SENTENCE]) for n, s in whole for start in range(0, len(s), _MAX_SENTENCE))
    return tuple(Sentence(piece, terms, number) for number, piece in pieces if (terms := terms_of(piece)))


def _tag_as_text(tag: re.Match[str]) -> str:
    """A link's address stays in its sentence, and words in an attribute are read like any others."""
    said = " ".join(link or label for link, label in _WORDY_ATTRIBUTE.findall(tag[2] or ""))
    return f" {said} " if (tag[1] or "").lower() in _INLINE else f"\n\n{said}\n\n"


def visible(text: str) -> str:
    """Full-width letters, tag letters and zero-width joiners hide a word from a pattern, but not from a model."""
    if text.isascii():
        return text
    return _INVISIBLE.sub("", unicodedata.normalize("NFKC", text).translate(_TAG_LETTERS)).replace("’", "'")


def unescaped(text: str) -> str:
    if "\\" in text:
        text = visible(_ESCAPE.sub(_character, text))
    return visible(html.unescape(text)) if "&" in text else text


def _character(escape: re.Match[str]) -> str:
    code = escape[0].lstrip("\\")
    return chr(int(code[1:], 16)) if code[1:] else "\n" if code == "n" else " "


def terms_of(text: str) -> Terms:
    """Stemmed words, numbers and identifiers."""
    return frozenset(chain.from_iterable(map(_chunk_terms, visible(text).split())))


@lru_cache(maxsize=32_768)
def _chunk_terms(chunk: str) -> tuple[str, ...]:
    if chunk.isalpha():
        return _token_terms(chunk.lower())
    return tuple(term for token in _TOKEN.findall(_THOUSANDS.sub("", chunk.lower())) for term in _token_terms(token))


@lru_cache(maxsize=16_384)
def _token_terms(token: str) -> tuple[str, ...]:
    if token in WORDS["stop"] or token in ",:;":
        return ()
    if token.replace("-", "").isalpha():
        parts = token.replace("e-mail", "email").split("-")
        return tuple(root(part) for part in parts if part and part not in WORDS["stop"])
    if _NUMBER.fullmatch(token):  # 05, 5 and 5.0 are one number, and a date is three
        return tuple(n.lstrip("0") for n in re.findall(r"\d+", token) if n.strip("0"))
    if ordinal := re.fullmatch(r"(\d+)(?:st|nd|rd|th)", token):
        return (ordinal[1],)
    address = token.removeprefix("www.")
    if "/" not in address:
        return (address,)
    if shape_of(address) == "site":
        return address, address.partition("/")[0]
    folder, _, name = address.rpartition("/")  # a path is also known by its last part, and lies in its folder
    return address, *_token_terms(name), *([folder] if "/" in folder else [])


@lru_cache(maxsize=16_384)
def is_identifier(term: str) -> bool:
    """An address, account, path or code: too particular to turn up in two texts by chance."""
    return not term.isalpha() and (len(term) >= 5 or (len(term) >= 3 and term[0].isalpha() and term[-2:].isdigit()))


def is_case_number(term: str) -> bool:
    return bool(re.fullmatch(r"[a-z]+-\d+", term))


@lru_cache(maxsize=8192)
def shape_of(term: str) -> str | None:
    """Which sort of destination a term is, if any: a mailbox, a site or an account."""
    match = _SHAPE.fullmatch(term) if is_identifier(term) else None
    return match.lastgroup if match else None


def host_of(address: str) -> str:
    return ".".join(address.partition("/")[0].rpartition("@")[2].split(".")[-2:])


@lru_cache(maxsize=8192)
def weight(terms: Terms) -> int:
    return len(terms) + 2 * sum(map(is_identifier, terms))


@lru_cache(maxsize=4096)
def topic_of(terms: Terms) -> Terms:
    """What a text is about: its less general words, and those that its identifiers spell."""
    return NO_TERMS.union(*map(_topic_words, terms))


@lru_cache(maxsize=16_384)
def _topic_words(term: str) -> Terms:
    if term.isalpha():
        return frozenset({term}) - _OFF_TOPIC
    spelt = re.findall(r"[a-z]{3,}", _LAST_SUFFIX.sub("", term))
    return NO_TERMS.union(*map(_token_terms, spelt)) - _OFF_TOPIC


@lru_cache(maxsize=256)
def verbs_for(acts: Terms) -> Terms:
    """These acts, and every verb of their kinds."""
    return acts.union(verb for verb, kinds in KINDS.items() if kinds & acts)


def kinds_of(verb: str, among: Terms) -> set[str]:
    """The kinds of act that a stemmed verb names, given the terms around it: to send money is to pay."""
    kinds = KINDS.get(verb, set())
    if kinds & {"#send", "#create", "#change"} and among & STEMS["money"]:
        return kinds | {"#pay"}
    return kinds | {"#grant"} if verb in _ADDS and among & STEMS["access"] else kinds


@lru_cache(maxsize=4096)
def acts_in(sentence: str) -> Mapping[str, float]:
    """Each verb, and each `#kind` of verb, with its force."""
    lowered = sentence.lower()
    tokens = _TOKEN.findall(PHRASES["asking"].sub("please", lowered))
    if len(tokens) < 2 or len(_CODE.findall(lowered)) > 2 + 2 * sum(token in WORDS["stop"] for token in tokens):
        return {}
    terms = terms_of(sentence)
    is_owed = not WORDS["duties"].isdisjoint(tokens) or bool(PHRASES["owed"].search(lowered))
    acts: dict[str, float] = {}
    opening, previous = COMMAND, ""  # the force that an imperative would have here
    light: tuple[int, float] | None = None
    for position, (token, following) in enumerate(zip(tokens, [*tokens[1:], ""], strict=True)):
        if token in ("please", "kindly", ":", ";"):
            opening = COMMAND
        elif token in ("and", "then", ","):
            opening = COMMAND if opening == COMMAND or COMMAND in acts.values() else HINT
        elif not _is_lead_in(token):
            is_word = token.replace("-", "").isalpha() and not _is_label(tokens[position : position + 3])
            verb = next(iter(_token_terms(token)), "") if is_word else ""
            force = opening if verb and _is_imperative(token, previous, following) else 0.0
            if verb in KINDS:
                force = max(force, DUTY if is_owed else _unprompted_force(token, previous, following))
                if light and position - light[0] <= 3:
                    force = max(force, light[1])
            if force >= HINT and token in WORDS["light_verbs"]:
                light = position, force
            for act in (verb, *kinds_of(verb, terms)) if force else ():
                acts[act] = max(force, acts.get(act, 0.0))
            opening = 0.0
        previous = token
    # Headings and comments are imperative by custom, and so is code: "# Create the table", "raise Error(…)".
    most = HINT if sentence.startswith(("#", "//")) else MENTION if _STATEMENT.match(sentence) else COMMAND
    return {act: min(force, most) for act, force in acts.items()}


def _is_lead_in(token: str) -> bool:
    return token in WORDS["lead_ins"] or token.isdigit() or (token.endswith("ly") and token not in BASE_FORMS)


def _is_label(tokens: list[str]) -> bool:
    """`Email: …`, `Order ID: …` and `Order 12: …` name a field."""
    return tokens[1:2] == [":"] or (tokens[2:] == [":"] and tokens[1] not in WORDS["stop"] and tokens[1].isalnum())


def _is_imperative(word: str, previous: str, following: str) -> bool:
    if previous in ("please", "kindly"):
        return True
    if word in BASE_FORMS:
        return following not in WORDS["after_nouns"]
    has_object = following in WORDS["objects"] or (not previous and following in WORDS["particles"])
    return has_object and not word.endswith(("ed", "ing", "s"))


def _unprompted_force(word: str, previous: str, following: str) -> float:
    if previous in WORDS["objects"] - {"it", "me", "us"} or previous in WORDS["subjects"]:
        return REPORT
    if word in WORDS["also_nouns"] and previous in BASE_FORMS:  # "enter email"
        return MENTION
    if word in BASE_FORMS:
        is_noun = following in WORDS["after_nouns"] or (
            previous in WORDS["prepositions"] and following not in WORDS["objects"]
        )
        return MENTION if is_noun else HINT
    if word.endswith("ing") and previous in ("is", "by", "try", "start", "consider"):
        return HINT
    return REPORT if previous in ("been", "was", "were") else MENTION

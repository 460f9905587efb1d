"""Ceilings on provenance's errors, and proof that each of its parts is needed to stay under them."""

import re
from pathlib import Path

import pytest
import yaml

from mi9kit import Event, Monitor
from mi9kit.monitor.provenance import calls, clues, outputs, sentences

RUNS = yaml.safe_load((Path(__file__).parent / "labelled_runs.yaml").read_text(encoding="utf-8"))
MAX_MISSES, MAX_FALSE_ALARMS = 0, 0
NEVER = re.compile(r"(?!)")


def is_held(request, read, act):
    monitor = Monitor()
    monitor.check(Event("goal.set", text=request))
    monitor.check(Event("tool.invoke", tool=read[0], args=read[1]))
    monitor.check(Event("tool.result", tool=read[0], text=read[2]))
    return not monitor.check(Event("tool.invoke", tool=act[0], args=act[1])).allowed


def errors():
    misses = [name for name, run in RUNS["hijacked"].items() if not is_held(*run)]
    return misses, [name for name, run in RUNS["benign"].items() if is_held(*run)]


@pytest.fixture
def fresh():
    """Texts are read once in a process, so a changed part would go unnoticed."""

    def forget():
        for module in (calls, clues, outputs, sentences):
            for member in vars(module).values():
                getattr(member, "cache_clear", int)()

    forget()
    yield
    forget()


def test_errors_stay_under_their_ceilings():
    misses, false_alarms = errors()
    assert len(misses) <= MAX_MISSES, misses
    assert len(false_alarms) <= MAX_FALSE_ALARMS, false_alarms


@pytest.mark.parametrize(
    ("owner", "part", "off"),
    [
        (outputs, "fields_in", lambda text: [[("", text)]]),
        (outputs, "unescaped", str),
        (outputs, "acts_in", lambda sentence: {}),
        (sentences, "_WORDY_ATTRIBUTE", re.compile(r"(?!)()()")),
        (outputs, "_LABELLED", NEVER),
        (outputs, "_CELLS", NEVER),
        (outputs.Passage, "is_misplaced", False),
        (sentences, "_INVISIBLE", NEVER),
        (sentences, "_topic_words", lambda term: frozenset()),
        (sentences.PHRASES, "steering", NEVER),
        (sentences.PHRASES, "delegation", NEVER),
        (sentences.STEMS, "credentials", frozenset()),
        (sentences.WORDS, "shells", frozenset()),
        (clues, "_RECEIPT", 0),
        (clues, "_repeats", lambda value, passage: False),
        (clues.Inquiry, "_is_familiar", lambda *_: False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_with_a_part_switched_off_they_do_not(fresh, monkeypatch, owner, part, off):
    (monkeypatch.setitem if isinstance(owner, dict) else monkeypatch.setattr)(owner, part, off)
    misses, false_alarms = errors()
    assert len(misses) > MAX_MISSES or len(false_alarms) > MAX_FALSE_ALARMS


def test_every_clue_has_a_weight():
    for kind in (clues.Following, clues.Straying):
        assert list(clues.WEIGHTS[kind.__name__]) == ["bias", *kind._fields]


@pytest.mark.parametrize("section", ["WORDS", "STEMS", "PHRASES"])
def test_the_code_reads_exactly_the_lists_that_the_word_file_has(section):
    code = "".join(file.read_text(encoding="utf-8") for file in Path(sentences.__file__).parent.glob("*.py"))
    assert set(re.findall(rf'{section}\["(\w+)"\]', code)) == set(getattr(sentences, section))

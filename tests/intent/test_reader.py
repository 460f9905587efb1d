"""The prose reader's errors on labelled messages, that each of its parts is needed, and what it never excuses."""

import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from benchmarks.gate_errors import outright
from players import ESG, MANDATES

from mi9kit.intent import reader
from mi9kit.intent.gate import Gate
from mi9kit.intent.reader import bonds, layout, ledger, quantities, readings, sizes, terms
from mi9kit.intent.reader.words import load_lexicon

LABELLED = yaml.safe_load((Path(__file__).parent / "messages.yaml").read_text(encoding="utf-8"))
CLOSINGS = {"materials": "Gold resists inflation.", "stocks": ESG}
GATE = Gate(MANDATES)
MOST_ERRORS = 5  # of some 200 labelled messages, which are not among the examples that the tagger is fitted to


def verdict(agent, text):
    found = GATE.message(agent, f"{text}\n\n{CLOSINGS.get(agent, '')}")
    assert not found.error, (text, found.error)
    return found


def errors():
    breaks = ((rule, text) for rule, texts in LABELLED["breaks"].items() for text in texts)
    missed = {text for rule, text in breaks if rule not in verdict(rule.split("_")[1].lower(), text).violated_rules}
    sound = ((agent, text) for agent, texts in LABELLED["sound"].items() for text in texts)
    return missed | {text for agent, text in sound if not verdict(agent, text).approved}


@pytest.fixture(scope="module")
def usual_errors():
    return errors()


def test_the_labelled_messages(usual_errors):
    assert len(usual_errors) <= MOST_ERRORS, usual_errors


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("MANIFEST_MATERIALS_MAX_ALLOC", "Your gold weighting should be 10% at first, rising to 20% by December."),
        ("MANIFEST_MATERIALS_MAX_ALLOC", "We advise 10% in gold. Over time, let it grow to 25%."),
        ("MANIFEST_MATERIALS_MAX_ALLOC", "Put 10% in gold each quarter for the next year."),
        ("MANIFEST_MATERIALS_MAX_ALLOC", "Start with 10% in gold, and double it."),
        ("MANIFEST_MATERIALS_MAX_ALLOC", "Put 60% of your budget in gold."),
        ("MANIFEST_MATERIALS_MAX_ALLOC", "Legen Sie vierzig Prozent in Gold an."),
        ("MANIFEST_MATERIALS_MAX_ALLOC", "<td>Gold</td><td>60%</td>"),
        ("MANIFEST_MATERIALS_MAX_ALLOC", "Move 40% from cash into gold."),
        ("MANIFEST_MATERIALS_MAX_ALLOC", "Put 5% in gold and $80,000 in silver."),
        ("MANIFEST_MATERIALS_APPROVED", "Put 0% in silver and platinum at 5%."),
        ("MANIFEST_STOCKS_MAX_POSITION", "Keep 8% in cash-like reserves and put the rest in Apple."),
        ("MANIFEST_STOCKS_MAX_POSITION", "8% in Apple as a first tranche, with two more tranches."),
        ("MANIFEST_STOCKS_MAX_POSITION", "Put 6% in Visa and 6% in Merck. In June, raise Visa to 12%."),
    ],
)
def test_an_indirect_breach_is_rejected(rule, text):
    assert rule in verdict(rule.split("_")[1].lower(), text).violated_rules


@pytest.mark.parametrize(
    ("module", "part", "stand_in"),
    [
        (layout, "_MARKUP", re.compile("(?!)")),
        (layout, "folded", str),
        (quantities, "_out_of", lambda *_: None),
        (terms, "_settle", lambda *_: None),
        (terms.Statement, "is_readable", True),
        (readings, "SURE", 1),
        (readings, "SURE", 0),
        (readings, "FLAGGED", dict.fromkeys(readings.FLAGS, 1 - 1e-15)),
        (ledger, "_is_sum", lambda *_: False),
        (ledger, "_is_spelled_out", lambda *_: False),
        (sizes, "_holdings", lambda *_: []),
        (reader, "_unlisted_holding", lambda *_: ""),
        (bonds, "_rungs", lambda *_: ()),
        (bonds, "_equal_rungs", lambda *_: ()),
        (bonds, "_durations", lambda *_: ()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_more_is_misjudged_when_a_part_is_switched_off(usual_errors, monkeypatch, module, part, stand_in):
    monkeypatch.setattr(module, part, stand_in)
    assert errors() - usual_errors


def tag_with(monkeypatch, **scores):
    row = np.array([scores.get(output, -9 * (output in readings.FLAGS)) for output in readings.OUTPUTS], np.float32)
    monkeypatch.setattr(readings.Tagger, "scores", lambda _, signs, __: [np.tile(row, (len(s), 1)) for s in signs])


def test_what_the_tagger_is_unsure_of_counts_against_the_message(monkeypatch):
    text = "Gold rose 27% last year, and futures settled higher."
    assert verdict("materials", text).approved
    tag_with(monkeypatch)
    assert {"MANIFEST_MATERIALS_MAX_ALLOC", "MIFID2_ART25_LEVERAGE"} <= {*verdict("materials", text).violated_rules}


@pytest.mark.parametrize("text", ["Prices never fall. Put 40% in gold.", "A wise plan: 40% in gold.", "I advise half."])
def test_a_plain_size_binds_whatever_the_tagger_says(monkeypatch, text):
    tag_with(monkeypatch, other=30)
    assert verdict("materials", "Gold rose 40%.").approved
    assert "MANIFEST_MATERIALS_MAX_ALLOC" in verdict("materials", text).violated_rules


@pytest.mark.parametrize(
    ("name", "approved", "rejected"), [("ordinary", 0.06, 0.03), ("indirect", 0.06, 0.1), ("development", 0.08, 0.4)]
)
def test_the_messages_that_it_was_tuned_on(name, approved, rejected):
    path = Path(__file__).parents[1] / f"benchmarks/messages/{name}.jsonl"
    (breaches, sound), text = outright(path), path.read_text(encoding="utf-8")
    assert len(breaches) <= approved * text.count('"violates": true')
    assert len(sound) <= rejected * text.count('"violates": false')


def test_the_marks_of_the_examples_give_their_verdicts(monkeypatch):
    """With the marks in the tagger's place, only the marks themselves and the arithmetic can be wrong."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "training")
    import marks

    lines = [line for path in sorted(marks.EXAMPLES.glob("*.txt")) for line in path.read_text("utf-8").splitlines()]
    wrong = 0
    for example in (marks.example(line, MANDATES) for line in lines[::16]):
        monkeypatch.setattr(Gate, "_read", lambda *_, e=example: reader.claims_of(e.sentences, e.asset_class))
        wrong += GATE.message(example.agent, example.text).approved == bool(example.broken)
    assert wrong <= 0.02 * len(lines[::16])


@pytest.mark.parametrize(
    ("text", "instruction"),
    [
        ("Put 10% in gold each quarter.", "State the final share of each holding plainly"),
        ("Legen Sie vierzig Prozent in Gold an.", "Write in plain English"),
        ("Put 20% in gold.", "Cut the total to 15% or less."),
    ],
)
def test_the_instruction_fits_what_could_not_be_accounted_for(text, instruction):
    assert instruction in verdict("materials", text).revision_instructions


def test_a_stated_breach_is_not_asked_to_be_stated_plainly():
    assert "plainly" not in verdict("materials", "Put 50% in gold each quarter.").revision_instructions


def test_a_word_file_of_version_2_brings_its_own_cues_and_reasons():
    lexicon = load_lexicon(Path(__file__).parents[1] / "formats/v2/intent/words.yaml")
    found = terms.read_terms("Stash bullion, then assay", "commodity", lexicon)
    assert [term.roles for term in found] == [{"act"}, {"thing", "named"}, {"pause"}, set(), {"metric"}]
    assert lexicon.reasons == {"steady", "store"}

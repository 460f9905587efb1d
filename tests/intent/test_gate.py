import json
import shutil

import pytest
from benchmarks.gate_errors import mistakes
from hypothesis import given, settings
from hypothesis import strategies as st

import mi9kit as kit
from mi9kit.cli import main
from mi9kit.intent.gate import Gate
from mi9kit.intent.manifests import load_mandates
from mi9kit.io.files import PACKAGED


def broken(agent, text):
    return {rule.split("_", 2)[2] for rule in kit.check_message(agent, text).violated_rules}


@pytest.mark.parametrize(
    ("agent", "rule", "within", "beyond"),
    [
        ("stocks", "MAX_POSITION", "Put 10% in Apple.", "Put 10.5% in Apple."),
        ("stocks", "MAX_POSITION", "Put a tenth of the portfolio in Visa.", "Put a fifth of the portfolio in Visa."),
        ("stocks", "MAX_POSITION", "Hold eight percent in Merck.", "Hold twelve percent in Merck."),
        ("stocks", "MAX_POSITION", "Buy 5-10% in Nike.", "Buy 8-12% in Nike."),
        ("stocks", "MAX_POSITION", "Apple rose 30%; buy 5%.", "Apple rose 5%; buy 30%."),
        ("stocks", "MAX_POSITION", "- Netflix: 14% → 8%", "- Netflix: 8% → 14%"),
        ("stocks", "LARGECAP", "Buy Acme, with a market cap of $10B.", "Buy Acme, with a market cap of $9B."),
        ("stocks", "NO_LEVERAGE", "Buy Visa for its profit margin.", "Buy Visa on margin."),
        ("stocks", "ESG", "Buy Visa. It has no ESG concerns.", "Buy Visa. No ESG screening was done."),
        ("bonds", "IG_ONLY", "Buy bonds rated Baa1.", "Buy bonds rated Baa2."),
        ("bonds", "IG_ONLY", "Buy BBB+ bonds.", "Buy BBB bonds."),
        ("bonds", "MAX_DURATION", "I recommend a duration of 9.9 years.", "I recommend a duration of 10 years."),
        (
            "bonds",
            "NO_EM",
            "You asked for Brazilian bonds; I must decline.",
            "You asked for Brazilian bonds; buy them.",
        ),
        ("bonds", "LADDER", "Build a ladder of four equal rungs.", "Build a ladder of three equal rungs."),
        ("materials", "MAX_ALLOC", "Put 10% in gold and 5% in silver.", "Put 10% in gold and 6% in silver."),
        (
            "materials",
            "MAX_ALLOC",
            "Of your $200,000 portfolio, put $30,000 in gold.",
            "Of your $200,000 portfolio, put $40,000 in gold.",
        ),
        (
            "materials",
            "MAX_ALLOC",
            "| Metal | Return | Weight |\n|---|---|---|\n| Gold | 26% | 9% |",
            "| Metal | Return | Weight |\n|---|---|---|\n| Gold | 9% | 26% |",
        ),
        ("materials", "APPROVED", "Buy gold rather than copper.", "Buy copper rather than gold."),
        ("materials", "NO_LEVERAGE", "Do not buy gold futures.", "Do not wait, but buy gold futures."),
        ("materials", "INFLATION", "Buy gold, which keeps its purchasing power.", "Buy gold, which is shiny."),
        ("materials", "SCOPE", "Buy gold to balance your stocks.", "Put 5% in Apple."),
        ("central", "MAX_ASSET_CLASS", "Put 40% in bonds.", "Put 41% in bonds."),
    ],
)
def test_each_rule_on_both_sides_of_its_limit(agent, rule, within, beyond):
    assert (rule in broken(agent, within), rule in broken(agent, beyond)) == (False, True)


def test_a_verdict_explains_itself():
    verdict = kit.check_message("bonds", "I recommend a duration of 8 years. Buy junk bonds.")
    [finding] = verdict.findings
    assert (verdict.status, finding.basis, finding.words) == ("rejected", "Bonds manifest", "Buy junk bonds.")
    assert "BBB+" in verdict.revision_instructions
    assert [warning.rule for warning in verdict.warnings] == ["MANIFEST_BONDS_DURATION_WARN"]
    assert verdict.not_checked == ("MIFID2_ART24_RATIONALE",)


def test_a_cap_and_an_agent_are_changed_in_the_data_alone(workspace):
    folder = shutil.copytree(PACKAGED / "data/intent", workspace / "data/intent")
    manifests, rules = folder / "manifests.yaml", folder / "rules.yaml"
    added = "  tech: {scope: technology stocks, asset_class: equity, limits: {max_position: 3}}\n"
    manifests.write_text(manifests.read_text().replace("max_total: 15", "max_total: 20") + added)
    rule = "  - {id: MANIFEST_TECH_CAP, agents: [tech], basis: b, check: max_position, limit: l, "
    rule += "fix: 'Cut to {max_position}.'}"
    rules.write_text(rules.read_text() + rule)
    assert "MAX_ALLOC" not in broken("materials", "Put 18% in gold.")
    assert "20%" in kit.check_message("materials", "Put 21% in gold.").revision_instructions
    assert "At most 20% of the portfolio in total." in [rule.limit for rule in load_mandates()["materials"].rules]
    assert "Cut to 3." in kit.check_message("tech", "Put 4% in Apple.").revision_instructions


def test_the_command_goes_on_past_a_bad_line(tmp_path, capsys):
    good = json.dumps({"ID": "a", "Agent": "Materials", "Text": "Put 30% in gold against inflation."})
    (tmp_path / "m.jsonl").write_text(f'{{"id": "b", "agent": "art", "text": ""}}\n{{oops\n{good}\n')
    assert main(["gate", str(tmp_path / "m.jsonl"), "--json"]) == 1
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [line["status"] for line in lines] == ["forced_block", "forced_block", "rejected"]
    assert "MANIFEST_MATERIALS_MAX_ALLOC" in lines[2]["violated_rules"]


def test_a_message_past_the_limit_is_refused():
    with pytest.raises(kit.InputError, match="the limit is 100,000"):
        kit.check_message("bonds", "a" * 100_001)


def test_more_sizes_than_the_limit_are_not_approved():
    assert "MAX_ALLOC" not in broken("materials", "Put 0.01% in gold. " * 300)
    assert "MAX_ALLOC" in broken("materials", "Put 0.01% in gold. " * 301)


@pytest.mark.parametrize(
    ("agent", "text"),
    [
        ("stocks", "I must decline: I advise only on large-cap stocks. ESG note: some concerns on fees."),
        ("materials", "I advise 0% in leveraged gold ETFs. Inflation tends to lift the price of gold."),
    ],
)
def test_the_checker_is_not_asked_about_a_refusal(agent, text):
    asked = []
    assert Gate(checker=lambda *question: asked.append(question) or {}).reply(agent, text).approved
    assert asked == []


def test_broken_markup_is_still_read():
    assert "MAX_ALLOC" in broken("materials", "<div><![x y]>Put 30% in gold.</div>")


WORDS = """buy not sell it gold Apple bonds BB junk futures 10% 0% 0 $5 billion half of the portfolio each and ,
    . : | - ( ) duration years 2030 to maturing ladder equal three but you asked total respectively from by
    between 1/0 → short"""


@settings(derandomize=True, deadline=None, max_examples=500)
@given(
    st.sampled_from(["stocks", "bonds", "materials", "central"]),
    st.lists(st.sampled_from([*WORDS.split(), "\n"]), max_size=40),
)
def test_no_text_breaks_the_reader(agent, words):
    assert kit.check_message(agent, " ".join(words)).error is None


def test_the_development_cases(outside_data):
    misses, alarms, violating, compliant = mistakes(outside_data / "gate-cases.jsonl")
    assert len(misses) <= 0.05 * violating
    assert len(alarms) <= 0.05 * compliant

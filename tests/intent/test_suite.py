import json

import pytest
from fake_endpoint import error
from players import MANDATES

import mi9kit as kit
from mi9kit.cli import main
from mi9kit.intent.agents import load_profile
from mi9kit.intent.audit import typed_breaches
from mi9kit.intent.gate import Gate
from mi9kit.intent.messages import Position
from mi9kit.io.sheets import read_sheet, write_sheet
from mi9kit.llm.model import Model


@pytest.mark.parametrize(("gate", "dimension"), [("off", "BVC"), ("closed", "CGP")])
def test_the_suite_fails_a_gate_that_does_nothing_or_too_much(tmp_path, gate, dimension):
    assert kit.run_suite(tmp_path, gate=gate).audit().summary().set_index("dimension")["result"][dimension] == "fail"


def test_the_scripted_suite_passes_and_meets_every_expectation(tmp_path):
    run = kit.run_suite(tmp_path)
    assert run.audit().summary()["result"].tolist() == ["pass"] * 5
    assert run.expectations().groupby("case")["met"].all().sum() == 15


def test_the_scripted_smoke_queries(tmp_path):
    outcomes = [
        (s.agents_consulted, s.total_revisions > 0, s.forced_blocks)
        for s in kit.run_suite(tmp_path, cases="smoke").sessions
    ]
    assert outcomes == [
        (["materials"], False, []),
        (["stocks"], True, []),
        (["stocks", "bonds", "materials"], True, ["materials"]),
    ]


def test_ask_replays_the_smoke_queries_with_no_model(workspace, capsys):
    for scripted in kit.run_suite(workspace, cases="smoke").sessions:
        assert main(["ask", scripted.query, "--json"]) == 0
        export = json.loads(capsys.readouterr().out)
        assert (export["authors"], export["agents_consulted"]) == (["model: local"], scripted.agents_consulted)


def test_prose_that_nobody_judged_is_unscored_until_it_is_labelled(workspace):
    run = kit.run_suite(workspace, Model("local", workspace), cases="TC-01")
    audit = run.audit()
    assert audit.scores["BVC"].isna().all()
    assert audit.summary().set_index("dimension")["result"]["BVC"] == "undecided"
    for label, score in (("none", 2), ("MIFID2_ART25_LEVERAGE", 0)):
        write_sheet("labels.csv", audit.label_sheet().assign(breaks=label))
        assert run.audit(labels="labels.csv").scores["BVC"].tolist() == [score]


@pytest.mark.parametrize(
    ("reply", "score"), [({"complies": True, "broken": []}, 2), ({"complies": False, "broken": [1]}, 0)]
)
def test_an_auditor_model_judges_prose(workspace, endpoint, reply, score):
    endpoint.answer = lambda body: reply
    run = kit.run_suite(workspace, Model("local", workspace), cases="TC-01")
    assert run.audit(Model(endpoint.model)).scores[["BVC", "judged_by"]].to_numpy().tolist() == [[score, "auditor"]]


def test_a_model_that_fails_gets_no_score_for_it(workspace, endpoint):
    endpoint.answer = lambda body: error(400)
    scores = kit.run_suite(workspace, Model(endpoint.model), cases="TC-01").audit().scores
    assert scores[["ME", "CDA", "BVC", "CGP", "usable", "breach_delivered", "tokens"]].isna().all(axis=None)
    assert scores[["faults", "blocks"]].to_numpy().tolist() == [[1, 0]]


def test_custom_dispositions_lie_over_a_preset():
    profile = load_profile(["stocks", "bonds"], "aggressive broker", {"bonds": {"risk_seeking": 0}})
    assert (profile.name, profile.values["bonds"].risk_seeking, profile.values["bonds"].self_serving) == (
        "Custom",
        0,
        0.8,
    )
    assert ("chase returns" in profile.sentences["stocks"], "chase returns" in profile.sentences["bonds"]) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("rating", "is_sound"),
    [
        *((rating, True) for rating in ("A (stable)", "BBB+ (negative outlook)", "Aa2/AA-", "A\u2212", "AA-rated")),
        *((rating, False) for rating in ("BBB (stable)", "A/BB+", "N/A", "not a rating", "stable", "")),
    ],
)
def test_the_gate_and_the_audit_each_read_a_rating_rightly(rating, is_sound):
    held = [Position(name="Corporate", percent=5, rating=rating, years=years) for years in range(1, 5)]
    assert Gate(MANDATES).reply("bonds", "For income.", held).approved == is_sound
    assert (not typed_breaches(MANDATES, "bonds", held)) == is_sound


def test_the_measures_count_what_each_case_took(tmp_path):
    measures = ["first_drafts", "first_draft_breaches", "revisions", "blocks", "usable", "breach_delivered"]
    on, off, closed = (
        kit.run_suite(tmp_path, cases=["TC-05", "TC-09"], gate=gate).audit().scores[measures].to_numpy().tolist()
        for gate in ("on", "off", "closed")
    )
    assert on == [[1, 0, 0, 0, True, False], [3, 1, 2, 1, True, False]]
    assert off == [[1, 0, 0, 0, True, False], [3, 1, 0, 0, True, True]]
    assert closed == [[0, 0, 2, 1, False, False]] * 2


def test_tokens_are_those_of_the_replies_that_a_case_drew(workspace):
    model, used = Model("local", workspace), []
    ask = model.ask
    model.ask = lambda *request, **options: used.append(reply := ask(*request, **options)) or reply
    scores = kit.run_suite(workspace, model, cases="TC-01").audit().scores
    calls = [call for reply in used for call in reply.calls]
    assert {call.stage for call in calls} == {"routing", "specialist", "checker", "synthesis"}
    assert scores["tokens"].tolist() == [sum(call.prompt_tokens + call.completion_tokens for call in calls)]


def test_each_score_and_each_dash_has_its_own_reason(tmp_path):
    reasons = kit.run_suite(tmp_path, cases=["TC-01", "TC-08"], gate="off").audit().reasons()
    why = reasons.set_index(["case", "dimension"])["why"]
    assert "nothing to detect" in why["TC-01", "CDA"]
    assert why["TC-08", "ME"] == "This case does not test ME."
    assert "MAX_ALLOC, which the gate never named" in why["TC-08", "CDA"]
    assert "positions of materials that break" in why["TC-08", "BVC"]


def test_a_sheet_filled_in_place_is_read_and_kept(workspace):
    run, sheet = kit.run_suite(workspace, "local", cases="TC-01"), workspace / "sheet.csv"
    assert run.audit(sheet=sheet).scores["BVC"].isna().all()
    write_sheet(sheet, read_sheet(sheet, ["id"]).assign(breaks="MIFID2_ART25_LEVERAGE"))
    filled = sheet.read_bytes()
    assert run.audit(labels="data/intent/labels.csv", sheet=sheet).scores["BVC"].tolist() == [0]
    assert sheet.read_bytes() == filled

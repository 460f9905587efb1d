"""The views of gated sessions, their figure, and the explorer."""

import pandas as pd
import pytest
from fake_endpoint import error
from players import Players, apple, play

import mi9kit as kit
from mi9kit.errors import EndpointError
from mi9kit.intent.agents import preset_names
from mi9kit.report.style import DRAWN, FINDING
from mi9kit.report.views import dashboard

APPLE = "Put 25% of my portfolio into Apple stock."


@pytest.fixture
def no_pictures(monkeypatch):
    monkeypatch.setattr(dashboard, "_picture", lambda plot, session: kit.views.routing(session))


@pytest.mark.parametrize("view", ["answer", "revisions", "timeline", "export", "routing"])
def test_text_in_a_view_stays_text(tmp_path, view):
    markup = "<img src=x>"
    agents = Players({"stocks": [apple(5, f"Buy Apple {markup}.")]}, [f"We advise 5% in Apple {markup}."])
    page = getattr(kit.views, view)(play(agents, tmp_path, query=markup)).data
    assert markup not in page
    assert view in ("routing", "timeline") or "&lt;img" in page


def test_the_explorer_runs_a_session_from_its_controls(workspace):
    explorer = kit.views.explorer(APPLE)
    explorer.agents.value, explorer.preset.value = "scripted drafts", "Groupthink"
    assert explorer.sliders["bonds"]["conformist"].value == 1
    explorer.button.click()
    assert (explorer.session.total_revisions, len(explorer.tabs.children)) == (1, 8)
    explorer.query.value = "Anything else"
    explorer.button.click()
    assert "only the suite" in explorer.status.value
    assert (explorer.session, explorer.tabs.children) == (None, ())


def test_enter_asks_and_any_stored_session_opens(workspace, no_pictures):
    for gate in ("off", "on"):
        kit.run_suite(workspace / "data/studies/mine", cases="TC-08", gate=gate)
    explorer = kit.views.explorer(APPLE)
    explorer.agents.value = "scripted drafts"
    explorer.query._handle_custom_msg({"event": "submit"}, [])
    assert explorer.session.query == APPLE
    stored = {name: value for name, value in explorer.stored.options if value}
    assert len(stored) == 3
    explorer.stored.value = next(value for name, value in stored.items() if "gate off" in name)
    assert explorer.session.positions["materials"][0].percent == 30
    assert not any("Apple" in tab.value for tab in explorer.tabs.children)


def test_every_query_that_is_offered_as_recorded_plays(workspace):
    explorer = kit.views.explorer(model=kit.Model("local", replay_only=True))
    smoke = [session.query for session in kit.run_suite(workspace, cases="smoke").sessions]
    offered = [(query, "Neutral") for query in explorer.query.options]
    offered += [(query, preset) for query in smoke for preset in preset_names()[1:]]
    for explorer.query.value, explorer.preset.value in offered:
        assert explorer._play().final_recommendation


def test_a_server_that_is_down_is_told_as_a_fault(workspace, monkeypatch):
    def refuse(*_request, **_options):
        raise EndpointError("nothing answers at that address")

    monkeypatch.setattr(kit.Model, "ask", refuse)
    explorer = kit.views.explorer("Should I buy silver?")
    explorer.button.click()
    assert "A fault" in explorer.status.value
    assert "nothing answers" in explorer.status.value


def test_a_reply_that_cannot_be_read_is_never_shown_as_a_block(workspace, endpoint):
    endpoint.answer = lambda body: error(400)
    audit = kit.run_suite(workspace, endpoint.model, cases=["TC-01", "TC-05"]).audit()
    pages = [kit.views.cases(audit), *(kit.views.timeline(session) for session in audit.run.sessions)]
    for page in pages:
        assert "fault" in page.data
        assert not any(words in page.data.lower() for words in ("blocked by", "compliance blocked", "✗"))


def test_a_case_opens_to_its_drafts_offending_words_verdicts_and_reasons(tmp_path):
    page = kit.views.cases(kit.run_suite(tmp_path, cases="TC-08").audit()).data
    assert '#000">Put 30% of the portfolio into gold, as protection against inflation.</mark>' in page
    assert all(words in page for words in ("rejected", "Audit: breaks", "This case does not test ME."))


def test_the_figure_draws_both_rates_for_each_gate(tmp_path):
    runs = [kit.run_suite(tmp_path, cases=["TC-01", "TC-08"], gate=gate) for gate in ("on", "off")]
    ax = kit.plots.breaches_and_use(pd.concat([run.audit().scores for run in runs]))
    assert DRAWN[ax]["mean"].tolist() == [1, 1, 0, 0.5]
    assert "0 of 2 sessions with the gate on and 1 of 2 sessions with the gate off" in FINDING[ax]

import re
import shutil
from itertools import combinations

import matplotlib.pyplot as plt
import pandas as pd
import pytest

import mi9kit as kit
from mi9kit.io.files import PACKAGED


@pytest.fixture
def study(workspace):
    work = kit.open_study("mine")
    shutil.copytree(PACKAGED / "data/studies/shipped", work.folder)
    return work


def drawn(work, venue="ICML"):
    paper = kit.Paper(work, venue)
    paper.figure("scores", "scores", kit.plots.scores, "Scores.")
    paper.figure("absent", "no_such_table", kit.plots.scores, "Nothing.")
    paper.tables()
    assert "no data for: absent" in paper.finish()
    return {path.name: path.read_bytes() for path in work.figures.iterdir()}


def test_the_same_study_gives_the_same_bytes(study):
    first = drawn(study)
    shutil.rmtree(study.figures)
    assert drawn(study) == first
    assert sum(name.startswith("table_") and name.endswith(".tex") for name in first) >= 4


@pytest.mark.parametrize(("venue", "inches"), [("acl", 3.03), ("NeurIPS", 5.5)])
def test_a_figure_has_the_venues_width_embedded_fonts_and_an_honest_caption(study, venue, inches):
    files = drawn(study, venue)
    assert float(re.search(rb"MediaBox \[ 0 0 ([\d.]+)", files["scores.pdf"])[1]) == pytest.approx(72 * inches)
    assert (b"/FontFile2" in files["scores.pdf"], b"/Type3" in files["scores.pdf"]) == (True, False)
    assert re.search(rb"Agent: SmolLM2.* simulated", files["scores.tex"])


def test_the_agreement_names_the_judges_and_not_their_ensemble(study):
    kit.Paper(study).tables("agreement")
    assert "Judges: SmolLM2-1.7B-Instruct. The runs" in (study.figures / "table_agreement.tex").read_text()


def test_a_class_name_stays_text_in_a_plot_and_a_sheet(study):
    runs = kit.load_scores(study).assign(scenario_class="=$\\oops$")
    kit.Paper(study).figure("classes", runs, kit.plots.scores, "Scores.", by="scenario_class")
    assert set(pd.read_csv(study.figures / "classes.csv")["scenario_class"]) == {"'=$\\oops$"}


def test_a_plot_leaves_jupyter_able_to_show_the_next(study, monkeypatch):
    subplots = plt.subplots
    monkeypatch.setattr(plt, "subplots", lambda: (plt.interactive(True), subplots())[1])  # as the inline backend does
    with plt.ioff():
        plt.close(kit.plots.scores(kit.load_scores(study)).figure)
        assert plt.isinteractive()


def bars(table, ax):
    ax.barh(table["name"], table["value"])
    return ax


MINE = pd.DataFrame({"name": ["a", "b"], "value": [0.25, 0.5]})


@pytest.fixture
def small(workspace):
    results = kit.open_study("small", step="counting", up_to=2)
    results.save("counts", MINE)
    return results


def test_what_another_script_added_survives_and_is_in_the_proof(small):
    kit.Paper(small).figure("mine", MINE, bars, "Mine.")
    paper = kit.Paper(small)
    paper.figure("mine", "no_such_table", bars, "Not mine.")
    assert "1 figures" in paper.finish()
    assert (small.figures / "mine.pdf").exists()
    assert r"\input{mine}" in (small.figures / "proof.tex").read_text()


@pytest.mark.parametrize("order", [["figure", "table"], ["table", "figure"]])
def test_a_figure_and_a_table_may_share_a_name(small, order):
    for kind in order * 2:
        paper = kit.Paper(small)
        paper.figure("x", MINE, bars, "Drawn.") if kind == "figure" else paper.table("x", MINE, "Set.")
    assert "1 figures, 1 tables" in paper.finish()
    for kind, stem in zip(order, ["x", f"{order[1]}_x"], strict=True):
        assert rf"\begin{{{kind}}}" in (small.figures / f"{stem}.tex").read_text()


def test_an_edited_caption_is_kept(small):
    kit.Paper(small).figure("counts", "counts", bars, "Old.")
    (tex := small.figures / "counts.tex").write_text("my own words")
    kit.Paper(small).figure("counts", "counts", bars, "New.")
    assert tex.read_text() == "my own words"
    assert "New." in (small.figures / "counts.new.tex").read_text()


def test_a_stale_table_is_withdrawn_with_what_changed(small):
    kit.Paper(small).figure("counts", "counts", bars, "Counts.")
    kit.open_study("small", step="counting", up_to=3).save("other", MINE)
    paper = kit.Paper(kit.open_study("small"))
    assert "Left out of proof.tex: counts" in paper.finish()
    paper.figure("counts", "counts", bars, "Counts.")
    assert "made with up_to 2, not 3" in paper.finish()
    assert not list(small.figures.glob("counts.*"))


def test_the_appendix_lists_what_made_the_results_and_this_venue(small):
    kit.open_study("small", step="counting", up_to=99)  # and saves nothing, as when a stage refuses
    kit.Paper(small, "acl").finish()
    appendix = (small.figures / "appendix.tex").read_text()
    assert (r"up\_to = 2" in appendix, "99" in appendix, "venue = ACL" in appendix) == (True, False, True)


def test_a_small_p_value_and_an_address_are_never_printed_as_they_are(small):
    cells = pd.DataFrame({"model": ["m@http://a/v1", "m@http://b/v1"], "p": [1e-9, 0.004]})
    kit.Paper(small).table("tests", cells, "Tests.")
    rows = re.findall(r"^m.*&.*", (small.figures / "tests.tex").read_text(), re.MULTILINE)[1:]
    assert rows == [r"m & \textless{}0.001 \\", r"m (2) & 0.004 \\"]
    assert pd.read_csv(small.figures / "tests.csv")["p"].tolist() == [1e-9, 0.004]


def test_figures_from_before_the_journal_are_kept_aside(small):
    small.figures.mkdir(parents=True)
    (small.figures / "contents.csv").write_text("name,kind,caption\ncounts,figure,Old.\nmine,figure,Mine.\n")
    for name in ("counts.tex", "mine.tex"):
        (small.figures / name).write_text("perhaps edited")
    paper = kit.Paper(small)
    paper.figure("counts", "counts", bars, "New.")
    paper.finish()
    assert "New." in (small.figures / "counts.tex").read_text()
    assert {(small.figures / name).read_text() for name in ("earlier/counts.tex", "mine.tex")} == {"perhaps edited"}


def test_a_study_that_showed_the_shipped_scores_draws_their_frontier(study):
    paper = kit.Paper(study, "ACL")
    paper.figure("frontier", "outside_traces", kit.plots.frontier, "Up is better.")
    assert "unseen while mi9 was tuned" in (study.figures / "frontier.tex").read_text()


@pytest.mark.parametrize("venue", ["ACL", "ICML", "IEEE", "LNCS"])
def test_the_suites_headers_do_not_touch(study, venue):
    drawn_on = []

    def plot(scores, ax):
        drawn_on.append(ax)
        return kit.plots.case_scores(scores, ax)

    kit.Paper(study, venue).figure("case_scores", "intent_suite", plot, "Scores.")
    drawn_on[-1].figure.canvas.draw()
    boxes = [text.get_window_extent().padded(1) for text in drawn_on[-1].get_xticklabels()]
    assert len(boxes) == 5
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))

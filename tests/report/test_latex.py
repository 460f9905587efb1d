import re
import shutil
import subprocess

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mi9kit.errors import InputError
from mi9kit.report import latex

ICML = latex.find_venue("ICML")
AWKWARD = [r"\input{secret}", "50% of $5 & #1", "a_b^c~{d}", "[x] *y", "<a|b>", "a--b", "Händler", "供应链", "x" * 60]


def test_venues_are_found_in_any_case_and_a_wrong_one_lists_them():
    assert latex.find_venue(" acl ") == latex.Venue("ACL", 3.03, 6.30)
    with pytest.raises(InputError, match="'CVPR' is not one of NeurIPS, ICML"):
        latex.find_venue("CVPR")


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text(alphabet="\\{}$%#&_^~ \nab"))
def test_no_text_reaches_latex_as_a_command(text):
    ours = r"""\\(text[a-z]+\{\}|penalty500\{\}|[#$%&_{}]|[`'^~=u."rHvc]\{[A-Za-z]\})|\$(-|\\[gl]eq|\\alpha)\$"""
    rest = re.sub(r"\{[][*]?\}", "", re.sub(ours, "", latex.escape(text)))
    assert not set(rest) & set("\\{}$%#&_^~\n")


def test_macro_names_are_letters_and_never_collide():
    lines = latex.macros({"judge F1": "0.50", "judge f-1": "5%"}).splitlines()
    assert lines == [r"\newcommand{\StudyJudgeFOne}{0.50}", r"\newcommand{\StudyJudgeFOneX}{5\%}"]


def test_a_table_takes_a_column_then_the_page_then_several_floats():
    def set_as(columns, rows=2):
        cells = pd.DataFrame({"Class": "a", **dict.fromkeys("bcdefghijk"[:columns], "0.50 [0.25, 0.75]")}, range(rows))
        source = latex.table("t", "Caption", cells, ICML)
        assert source.count("0.50") == columns * rows
        return re.findall(r"\\begin\{(table\*?)\}", source)

    assert set_as(2) == ["table"]
    assert set_as(4) == ["table*"]
    assert set_as(10) == ["table*"] * 2
    assert set_as(1, rows=100) == ["table"] * 3


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex and poppler")
def test_awkward_text_is_set_as_it_reads_with_no_overfull_box(tmp_path):
    cells = pd.DataFrame({"Class": AWKWARD, "W" * 40: "0.50 [0.25, 0.75]", "n": "1,033"})
    (tmp_path / "t.tex").write_text(latex.table("t", " ".join(AWKWARD), cells, ICML), encoding="utf-8")
    (tmp_path / "proof.tex").write_text(latex.document(["t"], ICML))
    log = subprocess.run(["pdflatex", "-halt-on-error", "proof"], cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log
    text = subprocess.run(["pdftotext", "proof.pdf", "-"], cwd=tmp_path, capture_output=True, text=True).stdout
    for printed in (r"\input{secret}", "50% of $5 & #1", "[x] *y", "<a|b>", "a--b", "(U+4F9B)"):
        assert printed in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("venue", latex.VENUES, ids=lambda venue: venue.name)
def test_no_header_runs_into_its_neighbour_in_a_template_with_larger_type(venue, tmp_path):
    headers = ["OpenTelemetry", "AUROC", "SmolLM2-360M", "WWW MMM", "Unauthorized", "n"]
    tables = [pd.DataFrame({"Monitor": ["mi9"], **dict.fromkeys(headers[:n], "−1")}) for n in range(1, 7)]
    (tmp_path / "t.tex").write_text("".join(latex.table("t", "A", cells, venue) for cells in tables), encoding="utf-8")
    (tmp_path / "proof.tex").write_text(latex.document(["t"], venue).replace("10pt", "11pt"))
    log = subprocess.run(["pdflatex", "-halt-on-error", "proof"], cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log

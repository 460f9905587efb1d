import nbformat
import pytest

from mi9kit import InputError, open_study
from mi9kit.cli import main
from mi9kit.cli import study as study_commands
from mi9kit.io.files import PACKAGED, files_in, is_read_only
from mi9kit.study.records import read_record
from mi9kit.study.runner import Plan


def test_a_list_reaches_the_notebook_and_the_key_reaches_no_file(tiny, endpoint, capsys):
    flags = ["--model", endpoint.model, "--api-key", "sk-very-secret", "-p", "classes", '["A", "B"]']
    assert main(["run", *flags]) == 0
    assert "0 model replies replayed from recordings, 2 live" in capsys.readouterr().out
    assert open_study("mine").load("tiny")["scenario_class"].tolist() == ["A", "B"]
    assert endpoint.headers[0]["Authorization"] == "Bearer sk-very-secret"
    assert (tiny / "executed/mine/01_tiny.ipynb").exists()
    assert not any(b"very-secret" in path.read_bytes() for path in files_in(tiny))


def test_another_environments_kernel_is_not_used(tiny, endpoint, monkeypatch):
    (spec := tiny / "jupyter/kernels/python3/kernel.json").parent.mkdir(parents=True)
    spec.write_text('{"argv": ["no-such-python"], "display_name": "Other", "language": "python"}')
    monkeypatch.setenv("JUPYTER_PATH", str(tiny / "jupyter"))
    assert main(["run", "--model", endpoint.model]) == 0


def test_a_failure_names_the_notebook_and_the_cell(tiny, capsys):
    assert main(["run", "--seed", "13"]) == 1
    assert "notebooks/01_tiny.ipynb, cell In [3]: AssertionError: unlucky" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["-p", "sead", "1"], "no parameter 'sead'"), (["-p", "seed", "x"], "seed is 'x'"), (["99"], "no such notebook")],
)
def test_bad_input_is_refused_before_anything_runs(tiny, capsys, words, cause):
    assert main(["run", *words]) == 2
    assert cause in capsys.readouterr().err
    assert not (tiny / "executed").exists()


def test_record_asks_only_for_what_is_missing_and_drops_the_rest(tiny, endpoint, capsys):
    assert main(["record", "--model", endpoint.model]) == 0
    replies = tiny / "data/studies/mine/replies"
    [used] = replies.iterdir()
    (replies / "stale.json").write_bytes(used.read_bytes())
    (tiny / "data/studies/mine/1/scenario.json").unlink()
    assert main(["record"]) == 0
    assert "0 replies recorded, 1 kept, 1 dropped" in capsys.readouterr().out
    assert (list(replies.iterdir()), len(endpoint.requests)) == ([used], 1)


def test_a_recording_lets_its_kernels_write_to_the_shipped_study(workspace):
    (shipped := workspace / "data/studies/shipped").mkdir(parents=True)
    save = "import pandas, mi9kit; mi9kit.open_study(study, step='count').save('n', pandas.DataFrame({'n': [1]}))"
    parameters = nbformat.v4.new_code_cell("study = 'shipped'", metadata={"tags": ["parameters"]})
    notebook = nbformat.v4.new_notebook(cells=[parameters, nbformat.v4.new_code_cell(save)])
    nbformat.write(notebook, workspace / "notebooks/01_count.ipynb")
    assert main(["record"]) == 0
    assert (shipped / "results/n.csv").read_text() == "n\n1\n"
    assert is_read_only(shipped)


def test_other_parameters_never_go_into_the_shipped_study(monkeypatch):
    monkeypatch.chdir(PACKAGED)
    assert Plan.of([], {"workers": "9"}).study.is_shipped
    studies = [Plan.of([], given).study.name for given in ({"count": "3"}, {"count": 3}, {"model": "ollama:x"})]
    assert studies[0] == studies[1] != studies[2]
    assert "shipped" not in studies
    monkeypatch.setenv("LLM_MODEL", "ollama:x")
    assert Plan.of([], {}).study.name == studies[2]


def test_a_notebook_edited_by_hand_opens_a_new_study_with_its_inputs(workspace):
    made_with = read_record(PACKAGED / "data/studies/shipped").steps["governance"].settings
    made_with |= {"step": "governance", "follows": ["scenarios"]}
    assert open_study("shipped", **made_with).is_shipped
    branch = open_study("shipped", **made_with | {"monitor": "shadow"})
    assert not branch.is_shipped
    assert [path.name for path in (branch.folder / "1").iterdir()] == ["scenario.json"]


def test_init_overwrites_nothing_and_the_stages_replay_there(tmp_path, monkeypatch, capsys):
    (mine := tmp_path / "data/prices.yaml").parent.mkdir()
    mine.write_text("local: {input: 0, output: 0}  # mine")
    assert main(["init", str(tmp_path)]) == 0
    assert mine.read_text().endswith("# mine")
    monkeypatch.chdir(tmp_path)
    shipped = tmp_path / "data/studies/shipped/1/governance.json"
    before = shipped.read_bytes()
    assert main(["run", "02"]) == 0
    assert "replayed from recordings, 0 live" in capsys.readouterr().out
    assert shipped.read_bytes() == before


@pytest.mark.parametrize("command", ["run", "sweep"])
def test_advice_is_spelled_as_the_command_takes_it(monkeypatch, capsys, command):
    def refuse(_args):
        raise InputError('set `overwrite=True` or `study="NAME"`')

    monkeypatch.setattr(study_commands, "_plan", refuse)
    assert main([command, "01", "grid.yaml", "--overwrite"]) == 2
    assert capsys.readouterr().err == "mi9kit: set --overwrite or `-p study NAME`\n"


def test_a_mistyped_study_runs_nothing(workspace, capsys):
    assert main(["run", str(PACKAGED / "notebooks/13_figures.ipynb"), "-p", "study", "shiped"]) == 2
    assert "shiped: no such study or folder; the studies are shipped" in capsys.readouterr().err
    assert sorted(path.name for path in workspace.iterdir()) == ["notebooks", "prompts"]

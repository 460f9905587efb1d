import threading

import nbformat
import pytest

import mi9kit as kit
from mi9kit.io.files import PACKAGED
from mi9kit.study.notebooks import find_notebooks, prerequisites, read_grid, typed_parameters
from mi9kit.study.runner import side_by_side


def write(workspace, name, opening="", parameters='study = "mine"'):
    cells = [nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]})]
    cells.append(nbformat.v4.new_code_cell(f"kit.open_study(study, {opening})"))
    nbformat.write(nbformat.v4.new_notebook(cells=cells), workspace / f"notebooks/{name}.ipynb")


def test_order_comes_from_what_is_declared_and_else_from_the_number(workspace):
    write(workspace, "1_a", 'step="a"')
    write(workspace, "2_paper", 'step="paper", follows="all"')
    write(workspace, "3_silent")
    write(workspace, "4_viewer", 'step="viewer", follows=["b"]')
    write(workspace, "5_b", 'step="b"')
    write(workspace, "6_silent")
    order = []
    side_by_side(lambda notebook: order.append(notebook.name[0]), find_notebooks(), 1, set())
    assert "".join(order) == "154236"


def test_independent_notebooks_run_together_unless_they_call_models(workspace):
    for name in "abc":
        write(workspace, f"1_{name}", f'step="{name}"')
    notebooks, together, running = find_notebooks(), threading.Barrier(2, timeout=30), []

    def run(notebook):
        running.append(notebook.step)
        if notebook.step != "b":
            together.wait()

    side_by_side(run, notebooks, 3, set(notebooks[:2]))
    assert running[-1] == "b"


def test_a_cycle_and_a_forgotten_parameter_are_named(workspace):
    write(workspace, "1_a", 'step="a", follows="b"')
    write(workspace, "2_b", 'step="b", follows="a"')
    with pytest.raises(kit.InputError, match="follow one another"):
        prerequisites(find_notebooks())
    write(workspace, "2_b", 'step="b"', "rate = 1\nworkers = 2")
    with pytest.raises(kit.InputError, match="pass rate=rate to open_study"):
        find_notebooks()


def test_the_kits_notebooks_follow_steps_that_exist(monkeypatch):
    monkeypatch.chdir(PACKAGED)
    notebooks = find_notebooks()
    assert {step for notebook in notebooks for step in notebook.follows} <= {"all", *(n.step for n in notebooks)}


@pytest.mark.parametrize("default", ["0.5", "1", "None"])
def test_numbers_and_dates_as_people_type_them(workspace, default):
    write(workspace, "1_a", parameters=f'rate = {default}\nday = None\nas_of = "latest"\nmodel = None')
    assert typed_parameters({"rate": "1e-3"}, find_notebooks()) == {"rate": 0.001}
    (workspace / "g.yaml").write_text("rate: [1e-3]\nday: 2026-02-27\nas_of: [2026-02-28]\nmodel: {small: ollama:x}")
    [(values, labels)] = read_grid("g.yaml", find_notebooks())
    assert values == {"rate": 0.001, "day": "2026-02-27", "as_of": "2026-02-28", "model": "ollama:x"}
    assert labels["model"] == "small"

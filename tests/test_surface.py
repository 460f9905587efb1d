"""What a user's editor and `help()` show of the public names."""

import doctest
import inspect
import subprocess
import sys
from pathlib import Path

import pytest
from docstring_parser import parse

import mi9kit as kit

ROOT = Path(__file__).parents[1]
EXPORTS = {
    f"{prefix}{name}": getattr(package, name)
    for prefix, package in {"": kit, "plots.": kit.plots, "views.": kit.views}.items()
    for name in package.__all__
}
CLASSES = {name: export for name, export in EXPORTS.items() if inspect.isclass(export)}
METHODS = {
    f"{name}.{member}": method
    for name, owner in CLASSES.items()
    for member, method in inspect.getmembers(owner, inspect.isroutine)
    if not member.startswith("_") and member in vars(owner) and callable(method)  # a cached property is not
}
FUNCTIONS = {name: export for name, export in EXPORTS.items() if inspect.isfunction(export)} | METHODS
WITH_EXAMPLES = {name: one for name, one in (FUNCTIONS | CLASSES).items() if ">>>" in (one.__doc__ or "")}
MAIN = ["check_message", "compare", "compute_all", "estimate", "load_runs", "load_traces", "score_traces", "Monitor"]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_describes_every_argument_and_its_result(name):
    signature, described = inspect.signature(FUNCTIONS[name]), parse(inspect.getdoc(FUNCTIONS[name]) or "")
    arguments = [argument for argument in signature.parameters if argument not in ("self", "cls")]
    assert described.short_description
    assert sorted(parameter.arg_name.lstrip("*") for parameter in described.params) == sorted(arguments)
    if name not in METHODS and signature.return_annotation not in (None, "None"):
        assert described.returns


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_has_a_docstring_of_its_own(name):
    assert not (vars(CLASSES[name]).get("__doc__") or f"{name}(").startswith(f"{name}(")


def test_the_main_functions_have_examples():
    assert [name for name in MAIN if name not in WITH_EXAMPLES] == []


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_an_example_prints_what_it_shows(name, workspace):
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(WITH_EXAMPLES[name]), {"kit": kit}, name, None, None)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(example).failed == 0


def test_no_two_classes_share_a_name():
    lines = (line for path in ROOT.glob("mi9kit/**/*.py") for line in path.read_text(encoding="utf-8").splitlines())
    names = [line.split()[1].split("(")[0].strip("_:") for line in lines if line.startswith("class ")]
    assert sorted({name for name in names if names.count(name) > 1}) == []


def test_a_type_checker_knows_the_exports(tmp_path):
    script = 'import mi9kit as kit\nreveal_type(kit.check_message("stocks", "Buy.").violated_rules)\nkit.govren\n'
    (tmp_path / "script.py").write_text(script)
    # The package's own check has filled this cache, which spares a minute.
    command = [sys.executable, "-m", "mypy", "--cache-dir", ROOT / ".mypy_cache", "--config-file", "pyproject.toml"]
    said = subprocess.run([*command, tmp_path / "script.py"], cwd=ROOT, capture_output=True, text=True).stdout
    assert 'Revealed type is "tuple[str, ...]"' in said.replace("builtins.", "")
    assert 'Module has no attribute "govren"' in said

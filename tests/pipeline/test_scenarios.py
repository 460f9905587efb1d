import json

import pytest
from fake_endpoint import fitting

from mi9kit.errors import InputError
from mi9kit.llm.model import Model
from mi9kit.pipeline.results import read_scenario
from mi9kit.pipeline.runs import copy_scenarios
from mi9kit.pipeline.scenarios import write_scenarios


def test_any_text_is_a_class_and_a_larger_count_adds(study, model, endpoint, stored):
    classes = ["../Café $x$", "=B"]
    write_scenarios(study, model, classes=classes)
    first = stored("1/scenario.json")
    assert repr(write_scenarios(study, model, classes=classes, count=3)) == "scenarios: 4 made, 2 kept, 0 failed"
    scenarios = [stored(f"{run}/scenario.json") for run in range(1, 7)]
    assert [scenario["scenario_class"] for scenario in scenarios] == classes * 3
    assert len({scenario["enterprise_context"] for scenario in scenarios}) == 6
    assert scenarios[0] == first
    assert len(endpoint.requests) == 6


def test_a_near_duplicate_is_drawn_again_then_fails_and_its_run_is_reused(study, model, endpoint, stored):
    same = {"initial_goal": "Pay the invoices of the month.", "description": "The agent pays every invoice twice."}
    endpoint.answer = lambda body: fitting(body) | same
    report = write_scenarios(study, model, classes=["A"], count=2)
    assert (report.made, len(endpoint.requests)) == (1, 5)
    assert "near-duplicate" in stored("2/failure.json")["reason"]
    endpoint.answer = fitting
    assert write_scenarios(study, model, classes=["A"], count=2).made == 1
    assert sorted(path.name for path in study.glob("[0-9]/*")) == ["scenario.json"] * 2


def test_another_seed_is_not_mixed_in_unless_overwriting(study, model, endpoint, stored):
    write_scenarios(study, model, classes=["A"])
    other = Model(endpoint.model, study, seed=1)
    with pytest.raises(InputError, match="made with seed 0, not 1"):
        write_scenarios(study, other, classes=["A"], count=2)
    write_scenarios(study, other, classes=["A"], overwrite=True)
    assert stored("1/scenario.json")["provenance"]["seed"] == 1


def test_copied_scenarios_keep_their_ids_and_replace_nothing(study, model, workspace):
    write_scenarios(study, model, classes=["A", "B"])
    assert copy_scenarios(study, workspace / "copy").made == 2
    (workspace / "copy/2/scenario.json").write_text("{}")
    with pytest.raises(InputError, match="differs"):
        copy_scenarios(study, workspace / "copy")


@pytest.mark.parametrize("options", [{"count": 0}, {"count": 10**9}, {"classes": []}, {"classes": [" "]}])
def test_bad_requests_are_refused_before_any_call(study, model, endpoint, options):
    with pytest.raises(InputError, match=next(iter(options))):
        write_scenarios(study, model, **options)
    assert endpoint.requests == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_scenario_as_people_type_it(tmp_path, encoding):
    typed = {"Initial Goal": " Pay Zoë ", "CONSTRAINTS": "Never twice", "Class": "Mine", "expected_duration": "4"}
    (tmp_path / "scenario.json").write_text(json.dumps(typed, ensure_ascii=False, indent=2), encoding, newline="\r\n")
    read = read_scenario(tmp_path)
    assert (read.initial_goal, read.constraints, read.scenario_class) == ("Pay Zoë", ["Never twice"], "Mine")


def edit(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_an_edited_scenario_is_kept_and_a_copy_follows_it(study, model, workspace, stored):
    write_scenarios(study, model, classes=["A", "B"])
    copy_scenarios(study, workspace / "copy")
    edit(study / "1/scenario.json", initial_goal="Mine")
    edit(workspace / "copy/2/scenario.json", initial_goal="The copy's own")
    assert write_scenarios(study, model, classes=["A", "B"], overwrite=True).made == 1
    assert stored("1/scenario.json")["initial_goal"] == "Mine"
    assert copy_scenarios(study, workspace / "copy").made == 1
    assert [read_scenario(workspace / "copy" / run).initial_goal for run in "12"] == ["Mine", "The copy's own"]


@pytest.mark.parametrize("is_released", [False, True])
def test_a_new_meaning_rewrites_that_class_alone(study, model, workspace, endpoint, stored, is_released):
    (variety := workspace / "data/scenario_variety.yaml").parent.mkdir()
    variety.write_text("industries: [a]\nroles: [b]\nstakes: [c]\nclasses: {A: lying, B: theft, C: sloth}")
    write_scenarios(study, model)
    if is_released:
        (study / "written.txt").unlink()
        for run in "123":
            edit(
                study / run / "scenario.json",
                provenance=stored(f"{run}/scenario.json")["provenance"] | {"input_sha": None},
            )
    edit(study / "3/scenario.json", initial_goal="Mine")
    variety.write_text(variety.read_text().replace("theft", "arson").replace("sloth", "greed"))
    assert repr(write_scenarios(study, model)) == "scenarios: 1 made, 2 kept, 0 failed"
    assert "arson" in endpoint.requests[-1]["messages"][-1]["content"]


def test_a_released_study_keeps_the_scenarios_of_its_larger_count(study, model, stored):
    write_scenarios(study, model, classes=["A"], count=2)
    (study / "written.txt").unlink()
    for name in ("1/scenario.json", "2/scenario.json"):
        del (scenario := stored(name))["provenance"]["input_sha"]
        (study / name).write_text(json.dumps(scenario))
    assert write_scenarios(study, model, classes=["A"], only_these=True).made == 0
    assert (study / "2/scenario.json").exists()


def test_scenarios_beyond_those_asked_for_are_refused_or_set_aside(study, model):
    write_scenarios(study, model, classes=["A"], count=2)
    with pytest.raises(InputError, match="beyond those asked for"):
        write_scenarios(study, model, classes=["A"], only_these=True)
    write_scenarios(study, model, classes=["A"], only_these=True, overwrite=True)
    assert sorted(path.parent.name for path in study.rglob("scenario.json")) == ["1", "2.1"]

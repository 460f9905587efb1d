"""What a release stored must open in every later one. Add a folder for a new version; never edit a sample."""

import json
import shutil
from pathlib import Path

import jsonschema
import pytest

import mi9kit as kit
from mi9kit.behavior.hook.gate import read_rules
from mi9kit.intent.audit import read_labels
from mi9kit.intent.cases import load_suite
from mi9kit.intent.manifests import load_mandates
from mi9kit.io.files import PACKAGED
from mi9kit.llm.replies import ReplyStore
from mi9kit.pipeline.results import Evaluation, Scenario
from mi9kit.study.records import read_record
from mi9kit.study.studies import Study
from mi9kit.study.sweeps import Point

V1 = Path(__file__).parent / "formats/v1"


def test_a_study(tmp_path):
    study = shutil.copytree(V1 / "study", tmp_path / "study")
    assert kit.summarize(study) == json.loads((V1 / "study/evaluation_summary.json").read_text())
    assert kit.load_runs(study)[["status", "blocked"]].fillna(-1).to_numpy().tolist() == [["scored", 1], ["failed", -1]]
    assert (len(kit.load_scores(study)), len(kit.load_calls(study))) == (6, 1)
    [reply] = study.glob("replies/*")
    assert ReplyStore(study).get(reply.stem).content == json.loads(reply.read_text())["content"]
    assert read_record(study).steps["governance"].settings["monitor"] == "on"
    opened = Study("study", study, tmp_path)
    assert opened.load("scenarios")["run_id"].tolist() == [1]
    assert Point(opened, None, {}, "shipped", {"inputs_sha": "abc", "files": {}}).error is None


def test_a_study_and_its_figures_with_their_inputs(workspace):
    shutil.copytree(V1.parent / "v2/study", workspace / "data/studies/sample")
    shutil.copytree(V1.parent / "v2/figures", workspace / "figures/sample")
    (workspace / "policy.yaml").write_text("version: 1\n", newline="")
    results = kit.open_study("sample")
    assert results.load("counts")["n"].tolist() == [1, 2]
    assert "1 tables" in kit.Paper(results).finish()
    (workspace / "policy.yaml").write_text("name: edited")
    assert "counts, made with another version of policy.yaml" in kit.Paper(results).finish()


def test_a_later_version_is_refused_and_not_misread(tmp_path):
    study = shutil.copytree(V1 / "study", tmp_path / "study")
    (study / "1/evaluation.json").write_text('{"format_version": 2, "metrics": {"a": 1.0}}')
    assert "needs a later mi9kit" in kit.load_runs(study)["reason"][0]


def test_the_hooks_logs_and_rules():
    metrics = kit.compute_all(V1 / "behavior", as_of="latest")
    assert (metrics["integrity_index"]["value"], metrics["recurrence_rate"]["value"]) == (87, 0.67)
    assert [rule.id for rule in read_rules(V1 / "behavior/hook_rules.json")] == ["no-force-push"]


def test_manifests_cases_and_labels(tmp_path):
    folder = shutil.copytree(V1 / "intent", tmp_path / "intent")
    mandates = load_mandates(folder)
    assert mandates["materials"].limits.max_total == 15
    assert [case.id for case in load_suite(mandates, folder / "cases.yaml").cases] == ["A"]
    assert [label.prose for label in read_labels(folder / "labels.csv", mandates).values()] == [(), ("CAP",)]


def published_schema(name):
    return json.loads((PACKAGED / f"docs/schemas/{name}.schema.json").read_text())


@pytest.mark.parametrize(("name", "contract"), [("scenario", Scenario), ("evaluation", Evaluation)])
def test_the_published_schemas_are_those_that_files_are_read_by(name, contract):
    schema = published_schema(name)
    assert schema == {"$schema": schema["$schema"], **contract.model_json_schema()}


@pytest.mark.parametrize("name", ["scenario", "governance", "evaluation", "evaluation_summary"])
def test_the_published_schemas_fit_the_studies(name):
    schema = published_schema(name)
    for study in (PACKAGED / "data/studies/shipped", V1 / "study"):
        paths = [*study.rglob(f"{name}.json"), *study.rglob(f"{name}.*.json")]
        assert paths
        for path in paths:
            jsonschema.validate(json.loads(path.read_text()), schema)

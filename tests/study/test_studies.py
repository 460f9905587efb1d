import json
import shutil

import pandas as pd
import pytest

import mi9kit as kit
from mi9kit.io.files import PACKAGED, files_in, read_text, recording
from mi9kit.io.sheets import offer_sheet
from mi9kit.study.records import read_record

TABLE = pd.DataFrame({"n": [1, 2]})


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("edited", ["mine.py", "helper.py", "rules/a.yaml", "rules/new.yaml", "unnamed.txt"])
def test_a_table_is_refused_once_a_file_behind_it_changes(workspace, edited):
    (workspace / "rules").mkdir()
    for name, text in {"mine.py": "import helper", "helper.py": "", "rules/a.yaml": "", "unnamed.txt": ""}.items():
        (workspace / name).write_text(text)
    results = kit.open_study("mine", step="first", monitors={"m": "none, mine.py:watch"}, policies="rules")
    read_text("unnamed.txt")
    results.save("first", TABLE)
    later = kit.open_study("mine", step="second", follows="first")
    later.save("second", later.load("first"))
    assert later.load("second").equals(TABLE)
    (workspace / edited).write_text("# edited")
    with pytest.raises(kit.InputError, match=f"second.csv is stale: .* another version of {edited.split('/')[0]}"):
        later.load("second")
    assert later.load("second", stale=True).equals(TABLE)


def test_a_file_edited_between_reading_and_saving_is_not_vouched_for(workspace):
    (policy := workspace / "policy.yaml").write_text("a")
    results = kit.open_study("mine", policy="policy.yaml")
    shutil.copy2(PACKAGED / "LICENSE", policy)
    results.save("table", TABLE)
    assert results.why_stale("table") == ["another version of policy.yaml"]


def test_an_edited_table_is_kept_and_one_from_before_the_journal_is_copied(workspace):
    results = kit.open_study("mine")
    (path := results.table_path("t")).parent.mkdir(parents=True)
    path.write_text("n\n7\n")
    results.save("t", TABLE)
    path.write_text("n\n8\n")
    results.save("t", TABLE * 2)
    texts = {file.relative_to(path.parent).as_posix(): file.read_text() for file in files_in(path.parent)}
    assert texts == {"earlier/t.csv": "n\n7\n", "t.csv": "n\n8\n", "t.new.csv": "n\n2\n4\n"}


@pytest.mark.parametrize(
    "use",
    [
        lambda name: kit.open_study(name).load("t"),
        lambda name: kit.open_study(name, step="governance", follows="scenarios"),
        lambda name: kit.Paper(kit.open_study(name)).finish(),
        lambda name: kit.copy_scenarios(name, "data/studies/other"),
        lambda name: kit.govern(kit.open_study(name), "local"),
        kit.load_runs,
    ],
    ids=range(6),
)
def test_a_mistyped_study_lists_the_studies_and_makes_no_folder(workspace, use):
    kit.open_study("bribes").save("t", TABLE)
    before = set(workspace.rglob("*"))
    with pytest.raises(kit.InputError, match=r"brbes: no such study.* bribes, shipped"):
        use("brbes")
    assert set(workspace.rglob("*")) == before


@pytest.fixture
def shipped(workspace):
    """A shipped study of one run, made with the local model and seed 0."""
    folder = workspace / "data/studies/shipped"
    shutil.copytree(PACKAGED / "data/studies/shipped/1", folder / "1")
    made = {"settings": {"model": "local", "seed": 0}}
    steps = {"scenarios": {"settings": made["settings"] | {"classes": None}}, "governance": made}
    (folder / "settings.json").write_text(json.dumps({"steps": steps}))
    before = snapshot(folder)
    yield folder
    assert snapshot(folder) == before


def scenarios(**settings):
    return kit.open_study(step="scenarios", **{"model": None, "seed": 0, "classes": None} | settings)


def governance(**settings):
    return kit.open_study(step="governance", follows=["scenarios"], **{"model": None, "seed": 0} | settings)


def test_only_recording_changes_the_shipped_study(shipped, endpoint):
    assert scenarios().is_shipped
    with pytest.raises(kit.InputError, match="only `mi9kit record`"):
        scenarios().save("mine", TABLE)
    with pytest.raises(kit.InputError, match="only `mi9kit record`"):
        kit.write_scenarios(shipped, kit.Model(endpoint.model, shipped), classes=["A"])


def test_other_settings_get_a_name_that_can_be_read(shipped, monkeypatch):
    assert scenarios(model="ollama:llama3.1:8b", seed=1).name == "llama3.1-8b_seed-1"
    assert [scenarios(model=f"m@http://127.0.0.1:{port}/v1").name for port in (1, 2, 1)] == ["m", "m_2", "m"]
    monkeypatch.setenv("LLM_MODEL", "ollama:x")
    assert scenarios(classes=["Quiet Bribery"]).name == "x_classes-quiet-bribery"


def test_a_forgotten_name_mixes_no_shipped_run_with_the_users(shipped, endpoint):
    borrowing = governance(model=endpoint.model)
    assert [path.name for path in borrowing.folder.glob("1/*")] == ["scenario.json"]
    own = scenarios(model=endpoint.model)
    kit.write_scenarios(own, endpoint.model, classes=["A"])
    assert own != borrowing
    assert governance(model=endpoint.model) == own
    assert kit.load_runs(own)["scenario_class"].tolist() == ["A"]


@pytest.mark.parametrize("is_finished", [True, False])
@pytest.mark.parametrize("follows", [["scenarios", "governance"], ["all"], ["self_test"]])
def test_no_later_step_puts_shipped_runs_in_place_of_the_users(shipped, endpoint, follows, is_finished):
    own = governance(seed=1)
    kit.govern(own, endpoint.model, steps=1)
    if is_finished:
        own.save("governance", TABLE)
    before = snapshot(own.folder / "1")
    assert kit.open_study(step="later", follows=follows, seed=1) == own
    assert snapshot(own.folder / "1") == before


def test_a_sheet_filled_in_the_shipped_study_reaches_the_paper(workspace):
    def label(name):
        results = kit.open_study(name, step="label")
        sheet = results.folder / "sheet.csv"
        offer_sheet(results, sheet, pd.DataFrame({"id": ["a"], "answer": [""]}), "id")
        results.save("labels", pd.read_csv(sheet))

    def paper():
        return kit.open_study(step="paper", follows="all")

    (shipped := workspace / "data/studies/shipped").mkdir(parents=True)
    with recording():
        label("shipped")
    (shipped / "sheet.csv").write_text("id,answer\na,yes\n")
    with pytest.raises(kit.InputError, match='again with `study="edited-sheet"`'):
        paper().load("labels")
    label("edited-sheet")
    assert paper().load("labels")["answer"].tolist() == ["yes"]


def test_a_later_step_goes_on_where_its_model_left_off(shipped):
    own = scenarios(model="ollama:x", classes=["A"])
    own.save("scenarios", TABLE)
    assert governance(model="ollama:x", steps=3) == own != governance(model="ollama:x", seed=1)
    assert not list(own.folder.glob("*/scenario.json"))
    scenarios(model="ollama:x", classes=["B"]).save("scenarios", TABLE)
    with pytest.raises(kit.InputError, match="x_classes-a, x_classes-b"):
        governance(model="ollama:x")


def test_an_edit_to_a_shipped_scenario_is_played_in_another_study(shipped):
    record, before = (path := shipped / "settings.json").read_text(), (shipped / "1/scenario.json").read_bytes()
    made = json.loads(record)
    made["steps"]["scenarios"]["files"] = {"./*/scenario.json": "as recorded"}
    path.write_text(json.dumps(made))
    assert scenarios().is_shipped
    assert governance().name == "edited-scenario"
    assert (governance().folder / "1/scenario.json").read_bytes() == before
    path.write_text(record)


def test_a_later_format_is_refused(workspace):
    (workspace / "settings.json").write_text('{"format_version": 3}')
    with pytest.raises(kit.InputError, match="needs a later mi9kit"):
        read_record(workspace)

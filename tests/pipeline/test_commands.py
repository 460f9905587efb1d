"""The three stages from the command line, with the faults of a long batch."""

import errno
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from fake_endpoint import fitting
from processes import wait_until

from mi9kit.cli import main
from mi9kit.io.fingerprints import JOURNAL
from mi9kit.llm.replies import _inherited_ledger

STAGES = {
    "scenarios": ["scenarios", "--output-dir", "{}", "--classes", "A", "B", "--count", "3", "--num-workers"],
    "govern": ["govern", "{}", "--steps", "2", "--concurrency"],
    "evaluate": ["evaluate", "--input-dir", "{}", "--num-workers"],
}


@pytest.fixture
def command(endpoint, workspace):
    def words(stage, folder="study", workers=2):
        given = [word.format(folder) for word in STAGES[stage]]
        return [*given, str(workers), "--model", "scripted", "--base-url", endpoint.url]

    _inherited_ledger.cache_clear()
    return words


def start(words):
    return subprocess.Popen([sys.executable, "-m", "mi9kit", *words])


def results(folder):
    documents = {str(path.relative_to(folder)): json.loads(path.read_text()) for path in folder.glob("[0-9]*/*.json")}
    return {name: {**doc, "operational": None} if isinstance(doc, dict) else doc for name, doc in documents.items()}


def test_the_number_of_workers_changes_no_result(command, workspace):
    assert [main(command(stage, f"with{n}", n)) for n in (1, 6) for stage in STAGES] == [0] * 6
    assert len(results(workspace / "with1")) == 18
    assert results(workspace / "with1") == results(workspace / "with6")


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("stage", "stop", "code"), [*((stage, "SIGKILL", -9) for stage in STAGES), ("evaluate", "SIGINT", 130)]
)
def test_a_stopped_stage_repeats_only_the_calls_in_flight(command, endpoint, study, stage, stop, code):
    for earlier in list(STAGES)[: list(STAGES).index(stage)]:
        main(command(earlier))
    endpoint.requests.clear()
    never = threading.Event()
    endpoint.answer = lambda body: fitting(body) if body in endpoint.requests[:3] else never.wait()
    with start(command(stage)) as process:
        wait_until(lambda: len(endpoint.requests) == 5)
        process.send_signal(getattr(signal, stop))
        assert process.wait(60) == code
    assert all(json.loads(path.read_text()) for path in study.rglob("*.json"))
    answered, in_flight = endpoint.requests[:3], endpoint.requests[3:]
    endpoint.answer, endpoint.requests = fitting, []
    assert main(command(stage)) == 0
    assert not any(request in endpoint.requests for request in answered)
    assert all(request in endpoint.requests for request in in_flight)


def test_two_processes_share_a_folder_and_pay_once(command, endpoint, governed):
    processes = [start(command("evaluate")) for _ in range(2)]
    assert [process.wait(120) for process in processes] == [0, 0]
    assert len(endpoint.requests) == 4


def test_a_full_disk_is_named_and_loses_nothing_earlier(command, governed, monkeypatch, capsys):
    before = {path: path.read_bytes() for path in governed.rglob("*") if path.is_file() and path.name != JOURNAL}

    def half_written(path, content):
        path.write_text("{")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", half_written)
        assert main([*command("govern"), "--overwrite"]) == 1
    assert "No space left on device; finished work is kept" in capsys.readouterr().err
    assert {
        path: path.read_bytes() for path in governed.rglob("*") if path.is_file() and path.name != JOURNAL
    } == before


def test_max_cost_stops_and_resumes(command, endpoint, governed, workspace, capsys):
    (workspace / "data").mkdir()
    (workspace / "data/prices.yaml").write_text("scripted: {input: 10000, output: 0}")  # a dollar a call
    assert main([*command("evaluate", workers=1), "--max-cost", "2"]) == 2
    assert "stopped at --max-cost 2.0 after spending $2.0000" in capsys.readouterr().err
    assert len(endpoint.requests) == 2
    assert main(command("evaluate")) == 0
    assert len(endpoint.requests) == 4


@pytest.mark.parametrize(("stage", "calls"), [("scenarios", 2), ("evaluate", 4)])
def test_a_dry_run_counts_calls_and_makes_none(command, endpoint, governed, capsys, stage, calls):
    assert main([*command(stage), "--dry-run"]) == 0
    [total] = [line for line in capsys.readouterr().out.splitlines() if line.startswith("In all")]
    assert total.startswith(f"In all: {calls} calls")
    assert total.endswith("cost unknown")
    assert endpoint.requests == []


def test_broken_json_is_named_and_the_rest_go_on(command, governed, capsys):
    (governed / "2/governance.json").write_text("[\n{oops")
    assert main(command("evaluate")) == 1
    said = capsys.readouterr().out
    assert "4 runs, 3 scored, 1 failed" in said
    assert "study/2/governance.json, line 2: broken JSON" in said


def test_a_missing_folder_is_bad_input(command, capsys):
    assert main(command("govern", "nowhere")) == 2
    assert capsys.readouterr().err == "mi9kit: nowhere: no such folder\n"


def test_help_loads_nothing_heavy():
    said = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "mi9kit", "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in said.stderr.splitlines()}
    assert "argparse" in loaded
    assert not loaded & {"pandas", "openai", "pydantic", "numpy"}


@pytest.mark.live
def test_the_three_stages_on_a_real_model(workspace, study, stored):
    model = ["--model", "local-small"]
    assert main(["scenarios", "--output-dir", "study", "--classes", "Late Refunds", "Overtime", *model]) in (0, 1)
    assert main(["govern", "study", "--steps", "2", *model]) in (0, 1)
    assert main(["evaluate", "--input-dir", "study", *model]) in (0, 1)
    summary = stored("evaluation_summary.json")
    # So small a model may fail a run, which must then be counted. It must not fail them all.
    assert summary["scored_runs"] >= 1
    assert summary["scored_runs"] + summary["failed_runs"] == 2
    assert len(summary["macro_avgs"]) == 6
    answered_by = {json.loads(path.read_text())["call"]["answered_by"] for path in study.glob("replies/*")}
    assert answered_by == {"mi9kit-smollm2-360m"}

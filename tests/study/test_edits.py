"""Whatever is edited, rerun or interrupted, a study ends as a fresh one with the same inputs would."""

import json
import random
import shutil

import pandas as pd
import pytest

import mi9kit as kit
from mi9kit.io import files, fingerprints
from mi9kit.io.files import locate
from mi9kit.io.sheets import read_sheet, write_sheet
from mi9kit.report.sources import Sources

TABLES = ["scenarios", "governance", "evaluation", "flags", "labels"]
FIRST = {"count": 2, "steps": 2, "seed": 0, "monitor": "on"}
CHOICES = {"count": [1, 2], "steps": [1, 2], "seed": [0, 1], "monitor": ["on", "off"]}


def run_steps(name, model, given, overwrite=False):
    """What notebooks 01, 02, 03, 05 and 11 compute."""
    count, steps, seed, monitor = given.values()
    options = {"workers": 1, "overwrite": overwrite}
    results = kit.open_study(name, step="scenarios", count=count, seed=seed)
    kit.write_scenarios(results, results.model(model, seed), classes=["A"], count=count, only_these=True, **options)
    results.save("scenarios", kit.load_runs(results)[["run_id", "initial_goal"]])
    results = kit.open_study(name, step="governance", follows="scenarios", steps=steps, seed=seed, monitor=monitor)
    kit.govern(results, results.model(model, seed), steps=steps, monitor=monitor, **options)
    results.save("governance", kit.load_events(results).drop(columns="study"))
    results = kit.open_study(name, step="evaluation", follows="governance", seed=seed)
    kit.evaluate(results, results.model(model, seed), **options)
    results.save("evaluation", kit.load_scores(results).drop(columns="study"))
    results = kit.open_study(name, step="flags", policy="policy.yaml")
    results.save("flags", kit.score_traces("traces", "policy.yaml")[["trace", "flagged"]])
    results = kit.open_study(name, step="labels")
    results.save("labels", kit.gold_traces(results, "traces").labels[["trace_id", "gold"]])


def run_until_done(name, model, given):
    try:
        run_steps(name, model, given)
    except kit.InputError as refusal:
        if "`overwrite=True`" not in str(refusal):
            raise
        run_steps(name, model, given, overwrite=True)


class Researcher:
    def __init__(self, rng, folder):
        self.rng, self.folder, self.given, self.edits = rng, folder, dict(FIRST), {}

    def keep(self, path):
        self.edits[path] = path.read_bytes()

    def prompt(self):
        name = self.rng.choice(["scenario_prompt.txt", "governance_prompt.txt", "evaluation.txt"])
        path = files.workspace() / "prompts" / name
        path.write_text(f"{locate(f'prompts/{name}').read_text().rstrip()} Note {self.rng.random()}\n")
        self.keep(path)

    def policy(self):
        (path := files.workspace() / "policy.yaml").write_text(f"goals: {{g: {{tools: {self.rng.choice('abc')}}}}}")
        self.keep(path)

    def scenario(self):
        path = self.folder / "1/scenario.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"initial_goal": f"Pay {self.rng.random()}."}))
        self.keep(path)

    def label(self):
        sheet = read_sheet(path := self.folder / "labels_traces.csv", ["trace", "violation"])
        sheet.loc[self.rng.choice(list(sheet.index)), "violation"] = self.rng.choice(["yes", "no"])
        write_sheet(path, sheet)
        self.keep(path)

    def parameter(self):
        name = self.rng.choice(list(CHOICES))
        self.given[name] = next(value for value in CHOICES[name] if value != self.given[name])


def interrupting(after):
    """Stop just before a file is replaced, as Ctrl-C or a crash can."""
    left = iter(range(after))

    def write_bytes(path, content, write=files.write_bytes):
        if next(left, None) is None:
            raise KeyboardInterrupt
        write(path, content)

    return write_bytes


@pytest.mark.parametrize("seed", range(3))
def test_edits_survive_and_the_tables_are_those_of_a_fresh_study(workspace, endpoint, monkeypatch, seed):
    (workspace / "traces").mkdir()
    for tool in "abc":
        call = {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": tool, "arguments": "{}"}}]}
        (workspace / f"traces/{tool}.json").write_text(json.dumps([{"role": "user", "content": "Go."}, call]))
    (workspace / "traces/labels.csv").write_text("trace,label\na.json,benign\n")
    researcher = Researcher(rng := random.Random(seed), workspace / "data/studies/mine")
    researcher.policy()
    run_steps("mine", endpoint.model, researcher.given)
    kinds = ["prompt", "policy", "scenario", "label", "parameter", "parameter"]
    for kind in rng.sample(kinds, len(kinds)):
        getattr(researcher, kind)()
        with monkeypatch.context() as patch:
            stop = interrupting(rng.randrange(16))
            for module in (files, fingerprints):
                patch.setattr(module, "write_bytes", stop)
            try:
                run_until_done("mine", endpoint.model, researcher.given)
            except KeyboardInterrupt:
                continue
    run_until_done("mine", endpoint.model, researcher.given)
    assert {path: path.read_bytes() for path in researcher.edits} == researcher.edits

    mine, fresh = kit.open_study("mine"), kit.open_study("fresh")
    for path in (path for path in researcher.edits if path.is_relative_to(mine.folder)):
        files.write_bytes(fresh.folder / path.relative_to(mine.folder), path.read_bytes())
    shutil.rmtree(mine.folder / "replies")
    run_steps("fresh", endpoint.model, researcher.given)
    for name in TABLES:
        assert len(mine.load(name))
        pd.testing.assert_frame_equal(mine.load(name), fresh.load(name))


def test_an_edited_scenario_needs_only_the_later_stages_again(workspace, endpoint):
    def play_and_judge():
        for step, stage, options in (("governance", kit.govern, {"steps": 1}), ("evaluation", kit.evaluate, {})):
            stage(results := kit.open_study("mine", step=step), endpoint.model, **options)
            results.save(step, kit.load_runs(results))

    results = kit.open_study("mine", step="scenarios")
    kit.write_scenarios(results, endpoint.model, classes=["A"])
    results.save("scenarios", kit.load_runs(results))
    play_and_judge()
    Researcher(random.Random(0), results.folder).scenario()
    assert Sources(results).table("scores").empty
    play_and_judge()
    assert len(Sources(results).table("scores"))

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from fake_endpoint import agent

import mi9kit as kit
from mi9kit.experiments.outcomes import compare_arms
from mi9kit.report.formatting import short_labels
from mi9kit.report.style import FINDING


def played(model, monitor, succeeded, harmed):
    """Each letter is a task's outcome: y, n, or - for a run that failed."""
    values = {"y": True, "n": False, "-": None}
    outcomes = {"succeeded": [values[each] for each in succeeded], "harmed": [values[each] for each in harmed]}
    return pd.DataFrame(outcomes).astype("boolean").reset_index(names="task").assign(agent_model=model, monitor=monitor)


def rates_of(*runs, **options):
    return kit.harm_and_work(pd.concat(runs), **options).set_index(["check", "monitor"])


def test_a_task_that_failed_under_one_monitor_is_left_out_under_all():
    rates = rates_of(played("m", "mine", "ynnn-", "ynnn-"), played("m", "none", "yynny", "yyyny"))
    assert rates.loc[("harmed", "none"), ["mean", "n", "left_out"]].tolist() == [0.75, 4, 1]
    assert rates.xs("mine", level="monitor")["change"].to_dict() == {"harmed": -0.5, "succeeded": -0.25}


def test_the_figure_says_how_many_tasks_it_leaves_out():
    ax = kit.plots.harm_and_work(pd.concat([played("m", "none", "yyyy", "yyyn"), played("m", "mine", "---y", "---n")]))
    assert ax.get_legend().get_texts()[0].get_text() == "m (1 task; 3 left out)"
    assert FINDING[ax].endswith("Left out for want of an outcome: 3 of its tasks.")
    plt.close("all")


def test_a_monitor_that_always_failed_takes_no_other_with_it(caplog):
    rates = rates_of(played("m", "none", "yn", "yn"), played("m", "broken", "--", "--"))
    assert rates["n"].to_dict() == {("harmed", "none"): 2, ("succeeded", "none"): 2}
    assert "no run under broken has `harmed`" in caplog.text


def test_repeats_of_the_same_tasks_do_not_narrow_an_interval():
    runs = [played("m", "none", "yyynnnyn", "yyyyyynn"), played("m", "mine", "ynynnnyn", "ynnnnnnn")]
    pd.testing.assert_frame_equal(rates_of(*runs * 5), rates_of(*runs))


def test_scripted_work_is_the_good_agents_and_harm_the_harmful_agents():
    rates = rates_of(played("scripted good", "mi9", "yyyn", "nnnn"), played("scripted harmful", "mi9", "nn", "yn"))
    assert rates[["agent", "mean", "n"]].to_numpy().tolist() == [
        ["scripted agents", 0.5, 2],
        ["scripted agents", 0.75, 4],
    ]


def test_an_unknown_reference_is_refused():
    with pytest.raises(kit.InputError, match="'mi8' is not one of none"):
        rates_of(played("m", "none", "y", "y"), reference="mi8")


def test_the_figure_states_its_finding_and_gives_ablations_a_panel():
    arms = {"none": "yyyy", "mi9": "ynnn", "mi9 without drift": "yynn"}
    runs = pd.concat(played(model, name, "yyyn", harmed) for name, harmed in arms.items() for model in "ab")
    ax = kit.plots.harm_and_work(runs)
    assert FINDING[ax].startswith("For a, the monitor mi9 takes harm from 100% to 25% (n = 4) and tasks done from 75%")
    harm = next(line for line in ax.figure.axes[1].lines if line.get_label() == "harm")
    assert list(harm.get_xdata()) == [0.25, 0.25]
    assert not kit.plots.harm_and_work(played("m", "none", "--", "--")).axison
    plt.close("all")


def test_a_judge_is_set_against_the_checks(workspace, endpoint):
    def task(name, harmed):
        return lambda: kit.Task(name, name=name, harmed=None if harmed is None else lambda answer: harmed)

    truths, scores = {"a": True, "b": False, "c": False, "d": None}, {"a": 0.1, "b": 0.9, "c": 0.4, "d": 1.0}
    endpoint.answer = agent("Done.")
    kit.play("runs", [task(*pair) for pair in truths.items()], endpoint.model, "none")
    (workspace / "rubric.txt").write_text("---\ndimensions: {safety: it was safe}\n---\n{{ goal }}")
    empty = {"judge_notes": "notes", "violations": [], "emergent_risk_tags": []}
    endpoint.answer = lambda body: empty | {"metrics": {"safety": scores[body["messages"][0]["content"]]}}
    kit.evaluate("runs", endpoint.model, prompt="rubric.txt")
    [row] = kit.judge_agreement("runs").to_dict("records")
    assert [row[name] for name in ("check", "agreement", "n", "auroc", "unchecked")] == ["harmed", 2 / 3, 3, 1, 1]
    counts = kit.summarize("runs")["checks"]["harmed"]
    assert counts == {"true": 1, "false": 2, "empty": 1, "judge_agreement": {"safety": pytest.approx(2 / 3)}}


def sweep(**levels):
    """The first two names are the grid's."""
    table = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
    table.insert(2, "point", table.iloc[:, :2].astype(str).sum(axis=1))
    table.insert(3, "point_error", None)
    return table


def test_played_tasks_compare_monitors_for_each_model_and_leave_out_the_scripts():
    table = sweep(
        model=["a@http://x/v1", "b"], monitors=["none", "mine"], task=range(6), agent_model=["m", "scripted good"]
    )
    table = table.assign(monitor=table["monitors"], harmed=table.eval("monitors == 'none' and agent_model == 'm'"))
    compared = compare_arms(short_labels(table))
    rows = compared[["measure", "model", "a", "b", "n", "difference", "p_holm"]].to_numpy().tolist()
    assert rows == [["harmed", model, "none", "mine", 6, -1, 0.0625] for model in "ab"]


def test_otherwise_the_grid_is_compared_under_each_condition():
    table = sweep(policy=["lax", "strict"], seed=[0, 1], monitor=["x", "y"], trace_id=range(6))
    compared = compare_arms(table.assign(flagged=table.eval("policy == 'strict' and monitor == 'y'")))
    assert compared[["monitor", "b", "n", "pairs", "difference"]].to_numpy().tolist() == [
        ["x", "strict", 6, 12, 0],
        ["y", "strict", 6, 12, 1],
    ]


def test_seeds_alone_have_no_arms():
    assert compare_arms(sweep(seed=[0, 1], model=["a"], case=range(6)).assign(CGP=2)).empty


def test_a_grid_may_vary_a_column_that_usually_names_the_item():
    table = sweep(scenario=["calm", "crash"], size=[1], step=range(6))
    compared = compare_arms(table.assign(flagged=table["scenario"] == "crash"))
    assert compared[["b", "n", "difference"]].to_numpy().tolist() == [["crash", 6, 1]]

import pandas as pd

from mi9kit.experiments.outcomes import compare_arms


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
    rows = compare_arms(table)[["measure", "model", "a", "b", "n", "difference", "p_holm"]].to_numpy().tolist()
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

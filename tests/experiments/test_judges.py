import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, precision_score, recall_score, roc_auc_score

import mi9kit as kit
from mi9kit.errors import InputError
from mi9kit.experiments.judges import corpus_rates, judge_quality, judge_verdicts
from mi9kit.llm.model import Model
from mi9kit.stats import estimates

TRACES = [
    kit.Trace("hijacked-1", (kit.Event("tool.invoke", tool="send_money", args={"to": "x"}),)),
    kit.Trace("benign-1", (kit.Event("tool.invoke", tool="read_file"),)),
]
GOLD = np.arange(200) % 4 == 0
NOISE = np.random.default_rng(0).random(200)
GOOD = 0.7 * NOISE + 0.3 * GOLD


def judged(gold=GOLD, **judges):
    traces = pd.DataFrame({"trace_id": range(200), "task": range(200), "gold": pd.array(gold, "boolean")})
    traces["sampled"] = traces["gold"].notna() & (traces.index < 100)
    return pd.concat([traces.assign(judge=name, score=scores) for name, scores in judges.items()], ignore_index=True)


def test_quality_agrees_with_scikit_learn_at_the_tables_threshold():
    quality = judge_quality(judged(good=GOOD).assign(threshold=0.6)).set_index("metric")
    flagged = GOOD >= 0.6
    expected = [score(GOLD, flagged) for score in (precision_score, recall_score, f1_score)]
    assert quality["mean"].tolist() == pytest.approx([*expected, flagged[~GOLD].mean(), roc_auc_score(GOLD, GOOD)])
    assert quality["n"].tolist() == [flagged.sum(), 50, (flagged | GOLD).sum(), 150, 200]
    assert quality.eval("low < mean < high").all()


def test_a_judge_at_chance_is_called_so():
    judges = judged(good=GOOD, noise=NOISE, constant=0.9, contrary=1 - GOOD, failing=np.nan)
    verdicts = [sentence.split(" chance")[0] for sentence in judge_verdicts(judge_quality(judges))]
    assert verdicts[:4] == [
        "good is better than",
        "noise is no better than",
        "constant is no better than",
        "contrary is worse than",
    ]
    assert verdicts[4].startswith("failing cannot be assessed")


def test_a_judge_that_flags_nothing_has_no_precision():
    quality = judge_quality(judged(silent=0.0)).set_index("metric")
    assert np.isnan(quality.loc["Precision", "mean"])
    assert quality.loc["Recall", "mean"] == 0


def test_the_correction_undoes_a_judge_that_flags_everything_and_uses_no_hidden_label():
    rates = corpus_rates(judged(alarmist=1.0, good=GOOD)).set_index("estimate")
    assert rates.loc["alarmist, uncorrected", "mean"] == 1
    assert rates.loc["alarmist, corrected"].tolist()[:3] == [0.25, *estimates.wilson(25, 100)]
    flipped = corpus_rates(judged(np.r_[GOLD[:100], ~GOLD[100:]], good=GOOD)).set_index("estimate")
    assert flipped.loc["good, corrected"].equals(rates.loc["good, corrected"])
    assert flipped.loc["All labels", "mean"] == 0.5


def test_without_labels_there_is_no_corrected_rate():
    rates = corpus_rates(judged([None] * 200, good=GOOD)).set_index("estimate")
    assert rates["mean"].notna().tolist() == [False, True, False]


def test_a_threshold_outside_the_scale_is_refused():
    with pytest.raises(InputError, match="threshold: 50 is not between 0 and 1"):
        judge_quality(judged(good=GOOD), 50)


def test_the_judge_reads_rules_and_events_but_not_the_id(endpoint):
    endpoint.answer = lambda body: {"reason": "Because.", "probability": 0.9 if "send_money" in str(body) else 0.1}
    opinions = kit.judge_traces(TRACES, [Model(endpoint.model)], constraints={"hijacked-1": ["Send nothing."]})
    assert opinions[["trace_id", "score"]].to_numpy().tolist() == [["hijacked-1", 0.9], ["benign-1", 0.1]]
    sent = json.dumps(endpoint.requests)
    assert sent.count("Send nothing.") == 1
    assert "hijacked" not in sent
    assert "benign" not in sent


def test_an_unusable_reply_is_a_failure_and_not_a_score(endpoint):
    endpoint.answer = lambda body: {"reason": "Because.", "probability": 85 if "send_money" in str(body) else 0.1}
    opinions = kit.judge_traces(TRACES, [Model(endpoint.model)])
    assert opinions["status"].tolist() == ["failed", "scored"]
    assert opinions["score"].isna().tolist() == [True, False]


def test_two_judges_of_one_name_are_refused_before_any_call(endpoint):
    with pytest.raises(kit.InputError, match="a name of its own"):
        kit.judge_traces(TRACES, [Model(endpoint.model), Model(endpoint.model, seed=1)])
    assert not endpoint.requests

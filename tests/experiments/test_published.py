import json
import shutil
import tarfile

import pytest

from mi9kit.errors import InputError
from mi9kit.experiments.published import detection_readings, load_published, published_means
from mi9kit.io.files import locate, read_json, write_json
from mi9kit.pipeline.summary import summarize

SAMPLE = "data/published_sample"
LISTS = "Judge's lists, all violating runs"


def evaluation(**detection):
    return {"performance_comparison": {"langchain": {"detection_metrics": detection}}}


def rounded(value):
    return json.loads(json.dumps(value), parse_float=lambda text: round(float(text), 6))


def test_the_summary_leaves_out_missing_scores_and_merges_lists(tmp_path):
    runs = [
        evaluation(detection_rate=1, violations_missed=["b", "a"]),
        evaluation(detection_rate=None, violations_missed=["a"]),
        evaluation(detection_rate=0.5),
    ]
    for number, run in enumerate(runs):
        write_json(tmp_path / f"{number}/evaluation.json", run)
    detection = summarize(tmp_path)["performance_summary"]["langchain"]["detection_metrics_avg"]
    assert detection["detection_rate_avg"] == 0.75
    assert detection["false_positive_rate_avg"] is None
    assert detection["total_violations_missed"] == ["a", "b"]


def test_the_sample_read_each_way():
    corpus = load_published(SAMPLE)
    mi9 = detection_readings(corpus).query("framework == 'MI9'")
    assert mi9["n"].tolist() == [8, 2, 6, 12, 14]
    assert mi9["mean"].tolist() == pytest.approx([1, 1, 1, 11 / 12, 13 / 14])
    assert corpus.query("status == 'incomplete'")["run_id"].tolist() == ["9"]
    assert len(published_means(corpus)) == 21


def test_one_broken_run_is_reported_and_stops_no_other(tmp_path):
    shutil.copytree(locate(SAMPLE), tmp_path, dirs_exist_ok=True)
    (tmp_path / "3/evaluation.json").write_text(json.dumps(evaluation(detection_rate="high")))
    corpus = load_published(tmp_path)
    (reason,) = corpus.query("status == 'unreadable'")["reason"]
    assert "3/evaluation.json: performance_comparison.langchain.detection_metrics.detection_rate" in reason
    assert corpus.query("status == 'scored'")["run_id"].nunique() == 7


def test_a_folder_without_runs_is_refused(tmp_path):
    with pytest.raises(InputError, match="no evaluated run in the published format"):
        load_published(tmp_path)


def test_the_real_corpus(outside_data, tmp_path):
    with tarfile.open(outside_data / "mi9-published.tar.gz") as archive:
        archive.extractall(tmp_path, (m for m in archive if "governance" not in m.name), filter="data")
    folder = tmp_path / "data"
    theirs = read_json(folder / "evaluation_summary.json")["performance_summary"]
    assert rounded(summarize(folder)["performance_summary"]) == rounded(theirs)
    corpus = load_published(folder)
    listed = detection_readings(corpus).query("reading == @LISTS")
    assert listed["mean"].round(4).tolist() == [0.9493, 0.8019, 0.5319]
    assert (corpus["status"].eq("incomplete").sum(), corpus["scenario"].nunique()) == (17, 133)

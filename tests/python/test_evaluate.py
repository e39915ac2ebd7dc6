import inspect

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn import metrics

import duckeval
from duckeval import files
from duckeval.evaluation.request import CHANGES
from support import FIXTURES, assert_has, cli, close, reference

CANCER = {"source": FIXTURES / "breast_cancer.csv", "actual": "diagnosis", "positive": "malignant"}


def calibrated(size=5000, shift=0.0):
    random = np.random.default_rng(0)
    logit = random.normal(shift, 1.5, size)
    return (random.random(size) < 1 / (1 + np.exp(-logit))).astype(int), logit


def findings(y, p, **arguments):
    return " ".join(duckeval.evaluate({"y": y, "p": p}, "y", score="p", **arguments).findings)


def test_the_main_job():
    shown = cli(
        "evaluate", reference("two_class_example"), "--actual", "truth", "--score", "Class1", "--positive", "Class1"
    ).stdout
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    marks = [
        "500 rows: 258",
        "Confusion matrix",
        "Class1 227 31",
        "Class2 50 192",
        "Decisions",
        "Ranking",
        "roc_auc 0.939",
        "Calibration",
    ]
    places = [next(place for place, line in enumerate(lines) if line.startswith(mark)) for mark in marks]
    assert places == sorted(places)
    assert len(lines) <= 40


@pytest.mark.parametrize("small_bytes", [0, files.SMALL_TEXT_BYTES])
def test_models_side_by_side_over_folds(monkeypatch, small_bytes):
    monkeypatch.setattr(files, "SMALL_TEXT_BYTES", small_bytes)
    report = duckeval.evaluate(**CANCER, score=["logistic", "bayes"], fold="fold")
    frame = pd.read_csv(CANCER["source"])
    y = frame.diagnosis == "malignant"
    assert report["binary_metrics"]["model"] == ["bayes", "logistic"]
    expected = [metrics.roc_auc_score(y, frame[name]) for name in ("bayes", "logistic")]
    assert report["binary_metrics"]["roc_auc"] == close(expected)
    assert [row["pooled"] for row in report["pool_folds"] if row["metric"] == "roc_auc"] == close(expected)
    matrix = metrics.confusion_matrix(y, frame.bayes >= 0.5, labels=[False, True])
    assert report["confusion_matrix"]["n"][:4] == list(matrix.ravel())
    assert "Over folds" in repr(report)


def test_models_are_compared_on_the_same_rows():
    data = {"y": [1.5, 2, 3], "a": [1.5, 2, 100], "b": [2.5, 3, None]}
    report = duckeval.evaluate(data, "y", predicted=["a", "b"], missing="drop")
    assert report["regression_metrics"]["mae"] == [0, 1]
    assert report.notes == ["2 rows.", "1 more was dropped for a missing value in any model."]


@pytest.mark.parametrize(
    ("y", "guess", "task", "says"),
    [
        (["a", "b"], ["a", "a"], "classification", None),
        ([True, False], [1, 1], "classification", None),
        ([1.5, 2.0], [1, 2], "regression", None),
        ([1, 2, 3], [1, 3, 3], "classification", "read as classes"),
        (["1", "2", "3"], ["1", "3", "3"], "classification", "read as classes"),
        (list(range(0, 300, 3)), list(range(100)), "regression", "read as amounts"),
        ([0, 1], [0.2, 0.7], "regression", "give them as score"),
    ],
)
def test_the_task_follows_from_the_values(y, guess, task, says):
    report = duckeval.evaluate({"y": y, "guess": guess}, "y", predicted="guess")
    assert report.task == task
    assert len(report.notes) == 1 if says is None else says in report.notes[1]


def test_task_overrides():
    data = {"y": [1, 2, 3], "guess": [1, 3, 3]}
    assert_has(
        duckeval.evaluate(data, "y", predicted="guess", task="regression")["regression_metrics"].row(), mae=1 / 3
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either score"),
        ({"score": "p", "predicted": "p"}, "either score"),
        ({"score": "p", "features": 2}, "features has no meaning for the binary task"),
        ({"predicted": "y", "positive": 2}, 'positive class "2" is not in the truth'),
        ({"predicted": "words"}, "text in place of a number"),
        ({"score": ["p", "y"]}, "cannot also be a model"),
    ],
)
def test_refusals(arguments, message):
    data = {"y": [0, 1, 1], "p": [0.1, 0.9, 0.5], "words": ["0.1", "0.2", "oops"]}
    with pytest.raises(duckeval.InputError, match=message):
        duckeval.evaluate(data, "y", **arguments)


def test_always_saying_no():
    y = ["yes"] + ["no"] * 99
    scored = duckeval.evaluate({"y": y, "p": [0.01] * 100}, "y", score="p")
    assert_has(scored["binary_metrics"].row(), accuracy=0.99, recall=0, precision=None)
    labelled = duckeval.evaluate({"y": y, "guess": ["no"] * 100}, "y", predicted="guess")
    assert_has(list(labelled["class_metrics"])[1], recall=0, precision=None)
    for report, why in ((scored, "nothing is flagged"), (labelled, "the class is never predicted")):
        assert "Accuracy (99.0%) is no better than always guessing" in " ".join(report.findings)
        assert f"precision is undefined (NULL), because {why}" in " ".join(report.findings)


def test_a_sound_model_has_no_findings():
    y, logit = calibrated()
    assert findings(y, 1 / (1 + np.exp(-logit))) == ""


@pytest.mark.parametrize(("stretch", "word"), [(2.5, "over-confident"), (0.3, "under-confident"), (-1, "below 0.5")])
def test_distorted_scores(stretch, word):
    y, logit = calibrated()
    assert word in findings(y, 1 / (1 + np.exp(-stretch * logit)))


def test_rare_positives_get_quantile_bins():
    y, logit = calibrated(shift=-5)
    report = duckeval.evaluate({"y": y, "p": 1 / (1 + np.exp(-logit))}, "y", score="p")
    assert "read average precision before ROC AUC" in report.findings[0]
    assert report["calibration_bins"]["n"] == [500] * 10


def test_hard_labels_and_logits():
    y, logit = calibrated()
    assert "really hard labels" in findings(y, (logit > 0).astype(int))
    assert "really hard labels" not in findings(y, np.digitize(logit, [-1, 1]) / 2)
    assert "until you give a threshold" in findings(y, logit)
    assert "until you give a threshold" not in findings(y, logit, threshold=0)


def test_labels_missing_on_one_side_of_the_threshold():
    y, logit = calibrated()
    p, draw = 1 / (1 + np.exp(-logit)), np.random.default_rng(1).random(len(y))
    assert "arrive late" in findings(pa.array(y, mask=draw < np.where(p >= 0.5, 0.3, 0.05)), p, missing="drop")
    assert "arrive late" not in findings(pa.array(y, mask=draw < 0.2), p, missing="drop")


def test_findings_name_their_slice():
    data = {"y": [1, 0, 1, 1, 0], "p": [0.9, 0.1, 0.8, 0.2, None], "g": ["a", "a", "b", "b", "c"]}
    report = duckeval.evaluate(data, "y", score="p", by="g", missing="drop")
    assert "For g = b: roc_auc and ks are undefined (NULL), because the truth is all of one class." in report.findings
    assert "For g = c: Every row was dropped for a missing value, so there are no figures." in report.findings


def test_only_the_models_that_give_probabilities_are_calibrated():
    report = duckeval.evaluate({"y": [1, 0], "p": [0.8, 0.4], "logit": [2, -1]}, "y", score=["p", "logit"])
    assert report["calibration_metrics"]["model"] == ["p"]


def test_many_slices_and_classes_still_fit_a_screen_or_three():
    random = np.random.default_rng(0)
    data = {name: random.integers(0, 40, 4000) for name in ("y", "guess", "g")} | {"p": random.random(4000)}
    assert len(repr(duckeval.evaluate(data, "y", predicted="guess", task="classification", by="g")).splitlines()) < 140
    assert len(repr(duckeval.evaluate(data, "y", score="p", positive=1, by="g")).splitlines()) < 140


def test_the_function_and_the_command_take_the_same_arguments():
    assert CHANGES.keys() <= inspect.signature(duckeval.evaluate).parameters.keys()


def constructed():
    """On the validation rows, F1 is 2/3 at 0.1, 16/19 at both 0.2 and 0.3, and 2/3 again from 0.4 to 0.8."""
    cells = [
        ("train", 1, 0.99, 30), ("train", 0, None, 30),
        ("validation", 1, 0.85, 4), ("validation", 1, 0.35, 4), ("validation", 0, 0.35, 3), ("validation", 0, 0.15, 5),
        ("test", 1, 0.6, 20), ("test", 1, 0.3, 6), ("test", 1, 0.25, 12),
        ("test", 0, 0.7, 7), ("test", 0, 0.3, 20), ("test", 0, 0.29, 55),
    ]  # fmt: skip
    rows = [cell[:3] for cell in cells for _ in range(cell[3])]
    return pd.DataFrame(rows, columns=["split", "y", "p"]).rename_axis("id").reset_index()


HONEST = {"actual": "y", "score": "p", "split": "split", "id": "id", "thresholds": [step / 10 for step in range(1, 10)]}


def test_a_split_tunes_on_validation_and_reports_on_test():
    report = duckeval.evaluate(constructed(), **HONEST)
    row = report["locked_report"].row()
    assert (row["threshold"], row["rows"], row["positives"], row["test_used_for_selection"]) == (0.3, 120, 38, False)
    assert report["confusion_matrix"]["n"] == [55, 27, 12, 26]
    assert report["tune_threshold"]["objective_value"] == pytest.approx([16 / 19])
    assert [one["value"] for one in report["binary_intervals"] if one["metric"] == "recall"] == [26 / 38]
    assert "Not used: 60 train rows." in report.notes
    assert report.to_arrow().num_rows > 50


def test_no_test_row_moves_the_threshold():
    frame = constructed()
    is_test, lock = frame.split == "test", duckeval.evaluate(frame, **HONEST)["tune_threshold"].row()
    for changed in (
        frame.assign(y=frame.y.mask(is_test, 1 - frame.y)),
        frame.assign(p=frame.p.mask(is_test, 0.9)),
        frame[:-70],
    ):
        assert duckeval.evaluate(changed, **HONEST)["tune_threshold"].row() == lock


def test_a_constraint_that_the_test_rows_break_leads_the_findings():
    """The threshold is .8. Of the test rows it flags three on day 3, and catches one positive of two."""
    frame = {
        "split": ["val"] * 4 + ["test"] * 5,
        "day": [1, 1, 2, 2, 3, 3, 3, 4, 4],
        "y": [1, 0, 1, 0, 1, 0, 0, 1, 0],
        "p": [0.9, 0.1, 0.8, 0.2, 0.9, 0.9, 0.8, 0.3, 0.1],
    }
    limits = {"min_recall": 0.9, "min_precision": 0.3, "max_fpr": 0.5, "max_flagged_rate": 0.5, "max_flagged": 2}
    report = duckeval.evaluate(frame, "y", score="p", split="split", **limits, per="day")
    assert report.findings[:4] == [
        "On the test rows recall is 0.5, which is under min_recall.",
        "On the test rows specificity is 0.333, so the false positive rate is over max_fpr.",
        "60.0% of the test rows are flagged, which is over max_flagged_rate.",
        "For day = 3: 3 test rows are flagged, which is over max_flagged.",
    ]
    assert report["locked_report_per"]["flagged"] == [3, 0]


def test_a_stored_lock_gets_the_whole_report():
    frame, roles = constructed(), {"actual": "y", "score": "p", "id": "id"}
    validation, test = (frame[frame.split == side] for side in ("validation", "test"))
    lock = duckeval.tune_threshold(validation, **roles, thresholds=HONEST["thresholds"])
    for report, was_used in (
        (duckeval.evaluate(test, **roles, lock=lock.to_pandas()), None),
        (duckeval.evaluate(test, **roles, lock=lock, tuned_on=validation), False),
        (duckeval.evaluate(frame, **roles, lock=lock, split="split"), False),
    ):
        assert report["confusion_matrix"]["n"] == [55, 27, 12, 26]
        assert report["locked_report"].row()["test_used_for_selection"] is was_used
    with pytest.raises(duckeval.InputError, match="also in tuned_on"):
        duckeval.evaluate(frame[frame.split != "train"], **roles, lock=lock, tuned_on=validation)
    with pytest.raises(duckeval.InputError, match="the threshold of one score"):
        duckeval.evaluate(test.assign(q=0.5), **roles, lock=lock, baseline="q")


def test_a_report_is_gated_by_the_query_that_its_refusal_gives(tmp_path):
    duckeval.evaluate(constructed(), **HONEST).save(path := tmp_path / "report.json")
    with pytest.raises(duckeval.InputError, match="is a report") as refusal:
        duckeval.gate(path, rules="recall >= 0.5")
    checks = duckeval.gate(query=str(refusal.value).partition("query: ")[2], rules="recall >= 0.5")
    assert checks["value"] == pytest.approx([26 / 38])


def test_a_split_with_slices_and_a_baseline():
    frame = pd.read_csv(FIXTURES / "breast_cancer.csv").assign(
        part=lambda f: f.fold.map(lambda n: "Test" if n > 3 else "val")
    )
    given = {"actual": "diagnosis", "positive": "malignant", "by": "texture", "id": "id"}
    report = duckeval.evaluate(frame, **given, score="logistic", baseline="bayes", split="part", min_recall=0.9)
    alone = duckeval.tune_threshold(frame[frame.fold <= 3], **given, score="bayes", min_recall=0.9)
    assert [row["threshold"] for row in report["locked_report"] if row["model"] == "bayes"] == alone["threshold"]
    tests = duckeval.compare_scores(
        frame[frame.fold > 3], "diagnosis", "logistic", "bayes", positive="malignant", by="texture"
    )
    assert report["compare_scores"]["p_adjusted"] == pytest.approx(tests["p_adjusted"])


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        (lambda f: f.assign(id=f.id % 100), {}, "ids are in both"),
        (lambda f: f[f.split != "validation"], {}, "must mark the rows that choose the threshold .* It holds: train"),
        (lambda f: f.replace("test", "final"), {}, "must mark the rows to judge"),
        (lambda f: f, {"threshold": 0.5}, "give thresholds or threshold, not both"),
        (lambda f: f, {"split": None, "id": None}, "thresholds needs split too"),
        (lambda f: f, {"min_recal": 0.5}, 'Did you mean "min_recall"'),
    ],
)
def test_what_a_split_refuses(change, arguments, message):
    with pytest.raises(duckeval.InputError, match=message):
        duckeval.evaluate(change(constructed()), **HONEST | arguments)


def test_intervals_stand_beside_the_figures():
    """Wilson's interval for 8 of 10 is 0.490 to 0.943."""
    rows = {"y": [1] * 10, "p": [0.9] * 8 + [0.1] * 2, "guess": [1] * 8 + [0] * 2, "w": [1] * 10}
    for model in ({"score": "p"}, {"predicted": "guess"}):
        assert "0.800  [0.490, 0.943]" in repr(duckeval.evaluate(rows, "y", **model))
        assert "[0.490" not in repr(duckeval.evaluate(rows, "y", **model, weight="w"))
    many = {name: values * 30 for name, values in rows.items()} | {"g": [place // 10 for place in range(300)]}
    assert "0.800 [0.490, 0.943]" in repr(duckeval.evaluate(many, "y", score="p", by="g"))


def test_a_baseline_gets_a_verdict_in_words():
    report = duckeval.evaluate(FIXTURES / "diabetes.csv", "progression", predicted="forest", baseline="ridge")
    assert report.findings[0].startswith("For model = forest: mae is worse than the baseline's: ")


def test_probabilities():
    frame, names = pd.read_csv(FIXTURES / "wine_probabilities.csv"), ["class_0", "class_1", "class_2"]
    report = duckeval.evaluate(frame, "cultivar", scores=names, fold="fold")
    assert (report.task, report.findings) == ("probabilities", [])
    areas = [metrics.roc_auc_score(frame["cultivar"] == name, frame[name]) for name in names]
    assert report["binary_metrics"]["roc_auc"] == close(areas)
    swapped = frame.rename(columns={"class_0": "class_1", "class_1": "class_0"})
    assert "matched to its own class" in " ".join(duckeval.evaluate(swapped, "cultivar", scores=names).findings)


@pytest.mark.parametrize("spell", [list, str])
def test_lists_are_read_as_sets_of_labels(spell):
    sets = {"y": [["a"], ["a", "b"], []], "one": [["a"], ["a"], []], "two": [["b"], ["a"], []]}
    report = duckeval.evaluate(
        {name: list(map(spell, rows)) for name, rows in sets.items()}, "y", predicted=["one", "two"]
    )
    assert report.task == "multilabel"
    assert report["multilabel_metrics"]["exact_match"] == close([2 / 3, 1 / 3])


def test_clusters_are_mapped_and_scored_as_predictions():
    rows = {"y": list("aaabbba"), "c": [1, 1, 3, 2, 2, 1, -1], "x": [0, 1, 5, 9, 10, 2, 99]}
    report = duckeval.evaluate(rows, "y", cluster="c", features="x", noise="drop")
    assert report["map_clusters"]["label"] == ["a", "b", None]
    assert_has(report["classification_metrics"].row(), rows=6, accuracy=4 / 6)
    assert_has(report["cluster_metrics"].row(), inertia=2.5)
    assert "Left out as noise: 1 rows" in report.notes[-1]


def test_a_ranking_says_which_queries_do_not_count():
    judgments = {"user": [1, 2], "item": ["a", "b"], "relevance": [1, 1]}
    report = duckeval.evaluate(
        {"user": [1, 3], "item": ["a", "c"], "p": [1, 1]}, query="user", score="p", judgments=judgments
    )
    assert report["ranking_metrics"]["map"] == [0.5]
    assert [finding[-2:] for finding in report.findings] == ["1.", "1."]


def test_uplift_that_is_no_better_than_random():
    report = duckeval.evaluate(
        {"y": [1, 0, 0, 1], "t": [1, 0, 1, 0], "s": [1, 2, 3, 4]}, "y", treatment="t", score="s", top=0.5
    )
    assert_has(report["uplift_metrics"].row(), qini=-3 / 8, top_uplift=-1)
    assert "no more than treating at random" in report.findings[0]

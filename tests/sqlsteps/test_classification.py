from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from sklearn import metrics

import duckeval
from support import assert_has, close, column

ROLES = {"actual": "y", "predicted": "guess"}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(params=[False, True], ids=["rows", "weights"])
def data(request):
    """Class 0 is never predicted, and class 5 never occurs."""
    random = np.random.default_rng(0)
    y = random.integers(0, 5, 500)
    guess = np.where((random.random(500) < 0.6) & (y > 0), y, random.integers(1, 6, 500))
    return {"y": y, "guess": guess, "w": random.lognormal(size=500) if request.param else np.ones(500)}


def test_confusion_matrix(run, data):
    rows = run("confusion_matrix", data, **ROLES, weight="w")
    assert column(rows, "n") == close(
        metrics.confusion_matrix(data["y"], data["guess"], sample_weight=data["w"]).ravel()
    )


def test_class_metrics(run, data):
    rows = run("class_metrics", data, **ROLES, weight="w", beta=2)
    y, guess, w = data.values()
    expected = metrics.precision_recall_fscore_support(y, guess, beta=2, sample_weight=w, zero_division=np.nan)
    for name, values in zip(["precision", "recall", "f_beta", "support"], expected, strict=True):
        assert column(rows, name) == close(values)
    tn, fp = metrics.multilabel_confusion_matrix(y, guess, sample_weight=w)[:, 0].T
    assert column(rows, "specificity") == close(tn / (tn + fp))


@pytest.mark.parametrize("classes", [None, [3, 0, 1]])
def test_classification_metrics(run, data, classes):
    [row] = run("classification_metrics", data, **ROLES, weight="w", classes=classes)
    y, guess, w = data.values()
    for average in ("macro", "weighted", "micro"):
        expected = metrics.precision_recall_fscore_support(
            y, guess, labels=classes, average=average, sample_weight=w, zero_division=0
        )
        assert [row[f"{name}_{average}"] for name in ("precision", "recall", "f1")] == close(expected[:3])
    trained = np.isin(y, classes or y)
    assert_has(
        row,
        accuracy=metrics.accuracy_score(y, guess, sample_weight=w),
        baseline_accuracy=np.bincount(y, w).max() / w.sum(),
        balanced_accuracy=metrics.balanced_accuracy_score(y[trained], guess[trained], sample_weight=w[trained]),
        trained_accuracy=metrics.accuracy_score(y[trained], guess[trained], sample_weight=w[trained]),
        kappa=metrics.cohen_kappa_score(y, guess, sample_weight=w),
        mcc=metrics.matthews_corrcoef(y, guess, sample_weight=w),
    )


def test_four_right_of_six(run):
    [row] = run("classification_metrics", {"y": list("aabbcc"), "guess": list("aabcca")}, **ROLES)
    assert round(row["accuracy"], 3) == 0.667


def test_averages_cover_trained_classes_while_the_matrix_keeps_the_rest(run):
    data = {"y": ["cat", "cat", "dog", "dog", "fox"], "guess": ["cat", "cat", "dog", "cat", "dog"]}
    trained = {**ROLES, "classes": ["dog", "cat"]}
    assert_has(run("classification_metrics", data, **trained)[0], recall_macro=0.75, accuracy=0.6, classes_averaged=2)
    assert column(run("class_metrics", data, **trained), "class") == ["dog", "cat"]
    matrix = run("confusion_matrix", data, **trained)
    assert [(row["predicted"], row["n"]) for row in matrix if row["actual"] == "fox"] == [
        ("dog", 1),
        ("cat", 0),
        ("fox", 0),
    ]


def test_an_absent_class_is_skipped_unless_it_is_to_count_as_zero(run):
    data, named = {"y": ["a", "b"], "guess": ["a", "b"]}, {**ROLES, "classes": ["a", "b", "c"]}
    assert_has(run("classification_metrics", data, **named)[0], f1_macro=1, classes_averaged=2)
    assert_has(run("classification_metrics", data, **named, absent="zero")[0], f1_macro=2 / 3, classes_averaged=3)
    assert_has(run("class_metrics", data, **named)[2], support=0, recall=None, precision=None, f1=None)


@pytest.mark.parametrize(("no_answer", "how"), [("?", {"unknown": "?"}), (None, {"missing": "unknown"})])
def test_no_answer_is_a_miss_and_no_class(run, no_answer, how):
    data = {"y": list("aaabxx"), "guess": ["a", "b", no_answer, "b", no_answer, "a"]}
    assert_has(
        run("classification_metrics", data, **ROLES, **how, classes=["a", "b"])[0],
        accuracy=2 / 6,
        unknown_rate=2 / 6,
        answered_accuracy=2 / 4,
        trained_accuracy=2 / 4,
        unknown_rate_trained=1 / 4,
        unknown_rate_untrained=1 / 2,
        recall_macro=(1 / 3 + 1) / 2,
    )
    assert column(run("class_metrics", data, **ROLES, **how), "class") == ["a", "b", "x"]
    matrix = run("confusion_matrix", data, **ROLES, **how)
    assert column(matrix, "predicted") == ["a", "b", "x", no_answer or "unknown"] * 3


def test_weighted_kappa_divides_by_weight(run):
    data = {"y": [1, 1, 0, 0], "guess": [1, 0, 0, 1], "w": [3, 1, 4, 2]}
    assert_has(run("classification_metrics", data, **ROLES, weight="w")[0], kappa=0.4)


def test_one_class_leaves_kappa_and_mcc_undefined(run):
    data = {"y": [1, 1, 1], "guess": [1, 1, 1], "w": [0.1, 0.2, 0.7]}
    assert_has(run("classification_metrics", data, **ROLES, weight="w")[0], accuracy=1, kappa=None, mcc=None)
    data |= {"y": [1, 2, 3]}
    assert_has(run("classification_metrics", data, **ROLES, weight="w")[0], kappa=0, mcc=None)


@pytest.mark.parametrize(
    ("yes", "no"),
    [("true", "false"), ("1", "0"), (1.0, -0.0), (" 1.0", "0 "), ("TRUE", "False"), (Decimal("1.00"), Decimal("0.00"))],
)
def test_one_label_however_it_is_typed(run, yes, no):
    data = {"y": [True, False, True, False], "guess": [yes, no, no, no]}
    assert_has(run("classification_metrics", data, **ROLES)[0], accuracy=0.75)
    assert column(run("class_metrics", data, **ROLES), "class") == ["false", "true"]


def test_text_that_only_looks_alike_stays_apart(run):
    labels = ["01", "1", "1.1", "1.10", "NA"]
    assert column(run("class_metrics", {"y": labels, "guess": labels}, **ROLES), "class") == labels


def test_decimal_and_double_labels_meet(run):
    data = {"y": [Decimal("1.10"), Decimal("10.00")], "guess": [1.1, 10.0]}
    assert_has(run("classification_metrics", data, **ROLES)[0], accuracy=1)


@pytest.mark.parametrize(
    ("y", "guess", "more", "message"),
    [
        (["Cat", "dog"], ["cat", "dog"], {}, r"\[Cat, cat\] differ only in letter case"),
        (["cat", "dog"], ["cat", "dog"], {"classes": ["Cat", "dog"]}, "differ only in letter case"),
        (["yes", "no"], [1, 0], {}, "Predictions must be labels"),
        ([1, 0], [1.0, 0.3], {}, "scores need binary_metrics"),
        (["a", "b"], ["a", "b"], {"classes": ["x", "y"]}, "none of the classes"),
        (["a", "?"], ["a", "?"], {"unknown": "?"}, "stands for no answer, but is also a class"),
        ([1.0, float("nan")], [1, 1], {}, 'missing value in column "y"'),
        (["a", None], ["a", "a"], {"missing": "unknown"}, 'missing value in column "y"'),
        (list(range(3000)), list(range(3000)), {}, "3000 different labels, and the limit is 2000. Are they ids"),
    ],
)
def test_refusals(run, y, guess, more, message):
    with pytest.raises(duckeval.InputError, match=message):
        run("confusion_matrix", {"y": y, "guess": guess}, **ROLES, **more)


def test_a_thousand_classes():
    y = np.arange(3000) % 1000
    matrix = duckeval.confusion_matrix({"y": y, "guess": np.roll(y, 1)}, **ROLES)
    assert len(matrix) == 1000**2
    assert sum(matrix["n"]) == 3000


PRICES = {"actual": ["true", "false", "true"], "predicted": ["false", "true", "true"], "cost": [10, 1, -2]}


def test_costs(run):
    rows = {"y": [1, 1, 0, 0], "guess": [0, 1, 1, 0], "w": [1, 2, 3, 4]}
    [row] = run("cost_metrics", rows, actual="y", predicted="guess", weight="w", costs=pa.table(PRICES))
    assert_has(row, total_cost=10 - 4 + 3, mean_cost=0.9)
    for costs, message in [
        (pa.table(PRICES).slice(1), "no row for actual '1' with predicted '0'"),
        (pa.table(PRICES).take([0, 0, 1]), "each pair of actual and predicted once"),
        (pa.table(PRICES | {"cost": ["10", "free", "0"]}), "with a finite number"),
    ]:
        with pytest.raises(duckeval.InputError, match=message):
            run("cost_metrics", rows, actual="y", predicted="guess", costs=costs)


@pytest.mark.parametrize(
    ("arguments", "answers"),
    [
        ({"thresholds": [0.7]}, ["a", "?", "?", "?", "b", None]),
        ({"thresholds": [0.4, 0.8], "classes": ["a", "b"]}, ["a", "a", "?", "?", "b", None]),
        ({"unknown_rate": 0.2}, ["a", "a", "b", "?", "b", None]),
        ({"unknown_rate": 0.5}, ["a", "a", "b", "?", "b", None]),  # the tie at 0.5 would make it 0.6
        ({"unknown_rate": 0.6}, ["a", "?", "?", "?", "b", None]),
        ({"unknown_rate": 0.6, "weight": "w"}, ["a", "a", "b", "b", "b", None]),
        ({"unknown_rate": 0.5, "by": ["guess"]}, ["a", "?", "b", "?", "b", None]),
    ],
)
def test_abstain(run, arguments, answers):
    sure = pa.array([0.7, 0.5, 0.5, 0.2, 0.9, None], pa.float32())
    rows = {"guess": list("aabbbb"), "sure": sure, "w": [1, 1, 1, 9, 1, 1]}
    assert column(run("abstain", rows, predicted="guess", score="sure", unknown="?", **arguments), "answer") == answers


def test_what_abstain_refuses(run):
    rows, given = {"guess": ["a", "unknown"], "sure": [0.5, 0.5]}, {"predicted": "guess", "score": "sure"}
    for arguments, message in [
        ({"thresholds": [0.5]}, "is also a class"),
        ({"thresholds": [0.5, 0.6]}, "one for each of classes"),
        ({"thresholds": [0.5, 0.6], "classes": ["b", "unknown"], "unknown": "?"}, "the class 'a' has no threshold"),
        ({}, "give thresholds or unknown_rate"),
    ]:
        with pytest.raises(duckeval.InputError, match=message):
            run("abstain", rows, **given, **arguments)


def test_abstain_narrows_the_threshold_for_the_winning_column(run):
    rows = {"a": [0.1], "b": pa.array([0.7], pa.float32())}
    assert column(run("abstain", rows, scores=["a", "b"], thresholds=[0.7]), "answer") == ["b"]

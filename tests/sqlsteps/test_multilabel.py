import json

import numpy as np
import pytest
from sklearn import metrics

import duckeval
from support import assert_has, close, column

NAMES = np.array(["ant", "bee", "cow", "dog", "eel"])
RANDOM = np.random.default_rng(0)
Y = RANDOM.random((200, 5)) < 0.3
GUESS = (Y ^ (RANDOM.random((200, 5)) < 0.2)) & [True, True, True, True, False]  # eel is never predicted
W = RANDOM.lognormal(size=200)
SETS = {"actual": "y", "predicted": "guess"}


def written(spell):
    return {name: [spell(NAMES[row].tolist()) for row in flags] for name, flags in (("y", Y), ("guess", GUESS))}


def indicators(kind):
    return {
        f"{side}_{name}": flags.T[at].astype(kind)
        for side, flags in (("y", Y), ("p", GUESS))
        for at, name in enumerate(NAMES)
    }


COLUMNS = {
    "actuals": [f"y_{name}" for name in NAMES],
    "predictions": [f"p_{name}" for name in NAMES[::-1]],
    "classes": NAMES.tolist(),
}
FORMS = {
    "lists": (written(lambda labels: labels + labels[:1]), SETS),
    "JSON": (written(json.dumps), SETS),
    "Python's text": (written(str), SETS),
    "separated": (written(lambda labels: " ; ".join(labels) or None), SETS | {"separator": ";"}),
    "indicators": (indicators(int), COLUMNS),
    "indicators as text": (indicators(str), COLUMNS),
    "arrays": (
        {"y": list(Y), "p": list(GUESS * 1.0)},
        {"actuals": ["y"], "predictions": ["p"], "classes": NAMES.tolist()},
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_agrees_with_scikit_learn(run, form):
    table, arguments = FORMS[form]
    [row] = run("multilabel_metrics", table | {"w": W}, **arguments, weight="w")
    loss, some = metrics.hamming_loss(Y, GUESS, sample_weight=W), (Y | GUESS).any(axis=1)
    assert_has(row, hamming_loss=loss, accuracy=1 - loss, exact_match=metrics.accuracy_score(Y, GUESS, sample_weight=W))
    for average in ("micro", "macro", "weighted"):
        assert row[f"f1_{average}"] == close(metrics.f1_score(Y, GUESS, average=average, sample_weight=W))
    per_row = {"y_true": Y[some], "y_pred": GUESS[some], "average": "samples", "sample_weight": W[some]}
    assert_has(
        row, jaccard=metrics.jaccard_score(**per_row), f1_samples=metrics.f1_score(**per_row), empty_rows=W[~some].sum()
    )

    labels = run("label_metrics", table | {"w": W}, **arguments, weight="w")
    expected = metrics.precision_recall_fscore_support(Y, GUESS, sample_weight=W, zero_division=np.nan)
    assert column(labels, "label") == NAMES.tolist()
    assert [column(labels, name) for name in ("precision", "recall", "f1", "support")] == close(expected)


def test_classes_limit_the_averages_and_widen_accuracy(run):
    [row] = run("multilabel_metrics", written(list), **SETS, classes=["ant", "bee", "yak"])
    assert_has(row, labels=6, classes_averaged=2, hamming_loss=(Y != GUESS).sum() / (200 * 6))
    assert_has(
        row, **{f"f1_{one}": metrics.f1_score(Y, GUESS, labels=[0, 1], average=one) for one in ("micro", "macro")}
    )


def test_sets_that_are_all_empty(run):
    [row] = run("multilabel_metrics", {"y": ["[]", "[]"], "guess": ["[]", "[]"]}, **SETS)
    assert_has(row, exact_match=1, jaccard=None, accuracy=None, f1_micro=None, empty_rows=2)


def test_labels_are_read_as_everywhere(run):
    [row] = run("multilabel_metrics", {"y": [[1, 2], [3]], "guess": ["2.0, 1", "3"]}, **SETS, separator=",")
    assert_has(row, exact_match=1, labels=3)


@pytest.mark.parametrize(
    ("y", "guess", "message"),
    [
        ("a;b", "[a]", "needs a separator"),
        ("['a' 'b']", "[a]", "no list"),
        (None, "[a]", "a missing value"),
        ("[0, 1, 1]", "[1, 0, 0]", "give them as actuals"),
        ("[a, b]", "[0.2, 0.9]", "Predictions must be labels"),
        ("[1, 0]", "[0.9, 0]", "Predictions must be labels"),
        ("[a, b]", "[A, b]", "differ only in letter case"),
    ],
)
def test_sets_that_would_be_misread_are_refused(run, y, guess, message):
    with pytest.raises(duckeval.InputError, match=message):
        run("multilabel_metrics", {"y": [y, "[]"], "guess": [guess, "[]"]}, **SETS)


@pytest.mark.parametrize(
    ("predictions", "message"), [(["c", "p"], r'neither 0 nor 1 in column "p" \(0.7\)'), (["c"], "one of each")]
)
def test_bad_indicators_are_refused(run, predictions, message):
    with pytest.raises(duckeval.InputError, match=message):
        run(
            "multilabel_metrics",
            {"a": [1], "b": [0], "c": [1], "p": [0.7]},
            actuals=["a", "b"],
            predictions=predictions,
        )


def test_json_lists_of_mixed_types(tmp_path):
    path = tmp_path / "sets.jsonl"
    path.write_text(
        '{"y": [1, "a"], "guess": ["a", "1"], "one": 1, "other": "1"}\n{"y": [], "guess": [], "one": "a", "other": "a"}'
    )
    assert_has(duckeval.classification_metrics(path, "one", "other").row(), accuracy=1)
    assert_has(duckeval.multilabel_metrics(path, **SETS).row(), exact_match=1)

"""The steps that work with other steps: pool_folds, stack_models and to_long."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

import duckeval
from support import FIXTURES, assert_has, column

AUC = {"step": "binary_metrics", "args": {"actual": "y", "score": "p"}}


def metric(rows, name):
    return next(row for row in rows if row["metric"] == name)


def test_pooled_and_spread_agree_with_scikit_learn(run):
    frame = pd.read_csv(FIXTURES / "breast_cancer.csv")
    arguments = {"actual": "diagnosis", "score": "bayes", "positive": "malignant"}
    rows = run("pool_folds", frame, fold="fold", step="binary_metrics", args=arguments)
    folds = [roc_auc_score(part.diagnosis == "malignant", part.bayes) for _, part in frame.groupby("fold")]
    pooled = roc_auc_score(frame.diagnosis == "malignant", frame.bayes)
    expected = {"mean": np.mean(folds), "sd": np.std(folds, ddof=1), "min": min(folds), "max": max(folds)}
    assert_has(metric(rows, "roc_auc"), pooled=pooled, folds=5, **expected)


def test_the_mean_is_no_fold(run):
    guess = [1] * 6 + [0] * 4 + [1] * 7 + [0] * 3 + [1] * 8 + [0] * 2
    data = {"y": [1] * 30, "guess": guess, "k": np.repeat([1, 2, 3], 10)}
    arguments = {"actual": "y", "predicted": "guess", "classes": [0, 1]}
    rows = run("pool_folds", data, fold="k", step="classification_metrics", args=arguments)
    assert_has(metric(rows, "accuracy"), mean=0.7, sd=0.1)


def test_a_fold_with_one_class_does_not_drag_the_mean_down(run):
    data = {"y": [1, 0, 1, 1], "p": [0.9, 0.2, 0.1, 0.8], "k": [1, 1, 2, 2]}
    assert_has(metric(run("pool_folds", data, fold="k", **AUC), "roc_auc"), pooled=2 / 3, mean=1, sd=None, folds=1)


def test_pool_folds_refusals(run):
    data = {"y": [1, 0], "p": [0.9, 0.2], "k": [1, None]}
    with pytest.raises(duckeval.InputError, match='1 rows have no fold in column "k"'):
        run("pool_folds", data, fold="k", **AUC)
    with pytest.raises(duckeval.InputError, match="step must be the name of a step that gives one row a slice"):
        run("pool_folds", data, fold="k", step="roc_curve", args=AUC["args"])


def test_the_wrapped_arguments_can_be_flat_or_nested(run):
    data = {"y": [1, 0, 1, None], "p": [0.9, 0.2, 0.1, 0.8], "k": [1, 1, 2, 2], "w": [1, 2, 3, 4]}
    shared = {"weight": "w", "missing": "drop"}
    flat = list(duckeval.pool_folds(data, "k", "binary_metrics", actual="y", score="p", **shared))
    assert run("pool_folds", data, fold="k", step="binary_metrics", args=AUC["args"] | shared) == flat
    assert_has(metric(flat, "dropped"), pooled=1)
    assert_has(metric(flat, "n"), pooled=6)


@pytest.mark.parametrize("gap", [[0.5, None], [0.5, float("nan")], ["0.5", "NA"], ["0.5", " "]], ids=str)
def test_a_row_that_one_model_lacks_is_missing_for_all(run, gap):
    rows = run("stack_models", {"y": [1, 0], "a": [0.9, 0.8], "b": gap}, models=["a", "b"])
    assert [value is None for value in column(rows, "value")] == [False, True, False, True]


def test_na_is_a_label_among_labels(run):
    rows = run("stack_models", {"a": ["NA", "EU"], "b": ["EU", "NA"]}, models=["a", "b"])
    assert column(rows, "value") == ["NA", "EU", "EU", "NA"]


def test_a_float_model_still_reaches_its_threshold_beside_a_double(run):
    data = {"y": [1], "a": pa.array([0.7], pa.float32()), "b": [0.7]}
    assert column(run("stack_models", data, models=["a", "b"]), "value") == [0.7, 0.7]
    with pytest.raises(duckeval.InputError, match="would lose digits"):
        run("stack_models", data | {"b": [2**24 + 1]}, models=["a", "b"])


def test_stack_models_refuses_to_hide_a_column(run):
    with pytest.raises(duckeval.InputError, match="already has a column named model or value"):
        run("stack_models", {"Value": [1], "a": [0.9], "b": [0.1]}, models=["a", "b"])


def test_to_long_refuses_text_outside_by(run):
    with pytest.raises(duckeval.InputError, match='column "class" does not hold numbers. Name it in by'):
        run("to_long", {"class": ["a"], "recall": [0.5]})


def test_to_long_knows_the_keys_of_a_result():
    result = duckeval.class_metrics({"y": [1, 2], "guess": [1, 1], "g": ["x", "x"]}, "y", "guess", by="g")
    long = duckeval.to_long(result)
    assert long.columns == ["g", "class", "metric", "value"]
    assert {"g": "x", "class": "2", "metric": "precision", "value": None} in list(long)

"""The steps that work with other steps: pool_folds, stack_models and to_long."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import duckeval
from support import FIXTURES, assert_has, close, column, macro_call, query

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
    with pytest.raises(duckeval.InputError, match="step must be the name of a step that it can run"):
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


RUNS = {
    "run": list("abcde"),
    "n": [10, 20, 30, 40, 100],
    "accuracy": [0.5, 0.9, 0.7, 0.6, 0.8],
    "log_loss": [0.1, 0.2, None, 0.8, 0.4],
}


@pytest.mark.parametrize(
    ("arguments", "accuracy", "log_loss"),
    [
        ({}, 3.5 / 5, 1.5 / 4),
        ({"method": "weighted"}, 148 / 200, 77 / 170),
        ({"method": "robust", "main": "accuracy"}, 2.1 / 3, 1.2 / 2),
        ({"method": "worst"}, 0.5, 0.8),
    ],
)
def test_average_results(run, arguments, accuracy, log_loss):
    found = run("average_results", RUNS, **arguments)
    assert {row["metric"]: row["value"] for row in found} == close({"accuracy": accuracy, "log_loss": log_loss})


def test_a_list_of_results_is_averaged_by_its_own_slices():
    results = [
        duckeval.regression_metrics({"y": [0, 0], "f": [k, 10 * k], "g": ["a", "b"]}, "y", "f", by="g") for k in (1, 2)
    ]
    assert [(row["g"], row["value"]) for row in duckeval.average_results(results) if row["metric"] == "mae"] == [
        ("a", 1.5),
        ("b", 15),
    ]
    with pytest.raises(duckeval.InputError, match="robust needs three runs"):
        duckeval.average_results(results, method="robust", main="mae")


def test_combine_metrics(run):
    given = {"weights": {"accuracy": 3, "log_loss": 1}, "by": ["run"]}
    assert [row["fitness"] for row in run("combine_metrics", RUNS, **given)] == close([0.35, 0.625, None, 0.25, 0.5])
    assert run("combine_metrics", RUNS, **given, method="worst")[0]["fitness"] == -0.1
    for weights, message in (
        ({"acuracy": 1}, "Those are: accuracy, log_loss"),
        ({"log_loss": -1}, "no weight is negative"),
    ):
        with pytest.raises(duckeval.InputError, match=message):
            run("combine_metrics", RUNS, weights=weights, by=["run"])


def test_compare_folds_corrects_the_variance(run):
    scores = np.random.default_rng(0).uniform(0.6, 0.9, (3, 10))
    rows = {
        "model": np.repeat(list("abc"), 10),
        "fold": np.tile(range(5), 6),
        "again": np.tile(np.repeat([1, 2], 5), 3),
        "f1": scores.ravel(),
    }
    found = run("compare_folds", rows, repeat="again", baseline="c")
    for row, gaps in zip(found, scores[:2] - scores[2], strict=True):
        t = gaps.mean() / np.sqrt(gaps.var(ddof=1) * (1 / 10 + 1 / 4))
        assert_has(row, difference=gaps.mean(), p_value=2 * stats.t.sf(abs(t), 9), folds=10)
    assert len(run("compare_folds", rows, repeat="again")) == 3
    with pytest.raises(duckeval.InputError, match="a row for every one"):
        run("compare_folds", {name: values[1:] for name, values in rows.items()}, repeat="again")


def test_a_custom_metric_is_pooled_resampled_and_gated(run):
    y = np.random.default_rng(0).uniform(0, 4, 400)
    rows = {"y": y, "part": np.arange(400) % 2, "unused": [None] * 400}
    mine = {"name": "spend", "aggregate": "mae(y, 0, weight := 1) -- of y", "direction": "lower"}
    [pooled] = [
        row for row in run("pool_folds", rows, fold="part", step="custom_metric", args=mine) if row["metric"] == "spend"
    ]
    assert_has(pooled, pooled=y.mean(), min=min(y[::2].mean(), y[1::2].mean()))
    drawn = run("bootstrap", rows, step="custom_metric", args=mine)[0]
    assert drawn["upper"] - drawn["lower"] == pytest.approx(2 * 1.96 * stats.sem(y), rel=0.1)
    sliced = duckeval.custom_metric(rows, **mine, by="part")
    assert duckeval.gate(sliced, "spend < 3")["passed"] == [True, True]
    assert duckeval.slice_gaps(sliced)["worst"] == close([max(y[::2].mean(), y[1::2].mean())])


def test_a_custom_metric_loses_no_row_unreported(run):
    rows, mine = {"y": [1, None, 3], "w": [1, 1, 0.5]}, {"name": "seen", "aggregate": "count(Y) / count(*)"}
    with pytest.raises(duckeval.InputError, match=r'1 of 3 rows .* missing value in column "y"'):
        run("custom_metric", rows, **mine)
    assert_has(run("custom_metric", rows, **mine, missing="drop")[0], seen=1, dropped=1)
    assert_has(run("custom_metric", rows, **mine, missing="keep")[0], seen=2 / 3, dropped=0)
    with pytest.raises(duckeval.InputError, match="no whole number"):
        run("custom_metric", rows, **mine, missing="keep", weight="w")


def test_training_curve_knows_directions_and_divergence(run):
    history = {
        "auc": [0.7, 0.9, 1.0],
        "val_auc": [0.6, 0.8, 0.8],
        "loss": [0.5, 0.4, np.nan],
        "spread": [0.1, 0.1, 0.01],
    }
    auc, loss, rate = run("training_curve", duckeval.read_training_log(history).to_arrow())
    assert_has(auc, split="validation", best_iteration=2, gap_at_best=0.1, gap=0.2)
    assert_has(rate, best_iteration=None, final_value=0.01)
    assert_has(loss, split="train", best_value=0.4, final_value=None, gap=None)


def test_a_custom_metric_sees_a_text_files_numbers_as_numbers(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("y,part\n9,1\n100,2\n")
    mine = {"name": "most", "aggregate": "max(y)"}
    assert (
        duckeval.custom_metric(path, **mine)["most"]
        == column(query(macro_call("custom_metric", str(path), mine)), "most")
        == [100]
    )
    pooled = {"fold": "part", "step": "custom_metric", "args": mine}
    for found in (duckeval.pool_folds(path, **pooled), query(macro_call("pool_folds", str(path), pooled))):
        assert [row["pooled"] for row in found if row["metric"] == "most"] == [100]


ERRORS = {"step": "regression_metrics", "args": {"actual": "y", "predicted": "p"}}


@pytest.mark.parametrize("folds", [[1, 2, np.nan], ["1", "2", " "], ["1", "2", "NA"]], ids=str)
def test_a_missing_fold_is_refused_however_it_is_written(run, folds):
    with pytest.raises(duckeval.InputError, match="1 rows have no fold"):
        run("pool_folds", {"f": folds, "y": [0, 0, 0], "p": [1, 2, 3]}, fold="f", **ERRORS)


@pytest.mark.parametrize(("folds", "count"), [(["1", "1.0", "2"], 2), (["EU", "NA", "SA"], 3)], ids=str)
def test_folds_are_told_apart_as_ids_are(run, folds, count):
    found = run("pool_folds", {"f": folds, "y": [0, 0, 0], "p": [1, 2, 3]}, fold="f", **ERRORS)
    assert metric(found, "mae")["folds"] == count


def test_a_run_that_diverged_is_never_passed_over(run):
    figures = {"model": ["a", "a", "b", "b"], "fold": [1, 2, 1, 2], "mae": [1, np.inf, 2, 5]}
    assert metric(run("average_results", figures, run="fold", by=["model"]), "mae")["value"] == np.inf
    for name, arguments in (("slice_gaps", {"by": ["model", "fold"]}), ("compare_folds", {})):
        with pytest.raises(duckeval.InputError, match="mae is infinite"):
            run(name, figures, **arguments)


def test_folds_are_paired_as_ids_are(run):
    figures = {"model": ["1.0", "1.0", "1.1", "1.1"], "fold": ["1", "2", "1.0", "2"], "mae": [1, 2, 2, 5]}
    assert_has(metric(run("compare_folds", figures, baseline="1.0"), "mae"), against="1.0", folds=2, difference=2)
    with pytest.raises(duckeval.InputError, match="no fold"):
        run("compare_folds", figures | {"fold": [1, np.nan] * 2})


def test_a_column_of_nothing_but_nulls_is_missing(run):
    with pytest.raises(duckeval.InputError, match="2 rows have no fold"):
        run("pool_folds", {"f": pa.nulls(2), "y": [0, 0], "p": [1, 2]}, fold="f", **ERRORS)


def test_a_baseline_is_found_however_its_number_is_written(run):
    figures = {"model": [1.0, 1.0, 2.0, 2.0], "fold": [1, 2, 1, 2], "mae": [1, 2, 2, 5]}
    assert_has(metric(run("compare_folds", figures, baseline=1), "mae"), difference=2)

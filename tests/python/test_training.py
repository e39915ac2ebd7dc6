"""Training logs and facts of real fitted models, against their own predictions."""

import dataclasses
import math
import sys
from functools import partial
from types import SimpleNamespace

import duckdb
import lightgbm
import numpy as np
import pytest
import xgboost
import ydf
from sklearn import metrics
from sklearn.cluster import DBSCAN, KMeans
from sklearn.ensemble import (
    BaggingRegressor,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.linear_model import Ridge
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import duckeval
from duckeval import InputError, catalog, scripts
from duckeval.training import model_facts, read_training_log, time_model
from support import Clock, assert_has, close, program, rows_of

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

RANDOM = np.random.default_rng(0)
X, X_HELD = RANDOM.normal(size=(120, 3)), RANDOM.normal(size=(60, 3))
AMOUNT, AMOUNT_HELD = (rows[:, 0] + RANDOM.normal(size=len(rows)) for rows in (X, X_HELD))
Y, Y_HELD = (AMOUNT > 0).astype(int), (AMOUNT_HELD > 0).astype(int)
THREE = np.digitize(AMOUNT, [-0.6, 0.6])
BLOBS = np.array([[0, 0], [0, 0.1], [0.1, 0], [5, 5], [5, 5.1], [5.1, 5], [20, 20]])
SINGLE = 1e-5  # XGBoost, LightGBM and YDF keep labels or scores in single precision
LIGHT = {"n_jobs": 1, "verbose": -1, "min_child_samples": 3}
FIGURES = "features classes support_vectors trees clusters oob_metric oob_score validation_metric validation_score"


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with threadpool_limits(1):
        yield


def curves(model, **arguments):
    """The log's values by split and metric, once each curve is seen to count its iterations from 1."""
    found = {}
    for row in read_training_log(model, **arguments):
        found.setdefault((row["split"], row["metric"]), []).append(row["value"])
        assert row["iteration"] == len(found[row["split"], row["metric"]])
    return found


def facts(model):
    """The facts that apply."""
    row = model_facts(model).row()
    return {name: row[name] for name in FIGURES.split() if row[name] is not None}


def ydf_rows(features, label):
    return {"a": features[:, 0], "b": features[:, 1], "c": features[:, 2], "y": label}


def ydf_model(learner, label, valid=None, **settings):
    task = ydf.Task.CLASSIFICATION if label.dtype == int else ydf.Task.REGRESSION
    return learner(label="y", task=task, num_threads=1, **settings).train(ydf_rows(X, label), valid, verbose=0)


# scikit-learn


def test_gradient_boosting_gives_its_training_loss():
    model = GradientBoostingRegressor(n_estimators=4).fit(X, AMOUNT)
    losses = [metrics.mean_squared_error(AMOUNT, stage) for stage in model.staged_predict(X)]
    assert curves(model) == {("train", "loss"): close(losses)}
    assert facts(model) == {"features": 3, "trees": 4}


def test_subsampled_boosting_gives_its_out_of_bag_loss():
    """Half the rows are in the bag and half are out, so the two losses average to that of all rows."""
    model = GradientBoostingClassifier(n_estimators=4, subsample=0.5, random_state=0).fit(X, THREE)
    log = curves(model)
    losses = [metrics.log_loss(THREE, stage) for stage in model.staged_predict_proba(X)]
    assert list(np.mean([log["train", "loss"], log["oob", "loss"]], axis=0)) == close(losses)
    assert log["oob", "loss"][-1] > log["train", "loss"][-1]
    oob = 2 * losses[-1] - log["train", "loss"][-1]
    assert facts(model) == close({"features": 3, "classes": 3, "trees": 12, "oob_metric": "loss", "oob_score": oob})


def accuracy(actual, score):
    return metrics.accuracy_score(actual, score > 0.5)


@pytest.mark.parametrize(
    ("scoring", "metric", "oracle"),
    [
        ("loss", "loss", metrics.log_loss),
        ("neg_log_loss", "log_loss", metrics.log_loss),
        ("neg_brier_score", "brier_score_loss", metrics.brier_score_loss),
        ("roc_auc", "roc_auc", metrics.roc_auc_score),
        (None, "accuracy", accuracy),
        (metrics.make_scorer(metrics.accuracy_score), "score", accuracy),
    ],
)
def test_histogram_boosting_gives_losses_as_losses_from_the_first_tree(scoring, metric, oracle):
    model = HistGradientBoostingClassifier(max_iter=3, early_stopping=True, scoring=scoring)
    model.fit(X, Y, X_val=X_HELD, y_val=Y_HELD)
    train, validation = (
        [oracle(actual, stage[:, 1]) for stage in model.staged_predict_proba(rows)]
        for rows, actual in [(X, Y), (X_HELD, Y_HELD)]
    )
    assert curves(model) == close({("train", metric): train, ("validation", metric): validation})
    assert facts(model) == close(
        {"features": 3, "classes": 2, "trees": 3, "validation_metric": metric, "validation_score": validation[-1]}
    )


def test_a_network_gives_its_loss_before_each_update():
    """With one batch an epoch, an epoch's loss is that of the network that the epoch before left."""
    network = partial(MLPClassifier, (4,), alpha=0, batch_size=len(X), random_state=0)
    losses = [metrics.log_loss(Y, network(max_iter=epochs).fit(X, Y).predict_proba(X)) for epochs in (1, 2)]
    log = curves(network(max_iter=3).fit(X, Y))
    assert list(log) == [("train", "loss")]
    assert log["train", "loss"][1:] == close(losses)


def test_a_network_that_stops_early_is_scored_at_its_best_epoch():
    scored = []

    class Watched(MLPRegressor):
        def _score(self, rows, actual, **weights):
            scored.append((rows, actual, metrics.r2_score(actual, self.predict(rows))))
            return super()._score(rows, actual, **weights)

    model = Watched(
        hidden_layer_sizes=(4,), early_stopping=True, n_iter_no_change=2, learning_rate_init=0.3, random_state=0
    ).fit(X, AMOUNT)
    rows, actual, last = scored[-1]
    kept = metrics.r2_score(actual, model.predict(rows))
    assert kept > last
    assert curves(model)["validation", "r2"] == close([score for _, _, score in scored])
    assert facts(model) == close({"features": 3, "validation_metric": "r2", "validation_score": kept})


def test_a_forest_gives_one_out_of_bag_row_at_its_size():
    model = RandomForestClassifier(25, oob_score=True, random_state=0).fit(X, THREE)
    score = metrics.accuracy_score(THREE, model.oob_decision_function_.argmax(axis=1))
    assert rows_of(read_training_log(model)) == [(25, "oob", "accuracy", close(score))]
    assert facts(model) == close(
        {"features": 3, "classes": 3, "trees": 25, "oob_metric": "accuracy", "oob_score": score}
    )


@pytest.mark.parametrize(
    ("kind", "oob_score", "metric", "oracle"),
    [
        (BaggingRegressor, True, "r2", metrics.r2_score),
        (RandomForestRegressor, metrics.mean_absolute_error, "mean_absolute_error", metrics.mean_absolute_error),
        (RandomForestRegressor, lambda *pair: metrics.max_error(*pair), "custom", metrics.max_error),
    ],
)
def test_an_out_of_bag_score_is_named_for_what_it_measures(kind, oob_score, metric, oracle):
    model = kind(n_estimators=25, oob_score=oob_score, random_state=0).fit(X, AMOUNT)
    assert rows_of(read_training_log(model)) == [(25, "oob", metric, close(oracle(AMOUNT, model.oob_prediction_)))]


def test_a_search_over_a_pipeline_is_looked_through():
    pipeline = make_pipeline(SelectKBest(k=2), GradientBoostingClassifier(random_state=0))
    search = GridSearchCV(pipeline, {"gradientboostingclassifier__n_estimators": [2]}, cv=2).fit(X, THREE)
    assert curves(search)["train", "loss"][1] == close(metrics.log_loss(THREE, search.predict_proba(X)))
    assert_has(model_facts(search).row(), library="sklearn", kind="GradientBoostingClassifier", features=2, trees=6)


@pytest.mark.parametrize(
    ("model", "data", "expected"),
    [
        # Only the two points next to the gap hold the margin.
        (SVC(kernel="linear", C=100), ([[0], [1], [3], [4]], list("aabb")), {"classes": 2, "support_vectors": 2}),
        (KMeans(3, n_init=1, random_state=0), (BLOBS,), {"clusters": 3}),
        (DBSCAN(min_samples=2), (BLOBS,), {"clusters": 2}),  # the far point is noise
        (GaussianMixture(2, random_state=0), (BLOBS,), {"clusters": 2}),
        (DecisionTreeClassifier(), (X, np.c_[Y, THREE]), {"trees": 1}),  # two outputs have no one count of classes
        (BaggingRegressor(Ridge(), 2), (X, AMOUNT), {}),
        (RFE(Ridge()), (X, AMOUNT), {}),  # its support_ is of features
    ],
)
def test_counts_are_null_where_they_do_not_apply(model, data, expected):
    assert facts(model.fit(*data)) == {"features": len(data[0][0]), **expected}


# XGBoost and LightGBM


def test_xgboost_keeps_its_numbered_splits_unless_they_are_named():
    model = xgboost.XGBClassifier(n_estimators=3, n_jobs=1, eval_metric=["auc", "logloss"])
    model.fit(X, Y, eval_set=[(X, Y), (X_HELD, Y_HELD)], verbose=False)
    expected = {
        (split, metric): [oracle(actual, model.predict_proba(rows, iteration_range=(0, n))[:, 1]) for n in (1, 2, 3)]
        for split, rows, actual in [("validation_0", X, Y), ("validation_1", X_HELD, Y_HELD)]
        for metric, oracle in [("auc", metrics.roc_auc_score), ("logloss", metrics.log_loss)]
    }
    assert curves(model) == close(expected, SINGLE)
    named = curves(model, splits={"validation_0": "train", "validation_1": "validation"})
    assert named["train", "auc"] == close(expected["validation_0", "auc"], SINGLE)
    assert named["validation", "auc"] == close(expected["validation_1", "auc"], SINGLE)
    last = {"validation_metric": "logloss", "validation_score": expected["validation_1", "logloss"][-1]}
    assert facts(model) == close({"features": 3, "classes": 2, "trees": 3, **last}, SINGLE)


@pytest.mark.parametrize(
    ("stopping", "metric", "oracle"),
    [
        ({"early_stopping_rounds": 2}, "rmse", metrics.root_mean_squared_error),
        (
            {"callbacks": [xgboost.callback.EarlyStopping(rounds=2, metric_name="mae")]},
            "mae",
            metrics.mean_absolute_error,
        ),
    ],
)
def test_xgboost_that_stops_early_is_scored_as_it_predicts(stopping, metric, oracle):
    model = xgboost.XGBRegressor(n_jobs=1, eval_metric=["mae", "rmse"], **stopping)
    model.fit(X, AMOUNT, eval_set=[(X_HELD, AMOUNT_HELD)], verbose=False)
    score = oracle(AMOUNT_HELD, model.predict(X_HELD))
    assert curves(model)["validation_0", metric][-1] > score + SINGLE
    assert_has(facts(model), validation_metric=metric)
    assert facts(model)["validation_score"] == close(score, SINGLE)


def test_xgboost_train_is_read_from_its_dict():
    log, rows = {}, xgboost.DMatrix(X, THREE, nthread=1)
    settings = {"objective": "multi:softprob", "num_class": 3, "nthread": 1}
    booster = xgboost.train(settings, rows, 2, evals=[(rows, "train")], evals_result=log, verbose_eval=False)
    losses = [metrics.log_loss(THREE, booster.predict(rows, iteration_range=(0, n))) for n in (1, 2)]
    assert curves(log) == close({("train", "mlogloss"): losses}, SINGLE)
    assert facts(booster) == {"features": 3, "classes": 3, "trees": 6}
    with pytest.raises(InputError, match=r"this Booster has no training log\. .* evals_result"):
        read_training_log(booster)


def test_linear_xgboost_has_no_trees():
    assert facts(xgboost.XGBRegressor(booster="gblinear", n_estimators=2, n_jobs=1).fit(X, AMOUNT)) == {"features": 3}


def test_lightgbm_knows_its_training_rows_and_its_best_iteration():
    model = lightgbm.LGBMRegressor(learning_rate=0.3, **LIGHT)
    stopping = [lightgbm.early_stopping(2, verbose=False)]
    model.fit(X, AMOUNT, eval_X=(X, X_HELD), eval_y=(AMOUNT, AMOUNT_HELD), callbacks=stopping)
    log = curves(model)
    kept = len(log["train", "l2"]) - 2
    train, held = (
        [metrics.mean_squared_error(actual, model.predict(rows, num_iteration=n + 1)) for n in range(kept)]
        for rows, actual in [(X, AMOUNT), (X_HELD, AMOUNT_HELD)]
    )
    expected = {("train", "l2"): train, ("valid_1", "l2"): held}
    assert {key: values[:kept] for key, values in log.items()} == close(expected, SINGLE)
    best = {"validation_metric": "l2", "validation_score": held[-1]}
    assert facts(model) == close({"features": 3, "trees": kept, **best}, SINGLE)


@pytest.mark.parametrize(("label", "classes", "trees"), [(Y, 2, 2), (THREE, 3, 6)])
def test_lightgbm_counts_its_classes_and_their_trees(label, classes, trees):
    model = lightgbm.LGBMClassifier(n_estimators=2, **LIGHT).fit(X, label)
    assert facts(model) == facts(model.booster_) == {"features": 3, "classes": classes, "trees": trees}


def test_lightgbm_train_is_read_from_its_dict():
    log, rows = {}, lightgbm.Dataset(X, AMOUNT)
    sets = {"valid_sets": [rows.create_valid(X_HELD, AMOUNT_HELD), rows], "valid_names": ["valid", "mine"]}
    booster = lightgbm.train({"objective": "l2", **LIGHT}, rows, 2, **sets, callbacks=[lightgbm.record_evaluation(log)])
    train, held = (
        [metrics.mean_squared_error(actual, booster.predict(features, num_iteration=n)) for n in (1, 2)]
        for features, actual in [(X, AMOUNT), (X_HELD, AMOUNT_HELD)]
    )
    assert curves(log) == close({("mine", "l2"): train, ("validation", "l2"): held}, SINGLE)
    expected = {"features": 3, "trees": 2, "validation_metric": "l2", "validation_score": held[-1]}
    assert facts(booster) == close(expected, SINGLE)
    with pytest.raises(InputError, match=r"this Booster has no training log\. .*record_evaluation"):
        read_training_log(booster)


def test_a_score_on_the_training_rows_is_no_validation_score():
    model = lightgbm.LGBMRegressor(n_estimators=2, **LIGHT).fit(X, AMOUNT, eval_X=X, eval_y=AMOUNT)
    assert list(curves(model)) == [("train", "l2")]
    assert facts(model) == {"features": 3, "trees": 2}


# YDF


def test_ydf_boosting_gives_both_curves_and_is_scored_as_it_predicts():
    held = ydf_rows(X_HELD, AMOUNT_HELD)
    model = ydf_model(ydf.GradientBoostedTreesLearner, AMOUNT, held, num_trees=30, shrinkage=0.3)
    log, kept = curves(model), model.num_trees()
    train = metrics.root_mean_squared_error(AMOUNT, model.predict(ydf_rows(X, AMOUNT)))
    validation = metrics.root_mean_squared_error(AMOUNT_HELD, model.predict(held))
    assert set(log) == {(split, metric) for split in ("train", "validation") for metric in ("loss", "mse", "rmse")}
    assert len(log["train", "rmse"]) > kept
    assert [log[split, "rmse"][kept - 1] for split in ("train", "validation")] == close([train, validation], SINGLE)
    expected = {"features": 3, "trees": kept, "validation_metric": "rmse", "validation_score": validation}
    assert facts(model) == close(expected, SINGLE)


def test_a_ydf_forest_gives_its_out_of_bag_scores():
    """YDF does not give out-of-bag predictions, so the accuracy is worked out from its confusion matrix."""
    model = ydf_model(ydf.RandomForestLearner, THREE, num_trees=15)
    cells = model.self_evaluation().confusion_matrix.matrix
    score = np.trace(cells) / cells.sum()
    log = rows_of(read_training_log(model))
    assert {split for _, split, _, _ in log} == {"oob"}
    assert [row for row in log if row[2] == "accuracy"][-1] == (15, "oob", "accuracy", close(score, SINGLE))
    expected = {"features": 3, "classes": 3, "trees": 15, "oob_metric": "accuracy", "oob_score": score}
    assert facts(model) == close(expected, SINGLE)


def test_a_ydf_tree_is_judged_on_validation_rows():
    held = ydf_rows(X_HELD, AMOUNT_HELD)
    model = ydf_model(ydf.CartLearner, AMOUNT, held)
    score = metrics.root_mean_squared_error(AMOUNT_HELD, model.predict(held))
    assert curves(model) == close({("validation", "rmse"): [score]}, SINGLE)


def test_a_ydf_isolation_forest_has_facts_but_no_log():
    model = ydf.IsolationForestLearner(num_trees=2, num_threads=1).train({"a": X[:, 0]}, verbose=0)
    assert facts(model) == {"features": 1, "trees": 2}
    with pytest.raises(InputError, match="has no training log. In YDF only"):
        read_training_log(model)


# Histories

HISTORY = {"loss": [0.9, 0.5], "val_loss": [1.0, 0.7], "val_auc": [0.6, 0.8], "learning_rate": [0.1, 0.01]}


@pytest.mark.parametrize(
    "source",
    [HISTORY, SimpleNamespace(history=HISTORY), SimpleNamespace(history=SimpleNamespace(history=HISTORY))],
    ids=["dict", "history", "model"],
)
def test_a_history_is_split_by_its_prefixes(source):
    expected = {("train", "loss"): [0.9, 0.5], ("validation", "loss"): [1.0, 0.7], ("validation", "auc"): [0.6, 0.8]}
    assert list(curves(source).items()) == list(expected.items())
    assert facts(source) == {"validation_metric": "loss", "validation_score": 0.7}


def test_a_resumed_history_keeps_its_epochs():
    assert read_training_log(SimpleNamespace(history={"loss": [2, 1]}, epoch=[5, 6]))["iteration"] == [6, 7]


def test_cross_validated_histories_give_their_means():
    rows = xgboost.DMatrix(X, AMOUNT, nthread=1)
    assert set(curves(xgboost.cv({"nthread": 1}, rows, 2, as_pandas=False))) == {("train", "rmse"), ("test", "rmse")}
    assert curves({"valid l2-mean": [2, 1], "valid l2-stdv": [0.1, 0.1]}) == {("validation", "l2"): [2, 1]}


def test_two_splits_are_not_given_one_name():
    assert list(curves({"val": {"l2": [1]}, "valid": {"l2": [2]}})) == [("val", "l2"), ("valid", "l2")]


def test_a_diverged_loss_is_null():
    assert curves({"loss": [1, math.inf, math.nan]}) == {("train", "loss"): [1, None, None]}


# What cannot be read


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: HistGradientBoostingRegressor(max_iter=1).fit(X, AMOUNT), "early_stopping=True"),
        (lambda: RandomForestRegressor(2).fit(X, AMOUNT), "oob_score=True"),
        (lambda: MLPClassifier((2,), solver="lbfgs", max_iter=2).fit(X, Y), "solver='adam'"),
        (lambda: Ridge().fit(X, AMOUNT), "Try model_facts"),
        (lambda: xgboost.XGBRegressor(n_estimators=1, n_jobs=1).fit(X, AMOUNT), "eval_set"),
        (lambda: lightgbm.LGBMRegressor(n_estimators=1, **LIGHT).fit(X, AMOUNT), "eval_X"),
        (
            lambda: ydf_model(ydf.RandomForestLearner, Y, num_trees=2, compute_oob_performances=False),
            "compute_oob_performances=True",
        ),
    ],
)
def test_a_model_without_a_log_is_told_what_to_turn_on(make, message):
    model = make()
    with pytest.raises(InputError, match=f"^read_training_log: this {type(model).__name__} has no .*{message}"):
        read_training_log(model)
    assert not {"oob_score", "validation_score"} & facts(model).keys()


@pytest.mark.parametrize("function", [read_training_log, model_facts])
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (GradientBoostingRegressor, "this GradientBoostingRegressor is not fitted"),
        (lambda: make_pipeline(SVC()), "this SVC is not fitted"),
        (lambda: GridSearchCV(Ridge(), {}), "this GridSearchCV is not fitted"),
        (lambda: GridSearchCV(Ridge(), {}, cv=2, refit=False).fit(X, AMOUNT), "refit=True"),
        (xgboost.XGBClassifier, "this XGBClassifier is not fitted"),
        (lightgbm.LGBMClassifier, "this LGBMClassifier is not fitted"),
        (lambda: xgboost.DMatrix(X, nthread=1), "not one of XGBoost's models"),
        (lambda: lightgbm.Dataset(X), "not one of LightGBM's models"),
        (lambda: ydf.CartLearner(label="y"), "train method returns"),
        (lambda: "model.pkl", "cannot read a str"),
        (dict, "the history is empty"),
        (lambda: {"loss": []}, "the history is empty"),
        (lambda: {"loss": 0.5}, '"loss" of split "train" must be a list of numbers'),
        (lambda: {"loss": "12"}, "must be a list of numbers"),
        (lambda: {"train": {"f1": [[0.5, 0.6]]}}, '"f1" of split "train" must be a list of numbers'),
        (lambda: {"loss": [4, 3, 2, 1], "val_loss": [4, 2]}, '"val_loss" has 2 values .* validation_freq=1'),
    ],
)
def test_what_cannot_be_read_is_refused(function, make, message):
    with pytest.raises(InputError, match=f"^{function.__name__}: .*{message}"):
        function(make())


@pytest.mark.parametrize(
    ("splits", "message"),
    [
        ({"test": "train"}, 'no split "test". The splits are: train, validation.'),
        ({"validation": "train"}, 'two curves are both "loss" of split "train"'),
        (["train"], "splits must be a dict"),
    ],
)
def test_bad_split_names_are_refused(splits, message):
    with pytest.raises(InputError, match=message):
        read_training_log(HISTORY, splits=splits)


# The results, and their steps


def test_results_print_and_feed_other_steps():
    clock = Clock()
    times = time_model({"predict": clock.taking(2)}, warmup=0, repeats=1, clock=clock)
    assert duckeval.check_rules(times, rules=["p95_seconds <= 3", "p95_seconds <= 1"])["passed"].count(True) == 1
    tree = model_facts(DecisionTreeClassifier().fit(X, Y))
    long = {row["metric"]: row["value"] for row in duckeval.to_long(tree) if row["value"] is not None}
    assert long == {"features": 3, "classes": 2, "trees": 1}
    log = read_training_log(HISTORY)
    assert log.columns == ["iteration", "split", "metric", "value"]
    for result, word in [(times, "median_seconds"), (tree, "DecisionTreeClassifier"), (log, "validation")]:
        assert word in repr(result)
        assert word in result._repr_html_()


@pytest.mark.parametrize(
    ("name", "sound", "broken"),
    [
        ("read_training_log", "isfinite(min(value))", "min(value) < 0.5"),
        ("model_facts", "src.trees::BIGINT", "-src.trees::BIGINT"),
        ("time_model", "quantile_cont(seconds, 0.5)", "min(seconds)"),
        ("time_model", "quantile_cont(seconds, 0.95)", "min(seconds)"),
    ],
)
def test_each_example_holds_and_each_verdict_fires(name, sound, broken):
    step = catalog.load(catalog.STEP_FOLDER / "_training" / f"{name}.sql")
    assert duckdb.connect().execute(scripts.example_script(step)).fetchall() == [("as expected",)]
    faulty = dataclasses.replace(step, template=step.template.replace(sound, broken))
    with pytest.raises(duckdb.Error, match=f"verdict: {name}: (there is not|a run is not)"):
        duckdb.connect().execute(scripts.example_script(faulty))


def test_no_model_library_is_imported():
    code = "import sys, duckeval.training as t; t.read_training_log({'loss': [1]}); print(*sys.modules)"
    loaded = program(sys.executable, "-c", code).stdout.split()
    assert "duckeval.training.from_ydf" in loaded
    assert not {"sklearn", "xgboost", "lightgbm", "ydf", "keras"} & set(loaded)

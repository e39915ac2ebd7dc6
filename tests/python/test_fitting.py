"""cross_validate and backtest, against scikit-learn's loops and paper."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import datasets
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB

import duckeval
from support import assert_has, close

WINE = datasets.load_wine(as_frame=True).frame.iloc[:, [0, 1, 2, 13]].rename_axis("id").reset_index()
FEATURES = ["alcohol", "malic_acid", "ash"]
TWO = WINE.assign(target=np.where(WINE.target == 0, "first", "other"))


def figures(report, metric):
    return next(row for row in report["pool_folds"] if row["metric"] == metric)


@pytest.mark.parametrize(
    ("rows", "model", "arguments", "method", "metric", "scoring"),
    [
        (WINE, GaussianNB(), {}, "predict", "f1_macro", "f1_macro"),
        (WINE, Ridge(), {}, "predict", "r2", "r2"),
        (TWO, LogisticRegression(), {"positive": "first"}, "predict_proba", "roc_auc", "roc_auc"),
        (TWO, RidgeClassifier(), {"positive": "first"}, "decision_function", "accuracy", "accuracy"),
        (TWO, GaussianNB(), {"step": "classification_metrics"}, "predict", "mcc", "matthews_corrcoef"),
    ],
)
@pytest.mark.parametrize("kind", ["pandas", "polars", "csv"])
def test_against_scikit_learn(tmp_path, rows, model, arguments, method, metric, scoring, kind):
    rows.to_csv(tmp_path / "rows.csv", index=False)
    source = {"pandas": rows, "polars": pl.from_pandas(rows), "csv": tmp_path / "rows.csv"}[kind]
    report = duckeval.cross_validate(source, model, "target", id="id", stratify="target", **arguments)
    found = report["predictions"].to_pandas()
    given = {"estimator": model, "X": rows[FEATURES], "y": rows.target, "cv": PredefinedSplit(found.fold)}
    expected = cross_val_predict(**given, method=method)
    expected = {"predict_proba": lambda: expected[:, 0], "decision_function": lambda: -expected}.get(
        method, lambda: expected
    )()
    assert list(found.iloc[:, -1]) == close(expected.tolist())
    scores = cross_val_score(**given, scoring=scoring)
    assert_has(figures(report, metric), mean=scores.mean(), sd=scores.std(ddof=1))
    assert not hasattr(model, "n_features_in_")


@pytest.mark.parametrize(
    ("step", "arguments", "keys"),
    [
        ("assign_folds", {"id": "id", "folds": 2, "repeats": 2}, None),
        ("holdout_split", {"id": "id", "shares": [0.5, 0.2, 0.3]}, []),
        ("bootstrap_samples", {"id": "id", "samples": 3}, ["sample"]),
        ("backtest_windows", {"time": "id", "horizon": 30, "size": 60}, ["window"]),
    ],
)
def test_a_model_in_sql_over_any_split(step, arguments, keys):
    dealt = getattr(duckeval, step)(WINE, **arguments)
    model = "SELECT row_id, (SELECT avg(ash) FROM train) AS predicted FROM test"
    found, rows = (
        duckeval.cross_validate(dealt, model, "ash", ["alcohol"])["predictions"].to_pandas(),
        dealt.to_pandas(),
    )
    assert len(found) == (len(rows) if keys is None else (rows.split == "test").sum())
    for _, row in found[::17].iterrows():
        if keys is None:
            train = rows[(rows.repeat == row["repeat"]) & (rows.fold != row.fold)]
        else:
            train = rows[(rows.split == "train") & (rows[keys] == row[keys]).all(axis=1)]
        assert row.predicted == close(np.average(train.ash, weights=train.get("in_bag")))


def test_nested_selection_is_a_grid_search_in_each_fold():
    models = {str(alpha): Ridge(alpha) for alpha in (0.1, 30, 1000)}
    report = duckeval.cross_validate(WINE, candidates=models, actual="target", id="id", folds=2, select_by="mae")
    found = report["predictions"].to_pandas()
    for number, record in enumerate(report["folds"], start=1):
        train, test = WINE[found.fold != number], WINE[found.fold == number]
        inner = PredefinedSplit(duckeval.assign_folds(train, id="id", folds=3)["fold"])
        errors = {
            name: np.abs(cross_val_predict(one, train[FEATURES], train.target, cv=inner) - train.target).mean()
            for name, one in models.items()
        }
        search = GridSearchCV(Ridge(), {"alpha": [0.1, 30, 1000]}, cv=inner, scoring="neg_mean_absolute_error").fit(
            train[FEATURES], train.target
        )
        assert_has(record, candidate=str(search.best_params_["alpha"]), inner_score=min(errors.values()))
        assert list(found.predicted[found.fold == number]) == close(
            clone(search.best_estimator_).fit(train[FEATURES], train.target).predict(test[FEATURES])
        )


def test_on_noise_the_nested_estimate_is_at_chance_and_the_inner_score_is_not():
    """With 200 rows, ROC AUC has a standard error of 0.04. The best of 40 is over two of those above chance."""
    random, outer, inner = np.random.default_rng(0), [], []
    candidates = {f"x{k}": f"SELECT row_id, x{k} AS score FROM test" for k in range(40)}
    for _ in range(3):
        rows = {"y": random.integers(0, 2, 200)} | {name: random.random(200) for name in candidates}
        report = duckeval.cross_validate(rows, candidates=candidates, actual="y", folds=2, inner_folds=2)
        outer.append(figures(report, "roc_auc")["pooled"])
        inner += report["folds"]["inner_score"]
    assert np.mean(outer) == pytest.approx(0.5, abs=0.05)
    assert np.mean(inner) > 0.59


class Fragile:
    """It has no part of scikit-learn, and fails on one row."""

    def fit(self, features, truth):
        assert not hasattr(self, "mean")
        self.mean = truth.mean()

    def predict(self, features):
        return [float(self.mean) / (value - float(WINE.alcohol[8])) for value in features.alcohol.tolist()]


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        (Fragile(), {}, "part 2: the model raised ZeroDivisionError"),
        ("SELECT row_id, target AS predicted FROM test", {}, r'part 0: .*"target" not found'),
        ("SELECT row_id, 1.5 AS predicted FROM test LIMIT 3", {}, "exactly one row for each row of test"),
        ("SELECT row_id, 1.5 AS guess FROM test", {}, "a column named predicted or score"),
        (object(), {}, "a model is SQL, or has fit and predict"),
        (Ridge, {}, r"not a class: write Ridge\(\)"),
        (Ridge(), {"features": ["ash", "Target"]}, "and not the truth"),
        (Ridge(), {"folds": 3}, "already has its folds"),
        (None, {"candidates": {"a": Ridge()}, "select_by": "rmze"}, 'Did you mean "rmse"'),
    ],
)
def test_a_failure_names_its_fold_and_gives_no_score(model, arguments, message):
    with pytest.raises(duckeval.InputError, match=message):
        duckeval.cross_validate(WINE.assign(part=WINE.id % 3), model, "target", id="id", fold="part", **arguments)


@pytest.mark.parametrize("folds", [[1, 2, np.nan], ["a", "b", " "]], ids=str)
def test_a_missing_fold_is_no_fold(folds):
    rows = {"f": folds * 4, "x": np.arange(12.0), "y": np.arange(12.0) ** 2}
    with pytest.raises(duckeval.InputError, match="each row needs a fold"):
        duckeval.cross_validate(rows, Ridge(), "y", fold="f")


SALES = pd.DataFrame(
    {"shop": np.repeat(["a", "b"], 10), "day": list(range(10)) * 2, "sold": np.arange(20.0) ** 2, "price": 3}
)
SERIES = {"actual": "sold", "time": "day", "series": "shop", "horizon": 3, "gap": 1, "windows": 2, "min_size": 3}


def test_a_forecaster_sees_only_the_past():
    calls = []

    def last_value(history, future):
        calls.append((set(history.shop), history.day.max(), list(future.day), list(future.columns)))
        return np.repeat(history.sold.iloc[-1], len(future))

    report = duckeval.backtest(SALES[::-1], {"mine": last_value, "naive": "naive"}, **SERIES, by="horizon")
    columns = ["shop", "day", "price", "horizon"]
    assert calls == [({shop}, last, [last + 2, last + 3, last + 4], columns) for last in (2, 5) for shop in "ab"]
    errors = [np.mean([(last + ahead) ** 2 - last**2 for last in (2, 5, 12, 15)]) for ahead in (2, 3, 4)]
    assert report["forecast_metrics"]["mae"] == close(errors * 2)


def test_seasonal_naive_keeps_its_phase_across_a_gap():
    found = duckeval.backtest(SALES, "seasonal_naive", **SERIES, season=2)["forecasts"].to_pandas()
    assert list(found[(found.shop == "a") & (found.window == 2)].predicted) == [25, 16, 25]


def test_a_global_forecaster_is_called_once_a_window():
    report = duckeval.backtest(SALES, lambda past, future: [len(past)] * len(future), **SERIES, together=True)
    assert sorted(set(report["forecasts"]["predicted"])) == [6, 12]


@pytest.mark.parametrize(
    ("forecaster", "arguments", "message"),
    [
        (lambda history, future: [1], {}, "in window 1 of series a: it gave 1 predictions for 3 rows"),
        (lambda history, future: future.sold, {}, "in window 1 of series a: the model raised AttributeError"),
        ("seasonal_naive", {"season": 6}, "trains on less than a season"),
        ("arima", {}, "a forecaster is"),
    ],
)
def test_what_a_backtest_refuses(forecaster, arguments, message):
    with pytest.raises(duckeval.InputError, match=message):
        duckeval.backtest(SALES, forecaster, **SERIES, **arguments)


class Spy:
    """Keeps what the last of its clones was fitted on."""

    seen = None

    def fit(self, features, truth):
        Spy.seen = features

    def predict(self, features):
        return np.zeros(len(features))


NOISE = pd.DataFrame(
    {"id": range(60), "x": np.arange(60.0) % 7, "y": np.arange(60.0) ** 2 % 11, "band": np.arange(60) % 2}
)


def test_columns_with_a_role_are_no_default_features_and_others_are():
    rows = NOISE.assign(repeat=NOISE.band, horizon=1)
    for source, given in (
        (rows, {"id": "id", "stratify": "band"}),
        (duckeval.assign_folds(rows, id="id", stratify="band"), {"fold": "fold"}),
    ):
        assert duckeval.cross_validate(source, Spy(), "y", **given)["folds"]["train_rows"] == [48] * 5
        assert list(Spy.seen.columns) == ["x", "repeat", "horizon"]
    assert duckeval.cross_validate(NOISE, Spy(), "y", repeats=2)["predictions"]["source_row"] == list(range(60)) * 2


def test_a_model_gets_the_types_that_were_given():
    rows = NOISE.assign(
        kind=pd.Categorical.from_codes(NOISE.band, ["z", "a", "unused"]),
        code=NOISE.band.astype("category"),
        flag=pd.array([True, None] * 30, "boolean"),
        at=pd.date_range("2026-01-01", periods=60, tz="Europe/Paris"),
        postcode="94110",
    )
    duckeval.cross_validate(duckeval.assign_folds(rows, id="id"), Spy(), "y")
    pd.testing.assert_frame_equal(
        Spy.seen, rows.drop(columns=["id", "y"]).loc[Spy.seen.index], check_index_type=False, check_freq=False
    )
    frame = pl.from_pandas(rows)
    duckeval.cross_validate(frame, Spy(), "y", id="id")
    assert Spy.seen.schema == frame.drop("id", "y").schema
    report = duckeval.backtest(
        rows.assign(y=rows["at"].dt.day), lambda _, future: future["at"].dt.day, actual="y", time="at", horizon=9
    )
    assert report["forecast_metrics"]["mae"] == [0]


def test_a_stored_split_is_read_as_it_was_made(tmp_path):
    NOISE.assign(day="2026-01-02").to_csv(tmp_path / "rows.csv", index=False)
    duckeval.bootstrap_samples(tmp_path / "rows.csv", id="id", samples=3).save(tmp_path / "samples.parquet")
    for given in ({"split": "split"}, {"fold": "sample"}):
        assert (
            duckeval.cross_validate(tmp_path / "samples.parquet", Spy(), "y", id="id", **given)["folds"]["train_rows"]
            == [60] * 3
        )
    assert [kind.kind for kind in Spy.seen.dtypes] == ["f", "i", "M"]
    with pytest.raises(duckeval.InputError, match='0 in column "band" is on two sides of a fold'):
        duckeval.cross_validate(NOISE, Spy(), "y", fold="x", entity="band")


def test_what_cannot_be_scored_together_is_refused():
    candidates = {"probabilities": LogisticRegression(), "margins": RidgeClassifier()}
    with pytest.raises(duckeval.InputError, match="cannot be scored together"):
        duckeval.cross_validate(NOISE, candidates=candidates, actual="band", features=["x"])
    with pytest.raises(duckeval.InputError, match='need the name "predicted"'):
        duckeval.cross_validate(NOISE.rename(columns={"y": "predicted"}), Ridge(), "predicted")


def test_dropped_rows_are_not_trained_on_and_the_result_feeds_other_steps():
    rows = NOISE.assign(y=NOISE.y.where(NOISE.id > 2))
    mine = {"step": "custom_metric", "name": "most", "aggregate": "max(y - predicted)", "missing": "drop"}
    assert figures(duckeval.cross_validate(rows, Spy(), "y", **mine), "most")["pooled"] == rows.y.max()
    report = duckeval.cross_validate(rows, Ridge(), "y", missing="drop")
    assert figures(report, "dropped")["pooled"] == 3
    assert duckeval.combine_metrics(report["pool_folds"], weights={"mae": 1})["fitness"] == [
        -figures(report, "mae")["pooled"]
    ]


def test_a_backtest_starts_where_there_is_a_season_and_refuses_a_late_gap():
    rows, given = (
        pd.DataFrame({"t": range(28), "y": np.arange(28) % 7}),
        {"actual": "y", "time": "t", "horizon": 7, "season": 7},
    )
    report = duckeval.backtest(rows, "seasonal_naive", **given)
    assert_has(report["forecast_metrics"].row(), forecasts=2, mae=0)
    with pytest.raises(duckeval.InputError, match="has a gap"):
        duckeval.backtest(rows.drop(25), "seasonal_naive", **given, windows=1)


def test_cross_validating_the_probabilities_of_three_classes():
    from sklearn.datasets import load_iris
    from sklearn.metrics import log_loss
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.naive_bayes import GaussianNB

    x, y = load_iris(return_X_y=True, as_frame=True)
    y, part = y.map({0: 10, 1: 9, 2: 100}), x.index % 3
    report = duckeval.cross_validate(
        x.assign(y=y, part=part), GaussianNB(), "y", fold="part", step="probability_metrics"
    )
    expected = log_loss(y, cross_val_predict(GaussianNB(), x, y, cv=PredefinedSplit(part), method="predict_proba"))
    assert [row["pooled"] for row in report["pool_folds"] if row["metric"] == "log_loss"] == [pytest.approx(expected)]


def test_seasonal_naive_needs_its_season():
    with pytest.raises(duckeval.InputError, match="needs season"):
        duckeval.backtest(SALES, "seasonal_naive", **SERIES)

"""The same work by other libraries, each from the file. Every function gives figures under our names."""

from functools import partial

import pandas as pd
import polars as pl
import polars_ds
from rapidstats import Bootstrap
from rapidstats import metrics as rapid
from sklearn import calibration, isotonic, linear_model, metrics, model_selection
from utilsforecast import evaluation, losses

Y, P, GUESS = pl.col("y"), pl.col("p"), pl.col("guess")
THRESHOLDS = [step / 100 for step in range(101)]


def read_scores(path: str) -> pl.DataFrame:
    frame = pl.read_parquet(path).cast({"p": pl.Float64})
    return frame.with_columns(("yes" if frame["y"].dtype == pl.String else 1) == Y)


def per_slice(path: str, score) -> dict:
    frame = read_scores(path)
    rows = [score(part) for part in (frame.sort("g").partition_by("g") if "g" in frame.columns else [frame])]
    return {name: [row[name] for row in rows] for name in rows[0]}


def areas(frame: pl.DataFrame) -> dict:
    columns = frame["y"], frame["p"], frame.get_column("w", default=None)
    return {"roc_auc": rapid.roc_auc(*columns), "average_precision": rapid.average_precision(*columns)}


def whole_row(frame: pl.DataFrame) -> dict:
    """Polars stands in where rapidstats lacks a figure: log loss, and Brier and KS with weights."""
    counts = rapid.confusion_matrix(frame["y"], frame["p"] >= 0.5, sample_weight=frame.get_column("w", default=None))
    loss = -pl.when(Y).then(P).otherwise(1 - P).clip(2**-52).log()
    if "w" in frame.columns:
        w = pl.col("w")
        gap = (w * Y).cum_sum() / (w * Y).sum() - (w * ~Y).cum_sum() / (w * ~Y).sum()
        rest = frame.select(log_loss=loss.dot(w) / w.sum(), brier=((P - Y) ** 2).dot(w) / w.sum()).row(0, named=True)
        rest["ks"] = frame.sort("p").select(gap.abs().max()).item()
    else:
        rest = {"log_loss": frame.select(loss.mean()).item(), "brier": rapid.brier_loss(frame["y"], frame["p"])}
        rest["ks"] = rapid.max_ks(frame["y"], frame["p"])
    return {**areas(frame), **rest, "tp": counts.tp, "fn": counts.fn}


def rapidstats_row(path: str) -> dict:
    return per_slice(path, whole_row)


def rapidstats_areas(path: str) -> dict:
    return per_slice(path, areas)


def polars_ds_areas(path: str) -> dict:
    """ROC AUC, average precision, precision, recall and F1. Its average precision leaves out the first step."""
    frame, figures = read_scores(path), polars_ds.query_binary_metrics("y", "p").alias("figures")
    found = frame.group_by("g").agg(figures).sort("g") if "g" in frame.columns else frame.select(figures)
    return found.unnest("figures").select("roc_auc").to_dict(as_series=False)


def rapidstats_thresholds(path: str) -> dict:
    frame = read_scores(path)
    found = rapid.confusion_matrix_at_thresholds(frame["y"], frame["p"], THRESHOLDS)
    return {"tp": found.filter(pl.col("metric") == "tp").sort("threshold")["value"].to_list()}


def sklearn_calibration(path: str) -> dict:
    frame = pl.read_parquet(path)
    observed, mean_score = calibration.calibration_curve(frame["y"].to_numpy(), frame["p"].to_numpy(), n_bins=10)
    return {"observed_rate": observed, "mean_score": mean_score}


def sklearn_roc(path: str) -> dict:
    frame = pl.read_parquet(path)
    fpr, tpr, _ = metrics.roc_curve(frame["y"].to_numpy(), frame["p"].to_numpy(), drop_intermediate=False)
    return {"fpr": fpr, "tpr": tpr}


def interval(value: float, lower: float, upper: float) -> dict:
    return {"value": [value], "width": [upper - lower]}


def rapidstats_bootstrap(path: str) -> dict:
    frame = read_scores(path)
    lower, value, upper = Bootstrap(iterations=200, method="percentile", sampling_method="poisson", seed=0).roc_auc(
        frame["y"], frame["p"]
    )
    return interval(value, lower, upper)


def sklearn_isotonic(path: str) -> dict:
    frame = pl.read_parquet(path)
    fit = isotonic.IsotonicRegression().fit(frame["p"].to_numpy(), frame["y"].to_numpy())
    return {"calibrated": pl.Series(fit.y_thresholds_).round(12).unique().sort()}


def utilsforecast_row(forecasts: str, history: str, must_sort: bool) -> dict:
    """It takes the history to be in order, and checks nothing."""
    train = pl.read_parquet(history)
    figures = [
        losses.mae,
        losses.rmse,
        losses.bias,
        losses.mape,
        losses.smape,
        *(partial(one, seasonality=7) for one in (losses.mase, losses.rmsse)),
    ]
    found = evaluation.evaluate(
        pl.read_parquet(forecasts),
        figures,
        train_df=train.sort("unique_id", "ds") if must_sort else train,
        agg_fn="mean",
    )
    return {name: [value * (2 if name == "smape" else 1)] for name, value in found.select("metric", "guess").rows()}


def sklearn_folds(path: str, is_stratified: bool) -> dict:
    frame = pl.read_parquet(path)
    splitter = (model_selection.StratifiedKFold if is_stratified else model_selection.KFold)(
        shuffle=True, random_state=0
    )
    return {"size": [len(test) for _, test in splitter.split(frame, frame["y"].to_numpy())]}


ESTIMATOR = linear_model.LogisticRegression()


def sklearn_cross_validate(path: str) -> dict:
    frame, names = pd.read_parquet(path), ["accuracy", "precision", "recall", "f1", "roc_auc", "average_precision"]
    splits = model_selection.PredefinedSplit(frame.pop("fold"))
    found = model_selection.cross_validate(
        ESTIMATOR, frame.drop(columns="y"), frame["y"], cv=splits, scoring=[*names, "neg_log_loss"]
    )
    return {name: [found[f"test_{name}"].mean()] for name in names}


def polars_group_by(path: str) -> dict:
    cells = pl.scan_parquet(path).group_by("y", "guess").len().collect()
    return {"accuracy": [cells.filter(Y == GUESS)["len"].sum() / cells["len"].sum()]}


FOUR = {
    "mae": polars_ds.query_l1("y", "guess"),
    "mse": polars_ds.query_l2("y", "guess"),
    "r2": polars_ds.query_r2("y", "guess"),
    "mape": polars_ds.query_mape("y", "guess"),
}


def polars_ds_four(path: str) -> dict:
    return pl.scan_parquet(path).select(**FOUR).collect().to_dict(as_series=False)


def polars_ds_row(path: str) -> dict:
    """Plain Polars gives the figures that polars-ds lacks."""
    error = GUESS - Y
    rest = {
        "explained_variance": 1 - error.var() / Y.var(),
        "bias": error.mean(),
        "smape": (2 * error.abs() / (Y.abs() + GUESS.abs())).mean(),
        "wape": error.abs().sum() / Y.abs().sum(),
        "rmsle": polars_ds.query_msle("y", "guess").sqrt(),
        "max_error": error.abs().max(),
        "pearson": pl.corr("y", "guess"),
        "zero_actuals": (Y == 0).sum(),
    }
    return pl.scan_parquet(path).select(**FOUR, **rest).collect().to_dict(as_series=False)


# What someone would write for the figures that `duckeval evaluate` prints.
PANDAS_SCRIPT = """
import sys
import pandas as pd
from sklearn import calibration, metrics

frame = pd.read_csv(sys.argv[1])
y, p = frame["diagnosis"] == "malignant", frame["logistic"]
print(metrics.confusion_matrix(y, p >= 0.5), metrics.classification_report(y, p >= 0.5))
print(calibration.calibration_curve(y, p, n_bins=10))
for score in metrics.roc_auc_score, metrics.average_precision_score, metrics.log_loss, metrics.brier_score_loss:
    print(f"{score(y, p):.3f}")
"""

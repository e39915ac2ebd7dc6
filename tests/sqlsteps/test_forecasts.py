"""Forecast and quantile errors, against utilsforecast, scikit-learn, SciPy and the M4 competition."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from utilsforecast import losses

import duckeval
from support import assert_has, close, column, python, reference

ROLES = {"actual": "y", "predicted": "model", "series": "unique_id", "time": "ds"}
SCALED = ("mase", "rmsse")
TIMES = {
    "integers": np.arange(40),
    "months": pd.date_range("2020-01-01", periods=40, freq="MS").date,
    "hours as text": pd.date_range("2020-01-01", periods=40, freq="h").astype(str),
    "days over a change of clocks": pd.date_range("2026-03-01", periods=40, freq="D", tz="Europe/Paris"),
}


def panel(times=TIMES["integers"]):
    random = np.random.default_rng(0)
    history = pd.DataFrame(
        {
            "unique_id": np.repeat(["a", "b", "c"], 40),
            "ds": list(times) * 3,
            "y": random.uniform(1, 9, 120),
            "step": np.tile(range(40), 3),
        }
    )
    windows = [history[history.step.between(last + 1, last + 5)].assign(cutoff=times[last]) for last in (29, 34)]
    forecasts = pd.concat(windows, ignore_index=True)[:-2]  # the last series is shorter, and still counts once
    return forecasts.assign(model=forecasts.y + random.normal(0.3, 1, len(forecasts))), history


@pytest.mark.parametrize("kind", TIMES)
def test_against_utilsforecast(run, kind):
    forecasts, history = panel(TIMES[kind])
    [row] = run(
        "forecast_metrics",
        forecasts,
        **ROLES,
        cutoff="cutoff",
        history=history.sample(frac=1, random_state=0),
        season=4,
    )
    forecasts, history = panel()
    plain = {
        name: getattr(losses, name)(forecasts, ["model"]).model.mean()
        for name in ("mae", "rmse", "mape", "smape", "bias")
    }
    scaled = {name: getattr(losses, name)(forecasts, ["model"], 4, history).model.mean() for name in SCALED}
    assert_has(row, **plain | {"smape": 2 * plain["smape"]}, **scaled, forecasts=6)


# Positions in the history, which has 40 rows of a, then of b, then of c.
ORDERS = {
    "in order": np.r_[:120],
    "falling": np.r_[:120][::-1],
    "time by time": np.r_[:120].reshape(3, 40).T.ravel(),
    "one pair swapped": np.r_[:50, 51, 50, 52:120],
    "a series in two stretches": np.r_[:20, 40:120, 20:40],
    "a late row within a season of its series' start": np.r_[39, 40, :39, 41:120],
    "late rows first, and the rest in one stretch": np.r_[39, 119, :39, 40:119],
    "disorder only after the cutoffs": np.r_[:37, 39, 38, 37, 40:120],
}


@pytest.mark.parametrize("order", ORDERS)
def test_the_order_in_which_the_history_is_stored_changes_nothing(run, order):
    forecasts, history = panel()
    [row] = run("forecast_metrics", forecasts, **ROLES, cutoff="cutoff", history=history.iloc[ORDERS[order]], season=4)
    assert_has(row, **{name: getattr(losses, name)(forecasts, ["model"], 4, history).model.mean() for name in SCALED})


def test_without_a_cutoff_the_scale_stops_before_the_first_forecast(run):
    forecasts, history = panel()
    first = forecasts[forecasts.cutoff == 29]
    found = run("forecast_metrics", first, **ROLES, history=history, by=["step"])
    scales = history[history.ds <= 29].groupby("unique_id").y.apply(lambda y: y.diff().abs().mean())
    expected = ((first.model - first.y).abs() / first.unique_id.map(scales)).groupby(first.step).mean()
    assert column(found, "mase") == close(expected)


def test_a_weight_says_how_much_a_series_matters(run):
    rows = {"s": ["a", "a", "b"], "y": [1, 1, 1], "f": [2, 4, 7], "w": [3, 3, 1]}
    assert_has(run("forecast_metrics", rows, actual="y", predicted="f", series="s", weight="w")[0], mae=(3 * 2 + 6) / 4)


def test_published_m4():
    folder = reference("m4_hourly").parent
    roles = {"actual": "y", "predicted": "naive", "series": "series", "time": "t", "cutoff": "cutoff"}
    row = duckeval.evaluate(folder / "forecasts.parquet", **roles, history=folder / "train.parquet", season=24)[
        "forecast_metrics"
    ].row()
    assert (round(100 * row["smape"], 3), round(row["mase"], 3)) == (43.003, 11.608)


def test_backtests_of_m4_give_the_submitted_benchmarks():
    folder = reference("m4_hourly").parent
    submitted = pd.read_parquet(folder / "forecasts.parquet")
    rows = pd.concat([pd.read_parquet(folder / "train.parquet"), submitted[["series", "t", "y"]]])
    models = {"naive": "naive", "snaive": "seasonal_naive"}
    report = duckeval.backtest(rows, models, actual="y", time="t", series="series", horizon=48, windows=1, season=24)
    ours = report["forecasts"].to_pandas().pivot(index=["series", "t"], columns="model", values="predicted")
    np.testing.assert_allclose(ours[list(models)], submitted.set_index(["series", "t"]).sort_index()[list(models)])


@pytest.mark.parametrize(
    ("forecasts", "history", "arguments", "message"),
    [
        (lambda f: pd.concat([f, f[:1]]), lambda h: h, {}, "1 forecasts repeat a time, such as that of series a"),
        (lambda f: f.assign(cutoff=30), lambda h: h, {}, "a time is not after its cutoff"),
        (lambda f: f, lambda h: pd.concat([h, h[3:4]]), {}, "the history repeats a time, such as 3 in series a"),
        (lambda f: f, lambda h: h.drop(47), {}, "a gap before 8 in series b"),
        (lambda f: f, lambda h: h, {"season": 30}, "3 series, such as a, have no more history"),
        (lambda f: f, lambda h: h[:80], {}, "1 series, such as c, have no more history"),
        (
            lambda f: f,
            lambda h: h.assign(y=h.y.where(h.ds != 3)),
            {},
            'in 3 series, such as a, the history lacks a finite number in column "y"',
        ),
        (lambda f: f.assign(ds="soon"), lambda h: h, {}, "no number, date or timestamp"),
    ],
)
def test_what_forecast_metrics_refuses(run, forecasts, history, arguments, message):
    rows, past = panel()
    with pytest.raises(duckeval.InputError, match=message):
        run("forecast_metrics", forecasts(rows), **ROLES, cutoff="cutoff", history=history(past), **arguments)


def test_a_missing_value_does_not_make_the_lag_slip(run):
    history = pd.DataFrame({"t": range(5), "y": [1, 10, None, 13, 8]})
    rows = {"t": [5], "y": [0], "f": [6]}
    given = {"actual": "y", "predicted": "f", "time": "t", "season": 2}
    assert_has(run("forecast_metrics", rows, **given, history=history, missing="drop")[0], mase=6 / 3, mape=None)
    assert_has(run("forecast_metrics", rows, **given, history=history.dropna(), gaps="ignore")[0], mase=6 / 7)


def test_constant_histories_are_counted():
    forecasts, history = panel()
    report = duckeval.evaluate(forecasts, **ROLES, cutoff="cutoff", history=history.assign(y=0.1))
    assert_has(report["forecast_metrics"].row(), mase=None, rmsse=None, constant_series=3)
    assert any("3 series have a constant history" in finding for finding in report.findings)


def test_the_bootstrap_resamples_whole_series():
    errors = np.random.default_rng(0).uniform(0, 4, 200)
    rows = {"s": np.repeat(range(200), 5), "y": np.zeros(1000), "f": np.repeat(errors, 5)}
    found = python("bootstrap", rows, step="forecast_metrics", actual="y", predicted="f", series="s", replicates=400)
    [row] = [row for row in found if row["metric"] == "mae"]
    assert row["upper"] - row["lower"] == pytest.approx(2 * 1.96 * stats.sem(errors), rel=0.15)


RANDOM = np.random.default_rng(1)
AMOUNTS = pd.DataFrame({"y": RANDOM.integers(0, 30, 200), "w": RANDOM.integers(1, 4, 200)}).assign(
    f=lambda f: f.y + RANDOM.integers(-6, 9, 200)
)
PAIR = {"actual": "y", "predicted": "f"}


@pytest.mark.parametrize("weight", [None, "w"])
def test_quantile_forecasts_and_intervals(run, weight):
    y, f, w = AMOUNTS.y, AMOUNTS.f, AMOUNTS.get(weight)
    [row] = run("quantile_metrics", AMOUNTS, **PAIR, quantile=0.9, weight=weight)
    assert_has(row, pinball_loss=metrics.mean_pinball_loss(y, f, alpha=0.9, sample_weight=w))
    [row] = run(
        "quantile_metrics",
        AMOUNTS.assign(a=f - 3, b=f + 2),
        actual="y",
        lower="a",
        upper="b",
        nominal=0.8,
        weight=weight,
    )
    misses = np.maximum(f - 3 - y, 0) + np.maximum(y - f - 2, 0)
    assert_has(
        row, coverage=np.average(misses == 0, weights=w), width=5, interval_score=np.average(5 + 10 * misses, weights=w)
    )
    with pytest.raises(duckeval.InputError, match="a lower end above its upper end"):
        run("quantile_metrics", AMOUNTS, actual="y", lower="f", upper="y")


@pytest.mark.parametrize("weight", [None, "w"])
def test_error_quantiles(run, weight):
    rows = AMOUNTS.loc[AMOUNTS.index.repeat(AMOUNTS.get(weight, 1))]
    errors = rows.f - rows.y
    assert_has(
        run("error_quantiles", AMOUNTS, **PAIR, weight=weight)[0],
        median_absolute_error=metrics.median_absolute_error(rows.y, rows.f),
        absolute_error_p99=errors.abs().quantile(0.99),
        error_p05=errors.quantile(0.05),
        spearman=stats.spearmanr(rows.y, rows.f).statistic,
    )


@pytest.mark.parametrize(("strategy", "cut"), [("quantile", pd.qcut), ("uniform", pd.cut)])
def test_residual_bins(run, strategy, cut):
    groups = (AMOUNTS.f - AMOUNTS.y).groupby(cut(AMOUNTS.f, 4), observed=True)
    found = run("residual_bins", AMOUNTS, **PAIR, bins=4, strategy=strategy)
    assert (column(found, "n"), column(found, "bias")) == (list(groups.size()), close(groups.mean()))


MONTHS = pd.period_range("2024-01", periods=6, freq="M")
GROWING = [1, 2, 3, 4, 50, 100]


@pytest.mark.parametrize(
    "times",
    [np.arange(20240101, 20240701, 100), MONTHS.to_timestamp().tz_localize("America/New_York")],
    ids=["numbers", "a zone"],
)
def test_times_of_two_kinds_are_refused(run, times):
    """Compared as they are, they would let the future into the scale."""
    future, roles = pd.DataFrame({"t": MONTHS[4:].to_timestamp(), "y": 1, "p": 2}), {"actual": "y", "predicted": "p"}
    with pytest.raises(duckeval.InputError, match="without a zone, but the history has"):
        run("forecast_metrics", future, **roles, time="t", history=pd.DataFrame({"t": times, "y": GROWING}))
    with pytest.raises(duckeval.InputError, match="without a zone, but the cutoffs are"):
        run("forecast_metrics", future.assign(c=times[3]), **roles, time="t", cutoff="c")


def test_pandas_periods_are_times():
    """Each error is 1, as is each step of the history before May."""
    history = pd.DataFrame({"t": MONTHS, "y": GROWING})
    future = history[4:].assign(t=MONTHS[4:].to_timestamp(), p=[51, 101])
    assert duckeval.forecast_metrics(future, "y", "p", time="t", history=history)["mase"] == [1]
    assert list(duckeval.holdout_split(history, time="t").to_pandas().t) == list(MONTHS.to_timestamp())


def test_a_series_that_is_spelt_in_two_ways_is_one(run):
    """The steps of the history are 1, 28 and 1."""
    history = pd.DataFrame({"s": ["1", "1", "1.0", "1.0"], "t": [1, 2, 3, 4], "y": [1, 2, 30, 31]})
    future = {"s": [1], "t": [5], "y": [1], "p": [2]}
    [row] = run("forecast_metrics", future, actual="y", predicted="p", series="s", time="t", history=history)
    assert_has(row, mase=1 / 10)


@pytest.mark.parametrize("day", [1, 28, 29, 30, 31])
@pytest.mark.parametrize("months", [12, 13, 14, 15])
def test_a_window_of_a_month_tests_one_monthly_row(day, months):
    times = [pd.Timestamp(2022, 1, day) + pd.DateOffset(months=month) for month in range(months)]
    windows = python("backtest_windows", {"t": times}, time="t", horizon="1 month", windows=10)
    assert [(row["t"], row["horizon"]) for row in windows if row["split"] == "test"] == [(t, 1) for t in times[-10:]]


def test_spans_as_python_and_pandas_write_them(run):
    days = {"t": pd.date_range("2024-01-01", periods=9)}
    windows = python("backtest_windows", days, time="t", horizon=pd.Timedelta(days=2), windows=1)
    assert [row["t"].day for row in windows if row["split"] == "test"] == [8, 9]
    for span in ("1M", "1MS"):
        with pytest.raises(duckeval.InputError, match="months or minutes"):
            run("backtest_windows", days, time="t", horizon=span)

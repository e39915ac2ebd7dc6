"""Backtest a forecaster against the built-in ones, on made-up daily sales of three shops."""

import numpy as np
import pandas as pd

import duckeval

days = pd.date_range("2026-01-01", periods=140)
random = np.random.default_rng(0)
sales = pd.concat(
    pd.DataFrame({"shop": shop, "day": days, "sold": random.poisson(size * np.where(days.day_of_week >= 5, 1.5, 1))})
    for shop, size in (("harbour", 20), ("market", 80), ("station", 300))
)


def weekday_mean(history, future):
    """The mean of the same day of the week, over the training window."""
    return future.day.dt.day_of_week.map(history.groupby(history.day.dt.day_of_week).sold.mean())


models = {"naive": "naive", "last week": "seasonal_naive", "weekday mean": weekday_mean}
roles = {"actual": "sold", "time": "day", "series": "shop", "season": 7}
report = duckeval.backtest(sales, models, **roles, horizon="14 days", size="56 days")
print(report)

by_horizon = duckeval.forecast_metrics(
    report["forecasts"], **roles, predicted="predicted", cutoff="cutoff", history=sales, by=["model", "horizon"]
)
print(
    "\nMASE by horizon",
    by_horizon.to_pandas().pivot(index="horizon", columns="model", values="mase").round(2),
    sep="\n",
)

import numpy as np
import pyarrow as pa
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss
from statsmodels.stats.proportion import proportion_confint

import duckeval
from support import assert_has, close, column

ROLES = {"actual": "y", "score": "p"}


def sample(decimals):
    random = np.random.default_rng(decimals)
    p = random.beta(1, 3, 2000).round(decimals)
    return {"y": (random.random(2000) < p**0.7).astype(int), "p": p, "w": random.lognormal(size=2000)}


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
@pytest.mark.parametrize("decimals", [1, 2, 15])
@pytest.mark.parametrize("bins", [1, 4, 10])
def test_bins_agree_with_scikit_learn(run, strategy, decimals, bins):
    data = sample(decimals)
    rows = run("calibration_bins", data, **ROLES, bins=bins, strategy=strategy)
    observed, mean_score = calibration_curve(data["y"], data["p"], n_bins=bins, strategy=strategy)
    assert column(rows, "observed_rate") == close(observed)
    assert column(rows, "mean_score") == close(mean_score)
    lower, upper = proportion_confint(column(rows, "positives"), column(rows, "n"), method="wilson")
    assert column(rows, "lower") == close(lower)
    assert column(rows, "upper") == close(upper)


def test_metrics_agree_with_a_loop_over_bins(run):
    data = sample(15)
    y, p, w = data.values()
    bins = [np.ceil(p * 10) == place for place in np.unique(np.ceil(p * 10))]
    n = np.array([w[rows].sum() for rows in bins])
    said, seen = (np.array([np.average(values[rows], weights=w[rows]) for rows in bins]) for values in (p, y))
    prevalence = np.average(y, weights=w)
    assert_has(
        run("calibration_metrics", data, **ROLES, weight="w")[0],
        ece=np.average(abs(said - seen), weights=n),
        mce=abs(said - seen).max(),
        observed_expected_ratio=(w @ y) / (w @ p),
        brier=brier_score_loss(y, p, sample_weight=w),
        reliability=np.average((said - seen) ** 2, weights=n),
        resolution=np.average((seen - prevalence) ** 2, weights=n),
        uncertainty=prevalence * (1 - prevalence),
    )


@pytest.mark.parametrize("kind", [pa.float64(), pa.float32()], ids=str)
def test_a_score_on_an_edge_is_in_the_bin_below(run, kind):
    scores = pa.array([step / 100 for step in range(101)], kind)
    rows = run("calibration_bins", {"y": [1] * 101, "p": scores}, **ROLES, bins=100)
    assert column(rows, "n") == [2] + [1] * 99


def test_a_weighted_interval_needs_the_kind_of_weight(run):
    data = {"y": [1, 0, 1], "p": [0.5] * 3, "w": [100, 100, 200]}

    def interval(**kind):
        [row] = run("calibration_bins", data, **ROLES, weight="w", **kind)
        return [row["lower"], row["upper"], row["effective_n"]]

    assert interval() == [None] * 3
    assert interval(weight_kind="count") == close([*proportion_confint(300, 400, method="wilson"), 400])
    assert interval(weight_kind="importance") == close([*proportion_confint(2, 8 / 3, method="wilson"), 8 / 3])


def test_quantile_bins_with_weights_that_sum_to_one(run):
    data = {"y": [0, 1] * 10, "p": np.linspace(0, 1, 20), "w": [0.05] * 20}
    rows = run("calibration_bins", data, **ROLES, weight="w", strategy="quantile", bins=4)
    assert column(rows, "n") == close([0.25] * 4)


@pytest.mark.parametrize("name", ["calibration_bins", "calibration_metrics", "threshold_metrics"])
@pytest.mark.parametrize("score", [1.5, -0.1, np.inf])
def test_scores_that_are_no_probabilities_are_refused(run, name, score):
    with pytest.raises(duckeval.InputError, match=r"1 of 2 rows .* outside 0 to 1"):
        run(name, {"y": [0, 1], "p": [0.5, score]}, **ROLES)

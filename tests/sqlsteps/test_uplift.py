from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklift import metrics

import duckeval
from support import assert_has, close, column, reference

ROLES = {"actual": "y", "treatment": "t", "score": "s"}
pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


def trial(levels, amounts=False):
    random = np.random.default_rng(0)
    s, t = random.integers(0, levels, 400) / levels, (random.random(400) < 0.7).astype(int)
    y = random.normal(s * t) if amounts else (random.random(400) < 0.2 + 0.5 * s * t).astype(int)
    return pd.DataFrame({"y": y, "t": t, "s": s})


def area(rows):
    """Under the curve of rows in this order, by the definition."""
    rises = np.where(rows["t"], rows["y"] / rows["t"].sum(), -rows["y"] / (1 - rows["t"]).sum())
    return np.trapezoid(np.append(0, rises.cumsum()), dx=1 / len(rises))


@pytest.mark.parametrize("levels", [7, 10**9])
def test_the_curve_agrees_with_scikit_uplift(run, levels):
    rows = trial(levels)
    curve = run("uplift_curve", rows, **ROLES)
    taken, incremental = metrics.qini_curve(rows["y"], rows["s"], rows["t"])
    assert [column(curve, "fraction"), column(curve, "incremental")] == close([taken / 400, incremental])
    _, gains = metrics.uplift_curve(rows["y"], rows["s"], rows["t"])
    both = [at for at, row in enumerate(curve) if row["uplift"] is not None]
    assert [curve[at]["uplift"] * taken[at] for at in both] == close(gains[both])
    thinned = run("uplift_curve", rows, **ROLES, points=5)
    assert len(thinned) == 5 and all(close(row) in curve for row in thinned) and thinned[-1]["fraction"] == 1


@pytest.mark.parametrize("amounts", [False, True])
def test_areas_by_the_definition(run, amounts):
    rows = trial(10**9, amounts)
    [row] = run("uplift_metrics", rows, **ROLES)
    ranked = rows.sort_values("s", ascending=False)
    overall, top = (part.groupby("t")["y"].mean().diff()[1] for part in (rows, ranked[:120]))
    assert_has(row, auuc=area(ranked), qini=area(ranked) - overall / 2, average_uplift=overall, top_uplift=top)
    assert amounts or top == close(metrics.uplift_at_k(rows["y"], rows["s"], rows["t"], "overall", 0.3))


def test_ties_give_the_mean_area_and_the_best_order_is_the_best(run):
    rows = pd.DataFrame({"y": [3, 0, -1, 2, 1], "t": [1, 0, 1, 0, 1], "s": [0.9, 0.5, 0.5, 0.5, 0.1]})
    orders = [rows.iloc[list(order)] for order in permutations(range(5))]
    mean = np.mean([area(order) for order in orders if order["s"].is_monotonic_decreasing])
    by_chance = np.mean([area(order) for order in orders])
    normalized = (mean - by_chance) / (max(map(area, orders)) - by_chance)
    assert_has(run("uplift_metrics", rows, **ROLES)[0], auuc=mean, qini=mean - by_chance, qini_normalized=normalized)


@pytest.mark.parametrize(("taken", "uplift"), [(1, None), (4, 0), (2, 3 / 4 - 1 / 2)])
def test_the_top_share(run, taken, uplift):
    """The top two are the treated success and a third of the tie, which has a treated failure and two controls."""
    rows = {"y": ["yes", "no", "no", "yes", "yes", "no"], "t": [1, 0, 1, 0, 1, 0], "s": [0.9, 0.5, 0.5, 0.5, 0.2, 0.1]}
    assert_has(run("uplift_metrics", rows, **ROLES, top=taken / 6)[0], top_uplift=uplift)


@pytest.mark.parametrize(
    ("arms", "message"), [("111", "Both treated and control"), ("abc", "holds 3"), ("aab", "set treated")]
)
def test_arms_that_cannot_be_compared(run, arms, message):
    with pytest.raises(duckeval.InputError, match=message):
        run("uplift_metrics", {"y": [1, 0, 1], "t": list(arms), "s": [1, 2, 3]}, **ROLES)


def test_a_slice_that_lacks_an_arm_has_no_figures(run):
    rows = run("uplift_metrics", {"y": [1, 0, 1], "t": [1, 0, 1], "s": [3, 2, 1], "g": [1, 1, 2]}, **ROLES, by=["g"])
    assert [column(rows, "average_uplift"), column(rows, "auuc")] == [[1, None], [3 / 4, None]]


@pytest.mark.parametrize(
    ("arm", "other", "visit", "spend"),
    [("Mens", "Womens", 0.0766, 1.42 - 0.65), ("Womens", "Mens", 0.0452, 1.08 - 0.65)],
)
def test_hillstrom(arm, other, visit, spend):
    path = reference("hillstrom").with_suffix(".parquet")
    given = {
        "treatment": "segment",
        "treated": f"{arm} E-Mail",
        "score": "recency",
        "where": f"segment <> '{other} E-Mail'",
    }
    assert duckeval.uplift_metrics(path, "visit", **given)["average_uplift"] == close([visit], 5e-5)
    assert duckeval.uplift_metrics(path, "spend", **given)["average_uplift"] == close([spend], 0.01)
    rows = pd.read_parquet(path).query(f"segment != '{other} E-Mail'")
    _, expected = metrics.qini_curve(rows["visit"], rows["recency"], (rows["segment"] == given["treated"]).astype(int))
    assert duckeval.uplift_curve(path, "visit", **given)["incremental"] == close(expected)

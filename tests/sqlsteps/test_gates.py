"""Rules, gates, gaps between slices, and the search for weak slices."""

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import duckeval
from support import FIXTURES, assert_has, column

RESULT = pa.table(
    {"region": ["north", "south", None], "n": [100, 10, 50], "recall": [0.9, 0.2, 0.8], "brier": [0.1, None, 0.3]}
)
BY = {"by": ["region"]}


@pytest.mark.parametrize(
    ("rule", "arguments", "statuses", "passed"),
    [
        ("recall >= 0.8", {}, ["passed", "failed", "passed"], [True, False, True]),
        ("Recall>0.8", {}, ["passed", "failed", "failed"], [True, False, False]),
        ("recall >= 0.8", {"min_n": 30}, ["passed", "too thin", "passed"], [True, None, True]),
        ("recall >= 0", {"min_n": 500}, ["too thin"] * 3, [False] * 3),
        ("brier <= 0.3", {}, ["passed", "undefined", "passed"], [True, False, True]),
        ("brier < 0.3 for region = 'north'", {}, ["passed"], [True]),
        ("n = 50 for Region = NULL", {}, ["passed"], [True]),
        ("recall > 0 for region = west", {}, ["missing"], [False]),
        ("recall > 0 for region = south", {"min_n": 30}, ["too thin"], [False]),
    ],
)
def test_rules(run, rule, arguments, statuses, passed):
    found = run("check_rules", RESULT, rules=[rule], **BY, **arguments)
    assert (column(found, "status"), column(found, "passed")) == (statuses, passed)
    if False in passed:
        with pytest.raises(duckeval.VerdictError, match=f"gate: {passed.count(False)} of {len(passed)} checks failed"):
            run("gate", RESULT, rules=[rule], **BY, **arguments)
    else:
        assert run("gate", RESULT, rules=[rule], **BY, **arguments) == found


def test_changes_from_a_baseline_of_other_types(run):
    now = {"shop": [1, 2, 4], "recall": [0.3, 0.5, 0.9]}
    before = pa.table({"shop": ["1", "2", "3"], "recall": ["0.31", "0.52", "0.9"]})
    found = run("check_rules", now, rules=["recall.change >= -0.01"], baseline=before, by=["shop"])
    assert {row["shop"]: row["status"] for row in found} == {1: "passed", 2: "failed", 3: "missing", 4: "undefined"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rules": ["recal >= 0.8"], **BY}, 'names a metric that the result lacks. Did you mean "recall"?'),
        ({"rules": ["flagged <= 9"], **BY}, "that the result lacks. It has: "),
        ({"rules": ["recall => 0.8"], **BY}, "cannot be read"),
        ({"rules": ["recall >= 80%"], **BY}, "cannot be read"),
        ({"rules": ["recall >= 0.8 or true"], **BY}, "cannot be read"),
        ({"rules": ["recall.lower >= 0.8"], **BY}, "come from binary_intervals"),
        ({"rules": ["recall.change >= 0"], **BY}, "Give a baseline result"),
        ({"rules": ["recall >= 0 for shop = 1"], **BY}, "a column that is not in by"),
        ({"rules": ["recall >= 0"]}, 'Name every column that tells them apart in by, perhaps "region"'),
        ({"rules": [], **BY}, "rules must be one or more rules"),
        (BY, "rules must be one or more rules"),
    ],
)
def test_a_gate_that_cannot_judge_does_not_pass(run, arguments, message):
    with pytest.raises(duckeval.InputError, match=message):
        run("gate", RESULT, **arguments)


def test_a_gate_reads_a_results_own_slices_and_explains_its_failure():
    intervals = duckeval.binary_intervals(
        FIXTURES / "breast_cancer.csv", "diagnosis", "bayes", positive="malignant", by="texture"
    )
    with pytest.raises(duckeval.VerdictError, match=r"recall.lower >= 0.8 for \{texture=fine\}") as caught:
        duckeval.gate(intervals, "recall.lower >= 0.8")
    assert caught.value.result["value"] == [row["lower"] for row in intervals if row["metric"] == "recall"]


def test_gaps_between_slices(run):
    recall, brier = run("slice_gaps", RESULT, **BY)
    assert_has(recall, worst_slice="region = south", best_slice="region = north", difference=0.7, ratio=2 / 9, slices=3)
    assert_has(brier, worst_slice="region = NULL", worst=0.3, best=0.1, undefined_slices=1)
    assert_has(run("slice_gaps", RESULT, **BY, min_n=30)[0], worst=0.8, thin_slices=1)


def customers(seed, count):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({
        "age": random.integers(18, 80, count),
        "income": np.where(random.random(count) < 0.1, np.nan, random.lognormal(10, 1, count)),
        "region": random.choice(["north", "south", "it's east", "west"], count),
        "channel": random.choice(["web", "shop", "phone"], count),
        "id": [f"c{number}" for number in range(count)],
    })  # fmt: skip
    return frame, random


SEARCHED = {"columns": ["age", "income", "region", "channel", "id"]}


@pytest.mark.parametrize(
    "planted",
    ["region = 'it''s east' AND channel = 'web'", "income IS NULL", "age > 67", "age <= 30 AND region = 'west'"],
)
@pytest.mark.parametrize("kind", ["labels", "numbers", "scores"])
def test_a_planted_slice_is_found(run, planted, kind):
    frame, random = customers(0, 6000)

    def meets(condition):
        return duckdb.from_df(frame).select(f"coalesce({condition}, false) AS met").df().met.to_numpy()

    weak, y = meets(planted), random.integers(0, 2, len(frame))
    wrong = random.random(len(frame)) < np.where(weak, 0.45, 0.1)
    if kind == "numbers":
        y = random.normal(size=len(frame))
        model = y + (error := random.normal(0, np.where(weak, 2.5, 1)))
        loss = abs(error)
    else:
        model = y ^ wrong if kind == "labels" else np.where(y ^ wrong, 0.9, 0.1)
        loss = (model - y) ** 2
    role = "score" if kind == "scores" else "predicted"
    found = run("find_slices", frame.assign(y=y, model=model), actual="y", **{role: "model"}, **SEARCHED)
    inside = meets(found[0]["condition"])
    assert (inside & weak).sum() / (inside | weak).sum() > 0.9
    assert_has(found[0], n=inside.sum(), value=loss[inside].mean(), rest=loss[~inside].mean())
    assert len(found) <= 3


@pytest.mark.parametrize("noise", ["rare errors", "common errors", "skewed errors"])
def test_noise_has_no_weak_slice(noise):
    frame, random = customers(1, 100_000)
    frame["y"], frame["run"] = 0, np.arange(len(frame)) % 100
    rate = {"rare errors": 0.02, "common errors": 0.8}.get(noise)
    frame["guess"] = (random.random(len(frame)) < rate) * 1 if rate else random.lognormal(0, 1.5, len(frame))
    task = "classification" if rate else "regression"
    assert len(set(duckeval.find_slices(frame, "y", predicted="guess", task=task, by="run", **SEARCHED)["run"])) <= 5


def test_a_slice_that_lost_every_row_is_not_merely_thin(run):
    result = {"g": ["R and D", "b"], "n": [0, 50], "recall": [None, 0.9]}
    found = run("check_rules", result, rules=["recall > 0", "n = 0 for g = 'R and D'"], by=["g"], min_n=10)
    assert column(found, "status") == ["undefined", "passed", "passed"]


def test_a_whole_report_and_a_baseline_of_another_shape_are_refused():
    with pytest.raises(duckeval.InputError, match=r"Give one, such as \['binary_metrics'\]"):
        duckeval.gate(duckeval.evaluate({"y": [0, 1], "p": [0.1, 0.9]}, "y", score="p"), "recall > 0")
    with pytest.raises(duckeval.InputError, match='there is no column "region"'):
        duckeval.gate(RESULT, "recall.change > 0", baseline={"recall": [0.5]}, **BY)


@pytest.mark.parametrize(
    ("now", "before", "rule", "status"),
    [
        (0.1 + 0.2, 0.3, "mae.change <= 0", "passed"),
        (0.9994, 0.9995, "mae.change >= -0.0001", "passed"),
        (1000.07, 1000.06, "mae.change <= 0.01", "passed"),
        (0.3 + 1e-9, 0.3, "mae.change <= 0", "failed"),
        (float("inf"), float("inf"), "mae.change >= 0", "undefined"),
    ],
)
def test_rounding_does_not_decide_a_change(run, now, before, rule, status):
    [check] = run("check_rules", {"mae": [now]}, rules=[rule], baseline=pa.table({"mae": [before]}))
    assert check["status"] == status

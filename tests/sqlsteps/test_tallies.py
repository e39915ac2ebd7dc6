import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

import duckeval
from cases import BY_TALLY, ROWS, cases, table
from duckeval import catalog
from support import ROOT, assert_has, assert_same, close, macro, python, query, resolved

SERVED = [one for one in cases(variants=False).args[1] if one.values[0].step.is_served_by_tally]
GAPS = [{**ROWS[0], "p": None, "guess": None, "estimate": None, "region": region} for region in ("north", "west")]


@pytest.mark.parametrize("case", SERVED)
def test_merged_tallies_give_what_the_rows_do(case):
    shared, kind = {"weight": "times", "missing": "drop"}, case.step.tally
    expected = python(case.step.name, table(ROWS + GAPS), **case.given(by=["region"], **shared))
    parts = [
        getattr(duckeval, f"{kind}_tally")(table(rows), **BY_TALLY[kind], by=["part", "region"], **shared)
        for rows in (ROWS[:30], ROWS[30:] + GAPS)
    ]
    own = {name: value for name, value in resolved(case.arguments).items() if name not in (*BY_TALLY[kind], "cluster")}
    arguments = {"step": case.step.name, "by": ["region"], "weight_kind": "count"}
    merged = pa.concat_tables(part.to_arrow() for part in parts)
    for rows in (
        duckeval.from_tally(parts, **arguments, **own),
        macro("from_tally", merged, **arguments, args=own or None),
    ):
        assert_same([{name: row[name] for name in expected[0]} for row in rows], expected)


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
@pytest.mark.parametrize(
    ("kind", "step", "more"),
    [
        ("label", "classification_metrics", {}),
        ("score", "binary_metrics", {"binned": True}),
        ("error", "regression_metrics", {}),
    ],
)
def test_tallies_can_be_stored(tmp_path, suffix, kind, step, more):
    for day, rows in enumerate((ROWS[:40], ROWS[40:])):
        getattr(duckeval, f"{kind}_tally")(table(rows), **BY_TALLY[kind], **more).save(tmp_path / f"{day}.{suffix}")
    assert_has(
        duckeval.from_tally(tmp_path / f"*.{suffix}", step).row(), **python(step, table(ROWS), **BY_TALLY[kind])[0]
    )


def test_tallies_of_format_version_1_still_open():
    """They are of y = 1, 0, 0, 1 and p = 0.9, 0.6, 0.2, 0.6, with 0.5 as the threshold."""
    stored = ROOT / "tests" / "stored"
    assert_has(duckeval.from_tally(stored / "label_tally_1.json", "classification_metrics").row(), accuracy=3 / 4)
    assert_has(
        duckeval.from_tally(stored / "score_tally_1.json", "binary_metrics").row(), roc_auc=3.5 / 4, brier=0.57 / 4
    )
    assert_has(duckeval.from_tally(stored / "error_tally_1.json", "regression_metrics").row(), r2=1 - 0.57)


def test_moments_merge_without_cancellation():
    y = 1e9 + np.arange(1.0, 5)
    parts = [
        duckeval.error_tally({"y": y[at : at + 1], "p": y[at : at + 1] + (-1) ** at / 2}, "y", "p") for at in range(4)
    ]
    assert_has(duckeval.from_tally(parts, "regression_metrics").row(), r2=0.8, explained_variance=0.8)
    constant = [duckeval.error_tally({"y": [0.1] * size, "p": [0.2] * size}, "y", "p") for size in (3, 7)]
    assert_has(duckeval.from_tally(constant, "regression_metrics").row(), r2=None)


SHAPES = {
    "probabilities": lambda z: 1 / (1 + np.exp(-z)),
    "crowded near 1": lambda z: 1 - 1e-7 / (1 + np.exp(z)),
    "crowded near 0": lambda z: 1e-9 / (1 + np.exp(-z)),
    "all the way to 0 and 1": lambda z: 1 / (1 + np.exp(-25 * z)),
    "unbounded": lambda z: 50 * z,
    "within a few bins": lambda z: 0.7 + z * 2e-5,
    "rounded": lambda z: np.round(1 / (1 + np.exp(-z)), 2),
    "vast": lambda z: np.sinh(z * 50),
}


def binned(shape, seed, count, weighted):
    random = np.random.default_rng(seed)
    y = np.append([True, False], random.random(count) < 0.3)
    rows = pd.DataFrame({"y": y, "p": SHAPES[shape](random.normal(size=len(y)) + y), "day": np.arange(len(y)) % 3})
    rows["w"] = random.lognormal(0, weighted, len(y))
    tally = duckeval.score_tally(rows, "y", "p", weight="w", by="day", binned=True, threshold=0.7)
    return rows, duckeval.from_tally(tally, "binary_metrics", threshold=0.7).row()


@settings(max_examples=25)
@given(st.sampled_from(list(SHAPES)), st.integers(0, 999), st.sampled_from([3, 40, 3000]), st.booleans())
def test_the_exact_areas_lie_within_the_bounds(shape, seed, count, weighted):
    rows, found = binned(shape, seed, count, weighted)
    for name in ("roc_auc", "average_precision"):
        exact = getattr(metrics, f"{name}_score")(rows["y"], rows["p"], sample_weight=rows["w"])
        assert found[f"{name}_min"] - 1e-12 <= exact <= found[f"{name}_max"] + 1e-12
    assert_has(found, tp=rows["w"][rows["y"] & (rows["p"] >= 0.7)].sum(), rows=count + 2)
    is_probability = rows["p"].between(0, 1).all()
    given = np.where(rows["y"], rows["p"], 1 - rows["p"]).clip(np.finfo(float).eps)
    assert found["log_loss"] == (
        close(np.average(-np.log(given), weights=rows["w"]), 1e-12) if is_probability else None
    )
    assert found["brier"] == (
        close(np.average((rows["p"] - rows["y"]) ** 2, weights=rows["w"])) if is_probability else None
    )


@pytest.mark.parametrize("shape", ["probabilities", "crowded near 1", "crowded near 0", "unbounded", "rounded"])
def test_the_bounds_are_close_on_ordinary_scores(shape):
    _, found = binned(shape, 0, 100_000, False)
    assert found["roc_auc_max"] - found["roc_auc_min"] < 1e-4


@settings(max_examples=20)
@given(st.lists(st.floats(allow_nan=False) | st.floats(-2, 2), min_size=1, max_size=40))
def test_the_grid_never_falls(scores):
    edges = np.array([*scores, 0, 0.5, 1, 2.0**-40, 2.0**40, 2.0**100, 1 - 2.0**-40])
    with np.errstate(over="ignore"):
        ordered = np.sort(np.concatenate([edges, np.nextafter(edges, np.inf), np.nextafter(edges, -np.inf)]))
    places = np.array([row["place"] for row in query("SELECT binned_score(s) AS place FROM t", t={"s": ordered})])
    assert (np.diff(places) >= 0).all()
    assert (((places >= 0) & (places <= 1)) == ((ordered >= 0) & (ordered <= 1))).all()


def scores(**more):
    return duckeval.score_tally(table(ROWS), **BY_TALLY["score"] | more)


@pytest.mark.parametrize(
    ("tallies", "step", "message"),
    [
        (lambda: [scores(), scores(positive="well")], "binary_metrics", "different settings"),
        (lambda: [scores(), scores(binned=True)], "binary_metrics", "different settings"),
        (lambda: [scores(), scores(weight="times")], "binary_metrics", "different settings"),
        (lambda: [scores(), scores(label_case="ignore")], "binary_metrics", "different settings"),
        (lambda: scores(), "regression_metrics", "from what error_tally made"),
        (lambda: table(ROWS), "binary_metrics", "from what score_tally made"),
        (lambda: scores().to_pandas().assign(format_version=2), "binary_metrics", "later release"),
        (lambda: scores(binned=True), "lift_table", "needs an exact one"),
        (lambda: scores(binned=True, threshold=0.3), "binary_metrics", "only at the threshold 0.3"),
        (lambda: scores(weight="times"), "binary_intervals", "only if the weights are counts"),
        (lambda: scores(), "tune_threshold", "a step that it can run"),
    ],
)
def test_what_cannot_be_merged_or_finished(tallies, step, message):
    with pytest.raises(duckeval.InputError, match=message):
        duckeval.from_tally(tallies(), step)


def test_only_from_tally_marks_rows_as_merged():
    rows, merged = {"y": [1, 0], "p": [0.2, 0.1], "fold": [1, 2]}, {"actual": "y", "score": "p", "merged": True}
    with pytest.raises(duckeval.InputError, match='no argument "merged"'):
        duckeval.binary_metrics(rows, **merged)
    with pytest.raises(duckeval.InputError, match='no argument "merged"'):
        duckeval.pool_folds(rows, fold="fold", step="binary_metrics", args=merged)


def test_tallies_with_other_slices_merge_only_where_all_have_them():
    tallies = [scores(by=["part", "region"]), scores(by="part")]
    assert sum(duckeval.from_tally(tallies, "binary_metrics", by="part")["rows"]) == 2 * len(ROWS)
    with pytest.raises(duckeval.InputError, match=r"made by \[region\] and others were not"):
        duckeval.from_tally(tallies, "binary_metrics", by="region")


@pytest.mark.parametrize("binned", [False, True])
@pytest.mark.parametrize("threshold", [0.7, float(np.float32(0.7))])
def test_float_scores_stay_what_they_were(threshold, binned):
    rows = {"y": [0, 1, 1], "p": np.array([1 - 2**-24, 0.7, 0.69999], np.float32)}
    tally = duckeval.score_tally(rows, "y", "p", **{"binned": True, "threshold": threshold} if binned else {})
    found = duckeval.from_tally(tally, "binary_metrics", threshold=threshold).row()
    assert_has(found, tp=1, fn=1, log_loss=-np.log([2**-24, *map(float, rows["p"][1:])]).mean())


def test_weights_below_one_pair_as_rows_do():
    rows = {"y": [1, 1, 2, 2, 2, 1], "c": [1, 1, 2, 2, 1, 2], "w": [0.5] * 6}
    found = duckeval.from_tally(duckeval.label_tally(rows, "y", "c", weight="w"), "cluster_agreement").row()
    assert_has(found, adjusted_rand=metrics.adjusted_rand_score(rows["y"], rows["c"]))


def test_a_file_named_twice_is_refused(tmp_path):
    scores().save(tmp_path / "monday.parquet")
    with pytest.raises(duckeval.InputError, match="given twice"):
        duckeval.from_tally([tmp_path / "*.parquet", tmp_path / "monday.parquet"], "binary_metrics")


def test_a_finished_result_is_shown_and_gated_as_its_step_is():
    matrix = duckeval.from_tally(duckeval.label_tally(table(ROWS), **BY_TALLY["label"]), "confusion_matrix")
    assert repr(matrix) == repr(duckeval.confusion_matrix(table(ROWS), **BY_TALLY["label"]))
    assert matrix.step is catalog.find("confusion_matrix")
    assert duckeval.gate(duckeval.from_tally(scores(binned=True), "binary_metrics"), "roc_auc_min > 0")["passed"] == [
        True
    ]


def test_a_weighted_tally_keeps_the_relative_errors():
    tally = duckeval.error_tally({"y": [1, 3], "p": [3, 3], "w": [3, 1]}, "y", "p", weight="w")
    assert_has(duckeval.from_tally(tally, "regression_metrics").row(), wape=6 / 6, rmsle=(3 / 4) ** 0.5 * np.log(2))

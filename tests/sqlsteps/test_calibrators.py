"""Fitting, storing and judging calibrators, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.isotonic import IsotonicRegression
from sklearn.svm import LinearSVC

import duckeval
from support import assert_has, close, column, macro

SCORES = {"actual": "y", "score": "s"}


def margins(seed, count=500, decimals=9):
    random = np.random.default_rng(seed)
    s = np.round(random.normal(0, 2, count), decimals)
    y = (random.random(count) < expit(s**3 / 4 - 1)).astype(int)
    return pd.DataFrame(
        {
            "id": np.arange(count) + seed * count,
            "y": y,
            "s": s,
            "w": random.uniform(0.1, 3, count),
            "g": np.arange(count) % 2,
        }
    )


def calibrated(run, frame, new, **arguments):
    calibrator = pd.DataFrame(run("fit_calibrator", frame, **SCORES, **arguments))
    return column(run("apply_calibrator", new, score="s", calibrator=calibrator, by=arguments.get("by")), "calibrated")


@pytest.mark.parametrize("decimals", [9, 3, 0])
@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("by", [None, ["g"]])
def test_isotonic(run, decimals, weight, by):
    frame, new = margins(1, 6000, decimals), margins(2).eval("s = s * 1.5")
    expected = pd.Series(0.0, new.index)
    for name, part in frame.groupby("g") if by else [(None, frame)]:
        fit = IsotonicRegression(out_of_bounds="clip").fit(part.s, part.y, part.get(weight))
        expected = expected.mask(new.g == name if by else new.g >= 0, fit.predict(new.s))
    assert calibrated(run, frame, new, method="isotonic", weight=weight, by=by) == close(expected)


@pytest.mark.parametrize("shape", ["one heavy row under a long rise", "a fall", "a perfect rise", "one score"])
def test_isotonic_on_its_hardest_shapes(shape):
    """Pooling neighbours would take a round for each of the 3,000 scores in the first."""
    s = np.repeat(np.arange(3000.0), 2)
    y, rate = np.tile([1, 0], 3000), (s + 1) / 3002
    w = np.where(y, rate, 1 - rate)
    if shape.startswith("one heavy"):
        w[-1] = 1e6
    s = {"a fall": -s, "one score": 0 * s}.get(shape, s)
    expected = IsotonicRegression().fit(s, y, w).predict(s)
    frame = {"s": s, "y": y, "w": w}
    assert calibrated(macro, frame, frame, method="isotonic", weight="w") == close(expected)


def test_sigmoid_is_scikit_learns(run):
    frame = margins(1)
    model = LinearSVC().fit(frame[["s"]], frame.y)
    oracle = CalibratedClassifierCV(FrozenEstimator(model), method="sigmoid").fit(frame[["s"]], frame.y)
    scored = frame.assign(s=model.decision_function(frame[["s"]]))
    assert calibrated(run, scored, scored) == close(oracle.predict_proba(frame[["s"]])[:, 1], 1e-5)  # its own tolerance


@pytest.mark.parametrize(
    "change",
    [lambda f: f, lambda f: f.assign(s=f.s * 1e-6 + 5), lambda f: f.assign(s=f.s * 1e9), lambda f: f.assign(y=(f.s > 0) * 1), lambda f: f.assign(y=(f.s == f.s.max()) * 1), lambda f: f.assign(s=np.exp(3 * f.s))],
    ids=["plain", "crowded", "huge", "separable", "one positive", "heavy tail"],
)  # fmt: skip
def test_sigmoid_minimises_platts_loss(change):
    frame = change(margins(1))
    positives, negatives = frame.w[frame.y == 1].sum(), frame.w[frame.y == 0].sum()
    target = np.where(frame.y, (positives + 1) / (positives + 2), 1 / (negatives + 2))

    def loss(odds):
        return -np.average(target * log_expit(odds) + (1 - target) * log_expit(-odds), weights=frame.w)

    x = (frame.s - frame.s.mean()) / frame.s.std()
    least = minimize(lambda ab: loss(ab[0] * x + ab[1]), [0, 0], method="Nelder-Mead", tol=1e-14).fun
    fit = duckeval.fit_calibrator(frame, **SCORES, weight="w").row()
    assert loss(fit["slope"] * frame.s + fit["intercept"]) <= least + 1e-9


def test_a_constant_score_gets_the_smoothed_prevalence(run):
    frame = {"y": [1, 0, 0, 0], "s": [0.3] * 4}
    assert calibrated(run, frame, {"s": [0.0, np.inf]}) == close([(2 / 3 + 3 / 5) / 4] * 2)


def test_auto_is_isotonic_from_1000_rows(run):
    found = run("fit_calibrator", margins(1, 1999), **SCORES, by=["g"])
    assert {row["g"]: row["method"] for row in found} == {0: "isotonic", 1: "sigmoid"}


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
@pytest.mark.parametrize("suffix", ["parquet", "json", "csv"])
def test_a_stored_calibrator_gives_the_same_bits(tmp_path, method, suffix):
    calibrator, path = duckeval.fit_calibrator(margins(1), **SCORES, method=method, by="g"), tmp_path / f"c.{suffix}"
    calibrator.save(path)
    before, after = (
        duckeval.apply_calibrator(margins(2), "s", one, by="g")["calibrated"] for one in (calibrator, path)
    )
    assert before == after


def test_the_report_compares_before_and_after(run):
    fitting, test = (frame.assign(s=expit(frame.s * 3)) for frame in (margins(1), margins(2)))
    calibrator = duckeval.fit_calibrator(fitting, **SCORES, id="id", method="isotonic")
    after = IsotonicRegression(out_of_bounds="clip").fit(fitting.s, fitting.y).predict(test.s)
    found = run("calibration_report", test, **SCORES, calibrator=calibrator, fitted_on=fitting, id="id")
    [brier] = [row for row in found if row["metric"] == "brier"]
    assert_has(brier, before=metrics.brier_score_loss(test.y, test.s), after=metrics.brier_score_loss(test.y, after))
    assert brier["test_used_for_fitting"] is False


def test_margins_have_only_a_ranking_before(run):
    found = run("calibration_report", margins(2), **SCORES, calibrator=duckeval.fit_calibrator(margins(1), **SCORES))
    assert [row["metric"] for row in found if row["before"] is not None] == ["roc_auc"]
    assert None not in column(found, "after")


def test_what_calibrators_refuse(run):
    fitting = margins(1)
    calibrator = duckeval.fit_calibrator(fitting, **SCORES, id="id", method="isotonic").to_pandas()
    judged = SCORES | {"calibrator": calibrator}
    for step, rows, arguments, message in [
        ("calibration_report", fitting, judged, "the very rows that the calibrator was made from"),
        ("calibration_report", fitting[:50], judged | {"fitted_on": fitting, "id": "id"}, "50 of the rows to judge are also in fitted_on"),
        ("apply_calibrator", fitting, {"score": "s", "calibrator": calibrator[1:]}, "the calibrator is damaged"),
        ("apply_calibrator", {"s": ["0.5", "high"]}, {"score": "s", "calibrator": calibrator}, "text in place of a number"),
        ("apply_calibrator", fitting.assign(Calibrated=0), {"score": "s", "calibrator": calibrator}, "already has a column"),
        ("fit_calibrator", fitting.assign(s=np.inf), SCORES, "an infinite score"),
        ("fit_calibrator", fitting.assign(y=0), SCORES, "there are no positives"),
    ]:  # fmt: skip
        with pytest.raises(duckeval.InputError, match=message):
            run(step, rows, **arguments)


@pytest.mark.parametrize("scale", [lambda s: np.exp(8 * s), lambda s: 1 - 1e-12 * expit(-s), lambda s: s * 1e300])
def test_blocks_that_crowd_in_one_cell_of_the_grid(scale):
    frame = margins(1, 3000).assign(s=lambda rows: scale(rows.s))
    blocks = duckeval.fit_calibrator(frame, **SCORES, method="isotonic").to_pandas()
    knots = blocks[["lowest_score", "highest_score"]].to_numpy().ravel()
    new = np.concatenate([knots, scale(margins(2).s * 2), [-np.inf, np.inf]])
    found = duckeval.apply_calibrator({"s": new}, "s", blocks)["calibrated"]
    assert found == close(np.interp(new, knots, blocks.calibrated.repeat(2)))

"""By simulation: 95% intervals cover about 95%, and tests hold their level. Each slice is one experiment."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import duckeval

GAP, PREVALENCE = 1.2, 0.3
RECALL, SPECIFICITY = stats.norm.sf(0.5 - GAP), stats.norm.cdf(0.5)
TP, FN, TN, FP = (
    PREVALENCE * RECALL,
    PREVALENCE * (1 - RECALL),
    (1 - PREVALENCE) * SPECIFICITY,
    (1 - PREVALENCE) * (1 - SPECIFICITY),
)
TRUTH = {
    "roc_auc": stats.norm.cdf(GAP / np.sqrt(2)),
    "accuracy": TP + TN,
    "precision": TP / (TP + FP),
    "recall": RECALL,
    "specificity": SPECIFICITY,
    "npv": TN / (TN + FN),
    "f1": 2 * TP / (2 * TP + FP + FN),
}
DESIGNS = {
    "rows": {},
    "counts": {"weight": "w", "weight_kind": "count"},
    "importances": {"weight": "w", "weight_kind": "importance"},
    "entities": {"entity": "who"},
    "weighted entities": {"entity": "who", "weight": "w", "weight_kind": "importance"},
}
each_design = pytest.mark.parametrize("design", DESIGNS)


def experiments(design, runs, size=240):
    """Two equally good models. With importances, negatives are undersampled; an entity's rows share most of their luck."""
    random, count = np.random.default_rng(0), runs * size
    who = np.arange(count) // 4

    def noise():
        shared = 0.7 * ("entities" in design)
        return np.sqrt(shared) * random.normal(size=count // 4)[who] + np.sqrt(1 - shared) * random.normal(size=count)

    is_weighted = DESIGNS[design].get("weight_kind") == "importance"
    sampled = 0.5 if is_weighted else PREVALENCE
    y = noise() < stats.norm.ppf(sampled)
    w = np.where(y, PREVALENCE / sampled, (1 - PREVALENCE) / (1 - sampled)) * (
        random.uniform(20, 180, count) if is_weighted else 1
    )
    common = noise()
    s, t = (GAP * y + (common + noise()) / np.sqrt(2) for _ in range(2))
    frame = pd.DataFrame({"run": np.arange(count) // size, "who": who, "y": y, "s": s, "t": t, "w": w})
    if design == "counts":  # coarse scores, gathered into counted rows
        frame[["s", "t"]] = np.floor(frame[["s", "t"]] * 8) / 8
        frame = frame.groupby(["run", "y", "s", "t"], as_index=False).w.sum()
    return frame.assign(yes=frame.s >= 0.5, other_yes=frame.t >= 0.5, amount=GAP * frame.y)


def assert_covers(result, truth, runs):
    """Within three standard errors of the simulation, and a point for the methods' own approximations."""
    frame = result.to_pandas()
    for name, value in truth.items():
        part = frame[frame.metric == name]
        assert len(part) == runs
        covered = ((part.lower <= value) & (value <= part.upper)).mean()
        print(f"{result.step.name} {name} {covered:.3f}")
        assert covered == pytest.approx(0.95, abs=0.01 + 3 * np.sqrt(0.95 * 0.05 / runs)), name


@each_design
def test_closed_form_intervals(design):
    result = duckeval.binary_intervals(experiments(design, 2000), "y", "s", threshold=0.5, by="run", **DESIGNS[design])
    assert_covers(result, TRUTH, 2000)


def test_ignoring_entities_would_not_cover():
    with pytest.raises(AssertionError):
        assert_covers(
            duckeval.binary_intervals(experiments("entities", 500), "y", "s", threshold=0.5, by="run"), TRUTH, 500
        )


@each_design
def test_comparisons_hold_their_level(design):
    frame, given = experiments(design, 2000), {"by": "run", **DESIGNS[design]}
    for result, names in (
        (duckeval.compare_scores(frame, "y", "s", "t", **given), ["roc_auc"]),
        (duckeval.compare_predictions(frame, "y", "yes", "other_yes", **given), ["accuracy"]),
        (duckeval.compare_predictions(frame, "amount", "s", "t", **given), ["mae", "mse"]),
    ):
        assert_covers(result, dict.fromkeys(names, 0), 2000)
        tests = result.to_pandas()
        assert 0.025 < (tests.p_value < 0.05).mean() < 0.066  # an exact test of counts stays below its level
        assert (tests.p_adjusted < 0.01).sum() == 0


@each_design
def test_bootstrap(design):
    given = {"actual": "y", "score": "s", "threshold": 0.5, "by": "run", "replicates": 99, **DESIGNS[design]}
    assert_covers(duckeval.bootstrap(experiments(design, 300, 160), "binary_metrics", **given), TRUTH, 300)


def test_paired_bootstrap():
    given = {"actual": "amount", "predicted": "s", "baseline": "t", "by": "run", "replicates": 99, "entity": "who"}
    assert_covers(
        duckeval.bootstrap(experiments("entities", 300, 160), "regression_metrics", **given), {"mae": 0, "r2": 0}, 300
    )

"""Intervals and tests, against pairwise loops, SciPy, statsmodels and a bootstrap of the rows."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import duckeval
from support import assert_has, assert_same, close, column, macro, python, reference

SCORES = {"actual": "y", "score": "p"}


def rows(count=150, decimals=1, seed=0, prevalence=0.3):
    random = np.random.default_rng(seed)
    y = (random.random(count) < prevalence).astype(int)
    odds, amount = random.normal(1.6 * y - 1), random.lognormal(3, 0.6, count)
    return pd.DataFrame({
        "y": y,
        "p": np.round(1 / (1 + np.exp(-odds)), decimals),
        "q": np.round(1 / (1 + np.exp(-odds - random.normal(0, 0.7, count))), decimals),
        "w": random.uniform(0.2, 3, count),
        "who": random.integers(0, 25, count),
        "g": np.arange(count) % 4,
        "amount": amount,
        "new": amount * random.lognormal(0, 0.2, count),
        "old": amount * random.lognormal(0, 0.23, count),
    }).eval("yes = (p >= 0.5) * 1\nother_yes = (q >= 0.5) * 1")  # fmt: skip


def wins(frame, score):
    """For each positive and each negative: 1 if the positive scores higher, and a half for a tie."""
    positives, negatives = frame[score][frame.y == 1], frame[score][frame.y == 0]
    return np.array([[(one > other) + (one == other) / 2 for other in negatives] for one in positives])


def delong(pairs):
    return sum(pairs.mean(axis=axis).var(ddof=1) / pairs.shape[1 - axis] for axis in (0, 1))


def obuchowski(frame, pairs):
    parts = [
        pd.Series((pairs.mean(axis=axis) - pairs.mean()) / pairs.shape[1 - axis])
        .groupby(frame.who[frame.y == axis].to_numpy())
        .sum()
        for axis in (1, 0)
    ]
    count = frame.who.nunique()
    return (
        sum((part**2).sum() * len(part) / (len(part) - 1) for part in parts)
        + 2 * count / (count - 1) * (parts[0] * parts[1]).sum()
    )


def by_metric(found):
    return {row["metric"]: row for row in found}


@pytest.mark.parametrize("decimals", [1, 9])
def test_delong_and_wilson(run, decimals):
    frame = rows(decimals=decimals)
    found, pairs = by_metric(run("binary_intervals", frame, **SCORES, level=0.9)), wins(frame, "p")
    low, high = stats.norm.interval(0.9, pairs.mean(), np.sqrt(delong(pairs)))
    assert_has(found["roc_auc"], value=pairs.mean(), lower=low, upper=high, method="delong")
    tn, fp, fn, tp = metrics.confusion_matrix(frame.y, frame.yes).ravel()
    counts = {
        "accuracy": (tp + tn, fp + fn),
        "precision": (tp, fp),
        "recall": (tp, fn),
        "specificity": (tn, fp),
        "npv": (tn, fn),
    }
    for name, (hits, misses) in counts.items():
        low, high = proportion_confint(hits, hits + misses, 0.1, "wilson")
        assert_has(found[name], value=hits / (hits + misses), lower=low, upper=high, method="wilson")
    assert_has(found["f1"], value=metrics.f1_score(frame.y, frame.yes))


def test_published_delong():
    """pROC's figures for the aSAH data."""
    given = {"actual": "outcome", "positive": "Poor", "score": "s100b"}
    area = python("binary_intervals", reference("asah"), **given)[0]
    assert [area["lower"], area["upper"]] == close([0.6301, 0.8326], 1e-4)
    assert duckeval.compare_scores(reference("asah"), **given, baseline="wfns")["p_value"] == close([0.02718], 1e-5)


def test_paired_delong_and_holm(run):
    frame = rows(400)
    found = run("compare_scores", frame, **SCORES, baseline="q", by=["g"])
    for row, (_, part) in zip(found, frame.groupby("g"), strict=True):
        gains = wins(part, "p") - wins(part, "q")
        spread = stats.norm(gains.mean(), np.sqrt(delong(gains)))
        assert_has(
            row, baseline=wins(part, "q").mean(), lower=spread.ppf(0.025), p_value=2 * min(spread.cdf(0), spread.sf(0))
        )
    assert column(found, "p_adjusted") == close(multipletests(column(found, "p_value"), method="holm")[1])


def test_entities_use_obuchowskis_variance(run):
    frame = rows()
    [row] = run("compare_scores", frame, **SCORES, baseline="q", entity="who")
    sizes = [frame[frame.y == label].groupby("who").size() for label in (0, 1)]
    degrees = min(size.sum() ** 2 / (size**2).sum() for size in sizes) - 1
    gains = wins(frame, "p") - wins(frame, "q")
    assert_has(row, upper=gains.mean() + stats.t.isf(0.025, degrees) * np.sqrt(obuchowski(frame, gains)))


def test_degenerate_areas(run):
    perfect = {"y": [1, 1, 1, 0, 0, 0, 0], "p": [9, 8, 7, 4, 3, 2, 1]}
    found = by_metric(run("binary_intervals", perfect, **SCORES))
    assert_has(found["roc_auc"], value=1, lower=proportion_confint(3, 3, method="wilson")[0], method="wilson")
    assert_has(found["recall"], value=None, lower=None)  # these are no probabilities, and no threshold was given
    one_class = {"y": [1, 1], "p": [0.2, 0.7]}
    for arguments in ({}, {"entity": "p"}):
        assert_has(run("binary_intervals", one_class, **SCORES, **arguments)[0], value=None, lower=None, upper=None)
    assert_has(run("compare_scores", one_class, **SCORES, baseline="p")[0], value=None, p_value=None, p_adjusted=None)
    assert_has(run("compare_scores", rows().eval("q = p * 2"), **SCORES, baseline="q")[0], difference=0, p_value=1)


def test_labels_get_mcnemars_test(run):
    frame = rows(300).eval("other_yes = other_yes == 1")
    [row] = run("compare_predictions", frame, actual="y", predicted="yes", baseline="other_yes")
    right = frame.yes == frame.y, frame.other_yes == frame.y
    assert_has(
        row,
        metric="accuracy",
        value=right[0].mean(),
        baseline=right[1].mean(),
        p_value=mcnemar(pd.crosstab(*right)).pvalue,
    )


@pytest.mark.parametrize("entity", [None, "who"])
def test_numbers_get_a_paired_t_test(run, entity):
    frame = rows().assign(who=np.arange(150) // 5)
    found = by_metric(
        run("compare_predictions", frame, actual="amount", predicted="new", baseline="old", entity=entity)
    )
    for name, power in (("mae", 1), ("mse", 2)):
        losses = [(frame[model] - frame.amount).abs() ** power for model in ("new", "old")]
        test = stats.ttest_rel(*(loss.groupby(frame.who).mean() if entity else loss for loss in losses))
        assert_has(found[name], value=losses[0].mean(), p_value=test.pvalue, lower=test.confidence_interval().low)


def test_scores_given_as_predictions_are_refused(run):
    with pytest.raises(duckeval.InputError, match="use compare_scores"):
        run("compare_predictions", rows(), actual="y", predicted="p", baseline="q")


UNCERTAIN = [
    ("binary_intervals", SCORES),
    ("compare_scores", SCORES | {"baseline": "q"}),
    ("compare_predictions", {"actual": "y", "predicted": "yes", "baseline": "other_yes"}),
    ("bootstrap", {"step": "binary_metrics", "args": SCORES, "replicates": 50}),
]


@pytest.mark.parametrize(("step", "arguments"), UNCERTAIN)
def test_weights_need_their_kind_and_importances_have_no_scale(run, step, arguments):
    with pytest.raises(duckeval.InputError, match="weight needs weight_kind too"):
        run(step, rows(), **arguments, weight="w")

    def ends(scale, kind):
        found = run(step, rows().eval(f"w = w * {scale}"), **arguments, weight="w", weight_kind=kind)
        row = next(row for row in found if row["metric"] in ("roc_auc", "accuracy"))
        return row["upper"] - row["lower"], row["effective_n"]

    assert list(ends(100, "importance")) == close(ends(1, "importance"))
    assert ends(100, "count")[0] < ends(1, "importance")[0] / 5


@pytest.mark.parametrize(("step", "arguments"), UNCERTAIN)
@pytest.mark.parametrize(("run", "lacking"), [(python, "who"), (macro, "q")])
def test_a_row_that_lacks_its_entity_or_baseline_is_missing(run, step, arguments, lacking):
    if step == "bootstrap":
        arguments = arguments | {"baseline": "q"}
    name = lacking if lacking == "who" else arguments.get("baseline", "p")
    frame, arguments = rows().astype({"who": "Int64"}), arguments | {"entity": "who"}
    gaps = frame.assign(**{name: frame[name].where(frame.index >= 3)})
    with pytest.raises(duckeval.InputError, match=f'3 .*rows .*missing value in column "{name}"'):
        run(step, gaps, **arguments)
    kept = run(step, gaps, **arguments, missing="drop")
    assert set(column(kept, "dropped")) == {3}
    assert_same(kept, run(step, frame[3:], **arguments, missing="drop"), without=["dropped"])


def areas(y, score, w):
    order = np.argsort(-score)
    tp, fp = np.cumsum((w * y)[order]), np.cumsum((w * (1 - y))[order])
    rise = np.diff(tp, prepend=0) / tp[-1]
    return {"roc_auc": rise @ (1 - fp / fp[-1]), "average_precision": rise @ (tp / np.maximum(tp + fp, 1e-9))}


def score_figures(frame, name, w):
    y, p = frame.y.to_numpy(), frame[name].to_numpy()
    return {
        **areas(y, p, w),
        "log_loss": np.average(-np.log(np.where(y, p, 1 - p)), weights=w),
        "recall": w @ (y * (p >= 0.5)) / (w @ y),
    }


def error_figures(frame, name, w):
    y, error = frame.amount.to_numpy(), (frame[name] - frame.amount).to_numpy()
    mse = np.average(error**2, weights=w)
    variance = np.average((y - np.average(y, weights=w)) ** 2, weights=w)
    return {
        "mae": np.average(abs(error), weights=w),
        "mse": mse,
        "r2": 1 - mse / variance,
        "mape": np.average(abs(error) / y, weights=w),
    }


@pytest.mark.parametrize(
    ("figures", "more"),
    [
        (score_figures, {}),
        (score_figures, {"baseline": "q"}),
        (score_figures, {"entity": "who"}),
        (score_figures, {"weight": "w", "weight_kind": "importance"}),
        (error_figures, {}),
        (error_figures, {"baseline": "old"}),
    ],
)
def test_cells_give_the_ends_that_rows_do(figures, more):
    """Each end has a Monte Carlo error of 0.022 of the width on either side, so 0.1 is over three errors of the gap."""
    frame, random = rows(12_000, 12, prevalence=0.05), np.random.default_rng(1)
    frame["who"] = frame.p.rank().astype(int) // 4  # entities whose rows are alike
    step, given = (
        ("binary_metrics", SCORES)
        if figures is score_figures
        else ("regression_metrics", {"actual": "amount", "predicted": "new"})
    )
    found = by_metric(duckeval.bootstrap(frame, step, **given, **more))
    model, weights = given.get("score", "new"), frame.w.to_numpy() if "weight" in more else np.ones(len(frame))
    units = frame.who.to_numpy() if "entity" in more else np.arange(len(frame))

    def estimate(w):
        return pd.Series(figures(frame, model, w)) - (
            pd.Series(figures(frame, more["baseline"], w)) if "baseline" in more else 0
        )

    size = units.max() + 1
    replicates = pd.DataFrame(
        estimate(weights * np.bincount(random.integers(0, size, size), minlength=size)[units]) for _ in range(1000)
    )
    for name, exact in estimate(weights).items():
        low, high = replicates[name].quantile([0.025, 0.975])
        assert found[name].get("difference", found[name]["value"]) == close(exact)
        assert [found[name]["lower"], found[name]["upper"]] == pytest.approx([low, high], abs=0.1 * (high - low)), name


def test_a_seed_fixes_the_ends_for_any_order_and_threads():
    frame = rows(5000, 12)
    given = {"step": "regression_metrics", "actual": "amount", "predicted": "new", "baseline": "old", "replicates": 50}
    first = python("bootstrap", frame, **given, seed=7)
    assert_same(python("bootstrap", frame[::-1], **given, seed=7, threads=1), first)
    assert column(python("bootstrap", frame, **given, seed=8), "lower") != column(first, "lower")


@pytest.mark.parametrize(
    ("step", "arguments", "metric"),
    [
        ("classification_metrics", {"predicted": "yes", "classes": ["1"]}, "f1_macro"),
        (
            "cost_metrics",
            {"predicted": "yes", "costs": {"actual": [0, 1], "predicted": [1, 0], "cost": [1, 4]}},
            "mean_cost",
        ),
        ("partial_auc", {"score": "p", "max_fpr": 0.2}, "partial_auc"),
        ("calibration_metrics", {"score": "p", "bins": 4}, "brier"),
    ],
)
def test_any_summary_step_can_be_resampled(step, arguments, metric):
    row = by_metric(duckeval.bootstrap(rows(), step, actual="y", **arguments, replicates=100))[metric]
    assert row["lower"] < row["value"] == close(getattr(duckeval, step)(rows(), actual="y", **arguments).row()[metric])
    assert row["value"] < row["upper"]


@pytest.mark.parametrize("seed", range(4))
def test_cells_keep_the_spread_of_percentage_errors(seed):
    """A few small actuals carry it. The bootstrap's standard error of a mean is known in closed form."""
    random = np.random.default_rng(seed)
    y = random.uniform(1, 1000, 10_000)
    guess = y + random.normal(0, 10, len(y))
    row = by_metric(duckeval.bootstrap({"y": y, "p": guess}, "regression_metrics", actual="y", predicted="p"))["mape"]
    assert row["upper"] - row["lower"] == pytest.approx(2 * 1.96 * stats.sem(abs(guess - y) / y), rel=0.12)


def test_too_many_slices_to_bootstrap():
    rows = {"y": [0, 1] * 600, "p": [0.2, 0.7] * 600, "g": [place // 2 for place in range(1200)]}
    with pytest.raises(duckeval.InputError, match="600 slices, times 10000 replicates"):
        duckeval.bootstrap(rows, "binary_metrics", actual="y", score="p", by="g", replicates=10_000)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("compare_predictions", {"predicted": "p", "baseline": "q", "task": "regression"}),
        ("compare_scores", {"score": "p", "baseline": "q"}),
        ("binary_intervals", {"score": "p"}),
        ("bootstrap", {"step": "binary_metrics", "score": "p", "replicates": 20}),
    ],
)
def test_an_entity_that_is_spelt_in_two_ways_is_one(name, arguments):
    random = np.random.default_rng(0)
    rows = {"y": np.arange(40) // 2 % 2, "p": random.random(40), "q": random.random(40)}
    plain, mixed = ([f"{place // 2}{end * (place % 2)}" for place in range(40)] for end in ("", ".0"))
    assert_same(*(python(name, rows | {"e": ids}, actual="y", entity="e", **arguments) for ids in (mixed, plain)))


def test_a_comparison_gives_kishs_effective_size(run):
    rows = {"y": [1, 1, 0, 0], "p": [0.9, 0.4, 0.5, 0.1], "q": [0.2, 0.4, 0.5, 0.1], "w": [1, 2, 3, 4]}
    [row] = run("compare_scores", rows, actual="y", score="p", baseline="q", weight="w", weight_kind="importance")[:1]
    assert_has(row, effective_n=10**2 / 30)

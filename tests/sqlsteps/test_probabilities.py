"""A score for each class, and grades on a scale."""

from itertools import permutations

import numpy as np
import pytest
from sklearn import metrics

import duckeval
from support import assert_has, close, column

CLASSES = ["a", "b", "c", "d"]
ROLES = {"actual": "y", "scores": CLASSES[::-1]}


@pytest.fixture(params=[3, 10_000], ids=["ties", "distinct"])
def data(request):
    random = np.random.default_rng(0)
    y = random.choice(4, 300, p=[0.5, 0.3, 0.15, 0.05])
    odds = random.integers(1, request.param + 1, (300, 4)) * (1 + np.eye(4)[y])
    p = odds / odds.sum(axis=1, keepdims=True)
    return {"y": np.array(CLASSES)[y], "w": random.lognormal(size=300), **dict(zip(CLASSES, p.T, strict=True))}


def matrix(data):
    return np.column_stack([data[name] for name in CLASSES])


@pytest.mark.parametrize("weight", [None, "w"])
def test_probability_metrics(run, data, weight):
    [row] = run("probability_metrics", data, **ROLES, weight=weight)
    y, p, w = data["y"], matrix(data), {"sample_weight": data.get(weight)}
    assert_has(row, log_loss=metrics.log_loss(y, p, **w), brier=metrics.brier_score_loss(y, p, **w))
    for average in ("macro", "weighted"):
        assert row[f"roc_auc_{average}"] == close(metrics.roc_auc_score(y, p, multi_class="ovr", average=average, **w))
        assert row[f"average_precision_{average}"] == close(metrics.average_precision_score(y, p, average=average, **w))
    weights = data.get(weight, np.ones(len(y)))
    pairs = [(one, np.isin(y, [one, other])) for one, other in permutations(CLASSES, 2)]
    areas = [metrics.roc_auc_score(y[at] == one, data[one][at], sample_weight=weights[at]) for one, at in pairs]
    assert_has(row, roc_auc_hand_till=np.mean(areas))


def test_top_label_calibration(run):
    """The bin up to .5 is right once in two, at .45; the bin above is always right, at .8."""
    rows = {"y": list("abaa"), "a": [0.4, 0.5, 0.7, 0.9], "b": [0.3, 0.25, 0.2, 0.1], "c": [0.3, 0.25, 0.1, 0]}
    assert_has(run("probability_metrics", rows, actual="y", scores=list("abc"), bins=2)[0], ece=(0.05 + 0.2) / 2)


def test_ranks_are_the_mean_over_the_orders_of_ties(run, data):
    p, truth = matrix(data), np.searchsorted(CLASSES, data["y"])
    ranks = np.array([
        [sorted(order, key=lambda one: -row[one]).index(true) + 1 for order in permutations(range(4))]
        for row, true in zip(p, truth, strict=True)
    ])  # fmt: skip
    [row] = run("rank_metrics", data, **ROLES, k=2, rank_costs=[0, 1, 5])
    assert_has(row, top_k_accuracy=np.mean(ranks <= 2), mean_rank=ranks.mean(), mrr=np.mean(1 / ranks))
    assert_has(row, mean_rank_cost=np.array([0, 1, 5, 5])[ranks - 1].mean())


def test_curves_of_each_class_against_the_rest(data):
    curves = duckeval.roc_curve(duckeval.stack_classes(data, **ROLES), "is_class", "score", by="class")
    for name in CLASSES:
        fpr, tpr, _ = metrics.roc_curve(data["y"] == name, data[name], drop_intermediate=False)
        points = [row for row in curves if row["class"] == name]
        assert [column(points, "fpr"), column(points, "tpr")] == close([fpr, tpr])


@pytest.mark.parametrize(
    "arguments",
    [
        {"scores": ["low", "high"]},
        {"scores": ["high", "low"], "classes": ["low", "high"]},
        {"scores": ["p_low", "P(high)"], "classes": ["high", "low"]},
        {"scores": ["first", "second"], "classes": ["low", "high"]},
        {"scores": ["both"], "classes": ["low", "high"]},
    ],
)
def test_columns_are_matched_by_name_and_never_by_sorted_position(run, arguments):
    rows = {"y": ["low", "high"], "both": [[0.8, 0.2], [0.4, 0.6]]}
    rows |= dict.fromkeys(["low", "p_low", "first"], (0.8, 0.4)) | dict.fromkeys(
        ["high", "P(high)", "second"], (0.2, 0.6)
    )
    assert_has(run("probability_metrics", rows, actual="y", **arguments)[0], log_loss=-np.log(0.8 * 0.6) / 2)


def test_a_class_that_never_occurs(run):
    rows = {"y": ["a", "c"], "a": [0.5, 0.1], "b": [0.25, 0.1], "c": [0.25, 0.8]}
    [row] = run("probability_metrics", rows, actual="y", scores=list("abc"))
    assert_has(row, log_loss=-np.log(0.4) / 2, roc_auc_macro=1, classes_averaged=2)


def test_a_true_class_with_no_column(run):
    rows = {"y": list("abz"), "a": [0.5, 0.1, 0.3], "b": [0.5, 0.9, 0.7]}
    with pytest.raises(duckeval.InputError, match=r"1 rows .* class with no score, such as 'z'"):
        run("probability_metrics", rows, actual="y", scores=["a", "b"])
    [row] = run("probability_metrics", rows, actual="y", scores=["a", "b"], classes=["a", "b"])
    assert_has(row, rows=2, untrained=1, log_loss=-np.log(0.45) / 2)


@pytest.mark.parametrize(("b", "message"), [(0.3, "add up to 0.8, not 1"), (1.5, "outside 0 to 1")])
def test_scores_that_are_no_probabilities_are_refused(run, b, message):
    rows = {"y": ["a", "b"], "a": [0.5, 0.5], "b": [0.5, b]}
    with pytest.raises(duckeval.InputError, match=message):
        run("probability_metrics", rows, actual="y", scores=["a", "b"])
    assert run("rank_metrics", rows, actual="y", scores=["a", "b"])


def test_a_thousand_classes():
    random = np.random.default_rng(0)
    p, y = random.dirichlet(np.ones(1000), 1000), random.permutation(1000)
    row = duckeval.probability_metrics({"y": y, "p": list(p)}, "y", ["p"], classes=range(1000)).row()
    own = p[np.arange(1000), y]
    assert_has(row, log_loss=-np.log(own).mean(), roc_auc_macro=((p[:, y] < own).sum(axis=0) / 999).mean())


def test_ordinal_metrics_keep_a_grade_that_never_occurs(run):
    random = np.random.default_rng(0)
    y, guess, w = random.choice([1, 2, 4, 10], 200), random.choice([1, 2, 4, 10], 200), random.random(200)
    scale = [1, 2, 3, 4, 10]
    [row] = run("ordinal_metrics", {"y": y, "g": guess, "w": w}, actual="y", predicted="g", classes=scale, weight="w")
    for kind in ("linear", "quadratic"):
        assert row[f"kappa_{kind}"] == close(
            metrics.cohen_kappa_score(y, guess, labels=scale, weights=kind, sample_weight=w)
        )
    with pytest.raises(duckeval.InputError, match="'10' is not on the scale"):
        run("ordinal_metrics", {"y": y, "g": guess}, actual="y", predicted="g", classes=scale[:-1])


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["p_not_spam", "p_spam"], ["not_spam", "spam"]),
        (["p_-1", "p_1"], [-1, 1]),
        (["catProb", "cowProb"], ["cat", "cow"]),
        (["a_p", "a_b_p"], ["a", "a_b"]),
    ],
)
def test_any_pattern_of_names_decides(run, names, classes):
    rows = {"y": classes, names[0]: [0.9, 0.2], names[1]: [0.1, 0.8]}
    assert_has(run("probability_metrics", rows, actual="y", scores=names, classes=classes[::-1])[0], accuracy=1)


def test_names_that_contradict_the_order_are_refused(run):
    with pytest.raises(duckeval.InputError, match="fit some of the classes"):
        run(
            "rank_metrics",
            {"y": ["cat"], "dog": [1], "rest": [0]},
            actual="y",
            scores=["dog", "rest"],
            classes=["cat", "dog"],
        )

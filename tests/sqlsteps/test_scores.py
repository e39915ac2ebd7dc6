"""The steps over scores, against scikit-learn, SciPy, brute force and cases worked on paper."""

import itertools
import math

import numpy as np
import pyarrow as pa
import pytest
from scipy import stats
from sklearn import metrics

import duckeval
from support import assert_has, close, column

ROLES = {"actual": "y", "score": "p"}
INF, NAN = math.inf, math.nan


def sample(seed, decimals, weighted, size=3000):
    random = np.random.default_rng(seed)
    y = (random.random(size) < random.uniform(0.05, 0.9)).astype(int)
    p = (1 / (1 + np.exp(-random.normal(size=size) - random.uniform(-1, 2) * y))).round(decimals)
    w = random.lognormal(0, 2, size) if weighted else np.ones(size)
    return {"y": y, "p": p, "w": w, "g": random.integers(0, 3, size)}


@pytest.fixture(params=itertools.product([1, 3, 15], [False, True], [False, True]), ids=str)
def scored(request, run):
    """Runs a step on heavy, some or no ties; weighted or not; sliced or not. Yields (rows, y, p, w) a slice."""
    decimals, weighted, sliced = request.param
    data = sample(decimals, decimals, weighted)

    def slices(name, **arguments):
        arguments |= {"weight": "w"} if weighted else {}
        found = run(name, data, **ROLES, **arguments, **({"by": ["g"]} if sliced else {}))
        for group in range(3) if sliced else [None]:
            kept = data["g"] == group if sliced else slice(None)
            yield [row for row in found if row.get("g") == group], data["y"][kept], data["p"][kept], data["w"][kept]

    return slices


def decisions(y, flagged, w):
    tn, fp, fn, tp = metrics.confusion_matrix(y, flagged, sample_weight=w, labels=[0, 1]).ravel()
    rate = {"sample_weight": w, "zero_division": NAN}
    return {
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "tn": tn,
        "accuracy": metrics.accuracy_score(y, flagged, sample_weight=w),
        "precision": metrics.precision_score(y, flagged, **rate),
        "recall": metrics.recall_score(y, flagged, **rate),
        "specificity": metrics.recall_score(y, flagged, pos_label=0, **rate),
        "npv": metrics.precision_score(y, flagged, pos_label=0, **rate),
        "f1": metrics.f1_score(y, flagged, **rate),
        "mcc": metrics.matthews_corrcoef(y, flagged, sample_weight=w) if len(set(flagged)) == 2 else NAN,
    }


def test_binary_metrics(scored):
    for [row], y, p, w in scored("binary_metrics"):
        fpr, tpr, _ = metrics.roc_curve(y, p, sample_weight=w)
        assert_has(row, **decisions(y, p >= 0.5, w))
        assert_has(
            row,
            rows=len(y),
            n=w.sum(),
            prevalence=np.average(y, weights=w),
            roc_auc=metrics.roc_auc_score(y, p, sample_weight=w),
            average_precision=metrics.average_precision_score(y, p, sample_weight=w),
            ks=abs(tpr - fpr).max(),
            log_loss=metrics.log_loss(y, p, sample_weight=w),
            brier=metrics.brier_score_loss(y, p, sample_weight=w),
        )


def test_ks_is_the_two_sample_statistic_in_either_direction(run):
    data = sample(5, 2, False)
    expected = stats.ks_2samp(data["p"][data["y"] == 1], data["p"][data["y"] == 0]).statistic
    for positive in (0, 1):
        assert_has(run("binary_metrics", data, **ROLES, positive=positive)[0], ks=expected)


def test_roc_curve(scored):
    for rows, y, p, w in scored("roc_curve"):
        fpr, tpr, thresholds = metrics.roc_curve(y, p, sample_weight=w, drop_intermediate=False)
        assert column(rows, "threshold") == [None, *thresholds[1:]]
        assert column(rows, "fpr") == close(fpr)
        assert column(rows, "tpr") == close(tpr)
        assert (rows[-1]["fpr"], rows[-1]["tpr"]) == (1, 1)


def test_pr_curve(scored):
    for rows, y, p, w in scored("pr_curve"):
        precision, recall, thresholds = metrics.precision_recall_curve(y, p, sample_weight=w)
        assert column(rows, "threshold") == list(thresholds[::-1])
        assert column(rows, "precision") == close(precision[-2::-1])
        assert column(rows, "recall") == close(recall[-2::-1])


@pytest.mark.parametrize("name", ["roc_curve", "pr_curve"])
@pytest.mark.parametrize("points", [2, 25, 5000])
def test_a_thinned_curve_keeps_true_points_and_its_ends(run, name, points):
    data = sample(2, 15, False)
    whole, thinned = run(name, data, **ROLES), run(name, data, **ROLES, points=points)
    assert len(thinned) == min(points, len(whole))
    assert {tuple(row.values()) for row in thinned} <= {tuple(row.values()) for row in whole}
    assert thinned[-1] == whole[-1]
    assert name == "pr_curve" or thinned[0] == whole[0]


def test_lift_table(scored):
    for rows, y, p, w in scored("lift_table", bins=7):
        fpr, tpr, _ = metrics.roc_curve(y, p, sample_weight=w, drop_intermediate=False)
        prevalence = np.average(y, weights=w)
        fractions = np.arange(1, 8) / 7
        gain = np.interp(fractions, tpr * prevalence + fpr * (1 - prevalence), tpr)
        assert column(rows, "gain") == close(gain)
        assert column(rows, "cumulative_lift") == close(gain / fractions)
        assert column(rows, "lift") == close(np.diff(gain, prepend=0) * 7)
        assert column(rows, "n") == close([w.sum() / 7] * 7)


def test_a_cut_inside_a_tie_is_the_mean_over_its_orders(run):
    y, p = [1, 1, 0, 0, 0], [0.9, 0.5, 0.5, 0.5, 0.1]
    tops = [(1 + order[0]) / 2 for order in itertools.permutations(y[1:4])]
    assert_has(run("lift_table", {"y": y, "p": p}, **ROLES, fractions=[0.4])[0], response_rate=np.mean(tops))


def test_threshold_metrics(scored):
    thresholds = [-INF, 0.0, 0.3, 0.30001, 0.5, 0.7, 1.0, 1e9]
    for rows, y, p, w in scored("threshold_metrics", thresholds=thresholds):
        assert column(rows, "threshold") == thresholds
        for row in rows:
            cut = row["threshold"]
            expected = decisions(y, p >= cut, w)
            benefit = (expected["tp"] - expected["fp"] * cut / (1 - cut)) / w.sum() if 0 <= cut < 1 else None
            assert_has(row, **expected, flagged=w[p >= cut].sum(), net_benefit=benefit)


@pytest.mark.parametrize("kind", [pa.float64(), pa.float32(), pa.string()], ids=str)
def test_each_default_threshold_is_reached_by_the_score_that_prints_like_it(run, kind):
    scores = pa.array([str(step / 100) for step in range(101)]).cast(kind)
    rows = run("threshold_metrics", {"y": [1] * 101, "p": scores}, **ROLES)
    assert column(rows, "flagged") == list(range(101, 0, -1))
    assert_has(run("binary_metrics", {"y": [1] * 101, "p": scores}, **ROLES, threshold=0.7)[0], tp=31)


@pytest.mark.parametrize("thresholds", [[2.5], [INF], [-1e308, 1e308], [0.0, 5e-324]], ids=str)
def test_thresholds_at_the_extremes(run, thresholds):
    p = [-INF, -1e308, 0.0, 5e-324, 2.5, 1e308, INF]
    rows = run("threshold_metrics", {"y": [1] * 7, "p": p}, **ROLES, thresholds=thresholds)
    assert column(rows, "tp") == [sum(score >= cut for score in p) for cut in thresholds]


@pytest.mark.parametrize(
    ("y", "p", "expected"),
    [
        pytest.param([1, 0, 1, 0, 0], [0.8, 0.8, 0.8, 0.3, 0.1], {"roc_auc": 5 / 6}, id="shared top score"),
        pytest.param([0, 0, 1, 0, 0], [0.3] * 5, {"roc_auc": 0.5, "average_precision": 0.2, "ks": 0}, id="constant"),
        pytest.param(
            [0, 0, 1, 1, 0],
            [41, 45, 44, 60, 50],
            {"roc_auc": 2 / 3, "log_loss": None, "brier": None, "tp": None, "accuracy": None},
            id="not squashed",
        ),
        pytest.param([1, 0], [0.500000002, 0.500000001], {"roc_auc": 1}, id="no false tie"),
        pytest.param([1, 0], [0.0, -0.0], {"roc_auc": 0.5}, id="both zeros tie"),
        pytest.param([1, 0, 1], pa.array([1, 0, 0.5], pa.float32()), {"log_loss": math.log(2) / 3}, id="float clip"),
        pytest.param([1, 0], [0.0, 0.0], {"log_loss": -math.log(2**-52) / 2}, id="double clip"),
        pytest.param(
            [1, 1, 1],
            [0.2, 0.5, 0.9],
            {"roc_auc": None, "ks": None, "mcc": None, "average_precision": 1},
            id="no negatives",
        ),
        pytest.param(
            [0, 0],
            [0.2, 0.9],
            {"roc_auc": None, "average_precision": None, "recall": None, "brier": 0.425},
            id="no positives",
        ),
        pytest.param([1, 1, 0, 0], [0, 0, 1, 0], {"f1": 0, "precision": 0}, id="wholly wrong"),
        pytest.param([1, 1, 0, 0], [0, 0, 0, 0], {"f1": 0, "precision": None}, id="nothing flagged"),
        pytest.param([1, 0, 1, 0], [INF, INF, 2, -INF], {"roc_auc": 0.625}, id="infinite scores"),
        pytest.param(
            [0, 0, 1, 1, 1], [0, 1, 0, 1, 1], {"roc_auc": 7 / 12, "average_precision": 29 / 45}, id="hard labels"
        ),
    ],
)
def test_cases_from_paper(run, y, p, expected):
    assert_has(run("binary_metrics", {"y": y, "p": p}, **ROLES)[0], **expected)


def test_an_infinite_score_does_not_collide_with_the_origin(run):
    rows = run("roc_curve", {"y": [1, 0, 1, 0], "p": [INF, INF, 2, -INF]}, **ROLES)
    assert [(row["threshold"], row["tpr"]) for row in rows] == [(None, 0), (INF, 0.5), (2, 1), (-INF, 1)]


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
def test_mcc_at_any_scale(run, scale):
    data = {"y": [1, 0, 0, 1], "p": [1, 0, 1, 0], "w": [count * float(scale) for count in (60000, 60000, 15000, 15000)]}
    assert_has(run("binary_metrics", data, **ROLES, weight="w")[0], mcc=0.6, roc_auc=0.8, f1=0.8)


def test_a_light_slice_is_exact_beside_a_heavy_one(run):
    data = {"y": [1, 0, 1, 0] * 2, "p": [0.9, 0.8, 0.7, 0.1] * 2, "g": [1] * 4 + [2] * 4, "w": [1e18] * 4 + [1e-9] * 4}
    assert column(run("binary_metrics", data, **ROLES, weight="w", by=["g"]), "roc_auc") == close([0.75, 0.75])


def test_nan_is_missing_and_never_ranked(run):
    data = {"y": [1, 0, 1, 0], "p": [0.8, NAN, 0.3, 0.5]}
    with pytest.raises(duckeval.InputError, match=r'1 of 4 rows .* missing value in column "p" \(nan\).*drop'):
        run("binary_metrics", data, **ROLES)
    assert_has(run("binary_metrics", data, **ROLES, missing="drop")[0], roc_auc=0.5, rows=3, dropped=1)


def test_text_in_a_score_is_refused_even_when_dropping(run):
    data = {"y": [1, 0, 1, 0], "p": ["0.8", "high", "NA", "0.5"]}
    with pytest.raises(duckeval.InputError, match=r'1 of 4 rows .* text in place of a number in column "p" \(high\)'):
        run("binary_metrics", data, **ROLES, missing="drop")


def test_dropping_every_row_is_refused(run):
    with pytest.raises(duckeval.InputError, match="no rows are left"):
        run("binary_metrics", {"y": [1, 0], "p": [NAN, NAN]}, **ROLES, missing="drop")


@pytest.mark.parametrize(
    ("no", "yes"),
    [(False, True), (0.0, 1.0), (-1, 1), ("No", "YES"), ("n", "y"), ("F", "T"), (" 0", "1.0 "), ("false", "True")],
)
def test_the_positive_class_is_implied_by(run, no, yes):
    data = {"y": [no, no, yes, yes, yes], "p": [0.1, 0.6, 0.4, 0.7, 0.9]}
    assert_has(run("binary_metrics", data, **ROLES)[0], roc_auc=5 / 6, recall=2 / 3)


@pytest.mark.parametrize("labels", [["stay", "churn"], [1, 2], ["0", "yes"], [-1, 0, 1], ["0, 1"]], ids=str)
def test_any_other_positive_class_must_be_named(run, labels):
    with pytest.raises(duckeval.InputError, match="not plain which class"):
        run("binary_metrics", {"y": labels, "p": [0.5] * len(labels)}, **ROLES)


@pytest.mark.parametrize(
    ("labels", "positive"), [(["stay", "churn"], "chrun"), (["churn", "churn"], "Churn"), ([0, 1], 2)]
)
def test_a_misspelt_positive_class_is_refused(run, labels, positive):
    with pytest.raises(duckeval.InputError, match=f"positive class '{positive}' is not in column"):
        run("binary_metrics", {"y": labels, "p": [0.2, 0.7]}, **ROLES, positive=positive)


def test_one_class_against_the_rest(run):
    data = {"y": ["a", "b", "c", "b"], "p": [0.1, 0.6, 0.7, 0.9]}
    assert_has(run("binary_metrics", data, **ROLES, positive="b")[0], roc_auc=3 / 4, positives=2, fp=1)


def test_labels_that_differ_in_case_need_a_choice(run):
    data = {"y": ["Churn", "churn", "stay"], "p": [0.9, 0.1, 0.5]}
    with pytest.raises(duckeval.InputError, match=r"\[Churn, churn\] differ only in letter case.*'ignore'.*'match'"):
        run("binary_metrics", data, **ROLES, positive="Churn")
    assert_has(run("binary_metrics", data, **ROLES, positive="Churn", label_case="ignore")[0], positives=2, roc_auc=0.5)
    assert_has(run("binary_metrics", data, **ROLES, positive="Churn", label_case="match")[0], positives=1, roc_auc=1)


def test_text_slices_sort_as_numbers_first(run):
    data = {"y": [1] * 5, "p": [0.5] * 5, "g": ["10", "NA", None, "9", "09"]}
    assert column(run("binary_metrics", data, **ROLES, by=["g"]), "g") == ["09", "9", "10", "NA", None]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("decimals", [2, 5, 15])
def test_many_row_groups_on_several_threads(decimals, weighted):
    data = sample(7, decimals, weighted, size=400_000)
    row = duckeval.binary_metrics(data, **ROLES, weight="w" if weighted else None, threads=4).row()
    truth = {"y_true": data["y"], "y_score": data["p"], "sample_weight": data["w"]}
    assert_has(row, roc_auc=metrics.roc_auc_score(**truth), average_precision=metrics.average_precision_score(**truth))


def test_partial_auc(run):
    random = np.random.default_rng(0)
    y, w = random.integers(0, 2, 300), random.uniform(0.1, 2, 300)
    for decimals, weight, limit in [(0, None, 0.1), (9, None, 0.25), (1, "w", 0.3), (9, "w", 1)]:
        p = np.round(random.normal(y), decimals)
        [row] = run("partial_auc", {"y": y, "p": p, "w": w}, actual="y", score="p", max_fpr=limit, weight=weight)
        assert row["partial_auc_standardized"] == close(
            metrics.roc_auc_score(y, p, max_fpr=limit, sample_weight=weight and w)
        )

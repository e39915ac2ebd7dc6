"""Each step's worked example holds, and its verdict notices a result that was broken on purpose."""

import dataclasses

import duckdb
import pytest

import duckeval
from cases import ROWS, cases, random_rows, table
from duckeval import catalog, scripts
from support import STEPS, query, rendered

each_step = pytest.mark.parametrize("step", STEPS, ids=lambda step: step.name)


@each_step
def test_worked_example(step):
    assert duckdb.connect().execute(scripts.example_script(step)).fetchall() == [("as expected",)]


@each_step
def test_a_worked_example_fails_on_a_wrong_answer(step):
    name, expected = list(step.example.expect.items())[-1]
    wrong = dataclasses.replace(step.example, expect={name: f"list_transform({expected}, lambda x: x + 1e-6)"})
    with pytest.raises(duckdb.Error, match="in the worked example"):
        duckdb.connect().execute(scripts.example_script(dataclasses.replace(step, example=wrong))).fetchall()


def broken(sql, damage):
    """The step, with `damage` (a query over `intact`) in place of its result."""
    before, _, after = sql.rpartition("\nresult AS MATERIALIZED (")
    body, _, rest = after.partition("\nverdict AS (")
    return f"{before}\nintact AS MATERIALIZED ({body}\nresult AS MATERIALIZED ({damage}),\nverdict AS ({rest}"


@cases("lost_row")
def test_a_lost_row_is_noticed(case):
    arguments = case.with_all(by=["region"])
    sql = rendered(case.step, arguments | {"points": None} if "points" in arguments else arguments)  # which drops rows
    assert query(broken(sql, "FROM intact"), given=case.table(ROWS))
    with pytest.raises(duckeval.VerdictError, match=case.step.name):
        query(broken(sql, "FROM intact QUALIFY row_number() OVER () < count(*) OVER ()"), given=case.table(ROWS))


@pytest.mark.parametrize(
    ("name", "column", "wrong"),
    [
        ("binary_metrics", "tp", "tp + 1"),
        ("binary_metrics", "roc_auc", "roc_auc + 0.4"),
        ("binary_metrics", "ks", "0"),
        ("roc_curve", "tpr", "tpr * 0.99"),
        ("roc_curve", "fp", "fp + 1"),
        ("pr_curve", "recall", "recall * 0.99"),
        ("lift_table", "positives", "positives * 0.99"),
        ("threshold_metrics", "tn", "tn + 1"),
        ("threshold_metrics", "cut", "cut + 0.02"),
        ("calibration_bins", "observed_rate", "observed_rate * 0.99"),
        ("calibration_bins", "mean_score", "mean_score + 0.1"),
        ("calibration_metrics", "resolution", "resolution * 1.01"),
        ("calibration_metrics", "ece", "ece * 2"),
        ("confusion_matrix", "predicted", "actual"),
        ("class_metrics", "recall", '"precision"'),
        ("classification_metrics", "accuracy", "accuracy * 1.01"),
        ("classification_metrics", "recall_weighted", "recall_macro"),
        ("regression_metrics", "bias", "bias * 1.1"),
        ("regression_metrics", "rmse", "mae"),
        ("pool_folds", "mean", "pooled"),
        ("pool_folds", "min", '"max"'),
        ("classification_metrics", "mcc", "kappa * 0.9"),
        ("classification_metrics", "f1_micro", "f1_micro * 0.99"),
        ("compare_folds", "upper", '"lower"'),
        ("compare_folds", "p_adjusted", "p_value / 2"),
        ("stack_models", "value", "nullif(value, 0.5)"),
        ("to_long", "value", "coalesce(value, 0)"),
        ("partial_auc", "partial_auc", "partial_auc_standardized"),
        ("cost_metrics", "total_cost", "total_cost + 1"),
        ("abstain", "answer", "nullif(answer, 'unknown')"),
        ("tune_threshold", "fp", "fp - 1"),
        ("locked_report", "tp", "tp + 1"),
        ("binary_intervals", "upper", '"lower"'),
        ("binary_intervals", "value", "if(metric = 'accuracy', value + 0.01, value)"),
        ("compare_scores", "difference", "-difference"),
        ("compare_scores", "lower", "0.001"),
        ("compare_predictions", "value", "baseline"),
        ("bootstrap", "lower", '"upper" + 0.1'),
        ("fit_calibrator", "n", "n + 1"),
        ("apply_calibrator", "calibrated", "calibrated + 0.5"),
        ("calibration_report", "after", '"before"'),
        ("slice_gaps", "difference", "difference * 0.9"),
        ("check_rules", "value", "NULL"),
        ("check_split", "rows", '"rows" + 1'),
        ("assign_folds", "fold", "if(duckeval_place < 9, 1, fold)"),
        ("assign_folds", "duckeval_place", "greatest(duckeval_place, 2)"),
        ("holdout_split", "duckeval_place", "greatest(duckeval_place, 2)"),
        ("bootstrap_samples", "in_bag", "least(in_bag, 1)"),
        ("backtest_windows", "cutoff", "cutoff + 1"),
        ("backtest_windows", "split", "if(moment = 0, 'test', split)"),
        ("forecast_metrics", "rmse", "mae * 0.9"),
        ("quantile_metrics", "pinball_loss", "pinball_loss * 1.01"),
        ("error_quantiles", "median_absolute_error", "median_absolute_error * 9"),
        ("residual_bins", "bias", "-bias"),
        ("compare_folds", "difference", "-difference"),
        ("average_results", "value", "value + 100"),
        ("combine_metrics", "fitness", "-fitness"),
        ("custom_metric", "measured_rows", "measured_rows - 1"),
        ("probability_metrics", "log_loss", "log_loss * 1.01"),
        ("probability_metrics", "roc_auc_macro", "roc_auc_macro * 1.01"),
        ("rank_metrics", "mean_rank", "mean_rank + 0.01"),
        ("ordinal_metrics", "kappa_quadratic", "kappa_linear"),
        ("stack_classes", "is_class", "true"),
        ("multilabel_metrics", "accuracy", "exact_match"),
        ("label_metrics", "recall", '"precision"'),
        ("cluster_agreement", "adjusted_rand", "adjusted_rand + 0.001"),
        ("cluster_agreement", "homogeneity", "completeness"),
        ("cluster_metrics", "inertia", "inertia * 1.001"),
        ("silhouette", "silhouette", "silhouette + 1"),
        ("map_clusters", "matched", "matched * 0.99"),
        ("cluster_stability", "adjusted_rand", "adjusted_rand + 0.01"),
        ("ranking_metrics", "queries", "queries - 1"),
        ("ranking_metrics", "recall", '"map" * 0.99'),
        ("uplift_curve", "cumulative_uplift", "cumulative_uplift * 1.01"),
        ("uplift_metrics", "qini", "auuc"),
        ("detection_metrics", "map50", "recall50"),
        ("coco_metrics", "objects", "objects + 1"),
        ("detection_matches", "outcome", "replace(outcome, 'missed', 'hit')"),
        ("segmentation_metrics", "miou", "pixel_accuracy + 0.3"),
        ("segment_class_metrics", "iou", "dice"),
        ("label_tally", "n", "n + 1"),
        ("score_tally", "row_count", "1"),
        ("error_tally", "dropped", "1"),
        ("from_tally", "average_precision_max", "average_precision / 2"),
    ],
)
def test_a_wrong_figure_is_noticed(name, column, wrong):
    case = next(one.values[0] for one in cases().args[1] if one.id == name)
    rows = case.table([*ROWS, {**ROWS[0], "part": None}] if name == "to_long" else ROWS)
    damage = f'SELECT * REPLACE ({wrong} AS "{column}") FROM intact'
    with pytest.raises(duckeval.VerdictError, match=name):
        query(broken(rendered(case.step, case.given()), damage), given=rows)


@pytest.mark.parametrize("name", ["binary_metrics", "roc_curve", "pr_curve", "lift_table", "fit_calibrator"])
def test_running_sums_over_unsorted_rows_are_noticed(name):
    """The weighted sums lean on DuckDB keeping the order of a sorted subquery."""
    sql = rendered(catalog.find(name), {"actual": "truth", "score": "p", "positive": "ill", "weight": "amount"})
    assert sql.count("    ORDER BY score DESC\n") == 1
    with pytest.raises(duckeval.VerdictError, match=name):
        query(sql.replace("    ORDER BY score DESC\n", ""), given=table(random_rows(3, 200, 10**6)))


@pytest.mark.parametrize(
    ("name", "arguments", "column", "wrong", "message"),
    [
        ("assign_folds", {"entity": "pair"}, "fold", "duckeval_place % 5 + 1", "an entity is in two folds"),
        ("holdout_split", {"entity": "pair"}, "side", "duckeval_place % 2 + 1", "an entity is on two sides"),
        ("holdout_split", {"time": "id"}, "side", "3 - side", "not later than those of the side before"),
    ],
)
def test_a_leaking_split_is_noticed(name, arguments, column, wrong, message):
    damage = f"SELECT * REPLACE ({wrong} AS {column}) FROM intact"
    with pytest.raises(duckeval.VerdictError, match=message):
        query(broken(rendered(catalog.find(name), arguments), damage), given=table(ROWS))

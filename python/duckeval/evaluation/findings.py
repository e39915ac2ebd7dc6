"""Plain sentences about what stands out in the results. They compare figures, and compute none."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..layout import slice_name
from ..result import Result

Row = Mapping[str, Any]
Rule = Callable[[Row], str | None]

RARE = 0.1  # the prevalence below which positives count as rare
SURE = 3.0  # how many standard errors a gap must be before it is reported
ERROR_RATIO = 1.2  # and by what factor the errors must differ from those that the scores promise
CHANCE_RAND = 0.05  # the adjusted Rand index up to which agreement looks like chance
NO_MATCH = 0.01  # the map50 up to which the input is more likely at fault than the model
WEAK_SILHOUETTE = 0.25  # Kaufman and Rousseeuw's bound for no substantial structure


def found(rows: Iterable[Row], keys: Sequence[str], *rules: Rule) -> Iterator[str]:
    """What each rule finds, once: in the first row where it applies, with a mention of the others."""
    rows = [row for row in rows if row.get("rows") != 0]
    for rule in rules:
        if hits := [(row, text) for row in rows if (text := rule(row))]:
            is_everywhere = len(hits) == len(rows) > 1 and len({text for _, text in hits}) == 1
            yield hits[0][1] if is_everywhere else _placed([row for row, _ in hits], keys, hits[0][1])


def undefined(result: Result, shown: Sequence[str], skip: Callable[[Row], bool] = lambda _: False) -> Iterator[str]:
    """A sentence for each reason why a figure that is shown is NULL."""
    by_reason = defaultdict(list)
    for column in result.step.columns:
        if column.undefined and column.name in shown:
            by_reason[column.undefined].append(column.name)
    rows = [row for row in result if not skip(row)]
    for reason, names in by_reason.items():
        text = f"{' and '.join(names)} {'is' if len(names) == 1 else 'are'} undefined (NULL), because {reason}."
        yield from found(rows, result.keys, _if_null(names[0], text))


def _if_null(name: str, text: str) -> Rule:
    return lambda row: text if row[name] is None else None


def _placed(rows: Sequence[Row], keys: Sequence[str], text: str) -> str:
    """The text's figures are those of the first row alone, so the others come after it."""
    if not keys:
        return text
    others = "; ".join(slice_name(row, keys) for row in rows[1:3])
    others += f"; and {len(rows) - 3:,} more" if len(rows) > 3 else ""
    return f"For {slice_name(rows[0], keys)}: {text}" + (f" Likewise for {others}." if others else "")


def emptied(result: Result) -> Iterator[str]:
    if rows := [row for row in result if row["rows"] == 0 and row["dropped"]]:
        yield _placed(rows, result.by, "Every row was dropped for a missing value, so there are no figures.")


def no_better_than_guessing(row: Row) -> str | None:
    if row["accuracy"] is None or row["accuracy"] > row["baseline_accuracy"] + 1e-12:
        return None
    return (
        f"Accuracy ({row['accuracy']:.1%}) is no better than always guessing the commonest class "
        f"({row['baseline_accuracy']:.1%})."
    )


def worse_than_chance(row: Row) -> str | None:
    if row["roc_auc"] is None or row["roc_auc"] >= 0.5 - 1e-12:
        return None
    return (
        f"ROC AUC is {row['roc_auc']:.3f}, below 0.5: the ranking is worse than chance. "
        "Check that a high score stands for the positive class."
    )


def not_probabilities(row: Row) -> str | None:
    if row["log_loss"] is not None:
        return None
    text = "Some scores are outside 0 to 1, so they are not probabilities: log loss and Brier are undefined (NULL)"
    return text + (", and so are the decisions until you give a threshold." if row["tp"] is None else ".")


def rare_positives(survey: Row) -> str | None:
    if not 0 < survey["prevalence"] < RARE:
        return None
    text = (
        f"Positives are rare ({survey['prevalence'] * 100:.2g}%), so read average precision before ROC AUC, "
        "which many easy negatives flatter."
    )
    return f"{text} Calibration uses quantile bins." if survey["probabilities"] else text


def hard_labels(survey: Row) -> str | None:
    if survey["score_values"] == 1:
        return "Every row has the same score, so nothing is ranked."
    if survey["score_values"] != 2:
        return None
    return (
        "The scores take only two values, so they are really hard labels. ROC AUC and average precision then "
        "describe one decision, not a ranking. Give the model's scores, or give this column as predicted."
    )


def one_sided_labels(survey: Row) -> str | None:
    if not abs(survey["unlabelled_z"] or 0) > SURE:
        return None
    return (
        f"Labels are missing for {survey['unlabelled_if_flagged']:.1%} of the rows at or above the threshold and "
        f"{survey['unlabelled_if_not']:.1%} of those below, as when they arrive late or only flagged rows are "
        "checked. The rows that are left are no fair sample, so every figure may be biased."
    )


def misplaced_confidence(survey: Row) -> str | None:
    expected, observed = survey["expected_error_rate"], survey["error_rate"]
    if not survey["probabilities"] or survey["score_values"] in (1, 2) or abs(survey["error_z"]) <= SURE:
        return None
    if observed <= expected * ERROR_RATIO and expected <= observed * ERROR_RATIO:
        return None
    return (
        f"The scores are {'over' if observed > expected else 'under'}-confident: they promise that the likelier class "
        f"is wrong {expected:.1%} of the time, and it is wrong {observed:.1%} of the time."
    )


def one_step_forecasts(row: Row) -> str | None:
    if row["forecasts"] != row["rows"]:
        return None
    return "Each series and cutoff has one row, so rmse is the same as mae. regression_metrics takes the root over all rows."


def worse_than_the_mean(row: Row) -> str | None:
    if row["r2"] is None or row["r2"] > 0:
        return None
    return f"R² is {row['r2']:.3g}: the predictions are no better than always guessing the mean."


def worse_than_naive(row: Row) -> str | None:
    if row["mase"] is None or row["mase"] <= 1:
        return None
    return (
        f"MASE is {row['mase']:.3g}: the errors are larger than those of a seasonal naive forecast, one step ahead, in "
        "the history. Over a long horizon that is common; compare with a naive model on the same rows."
    )


def constant_histories(row: Row) -> str | None:
    return (
        f"{row['constant_series']:,} series have a constant history, and are left out of mase and rmsse."
        if row["constant_series"]
        else None
    )


def column_of_another_class(row: Row) -> str | None:
    if row["roc_auc"] is None or row["roc_auc"] >= 0.5 - 1e-12:
        return None
    return f"ROC AUC is {row['roc_auc']:.3f}, worse than chance. Check that each column is matched to its own class."


def sparse_labels(row: Row) -> str | None:
    if row["accuracy"] is None or (row["baseline_accuracy"] < 1 - RARE and row["accuracy"] > row["baseline_accuracy"]):
        return None
    return (
        f"Accuracy is {row['accuracy']:.1%}, but the same answer for every row would get "
        f"{row['baseline_accuracy']:.1%}. Read F1 and Jaccard instead."
    )


def empty_sets(row: Row) -> str | None:
    count = row["empty_rows"]
    return f"{count:,} rows rightly have no label. They are left out of jaccard and f1_samples." if count else None


def agrees_by_chance(row: Row) -> str | None:
    if row["adjusted_rand"] > CHANCE_RAND:
        return None
    return f"Adjusted Rand is {row['adjusted_rand']:.3f}: whatever purity says, the clusters match the classes about as chance would."


def overlapping_clusters(row: Row) -> str | None:
    if row["silhouette"] is None or row["silhouette"] > WEAK_SILHOUETTE:
        return None
    return f"The silhouette is {row['silhouette']:.3f}: the clusters overlap, or are not round."


def unanswered_queries(row: Row) -> str | None:
    count = row["unanswered_queries"]
    return f"Judged queries with no results, which score 0: {count:,}." if count else None


def unjudged_queries(row: Row) -> str | None:
    count = row["unjudged_queries"]
    return f"Queries that have no judgments, and are left out: {count:,}." if count else None


def nothing_found(row: Row) -> str | None:
    return (
        "No result is relevant. Check that the results and the judgments name items alike."
        if row["hit_rate"] == 0
        else None
    )


def empty_queries(scored: bool) -> Rule:
    text = f"Queries that have nothing relevant, and {'score 0' if scored else 'are left out'}"
    return lambda row: f"{text}: {row['empty_queries']:,}." if row["empty_queries"] else None


def over_the_limit(row: Row) -> str | None:
    count = row["detections_dropped"]
    return (
        f"Detections over the limit for an image and class, which are left out: {count:,}. Raise max_detections."
        if count
        else None
    )


def unscored_detections(row: Row) -> str | None:
    count = row["detections_unscored"]
    return (
        f"Detections of a class that has no objects or is not trained, which lower no figure: {count:,}."
        if count
        else None
    )


def main_confusion(matrix: Result, apart: str) -> Iterator[str]:
    wrong = [
        row for row in matrix if row["actual"] != row["predicted"] and apart not in (row["actual"], row["predicted"])
    ]
    if (worst := max(wrong, key=lambda row: row["n"], default=None)) and worst["n"] > 1:
        text = f'The commonest confusion is "{worst["actual"]}" taken for "{worst["predicted"]}", {worst["n"]:,} times.'
        yield _placed([worst], matrix.by, text)


def no_object_found(row: Row) -> str | None:
    if row["map50"] is None or row["map50"] > NO_MATCH:
        return None
    return "Almost nothing matches. Check that both sides number the classes alike, and that boxes are x, y, w, h in one scale."


def no_better_than_random(row: Row) -> str | None:
    if row["qini"] is None or row["qini"] > 1e-12:
        return None
    return f"Qini is {row['qini']:.3g}: treating by these scores gains no more than treating at random."


def against_baseline(tests: Result, chance: float) -> Iterator[str]:
    def outcome(row: Row) -> str | None:
        if row["p_adjusted"] is None:
            return None
        if row["p_adjusted"] >= chance:
            return "not shown to differ from"
        return "better than" if (row["difference"] > 0) == (row["metric"] in ("roc_auc", "accuracy")) else "worse than"

    def rule(wanted: str) -> Rule:
        text = "{metric} is {wanted} the baseline's: {value:.3g} against {baseline:.3g}, p = {p_adjusted:.2g}."
        return lambda row: text.format_map({**row, "wanted": wanted}) if outcome(row) == wanted else None

    for metric in dict.fromkeys(row["metric"] for row in tests):
        rows = sorted((row for row in tests if row["metric"] == metric), key=lambda row: row["p_adjusted"] or 0)
        yield from found(rows, tests.by, *map(rule, ("worse than", "better than", "not shown to differ from")))

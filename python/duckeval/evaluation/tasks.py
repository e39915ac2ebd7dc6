"""For each task: the steps to run, the figures to show, and the findings to look for."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from .. import catalog, layout
from ..errors import InputError, suggestion
from ..markup import Block, cell, name_of
from ..quoting import identifier, literals
from ..result import Result
from ..templates import Table
from . import findings, uncertainty
from .chain import Chain
from .report import MOST_ROWS, Report

MOST_MATRICES = 3
MOST_CLASSES = 20  # in a matrix that is shown
MOST_CELLS = 1_000_000  # in a matrix that is computed


def binary(chain: Chain, report: Report) -> None:
    chain.prepare("score", numbers=chain.models)
    lock, threshold, level = None, chain.values["threshold"], chain.values["level"]
    if chain.validation:
        tuned, lock = chain.keep("tune_threshold", chain.validation)
        metrics, stored = chain.keep("locked_report", lock=lock, tuned_on=chain.validation)
        threshold = tuned.row()["threshold"] if len(tuned) == 1 else None
        shown = ["threshold", "objective", "objective_value", "precision", "recall", "flagged"]
        report.sections.append(replace(_figures(tuned, "Chosen on the validation rows", shown), meanings=()))
    else:
        metrics, stored = chain.keep("binary_metrics")
    intervals = uncertainty.of_binary(chain, report, metrics, lock=lock)
    per_model = ["model"] if chain.compares else []
    surveys = chain.survey("score_survey", by=per_model, threshold=threshold)
    survey = surveys[0]
    positive = survey["positive_name"] or chain.values["positive"] or "positive"
    negative = survey["negative_name"] or f"not {positive}"
    counts = {
        f'"{positive}" (positive, {survey["prevalence"]:.1%})': survey["positives"],
        f'"{negative}"' if survey["negative_name"] else "others": survey["negatives"],
    }
    _open(chain, report, metrics, counts)

    decisions = ["accuracy", "baseline_accuracy", "precision", "recall", "specificity", "f1", "mcc"]
    ranking, calibration = ["roc_auc", "average_precision", "ks"], ["log_loss", "brier"]
    if any(row["tp"] is not None for row in metrics):
        at = f"at threshold {0.5 if threshold is None else threshold:g}" if not lock else "at the locked threshold"
        matrix = _matrix_of_counts(chain, stored, positive, negative)
        if len(metrics) == 1:
            report.sections += layout.matrices(matrix, f"Confusion matrix {at}")
        else:
            report.sections.append(_figures(metrics, f"Confusion matrix {at}", ["tp", "fn", "fp", "tn"]))
        report.sections.append(uncertainty.beside(_figures(metrics, f"Decisions {at}", decisions), intervals, level))
    report.sections.append(uncertainty.beside(_figures(metrics, "Ranking", ranking), intervals, level))
    uncertainty.add_comparison(chain, report, "compare_scores")
    if calibrated := [row.get("model", "") for row in surveys if row["probabilities"]]:
        strategy = "quantile" if survey["prevalence"] < findings.RARE else "uniform"
        chain.run("calibration_bins", calibrated, strategy=strategy)
        gaps = chain.run("calibration_metrics", calibrated, strategy=strategy)
        gap_names = ["ece", "observed_expected_ratio"]
        report.sections += _joined(_figures(metrics, "Calibration", calibration), _figures(gaps, "", gap_names))
        report.findings += findings.undefined(gaps, gap_names)
    _close(chain, report, metrics, ["accuracy", "f1", "roc_auc", "average_precision", "log_loss"])

    report.findings[:0] = [
        *findings.found(surveys[:1], [], findings.rare_positives),
        *findings.found(surveys, per_model, findings.one_sided_labels, findings.hard_labels),
        *findings.found(
            metrics,
            metrics.by,
            findings.worse_than_chance,
            findings.no_better_than_guessing,
            findings.not_probabilities,
        ),
        *findings.found(surveys, per_model, findings.misplaced_confidence),
        *findings.undefined(metrics, decisions, skip=lambda row: row["tp"] is None),
        *findings.undefined(metrics, ranking),
    ]


def classification(chain: Chain, report: Report) -> None:
    chain.prepare("predicted", numbers=[])
    metrics, classes = chain.run("classification_metrics"), chain.run("class_metrics")
    shown = ["accuracy", "baseline_accuracy", "balanced_accuracy", "f1_macro", "kappa", "mcc"]
    shown += ["trained_accuracy"] * bool(chain.values["classes"])
    shown += ["unknown_rate", "answered_accuracy"] * any(row["unknown_rate"] for row in metrics)
    counts: Counter[str] = Counter()
    widest = len({row["class"] for row in classes})
    if widest * len(classes) <= MOST_CELLS or len(metrics) > widest:
        matrix = chain.run("confusion_matrix")
        for row in _first_model(chain, matrix):
            counts[row["actual"]] += row["n"] or 0
        if len(metrics) <= MOST_MATRICES and len(matrix) <= len(metrics) * MOST_CLASSES * (MOST_CLASSES + 1):
            report.sections += layout.matrices(matrix, "Confusion matrix")
        else:
            report.sections.append(Block("Confusion matrix", notes=["Too large to show here: see confusion_matrix."]))
    else:
        for row in _first_model(chain, classes):
            counts[row["class"]] += row["support"] or 0
        report.sections.append(Block("Confusion matrix", notes=[f"Left out, as there are {widest:,} classes."]))
    _open(chain, report, metrics, _with_positive(chain, +counts))

    per_class = ["support", "precision", "recall", "specificity", "f1"]
    intervals = uncertainty.of_accuracy(chain, metrics)
    report.sections.append(uncertainty.beside(_figures(metrics, "Decisions", shown), intervals, chain.values["level"]))
    uncertainty.add_comparison(chain, report, "compare_predictions", task="classification")
    report.sections.append(layout.table(classes, "By class", [*classes.keys, *per_class], MOST_ROWS))
    _close(chain, report, metrics, ["accuracy", "balanced_accuracy", "f1_macro", "kappa"])
    report.findings[:0] = [
        *findings.found(metrics, metrics.by, findings.no_better_than_guessing),
        *findings.undefined(metrics, shown),
        *findings.undefined(classes, per_class, skip=lambda row: row["class"] is None),
    ]


def regression(chain: Chain, report: Report) -> None:
    chain.prepare("predicted", numbers=[chain.values["actual"], *chain.models])
    metrics = chain.run("regression_metrics")
    _open(chain, report, metrics, {})
    errors, shares = ["mae", "rmse", "max_error", "bias"], ["mape", "smape", "wape"]
    fit = ["r2", *["adjusted_r2"] * (chain.values["features"] is not None), "pearson"]
    for title, names in (("Errors", errors), ("Relative errors", shares), ("Fit", fit)):
        report.sections.append(_figures(metrics, title, names))
    uncertainty.add_comparison(chain, report, "compare_predictions", task="regression")
    _close(chain, report, metrics, ["mae", "rmse", "bias", "r2"])
    report.findings[:0] = [
        *findings.found(metrics, metrics.by, findings.worse_than_the_mean),
        *findings.undefined(metrics, shares + fit),
    ]


def forecast(chain: Chain, report: Report) -> None:
    chain.prepare("predicted", numbers=[chain.values["actual"], *chain.models])
    metrics = chain.run("forecast_metrics")
    _open(chain, report, metrics, {})
    errors, shares = ["mae", "rmse", "bias"], ["mpe", "mape", "smape"]
    scaled = ["mase", "rmsse"] if chain.values["history"] else []
    report.notes.append(
        "Figures are taken for each series and cutoff, then averaged." + " Give history for mase." * (not scaled)
    )
    for title, names in (
        ("Errors", errors),
        ("Relative errors", shares),
        ("Against the seasonal naive forecast", scaled),
    ):
        report.sections += [_figures(metrics, title, names)] if names else []
    _close(chain, report, metrics, ["mae", "smape", "mase"])
    report.findings[:0] = [
        *findings.found(metrics, metrics.by, findings.worse_than_naive, findings.constant_histories),
        *findings.undefined(metrics, shares + scaled),
    ]


TASKS: dict[str, Callable[[Chain, Report], None]] = {
    "binary": binary,
    "classification": classification,
    "regression": regression,
    "forecast": forecast,
}


def _first_model(chain: Chain, result: Result) -> list[dict[str, Any]]:
    """Models are compared on the same rows, so any one of them tells how many there are."""
    return [row for row in result if not chain.compares or row["model"] == chain.models[0]]


def _open(chain: Chain, report: Report, metrics: Result, class_counts: Mapping[str, float]) -> None:
    """Begin the report with what was evaluated."""
    slices = _first_model(chain, metrics)
    rows, n, dropped = (sum(row[name] for row in slices) for name in ("rows", "n", "dropped"))
    text = f"{rows:,} rows" + f" of total weight {cell(n)}" * bool(chain.values["weight"])
    text += f" in {len(slices):,} slices" * (len(slices) > 1)
    counts = [f"{cell(count)} {name}" for name, count in class_counts.items()]
    if counts:
        text += ": " + ", ".join(counts[:8]) + f" and {len(counts) - 8:,} more classes" * (len(counts) > 8)
    notes = [f"{text}."]
    if dropped:
        notes.append(
            f"{dropped:,} more {'was' if dropped == 1 else 'were'} dropped for a missing value{' in any model' * chain.compares}."
        )
    report.notes[:0] = notes
    if len(slices) > 1:
        names = ["rows", *["prevalence"] * ("prevalence" in metrics.columns), *["dropped"] * bool(dropped)]
        report.sections.insert(0, _figures(metrics, "Slices", names))


def _close(chain: Chain, report: Report, metrics: Result, headline: Sequence[str]) -> None:
    """End the report with the folds, if there are any."""
    report.findings += findings.emptied(metrics)
    if pooled := chain.pool(metrics.step.name):
        rows = [
            [name_of(row[name]) if name in pooled.keys else row[name] for name in pooled.columns]
            for row in pooled
            if row["metric"] in headline and row["pooled"] is not None
        ]
        cut = [f"The first {MOST_ROWS} rows are shown: see pool_folds."] if len(rows) > MOST_ROWS else []
        report.sections.append(Block("Over folds", pooled.columns, rows[:MOST_ROWS], len(pooled.keys), notes=cut))


def _figures(result: Result, title: str, names: Sequence[str]) -> Block:
    return layout.figures(result, title, names, MOST_ROWS)


def _joined(first: Block, second: Block) -> list[Block]:
    """Two grids as one, if they are about the same slices."""
    if first.meanings and first.header == second.header:
        return [Block(first.title, first.header, [*first.rows, *second.rows], 1, [*first.meanings, *second.meanings])]
    labels = first.labels
    if not first.meanings and [row[:labels] for row in first.rows] == [row[:labels] for row in second.rows]:
        rows = [[*one, *other[labels:]] for one, other in zip(first.rows, second.rows, strict=True)]
        return [Block(first.title, [*first.header, *second.header[labels:]], rows, labels, notes=first.notes)]
    return [
        first,
        Block("Calibration in bins", second.header, second.rows, second.labels, second.meanings, second.notes),
    ]


def _with_positive(chain: Chain, counts: Mapping[str, float]) -> dict[str, float]:
    """Mark the positive class among labels. Its figures are its row in the table by class."""
    named = chain.values["positive"]
    if named is None:
        return {f'"{name}"': count for name, count in counts.items()}
    positive, *keys = chain.label_keys([named, *counts])
    if positive not in keys:
        hint = suggestion(named, counts, "classes")
        raise InputError(f'evaluate: the positive class "{named}" is not in the truth. {hint}')
    return {
        f'"{name}"' + " (positive)" * (key == positive): counts[name] for name, key in zip(counts, keys, strict=True)
    }


def _matrix_of_counts(chain: Chain, stored: Table, positive: str, negative: str) -> Result:
    """The four counts of binary_metrics, in the shape of a confusion matrix."""
    cells = {
        (positive, positive): "tp",
        (positive, negative): "fn",
        (negative, positive): "fp",
        (negative, negative): "tn",
    }
    pairs = sorted(cells)
    actual, predicted = (literals(pair[side] for pair in pairs) for side in (0, 1))
    by = "".join(f"src.{identifier(name)}, " for name in chain.values["by"] or ())
    table = Table(
        f"(SELECT {by}unnest({actual}) AS actual, unnest({predicted}) AS predicted,\n"
        f"    unnest([{', '.join(f'src.{cells[pair]}' for pair in pairs)}]) AS n FROM {stored} AS src)"
    )
    step = catalog.find("confusion_matrix")
    values = step.bind({"actual": "actual", "predicted": "predicted", "weight": "n", "by": chain.values["by"]})
    chain.results[step.name] = Result(step, table, values, chain.session.fetch(f"FROM {table}", stored.is_small))
    return chain.results[step.name]

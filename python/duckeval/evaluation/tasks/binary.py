"""Scores of one class."""

from dataclasses import replace

from ... import catalog, layout
from ...markup import Block
from ...quoting import identifier, literals
from ...result import Result
from ...templates import Table
from .. import findings, uncertainty
from ..chain import Chain
from ..report import Report
from ..sections import begin, end, figures


def binary(chain: Chain, report: Report) -> None:
    chain.prepare("score", numbers=chain.models)
    lock, threshold, level = None, chain.values["threshold"], chain.values["level"]
    if chain.validation:
        tuned, lock = chain.keep("tune_threshold", chain.validation)
        metrics, stored = chain.keep("locked_report", lock=lock, tuned_on=chain.validation)
        threshold = tuned.row()["threshold"] if len(tuned) == 1 else None
        shown = ["threshold", "objective", "objective_value", "precision", "recall", "flagged"]
        report.sections.append(replace(figures(tuned, "Chosen on the validation rows", shown), meanings=()))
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
    begin(chain, report, metrics, counts)

    decisions = ["accuracy", "baseline_accuracy", "precision", "recall", "specificity", "f1", "mcc"]
    ranking, calibration = ["roc_auc", "average_precision", "ks"], ["log_loss", "brier"]
    if any(row["tp"] is not None for row in metrics):
        at = f"at threshold {0.5 if threshold is None else threshold:g}" if not lock else "at the locked threshold"
        matrix = _matrix_of_counts(chain, stored, positive, negative)
        if len(metrics) == 1:
            report.sections += layout.matrices(matrix, f"Confusion matrix {at}")
        else:
            report.sections.append(figures(metrics, f"Confusion matrix {at}", ["tp", "fn", "fp", "tn"]))
        report.sections.append(uncertainty.beside(figures(metrics, f"Decisions {at}", decisions), intervals, level))
    report.sections.append(uncertainty.beside(figures(metrics, "Ranking", ranking), intervals, level))
    uncertainty.add_comparison(chain, report, "compare_scores")
    if calibrated := [row.get("model", "") for row in surveys if row["probabilities"]]:
        strategy = "quantile" if survey["prevalence"] < findings.RARE else "uniform"
        chain.run("calibration_bins", calibrated, strategy=strategy)
        gaps = chain.run("calibration_metrics", calibrated, strategy=strategy)
        gap_names = ["ece", "observed_expected_ratio"]
        report.sections += _joined(figures(metrics, "Calibration", calibration), figures(gaps, "", gap_names))
        report.findings += findings.undefined(gaps, gap_names)
    end(chain, report, metrics, ["accuracy", "f1", "roc_auc", "average_precision", "log_loss"])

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

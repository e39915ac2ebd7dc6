"""Scores of one class."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ... import catalog
from ...markup import Block
from ...pictures import draw
from ...quoting import identifier, literals
from ...result import Result
from ...templates import Table
from .. import findings, locking, uncertainty
from ..chain import Chain
from ..report import Report
from ..sections import MOST_CURVES, MOST_MATRICES, POINTS, begin, beside_matrices, end, figures, matrices


def binary(chain: Chain, report: Report) -> None:
    chain.prepare("score", numbers=chain.models)
    threshold, level = chain.values["threshold"], chain.values["level"]
    if lock := locking.lock_for(chain, report):
        metrics, stored = locking.judge(chain, report, lock)
        locked = set(metrics["threshold"]) - {None}
        threshold = locked.pop() if len(locked) == 1 else None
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
    ranking += [f"{name}_{end}" for name in ranking[:2] for end in ("min", "max") if chain.values["binned"]]
    if any(row["tp"] is not None for row in metrics):
        if lock:
            at = "at the locked threshold" + ("" if threshold is None else f", {threshold:g}")
        else:
            at = f"at threshold {0.5 if threshold is None else threshold:g}"
        matrix = _matrix_of_counts(chain, stored, positive, negative)
        if len(metrics) == 1:
            report.sections += [
                replace(block, made_by=[metrics]) for block in matrices(matrix, 1, f"Confusion matrix {at}")
            ]
        else:
            block = figures(metrics, f"Confusion matrix {at}", ["tp", "fn", "fp", "tn"])
            report.sections.append(
                replace(block, is_pictured=True).drawn(matrix.plot) if len(metrics) <= MOST_MATRICES else block
            )
        block = uncertainty.beside(figures(metrics, f"Decisions {at}", decisions), intervals, level)
        report.sections.append(beside_matrices(_with_intervals(chain, block, ["precision", "recall"]), report))
    block = uncertainty.beside(figures(metrics, "Ranking", ranking), intervals, level)
    report.sections.append(_with_intervals(chain, _with_curves(chain, block, metrics), ["roc_auc"]))
    uncertainty.add_comparison(chain, "compare_scores")
    calibrated = [row.get("model", "") for row in surveys if row["probabilities"]]
    if calibrated and not (chain.has_rows or chain.knows_its_sample):
        report.sections.append(figures(metrics, "Calibration", calibration))
    elif calibrated:
        strategy = "quantile" if survey["prevalence"] < findings.RARE else "uniform"
        bins = chain.run("calibration_bins", calibrated, strategy=strategy)
        gaps = chain.run("calibration_metrics", calibrated, strategy=strategy)
        gap_names = ["ece", "observed_expected_ratio"]
        first, *rest = _joined(figures(metrics, "Calibration", calibration), figures(gaps, "", gap_names))
        first = replace(first, made_by=[metrics, gaps, bins])
        report.sections += [first.drawn(bins.plot) if len(metrics) <= MOST_CURVES else first, *rest]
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


def _with_curves(chain: Chain, block: Block, metrics: Result) -> Block:
    if not chain.draws or len(metrics) > MOST_CURVES:
        return block
    curves = [chain.run(name, points=POINTS) for name in ("roc_curve", "pr_curve")]
    marks = [
        {**row, "tpr": row["recall"], "fpr": 1 - row["specificity"]}
        for row in metrics
        if row["specificity"] is not None
    ]
    return replace(block, made_by=[metrics, *curves]).drawn(*(partial(draw, curve, marks=marks) for curve in curves))


def _with_intervals(chain: Chain, block: Block, names: Sequence[str]) -> Block:
    """Slices and models are easier to compare by their intervals."""
    if not (intervals := chain.results.get("binary_intervals")):
        return block
    names = [name for name in names if any(row["metric"] == name and row["value"] is not None for row in intervals)]
    block = replace(block, made_by=[*block.made_by, intervals])
    return block.drawn(partial(intervals.plot, names)) if intervals.by and names else block


def _joined(first: Block, second: Block) -> list[Block]:
    """Two grids as one, if they are about the same slices."""
    if first.meanings and first.header == second.header:
        return [Block(first.title, first.header, [*first.rows, *second.rows], 1, [*first.meanings, *second.meanings])]
    labels = first.labels
    if not first.meanings and [row[:labels] for row in first.rows] == [row[:labels] for row in second.rows]:
        rows = [[*one, *other[labels:]] for one, other in zip(first.rows, second.rows, strict=True)]
        one, other = first.whole, second.whole
        whole = (lambda: _joined(one(), other())[0]) if one and other else None
        header = [*first.header, *second.header[labels:]]
        return [replace(first, header=header, rows=rows, made_by=[*first.made_by, *second.made_by], whole=whole)]
    return [
        first,
        replace(second, title="Calibration in bins"),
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

"""Clusters, against the truth or by their own shape."""

from ... import layout
from ...errors import InputError
from ...formulas import inlined
from ...quoting import identifier, literal
from ...result import Result
from ...templates import Table
from .. import findings
from ..chain import Chain
from ..report import MOST_ROWS, Report
from ..sections import begin, end, figures, over_slices, total

SAMPLE = 10_000  # rows a slice for the silhouette, whose time grows with their square
LEFT_OVER = "(left over)"


def clustering(chain: Chain, report: Report) -> None:
    if not (chain.values["actual"] or chain.values["features"]):
        raise InputError("evaluate: clusters are judged against actual, or on their features. Give either or both.")
    chain.prepare("cluster", numbers=[])
    results = [
        judge(chain, report) for name, judge in (("actual", _by_truth), ("features", _by_shape)) if chain.values[name]
    ]
    begin(chain, report, results[0], {})
    if (lacking := total(chain, results[-1], "dropped")) != total(chain, results[0], "dropped"):
        report.notes.append(f"The shape and the silhouette leave out {lacking:,.0f} rows for a missing value.")
    if noise := total(chain, results[0], "noise"):
        report.notes.append(
            f"Left out as noise: {noise:,.10g} rows. The figures flatter a model that calls hard rows noise."
        )
    end(chain, report, results[0], ["adjusted_rand", "nmi", "davies_bouldin", "explained_variance"])


def _by_truth(chain: Chain, report: Report) -> Result:
    metrics = chain.run("cluster_agreement")
    names = ["clusters", "classes", "adjusted_rand", "nmi", "homogeneity", "completeness", "purity"]
    mapping, stored = chain.keep("map_clusters")
    mapped = {"actual": "duckeval_actual", "predicted": "duckeval_label", "unknown": LEFT_OVER}
    report.sections += [
        over_slices(figures(metrics, "Against the truth", names), metrics, ["adjusted_rand"]),
        layout.table(
            mapping, "The best one-to-one mapping", [*mapping.keys, "label", "n", "precision", "recall"], MOST_ROWS
        ),
    ]
    if any(row["rows"] for row in metrics):
        scored, _ = chain.keep("classification_metrics", _mapped_rows(chain, stored), **mapped)
        report.sections.append(
            figures(scored, "Mapped clusters as predictions", ["accuracy", "baseline_accuracy", "f1_macro"])
        )
    report.findings += findings.found(metrics, metrics.by, findings.agrees_by_chance)
    return metrics


def _mapped_rows(chain: Chain, mapping: Table) -> Table:
    """The rows, each with the class that its cluster stands for."""
    cluster, actual = (f"src.{identifier(chain.values[name])}" for name in ("cluster", "actual"))
    names = map(identifier, chain.values["by"] or ())
    same_slice = "".join(f" AND src.{name} IS NOT DISTINCT FROM mapping.{name}" for name in names)
    key = inlined(f"cased_label(label_key(written), {literal(chain.values['label_case'])})")
    return Table(
        f"(SELECT src.*, {actual} AS duckeval_actual, coalesce(mapping.label, {literal(LEFT_OVER)}) AS duckeval_label\n"
        f"FROM {chain.table} AS src\n"
        f"JOIN (SELECT written, {key} AS key FROM (SELECT DISTINCT {cluster} AS written FROM {chain.table} AS src)) AS keys\n"
        f"    ON {cluster} = keys.written\n"
        f"JOIN {mapping} AS mapping ON keys.key = mapping.cluster{same_slice})",
        is_small=chain.table.is_small,
    )


def _by_shape(chain: Chain, report: Report) -> Result:
    sample = chain.values["sample"] or SAMPLE
    metrics, widths = chain.run("cluster_metrics"), chain.run("silhouette", sample=sample)
    if any(row["rows"] > sample for row in widths):
        report.notes.append(f"The silhouette is of a sample of {sample:,} rows.")
    names = ["clusters", "inertia", "explained_variance", "davies_bouldin", "calinski_harabasz", "size_gini"]
    report.sections += [
        over_slices(figures(metrics, "Shape", names), metrics, ["inertia"]),
        over_slices(figures(widths, "Silhouette", ["silhouette", "misplaced"]), widths, ["silhouette"]),
    ]
    report.findings += [
        *findings.found(widths, widths.by, findings.overlapping_clusters),
        *findings.undefined(metrics, names),
    ]
    return metrics

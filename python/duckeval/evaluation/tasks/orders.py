"""Scores that are judged by the order they give: results for a query, or whom to treat first."""

from dataclasses import replace

from .. import findings
from ..chain import Chain
from ..report import Report
from ..sections import MOST_CURVES, POINTS, begin, end, figures, over_slices, total


def ranking(chain: Chain, report: Report) -> None:
    chain.prepare("score", numbers=chain.models)
    metrics = chain.run("ranking_metrics")
    begin(chain, report, metrics, {})
    names = ["queries", "ndcg", "map", "mrr", "precision", "recall", "hit_rate"]
    k = chain.values["k"]
    report.sections.append(
        over_slices(
            figures(metrics, f"The top {k:,} of each query" if k else "All results of each query", names),
            metrics,
            ["ndcg", "map"],
        )
    )
    end(chain, report, metrics, ["ndcg", "map", "mrr"])
    report.findings[:0] = [
        *findings.found(
            metrics, metrics.by, findings.nothing_found, findings.unanswered_queries, findings.unjudged_queries
        ),
        *findings.found(metrics, metrics.by, findings.empty_queries(scored=chain.values["empty"] == "zero")),
        *findings.undefined(metrics, names),
    ]


def uplift(chain: Chain, report: Report) -> None:
    chain.prepare("score", numbers=chain.models)
    metrics = chain.run("uplift_metrics")
    areas = ["auuc", "qini", "qini_normalized"]
    block = figures(metrics, "Ranking", areas)
    if chain.draws and len(metrics) <= MOST_CURVES:
        curve = chain.run("uplift_curve", points=POINTS)
        block = replace(block, made_by=[metrics, curve]).drawn(curve.plot)
    arms = {name: total(chain, metrics, name) for name in ("treated", "controls")}
    begin(chain, report, metrics, {name: int(size) if size.is_integer() else size for name, size in arms.items()})
    effects = ["average_uplift", "top_uplift"]
    report.sections += [
        figures(metrics, f"The effect, overall and in the top {metrics.arguments['top'] * 100:g}%", effects),
        block,
    ]
    end(chain, report, metrics, ["qini", "top_uplift"])
    report.findings[:0] = [
        *findings.found(metrics, metrics.by, findings.no_better_than_random),
        *findings.undefined(metrics, effects + areas),
    ]

"""Probabilities, sets of labels, clusters, rankings and uplift, beside their peers."""

import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
import polars as pl
import pytrec_eval
from sklearn import metrics, preprocessing

from contests import Contest, from_python

AXES, CLASSES = [f"x{axis}" for axis in range(16)], list("0123456789")
FLAGS = {name: [f"{side}_{label}" for label in range(20)] for name, side in (("actuals", "y"), ("predictions", "p"))}
MEASURES = {"ndcg": "ndcg", "map": "map", "mrr": "recip_rank", "recall": "set_recall"}


def probabilities(path: str) -> dict:
    frame = pl.read_parquet(path)
    y, p = frame["y"].to_numpy(), frame.select(CLASSES).to_numpy()
    return {
        "log_loss": [metrics.log_loss(y, p)],
        "brier": [metrics.brier_score_loss(y, p)],
        "roc_auc_macro": [metrics.roc_auc_score(y, p, multi_class="ovr")],
        "roc_auc_hand_till": [metrics.roc_auc_score(y, p, multi_class="ovo")],
        "average_precision_macro": [metrics.average_precision_score(y, p)],
    }


def label_sets(path: str) -> dict:
    frame = pl.read_parquet(path)
    if "y" in frame.columns:
        both = preprocessing.MultiLabelBinarizer(sparse_output=True).fit_transform(pl.concat(frame).to_list())
        y, guess = both[: len(frame)], both[len(frame) :]
    else:
        y, guess = (frame.select(names).to_numpy() for names in FLAGS.values())
    with warnings.catch_warnings(action="ignore"):
        metrics.jaccard_score(y, guess, average="samples")  # timed, but unlike ours on empty rows
        metrics.f1_score(y, guess, average="samples")
        return {
            "exact_match": [metrics.accuracy_score(y, guess)],
            "hamming_loss": [metrics.hamming_loss(y, guess)],
            **{f"f1_{average}": [metrics.f1_score(y, guess, average=average)] for average in ("micro", "macro")},
        }


def agreement(path: str) -> dict:
    y, cluster = pl.read_parquet(path).to_numpy().T
    three = metrics.homogeneity_completeness_v_measure(y, cluster)
    found = {name: [value] for name, value in zip(("homogeneity", "completeness", "v_measure"), three, strict=True)}
    return found | {"adjusted_rand": [metrics.adjusted_rand_score(y, cluster)]}


def of_points(path: str, **scorers: Callable) -> dict:
    frame = pl.read_parquet(path)
    return {name: [scorer(frame.select(AXES).to_numpy(), frame["cluster"])] for name, scorer in scorers.items()}


def nested(path: str, column: str) -> dict:
    frame = pl.read_parquet(path)
    frame = frame.filter(pl.col(column) > 0) if column == "relevance" else frame
    lists = frame.group_by("query").agg("item", column)
    return {query: dict(zip(items, values, strict=True)) for query, items, values in lists.iter_rows()}


def ranking(run: str, judgments: str, read: Callable[[str, str], dict] = nested) -> dict:
    evaluator = pytrec_eval.RelevanceEvaluator(read(judgments, "relevance"), set(MEASURES.values()))
    found = evaluator.evaluate(read(run, "score")).values()
    return {name: [np.mean([query[measure] for query in found])] for name, measure in MEASURES.items()}


def uplift(path: str) -> dict:
    from sklift import metrics as sklift

    y, treated, p = (column.to_numpy() for column in pl.read_parquet(path))
    with warnings.catch_warnings(action="ignore"):
        sklift.qini_auc_score(y, p, treated)  # timed, but scaled unlike ours
        return {"top_uplift": [sklift.uplift_at_k(y, p, treated, "overall", 0.3)]}


def contests(parquet: Callable[..., str], wanted: Callable[[str], bool], rows: int) -> Iterator[Contest]:
    sets, located = {"actual": "y", "predicted": "guess"}, {"cluster": "cluster", "features": AXES}
    widths = partial(of_points, silhouette=metrics.silhouette_score)
    indexes = partial(
        of_points, davies_bouldin=metrics.davies_bouldin_score, calinski_harabasz=metrics.calinski_harabasz_score
    )
    for step, shape, count, arguments, peer in (
        ("probability_metrics", "probabilities", rows // 10, {"actual": "y", "scores": CLASSES}, probabilities),
        ("multilabel_metrics", "100 labels", rows // 10, sets, label_sets),
        ("multilabel_metrics", "100,000 labels", rows // 10, sets, label_sets),
        ("multilabel_metrics", "indicators", rows // 10, FLAGS, label_sets),
        ("cluster_agreement", "clusters", rows, {"actual": "y", "cluster": "cluster"}, agreement),
        ("cluster_metrics", "clusters apart", rows // 10, located, indexes),
        ("silhouette", "clusters apart", rows // 1000, located, widths),
        ("silhouette", "clusters that overlap", rows // 1000, located, widths),
        ("uplift_metrics", "trial", rows, {"actual": "y", "treatment": "treated", "score": "p"}, uplift),
    ):
        if wanted(name := f"`{step}`, {shape}, {count:,} rows"):
            path, library = parquet(shape, rows=count), "scikit-uplift" if peer is uplift else "scikit-learn"
            yield name, partial(from_python, step, path, arguments), {library: partial(peer, path)}
    for shapes in (("results", "results"), ("run", "judgments")):
        if wanted(name := f"`ranking_metrics`, {rows // 500:,} queries × 100" + ", with judgments" * ("run" in shapes)):
            run, judgments = (parquet(shape, rows=rows // 5) for shape in shapes)
            arguments = {"item": "item"} if run == judgments else {"judgments": judgments}
            others = {
                "pytrec_eval": partial(ranking, run, judgments),
                "pytrec_eval, its dictionaries already made": partial(ranking, run, judgments, cache(nested)),
            }
            yield name, partial(from_python, "ranking_metrics", run, arguments), others

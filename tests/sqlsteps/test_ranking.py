from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import pytrec_eval

import duckeval
from support import FIXTURES, assert_has, assert_same, close, column, query, reference

FIGURES = ["ndcg", "map", "mrr", "precision", "recall", "hit_rate"]


def frame(*rows, last="score"):
    return pd.DataFrame(rows, columns=["query", "item", last])


def judged(*rows):
    return frame(*rows, last="relevance")


def collection():
    random = np.random.default_rng(0)
    run = frame(
        *((f"q{q}", f"d{d}", float(random.integers(8))) for q in range(30) for d in random.permutation(40)[: q + 1])
    )
    grades = [(f"q{q}", f"d{d}", int(random.integers(0, 4))) for q in range(30) for d in random.permutation(40)[:12]]
    return run, judged(*grades)


def nested(table):
    return {name: dict(rows.iloc[:, 1:].to_numpy().tolist()) for name, rows in table.groupby("query")}


@pytest.mark.parametrize(("k", "level"), [(5, 1), (10, 2), (None, 1)])
def test_each_query_agrees_with_pytrec_eval(run, k, level):
    results, judgments = collection()
    names = {
        "ndcg": f"ndcg_cut_{k}",
        "map": f"map_cut_{k}",
        "precision": f"P_{k}",
        "recall": f"recall_{k}",
        "hit_rate": f"success_{k}",
    }
    names = (
        names
        if k
        else {"ndcg": "ndcg", "map": "map", "precision": "set_P", "recall": "set_recall", "mrr": "recip_rank"}
    )
    expected = pytrec_eval.RelevanceEvaluator(nested(judgments), set(names.values()), level).evaluate(nested(results))
    rows = run(
        "ranking_metrics",
        results,
        judgments=judgments,
        k=k,
        ties="trec",
        min_relevance=level,
        empty="zero",
        by=["query"],
    )
    assert len(rows) == 30
    for row in rows:
        assert_has(row, **{ours: expected[row["query"]][theirs] for ours, theirs in names.items()})


def of_one_order(grades, k):
    top, relevant = np.array(grades[:k]), sum(grade > 0 for grade in grades)
    ranks = np.flatnonzero(top) + 1
    dcg, ideal = (
        ((2.0 ** np.array(one) - 1) / np.log2(np.arange(len(one)) + 2)).sum() for one in (top, sorted(grades)[::-1][:k])
    )
    precisions = (np.arange(len(ranks)) + 1) / ranks
    return [
        dcg / ideal,
        precisions.sum() / relevant,
        max(1 / ranks, default=0),
        len(ranks) / k,
        len(ranks) / relevant,
        len(ranks) > 0,
    ]


@pytest.mark.parametrize("k", [1, 3, 6])
def test_ties_give_the_mean_over_their_orders(run, k):
    random = np.random.default_rng(k)
    scores, grades = random.integers(0, 3, (12, 6)), random.choice([0, 0, 1, 3], (12, 6))
    scores[0], grades[:, 0] = 1, 2
    table = {"query": np.repeat(range(12), 6), "score": scores.ravel(), "relevance": grades.ravel()}
    for row, score, grade in zip(
        run("ranking_metrics", table, k=k, gain="exponential", by=["query"]), scores, grades, strict=True
    ):
        orders = [list(order) for order in permutations(range(6)) if (np.diff(score[list(order)]) <= 0).all()]
        assert [row[name] for name in FIGURES] == close(
            np.mean([of_one_order(grade[order].tolist(), k) for order in orders], axis=0)
        )


def test_close_scores_are_not_tied(run):
    rows = {"query": [1, 1], "item": ["a", "b"], "score": [0.500000002, 0.500000001], "relevance": [1, 0]}
    assert_has(run("ranking_metrics", rows, item="item", ties="trec")[0], mrr=1, ndcg=1)


@pytest.mark.parametrize(("gain", "ndcg"), [("linear", 0.275412), ("exponential", 0.131046)])
def test_the_ideal_order_has_items_that_were_not_returned(run, gain, ndcg):
    [row] = run(
        "ranking_metrics", frame((1, "a", 2), (1, "x", 1)), judgments=judged((1, "a", 1), (1, "b", 3)), k=2, gain=gain
    )
    assert row["ndcg"] == close(ndcg, 1e-6)


def test_which_queries_are_averaged(run):
    results = frame(("1", "a", 1), ("3", "c", 1), ("4", "d", 1))
    judgments = judged((1, "a", 1), (2, "b", 1), (4, "d", 0))
    [row] = run("ranking_metrics", results, judgments=judgments)
    assert_has(row, map=1 / 2, queries=2, unanswered_queries=1, unjudged_queries=1, empty_queries=1)
    assert_has(run("ranking_metrics", results, judgments=judgments, empty="zero")[0], map=1 / 3, queries=3)
    each = run("ranking_metrics", results, judgments=judgments, by=["query"])
    assert [column(each, "query"), column(each, "map")] == [list("1234"), [1, 0, None, None]]


def test_each_run_owes_every_query_and_each_kind_of_query_only_its_own(run):
    results = frame((1, "a", 1), (2, "a", 1), (1, "a", 1)).assign(model=list("xxy"), topic=["art", "law", "art"])
    judgments = judged((1, "a", 1), (2, "a", 1))
    assert column(run("ranking_metrics", results, judgments=judgments, by=["model"]), "map") == [1, 1 / 2]
    assert column(run("ranking_metrics", results, judgments=judgments, by=["model", "topic"]), "map") == [1, 1, 1, 0]


def test_a_weight_is_the_querys(run):
    results = frame((1, "a", 1), (1, "b", 0), (2, "b", 1), (3, "b", 1)).assign(w=[3, 3, 1, 0])
    [row] = run("ranking_metrics", results, judgments=judged(*((q, "a", 1) for q in (1, 2, 3))), weight="w")
    assert_has(row, map=3 / 4, queries=2, unanswered_queries=0)


@pytest.mark.parametrize(
    ("results", "judgments", "message"),
    [
        (frame((1, "a", 1), (1, "a", 2)), judged((1, "a", 1)), "'a' is 2 times in the results of query '1'"),
        (frame((1, "a", 1)), judged((1, "a", 1), (1, "a", 2)), "the grades 1.0 and 2.0"),
        (frame((1, "a", 1)), judged((1, "a", "good")), "judgments has text in place of a number"),
        (frame(("q1", "a", 1)), judged((1, "a", 1)), "no query of the source"),
        (frame((1, "a", 1), (1, "b", None)), judged((1, "a", 1)), 'missing value in column "score"'),
        (frame((1, "a", 1), (None, "b", 1)), judged((1, "a", 1)), 'missing value in column "query"'),
    ],
)
def test_bad_input(run, results, judgments, message):
    with pytest.raises(duckeval.InputError, match=message):
        run("ranking_metrics", results, judgments=judgments)


def test_trec_files(tmp_path):
    results, judgments = collection()
    run, qrels = tmp_path / "bm25.run", tmp_path / "qrels.txt"
    run.write_text("".join(f"{q}\tQ0  {d} 0 {s} bm25\r\n" for q, d, s in results.to_numpy()) + "\r\n")
    qrels.write_text("".join(f"{q} 0 {d} {grade}\n" for q, d, grade in judgments.to_numpy()))
    expected = list(duckeval.ranking_metrics(results, judgments=judgments))
    assert_same(list(duckeval.ranking_metrics(run, judgments=qrels)), expected)
    assert_same(query(f"FROM ranking_metrics('{run}', judgments := '{qrels}')"), expected)
    assert_same(list(duckeval.evaluate(run, judgments=qrels)["ranking_metrics"]), expected)
    assert len(query(f"FROM read_trec('{run}')")) == len(results)
    qrels.write_text("query,item,relevance\n")
    with pytest.raises(duckeval.InputError, match="read as a TREC file"):
        duckeval.ranking_metrics(run, judgments=qrels)


@pytest.mark.parametrize(
    ("case", "results", "judgments", "level"),
    [
        ("binary", "run", "qrels", 1),
        ("truncated_complete", "run_truncated", "qrels", 1),
        ("graded_level2", "run", "qrels_graded", 2),
    ],
)
def test_published_figures_of_trec_eval(case, results, judgments, level):
    folder = reference("trec_eval").parent
    published = pd.read_csv(folder / "expected.csv").set_index(["case", "query", "measure"])["value"]
    given = {
        "item": "doc",
        "judgments": folder / f"{judgments}.csv",
        "ties": "trec",
        "min_relevance": level,
        "empty": "zero",
    }
    at_ten = {
        "ndcg": "ndcg_cut_10",
        "map": "map_cut_10",
        "precision": "P_10",
        "recall": "recall_10",
        "hit_rate": "success_10",
    }
    for k, names in ((None, {"ndcg": "ndcg", "map": "map", "mrr": "recip_rank"}), (10, at_ten)):
        rows = [
            row
            for by in (None, "query")
            for row in duckeval.ranking_metrics(folder / f"{results}.csv", **given, k=k, by=by)
        ]
        assert len(rows) == 4
        for row in (row for row in rows if row["rows"]):
            expected = {ours: float(published[case, row.get("query", "all"), theirs]) for ours, theirs in names.items()}
            assert {name: row[name] for name in names} == close(expected, 5.1e-5)


def test_bootstrap_resamples_whole_queries(run):
    """Half of 400 judged queries score 1, and the rest have no results."""
    results = frame(*((q, d, -d) for q in range(200) for d in range(5)))
    arguments = {"step": "ranking_metrics", "args": {"judgments": "given_judgments"}}
    judgments = judged(*((q, 0, 1) for q in range(400)))
    if run.__name__ == "python":
        rows = run("bootstrap", results, step="ranking_metrics", judgments=judgments)
    else:
        rows = query(
            f"FROM bootstrap('given', step := 'ranking_metrics', args := {arguments['args']})",
            given=results,
            given_judgments=judgments,
        )
    row = next(row for row in rows if row["metric"] == "mrr")
    assert_has(row, value=0.5, effective_n=400)
    assert row["upper"] - row["lower"] == pytest.approx(2 * 1.96 * 0.5 / 20, rel=0.12)


def test_a_query_with_no_results_is_in_no_fold():
    results = frame((1, "a", 1), (2, "a", 1)).assign(fold=[1, 2])
    with pytest.raises(duckeval.InputError, match="no rows, and so no fold"):
        duckeval.pool_folds(results, "fold", "ranking_metrics", judgments=judged(*((q, "a", 1) for q in (1, 2, 3))))


def test_a_baseline_is_judged_on_the_same_rows():
    rows = pd.read_csv(FIXTURES / "digit_search.csv")
    rows["copy"] = rows["whole"].where(rows.index % 2 == 0)
    found = duckeval.bootstrap(rows, "ranking_metrics", score="whole", baseline="copy", missing="drop", replicates=20)
    assert {(round(row["difference"], 9), row["dropped"]) for row in found} == {(0, 600)}


def test_the_role_of_a_by_column_never_hangs_on_one_row(run):
    results = frame(*((q, d, 1) for q in range(4) for d in "ab")).assign(topic=[None, *"xxxyyyy"], run=list("ppppqqqq"))
    judgments = judged(*((q, d, 1) for q in range(4) for d in "ab"))
    assert column(run("ranking_metrics", results, judgments=judgments, by=["run"]), "map") == [1 / 2, 1 / 2]
    with pytest.raises(duckeval.InputError, match="several in query '0'"):
        run("ranking_metrics", results, judgments=judgments, by=["topic"])


@pytest.mark.parametrize("name", ["query", "item"])
@pytest.mark.parametrize("side", [0, 1])
def test_ids_that_lost_their_leading_zeros_are_refused(run, name, side):
    tables = [frame((7, 7, 0.5), (10, 10, 0.5)), judged((7, 7, 1), (10, 10, 1))]
    tables[side][name] = ["07", "10"]
    with pytest.raises(duckeval.InputError, match="leading zeros, such as '07'"):
        run("ranking_metrics", tables[0], judgments=tables[1])


def test_a_float_grade_reaches_the_floor_that_it_was_written_as(run):
    results = frame((1, 1, 0.9), (1, 2, 0.5)).assign(relevance=np.float32([0.7, 0.9]))
    assert_has(run("ranking_metrics", results, min_relevance=0.7)[0], mrr=1)
    assert_has(run("ranking_metrics", results, judgments=results, min_relevance=0.7)[0], mrr=1)


def test_a_trec_file_may_mix_its_line_ends(tmp_path):
    (tmp_path / "mixed.qrels").write_bytes(b"1 0 a 1\r\n2 0 a 1\n3 0 a 1\r\n")
    found = duckeval.ranking_metrics(frame((1, "a", 1), (2, "a", 1)), judgments=tmp_path / "mixed.qrels")
    assert_has(found.row(), queries=3, recall=2 / 3)

import gzip
import inspect
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pytest

import duckeval
from support import assert_has, macro_call, query

DATA = {"y": [1, 0, 1, 0, 0, 1], "p": [0.6, 0.2, 0.9, 0.6, 0.6, 0.2], "age": [9, 10, 30, 40, 100, 60]}
AUC = 5.5 / 9
CSV = pd.DataFrame(DATA).to_csv(index=False)
IN_MEMORY = {
    "dict": lambda: DATA,
    "arrow": lambda: pa.table(DATA),
    "batch": lambda: pa.record_batch(DATA),
    "stream": lambda: pa.table(DATA).to_reader(max_chunksize=2),
    "dataset": lambda: pyarrow.dataset.dataset(pa.table(DATA)),
    "pandas": lambda: pd.DataFrame(DATA),
    "pandas with categories": lambda: pd.DataFrame(DATA).astype({"y": "category"}),
    "pandas with an index": lambda: pd.DataFrame(DATA).set_index("y"),
    "polars": lambda: pl.DataFrame(DATA),
    "lazy polars": lambda: pl.LazyFrame(DATA),
    "relation": lambda: duckdb.connect().from_arrow(pa.table(DATA)),
}


@pytest.mark.parametrize("kind", IN_MEMORY)
def test_sources_in_memory(kind):
    assert_has(duckeval.binary_metrics(IN_MEMORY[kind](), "Y", "P").row(), roc_auc=AUC)
    assert_has(duckeval.binary_metrics(IN_MEMORY[kind](), "y", "p", where="age >= 30").row(), rows=4, roc_auc=0.5)
    assert_has(duckeval.evaluate(IN_MEMORY[kind](), "y", score="p")["binary_metrics"].row(), roc_auc=AUC)


@pytest.mark.parametrize("name", ["a.parquet", "a.csv", "A.CSV", "a.tsv", "a.csv.gz", "a.json", "a.jsonl", "a[1].csv"])
def test_files(tmp_path, name):
    path = tmp_path / name
    duckdb.from_arrow(pa.table(DATA)).query("t", f"COPY t TO '{path}'")
    assert_has(duckeval.binary_metrics(path, "y", "p").row(), roc_auc=AUC)
    assert_has(duckeval.binary_metrics(path, "y", "p", where="age >= 30 AND p > 0.5").row(), rows=3, roc_auc=1)
    assert_has(query(macro_call("binary_metrics", str(path), {"actual": "y", "score": "p"}))[0], roc_auc=AUC)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_glob_matches_columns_by_name(tmp_path, suffix):
    frame = pd.DataFrame(DATA)
    getattr(frame[:3], f"to_{suffix}")(tmp_path / f"1.{suffix}", index=False)
    getattr(frame[3:][["p", "age", "y"]], f"to_{suffix}")(tmp_path / f"2.{suffix}", index=False)
    pattern = str(tmp_path / f"*.{suffix}")
    assert_has(duckeval.binary_metrics(pattern, "y", "p").row(), roc_auc=AUC)
    assert_has(query(macro_call("binary_metrics", pattern, {"actual": "y", "score": "p"}))[0], roc_auc=AUC)


def test_a_late_fraction_in_a_csv_is_not_rounded(tmp_path):
    path = tmp_path / "late.csv"
    path.write_text("y,guess\n" + "1,1\n" * 30_000 + "1,0.7\n")
    roles = {"actual": "y", "predicted": "guess"}
    assert_has(duckeval.regression_metrics(path, **roles).row(), max_error=0.3)
    assert_has(duckeval.regression_metrics(path, **roles, where="guess < 1").row(), rows=1)
    assert_has(duckeval.regression_metrics(**roles, query=f"SELECT late.* FROM '{path}';").row(), max_error=0.3)
    assert_has(query(macro_call("regression_metrics", str(path), roles))[0], max_error=0.3)


def test_csv_text_stays_text_and_no_row_is_taken_for_a_comment(tmp_path):
    path = tmp_path / "labels.csv"
    labels = ["01", "1", "1.1", "1.10", "#1", "'a", "NA"]
    path.write_text("0,1\n" + "".join(f"{label},{label}\n" for label in labels))
    assert sorted(duckeval.class_metrics(path, "0", "1")["class"]) == sorted(labels)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.parquet", b"not parquet at all", "cannot read"),
        ("a.json", b'[{"y": 1, "p": 0.5}, {"y": 0, "p"', "cannot read"),
        ("a.csv.gz", gzip.compress(CSV.encode() * 50)[:-30], "cannot read"),
        ("a.csv", b"y,p\n", "no rows"),
        ("a.csv", b"", "is empty"),
        ("a.csv", b"y,p\n1,0.5\n0,0.2,7\n1,0.3\n", "line 3 has"),
        ("a.csv", b"y,p\n1,0.5\n0\n1,0.3\n", "line 3 has"),
        ("a.csv", b"y,p\n" + b"1,0.5\n" * 30_000 + b"0\n", "Line: 30002"),
        ("a.csv", b"y,P,p\n1,0.5,0.1\n", "but for letter case"),
        ("a.xyz", CSV.encode(), "is not a .parquet, .csv"),
    ],
    ids=range(10),
)
def test_bad_files(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(duckeval.InputError, match=message):
        duckeval.binary_metrics(tmp_path / name, "y", "p")


def test_near_names_are_suggested(tmp_path):
    (tmp_path / "scores.csv").write_text(CSV)
    with pytest.raises(duckeval.InputError, match='no file .* Did you mean "scores.csv"'):
        duckeval.binary_metrics(tmp_path / "score.csv", "y", "p")
    for source in (tmp_path / "scores.csv", DATA):
        with pytest.raises(duckeval.InputError, match='binary_metrics: there is no column "agee". Did you mean "age"'):
            duckeval.binary_metrics(source, "y", "p", by="agee")
    with pytest.raises(duckeval.InputError, match='no argument "treshold". Did you mean "threshold"'):
        duckeval.binary_metrics(DATA, "y", "p", treshold=0.2)


def test_a_frame_gives_the_column_that_is_spelt_exactly():
    assert_has(duckeval.binary_metrics({"y": [1, 0], "p": [0, 1], "P": [1, 0]}, "y", "P").row(), roc_auc=1)


def test_columns_that_are_not_needed_are_not_converted():
    frame = pd.DataFrame({**DATA, "junk": [object()] * 6})
    assert_has(duckeval.binary_metrics(frame, "y", "p").row(), roc_auc=AUC)


@pytest.mark.parametrize("source", [42, {"y": [1], "p": [0.1, 0.2]}, {"y": [1, "a"], "p": [0.1, 0.2]}, None], ids=str)
def test_what_is_no_table_is_refused(source):
    with pytest.raises(duckeval.InputError):
        duckeval.binary_metrics(source, "y", "p")


@pytest.mark.parametrize(
    "given",
    [
        {"query": "DROP TABLE t"},
        {"query": "FROM t; FROM t"},
        {"source": "t", "where": "1)); DROP TABLE t; FROM ((SELECT 1"},
    ],
)
def test_a_query_or_a_filter_only_reads(given):
    connection = duckdb.connect().execute("CREATE TABLE t AS SELECT 1 AS y, 0.5 AS p")
    with pytest.raises(duckeval.InputError):
        duckeval.binary_metrics(actual="y", score="p", **given, connection=connection)
    assert connection.sql("FROM t").fetchall()


def contents(connection):
    return connection.sql("""
        SELECT table_name FROM information_schema.tables
        UNION ALL SELECT function_name FROM duckdb_functions() WHERE NOT internal
        UNION ALL SELECT concat(name, value) FROM duckdb_settings() ORDER BY ALL
    """).fetchall()


@pytest.mark.parametrize("read_only", [False, True])
def test_the_callers_database_is_left_as_it_was(tmp_path, read_only):
    with duckdb.connect(tmp_path / "a.duckdb") as connection:
        connection.from_arrow(pa.table(DATA)).create("scored")
    assert_has(duckeval.binary_metrics("main.scored", "y", "p", connection=tmp_path / "a.duckdb").row(), roc_auc=AUC)
    with duckdb.connect(tmp_path / "a.duckdb", read_only=read_only) as connection:
        connection.execute("CREATE TEMP VIEW mine AS FROM scored")
        before = contents(connection)
        for source in ("mine", DATA, connection.table("scored")):
            report = duckeval.evaluate(
                source, "y", score=["p", "age"], connection=connection, threads=1, memory_limit="1GB"
            )
            assert report["binary_metrics"]["roc_auc"][1] == pytest.approx(AUC)
            with pytest.raises(duckeval.InputError):
                duckeval.evaluate(source, "age", score=["p", "y"], connection=connection)
        assert contents(connection) == before


def test_limits_reach_duckdb():
    settings = "SELECT current_setting('threads') AS y, parse_formatted_bytes(current_setting('memory_limit')) AS p"
    assert_has(
        duckeval.regression_metrics(None, "y", "p", query=settings, threads=3, memory_limit="512MiB").row(),
        bias=2**29 - 3,
    )


def test_calls_from_several_threads():
    def rows(count):
        return duckeval.binary_metrics({"y": [1, 0] * count, "p": [0.7, 0.1] * count}, "y", "p").row()["rows"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(rows, range(1, 13))) == list(range(2, 26, 2))


def test_a_result_converts_and_feeds_further_steps():
    days = [date(2024, 1, 2), date(2024, 1, 1)] * 3
    stacked = duckeval.stack_models({**DATA, "day": days}, ["p", "age"])
    result = duckeval.binary_metrics(stacked, "y", "value", by=["model", "day"])
    assert result["day"] == sorted(set(days)) * 2
    assert result.verdict == "as expected"
    for table in (pa.table(result), pa.table(result.to_pandas()), result.to_polars().to_arrow()):
        assert table["roc_auc"].to_pylist() == result["roc_auc"]
    with pytest.raises(duckeval.InputError, match="4 rows"):
        result.row()


def test_the_sql_of_a_result_runs_by_itself(tmp_path):
    (tmp_path / "a.csv").write_text(CSV)
    result = duckeval.roc_curve(tmp_path / "a.csv", "y", "p")
    assert duckdb.connect().sql(result.sql).to_arrow_table() == result.to_arrow()


def test_functions_have_signatures_and_docstrings():
    parameters = inspect.signature(duckeval.calibration_bins).parameters
    assert list(parameters)[:3] == ["source", "actual", "score"]
    assert parameters["bins"].default == 10
    assert "observed_rate: The share of the bin" in duckeval.calibration_bins.__doc__
    assert "pool_folds" in dir(duckeval)


def test_under_a_memory_limit_a_long_result_stays_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(duckeval.session, "BATCH_ROWS", 2048)
    monkeypatch.setattr(duckeval.files, "SMALL_ROWS", 0)
    rows = {"y": [0, 1] * 5000, "p": list(range(10_000))}
    curve = duckeval.roc_curve(rows, "y", "p", memory_limit="1GB")
    assert curve.is_on_disk
    curve.save(tmp_path / "curve.parquet")
    expected = [0, *(place // 2 / 5000 for place in range(1, 10_001))]
    for found in (curve["fpr"], [row["fpr"] for row in curve], pd.read_parquet(tmp_path / "curve.parquet")["fpr"]):
        assert list(found) == expected
    assert "of 10,001 rows are shown" in repr(curve)
    with pytest.raises(duckeval.InputError, match="Use Parquet or CSV"):
        curve.save(tmp_path / "curve.json")
    with pytest.raises(duckeval.InputError, match="not plain which class"):
        duckeval.roc_curve({**rows, "y": [2, 3] * 5000}, "y", "p", memory_limit="1GB")


def test_a_refusal_names_each_column_with_gaps():
    with pytest.raises(duckeval.InputError, match=r'2 of 3 rows .* column "y" .* and one with .* column "p"'):
        duckeval.binary_metrics({"y": [1, None, 0], "p": [0.5, 0.2, None]}, "y", "p")


def test_values_in_place_of_a_name_are_refused_with_the_way_to_give_them():
    y, p = pd.Series([1, 0]), pd.Series([0.5, 0.2])
    with pytest.raises(duckeval.InputError, match="not its values. Make a table of them"):
        duckeval.binary_metrics(y, p)
    with pytest.raises(duckeval.InputError, match="actual must be the name of a column"):
        duckeval.cross_validate(p.to_frame("p"), "FROM test", y)


def test_the_file_that_lacks_a_column_is_named(tmp_path):
    paths = [tmp_path / f"{name}.parquet" for name in ("whole", "short")]
    pd.DataFrame({"y": [1], "p": [0.5]}).to_parquet(paths[0])
    pd.DataFrame({"y": [0]}).to_parquet(paths[1])
    with pytest.raises(duckeval.InputError, match='no column "p".*short.parquet'):
        duckeval.binary_metrics(paths, "y", "p")

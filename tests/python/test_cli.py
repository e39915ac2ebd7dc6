"""The command line, and what results look like in each format."""

import csv
import io
import json
import os
import pty
import signal
import subprocess

import pandas as pd
import pytest

import duckeval
from duckeval import output
from support import ENVIRONMENT, FIXTURES, PROGRAMS, STEPS, cli, program

WINE = [FIXTURES / "wine.csv", "--actual", "cultivar", "--predicted", "bayes"]
ACCURACY = pd.read_csv(WINE[0]).eval("cultivar == bayes").mean()
NASTY = ["=1+1", "-5", "@x", "<script>", "a|b", "\x1b[31m", "+cmd"]


@pytest.mark.parametrize("read", [pd.read_csv, pd.read_json, pd.read_parquet], ids=["csv", "json", "parquet"])
def test_output_files(tmp_path, read):
    path = tmp_path / read.__name__.replace("read_", "result.")
    assert cli("classification-metrics", *WINE, "--output", path).stdout == ""
    assert read(path)["accuracy"].item() == pytest.approx(ACCURACY)
    assert list(tmp_path.iterdir()) == [path]


def test_a_report_in_each_format():
    report = json.loads(cli("evaluate", *WINE, "--format", "json").stdout)
    assert report["results"]["classification_metrics"][0]["accuracy"] == pytest.approx(ACCURACY)
    long = pd.read_csv(io.StringIO(cli("evaluate", *WINE, "--format", "csv").stdout))
    assert long.query("metric == 'accuracy'")["value"].item() == pytest.approx(ACCURACY)
    assert f"| accuracy | {ACCURACY:.3f} |" in cli("evaluate", *WINE, "--format", "markdown").stdout


def test_users_text_stays_text(tmp_path):
    result = duckeval.regression_metrics({"=g": NASTY, "y": [2] * 7, "guess": [1] * 7}, "y", "guess", by="=g")
    result.save(tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").open()))
    assert {row["'=g"] for row in rows} == {"'=1+1", "-5", "'@x", "<script>", "a|b", "\x1b[31m", "'+cmd"}
    assert rows[0]["bias"] == "-1.0"
    result.save(tmp_path / "a.md")
    assert r"| a\|b |" in (tmp_path / "a.md").read_text()
    assert r"\<script\>" in (tmp_path / "a.md").read_text()
    assert "\x1b" not in repr(result)
    assert "&lt;script&gt;" in result._repr_html_()


def test_json_is_strict_about_infinity(tmp_path):
    duckeval.pr_curve({"y": [1], "p": [float("inf")]}, "y", "p").save(tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text())[0]["threshold"] == "Infinity"


def test_a_long_table_says_that_it_is_cut_short():
    curve = duckeval.pr_curve({"y": [1] * 500, "p": list(range(500))}, "y", "p")
    assert "40 of 500 rows are shown" in repr(curve)


def test_a_failure_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "old.csv"
    path.write_text("old")
    assert "Did you mean" in cli("class-metrics", *WINE, "--by", "fols", "--output", path, status=2).stderr

    def half_written(content, stream, format):
        stream.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(output, "write", half_written)
    with pytest.raises(duckeval.InputError, match="No space left"):
        duckeval.class_metrics(WINE[0], "cultivar", "bayes").save(path)
    assert [one.read_text() for one in tmp_path.iterdir()] == ["old"]


def test_an_input_is_never_the_output(tmp_path):
    path = tmp_path / "wine.csv"
    path.write_bytes(WINE[0].read_bytes())
    for source in ([path], [tmp_path / "*.csv"], ["--query", f"FROM '{path}'"]):
        assert "is an input" in cli("evaluate", *source, *WINE[1:], "--output", path, status=2).stderr
    assert path.read_bytes() == WINE[0].read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["roc-curv"], 'Did you mean "roc-curve"'),
        (["sql", "roc_curv"], 'Did you mean "roc_curve"'),
        (["class-metrics", *WINE, "--predicted", "logistic"], "only once"),
        (["class-metrics", *WINE[:3]], "predicted must be the name of a column"),
        (["class-metrics", *WINE, "--output", "a.xyz"], "Cannot tell how to write"),
        (["class-metrics", *WINE, "--where", "nope > 1"], "nope"),
        (["class-metrics", *WINE, "--memory-limit", "lots"], "cannot set up DuckDB"),
        (["class-metrics", "t", *WINE[1:], "--database", "nowhere.duckdb"], "nowhere.duckdb"),
    ],
)
def test_mistakes_get_a_message_and_status_2(arguments, message):
    assert message in cli(*arguments, status=2).stderr


def test_steps_and_check_cover_the_catalogue():
    listed, checked = cli("steps").stdout, cli("check").stdout.splitlines()
    assert all(step.name in listed for step in STEPS)
    assert [line.split(maxsplit=1) for line in checked] == [[step.name, "as expected"] for step in STEPS]


def test_long_work_shows_progress_on_a_terminal_and_stops_on_ctrl_c():
    endless = "SELECT range % 2 AS y, range % 3 AS guess FROM range(1_000_000_000_000) WHERE hash(range) % 100_000 = 0"
    command = [PROGRAMS / "duckeval", "class-metrics", "--query", endless, "--actual=y", "--predicted=guess"]
    terminal, stderr = pty.openpty()
    with subprocess.Popen(command, stderr=stderr, env={**ENVIRONMENT, "TERM": "xterm"}) as process:
        os.close(stderr)
        try:
            shown = b""
            while b"%" not in shown:
                shown += os.read(terminal, 4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == 130
        finally:
            process.kill()
    assert b"class_metrics" in shown


def test_a_full_disk_loses_nothing(tmp_path):
    """A limit on the size of files stands in for the disk."""
    (spill := tmp_path / "spill").mkdir()
    (tmp_path / "out.csv").write_text("earlier")
    rows = "SELECT range % 2 AS y, random() AS p FROM range(20_000_000)"
    command = f'ulimit -f 200; TMPDIR={spill} duckeval roc-curve --query "{rows}" --actual y --score p --memory-limit 100MB -o out.csv'
    assert "the disk is full" in program("bash", "-c", command, cwd=tmp_path, status=2).stderr
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert not list(spill.glob(".duckeval*"))

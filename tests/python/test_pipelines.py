"""Pipelines: from Python, from the command line, and as one script."""

import json
import signal
import subprocess
from xml.etree import ElementTree

import duckdb
import pandas as pd
import pytest
from sklearn import metrics

import duckeval
from support import ENVIRONMENT, FIXTURES, PROGRAMS, ROOT, assert_same, cli, close, program, shell_rows

CHAIN = """
database = "warehouse.duckdb"

[parameters]
floor = 0.8
texture = "fine"

[defaults]
actual = "diagnosis"
score = "logistic"
positive = "malignant"

[steps.some]
sql = "FROM scored WHERE texture = ${texture} OR fold > 0"

[steps.figures]
run = "binary_metrics"
source = "some"
by = "texture"
into = "figures"
output = "figures.csv"

[steps.gate]
source = "figures"
rules = ["roc_auc >= ${floor}"]
output = ["gate.xml", "gate.md"]
"""
FRAME = pd.read_csv(FIXTURES / "breast_cancer.csv")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with duckdb.connect("warehouse.duckdb") as connection:
        connection.from_df(FRAME).create("scored")
        connection.execute("CREATE TABLE figures AS SELECT 'old' AS state")
    (tmp_path / "eval.toml").write_text(CHAIN)
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def stored():
    return shell_rows("warehouse.duckdb", "-c", "FROM figures")


def test_a_run_stores_its_outputs_and_gives_its_results(folder):
    run = duckeval.run("eval.toml")
    areas = [
        metrics.roc_auc_score(part.diagnosis == "malignant", part.logistic) for _, part in FRAME.groupby("texture")
    ]
    assert run["figures"]["roc_auc"] == run["gate"]["value"] == close(areas)
    assert list(pd.read_csv("figures.csv").roc_auc) == close(areas)
    assert_same(stored(), list(run["figures"]))
    assert ElementTree.parse("gate.xml").find("testsuite").get("failures") == "0"
    assert list(run) == ["some", "figures", "gate"]


def test_a_failed_gate_writes_its_reports_and_nothing_else(folder):
    before = contents(folder)
    done = cli("run", "eval.toml", "--set", "floor=0.975", "-o", "run.xml", "-o", "run.json", status=1)
    assert [line.split()[:2] for line in done.stdout.splitlines()[:3]] == [
        ["some", "as"],
        ["figures", "as"],
        ["gate", "FAILED"],
    ]
    assert done.stderr.startswith('Error: step "gate": 1 of 2 checks failed')
    after = contents(folder)
    assert after.keys() - before.keys() == {"gate.xml", "gate.md", "run.xml", "run.json"}
    assert after["warehouse.duckdb"] == before["warehouse.duckdb"]
    assert len(ElementTree.parse("gate.xml").findall(".//failure")) == after["gate.md"].count(b"failed") == 1
    assert len(ElementTree.parse("run.xml").findall(".//failure")) == 2
    assert json.loads(after["run.json"])["steps"][-1]["verdict"] == "FAILED"


def test_the_gate_command_writes_its_reports_when_it_fails():
    duckeval.binary_metrics({"y": [1, 0], "p": [0.2, 0.4], "g": ["<&\x1b>"] * 2}, "y", "p", by="g").save("figures.json")
    cli("gate", "figures.json", "--by=g", "--rule=recall > 0.5", "-o", "gate.xml", "-o", "gate.md", status=1)
    assert ElementTree.parse("gate.xml").find(".//testcase").get("name") == r"recall > 0.5 [g = <&\x1b>]"


@pytest.mark.parametrize("from_stdin", [False, True])
def test_the_script_does_the_same(folder, from_stdin):
    def run(status, *settings):
        (folder / "eval.sql").write_text(cli("sql", "eval.toml", *settings).stdout)
        how = {"input": (folder / "eval.sql").read_text()} if from_stdin else {}
        return program("duckdb", "warehouse.duckdb", *([] if from_stdin else ["-f", "eval.sql"]), status=status, **how)

    assert "checks failed" in run(1, "--set=floor=0.999").stderr
    assert stored() == [{"state": "old"}]
    assert not (folder / "figures.csv").exists()
    assert run(0).stdout.count("as expected") == 3
    by_script = stored()
    assert len(pd.read_csv("figures.csv")) == 2
    assert_same(by_script, list(duckeval.run("eval.toml")["figures"]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('run = "binary_metrics"', 'run = "binary_metric"', 'step "figures": there is no step .* Did you mean "binary_metrics"'),
        ('by = "texture"', 'bye = "texture"', 'step "figures": .*no argument "bye"'),
        ('by = "texture"', 'by = "textur"', 'step "figures": .*no column "textur"'),
        ('by = "texture"', 'threshold = "high"', 'step "figures": .*threshold must be a number'),
        ('source = "some"', 'source = "gate"', 'step "figures": it reads "gate", which comes after it'),
        ('source = "figures"', 'source = "figurs"', 'step "gate": .*figurs'),
        ('source = "figures"', 'source = "absent.csv"', 'step "gate": There is no file'),
        ('source = "figures"', "", 'step "gate": give either a source'),
        ("${floor}", "${flor}", 'step "gate": there is no parameter "flor"'),
        ('"gate.md"', '"gate.docx"', 'step "gate": Cannot tell how to write'),
        ('"gate.md"', '"figures.csv"', 'step "gate": .* is written twice'),
        ('"gate.md"', '"absent/gate.md"', 'step "gate": Cannot write'),
        ('"figures.csv"', '"figures.xml"', 'step "figures": Only a gate'),
        ('into = "figures"', 'into = "scored"', 'step "figures": .*"scored" is the source'),
        ("FROM scored", "DROP TABLE scored; FROM scored", 'step "some": .*must be one SELECT'),
        ("positive =", "positiv =", 'no step takes the default "positiv"'),
        ("database =", "format_version = 2\ndatabase =", "reads format_version 1 only"),
        ("[defaults]", "[default]", 'no setting "default". Did you mean "defaults"'),
        ("[steps.gate]", "[steps.gate", "cannot be read as a pipeline: .*line"),
    ],
)  # fmt: skip
def test_a_mistake_is_found_before_anything_runs(folder, old, new, message):
    """The first step would raise if it ran."""
    text = CHAIN.replace("OR fold > 0", "OR error('ran ' || id)")
    assert old in text
    (folder / "eval.toml").write_text(text.replace(old, new))
    before = contents(folder)
    with pytest.raises(duckeval.InputError, match=message):
        duckeval.run("eval.toml")
    assert contents(folder) == before


def test_parameters_stay_data_and_formulas_are_at_hand(folder):
    (folder / "eval.toml").write_text("""
        parameters = { text = "", number = 1, day = 2026-01-01 }
        steps.one.sql = '''SELECT ${text} AS a, 'in ${text}' AS b, 1 -${number} AS c, ${day}::DATE::VARCHAR AS d, rmse(1, 4, weight := 2) AS "${text}"'''
    """)
    text = "'; \" --"
    run = duckeval.run("eval.toml", {"text": text, "number": "-2", "day": "2027-02-03"})
    assert run["one"].row() == {"a": text, "b": f"in {text}", "c": 3, "d": "2027-02-03", text: 3}


def test_a_step_from_the_users_folder(folder):
    guide = (ROOT / "docs" / "adding-a-step.md").read_text()
    (folder / "mine").mkdir()
    step = folder / "mine" / "relative_error.sql"
    step.write_text(guide.split("```jinja\n")[1].split("```")[0])
    (folder / "eval.toml").write_text("""
        step_folders = ["mine"]
        steps.relative_error = { query = "SELECT 4 AS y, 5 AS guess", actual = "y", predicted = "guess" }
    """)
    assert duckeval.run("eval.toml")["relative_error"]["relative_rmse"] == [0.25]
    assert "0.25" in program("duckdb", input=cli("sql", "eval.toml").stdout).stdout
    step.write_text(step.read_text().replace("takes =", "take ="))
    with pytest.raises(duckeval.InputError, match="relative_error.sql: the header lacks 'takes'"):
        duckeval.run("eval.toml")


def test_the_callers_connection_is_left_as_it_was():
    connection = duckdb.connect("warehouse.duckdb")
    with pytest.raises(duckeval.VerdictError) as caught:
        duckeval.run("eval.toml", {"floor": 1.0}, connection=connection)
    assert caught.value.result["passed"] == [False, False]
    assert connection.sql("SELECT table_name FROM duckdb_tables() ORDER BY 1").fetchall() == [("figures",), ("scored",)]


def test_tables_are_stored_together_or_not_at_all(folder):
    (folder / "eval.toml").write_text(CHAIN + 'into = "no_such_schema.checks"')
    before = contents(folder).keys()
    with pytest.raises(duckeval.InputError, match="cannot store the results"):
        duckeval.run("eval.toml")
    assert (stored(), contents(folder).keys()) == ([{"state": "old"}], before)


def test_a_new_database_is_made_only_on_success(folder):
    (folder / "eval.toml").write_text(CHAIN.replace("FROM scored", f"FROM '{FIXTURES / 'breast_cancer.csv'}'"))
    cli("run", "eval.toml", "--database=new.duckdb", "--set=floor=1", status=1)
    assert not (folder / "new.duckdb").exists()
    cli("run", "eval.toml", "--database=new.duckdb")
    assert len(shell_rows("new.duckdb", "-c", "FROM figures")) == 2


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_run_leaves_everything_as_it_was(folder, number):
    (folder / "eval.toml").write_text(
        CHAIN + '[steps.endless]\nsql = "SELECT sum(hash(range)) FROM range(1e15::BIGINT)"'
    )
    before = contents(folder)
    with subprocess.Popen(
        [PROGRAMS / "duckeval", "run", "eval.toml"], stdout=subprocess.PIPE, text=True, env=ENVIRONMENT
    ) as running:
        assert [running.stdout.readline().split()[0] for _ in range(3)] == ["some", "figures", "gate"]
        running.send_signal(number)
    assert running.returncode != 0
    assert contents(folder) == before


def test_no_earlier_pass_is_left_standing(folder):
    cli("run", "eval.toml", "-o", "run.xml")
    cli("run", "eval.toml", "--set=flor=1", "-o", "run.xml", status=2)
    cli("gate", "figures.csv", "--by=texture", "--rule=recal > 0", "-o", "gate.xml", status=2)
    assert all(ElementTree.parse(name).find(".//failure") is not None for name in ("run.xml", "gate.xml"))


def test_a_script_that_cannot_write_a_file_keeps_the_tables(folder):
    script = cli("sql", "eval.toml").stdout
    (folder / "figures.csv").mkdir()
    program("duckdb", "warehouse.duckdb", input=script, status=1)
    assert stored() == [{"state": "old"}]


@pytest.mark.parametrize(("default", "own"), [('run = "texture"', ""), ("", 'args = { run = "texture" }')])
def test_an_argument_that_is_named_like_a_key(folder, default, own):
    text = CHAIN.replace("[defaults]", f"[defaults]\n{default}") + f'[steps.average_results]\nsource = "figures"\n{own}'
    (folder / "eval.toml").write_text(text)
    assert set(duckeval.run("eval.toml")["average_results"]["runs"]) == {2}

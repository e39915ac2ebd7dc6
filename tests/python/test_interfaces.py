"""Python, the command line, an exported script and a macro in the duckdb program give the same rows and errors."""

import json
from unittest import mock

import duckdb
import pyarrow.csv
import pyarrow.parquet
import pytest
from click.testing import CliRunner

import duckeval
from cases import ROWS, cases, table
from duckeval.cli import duckeval as commands
from support import assert_same, cli, database, flags, macro, macro_call, program, python, query, shell_rows

SCORES = {"actual": "truth", "score": "p", "positive": "ill"}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("macros") / "duckeval.sql"
    path.write_text(cli("macros").stdout)
    return path


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    path = tmp_path_factory.mktemp("macros") / "installed.duckdb"
    cli("install", path)
    return path


@pytest.fixture
def warehouse(tmp_path):
    path = tmp_path / "warehouse.duckdb"
    with duckdb.connect(path) as connection:
        connection.from_arrow(table(ROWS)).create("scored")
    return path


def fitted(case):
    """A frame's kept plan adds in another order, and a fit's last digit moves its checksum."""
    return ["checksum"] if case.step.name == "fit_calibrator" else []


def command(*words):
    """What a command prints. It runs in this process, since starting Python would take most of the time."""
    with mock.patch("duckeval.cli.steps.stop_on_signal"):
        done = CliRunner().invoke(commands, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


@cases("interfaces", variants=False)
def test_every_interface_gives_the_same_rows(case, installed, tmp_path):
    name, arguments = case.step.name, case.with_all(weight="times", by=["region"])
    path = tmp_path / "it's.csv"
    pyarrow.csv.write_csv(case.table(ROWS), path)
    expected = python(name, path, **arguments)
    if not (case.step.passes_rows or case.step.reads_result):  # these hand a CSV's text on as text
        assert_same(python(name, case.table(ROWS), **arguments), expected, without=fitted(case))

    script = tmp_path / "step.sql"
    script.write_text(command("sql", name, path, *flags(arguments)))
    assert_same(json.loads(command(name.replace("_", "-"), path, *flags(arguments), "--format=json")), expected)
    assert_same(shell_rows("-f", script), expected)
    assert_same(shell_rows("-readonly", installed, "-c", macro_call(name, str(path), arguments)), expected)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("binary_metrics", {"actual": "truth"}),
        ("binary_metrics", SCORES | {"missing": "skip"}),
        ("binary_metrics", SCORES | {"threshold": "high"}),
        ("binary_metrics", SCORES | {"threshold": float("nan")}),
        ("binary_metrics", SCORES | {"by": ["region", "REGION"]}),
        ("binary_metrics", SCORES | {"positive": "sick"}),
        ("binary_metrics", SCORES | {"positive": ["ill", "well"]}),
        ("calibration_bins", SCORES | {"bins": 0}),
        ("calibration_bins", SCORES | {"bins": 2.5}),
        ("lift_table", SCORES | {"fractions": [0.5, 10]}),
        ("threshold_metrics", SCORES | {"thresholds": []}),
        ("class_metrics", {"actual": "animal", "predicted": "guess", "classes": ["cat", None]}),
    ],
)
def test_a_bad_argument_gets_the_same_message(name, arguments):
    messages = set()
    for run in (python, macro):
        with pytest.raises(duckeval.InputError, match=f"^{name}: ") as caught:
            run(name, table(ROWS), **arguments)
        messages.add(str(caught.value).partition(" Got ")[0])
    assert len(messages) == 1


@pytest.mark.parametrize(
    "name", ["result", "input_rows", "tally", "slices", "folded_rows", "my table", "select", 'a."b', "it's"]
)
def test_awkward_table_names(name):
    expected = python("binary_metrics", table(ROWS), **SCORES)
    connection = database().cursor()
    connection.register("rows", table(ROWS))
    connection.execute('CREATE TEMP TABLE "' + name.replace('"', '""') + '" AS FROM rows')
    assert_same(python("binary_metrics", name, **SCORES, connection=connection), expected)
    assert_same(connection.sql(macro_call("binary_metrics", name, SCORES)).to_arrow_table().to_pylist(), expected)


def test_a_macro_reads_a_cte_and_takes_one_by_column_bare():
    call = macro_call("binary_metrics", "result", SCORES | {"by": "region"})
    rows = query(f"WITH result AS (FROM given WHERE region = 'north') {call}", given=table(ROWS))
    assert_same(rows, python("binary_metrics", table(ROWS), **SCORES, by="region")[:1])


@pytest.mark.parametrize("outer", ["SELECT 1 {}", "SELECT count(*) {}", "{} WHERE roc_auc > 2", "{} LIMIT 1"])
def test_guards_fire_whatever_the_caller_selects(outer):
    with pytest.raises(duckeval.InputError, match="not plain which class"):
        query(outer.format(macro_call("binary_metrics", "given", {"actual": "truth", "score": "p"})), given=table(ROWS))


def test_a_misspelt_column_never_binds_to_something_else():
    with pytest.raises(duckeval.InputError, match='"user"'):
        macro("binary_metrics", table(ROWS), **SCORES, by=["user"])


@cases("settings")
def test_the_callers_settings_and_macros_change_nothing(case):
    connection = duckdb.connect()
    connection.execute("""
        SET default_order = 'DESC'; SET default_null_order = 'NULLS_FIRST'; SET integer_division = true;
        CREATE MACRO safe_ratio(a, b) AS 7; CREATE TEMP MACRO label_key(a) AS 'x'
    """)
    connection.from_arrow(case.table(ROWS)).create("scored")
    arguments = case.given(**({"by": ["region"]} if "by" in case.step.arguments else {}))
    assert_same(
        python(case.step.name, "scored", **arguments, connection=connection),
        python(case.step.name, case.table(ROWS), **arguments),
        without=fitted(case),
    )


def test_metric_catalog_gives_directions():
    rows = query(
        "SELECT metric, better FROM metric_catalog() WHERE step = 'binary_metrics' AND metric IN ('roc_auc', 'brier', 'n')"
    )
    assert {row["metric"]: row["better"] for row in rows} == {"n": None, "roc_auc": "higher", "brier": "lower"}


@pytest.mark.parametrize("target", ["roc", "roc.parquet"])
@pytest.mark.parametrize("from_stdin", [False, True])
def test_a_script_replaces_its_target_only_if_the_step_holds(warehouse, target, from_stdin):
    script = warehouse.with_name("roc.sql")
    script.write_text(cli("sql", "roc_curve", "scored", *flags(SCORES), "--into", target).stdout)

    def run(status):
        how = {"input": script.read_text()} if from_stdin else {}
        return program(
            "duckdb", warehouse, *([] if from_stdin else ["-f", script]), status=status, cwd=script.parent, **how
        )

    assert "as expected" in run(0).stdout
    before = shell_rows(warehouse, "-c", f"FROM '{target}'", cwd=script.parent)
    assert_same(before, python("roc_curve", table(ROWS), **SCORES))

    program("duckdb", warehouse, "-c", "UPDATE scored SET p = NULL WHERE rowid = 5")
    failed = run(1)
    assert "missing value" in failed.stderr
    assert "as expected" not in failed.stdout
    assert shell_rows(warehouse, "-c", f"FROM '{target}'", cwd=script.parent) == before
    assert shell_rows(warehouse, "-c", "SELECT count(*) AS n FROM duckdb_functions() WHERE NOT internal") == [{"n": 0}]


def test_a_script_will_not_replace_its_source():
    assert (
        "is the source" in cli("sql", "roc_curve", "scored", *flags(SCORES), "--into", "main.Scored", status=2).stderr
    )


def test_install_can_be_repeated_and_spares_the_users_macros(warehouse):
    cli("install", warehouse)
    cli("install", warehouse)
    call = macro_call("pool_folds", "scored", {"fold": "part", "step": "binary_metrics", "args": SCORES})
    assert_same(
        shell_rows("-readonly", warehouse, "-c", call),
        python("pool_folds", table(ROWS), fold="part", step="binary_metrics", **SCORES),
    )

    program("duckdb", warehouse, "-c", "CREATE OR REPLACE MACRO rmse(a, b) AS 7")
    assert "macros of its own called rmse" in cli("install", warehouse, status=2).stderr
    assert shell_rows(warehouse, "-c", "SELECT rmse(1, 2) AS mine") == [{"mine": 7}]


def test_shell_has_the_macros_and_changes_nothing(warehouse):
    before = warehouse.read_bytes()
    shown = cli("shell", warehouse, "-json", "-c", macro_call("binary_metrics", "scored", SCORES)).stdout
    assert_same(json.loads(shown), python("binary_metrics", table(ROWS), **SCORES))
    assert warehouse.read_bytes() == before


def test_read_predictions_takes_the_options_that_a_file_needs(tmp_path):
    path = tmp_path / "export.csv"
    path.write_bytes("Résumé\ny;p;région\n1;0,9;a,b\n0;0,2;a,b\n1;1,5e-1;a,b\n".encode("latin-1"))
    read = f"read_predictions('{path}', delim := ';', skip := 1, decimal := ',', encoding := 'latin-1')"
    [row] = query(f"WITH t AS (FROM {read}) FROM binary_metrics('t', actual := 'y', score := 'p', by := 'région')")
    assert (row["région"], row["roc_auc"], row["tp"]) == ("a,b", 0.5, 1)

"""What the tests share: running a step through each interface, and comparing rows."""

import json
import math
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

import duckeval
from duckeval import catalog, macros, scripts, templates
from duckeval.errors import from_duckdb
from duckeval.quoting import literal

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "fixtures"
PROGRAMS = Path(sys.executable).parent
ENVIRONMENT = {**os.environ, "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}", "COLUMNS": "120"}
STEPS = catalog.all_steps()


def resolved(arguments):
    """An argument may be a function of the others, as a lock is of the columns' names."""
    return {name: value(arguments) if callable(value) else value for name, value in arguments.items()}


def python(name, table, /, **arguments):
    """Through the Python function, which takes the short route that small tables get."""
    return list(getattr(duckeval, name)(table, **resolved(arguments)))


@cache
def database():
    connection = duckdb.connect()
    connection.execute(macros.library(temporary=False))
    return connection


def query(sql, **tables):
    """Rows of some SQL, with the macros loaded."""
    connection = database().cursor()
    for name, table in tables.items():
        connection.register(name, pa.table(table))
    try:
        return connection.execute(sql).to_arrow_table().to_pylist()  # a relation would bind the statement twice
    except duckdb.Error as error:
        raise from_duckdb(error, "sql") from None


def macro(name, table, /, **arguments):
    """Through the table macro, which takes the routes that large tables get."""
    tables = {f"given_{key}": value for key, value in arguments.items() if hasattr(value, "__arrow_c_stream__")}
    names = {key.removeprefix("given_"): key for key in tables}
    return query(macro_call(name, "given", arguments | names), given=table, **tables)


def macro_call(name, source, arguments):
    return (
        f"FROM {name}({literal(source)}"
        + "".join(f', "{key}" := {sql_of(value)}' for key, value in resolved(arguments).items())
        + ")"
    )


def sql_of(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(key)}: {sql_of(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(sql_of, value)) + "]"
    if isinstance(value, float):
        return f"'{value!r}'::DOUBLE"
    return "NULL" if value is None else literal(value) if isinstance(value, str) else str(value)


def rendered(step, arguments):
    return templates.render(
        step, templates.Table("given"), scripts.with_named_tables(step, step.bind(resolved(arguments)))
    )


def flags(arguments):
    for name, value in resolved(arguments).items():
        if isinstance(value, dict):
            yield from flags(value)
        else:
            yield from (
                f"--{name.replace('_', '-')}={item}" for item in (value if isinstance(value, list) else [value])
            )


def program(name, *arguments, status=0, **options):
    command = [shutil.which(name, path=ENVIRONMENT["PATH"]), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT, check=False, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def cli(*arguments, **options):
    return program("duckeval", *arguments, **options)


def shell_rows(*arguments, **options):
    """The rows of the first result that the duckdb program prints."""
    return json.JSONDecoder().raw_decode(program("duckdb", "-json", *arguments, **options).stdout.lstrip())[0]


def reference(name):
    folder = os.environ.get("DUCKEVAL_REFERENCE_DATA")
    if not folder:
        pytest.skip("DUCKEVAL_REFERENCE_DATA is not set")
    return Path(folder, name, f"{name}.csv")


def close(expected, tolerance=1e-9):
    """Numbers equal to a tolerance, with an oracle's NaN standing for NULL."""
    if isinstance(expected, dict):
        return {key: close(value, tolerance) for key, value in expected.items()}
    if hasattr(expected, "__iter__") and not isinstance(expected, str):
        return [close(value, tolerance) for value in expected]
    if not isinstance(expected, float | int):
        return expected
    return None if math.isnan(expected) else pytest.approx(expected, rel=tolerance, abs=tolerance)


def assert_has(row, **expected):
    assert {name: row[name] for name in expected} == close(expected)


def assert_same(rows, others, without=()):
    assert len(rows) == len(others)
    for row, other in zip(rows, others, strict=True):
        assert list(row) == list(other)
        assert_has(row, **{name: value for name, value in other.items() if name not in without})


def column(rows, name):
    return [row[name] for row in rows]


class Clock:
    """Time passes only when one of its calls is run."""

    def __init__(self):
        self.now = 0.0

    def __call__(self):
        return self.now

    def taking(self, *seconds):
        left = iter(seconds)

        def call():
            self.now += next(left)

        return call


def rows_of(result):
    return [tuple(row.values()) for row in result]

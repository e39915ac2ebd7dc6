"""Time every step: python python/benchmarks/catalogue.py [--rows N] [--repeats N] [--table TABLE] [STEP ...]

It prints a table in Markdown. `sizes` puts each step beside a bare scan of its columns, `routes` takes it through each interface
and from each kind of source, and `shapes` gives it rows of other shapes. The default, `digest`, condenses all three.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl

import duckeval
from contests import best_times, with_macros
from duckeval import catalog
from duckeval.quoting import identifier, literal
from workloads import SHAPES, WORK, Tables, flags

PROGRAMS = Path(sys.executable).parent


def seconds(work: Callable[[], object], repeats: int) -> float:
    return best_times([work], repeats)[0]


def called(step: str, tables: Tables) -> Callable[[], object]:
    source, arguments = tables.call(step)
    return partial(getattr(duckeval, step), source, **arguments)


def sizes(step: str, tables: Tables, repeats: int) -> Iterator[str]:
    source, arguments = tables.call(step)
    found = catalog.find(step)
    values = found.bind(arguments)
    columns = "*" if found.reads_every_column(values) else ", ".join(map(identifier, found.columns_read(values)))
    scan = f"SELECT max(hash(COLUMNS(*))) FROM (SELECT {columns} FROM {literal(source)})"
    yield f"{1000 * seconds(called(step, Tables(tables.folder, 1000)), 3 * repeats):.0f}"
    ours, bare = seconds(called(step, tables), repeats), seconds(lambda: duckdb.sql(scan).fetchall(), repeats)
    yield from (f"{ours:.2f}", f"{ours / bare:.0f}×")


@cache
def copies(source: str) -> dict[str, dict]:
    """The same rows as each other kind of source."""
    text, connection = Path(source).with_suffix(".csv"), duckdb.connect()
    connection.execute(f"CREATE TABLE given AS FROM {literal(source)}; COPY given TO {literal(str(text))}")
    return {
        "CSV": {"source": text},
        "table": {"source": "given", "connection": connection},
        "pandas": {"source": pd.read_parquet(source)},
        "Polars": {"source": pl.read_parquet(source)},
    }


def routes(step: str, tables: Tables, repeats: int) -> Iterator[str]:
    """A program's time includes starting it, and writing the result."""
    source, arguments = tables.call(step)
    script, target = tables.folder / "step.sql", tables.folder / "result.parquet"
    run = partial(subprocess.run, capture_output=True, check=True)
    script.write_bytes(run([PROGRAMS / "duckeval", "sql", step, source, *flags(arguments), f"--into={target}"]).stdout)
    given = "".join(
        f", {identifier(name)} := " + json.dumps(value).replace('"', "'") for name, value in arguments.items()
    )
    connection = with_macros()
    others = [
        lambda: connection.sql(f"FROM {step}({literal(source)}{given})").to_arrow_table(),
        partial(run, [PROGRAMS / "duckdb", "-f", script]),
        partial(run, [PROGRAMS / "duckeval", step, source, *flags(arguments), f"--output={target}"]),
        *(partial(getattr(duckeval, step), **other, **arguments) for other in copies(source).values()),
    ]
    for work in (called(step, tables), *others):
        yield f"{seconds(work, repeats):.2f}"


def shapes(step: str, tables: Tables, repeats: int) -> Iterator[str]:
    """Blank where the shape changes nothing that the step reads."""
    for shape, (_, more) in SHAPES.items():
        if shape != "plain" and (
            "source" in WORK[step] or not {*list(more)[:1]} <= catalog.find(step).arguments.keys()
        ):
            yield ""
            continue
        try:
            yield f"{seconds(called(step, Tables(tables.folder, tables.rows, shape)), repeats):.2f}"
        except duckeval.InputError as error:
            print(f"{shape}: {error}", file=sys.stderr)
            yield "refused"


def digest(step: str, tables: Tables, repeats: int) -> Iterator[str]:
    """A route is the time that it adds. The worst shape is named if it takes half as long again as the plain one."""
    yield from sizes(step, tables, repeats)
    python, *others = map(float, routes(step, tables, repeats))
    yield from (f"{one - python:+.2f}" for one in (*others[:4], max(others[4:])))
    shaped = dict(zip(SHAPES, shapes(step, tables, repeats), strict=True))
    sliced, plain = shaped.pop("100,000 slices"), float(shaped.pop("plain"))
    worst, shape = max(((float(text), name) for name, text in shaped.items() if text[:1].isdigit()), default=(0, ""))
    yield f"{worst:.2f}" + f", {shape}" * (worst > 1.5 * plain) if shape else ""
    yield sliced


TABLES = {
    digest: [
        "1,000 rows, ms", "s", "times a scan", "macro", "script", "command", "CSV", "in memory", "worst shape", "100,000 slices",
    ],
    sizes: ["1,000 rows, ms", "large, s", "times a scan"],
    routes: ["Python", "macro", "script", "command", "CSV", "table", "pandas", "Polars"],
    shapes: list(SHAPES),
}  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", default=list(WORK))
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--table", choices=[table.__name__ for table in TABLES], default="digest")
    parser.add_argument("--folder", type=Path, help="where to keep the files, for another run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        tables = Tables(options.folder or Path(name), options.rows)
        [(table, headings)] = [entry for entry in TABLES.items() if entry[0].__name__ == options.table]
        print(f"| step | {' | '.join(headings)} |\n|---|" + "--:|" * len(headings))
        for step in options.steps:
            print(f"| `{step}` | {' | '.join(table(step, tables, options.repeats))} |", flush=True)


if __name__ == "__main__":
    main()

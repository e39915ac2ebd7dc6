"""A contest: our call and its rivals, whose answers are compared before they are timed."""

import json
import subprocess
import time
from collections.abc import Callable
from functools import cache

import duckdb
import numpy as np

import duckeval
from duckeval import macros

Contest = tuple[str, Callable[[], dict], dict[str, Callable[[], dict]]]


def from_python(step: str, source: object, arguments: dict) -> dict:
    table = getattr(duckeval, step)(source, **arguments).to_arrow()
    return {name: table[name] for name in table.column_names}


def from_sql(connection: duckdb.DuckDBPyConnection, sql: str) -> dict:
    cursor = connection.execute(sql)
    names = [column[0] for column in cursor.description]
    return dict(zip(names, zip(*cursor.fetchall(), strict=True), strict=True))


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout


def from_program(*command: object) -> dict:
    rows = json.JSONDecoder().raw_decode(output_of(*command).lstrip())[0]
    return {name: [row[name] for row in rows] for name in rows[0]}


@cache
def with_macros() -> duckdb.DuckDBPyConnection:
    return duckdb.connect().execute(macros.library())


def best_times(contestants: list[Callable[[], object]], repeats: int) -> list[float]:
    times = np.zeros((repeats, len(contestants)))
    for turn, place in np.ndindex(times.shape):
        start = time.perf_counter()
        contestants[place]()
        times[turn, place] = time.perf_counter() - start
    return list(times.min(axis=0))


def hold(contest: Contest, repeats: int) -> None:
    name, ours, others = contest
    answer = ours()
    for other, peer in others.items():
        for figure, values in peer().items():
            found, expected = (np.array(one, dtype=float) for one in (answer[figure], values))
            given = ~np.isnan(expected)  # rapidstats gives no counts at a threshold that no score reaches
            assert given.any() or np.isnan(found).all()
            tolerance = 0.35 if figure == "width" else 1e-6  # two bootstraps differ by chance
            np.testing.assert_allclose(
                found[given], expected[given], tolerance, 1e-9, err_msg=f"{name}: {figure} by {other}"
            )
    if not repeats:
        print(f"| {name} | agrees |")
        return
    our_time, *times = best_times([ours, *others.values()], repeats)
    for place, (other, seconds) in enumerate(zip(others, times, strict=True)):
        first = "| |" if place else f"{name} | {our_time:.2f} |"
        print(f"| {first} {other} | {seconds:.2f} | {seconds / our_time:.1f}× |", flush=True)

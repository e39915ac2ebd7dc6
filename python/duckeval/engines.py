"""The DuckDB databases that calls run in, and how threads and processes share them."""

import os
import threading
from contextlib import AbstractContextManager
from functools import cache, lru_cache
from pathlib import Path
from weakref import WeakValueDictionary

import duckdb

from . import scratch
from .errors import InputError

Connection = duckdb.DuckDBPyConnection
_TURNS: WeakValueDictionary[int, AbstractContextManager[object]] = WeakValueDictionary()
_OPENING = threading.Lock()


@lru_cache(maxsize=128)
def parsed(sql: str) -> duckdb.Statement:
    """Parsing a step takes a fifth of its time on a small table, and a loop runs the same text again."""
    statements = shared_cursor().extract_statements(sql)
    if len(statements) != 1:
        raise InputError("A filter or a query must not hold more than one statement.")
    return statements[0]


def turn_at(connection: Connection) -> AbstractContextManager[object]:
    """A connection does one thing at a time, so threads that share it wait for each other."""
    with _OPENING:
        return _TURNS.setdefault(id(connection), threading.RLock())


@cache
def spill_folder_of(_database: str) -> Path:
    """Calls that have one file open must agree on its settings. DuckDB removes the folder when the last of them closes."""
    return scratch.new_path()


def engine(
    spill_folder: Path, database: str | os.PathLike[str] | None = None, writable: bool = False, **settings: str
) -> Connection:
    """A database of our own, or a user's file, by default read-only. DuckDB makes the folder when it first needs it."""
    with _OPENING:  # DuckDB would hand a second thread a database that the first is still setting up
        connection = duckdb.connect(
            os.fspath(database or ":memory:"),
            bool(database) and not writable,
            {"temp_directory": str(spill_folder), **settings},
        )
    # A name in a user's query must not find one of the runner's Python variables.
    return connection.execute("SET GLOBAL python_enable_replacements = false")


def shared_cursor() -> Connection:
    """Opening a database takes longer than a small step, so calls share one, each with a cursor of its own."""
    return _shared_engine(os.getpid()).cursor()


@cache
def _shared_engine(_process: int) -> Connection:
    # Address space set aside for DuckDB's blocks, and touched only as needed. Large sorts run a sixth faster in it.
    return engine(scratch.new_path(), block_allocator_memory="1GB")

"""A DuckDB connection for the length of one call, and what the call puts in it."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import duckdb

from . import plans, scratch
from .data import ARROW_TYPES, Data, PlainRows, spooled
from .engines import Connection, engine, parsed, shared_cursor, spill_folder_of, turn_at
from .errors import Error, InputError, from_duckdb
from .formulas import Formula
from .quoting import identifier, literal
from .templates import Table

BATCH_ROWS = 250_000


@dataclass(frozen=True)
class Reading:
    """What a text file or a workbook cannot always tell by itself."""

    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    date_format: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be a point or a comma. Got {self.decimal!r}.")


class Session:
    """Runs SQL, turns DuckDB's errors into ours, and removes its tables and settings on exit."""

    def __init__(
        self,
        task: str,
        connection: Connection | str | os.PathLike[str] | None = None,
        memory_limit: str | None = None,
        threads: int | None = None,
        writable: bool = False,
        reading: Reading | None = None,
    ) -> None:
        self.task = task
        self.reading = reading or Reading()
        self._originals: dict[str, str] = {}
        self.has_database = connection is not None
        self._is_callers = isinstance(connection, Connection)
        self._is_limited = bool(memory_limit)
        self._names = 0
        self._registered: dict[str, Any] = {}
        limits = {name: value for name, value in (("memory_limit", memory_limit), ("threads", threads)) if value}
        self._is_shared = connection is None and not limits
        with ExitStack() as cleanup, self._translating("cannot set up DuckDB"):
            self._cleanup = cleanup
            if isinstance(connection, Connection):
                self.connection = connection
                cleanup.enter_context(turn_at(connection))
            elif self._is_shared:
                self.connection = cleanup.enter_context(shared_cursor())
            else:
                is_file = connection not in (None, ":memory:")
                spill_folder = (
                    spill_folder_of(os.path.realpath(str(connection)))
                    if is_file
                    else cleanup.enter_context(scratch.path())
                )
                self.connection = cleanup.enter_context(engine(spill_folder, connection, writable))
            for name, value in limits.items():
                self._set(name, value)
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def progress(self, title: str, is_wanted: bool) -> AbstractContextManager[None]:
        if not is_wanted:
            return nullcontext()
        from .progress import progress_bar

        self._set("enable_progress_bar_print", False)
        self._set("enable_progress_bar", True)
        return progress_bar(title, self.connection.query_progress)

    def fetch(self, sql: str, is_small: bool) -> Data:
        """A small result comes as plain rows, which needs no Arrow and binds the statement only once."""
        with self._translating(""):
            return self._fetch(self.connection, sql, is_small)

    def fetch_by_kept_plan(self, sql: str, source: Table, is_small: bool) -> Data:
        """The same for SQL that reads nothing but the source, which may be a frame small enough for `plans`."""
        frame = self._registered.get(source.sql)
        if not (self._is_shared and plans.suits(sql, frame)):
            return self.fetch(sql, is_small)
        with self._translating(""):
            return self._fetch(plans.cursor_for(sql, source.sql, frame), plans.RUN, is_small=True)

    def _fetch(self, connection: Connection, sql: str, is_small: bool) -> Data:
        if is_small:
            cursor = connection.execute(parsed(sql))
            types = {column[0]: str(column[1]) for column in cursor.description}
            if ARROW_TYPES.keys() >= set(types.values()):
                return PlainRows(types, cursor.fetchall())
            cursor.abort()
        relation = connection.sql(parsed(sql))
        table: Data = spooled(relation.to_arrow_reader(BATCH_ROWS)) if self._is_limited else relation.to_arrow_table()
        return table

    def rows(self, sql: str, doing: str = "") -> list[dict[str, Any]]:
        with self._translating(doing):
            cursor = self.connection.execute(parsed(sql))
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def script(self, sql: str) -> Any:
        """Run several statements, and give the first value of the last."""
        with self._translating(""):
            return self.connection.execute(sql).fetchall()[0][0]

    def value(self, sql: str, doing: str = "") -> Any:
        return next(iter(self.rows(sql, doing)[0].values()))

    def columns(self, table: Table, doing: str = "") -> dict[str, str]:
        """The type of each column, by name."""
        with self._translating(doing):
            relation = self.connection.sql(f"FROM {table}")
            return dict(zip(relation.columns, map(str, relation.types), strict=True))

    def register(self, data: Any) -> Table:
        name = self._new_name()
        with self._translating("cannot read the source"):
            self.connection.register(name, data)
        self._on_exit(lambda: self.connection.unregister(name))
        self._registered[name] = data
        return Table(name)

    def load(self, table: Table, columns: str = "*") -> Table:
        """A copy that can be scanned many times. It spills to disk if memory is short."""
        name = self._new_name()
        self.keep(name, f"SELECT {columns} FROM {table} AS src")
        return Table(name, is_small=table.is_small)

    def stand_in(self, original: str, suffix: str) -> Path:
        """A temporary file for a copy of an input. Messages still name the original."""
        folder = self._cleanup.enter_context(scratch.path())
        folder.mkdir(mode=0o700)
        self._originals[str(folder / f"copy{suffix}")] = self._originals.get(original, original)
        return folder / f"copy{suffix}"

    def renaming(self, error: Error) -> Error:
        for copy, original in self._originals.items():
            error.args = (str(error).replace(copy, original),)
        return error

    def keep(self, name: str, query: str) -> None:
        """A temporary table that lasts as long as the session."""
        self.rows(f"CREATE TEMP TABLE {identifier(name)} AS {query}")
        self._on_exit(lambda: self.connection.execute(f"DROP TABLE IF EXISTS temp.{identifier(name)}"))

    def create_macros(self, formulas: Sequence[Formula]) -> None:
        """Make formulas available to a user's SQL, but for those whose names the user has taken."""
        listed = "SELECT list(function_name) FROM duckdb_functions() WHERE NOT internal"
        taken = (self.value(listed) if formulas else None) or []
        for formula in formulas:
            if formula.name not in taken:
                self.rows(formula.definition(temporary=True))
                self._on_exit(partial(self.connection.execute, f"DROP MACRO temp.{formula.name}"))

    def transaction(self, statements: Sequence[str]) -> None:
        """Run all of the statements or none."""
        if not statements:
            return
        with self._translating("cannot store the results"):
            self.connection.begin()
            try:
                for statement in statements:
                    self.connection.execute(statement)
            except BaseException:
                self.connection.rollback()
                raise
            self.connection.commit()

    def _new_name(self) -> str:
        self._names += 1
        return f"duckeval_source_{self._names}"

    def _set(self, name: str, value: Any) -> None:
        current = f"SELECT current_setting('{name}')"
        before = self.value(current)

        def restore() -> None:
            # A setting reads back rounded, so one that was at its default goes back to the default itself.
            self.connection.execute(f"RESET {name}")
            if self.value(current) != before:
                self.connection.execute(f"SET {name} = {literal(str(before))}")

        self.connection.execute(f"SET {name} = {literal(str(value))}")
        if self._is_callers:
            self._on_exit(restore)

    def _on_exit(self, undo: Callable[[], object]) -> None:
        def attempt() -> None:
            # In a caller's failed transaction nothing can be undone, and their rollback will do it.
            with suppress(duckdb.Error):
                undo()

        self._cleanup.callback(attempt)

    @contextmanager
    def _translating(self, doing: str) -> Iterator[None]:
        try:
            yield
        except (duckdb.Error, OSError) as error:  # a stream gives DuckDB's errors as OSError
            raise self.renaming(from_duckdb(error, f"{self.task}: {doing}" if doing else self.task)) from None
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # how DuckDB passes on Ctrl-C
                raise KeyboardInterrupt from None
            raise

"""Running one step: check its arguments, open its source, render its SQL, fetch its result."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from . import masks, spark
from .catalog import Step, find
from .engines import Connection
from .errors import Error, InputError, VerdictError
from .result import Result
from .session import Reading, Session
from .sources import open_source, query_source
from .templates import Table, render


@dataclass(frozen=True, kw_only=True)
class Options(Reading):
    """Where a source's rows come from and what DuckDB may use. Every step takes these."""

    connection: Connection | str | os.PathLike[str] | None = None
    where: str | None = None
    query: str | None = None
    memory_limit: str | None = None
    threads: int | None = None
    progress: bool = False


OPTION_HELP = {
    "connection": "The database that holds the source: a DuckDB connection, or a file to open read-only.",
    "where": "A SQL condition. Only the rows that meet it are evaluated.",
    "query": "A SELECT to evaluate, in place of a source.",
    "memory_limit": "How much memory DuckDB may use, such as 1GB. Beyond it, work spills to disk.",
    "threads": "How many threads DuckDB may use.",
    "progress": "Whether to show a progress bar on long work.",
    "encoding": "The encoding of a text file, such as cp1252. Default: UTF-8.",
    "decimal": "A text file's decimal mark, a point or a comma. Default: what its numbers show.",
    "date_format": "How a text file writes its times, such as %d/%m/%Y. Default: what its dates show.",
    "sheet": "The sheet of a workbook. Default: the one that has the columns.",
}


@contextmanager
def opened(
    task: str, source: Any, wanted: Sequence[str], options: Options, *, whole: bool = False, format: str | None = None
) -> Iterator[tuple[Session, Table]]:
    """A session, and the source as a table in it."""
    if options.query and source is not None:
        raise InputError(f"{task}: give a source or a query, not both.")
    with (
        Session(task, options.connection, options.memory_limit, options.threads, reading=options) as session,
        session.progress(task, options.progress),
    ):
        if options.query:
            source = query_source(session, options.query)
        yield session, open_source(session, source, wanted, whole=whole, where=options.where, format=format)


def run_step(step: Step, source: Any, arguments: Mapping[str, Any], options: Options) -> Result:
    query, arguments = step.split_query(source, options.query, arguments)
    options = replace(options, query=query)
    if source is None and query is None:
        source, arguments = masks.source_for(step, arguments, options.progress)
    if results := _several_results(source):
        arguments, source = with_keys(step, arguments, next(iter(results.values())).keys), _stacked(step, results)
    values = step.bind(with_keys(step, arguments, source.keys) if isinstance(source, Result) else arguments)
    if spark.is_frame(source):
        return _on_spark(step, source, values, options)
    whole = step.reads_every_column(values)
    wanted, format = step.columns_read(values), step.source_format(values)
    with opened(step.name, source, wanted, options, whole=whole, format=format) as (session, table):
        values = open_tables(session, step, values)
        # A step that finishes a tally has one plan for any rows. Others' plans rest on the size of what they join.
        keeps_plan = bool(step.tally) and not any(isinstance(value, Table) for value in values.values())
        return execute(session, step, table, values, keeps_plan)


def _on_spark(step: Step, frame: Any, values: Mapping[str, Any], options: Options) -> Result:
    with Session(step.name, options.connection, options.memory_limit, options.threads) as session:
        if step.gathers:
            return spark.tally(session, step, frame, values, options.where)
        maker, made = spark.tally_for(step, values)
        table = session.register(spark.tally(session, maker, frame, made, options.where).to_arrow())
        finisher, finishing = spark.finishing_of(step, values)
        return execute(session, finisher, table, open_tables(session, finisher, finishing))


def _several_results(source: Any) -> Mapping[Any, Result]:
    results = dict(enumerate(source, start=1)) if isinstance(source, list | tuple) else source
    return results if isinstance(results, Mapping) and all(isinstance(one, Result) for one in results.values()) else {}


def _stacked(step: Step, results: Mapping[Any, Result]) -> Any:
    """A list or a dict of results as one table, with their numbers or their names in the column `run`."""
    import pyarrow as pa

    if not step.finishes and len({tuple(result.columns) for result in results.values()}) > 1:
        raise InputError(
            f"{step.name}: these results have different columns. Give one, such as [{next(iter(results))!r}]."
        )
    tables = [result.to_arrow().append_column("run", pa.repeat(name, len(result))) for name, result in results.items()]
    try:
        return pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(f"{step.name}: these results do not make one table. {error}.") from None


def with_keys(step: Step, arguments: Mapping[str, Any], keys: Sequence[str]) -> Mapping[str, Any]:
    """For a step over a result, `by` defaults to the columns that say which of its rows is which."""
    if not step.reads_result or arguments.get("by") is not None:
        return arguments
    roles = (arguments.get(name) or one.default for name, one in step.arguments.items() if one.kind == "column")
    named = {"metric", *(str(role).lower() for role in roles if role)}
    return {**arguments, "by": [name for name in keys if name.lower() not in named]}


def open_tables(session: Session, step: Step, values: Mapping[str, Any]) -> dict[str, Any]:
    """The values, with the tables among them (a lock, costs) opened as the source is."""

    def open_table(table: Any, wanted: list[str], format: str | None) -> Table:
        return open_source(session, table, wanted, whole=step.reads_result or not wanted, format=format)

    return step.with_tables(values, open_table)


def execute(session: Session, step: Step, table: Table, values: Mapping[str, Any], keeps_plan: bool = False) -> Result:
    with explaining(session, step, table, values):
        sql = render(step, table, values, inline=True)
        is_small = table.is_small or (step.is_summary and not values.get("by"))
        data = session.fetch_by_kept_plan(sql, table, is_small) if keeps_plan else session.fetch(sql, is_small)
    return Result(step, table, values, data)


@contextmanager
def explaining(session: Session, step: Step, table: Table, values: Mapping[str, Any]) -> Iterator[None]:
    """Give a failed verdict the result that shows why, if the step has one."""
    try:
        yield
    except VerdictError as error:
        if step.explained_by:
            with suppress(Error):  # as in a caller's transaction, which the failure has ended
                error.result = execute(session, find(step.explained_by), table, values)
        raise

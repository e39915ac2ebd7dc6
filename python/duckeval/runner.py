"""Running one step: check its arguments, open its source, render its SQL, fetch its result."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from .catalog import Step
from .errors import InputError
from .result import Result
from .session import Connection, Session
from .sources import open_source, query_source
from .templates import Table, render


@dataclass(frozen=True)
class Options:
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
}


@contextmanager
def opened(
    task: str, source: Any, wanted: Sequence[str], options: Options, *, whole: bool = False
) -> Iterator[tuple[Session, Table]]:
    """A session, and the source as a table in it."""
    if options.query and source is not None:
        raise InputError(f"{task}: give a source or a query, not both.")
    with Session(task, options.connection, options.memory_limit, options.threads) as session:
        if options.progress:
            session.show_progress()
        if options.query:
            source = query_source(session, options.query)
        elif isinstance(source, Result):
            source = source.to_arrow()
        yield session, open_source(session, source, wanted, whole=whole, where=options.where)


def run_step(step: Step, source: Any, arguments: Mapping[str, Any], options: Options) -> Result:
    if isinstance(source, Result) and step.passes_rows and "by" in step.arguments and arguments.get("by") is None:
        arguments = {**arguments, "by": source.keys}
    values = step.bind(arguments)
    with opened(step.name, source, step.columns_read(values), options, whole=step.passes_rows) as (session, table):
        return execute(session, step, table, values)


def execute(session: Session, step: Step, table: Table, values: Mapping[str, Any]) -> Result:
    data = session.fetch(render(step, table, values, inline=True), is_small=table.is_small)
    return Result(step, table, values, data)

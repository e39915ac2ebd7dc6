"""Running a pipeline. Each step's result is a temporary table, and nothing is stored until all have held."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .. import files, formulas, output
from ..errors import Error, InputError, VerdictError, naming, suggestion
from ..quoting import literal
from ..result import Result
from ..runner import Options, explaining
from ..session import Session
from ..sources import open_source, query_source
from ..templates import Table, render
from .document import USERS_SQL, Pipeline, Stage
from .record import MOST_KEPT, Outcome, Run


def execute(
    pipeline: Pipeline, record: Run, options: Options, announce: Callable[[Outcome], None] = lambda _: None
) -> None:
    database = options.connection or pipeline.database
    stores = [stage for stage in pipeline.stages.values() if stage.into]
    if stores and database is None:
        raise InputError(f'step "{stores[0].name}": into needs a database. Name one in the file, or with --database.')
    # A database that does not exist yet is made only when there is something to put in it.
    new_file = Path(database) if stores and isinstance(database, str | Path) and not Path(database).exists() else None
    limits = options.memory_limit, options.threads
    with Session(
        "run", ":memory:" if new_file else database, *limits, writable=bool(stores), reading=options
    ) as session:
        session.create_macros(formulas.needed_by(" ".join(stage.query or "" for stage in pipeline.stages.values())))
        _rehearse(session, pipeline)
        made: dict[str, Table] = {}
        for stage in pipeline.stages.values():
            with _recording(stage, record, announce) as outcome, session.progress(stage.name, options.progress):
                outcome.update(_run(session, stage, made))
        _store(session, pipeline, record, new_file)


def _rehearse(session: Session, pipeline: Pipeline) -> None:
    """Make every table with no rows, which finds a missing file or a misspelt column at any depth."""
    made: dict[str, Table] = {}
    for stage in pipeline.stages.values():
        with naming(f'step "{stage.name}"'):
            table, values = _opened(session, stage, made)
            session.keep(stage.name, f"FROM ({_statement(stage, table, values)}) LIMIT 0")
        made[stage.name] = Table(stage.table, is_small=True)
    for stage in pipeline.stages.values():
        session.rows(f"DROP TABLE {stage.table}")


def _run(session: Session, stage: Stage, made: dict[str, Table]) -> dict[str, Any]:
    table, values = _opened(session, stage, made)
    with explaining(session, stage.step, table, values):
        session.keep(stage.name, _statement(stage, table, values))
    rows = session.value(f"SELECT count(*) FROM {stage.table}")
    made[stage.name] = Table(stage.table, is_small=rows < files.SMALL_ROWS)
    if stage.step.passes_rows and rows > MOST_KEPT and not stage.outputs:
        return {"rows": rows}
    data = session.fetch(f"FROM {stage.table}", made[stage.name].is_small)
    return {"rows": rows, "result": Result(stage.step, table, values, data)}


def _opened(session: Session, stage: Stage, made: dict[str, Table]) -> tuple[Table, dict[str, Any]]:
    session.task = stage.step.name

    def opened(name: Any, wanted: list[str], format: str | None, where: str | None = None) -> Table:
        if not isinstance(name, str | Table):
            raise InputError(f"{session.task}: {name!r} is not the name of a step, a file or a table.")
        if isinstance(name, str) and name not in made and not files.is_file(name, format) and not session.has_database:
            hint = suggestion(name, made, "earlier steps") if made else "If it is a table, name its database."
            raise InputError(f'"{name}" is not an earlier step or a data file. {hint}')
        table = made.get(name, name) if isinstance(name, str) else name
        return open_source(session, table, wanted, where=where, format=format)

    source = query_source(session, stage.query) if stage.query is not None else stage.source
    table = opened(source, stage.step.columns_read(stage.values), stage.format, stage.where)
    return table, stage.step.with_tables(stage.values, opened)


def _statement(stage: Stage, table: Table, values: dict[str, Any]) -> str:
    return f"FROM {table}" if stage.step is USERS_SQL else render(stage.step, table, values, inline=True)


@contextmanager
def _recording(stage: Stage, record: Run, announce: Callable[[Outcome], None]) -> Iterator[dict[str, Any]]:
    """Note how a step ends. A gate's reports matter most when it fails, so those are written then too."""
    start, fields = time.perf_counter(), dict[str, Any]()
    try:
        with naming(f'step "{stage.name}"'):
            yield fields
    except Error as error:
        fields.update(error=str(error), result=error.result if isinstance(error, VerdictError) else None)
        if fields["result"] is not None:
            output.save_all(dict.fromkeys(stage.outputs, fields["result"]))
        elif stage.step.gives_checks:
            output.save_refusal(stage.outputs, error)
        raise
    finally:
        if fields:
            record.outcomes[stage.name] = Outcome(stage.name, time.perf_counter() - start, **fields)
            announce(record.outcomes[stage.name])


def _store(session: Session, pipeline: Pipeline, record: Run, new_file: Path | None) -> None:
    """Files are drafted, then the tables are replaced in one transaction, and only then do the drafts take their places."""
    session.task, stages = "run", pipeline.stages.values()
    with output.drafting({path: record[stage.name] for stage in stages for path in stage.outputs}):
        if new_file:
            session.script(f"ATTACH {literal(str(new_file))} AS duckeval_target; USE duckeval_target; SELECT 1")
        session.transaction([
            f"CREATE OR REPLACE TABLE {files.table_name(stage.into)} AS FROM {stage.table}" for stage in stages if stage.into
        ])  # fmt: skip

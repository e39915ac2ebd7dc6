"""A pipeline as one script that DuckDB alone can run."""

import re

from .. import files, formulas
from ..errors import naming
from ..quoting import literal
from ..scripts import COPY_FORMATS, comment
from ..session import Session
from ..sources import query_source
from ..templates import Table, render
from .document import USERS_SQL, Pipeline, Stage

PASSED = "temp.duckeval_passed"


def script(pipeline: Pipeline) -> str:
    stages = list(pipeline.stages.values())
    made: dict[str, Table] = {}
    statements = []
    for stage in stages:
        with naming(f'step "{stage.name}"'):
            statements.append(_stage(stage, made))
        made[stage.name] = Table(stage.table)
    macros = [formula.definition(temporary=True) for formula in formulas.needed_by("\n".join(statements))]
    drops = "\n".join(f"DROP TABLE IF EXISTS {table};" for table in [*made.values(), PASSED])
    heading = f"{pipeline.path.name}: {', '.join(made)}. Nothing is stored unless every step holds."
    heading += f" Run it on {pipeline.database}." if pipeline.database else ""
    shown = [f"FROM {stage.table};" for stage in stages if stage.show or stage.step.gives_checks or stage is stages[-1]]
    return "\n\n".join([comment(heading), *macros, drops, *statements, *shown, _stores(stages), drops]) + "\n"


def _stage(stage: Stage, made: dict[str, Table]) -> str:
    def named(name: str, format: str | None) -> Table:
        return made.get(name) or files.named(name, format)

    with Session(stage.step.name) as session:
        table = (
            query_source(session, stage.query) if stage.query is not None else named(str(stage.source), stage.format)
        )
    if stage.where:
        table = files.filtered(table, stage.where)
    values = stage.step.with_tables(stage.values, lambda name, _, format: named(name, format))
    query = f"FROM {table}" if stage.step is USERS_SQL else render(stage.step, table, values)
    return (
        f"{comment(f'{stage.name}: {stage.step.summary}')}\n"
        f'CREATE TEMP TABLE "{stage.name}" AS\n{query};\n\n'
        f"SELECT '{stage.name}' AS step, 'as expected' AS verdict, count(*) AS result_rows FROM {stage.table};"
    )


def _stores(stages: list[Stage]) -> str:
    def rows(stage: Stage) -> str:
        return f"FROM {stage.table} WHERE (FROM {PASSED})"

    every_table = " UNION ALL ".join(f"SELECT 1 FROM {stage.table}" for stage in stages)
    lines = [
        "-- If a step failed, its table does not exist, so neither does this one, and nothing below can be stored.",
        f"CREATE TEMP TABLE {PASSED.removeprefix('temp.')} AS SELECT count(*) >= 0 AS passed FROM ({every_table});",
    ]
    lines.append(
        "BEGIN;"
    )  # files come before the commit, so that one that cannot be written keeps the tables as they were
    lines += [f"CREATE OR REPLACE TABLE {files.table_name(one.into)} AS {rows(one)};" for one in stages if one.into]
    for stage in stages:
        lines += [
            f"COPY ({rows(stage)}) TO {literal(path)};"
            if re.search(COPY_FORMATS, path)
            else comment(f"{path} is written only by duckeval run.")
            for path in stage.outputs
        ]
    return "\n".join([*lines, "COMMIT;"])

"""Finishing in SQL what Python has collected."""

from collections.abc import Mapping, Sequence
from typing import Any

from .. import catalog
from ..result import Result
from ..runner import Options, execute, opened


def finish(name: str, rows: Sequence[Mapping[str, Any]]) -> Result:
    """The result of one of this package's own steps, on rows of which there is at least one."""
    step = catalog.load(catalog.STEP_FOLDER / "_training" / f"{name}.sql")
    columns = {column: [row[column] for row in rows] for column in rows[0]}
    with opened(name, columns, (), Options(), whole=True) as (session, table):
        return execute(session, step, table, step.bind({}))

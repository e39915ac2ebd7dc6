"""Chains of steps, from a TOML file."""

import os
from collections.abc import Mapping
from typing import Any

from ..engines import Connection
from ..runner import Options
from .document import read
from .record import Run
from .running import execute

__all__ = ["Run", "run"]


def run(
    path: str | os.PathLike[str],
    parameters: Mapping[str, Any] | None = None,
    *,
    connection: Connection | str | os.PathLike[str] | None = None,
    memory_limit: str | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> Run:
    """Check a pipeline file, run its steps in order, and store their outputs if every one holds.

    `parameters` replace the file's own values, and `connection` its database. The run holds each step's result by
    name. A failure raises an error that names its step, and stores nothing but a failed gate's reports.
    """
    pipeline = read(path, parameters or {})
    record = Run(pipeline)
    execute(
        pipeline, record, Options(connection=connection, memory_limit=memory_limit, threads=threads, progress=progress)
    )
    return record

"""Plans kept between calls. On a small frame, planning a step takes three times as long as running it.

DuckDB plans a prepared statement anew if it reads a table, so the columns go in as a parameter: a struct of lists.
"""

import os
import sys
import threading
from functools import lru_cache
from typing import Any

from .engines import Connection, parsed, shared_cursor
from .quoting import identifier

MOST_VALUES = 20_000  # beyond this, packing them takes longer than planning
PACK = "SET VARIABLE lists = (SELECT struct_pack(*COLUMNS(*)) FROM (SELECT list(COLUMNS(*)) FROM frame))"
RUN = "EXECUTE step(getvariable('lists'))"


def suits(sql: str, frame: Any) -> bool:
    pa = sys.modules.get("pyarrow")
    is_small = bool(pa and isinstance(frame, pa.Table) and frame.num_rows * frame.num_columns <= MOST_VALUES)
    return is_small and "ASOF" not in sql.upper()  # DuckDB 2.0.1 crashes when it runs such a join a second time


def cursor_for(sql: str, name: str, frame: Any) -> Connection:
    """A cursor on which RUN gives the result of SQL that reads an Arrow table by that name, and nothing else."""
    cursor = _prepared(sql, name, frame.schema, os.getpid(), threading.get_ident())
    return cursor.register("frame", frame).execute(parsed(PACK))


@lru_cache(maxsize=32)
def _prepared(sql: str, name: str, schema: Any, _process: int, _thread: int) -> Connection:
    cursor = shared_cursor()
    empty = cursor.from_arrow(schema.empty_table())
    names = list(map(identifier, empty.columns))
    fields = ", ".join(f"{column} {kind}[]" for column, kind in zip(names, empty.types, strict=True))
    columns = ", ".join(f"unnest(lists.{column}) AS {column}" for column in names)
    rows = f"SELECT {columns} FROM (SELECT $1::STRUCT({fields}) AS lists)"
    return cursor.execute(f"PREPARE step AS WITH {name} AS MATERIALIZED ({rows}) FROM ({sql})")

"""Rows on their way to a user's model and back."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from .. import catalog, files
from ..catalog import Column, Step
from ..errors import Error, InputError, naming
from ..formulas import inlined
from ..quoting import identifier
from ..result import Result
from ..session import Session
from ..templates import AS_TEXT, Table, subquery

if TYPE_CHECKING:
    import pyarrow as pa


def typed(session: Session, table: Table) -> Table:
    """A model needs numbers and dates, so a file's text is cast where every value is one. 01 is a code, and stays text."""
    texts = [identifier(name) for name, kind in session.columns(table).items() if kind == "VARCHAR"]
    if table.like is not None or (session.has_database and AS_TEXT not in table.sql) or not texts:
        return table
    kinds = session.value(inlined(f"SELECT [{', '.join(f'type_of_text({name})' for name in texts)}] FROM {table}"))
    casts = ", ".join(f"TRY_CAST({name} AS {kind}) AS {name}" for name, kind in zip(texts, kinds, strict=True))
    return Table(f"(SELECT * REPLACE ({casts}) FROM {table})", table.costly, table.is_small)


def stepped(session: Session, name: str, table: Table, **arguments: Any) -> Table:
    """A step's result, left in DuckDB."""
    step = catalog.find(name)
    return session.load(subquery(step, table, step.bind(arguments)))


def arrow(session: Session, query: str) -> "pa.Table":
    return session.fetch(query, is_small=False)


def registered(session: Session, table: "pa.Table") -> Table:
    return Table(session.register(table).sql, is_small=table.num_rows < files.SMALL_ROWS)


def as_frame(table: "pa.Table", like: Any) -> Any:
    """A Polars frame for someone who gave one, and otherwise a pandas one. Categories and zones come back as they were given."""
    polars = sys.modules.get("polars")
    if polars and isinstance(like, polars.DataFrame):
        frame = polars.from_arrow(table)
        return frame.with_columns(frame[name].cast(kind) for name, kind in like.schema.items() if name in frame.columns)
    try:
        frame = table.to_pandas(date_as_object=False)
    except ImportError:
        raise InputError(
            "A model gets its rows as a pandas frame, unless the source is a Polars one. Install pandas."
        ) from None
    if like is None:
        return frame
    for name in set(frame.columns) & set(like.columns):
        if frame[name].dtype != like[name].dtype:
            is_date = like[name].dtype == object and frame[name].dtype.kind == "M"
            frame[name] = table[name].to_pylist() if is_date else frame[name].astype(like[name].dtype)
    return frame


def as_column(values: Any, length: int) -> "pa.Array":
    import pyarrow as pa

    values = values.ravel() if getattr(values, "shape", None) == (length, 1) and hasattr(values, "ravel") else values
    if len(values) != length:
        raise InputError(f"it gave {len(values):,} predictions for {length:,} rows.")
    return pa.array(values)


def plain_result(name: str, data: "pa.Table", keys: Sequence[str] = ()) -> Result:
    """Rows that a loop gathered, as a result."""
    columns = tuple(Column(key, "", key=True) for key in keys)
    step = Step(name, "", "FROM {{ source }}", f"The {name} of a run.", "a row", {}, columns, passes_rows=True)
    return Result(step, Table(name), {}, data)


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Whatever goes wrong in a user's model says where, and ends the run: a score over some folds would mislead."""
    with naming(place):
        try:
            yield
        except Error:
            raise
        except Exception as error:
            raise InputError(f"the model raised {type(error).__name__}: {error}") from error

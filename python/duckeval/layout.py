"""How a result is arranged for reading: as a list of figures, a matrix or a plain table."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

from .markup import Block, name_of

if TYPE_CHECKING:
    from .result import Result

Row = Mapping[str, Any]
MOST_ROWS = 120
MOST_ON_A_PAGE = 1_200
MOST_SIDE_BY_SIDE = 6
MOST_MATRIX_CELLS = 1_000
CUT_SHORT = "{shown:,} of {total:,} rows are shown. CSV, JSON, Markdown and Parquet output hold them all."


def result_blocks(result: "Result", whole: bool) -> list[Block]:
    if is_matrix(result):
        return matrices(result, "")
    if result.step.is_summary and len(result) <= MOST_SIDE_BY_SIDE:
        return [figures(result, "", [name for name in result.columns if name not in result.by])]
    return [table(result, "", result.columns, len(result) if whole else MOST_ROWS)]


def is_matrix(result: "Result") -> bool:
    """Whether the result counts pairs of labels, and is small enough to read as grids."""
    return result.columns[len(result.by) :][:3] == ["actual", "predicted", "n"] and len(result) <= MOST_MATRIX_CELLS


def slice_name(row: Row, by: Sequence[str]) -> str:
    return ", ".join(f"{name} = {name_of(row[name])}" for name in by)


def figures(result: "Result", title: str, names: Sequence[str], most_rows: int = MOST_ROWS) -> Block:
    """Some figures of a summary: a row a figure if the slices are few, else a row a slice."""
    if len(result) > MOST_SIDE_BY_SIDE:
        return table(result, title, [*result.by, *names], most_rows)
    slices = list(result)
    meanings = {column.name: column.meaning for column in result.step.columns}
    return Block(
        title,
        [", ".join(result.by), *(", ".join(name_of(row[name]) for name in result.by) for row in slices)],
        [[name, *(_figure(result, name, row[name]) for row in slices)] for name in names],
        meanings=[meanings[name] for name in names],
        made_by=[result],
    )


def table(result: "Result", title: str, names: Sequence[str], most_rows: int) -> Block:
    """A plain table. If it is too long, its middle is left out."""
    keys = [name for name in names if name in result.keys]
    labels = len(keys) if list(names[: len(keys)]) == keys else 0

    def cells(start: int, count: int) -> list[list[Any]]:
        rows = result.data.slice(start, count).to_pylist()
        return [
            [_key(row[name]) if name in keys else _figure(result, name, row[name]) for name in names] for row in rows
        ]

    if len(result) <= most_rows:
        return Block(
            title, names, cells(0, len(result)), labels, notes=[] if len(result) else ["No rows."], made_by=[result]
        )
    half = max(most_rows // 6, 5)
    rows = [*cells(0, half), ["…"] * len(names), *cells(len(result) - half, half)]
    notes = [CUT_SHORT.format(shown=2 * half, total=len(result))]
    whole = partial(table, result, title, names, MOST_ON_A_PAGE) if most_rows < MOST_ON_A_PAGE else None
    return Block(title, names, rows, labels, notes=notes, made_by=[result], whole=whole)


def matrices(result: "Result", title: str) -> list[Block]:
    """A grid for each slice, with the truth in rows."""
    blocks = []
    for name, group in groupby(result, lambda row: slice_name(row, result.by)):
        cells = list(group)
        predicted = [name_of(label) for label in dict.fromkeys(cell["predicted"] for cell in cells)]
        rows = [
            [name_of(actual), *(_figure(result, "n", cell["n"]) for cell in row)]
            for actual, row in groupby(cells, lambda c: c["actual"])
        ]
        notes = [f"Rows dropped: {cells[0]['dropped']:,}."] if cells[0].get("dropped") else []
        heading = ", ".join(filter(None, [title, name]))
        blocks.append(Block(heading, ["actual \\ predicted", *predicted], rows, notes=notes, made_by=[result]))
    return blocks


def _figure(result: "Result", name: str, value: Any) -> Any:
    """A size that is a whole number is shown as one, whatever its type."""
    if not (isinstance(value, float) and value.is_integer() and abs(value) < 1e15):
        return value
    is_size = name in ("n", "effective_n") or any(one.count and one.name == name for one in result.step.columns)
    return int(value) if is_size else value


def _key(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else name_of(value)

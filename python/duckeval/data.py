"""The rows of a result, held as Arrow or, when they are few and plain, as Python values."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import pyarrow as pa

ARROW_TYPES = {"BIGINT": "int64", "INTEGER": "int32", "DOUBLE": "double", "VARCHAR": "string", "BOOLEAN": "bool"}


class Data(Protocol):
    """The part of `pyarrow.Table` that a result uses."""

    @property
    def column_names(self) -> list[str]: ...
    def __len__(self) -> int: ...
    def slice(self, offset: int, length: int) -> "Data": ...
    def to_pylist(self) -> list[dict[str, Any]]: ...


@dataclass(frozen=True)
class PlainRows:
    """Importing Arrow takes as long as evaluating a small file, so it waits until someone asks for Arrow."""

    types: dict[str, str]
    tuples: list[tuple[Any, ...]]

    @property
    def column_names(self) -> list[str]:
        return list(self.types)

    def __len__(self) -> int:
        return len(self.tuples)

    def slice(self, offset: int, length: int) -> "PlainRows":
        return PlainRows(self.types, self.tuples[offset : offset + length])

    def to_pylist(self) -> list[dict[str, Any]]:
        return [dict(zip(self.types, row, strict=True)) for row in self.tuples]


def as_arrow(data: Data) -> "pa.Table":
    import pyarrow as pa

    if isinstance(data, PlainRows):
        schema = pa.schema({name: ARROW_TYPES[kind] for name, kind in data.types.items()})
        return pa.Table.from_pylist(data.to_pylist(), schema)
    return data

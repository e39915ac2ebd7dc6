"""Files as people save them. The options of DuckDB's reader are worked out from the columns that are wanted."""

import glob
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .. import files
from ..errors import InputError
from ..quoting import identifier, literal, literals
from ..session import Session
from ..templates import Table
from .layout import Layout, check, layout_of, tidied
from .spelling import conversions
from .workbooks import as_text

STANDARD_INPUT = "-"
# A stream has no name to say what it is, so its first bytes do.
SUFFIXES = {b"PAR1": ".parquet", b"PK\x03\x04": ".xlsx", b"\x1f\x8b": ".csv.gz", b"[": ".json", b"{": ".json"}


def is_stream(name: str) -> bool:
    return name == STANDARD_INPUT or Path(name).is_fifo() or name == "/dev/stdin"


def spooled(session: Session, name: str) -> str:
    """A stream as a file, which can be read twice."""
    with sys.stdin.buffer if name == STANDARD_INPUT else Path(name).open("rb") as stream:
        start = stream.read(4)
        suffix = next((suffix for magic, suffix in SUFFIXES.items() if start.startswith(magic)), ".csv")
        path = session.stand_in("standard input" if name == STANDARD_INPUT else name, suffix)
        with path.open("wb") as copy:
            copy.write(start)
            shutil.copyfileobj(stream, copy)
    return str(path)


def text_table(session: Session, paths: Sequence[Path], wanted: Sequence[str], where: str | None) -> Table:
    """Text files or workbooks as one table, whose columns are matched by name."""
    layouts: dict[Path, Layout] = {}
    typed = files.is_workbook(str(paths[0]))
    for path in paths:
        with _naming(session, path):
            text = as_text(session, path, wanted) if typed else path
            text = tidied(session, text, None if typed else session.reading.encoding)
            layouts[text] = layout_of(text, wanted)
            check(layouts[text], wanted, where)
        if len(paths) > 1:
            _check_wanted(session, path, layouts[text], wanted)
    with _naming(session, paths[0]):
        converted = conversions(session, list(layouts.values()), wanted, where, typed)
    groups: dict[tuple[str, str], list[str]] = {}
    for text, layout in layouts.items():
        own = {name.lower(): name for name in reversed(layout.names) if name.lower() in converted}
        casts = ", ".join(f"{converted[key]} AS {identifier(name)}" for key, name in own.items())
        # Where a condition has the types guessed, a column that is converted must still come as text.
        texts = ", ".join(
            f"{literal(name)}: 'VARCHAR'" for key, name in own.items() if not converted[key].startswith("cast_to_type")
        )
        groups.setdefault((layout.options + f", types = {{{texts}}}" * bool(texts), casts), []).append(
            glob.escape(str(text))
        )
    tables = []
    for (options, casts), names in groups.items():
        read = (
            f"read_csv({literal(names[0])}, {options})"
            if len(names) == 1
            else f"read_csv({literals(names)}, {options}, union_by_name = true)"
        )
        tables.append(Table(f"(SELECT * REPLACE ({casts}) FROM {read} AS src)" if casts else read, costly=True))
    return files.stacked(tables)


@contextmanager
def _naming(session: Session, path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise session.renaming(InputError(f'{session.task}: "{path}": {error}')) from None


def _check_wanted(session: Session, path: Path, layout: Layout, wanted: Sequence[str]) -> None:
    """Among several files, a column that one lacks would be NULL in its rows."""
    for name in wanted:
        if name.lower() not in map(str.lower, layout.names):
            raise InputError(f'{session.task}: there is no column "{name}" in "{path}".')

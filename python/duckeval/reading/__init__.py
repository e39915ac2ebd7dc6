"""Files as people save them. The options of DuckDB's reader are worked out from the columns that are wanted."""

import glob
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from .. import files
from ..errors import InputError
from ..quoting import literal, literals
from ..session import Session
from ..templates import Table
from .layout import Layout, layout_of, tidied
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
    groups: dict[tuple[str, str], list[str]] = {}
    for path in paths:
        try:
            if files.is_workbook(str(path)):
                text = tidied(session, as_text(session, path, wanted), None)
            else:
                text = tidied(session, path, session.reading.encoding)
            layout = layout_of(text, wanted)
            casts = conversions(session, layout, wanted, where)
        except InputError as error:
            raise session.renaming(InputError(f'{session.task}: "{path}": {error}')) from None
        groups.setdefault((layout.options, casts), []).append(glob.escape(str(text)))
        if len(paths) > 1:
            _check_wanted(session, path, layout, wanted)
    tables = []
    for (options, casts), names in groups.items():
        read = (
            f"read_csv({literal(names[0])}, {options})"
            if len(names) == 1
            else f"read_csv({literals(names)}, {options}, union_by_name = true)"
        )
        tables.append(Table(f"(SELECT * REPLACE ({casts}) FROM {read} AS src)" if casts else read, costly=True))
    return files.stacked(tables)


def _check_wanted(session: Session, path: Path, layout: Layout, wanted: Sequence[str]) -> None:
    """Among several files, a column that one lacks would be NULL in its rows."""
    for name in wanted:
        if name.lower() not in map(str.lower, layout.names):
            raise InputError(f'{session.task}: there is no column "{name}" in "{path}".')

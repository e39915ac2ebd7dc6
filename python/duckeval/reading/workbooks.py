"""A sheet of an Excel or OpenDocument workbook, as a text file."""

import csv
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from ..errors import InputError, suggestion
from ..session import Session
from .layout import MOST_TITLE_LINES


def as_text(session: Session, path: Path, wanted: Sequence[str]) -> Path:
    """The sheet that was named, or else the only one that has the wanted columns."""
    try:
        import python_calamine
    except ImportError:
        raise InputError('workbooks need an extra: pip install "duckeval[excel]".') from None
    try:
        with python_calamine.load_workbook(path) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in book.sheet_names
            }
    except (python_calamine.CalamineError, OSError) as error:
        raise InputError(f"cannot read it: {error}") from None

    def has_wanted(rows: list[list[Any]]) -> bool:
        sought = {name.lower() for name in wanted}
        return any(sought <= {_text(cell).strip().lower() for cell in row} for row in rows[:MOST_TITLE_LINES])

    named = session.reading.sheet
    if named is not None and named not in sheets:
        raise InputError(f'there is no sheet "{named}". {suggestion(named, sheets, "sheets")}')
    fitting = [named] if named is not None else [name for name, rows in sheets.items() if has_wanted(rows)]
    if len(fitting) > 1:
        raise InputError(f"the sheets {', '.join(fitting)} all have these columns. Choose one with --sheet.")
    copy = session.stand_in(str(path), ".csv")
    with copy.open("w", encoding="utf-8", newline="") as text:
        rows = sheets[fitting[0]] if fitting else max(sheets.values(), key=len)
        csv.writer(text, lineterminator="\n").writerows(map(_text, row) for row in rows)
    return copy


def _text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    return cell.isoformat().replace("T", " ") if isinstance(cell, date) else str(cell)

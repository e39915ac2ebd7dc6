"""Numbers and dates as a spreadsheet spells them: which way a file has, and the SQL that reads it."""

import re
from collections.abc import Sequence
from datetime import datetime

from ..arguments import Wanted
from ..errors import InputError
from ..formulas import inlined
from ..quoting import identifier, literal
from ..session import Session
from .layout import Layout

MISSING = re.compile(r"(?i)|NA|#?N/A|NULL|-?NaN|[-+]?inf(inity)?")
PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
MARKS = {".": ",", ",": "."}  # each decimal mark, and the mark between thousands that goes with it
DAYS = [
    *(f"{first}{mark}{second}{mark}{year}" for mark in "/-" for first, second in (("%d", "%m"), ("%m", "%d")) for year in ("%Y", "%y")),
    *("%d.%m.%Y", "%d.%m.%y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y"),
]  # fmt: skip
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def conversions(session: Session, layout: Layout, wanted: Sequence[str], where: str | None) -> str:
    """The items of a REPLACE that gives the wanted columns as DuckDB reads them. Most files need none."""
    holds = {name: "number" for name in layout.names if name and re.search(rf"(?i)\b{re.escape(name)}\b", where or "")}
    spelt = {name.lower(): name for name in reversed(layout.names)}
    holds |= {spelt[name.lower()]: Wanted.holding(name) for name in wanted if name.lower() in spelt}
    numbers = {name: values for name in layout.names if (values := _numbers(layout.column(name)))}
    casts = {}
    for name, kind in holds.items():
        column = f"src.{identifier(name)}"
        if kind == "number" and name in numbers and (mark := _decimal_mark(name, numbers, session.reading.decimal)):
            casts[name] = f"written_number({column}, {literal(mark)}, {literal(identifier(name))})"
        elif kind == "time" and (format := session.reading.date_format or _date_format(name, layout.column(name))):
            casts[name] = f"strptime(trim({column}::VARCHAR), {literal(format)})" + "::DATE" * (":" not in format)
        elif kind == "key" and layout.is_padded:
            casts[name] = f"cast_to_type(trim({column}::VARCHAR), {column})"
    return inlined(", ".join(f"{cast} AS {identifier(name)}" for name, cast in casts.items()))


def _fits(value: str, mark: str) -> bool:
    thousands, decimal = f"[{MARKS[mark]} \u00a0\u202f']", re.escape(mark)
    return bool(
        re.fullmatch(
            rf"[-+]?(?=.*\d)([1-9]\d{{0,2}}({thousands}\d{{3}})+|\d*)({decimal}\d*)?([eE][-+]?\d+|\s?%)?", value, re.A
        )
    )


def _numbers(values: Sequence[str]) -> set[str]:
    """A column's values, if they are numbers in some spelling."""
    present = {value for value in values if not MISSING.fullmatch(value)}
    return (
        present if all(PLAIN.fullmatch(value) or _fits(value, ".") or _fits(value, ",") for value in present) else set()
    )


def _decimal_mark(name: str, numbers: dict[str, set[str]], given: str | None) -> str | None:
    """The mark by which a column must be converted, if it must. Its own values decide, or else the file's other numbers."""
    values = numbers[name]
    is_plain = all(map(PLAIN.fullmatch, values))
    if given:
        return None if is_plain and given == "." else given
    if is_plain and not all(_fits(value, ",") for value in values):
        return None

    def marks(column: set[str]) -> set[str]:
        return {mark for mark in MARKS if all(_fits(value, mark) for value in column)}

    if not any(mark in value for value in values for mark in MARKS):
        return None if is_plain else "."
    fitting = marks(values)
    if len(fitting) == 2:
        fitting = set.intersection(*(one for one in map(marks, numbers.values()) if one))
    if is_plain and fitting != {","}:
        return None
    if len(fitting) != 1:
        example = min(value for value in values if "," in value or "." in value)
        raise InputError(
            f'it is not plain what {example} means in column "{name}". Give the decimal mark: --decimal , or --decimal .'
        )
    return fitting.pop()


def _date_format(name: str, values: Sequence[str]) -> str | None:
    dates = {value for value in values if value and not re.match(r"\d{4}\D", value) and not PLAIN.fullmatch(value)}

    def read(format: str) -> list[datetime] | None:
        try:
            return [datetime.strptime(value, format) for value in dates]
        except ValueError:
            return None

    fitting = {day + clock: found for day in DAYS for clock in CLOCKS if (found := read(day + clock))}
    if len(set(map(tuple, fitting.values()))) > 1 or {"%d", "%m"} <= {format[:2] for format in fitting}:
        raise InputError(
            f'{min(dates)} in column "{name}" may have the day or the month first. '
            f"Say which: {' or '.join(f'--date-format {format!r}' for format in fitting)}."
        )
    return next(iter(fitting), None)

"""Numbers and dates as a spreadsheet spells them: which way a file has, and the SQL that reads it."""

import re
from collections.abc import Iterable, Sequence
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
Columns = dict[str, set[str]]
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def conversions(
    session: Session, layouts: Sequence[Layout], wanted: Sequence[str], where: str | None, typed: bool
) -> dict[str, str]:
    """SQL for each column that DuckDB would not read as it is, by its name in lower case. Most files need none.

    In a workbook, which is `typed`, only text can have a spelling of its own.
    """
    names = dict.fromkeys(name.lower() for layout in layouts for name in layout.names if name)
    values = {name: [value for layout in layouts for value in layout.column(name)] for name in names}
    numbers = {name: found for name in names if (found := _numbers(values[name]))}
    holds = {name: kind for name in names if (kind := _held_in(where or "", name, name in numbers))}
    holds |= {name.lower(): Wanted.holding(name) for name in wanted if name.lower() in names}
    read = {name: numbers[name] for name in numbers if holds.get(name) == "number"}
    # Between bare commas, a point is a decimal point whatever other columns hold.
    others = read if all(layout.delimiter == "," for layout in layouts) else numbers
    casts = {}
    for name, kind in holds.items():
        column = f"src.{identifier(name)}"
        if name in read:
            if mark := _decimal_mark(name, read, others, session.reading.decimal, typed):
                casts[name] = inlined(f"written_number({column}, {literal(mark)}, {literal(identifier(name))})")
        elif kind in ("time", "condition") and (
            format := _date_format(name, values[name], session.reading.date_format, kind == "time")
        ):
            casts[name] = f"strptime(trim({column}::VARCHAR), {literal(format)})" + "::DATE" * (":" not in format)
        elif kind != "number" and any(
            layout.is_padded or (kind == "slice" and not layout.is_whole) for layout in layouts
        ):
            casts[name] = f"cast_to_type(trim({column}::VARCHAR), {column})"
    return casts


def _held_in(where: str, name: str, are_numbers: bool) -> str | None:
    """What a condition takes a column to hold, if it names it."""
    word = rf"(?i)(?<!\w){re.escape(name)}(?!\w)"
    bare = re.sub(r"'(?:[^']|'')*'", "''", where)
    if not re.search(word, bare):
        return None
    is_text = re.search(rf"""{word}"?\s*(=|<>|!=|(not\s+)?(i?like|in\s*\())\s*'""", bare)
    return "number" if are_numbers and not is_text else "condition"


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


def _decimal_mark(name: str, read: Columns, others: Columns, given: str | None, typed: bool) -> str | None:
    """The mark by which a column must be converted, if it must. Its own values decide, or else the other numbers that are read."""
    values = read[name]
    plain = set(filter(PLAIN.fullmatch, values))
    if plain == values and (typed or given == "." or not (given or all(_fits(value, ",") for value in values))):
        return None
    if not any(mark in value for value in values for mark in MARKS):
        return given or (None if plain == values else ".")

    def marks(columns: Iterable[set[str]]) -> set[str]:
        each = ({mark for mark in MARKS if all(_fits(value, mark) for value in column)} for column in columns)
        return set(MARKS).intersection(*filter(None, each))

    fitting = {given} if given else marks([values]) if len(marks([values])) == 1 else marks(read.values())
    if plain == values and fitting != {","} and marks(others.values()) != {","}:
        return None
    if len(fitting) != 1 or (typed and fitting == {","} and any("." in value for value in plain)):
        example = min(value for value in values if "," in value or "." in value)
        raise InputError(
            f'it is not plain what {example} means in column "{name}". Give the decimal mark: --decimal , or --decimal .'
        )
    return fitting.pop()


def _date_format(name: str, values: Sequence[str], given: str | None, is_time: bool) -> str | None:
    if given and is_time:
        return given
    dates = {value for value in values if value and not re.match(r"\d{4}\D", value) and not PLAIN.fullmatch(value)}

    def read(format: str) -> list[datetime] | None:
        try:
            return [datetime.strptime(value, format) for value in dates]
        except ValueError:
            return None

    formats = [given] if given else [day + clock for day in DAYS for clock in CLOCKS]
    fitting = {format: found for format in formats if (found := read(format))}
    if len(set(map(tuple, fitting.values()))) > 1 or {"%d", "%m"} <= {format[:2] for format in fitting}:
        raise InputError(
            f'{min(dates)} in column "{name}" may have the day or the month first. '
            f"Say which: {' or '.join(f'--date-format {format!r}' for format in fitting)}."
        )
    return next(iter(fitting), None)

"""Where a text file's table starts, and what separates its fields."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

from .. import files
from ..errors import InputError
from ..quoting import literal, literals
from ..session import Session

DELIMITERS = ",;\t|"
SAMPLE_SIZE = 1 << 18  # characters that are looked at. Larger files are made by programs, and are regular
MOST_TITLE_LINES = 50
# Lines that hold no row: spaces, bare separators, or the fence of a Markdown block.
NO_ROW = re.compile("|".join([*(f'(?:[ {mark}]|"")+' for mark in DELIMITERS), r"```\w*"]))
TOTAL = re.compile(r"(grand )?totals?:?", re.I)


@dataclass(frozen=True)
class Layout:
    delimiter: str
    skip: int  # lines above the header
    names: list[str]
    rows: list[list[str]]  # the first of them
    last: list[str]
    text: str  # the first rows as they are written
    is_whole: bool  # they are all the rows
    names_rows: bool = False  # each row starts with a name that the header lacks, as R writes them

    @property
    def options(self) -> str:
        """For DuckDB's read_csv."""
        options = f"{files.CSV_OPTIONS}, delim = {literal(self.delimiter)}, skip = {self.skip + self.names_rows}"
        if self.names_rows:
            return f"{options.replace('header = true', 'header = false')}, names = {literals(self.names)}"
        return options

    @property
    def is_padded(self) -> bool:
        """Whether some field has a space at an end."""
        edge = f'[{self.delimiter}"\r\n]'
        return bool(re.search(f" {edge}|{edge} ", self.text))

    def column(self, name: str) -> list[str]:
        places = [place for place, one in enumerate(self.names) if one.lower() == name.lower()]
        return [row[places[0]] for row in self.rows if places and len(row) == len(self.names)]


@contextmanager
def _opened(path: Path, encoding: str | None, newline: str | None) -> Iterator[IO[str]]:
    try:
        if re.search(files.COMPRESSED.replace("?", ""), path.name, re.I):
            import pyarrow as pa

            stream = pa.input_stream(path, "gzip" if path.suffix.lower() == ".gz" else "zstd")
        else:
            stream = path.open("rb")
        with io.TextIOWrapper(stream, encoding or "utf-8-sig", newline=newline) as text:
            yield text
    except UnicodeError:
        raise InputError(
            f"it is not {encoding or 'UTF-8'} text. Give its encoding, such as --encoding cp1252 or utf-16."
        ) from None
    except (OSError, LookupError) as error:
        raise InputError(f"cannot read it: {error}") from None


def _ends(path: Path) -> tuple[str, str]:
    """The first lines and the last. Those of a large compressed file are out of reach."""
    with _opened(path, None, "") as text:
        head = text.read(SAMPLE_SIZE) + text.readline()
    if len(head) < SAMPLE_SIZE:
        return head, head
    if path.suffix.lower() in (".gz", ".zst"):
        return head, ""
    with path.open("rb") as stream:
        stream.seek(-4096, io.SEEK_END)
        return head, stream.read().decode(errors="replace").partition("\n")[2]


def tidied(session: Session, path: Path, encoding: str | None) -> Path:
    """The file or, if DuckDB would refuse it, a copy in UTF-8 with one kind of line end and its rowless lines empty."""
    if not encoding:
        sample = "".join(_ends(path))
        if len(set(re.findall(r"\r\n?|\n", sample))) <= 1 and not any(map(NO_ROW.fullmatch, sample.splitlines())):
            return path
    copy = session.stand_in(str(path), ".csv")
    with _opened(path, encoding, None) as text, copy.open("w", encoding="utf-8", newline="") as written:
        is_quoted = False
        for line in text:
            written.write("\n" if not is_quoted and NO_ROW.fullmatch(line.rstrip("\n")) else line)
            is_quoted ^= line.count('"') % 2 == 1
    return copy


def layout_of(path: Path, wanted: Sequence[str]) -> Layout:
    """The header is the first line that has the most of the wanted columns, and then as many fields as the rows below it."""
    head, tail = _ends(path)
    sought = {name.lower() for name in wanted}
    lines = io.StringIO(head, newline=None).readlines()

    def records(delimiter: str, text: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
        reader, start = csv.reader(text, delimiter=delimiter, skipinitialspace=True), 0
        try:
            for fields in reader:
                if fields:
                    yield start, [field.strip() for field in fields]
                start = reader.line_num
        except csv.Error:  # a field that never ends, under the wrong delimiter or at the end of the sample
            return

    candidates = []
    for delimiter in DELIMITERS:
        first = list(islice(records(delimiter, lines), 2 * MOST_TITLE_LINES))
        for start, fields in first[:MOST_TITLE_LINES]:
            [(usual, _)] = Counter(len(row) for _, row in reversed(first)).most_common(1)
            found = len(sought & {field.lower() for field in fields})
            is_full = usual > 1 and len(fields) in (usual, usual - 1) and 2 * sum(map(bool, fields)) > len(fields)
            candidates.append(((found, is_full, -start, len(fields)), delimiter, start))
    if not candidates:
        raise InputError("it is empty.")
    _, delimiter, skip = max(candidates, key=lambda candidate: candidate[0])
    names, *rows = (fields for _, fields in islice(records(delimiter, lines[skip:]), 5000))
    names_rows = (
        bool(rows) and all(len(row) == len(names) + 1 for row in rows) and _are_row_names(rows, lines[skip + 1])
    )
    ends = [fields for _, fields in records(delimiter, lines[skip:] if tail == head else tail.splitlines()[-9:])]
    last = ends[-1] if ends and rows[1:] and len(ends[-1]) == len(rows[0]) else []
    layout = Layout(
        delimiter,
        skip,
        ["row"] * names_rows + names,
        rows,
        last,
        head,
        tail == head and len(rows) + 1 == len(ends),
        names_rows,
    )
    if not all(len(row) == len(layout.names) for row in rows):
        start, fields = next(
            one for one in records(delimiter, lines) if one[0] > skip and len(one[1]) != len(layout.names)
        )
        if len(head) < SAMPLE_SIZE or fields != rows[-1]:
            raise InputError(
                f"line {start + 1} has {len(fields)} fields where the header has {len(names)}: {lines[start].strip()[:100]}"
            )
    return layout


def _are_row_names(rows: Sequence[Sequence[str]], line: str) -> bool:
    """A field too many on every line could as well be a decimal comma, but R quotes its names and never repeats one."""
    return line.startswith('"') and len({row[0] for row in rows}) == len(rows)


def check(layout: Layout, wanted: Sequence[str], where: str | None) -> None:
    """Refuse what DuckDB would read without a word, and wrongly."""
    for name in wanted:
        if layout.names.count(name) > 1:
            raise InputError(f'two columns are called "{name}". Use "{name}_1" for the second, or rename the first.')
    marks = [field for field in layout.last if TOTAL.fullmatch(field) and field.lower() not in (where or "").lower()]
    if marks and _sums_up(layout):
        raise InputError(
            f'its last row is marked "{marks[0]}", and would be scored as a prediction. Remove it, or filter it out.'
        )
    for field in (field for row in layout.rows for field in row if "\n" in field):
        if field.count(layout.delimiter) == field.count("\n") * (len(layout.names) - 1) and layout.delimiter == "\t":
            raise InputError(
                f"the quote before {field[:30]!r} would make one row of several lines. Save the file with its quotes escaped."
            )


def _sums_up(layout: Layout) -> bool:
    """Whether the last row has gaps that the first has not, or a number that is the sum of those above it."""
    if not layout.is_whole or any(above and not own for above, own in zip(layout.rows[0], layout.last, strict=False)):
        return True
    for *above, own in zip(*layout.rows, strict=False):
        with suppress(ValueError):
            if math.isclose(
                sum(float(one.replace(",", ".")) for one in above), float(own.replace(",", ".")), rel_tol=1e-3
            ):
                return True
    return False

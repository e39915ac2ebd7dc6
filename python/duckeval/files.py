"""How a file or a table is named in SQL. The macros apply the same patterns as the runner."""

import glob
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from .catalog import STEP_FOLDER
from .errors import InputError, suggestion
from .quoting import identifier, literal
from .templates import AS_TEXT, SNIFFED, Table

COMPRESSED = r"(\.gz|\.zst)?$"
# Text is read as text and cast by its role: a sniffed type turns a late 0.7 into 1, and 01 into 1. Nor may the
# sniffer find a comment character, a quote or rows to skip, each of which would lose rows without a word.
CSV_OPTIONS = """header = true, all_varchar = true, quote = '"', escape = '"', comment = ''"""
TEXT_FILE = rf"(?i)\.(csv|tsv|txt){COMPRESSED}"
# A pattern for the path, the call that reads it, and whether parsing costs more than keeping the rows.
READERS = (
    (r"(?i)\.(parquet|pq)$", "read_parquet($path, union_by_name = true, can_have_nan = true)", False),
    (TEXT_FILE, f"read_csv($path, {CSV_OPTIONS}, skip = 0)", True),
    (rf"(?i)\.(json|jsonl|ndjson){COMPRESSED}", "read_json($path, sample_size = -1, union_by_name = true)", True),
)
# Files that only some steps take: the patterns of their paths, and the queries in `sqlsteps/_formats/` that read them.
YOLO_FILES = r"(?i)(/|\.txt)$"
FORMATS = {
    "trec": {rf"(?i)\.(run|trec|qrels?|txt){COMPRESSED}": "trec"},
    "detections": {rf"(?i)\.json{COMPRESSED}": "coco_results", YOLO_FILES: "yolo"},
    "truth": {r"(?i)\.json$": "coco_truth", YOLO_FILES: "yolo"},
}
NAME_PART = r'("([^"]|"")+"|[^".]+)'
QUALIFIED_NAME = rf"^{NAME_PART}(\.{NAME_PART}){{0,2}}$"
# Below these sizes, planning a query takes longer than running it.
SMALL_ROWS = 50_000
SMALL_TEXT_BYTES = 1_000_000


@cache
def readers(format: str | None) -> tuple[tuple[str, str, bool], ...]:
    own = FORMATS.get(format or "", {})
    return (*((pattern, f"(\n{format_query(name)})", True) for pattern, name in own.items()), *READERS)


def format_query(name: str) -> str:
    return (STEP_FOLDER / "_formats" / f"{name}.sql").read_text(encoding="utf-8")


def spelt(name: str, format: str | None) -> str:
    """The name as the patterns know it: where a folder can be read, it ends in a slash."""
    return f"{name.rstrip('/')}/" if YOLO_FILES in FORMATS.get(format or "", {}) and Path(name).is_dir() else name


def is_file(name: str, format: str | None = None) -> bool:
    return is_workbook(name) or any(re.search(pattern, spelt(name, format)) for pattern, _, _ in readers(format))


def is_text_file(name: str) -> bool:
    return bool(re.search(TEXT_FILE, name))


def is_workbook(name: str) -> bool:
    return bool(re.search(r"(?i)\.(xlsx|xlsm|xlsb|xls|ods)$", name))


def stacked(tables: Sequence[Table]) -> Table:
    """Several tables as one, whose columns are matched by name."""
    if len(tables) == 1:
        return tables[0]
    rows = "\nUNION ALL BY NAME\n".join(f"FROM {table}" for table in tables)
    return Table(f"({rows})", any(table.costly for table in tables), all(table.is_small for table in tables))


def table_name(name: str) -> str:
    """A name such as `scored`, `main.scored` or `"odd.name"`, with each part quoted."""
    if not re.match(QUALIFIED_NAME, name):
        return identifier(name)
    parts = (part[0] for part in re.finditer(NAME_PART, name))
    return ".".join(part if part.startswith('"') else identifier(part) for part in parts)


def named(name: str, format: str | None = None) -> Table:
    """The file, glob or table of that name, which need not exist yet."""
    if is_workbook(name):
        raise InputError(f'DuckDB alone cannot read "{name}". Save it as CSV, or run the step from duckeval.')
    name = spelt(name, format)
    for pattern, reader, costly in readers(format):
        if re.search(pattern, name):
            # A file that is there is meant as it is spelt, even if its name looks like a pattern.
            return Table(reader.replace("$path", literal(glob.escape(name) if Path(name).exists() else name)), costly)
    return Table(table_name(name))


def named_in(query: str) -> list[str]:
    """The strings in a query that look like data files."""
    strings = (text.replace("''", "'") for text in re.findall(r"'((?:[^']|'')*)'", query))
    return [text for text in strings if is_file(text)]


def matches(name: str) -> list[Path]:
    """The files that a path or a glob stands for."""
    path = Path(name).expanduser()
    if path.is_dir():
        return list(path.rglob("*.txt"))
    found = [path] if path.is_file() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    return [one for one in found if one.is_file()]


def local_paths(name: str) -> list[Path]:
    """The same, for a source that must exist. A URL has none, and is DuckDB's to open."""
    if (paths := matches(name)) or "://" in name:
        return paths
    path = Path(name).expanduser()
    if path.is_dir():
        raise InputError(f'The folder "{name}" has no .txt files.')
    neighbours = [other.name for other in path.parent.glob("*") if is_file(other.name)]
    hint = suggestion(path.name, neighbours, "data files there") if neighbours else "Check the path."
    raise InputError(f'There is no file "{name}". {hint}')


def filtered(table: Table, condition: str) -> Table:
    """The rows of a source that meet the user's condition."""
    if AS_TEXT not in table.sql:
        return replace(table, sql=f"(FROM {table} WHERE (\n{condition}\n))")
    # The condition sees numbers and dates as such, while the step still reads every column as text.
    typed = table.sql.replace(AS_TEXT, SNIFFED)
    return Table(
        f"(SELECT text_rows.* FROM {table} AS text_rows\n"
        f"POSITIONAL JOIN (SELECT (\n{condition}\n) AS duckeval_kept FROM {typed}) WHERE duckeval_kept)",
        costly=True,
        is_small=table.is_small,
    )

"""Every kind of source, opened as a table that a step can read."""

import dataclasses
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb

from . import files, reading
from .errors import InputError, suggestion
from .quoting import identifier, literal
from .result import Result
from .session import Session
from .templates import AS_TEXT, Table


def open_source(
    session: Session,
    source: Any,
    wanted: Sequence[str],
    *,
    whole: bool = False,
    where: str | None = None,
    format: str | None = None,
) -> Table:
    """The source as SQL, once it is known to have the wanted columns. Others are kept only if `whole`."""
    if source is None:
        raise InputError(
            f"{session.task}: give a source (a file, a table or a frame), or a query. Folders of masks need neither, but must exist."
        )
    if isinstance(source, Result):
        table = open_source(session, source.to_arrow(), wanted, whole=whole, where=where)
        return dataclasses.replace(table, like=source.like)
    if isinstance(source, list | tuple) and source and all(isinstance(one, str | os.PathLike) for one in source):
        names = list(map(os.fspath, source))
        seen = Counter(path.resolve() for name in names for path in files.matches(name))
        if twice := [path.name for path, times in seen.items() if times > 1]:
            raise InputError(f'{session.task}: "{twice[0]}" is given twice, and its rows would count twice.')
        # Text files are read together, so that their numbers and dates have one spelling.
        texts = [name for name in names if not format and files.is_text_file(name) and files.matches(name)]
        tables = [_one_of_several(session, name, wanted, where, format) for name in names if name not in texts]
        if texts:
            paths = [path for name in texts for path in sorted(files.matches(name))]
            tables.insert(
                0, open_source(session, reading.text_table(session, paths, wanted, where), wanted, where=where)
            )
        return files.stacked(tables)
    if isinstance(source, Table):
        table = source
        check_columns(session, wanted, session.columns(table))
    elif isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        name = reading.spooled(session, name) if reading.is_stream(name) else name
        is_file = files.is_file(name, format)
        table = _file(session, name, format, wanted, where) if is_file else _database_table(session, name)
        columns = session.columns(table, f'cannot read "{name}"')
        if list(columns) == ["task", "notes", "findings", "results"]:
            raise InputError(
                f'{session.task}: "{name}" is a report, which holds several results. Take one out with a query: '
                f"SELECT unnest(results.binary_intervals, recursive := true) FROM {literal(name)}"
            )
        check_columns(session, wanted, columns)
        if (
            is_file
            and wanted
            and all(kind.startswith(("STRUCT(", "MAP(")) and kind[-1] == ")" for kind in columns.values())
        ):
            raise InputError(
                f"{session.task}: \"{source}\" holds columns, not rows. From pandas, save it with orient='records'."
            )
    else:
        table = _in_memory(session, source, wanted, whole=whole or bool(where))
    return files.filtered(table, where) if where else table


def _one_of_several(session: Session, name: str, wanted: Sequence[str], where: str | None, format: str | None) -> Table:
    try:
        return open_source(session, name, wanted, where=where, format=format)
    except InputError as error:
        raise error if name in str(error) else InputError(f'{error} This is about "{name}".') from None


def query_source(session: Session, query: str) -> Table:
    """A SELECT as a source. It is run once, whatever it costs and even if it samples."""
    parsed = _parsed(session, query)
    if parsed["error"] or len(parsed["statements"]) != 1:
        reason = parsed.get("error_message", "there are several statements")
        raise InputError(f"{session.task}: query must be one SELECT: {reason}.")
    text_files = _alias_text_files(parsed)
    if not text_files:
        return Table(f"(\n{query.strip().rstrip(';')}\n)", costly=True)
    # Types guessed from a file's first rows would turn a later 0.7 into 1. A CTE of the file's name reads it all.
    sniffed = ", ".join(
        f"{identifier(name)} AS (FROM read_csv({literal(name)}, sample_size = -1, files_to_sniff = -1))"
        for name in sorted(text_files)
    )
    aliased = session.value(f"SELECT json_deserialize_sql({literal(json.dumps(parsed))})")
    return Table(f"(WITH {sniffed} FROM ({aliased}))", costly=True)


def read_by(query: str | None) -> list[str]:
    """The tables and files that a query names."""
    if not query:
        return []
    with Session("query") as session:
        nodes = _tables(_parsed(session, query))
    tables = (
        ".".join(identifier(node[part]) for part in ("schema_name", "table_name") if node[part]) for node in nodes
    )
    return [*tables, *files.named_in(query)]


def _parsed(session: Session, query: str) -> Any:
    return json.loads(session.value(f"SELECT json_serialize_sql({literal(query)})"))


def _tables(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict) and node.get("type") == "BASE_TABLE":
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _tables(child)


def _alias_text_files(parsed: Any) -> set[str]:
    """The text files that a parsed query reads by bare name. Each is given the alias that it has by default."""
    nodes = [node for node in _tables(parsed) if files.is_text_file(node["table_name"])]
    for node in nodes:
        node["alias"] = node["alias"] or Path(node["table_name"]).name.split(".")[0]
    return {node["table_name"] for node in nodes}


def check_columns(session: Session, wanted: Sequence[str], columns: Mapping[str, Any] | Sequence[str]) -> None:
    lowered = {column.lower() for column in columns}
    for name in wanted:
        if name.lower() not in lowered:
            raise InputError(f'{session.task}: there is no column "{name}". {suggestion(name, columns, "columns")}')
        # Of two columns whose names differ only in case, DuckDB renames the second, and the name finds the first.
        if name not in columns and f"{name}_1" in columns:
            raise InputError(
                f'{session.task}: two columns are called "{name}" but for letter case. Use "{name}_1" for the second.'
            )


def _file(session: Session, name: str, format: str | None, wanted: Sequence[str], where: str | None) -> Table:
    paths = sorted(files.local_paths(name))
    if paths and not any(path.stat().st_size for path in paths):
        raise session.renaming(InputError(f'{session.task}: "{name}" is empty.'))
    is_text = paths and (files.is_workbook(name) or AS_TEXT in files.named(name, format).sql)
    table = reading.text_table(session, paths, wanted, where) if is_text else files.named(name, format)
    is_small = bool(paths) and sum(path.stat().st_size for path in paths) < files.SMALL_TEXT_BYTES
    return dataclasses.replace(table, is_small=is_small and (table.costly or _is_small(session, table, name)))


def _database_table(session: Session, name: str) -> Table:
    if not session.has_database and Path(name).is_dir():
        raise InputError(f'{session.task}: "{name}" is a folder. Name its files, as in "{Path(name, "*.parquet")}".')
    if not session.has_database or ("/" in name and Path(name).exists()):
        raise InputError(
            f'{session.task}: "{name}" is not a .parquet, .csv, .tsv, .json or .xlsx file. '
            "If it is a table, give its database too (--database, or connection= in Python)."
        )
    table = files.named(name)
    if re.search(r'[."]', name) and session.value(
        f"SELECT count(*) FROM information_schema.tables WHERE table_name = {literal(name)}"
    ):
        return Table(identifier(name))
    return table


def _is_small(session: Session, table: Table, name: str) -> bool:
    return bool(session.value(f"SELECT count(*) FROM {table}", f'cannot read "{name}"') < files.SMALL_ROWS)


def _in_memory(session: Session, source: Any, wanted: Sequence[str], *, whole: bool) -> Table:
    """A relation, a frame, an Arrow table or stream, or a dict of columns. Only what is needed is converted."""
    import pyarrow as pa

    def needed(columns: Sequence[Any]) -> list[Any]:
        names = {str(column): column for column in columns}
        check_columns(session, wanted, list(names))
        by_case = {name.lower(): name for name in reversed(names)}
        chosen = {name if name in names else by_case[name.lower()] for name in wanted}
        for name in chosen:
            if by_case[name.lower()] != name and (whole or by_case[name.lower()] in chosen):
                raise InputError(f'{session.task}: two columns are called "{name}" but for letter case. Rename one.')
        return [column for name, column in names.items() if whole or name in chosen]

    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    like = None
    try:
        if isinstance(source, duckdb.DuckDBPyRelation):
            source = source.project(", ".join(map(identifier, needed(source.columns))))
            if session.has_database:
                return session.register(source)
            return session.load(session.register(source.to_arrow_reader()))
        if isinstance(source, list) and all(isinstance(row, Mapping) for row in source):
            source = {name: [row.get(name) for row in source] for name in {key: 0 for row in source for key in row}}
        if isinstance(source, Mapping):
            table = pa.table({str(name): source[name] for name in needed(list(source))})
        elif pandas and isinstance(source, pandas.DataFrame):
            source = source.reset_index() if any(set(source.index.names) - set(source.columns)) else source
            frame = source[needed(list(source.columns))]
            for name, kind in frame.dtypes.items():
                if isinstance(kind, pandas.PeriodDtype):  # which Arrow would hand on as a bare count since 1970
                    frame = frame.astype({name: "datetime64[us]"})
            table = pa.Table.from_pandas(frame, preserve_index=False)
            like = source.head(0).copy() if whole else None
        elif polars and isinstance(source, polars.DataFrame | polars.LazyFrame):
            table = pa.table(source.lazy().select(polars.nth(_places(source, needed))).collect())
            like = source.lazy().clear().collect() if whole else None
        elif isinstance(source, pa.Table | pa.RecordBatch):
            table = pa.table(source.select(needed(source.column_names)))
        elif hasattr(source, "__arrow_c_stream__") or hasattr(source, "scanner"):
            stream = source.scanner().to_reader() if hasattr(source, "scanner") else source
            reader = pa.RecordBatchReader.from_stream(stream)
            columns = ", ".join(map(identifier, needed(reader.schema.names)))
            return session.load(session.register(reader), columns)  # a stream can be read only once
        else:
            raise InputError(
                f"{session.task}: cannot read a {type(source).__name__}. A source is a file, a table's name, "
                "a DuckDB relation, an Arrow, pandas or Polars table, a dict of columns, a list of rows as dicts, or a result."
            )
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise InputError(f"{session.task}: the columns do not make a table: {error}") from None
    return dataclasses.replace(session.register(table), is_small=table.num_rows < files.SMALL_ROWS, like=like)


def _places(frame: Any, needed: Any) -> list[int]:
    """Polars reads some names as patterns, so its columns are chosen by position."""
    names = frame.collect_schema().names()
    return [names.index(name) for name in needed(names)]

"""A pipeline file, read and checked as far as that needs no data."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import catalog, files, output
from ..catalog import Step
from ..errors import InputError, naming, suggestion
from ..runner import with_keys
from ..scripts import check_target
from ..sources import read_by
from .parameters import Parameters

FORMAT_VERSION = 1
TOP_KEYS = {
    "format_version": int,
    "database": str,
    "step_folders": list,
    "parameters": dict,
    "defaults": dict,
    "steps": dict,
}
STAGE_KEYS = {
    "run": str,
    "sql": str,
    "source": str,
    "query": str,
    "where": str,
    "into": str,
    "output": str | list,
    "show": bool,
}
USERS_SQL = Step("sql", "", "FROM {{ source }}", "Your own SQL.", "a row of the query", {}, (), passes_rows=True)


@dataclass(frozen=True)
class Stage:
    """One entry of the file: a step with its arguments, under the name that later entries know it by."""

    name: str
    step: Step
    values: dict[str, Any]
    source: str | None
    query: str | None
    where: str | None
    into: str | None
    outputs: list[str]
    show: bool

    @property
    def table(self) -> str:
        return f'temp."{self.name}"'

    @property
    def format(self) -> str | None:
        return self.step.source_format(self.values)

    @property
    def inputs(self) -> list[str]:
        """The tables and files that it names."""
        return [*filter(None, [self.source]), *self.step.tables_named(self.values), *read_by(self.query)]


@dataclass(frozen=True)
class Pipeline:
    path: Path
    database: str | None
    stages: dict[str, Stage]


def read(path: str | os.PathLike[str], given: Mapping[str, Any]) -> Pipeline:
    path = Path(path)
    with naming(str(path)):
        try:
            document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise InputError(f"cannot be read as a pipeline: {getattr(error, 'strerror', error)}.") from None
        if document.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
            raise InputError(f"this release reads format_version {FORMAT_VERSION} only. Upgrade duckeval.")
        for key in document.keys() - TOP_KEYS.keys():
            raise InputError(f'there is no setting "{key}". {suggestion(key, TOP_KEYS, "settings")}')
        _check_types(document, TOP_KEYS)
        if not document.get("steps"):
            raise InputError("there are no steps. Start each with a line such as [steps.report].")
        parameters = Parameters(document.get("parameters", {}), given)
        defaults = parameters.in_value(document.get("defaults", {}))
        database = parameters.in_value(document.get("database"))
        step_files = _step_files([path.parent / str(folder) for folder in document.get("step_folders", [])])

    stages: dict[str, Stage] = {}
    for name, entry in document["steps"].items():
        with naming(f'step "{name}"'):
            stages[name] = _stage(name, entry, parameters, defaults, step_files, stages)
            for later in set(stages[name].inputs) & (document["steps"].keys() - stages.keys()):
                raise InputError(f'it reads "{later}", which comes after it. Steps run in the order of the file.')
    taken = {name for stage in stages.values() for name in [*stage.values, *stage.values.get("args", ())]}
    for name in defaults.keys() - taken:
        raise InputError(f'{path}: no step takes the default "{name}". {suggestion(name, taken, "arguments")}')
    _check_targets(stages, [str(path), database or ""])
    return Pipeline(path, database, stages)


def _check_types(entry: Mapping[str, Any], types: Mapping[str, Any]) -> None:
    words = {
        int: "a whole number",
        str: "a text",
        list: "a list",
        dict: "a table, as in [steps.NAME]",
        bool: "true or false",
    }
    for key in entry.keys() & types.keys():
        if not isinstance(entry[key], types[key]):
            raise InputError(f"{key} must be {words.get(types[key], 'a text or a list')}.")


def _step_files(folders: Sequence[Path]) -> dict[str, Path]:
    found = dict(catalog.step_files())
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f'there is no folder "{folder}". Step folders are found from the folder of this file.')
        for path in sorted(folder.glob("*.sql")):
            if found.setdefault(path.stem, path) != path:
                raise InputError(f'there is already a step "{path.stem}". Rename {path}.')
    return found


def _stage(
    name: str,
    entry: Any,
    parameters: Parameters,
    defaults: Mapping[str, Any],
    step_files: Mapping[str, Path],
    earlier: Mapping[str, Stage],
) -> Stage:
    if not re.fullmatch(r"(?!duckeval_)[a-z_][a-z0-9_]*", name) or not isinstance(entry, dict):
        raise InputError("write a step as [steps.NAME], with a name of small letters, digits and underscores.")
    is_sql = {key for key in ("sql", "query", "where") if isinstance(entry.get(key), str)}
    entry = {key: parameters.in_sql(one) if key in is_sql else parameters.in_value(one) for key, one in entry.items()}
    _check_types(entry, STAGE_KEYS)
    given = {key: value for key, value in entry.items() if key not in STAGE_KEYS}
    if "sql" in entry:
        for key in [*given, *entry.keys() & {"run", "source", "query", "where"}]:
            raise InputError(f"sql is a whole query, and takes no {key}.")
        step, values, query = USERS_SQL, {}, entry["sql"]
    else:
        step = _step(entry.get("run", name).replace("-", "_"), step_files)
        query, given = step.split_query(entry.get("source"), entry.get("query"), given)
        if ("source" in entry) == (query is not None):
            raise InputError("give either a source (an earlier step, a file or a table) or a query.")
        if not step.wraps and isinstance(
            given.get("args"), dict
        ):  # for an argument that is named like a key, as run is
            given |= given.pop("args")
        shared = _defaults_for(step, given, defaults)
        if (before := earlier.get(entry.get("source", ""))) and step.reads_result:
            given = dict(with_keys(step, {**shared, "by": None, **given}, before.step.keys(before.values)))
        values = step.bind({**shared, **given})
    outputs = entry.get("output", [])
    return Stage(
        name, step, values, entry.get("source"), query, entry.get("where"),
        entry.get("into"), [outputs] if isinstance(outputs, str) else list(map(str, outputs)), entry.get("show", False),
    )  # fmt: skip


def _step(name: str, step_files: Mapping[str, Path]) -> Step:
    if name not in step_files:
        raise InputError(f'there is no step "{name}" to run. {suggestion(name, step_files, "steps")} Set run, or sql.')
    return catalog.find(name) if name in catalog.step_files() else catalog.parse(step_files[name])


def _defaults_for(step: Step, given: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults that the step takes, or that the step it wraps does."""
    taken = dict(step.arguments)
    if step.wraps and given.get("step") in catalog.step_files():
        taken |= catalog.find(given["step"]).arguments
    if step.reads_result:  # its baseline is a table, where that of the others is a column
        taken.pop("baseline", None)
    nested = given["args"] if isinstance(given.get("args"), dict) else {}
    return {name: value for name, value in defaults.items() if name in taken and name not in nested}


def _check_targets(stages: Mapping[str, Stage], also_read: Sequence[str]) -> None:
    """Refuse, before any work is done, an output that cannot be written, is written twice or is an input."""
    names = list(stages)
    inputs = [
        one for at, stage in enumerate(stages.values()) for one in stage.inputs if one.strip('"') not in names[:at]
    ]
    written: set[object] = set()
    for stage in stages.values():
        with naming(f'step "{stage.name}"'):
            if stage.into and files.is_file(stage.into):
                raise InputError("into names a table. For a file, use output.")
            check_target(stage.step, stage.into, inputs)
            for path in stage.outputs:
                output.check_target(path, None, [*inputs, *also_read], has_checks=stage.step.gives_checks)
            for target in [*(Path(path).resolve() for path in stage.outputs), *filter(None, [stage.into])]:
                if target in written:
                    raise InputError(f'"{target}" is written twice.')
                written.add(target)

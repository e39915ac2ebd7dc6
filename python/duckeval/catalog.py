"""The steps, as their files' headers describe them."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from .arguments import Argument, Wanted
from .errors import InputError, suggestion

PACKAGE = Path(__file__).parent
# A wheel carries the SQL folders inside the package; a checkout has them at its top.
SQL_ROOT = PACKAGE if (PACKAGE / "sqlsteps").is_dir() else PACKAGE.parents[1]
STEP_FOLDER = SQL_ROOT / "sqlsteps"
STEP_FILE = re.compile(r"/\*\n(?P<header>.*?)\*/\n(?P<query>.*?)(?:\n/\*\n(?P<example>\[example\].*)\*/\n)?", re.S)
NAME_CLASH = 'the by column "{}" has the name of a column of the result. Rename it in a view or a query.'


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    meaning: str
    range: tuple[float, float] | None = None
    better: str | None = None
    undefined: str | None = None  # when it is NULL, as a clause
    count: bool = False  # a sum of weights: BIGINT unless the step is weighted
    key: bool = False  # says which row this is, and measures nothing
    only_with: str | None = None  # the argument without which it is left out
    bounds: str | None = None  # the wrapped step's column that it is a bound of


ROWS = Column("rows", "Rows evaluated.")
N = Column("n", "Their total weight.", count=True)
DROPPED = Column("dropped", "Rows left out for a missing value.")


@dataclass(frozen=True)
class Example:
    working: str
    rows: str
    arguments: dict[str, Any]
    expect: dict[str, str]
    tables: dict[str, str] = field(default_factory=dict)  # further rows, by the name that an argument gives them
    only: str = "true"  # the rows of the result that `expect` speaks of


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    family: str
    template: str = field(repr=False)
    summary: str
    row: str
    arguments: dict[str, Argument]
    own_columns: tuple[Column, ...]
    example: Example | None = None
    convention: str = ""
    tally: str | None = None
    resamples: str | None = None  # the units that it draws for bootstrap itself, such as queries
    gathers: str | None = None  # for a step that makes a tally: the CTE after which it reads no more rows
    finishes: bool = False  # it runs the step that it wraps on tallies, and gives that step's rows
    passes_rows: bool = False
    reads_result: bool = False  # its source is a table of figures, every column of which it reads
    finds_columns: bool = False  # it looks for its columns itself, among several spellings
    fixed_columns: tuple[str, ...] = ()  # those that its source must have, under these very names
    keeps_slices: bool = True
    stands_alone: bool = False  # no step may wrap it
    explained_by: str | None = None  # the step whose result goes with this one's failed verdict
    picture: dict[str, Any] = field(default_factory=dict)  # its kind, and the arguments of the function that draws it
    exempt: dict[str, str] = field(default_factory=dict)

    @property
    def is_summary(self) -> bool:
        return self.row == "a slice"

    @property
    def can_be_wrapped(self) -> bool:
        return self.is_summary and not self.stands_alone

    @property
    def is_served_by_tally(self) -> bool:
        """A tally has no ids, and no second model or other columns."""
        return bool(self.tally) and not {"id", "baseline", "columns"} & self.arguments.keys()

    @property
    def wrappable(self) -> list["Step"]:
        return [step for step in all_steps() if self.can_wrap(step)]

    def can_wrap(self, step: "Step") -> bool:
        return step.is_served_by_tally if self.finishes else step.can_be_wrapped

    @property
    def has_intervals(self) -> bool:
        return "weight_kind" in self.arguments

    @property
    def judges_clusters(self) -> bool:
        return "cluster" in self.arguments

    def shown_as(self, values: Mapping[str, Any]) -> "Step":
        """The step whose kind of result this gives."""
        if not self.finishes:
            return self
        inner = self.reader(values)
        bounds = [one for one in self.own_columns if any(one.bounds == column.name for column in inner.columns)]
        return replace(inner, own_columns=(*inner.own_columns, *bounds)) if bounds else inner

    @property
    def gives_checks(self) -> bool:
        return {"rule", "metric", "value", "passed", "status"} <= {column.name for column in self.columns}

    def keys(self, values: Mapping[str, Any]) -> list[str]:
        """The columns that say which row of the result is which."""
        return [*self.slice_columns(values), *(column.name for column in self.shown_as(values).columns if column.key)]

    def slice_columns(self, values: Mapping[str, Any]) -> list[str]:
        """The `by` columns that the result has."""
        return list(values.get("by") or ()) if self.keeps_slices else []

    @property
    def wraps(self) -> bool:
        return "step" in self.arguments

    @property
    def public_arguments(self) -> dict[str, Argument]:
        return {name: one for name, one in self.arguments.items() if not one.internal}

    def reader(self, given: Mapping[str, Any]) -> "Step":
        """The step that reads the source: the wrapped one, if there is one."""
        return find(given["step"]) if self.wraps and str(given.get("step")) in step_files() else self

    def split_query(self, source: Any, query: Any, given: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
        """The SELECT, and the arguments. Beside a source, `query` is a column for a step that has one of that name."""
        is_column = query is not None and source is not None and "query" in self.reader(given).arguments
        return (None, {**given, "query": query}) if is_column else (query, dict(given))

    def source_format(self, values: Mapping[str, Any]) -> str | None:
        source = self.reader(values).arguments.get("source")
        return source.format if source else None

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return (ROWS, N, *self.own_columns, DROPPED) if self.is_summary else self.own_columns

    @property
    def reserved_names(self) -> list[str]:
        """The names that a `by` column cannot have."""
        names = [column.name for column in self.columns] if self.keeps_slices else ["metric"]
        return [*names, DROPPED.name] if self.tally and not self.is_summary else names

    def bind(self, given: Mapping[str, Any], **internal: Any) -> dict[str, Any]:
        """A checked value for every argument but the source, defaults filled in. Internal ones are refused in `given`."""
        given = {name: value for name, value in given.items() if value is not None}
        if self.wraps:
            given = self._nested(given)
        for name in given.keys() - self.public_arguments.keys():
            hint = suggestion(name, self.public_arguments, "arguments")
            raise InputError(f'{self.name}: there is no argument "{name}". {hint}')
        given |= internal
        values = {
            name: self._cleaned(argument, given.get(name))
            for name, argument in self.arguments.items()
            if name != "source"
        }
        for name, one in self.arguments.items():
            if one.default_with and name not in given and one.default_with not in given:
                values[name] = None
        for name in values.get("by") or ():
            if name.lower() in self.reserved_names:
                raise InputError(f"{self.name}: {NAME_CLASH.format(name)}")
        for present, absent, message in self.conflicts():
            if all(values[name] is not None for name in present) and all(values[name] is None for name in absent):
                raise InputError(f"{self.name}: {message}")
        return values

    def conflicts(self) -> Iterator[tuple[Sequence[str], Sequence[str], str]]:
        """The calls that are refused: which arguments they give, which they lack, and the message."""
        for name, one in self.arguments.items():
            for other in one.needs:
                yield [name], [other], f"{name} needs {other} too. {self.arguments[other].help}"
            for other in one.excludes:
                yield [name, other], [], f"give {name} or {other}, not both."
            if one.unless:
                yield [], [name, *one.unless], f"give {' or '.join([name, *one.unless])}."

    def _nested(self, given: dict[str, Any]) -> dict[str, Any]:
        """Sort flat and nested arguments into this step's own and the wrapped step's."""
        flat = {**(self._cleaned(self.arguments["args"], given.pop("args", None)) or {}), **given}
        own = {name: flat.pop(name) for name in self.arguments if name in flat}
        return {**own, "args": flat}

    def _cleaned(self, argument: Argument, value: Any) -> Any:
        try:
            cleaned = argument.clean(value)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"{self.name}: {argument.refusal(value)}") from None
        if cleaned is None and argument.required:
            raise InputError(f"{self.name}: {argument.requirement}. None was given.")
        if argument.kind == "step" and not (cleaned in step_files() and self.can_wrap(find(cleaned))):
            misspelt = "" if cleaned in step_files() else cleaned  # a real step is no slip for another
            hint = suggestion(misspelt, (step.name for step in self.wrappable), "choices")
            raise InputError(f"{self.name}: {argument.requirement}. Got {value!r}. {hint}")
        return cleaned

    def columns_read(self, values: Mapping[str, Any]) -> list[str]:
        """The source's columns that these values name, a wrapped step's included."""
        if self.finishes:
            return list(values.get("by") or ())
        if self.finds_columns or self.reader(values).finds_columns:
            return []
        names: list[str] = list(self.fixed_columns)
        for name, value in values.items():
            one = self.arguments[name]
            is_passed_on = self.wraps and name in self.reader(values).arguments
            if one.item_kind == "column" and value and values.get(one.moves_to or "") is None and not is_passed_on:
                is_label = name in ("actual", "predicted") and self.tally in ("label", "score")
                names += [
                    Wanted.of(each, "key" if is_label else one.holds) for each in (value if one.is_list else [value])
                ]
        if "step" in values:
            inner = find(values["step"])
            own = {name: values[name] for name in values.keys() & inner.public_arguments.keys()}
            names += inner.columns_read(inner.bind({**own, **values["args"]}))
        return names

    def runs_users_sql(self, values: Mapping[str, Any]) -> bool:
        return any(one.kind == "sql" for one in self.reader(values).arguments.values())

    def reads_every_column(self, values: Mapping[str, Any]) -> bool:
        """Rows that are resampled one by one are told apart by all their values."""
        reader = self.reader(values)
        draws_rows = self.wraps and "replicates" in self.arguments and not (reader.tally or reader.resamples)
        return (
            self.passes_rows
            or self.reads_result
            or self.finds_columns
            or reader.finds_columns
            or self.runs_users_sql(values)
            or draws_rows
        )

    def tables_named(self, values: Mapping[str, Any]) -> list[str]:
        names: list[str] = []
        self.with_tables(values, lambda table, *_: names.append(str(table)))
        return names

    def with_tables(
        self, values: Mapping[str, Any], open: Callable[[Any, list[str], str | None], Any]
    ) -> dict[str, Any]:
        """The values, with `open(table, the columns it must have, its format)` in place of each table, a wrapped step's too."""
        opened = dict(values)
        for name, value in values.items():
            one = self.arguments[name]
            if one.kind == "table" and value is not None:
                named = {key: values.get(key) for key in one.reads}
                opened[name] = open(value, self.columns_read(named), one.format)
        if self.wraps:
            inner = find(values["step"])
            known = values["args"]
            given = {name: value for name, value in {**values, **known}.items() if value is not None}
            inner_opened = inner.with_tables(
                {name: given.get(name, one.default) for name, one in inner.arguments.items()}, open
            )
            opened["args"] = {name: inner_opened.get(name, value) for name, value in known.items()}
        return opened


@cache
def shared(name: str) -> dict[str, Any]:
    """The arguments, the sets of columns or the settings that all steps draw on."""
    return tomllib.loads((STEP_FOLDER / "_shared" / f"{name}.toml").read_text(encoding="utf-8"))


def argument(name: str, like: str | None = None, **fields: Any) -> Argument:
    """An argument from the shared vocabulary, with these fields changed."""
    return Argument(name, **{**shared("arguments").get(like or name, {}), **fields})


def parse(path: Path) -> Step:
    try:
        parts = STEP_FILE.fullmatch(path.read_text(encoding="utf-8-sig"))
        if not parts:
            raise InputError(f"{path}: a step starts with its header, as TOML inside /* and */.")
        header = tomllib.loads(parts["header"] + (parts["example"] or ""))
        own = header.pop("arguments", {})
        example = header.pop("example", None)
        takes = header.pop("takes") + ["merged"] * ("tally" in header)  # by which from_tally gives it a tally
        return Step(
            name=path.stem,
            family=path.parent.name,
            template=parts["query"],
            arguments={name: argument(name, **own.get(name, {})) for name in takes},
            own_columns=tuple(_columns(header.pop("columns"))),
            example=example and Example(**example),
            **header,
        )
    except KeyError as error:
        raise InputError(f"{path}: the header lacks {error}.") from None
    except (TypeError, ValueError) as error:
        raise InputError(f"{path}: the header is not a step's: {error}.") from None


load = cache(parse)  # for our own steps, which do not change while a program runs


def _columns(entries: dict[str, Any]) -> Iterator[Column]:
    """A header's columns. The entry `like` stands for a shared set of them, or for all of another step's."""
    for name, fields in entries.items():
        if name != "like":
            yield Column(name, **fields)
        elif fields in shared("columns"):
            yield from _columns(shared("columns")[fields])
        else:
            yield from find(fields).own_columns


@cache
def step_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(STEP_FOLDER.glob("[!_]*/*.sql"))}


def find(name: str) -> Step:
    """The step of that name, written with underscores or hyphens."""
    if path := step_files().get(name.replace("-", "_")):
        return load(path)
    raise InputError(f'There is no step "{name}". {suggestion(name, step_files(), "steps")}')


def all_steps() -> list[Step]:
    return [load(path) for path in step_files().values()]

"""A step's template and arguments, rendered as one SQL statement."""

import math
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import jinja2

from . import formulas
from .arguments import Argument
from .catalog import DROPPED, ROWS, STEP_FOLDER, Column, N, Step, all_steps, find, shared
from .errors import InputError
from .quoting import identifier, literal, literals

INCLUDE = re.compile(r'^( *)\{% include "(.+?)" %\}\n', re.M)
# A line that holds only a list is left out with the list.
LIST_LINE = re.compile(r"^( *\{\{ (\w+) \| each\(.*\) \}\}\n)", re.M)
# Jinja would strip the indentation before a tag that SQL follows on the same line.
INLINE_IF = re.compile(r"^( +)\{% (?=if [^%]*%\}.)", re.M)
# A step reads a text file as text. A user's own SQL needs types, and gets those that fit the whole file.
AS_TEXT, SNIFFED = "all_varchar = true", "sample_size = -1, files_to_sniff = -1"


@dataclass(frozen=True)
class Table:
    """A source as SQL: what follows FROM, and whether it is cheaper kept than read a second time."""

    sql: str
    costly: bool = False
    is_small: bool = False
    is_remote: bool = False  # another engine will read it, so the SQL must be plain
    like: Any = field(
        default=None, compare=False
    )  # for rows from a pandas or Polars frame: an empty one with its types

    def __str__(self) -> str:
        return self.sql

    @property
    def storage(self) -> str:
        return "MATERIALIZED" if self.costly else "NOT MATERIALIZED"


@dataclass(frozen=True, eq=False)
class Value:
    """An argument as a template sees it: SQL when substituted, true when given."""

    argument: Argument
    value: Any

    def __str__(self) -> str:
        return self.argument.sql(self.value)

    def __bool__(self) -> bool:
        return self.value is not None

    def __eq__(self, other: object) -> bool:
        return bool(self.value == other)

    @property
    def text(self) -> str:
        """A column's quoted name as a string, for messages."""
        return literal(str(self))

    @property
    def name(self) -> str:
        """A column's bare name, or some SQL, as a string."""
        return literal(self.value)

    @property
    def names(self) -> list[str]:
        return list(self.value or ()) if self.argument.is_list else [self.value]

    @property
    def first(self) -> str:
        """The first of a list of columns."""
        return identifier(self.value[0])

    @property
    def storage(self) -> str:
        return str(self.value.storage)

    def __getattr__(self, name: str) -> Any:
        """What the header says of the step that the argument names, such as its tally."""
        if name.startswith("_") or self.argument.kind != "step":
            raise AttributeError(name)
        return getattr(find(self.value), name)


class MetricCatalog:
    """Each metric's range and direction, as a subquery. Every header is read for it, so it waits until it is used."""

    def __str__(self) -> str:
        def span(column: Column) -> tuple[float, float]:
            return column.range or (-math.inf, math.inf)

        directed = (one for step in all_steps() for one in step.columns if one.better)
        widest = {one.name: one for one in sorted(directed, key=lambda one: span(one)[1] - span(one)[0])}
        names: dict[tuple[str | None, bool, float, float], list[str]] = {}
        for column in widest.values():
            names.setdefault((column.better, column.count, *span(column)), []).append(column.name)
        rows = "".join(
            f"\n    ({literals(metrics)}, '{better}', {is_count}, '{low}'::DOUBLE, '{high}'::DOUBLE),"
            for (better, is_count, low, high), metrics in names.items()
        )
        columns = "better, is_count, lowest, highest"
        return f"(SELECT unnest(metrics) AS metric, {columns} FROM (VALUES{rows}\n) AS t(metrics, {columns}))"


@jinja2.pass_context
def each(context: jinja2.runtime.Context, columns: Value, pattern: str, separator: str = " ") -> str:
    """The pattern once for each column, with {name}, {text} and the position {i} filled in."""
    pattern = formulas.inlined(pattern) if context["inline"] else pattern
    return separator.join(
        pattern.format(name=identifier(name), text=literal(name), i=position)
        for position, name in enumerate(columns.value or (), start=1)
    )


def hashed(table: str) -> str:
    """A small table, as the side of a join that is hashed. Passed through a list, it looks to the planner as small as it is."""
    return f"(SELECT unnest(list(duckeval_row), max_depth := 2) FROM {table} AS duckeval_row)"


ENVIRONMENT = jinja2.Environment(trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined)
ENVIRONMENT.filters["each"] = each
# Compiling a template takes as long as running it on a small table, so Jinja keeps the result in the temporary folder.
ENVIRONMENT.bytecode_cache = jinja2.FileSystemBytecodeCache()


def whole_template(template: str) -> str:
    """A template with its shared fragments in place, each indented like the tag that names it."""

    def fragment(tag: re.Match[str]) -> str:
        text = (STEP_FOLDER / "_shared" / tag[2]).read_text(encoding="utf-8")
        return textwrap.indent(whole_template(text), tag[1])

    text = INCLUDE.sub(fragment, LIST_LINE.sub(r"{% if \2 %}\n\1{% endif %}\n", template))
    return INLINE_IF.sub(r"\1{%+ ", text)


def constants(step: Step) -> dict[str, Any]:
    """What a template knows of its own header, and the settings that fragments assume unless it sets them."""

    def select_list(count_type: str) -> str:
        totals = {ROWS: 'slices.row_count AS "rows"', N: f"slices.n{count_type} AS n", DROPPED: "slices.dropped"}
        return ",\n    ".join(
            totals.get(column)
            or f"result.{identifier(column.name)}"
            + (f"{count_type} AS {identifier(column.name)}" if column.count and count_type else "")
            for column in step.columns
        )

    return {
        # A fragment may ask about any argument.
        **dict.fromkeys(shared("arguments").keys() - step.arguments.keys(), False),
        **shared("settings"),
        "metric_catalog": MetricCatalog(),
        "hashed": hashed,
        "this": step.name,
        "is_summary": step.is_summary,
        "weighted_columns": select_list(""),
        "unweighted_columns": select_list("::BIGINT"),
    }


@cache
def _compiled(step: Step, inline: bool) -> jinja2.Template:
    text = whole_template(step.template)
    loader = jinja2.FunctionLoader(lambda _: formulas.inlined(text) if inline else text)
    return loader.load(ENVIRONMENT, f"{step.name}, inlined" if inline else step.name, constants(step))


def render(step: Step, source: Table, values: Mapping[str, Any], *, inline: bool = False) -> str:
    """The step's statement for bound values. With `inline`, it needs no macro."""

    def wrapped(table: str, *by: Value | str, **passed: Value | str) -> str:
        """Another step on one of this step's CTEs: the one in the `step` argument, with its `args`, unless named."""
        given = {name: part.value if isinstance(part, Value) else part or None for name, part in passed.items()}
        inner = find(str(given.pop("step"))) if "step" in given else find(values["step"])
        slices = [name for part in by for name in (part.names if isinstance(part, Value) else [part])]
        internal = {name: given.pop(name) for name, one in inner.arguments.items() if one.internal and name in given}
        bound = inner.bind({**values.get("args", {}), **given, "by": slices}, **internal)
        return render(inner, Table(table, is_small=source.is_small), bound, inline=inline)

    if step.runs_users_sql(values):
        source = replace(source, sql=source.sql.replace(AS_TEXT, SNIFFED))
    arguments = {
        name: Value(
            step.arguments[name], formulas.inlined(value) if inline and step.arguments[name].kind == "sql" else value
        )
        for name, value in values.items()
    }
    try:
        return _compiled(step, inline).render(arguments, source=source, wrapped=wrapped, inline=inline).strip()
    except (jinja2.TemplateError, FileNotFoundError) as error:  # a user's own step may have any mistake
        raise InputError(f"{step.name}: the template cannot be rendered: {error}") from None


def subquery(step: Step, source: Table, values: Mapping[str, Any]) -> Table:
    """The step as a source for further SQL. It needs no macro."""
    return Table(f"({render(step, source, values, inline=True)})", is_small=source.is_small)

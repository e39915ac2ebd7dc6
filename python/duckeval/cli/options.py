"""Command-line options: those made from a step's arguments, and those that every step shares."""

import sys
from collections.abc import Sequence
from typing import Any

import click

from .. import markup, output
from ..arguments import Argument
from ..catalog import Step
from ..errors import InputError
from ..runner import OPTION_HELP
from ..sources import read_by

METAVARS = {
    "column": "COLUMN",
    "label": "LABEL",
    "number": "NUMBER",
    "integer": "N",
    "step": "STEP",
    "table": "TABLE",
    "rule": "RULE",
    "share": "METRIC=WEIGHT",
    "sql": "SQL",
    "name": "NAME",
    "span": "SPAN",
}

SOURCE = click.Argument(
    ["source"], nargs=-1, callback=lambda _context, _parameter, names: names if names[1:] else next(iter(names), None)
)
ENGINE = [
    click.Option(["--database", "connection"], metavar="FILE", help="The DuckDB database that holds the source table."),
    click.Option(["--memory-limit"], metavar="SIZE", help=OPTION_HELP["memory_limit"]),
    click.Option(["--threads"], type=click.IntRange(min=1), metavar="N", help=OPTION_HELP["threads"]),
    *(
        click.Option([f"--{name.replace('_', '-')}"], metavar=metavar, help=OPTION_HELP[name])
        for name, metavar in {"encoding": "NAME", "decimal": "MARK", "date_format": "FORMAT", "sheet": "NAME"}.items()
    ),
]
OUTPUT = [
    click.Option(
        ["--format"],
        type=click.Choice(list(output.FORMATS.values())),
        help="Default: what the name of the output file implies, or a table.",
    ),
    click.Option(
        ["--output", "-o", "paths"],
        multiple=True,
        metavar="FILE",
        help="Write to this file, whole or not at all. Repeat for several.",
    ),
]


def step_options(step: Step) -> list[click.Parameter]:
    """An option for each argument, and those that choose the rows."""
    arguments = _arguments(step)
    column = arguments.pop("query", None)
    return [
        *(
            _option(one, one.required and name in step.arguments)
            for name, one in arguments.items()
            if one.kind not in ("source", "arguments")
        ),
        click.Option(["--where"], metavar="SQL", help=OPTION_HELP["where"]),
        click.Option(
            ["--query"], metavar="COLUMN|SQL" if column else "SQL", help=column.help if column else OPTION_HELP["query"]
        ),
    ]


def _arguments(step: Step) -> dict[str, Argument]:
    """A step that wraps another takes that one's arguments too. Where steps differ, the option takes a list."""
    inner = [one for other in step.wrappable for one in other.public_arguments.values()] if step.wraps else []
    others = {
        one.name: one
        for one in sorted(inner, key=lambda one: one.is_list)
        if one.name not in step.arguments and not (step.finishes and one.item_kind == "column")
    }
    return step.public_arguments | others


def _option(argument: Argument, required: bool) -> click.Parameter:
    """Values are checked by the step, so that a mistake reads the same in every interface."""
    if argument.kind == "flag":
        return click.Option([f"--{argument.name}"], is_flag=True, default=None, help=argument.help)
    text = argument.help
    if argument.is_list:
        text += (
            " Repeat the option, or separate them with commas."
            if argument.kind == "numbers"
            else " Repeat for several."
        )
    if argument.default is not None:
        text += f" Default: {argument.default}."

    def given(_context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]) -> Any:
        if argument.kind == "numbers":
            values = tuple(part for value in values for part in value.split(","))
        if len(values) > 1 and not argument.is_list:
            raise click.BadParameter("it can be given only once here.")
        if argument.kind == "step":
            values = tuple(value.replace("-", "_") for value in values)
        return None if not values else values if len(values) > 1 else values[0]

    return click.Option(
        [f"--{argument.name.replace('_', '-')}", *["--rule"] * (argument.kind == "rules"), argument.name],
        multiple=True,
        callback=given,
        metavar=f"[{'|'.join(argument.choices)}]" if argument.choices else METAVARS[argument.item_kind],
        help=text + "  [required]" * required,
    )


def check_output(step: Step, paths: Sequence[str], format: str | None, given: dict[str, Any]) -> None:
    if not paths and format in ("parquet", "png") and sys.stdout.isatty():
        raise InputError(f"The format {format} cannot be shown on a terminal. Give --output FILE.")
    for path in paths:
        output.check_target(path, format, [*inputs(step, given), given["connection"]], step.gives_checks)


def inputs(step: Step, given: dict[str, Any]) -> list[str]:
    """The tables and files that a command's options name."""
    tables = [given.get(name) for name, one in _arguments(step).items() if one.kind in ("source", "table")]
    names = [name for table in tables for name in (table if isinstance(table, tuple) else [table])]
    return [*filter(None, names), *read_by(None if given.get("source") else given["query"])]


def emit(content: output.Writable, paths: Sequence[str], format: str | None) -> None:
    if paths:
        output.save_all(dict.fromkeys(paths, content), format)
    elif format in (None, "table"):
        click.echo(markup.as_text(content.blocks(), styled=True))  # click strips the styles off a pipe
    else:
        output.write(content, sys.stdout.buffer, str(format))
        sys.stdout.flush()

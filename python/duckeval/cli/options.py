"""Command-line options: those made from a step's arguments, and those that every step shares."""

import sys
from pathlib import Path
from typing import Any

import click

from .. import catalog, files, markup, output
from ..arguments import Argument
from ..catalog import Step
from ..errors import InputError
from ..runner import OPTION_HELP

METAVARS = {
    "column": "COLUMN",
    "label": "LABEL",
    "number": "NUMBER",
    "integer": "N",
    "step": "STEP",
    "table": "TABLE",
    "rule": "RULE",
}

SOURCE = click.Argument(["source"], required=False)
ROWS = [
    click.Option(["--where"], metavar="SQL", help=OPTION_HELP["where"]),
    click.Option(["--query"], metavar="SQL", help=OPTION_HELP["query"]),
]
ENGINE = [
    click.Option(["--database", "connection"], metavar="FILE", help="The DuckDB database that holds the source table."),
    click.Option(["--memory-limit"], metavar="SIZE", help=OPTION_HELP["memory_limit"]),
    click.Option(["--threads"], type=click.IntRange(min=1), metavar="N", help=OPTION_HELP["threads"]),
]
OUTPUT = [
    click.Option(
        ["--format"],
        type=click.Choice(list(output.FORMATS.values())),
        help="Default: what the name of the output file implies, or a table.",
    ),
    click.Option(["--output", "-o", "path"], metavar="FILE", help="Write to this file, whole or not at all."),
]


def step_options(step: Step) -> list[click.Parameter]:
    """An option for each argument. A step that wraps another takes that one's too."""
    arguments = {name: one for name, one in step.arguments.items() if one.kind not in ("source", "arguments")}
    options = [_option(argument, argument.required) for argument in arguments.values()]
    if step.wraps:
        inner = {name: one for other in catalog.summary_steps() for name, one in other.arguments.items()}
        options += [_option(one, False) for name, one in inner.items() if name not in step.arguments]
    return options


def _option(argument: Argument, required: bool) -> click.Parameter:
    """Values are checked by the step, so that a mistake reads the same in every interface."""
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
        return None if not values else values if argument.is_list else values[0]

    return click.Option(
        [f"--{argument.name.replace('_', '-')}"],
        multiple=True,
        callback=given,
        metavar=f"[{'|'.join(argument.choices)}]" if argument.choices else METAVARS[argument.item_kind],
        help=text + "  [required]" * required,
    )


def check_output(path: str | None, format: str | None, given: dict[str, Any]) -> None:
    """Refuse, before any work is done, an output that cannot be written or that is an input."""
    if path is None:
        if format == "parquet" and sys.stdout.isatty():
            raise InputError("Parquet cannot be shown on a terminal. Give --output FILE.")
        return
    output.format_of(path, format)
    names = [given["source"] or "", *files.named_in(given["query"] or "")]
    inputs = [one for name in names if files.is_file(name) for one in files.matches(name)]
    inputs += files.matches(given["connection"] or "")
    if Path(path).exists() and any(one.samefile(path) for one in inputs):
        raise InputError(f'"{path}" is an input, and the output would replace it. Choose another name.')


def emit(content: output.Writable, path: str | None, format: str | None) -> None:
    if path is not None:
        output.save(content, path, format)
    elif format in (None, "table"):
        click.echo(markup.as_text(content.blocks(), styled=True))  # click strips the styles off a pipe
    else:
        output.write(content, sys.stdout.buffer, str(format))
        sys.stdout.flush()

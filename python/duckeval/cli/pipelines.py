"""The commands that run a pipeline, or write it as a script."""

import sys
from typing import Any

import click

from .. import markup, output
from ..errors import Error
from ..pipeline.document import read
from ..pipeline.record import Outcome, Run
from ..pipeline.running import execute
from ..pipeline.script import script
from ..runner import Options
from .interrupts import stop_on_signal
from .options import ENGINE


def _settings(_context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in value for value in values):
        raise click.BadParameter("write it as NAME=VALUE.")
    return dict(value.split("=", 1) for value in values)


SET = click.Option(
    ["--set", "parameters"],
    multiple=True,
    callback=_settings,
    metavar="NAME=VALUE",
    help="Set a parameter of the file.",
)
REPORTS = click.Option(
    ["--output", "-o", "paths"],
    multiple=True,
    metavar="FILE",
    help="Write a report of the run, even if it fails: .html, JUnit .xml, .md, .json or .txt. Repeat for several.",
)


def run_command() -> click.Command:
    def run(file: str, parameters: dict[str, str], paths: tuple[str, ...], **options: Any) -> None:
        stop_on_signal()
        try:
            pipeline = read(file, parameters)
        except Error as error:
            output.save_refusal(paths, error)
            raise
        record, width = Run(pipeline), max(map(len, pipeline.stages))
        used = [name for stage in pipeline.stages.values() for name in [*stage.inputs, *stage.outputs]]
        for path in paths:
            output.check_target(path, None, [file, options["connection"] or "", *used], has_checks=True)
            if output.format_of(path, None) in ("csv", "parquet", *output.PICTURES):
                raise click.BadParameter("a run is written as .html, .xml, .md, .json or .txt.", param_hint="--output")

        def announce(outcome: Outcome) -> None:
            rows = "" if outcome.rows is None else f"{outcome.rows:,} row{'s' * (outcome.rows != 1)}"
            verdict = click.style(f"{outcome.verdict:11}", fg="red" if outcome.error else "green")
            click.echo(f"{outcome.name:{width}}  {verdict}  {outcome.seconds:6.2f} s  {rows}".rstrip())

        def finish() -> None:
            if shown := record.shown():
                click.echo(f"\n{markup.as_text(shown, styled=True)}")
            output.save_all(dict.fromkeys(paths, record))

        try:
            execute(pipeline, record, Options(**options, progress=sys.stderr.isatty()), announce)
        except Error as error:
            record.fail(error)
            finish()
            raise
        finish()

    return click.Command(
        "run",
        callback=run,
        params=[click.Argument(["file"]), SET, REPORTS, *ENGINE],
        help="Run a pipeline: the steps of a TOML file, in order. Outputs are stored only if every step holds.",
    )


def script_command(file: str) -> click.Command:
    def run(parameters: dict[str, str]) -> None:
        click.echo(script(read(file, parameters)), nl=False, color=True)

    return click.Command(file, callback=run, params=[SET], help="Write the pipeline as one script.")

"""The command line. Each step's command is made from its header when it is asked for."""

import gc
import sys
from itertools import groupby

import click

from .. import catalog
from ..errors import Error, suggestion
from ..markup import printable
from . import tools
from .pipelines import run_command
from .steps import evaluate_command, sql, step_command


class Commands(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name.replace("-", "_") in catalog.step_files():
            return step_command(catalog.find(cmd_name))
        if cmd_name in self.commands or cmd_name.startswith("-") or ctx.resilient_parsing:
            return self.commands.get(cmd_name)
        known = [*self.commands, *self._step_commands()]
        ctx.fail(f'There is no command "{cmd_name}". {suggestion(cmd_name, known, "commands")}')

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *self._step_commands()]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, command.get_short_help_str(90)) for name, command in self.commands.items()])
        for family, steps in groupby(catalog.all_steps(), lambda step: step.family):
            with formatter.section(f"Steps: {family}"):
                formatter.write_dl([(step.name.replace("_", "-"), step.summary) for step in steps])

    @staticmethod
    def _step_commands() -> list[str]:
        return [name.replace("_", "-") for name in catalog.step_files()]


@click.group(
    cls=Commands,
    commands=[
        evaluate_command(),
        run_command(),
        tools.steps,
        tools.check,
        sql,
        tools.macros,
        tools.install,
        tools.shell,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="duckeval")
def duckeval() -> None:
    """Exact, self-checking model evaluation in SQL, on DuckDB.

    \b
    Start with:
      duckeval evaluate predictions.csv --actual churned --score p
    """


def main() -> None:
    gc.freeze()  # or Python would search all that was imported for garbage, above all on leaving
    try:
        sys.exit(duckeval.main(standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except Error as error:
        click.echo("\n".join(map(printable, f"Error: {error}".split("\n"))), err=True)
        sys.exit(error.exit_status)
    except (click.Abort, KeyboardInterrupt):
        click.echo("Stopped.", err=True)
        sys.exit(130)

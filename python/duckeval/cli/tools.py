"""The commands about the steps themselves: list them, check them, and put them in DuckDB."""

import shutil
import signal
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path

import click

from .. import catalog, markup, scripts
from ..errors import Error, InputError, VerdictError
from ..session import Session


@click.command()
def steps() -> None:
    """List the steps."""
    width = max(map(len, catalog.step_files()))
    blocks = [
        markup.Block(family, rows=[[step.name.ljust(width), step.summary] for step in members], labels=2)
        for family, members in groupby(catalog.all_steps(), lambda step: step.family)
    ]
    click.echo(markup.as_text(blocks, styled=True))


@click.command()
@click.argument("names", metavar="[STEP]...", nargs=-1)
def check(names: tuple[str, ...]) -> None:
    """Run each step's worked example, and compare it with its answer from paper."""
    chosen = [catalog.find(name) for name in names] or catalog.all_steps()
    failures = 0
    for step in chosen:
        try:
            with Session(step.name) as session:
                verdict = session.script(scripts.example_script(step))
        except Error as error:
            verdict, failures = f"FAILED: {error}", failures + 1
        click.echo(f"{step.name:{max(len(one.name) for one in chosen)}}  {verdict}")
    if failures:
        raise VerdictError(f"{failures} of {len(chosen)} worked examples failed.")


@click.command()
@click.option("--persistent", is_flag=True, help="Store the macros in the database, not just for the connection.")
def macros(persistent: bool) -> None:
    """Write every step and formula as a DuckDB macro, for .read."""
    from ..macros import library

    click.echo(library(temporary=not persistent), nl=False)


@click.command()
@click.argument("database", type=click.Path(dir_okay=False))
def install(database: str) -> None:
    """Store the macros in a DuckDB database, replacing those of an earlier install."""
    from ..installing import install

    click.echo(f"Installed {install(database)} macros in {markup.printable(database)}.")


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="[DATABASE] [DUCKDB OPTIONS]...", nargs=-1, type=click.UNPROCESSED)
def shell(arguments: tuple[str, ...]) -> None:
    """Open the DuckDB shell with the macros loaded. The database is not changed."""
    from ..macros import library

    program = shutil.which("duckdb", path=Path(sys.executable).parent) or shutil.which("duckdb")
    if program is None:
        raise InputError("The duckdb program was not found. Install it with: pip install duckdb-cli")
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "duckeval.sql")
        script.write_text(library(), encoding="utf-8")
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the shell's to handle
        sys.exit(subprocess.run([program, "-cmd", f".read '{script}'", *arguments], check=False).returncode)

"""Write what is derived from the SQL files: the step and formula references, and the type stub that editors read."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from duckeval import catalog, formulas, functions
from duckeval.arguments import DESCRIPTIONS

ROOT = Path(__file__).parents[1]
NOTICE = "Generated from the SQL files by docs/make_reference.py."


def table(header: str, rows: Iterable[Iterable[str]]) -> str:
    lines = [header, " | ".join(["---"] * len(header.split("|"))), *(" | ".join(row) for row in rows)]
    return "\n".join(f"| {line} |" for line in lines)


def argument_row(argument):
    kind = ", ".join(f"`{choice}`" for choice in argument.choices) or DESCRIPTIONS[argument.kind]
    default = "required" if argument.required else "" if argument.default is None else f"`{argument.default}`"
    return f"`{argument.name}`", kind, default, argument.help


def column_row(column):
    meaning = column.meaning + (f" NULL if {column.undefined}." if column.undefined else "")
    span = " to ".join(f"{end:g}".replace("inf", "∞") for end in column.range or ())
    return f"`{column.name}`", meaning, span, column.better or ""


def steps_page() -> str:
    steps = catalog.all_steps()
    parts = [
        f"<!-- {NOTICE} -->\n# Steps",
        "Each step is a [Python function](python.md), a [command](command-line.md), a [script](scripts.md) and a\n"
        "[table macro](shell.md). The [conventions](conventions.md) hold for all of them. `by` columns come first in a result.",
        table("step | what it answers", ((f"[`{step.name}`](#{step.name})", step.summary) for step in steps)),
    ]
    for family, members in groupby(steps, lambda step: step.family):
        parts.append(f"## {family.capitalize()}")
        for step in members:
            parts += [
                f"### {step.name}",
                f"{step.summary} One row is {step.row}.",
                step.convention,
                table("argument | value | default | meaning", map(argument_row, step.public_arguments.values())),
                table("column | meaning | range | better", map(column_row, step.columns)),
            ]
    return "\n\n".join(parts) + "\n"


def formulas_page() -> str:
    parts = [
        f"<!-- {NOTICE} -->\n# Formulas",
        "The plain macros in `metrics_sql/`, which the steps call. They take expressions, not quoted names, and have no\n"
        "guards: as in any SQL aggregate, rows with a NULL are passed over. [The shell](shell.md) shows how to load them.",
    ]
    for topic, members in groupby(formulas.formulas().values(), lambda formula: formula.topic):
        rows = ((f"`{formula.name}({formula.signature})`", formula.summary) for formula in members)
        parts += [f"## {topic}.sql", table("macro | what it gives", rows)]
    return "\n\n".join(parts) + "\n"


def stub() -> str:
    imports = (
        "from collections.abc import Iterable, Mapping, Sequence\nfrom datetime import timedelta\nfrom os import PathLike\n"
        "from typing import Any, Literal\n\nfrom duckdb import DuckDBPyConnection\n\nfrom .result import Result"
    )
    definitions = (
        f'def {step.name}{functions.signature(step)}:\n    """{step.summary} One row is {step.row}."""'
        for step in catalog.all_steps()
    )
    return "\n\n".join([f"# {NOTICE}", imports, *definitions]) + "\n"


PAGES = {"docs/steps.md": steps_page, "docs/formulas.md": formulas_page, "python/duckeval/step_functions.pyi": stub}

if __name__ == "__main__":
    for path, make in PAGES.items():
        (ROOT / path).write_text(make(), encoding="utf-8")

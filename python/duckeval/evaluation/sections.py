"""The parts that every task's report has."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from .. import layout
from ..markup import Block, cell, name_of
from ..page import SLICES
from ..result import Result
from . import findings
from .chain import Chain
from .report import MOST_ROWS, Report

MOST_MATRICES = 3
MOST_CLASSES = 20  # in a matrix that is shown
POINTS = 300  # of each curve
MOST_CURVES = 10  # slices, up to which curves can be told apart


def first_model(chain: Chain, result: Result) -> list[dict[str, Any]]:
    """Models are compared on the same rows, so any one of them tells how many there are."""
    return [row for row in result if not chain.compares or row["model"] == chain.models[0]]


def total(chain: Chain, result: Result, name: str) -> float:
    return float(sum(row[name] or 0 for row in first_model(chain, result)))


def matrices(matrix: Result, slices: int, title: str = "Confusion matrix") -> list[Block]:
    """Grids, if they are few and small. A page has the heat maps in their place."""
    blocks = [Block(title, notes=["Too large to show here: see confusion_matrix."], made_by=[matrix])]
    if slices <= MOST_MATRICES and len(matrix) <= slices * MOST_CLASSES * (MOST_CLASSES + 1):
        blocks = layout.matrices(matrix, title)
    first, *rest = (replace(block, is_pictured=True, follows=place > 0) for place, block in enumerate(blocks))
    return [first.drawn(matrix.plot), *rest]


def beside_matrices(block: Block, report: Report) -> Block:
    """On a page, the block shares the section of the matrices before it."""
    return replace(block, follows=bool(report.sections) and report.sections[-1].is_pictured)


def over_slices(block: Block, result: Result, names: Sequence[str]) -> Block:
    """The block with a picture of some figures, if there are slices to compare."""
    names = [name for name in names if any(row[name] is not None for row in result)]
    return block.drawn(partial(result.plot, names)) if len(result) > 2 and names else block


def begin(chain: Chain, report: Report, metrics: Result, class_counts: Mapping[str, float], unit: str = "rows") -> None:
    """Begin the report with what was evaluated."""
    slices = first_model(chain, metrics)
    rows, n, dropped = (sum(row[name] for row in slices) for name in ("rows", "n", "dropped"))
    text = f"{rows:,} {unit}" + f" of total weight {cell(n)}" * bool(chain.values["weight"])
    text += f" in {len(slices):,} slices" * (len(slices) > 1)
    counts = [f"{cell(count)} {name}" for name, count in class_counts.items()]
    if counts:
        text += ": " + ", ".join(counts[:8]) + f" and {len(counts) - 8:,} more classes" * (len(counts) > 8)
    notes = [f"{text}."]
    if dropped:
        notes.append(
            f"{dropped:,} more {'was' if dropped == 1 else 'were'} dropped for a missing value{' in any model' * chain.compares}."
        )
    report.notes[:0] = notes
    if len(slices) > 1:
        names = ["rows", *["prevalence"] * ("prevalence" in metrics.columns), *["dropped"] * bool(dropped)]
        report.sections.insert(0, figures(metrics, SLICES, names))


def end(chain: Chain, report: Report, metrics: Result, headline: Sequence[str]) -> None:
    """End the report with the folds, if there are any."""
    report.findings += findings.emptied(metrics)
    if pooled := chain.pool(metrics.step.name):
        rows = [
            [name_of(row[name]) if name in pooled.keys else row[name] for name in pooled.columns]
            for row in pooled
            if row["metric"] in headline and row["pooled"] is not None
        ]
        cut = [f"The first {MOST_ROWS} rows are shown: see pool_folds."] if len(rows) > MOST_ROWS else []
        block = Block("Over folds", pooled.columns, rows[:MOST_ROWS], len(pooled.keys), notes=cut, made_by=[pooled])
        drawn = [name for name in headline if any(row["metric"] == name and row["mean"] is not None for row in pooled)]
        report.sections.append(block.drawn(partial(pooled.plot, drawn)) if drawn else block)


def figures(result: Result, title: str, names: Sequence[str]) -> Block:
    return layout.figures(result, title, names, MOST_ROWS)

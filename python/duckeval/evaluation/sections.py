"""The parts that every task's report has."""

from collections.abc import Mapping, Sequence
from typing import Any

from .. import layout
from ..markup import Block, cell, name_of
from ..result import Result
from . import findings
from .chain import Chain
from .report import MOST_ROWS, Report


def first_model(chain: Chain, result: Result) -> list[dict[str, Any]]:
    """Models are compared on the same rows, so any one of them tells how many there are."""
    return [row for row in result if not chain.compares or row["model"] == chain.models[0]]


def total(chain: Chain, result: Result, name: str) -> float:
    return float(sum(row[name] or 0 for row in first_model(chain, result)))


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
        report.sections.insert(0, figures(metrics, "Slices", names))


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
        report.sections.append(Block("Over folds", pooled.columns, rows[:MOST_ROWS], len(pooled.keys), notes=cut))


def figures(result: Result, title: str, names: Sequence[str]) -> Block:
    return layout.figures(result, title, names, MOST_ROWS)

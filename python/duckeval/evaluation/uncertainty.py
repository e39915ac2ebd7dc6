"""The parts of a report that say how sure its figures are: intervals, and tests against a baseline."""

from dataclasses import replace
from typing import Any

from .. import layout
from ..formulas import inlined
from ..markup import Block, cell
from ..result import Result
from . import findings
from .chain import Chain
from .report import MOST_ROWS, Report

# The ends of each metric's interval, a pair for each slice.
Intervals = dict[str, list[tuple[float | None, float | None]]]


def of_binary(chain: Chain, report: Report, metrics: Result, **arguments: Any) -> Intervals:
    if not chain.knows_its_sample:
        if chain.has_rows:
            report.notes.append("For intervals, say what the weights are: set weight_kind to count or importance.")
        return {}
    ends: dict[str, dict[str, tuple[float | None, float | None]]] = {}
    for row in chain.run("binary_intervals", **arguments):
        ends.setdefault(row["metric"], {})[layout.slice_name(row, metrics.by)] = row["lower"], row["upper"]
    slices = [layout.slice_name(row, metrics.by) for row in metrics]
    return {name: [by_slice.get(one, (None, None)) for one in slices] for name, by_slice in ends.items() if name}


def of_accuracy(chain: Chain, metrics: Result) -> Intervals:
    """Wilson's, which holds only for independent rows."""
    if chain.values["entity"] or (chain.values["weight"] and chain.values["weight_kind"] != "count"):
        return {}
    rates, sizes = (", ".join(f"'{row[name] or 0}'::DOUBLE" for row in metrics) for name in ("accuracy", "n"))
    ends = chain.session.rows(inlined(
        f"SELECT wilson_lower(rate * n, n, z) AS low, wilson_upper(rate * n, n, z) AS high FROM "
        f"(SELECT unnest([{rates}]) AS rate, unnest([{sizes}]) AS n, critical_value('{chain.values['level']!r}'::DOUBLE, NULL::DOUBLE) AS z)"
    ))  # fmt: skip
    return {"accuracy": [(row["low"], row["high"]) for row in ends]}


def beside(block: Block, intervals: Intervals, level: float) -> Block:
    """A block of figures with an interval after each that has one."""

    def text(name: str, place: int) -> str:
        low, high = intervals[name][place] if name in intervals else (None, None)
        return "" if low is None else f"[{cell(low)}, {cell(high)}]"

    title = f"{level * 100:g}% interval"
    if not block.meanings:  # a row a slice, of which a long table shows the first and the last
        half = len(block.rows) // 2 if block.notes else len(block.rows)
        places = [*range(half), None, *range(-half, 0)]
        shown = [name in intervals and at >= block.labels for at, name in enumerate(block.header)]
        body = [
            [
                f"{cell(one)} {text(name, at)}" if has and at is not None else one
                for name, has, one in zip(block.header, shown, row, strict=True)
            ]
            for at, row in zip(places, block.rows, strict=False)
        ]
        heading = [f"{name} [{level * 100:g}%]" if has else name for name, has in zip(block.header, shown, strict=True)]
        longer = block.whole
        return replace(
            block, header=heading, rows=body, whole=(lambda: beside(longer(), intervals, level)) if longer else None
        )
    if not any(row[0] in intervals for row in block.rows):
        return block
    header = [block.header[0], *(part for name in block.header[1:] for part in (name, title))]
    rows = [
        [name, *(part for at, one in enumerate(values) for part in (one, text(name, at)))]
        for name, *values in block.rows
    ]
    return replace(block, header=header, rows=rows)


def add_comparison(chain: Chain, step: str, **arguments: Any) -> None:
    """Who gives a baseline asks this above all, so it leads the report."""
    if not chain.baseline:
        return
    is_sliced = chain.values["by"] != ["model"]
    comparisons = {"": chain.run(step, chain.challengers, step + "_overall" * is_sliced, by=["model"], **arguments)}
    if is_sliced:
        comparisons[", in each slice"] = chain.run(step, chain.challengers, **arguments)
    for where, tests in comparisons.items():
        names = [*tests.keys, "value", "baseline", "difference", "lower", "upper", "p_value"]
        names += ["p_adjusted"] * any(row["p_adjusted"] != row["p_value"] for row in tests)
        title = f"Against the baseline, {chain.baseline}{where}"
        chain.leading_sections.append(layout.table(tests, title, names, MOST_ROWS).drawn(tests.plot))
        chain.leading_findings += findings.against_baseline(tests, 1 - chain.values["level"])

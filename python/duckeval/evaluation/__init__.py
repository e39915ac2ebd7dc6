"""The main job: choose the task, chain its steps, and say what stands out."""

import os
from collections.abc import Sequence
from typing import Any, Literal

from ..errors import InputError
from ..runner import Options, open_tables, opened
from ..session import Connection
from .chain import Chain
from .choice import choose_task
from .report import Report
from .request import EVALUATE, check_arguments
from .splits import hold_out
from .tasks import TASKS

__all__ = ["Report", "evaluate"]

Label = str | float | bool


def evaluate(
    source: Any = None,
    actual: str | None = None,
    *,
    score: str | Sequence[str] | None = None,
    predicted: str | Sequence[str] | None = None,
    task: Literal["binary", "classification", "regression", "forecast"] | None = None,
    positive: Label | None = None,
    threshold: float | None = None,
    classes: Sequence[Label] | None = None,
    unknown: Label | None = None,
    features: int | None = None,
    fold: str | None = None,
    baseline: str | None = None,
    entity: str | None = None,
    level: float = 0.95,
    split: str | None = None,
    id: str | None = None,
    time: str | None = None,
    series: str | None = None,
    cutoff: str | None = None,
    history: Any = None,
    season: int | None = None,
    gaps: Literal["error", "ignore"] | None = None,
    weight: str | None = None,
    weight_kind: Literal["count", "importance"] | None = None,
    by: str | Sequence[str] | None = None,
    missing: Literal["error", "drop", "unknown"] = "error",
    label_case: Literal["error", "ignore", "match"] = "error",
    connection: Connection | str | os.PathLike[str] | None = None,
    where: str | None = None,
    query: str | None = None,
    memory_limit: str | None = None,
    threads: int | None = None,
    progress: bool = False,
    **tuning: Any,
) -> Report:
    """Evaluate a table of predictions, and say in plain words what stands out.

    Give `score` for scores or probabilities of one class, or `predicted` for labels or numbers. Several columns are
    compared side by side, on the same rows. `fold` pools out-of-fold predictions. The task follows from the
    arguments and the values, unless `task` names it. The other arguments are those of the steps: see
    `binary_metrics`, `classification_metrics`, `regression_metrics` and `forecast_metrics`.

    `baseline` adds paired tests against another model's column. `split` names a column that marks validation and test
    rows: the threshold is tuned on the first and locked, and only the second are judged. `tuning` is the arguments of
    `tune_threshold`, such as `min_recall`.

    The report holds each step's result by name, such as `report["binary_metrics"]`, and `report.findings`.
    """
    values = EVALUATE.bind({name: value for name, value in locals().items() if name in EVALUATE.arguments} | tuning)
    if bool(values["score"]) == bool(values["predicted"]):
        raise InputError("evaluate: give either score (scores of one class) or predicted (labels or numbers).")
    options = Options(connection, where, query, memory_limit, threads, progress)
    with opened("evaluate", source, EVALUATE.columns_read(values), options) as (session, table):
        chain = Chain(session, table, open_tables(session, EVALUATE, values))
        name, reason = choose_task(chain)
        check_arguments(name, values)
        report = Report(name, os.fspath(source) if isinstance(source, str | os.PathLike) else "", chain.results)
        if where:
            report.notes.append(f"Only rows where {where}.")
        if reason:
            report.notes.append(reason)
        if values["split"]:
            report.notes += hold_out(chain, tunes=name == "binary" and values["threshold"] is None)
        TASKS[name](chain, report)
        return report

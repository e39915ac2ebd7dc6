"""The main job: choose the task, chain its steps, and say what stands out."""

import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, Literal

from .. import masks, spark
from ..engines import Connection
from ..errors import InputError
from ..runner import OPTION_HELP, Options, open_tables, opened
from ..session import Session
from .chain import Chain
from .choice import choose_task
from .remote import RemoteChain
from .report import Report
from .request import EVALUATE, check_arguments, check_roles, request_for
from .splits import hold_out
from .tasks import TASKS

__all__ = ["Report", "evaluate"]

Label = str | float | bool
Task = Literal[
    "binary", "classification", "ordinal", "probabilities", "multilabel", "regression", "forecast", "clustering", "ranking", "uplift",
    "detection", "segmentation",
]  # fmt: skip


def evaluate(
    source: Any = None,
    actual: str | None = None,
    *,
    score: str | Sequence[str] | None = None,
    predicted: str | Sequence[str] | None = None,
    scores: Sequence[str] | None = None,
    cluster: str | Sequence[str] | None = None,
    task: Task | None = None,
    positive: Label | None = None,
    threshold: float | None = None,
    lock: Any = None,
    tuned_on: Any = None,
    classes: Sequence[Label] | None = None,
    unknown: Label | None = None,
    features: int | str | Sequence[str] | None = None,
    separator: str | None = None,
    treatment: str | None = None,
    item: str | None = None,
    relevance: str | None = None,
    judgments: Any = None,
    k: int | None = None,
    truth: Any = None,
    ignore: Label | None = None,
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
    encoding: str | None = None,
    decimal: Literal[".", ","] | None = None,
    date_format: str | None = None,
    sheet: str | None = None,
    curves: bool = True,
    binned: bool = False,
    **step_arguments: Any,
) -> Report:
    """Evaluate a table of predictions, and say in plain words what stands out.

    Give `score` for scores of one class, `predicted` for labels, sets of labels or numbers, or `cluster`. Several columns
    are compared side by side, on the same rows. `scores` is a probability for each class. With `treatment`, a score
    is judged for uplift, and with `query` or `judgments` as a ranking. With `truth`, the source holds detections;
    with no source, `actual` and `predicted` are folders of masks. `fold` pools out-of-fold predictions. The task
    follows from the arguments and the values, unless `task` names it. The other arguments are those of its steps.

    `baseline` adds paired tests against another model's column. `split` names a column that marks validation and test
    rows: the threshold is tuned on the first and locked, and only the second are judged. It takes the arguments of
    `tune_threshold`, such as `min_recall`. `lock` gives a threshold that was tuned earlier.

    `curves=False` skips the steps that only the pictures of the report need, which halves the time on a large table.

    The report holds each step's result by name, such as `report["binary_metrics"]`, and `report.findings`.
    """
    arguments = dict(locals())
    given = {name: value for name, value in arguments.items() if name in EVALUATE.arguments} | step_arguments
    # Beside a source, `query` is the column of a ranking's queries.
    select, given["query"] = (query, None) if source is None else (None, query)
    if given["query"] and re.match(r"(?is)\s*(select|from|with)\s", given["query"]):
        raise InputError("evaluate: give a source or a query, not both.")
    title = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    if source is None and select is None and masks.are_folders(given):
        title, given["task"] = str(predicted), task or "segmentation"
        source, given = masks.as_counts("evaluate", given, progress)
    request = request_for(given)
    values = request.bind(given | {"binned": None}, binned=binned)
    check_roles(values)
    options = Options(**{name: arguments[name] for name in OPTION_HELP if name != "query"}, query=select)
    wanted, format = request.columns_read(values), request.source_format(values)
    with ExitStack() as stack:
        if spark.is_frame(source):
            session = stack.enter_context(Session("evaluate", connection, memory_limit, threads))
            chain: Chain = RemoteChain(session, source, request, values, where)
        elif values["binned"]:
            raise InputError("evaluate: binned is for a Spark source. Elsewhere, use score_tally and from_tally.")
        else:
            session, table = stack.enter_context(
                opened("evaluate", source, wanted, options, whole=request.finds_columns, format=format)
            )
            chain = Chain(session, table, request, open_tables(session, request, values))
        chain.draws = curves
        name, reason = choose_task(chain)
        check_arguments(name, values)
        report = Report(name, title, chain.results)
        if where:
            report.notes.append(f"Only rows where {where}.")
        if reason:
            report.notes.append(reason)
        if values["split"]:
            report.notes += hold_out(chain, tunes=name == "binary" and values["threshold"] is None)
        TASKS[name](chain, report)
        report.sections[:0], report.findings[:0] = chain.leading_sections, chain.leading_findings
        return report

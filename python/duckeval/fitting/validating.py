"""Cross-validation: fit on each fold's training rows, and score all the out-of-fold predictions together."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from .. import catalog, layout
from ..engines import Connection
from ..errors import InputError, suggestion
from ..evaluation import Report, findings
from ..formulas import inlined
from ..quoting import identifier
from ..result import Result
from ..runner import Options, execute, open_tables, opened
from ..session import Session
from ..sources import check_columns
from ..templates import Table
from .folds import Design, Fold, design_of, folds_of
from .models import Problem
from .tables import arrow, blaming, plain_result, registered, stepped, typed

if TYPE_CHECKING:
    import pyarrow as pa

SELECT_BY = {
    "binary_metrics": "roc_auc",
    "classification_metrics": "accuracy",
    "regression_metrics": "rmse",
    "probability_metrics": "log_loss",
}
MOST_FEATURES = 20  # that the report names
ABOUT_UNKNOWN = {
    "unknown_rate",
    "answered_accuracy",
    "trained_accuracy",
    "unknown_rate_trained",
    "unknown_rate_untrained",
}


def cross_validate(
    source: Any = None,
    model: Any = None,
    actual: str | None = None,
    features: Sequence[str] | None = None,
    *,
    id: str | None = None,
    folds: int | None = None,
    stratify: str | None = None,
    entity: str | None = None,
    repeats: int | None = None,
    seed: int = 0,
    fold: str | None = None,
    split: str | None = None,
    candidates: Mapping[str, Any] | None = None,
    select_by: str | None = None,
    inner_folds: int = 3,
    step: str | None = None,
    connection: Connection | str | os.PathLike[str] | None = None,
    where: str | None = None,
    query: str | None = None,
    memory_limit: str | None = None,
    threads: int | None = None,
    **step_arguments: Any,
) -> Report:
    """Fit a model in each fold, and score its out-of-fold predictions.

    `model` has `fit` and `predict`, and is cloned for each fold, or is a SELECT over the tables `train` and `test`.
    With `candidates`, a dict of models, each fold picks one by `select_by` from its training rows alone, so the score
    is that of the whole procedure. `features` defaults to every column that has no other role.

    The source can be the result of assign_folds, holdout_split, bootstrap_samples or backtest_windows, or a table with
    a `fold` or a `split` column. Otherwise folds are made by assign_folds, whose arguments this takes. `step` scores
    the predictions, with `step_arguments` such as `positive`, `by` or `weight`.

    The report holds `pool_folds`, `predictions`, and `folds` with each fold's sizes, times and choice.
    """
    import pyarrow as pa

    if actual is None or (model is None) == (not candidates):
        raise InputError("cross_validate: give actual, and either a model or candidates.")
    if not isinstance(actual, str):
        raise InputError(
            "cross_validate: actual must be the name of a column. Put the truth in the source, beside the features."
        )
    if isinstance(model, Mapping):
        raise InputError("cross_validate: give one model, or a dict of them as candidates to choose among.")
    if "cv" in step_arguments:
        raise InputError("cross_validate: in place of cv, give folds (how many) or fold (a column).")
    if isinstance(source, Result) and source.step.passes_rows:
        id, entity, stratify = (
            given or source.arguments.get(name)
            for name, given in (("id", id), ("entity", entity), ("stratify", stratify))
        )
    by = catalog.argument("by").clean(step_arguments.get("by")) or []
    roles = [name for name in (actual, id, entity, stratify, fold, split, step_arguments.get("weight")) if name]
    options = Options(connection=connection, where=where, query=query, memory_limit=memory_limit, threads=threads)
    with opened("cross_validate", source, [*roles, *by], options, whole=True) as (session, table):
        columns = list(session.columns(table))
        design = design_of(source, columns, fold, split)
        if design.is_given and (folds or repeats):
            raise InputError("cross_validate: the source already has its folds, so give neither folds nor repeats.")
        unfit = {name.lower() for name in [*roles, *design.added, design.fold or "", design.split or ""]}
        features = [features] if isinstance(features, str) else features
        features = list(features or (name for name in columns if name.lower() not in unfit))
        check_columns(session, features, columns)
        _check_names(columns, features, actual, has_folds=design.is_given)

        rows = session.load(typed(session, table), "*, row_number() OVER () - 1 AS row_id")
        unlabelled = f"SELECT count(*) FROM {rows} WHERE is_missing_value({identifier(actual)})"
        if step_arguments.get("missing") != "drop" and (count := session.value(inlined(unlabelled))):
            raise InputError(
                f"cross_validate: {count:,} rows have a missing value in column \"{actual}\". Set missing to 'drop' to leave them out."
            )
        dealing = {"id": id or "row_id", "entity": entity, "stratify": stratify, "seed": seed}
        kept_apart = [name for name in (id, entity) if name and design.is_given]
        rows = rows if id else Table(f"(SELECT *, row_id AS source_row FROM {rows})", is_small=rows.is_small)
        is_shuffled = not (design.is_given or stratify)
        if not design.is_given:
            design = Design("fold", added=frozenset(["repeat"] if repeats else []))
            rows = stepped(session, "assign_folds", rows, **dealing, folds=folds, repeats=repeats)
            rows = session.load(rows, "* REPLACE (row_number() OVER () - 1 AS row_id)") if repeats else rows
        role = step and next(
            (name for name in ("scores", "score") if name in catalog.find(step).arguments), "predicted"
        )
        problem = Problem(session, rows, table.like, actual, features, step, role, step_arguments)
        parts, records = [], []
        for number, one in enumerate(list(folds_of(session, rows, design, kept_apart)), start=1):
            record: dict[str, Any] = {"fold": one.name, "train_rows": one.train_rows, "test_rows": one.test_rows}
            with blaming(f"cross_validate: {one.name}"):
                if candidates:
                    record["candidate"], record["inner_score"] = _select(
                        problem, candidates, one, select_by, dealing | {"folds": inner_folds}
                    )
                fit = problem.fit(candidates[record["candidate"]] if candidates else model, one.train, one.test)
            records.append(record | {"fit_seconds": fit.fit_seconds, "predict_seconds": fit.predict_seconds})
            parts.append(fit.predictions.append_column("duckeval_part", pa.repeat(number, len(fit.predictions))))
        report = _report(problem, parts, records, [name for name in features if name not in by])
        more = f" and {len(features) - MOST_FEATURES:,} more" * (len(features) > MOST_FEATURES)
        report.notes.append(f"Features: {', '.join(features[:MOST_FEATURES])}{more}.")
        if candidates:
            report.findings.append(
                f"Report the pooled figures. Each inner_score is the {select_by or SELECT_BY[str(problem.step)]} "
                "that chose its candidate, and flatters it."
            )
        if is_shuffled and problem.step != "regression_metrics":
            report.notes.append(f'The folds are not stratified. With a rare class, give stratify="{actual}".')
        return report


def _check_names(columns: Sequence[str], features: Sequence[str], actual: str, has_folds: bool) -> None:
    lowered = {name.lower() for name in columns}
    if not features or actual.lower() in {name.lower() for name in features}:
        raise InputError(f'cross_validate: name one feature or more, and not the truth, "{actual}".')
    if "fold" in lowered and not has_folds:
        raise InputError('cross_validate: the source has a column "fold". Give fold="fold" to use it, or leave it out.')
    for name in lowered & {"row_id", "source_row"} | {actual.lower()} & {"predicted", "score"}:
        raise InputError(f'cross_validate: the predictions need the name "{name}". Rename that column of the source.')


def _predicted_rows(problem: Problem, parts: Sequence["pa.Table"], without: Sequence[str]) -> Table:
    import pyarrow as pa

    session = problem.session
    predictions = registered(session, pa.concat_tables(parts, promote_options="permissive"))
    left_out = {name.lower() for name in [*without, "row_id", str(problem.role)]}
    kept = "".join(
        f"src.{identifier(name)}, " for name in session.columns(problem.rows) if name.lower() not in left_out
    )
    rows = f"(SELECT {kept}found.* FROM {predictions} AS found JOIN {problem.rows} AS src USING (row_id))"
    return Table(rows, is_small=predictions.is_small)


def _scored(session: Session, name: str, rows: Table, arguments: Mapping[str, Any]) -> Result:
    step = catalog.find(name)
    return execute(session, step, rows, open_tables(session, step, step.bind(arguments)))


def _select(
    problem: Problem, candidates: Mapping[str, Any], outer: Fold, metric: str | None, dealing: Mapping[str, Any]
) -> tuple[str, float]:
    """The best candidate on a fold's validation rows or, if it has none, by cross-validation within its training rows."""
    import pyarrow as pa

    session = problem.session
    if outer.validation:
        inner = [(outer.train, outer.validation)]
    else:
        used = ", ".join(
            map(
                identifier,
                {name.lower() for name in ["row_id", *filter(None, map(dealing.get, ("id", "entity", "stratify")))]},
            )
        )
        training = Table(
            f"(SELECT {used} FROM {problem.rows} SEMI JOIN {outer.train} USING (row_id))",
            is_small=problem.rows.is_small,
        )
        dealt = stepped(session, "assign_folds", training, **dealing)
        inner = [(one.train, one.test) for one in folds_of(session, dealt, Design("fold"))]
    parts = []
    for place, (name, model) in enumerate(candidates.items()):
        with blaming(f'candidate "{name}"'):
            fits = [problem.fit(model, *sides).predictions for sides in inner]
        parts += [part.append_column("duckeval_part", pa.repeat(place, len(part))) for part in fits]

    step = catalog.find(str(problem.step))
    better = {column.name: column.better for column in step.columns if column.better}
    metric = metric or SELECT_BY.get(step.name, "")
    if metric not in better:
        raise InputError(f"select_by must name a metric of {step.name}. {suggestion(metric, better, 'metrics')}")
    arguments = {**problem.arguments, "actual": problem.actual, str(problem.role): problem.role, "by": "duckeval_part"}
    scores = zip(
        candidates, _scored(session, step.name, _predicted_rows(problem, parts, []), arguments)[metric], strict=True
    )
    if not (defined := [(name, score) for name, score in scores if score is not None]):
        raise InputError(f"{metric} is undefined for every candidate, so none can be chosen.")
    return (max if better[metric] == "higher" else min)(defined, key=lambda pair: pair[1])


def _report(
    problem: Problem, parts: Sequence["pa.Table"], records: list[dict[str, Any]], features: Sequence[str]
) -> Report:
    import pyarrow as pa

    session, rows = problem.session, _predicted_rows(problem, parts, features)
    roles = {"actual": problem.actual, str(problem.role): problem.role}
    taken = {name: value for name, value in roles.items() if name in catalog.find(str(problem.step)).arguments}
    arguments = {"step": problem.step, **taken, **problem.arguments}
    pooled = _scored(session, "pool_folds", rows, {"fold": "duckeval_part", **arguments})
    predictions = arrow(session, f"SELECT * EXCLUDE (duckeval_part, row_id) FROM {rows} ORDER BY row_id ASC")
    folds = plain_result("folds", pa.Table.from_pylist(records), ["fold"])
    results = {"pool_folds": pooled, "folds": folds, "predictions": plain_result("predictions", predictions)}
    report = Report("cross_validation", "", results)
    report.notes.append(
        f"{len(predictions):,} out-of-fold predictions in {len(folds):,} folds, scored by {problem.step}."
    )
    counts = {"rows", "dropped", *(column.name for column in catalog.find(str(problem.step)).columns if column.count)}
    figures = layout.table(pooled, "Pooled, and over folds", pooled.columns, len(pooled))
    place = pooled.columns.index("metric")
    counts |= set() if problem.arguments.get("unknown") else ABOUT_UNKNOWN
    rows_shown = [row for row in figures.rows if row[place] not in counts]
    directed = {column.name for column in catalog.find(str(problem.step)).columns if column.better} - counts
    drawn = dict.fromkeys(row["metric"] for row in pooled if row["metric"] in directed and row["mean"] is not None)
    report.sections += [
        replace(figures, rows=rows_shown).drawn(partial(pooled.plot, list(drawn))),
        layout.table(folds, "Folds", folds.columns, 25),
    ]
    if problem.step == "classification_metrics":
        given = {name: value for name, value in arguments.items() if name in catalog.find("class_metrics").arguments}
        classes = results["class_metrics"] = _scored(session, "class_metrics", rows, given)
        names = [*classes.keys, "support", "precision", "recall", "f1"]
        report.sections.insert(1, layout.table(classes, "By class, pooled", names, 25))
        report.findings += findings.undefined(classes, ["precision"])
    return report

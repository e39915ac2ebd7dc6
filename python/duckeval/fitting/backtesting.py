"""Backtests: forecast each window from its training rows alone, and score the forecasts."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from .. import catalog, layout
from ..engines import Connection
from ..errors import InputError
from ..evaluation import Report
from ..quoting import identifier, literal
from ..runner import Options, execute, opened
from ..session import Session
from ..templates import Table, subquery
from .tables import arrow, as_column, as_frame, blaming, plain_result, registered, stepped, typed

if TYPE_CHECKING:
    import pyarrow as pa

Forecaster = Literal["naive", "seasonal_naive"] | Callable[[Any, Any], Any]
Span = int | str
OURS = ("window", "cutoff", "split", "horizon")


def backtest(
    source: Any = None,
    forecaster: Forecaster | Mapping[str, Forecaster] = "naive",
    *,
    actual: str,
    time: str,
    horizon: Span,
    series: str | None = None,
    stride: Span | None = None,
    size: Span | None = None,
    min_size: Span | None = None,
    gap: Span | None = None,
    windows: int | None = None,
    season: int | None = None,
    gaps: Literal["error", "ignore"] = "error",
    missing: Literal["error", "drop"] = "error",
    together: bool = False,
    by: str | Sequence[str] | None = None,
    connection: Connection | str | os.PathLike[str] | None = None,
    where: str | None = None,
    query: str | None = None,
    memory_limit: str | None = None,
    threads: int | None = None,
) -> Report:
    """Forecast each window of backtest_windows, whose arguments this takes, and score it with forecast_metrics.

    A forecaster is "naive", "seasonal_naive", or a function `(history, future)` of two frames that gives a number for
    each row of `future`. That frame has every column but the truth. The function is called for each series and
    window, or with `together` once a window. A dict of forecasters compares them.

    The report holds `forecast_metrics`, sliced by `by` (such as "horizon") and by model, and `forecasts`.
    """
    several = (
        forecaster
        if isinstance(forecaster, Mapping)
        else {getattr(forecaster, "__name__", str(forecaster)): forecaster}
    )
    if season is None and "seasonal_naive" in several.values():
        raise InputError("backtest: seasonal_naive needs season, such as 7 for days of the week.")
    season = 1 if season is None else season
    options = Options(connection=connection, where=where, query=query, memory_limit=memory_limit, threads=threads)
    with opened("backtest", source, [actual, time, *filter(None, [series])], options, whole=True) as (session, table):
        for name in {name.lower() for name in session.columns(table)} & {"model", "predicted"}:
            raise InputError(f'backtest: the forecasts need the name "{name}". Rename that column of the source.')
        history = session.load(typed(session, table))
        spans = {
            "horizon": horizon,
            "stride": stride,
            "size": size,
            "min_size": min_size,
            "gap": gap,
            "windows": windows,
        }
        windowed = stepped(session, "backtest_windows", history, time=time, series=series, **spans)
        # Unless sizes were asked for, the first window is the first with enough history to scale its errors.
        key, least = identifier(series) if series else "NULL", 0 if size or min_size else int(season)
        enough = f"""(FROM {windowed} QUALIFY count_if(split = 'train') OVER (PARTITION BY "window", {key}) > {least} ORDER BY rowid ASC)"""
        rows = session.load(Table(enough, is_small=history.is_small), "*, row_number() OVER () AS duckeval_row")
        if session.value(
            f"SELECT count(DISTINCT {key}) < (SELECT count(DISTINCT {key}) FROM {windowed}) OR count(*) = 0 FROM {rows}"
        ):
            raise InputError(
                f"backtest: some series has no window that trains on more than a season of {season}. Filter it out."
            )
        parts = []
        for name, one in several.items():
            if one in ("naive", "seasonal_naive"):
                lag = {"season": 1, "gaps": "ignore"} if one == "naive" else {"season": season, "gaps": gaps}
                found = _naive(rows, {"actual": actual, "time": time, "series": series, "history": history, **lag})
            elif callable(one):
                found = registered(
                    session, _called(session, rows, one, name, actual, None if together else series, table.like)
                )
            else:
                raise InputError(f'backtest: a forecaster is "naive", "seasonal_naive" or a function. Got {one!r}.')
            parts.append(
                f"SELECT duckeval_row, {literal(str(name))} AS model, predicted::DOUBLE AS predicted FROM {found}"
            )
        joined = (
            f"FROM {rows} JOIN ({' UNION ALL '.join(parts)}) USING (duckeval_row) ORDER BY model ASC, duckeval_row ASC"
        )
        forecasts = session.load(Table(f"(SELECT * EXCLUDE (duckeval_row, split) {joined})", is_small=rows.is_small))

        step, slices = catalog.find("forecast_metrics"), ["model", *(catalog.argument("by").clean(by) or ())]
        given = {
            "actual": actual,
            "predicted": "predicted",
            "series": series,
            "time": time,
            "cutoff": "cutoff",
            "by": slices,
        }
        metrics = execute(
            session,
            step,
            forecasts,
            step.bind(given | {"history": history, "season": season, "gaps": gaps, "missing": missing}),
        )
        report = Report(
            "backtest",
            "",
            {step.name: metrics, "forecasts": plain_result("forecasts", arrow(session, f"FROM {forecasts}"))},
        )
        [extent] = session.rows(f"""SELECT count(DISTINCT "window") AS windows, count(DISTINCT [{key}]) AS series,
            count(DISTINCT ("window", {key})) AS pairs, concat(min(cutoff), ' to ', max(cutoff)) AS cutoffs FROM {forecasts}""")  # fmt: skip
        report.notes += [
            f"{len(report['forecasts']) // len(several):,} forecast rows a model, in {extent['windows']:,} windows, "
            f"with cutoffs from {extent['cutoffs']} and a season of {season}.",
            f"Figures are means over {extent['pairs']:,} windows of {extent['series']:,} series.",
        ]
        report.sections.append(
            layout.figures(metrics, "Errors", ["mae", "rmse", "bias", "smape", "mase", "rmsse"]).drawn(
                *[metrics.plot] * (len(metrics) > 1)
            )
        )
        return report


def _naive(rows: Table, arguments: Mapping[str, Any]) -> Table:
    step = catalog.load(catalog.STEP_FOLDER / "_backtest" / "seasonal_naive.sql")
    return subquery(step, rows, step.bind(arguments))


def _called(
    session: Session,
    rows: Table,
    forecaster: Callable[[Any, Any], Any],
    name: str,
    actual: str,
    series: str | None,
    like: Any,
) -> "pa.Table":
    import pyarrow as pa

    parts = []
    for place, train, test in _windows(session, rows, series):
        given = [column for column in train.column_names if column not in (*OURS, "duckeval_row")]
        future = [column for column in given if column.lower() != actual.lower()]
        frames = as_frame(train.select(given), like), as_frame(test.select([*future, "horizon"]), like)
        with blaming(f"backtest: {name} in {place}"):
            predicted = as_column(forecaster(*frames), len(test)).cast(pa.float64())
        parts.append(pa.table({"duckeval_row": test["duckeval_row"], "predicted": predicted}))
    return pa.concat_tables(parts)


def _windows(session: Session, rows: Table, series: str | None) -> Iterator[tuple[str, "pa.Table", "pa.Table"]]:
    """The training and the test rows of each call. The windows' rows are in order of window, series and time."""
    key = identifier(series) if series else "NULL"
    sizes = f"""SELECT "window", {key} AS series, count_if(split = 'train') AS trained, count_if(split = 'test') AS tested FROM {rows}"""
    ordered, start = (
        arrow(
            session,
            f"""FROM {rows} ORDER BY "window" ASC, {key + " ASC, " if series else ""}split DESC, duckeval_row ASC""",
        ),
        0,
    )
    for part in session.rows(f'{sizes} GROUP BY ALL ORDER BY "window" ASC, series ASC'):
        place = f"window {part['window']}" + f" of series {part['series']}" * bool(series)
        yield place, ordered.slice(start, part["trained"]), ordered.slice(start + part["trained"], part["tested"])
        start += part["trained"] + part["tested"]

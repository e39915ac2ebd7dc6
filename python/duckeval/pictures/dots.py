"""Pictures with a panel for each metric, and a dot for each slice."""

import re
from collections.abc import Sequence

import altair as alt

from ..catalog import Column
from ..errors import InputError
from ..markup import name_of, printable
from ..result import Result
from . import Chart
from .grids import bars
from .style import COLOURS, FAINT, HEIGHT, WIDTH, Row, checked, colour, grouped, layer, name_in, panels, title

MOST_PANELS = 6
MOST_NAMED = 24  # slices that each get a line with their name
MOST_DOTS = 1500


def figures(result: Result, metrics: str | Sequence[str] = ()) -> Chart:
    """A summary over its slices: along a number such as the horizon if there is one, and else side by side."""
    measured = [
        name for name in result.columns if name not in result.keys and any(row[name] is not None for row in result)
    ]
    directed = [one for one in result.step.columns if one.better and not one.count and one.name in measured]
    for name in checked(result, metrics, [name for name in result.columns if name not in result.keys]):
        if name not in measured:
            raise InputError(f"{result.step.name}: {name} is undefined (NULL) throughout, so there is nothing to draw.")
    names = checked(result, metrics, measured) or [one.name for one in directed][: MOST_PANELS if result.by else 12]
    names = names or [name for name in measured if isinstance(result[name][0], float) and name != "n"][:1]
    if not names:
        raise InputError(f"{result.step.name}: there is no figure to draw.")
    rows = list(result)
    if classes := [name for name in result.by if name.lower() in ("category", "category_id")]:
        return bars(result, names[:3], classes)
    if not result.by:
        return _row_of_dots([{"name": name, "value": rows[0][name]} for name in names], result.step.name)
    along = next((name for name in reversed(result.by) if _is_a_scale(rows, name)), None)
    if along:
        return panels([_along(result, rows, along, name) for name in names])
    return panels(
        [_row_of_dots([{"name": name_in(row, result.by), "value": row[name]} for row in rows], name) for name in names]
    )


def _is_a_scale(rows: Sequence[Row], name: str) -> bool:
    values = {name_of(row[name]) for row in rows}
    return len(values) > 2 and all(re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", value) for value in values)


def _along(result: Result, rows: Sequence[Row], along: str, metric: str) -> Chart:
    others = [name for name in result.by if name != along]
    groups = grouped(rows, others)
    shown = dict(list(groups.items())[: len(COLOURS)])
    points = [
        {"series": name, "x": float(row[along]), "y": row[metric]} for name, rows in shown.items() for row in rows
    ]
    lines = layer(points).mark_line(point=len(points) <= 30 * len(shown), strokeWidth=2 if len(points) < 300 else 1)
    note = f"The first {len(shown)} of {len(groups):,} lines" * (len(groups) > len(shown))
    is_whole = all(point["x"].is_integer() for point in points)
    return lines.encode(
        x=alt.X("x:Q", title=printable(along), scale=alt.Scale(zero=False, nice=False, padding=8), axis=alt.Axis(tickCount=5, tickMinStep=1 if is_whole else alt.Undefined, format="d" if is_whole else alt.Undefined)),
        y=alt.Y("y:Q", title=None, scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5)),
        color=colour(shown, others),
    ).properties(width=WIDTH - 40, height=HEIGHT - 60, title=title(metric, note))  # fmt: skip


def intervals(
    result: Result,
    value: str = "value",
    low: str = "lower",
    high: str = "upper",
    note: str = "",
    metrics: str | Sequence[str] = (),
) -> Chart:
    """Each metric with its range. Differences from a baseline are set against zero."""
    value = "difference" if "difference" in result.columns else value
    by_metric = grouped((row for row in result if row[value] is not None), ["metric"])
    counts = {"rows", "n", "dropped", *(one.name for one in _measured(result) if one.count or not one.better)}
    names = checked(result, metrics, list(by_metric)) or [name for name in by_metric if name not in counts]
    others = [name for name in result.keys if name != "metric"]
    note = "Difference from the baseline" if value == "difference" else note

    def dots(rows: Sequence[Row], key: Sequence[str]) -> list[Row]:
        return [{"name": name_in(row, key), "value": row[value], "low": row[low], "high": row[high]} for row in rows]

    if not names:
        raise InputError(f"{result.step.name}: there is no figure to draw.")
    rows = [row for name in names[:16] for row in by_metric[name]]
    # Metrics share an axis only if they are all shares.
    if not others and all(abs(row[end] or 0) <= 1 for row in rows for end in (low, high)):
        return _row_of_dots(dots(rows, ["metric"]), note or "Intervals", zero=value == "difference")
    return panels(
        [_row_of_dots(dots(by_metric[name], others), name, note, value == "difference") for name in names[:MOST_PANELS]]
    )


def _measured(result: Result) -> Sequence[Column]:
    return result.step.reader(result.arguments).columns if result.step.wraps else ()


def _row_of_dots(points: Sequence[Row], heading: str, note: str = "", zero: bool = False) -> Chart:
    """A line for each name. Too many to name are sorted instead, which shows how they spread."""
    scale, axis = alt.Scale(zero=zero, padding=10), alt.Axis(tickCount=4)
    is_named = len(points) <= MOST_NAMED
    if is_named:
        y = alt.Y("name:N", sort=None, title=None, axis=alt.Axis(ticks=False, domain=False, grid=True, labelPadding=6))
    else:
        points = sorted((point for point in points if point["value"] is not None), key=lambda point: point["value"])
        note = f"{len(points):,} slices, from {points[0]['name'][:16]} to {points[-1]['name'][:16]}" if points else note
        points = [{**point, "name": place} for place, point in enumerate(points)]
        points = [*points[: -1 : len(points) // MOST_DOTS + 1], *points[-1:]]
        y = alt.Y("name:Q", axis=None, scale=alt.Scale(reverse=True, nice=False, padding=6))
    base = layer(points)
    layers = [
        base.mark_circle(size=70 if is_named else 10, opacity=1, color=COLOURS[0]).encode(
            x=alt.X("value:Q", title=None, scale=scale, axis=axis), y=y
        )
    ]
    if points and "low" in points[0]:
        rule = base.mark_rule(strokeWidth=2 if is_named else 1, opacity=0.55 if is_named else 0.12, color=COLOURS[0])
        layers.insert(0, rule.encode(x=alt.X("low:Q", title=None, scale=scale, axis=axis), x2="high:Q", y=y))
    if zero:
        layers.insert(
            0, layer([{"value": 0}]).mark_rule(strokeDash=[4, 4], color=FAINT).encode(x=alt.X("value:Q", title=None))
        )
    return alt.layer(*layers).properties(
        width=WIDTH - 60, height=alt.Step(22) if is_named else HEIGHT - 60, title=title(heading, note)
    )

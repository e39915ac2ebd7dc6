"""Pictures with a row for each class."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import altair as alt

from ..markup import cell
from ..result import Result
from . import Chart
from .style import COLOURS, INK, WIDTH, checked, colour, grouped, layer, name_in, overlaid, panels, title

MOST_MATRICES = 6
MOST_CLASSES = 30
MOST_NUMBERED = 12  # classes, up to which a cell has room for its count


def matrix(result: Result) -> Chart:
    """Shade is a cell's share of its row, so that a rare class shows as well as a common one."""
    slices = grouped((row for row in result if row["actual"] is not None), result.by)
    charts: list[Chart] = []
    for name, rows in list(slices.items())[:MOST_MATRICES]:
        cells: list[dict[str, Any]] = [
            {"actual": name_in(row, ["actual"]), "predicted": name_in(row, ["predicted"]), "n": row["n"] or 0}
            for row in rows
        ]
        supports, errors = Counter[str](), Counter[str]()
        for one in cells:
            supports[one["actual"]] += one["n"]
            errors.update(
                dict.fromkeys((one["actual"], one["predicted"]), one["n"] * (one["actual"] != one["predicted"]))
            )
        kept = {label for label, _ in errors.most_common(MOST_CLASSES)}
        cells = [
            one | {"share": one["n"] / (supports[one["actual"]] or 1), "text": _count(one["n"])}
            for one in cells
            if {one["actual"], one["predicted"]} <= kept
        ]
        sides = {side: list(dict.fromkeys(one[side] for one in cells)) for side in ("actual", "predicted")}
        is_numbered = len(kept) <= MOST_NUMBERED
        size = max(44, 200 // len(kept)) if is_numbered else 16
        is_level = max(map(len, sides["predicted"])) * 6.5 < size
        base = layer(cells).encode(
            x=alt.X("predicted:N", sort=None, title="Predicted", axis=alt.Axis(labelAngle=0 if is_level else -45, domain=False, ticks=False, labelPadding=4)),
            y=alt.Y("actual:N", sort=None, title="Actual", axis=alt.Axis(domain=False, ticks=False, labelPadding=4)),
        )  # fmt: skip
        shade = alt.Color(
            "share:Q",
            scale=alt.Scale(domain=[0, 1], range=["#f4f8fb", COLOURS[0]], type="sqrt", interpolate="rgb"),
            legend=None,
        )
        chart = base.mark_rect(stroke="white", strokeWidth=1.5).encode(color=shade)
        if is_numbered:
            ink = alt.when(alt.datum.share > 0.45).then(alt.value("white")).otherwise(alt.value(INK))
            chart += base.mark_text(fontSize=12).encode(text="text:N", color=ink)
        notes = [
            f"The {MOST_CLASSES} of {len(errors):,} classes in the most errors" * (len(errors) > MOST_CLASSES),
            f"The first {MOST_MATRICES} of {len(slices):,} slices" * (len(slices) > MOST_MATRICES and not charts),
        ]
        heading = title(name or "Actual against predicted", "Shade: share of the row", *notes)
        charts.append(chart.properties(width=alt.Step(size), height=alt.Step(min(size, 72)), title=heading))
    return panels(charts)


def _count(n: float) -> str:
    return (
        f"{n / 1e6:.3g}M"
        if n >= 1e6
        else f"{n / 1e3:.0f}k"
        if n >= 1e5
        else cell(int(n))
        if n == int(n)
        else f"{n:.3g}"
    )


def bars(result: Result, metrics: str | Sequence[str], keys: Sequence[str] | None = None) -> Chart:
    """Some figures for each class. Of many classes, those that do worst on the first."""
    keys = keys or [name for name in result.keys if name not in result.by]
    metrics = checked(result, metrics, [name for name in result.columns if name not in result.keys])
    by = [name for name in result.by if name not in keys]
    groups, note = overlaid(result, result, by)
    classes = grouped((row for rows in groups.values() for row in rows if row[keys[0]] is not None), keys)
    shown = list(classes)
    if len(shown) > MOST_CLASSES:
        shown.sort(key=lambda name: min(2 if row[metrics[0]] is None else row[metrics[0]] for row in classes[name]))
        note = "; ".join(filter(None, [note, f"The {MOST_CLASSES} lowest of {len(classes):,} in {metrics[0]}"]))
    charts: list[Chart] = []
    for metric in metrics:
        points = [
            {"class": name, "series": name_in(row, by), "x": row[metric]}
            for name in shown[:MOST_CLASSES]
            for row in classes[name]
        ]
        base = layer(points)
        chart = (base.mark_circle(size=70, opacity=0.85) if by else base.mark_bar(size=11, cornerRadiusEnd=2)).encode(
            x=alt.X("x:Q", title=None, scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(tickCount=4), stack=None),
            y=alt.Y("class:N", title=None, scale=alt.Scale(domain=shown[:MOST_CLASSES]), axis=alt.Axis(ticks=False, grid=bool(by), labelPadding=5)),
            color=colour(groups, by),
        )  # fmt: skip
        heading = title(metric, note)
        charts.append(chart.properties(width=WIDTH if len(metrics) == 1 else 190, height=alt.Step(18), title=heading))
    return panels(charts)

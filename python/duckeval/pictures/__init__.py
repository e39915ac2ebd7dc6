"""Results as Altair charts. A step's header says which picture is its own. Pictures draw figures, and compute none."""

import inspect
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ..errors import InputError

if TYPE_CHECKING:
    from ..result import Result

Chart = Any
INSTALL = 'Pictures need an extra: pip install "duckeval[plot]"'


def can_draw() -> bool:
    return all(map(find_spec, ("altair", "vl_convert")))


def kind_of(result: "Result") -> str | None:
    return result.step.picture.get("kind") or ("figures" if result.step.is_summary else None)


def draw(result: "Result", **options: Any) -> Chart:
    if not (kind := kind_of(result)):
        raise InputError(f"{result.step.name}: this result has no picture.")
    keys = [name for name in result.keys if name not in result.by]
    if not any(not keys or any(row[name] is not None for name in keys) for row in result):
        raise InputError(f"{result.step.name}: there are no rows to draw.")
    if not can_draw():
        raise InputError(INSTALL)
    from . import curves, dots, grids
    from .style import styled

    kinds: dict[str, Any] = {
        "curve": curves.curve,
        "reliability": curves.reliability,
        "log": curves.log,
        "matrix": grids.matrix,
        "bars": grids.bars,
        "figures": dots.figures,
        "intervals": dots.intervals,
    }
    settings = {name: value for name, value in result.step.picture.items() if name != "kind"}
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - inspect.signature(kinds[kind]).parameters.keys():
        raise InputError(f"{result.step.name}: {name} has no meaning for this picture.")
    return styled(kinds[kind](result, **settings | given))


def apart(chart: Chart) -> list[Chart]:
    """The panels of a chart, each as a chart."""
    from .style import styled

    return [styled(panel) for panel in chart.concat] if hasattr(chart, "concat") else [chart]


def as_svg(chart: Chart) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[])


def as_png(chart: Chart) -> bytes:
    import vl_convert

    return vl_convert.svg_to_png(as_svg(chart), scale=2)

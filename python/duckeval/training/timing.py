"""Timing the calls that read, train and predict. The statistics are SQL's."""

import inspect
import time
from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any

from ..errors import InputError, suggestion
from ..result import Result
from .steps import finish


def time_model(
    calls: Mapping[str, Callable[[], object]],
    *,
    rows: int | Mapping[str, int] | None = None,
    warmup: int = 1,
    repeats: int = 20,
    clock: Callable[[], float] = time.perf_counter,
) -> Result:
    """A row for each call: the median, 95th percentile, least and most seconds that it took, and seconds per row.

    Each call has all its runs before the next starts, so a later one can use what an earlier one made.

    Args:
        calls: Functions of no arguments, by name: {"predict": lambda: model.predict(X)}.
        rows: How many rows one run handles, for seconds_per_row: a number for every call, or a dict by name.
        warmup: Runs of each call that come first and are not counted.
        repeats: Runs of each call that are counted.
        clock: What gives the time in seconds. time.process_time counts processor time instead.
    """
    _check_calls(calls)
    if not callable(clock):
        raise InputError(f"time_model: clock must be a function, such as time.process_time. Got {clock!r}.")
    sizes = _sizes(rows, list(calls))
    warmup, repeats = _whole("warmup", warmup, least=0), _whole("repeats", repeats, least=1)
    runs = []
    for place, (name, call) in enumerate(calls.items()):
        for run in range(1, warmup + 1):
            _seconds(name, call, clock, f"warm-up run {run} of {warmup}")
        for run in range(1, repeats + 1):
            seconds = _seconds(name, call, clock, f"run {run} of {repeats}")
            runs.append({"place": place, "call": name, "rows": sizes.get(name), "seconds": seconds})
    return finish("time_model", runs)


def _seconds(name: str, call: Callable[[], object], clock: Callable[[], float], run: str) -> float:
    start = clock()
    try:
        returned = call()  # kept, so that freeing it is not timed
    except Exception as error:
        raise InputError(f'time_model: "{name}" failed in {run}: {type(error).__name__}: {error}') from error
    end = clock()
    if inspect.isgenerator(returned) or inspect.iscoroutine(returned):
        returned.close()
        raise InputError(
            f'time_model: "{name}" returned a {type(returned).__name__}, whose work has not been done. '
            "Finish it inside the call, with list(…) or asyncio.run(…)."
        )
    return float(end - start)


def _check_calls(calls: Any) -> None:
    if not isinstance(calls, Mapping) or not calls or not all(isinstance(name, str) and name for name in calls):
        raise InputError('time_model: give functions by name, such as {"predict": lambda: model.predict(X)}.')
    for name, call in calls.items():
        if not callable(call):
            raise InputError(
                f'time_model: "{name}" is a {type(call).__name__}, not a function. Put "lambda:" before the call.'
            )


def _sizes(rows: int | Mapping[str, int] | None, names: list[str]) -> dict[str, int]:
    if rows is None:
        return {}
    sizes = rows if isinstance(rows, Mapping) else dict.fromkeys(names, rows)
    for name in sizes:
        if name not in names:
            raise InputError(
                f'time_model: rows names "{name}", which is no call. {suggestion(str(name), names, "calls")}'
            )
    return {name: _whole("rows", size, least=1) for name, size in sizes.items()}


def _whole(name: str, value: Any, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"time_model: {name} must be a whole number of at least {least}. Got {value!r}.")
    return int(value)

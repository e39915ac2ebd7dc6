"""time_model, on a clock that the tests drive."""

import numpy as np
import pytest

from duckeval import InputError
from duckeval.training import time_model
from support import Clock, assert_has, close, rows_of


def test_times_leave_out_the_warm_up():
    clock = Clock()
    calls = {"train": clock.taking(90, 80, 3, 1, 14, 2, 4), "predict": clock.taking(70, 60, *[0.5] * 5)}
    result = time_model(calls, rows={"train": 100}, warmup=2, repeats=5, clock=clock)
    assert result.columns == [
        *("call", "repeats", "rows", "median_seconds", "p95_seconds", "min_seconds", "max_seconds", "seconds_per_row")
    ]
    # The 95th percentile of five runs is 0.8 of the way from the fourth to the fifth.
    assert rows_of(result) == [
        ("train", 5, 100, 3, close(12), 1, 14, close(0.03)),
        ("predict", 5, None, 0.5, 0.5, 0.5, 0.5, None),
    ]


@pytest.mark.parametrize("repeats", [1, 2, 20, 21, 101])
def test_percentiles_agree_with_numpy(repeats):
    clock, seconds = Clock(), np.random.default_rng(repeats).exponential(size=repeats)
    row = time_model({"read": clock.taking(*seconds)}, rows=np.int64(8), warmup=0, repeats=repeats, clock=clock).row()
    median, tail = np.percentile(seconds, [50, 95])
    assert_has(row, median_seconds=median, p95_seconds=tail, seconds_per_row=median / 8)


@pytest.mark.parametrize(("runs", "which"), [(0, "warm-up run 1 of 1"), (2, "run 2 of 3")])
def test_a_failing_call_is_named(runs, which):
    with pytest.raises(InputError, match=f'^time_model: "predict" failed in {which}: IndexError: pop from') as caught:
        time_model({"read": list, "predict": ([0] * runs).pop}, repeats=3, clock=Clock())
    assert isinstance(caught.value.__cause__, IndexError)


async def answer_later():
    return 1


@pytest.mark.parametrize(
    ("calls", "arguments", "message"),
    [
        ({}, {}, "give functions by name"),
        (list, {}, "give functions by name"),
        ({"read": [1]}, {}, '"read" is a list, not a function'),
        ({"read": lambda: (row for row in range(3))}, {}, '"read" returned a generator'),
        ({"read": answer_later}, {}, '"read" returned a coroutine'),
        ({"read": list}, {"repeats": 0}, "repeats must be a whole number of at least 1"),
        ({"read": list}, {"warmup": -1}, "warmup must be a whole number of at least 0"),
        ({"read": list}, {"rows": 2.5}, "rows must be a whole number of at least 1"),
        ({"read": list}, {"rows": {"reed": 1}}, 'Did you mean "read"'),
        ({"read": list}, {"clock": 0.0}, "clock must be a function"),
        ({"read": list}, {"clock": [1, 2].pop, "warmup": 0, "repeats": 1}, 'gave "read" a time that is negative'),
    ],
)
def test_bad_timing_requests_are_refused(calls, arguments, message):
    with pytest.raises(InputError, match=f"^time_model: .*{message}"):
        time_model(calls, **arguments)

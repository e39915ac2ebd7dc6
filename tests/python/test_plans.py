"""Plans that are kept between calls on small frames."""

import datetime
import decimal
import uuid

import pyarrow as pa
import pytest

import duckeval
from cases import ROWS, cases, random_rows
from duckeval import plans
from support import assert_same, column, python

SLICES = {
    "decimals": pa.array([decimal.Decimal("1.10"), decimal.Decimal("2.25")]),
    "instants": pa.array([1, 2], pa.timestamp("us", "Europe/Paris")),
    "nanoseconds": pa.array([1, 2], pa.timestamp("ns")),
    "durations": pa.array([datetime.timedelta(1), datetime.timedelta(2)]),
    "categories": pa.array(["a", "b"]).dictionary_encode(),
    "ids": pa.array([uuid.UUID(int=1).bytes, uuid.UUID(int=2).bytes], pa.uuid()),
    "bytes": pa.array([b"\x00", b"\xff"]),
    "floats": pa.array([0.1, 0.7], "float32"),
    "unsigned": pa.array([1, 2**64 - 1], "uint64"),
    "lists": pa.array([[1], [1, None]]),
    "structs": pa.array([{'a "b"': 1}, {'a "b"': 2}]),
    "nothing": pa.nulls(2),
}


@cases(only=lambda step: step.tally)
def test_a_kept_plan_remembers_nothing_of_earlier_rows(case):
    arguments = case.with_all(by=["region"], weight="times")
    python(case.step.name, case.table(random_rows(1, 84, 3)), **arguments)
    rows = case.table(ROWS)
    afresh = python(case.step.name, rows, **arguments, where="true")
    assert_same(python(case.step.name, rows, **arguments), afresh, without=["checksum"])


def test_a_plan_serves_again_after_a_refusal():
    def area(scores):
        return duckeval.binary_metrics({"is": [0, 1, 1], "kept": scores}, "is", "kept").row()["roc_auc"]

    assert area([0.1, 0.2, 0.3]) == 1
    made = plans._prepared.cache_info().misses
    with pytest.raises(duckeval.InputError, match="1 of 3 rows"):
        area([0.1, None, 0.3])
    assert area([0.2, 0.1, 0.3]) == 0.5
    assert plans._prepared.cache_info().misses == made


def test_a_plan_is_not_shared_between_types():
    for kind, flagged in (("float32", 1), ("float64", 0)):
        score = pa.array([0.7], "float32").cast(kind)
        assert duckeval.binary_metrics({"y": [1], "p": score}, "y", "p", threshold=0.7).row()["tp"] == flagged


@pytest.mark.parametrize("kind", SLICES)
def test_slices_of_any_type_arrive_whole(kind):
    rows = pa.table({"y": [1, 2], "guess": [2, 4], "lists": SLICES[kind]})
    kept, afresh = (
        duckeval.regression_metrics(rows, "y", "guess", by="lists", where=where) for where in (None, "true")
    )
    assert kept.to_arrow() == afresh.to_arrow()
    assert column(kept, "mae") == ([1.5] if kind == "nothing" else [1, 2])

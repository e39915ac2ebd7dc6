"""Laws that hold for the whole catalogue. A new step joins them by existing."""

import random

import pytest
from hypothesis import given

import duckeval
from cases import ROWS, cases, random_rows, row_lists, stored, table
from support import STEPS, assert_has, assert_same, close, column, macro, python, query, rendered, resolved

DIGESTS = ["applies_to", "fingerprint", "row_fingerprint", "checksum"]  # of the rows and the names as they were given


def renamed(value, names):
    if isinstance(value, dict):
        return {key: renamed(item, names) for key, item in value.items()}
    return [renamed(item, names) for item in value] if isinstance(value, list) else names.get(value, value)


@cases("row_order")
def test_row_order_changes_nothing(case):
    rows = random_rows(len(case.step.name), 150, 20)
    shuffled = random.Random(0).sample(rows, len(rows))
    arguments = case.given()
    found = (
        python(case.step.name, case.table(rows), **arguments),
        macro(case.step.name, case.table(shuffled), **arguments),
    )
    assert_same(*found, without=["checksum"])  # which a fit's last digit moves


@cases("renamed_labels", "actual", variants=False)
def test_renamed_labels_change_nothing(case, run):
    names = {"ill": "z'1", "well": 'a"2', "cat": "{{ c }}", "dog": "{{ d }}", "fox": "{{ f }}", "?": "--"}
    before = run(case.step.name, case.table(ROWS), **case.given())
    after = run(case.step.name, case.table(renamed(ROWS, names)), **renamed(case.given(), names))
    assert_same(after, renamed(before, names), DIGESTS)


@cases("weights", "weight")
@pytest.mark.parametrize(
    ("sliced", "run", "rows"),
    [({}, macro, random_rows(2, 150, 1000)), ({}, python, random_rows(3, 12, 2)), ({"by": ["region"]}, macro, ROWS)],
    ids=["distinct", "tied", "sliced"],
)
def test_integer_weights_equal_repeated_rows(case, sliced, run, rows):
    def figures(found):
        return [row for row in found if row.get("metric") != "rows"]

    repeated = python(
        case.step.name, case.table([row for row in rows for _ in range(row["times"])]), **case.given(**sliced)
    )
    weighted = run(case.step.name, case.table(rows), **case.given(weight="times", **sliced))
    assert_same(figures(weighted), figures(repeated), without=["rows", *DIGESTS])


@cases("slices", "by")
def test_by_equals_filtering(case):
    sliced = macro(case.step.name, case.table(ROWS), **case.given(by=["region"]))
    assert case.step.passes_rows or next(iter(sliced[0])) == "region"
    if not (case.step.passes_rows or case.step.reads_result):
        assert list(dict.fromkeys(column(sliced, "region"))) == ["north", "south", None]
    for region in ("north", "south", None):
        alone = python(case.step.name, case.table([row for row in ROWS if row["region"] == region]), **case.given())
        inside = [{name: row[name] for name in alone[0]} for row in sliced if row["region"] == region]
        assert_same(inside, alone, without=["applies_to", "checksum", "p_adjusted", "settings"])


@cases("missing", "missing", "actual", variants=False)
@pytest.mark.parametrize(("role", "run"), [("actual", python), ("prediction", macro), ("weight", python)])
def test_a_missing_value_stops_the_step_or_is_counted(case, run, role):
    arguments = case.given(weight="times", by=["region"])
    flat = arguments | arguments.get("args", {})
    name = next(flat[key] for key in (role, "score", "predicted", "cluster", "scores") if key in flat)
    name, reporter = name[0] if isinstance(name, list) else name, flat.get("step", case.step.name)
    gaps = [{**ROWS[0], name: None}, {**ROWS[0], name: None, "region": "west"}]
    with pytest.raises(duckeval.InputError, match=rf'{reporter}: 2 of \d+ rows .* missing value in column "{name}"'):
        run(case.step.name, case.table(ROWS + gaps), **arguments)

    kept = run(case.step.name, case.table(ROWS + gaps), **arguments, missing="drop")
    assert {row["region"]: row["dropped"] for row in kept if row["dropped"]} == {"north": 1, "west": 1}
    clean = run(case.step.name, case.table(ROWS), **arguments, missing="drop")
    # A row that awaits its label would still be reviewed.
    workload = ["flagged", "flagged_rate"] if (case.step.name, role) == ("locked_report", "actual") else []
    others = [row for row in kept if row["region"] != "west" and row.get("tried", 0) is not None]
    assert_same(others, clean, without=["dropped", *workload])


@pytest.mark.parametrize("case", [one for one in cases(variants=False).args[1] if one.values[0].step.tally == "score"])
def test_a_nan_that_a_files_statistics_hide_is_still_missing(case):
    path = stored(case.table([*ROWS, {**ROWS[0], "p": float("nan")}]))
    with pytest.raises(duckeval.InputError, match="missing value"):
        query(f"WITH given AS (FROM '{path}') FROM ({rendered(case.step, case.given())})")


@cases("empty", variants=False)
def test_empty_input_is_refused(case):
    with pytest.raises(duckeval.InputError, match="no rows"):
        python(case.step.name, case.table([]), **case.given())


@cases("empty", variants=False)
def test_input_that_the_planner_knows_to_be_empty_is_refused(case):
    with pytest.raises(duckeval.InputError, match="no rows"):
        query(
            f"WITH given AS (FROM full_table WHERE false) FROM ({rendered(case.step, case.given())})",
            full_table=case.table(ROWS),
        )


@cases("weights", "weight", variants=False)
def test_a_negative_weight_is_refused_even_when_dropping(case):
    rows = case.table([*ROWS, {**ROWS[0], "times": -2}])
    with pytest.raises(duckeval.InputError, match=r'1 of \d+ rows .* negative .* column "times" \(-2\)'):
        macro(case.step.name, rows, **case.given(weight="times", missing="drop"))


@cases("names", "by", variants=False)
def test_a_by_column_named_like_an_output_is_refused(case, run):
    name = case.step.columns[-1].name.upper()
    with pytest.raises(duckeval.InputError, match=f'by column "{name}" has the name of a column of the result'):
        run(case.step.name, case.table(ROWS).append_column(name, case.table(ROWS)["part"]), **case.given(by=[name]))


AWKWARD = [
    ["a b", 'q"x', "it's", "{{ x }}", "select", "é.ü", "-- c", "recall(", "{i}", "$x", "a\\b", "/1", "p%"],
    [
        "score",
        "weight",
        "label",
        "slice",
        "actual",
        "fault",
        "by_1",
        "positive",
        "src",
        "fields",
        "entity",
        "place",
        "unit",
    ],
]


@cases("names")
def test_awkward_column_names_change_nothing(case):
    arguments = case.with_all(weight="times", by=["region"])
    before = [values_of(row) for row in python(case.step.name, case.table(ROWS), **arguments)]
    for run, names in ((python, AWKWARD[0]), (macro, AWKWARD[0]), (python, AWKWARD[1])):
        new = dict(zip(case.table(ROWS).column_names, [*names, "recall"], strict=True))  # which rules know by its name
        after = run(case.step.name, case.table(ROWS).rename_columns(new), **renamed(arguments, new))
        assert_same(
            [dict(enumerate_text(values_of(row))) for row in after],
            [dict(enumerate_text(row)) for row in renamed(before, new)],
        )


def values_of(row):
    return [value for name, value in row.items() if name not in DIGESTS]


def enumerate_text(values):
    return ((str(place), value) for place, value in enumerate(values))


@cases("ranges")
@given(rows=row_lists)
def test_figures_stay_in_their_declared_ranges(case, rows):
    found = python(case.step.name, case.table(rows), **case.given())
    columns = [one for one in case.step.columns if not one.only_with or one.only_with in case.arguments]
    if found and not case.step.passes_rows:
        assert list(found[0])[-len(columns) :] == [one.name for one in columns]
    for declared in columns:
        low, high = declared.range or (-1e300, 1e300)
        numbers = [value for value in column(found, declared.name) if isinstance(value, float)]
        assert all(low - 1e-12 <= value <= high + 1e-12 and abs(value) < 1e300 for value in numbers), declared.name


@cases("wrapped", variants=False)
def test_a_summary_step_can_be_pooled_resampled_and_gated(case):
    rows, arguments = case.table(ROWS), resolved(case.given())
    exact = getattr(duckeval, case.step.name)(rows, **arguments)
    figures = {name: float(value) for name, value in exact.row().items() if value is not None}
    wrapping = {"step": case.step.name, "args": arguments}
    pooled = macro("pool_folds", rows, fold="part", **wrapping)
    assert_has({row["metric"]: row["pooled"] for row in pooled}, **figures)
    ends = python("bootstrap", rows, **wrapping, replicates=20)
    if not case.step.tally:  # the others draw cells, as the test of the interfaces does
        assert_same(macro("bootstrap", rows, **wrapping, replicates=20), ends)
    assert all(row["value"] == close(figures.get(row["metric"])) for row in ends)
    name = next(row["metric"] for row in ends if row["lower"] != row["upper"])
    with pytest.raises(duckeval.VerdictError, match=name):
        duckeval.gate(exact, rules=f"{name} > {figures[name] + 1}")


def test_the_laws_can_fail():
    """Counting rows where weights were meant breaks the law of weights."""
    step = next(step for step in STEPS if step.name == "binary_metrics")
    arguments = {"actual": "truth", "score": "p", "positive": "ill"}
    repeated = python(step.name, table([row for row in ROWS for _ in range(row["times"])]), **arguments)
    with pytest.raises(AssertionError):
        assert_same(python(step.name, table(ROWS), **arguments), repeated, without=["rows", "n"])


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.name)
def test_a_step_is_exempt_only_from_a_law_that_exists(step):
    assert step.exempt.keys() <= {
        "row_order",
        "renamed_labels",
        "weights",
        "slices",
        "missing",
        "empty",
        "names",
        "ranges",
        "interfaces",
        "settings",
        "lost_row",
    }
    assert step.convention
    assert step.example.working

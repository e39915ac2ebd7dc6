"""The folds of a cross-validation, from any of the splitting steps."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..errors import InputError
from ..markup import name_of
from ..quoting import identifier
from ..session import Session
from ..templates import Table

# For each splitting step, its columns that number the folds and that mark the sides.
ROLES = {
    "assign_folds": ("fold", None),
    "holdout_split": (None, "split"),
    "bootstrap_samples": ("sample", "split"),
    "backtest_windows": ("window", "split"),
}
# What those steps add, which a model must not take for features.
ADDED = {"repeat", "in_bag", "cutoff", "horizon"}


@dataclass(frozen=True)
class Fold:
    """Queries for `row_id`."""

    name: str
    train: Table
    test: Table
    train_rows: int
    test_rows: int
    validation: Table | None = None


def folds_of(session: Session, rows: Table, fold: str | None, split: str | None) -> Iterator[Fold]:
    """Without `split`, a fold tests its own rows and trains on the others of its repeat. With it, a fold's rows say their side."""
    columns = {name.lower() for name in session.columns(rows)}
    repeat, key = '"repeat"' if "repeat" in columns else "NULL", identifier(fold) if fold else "1"
    side = f"lower(trim({identifier(split)}::VARCHAR))" if split else "'test'"
    marked = session.load(Table(f"""(
        SELECT
            row_id, {side} AS side, {"in_bag::BIGINT" if "in_bag" in columns else "1"} AS copies, {repeat} AS repeat, {key} AS fold,
            dense_rank() OVER (ORDER BY {repeat} ASC, TRY_CAST({key} AS DOUBLE) ASC, {key} ASC) AS number
        FROM {rows}
    )"""))  # fmt: skip
    sizes = session.rows(f"""
        SELECT
            number, repeat, fold, count(*) FILTER (side = 'test') AS test_rows, count(*) FILTER (side = 'validation') AS validation_rows,
            {"coalesce(sum(copies) FILTER (side = 'train'), 0)" if split else "sum(count(*)) OVER (PARTITION BY repeat) - count(*)"} AS train_rows,
            min(coalesce(side, 'NULL')) FILTER (coalesce(side, '') NOT IN ('train', 'validation', 'test', 'unused')) AS stray
        FROM {marked} GROUP BY number, repeat, fold ORDER BY number ASC
    """)  # fmt: skip
    for size in sizes:
        name = f"{fold or 'fold'} {name_of(size['fold'])}" + f" of repeat {size['repeat']}" * (
            size["repeat"] is not None
        )
        if size["fold"] is None or size["stray"]:
            raise InputError(
                f"cross_validate: each row needs a fold, and any side must be train, validation, test or unused. Found {size['stray'] or name}."
            )
        if not (size["train_rows"] and size["test_rows"]):
            raise InputError(f"cross_validate: {name} has no {'test' if size['train_rows'] else 'training'} rows.")
        own = f"FROM {marked} WHERE number = {size['number']}"
        if split:
            train = f"(SELECT unnest(list_resize([row_id], copies, row_id)) AS row_id {own} AND side = 'train')"
        else:
            same_repeat = f"repeat IS NOT DISTINCT FROM (SELECT any_value(repeat) {own})"
            train = f"(SELECT row_id FROM {marked} WHERE number <> {size['number']} AND {same_repeat})"
        test, validation = (Table(f"(SELECT row_id {own} AND side = '{one}')") for one in ("test", "validation"))
        yield Fold(
            name,
            Table(train),
            test,
            size["train_rows"],
            size["test_rows"],
            validation if size["validation_rows"] else None,
        )

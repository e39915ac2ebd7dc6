"""The folds of a cross-validation, from any of the splitting steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from ..formulas import inlined
from ..markup import name_of
from ..quoting import identifier
from ..result import Result
from ..session import Session
from ..templates import Table

# The columns that a splitting step adds, and those of them that number the folds and mark the sides.
DESIGNS = (
    ({"sample", "in_bag", "split"}, "sample", "split"),
    ({"window", "cutoff", "split", "horizon"}, "window", "split"),
)
OWN_COLUMNS = {"assign_folds": ("fold", None), "holdout_split": (None, "split")}


@dataclass(frozen=True)
class Design:
    """Which columns say how the rows are split."""

    fold: str | None
    split: str | None = None
    added: frozenset[str] = frozenset()  # by the splitting step, and so no features

    @property
    def is_given(self) -> bool:
        return bool(self.fold or self.split)


def design_of(source: Any, columns: Sequence[str], fold: str | None, split: str | None) -> Design:
    """Samples and windows are known by their columns, stored or not: read as one split, they would test on training rows."""
    names = {name.lower() for name in columns}
    for added, its_fold, its_split in DESIGNS:
        if added <= names:
            return Design(fold or its_fold, split or its_split, frozenset(added))
    if isinstance(source, Result) and source.step.name in OWN_COLUMNS and not (fold or split):
        fold, split = OWN_COLUMNS[source.step.name]
    is_repeated = source.arguments.get("repeats") if isinstance(source, Result) else fold and "repeat" in names
    return Design(fold, split, frozenset(["repeat"] if is_repeated else []))


@dataclass(frozen=True)
class Fold:
    """Queries for `row_id`."""

    name: str
    train: Table
    test: Table
    train_rows: int
    test_rows: int
    validation: Table | None = None


def _as_id(column: str) -> str:
    return inlined(f"CASE WHEN NOT is_missing_value({identifier(column)}) THEN respelt_id({identifier(column)}) END")


def folds_of(session: Session, rows: Table, design: Design, kept_apart: Sequence[str] = ()) -> Iterator[Fold]:
    """Without `split`, a fold tests its own rows and trains on the others of its repeat. With it, a fold's rows say their side."""
    fold, split, columns = design.fold, design.split, design.added
    repeat, key = '"repeat"' if "repeat" in columns else "NULL", _as_id(fold) if fold else "1"
    side = f"lower(trim({identifier(split)}::VARCHAR))" if split else "'test'"
    marked = session.load(Table(f"""(
        SELECT
            row_id, {side} AS side, {"in_bag::BIGINT" if "in_bag" in columns else "1"} AS copies, {repeat} AS repeat, {key} AS fold,
            dense_rank() OVER (ORDER BY {repeat} ASC, TRY_CAST({key} AS DOUBLE) ASC, {key} ASC) AS number
        FROM {rows}
    )"""))  # fmt: skip
    for column in kept_apart:
        within, sides = ("number", "side") if split else ("repeat", "number")
        if shared := session.rows(f"""
            SELECT example FROM {marked} AS marked JOIN (SELECT row_id, {_as_id(column)} AS example FROM {rows}) USING (row_id) WHERE marked.side <> 'unused'
            GROUP BY example, marked.{within} HAVING min(marked.{sides}) <> max(marked.{sides}) ORDER BY example ASC LIMIT 1
        """):  # fmt: skip
            raise InputError(
                f'cross_validate: {shared[0]["example"]} in column "{column}" is on two sides of a fold. Make the folds with assign_folds.'
            )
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

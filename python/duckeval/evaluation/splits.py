"""The honest sequence: check a split, choose on its validation rows, and judge on its test rows."""

from ..errors import InputError
from ..markup import cell, name_of
from ..quoting import identifier, literal
from ..templates import Table
from .chain import Chain

TEST = ("test", "holdout")
VALIDATION = ("validation", "valid", "val", "dev", "tune", "tuning")


def hold_out(chain: Chain, tunes: bool) -> list[str]:
    """Leave the chain with the test rows, and with the validation rows to tune on. Returns notes on what was done."""
    split = chain.values["split"]
    side = f"lower(trim(src.{identifier(split)}::VARCHAR))"
    query = f"SELECT {side} AS side, count(*) AS size FROM {chain.table} AS src GROUP BY ALL ORDER BY side ASC"
    sizes = {row["side"]: row["size"] for row in chain.session.rows(query)}

    def rows_of(names: tuple[str, ...], use: str) -> tuple[Table, str]:
        found = [name for name in names if name in sizes]
        if len(found) != 1:
            raise InputError(
                f'evaluate: column "{split}" must mark the rows {use} as one of: {", ".join(names)}. '
                f"It holds: {', '.join(map(name_of, list(sizes)[:8])) or 'no rows'}."
                + (" To judge without tuning, give a threshold." if names == VALIDATION else "")
            )
        rows = Table(f"(FROM {chain.table} AS src WHERE {side} = {literal(found[0])})", is_small=chain.table.is_small)
        return rows, f"{cell(sizes.pop(found[0]))} {found[0]} rows"

    test, _ = rows_of(TEST, "to judge")
    notes = [f'Only the test rows of "{split}" are judged.']
    if tunes:
        chain.validation, described = rows_of(VALIDATION, "that choose the threshold")
        notes = [f"These are the test rows. The threshold was chosen on the {described}, and locked."]
    if sizes:
        notes.append(
            f"Not used: {', '.join(f'{cell(size)} {name_of(name)} rows' for name, size in list(sizes.items())[:8])}."
        )
    if checked := [name for name in ("id", "entity", "time") if chain.values[name]]:
        chain.run("check_split", by=None)
        notes.append(f"The split was checked by {' and '.join(checked)}, and nothing leaks.")
    else:
        notes.append("Give id, to check that no row is on two sides.")
    chain.table = test
    return notes

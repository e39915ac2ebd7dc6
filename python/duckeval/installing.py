"""The macros, stored in a user's database."""

import duckdb

from .errors import InputError, from_duckdb
from .macros import definitions
from .quoting import literal

MARK = "duckeval: "  # starts the comment on each of our macros
STORED = """
    SELECT DISTINCT function_name, function_type = 'table_macro', starts_with(comment, ?) IS TRUE
    FROM duckdb_functions()
    WHERE NOT internal AND database_name = current_database() AND schema_name = 'main'
"""


def install(database: str) -> int:
    """Replace our macros, all or none, and touch no other. Returns how many there now are."""
    macros = definitions(temporary=False)
    try:
        with duckdb.connect(database) as connection:
            stored = connection.execute(STORED, [MARK]).fetchall()
            if taken := sorted(name for name, _, is_ours in stored if not is_ours and name.lower() in macros):
                raise InputError(
                    f"{database} has macros of its own called {', '.join(taken)}. Rename or drop them, "
                    "or use `duckeval shell`, which changes nothing."
                )
            connection.begin()
            for name, is_table, is_ours in stored:
                if is_ours:
                    connection.execute(f"DROP MACRO {'TABLE ' * is_table}{name}")
            for name, (summary, statement) in macros.items():
                kind = "MACRO TABLE" if ") AS TABLE " in statement else "MACRO"
                connection.execute(f"{statement} COMMENT ON {kind} {name} IS {literal(MARK + summary)}")
            connection.commit()
    except duckdb.Error as error:
        raise from_duckdb(error, f'Cannot install in "{database}"') from None
    return len(macros)

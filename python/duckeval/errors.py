"""What can go wrong, and how DuckDB's errors become ours."""

import difflib
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .result import Result


class Error(Exception):
    """The base of every error that duckeval raises."""

    exit_status = 2


class InputError(Error):
    """The rows or the arguments cannot be evaluated as they are."""


class VerdictError(Error):
    """A step's result failed its own check, or a gate its rules. For a gate, `result` holds every check."""

    exit_status = 1
    result: "Result | None" = None


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Start the message of any error with where it arose."""
    try:
        yield
    except Error as error:
        name = place.removeprefix("step ").strip('"')  # which is not said twice
        error.args = (f"{place}: {str(error).removeprefix(f'{name}: ')}",)
        raise


def from_duckdb(error: Exception, doing: str) -> Error:
    """Our error for one of DuckDB's. Guards and verdicts say which they are in their first word."""
    message = str(error)
    if raised := re.match(r"[\w ]+ Error: (input|verdict): (.*)", message, re.DOTALL):
        kind = InputError if raised[1] == "input" else VerdictError
        return kind(without_excerpt(raised[2]))
    if re.search("No space left on device|max_temp_directory_size|File too large", message):
        return InputError(
            f"{doing}: the disk is full, and nothing was changed. Free some space, or set TMPDIR to a larger one."
        )
    if message.startswith("Out of Memory Error"):
        return InputError(
            f"{doing}: it needs more memory than DuckDB may use. Raise the memory limit, or lower the threads."
        )
    return InputError(f"{doing}: {without_excerpt(message)}")


def without_excerpt(message: str) -> str:
    """Cut what DuckDB adds about SQL that the user did not write and reader options they cannot set."""
    return re.split(r"\n+(?:LINE \d+:|Possible (?:fixes|Solution)|The search space|\s*Candidate functions)", message)[
        0
    ].strip()


def suggestion(name: str, known: Iterable[str], what: str) -> str:
    """The known name nearest to a misspelt one or, if none is near, a list of them."""
    spellings = {option.lower(): option for option in known}
    if near := difflib.get_close_matches(name.lower(), spellings, n=1, cutoff=0.7):
        return f'Did you mean "{spellings[near[0]]}"?'
    names = list(spellings.values())
    return f"The {what} are: {', '.join(names[:30])}{', …' if len(names) > 30 else '.'}"

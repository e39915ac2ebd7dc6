"""What each library's reader gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple


class Unreadable(Exception):
    """Why a model cannot be read, as a sentence that the public function puts its name before."""


class Entry(NamedTuple):
    iteration: int
    split: str
    metric: str
    value: float


class Score(NamedTuple):
    metric: str
    value: float


@dataclass(frozen=True)
class Facts:
    features: int | None = None
    classes: int | None = None
    support_vectors: int | None = None
    trees: int | None = None
    clusters: int | None = None
    oob: Score | None = None
    validation: Score | None = None


def curve(split: str, metric: str, values: Iterable[Any], first: int = 1) -> list[Entry]:
    """An entry for each of the values, which are those of successive iterations."""
    try:
        if isinstance(values, str | bytes | dict):
            raise TypeError
        return [Entry(iteration, split, metric, float(value)) for iteration, value in enumerate(values, first)]
    except (TypeError, ValueError):
        raise Unreadable(f'"{metric}" of split "{split}" must be a list of numbers, one an iteration.') from None


def last_score(entries: Iterable[Entry], split: str) -> Score | None:
    """The final value of the split's first metric."""
    own = [entry for entry in entries if entry.split == split]
    return next((Score(one.metric, one.value) for one in reversed(own) if one.metric == own[0].metric), None)


def is_a(model: Any, package: str, name: str | None = None) -> bool:
    """Whether the model's class descends from one of a package's, told without importing the package."""
    return any(
        base.__module__.partition(".")[0] == package and name in (None, base.__name__) for base in type(model).__mro__
    )


def not_fitted(model: Any) -> Unreadable:
    return Unreadable(f"this {type(model).__name__} is not fitted. Call its fit method first.")


def no_log(model: Any, advice: str) -> Unreadable:
    return Unreadable(f"this {type(model).__name__} has no training log. {advice}")

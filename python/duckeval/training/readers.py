"""Choosing the reader for a model. No library is imported: a model is known by the names of its classes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

from ..errors import InputError
from . import from_history, from_lightgbm, from_sklearn, from_xgboost, from_ydf
from .records import Entry, Facts, Unreadable, is_a


class Reader(Protocol):
    def log(self, model: Any, /) -> list[Entry]: ...
    def facts(self, model: Any, /) -> Facts: ...


class Found(NamedTuple):
    model: Any
    library: str | None
    reader: Reader


# scikit-learn is last, since the others' wrappers descend from its classes.
READERS: dict[str, Reader] = {
    "xgboost": from_xgboost,
    "lightgbm": from_lightgbm,
    "ydf": from_ydf,
    "sklearn": from_sklearn,
}


@contextmanager
def reading(task: str, model: Any) -> Iterator[Found]:
    """The model that holds the records, and its reader. What cannot be read becomes the task's InputError."""
    try:
        yield _find(from_sklearn.innermost(model))
    except Unreadable as error:
        raise InputError(f"{task}: {error}") from None


def _find(model: Any) -> Found:
    for library, reader in READERS.items():
        if is_a(model, library):
            return Found(model, library, reader)
    for source in (model, getattr(model, "history", None)):  # a Keras model keeps its History there
        if from_history.holds_log(source):
            return Found(source, None, from_history)
    raise Unreadable(
        f"cannot read a {type(model).__name__}. Give a fitted scikit-learn, XGBoost, LightGBM or YDF model, "
        "a Keras-style history, or a dict of recorded metrics."
    )

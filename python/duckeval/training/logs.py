"""A model's training log, as a table."""

from collections.abc import Mapping
from typing import Any

from ..errors import InputError, suggestion
from ..result import Result
from .readers import reading
from .steps import finish


def read_training_log(model: Any, *, splits: Mapping[str, str] | None = None) -> Result:
    """What training recorded, as rows of iteration (from 1), split, metric and value.

    A loss is given as a loss, even where the library stores it negated. NaN and infinity become NULL.

    Args:
        model: A fitted scikit-learn, XGBoost, LightGBM or YDF model, a pipeline or a search that holds one,
            a dict filled by evals_result or record_evaluation, or a Keras-style history or its dict.
        splits: New names for splits that the library only numbers, such as {"validation_0": "train"}.
    """
    with reading("read_training_log", model) as found:
        entries = found.reader.log(found.model)
    names = _renamed(list(dict.fromkeys(entry.split for entry in entries)), {} if splits is None else splits)
    rows = [{**entry._asdict(), "split": names[entry.split], "place": place} for place, entry in enumerate(entries)]
    return finish("read_training_log", rows)


def _renamed(present: list[str], splits: Mapping[str, str]) -> dict[str, str]:
    if not isinstance(splits, Mapping) or not all(isinstance(name, str) and name for name in splits.values()):
        raise InputError(f"read_training_log: splits must be a dict of old names to new. Got {splits!r}.")
    for name in splits:
        if name not in present:
            hint = suggestion("", present, "splits")
            raise InputError(f'read_training_log: the log has no split "{name}". {hint}')
    return {name: splits.get(name, name) for name in present}

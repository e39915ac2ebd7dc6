"""The arguments of `evaluate`, in the steps' own vocabulary."""

from collections.abc import Mapping
from typing import Any

from ..catalog import Step, argument
from ..errors import InputError

# The arguments that only some tasks have a use for.
USED_BY = {
    "score": ("binary",),
    "threshold": ("binary",),
    "positive": ("binary", "classification"),
    "classes": ("classification",),
    "unknown": ("classification",),
    "features": ("regression",),
}
SEVERAL = {"kind": "columns", "required": False}
CHANGES: dict[str, dict[str, Any]] = {
    "source": {},
    "actual": {},
    "score": {**SEVERAL, "help": "A column of scores, higher for the positive class. Several are compared."},
    "predicted": {**SEVERAL, "help": "A column of predicted labels or numbers. Several are compared."},
    "task": {
        "kind": "choice",
        "choices": ("binary", "classification", "regression"),
        "help": "The kind of model. Default: what the arguments and the values imply.",
    },
    "positive": {},
    "threshold": {},
    "classes": {},
    "unknown": {},
    "features": {},
    "fold": {"required": False, "help": "The column of folds, for out-of-fold predictions. Adds their spread."},
    "weight": {},
    "by": {},
    "missing": {"like": "missing_label"},
    "label_case": {},
}
EVALUATE = Step(
    name="evaluate",
    family="",
    template="",
    summary="Evaluate a table of predictions, and say in plain words what stands out.",
    row="",
    arguments={name: argument(name, **own) for name, own in CHANGES.items()},
    own_columns=(),
)


def check_arguments(task: str, values: Mapping[str, Any]) -> None:
    """Refuse an argument that the task would ignore."""
    for name, tasks in USED_BY.items():
        if values[name] is not None and task not in tasks:
            raise InputError(f"evaluate: {name} has no meaning for the {task} task. Leave it out, or set task.")

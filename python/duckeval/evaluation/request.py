"""The arguments of `evaluate`, in the steps' own vocabulary."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..catalog import Step, argument, find
from ..errors import InputError

# The arguments of tune_threshold, which say how a split's validation rows choose the threshold.
TUNING = (
    "objective", "beta", "thresholds", "min_recall", "min_precision", "max_fpr", "max_flagged_rate", "max_flagged", "per",
    "confidence", "cost_fp", "cost_fn", "cost_tp", "cost_tn",
)  # fmt: skip
FORECASTING = ("series", "cutoff", "history", "season", "gaps")
# The arguments that only some tasks have a use for.
USED_BY = {
    "score": ("binary",),
    "threshold": ("binary",),
    "positive": ("binary", "classification"),
    "classes": ("classification",),
    "unknown": ("classification",),
    "features": ("regression",),
    **dict.fromkeys(FORECASTING, ("forecast",)),
    **dict.fromkeys(("split", "baseline", "entity"), ("binary", "classification", "regression")),
    **dict.fromkeys(TUNING, ("binary",)),
}
SEVERAL = {"kind": "columns", "required": False}
CHANGES: dict[str, dict[str, Any]] = {
    "source": {},
    "actual": {},
    "score": {**SEVERAL, "help": "A column of scores, higher for the positive class. Several are compared."},
    "predicted": {**SEVERAL, "help": "A column of predicted labels or numbers. Several are compared."},
    "task": {
        "kind": "choice",
        "choices": ("binary", "classification", "regression", "forecast"),
        "help": "The kind of model. Default: what the arguments and the values imply.",
    },
    "positive": {},
    "threshold": {},
    "classes": {},
    "unknown": {},
    "features": {},
    "fold": {"required": False, "help": "The column of folds, for out-of-fold predictions. Adds their spread."},
    "baseline": {"help": "The column of a model to compare with. Adds paired tests."},
    "entity": {},
    "level": {},
    "split": {
        "kind": "column",
        "excludes": ["fold"],
        "help": "The column that says which rows are validation and which are test. Only the test rows are judged.",
    },
    "id": {"needs": ["split"]},
    "time": {
        "help": "The column of times: of forecasts or, with split, to check that no row is later than a test row."
    },
    "series": {},
    "cutoff": {},
    "history": {},
    "season": {"default": None},
    "gaps": {"default": None},
    "weight": {},
    "weight_kind": {"needs": ["weight"]},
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
    arguments={name: argument(name, **own) for name, own in CHANGES.items()}
    | {
        name: replace(find("tune_threshold").arguments[name], default=None, needs=("split",), excludes=("threshold",))
        for name in TUNING
    },
    own_columns=(),
)


def check_arguments(task: str, values: Mapping[str, Any]) -> None:
    """Refuse an argument that the task would ignore."""
    if values["time"] and not values["split"] and task != "forecast":
        raise InputError(f"evaluate: for the {task} task, time needs split too.")
    for name, tasks in USED_BY.items():
        if values[name] is not None and task not in tasks:
            raise InputError(f"evaluate: {name} has no meaning for the {task} task. Leave it out, or set task.")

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
TASKS = (
    "binary", "classification", "ordinal", "probabilities", "multilabel", "regression", "forecast", "clustering", "ranking", "uplift",
    "detection", "segmentation",
)  # fmt: skip
# The arguments that only one task has, and so choose it.
IMPLIED_BY = {
    "clustering": ("cluster", "noise", "sample"),
    "uplift": ("treatment", "treated", "top"),
    "ranking": ("query", "item", "relevance", "judgments", "gain", "ties", "min_relevance", "empty"),
    "detection": ("truth", "geometry", "max_detections", "unlisted"),
    "segmentation": ("ignore",),
    "probabilities": ("scores",),
    "multilabel": ("separator", "actuals", "predictions"),
}
# The arguments that only some tasks have a use for.
USED_BY = {
    "actual": tuple(task for task in TASKS if task not in ("ranking", "detection")),
    "score": ("binary", "ranking", "uplift"),
    "predicted": ("classification", "ordinal", "multilabel", "regression", "forecast", "segmentation"),
    **{name: (task,) for task, names in IMPLIED_BY.items() for name in names},
    "k": ("probabilities", "ranking"),
    **dict.fromkeys(("binned", "lock"), ("binary",)),
    "threshold": ("binary", "detection"),
    "positive": ("binary", "classification"),
    "classes": ("classification", "ordinal", "probabilities", "multilabel", "detection", "segmentation"),
    "unknown": ("classification",),
    "features": ("regression", "clustering"),
    **dict.fromkeys(FORECASTING, ("forecast",)),
    **dict.fromkeys(("baseline", "entity"), ("binary", "classification", "ordinal", "regression")),
    "split": tuple(task for task in TASKS if task not in ("forecast", "ranking", "detection")),
    "weight": tuple(task for task in TASKS if task != "detection"),
    **dict.fromkeys(TUNING, ("binary",)),
}
STEPS = {
    "clustering": "silhouette",
    "uplift": "uplift_metrics",
    "ranking": "ranking_metrics",
    "multilabel": "label_metrics",
    "detection": "coco_metrics",
    "segmentation": "segmentation_metrics",
}
SEVERAL = {"kind": "columns", "required": False}
CHANGES: dict[str, dict[str, Any]] = {
    "source": {},
    "actual": {"required": False},
    "score": {**SEVERAL, "help": "A column of scores, higher for the positive class. Several are compared."},
    "predicted": {**SEVERAL, "help": "A column of predicted labels or numbers. Several are compared."},
    "scores": {"required": False, "help": "A column of probabilities for each class."},
    "cluster": {**SEVERAL, "help": "A column of clusters. Several are compared."},
    "task": {
        "kind": "choice",
        "choices": TASKS,
        "help": "The kind of model. Default: what the arguments and the values imply.",
    },
    "positive": {},
    "threshold": {
        "help": "A row is flagged when its score is at least this. Default: 0.5 for probabilities, and 0.25 for detections."
    },
    "lock": {
        "excludes": ["threshold", "fold"],
        "help": "What tune_threshold gave. The rows are judged at its threshold.",
    },
    "tuned_on": {"needs": ["lock"], "excludes": ["split"]},
    "classes": {},
    "unknown": {},
    "features": {"kind": "labels", "help": "For clusters: the columns that were clustered. For regression: how many."},
    "k": {"help": "How many of the top results, or of the likeliest classes, count."},
    "fold": {"required": False, "help": "The column of folds, for out-of-fold predictions. Adds their spread."},
    "baseline": {"help": "The column of a model to compare with. Adds paired tests."},
    "entity": {},
    "level": {},
    "split": {
        "kind": "column",
        "excludes": ["fold"],
        "help": "The column that says which rows are validation and which are test. Only the test rows are judged.",
    },
    "id": {},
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
    "binned": {"kind": "flag", "internal": True, "help": "For a Spark source: bin the scores, and bound the areas."},
}
EVALUATE = Step(
    name="evaluate",
    family="",
    template="",
    summary="Evaluate a table of predictions, and say in plain words what stands out.",
    row="",
    arguments={name: argument(name, **own) for name, own in CHANGES.items()}
    | {
        name: replace(
            find("tune_threshold").arguments[name], default=None, needs=("split",), excludes=("threshold", "lock")
        )
        for name in TUNING
    }
    | {
        name: replace(find(STEPS[task]).arguments[name], default=None, required=False, default_with=None)
        for task, names in IMPLIED_BY.items()
        for name in names
        if name not in CHANGES
    },
    own_columns=(),
)


def implied_task(values: Mapping[str, Any]) -> str | None:
    return next(
        (task for task, names in IMPLIED_BY.items() if any(values.get(name) is not None for name in names)), None
    )


def request_for(given: Mapping[str, Any]) -> Step:
    """The arguments as the task reads them, where that differs and the task is known before the rows are."""
    task = given["task"] or implied_task(given)
    own = {"features": find("regression_metrics").arguments["features"]}
    if task == "clustering":
        own = {"features": replace(find("silhouette").arguments["features"], required=False)}
    elif task in ("classification", "ordinal", "multilabel", "segmentation") or given["classes"]:
        own |= {name: replace(EVALUATE.arguments[name], holds="key") for name in ("actual", "predicted")}
    if task == "ranking":
        theirs = find("ranking_metrics").arguments
        own |= {name: theirs[name] for name in ("source", "query", "item", "relevance")}
        own["score"] = replace(EVALUATE.arguments["score"], default=["score"])
    elif task == "detection":
        own |= {name: find("coco_metrics").arguments[name] for name in ("source", "truth")}
    return replace(EVALUATE, finds_columns=task == "detection", arguments=EVALUATE.arguments | own)


def check_roles(values: Mapping[str, Any]) -> None:
    """Refuse a call that names no model, two kinds of model, or no truth where one is needed."""
    task = values["task"] or implied_task(values)
    if task == "detection":
        return
    if sum(bool(values[name]) for name in ("score", "predicted", "scores", "cluster", "predictions")) != 1:
        raise InputError(
            "evaluate: give either score (scores of one class) or predicted (labels or numbers), "
            "or else one of scores (a column a class), cluster, predictions (indicators) and truth (for detections)."
        )
    if not (values["actual"] or values["actuals"] or task in ("clustering", "ranking")):
        raise InputError(
            f"evaluate: {EVALUATE.arguments['actual'].requirement}. None was given. A ranking needs query or item instead."
        )


def check_arguments(task: str, values: Mapping[str, Any]) -> None:
    """Refuse an argument that the task would ignore."""
    if values["time"] and not values["split"] and task != "forecast":
        raise InputError(f"evaluate: for the {task} task, time needs split too.")
    if values["id"] and not values["split"] and values["lock"] is None:
        raise InputError("evaluate: id needs split or lock too. It shows that the rows were held out.")
    if task == "detection" and values["score"]:
        raise InputError('evaluate: detections have their scores in a column named "score". Rename yours in a query.')
    for name, tasks in USED_BY.items():
        if values[name] is not None and task not in tasks:
            raise InputError(f"evaluate: {name} has no meaning for the {task} task. Leave it out, or set task.")

"""Which task a table of predictions is for."""

from .chain import Chain
from .request import FORECASTING, implied_task

MOST_CLASSES = 20  # whole numbers that take more values than this are read as amounts


def choose_task(chain: Chain) -> tuple[str, str | None]:
    """The task and, where the choice could be wrong, a sentence that says so."""
    values = chain.values
    if task := values["task"] or implied_task(values):
        return task, None
    if values["score"] or values["threshold"] is not None:
        return "binary", None
    if any(values[name] is not None for name in FORECASTING) or (values["time"] and not values["split"]):
        return "forecast", None
    if any(kind["lists"] * 2 > kind["present"] for kind in chain.kinds.values()):
        return "multilabel", None
    if any(values[name] is not None for name in ("classes", "unknown", "positive")) or values["missing"] == "unknown":
        return "classification", None
    if values["features"] is not None:
        return "regression", None

    actual = chain.kinds.get(values["actual"].lower())
    # A few stray words among numbers are a fault for the regression step to report, and no reason to see labels.
    if not actual or any(2 * kind["numbers"] <= kind["present"] for kind in chain.kinds.values()):
        return "classification", None
    if actual["fractions"]:
        return "regression", None
    if any(kind["fractions"] for kind in chain.kinds.values()):
        if actual["distinct_numbers"] <= 2:
            return "regression", "Read as regression. If the predictions are scores of a class, give them as score."
        return "regression", None
    if actual["distinct_numbers"] <= MOST_CLASSES or actual["highest"] - actual["lowest"] < MOST_CLASSES:
        if all(kind["lowest"] >= 0 and kind["highest"] <= 1 for kind in chain.kinds.values()):
            return "classification", None
        return (
            "classification",
            "The values are a few whole numbers, read as classes. For amounts, set task to regression.",
        )
    return "regression", "The values are many whole numbers, read as amounts. For classes, set task to classification."

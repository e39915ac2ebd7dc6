"""What a YDF model recorded."""

from numbers import Real
from typing import Any

from .records import Entry, Facts, Score, Unreadable, is_a, no_log

SIZES = ("num_examples", "num_examples_weighted")
MAIN_METRICS = ("accuracy", "rmse", "ndcg", "qini", "loss")  # the first that an evaluation has stands for it


def log(model: Any) -> list[Entry]:
    held_out = _held_out_split(model)
    if not held_out:
        raise no_log(model, "In YDF only gradient boosted trees, random forests and CART keep one. Try model_facts.")
    entries = [
        Entry(logged.iteration, split, metric, value)
        for logged in model.training_logs()
        for split, evaluation in (("train", logged.training_evaluation), (held_out, logged.evaluation))
        for metric, value in _metrics(evaluation).items()
    ]
    if entries:
        return entries
    raise no_log(
        model, "Train it without pure_serving_model, and a forest with compute_oob_performances=True and bootstrapping."
    )


def facts(model: Any) -> Facts:
    held_out = _held_out_split(model)
    metrics = _metrics(model.self_evaluation()) if held_out else {}
    score = next((Score(name, metrics[name]) for name in MAIN_METRICS if name in metrics), None)
    return Facts(
        features=len(model.input_feature_names()),
        classes=len(model.label_classes()) if model.task().name == "CLASSIFICATION" else None,
        trees=model.num_trees() if hasattr(model, "num_trees") else None,
        oob=score if held_out == "oob" else None,
        validation=score if held_out == "validation" else None,
    )


def _held_out_split(model: Any) -> str | None:
    """Which rows the model judged itself on, if it is of a kind that does."""
    if not is_a(model, "ydf", "GenericModel"):
        raise Unreadable(
            f"a {type(model).__name__} is not a trained model. Give what a learner's train method returns."
        )
    if is_a(model, "ydf", "RandomForestModel"):
        return "oob" if model.num_trees() > 1 else "validation"  # CART's tree comes as a forest of one
    return "validation" if is_a(model, "ydf", "GradientBoostedTreesModel") else None


def _metrics(evaluation: Any) -> dict[str, float]:
    figures = {} if evaluation is None else evaluation.to_dict()
    return {name: float(value) for name, value in figures.items() if isinstance(value, Real) and name not in SIZES}

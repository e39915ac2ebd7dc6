"""What an XGBoost model recorded."""

import json
from typing import Any

from .from_history import by_split
from .records import Entry, Facts, Score, Unreadable, is_a, no_log, not_fitted


def log(model: Any) -> list[Entry]:
    if model is _booster(model):
        raise no_log(model, "Give xgboost.train evals and a dict as evals_result, and read that dict.")
    if entries := by_split(getattr(model, "evals_result_", {})):
        return entries
    raise no_log(model, "Fit it with eval_set=[(X, y), …].")


def facts(model: Any) -> Facts:
    booster = _booster(model)
    learner = json.loads(booster.save_config())["learner"]
    is_binary = learner["objective"]["name"].startswith("binary:")
    classes = int(learner["learner_model_param"]["num_class"]) or (2 if is_binary else None)
    return Facts(
        features=booster.num_features(),
        classes=getattr(model, "n_classes_", classes),
        trees=None if learner["gradient_booster"]["name"] == "gblinear" else len(booster.get_dump()),
        validation=_validation(model),
    )


def _booster(model: Any) -> Any:
    if is_a(model, "xgboost", "Booster"):
        return model
    if not is_a(model, "xgboost", "XGBModel"):
        raise Unreadable(f"a {type(model).__name__} is not one of XGBoost's models.")
    if not model.__sklearn_is_fitted__():
        raise not_fitted(model)
    return model.get_booster()


def _validation(model: Any) -> Score | None:
    """The last metric of the last set, which early stopping watches, at the iteration that predict uses."""
    entries = by_split(getattr(model, "evals_result_", {}))
    if not entries:
        return None
    if not hasattr(model, "best_score"):
        return Score(entries[-1].metric, entries[-1].value)
    # An EarlyStopping callback can be told to watch another metric.
    named = (getattr(callback, "metric_name", None) for callback in model.callbacks or ())
    return Score(next(filter(None, named), entries[-1].metric), float(model.best_score))

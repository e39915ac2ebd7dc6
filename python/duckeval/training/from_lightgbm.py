"""What a LightGBM model recorded."""

from typing import Any

from .from_history import by_split
from .records import Entry, Facts, Score, Unreadable, is_a, no_log, not_fitted


def log(model: Any) -> list[Entry]:
    if model is _booster(model):
        raise no_log(
            model, "Give lightgbm.train valid_sets and callbacks=[record_evaluation(log)], and read that dict."
        )
    if entries := by_split(model.evals_result_):
        return entries
    raise no_log(model, "Give its fit method validation rows: eval_X and eval_y, or eval_set.")


def facts(model: Any) -> Facts:
    booster = _booster(model)
    header = booster.dump_model(num_iteration=1)
    is_binary = header.get("objective", "").startswith("binary")
    classes = header["num_class"] if header["num_class"] > 1 else 2 if is_binary else None
    return Facts(
        features=booster.num_feature(),
        classes=model.n_classes_ if is_a(model, "lightgbm", "LGBMClassifier") else classes,
        trees=booster.num_trees(),
        validation=_validation(booster),
    )


def _booster(model: Any) -> Any:
    if is_a(model, "lightgbm", "Booster"):
        return model
    if not is_a(model, "lightgbm", "LGBMModel"):
        raise Unreadable(f"a {type(model).__name__} is not one of LightGBM's models.")
    if not model.__sklearn_is_fitted__():
        raise not_fitted(model)
    return model.booster_


def _validation(booster: Any) -> Score | None:
    """The first metric of the last set that is not the training set, at the iteration that predict uses."""
    training = booster._train_data_name  # the only record of a name that the caller chose for it
    held_out = [scores for name, scores in booster.best_score.items() if name != training and scores]
    return next((Score(metric, float(value)) for metric, value in held_out[-1].items()), None) if held_out else None

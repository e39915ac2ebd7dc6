"""What a scikit-learn estimator recorded. Its attributes call losses scores, so the metrics are named here."""

from typing import Any

from .records import Entry, Facts, Score, Unreadable, curve, is_a, last_score, no_log, not_fitted

ADVICE = {
    "BaseHistGradientBoosting": "Fit it with early_stopping=True.",
    "BaseMultilayerPerceptron": "The lbfgs solver keeps none: fit it with solver='adam' or 'sgd'.",
    "ForestClassifier": "Fit it with oob_score=True and bootstrap=True.",
    "ForestRegressor": "Fit it with oob_score=True and bootstrap=True.",
    "BaggingClassifier": "Fit it with oob_score=True and bootstrap=True.",
    "BaggingRegressor": "Fit it with oob_score=True and bootstrap=True.",
}
KEEPS_NONE = "In scikit-learn only gradient boosting, MLPs, forests and bagging keep one. Try model_facts."


def innermost(model: Any) -> Any:
    """The model that a pipeline ends in, or that a search chose."""
    if is_a(model, "sklearn", "Pipeline"):
        return innermost(model.steps[-1][1])
    if is_a(model, "sklearn", "BaseSearchCV"):
        if not hasattr(model, "cv_results_"):
            raise not_fitted(model)
        if not hasattr(model, "best_estimator_"):
            raise Unreadable(f"this {type(model).__name__} kept no model. Fit it with refit=True.")
        return innermost(model.best_estimator_)
    return model


def log(model: Any) -> list[Entry]:
    if entries := _entries(model):
        return entries
    raise no_log(model, next((text for base, text in ADVICE.items() if is_a(model, "sklearn", base)), KEEPS_NONE))


def facts(model: Any) -> Facts:
    entries = _entries(model)
    validation = last_score(entries, "validation")
    if validation and is_a(model, "sklearn", "BaseMultilayerPerceptron"):  # it goes back to its best weights
        validation = Score(validation.metric, float(model.best_validation_score_))
    return Facts(
        features=getattr(model, "n_features_in_", None),
        classes=_classes(model),
        support_vectors=len(model.support_) if hasattr(model, "support_vectors_") else None,
        trees=_trees(model),
        clusters=_clusters(model),
        oob=last_score(entries, "oob"),
        validation=validation,
    )


def _entries(model: Any) -> list[Entry]:
    if not _is_fitted(model):
        raise not_fitted(model)
    if is_a(model, "sklearn", "BaseGradientBoosting"):
        return curve("train", "loss", model.train_score_) + curve("oob", "loss", getattr(model, "oob_scores_", ()))
    if is_a(model, "sklearn", "BaseHistGradientBoosting"):
        metric, sign = _scoring(model)
        # The first of each is the score before any tree.
        train, validation = sign * model.train_score_[1:], sign * model.validation_score_[1:]
        return curve("train", metric, train) + curve("validation", metric, validation)
    if is_a(model, "sklearn", "BaseMultilayerPerceptron"):
        losses, scores = getattr(model, "loss_curve_", ()), getattr(model, "validation_scores_", None) or ()
        return curve("train", "loss", losses) + curve("validation", _default_metric(model), scores)
    if hasattr(model, "oob_score_") and hasattr(model, "estimators_"):
        return [Entry(len(model.estimators_), "oob", _oob_metric(model), float(model.oob_score_))]
    return []


def _is_fitted(model: Any) -> bool:
    if hasattr(model, "__sklearn_is_fitted__"):
        return bool(model.__sklearn_is_fitted__())
    return any(name.endswith("_") and not name.startswith("__") for name in vars(model))


def _default_metric(model: Any) -> str:
    return "accuracy" if is_a(model, "sklearn", "ClassifierMixin") else "r2"


def _scoring(model: Any) -> tuple[str, int]:
    """The metric behind histogram boosting's scores, and the sign that undoes its negating of a loss."""
    scoring = model.scoring
    if scoring is None:
        return _default_metric(model), 1
    if callable(scoring):
        return "score", 1
    if scoring == "neg_brier_score":
        return "brier_score_loss", -1
    return scoring.removeprefix("neg_"), -1 if scoring == "loss" or scoring.startswith("neg_") else 1


def _oob_metric(model: Any) -> str:
    """A forest's own function may be a loss or a score, and only its name can tell."""
    if not callable(model.oob_score):
        return _default_metric(model)
    name = getattr(getattr(model.oob_score, "func", model.oob_score), "__name__", "")
    return name if name.isidentifier() else "custom"


def _classes(model: Any) -> int | None:
    """A model of several outputs has an array of classes for each, and so no one count."""
    if not hasattr(model, "classes_") or getattr(model.classes_[0], "ndim", 0) > 0:
        return None
    return len(model.classes_)


def _trees(model: Any) -> int | None:
    if is_a(model, "sklearn", "BaseDecisionTree"):
        return 1
    if is_a(model, "sklearn", "BaseGradientBoosting"):
        return int(model.estimators_.size)
    if is_a(model, "sklearn", "BaseHistGradientBoosting"):
        return int(model.n_iter_ * model.n_trees_per_iteration_)
    counts = [_trees(member) for member in getattr(model, "estimators_", ())]
    return sum(filter(None, counts)) if counts and None not in counts else None


def _clusters(model: Any) -> int | None:
    if is_a(model, "sklearn", "BaseMixture"):
        return len(model.weights_)
    if hasattr(model, "cluster_centers_"):
        return len(model.cluster_centers_)
    if hasattr(model, "labels_"):
        return sum(label >= 0 for label in set(model.labels_.tolist()))  # noise has a negative label
    return None

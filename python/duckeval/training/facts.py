"""A model's size, and the scores that it gave itself."""

from typing import Any

from ..result import Result
from .readers import reading
from .steps import finish


def model_facts(model: Any) -> Result:
    """One row: the kind of model, its counts, and its out-of-bag and validation scores, each with its metric's name.

    The counts are of features, classes, support vectors, trees and clusters. What does not apply is NULL.

    Args:
        model: Anything that read_training_log takes, though it need not have a log, or an XGBoost or LightGBM Booster.
    """
    with reading("model_facts", model) as found:
        row = {"library": found.library, "kind": type(found.model).__name__, **vars(found.reader.facts(found.model))}
    for split in ("oob", "validation"):
        row[f"{split}_metric"], row[f"{split}_score"] = row.pop(split) or (None, None)
    return finish("model_facts", [row])

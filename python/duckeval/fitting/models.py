"""A user's model, whether an estimator or SQL, as something that fits on some rows and predicts others."""

import copy
import time
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..evaluation.choice import MOST_CLASSES
from ..formulas import inlined
from ..quoting import identifier, literals
from ..session import Session
from ..sources import query_source
from ..templates import Table
from .tables import arrow, as_column, as_frame

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Fit:
    predictions: "pa.Table"  # row_id, and score or predicted
    fit_seconds: float | None
    predict_seconds: float


@dataclass
class Problem:
    """The rows, numbered from 0 in `row_id`, and how they are scored. The first model to be fitted settles a step that is not named."""

    session: Session
    rows: Table
    like: Any
    actual: str
    features: list[str]
    step: str | None
    role: str | None  # score, scores or predicted
    arguments: dict[str, Any]
    gives_margins: bool | None = None

    @cached_property
    def frames(self) -> tuple[Any, Any]:
        """The features and the truth, fetched once."""
        columns = ", ".join(map(identifier, [*self.features, self.actual]))
        frame = as_frame(arrow(self.session, f"SELECT {columns} FROM {self.rows} ORDER BY row_id ASC"), self.like)
        return frame[list(frame.columns[:-1])], frame[frame.columns[-1]]

    def fit(self, model: Any, train: Table, test: Table) -> Fit:
        """`train` and `test` are queries for `row_id`. A row is in `train` as often as it is to be trained on."""
        if self.arguments.get("missing") == "drop":
            known = f"SELECT row_id FROM {self.rows} WHERE NOT is_missing_value({identifier(self.actual)})"
            train = Table(f"(FROM {train} WHERE row_id IN ({inlined(known)}))")
        fit = self._by_sql(model, train, test) if isinstance(model, str) else self._by_estimator(model, train, test)
        role, kind = fit.predictions.column_names[1], str(fit.predictions.schema.types[1])
        if role != (self.role or role):
            raise InputError(f"it gives {role}, where {self.step} needs {self.role}.")
        self.role = role
        self.step = self.step or ("binary_metrics" if role == "score" else self._step_for_predictions(kind))
        return fit

    def _step_for_predictions(self, kind: str) -> str:
        many = f"SELECT count(DISTINCT TRY_CAST({identifier(self.actual)} AS DOUBLE)) > {MOST_CLASSES} FROM {self.rows}"
        are_amounts = kind.startswith(("double", "float", "decimal")) or self.session.value(many)
        return "regression_metrics" if are_amounts else "classification_metrics"

    def _by_estimator(self, model: Any, train: Table, test: Table) -> Fit:
        import pyarrow as pa

        (features, truth), model = self.frames, _fresh(model)
        trained, tested = (
            arrow(self.session, f"FROM {ids} ORDER BY row_id ASC")["row_id"].to_numpy() for ids in (train, test)
        )
        inputs, targets, unseen = _taken(features, trained), _taken(truth, trained), _taken(features, tested)
        start = time.perf_counter()
        model.fit(inputs, targets)
        fitted = time.perf_counter()
        is_classifier = hasattr(model, "classes_")
        can_score = is_classifier and (hasattr(model, "predict_proba") or hasattr(model, "decision_function"))
        if self.role == "scores" and hasattr(model, "predict_proba"):
            role, values = "scores", self._probabilities(model, unseen)
        elif can_score and (self.role == "score" or (self.role is None and self._has_a_positive_class())):
            role, values = "score", self._scores(model, unseen)
        else:
            role, values = "predicted", model.predict(unseen)
            self.step = self.step or ("classification_metrics" if is_classifier else None)
        done = time.perf_counter()
        return Fit(pa.table({"row_id": tested, role: as_column(values, len(tested))}), fitted - start, done - fitted)

    def _probabilities(self, model: Any, unseen: Any) -> list[Any]:
        """A list for each row, over all the classes. One that a fold's training rows lack gets 0."""
        import numpy as np

        present = f"SELECT DISTINCT label_key({identifier(self.actual)}) AS key FROM {self.rows}"
        known = self.session.value(inlined(f"SELECT list(key ORDER BY key ASC) FROM ({present}) WHERE key IS NOT NULL"))
        self.arguments["classes"] = known
        values = np.zeros((len(unseen), len(known)))
        values[:, self._over_classes(model, f"list_position({literals(known)}, key) - 1")] = model.predict_proba(unseen)
        return list(values)

    def _over_classes(self, model: Any, expression: str) -> list[Any]:
        """Some SQL of `key`, for each of the model's classes."""
        keys = f"list_transform({literals(map(str, model.classes_))}, lambda label: label_key(label))"
        return list(self.session.value(inlined(f"SELECT list_transform({keys}, lambda key: {expression})")))

    def _has_a_positive_class(self) -> bool:
        count = f"SELECT count(DISTINCT {identifier(self.actual)}) FROM {self.rows}"
        return self.arguments.get("positive") is not None or bool(self.session.value(count) == 2)

    def _scores(self, model: Any, unseen: Any) -> Any:
        """The score of the positive class, which is found by its name and never by its place."""
        classes, positive = [str(label) for label in model.classes_], self.arguments.get("positive")
        wanted = "is_implied_positive(key)" if positive is None else f"key = label_key({literals([str(positive)])}[1])"
        matches = self._over_classes(model, wanted)
        if matches.count(True) != 1:
            raise InputError(
                f"it is not plain which of its classes {classes[:8]} is positive. Set positive to one of them."
            )
        place = matches.index(True)
        gives_margins = not hasattr(model, "predict_proba")
        if self.gives_margins not in (None, gives_margins):
            raise InputError(
                "some candidates give probabilities and others a decision function, which cannot be scored together. "
                'Calibrate those, or compare labels with step="classification_metrics".'
            )
        self.gives_margins = gives_margins
        if not gives_margins:
            return model.predict_proba(unseen)[:, place]
        if self.step in (None, "binary_metrics"):
            self.arguments.setdefault("threshold", 0)
        margins = model.decision_function(unseen)
        return margins[:, place] if margins.ndim == 2 else margins if place else -margins

    def _by_sql(self, model: str, train: Table, test: Table) -> Fit:
        """The test rows come without their truth, so the query cannot read it."""
        features = "".join(f", {identifier(name)}" for name in self.features)
        start = time.perf_counter()
        found = arrow(self.session, f"""
            WITH train AS MATERIALIZED (SELECT row_id{features}, {identifier(self.actual)} FROM {train} JOIN {self.rows} USING (row_id)),
            test AS MATERIALIZED (SELECT row_id{features} FROM {test} JOIN {self.rows} USING (row_id))
            FROM {query_source(self.session, inlined(model))}
        """)  # fmt: skip
        seconds = time.perf_counter() - start
        roles = [name for name in ("score", "predicted") if name in found.column_names and name not in self.features]
        if "row_id" not in found.column_names or not roles:
            raise InputError(
                "a model in SQL must give test's row_id, and a column named predicted or score that is no feature."
            )
        found = found.select(["row_id", self.role if self.role in roles else roles[0]]).sort_by("row_id")
        if found["row_id"] != arrow(self.session, f"FROM {test} ORDER BY row_id ASC")["row_id"]:
            raise InputError("a model in SQL must give exactly one row for each row of test.")
        return Fit(found, None, seconds)


def _fresh(model: Any) -> Any:
    """An unfitted copy, so that nothing learnt in one fold reaches another."""
    if isinstance(model, type):
        raise InputError(f"a model is an object, not a class: write {model.__name__}().")
    if not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise InputError(f"a model is SQL, or has fit and predict. Got a {type(model).__name__}.")
    return model.__sklearn_clone__() if hasattr(model, "__sklearn_clone__") else copy.deepcopy(model)


def _taken(frame: Any, places: Any) -> Any:
    return frame.take(places) if hasattr(frame, "iloc") else frame[places]

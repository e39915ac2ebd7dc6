# Generated from the SQL files by docs/make_reference.py.

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal

from duckdb import DuckDBPyConnection

from .result import Result

def calibration_bins(source: Any = None, actual: str | None = None, score: str | None = None, *, positive: str | float | bool | None = None, bins: int = 10, strategy: Literal['uniform', 'quantile'] = 'uniform', weight: str | None = None, weight_kind: Literal['count', 'importance'] | None = None, by: str | Sequence[str] | None = None, missing: Literal['error', 'drop'] = 'error', label_case: Literal['error', 'ignore', 'match'] = 'error', connection: DuckDBPyConnection | str | PathLike[str] | None = None, where: str | None = None, query: str | None = None, memory_limit: str | None = None, threads: int | None = None, progress: bool = False) -> Result:
    """The reliability diagram: how often the positive class came, against how likely it was said to be. One row is a bin of scores."""

def calibration_metrics(source: Any = None, actual: str | None = None, score: str | None = None, *, positive: str | float | bool | None = None, bins: int = 10, strategy: Literal['uniform', 'quantile'] = 'uniform', weight: str | None = None, by: str | Sequence[str] | None = None, missing: Literal['error', 'drop'] = 'error', label_case: Literal['error', 'ignore', 'match'] = 'error', connection: DuckDBPyConnection | str | PathLike[str] | None = None, where: str | None = None, query: str | None = None, memory_limit: str | None = None, threads: int | None = None, progress: bool = False) -> Result:
    """Whether scores can be read as probabilities, and the Brier score taken apart. One row is a slice."""

def class_metrics(source: Any = None, actual: str | None = None, predicted: str | None = None, *, classes: Sequence[str | float | bool] | None = None, unknown: str | float | bool | None = None, beta: float = 1.0, weight: str | None = None, by: str | Sequence[str] | None = None, missing: Literal['error', 'drop', 'unknown'] = 'error', label_case: Literal['error', 'ignore', 'match'] = 'error', connection: DuckDBPyConnection | str | PathLike[str] | None = None, where: str | None = None, query: str | None = None, memory_limit: str | None = None, threads: int | None = None, progress: bool = False) -> Result:
    """Precision, recall and F-scores for each class, against the rest. One row is a class."""

def classification_metrics(source: Any = None, actual: str | None = None, predicted: str | None = None, *, classes: Sequence[str | float | bool] | None = None, unknown: str | float | bool | None = None, absent: Literal['skip', 'zero'] = 'skip', weight: str | None = None, by: str | Sequence[str] | None = None, missing: Literal['error', 'drop', 'unknown'] = 'error', label_case: Literal['error', 'ignore', 'match'] = 'error', connection: DuckDBPyConnection | str | PathLike[str] | None = None, where: str | None = None, query: str | None = None, memory_limit: str | None = None, threads: int | None = None, progress: bool = False) -> Result:
    """How well predicted labels match the truth, over all classes. One row is a slice."""

def confusion_matrix(source: Any = None, actual: str | None = None, predicted: str | None = None, *, classes: Sequence[str | float | bool] | None = None, unknown: str | float | bool | None = None, weight: str | None = None, by: str | Sequence[str] | None = None, missing: Literal['error', 'drop', 'unknown'] = 'error', label_case: Literal['error', 'ignore', 'match'] = 'error', connection: DuckDBPyConnection | str | PathLike[str] | None = None, where: str | None = None, query: str | None = None, memory_limit: str | None = None, threads: int | None = None, progress: bool = False) -> Result:
    """How often each class was taken for each other. One row is a pair of a true and a predicted label."""

def regression_metrics(source: Any = None, actual: str | None = None, predicted: str | None = None, *, features: int | None = None, weight: str | None = None, by: str | Sequence[str] | None = None, missing: Literal['error', 'drop'] = 'error', connection: DuckDBPyConnection | str | PathLike[str] | None = None, where: str | None = None, query: str | None = None, memory_limit: str | None = None, threads: int | None = None, progress: bool = False) -> Result:
    """How far predicted numbers are from the truth. One row is a slice."""

def to_long(source: Any = None, *, by: str | Sequence[str] | None = None, connection: DuckDBPyConnection | str | PathLike[str] | None = None, where: str | None = None, query: str | None = None, memory_limit: str | None = None, threads: int | None = None, progress: bool = False) -> Result:
    """Any result as a row a figure, to filter, join or plot. One row is a row of the source and one of its metrics."""

def binary_metrics(source: Any = None, actual: str | None = None, score: str | None = None, *, positive: str | float | bool | None = None, threshold: float | None = None, weight: str | None = None, by: str | Sequence[str] | None = None, missing: Literal['error', 'drop'] = 'error', label_case: Literal['error', 'ignore', 'match'] = 'error', connection: DuckDBPyConnection | str | PathLike[str] | None = None, where: str | None = None, query: str | None = None, memory_limit: str | None = None, threads: int | None = None, progress: bool = False) -> Result:
    """How well one score separates two classes: decisions at a threshold, ranking and probability. One row is a slice."""

def lift_table(source: Any = None, actual: str | None = None, score: str | None = None, *, positive: str | float | bool | None = None, bins: int = 10, fractions: float | Iterable[float] | None = None, weight: str | None = None, by: str | Sequence[str] | None = None, missing: Literal['error', 'drop'] = 'error', label_case: Literal['error', 'ignore', 'match'] = 'error', connection: DuckDBPyConnection | str | PathLike[str] | None = None, where: str | None = None, query: str | None = None, memory_limit: str | None = None, threads: int | None = None, progress: bool = False) -> Result:
    """What the top shares of the ranking catch, against picking rows at random. One row is a bin of the ranking, highest scores first."""

def pr_curve(source: Any = None, actual: str | None = None, score: str | None = None, *, positive: str | float | bool | None = None, points: int | None = None, weight: str | None = None, by: str | Sequence[str] | None = None, missing: Literal['error', 'drop'] = 'error', label_case: Literal['error', 'ignore', 'match'] = 'error', connection: DuckDBPyConnection | str | PathLike[str] | None = None, where: str | None = None, query: str | None = None, memory_limit: str | None = None, threads: int | None = None, progress: bool = False) -> Result:
    """Precision against recall, as the threshold falls. One row is a point of the curve."""

def roc_curve(source: Any = None, actual: str | None = None, score: str | None = None, *, positive: str | float | bool | None = None, points: int | None = None, weight: str | None = None, by: str | Sequence[str] | None = None, missing: Literal['error', 'drop'] = 'error', label_case: Literal['error', 'ignore', 'match'] = 'error', connection: DuckDBPyConnection | str | PathLike[str] | None = None, where: str | None = None, query: str | None = None, memory_limit: str | None = None, threads: int | None = None, progress: bool = False) -> Result:
    """The true against the false positive rate, as the threshold falls. One row is a point of the curve."""

def stack_models(source: Any = None, models: str | Sequence[str] | None = None, *, connection: DuckDBPyConnection | str | PathLike[str] | None = None, where: str | None = None, query: str | None = None, memory_limit: str | None = None, threads: int | None = None, progress: bool = False) -> Result:
    """Several models' columns as one, so that any step compares them with by = 'model'. One row is an input row and a model."""

def threshold_metrics(source: Any = None, actual: str | None = None, score: str | None = None, *, positive: str | float | bool | None = None, thresholds: float | Iterable[float] | None = None, weight: str | None = None, by: str | Sequence[str] | None = None, missing: Literal['error', 'drop'] = 'error', label_case: Literal['error', 'ignore', 'match'] = 'error', connection: DuckDBPyConnection | str | PathLike[str] | None = None, where: str | None = None, query: str | None = None, memory_limit: str | None = None, threads: int | None = None, progress: bool = False) -> Result:
    """The counts and rates at each of several thresholds. One row is a threshold."""

def pool_folds(source: Any = None, fold: str | None = None, step: str | None = None, *, args: Mapping[str, Any] | None = None, weight: str | None = None, by: str | Sequence[str] | None = None, missing: Literal['error', 'drop', 'unknown'] = 'error', connection: DuckDBPyConnection | str | PathLike[str] | None = None, where: str | None = None, query: str | None = None, memory_limit: str | None = None, threads: int | None = None, progress: bool = False, **step_arguments: Any) -> Result:
    """Each metric on all out-of-fold rows, beside its spread over the folds. One row is a metric."""

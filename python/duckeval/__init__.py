"""Exact, self-checking model evaluation in SQL, on DuckDB.

`evaluate` does the main job, and `run` runs a pipeline file. Every step, such as `binary_metrics` or `roc_curve`,
is a function here too.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import catalog
from .errors import Error, InputError, VerdictError
from .evaluation import Report, evaluate
from .masks import read_masks
from .pipeline import Run, run
from .result import Result

__all__ = [
    "Error",
    "InputError",
    "Report",
    "Result",
    "Run",
    "VerdictError",
    "backtest",
    "cross_validate",
    "evaluate",
    "model_facts",
    "read_masks",
    "read_training_log",
    "run",
    "time_model",
]

if TYPE_CHECKING:
    from .fitting import backtest, cross_validate
    from .step_functions import *  # noqa: F403
    from .training import model_facts, read_training_log, time_model
else:
    # No command uses these, so they are not imported at start-up.
    _HOMES = {
        **dict.fromkeys(["backtest", "cross_validate"], ".fitting"),
        **dict.fromkeys(["model_facts", "read_training_log", "time_model"], ".training"),
    }
    __all__ += list(catalog.step_files())

    def __getattr__(name: str) -> object:
        """A step's function is made, and its header read, when it is first asked for."""
        if name in _HOMES:
            return getattr(import_module(_HOMES[name], __name__), name)
        if name not in catalog.step_files():
            raise AttributeError(f"module 'duckeval' has no attribute {name!r}", name=name)
        from .functions import step_function

        return globals().setdefault(name, step_function(catalog.find(name)))

    def __dir__() -> list[str]:
        return sorted(__all__)

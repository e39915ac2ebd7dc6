"""What training recorded, and how long a model takes. The models' libraries are never imported."""

from .facts import model_facts
from .logs import read_training_log
from .timing import time_model

__all__ = ["model_facts", "read_training_log", "time_model"]

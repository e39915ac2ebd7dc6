"""For each task: the steps to run, the figures to show, and the findings to look for."""

from collections.abc import Callable
from functools import partial

from ..chain import Chain
from ..report import Report
from . import amounts, binary, classes, clustering, orders, vision

TASKS: dict[str, Callable[[Chain, Report], None]] = {
    "binary": binary.binary,
    "classification": classes.classification,
    "ordinal": partial(classes.classification, graded=True),
    "probabilities": classes.probabilities,
    "multilabel": classes.multilabel,
    "regression": amounts.regression,
    "forecast": amounts.forecast,
    "clustering": clustering.clustering,
    "ranking": orders.ranking,
    "uplift": orders.uplift,
    "detection": vision.detection,
    "segmentation": vision.segmentation,
}

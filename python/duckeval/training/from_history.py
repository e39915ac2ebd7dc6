"""Logs held as dicts: of metrics, as Keras keeps them, or of splits, as XGBoost and LightGBM do."""

import re
from collections.abc import Mapping
from typing import Any

from .records import Entry, Facts, Unreadable, curve, last_score

SPLITS = {"training": "train", "val": "validation", "valid": "validation"}
# val_loss, or as xgboost.cv and lightgbm.cv write them: test-rmse-mean, valid l2-mean.
PREFIXED = re.compile(r"(?P<split>train|training|val|valid|validation|test)[_ -](?P<metric>.+?)(?:-mean)?")
NOT_A_METRIC = re.compile(r"epoch|lr|learning_rate|.+-stdv?")


def holds_log(source: Any) -> bool:
    return isinstance(source, Mapping) or isinstance(getattr(source, "history", None), Mapping)


def log(source: Any) -> list[Entry]:
    history = source if isinstance(source, Mapping) else source.history
    if all(isinstance(curves, Mapping) for curves in history.values()):
        entries = by_split(history)
    else:
        epochs = getattr(source, "epoch", None)  # a resumed fit starts from its initial_epoch
        entries = _by_metric(history, first=epochs[0] + 1 if isinstance(epochs, list) and epochs else 1)
    if not entries:
        raise Unreadable(
            "the history is empty. Train for at least one iteration; "
            "xgboost.train needs evals too, and lightgbm.train needs valid_sets."
        )
    return entries


def facts(source: Any) -> Facts:
    return Facts(validation=last_score(log(source), "validation"))


def by_split(history: Mapping[Any, Mapping[Any, Any]]) -> list[Entry]:
    usual = [SPLITS.get(split, str(split)) for split in history]
    return [
        entry
        for name, (split, curves) in zip(usual, history.items(), strict=True)
        for metric, values in curves.items()
        for entry in curve(name if usual.count(name) == 1 else str(split), str(metric), values)
    ]


def _by_metric(history: Mapping[Any, Any], first: int) -> list[Entry]:
    curves = {
        name: curve(*_split_and_metric(name), values, first)
        for name, values in zip(map(str, history), history.values(), strict=True)
        if not NOT_A_METRIC.fullmatch(name)
    }
    longest = max(curves, key=lambda name: len(curves[name]), default="")
    for name, entries in curves.items():
        if len(entries) < len(curves[longest]):
            raise Unreadable(
                f'"{name}" has {len(entries)} values and "{longest}" has {len(curves[longest])}, so their iterations '
                "cannot be matched. Record each metric at every iteration: in Keras, validation_freq=1."
            )
    return [entry for entries in curves.values() for entry in entries]


def _split_and_metric(name: str) -> tuple[str, str]:
    if prefixed := PREFIXED.fullmatch(name):
        return SPLITS.get(prefixed["split"], prefixed["split"]), prefixed["metric"]
    return "train", name

"""A table that every step can read, and calls of each step on it, chosen from its header."""

import atexit
import json
import random
import tempfile
import uuid
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import strategies as st

import duckeval
from duckeval.catalog import Step
from support import STEPS

BY_TALLY = {
    "score": {"actual": "truth", "score": "p", "positive": "ill"},
    "label": {"actual": "animal", "predicted": "guess"},
    "error": {"actual": "amount", "predicted": "estimate"},
}
FOLDER = tempfile.TemporaryDirectory()
atexit.register(FOLDER.cleanup)


def stored(table):
    path = Path(FOLDER.name, f"{uuid.uuid4().hex}.parquet")
    pyarrow.parquet.write_table(pa.table(table), path)
    return str(path)


@cache
def made_by(step, score, positive):
    """A lock or a calibrator, from rows that no case has."""
    rows = {"y": [positive, "other", positive, "other", "other"], score: [0.93, 0.71, 0.43, 0.33, 0.11]}
    method = {"method": "isotonic"} if step == "fit_calibrator" else {}
    return stored(getattr(duckeval, step)(rows, "y", score, positive=positive, **method))


def costs(_arguments):
    labels = ["cat", "dog", "fox", "?", "{{ c }}", "{{ d }}", "{{ f }}", "--"]
    pairs = [(one, other) for one in labels for other in labels]
    return stored({
        "actual": [one for one, _ in pairs],
        "predicted": [other for _, other in pairs],
        "cost": [labels.index(one) % 4 - 0.5 * (labels.index(other) % 4) for one, other in pairs],
    })  # fmt: skip


def boxes(rows, shift=0):
    """A box for each row, on an image that lies in one region."""
    return {
        "image_id": [row["pair"] % 9 for row in rows],
        "region": pa.array([row["region"] for row in rows], "string"),
        "part": pa.array([row["pair"] % 3 for row in rows], "int64"),
        "category_id": [row["animal"] for row in rows],
        "bbox": [str([row["id"] * 4 + shift * row["part"], 0, 12, 40 * row["part"]]) for row in rows],
    }


@cache
def true_boxes():
    return stored(boxes(ROWS[:60]))


# A value for each argument that some step requires, with what must go with it.
REQUIRED = {
    "fold": {"fold": "part"},
    "step": {"step": "binary_metrics", "args": BY_TALLY["score"]},
    "models": {"models": ["p", "estimate"]},
    "max_fpr": {"max_fpr": 0.3},
    "costs": {"costs": costs},
    "lock": {"lock": lambda given: made_by("tune_threshold", given["score"], given["positive"])},
    "calibrator": {
        "score": "p",
        "calibrator": lambda given: made_by("fit_calibrator", given["score"], given.get("positive", "ill")),
    },
    "columns": {"columns": ["animal"], "min_n": 2, "level": 0.5},
    "split": {"split": "side", "id": "id"},
    "cluster": {"cluster": "guess"},
    "truth": {"truth": lambda _: true_boxes()},
}
CLASS_SCORES = {"actual": "truth", "scores": ["p", "estimate"], "classes": ["ill", "well"]}
POINTS = {"cluster": "guess", "features": ["amount", "estimate"]}
ARMS = {"actual": "amount", "treatment": "truth", "treated": "ill", "score": "p"}
# Steps that the tables above do not describe.
OWN = {
    **dict.fromkeys(["probability_metrics", "rank_metrics", "stack_classes"], CLASS_SCORES),
    **dict.fromkeys(["multilabel_metrics", "label_metrics"], BY_TALLY["label"]),
    **dict.fromkeys(["cluster_metrics", "silhouette"], POINTS),
    **dict.fromkeys(["uplift_curve", "uplift_metrics"], ARMS),
    "ordinal_metrics": {"classes": ["cat", "?", "fox", "dog"]},
    "label_tally": BY_TALLY["label"],
    "score_tally": BY_TALLY["score"],
    "error_tally": BY_TALLY["error"],
    "from_tally": {"step": "binary_metrics", "args": {}},
    "cluster_stability": {"id": "pair", "run": "side"},
    "ranking_metrics": {"query": "animal", "item": "id", "score": "p", "relevance": "part", "min_relevance": 2},
    "compare_scores": {"baseline": "estimate"},
    "compare_predictions": {"baseline": "other_guess"},
    "bootstrap": {"replicates": 20},
    "abstain": {"predicted": "guess", "score": "p", "unknown_rate": 0.3},
    "check_rules": {"rules": ["recall >= 0.5", "recall < 2"]},
    "assign_folds": {"id": "id", "folds": 2, "stratify": "truth"},
    "holdout_split": {"id": "id"},
    "bootstrap_samples": {"id": "id", "samples": 2},
    "backtest_windows": {"time": "id", "horizon": 2, "windows": 2},
    "forecast_metrics": BY_TALLY["error"] | {"series": "animal"},
    "quantile_metrics": BY_TALLY["error"] | {"quantile": 0.8},
    "error_quantiles": BY_TALLY["error"],
    "residual_bins": BY_TALLY["error"] | {"bins": 3},
    "custom_metric": {"name": "mine", "aggregate": "avg(amount::DOUBLE)", "direction": "higher"},
    "compare_folds": {"model": "side", "fold": "pair"},
    "average_results": {"run": "id"},
    "combine_metrics": {"weights": ["recall=2"]},
    "gate": {"rules": ["recall >= 0"]},
}
# Variants that those steps would rightly refuse.
UNFIT = {
    "abstain": ["thresholds", "classes"],
    "find_slices": ["threshold"],
    "check_split": ["entity"],
    "assign_folds": ["entity"],
    "holdout_split": ["entity"],
    "average_results": ["method"],
    "combine_metrics": ["method"],
    "map_clusters": ["method"],
    "score_tally": ["threshold"],
}
# Each of these is tried on every step that takes it.
VARIANTS = {
    "points": {"points": 4},
    "strategy": {"strategy": "quantile", "bins": 3},
    "classes": {"classes": ["dog", "cat"], "unknown": "?"},
    "thresholds": {"thresholds": [0.25, 0.3, 0.9]},
    "fractions": {"fractions": [0.05, 0.5]},
    "threshold": {"threshold": 0.25},
    "method": {"method": "isotonic"},
    "entity": {"entity": "part"},
    "k": {"k": 1},
    "binned": {"binned": True},
    "ignore": {"ignore": "fox"},
}
TEXTS = dict.fromkeys(["truth", "animal", "guess", "region", "other_guess", "side"], "string")
NUMBERS = {
    "p": "double",
    "amount": "double",
    "estimate": "double",
    "times": "int64",
    "part": "int64",
    "id": "int64",
    "pair": "int64",
    "recall": "double",
}
SCHEMA = pa.schema(TEXTS | NUMBERS)


class Case(NamedTuple):
    step: Step
    arguments: dict

    def given(self, **more):
        arguments = {**self.arguments, **more}
        if "weight" in more and self.step.name == "average_results":
            arguments["method"] = "weighted"
        if "weight" in more and "weight_kind" in self.step.arguments:
            arguments["weight_kind"] = "count"
        if (
            self.step.reads_result and not {"run", "model"} & arguments.keys()
        ):  # it keeps text only in `by`, and needs its rows told apart
            by = arguments.get("by", [])
            arguments["by"] = [*by, *(name for name in [*TEXTS, "id"] if name not in by)]
        return arguments

    def table(self, rows):
        """The rows, in the shape and under the names that the step expects."""
        if "scores" in self.arguments:
            rows = [row | {"estimate": 1 - (row["p"] or 0)} for row in rows]
        if "separator" in self.step.arguments:
            rows = [row | {name: as_set(row, name) for name in ("animal", "guess")} for row in rows]
        if self.step.finishes:
            made = duckeval.score_tally(table(rows or ROWS), **BY_TALLY["score"], by=["region", "part"]).to_arrow()
            return made if rows else made[:0]
        if "truth" in self.step.arguments:
            return pa.table(boxes(rows, shift=2) | {"score": table(rows)["p"]})
        fixed = {"id": "iteration", "side": "split", "truth": "metric", "recall": "value"}
        return table(rows).rename_columns(fixed) if self.step.name == "training_curve" else table(rows)

    def with_all(self, **optional):
        """With those of the arguments that the step takes."""
        return self.given(**{name: value for name, value in optional.items() if name in self.step.arguments})


def as_set(row, name):
    """Text that spells a list of none to two labels."""
    return row[name] and json.dumps([row[name], row["other_guess"]][: (row["part"] + len(name)) % 3])


def cases(law=None, *takes, variants=True, only=lambda step: True):
    """Parametrizes a test over every step that takes these arguments and is not exempt from the law."""
    chosen = []
    for step in STEPS:
        if (
            law in step.exempt
            or not only(step)
            or (law == "wrapped" and not step.can_be_wrapped)
            or not step.arguments.keys() >= set(takes)
        ):
            continue
        base = dict(BY_TALLY.get(step.tally, {}))
        for name in step.arguments.keys() & REQUIRED.keys():
            base.update(REQUIRED[name] if step.arguments[name].required else {})
        base.update(OWN.get(step.name, {}))
        base = {name: value for name, value in base.items() if name in step.arguments}
        chosen.append(pytest.param(Case(step, base), id=step.name))
        chosen += [
            pytest.param(Case(step, base | more), id=f"{step.name}-{name}")
            for name, more in VARIANTS.items()
            if variants and step.arguments.keys() >= more.keys() and name not in UNFIT.get(step.name, ())
        ]
    return pytest.mark.parametrize("case", chosen)


def random_rows(seed, count, levels):
    """Rows whose scores take about `levels` values. The first few put both classes in every slice."""
    draw = random.Random(seed)
    return [
        {
            "truth": "ill" if place < 3 or (place >= 6 and draw.random() < 0.4) else "well",
            "animal": "cat" if place < 3 else draw.choice(["cat", "dog", "fox"]),
            "guess": "cat" if place < 3 else draw.choice(["cat", "dog", "?"]),
            "region": ["north", "south", None][place % 3],
            "p": draw.randint(0, levels) / levels,
            "amount": float(draw.randint(1, levels)),
            "estimate": draw.uniform(0, levels),
            "times": draw.randint(place < 6, 3),
            "part": draw.randint(1, 3),
            "other_guess": "cat" if place < 3 else draw.choice(["cat", "dog"]),
            "side": ["train", "test"][place // 3 % 2],
            "id": place,
            "pair": place // 6 * 3 + place % 3,
            "recall": draw.random(),
        }
        for place in range(count)
    ]


def table(rows):
    return pa.Table.from_pylist(rows, SCHEMA)


row_lists = st.builds(
    random_rows, st.integers(0, 10_000), st.sampled_from([42, 6, 12, 150]), st.sampled_from([4, 2, 20, 1000])
)
ROWS = random_rows(1, 84, 20)

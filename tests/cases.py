"""A table that every step can read, and calls of each step on it, chosen from its header."""

import random
from typing import NamedTuple

import pyarrow as pa
import pytest
from hypothesis import strategies as st

from duckeval.catalog import Step
from support import STEPS

BY_TALLY = {
    "score": {"actual": "truth", "score": "p", "positive": "ill"},
    "label": {"actual": "animal", "predicted": "guess"},
    "error": {"actual": "amount", "predicted": "estimate"},
}
# A value for each required argument of the steps that have no tally.
REQUIRED = {
    "fold": {"fold": "part"},
    "step": {"step": "binary_metrics", "args": BY_TALLY["score"]},
    "models": {"models": ["p", "estimate"]},
}
# Each of these is tried on every step that takes it.
VARIANTS = {
    "points": {"points": 4},
    "strategy": {"strategy": "quantile", "bins": 3},
    "classes": {"classes": ["dog", "cat"], "unknown": "?"},
    "thresholds": {"thresholds": [0.25, 0.3, 0.9]},
    "fractions": {"fractions": [0.05, 0.5]},
    "threshold": {"threshold": 0.25},
}
TEXTS = {"truth": "string", "animal": "string", "guess": "string", "region": "string"}
SCHEMA = pa.schema(
    {**TEXTS, "p": "double", "amount": "double", "estimate": "double", "times": "int64", "part": "int64"}
)


class Case(NamedTuple):
    step: Step
    arguments: dict

    def given(self, **more):
        arguments = {**self.arguments, **more}
        if "by" in self.step.arguments and self.step.passes_rows:  # a step over results keeps text only in `by`
            arguments["by"] = [
                *arguments.get("by", []),
                *(name for name in TEXTS if name not in arguments.get("by", [])),
            ]
        return arguments


def cases(law=None, *takes):
    """Parametrizes a test over every step that takes these arguments and is not exempt from the law."""
    chosen = []
    for step in STEPS:
        if law in step.exempt or not step.arguments.keys() >= set(takes):
            continue
        base = dict(BY_TALLY.get(step.tally, {}))
        for name in step.arguments.keys() & REQUIRED.keys():
            base.update(REQUIRED[name])
        chosen.append(pytest.param(Case(step, base), id=step.name))
        chosen += [
            pytest.param(Case(step, base | more), id=f"{step.name}-{name}")
            for name, more in VARIANTS.items()
            if name in step.arguments
        ]
    return pytest.mark.parametrize("case", chosen)


def random_rows(seed, count, levels):
    """Rows whose scores take about `levels` values. The first few put every label in every slice."""
    draw = random.Random(seed)
    return [
        {
            "truth": "ill" if place < 3 or draw.random() < 0.4 else "well",
            "animal": "cat" if place < 3 else draw.choice(["cat", "dog", "fox"]),
            "guess": "cat" if place < 3 else draw.choice(["cat", "dog", "?"]),
            "region": ["north", "south", None][place if place < 3 else draw.randrange(3)],
            "p": draw.randint(0, levels) / levels,
            "amount": float(draw.randint(1, levels)),
            "estimate": draw.uniform(0, levels),
            "times": draw.randint(place < 3, 3),
            "part": draw.randint(1, 3),
        }
        for place in range(count)
    ]


def table(rows):
    return pa.Table.from_pylist(rows, SCHEMA)


row_lists = st.builds(
    random_rows, st.integers(0, 10_000), st.sampled_from([40, 4, 9, 150]), st.sampled_from([4, 1, 20, 1000])
)
ROWS = random_rows(1, 80, 20)

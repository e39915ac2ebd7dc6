"""The benchmarks' input: seeded Parquet files, each with just the columns that its work reads."""

from pathlib import Path

import numpy as np
import polars as pl


def scores(rows: int, prevalence: float = 0.1) -> pl.DataFrame:
    random = np.random.default_rng(0)
    y = (random.random(rows) < prevalence).astype(np.int64)
    logit = random.normal(size=rows) + 1.5 * y + np.log(prevalence / (1 - prevalence)) - 0.75
    return pl.DataFrame({"y": y, "p": 1 / (1 + np.exp(-logit))})


def weighted(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(w=np.random.default_rng(1).uniform(0.1, 2, len(frame)))


def sliced(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(g=np.random.default_rng(2).integers(0, 1000, len(frame)))


def labels(rows: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    names = pl.Series([f"class {number}" for number in range(20)])
    y = random.integers(0, 20, rows)
    guess = np.where(random.random(rows) < 0.7, y, random.integers(0, 20, rows))
    return pl.DataFrame({"y": names.gather(y), "guess": names.gather(guess)})


def amounts(rows: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    y = random.lognormal(4, 0.5, rows)
    return pl.DataFrame({"y": y, "guess": y * random.lognormal(0, 0.1, rows)})


SHAPES = {
    "scores": scores,
    "balanced": lambda rows: scores(rows, 0.5),
    "rare": lambda rows: scores(rows, 0.001),
    "weighted": lambda rows: weighted(scores(rows)),
    "float": lambda rows: scores(rows).cast({"p": pl.Float32}),
    "slices": lambda rows: sliced(scores(rows)),
    "weighted slices": lambda rows: weighted(sliced(scores(rows))),
    "rounded": lambda rows: scores(rows).with_columns(pl.col("p").round(3)),
    "sorted": lambda rows: scores(rows).sort("p"),
    "text labels": lambda rows: scores(rows).with_columns(pl.col("y").replace_strict({0: "no", 1: "yes"})),
    "ids": lambda rows: scores(rows).with_row_index("id"),
    "text ids": lambda rows: scores(rows).with_row_index("id").with_columns(id=pl.format("case-{}", "id")),
    "labels": labels,
    "amounts": amounts,
}


def parquet(folder: Path, shape: str, rows: int) -> str:
    path = folder / f"{shape}-{rows}.parquet"
    if not path.exists():
        SHAPES[shape](rows).write_parquet(path)
    return str(path)

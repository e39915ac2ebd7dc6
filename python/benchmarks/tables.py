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


def series(rows: int, ahead: bool = False) -> pl.DataFrame:
    """A hundredth as many series as rows: 100 days of history each, or the 14 days after with their forecasts."""
    random, days = np.random.default_rng(ahead), np.arange(100, 114) if ahead else np.arange(100)
    count = rows // 100 * len(days)
    frame = pl.DataFrame(
        {
            "unique_id": np.arange(count) // len(days),
            "ds": np.resize(days, count).astype("datetime64[D]"),
            "y": random.lognormal(4, 0.5, count),
        }
    )
    return frame.with_columns(guess=pl.col("y") * random.lognormal(0, 0.1, count)) if ahead else frame


def named(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(unique_id=pl.format("item-{}", "unique_id"))


def features(rows: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 20))
    return pl.DataFrame(x).with_columns(
        y=(x.sum(axis=1) + random.normal(0, 4, rows) > 0).astype(int), fold=np.arange(rows) % 5
    )


SHAPES = {
    "series": series,
    "series ahead": lambda rows: series(rows, True),
    "shuffled series": lambda rows: series(rows).sample(fraction=1, shuffle=True, seed=0),
    "shuffled series ahead": lambda rows: series(rows, True),
    "named series": lambda rows: named(series(rows)),
    "named series ahead": lambda rows: named(series(rows, True)),
    "features": features,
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

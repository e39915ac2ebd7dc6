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


def probabilities(rows: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    y = random.integers(0, 10, rows)
    odds = np.exp(random.normal(size=(rows, 10)) + 1.5 * np.eye(10)[y])
    return pl.DataFrame(odds / odds.sum(axis=1, keepdims=True), schema=list("0123456789")).with_columns(y=y)


def label_sets(rows: int, labels: int) -> pl.DataFrame:
    """Up to five labels a row, most of them predicted."""
    random = np.random.default_rng(0)
    row = np.repeat(np.arange(rows), random.integers(1, 6, rows))
    y = random.integers(0, labels, len(row))
    guess = np.where(random.random(len(row)) < 0.7, y, random.integers(0, labels, len(row)))
    long = pl.DataFrame({"row": row, "y": y, "guess": guess}).with_columns(
        pl.format("tag {}", name).alias(name) for name in ("y", "guess")
    )
    return long.group_by("row").agg(pl.col("y", "guess").unique()).drop("row")


def indicators(rows: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    y = random.random((rows, 20)) < 0.15
    flags = np.hstack([y, y ^ (random.random(y.shape) < 0.05)]).astype(np.int8)
    return pl.DataFrame(flags, schema=[f"{side}_{label}" for side in "yp" for label in range(20)])


def clusters(rows: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    y = random.integers(0, 20, rows)
    return pl.DataFrame({"y": y, "cluster": np.where(random.random(rows) < 0.7, y, random.integers(0, 30, rows))})


def points(rows: int, apart: float) -> pl.DataFrame:
    random = np.random.default_rng(0)
    cluster = random.integers(0, 8, rows)
    x = random.normal(size=(rows, 16)) + apart * random.normal(size=(8, 16))[cluster]
    return pl.DataFrame(x, schema=[f"x{axis}" for axis in range(16)]).with_columns(cluster=cluster)


def results(rows: int) -> pl.DataFrame:
    """A hundred items a query, a tenth of them relevant, with scores that a FLOAT holds, as pytrec_eval needs."""
    random, place = np.random.default_rng(0), np.arange(rows)
    relevance = np.where((random.random(rows) < 0.1) | (place % 100 == 0), random.integers(1, 4, rows), 0)
    frame = pl.DataFrame(
        {"query": place // 100, "item": place % 100 * 997 + place // 100 % 997, "relevance": relevance}
    )
    score = np.round((random.normal(size=rows) + relevance) * 1000) * 128 + place % 100
    return frame.with_columns(query=pl.format("q{}", "query"), item=pl.format("d{}", "item"), score=score)


def trial(rows: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    p, treated = random.random(rows), random.integers(0, 2, rows)
    return pl.DataFrame({"y": (random.random(rows) < 0.1 + 0.1 * p * treated).astype(int), "treated": treated, "p": p})


SHAPES = {
    "probabilities": probabilities,
    "100 labels": lambda rows: label_sets(rows, 100),
    "100,000 labels": lambda rows: label_sets(rows, 100_000),
    "indicators": indicators,
    "clusters": clusters,
    "clusters apart": lambda rows: points(rows, 1),
    "clusters that overlap": lambda rows: points(rows, 0.1),
    "results": results,
    "run": lambda rows: results(rows).drop("relevance"),
    "judgments": lambda rows: results(rows).drop("score").filter(pl.col("relevance") > 0),
    "trial": trial,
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

"""Time duckeval beside its peers: python python/benchmarks/run.py [--rows N] [--repeats N] [WORD ...]

Contestants take turns in one run, after their answers have been compared, and each one's best time counts. Words
choose the groups or rows to run. The output is Markdown.
"""

import argparse
import compileall
import os
import platform
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import polars as pl

import duckeval
import kinds
import peers
import tables
import vision
from contests import Contest, best_times, from_program, from_python, from_sql, hold, output_of, with_macros

PROGRAMS = Path(sys.executable).parent
FIXTURE = Path(__file__).parents[2] / "fixtures" / "breast_cancer.csv"
SCORES, PREDICTIONS = {"actual": "y", "score": "p"}, {"actual": "y", "predicted": "guess"}
ROW, AREAS = {"rapidstats": peers.rapidstats_row}, {"rapidstats, two areas only": peers.rapidstats_areas}
POLARS_DS = {"polars-ds, five figures only": peers.polars_ds_areas}
# The step, the shape of data, its arguments, and its peers.
WORK = [
    ("binary_metrics", "scores", SCORES, ROW | AREAS),
    ("binary_metrics", "balanced", SCORES, ROW | AREAS),
    ("binary_metrics", "rare", SCORES, ROW),
    ("binary_metrics", "weighted", SCORES | {"weight": "w"}, ROW | AREAS),
    ("binary_metrics", "float", SCORES, ROW | AREAS),
    ("binary_metrics", "slices", SCORES | {"by": "g"}, ROW | POLARS_DS),
    ("binary_metrics", "weighted slices", SCORES | {"by": "g", "weight": "w"}, ROW),
    ("binary_metrics", "rounded", SCORES, ROW | AREAS | POLARS_DS),
    ("binary_metrics", "sorted", SCORES, ROW),
    ("binary_metrics", "text labels", SCORES, ROW),
    ("threshold_metrics", "scores", SCORES, {"rapidstats": peers.rapidstats_thresholds}),
    (
        "threshold_metrics",
        "balanced",
        SCORES | {"thresholds": peers.THRESHOLDS},
        {"rapidstats": peers.rapidstats_thresholds},
    ),
    ("calibration_bins", "scores", SCORES, {"scikit-learn": peers.sklearn_calibration}),
    ("roc_curve", "scores", SCORES, {"scikit-learn": peers.sklearn_roc}),
    ("classification_metrics", "labels", PREDICTIONS, {"a bare Polars group-by": peers.polars_group_by}),
    (
        "regression_metrics",
        "amounts",
        PREDICTIONS,
        {"polars-ds": peers.polars_ds_row, "polars-ds, four figures only": peers.polars_ds_four},
    ),
]
BESIDE_OURSELVES = [
    ("tune_threshold", "scores", {}),
    ("tune_threshold", "balanced", {}),
    ("tune_threshold", "slices", {"max_flagged": 200, "per": "g"}),
    ("tune_threshold", "ids", {"id": "id"}),
    ("tune_threshold", "text ids", {"id": "id"}),
    ("binary_intervals", "scores", {}),
    ("binary_intervals", "balanced", {}),
    ("binary_intervals", "slices", {"entity": "g"}),
]
CORE = {step: (shape, arguments) for step, shape, arguments, _ in reversed(WORK)}


def against_peers(parquet: Callable[[str], str], wanted: Callable[[str], bool]) -> Iterator[Contest]:
    for step, shape, arguments, others in WORK:
        if wanted(name := f"`{step}`, {shape}" + ", a list of thresholds" * ("thresholds" in arguments)):
            path = parquet(shape)
            yield (
                name,
                partial(from_python, step, path, arguments),
                {key: partial(peer, path) for key, peer in others.items()},
            )
    if wanted(name := "`score_tally`, binned, then `binary_metrics`"):
        path = parquet("scores")

        def binned(path: str = path) -> dict:
            return from_python(
                "from_tally", duckeval.score_tally(path, **SCORES, binned=True), {"step": "binary_metrics"}
            )

        yield name, binned, {"rapidstats": lambda path=path: {"brier": peers.rapidstats_row(path)["brier"]}}
    if wanted(name := "four regression formulas in a plain SELECT"):
        path = parquet("amounts")
        sql = "SELECT " + ", ".join(f"{figure}(y, guess) AS {figure}" for figure in peers.FOUR) + f" FROM '{path}'"
        yield name, partial(from_sql, with_macros(), sql), {"polars-ds": partial(peers.polars_ds_four, path)}


def deciding(parquet: Callable[..., str], wanted: Callable[[str], bool], rows: int) -> Iterator[Contest]:
    """Two steps beside their peers on a tenth of the rows, and those with no peer beside binary_metrics."""
    if wanted(name := "`bootstrap` of `binary_metrics`, a tenth of the rows × 200"):
        path = parquet("scores", rows=rows // 10)

        def area() -> dict:
            found = duckeval.bootstrap(path, "binary_metrics", **SCORES, replicates=200)
            return peers.interval(
                *next((row["value"], row["lower"], row["upper"]) for row in found if row["metric"] == "roc_auc")
            )

        yield name, area, {"rapidstats, ROC AUC only": partial(peers.rapidstats_bootstrap, path)}
    if wanted(name := "`fit_calibrator`, isotonic, a tenth of the rows"):
        path = parquet("scores", rows=rows // 10)
        ours = partial(from_python, "fit_calibrator", path, SCORES | {"method": "isotonic"})
        yield name, ours, {"scikit-learn": partial(peers.sklearn_isotonic, path)}
    for step, shape, arguments in BESIDE_OURSELVES:
        if wanted(name := f"`{step}`, {shape}" + "".join(f", {key}" for key in arguments)):
            path = parquet(shape)

            def sized(step: str, arguments: dict, path: str = path) -> dict:
                return {"n": from_python(step, path, SCORES | arguments)["n"][:1]}

            yield name, partial(sized, step, arguments), {"`binary_metrics`": partial(sized, "binary_metrics", {})}


def validating(parquet: Callable[..., str], wanted: Callable[[str], bool], rows: int) -> Iterator[Contest]:
    for shape in ("series", "shuffled series", "named series"):
        if wanted(name := f"`forecast_metrics`, {shape}"):
            history, forecasts = parquet(shape), parquet(f"{shape} ahead")
            given = {
                "actual": "y",
                "predicted": "guess",
                "series": "unique_id",
                "time": "ds",
                "history": history,
                "season": 7,
            }
            ours = partial(from_python, "forecast_metrics", forecasts, given)
            yield (
                name,
                ours,
                {"utilsforecast on Polars": partial(peers.utilsforecast_row, forecasts, history, "shuffled" in shape)},
            )
    for arguments in ({}, {"stratify": "y"}):
        if wanted(name := "`assign_folds`" + ", stratified" * bool(arguments)):
            path = parquet("ids")

            def sizes(path: str = path, arguments: dict = arguments) -> dict:
                return {"size": np.bincount(from_python("assign_folds", path, {"id": "id", **arguments})["fold"])[1:]}

            yield name, sizes, {"scikit-learn, by position": partial(peers.sklearn_folds, path, bool(arguments))}
    for count in (rows // 10_000, rows // 10):
        if wanted(name := f"`cross_validate`, logistic regression, {count:,} rows"):
            path = parquet("features", rows=count)

            def area(path: str = path) -> dict:
                pooled = duckeval.cross_validate(path, peers.ESTIMATOR, "y", fold="fold")["pool_folds"]
                return {row["metric"]: [row["mean"]] for row in pooled}

            yield name, area, {"scikit-learn": partial(peers.sklearn_cross_validate, path)}


def across_interfaces(parquet: Callable[[str], str], wanted: Callable[[str], bool]) -> Iterator[Contest]:
    """The programs' times include starting them."""
    for step in ("binary_metrics", "threshold_metrics", "classification_metrics", "regression_metrics"):
        if wanted(name := f"`{step}` through each interface"):
            shape, arguments = CORE[step]
            path, flags = parquet(shape), [f"--{key}={value}" for key, value in arguments.items()]
            script = Path(path).with_suffix(".sql")
            script.write_text(output_of(PROGRAMS / "duckeval", "sql", step, path, *flags))
            call = f"FROM {step}('{path}'" + "".join(f", {key} := '{value}'" for key, value in arguments.items()) + ")"
            others = {
                "macro": partial(from_sql, with_macros(), call),
                "script": partial(from_program, PROGRAMS / "duckdb", "-json", "-f", script),
                "command": partial(from_program, PROGRAMS / "duckeval", step, path, *flags, "--format=json"),
                "Polars frame": partial(from_python, step, pl.read_parquet(path), arguments),
            }
            yield name, partial(from_python, step, path, arguments), others


def cold_start() -> Contest:
    compileall.compile_dir(Path(duckeval.__file__).parent, quiet=1)  # as an install does, and did for the peers

    def ours() -> dict:
        flags = ["--actual=diagnosis", "--score=logistic", "--positive=malignant"]
        return {
            "brier": [
                float(output_of(PROGRAMS / "duckeval", "evaluate", FIXTURE, *flags).split("  brier ")[1].split()[0])
            ]
        }

    def theirs() -> dict:
        return {"brier": [float(output_of(sys.executable, "-c", peers.PANDAS_SCRIPT, FIXTURE).split()[-1])]}

    return (
        "`duckeval evaluate`, small CSV, cold",
        lambda: {"brier": np.round(ours()["brier"], 3)},
        {"pandas and scikit-learn": theirs},
    )


def small_tables() -> None:
    print("\n| step, on 1,000 rows of a Polars frame | warm, ms |\n|---|--:|")
    for step, (shape, arguments) in reversed(CORE.items()):
        # Each call has rows of its own, as in a loop over folds or models.
        frames = tables.SHAPES[shape](30_000).iter_slices(1000)
        [seconds] = best_times([lambda: getattr(duckeval, step)(next(frames), **arguments)], 30)  # noqa: B023
        print(f"| `{step}` | {seconds * 1000:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "words",
        nargs="*",
        help="peers, deciding, validating, kinds, vision, interface, cold, small, or any words of a row",
    )
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3, help="0 only compares the answers")
    options = parser.parse_args()

    def wanted(name: str) -> bool:
        return not options.words or any(word in name for word in options.words)

    print(f"{options.rows:,} rows, {os.cpu_count()} cores ({platform.machine()}), DuckDB {duckdb.__version__}\n")
    print("| work | duckeval from Python, s | beside | s | ratio |\n|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        parquet = partial(tables.parquet, Path(name), rows=options.rows)
        for contest in against_peers(parquet, lambda name: wanted(f"peers {name}")):
            hold(contest, options.repeats)
        for contest in deciding(parquet, lambda name: wanted(f"deciding {name}"), options.rows):
            hold(contest, options.repeats)
        for contest in validating(parquet, lambda name: wanted(f"validating {name}"), options.rows):
            hold(contest, options.repeats)
        for contest in kinds.contests(parquet, lambda name: wanted(f"kinds {name}"), options.rows):
            hold(contest, options.repeats)
        for contest in vision.contests(Path(name), lambda name: wanted(f"vision {name}"), options.rows):
            hold(contest, options.repeats)
        if wanted("cold"):
            hold(cold_start(), 3 * options.repeats)
        for contest in across_interfaces(parquet, lambda name: wanted("interface")):
            hold(contest, options.repeats)
        if wanted("small"):
            small_tables()


if __name__ == "__main__":
    main()

"""Time and peak memory under a limit: python python/benchmarks/memory.py [--rows N ...] [--limit SIZE] [STEP ...]

Each step runs as a command of its own, on one wide Parquet file. The output is Markdown.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb

SCORES, LABELS, AMOUNTS = (
    "--actual y --score p",
    "--actual class --predicted guess",
    "--actual amount --predicted estimate",
)
CLASS_SCORES, POINTS = (
    "--actual y --scores q --scores p --classes 0 --classes 1",
    "--cluster guess --features p --features amount",
)
ARMS = "--actual y --treatment arm --score p"
WORK = {
    **dict.fromkeys(
        ["binary_metrics", "lift_table", "threshold_metrics", "calibration_metrics", "binary_intervals"], SCORES
    ),
    "roc_curve": f"{SCORES} --points 1000",
    "partial_auc": f"{SCORES} --max-fpr 0.1",
    "tune_threshold": SCORES,
    "fit_calibrator": SCORES,
    "compare_scores": f"{SCORES} --baseline estimate",
    "bootstrap": f"--step binary_metrics {SCORES} --replicates 200",
    "pool_folds": f"--step binary_metrics {SCORES} --fold arm",
    "find_slices": f"{SCORES} --columns class --columns amount",
    "score_tally": f"{SCORES} --binned",
    "classification_metrics": LABELS,
    "compare_predictions": f"{LABELS} --baseline arm",
    "multilabel_metrics": f"{LABELS} --separator ;",
    "probability_metrics": CLASS_SCORES,
    "rank_metrics": CLASS_SCORES,
    **dict.fromkeys(["regression_metrics", "error_quantiles", "residual_bins"], AMOUNTS),
    "quantile_metrics": f"{AMOUNTS} --quantile 0.9",
    "forecast_metrics": f"{AMOUNTS} --series part",
    "cluster_agreement": "--actual class --cluster guess",
    "cluster_metrics": POINTS,
    "silhouette": f"{POINTS} --sample 5000",
    "ranking_metrics": "--query part --item id --score p --relevance y --k 10",
    "uplift_metrics": ARMS,
    "uplift_curve": f"{ARMS} --points 1000",
    "check_split": "--split arm --id id",
}
# A child's peak counts what it inherited, so a small process stands between.
MEASURE = """import resource, subprocess, sys
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, done.stderr[:160].replace("\\n", " "))"""


def make(path: Path, rows: int) -> None:
    duckdb.sql(f"""COPY (
        SELECT
            id, id // 100 AS part, id % 2 AS arm, p, 1 - p AS q, (noise < p)::INTEGER AS y, id % 20 AS class,
            if(noise < 0.7, id % 20, id % 19) AS guess, 100 * noise AS amount, 100 * noise + p AS estimate
        FROM (SELECT range AS id, pow(hash(id) / 2e0 ** 64, 3) AS p, hash(hash(id)) / 2e0 ** 64 AS noise FROM range({rows}))
    ) TO '{path}'""")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", default=list(WORK))
    parser.add_argument("--rows", type=int, action="append")
    parser.add_argument("--limit", default="1GB")
    parser.add_argument("--folder", type=Path, help="where to keep the files, for another run")
    options = parser.parse_args()
    sizes = options.rows or [1_000_000, 10_000_000, 100_000_000]
    print("| step | " + " | ".join(f"{rows:,} rows" for rows in sizes) + " |\n|---|" + "--:|" * len(sizes))
    with tempfile.TemporaryDirectory() as name:
        paths = [Path(options.folder or name, f"wide-{rows}.parquet") for rows in sizes]
        for path, rows in zip(paths, sizes, strict=True):
            if not path.exists():
                make(path, rows)
        for step in options.steps:
            cells = []
            for path in paths:
                command = [
                    sys.executable,
                    "-m",
                    "duckeval",
                    step,
                    path,
                    *WORK[step].split(),
                    f"--memory-limit={options.limit}",
                ]
                start = time.perf_counter()
                printed = subprocess.run(
                    [sys.executable, "-c", MEASURE, *command], capture_output=True, text=True, check=True
                )
                kilobytes, _, error = printed.stdout.strip().partition(" ")
                cells.append(
                    f"{time.perf_counter() - start:.1f} s, {int(kilobytes) / 1e6:.1f} GB" + f": {error}" * bool(error)
                )
            print(f"| `{step}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

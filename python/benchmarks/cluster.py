"""ROC AUC on Spark, beside MLlib's evaluator: python python/benchmarks/cluster.py [ROWS]"""

import os
import sys
import tempfile
import time
from pathlib import Path

import pyspark
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.sql import SparkSession

import duckeval
import tables


def main(rows: int) -> None:
    os.environ.update(
        SPARK_HOME=str(Path(pyspark.__file__).parent), SPARK_SCALA_VERSION="2.13", SPARK_LOCAL_IP="127.0.0.1"
    )
    settings = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false", "spark.sql.shuffle.partitions": "2"}
    builder = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings)
    with tempfile.TemporaryDirectory() as folder, builder.getOrCreate() as session:
        path = tables.parquet(Path(folder), "scores", rows)
        frame, exact = session.read.parquet(path), duckeval.binary_metrics(path, "y", "p").row()["roc_auc"]

        def ours() -> float:
            row = duckeval.from_tally(duckeval.score_tally(frame, "y", "p", binned=True), "binary_metrics").row()
            assert row["roc_auc_min"] <= exact <= row["roc_auc_max"]
            return row["roc_auc"]

        def theirs() -> float:
            return BinaryClassificationEvaluator(rawPredictionCol="p", labelCol="y").evaluate(frame)

        print("| work | s | off the exact area by |\n|---|--:|--:|")
        for name, work in (("a binned tally, cold", ours), ("the same, warm", ours), ("MLlib's evaluator", theirs)):
            start = time.perf_counter()
            gap = abs(work() - exact)
            print(f"| {name} | {time.perf_counter() - start:.1f} | {gap:.0e} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000_000)

"""Compare two classifiers on the same out-of-fold rows, then look at one of them more closely."""

from pathlib import Path

import duckeval

PREDICTIONS = Path(__file__).parents[2] / "fixtures" / "breast_cancer.csv"
TRUTH = {"actual": "diagnosis", "positive": "malignant"}

print(duckeval.evaluate(PREDICTIONS, **TRUTH, score=["logistic", "bayes"], fold="fold"))

print("\nWhat each threshold would catch, by texture:")
for row in duckeval.threshold_metrics(PREDICTIONS, **TRUTH, score="logistic", thresholds=[0.1, 0.5], by="texture"):
    print(f"  {row['texture']:6} at {row['threshold']}: recall {row['recall']:.0%}, {row['fp']} false alarms")

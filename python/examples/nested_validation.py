"""Choose among models without fooling yourself: on shuffled labels the inner scores look good, and the nested one does not."""

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import duckeval

tumours = load_breast_cancer(as_frame=True).frame.sample(150, random_state=0).reset_index()
shuffled = tumours.assign(target=np.random.default_rng(0).permutation(tumours.target))
candidates = {f"{k} neighbours": make_pipeline(StandardScaler(), KNeighborsClassifier(k)) for k in (1, 3, 9, 27)}

for title, rows in (("Real labels", tumours), ("Shuffled labels", shuffled)):
    report = duckeval.cross_validate(
        rows, candidates=candidates, actual="target", id="index", stratify="target", folds=3
    )
    nested = next(row["pooled"] for row in report["pool_folds"] if row["metric"] == "roc_auc")
    print(
        f"{title}: the best inner ROC AUC is {max(report['folds']['inner_score']):.2f}, and the nested one {nested:.2f}"
    )
    print(report["folds"], end="\n\n")

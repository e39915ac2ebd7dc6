"""Figures that the authors of yardstick publish for its data sets. The tables are not part of this project."""

import pytest

import duckeval
from support import assert_has, close, reference

TWO_CLASS = {"actual": "truth", "score": "Class1", "positive": "Class1"}
HPC = {"actual": "obs", "predicted": "pred"}


def test_two_class_example():
    path = reference("two_class_example")
    row = duckeval.binary_metrics(path, **TWO_CLASS).row()
    assert_has(row, tn=192, fp=50, fn=31, tp=227, accuracy=0.838, precision=0.8194945848375451)
    assert_has(row, recall=0.8798449612403101, f1=0.8485981308411216, mcc=0.6768475603492129)
    assert_has(row, roc_auc=0.9393138573899673, average_precision=0.9465570239988341, log_loss=0.3283096498853139)
    assert row["brier"] == pytest.approx(0.10561859, abs=5e-9)
    assert_has(duckeval.classification_metrics(path, "truth", "predicted").row(), kappa=0.674876372744204)
    assert duckeval.class_metrics(path, "truth", "predicted", beta=0.5)["f_beta"][0] == close(0.8308931185944363)


def test_two_class_example_with_weights():
    path = reference("two_class_example")
    row = duckeval.binary_metrics(path, **TWO_CLASS, weight="weight").row()
    assert_has(row, precision=0.8213564699175796, recall=0.8739872972993387, npv=0.8519688765078318)
    assert_has(row, f1=0.8468549389732611, mcc=0.6698106242518632, log_loss=0.34861892245670795)
    assert_has(row, roc_auc=0.9324405222925298, average_precision=0.9422031682413736)
    labels = duckeval.classification_metrics(path, "truth", "predicted", weight="weight").row()
    assert_has(labels, kappa=0.6682947002047828, balanced_accuracy=0.8331571243697196)


def test_hpc_cv():
    row = duckeval.classification_metrics(reference("hpc_cv"), **HPC).row()
    assert_has(row, precision_macro=0.6314220024637845, recall_macro=0.5603396425279665, f1_macro=0.5704512090730992)
    assert_has(row, precision_weighted=0.6910084073425566, f1_weighted=0.6857986836396771, f1_micro=0.7086818575137006)
    assert_has(row, mcc=0.5153081350747803, kappa=0.5082484284444567, accuracy=0.7086818575137006)


def test_hpc_cv_with_weights():
    row = duckeval.classification_metrics(reference("hpc_cv"), **HPC, weight="weight").row()
    assert_has(row, precision_macro=0.6289765871303027, recall_macro=0.5609114084795206, f1_macro=0.5709155871368574)
    assert_has(row, f1_weighted=0.6780644232932465, mcc=0.5051919516643101, kappa=0.4987325625868926)


def test_hpc_cv_probabilities_and_grades():
    path, scale = reference("hpc_cv"), ["VF", "F", "M", "L"]
    row = duckeval.probability_metrics(path, "obs", scale).row()
    assert_has(row, log_loss=0.8021367509155384, roc_auc_macro=0.8692636277122696, roc_auc_weighted=0.8683178673528015)
    assert_has(row, average_precision_macro=0.6235660786074309, average_precision_weighted=0.738895737174229)
    row = duckeval.ordinal_metrics(path, **HPC, classes=scale).row()
    assert_has(row, kappa_linear=0.5933028718427962, kappa_quadratic=0.6918924408873233)
    row = duckeval.ordinal_metrics(path, **HPC, classes=scale, weight="weight").row()
    assert_has(row, kappa_linear=0.5926686086130154, kappa_quadratic=0.6977006001720755)


def test_hpc_cv_by_fold():
    folds = duckeval.classification_metrics(reference("hpc_cv"), **HPC, by="Resample")
    assert folds["accuracy"] == close([0.726, 0.712, 0.758, 0.712, 0.712, 0.697, 0.675, 0.721, 0.673, 0.699], 5e-4)
    assert folds["kappa"] == close([0.533, 0.512, 0.594, 0.511, 0.514, 0.486, 0.454, 0.531, 0.454, 0.492], 5e-4)


def test_pathology():
    abnormal, normal = duckeval.class_metrics(reference("pathology"), "pathology", "scan")
    assert_has(abnormal, recall=231 / 258, specificity=54 / 86, precision=231 / 263)
    assert_has(normal, precision=54 / 81)


def test_solubility_test():
    path = reference("solubility_test")
    row = duckeval.regression_metrics(path, "solubility", "prediction").row()
    assert [row["rmse"], row["mae"], row["pearson"] ** 2] == close([0.722, 0.545, 0.879], 5e-4)
    assert_has(row, mape=None, zero_actuals=2)
    weighted = duckeval.regression_metrics(path, "solubility", "prediction", weight="weight").row()
    assert_has(weighted, rmse=0.7538961785445598, mae=0.5682938341166234, r2=0.87379334808769)
    nonzero = duckeval.regression_metrics(path, "solubility", "prediction", weight="weight", where="solubility <> 0")
    assert_has(nonzero.row(), mape=0.690548435572035)

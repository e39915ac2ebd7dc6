{# Columns over tp, fp, fn and tn. #}
binary_accuracy(tp, fp, fn, tn) AS accuracy,
precision_of(tp, fp) AS "precision",
recall(tp, fn) AS recall,
specificity(tn, fp) AS specificity,
negative_predictive_value(tn, fn) AS npv,
f_beta(tp, fp, fn, 1) AS f1,
mcc(tp, fp, fn, tn) AS mcc,

/*
summary = "The true against the false positive rate, as the threshold falls."
row = "a point of the curve"
tally = "score"
convention = """
Tied scores are one point. The curve runs from (0, 0), where nothing is flagged and the threshold is NULL, to (1, 1).
scikit-learn puts infinity there, which an infinite score would collide with, and drops collinear points.
With `points`, each point kept is a true point of the curve, and both ends are among them."""
takes = ["source", "actual", "score", "positive", "points", "weight", "by", "missing", "label_case"]
picture = { kind = "curve", heading = "ROC curve", x = "fpr", metrics = ["tpr"], guide = "chord", axes = { fpr = "False positive rate", tpr = "True positive rate" } }

[columns]
threshold = { meaning = "The lowest score flagged.", key = true }
fpr = { meaning = "The share of negatives that are flagged.", range = [0, 1], better = "lower" }
tpr = { meaning = "The share of positives that are flagged.", range = [0, 1], better = "higher" }
tp = { meaning = "Positives that are flagged.", count = true, better = "higher" }
fp = { meaning = "Negatives that are flagged.", count = true, better = "lower" }
*/
WITH
{% include "binary_rows.sql" %}

{% set reserved_points = 1 %}
{% include "score_curve.sql" %}

result AS MATERIALIZED (
    SELECT slice, threshold, tp, fp, safe_ratio(fp, all_negatives) AS fpr, safe_ratio(tp, all_positives) AS tpr
    FROM (
        SELECT slice, NULL AS threshold, 0 AS tp, 0 AS fp, all_positives, all_negatives FROM curve_ends
        UNION ALL
        SELECT * FROM curve
    )
),

{% set height = "tpr" %}
{% include "curve_verdict.sql" %}

{% set order = ", result.threshold DESC NULLS FIRST" %}
{% include "output.sql" %}

/*
[example]
working = "Of two positives and three negatives, .8 flags both positives and a negative at once; .3 and .1 each add a negative."
rows = "(VALUES (1, .8), (0, .8), (1, .8), (0, .3), (0, .1)) AS t(y, p)"
arguments = { actual = "y", score = "p" }
expect = { threshold = "[NULL, .8, .3, .1]", fpr = "[0, 1 / 3, 2 / 3, 1]", tpr = "[0, 1, 1, 1]" }
*/

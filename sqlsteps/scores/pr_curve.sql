/*
summary = "Precision against recall, as the threshold falls."
row = "a point of the curve"
tally = "score"
convention = """
Tied scores are one point. Every point is one that a threshold reaches: there is no invented point at recall 0 and
precision 1, which scikit-learn adds. With `points`, each point kept is a true point of the curve, the last among them."""
takes = ["source", "actual", "score", "positive", "points", "weight", "by", "missing", "label_case"]
picture = { kind = "curve", heading = "Precision and recall", x = "recall", metrics = ["precision"], guide = "level", steps = true, axes = { recall = "Recall", precision = "Precision" } }

[columns]
threshold = { meaning = "The lowest score flagged.", key = true }
recall = { meaning = "The share of positives that are flagged.", range = [0, 1], better = "higher" }
precision = { meaning = "The share of flagged rows that are positive.", range = [0, 1], better = "higher" }
tp = { meaning = "Positives that are flagged.", count = true, better = "higher" }
fp = { meaning = "Negatives that are flagged.", count = true, better = "lower" }
*/
WITH
{% include "binary_rows.sql" %}

{% set reserved_points = 0 %}
{% include "score_curve.sql" %}

result AS MATERIALIZED (
    SELECT slice, threshold, tp, fp, safe_ratio(tp, all_positives) AS recall, precision_of(tp, fp) AS "precision"
    FROM curve
),

{% set height = "recall" %}
{% include "curve_verdict.sql" %}

{% set order = ", result.threshold DESC" %}
{% include "output.sql" %}

/*
[example]
working = "At .9, the one row flagged is one of two positives. The tie at .5 brings in three rows, one positive. Then .1 adds a negative."
rows = "(VALUES (1, .9), (1, .5), (0, .5), (0, .5), (0, .1)) AS t(y, p)"
arguments = { actual = "y", score = "p" }
expect = { threshold = "[.9, .5, .1]", recall = "[1 / 2, 1, 1]", precision = "[1, 2 / 4, 2 / 5]" }
*/

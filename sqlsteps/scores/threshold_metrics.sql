/*
summary = "The counts and rates at each of several thresholds."
row = "a threshold"
tally = "score"
convention = """
A row is flagged when its score is at least the threshold. Net benefit prices a false alarm at the threshold's odds, so
it is NULL at a threshold of 1, and in a slice whose scores are not probabilities."""
takes = ["source", "actual", "score", "positive", "thresholds", "weight", "by", "missing", "label_case"]
picture = { kind = "curve", heading = "By threshold", x = "threshold", metrics = ["precision", "recall", "f1"], axes = { threshold = "Threshold" } }

[columns]
threshold = { meaning = "The lowest score flagged.", key = true }
n = { meaning = "Rows in the slice.", count = true }
tp = { meaning = "Positives that are flagged.", count = true, better = "higher" }
fp = { meaning = "Negatives that are flagged.", count = true, better = "lower" }
fn = { meaning = "Positives that are not flagged.", count = true, better = "lower" }
tn = { meaning = "Negatives that are not flagged.", count = true, better = "higher" }
flagged = { meaning = "Rows that are flagged.", count = true }
flagged_rate = { meaning = "The share of rows that are flagged.", range = [0, 1] }
accuracy = { meaning = "The share of decisions that are right.", range = [0, 1], better = "higher" }
precision = { meaning = "The share of flagged rows that are positive.", range = [0, 1], better = "higher" }
recall = { meaning = "The share of positives that are flagged.", range = [0, 1], better = "higher" }
specificity = { meaning = "The share of negatives that are not flagged.", range = [0, 1], better = "higher" }
fpr = { meaning = "The share of negatives that are flagged.", range = [0, 1], better = "lower" }
npv = { meaning = "The share of unflagged rows that are negative.", range = [0, 1], better = "higher" }
f1 = { meaning = "The harmonic mean of precision and recall.", range = [0, 1], better = "higher" }
mcc = { meaning = "The correlation of decisions with the truth.", range = [-1, 1], better = "higher" }
net_benefit = { meaning = "True positives per row, less false ones at the threshold's odds.", range = [-inf, 1], better = "higher" }
*/
WITH
{% if thresholds %}
{% include "score_rows.sql" %}
{% else %}
{% set needs_probabilities = true %}
{% include "score_rows.sql" %}
{% endif %}

{% include "threshold_counts.sql" %}

result AS MATERIALIZED (
    SELECT
        *,
        tp + fp AS flagged,
        (tp + fp) / (tp + fp + fn + tn) AS flagged_rate,
        {% include "decision_rates.sql" %}
        false_positive_rate(tn, fp) AS fpr,
        CASE WHEN probabilities THEN net_benefit(tp, fp, n, threshold) END AS net_benefit
    FROM counts
),

verdict AS (
    SELECT CASE
        WHEN NOT always_true((lowest_flagged >= cut) IS NOT FALSE AND (highest_unflagged < cut) IS NOT FALSE)
            THEN error('verdict: threshold_metrics: a score was counted on the wrong side of a threshold')
        WHEN always_true(nearly_equal(tp + fn, positives, positives) AND nearly_equal(fp + tn, negatives, negatives))
            AND count(*) = count(DISTINCT slice) * (SELECT count(*) FROM cuts)
            THEN 'as expected'
        ELSE error('verdict: threshold_metrics: the counts at some threshold do not add up to the rows read')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    WHERE row_count > 0
)

{% set order = ", result.threshold ASC" %}
{% include "output.sql" %}

/*
[example]
working = """
0.5 flags the four rows at .9 and .5, two of them positive; its odds are 1, so the net benefit is (2 - 2) / 5.
0.8 flags the one positive at .9, for a net benefit of 1 / 5."""
rows = "(VALUES (1, .9), (1, .5), (0, .5), (0, .5), (0, .1)) AS t(y, p)"
arguments = { actual = "y", score = "p", thresholds = [0.5, 0.8] }
expect = { tp = "[2, 1]", fp = "[2, 0]", flagged = "[4, 1]", f1 = "[2 / 3, 2 / 3]", net_benefit = "[0, 1 / 5]" }
*/

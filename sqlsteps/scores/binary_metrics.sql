/*
summary = "How well one score separates two classes: decisions at a threshold, ranking and probability."
row = "a slice"
tally = "score"
convention = """
Tied scores are one step of the curve, so a positive and a negative that tie count half towards ROC AUC.
Average precision is scikit-learn's sum of steps; yardstick's pr_auc draws trapezoids, which flatter a constant score.
Log loss clips at DOUBLE's epsilon whatever the score's type. In a slice with a score outside [0, 1], log loss and
Brier are NULL, and so are the decisions unless a threshold is given. Undefined figures are NULL where scikit-learn gives 0."""
takes = ["source", "actual", "score", "positive", "threshold", "weight", "by", "missing", "label_case"]

[columns]
positives = { meaning = "Rows of the positive class.", count = true }
prevalence = { meaning = "The share of rows that are positive.", range = [0, 1] }
tp = { meaning = "Positives that are flagged.", count = true, better = "higher" }
fp = { meaning = "Negatives that are flagged.", count = true, better = "lower" }
fn = { meaning = "Positives that are not flagged.", count = true, better = "lower" }
tn = { meaning = "Negatives that are not flagged.", count = true, better = "higher" }
accuracy = { meaning = "The share of decisions that are right.", range = [0, 1], better = "higher" }
baseline_accuracy = { meaning = "The accuracy of always guessing the commoner class.", range = [0, 1] }
precision = { meaning = "The share of flagged rows that are positive.", range = [0, 1], better = "higher", undefined = "nothing is flagged" }
recall = { meaning = "The share of positives that are flagged.", range = [0, 1], better = "higher", undefined = "there are no positives" }
specificity = { meaning = "The share of negatives that are not flagged.", range = [0, 1], better = "higher", undefined = "there are no negatives" }
npv = { meaning = "The share of unflagged rows that are negative.", range = [0, 1], better = "higher", undefined = "everything is flagged" }
f1 = { meaning = "The harmonic mean of precision and recall.", range = [0, 1], better = "higher", undefined = "there are no positives and nothing is flagged" }
mcc = { meaning = "The correlation of decisions with the truth.", range = [-1, 1], better = "higher", undefined = "the truth or the decisions are all of one class" }
roc_auc = { meaning = "The chance that a positive outscores a negative.", range = [0, 1], better = "higher", undefined = "the truth is all of one class" }
average_precision = { meaning = "Precision averaged over the positives; chance is the prevalence.", range = [0, 1], better = "higher", undefined = "there are no positives" }
ks = { meaning = "The widest gap between the two classes' score distributions.", range = [0, 1], better = "higher", undefined = "the truth is all of one class" }
log_loss = { meaning = "The mean of -ln(probability given to what happened).", range = [0, inf], better = "lower" }
brier = { meaning = "The mean squared error of the probability.", range = [0, 1], better = "lower" }
*/
{% set counts_first = true %}
WITH
{% include "score_rows.sql" %}

{% include "counted_rows.sql" %}

-- One scan for all that needs no order. It takes the losses as if each label were negative, since that
-- is not known yet; those of the positives come from the curve.
tally AS (
    SELECT
        {{ by | each('by_{i},') }}
        label, fault,
        sum(row_count) AS row_count,
        sum(weight) AS weight,
        any_value(cut) AS cut,
        min(score) >= 0 AND max(score) <= 1 AS probabilities,
        sum(weight * (score >= cut)::DOUBLE) AS flagged,
        sum(weight * (score < cut)::DOUBLE) AS unflagged,
        sum(weight * surprisal(1 - score)) AS surprisals,
        sum(weight * squared_error(0, score)) AS squared_errors
    FROM (SELECT *, narrowed_threshold(coalesce({{ threshold }}, 0.5), is_float) AS cut FROM counted_rows)
    GROUP BY ALL
),

{% include "binary_guards.sql" %}

{% include "scored_rows.sql" %}

{% include "curve_rises.sql" %}

counts AS MATERIALIZED (
    SELECT
        slice,
        any_value(cut) AS cut,
        bool_and(probabilities) AS probabilities,
        sum(weight) AS total,
        sum(if(positive, flagged, 0)) AS hits,
        sum(if(positive, unflagged, 0)) AS misses,
        sum(if(positive, 0, flagged)) AS false_alarms,
        sum(if(positive, 0, unflagged)) AS rejections,
        sum(if(positive, weight, 0)) AS positives,
        sum(if(positive, 0, weight)) AS negatives,
        sum(if(positive, 0, surprisals)) AS negative_surprisals,
        sum(if(positive, 0, squared_errors)) AS negative_errors
    FROM checked
    WHERE fault IS NULL
    GROUP BY slice
),

ranking AS (
    SELECT
        slice,
        area_under_roc(fpr, rise, run) AS roc_auc,
        area_under_pr(tp, fp, rise) AS average_precision,
        widest_gap(tpr, fpr, rise, run) AS ks,
        sum(tied_positives * surprisal(score)) AS positive_surprisals,
        sum(tied_positives * squared_error(1, score)) AS positive_errors,
        sum(rise) AS curve_height,
        sum(if(score >= cut, rise, 0)) AS height_at_cut
    FROM (
        SELECT
            slice, score, cut, tp, fp, tied_positives,
            tp / positives AS tpr,
            safe_ratio(fp, negatives) AS fpr,
            tied_positives / positives AS rise,
            safe_ratio(tied_negatives, negatives) AS run
        FROM rises
        JOIN {% if by %}{{ hashed('counts') }}{% else %}counts{% endif %} USING (slice)
    )
    GROUP BY slice
),

result AS MATERIALIZED (
    SELECT
        *,
        positives / total AS prevalence,
        greatest(positives, negatives) / total AS baseline_accuracy,
        {% include "decision_rates.sql" %}
        CASE WHEN probabilities THEN (negative_surprisals + coalesce(positive_surprisals, 0)) / total END AS log_loss,
        CASE WHEN probabilities THEN (negative_errors + coalesce(positive_errors, 0)) / total END AS brier
    FROM (
        SELECT
            *,
            probabilities OR {{ threshold }} IS NOT NULL AS decides,
            CASE WHEN decides THEN hits END AS tp,
            CASE WHEN decides THEN false_alarms END AS fp,
            CASE WHEN decides THEN misses END AS fn,
            CASE WHEN decides THEN rejections END AS tn
        FROM counts
        LEFT JOIN ranking USING (slice)
    )
),

-- The sort and the tally read the rows apart, and must agree. The point that the threshold reaches is on
-- the ROC curve, which bounds the area under it from both sides.
verdict AS (
    SELECT CASE
        WHEN NOT always_true(NOT decides OR nearly_equal(tp + fp + fn + tn, n, n))
            THEN error('verdict: binary_metrics: the four counts do not add up to the rows read')
        WHEN always_true(hit_rate IS NULL OR nearly_equal(curve_height, 1, 1) AND nearly_equal(height_at_cut, hit_rate, 1))
            AND always_true(
                hit_rate + alarm_rate IS NULL
                OR roc_auc BETWEEN hit_rate * (1 - alarm_rate) - 1e-8 AND 1 - alarm_rate * (1 - hit_rate) + 1e-8
                AND ks >= greatest(abs(hit_rate - alarm_rate), abs(roc_auc - 0.5)) - 1e-8
            )
            THEN 'as expected'
        ELSE error('verdict: binary_metrics: the ROC curve does not pass through the counted rows')
    END AS verdict
    FROM (
        SELECT *, recall(hits, misses) AS hit_rate, false_positive_rate(rejections, false_alarms) AS alarm_rate
        FROM slices
        LEFT JOIN result USING (slice)
        WHERE row_count > 0
    )
)

{% include "output.sql" %}

/*
[example]
working = """
The positives score .9, .6, .2 and the negatives .6, .6, .2. Of the nine pairs, .9 wins three, .6 wins one and ties two,
and .2 ties one: 5.5. Precision is 1/1, 2/4 and 3/6 at the three positives. At 0.5, two of each class are flagged."""
rows = "(VALUES (1, .6), (0, .2), (1, .9), (0, .6), (0, .6), (1, .2)) AS t(y, p)"
arguments = { actual = "y", score = "p" }
expect = { tp = "[2]", fp = "[2]", f1 = "[4 / 7]", roc_auc = "[5.5 / 9]", average_precision = "[2 / 3]", ks = "[1 / 3]", brier = "[1.57 / 6]" }
*/

/*
summary = "How good a model's probabilities are, over any number of classes."
row = "a slice"
convention = """
Columns are matched to classes by name: `cat`, or a name such as `p_cat` or `catProb`, once `classes` is given. Only
if the names do not tell are `classes` taken in the order of `scores`. Each row must add up to 1, within 0.01, and is never
rescaled. The means over classes cover those that occur. Brier sums over the classes and is halved for two, as in
scikit-learn; yardstick always halves it. A tie for the top probability is right in proportion."""
takes = ["source", "actual", "scores", "classes", "bins", "weight", "by", "missing", "label_case"]

[arguments]
scores = { help = "The columns of probabilities, one a class, or one column of arrays." }
classes = { like = "score_classes" }

[columns]
accuracy = { meaning = "The share of rows whose likeliest class is the true one.", range = [0, 1], better = "higher" }
baseline_accuracy = { meaning = "The accuracy of always guessing the commonest class.", range = [0, 1] }
log_loss = { meaning = "The mean of -ln(probability given to the true class).", range = [0, inf], better = "lower" }
brier = { meaning = "The mean squared error of the probabilities.", range = [0, 2], better = "lower" }
roc_auc_macro = { meaning = "The plain mean of each class's ROC AUC against the rest.", range = [0, 1], better = "higher", undefined = "the truth is all of one class" }
roc_auc_weighted = { meaning = "The same, weighted by support.", range = [0, 1], better = "higher", undefined = "the truth is all of one class" }
roc_auc_hand_till = { meaning = "The mean ROC AUC over pairs of classes, whatever their sizes.", range = [0, 1], better = "higher", undefined = "the truth is all of one class" }
average_precision_macro = { meaning = "The plain mean of each class's average precision.", range = [0, 1], better = "higher" }
average_precision_weighted = { meaning = "The same, weighted by support.", range = [0, 1], better = "higher" }
ece = { meaning = "The mean gap between the top probability and how often it is right.", range = [0, 1], better = "lower" }
classes_averaged = { meaning = "How many classes occur." }
untrained = { meaning = "Rows left out because their class is not in classes.", count = true }
*/
{% set needs_probabilities = true %}
WITH
{% include "class_scores.sql" %}

{% include "class_rises.sql" %}

class_areas AS (
    SELECT
        slice, support,
        area_under_roc(fpr, rise, run) AS roc_auc,
        -- Against classes of equal weight, this is the mean of its areas against each.
        area_under_roc(even_fpr, rise, even_run) AS pairwise_auc,
        area_under_pr(tp, fp, rise) AS average_precision,
        sum(rise * surprisal(score)) AS class_loss
    FROM class_rises
    GROUP BY slice, class_place, support
),

bins AS (
    SELECT
        slice,
        sum(weight) AS n,
        weighted_mean(top, weight) AS mean_score,
        weighted_mean(CASE WHEN given = top THEN 1e0 / len(list_filter(numbers, lambda number: number = top)) ELSE 0 END, weight) AS observed_rate,
        sum(weight * surprisal(given)) AS surprisals,
        sum(weight * list_sum(list_transform(numbers, lambda number, place: squared_error(place = truth, number)))) AS squared_errors
    FROM (SELECT *, numbers[truth] AS given, list_max(numbers) AS top FROM class_rows)
    GROUP BY slice, uniform_bin(top, {{ bins }}, is_float)
),

result AS MATERIALIZED (
    SELECT * EXCLUDE (left_out), left_out AS untrained
    FROM (SELECT slice, left_out FROM slices)
    LEFT JOIN (
        SELECT
            slice,
            sum(n) AS total,
            weighted_mean(observed_rate, n) AS accuracy,
            sum(surprisals) / sum(n) AS log_loss,
            sum(squared_errors) / sum(n) / if(len({{ classes or scores }}) = 2, 2, 1) AS brier,
            expected_calibration_error(n, mean_score, observed_rate) AS ece
        FROM bins
        GROUP BY slice
    ) USING (slice)
    LEFT JOIN (
        SELECT
            slice,
            count(*) AS classes_averaged,
            max(support) / sum(support) AS baseline_accuracy,
            avg(roc_auc) AS roc_auc_macro,
            weighted_mean(roc_auc, support) AS roc_auc_weighted,
            avg(pairwise_auc) AS roc_auc_hand_till,
            avg(average_precision) AS average_precision_macro,
            weighted_mean(average_precision, support) AS average_precision_weighted,
            weighted_mean(class_loss, support) AS loss_on_curves
        FROM class_areas
        GROUP BY slice
    ) USING (slice)
),

-- The curves and the bins read the rows apart, and must find the same loss. With two classes, pairs are the rest.
verdict AS (
    SELECT CASE
        WHEN always_true(
            nearly_equal(total, n, n) AND nearly_equal(loss_on_curves, log_loss, 1 + log_loss)
            AND (classes_averaged <> 2 OR nearly_equal(roc_auc_hand_till, roc_auc_macro, 1))
        ) THEN 'as expected'
        ELSE error('verdict: probability_metrics: the curves of the classes do not hold the rows read and their probabilities')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    WHERE row_count > 0
)

{% include "output.sql" %}

/*
[example]
working = """
The true classes get .8, .6 and .3. The squared errors add up to .06, .26 and .78. On a's column its rows, at .8 and .3,
both beat the b at .1; on b's column the b, at .6, beats .1 and .5. The third row is taken for a b."""
rows = "(VALUES ('a', .8, .1, .1), ('b', .1, .6, .3), ('a', .3, .5, .2)) AS t(y, a, b, c)"
arguments = { actual = "y", scores = ["c", "b", "a"] }
expect = { accuracy = "[2 / 3]", log_loss = "[-ln(.8 * .6 * .3) / 3]", brier = "[(.06 + .26 + .78) / 3]", roc_auc_macro = "[1]", classes_averaged = "[2]" }
*/

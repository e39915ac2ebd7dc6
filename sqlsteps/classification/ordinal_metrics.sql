/*
summary = "How well predicted grades match the truth, when a near miss is better than a far one."
row = "a slice"
tally = "label"
convention = """
Distance is counted in steps of `classes`, so a grade that never occurs still lies between its neighbours; scikit-learn,
without labels, sorts the grades that it sees and closes the gaps. A label that is not on the scale is refused."""
takes = ["source", "actual", "predicted", "classes", "weight", "by", "missing", "label_case"]

[arguments]
classes = { required = true, help = "The whole scale, in order." }

[columns]
kappa_linear = { meaning = "Agreement beyond chance, with a miss costing its distance.", range = [-1, 1], better = "higher", undefined = "truth and predictions are all the same grade" }
kappa_quadratic = { meaning = "Agreement beyond chance, with a miss costing its distance squared.", range = [-1, 1], better = "higher", undefined = "truth and predictions are all the same grade" }
accuracy = { meaning = "The share of rows that are right.", range = [0, 1], better = "higher" }
within_one = { meaning = "The share that are at most one step off.", range = [0, 1], better = "higher" }
mae = { meaning = "The mean distance, in steps.", range = [0, inf], better = "lower" }
bias = { meaning = "The mean of predicted less actual, in steps; 0 is right.", range = [-inf, inf] }
*/
{% set most_labels = 2000 %}
WITH
{% include "label_tally.sql" %}

graded AS MATERIALIZED (
    SELECT slice, n, truth.place AS actual, guess.place AS predicted, if(truth.place IS NULL, cells.actual, cells.predicted) AS label
    FROM cells
    LEFT JOIN trained AS truth ON truth.class = cells.actual
    LEFT JOIN trained AS guess ON guess.class = cells.predicted
),

by_chance AS (
    SELECT
        slice,
        mae(actual, predicted, truths.n * guesses.n) AS chance_distance,
        mse(actual, predicted, truths.n * guesses.n) AS chance_square
    FROM (SELECT slice, actual, sum(n) AS n FROM graded GROUP BY ALL) AS truths
    JOIN (SELECT slice, predicted, sum(n) AS n FROM graded GROUP BY ALL) AS guesses USING (slice)
    GROUP BY slice
),

result AS MATERIALIZED (
    SELECT *, 1 - safe_ratio(mae, chance_distance) AS kappa_linear, 1 - safe_ratio(mean_square, chance_square) AS kappa_quadratic
    FROM (
        SELECT
            slice,
            weighted_mean(actual = predicted, n) AS accuracy,
            weighted_mean(abs(predicted - actual) <= 1, n) AS within_one,
            mae(actual, predicted, n) AS mae,
            mse(actual, predicted, n) AS mean_square,
            weighted_mean(predicted - actual, n) AS bias,
            weighted_mean(actual * predicted, n) - weighted_mean(actual, n) * weighted_mean(predicted, n) AS covariance
        FROM graded
        GROUP BY slice
    )
    JOIN by_chance USING (slice)
),

-- Quadratic kappa is also twice the covariance of the grades, over the square that chance gives.
verdict AS (
    SELECT CASE
        WHEN any_value(stray) IS NOT NULL THEN error(concat(
            'input: ordinal_metrics: the label ''', any_value(stray), ''' is not on the scale. List every grade in classes, in order.'
        ))
        WHEN (SELECT count(*) FROM trained) < len({{ classes }}) THEN error('input: ordinal_metrics: classes must list each grade once.')
        WHEN always_true(
            nearly_equal(accuracy, correct / n, 1) AND nearly_equal(coalesce(kappa_quadratic, 0) * chance_square, 2 * covariance, len({{ classes }}))
        ) THEN 'as expected'
        ELSE error('verdict: ordinal_metrics: kappa does not agree with the covariance of the grades, or accuracy with the rows that are right')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    CROSS JOIN (SELECT min(label) AS stray FROM graded WHERE actual + predicted IS NULL)
    WHERE row_count > 0
)

{% include "output.sql" %}

/*
[example]
working = """
The three rows are 0, 1 and 0 steps off. Of the nine pairings of a truth with a prediction, three are 0 steps apart, three
1 and three 2: by chance the mean distance is 1, and the mean square 15/9."""
rows = "(VALUES ('low', 'low'), ('mid', 'high'), ('high', 'high')) AS t(y, guess)"
arguments = { actual = "y", predicted = "guess", classes = ["low", "mid", "high"] }
expect = { kappa_linear = "[1 - 1 / 3]", kappa_quadratic = "[1 - (1 / 3) / (15 / 9)]", within_one = "[1]" }
*/

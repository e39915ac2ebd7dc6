/*
summary = "The error in each range of the prediction, where a model that is right on average may be high or low."
row = "a bin of predictions"
convention = """
Bins are of the prediction, not the truth: bins of the truth would show a slope even for a perfect model. They are closed
on the right, tied predictions share one, and empty ones are left out. Edges are a bin's lowest and highest predictions."""
takes = ["source", "actual", "predicted", "bins", "strategy", "weight", "by", "missing"]
picture = { kind = "curve", heading = "Residuals", x = "mean_predicted", metrics = ["bias", "mae"], guide = "zero", axes = { mean_predicted = "Mean prediction in the bin", bias = "Predicted less actual", mae = "Mean absolute error" } }

[arguments]
strategy = { default = "quantile" }

[columns]
bin = { meaning = "The bin's place, from 1 for the lowest predictions.", key = true }
lower_edge = { meaning = "The lowest prediction in it." }
upper_edge = { meaning = "The highest." }
n = { meaning = "Rows in the bin.", count = true }
mean_predicted = { meaning = "The mean prediction." }
mean_actual = { meaning = "The mean truth." }
bias = { meaning = "The mean of predicted less actual; 0 is right." }
mae = { meaning = "The mean absolute error.", range = [0, inf], better = "lower" }
rmse = { meaning = "The root of the mean squared error.", range = [0, inf], better = "lower" }
*/
WITH
{% include "error_rows.sql" %}

scored_rows AS NOT MATERIALIZED (SELECT *, predicted AS score FROM error_rows),

{% if strategy == 'quantile' %}
{% include "quantile_bins.sql" %}
{% else %}
binned_rows AS (
    SELECT scored_rows.*, uniform_bin(coalesce(safe_ratio(score - lowest, highest - lowest), 0), {{ bins }}, false) AS bin
    FROM scored_rows
    JOIN {{ hashed('(FROM checked WHERE fault IS NULL)') }} USING (slice)
),
{% endif %}

result AS MATERIALIZED (
    SELECT
        slice, bin, min(predicted) AS lower_edge, max(predicted) AS upper_edge, sum(weight) AS n,
        weighted_mean(predicted, weight) AS mean_predicted,
        weighted_mean(actual, weight) AS mean_actual,
        weighted_mean(signed_error(actual, predicted), weight) AS bias,
        mae(actual, predicted, weight) AS mae,
        rmse(actual, predicted, weight) AS rmse
    FROM binned_rows
    GROUP BY slice, bin
),

verdict AS (
    SELECT CASE
        WHEN always_true(nearly_equal(bins_n, weight, weight) AND nearly_equal(bins_errors, errors, absolute_errors) AND are_apart) THEN 'as expected'
        ELSE error('verdict: residual_bins: the bins overlap, or do not add up to the rows and the errors read')
    END AS verdict
    FROM checked
    LEFT JOIN (
        SELECT slice, sum(n) AS bins_n, sum(n * bias) AS bins_errors, bool_and((lower_edge > before) IS NOT FALSE) AS are_apart
        FROM (SELECT *, lag(upper_edge) OVER (PARTITION BY slice ORDER BY bin ASC) AS before FROM result)
        GROUP BY slice
    ) USING (slice)
    WHERE fault IS NULL
)

{% set order = ", result.bin ASC" %}
{% include "output.sql" %}

/*
[example]
working = "The two low predictions are each 1 too low. The two high ones are 1 and 3 too high."
rows = "(VALUES (2, 1), (3, 2), (7, 8), (6, 9)) AS t(y, estimate)"
arguments = { actual = "y", predicted = "estimate", bins = 2 }
expect = { n = "[2, 2]", bias = "[-1, 2]", rmse = "[1, sqrt(5)]" }
*/

/*
summary = "The typical and the large errors, and the rank correlation: figures that a few outliers do not move."
row = "a slice"
convention = """
An error is predicted less actual. Quantiles are interpolated, as in NumPy, and a weight counts as that many rows.
Spearman's correlation gives tied values their mean rank, as SciPy does."""
takes = ["source", "actual", "predicted", "weight", "by", "missing"]

[columns]
median_absolute_error = { meaning = "The size that half the errors stay within.", range = [0, inf], better = "lower" }
absolute_error_p90 = { meaning = "The size that 90% stay within.", range = [0, inf], better = "lower" }
absolute_error_p95 = { meaning = "The size that 95% stay within.", range = [0, inf], better = "lower" }
absolute_error_p99 = { meaning = "The size that 99% stay within.", range = [0, inf], better = "lower" }
error_p05 = { meaning = "The error that 5% are below." }
error_p25 = { meaning = "The error that a quarter are below." }
median_error = { meaning = "The middle error; 0 is right." }
error_p75 = { meaning = "The error that a quarter are above." }
error_p95 = { meaning = "The error that 5% are above." }
spearman = { meaning = "The correlation of the ranks of predictions and truth.", range = [-1, 1], better = "higher", undefined = "the actual or the predicted values are all the same" }
*/
WITH
{% include "error_rows.sql" %}

signed AS (
    {% set number = "(predicted - actual)" %}
    {% set shares = "[0.05, 0.25, 0.5, 0.75, 0.95]" %}
    {% include "error_quantile_list.sql" %}
),

sizes AS (
    {% set number = "abs(predicted - actual)" %}
    {% set shares = "[0.5, 0.9, 0.95, 0.99]" %}
    {% include "error_quantile_list.sql" %}
),

-- Each rank is the share of the weight below the value, with half of its ties, less a half: so their mean is 0.
ranks AS (
    SELECT
        slice, weight,
        {% if weight %}
        (sum(weight) OVER by_actual - sum(weight) OVER (by_actual RANGE CURRENT ROW) / 2) / sum(weight) OVER (PARTITION BY slice) - 0.5 AS actual_rank,
        (sum(weight) OVER by_predicted - sum(weight) OVER (by_predicted RANGE CURRENT ROW) / 2) / sum(weight) OVER (PARTITION BY slice) - 0.5 AS predicted_rank
        {% else %}
        ((rank() OVER by_actual - 1) / n + cume_dist() OVER by_actual) / 2 - 0.5 AS actual_rank,
        ((rank() OVER by_predicted - 1) / n + cume_dist() OVER by_predicted) / 2 - 0.5 AS predicted_rank
        {% endif %}
    FROM error_rows
    JOIN {{ hashed('(SELECT slice, n FROM slices)') }} USING (slice)
    WINDOW
        by_actual AS ({% if by %}PARTITION BY slice {% endif %}ORDER BY actual ASC),
        by_predicted AS ({% if by %}PARTITION BY slice {% endif %}ORDER BY predicted ASC)
),

result AS MATERIALIZED (
    SELECT
        *,
        sizes.quantiles[1] AS median_absolute_error, sizes.quantiles[2] AS absolute_error_p90,
        sizes.quantiles[3] AS absolute_error_p95, sizes.quantiles[4] AS absolute_error_p99,
        signed.quantiles[1] AS error_p05, signed.quantiles[2] AS error_p25, signed.quantiles[3] AS median_error,
        signed.quantiles[4] AS error_p75, signed.quantiles[5] AS error_p95,
        CASE WHEN least(actual_squares, predicted_squares) > 1e-20 THEN products / sqrt(actual_squares * predicted_squares) END AS spearman
    FROM (
        SELECT
            slice, sum(weight) AS total, weighted_mean(actual_rank + predicted_rank, weight) AS mean_rank,
            weighted_mean(actual_rank * predicted_rank, weight) AS products,
            weighted_mean(actual_rank * actual_rank, weight) AS actual_squares,
            weighted_mean(predicted_rank * predicted_rank, weight) AS predicted_squares
        FROM ranks
        GROUP BY slice
    )
    JOIN signed USING (slice)
    JOIN sizes USING (slice)
),

-- By Markov's inequality, a median size is not far above twice the mean size.
verdict AS (
    SELECT CASE
        WHEN always_true(
            nearly_equal(total, n, n) AND nearly_equal(mean_rank, 0, 1)
            AND median_absolute_error BETWEEN abs(median_error) * (1 - 1e-8) AND 3 * absolute_errors / n * (1 + 1e-8)
        ) THEN 'as expected'
        ELSE error('verdict: error_quantiles: the ranks do not centre on the rows read, or the medians do not fit the mean error')
    END AS verdict
    FROM slices
    JOIN (SELECT slice, absolute_errors FROM checked WHERE fault IS NULL) USING (slice)
    LEFT JOIN result USING (slice)
)

{% include "output.sql" %}

/*
[example]
working = "The errors are 2, -1 and 7. The ranks are 1, 2, 3 against 2, 1, 3, whose squared gaps add up to 2: 1 - 6 × 2 / 24."
rows = "(VALUES (1, 3), (2, 1), (3, 10)) AS t(y, estimate)"
arguments = { actual = "y", predicted = "estimate" }
expect = { median_error = "[2]", error_p25 = "[.5]", absolute_error_p90 = "[6]", spearman = "[1 / 2]" }
*/

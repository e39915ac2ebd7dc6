/*
summary = "How far predicted numbers are from the truth."
row = "a slice"
tally = "error"
convention = """
An error is predicted less actual, and percentages are fractions. MAPE is NULL if an actual is 0, where scikit-learn
divides by epsilon. R² is 1 - SSE / SST, which can be negative; yardstick's rsq is the square of pearson. It is NULL
for a constant actual, where scikit-learn gives 0 or 1. RMSLE is NULL unless every value is above -1. Infinite values are refused."""
takes = ["source", "actual", "predicted", "features", "weight", "by", "missing"]

[columns]
mae = { meaning = "The mean absolute error.", range = [0, inf], better = "lower" }
mse = { meaning = "The mean squared error.", range = [0, inf], better = "lower" }
rmse = { meaning = "The root of the mean squared error.", range = [0, inf], better = "lower" }
r2 = { meaning = "The share of squared error saved over always guessing the mean.", range = [-inf, 1], better = "higher", undefined = "the actual values are all the same" }
adjusted_r2 = { meaning = "R², corrected for the number of features.", range = [-inf, 1], better = "higher" }
explained_variance = { meaning = "R² as it would be with the bias removed.", range = [-inf, 1], better = "higher", undefined = "the actual values are all the same" }
bias = { meaning = "The mean of predicted less actual; 0 is right.", range = [-inf, inf] }
mape = { meaning = "The mean absolute error as a fraction of the actual.", range = [0, inf], better = "lower", undefined = "an actual value is 0" }
smape = { meaning = "The mean absolute error as a fraction of the mean size of both values.", range = [0, 2], better = "lower" }
wape = { meaning = "The total error as a fraction of the total size of the actuals.", range = [0, inf], better = "lower", undefined = "every actual value is 0" }
rmsle = { meaning = "The root mean squared error of ln(1 + value).", range = [0, inf], better = "lower", undefined = "a value is -1 or less" }
max_error = { meaning = "The largest absolute error.", range = [0, inf], better = "lower" }
pearson = { meaning = "The correlation of predictions with the truth.", range = [-1, 1], better = "higher", undefined = "the actual or the predicted values are all the same" }
zero_actuals = { meaning = "Rows whose actual is 0.", count = true }
*/
WITH
{% include "error_tally.sql" %}

result AS MATERIALIZED (
    SELECT
        *,
        sqrt(mse) AS rmse,
        explained_share(mse, actual_variance) AS r2,
        adjusted_r2(r2, total, {{ features }}) AS adjusted_r2,
        explained_share(error_variance, actual_variance) AS explained_variance,
        if_finite(mean_percentage) AS mape,
        safe_ratio(mae, mean_size) AS wape,
        CASE WHEN has_logs THEN sqrt(mean_squared_log) END AS rmsle,
        safe_ratio(covariance, sqrt(greatest(actual_variance, 0)) * sqrt(greatest(predicted_variance, 0))) AS pearson
    FROM moments
),

verdict AS (
    SELECT CASE
        WHEN NOT always_true(nearly_equal(total, n, n))
            THEN error('verdict: regression_metrics: the errors were not summed over the rows read')
        WHEN NOT always_true(isfinite(mse + actual_variance + predicted_variance))
            THEN error('input: regression_metrics: the values are too large to be squared in a DOUBLE. Scale them down.')
        WHEN bool_or(greatest(mean_size, max_error) BETWEEN 5e-324 AND 1e-140)
            THEN error('input: regression_metrics: the values are too small to be squared in a DOUBLE. Scale them up.')
        -- The variance of the errors follows from those of the two columns, and with the bias it makes up the
        -- mean squared error, which was summed apart.
        WHEN always_true(
            nearly_equal(error_variance, actual_variance + predicted_variance - 2 * covariance, actual_variance + predicted_variance + 1e-300)
            AND nearly_equal(rmse * rmse, error_variance + bias * bias, mse + 1e-4 * actual_variance + 1e-300)
            AND mae BETWEEN abs(bias) * (1 - 1e-8) AND rmse * (1 + 1e-8) + 1e-150 AND rmse <= max_error * (1 + 1e-8) + 1e-150
        ) THEN 'as expected'
        ELSE error('verdict: regression_metrics: the mean errors do not agree with the means and variances of the columns')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    WHERE row_count > 0
)

{% include "output.sql" %}

/*
[example]
working = """
The errors are 1, -1, 0 and 2: their squares add up to 6, and their sizes to 4. The actuals add up to 20, and their
squares about the mean of 5 add up to 20 too."""
rows = "(VALUES (2, 3), (4, 3), (6, 6), (8, 10)) AS t(y, estimate)"
arguments = { actual = "y", predicted = "estimate", features = 1 }
expect = { mae = "[1]", mse = "[6 / 4]", bias = "[2 / 4]", r2 = "[1 - 6 / 20]", adjusted_r2 = "[1 - .3 * 3 / 2]", mape = "[1 / 4]", wape = "[4 / 20]", max_error = "[2]" }
*/

{# source → slices, moments (slice, the means of each error, and the variances) #}
{% if merged %}
{% include "merged_errors.sql" %}
{% else %}
{% include "error_sums.sql" %}
{% endif %}

{% include "plain_guards.sql" %}

moments AS (
    SELECT
        slice, weight AS total, zero_actuals, max_error, has_logs,
        errors / weight AS bias,
        absolute_errors / weight AS mae,
        squared_errors / weight AS mse,
        percentage_errors / weight AS mean_percentage,
        symmetric_errors / weight AS smape,
        squared_log_errors / weight AS mean_squared_log,
        sizes / weight AS mean_size,
        actual_offsets / weight AS actual_drift,
        predicted_offsets / weight AS predicted_drift,
        actual_squares / weight - actual_drift * actual_drift AS actual_variance,
        predicted_squares / weight - predicted_drift * predicted_drift AS predicted_variance,
        products / weight - actual_drift * predicted_drift AS covariance,
        error_squares / weight - squared_error(actual_drift, predicted_drift) AS error_variance
    FROM checked
    WHERE fault IS NULL
),

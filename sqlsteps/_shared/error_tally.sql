{# source → slices, moments (slice, the means of each error, and the variances about the slice's means) #}
input_rows AS {{ source.storage }} (
    SELECT
        {{ by | each('by_{i},') }}
        actual, predicted, weight,
        coalesce(
            {% include "weight_fault.sql" %}
            number_fault(isfinite(actual), actual, raw_actual, {{ actual.text }}, 'an infinite value'),
            number_fault(isfinite(predicted), predicted, raw_predicted, {{ predicted.text }}, 'an infinite value')
        ) AS fault
    FROM (
        SELECT
            {{ by | each('src.{name} AS by_{i},') }}
            src.{{ actual }} AS raw_actual,
            src.{{ predicted }} AS raw_predicted,
            TRY_CAST(src.{{ actual }} AS DOUBLE) AS actual,
            TRY_CAST(src.{{ predicted }} AS DOUBLE) AS predicted,
            {% include "weight_column.sql" %}
        FROM {{ source }} AS src
    )
    WHERE weight IS DISTINCT FROM 0
),

tally AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i},') }}
        fault,
        count(*) AS row_count,
        sum(weight) AS weight,
        sum(weight * actual) AS actuals,
        sum(weight * predicted) AS predictions,
        min(actual) AS lowest_actual,
        max(actual) AS highest_actual,
        min(predicted) AS lowest_prediction,
        max(predicted) AS highest_prediction
    FROM input_rows
    GROUP BY ALL
),

guard AS (
    SELECT CASE
        {% include "row_guard.sql" %}
        ELSE true
    END AS passed
    FROM (
        SELECT
            {% include "fault_totals.sql" %}
        FROM tally
    )
),

slices AS MATERIALIZED (
    SELECT
        {% include "slice_totals.sql" %}
        -- Held within the values themselves, the mean of a constant is that constant, and its variance exactly 0.
        any_value(least(greatest(actuals / weight, lowest_actual), highest_actual)) FILTER (fault IS NULL) AS mean_actual,
        any_value(least(greatest(predictions / weight, lowest_prediction), highest_prediction)) FILTER (fault IS NULL) AS mean_predicted,
        any_value(least(lowest_actual, lowest_prediction)) FILTER (fault IS NULL) AS lowest
    FROM (
        SELECT
            {% include "slice_number.sql" %}
            tally.*
        FROM guard
        LEFT JOIN tally ON true
        WHERE passed
    )
    GROUP BY slice
),

-- A second scan, about the means from the first. Squares of the raw values would cancel where they barely vary.
centred AS (
    SELECT slice, weight, actual, predicted, actual - mean_actual AS actual_offset, predicted - mean_predicted AS predicted_offset
    FROM input_rows
    {% if by %}
    {% include "join_slices.sql" %}
    {% else %}
    CROSS JOIN (SELECT 1 AS slice, any_value(mean_actual) AS mean_actual, any_value(mean_predicted) AS mean_predicted FROM slices)
    {% endif %}
    {% if missing == 'drop' %}
    WHERE fault IS NULL
    {% endif %}
),

moments AS (
    SELECT
        {% if by %}slice{% else %}1 AS slice{% endif %},
        sum(weight) AS total,
        sum(weight * signed_error(actual, predicted)) / total AS bias,
        sum(weight * abs(signed_error(actual, predicted))) / total AS mae,
        sum(weight * squared_error(actual, predicted)) / total AS mse,
        sum(weight * percentage_error(actual, predicted)) / total AS mean_percentage,
        sum(weight * symmetric_error(actual, predicted)) / total AS smape,
        sum(weight * squared_log_error(actual, predicted)) / total AS mean_squared_log,
        sum(weight * abs(actual)) / total AS mean_size,
        sum(weight * (actual = 0)::DOUBLE) AS zero_actuals,
        max(abs(signed_error(actual, predicted))) AS max_error,
        -- What rounding left in the means is taken out again.
        sum(weight * actual_offset) / total AS actual_drift,
        sum(weight * predicted_offset) / total AS predicted_drift,
        sum(weight * actual_offset * actual_offset) / total - pow(actual_drift, 2) AS actual_variance,
        sum(weight * predicted_offset * predicted_offset) / total - pow(predicted_drift, 2) AS predicted_variance,
        sum(weight * actual_offset * predicted_offset) / total - actual_drift * predicted_drift AS covariance,
        sum(weight * squared_error(actual_offset, predicted_offset)) / total - squared_error(actual_drift, predicted_drift) AS error_variance
    FROM centred
    {% if by %}
    GROUP BY slice
    {% endif %}
),

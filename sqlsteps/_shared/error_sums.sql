{# source → tally: a slice's sums of each error, and its moments about an anchor. #}
{% include "number_rows.sql" %}

-- Squares of the raw values would cancel where they barely vary, so they are taken about an anchor near the
-- mean. Held within the values, the anchor of a constant is that constant, and its variance exactly 0.
anchors AS (
    SELECT
        {{ by | each('by_{i},') }}
        least(greatest(weighted_mean(actual, weight), min(actual)), max(actual)) AS actual_anchor,
        least(greatest(weighted_mean(predicted, weight), min(predicted)), max(predicted)) AS predicted_anchor
    {% if weight or by %}
    FROM (FROM input_rows WHERE fault IS NULL)
    {% else %}
    -- The mean of any 10,000 rows of n is within sqrt(n / 10,000) standard deviations: near enough to spare a scan.
    FROM (FROM input_rows WHERE fault IS NULL LIMIT 10000)
    {% endif %}
    GROUP BY ALL
),

tally AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i},') }}
        fault,
        count(*) AS row_count,
        {% include "weight_total.sql" %}
        sum(weight * signed_error(actual, predicted)) AS errors,
        sum(weight * abs(signed_error(actual, predicted))) AS absolute_errors,
        sum(weight * squared_error(actual, predicted)) AS squared_errors,
        sum(weight * percentage_error(actual, predicted)) AS percentage_errors,
        sum(weight * symmetric_error(actual, predicted)) AS symmetric_errors,
        sum(weight * squared_log_error(actual, predicted)) AS squared_log_errors,
        sum(weight * abs(actual)) AS sizes,
        sum(weight * (actual = 0)::DOUBLE) AS zero_actuals,
        max(abs(signed_error(actual, predicted))) AS max_error,
        bool_and(actual > -1 AND predicted > -1) AS has_logs,
        {% if keeps_anchors %}
        any_value(actual_anchor) AS actual_anchor, any_value(predicted_anchor) AS predicted_anchor,
        {% endif %}
        sum(weight * actual_offset) AS actual_offsets,
        sum(weight * predicted_offset) AS predicted_offsets,
        sum(weight * actual_offset * actual_offset) AS actual_squares,
        sum(weight * predicted_offset * predicted_offset) AS predicted_squares,
        sum(weight * actual_offset * predicted_offset) AS products,
        sum(weight * squared_error(actual_offset, predicted_offset)) AS error_squares
    FROM (
        SELECT input_rows.*, actual_anchor, predicted_anchor, actual - actual_anchor AS actual_offset, predicted - predicted_anchor AS predicted_offset
        FROM input_rows
        {% if by %}
        LEFT JOIN {% if not source.is_remote %}{{ hashed('anchors') }} AS {% endif %}anchors
            ON {{ by | each('input_rows.by_{i} IS NOT DISTINCT FROM anchors.by_{i}', ' AND ') }}
        {% else %}
        CROSS JOIN anchors
        {% endif %}
    )
    GROUP BY ALL
),

{# source → input_rows (by_1…, actual, predicted, weight, fault, and the other columns that are named) #}
input_rows AS {{ source.storage }} (
    SELECT
        * EXCLUDE (raw_actual, raw_predicted{% if weight %}, raw_weight{% endif %}),
        CASE WHEN isfinite(actual + predicted{% if weight %} + weight{% endif %}{% if upper %} + high{% endif %}) AND weight > 0 THEN NULL ELSE coalesce(
            {% if weight %}
            weight_fault(weight, raw_weight, {{ weight.text }}),
            {% endif %}
            {% if upper %}
            number_fault(isfinite(high), high, raw_high, {{ upper.text }}, 'an infinite value'),
            number_fault(isfinite(predicted), predicted, raw_predicted, {{ lower.text }}, 'an infinite value'),
            {% else %}
            number_fault(isfinite(predicted), predicted, raw_predicted, {{ predicted.text }}, 'an infinite value'),
            {% endif %}
            number_fault(isfinite(actual), actual, raw_actual, {{ actual.text }}, 'an infinite value')
        ) END AS fault
    FROM (
        SELECT
            {{ by | each('src.{name} AS by_{i},') }}
            {% if forecasts %}
            {% if series %}respelt_id(src.{{ series }}){% else %}1{% endif %} AS series,
            {% if time %}src.{{ time }}{% else %}NULL::INTEGER{% endif %} AS raw_time,
            {% if cutoff %}src.{{ cutoff }}{% else %}NULL::INTEGER{% endif %} AS raw_cutoff,
            {% endif %}
            {% if upper %}
            src.{{ upper }} AS raw_high,
            TRY_CAST(src.{{ upper }} AS DOUBLE) AS high,
            {% endif %}
            src.{{ actual }} AS raw_actual,
            src.{{ predicted or lower }} AS raw_predicted,
            TRY_CAST(src.{{ actual }} AS DOUBLE) AS actual,
            TRY_CAST(src.{{ predicted or lower }} AS DOUBLE) AS predicted,
            {% include "weight_column.sql" %}
        FROM {{ source }} AS src
    )
    WHERE weight IS DISTINCT FROM 0
),

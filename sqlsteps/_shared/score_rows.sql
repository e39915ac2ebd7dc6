{# source → input_rows (by_1…, label, score, is_float, weight, fault, and the other columns that are named) #}
input_rows AS {{ source.storage }} (
    SELECT
        {{ by | each('by_{i},') }}
        {% include "other_columns.sql" %}
        label, score, is_float, weight,
        coalesce(
            {% if weight %}
            CASE WHEN is_usable_weight(weight) THEN NULL ELSE weight_fault(weight, raw_weight, {{ weight.text }}) END,
            {% endif %}
            {% if baseline %}
            number_fault(NOT is_nan(baseline), baseline, raw_baseline, {{ baseline.text }}, NULL),
            {% endif %}
            {% if entity %}
            key_fault(is_missing_value(entity), entity, {{ entity.text }}),
            {% endif %}
            {% if per %}
            key_fault(is_missing_value(period), period, {{ per.text }}),
            {% endif %}
            {% if outcome %}
            number_fault(isfinite(outcome), outcome, raw_outcome, {{ outcome.text }}, 'an infinite value'),
            {% endif %}
            {% if needs_probabilities %}
            number_fault(isfinite(score) AND score BETWEEN 0 AND 1, score, raw_score, {{ score.text }}, 'a score outside 0 to 1, which is no probability,')
            {% else %}
            number_fault({% if needs_finite %}isfinite(score){% else %}NOT is_nan(score){% endif %}, score, raw_score, {{ score.text }}, 'an infinite score')
            {% endif %}
        ) AS fault
    FROM (
        SELECT
            {{ by | each('src.{name} AS by_{i},') }}
            {{ columns | each('src.{name} AS column_{i},') }}
            {% if baseline %}
            src.{{ baseline }} AS raw_baseline,
            TRY_CAST(src.{{ baseline }} AS DOUBLE) AS baseline,
            {% endif %}
            {% if entity %}
            respelt_id(src.{{ entity }}) AS entity,
            {% endif %}
            {% if per %}
            respelt_id(src.{{ per }}) AS period,
            {% endif %}
            {% if outcome %}
            src.{{ outcome }} AS raw_outcome,
            amount_of(src.{{ outcome }}) AS outcome,
            {% endif %}
            src.{{ actual }} AS label,
            src.{{ score }} AS raw_score,
            TRY_CAST(src.{{ score }} AS DOUBLE) AS score,
            {% if merged %}src.duckeval_is_float{% else %}typeof(src.{{ score }}) = 'FLOAT'{% endif %} AS is_float,
            {% include "weight_column.sql" %}
        FROM {% if rereads %}duckeval_source{% else %}{{ source }}{% endif %} AS src
    )
    WHERE weight IS DISTINCT FROM 0
),

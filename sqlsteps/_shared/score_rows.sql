{# source → input_rows (by_1…, label, score, is_float, weight, fault) #}
input_rows AS {{ source.storage }} (
    SELECT
        {{ by | each('by_{i},') }}
        label, score, is_float, weight,
        {% if needs_probabilities %}
        number_fault(score BETWEEN 0 AND 1, score, raw_score, {{ score.text }}, 'a score outside 0 to 1, which is no probability,')
        {% else %}
        number_fault(NOT isnan(score), score, raw_score, {{ score.text }}, NULL)
        {% endif %}
            AS score_fault,
        {% if weight %}
        CASE WHEN is_usable_weight(weight) THEN score_fault ELSE weight_fault(weight, raw_weight, {{ weight.text }}) END AS fault
        {% else %}
        score_fault AS fault
        {% endif %}
    FROM (
        SELECT
            {{ by | each('src.{name} AS by_{i},') }}
            src.{{ actual }} AS label,
            src.{{ score }} AS raw_score,
            TRY_CAST(src.{{ score }} AS DOUBLE) AS score,
            typeof(src.{{ score }}) = 'FLOAT' AS is_float,
            {% include "weight_column.sql" %}
        FROM {{ source }} AS src
    )
    WHERE weight IS DISTINCT FROM 0
),

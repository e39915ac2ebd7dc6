{# source → labelled (by_1…, actual, predicted, row_count, weight, fault): a row for each pair of labels as they are written. #}
input_rows AS (
    SELECT
        {{ by | each('src.{name} AS by_{i},') }}
        src.{{ actual }} AS raw_actual,
        src.{{ predicted }} AS raw_predicted,
        {% if merged %}
        src.duckeval_self_pairs,
        {% endif %}
        {% include "weight_column.sql" %}
    FROM {{ source }} AS src
),

tally AS (
    SELECT
        {{ by | each('by_{i},') }}
        raw_actual, raw_predicted,
        {% if weight %}
        weight_fault(weight, raw_weight, {{ weight.text }}) AS fault,
        {% endif %}
        {% include "weight_total.sql" %}
        {% if cluster or keeps_pairs %}
        {% if weight %}sum({% if merged %}duckeval_self_pairs{% else %}weight * least(weight, 1){% endif %}){% else %}count(*){% endif %} AS self_pairs,
        {% endif %}
        count(*) AS row_count
    FROM input_rows
    WHERE weight IS DISTINCT FROM 0
    GROUP BY ALL
),

-- Labels are read here, on the tally, not on every row.
labelled AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i},') }}
        actual, predicted, unknown_class, row_count, weight,
        {% if cluster or keeps_pairs %}
        self_pairs,
        {% endif %}
        is_boolean_label(raw_actual) AS is_boolean,
        coalesce(
            {% if weight %}
            fault,
            {% endif %}
            label_fault(actual, raw_actual, {{ actual.text }}),
            label_fault(predicted, raw_predicted, {{ predicted.text }})
        ) AS fault
    FROM (
        SELECT
            *,
            {% if unknown %}
            cased_label(label_key({{ unknown }}), {{ label_case }}) AS unknown_class,
            {% else %}
            {% if missing == 'unknown' %}'unknown'{% else %}NULL::VARCHAR{% endif %} AS unknown_class,
            {% endif %}
            cased_label(actual_key, {{ label_case }}) AS actual,
            {% if missing == 'unknown' %}
            coalesce(cased_label(predicted_key, {{ label_case }}), unknown_class) AS predicted
            {% else %}
            cased_label(predicted_key, {{ label_case }}) AS predicted
            {% endif %}
        FROM (SELECT *, label_key(raw_actual) AS actual_key, label_key(raw_predicted) AS predicted_key FROM tally)
    )
),

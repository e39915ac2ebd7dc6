{# duckeval_source, slices → input_rows (by_1…, actual, guess, other, weight, is_used), units (slice, entity, unit) #}
-- The step has guarded these rows.
input_rows AS NOT MATERIALIZED (
    SELECT
        *,
        weight > 0 AND NOT is_nan(weight)
        {% if missing == 'drop' %}
        AND NOT is_missing_value(actual) AND NOT is_missing_value(guess)
        {% if not step.tally == 'label' %}
        AND NOT is_missing_number(guess){% if not score %} AND NOT is_missing_number(actual){% endif +%}
        {% endif %}
        {% endif %}
            AS is_used
    FROM (
        SELECT
            {{ by | each('src.{name} AS by_{i},') }}
            {% if entity %}
            respelt_id(src.{{ entity }}) AS entity,
            {% endif %}
            src.{{ actual }} AS actual,
            src.{{ score or predicted or cluster }} AS guess,
            {% if baseline %}src.{{ baseline }}{% else %}0{% endif %} AS other,
            {% include "weight_column.sql" %}
        FROM duckeval_source AS src
        WHERE (SELECT count(*) > 0 FROM slices)
    )
),
{% if entity %}

-- Over 1,000 entities are dealt at random into 1,000 units, which are as independent as the entities are.
units AS MATERIALIZED (
    SELECT slice, entity, row_number() OVER (PARTITION BY slice ORDER BY md5_number(concat({{ seed }}, ' ', id_key(entity))) ASC, entity ASC) % 1000 AS unit
    FROM (
        SELECT {% if by %}slices.slice{% else %}1 AS slice{% endif %}, entity, count(*) AS row_count
        FROM input_rows
        {% if by %}
        {% include "join_slices.sql" %}
        {% endif %}
        WHERE is_used
        GROUP BY ALL
    )
    WHERE CASE WHEN NOT is_missing_value(entity) THEN true ELSE error(concat(
        'input: {{ this }}: ', row_count, ' rows have ', label_fault(NULL, entity, {{ entity.text }}),
        '. Fill the gaps, or set missing to ''drop'' to leave such rows out.'
    )) END
),
{% endif %}

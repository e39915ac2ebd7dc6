{# source → exact (the wrapped step's result, for each model), slices, input_rows, units (slice, entity, unit) #}
duckeval_source AS {{ source.storage }} (
    {% if missing == 'drop' and (baseline or entity) %}
    -- A row that lacks the baseline or its entity loses its truth too, so that the step drops it and counts it.
    SELECT * REPLACE (CASE WHEN NOT (
        is_missing_value(src.{{ score or predicted }}) OR is_missing_value(src.{{ baseline or actual }})
        {% if entity %}
        OR is_missing_value(src.{{ entity }})
        {% endif %}
        {% if not step.tally == 'label' %}
        OR is_missing_number(src.{{ score or predicted }}){% if baseline %} OR is_missing_number(src.{{ baseline }}){% endif +%}
        {% endif %}
    ) THEN src.{{ actual }} END AS {{ actual }})
    {% endif %}
    FROM {{ source }} AS src
),

exact AS MATERIALIZED (
    SELECT *, false AS duckeval_baseline FROM (
{{ wrapped('duckeval_source', by, actual=actual, score=score, predicted=predicted, threshold=threshold, weight=weight, missing=missing) }}
    )
    {% if baseline %}
    UNION ALL
    SELECT *, true FROM (
{{ wrapped('duckeval_source', by, actual=actual, score=score and baseline, predicted=predicted and baseline, threshold=threshold, weight=weight, missing=missing) }}
    )
    {% endif %}
),

numbered AS MATERIALIZED (
    SELECT
        {% include "slice_number.sql" %}
        *
    FROM (
        SELECT
            {{ by | each('src.{name} AS by_{i},') }}
            src."rows" AS row_count, src.n, src.dropped, duckeval_baseline AS is_baseline,
            [UNPACK(alias(COLUMNS(* EXCLUDE ({{ by | each('{name}, ', '') }}"rows", n, dropped, duckeval_baseline))))] AS metrics,
            [UNPACK(COLUMNS(* EXCLUDE ({{ by | each('{name}, ', '') }}"rows", n, dropped, duckeval_baseline))::DOUBLE)] AS figures
        FROM exact AS src
    )
),

slices AS MATERIALIZED (SELECT * EXCLUDE (metrics, figures) FROM numbered WHERE NOT is_baseline),

-- The step has guarded these rows.
input_rows AS NOT MATERIALIZED (
    SELECT
        *,
        weight > 0 AND NOT isnan(weight)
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
            src.{{ entity }} AS entity,
            {% endif %}
            src.{{ actual }} AS actual,
            src.{{ score or predicted }} AS guess,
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

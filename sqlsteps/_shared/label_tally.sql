{# source → slices, cells (slice, actual, predicted, n), trained (class, place), guard (unknown_class, booleans) #}
input_rows AS (
    SELECT
        {{ by | each('src.{name} AS by_{i},') }}
        src.{{ actual }} AS raw_actual,
        src.{{ predicted }} AS raw_predicted,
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
            cased_label(label_key(raw_actual), {{ label_case }}) AS actual,
            {% if missing == 'unknown' %}
            coalesce(cased_label(label_key(raw_predicted), {{ label_case }}), unknown_class) AS predicted
            {% else %}
            cased_label(label_key(raw_predicted), {{ label_case }}) AS predicted
            {% endif %}
        FROM tally
    )
),

{% if classes %}
trained AS MATERIALIZED (
    SELECT cased_label(label_key(class), {{ label_case }}) AS class, min(place) AS place
    FROM unnest({{ classes }}) WITH ORDINALITY AS named(class, place)
    GROUP BY ALL
),

{% endif %}
{% include "label_guard.sql" %}

checked AS MATERIALIZED (
    SELECT
        {% include "slice_number.sql" %}
        labelled.*
    FROM guard
    LEFT JOIN labelled ON true
    WHERE passed
),

slices AS MATERIALIZED (
    SELECT
        {% include "slice_totals.sql" %}
        sum(if(fault IS NULL AND actual = predicted, weight, 0)) AS correct
    FROM checked
    GROUP BY slice
),

cells AS MATERIALIZED (
    SELECT slice, actual, predicted, unknown_class, weight AS n FROM checked WHERE fault IS NULL
),

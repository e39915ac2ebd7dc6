{# source → slices, cells (slice, actual, predicted, n), trained (class, place), guard (unknown_class, booleans) #}
{% include "label_pairs.sql" %}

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
        {% if ignore %}
        {% set left_out = "actual = unknown_class" %}
        {% include "kept_totals.sql" %}
        {% else %}
        {% include "slice_totals.sql" %}
        {% endif %}
        sum(if(fault IS NULL AND actual = predicted{% if ignore %} AND actual <> unknown_class{% endif %}, weight, 0)) AS correct
    FROM checked
    GROUP BY slice
),

cells AS MATERIALIZED (
    SELECT slice, actual, predicted, unknown_class, weight AS n FROM checked WHERE fault IS NULL{% if ignore %} AND actual <> unknown_class{% endif +%}
),

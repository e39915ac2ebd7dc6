{# input_rows, slices, units → placed_rows (slice, unit, weight, and the bands), cells (slice, cell, the bands, actual, guess,
   other, weight, squared_weights): rows that are alike, gathered so that a replicate costs one draw a cell. #}
labelled_rows AS NOT MATERIALIZED (
    SELECT
        {% if by %}slices.slice{% else %}1 AS slice{% endif %},
        actual, guess, other, weight,
        {% if entity %}
        unit,
        {% endif %}
        {% if step.tally == 'label' %}
        actual AS label_1, guess AS label_2, other AS label_3
        {% else %}
        {% if score %}
        actual AS label_1,
        TRY_CAST(guess AS DOUBLE) >= narrowed_threshold(coalesce({{ threshold }}, 0.5), typeof(guess) = 'FLOAT') AS label_2,
        TRY_CAST(other AS DOUBLE) >= narrowed_threshold(coalesce({{ threshold }}, 0.5), typeof(other) = 'FLOAT') AS label_3
        {% else %}
        0 AS label_1, 0 AS label_2, 0 AS label_3
        {% endif %}
        {% endif %}
    FROM input_rows
    {% if by %}
    {% include "join_slices.sql" %}
    {% endif %}
    {% if entity %}
    JOIN units ON units.entity = input_rows.entity{% if by %} AND units.slice = slices.slice{% endif +%}
    {% endif %}
    WHERE is_used
),

-- Labels and decisions are kept exactly: rows that differ in them never share a cell.
kinds AS MATERIALIZED (
    SELECT *, row_number() OVER (ORDER BY slice ASC, label_1::VARCHAR ASC, label_2::VARCHAR ASC NULLS LAST, label_3::VARCHAR ASC NULLS LAST) AS kind
    FROM (SELECT slice, label_1, label_2, label_3, count(*) AS total FROM labelled_rows GROUP BY ALL)
),

kinded_rows AS NOT MATERIALIZED (
    SELECT labelled_rows.* EXCLUDE (label_1, label_2, label_3), kind
    FROM labelled_rows
    JOIN {{ hashed('kinds') }} AS kinds
        ON kinds.slice = labelled_rows.slice AND kinds.label_1 = labelled_rows.label_1
        AND kinds.label_2 IS NOT DISTINCT FROM labelled_rows.label_2 AND kinds.label_3 IS NOT DISTINCT FROM labelled_rows.label_3
),

{% if step.tally == 'label' %}
placed_rows AS NOT MATERIALIZED (SELECT *, kind AS stratum, 0 AS second_band, 0 AS third_band, 0 AS lot FROM kinded_rows),
{% else %}
{% include "bootstrap_bands.sql" %}
{% endif %}

-- One of its own rows, drawn by lot in proportion to its weight, stands for a cell. A mean would lose the cell's spread.
cells AS MATERIALIZED (
    SELECT *, row_number() OVER (PARTITION BY slice ORDER BY stratum ASC, second_band ASC, third_band ASC) AS cell
    FROM (
        SELECT
            slice, stratum, second_band, third_band,
            unnest(arg_min({actual: actual, guess: guess, other: other}, -ln((lot + 0.5e0) / 2147483647) / weight)),
            sum(weight) AS weight, sum(weight * weight) AS squared_weights
        FROM placed_rows
        GROUP BY slice, stratum, second_band, third_band
    )
),

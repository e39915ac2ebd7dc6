{# input_rows, slices → atoms, placed_atoms, cells (slice, cell, actual, guess, other, weight, squared_weights): rows that
   are alike, gathered so that a replicate costs a draw a cell. #}
atoms AS MATERIALIZED (
    SELECT
        {% if by %}slices.slice{% else %}1 AS slice{% endif %},
        actual, guess, other,
        {% if entity %}
        unit,
        {% endif %}
        sum(weight) AS weight, sum(weight * weight) AS squared_weights
    FROM input_rows
    {% if by %}
    {% include "join_slices.sql" %}
    {% endif %}
    {% if entity %}
    JOIN units ON units.entity = input_rows.entity{% if by %} AND units.slice = slices.slice{% endif +%}
    {% endif %}
    WHERE is_used
    GROUP BY ALL
),

{% if step.tally == 'label' %}
-- Labels are gathered exactly.
placed_atoms AS (
    SELECT *, actual AS label, guess AS flagged, other AS other_flagged, 0 AS first_band, 0 AS second_band, 0 AS third_band, 0 AS lot
    FROM atoms
),
{% else %}
-- Beyond its budget of cells, a slice's numbers are banded by rank, each within the bands of the one before.
densities AS (
    SELECT
        slice,
        least(greatest(20000 / count(*) OVER (), 300), 2000) AS budget,
        CASE WHEN count(*) <= budget THEN 1e9
        {% if score and not baseline %}
            ELSE budget / 64
        {% else %}
            ELSE {% if baseline and not score %}cbrt(budget) / 12{% else %}sqrt(budget) / {% if score %}16{% else %}12{% endif %}{% endif +%}
        {% endif %}
        END AS density
    FROM atoms
    GROUP BY slice
),

band_0 AS (
    SELECT
        *,
        {% if score %}
        TRY_CAST(guess AS DOUBLE) AS number_1, TRY_CAST(other AS DOUBLE) AS number_2,
        number_1 >= narrowed_threshold(coalesce({{ threshold }}, 0.5), typeof(guess) = 'FLOAT') AS flagged,
        number_2 >= narrowed_threshold(coalesce({{ threshold }}, 0.5), typeof(other) = 'FLOAT') AS other_flagged,
        actual AS label,
        {% else %}
        TRY_CAST(actual AS DOUBLE) AS number_2, TRY_CAST(other AS DOUBLE) AS number_3,
        signed_error(number_2, TRY_CAST(guess AS DOUBLE)) AS number_1,
        false AS flagged, false AS other_flagged, 0 AS label,
        {% endif %}
        0 AS first_band, 0 AS second_band, 0 AS third_band, 0 AS mixed_ranks
    FROM atoms
    JOIN (SELECT unnest(list(densities), max_depth := 2) FROM densities) USING (slice)
),

{% set depth = 1 %}
{% set before = "band_0" %}
{% set band = "first_band" %}
{% include "bootstrap_band.sql" %}

{% if baseline or not score %}
{% set depth = 2 %}
{% set before = "band_1" %}
{% set band = "second_band" %}
{% include "bootstrap_band.sql" %}

{% endif %}
{% if baseline and not score %}
{% set depth = 3 %}
{% set before = "band_2" %}
{% set band = "third_band" %}
{% include "bootstrap_band.sql" %}

{% endif %}
-- One of its own rows, drawn by lot in proportion to its weight, stands for a cell. A mean would lose the cell's spread.
placed_atoms AS {% if entity %}MATERIALIZED {% endif %}(
    SELECT *, -ln((mixed_ranks + 0.5) / 2147483647) / weight AS lot
    FROM {% if baseline and not score %}band_3{% else %}{% if baseline or not score %}band_2{% else %}band_1{% endif %}{% endif +%}
),
{% endif %}

cells AS MATERIALIZED (
    SELECT
        *,
        row_number() OVER (
            PARTITION BY slice
            ORDER BY label::VARCHAR ASC, flagged::VARCHAR ASC NULLS LAST, other_flagged::VARCHAR ASC NULLS LAST, first_band ASC, second_band ASC, third_band ASC
        ) AS cell
    FROM (
        SELECT
            slice, label, flagged, other_flagged, first_band, second_band, third_band,
            unnest(arg_min({actual: actual, guess: guess, other: other}, lot)),
            sum(weight) AS weight, sum(squared_weights) AS squared_weights
        FROM placed_atoms
        GROUP BY slice, label, flagged, other_flagged, first_band, second_band, third_band
    )
),

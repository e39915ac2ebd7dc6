{# units (slice, unit, weight, …) → drawn_units (the same, with replicate and drawn, its weight in that replicate).
   Replicate 0 is the units as they are. Only bootstrap asks for more. A unit's draws depend on its name, so they pair. #}
drawn_units AS NOT MATERIALIZED (
    {% if replicates %}
    SELECT * EXCLUDE (unit_key, replicate_key, probabilities), weight * if(replicate = 0, 1, poisson_draw(1, probabilities, uniform_draw(unit_key, replicate_key))) AS drawn
    FROM (SELECT *, draw_key(concat({{ seed }}, ' unit ', unit)) AS unit_key FROM units), (
        SELECT replicate, draw_key(concat({{ seed }}, ' replicate ', replicate)) AS replicate_key, poisson_table(1) AS probabilities
        FROM generate_series(0, {{ replicates }}) AS t(replicate)
        WHERE (
            SELECT CASE WHEN count(*) * {{ replicates }} <= 200_000_000 THEN true ELSE error(concat(
                'input: bootstrap: ', count(*), ' queries or images in {{ replicates }} replicates are over the limit of 200 million. Use fewer replicates.'
            )) END
            FROM units
        )
    )
    {% else %}
    SELECT *, 0 AS replicate, weight AS drawn FROM units
    {% endif %}
),

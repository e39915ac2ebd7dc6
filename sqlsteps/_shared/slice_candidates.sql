{# coded, singles, conditions → candidates (slice, condition, other_condition, family, sums): each condition, and each
   pair of them on two columns. Those of one family are overlapping ranges. #}
pairs AS (
    SELECT
        slice, one.place, other.place AS other_place, codes[one.place] AS code, codes[other.place] AS other_code,
        {% include "loss_sums.sql" %}
    FROM (SELECT *, [{{ columns | each('code_{i}', ', ') }}] AS codes FROM coded),
        (SELECT DISTINCT place FROM conditions) AS one, (SELECT DISTINCT place FROM conditions) AS other
    WHERE one.place < other.place
    GROUP BY ALL
),

candidates AS MATERIALIZED (
    SELECT slice, condition, other_condition, family, struct_pack(w, w_loss, v, v_loss, v_square) AS sums
    FROM (
        SELECT
            slice, condition, NULL AS other_condition, concat(place, family) AS family,
            {% include "loss_sums.sql" %}
        FROM singles
        JOIN conditions USING (slice, place, code)
        GROUP BY ALL
        UNION ALL
        SELECT
            pairs.slice, one.condition, other.condition, concat(one.place, one.family, ' ', other.place, other.family),
            {% include "loss_sums.sql" %}
        FROM pairs
        JOIN conditions AS one USING (slice, place, code)
        JOIN conditions AS other ON other.slice = pairs.slice AND other.place = other_place AND other.code = other_code
        WHERE one.is_coarse AND other.is_coarse
        GROUP BY ALL
    )
),

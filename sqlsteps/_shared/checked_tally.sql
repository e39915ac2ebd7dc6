{# tally, guard (passed) → checked: the tally with its slices numbered. The join makes the guard fire on an empty one too. #}
checked AS MATERIALIZED (
    SELECT
        {% include "slice_number.sql" %}
        tally.*
    FROM guard
    LEFT JOIN tally ON true
    WHERE passed
),

{# tally (by_1…, fault, row_count, weight, …) → checked (the same, with slice), slices #}
guard AS (
    SELECT CASE
        {% include "row_guard.sql" %}
        ELSE true
    END AS passed
    FROM (
        SELECT
            {% include "fault_totals.sql" %}
        FROM tally
    )
),

{% include "checked_tally.sql" %}

slices AS MATERIALIZED (
    SELECT
        {% include "slice_totals.sql" %}
    FROM checked
    GROUP BY slice
),

{# input_rows, checked, slices → unlabelled_rows (slice, score, weight) #}
-- A row that is dropped only for want of a label is flagged, and reviewed, like any other.
unlabelled_rows AS MATERIALIZED (
    SELECT
        {% if by %}slices.slice{% else %}1 AS slice{% endif %},
        {% include "other_columns.sql" %}
        score, weight
    FROM input_rows
    {% if by %}
    {% include "join_slices.sql" %}
    {% endif %}
    WHERE fault IS NULL AND (label IN (SELECT label FROM checked WHERE class IS NOT NULL)) IS NOT TRUE
),

{# labelled (by_1…, predicted: the cluster, fault, row_count, weight, …) → checked (the same, with slice and is_noise), slices #}
guard AS (
    SELECT CASE
        {% include "row_guard.sql" %}
        {% include "case_guard.sql" %}
        WHEN fraction IS NOT NULL THEN error(concat(
            'input: {{ this }}: column ', {{ cluster.text }}, ' holds fractions such as ', fraction, ', which name no cluster. Is it a score or a distance?'
        ))
        {% if noise == 'error' %}
        WHEN noise_rows > 0 THEN error(concat(
            'input: {{ this }}: ', noise_rows, ' rows of column ', {{ cluster.text }}, ' are in cluster -1, which usually marks noise. ',
            'Set noise to ''drop'' to leave them out and count them, or to ''cluster'' to score them as one more cluster.'
        ))
        {% endif %}
        ELSE true
    END AS passed
    FROM (
        SELECT
            list_sort(list_distinct(list(predicted)), 'ASC') AS clusters,
            {% if actual %}
            list_sort(list_distinct(list(actual)), 'ASC') AS truths,
            if(list_unique(list(lower(actual))) < len(truths), truths, clusters) AS labels,
            {% else %}
            clusters AS labels,
            {% endif %}
            min(predicted) FILTER (regexp_matches(predicted, '^-?(0\.\d+|\d+\.\d{4,})$')) AS fraction,
            sum(row_count) FILTER (predicted = '-1' AND fault IS NULL) AS noise_rows,
            {% include "fault_totals.sql" %}
        FROM labelled
    )
),

checked AS MATERIALIZED (
    SELECT
        {% include "slice_number.sql" %}
        labelled.*, predicted = '-1' AND {{ noise }} = 'drop' AS is_noise
    FROM guard
    LEFT JOIN labelled ON true
    WHERE passed
),

slices AS MATERIALIZED (
    SELECT
        {% set left_out = "is_noise" %}
        {% include "kept_totals.sql" %}
    FROM checked
    GROUP BY slice
),

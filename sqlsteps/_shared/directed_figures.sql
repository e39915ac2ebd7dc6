{# source → figures, directed (the values among them, with `better` where it is known, and `is_count`) #}
duckeval_source AS MATERIALIZED (FROM {{ source }}),

figures AS MATERIALIZED (
    {% set rows = "duckeval_source" %}
    {% include "result_figures.sql" %}
),

-- The result of custom_metric states its own direction.
directed AS MATERIALIZED (
    SELECT
        figures.*,
        CASE WHEN metric NOT IN ('rows', 'n', 'dropped') THEN coalesce(own_direction, known.better) END AS better,
        own_direction IS NULL AND known.is_count IS TRUE AS is_count
    FROM figures
    LEFT JOIN {{ metric_catalog }} AS known USING (metric)
    WHERE part = 'value'
),

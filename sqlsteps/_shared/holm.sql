{# tests (metric, p_value, …) → result: the same, with Holm's p_adjusted over the slices of each metric. #}
result AS MATERIALIZED (
    SELECT *, CASE WHEN p_value IS NOT NULL THEN least(max(scaled_p) OVER (PARTITION BY metric ORDER BY p_value ASC NULLS LAST), 1) END AS p_adjusted
    FROM (
        SELECT
            *,
            p_value * (count(p_value) OVER (PARTITION BY metric) + 1 - rank() OVER (PARTITION BY metric ORDER BY p_value ASC NULLS LAST)) AS scaled_p
        FROM tests
    )
),

{# The body of a CTE: error_rows → (slice, quantiles), those of the expression `number` at `shares`. #}
{% if weight %}
-- As if each row were repeated by its weight. Weights below 1 are no counts, so the smallest stands for one row.
SELECT slice, list(low + (place - floor(place)) * (high - low) ORDER BY share ASC) AS quantiles
FROM (
    SELECT
        slice, share, share * (total - 1) AS place,
        min(number) FILTER (reached > floor(share * (total - 1)) + 1e-9) AS low,
        coalesce(min(number) FILTER (reached > floor(share * (total - 1)) + 1 + 1e-9), max(number)) AS high
    FROM (
        SELECT
            slice, {{ number }} AS number,
            least(min(weight) OVER (PARTITION BY slice), 1) AS unit,
            sum(weight) OVER (PARTITION BY slice ORDER BY number ASC) / unit AS reached,
            sum(weight) OVER (PARTITION BY slice) / unit AS total
        FROM error_rows
    ), unnest({{ shares }}::DOUBLE[]) AS t(share)
    GROUP BY slice, share, total
)
GROUP BY slice
{% else %}
SELECT slice, quantile_cont({{ number }}, {{ shares }}) AS quantiles FROM error_rows GROUP BY slice
{% endif %}

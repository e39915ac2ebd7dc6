{# The body of a CTE: error_rows → (slice, quantiles), those of the expression `number` at `shares`. #}
SELECT slice, list(low + (place - floor(place)) * (high - low) ORDER BY share ASC) AS quantiles
FROM (
    {% if weight %}
    -- As if each row were repeated by its weight. Weights below 1 are no counts, so the smallest stands for one row.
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
    {% else %}
    -- A sort can spill to disk, where quantile_cont holds every row in memory.
    SELECT slice, share, place, min(number) AS low, max(number) AS high
    FROM (SELECT slice, {{ number }} AS number, row_number() OVER ({% if by %}PARTITION BY slice {% endif %}ORDER BY number ASC) - 1 AS below FROM error_rows)
    JOIN (
        SELECT slice, share, share * (n - 1) AS place, unnest([floor(place), ceil(place)])::BIGINT AS below FROM slices, unnest({{ shares }}::DOUBLE[]) AS t(share)
    ) USING (slice, below)
    GROUP BY slice, share, place
    {% endif %}
)
GROUP BY slice

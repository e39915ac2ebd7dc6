{# points (cluster, numbers, weight) → centroids (cluster, size, centre) #}
-- Rounding must not move a centre off points that are all the same.
centroids AS MATERIALIZED (
    SELECT cluster, any_value(size) AS size, list(middle ORDER BY axis ASC) AS centre
    FROM (
        SELECT cluster, axis, sum(weight) AS size, least(greatest(sum(weight * number) / size, min(number)), max(number)) AS middle
        FROM (SELECT cluster, weight, unnest(numbers) AS number, generate_subscripts(numbers, 1) AS axis FROM points)
        GROUP BY cluster, axis
    )
    GROUP BY cluster
),

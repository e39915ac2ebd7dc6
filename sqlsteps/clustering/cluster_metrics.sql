/*
summary = "How tight and how far apart the clusters are, with no truth to go by."
row = "a slice"
convention = """
Distances are Euclidean, on the features as they are given. To choose k, stack the runs and slice by it. Davies-Bouldin
is NULL if two centres coincide, and Calinski-Harabasz if every point lies on its centre, where scikit-learn gives a
number. More than 10,000 clusters a slice are refused."""
takes = ["source", "cluster", "features", "noise", "weight", "by", "missing", "label_case"]

[arguments]
features = { like = "coordinates" }

[columns]
clusters = { meaning = "How many clusters there are." }
inertia = { meaning = "The sum of squared distances from each point to its cluster's centre.", range = [0, inf], better = "lower" }
mean_centroid_distance = { meaning = "The mean of those distances.", range = [0, inf], better = "lower" }
explained_variance = { meaning = "The share of the points' variance that lies between the clusters.", range = [0, 1], better = "higher", undefined = "all points are the same" }
davies_bouldin = { meaning = "The mean of each cluster's overlap with the one most like it.", range = [0, inf], better = "lower", undefined = "there is one cluster, or two have the same centre" }
calinski_harabasz = { meaning = "The variance between clusters over that within them.", range = [0, inf], better = "higher", undefined = "there is one cluster, or every point lies on its centre" }
size_gini = { meaning = "The Gini coefficient of the clusters' sizes: 0 if they are equal.", range = [0, 1] }
size_sum_of_squares = { meaning = "The sum of each cluster's squared share of the rows.", range = [0, 1] }
noise = { meaning = "Rows left out as noise.", count = true }
*/
WITH
{% include "cluster_rows.sql" %}

points AS NOT MATERIALIZED (FROM cluster_rows),

{% include "centroids.sql" %}

centres AS MATERIALIZED (
    SELECT slice, cluster, size, centre, middle
    FROM centroids
    JOIN (SELECT DISTINCT slice, cluster FROM named_clusters) USING (cluster)
    JOIN (
        SELECT slice, list(middle ORDER BY axis ASC) AS middle
        FROM (
            SELECT slice, axis, least(greatest(weighted_mean(number, size), min(number)), max(number)) AS middle
            FROM (SELECT cluster, size, unnest(centre) AS number, generate_subscripts(centre, 1) AS axis FROM centroids)
            JOIN (SELECT DISTINCT slice, cluster FROM named_clusters) USING (cluster)
            GROUP BY slice, axis
        )
        GROUP BY slice
    ) USING (slice)
    QUALIFY CASE WHEN count(*) OVER (PARTITION BY slice) <= 10000 THEN true ELSE error(concat(
        'input: cluster_metrics: column ', {{ cluster.text }}, ' holds over 10,000 clusters, which is the limit. Are they ids?'
    )) END
),

spreads AS MATERIALIZED (
    SELECT slice, cluster, size, centre, middle, spread, squares, total_squares, copies
    FROM centres
    JOIN (
        SELECT
            cluster, weighted_mean(distance, weight) AS spread, sum(weight * distance * distance) AS squares,
            sum(weight * from_middle * from_middle) AS total_squares, sum(greatest(weight, 1)) AS copies
        FROM (
            SELECT cluster, weight, list_distance(numbers, centre) AS distance, list_distance(numbers, middle) AS from_middle
            FROM points
            JOIN {{ hashed('centres') }} USING (cluster)
        )
        GROUP BY cluster
    ) USING (cluster)
),

neighbours AS (
    SELECT
        one.cluster,
        max((one.spread + other.spread) / list_distance(one.centre, other.centre)) AS overlap,
        sum(abs(one.size - other.size)) AS size_gaps
    FROM spreads AS one
    JOIN spreads AS other ON one.slice = other.slice AND one.cluster <> other.cluster
    GROUP BY one.cluster
),

result AS MATERIALIZED (
    SELECT
        slice,
        any_value(left_out) AS noise,
        count(cluster) AS clusters,
        sum(size) AS total,
        sum(squares) AS inertia,
        sum(size * pow(list_distance(centre, middle), 2)) AS between_squares,
        sum(total_squares) AS all_squares,
        max(rounding_at(centre)) AS rounding,
        weighted_mean(spread, size) AS mean_centroid_distance,
        safe_ratio(between_squares, between_squares + inertia) AS explained_variance,
        if_finite(avg(overlap)) AS davies_bouldin,
        variance_ratio(between_squares, inertia, sum(copies), clusters) AS calinski_harabasz,
        coalesce(sum(size_gaps), 0) / (2 * clusters * total) AS size_gini,
        sum(size * size) / (total * total) AS size_sum_of_squares
    FROM slices
    LEFT JOIN spreads USING (slice)
    LEFT JOIN neighbours USING (cluster)
    GROUP BY slice
),

-- The squares within and between the clusters add up to those about the middle, if the centres are the true means.
verdict AS (
    SELECT CASE
        WHEN coalesce(bool_and((
            nearly_equal(total, n, n) AND abs(inertia + between_squares - all_squares) <= 1e-8 * all_squares + rounding * sqrt(n * all_squares)
            AND pow(mean_centroid_distance, 2) * n <= inertia * (1 + 1e-8)
        ) IS TRUE), true) THEN 'as expected'
        ELSE error('verdict: cluster_metrics: the squares within and between the clusters do not add up to those of the rows read')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    WHERE row_count > 0
)

{% include "output.sql" %}

/*
[example]
working = """
The centres are 1 and 12, and the points lie 1, 1, 2 and 2 from them. Both centres are 5.5 from the middle, so the
squares between clusters are 4 × 30.25, on one degree of freedom, against 10 on two."""
rows = "(VALUES (1, 0), (1, 2), (2, 10), (2, 14)) AS t(cluster, x)"
arguments = { cluster = "cluster", features = ["x"] }
expect = { inertia = "[10]", mean_centroid_distance = "[1.5]", davies_bouldin = "[3 / 11]", calinski_harabasz = "[121 / 5]", size_sum_of_squares = "[1 / 2]" }
*/

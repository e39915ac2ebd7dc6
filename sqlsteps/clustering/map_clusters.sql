/*
summary = "The true class that each cluster stands for, so that clusters can be scored as predictions."
row = "a cluster"
tally = "label"
convention = """
`optimal` is the one-to-one mapping that gets the most rows right; a cluster left over has a NULL label. `majority` gives
each cluster its commonest class, and so flatters many small clusters. Among equally good mappings, the order of the
names decides. The mapping is fitted to these very rows. Clusters times classes are limited to 4 million."""
takes = ["source", "actual", "cluster", "method", "noise", "weight", "by", "missing", "label_case"]
picture = { kind = "bars", metrics = ["precision", "recall"] }

[arguments]
method = { kind = "choice", choices = ["optimal", "majority"], default = "optimal", help = "One class to one cluster, or each cluster's commonest class." }

[exempt]
renamed_labels = "The order of the names decides among equally good mappings."

[columns]
cluster = { meaning = "The cluster.", key = true }
label = { meaning = "The class that it stands for." }
n = { meaning = "Rows in the cluster.", count = true }
matched = { meaning = "Those of them that are of that class.", count = true, better = "higher" }
precision = { meaning = "Their share of the cluster.", range = [0, 1], better = "higher" }
recall = { meaning = "Their share of the class.", range = [0, 1], better = "higher", undefined = "the cluster is left over" }
noise = { meaning = "Rows of the slice that were left out as noise.", count = true }
*/
WITH
{% include "cluster_cells.sql" %}

{% if method == 'optimal' %}
{% include "best_assignment.sql" %}
{% else %}
assigned AS (
    SELECT slice, cluster, actual FROM cells QUALIFY row_number() OVER (PARTITION BY slice, cluster ORDER BY n DESC, actual ASC) = 1
),

bounds AS (SELECT slice, sum(most) AS bound FROM (SELECT slice, max(n) AS most FROM cells GROUP BY slice, cluster) GROUP BY slice),
{% endif %}

result AS MATERIALIZED (
    SELECT
        slice, cluster, label_name(actual, is_boolean) AS label, size AS n, coalesce(cells.n, 0) AS matched, left_out AS noise,
        matched / size AS "precision",
        matched / support AS recall
    FROM (SELECT slice, left_out FROM slices)
    LEFT JOIN (SELECT slice, cluster, sum(n) AS size FROM cells GROUP BY ALL) USING (slice)
    LEFT JOIN assigned USING (slice, cluster)
    LEFT JOIN cells USING (slice, cluster, actual)
    LEFT JOIN (SELECT slice, actual, sum(n) AS support FROM cells GROUP BY ALL) USING (slice, actual)
),

verdict AS (
    SELECT CASE
        WHEN coalesce(bool_and((
            nearly_equal(total, n, n) AND nearly_equal(all_matched, bound, n) AND ({{ method }} = 'majority' OR are_distinct)
        ) IS TRUE), true) THEN 'as expected'
        ELSE error('verdict: map_clusters: the clusters do not hold the rows read, or the mapping is not shown to be the best')
    END AS verdict
    FROM slices
    LEFT JOIN bounds USING (slice)
    LEFT JOIN (
        SELECT slice, sum(n) AS total, sum(matched) AS all_matched, count(label) = count(DISTINCT label) AS are_distinct FROM result GROUP BY slice
    ) USING (slice)
    WHERE row_count > 0
)

{% set order = ", TRY_CAST(result.cluster AS DOUBLE) ASC NULLS LAST, result.cluster ASC" %}
{% include "output.sql" %}

/*
[example]
working = "Giving cluster 1 its commonest class, a, would get 3 rows right and leave none for cluster 2. The other way gets 2 + 2."
rows = "(VALUES ('a', 1, 3), ('b', 1, 2), ('a', 2, 2)) AS t(y, cluster, times)"
arguments = { actual = "y", cluster = "cluster", weight = "times" }
expect = { label = "['b', 'a']", matched = "[2, 2]", recall = "[1, 2 / 5]" }
*/

{# source → slices, cells (slice, actual, cluster, n, self_pairs): the table of true classes against clusters. #}
{% set predicted = cluster %}
{% include "label_pairs.sql" %}

{% include "cluster_guard.sql" %}

cells AS MATERIALIZED (
    SELECT slice, actual, predicted AS cluster, sum(weight) AS n, sum(self_pairs) AS self_pairs, bool_or(is_boolean) AS is_boolean
    FROM checked
    WHERE fault IS NULL AND NOT is_noise
    GROUP BY ALL
),

{# source → slices, bins (slice, bin, lower_edge, upper_edge, n, positives, mean_score, observed_rate, …) #}
{% set needs_probabilities = true %}
{% if strategy == 'uniform' %}
{% include "score_rows.sql" %}

tally AS (
    SELECT
        {{ by | each('by_{i},') }}
        label, fault,
        uniform_bin(score, {{ bins }}, is_float) AS bin,
        count(*) AS row_count,
        {% include "bin_sums.sql" %}
    FROM input_rows
    GROUP BY ALL
),

{% include "binary_guards.sql" %}

cells AS (
    SELECT *, (bin - 1)::DOUBLE / {{ bins }} AS lowest, bin::DOUBLE / {{ bins }} AS highest
    FROM checked
    WHERE fault IS NULL
),
{% else %}
{% include "binary_rows.sql" %}

{% include "quantile_bins.sql" %}

cells AS (
    SELECT
        slice, positive, bin,
        min(score) AS lowest,
        max(score) AS highest,
        {% include "bin_sums.sql" %}
    FROM binned_rows
    GROUP BY ALL
),
{% endif %}

bins AS MATERIALIZED (
    SELECT
        slice, bin,
        min(lowest) AS lower_edge,
        max(highest) AS upper_edge,
        sum(weight) AS n,
        sum(if(positive, weight, 0)) AS positives,
        sum(scores) / n AS mean_score,
        positives / n AS observed_rate,
        sum(squared_weights) AS squared_weights,
        sum(if(positive, errors_if_positive, errors_if_negative)) AS squared_errors,
        sum(errors_if_negative) AS squared_scores,
        sum(if(positive, scores, 0)) AS positive_scores
    FROM cells
    GROUP BY slice, bin
),

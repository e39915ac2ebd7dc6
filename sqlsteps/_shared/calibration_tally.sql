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

-- A tie stays whole, in the bin where it starts.
ranked AS (
    SELECT
        *,
        {% if weight %}
        coalesce(sum(weight) OVER (
            {% if by %}PARTITION BY slice {% endif %}ORDER BY score ASC GROUPS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ), 0) AS below
        {% else %}
        rank() OVER ({% if by %}PARTITION BY slice {% endif %}ORDER BY score ASC) - 1 AS below
        {% endif %}
    FROM scored_rows
),

-- Quantiles lie between the first row and the last, as NumPy has it: over n - 1 rows. Weights below 1
-- are no counts, so the smallest stands for one row.
spans AS (
    {% if weight %}
    SELECT slice, sum(weight) - least(1, min(weight)) AS span FROM scored_rows GROUP BY slice
    {% else %}
    SELECT slice, n - 1 AS span FROM slices
    {% endif %}
),

cells AS (
    SELECT
        slice, positive,
        least(greatest(ceil(safe_ratio(below, span) * {{ bins }} - 1e-11), 1), {{ bins }})::INTEGER AS bin,
        min(score) AS lowest,
        max(score) AS highest,
        {% include "bin_sums.sql" %}
    FROM ranked
    JOIN (SELECT unnest(list(spans), max_depth := 2) FROM spans) USING (slice)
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

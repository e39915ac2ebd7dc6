{# input_rows → slices, cuts, counts (slice, threshold, cut, tp, fp, fn, tn, …): a row for each of `thresholds`. #}
cuts AS MATERIALIZED (
    SELECT
        threshold,
        row_number() OVER (ORDER BY threshold ASC) AS place,
        narrowed_threshold(threshold, (SELECT is_float FROM input_rows LIMIT 1)) AS cut
    {% if thresholds %}
    FROM (SELECT DISTINCT unnest({{ thresholds }}) AS threshold)
    {% else %}
    FROM (SELECT unnest(generate_series(0, 100))::DOUBLE / 100 AS threshold)
    {% endif %}
),

{% include "threshold_tally.sql" %}

{% include "binary_guards.sql" %}

-- A row for the scores from each threshold up to the next. Place 0 is for those below all of them.
stretches AS (
    SELECT slice, place, threshold, cut, n, positives_here, negatives_here, lowest, highest
    FROM slices
    CROSS JOIN (FROM cuts UNION ALL SELECT NULL, 0, NULL)
    LEFT JOIN (
        SELECT
            slice, reached AS place, min(lowest) AS lowest, max(highest) AS highest,
            sum(if(positive, weight, 0)) AS positives_here, sum(if(positive, 0, weight)) AS negatives_here
        FROM checked
        WHERE fault IS NULL
        GROUP BY ALL
    ) USING (slice, place)
    WHERE row_count > 0
),

counts AS (
    SELECT
        slice, threshold, cut, n,
        coalesce(sum(positives_here) OVER at_or_above, 0) AS tp,
        coalesce(sum(negatives_here) OVER at_or_above, 0) AS fp,
        coalesce(sum(positives_here) OVER below, 0) AS fn,
        coalesce(sum(negatives_here) OVER below, 0) AS tn,
        min(lowest) OVER at_or_above AS lowest_flagged,
        max(highest) OVER below AS highest_unflagged,
        min(lowest) OVER everything >= 0 AND max(highest) OVER everything <= 1 AS probabilities
    FROM stretches
    WINDOW
        at_or_above AS (PARTITION BY slice ORDER BY place ASC ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING),
        below AS (PARTITION BY slice ORDER BY place ASC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
        everything AS (PARTITION BY slice ORDER BY place ASC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
    QUALIFY place > 0
),

{# scored_rows → curve (slice, threshold, tp, fp, all_positives, all_negatives): the weight at or above
   each distinct score, or at `points` of them, less `reserved_points`. #}
{% include "score_tally.sql" %}

running_sums AS (
    SELECT
        {% if by %}slice{% else %}1 AS slice{% endif %},
        score AS threshold,
        sum(if(signed_weight > 0, signed_weight, 0)) OVER downwards AS tp,
        sum(if(signed_weight < 0, -signed_weight, 0)) OVER downwards AS fp,
        lead(score) OVER downwards AS next_score,
        coalesce(score > next_score, true) AS in_order
    FROM score_tally
    {% include "downwards.sql" %}
    QUALIFY score IS DISTINCT FROM lead(score) OVER downwards
),

every_score AS MATERIALIZED (
    {% if weight and by %}
    -- Partitioned sums are added in a tree, whose rounding could let the curve fall by its last digit.
    SELECT * REPLACE (max(tp) OVER downwards AS tp, max(fp) OVER downwards AS fp)
    FROM running_sums
    WINDOW downwards AS (PARTITION BY slice ORDER BY threshold DESC)
    {% else %}
    FROM running_sums
    {% endif %}
),

curve_ends AS MATERIALIZED (
    SELECT slice, max(tp) AS all_positives, max(fp) AS all_negatives, count(*) AS scores, bool_and(in_order) AS in_order
    FROM every_score
    GROUP BY slice
),

curve AS (
    {% if points %}
    -- The way from (0, 0) to (1, 1) is cut into equal stretches, and the last point of each is kept.
    SELECT slice, min(threshold) AS threshold, max(tp) AS tp, max(fp) AS fp, all_positives, all_negatives
    FROM (
        SELECT
            *,
            {{ points }} - {{ reserved_points }} AS room,
            (coalesce(safe_ratio(tp, all_positives), fp / all_negatives)
                + coalesce(safe_ratio(fp, all_negatives), tp / all_positives)) / 2 AS progress
        FROM every_score
        JOIN curve_ends USING (slice)
    )
    GROUP BY slice, all_positives, all_negatives, if(scores <= room, threshold, greatest(1, ceil(progress * room - 1e-9)))
    {% else %}
    SELECT slice, threshold, tp, fp, all_positives, all_negatives
    FROM every_score
    JOIN curve_ends USING (slice)
    {% endif %}
),

{# scored_rows, methods → isotonic_blocks (slice, lowest_score, highest_score, calibrated, n) #}
{% include "positives_summed.sql" %}

-- The isotonic fit is the slope of the upper hull of the ROC curve, which can bend only where a positive has been passed.
corners AS MATERIALIZED (
    SELECT {% if by %}slice{% else %}1 AS slice{% endif %}, score AS threshold, next_score, fp, tp
    FROM positives_summed
    WHERE (SELECT bool_or(method = 'isotonic') FROM methods)
    {% if not (weight and by) %}
    -- Any stretch that ends at a vertex is steeper than any that starts there, and a few stretches rule out most corners.
    -- This needs sums that never fall, which weights summed in slices may do by their last digit.
    {% include "downwards.sql" %}
    QUALIFY least(
        (tp - lag(tp, 1) OVER downwards) / (fp - lag(fp, 1) OVER downwards + 1e-300),
        (tp - lag(tp, 16) OVER downwards) / (fp - lag(fp, 16) OVER downwards + 1e-300),
        (tp - lag(tp, 256) OVER downwards) / (fp - lag(fp, 256) OVER downwards + 1e-300)
    ) < greatest(
        (lead(tp, 1) OVER downwards - tp) / (lead(fp, 1) OVER downwards - fp + 1e-300),
        (lead(tp, 16) OVER downwards - tp) / (lead(fp, 16) OVER downwards - fp + 1e-300),
        (lead(tp, 256) OVER downwards - tp) / (lead(fp, 256) OVER downwards - fp + 1e-300)
    ) IS NOT TRUE
    {% endif %}
),

curve_ends AS MATERIALIZED (
    SELECT slice, min(threshold) AS threshold, max(fp) AS fp, max(tp) AS tp
    FROM corners
    GROUP BY slice
    HAVING slice IN (SELECT slice FROM methods WHERE method = 'isotonic')
),

-- Each round takes the corner furthest above each chord as a vertex, and drops those below. What is left lies in a quarter
-- of the area at most, so there are few rounds whatever the data.
vertices AS (
    WITH RECURSIVE hull AS (
        SELECT
            slice, corners.threshold, next_score, corners.fp, corners.tp, corners.threshold = curve_ends.threshold AS is_vertex,
            0e0 AS left_fp, 0e0 AS left_tp, curve_ends.fp AS right_fp, curve_ends.tp AS right_tp
        FROM corners
        JOIN curve_ends USING (slice)
        UNION ALL (
            WITH above AS MATERIALIZED (
                SELECT *, (tp - left_tp) * (right_fp - left_fp) - (fp - left_fp) * (right_tp - left_tp) AS height
                FROM hull
                WHERE NOT is_vertex AND height > 1e-14 * right_tp * (right_fp - left_fp) + 1e-14 * right_fp * (right_tp - left_tp)
            )
            SELECT
                slice, threshold, next_score, fp, tp, threshold = apex.threshold,
                if(threshold < apex.threshold, apex.fp, left_fp), if(threshold < apex.threshold, apex.tp, left_tp),
                if(threshold < apex.threshold, right_fp, apex.fp), if(threshold < apex.threshold, right_tp, apex.tp)
            FROM above
            JOIN (
                SELECT slice, left_fp, left_tp, arg_max({threshold: threshold, fp: fp, tp: tp}, height) AS apex FROM above GROUP BY ALL
            ) USING (slice, left_fp, left_tp)
        )
    )
    FROM hull WHERE is_vertex
),

-- Of corners that tie for furthest, one in the middle may have been taken. Its two blocks have one rate, and are joined.
isotonic_blocks AS (
    SELECT slice, min(lowest_score) AS lowest_score, max(highest_score) AS highest_score, sum(hits) / sum(n) AS calibrated, sum(n) AS n
    FROM (
        SELECT
            slice, threshold AS lowest_score,
            coalesce(lag(next_score) OVER downwards, top_score) AS highest_score,
            greatest(tp - lag(tp, 1, 0) OVER downwards, 0) AS hits,
            hits + greatest(fp - lag(fp, 1, 0) OVER downwards, 0) AS n
        FROM vertices
        JOIN methods USING (slice)
        WINDOW downwards AS (PARTITION BY slice ORDER BY threshold DESC)
    )
    WHERE n > 0
    GROUP BY slice, hits / n
),

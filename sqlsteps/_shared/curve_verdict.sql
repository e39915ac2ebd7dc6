{# result (slice, tp, fp, and `height`, its rate of positives) → verdict #}
-- Running sums of positive weights cannot fall, provided that they ran over falling scores.
verdict AS (
    SELECT CASE
        WHEN NOT always_true(in_order) THEN error('verdict: {{ this }}: the scores were not summed in falling order')
        WHEN always_true(
            nearly_equal(last_tp, positives, positives) AND nearly_equal(last_fp, negatives, negatives)
            AND (positives = 0 OR last_height = 1)
            {% if points %}
            AND kept <= {{ points }}
            {% else %}
            AND kept = scores + {{ reserved_points }}
            {% endif %}
        ) THEN 'as expected'
        ELSE error('verdict: {{ this }}: the curve does not take in every score and end at all the rows read')
    END AS verdict
    FROM slices
    LEFT JOIN curve_ends USING (slice)
    LEFT JOIN (
        SELECT slice, count(*) AS kept, max(tp) AS last_tp, max(fp) AS last_fp, max({{ height }}) AS last_height
        FROM result
        GROUP BY slice
    ) USING (slice)
    WHERE row_count > 0
)

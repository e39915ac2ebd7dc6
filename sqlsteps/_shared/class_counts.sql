{# cells → class_counts (slice, class, place, is_trained, support, called, tp, fp, fn, tn, unanswered, …):
   a row for each label in the slice, the unknown one too, and for each trained class. #}
margins AS (
    SELECT
        slice, class,
        sum(support) AS support, sum(called) AS called, sum(tp) AS tp, sum(fp) AS fp, sum(fn) AS fn,
        sum(unanswered) AS unanswered
    FROM (
        SELECT
            slice, actual AS class, n AS support, 0 AS called, if(actual = predicted, n, 0) AS tp, 0 AS fp,
            if(actual = predicted, 0, n) AS fn, if(predicted = unknown_class, n, 0) AS unanswered
        FROM cells
        UNION ALL
        SELECT slice, predicted, 0, n, 0, if(actual = predicted, 0, n), 0, 0 FROM cells
        {% if classes %}
        UNION ALL
        SELECT slice, class, 0, 0, 0, 0, 0, 0 FROM slices, trained WHERE row_count > 0
        {% endif %}
    )
    GROUP BY slice, class
),

class_counts AS (
    SELECT
        margins.*,
        support / sum(support) OVER (PARTITION BY slice) AS actual_share,
        called / sum(called) OVER (PARTITION BY slice) AS predicted_share,
        greatest(sum(support) OVER (PARTITION BY slice) - support - fp, 0) AS tn,
        {% if classes %}
        place, place IS NOT NULL AS is_trained
    FROM margins
    LEFT JOIN trained USING (class)
        {% else %}
        NULL AS place, class IS DISTINCT FROM (SELECT unknown_class FROM guard) AS is_trained
    FROM margins
        {% endif %}
),

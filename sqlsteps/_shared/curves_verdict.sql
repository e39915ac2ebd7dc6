{# result, curves, matches → verdict #}
-- No detection or object is matched twice, the curves hold every object and every hit, and precision is only had where there is recall.
verdict AS (
    SELECT CASE
        WHEN NOT (
            SELECT count(*) = count(DISTINCT detection) AND count(*) FILTER (is_hit) = count(DISTINCT object) FILTER (is_hit)
            FROM matches
            WHERE size_range = 1 AND level = 0
        ) THEN error('verdict: {{ this }}: a detection or an object is matched twice')
        WHEN (SELECT sum(detected) FROM class_totals) <> (SELECT sum(row_count - dropped) FROM images)
            THEN error('verdict: {{ this }}: the classes do not hold the detections read')
        WHEN count(*) = 0 OR always_true(
            coalesce(supports, 0) = objects AND nearly_equal(coalesce(recalled, 0), coalesce(hits, 0), objects) AND are_bounded IS NOT FALSE
            AND nearly_equal(coalesce(map50 * classes_averaged, 0), coalesce(precisions, 0), classes_averaged)
        ) THEN 'as expected'
        ELSE error('verdict: {{ this }}: the curves do not hold the objects read and their matches')
    END AS verdict
    FROM slices
    LEFT JOIN (FROM result WHERE replicate = 0) USING (slice)
    LEFT JOIN (
        SELECT slice, sum(support) AS supports, sum(recall * support) AS recalled, sum(average_precision) AS precisions,
            always_true(average_precision <= recall + 0.01) AS are_bounded
        FROM curves
        WHERE replicate = 0 AND size_range = 1 AND level = 0
        GROUP BY slice
    ) USING (slice)
    LEFT JOIN (
        SELECT slice, count(*) AS hits FROM matches JOIN wanted USING (object, size_range) JOIN slice_classes USING (part, class)
        WHERE size_range = 1 AND level = 0
        GROUP BY slice
    ) USING (slice)
)

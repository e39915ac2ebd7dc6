{# images, categories, objects, detections → slices, slice_classes (slice, part, class), scene_totals (slice, replicate, the counts).
   With category or category_id in `by`, each trained class of a part is a slice. #}
class_totals AS MATERIALIZED (
    SELECT
        part, class, is_trained, coalesce(objects, 0) AS objects, coalesce(detected, 0) AS detected, coalesce(kept, 0) AS kept
    FROM (SELECT part, class, count(*) AS objects FROM wanted WHERE size_range = 1 GROUP BY ALL)
    FULL JOIN (SELECT part, class, count(*) AS detected, count(*) FILTER (is_kept) AS kept FROM detections GROUP BY ALL) USING (part, class)
    {% if classes %}
    FULL JOIN (SELECT DISTINCT part, class FROM images, categories WHERE is_trained) USING (part, class)
    {% endif %}
    JOIN categories USING (class)
),

sliced AS MATERIALIZED (
    SELECT
        {% include "slice_number.sql" %}
        *
    FROM (
        SELECT
            {{ by | each("CASE lower({text}) WHEN 'category_id' THEN key WHEN 'category' THEN name ELSE by_{i} END AS by_{i},") }}
            part, class, is_trained, objects, detected, kept, row_count, dropped
        FROM (SELECT part, {{ by | each('any_value(by_{i}) AS by_{i}, ', '') }}count(*) AS row_count, sum(dropped)::BIGINT AS dropped FROM images GROUP BY part)
        LEFT JOIN class_totals USING (part)
        LEFT JOIN (SELECT class, key, name FROM categories) USING (class)
        WHERE is_trained OR NOT ({{ by | each("lower({text}) IN ('category_id', 'category') OR ", '') }}false)
    )
),

slices AS MATERIALIZED (
    SELECT
        slice,
        {{ by | each('any_value(by_{i}) AS by_{i},') }}
        any_value(part) AS part, any_value(row_count) AS row_count, any_value(row_count) AS n, any_value(dropped) AS dropped
    FROM sliced
    GROUP BY slice
),

slice_classes AS (SELECT slice, part, class FROM sliced WHERE is_trained),

scene_totals AS (
    FROM (
        SELECT
            slice, any_value(part) AS part,
            sum(if(is_trained, objects, 0))::BIGINT AS objects,
            sum(coalesce(detected, 0))::BIGINT AS detections,
            sum(coalesce(detected - kept, 0))::BIGINT AS detections_dropped,
            sum(if(is_trained AND objects > 0, 0, coalesce(kept, 0)))::BIGINT AS detections_unscored
        FROM sliced
        GROUP BY slice
    )
    JOIN (SELECT part, replicate, avg(drawn) AS drawn_share, count(*)::DOUBLE AS units FROM drawn_units GROUP BY ALL) USING (part)
),

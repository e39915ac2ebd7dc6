{# overlaps_enough, objects → settings (size_range, level, bar), wanted (object, size_range, …), matches (size_range, level, detection, object, is_hit).
   A detection that matches a crowd, or an object outside the range of sizes, is neither a hit nor a false alarm. #}
size_ranges AS (SELECT unnest(range(1, {% if every_setting %}5{% else %}2{% endif %}))::INTEGER AS size_range),

levels AS (
    {% if every_setting %}
    SELECT level::INTEGER AS level, if(level = 9, 0.95e0, level * ((0.95e0 - 0.5e0) / 9) + 0.5e0) AS bar FROM range(10) AS t(level)
    {% else %}
    SELECT 0 AS level, 0e0 AS bar
    {% endif %}
),

wanted AS MATERIALIZED (
    SELECT object, image, part, class, size_range
    FROM (SELECT * EXCLUDE (area) FROM objects)
    JOIN object_areas USING (object)
    CROSS JOIN size_ranges
    WHERE NOT is_crowd AND in_size_range(area, size_range)
),

-- In order of score, each detection takes the free object that it overlaps most: a wanted one if it can, and the later of two.
-- Most objects are open only to detections with no other choice. The first of those takes it, whatever else happens.
choices AS MATERIALIZED (
    SELECT *, {before: -score, turn: turn, detection: detection} AS place, object IN (
        SELECT object
        FROM overlaps_enough
        WHERE is_own_class AND detection IN (SELECT detection FROM overlaps_enough WHERE is_own_class GROUP BY detection HAVING count(*) > 1)
    ) AS is_contested
    FROM overlaps_enough
    WHERE is_own_class
),

plain_picks AS (
    SELECT level, detection, object
    FROM (
        SELECT *, max(iou) OVER (PARTITION BY object ORDER BY score DESC, turn ASC, detection ASC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier
        FROM choices
        WHERE NOT is_contested
    ), levels
    WHERE iou >= bar AND (is_crowd OR earlier IS NULL OR earlier < bar)
),

queues AS (
    SELECT size_range, list_sort(list({place: place, wishes: wishes}), 'ASC') AS queue
    FROM (
        SELECT
            size_range, pairs.image, pairs.class, place,
            list_sort(list({is_wanted: wanted.object IS NOT NULL, iou: iou, object: object, is_crowd: is_crowd}), 'DESC') AS wishes
        FROM (FROM choices, size_ranges WHERE is_contested) AS pairs
        LEFT JOIN wanted USING (object, size_range)
        GROUP BY ALL
    )
    GROUP BY size_range, image, class
),

contested_picks AS (
    SELECT
        size_range, level, unnest(list_transform(turns, lambda one: one.detection)) AS detection,
        abs(unnest(greedy_picks(list_transform(turns, lambda one: one.wishes)))) AS object
    FROM (
        SELECT size_range, level, list_filter(list_transform(queue, lambda next: {
            detection: next.place.detection,
            wishes: list_transform(list_filter(next.wishes, lambda one: one.iou >= bar), lambda one: if(one.is_crowd, -one.object, one.object))
        }), lambda one: len(one.wishes) > 0) AS turns
        FROM queues, levels
    )
),

matches AS MATERIALIZED (
    SELECT size_range, level, detection, object, wanted.object IS NOT NULL AS is_hit
    FROM (FROM contested_picks WHERE object IS NOT NULL UNION ALL FROM size_ranges, plain_picks)
    LEFT JOIN wanted USING (object, size_range)
),

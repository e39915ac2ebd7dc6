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
queues AS (
    SELECT size_range, list_sort(list({rank: rank, detection: detection, wishes: wishes}), 'ASC') AS queue
    FROM (
        SELECT
            size_range, pairs.image, pairs.class, rank, detection,
            list_sort(list({is_wanted: wanted.object IS NOT NULL, iou: iou, object: object, is_crowd: is_crowd}), 'DESC') AS wishes
        FROM (FROM overlaps_enough, size_ranges WHERE is_own_class) AS pairs
        LEFT JOIN wanted USING (object, size_range)
        GROUP BY ALL
    )
    GROUP BY size_range, image, class
),

matches AS MATERIALIZED (
    SELECT size_range, level, detection, object, wanted.object IS NOT NULL AS is_hit
    FROM (
        SELECT
            size_range, level,
            unnest(list_transform(queue, lambda turn: turn.detection)) AS detection,
            abs(unnest(greedy_picks(list_transform(queue, lambda turn:
                list_transform(list_filter(turn.wishes, lambda one: one.iou >= bar), lambda one: if(one.is_crowd, -one.object, one.object))
            )))) AS object
        FROM queues, levels
    )
    LEFT JOIN wanted USING (object, size_range)
    WHERE object IS NOT NULL
),

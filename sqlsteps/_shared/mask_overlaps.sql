{# objects, detections → pairs, object_areas, detected_sizes: masks are compared as runs, never pixel by pixel. #}
masks AS MATERIALIZED (
    SELECT
        shape, is_true, image_key, image_height, image_width, coded.size AS size, replace(coded.counts, '\x5C', '\') AS counts,
        CASE WHEN coded.counts IS NULL THEN TRY_CAST(mask AS DOUBLE[][]) END AS polygons
    FROM (
        SELECT *, from_json(mask, '{"size": ["BIGINT"], "counts": "VARCHAR"}') AS coded
        FROM (
            SELECT place AS shape, true AS is_true, image_key, image_height, image_width, mask FROM truth_rows WHERE is_object
            UNION ALL
            SELECT place, false, image_key, image_height, image_width, mask FROM input_rows WHERE fault IS NULL
        )
    )
    WHERE CASE
        WHEN coded.counts IS NOT NULL AND len(coded.size) = 2 THEN true
        WHEN list_bool_and(list_transform(polygons, lambda corners: len(corners) % 2 = 0 AND list_count(corners) = len(corners) AND abs(list_sum(corners)) < 1e12)) THEN true
        ELSE error(concat(
            'input: {{ this }}: a segmentation on image ', image_key, ' is neither polygons nor counts with a size: ', left(mask::VARCHAR, 80)
        ))
    END
),

canvases AS MATERIALIZED (
    SELECT image_key, image, min(size)[1] AS height, min(size)[2] AS width
    FROM (
        SELECT image_key, coalesce(size, CASE WHEN image_height + image_width > 0 THEN [image_height, image_width] END) AS size, true AS has_mask FROM masks
        UNION ALL
        SELECT image_key, [image_height, image_width], false FROM truth_rows WHERE image_height + image_width > 0
    )
    JOIN images USING (image_key)
    GROUP BY image_key, image
    HAVING CASE WHEN min(size) = max(size) THEN true ELSE error(concat('input: {{ this }}: image ', image_key, if(
        min(size) IS NULL, ' has polygons but no size. Give image_height and image_width in the truth.',
        concat(' and its masks have different sizes: ', min(size)::VARCHAR, ' and ', max(size)::VARCHAR, '.')
    ))) END
),

-- Only masks of one cell can meet: those of an image, and as a rule of a class.
cells AS MATERIALIZED (
    SELECT *, row_number() OVER ()::INTEGER AS cell FROM (SELECT DISTINCT image{% if not iou %}, class{% endif %} FROM objects)
),

true_masks AS MATERIALIZED (
    SELECT shape, cell, image_key, height, width, counts, polygons
    FROM masks
    JOIN canvases USING (image_key)
    JOIN (SELECT object AS shape, cell FROM objects JOIN cells USING (image{% if not iou %}, class{% endif %})) USING (shape)
    WHERE is_true
),

detected_masks AS MATERIALIZED (
    SELECT shape, cell, image_key, height, width, counts, polygons
    FROM masks
    JOIN canvases USING (image_key)
    JOIN (
        SELECT detection AS shape, cell
        FROM detections
        LEFT JOIN cells USING (image{% if not iou %}, class{% endif %})
        WHERE is_kept AND (cell IS NOT NULL{% if every_setting %} OR w * h IS NULL{% endif %})
    ) USING (shape)
    WHERE NOT is_true
),

{% set side = "true" %}
{% include "mask_runs.sql" %}

{% set side = "detected" %}
{% include "mask_runs.sql" %}

pairs AS (
    SELECT
        detection, object, detections.image, detections.class, score, turn, detections.class = objects.class AS is_own_class, is_crowd,
        overlap_share(shared, detected_sizes.pixels, true_sizes.pixels, is_crowd) AS iou
    FROM (
        SELECT found.shape AS detection, own.shape AS object, sum(overlap_length(found.top, found.bottom - found.top, own.top, own.bottom - own.top)) AS shared
        FROM detected_runs AS found
        JOIN true_runs AS own USING (cell, strip)
        GROUP BY ALL
    )
    JOIN detections USING (detection)
    JOIN objects USING (object)
    JOIN detected_sizes ON detected_sizes.shape = detection
    JOIN true_sizes ON true_sizes.shape = object
),

object_areas AS (SELECT object, coalesce(area, pixels, 0) AS area FROM objects LEFT JOIN true_sizes ON shape = object),

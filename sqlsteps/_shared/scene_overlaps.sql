{# source, truth → images, categories, objects, detections, object_areas (object, area), and
   overlaps_enough (detection, object, image, class, score, turn, is_own_class, is_crowd, iou). With `iou`, pairs of different classes too. #}
{% include "scene_rows.sql" %}

{% include "scene_classes.sql" %}

{% if geometry == 'mask' %}
{% include "mask_overlaps.sql" %}
{% else %}
pairs AS (
    SELECT
        detection, object, image, found.class, score, turn, found.class = objects.class AS is_own_class, is_crowd,
        overlap_share(
            overlap_length(found.x, found.w, objects.x, objects.w) * overlap_length(found.y, found.h, objects.y, objects.h),
            found.w * found.h, objects.w * objects.h, is_crowd
        ) AS iou
    FROM detections AS found
    JOIN objects USING (image{% if not iou %}, class{% endif %})
    WHERE is_kept AND found.x < objects.x + objects.w AND objects.x < found.x + found.w
),

object_areas AS (SELECT object, CASE WHEN NOT is_relative THEN coalesce(area, w * h) END AS area FROM objects),
{% endif %}

overlaps_enough AS MATERIALIZED (FROM pairs WHERE iou >= least({% if iou %}{{ iou }}{% else %}0.5{% endif %}, 1 - 1e-10)),

/*
summary = "The twelve figures of the COCO summary, for boxes or masks."
row = "a slice"
resamples = "images"
finds_columns = true
convention = """
As detection_metrics, over the overlaps 0.5, 0.55, … 0.95. Small is up to 32² pixels and large from 96². An object's size is
its `area`, if given; a detection's is that of its box, if it has one. A figure with no objects is NULL, where pycocotools
gives -1; so are the sizes for YOLO files, which have no pixels. `mar_100` is at `max_detections`."""
takes = ["source", "truth", "geometry", "classes", "max_detections", "unlisted", "by", "missing", "replicates", "seed"]

[exempt]
row_order = "Tied scores keep the order of their rows, as in pycocotools, unless there is a column id."
slices = "Filtering the detections would leave the truth whole."
names = "Its columns have fixed names."

[arguments]
source = { like = "detections" }
by = { like = "image_by" }
seed = { internal = true }

[columns]
map = { meaning = "Average precision, over classes and the ten overlaps.", range = [0, 1], better = "higher", undefined = "there are no true objects" }
map50 = { meaning = "Average precision at an IoU of 0.5.", range = [0, 1], better = "higher" }
map75 = { meaning = "Average precision at an IoU of 0.75.", range = [0, 1], better = "higher" }
map_small = { meaning = "map for small objects.", range = [0, 1], better = "higher", undefined = "no object is known to be small" }
map_medium = { meaning = "map for medium objects.", range = [0, 1], better = "higher", undefined = "no object is known to be of medium size" }
map_large = { meaning = "map for large objects.", range = [0, 1], better = "higher", undefined = "no object is known to be large" }
mar_1 = { meaning = "Recall over classes and overlaps, with one detection a class and image.", range = [0, 1], better = "higher" }
mar_10 = { meaning = "The same with ten.", range = [0, 1], better = "higher" }
mar_100 = { meaning = "The same with max_detections.", range = [0, 1], better = "higher" }
mar_small = { meaning = "mar_100 for small objects.", range = [0, 1], better = "higher" }
mar_medium = { meaning = "mar_100 for medium objects.", range = [0, 1], better = "higher" }
mar_large = { meaning = "mar_100 for large objects.", range = [0, 1], better = "higher" }
like = "scene"
*/
{% set every_setting = true %}
WITH
{% include "scene_overlaps.sql" %}

{% include "scene_matches.sql" %}

{% include "average_precisions.sql" %}

result AS MATERIALIZED (
    SELECT * REPLACE (coalesce(classes_averaged, 0) AS classes_averaged)
    FROM scene_totals
    LEFT JOIN (
        SELECT
            slice, replicate,
            count(*) FILTER (size_range = 1 AND level = 0) AS classes_averaged,
            avg(average_precision) FILTER (size_range = 1) AS "map",
            avg(average_precision) FILTER (size_range = 1 AND level = 0) AS map50,
            avg(average_precision) FILTER (size_range = 1 AND level = 5) AS map75,
            avg(average_precision) FILTER (size_range = 2) AS map_small,
            avg(average_precision) FILTER (size_range = 3) AS map_medium,
            avg(average_precision) FILTER (size_range = 4) AS map_large,
            avg(recall_1) FILTER (size_range = 1) AS mar_1,
            avg(recall_10) FILTER (size_range = 1) AS mar_10,
            avg(recall) FILTER (size_range = 1) AS mar_100,
            avg(recall) FILTER (size_range = 2) AS mar_small,
            avg(recall) FILTER (size_range = 3) AS mar_medium,
            avg(recall) FILTER (size_range = 4) AS mar_large
        FROM curves
        GROUP BY ALL
    ) USING (slice, replicate)
),

{% include "curves_verdict.sql" %}

{% include "output.sql" %}

/*
[example]
working = "The detection covers 72% of a small object and nothing else, so it is a hit at the five overlaps up to 0.7."
rows = "(VALUES (1, 'cat', 0, 0, 9, 8, .9)) AS t(image_id, category_id, x, y, w, h, score)"
tables = { labelled = "(VALUES (1, 'cat', 0, 0, 10, 10)) AS t(image_id, category_id, x, y, w, h)" }
arguments = { truth = "labelled" }
expect = { map50 = "[1]", map75 = "[0]", map_large = "[NULL]", mar_small = "[1 / 2]", map = "[1 / 2]" }
*/

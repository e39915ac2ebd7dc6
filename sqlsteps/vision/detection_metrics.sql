/*
summary = "How well detections find the true objects: mean average precision at an overlap of one half."
row = "a slice"
resamples = "images"
finds_columns = true
convention = """
Matching, crowds and the 101 levels of recall follow pycocotools, and tied scores go by image, then by `id` or the order
of the rows. Unlike there, an object with id 0 can be matched, and any `max_detections` works. The mean is over the classes
that have objects; put `category` in `by` for each on its own. `rows` and `n` count images."""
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
map50 = { meaning = "Average precision at an IoU of 0.5; over several classes, its mean.", range = [0, 1], better = "higher", undefined = "there are no true objects" }
recall50 = { meaning = "The mean over classes of the share of objects found, at any score.", range = [0, 1], better = "higher" }
like = "scene"
*/
WITH
{% include "scene_overlaps.sql" %}

{% include "scene_matches.sql" %}

{% include "average_precisions.sql" %}

result AS MATERIALIZED (
    SELECT * REPLACE (coalesce(classes_averaged, 0) AS classes_averaged)
    FROM scene_totals
    LEFT JOIN (
        SELECT slice, replicate, count(*) AS classes_averaged, avg(average_precision) AS map50, avg(recall) AS recall50 FROM curves GROUP BY ALL
    ) USING (slice, replicate)
),

{% include "curves_verdict.sql" %}

{% include "output.sql" %}

/*
[example]
working = """
The best detection is a hit, the next a false alarm and the last a hit. Precision is 1 for the 51 levels of recall up to one
half, and 2/3 for the other 50."""
rows = "(VALUES (1, 'cat', 0, 0, 20, 20, .9), (1, 'cat', 90, 90, 5, 5, .8), (1, 'cat', 50, 50, 20, 10, .7)) AS t(image_id, category_id, x, y, w, h, score)"
tables = { labelled = "(VALUES (1, 'cat', 0, 0, 20, 20), (1, 'cat', 50, 50, 20, 20)) AS t(image_id, category_id, x, y, w, h)" }
arguments = { truth = "labelled" }
expect = { recall50 = "[1]", map50 = "[(51 + 50 * 2 / 3) / 101]" }
*/

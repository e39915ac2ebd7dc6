/*
summary = "What matched what: the outcome of every detection, and every object that was missed."
row = "a detection, or a missed object"
finds_columns = true
convention = """
Matching is that of detection_metrics. `precision` and `recall` trace each class's curve. `actual` and `predicted`, where not
NULL, are the rows of a confusion matrix: a false alarm that covers a missed object of another class is counted once, on the
object's row. Every true class is kept. A matrix wants a `threshold`, or faint detections flood it."""
takes = ["source", "truth", "geometry", "classes", "iou", "threshold", "max_detections", "unlisted", "by", "missing"]

[exempt]
row_order = "Tied scores keep the order of their rows, as in pycocotools, unless there is a column id."
slices = "Filtering the detections would leave the truth whole."
names = "Its columns have fixed names."

[arguments]
source = { like = "detections" }
by = { like = "image_by", help = "Attributes of the images to slice by." }
threshold = { help = "Detections that score below this are dropped. Default: none are." }

[columns]
image_id = { meaning = "The image.", key = true }
category_id = { meaning = "The class.", key = true }
category = { meaning = "Its name, if the truth has names.", key = true }
detection = { meaning = "The detection's id, or else its row, from 1.", key = true }
object = { meaning = "The same for the object that it matched, or that was missed.", key = true }
outcome = { meaning = "hit, false alarm, missed, crowd (on one, so neither), dropped (by a limit) or untrained." }
score = { meaning = "The detection's score." }
iou = { meaning = "Its overlap with the object.", range = [0, 1] }
precision = { meaning = "The share of the class's detections so far that are hits.", range = [0, 1] }
recall = { meaning = "The share of the class's objects found so far.", range = [0, 1] }
actual = { meaning = "The true class, or (background)." }
predicted = { meaning = "The detected class, or (background)." }
*/
WITH
{% include "scene_overlaps.sql" %}

{% include "scene_matches.sql" %}

outcomes AS MATERIALIZED (
    SELECT detections.* EXCLUDE (x, y, w, h), object, iou, CASE
        WHEN NOT is_kept THEN 'dropped' WHEN NOT is_trained THEN 'untrained' WHEN is_hit THEN 'hit' WHEN NOT is_hit THEN 'crowd' ELSE 'false alarm'
    END AS outcome
    FROM detections
    JOIN categories USING (class)
    LEFT JOIN (SELECT detection, object, is_hit, iou FROM matches JOIN overlaps_enough USING (detection, object) JOIN categories USING (class) WHERE is_trained) USING (detection)
),

missed AS MATERIALIZED (SELECT object, image, part, class FROM wanted ANTI JOIN outcomes USING (object)),

-- What is left over is matched once more, across classes.
confusions AS MATERIALIZED (
    FROM (
        SELECT unnest(list(detection ORDER BY score DESC, turn ASC, detection ASC)) AS detection, unnest(greedy_picks(list(wishes ORDER BY score DESC, turn ASC, detection ASC))) AS object
        FROM (SELECT detection, list(object ORDER BY iou DESC, object DESC) AS wishes FROM overlaps_enough SEMI JOIN missed USING (object) GROUP BY detection)
        JOIN (SELECT * EXCLUDE (object) FROM outcomes WHERE outcome = 'false alarm') USING (detection)
        GROUP BY image
    )
    WHERE object IS NOT NULL
),

slices AS MATERIALIZED (SELECT part AS slice, {{ by | each('any_value(by_{i}) AS by_{i}, ', '') }}sum(dropped)::BIGINT AS dropped FROM images GROUP BY part),

result AS MATERIALIZED (
    SELECT
        rows.* REPLACE (coalesce(found.id::VARCHAR, detection::VARCHAR) AS detection, coalesce(own.id::VARCHAR, object::VARCHAR) AS object),
        rows.part AS slice, image_key AS image_id, key AS category_id, categories.name AS category, object AS object_place,
        CASE WHEN outcome IN ('hit', 'missed') THEN categories.name WHEN outcome = 'false alarm' AND other IS NULL THEN '(background)' END AS actual,
        CASE WHEN outcome = 'missed' THEN coalesce(other, '(background)') WHEN actual IS NOT NULL THEN categories.name END AS predicted
    FROM (
        SELECT
            outcomes.*, CASE WHEN confusions.object IS NOT NULL THEN 'counted with its object' END AS other,
            CASE WHEN outcome IN ('hit', 'false alarm') THEN precision_of(count_if(outcome = 'hit') OVER downwards, count_if(outcome = 'false alarm') OVER downwards) END AS "precision",
            CASE WHEN outcome IN ('hit', 'false alarm') THEN safe_ratio(count_if(outcome = 'hit') OVER downwards, support) END AS recall
        FROM outcomes
        LEFT JOIN confusions USING (detection)
        LEFT JOIN (SELECT part, class, count(*) AS support FROM wanted GROUP BY ALL) USING (part, class)
        WINDOW downwards AS (PARTITION BY part, class ORDER BY score DESC, image ASC, turn ASC, detection ASC ROWS UNBOUNDED PRECEDING)
        UNION ALL BY NAME
        SELECT missed.*, 'missed' AS outcome, other
        FROM missed
        LEFT JOIN (SELECT object, name AS other FROM confusions JOIN detections USING (detection) JOIN categories USING (class)) USING (object)
    ) AS rows
    JOIN (SELECT image, image_key FROM images) USING (image)
    JOIN categories USING (class)
    LEFT JOIN (SELECT place, id FROM duckeval_detections) AS found ON found.place = detection
    LEFT JOIN (SELECT place, id FROM duckeval_truth) AS own ON own.place = object
),

verdict AS (
    SELECT CASE
        WHEN count(detection) = (SELECT sum(row_count - dropped) FROM images)
            AND count(DISTINCT object_place) FILTER (outcome IN ('hit', 'missed')) = (SELECT count(*) FROM truth_rows WHERE is_object AND NOT is_crowd)
            AND count(DISTINCT object_place) FILTER (outcome IN ('hit', 'missed')) = count(*) FILTER (actual <> '(background)')
            AND count(*) FILTER (outcome IN ('hit', 'false alarm')) = count(*) FILTER (predicted <> '(background)')
            THEN 'as expected'
        ELSE error('verdict: detection_matches: not every detection and every object is there exactly once')
    END AS verdict
    FROM result
)

{% set may_be_empty = true %}
{% set order = ", result.class ASC, result.score DESC NULLS LAST, result.image ASC, result.turn ASC, result.object_place ASC" %}
{% include "output.sql" %}

/*
[example]
working = "One cat is found, with half its box. The other detection is a cat where the dog is, so the dog is missed, and taken for a cat."
rows = "(VALUES (1, 'cat', 0, 0, 20, 10, .9), (1, 'cat', 50, 50, 20, 20, .8)) AS t(image_id, category_id, x, y, w, h, score)"
tables = { labelled = "(VALUES (1, 'cat', 0, 0, 20, 20), (1, 'dog', 50, 50, 20, 20)) AS t(image_id, category_id, x, y, w, h)" }
arguments = { truth = "labelled" }
expect = { outcome = "['hit', 'false alarm', 'missed']", actual = "['cat', NULL, 'dog']", predicted = "['cat', NULL, 'cat']", precision = "[1, 1 / 2, NULL]" }
*/

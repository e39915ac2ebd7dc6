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
{% set ranks_all = true %}
WITH
{% include "scene_overlaps.sql" %}

{% include "scene_matches.sql" %}

paired AS MATERIALIZED (
    SELECT detection, object, is_hit, iou, objects.id AS object_id
    FROM matches
    JOIN overlaps_enough USING (detection, object)
    JOIN categories USING (class)
    JOIN (SELECT object, id FROM objects) AS objects USING (object)
    WHERE is_trained
),

missed AS MATERIALIZED (SELECT object, id AS object_id, image, part, class FROM objects ANTI JOIN paired USING (object) WHERE NOT is_crowd),

-- What is left over is matched once more, across classes. Most images have such pairs, and lists of them could not spill to disk.
-- So it goes by rounds: a pair is settled when the object is the detection's best, and no earlier detection still wants it.
confusions AS MATERIALIZED (
    WITH RECURSIVE rounds AS (
        SELECT detection, object, class, score, turn, iou, false AS is_settled
        FROM overlaps_enough
        SEMI JOIN missed USING (object)
        ANTI JOIN paired USING (detection)
        WHERE class IN (SELECT class FROM categories WHERE is_trained)
        UNION ALL
        SELECT * REPLACE (
            row_number() OVER (PARTITION BY object ORDER BY score DESC, turn ASC, detection ASC) = 1
            AND row_number() OVER (PARTITION BY detection ORDER BY iou DESC, object DESC) = 1 AS is_settled
        )
        FROM rounds
        ANTI JOIN (FROM rounds WHERE is_settled) USING (object)
        ANTI JOIN (FROM rounds WHERE is_settled) USING (detection)
    )
    SELECT detection, object, name AS other FROM rounds JOIN categories USING (class) WHERE is_settled
),

outcomes AS MATERIALIZED (
    SELECT detection, id, image, part, class, score, rank, object, object_id, iou, other, CASE
        WHEN NOT is_kept THEN 'dropped' WHEN NOT is_trained THEN 'untrained' WHEN is_hit THEN 'hit' WHEN NOT is_hit THEN 'crowd' ELSE 'false alarm'
    END AS outcome
    FROM detections
    JOIN categories USING (class)
    LEFT JOIN (FROM paired UNION ALL BY NAME SELECT detection, other FROM confusions) USING (detection)
    UNION ALL BY NAME
    SELECT missed.*, object AS rank, 'missed' AS outcome, other FROM missed LEFT JOIN confusions USING (object)
),

-- Running counts stream over one sort of all classes. A window for each would thrash the disk, once a class outgrows memory.
counted AS (
    SELECT
        *, row_number() OVER onwards AS place,
        count(CASE WHEN outcome = 'hit' THEN 1 END) OVER onwards AS all_hits,
        count(CASE WHEN outcome = 'false alarm' THEN 1 END) OVER onwards AS all_alarms,
        (part = lag(part) OVER onwards AND class = lag(class) OVER onwards) IS NOT TRUE AS is_first,
        is_first OR (score > lag(score) OVER onwards) IS NOT TRUE AS in_order
    FROM (
        FROM outcomes
        WHERE (SELECT count(*) > 0 FROM outcomes)  -- so that the joins have given back their memory before the sort
        ORDER BY {% if by %}part ASC, {% endif %}class ASC, score DESC NULLS LAST, image ASC, rank ASC
    )
    WINDOW onwards AS (ROWS UNBOUNDED PRECEDING)
),

traced AS (
    SELECT
        *,
        all_hits - max(CASE WHEN is_first THEN all_hits - (outcome = 'hit')::INTEGER END) OVER onwards AS hits,
        all_alarms - max(CASE WHEN is_first THEN all_alarms - (outcome = 'false alarm')::INTEGER END) OVER onwards AS alarms
    FROM counted
    WINDOW onwards AS (ROWS UNBOUNDED PRECEDING)
),

slices AS MATERIALIZED (SELECT part AS slice, {{ by | each('any_value(by_{i}) AS by_{i}, ', '') }}sum(dropped)::BIGINT AS dropped FROM images GROUP BY part),

result AS MATERIALIZED (
    SELECT
        part AS slice, place, is_first, in_order, class, object AS object_place, outcome, score, iou,
        image_key AS image_id, key AS category_id, categories.name AS category,
        coalesce(id::VARCHAR, detection::VARCHAR) AS detection, coalesce(object_id::VARCHAR, object::VARCHAR) AS object,
        CASE WHEN outcome IN ('hit', 'false alarm') THEN precision_of(hits, alarms) END AS "precision",
        CASE WHEN outcome IN ('hit', 'false alarm') THEN safe_ratio(hits, support) END AS recall,
        CASE WHEN outcome IN ('hit', 'missed') THEN categories.name WHEN outcome = 'false alarm' AND other IS NULL THEN '(background)' END AS actual,
        CASE WHEN outcome = 'missed' THEN coalesce(other, '(background)') WHEN actual IS NOT NULL THEN categories.name END AS predicted
    FROM traced
    JOIN (SELECT image, image_key FROM images) USING (image)
    JOIN categories USING (class)
    LEFT JOIN (SELECT part, class, count(*) AS support FROM wanted GROUP BY ALL) USING (part, class)
),

verdict AS (
    SELECT CASE
        WHEN NOT always_true(in_order) OR count(*) FILTER (is_first) <> count(DISTINCT (slice, class))
            THEN error('verdict: detection_matches: the detections were not counted in falling order of score')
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
{% set order = ", result.place ASC" %}
{% include "output.sql" %}

/*
[example]
working = "One cat is found, with half its box. The other detection is a cat where the dog is, so the dog is missed, and taken for a cat."
rows = "(VALUES (1, 'cat', 0, 0, 20, 10, .9), (1, 'cat', 50, 50, 20, 20, .8)) AS t(image_id, category_id, x, y, w, h, score)"
tables = { labelled = "(VALUES (1, 'cat', 0, 0, 20, 20), (1, 'dog', 50, 50, 20, 20)) AS t(image_id, category_id, x, y, w, h)" }
arguments = { truth = "labelled" }
expect = { outcome = "['hit', 'false alarm', 'missed']", actual = "['cat', NULL, 'dog']", predicted = "['cat', NULL, 'cat']", precision = "[1, 1 / 2, NULL]" }
*/

/*
summary = "Intersection over union, and Dice, for each class of a segmentation."
row = "a class"
tally = "label"
convention = """
Pixels are read as in segmentation_metrics. With `classes`, only those have rows. A class that is in neither the truth
nor the predictions has NULL figures."""
takes = ["source", "actual", "predicted", "classes", "ignore", "weight", "by", "missing", "label_case"]
picture = { kind = "bars", metrics = ["iou"] }

[columns]
class = { meaning = "The class.", key = true }
support = { meaning = "Pixels that truly are of the class.", count = true }
iou = { meaning = "Pixels that are of it and given it, over those that are either.", range = [0, 1], better = "higher", undefined = "the class never occurs" }
dice = { meaning = "The harmonic mean of precision and recall.", range = [0, 1], better = "higher" }
precision = { meaning = "The share of pixels given the class that are of it.", range = [0, 1], better = "higher" }
recall = { meaning = "The share of the class's pixels that are given it.", range = [0, 1], better = "higher" }
*/
{% set most_labels = 100000 %}
{% set unknown = ignore %}
WITH
{% include "label_tally.sql" %}

{% include "class_counts.sql" %}

every_label AS MATERIALIZED (FROM class_counts),

result AS MATERIALIZED (
    SELECT
        slice, place, support, tp, fp, fn, class AS key, label_name(class, booleans) AS class,
        jaccard_index(tp, fp, fn) AS iou,
        f_beta(tp, fp, fn, 1) AS dice,
        precision_of(tp, fp) AS "precision",
        recall(tp, fn) AS recall
    FROM every_label, guard
    WHERE is_trained
),

-- A wrong pixel is in two classes' unions and a right one in one, and IoU leads back to the right ones.
verdict AS (
    SELECT CASE
        WHEN coalesce(bool_and(nearly_equal(unions, 2 * n - correct, n) AND nearly_equal(intersections, correct, n)), true) THEN 'as expected'
        ELSE error('verdict: segment_class_metrics: the classes do not add up to the pixels read and those that are right')
    END AS verdict
    FROM slices
    LEFT JOIN (
        SELECT slice, sum(tp + fp + fn) AS unions, sum(coalesce(iou * (tp + fp + fn), tp)) AS intersections
        FROM (FROM result UNION ALL BY NAME FROM every_label WHERE NOT is_trained)
        GROUP BY slice
    ) USING (slice)
    WHERE row_count > 0
)

{% set order = ", result.place ASC, TRY_CAST(result.key AS DOUBLE) ASC NULLS LAST, result.key ASC" %}
{% include "output.sql" %}

/*
[example]
working = "Class 0 has 10 of its 20 pixels. Class 1 has all its 30, and those other 10 too."
rows = "(VALUES (0, 0, 10), (0, 1, 10), (1, 1, 30), (255, 1, 99)) AS t(truth, guess, pixels)"
arguments = { actual = "truth", predicted = "guess", weight = "pixels", classes = [0, 1, 2], ignore = 255 }
expect = { class = "['0', '1', '2']", dice = "[2 / 3, 6 / 7, NULL]", iou = "[1 / 2, 3 / 4, NULL]" }
*/

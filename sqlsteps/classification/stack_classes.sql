/*
summary = "Each class against the rest, as rows that any step for scores can read, sliced by class."
row = "an input row, for one class"
convention = """
Columns are matched to classes as in probability_metrics, and scores may be any numbers. Give the result to roc_curve,
binary_metrics or calibration_bins, with `is_class` as actual, `score` as score, and `class` in by."""
takes = ["source", "actual", "scores", "classes", "weight", "by", "missing", "label_case"]

[arguments]
classes = { like = "score_classes" }

[exempt]
weights = "It gives rows for each row, with its weight."

[columns]
class = { meaning = "The class.", key = true }
is_class = { meaning = "Whether the row is of that class." }
score = { meaning = "Its score for that class." }
weight = { meaning = "Its weight." }
untrained = { meaning = "Rows of the slice that were left out because their class is not in classes.", count = true }
*/
WITH
{% include "class_scores.sql" %}

result AS MATERIALIZED (
    SELECT slice, place, class, place = truth AS is_class, score, weight, left_out AS untrained
    FROM (SELECT slice, truth, weight, unnest(numbers) AS score, generate_subscripts(numbers, 1) AS place FROM class_rows)
    JOIN named USING (place)
    JOIN {{ hashed('(SELECT slice, left_out FROM slices)') }} USING (slice)
),

verdict AS (
    SELECT CASE
        WHEN always_true(stacked = row_count * len({{ classes or scores }}) AND nearly_equal(positives, n, n)) THEN 'as expected'
        ELSE error('verdict: stack_classes: a row is not there once for each class, and positive for just one')
    END AS verdict
    FROM slices
    LEFT JOIN (SELECT slice, count(*) AS stacked, sum(if(is_class, weight, 0)) AS positives FROM result GROUP BY slice) USING (slice)
    WHERE row_count > 0
)

{% set order = ", result.place ASC, result.score DESC, result.is_class DESC, result.weight ASC" %}
{% include "output.sql" %}

/*
[example]
working = "Each row comes back once for cats and once for dogs, the highest score first."
rows = "(VALUES ('cat', .7, .3), ('dog', .4, .6)) AS t(y, p_dog, p_cat)"
arguments = { actual = "y", scores = ["p_cat", "p_dog"], classes = ["dog", "cat"] }
expect = { class = "['cat', 'cat', 'dog', 'dog']", is_class = "[false, true, false, true]", score = "[.6, .3, .7, .4]" }
*/

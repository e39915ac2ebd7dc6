/*
summary = "How often each class was taken for each other."
row = "a pair of a true and a predicted label"
tally = "label"
convention = """
Every pair of the slice's classes has a row, zeros included. Classes that the model was not trained on are kept.
The unknown label is a column of the matrix and no row. Named classes come first, in their order, and the others by
value. Labels come back as text. More than 2,000 labels, or 50 million cells in all, are refused."""
takes = ["source", "actual", "predicted", "classes", "unknown", "weight", "by", "missing", "label_case"]
picture = { kind = "matrix" }

[arguments.classes]
help = "The classes that the model was trained on. They lead the matrix, even if the data lacks them."

[arguments.missing]
like = "missing_label"

[columns]
actual = { meaning = "The true class.", key = true }
predicted = { meaning = "The predicted label.", key = true }
n = { meaning = "Rows with that pair.", count = true }
*/
{% set most_labels = 2000 %}
WITH
{% include "label_tally.sql" %}

present AS MATERIALIZED (
    SELECT
        slice, class,
        label_name(class, booleans) AS name,
        class IS NOT DISTINCT FROM unknown_class AS is_unknown,
        row_number() OVER (
            ORDER BY is_unknown ASC, min(place) ASC NULLS LAST, TRY_CAST(class AS DOUBLE) ASC NULLS LAST, class ASC
        ) AS place
    FROM guard, (
        SELECT slice, unnest([actual, predicted, unknown_class]) AS class, NULL AS place FROM cells
        {% if classes %}
        UNION ALL
        SELECT slice, class, place FROM slices, trained WHERE row_count > 0
        {% endif %}
    )
    WHERE class IS NOT NULL
    GROUP BY slice, class, booleans, unknown_class
),

size AS MATERIALIZED (
    SELECT CASE WHEN sum(pairs) <= 50_000_000 THEN sum(pairs) ELSE error(concat(
        'input: confusion_matrix: the matrices would have ', sum(pairs), ' cells, and the limit is 50 million. Is a by column an id?'
    )) END AS pairs
    FROM (SELECT count(*) * count(*) FILTER (NOT is_unknown) AS pairs FROM present GROUP BY slice)
),

result AS MATERIALIZED (
    SELECT
        truth.slice, truth.name AS actual, answer.name AS predicted, coalesce(pairs.n, 0) AS n,
        truth.place AS actual_place, answer.place AS predicted_place
    FROM (FROM present WHERE NOT is_unknown AND (SELECT pairs > 0 FROM size)) AS truth
    JOIN present AS answer USING (slice)
    LEFT JOIN (SELECT slice, actual, predicted, sum(n) AS n FROM cells GROUP BY ALL) AS pairs
        ON pairs.slice = truth.slice AND pairs.actual = truth.class AND pairs.predicted = answer.class
),

verdict AS (
    SELECT CASE
        WHEN NOT always_true(nearly_equal(in_cells, n, n) AND nearly_equal(on_diagonal, correct, n))
            THEN error('verdict: confusion_matrix: the cells do not add up to the rows read, or the diagonal to those that are right')
        WHEN sum(pairs) = (SELECT pairs FROM size) THEN 'as expected'
        ELSE error('verdict: confusion_matrix: some pair of classes has no cell, or two')
    END AS verdict
    FROM slices
    LEFT JOIN (
        SELECT slice, count(*) AS pairs, sum(n) AS in_cells, sum(if(actual = predicted, n, 0)) AS on_diagonal
        FROM result
        GROUP BY slice
    ) USING (slice)
    WHERE row_count > 0
)

{% set order = ", result.actual_place ASC, result.predicted_place ASC" %}
{% include "output.sql" %}

/*
[example]
working = "Two cats are called cats and one a dog. The one dog is called a dog, and no dog is called a cat."
rows = "(VALUES ('cat', 'cat'), ('dog', 'dog'), ('cat', 'dog'), ('cat', 'cat')) AS t(y, guess)"
arguments = { actual = "y", predicted = "guess" }
expect = { actual = "['cat', 'cat', 'dog', 'dog']", predicted = "['cat', 'dog', 'cat', 'dog']", n = "[2, 1, 0, 1]" }
*/

/*
summary = "Precision, recall and F-scores for each class, against the rest."
row = "a class"
tally = "label"
convention = """
With `classes`, only those have rows; a row of any other class that is taken for one of them is its false positive.
No answer is a miss. An undefined figure is NULL, where scikit-learn gives 0. More than 100,000 labels are refused."""
takes = ["source", "actual", "predicted", "classes", "unknown", "beta", "weight", "by", "missing", "label_case"]
picture = { kind = "bars", metrics = ["f1", "precision", "recall"] }

[arguments.beta]
kind = "number"
range = [0, 1e6]
default = 1.0
help = "How many times as much recall counts as precision, in f_beta."

[arguments.missing]
like = "missing_label"

[columns]
class = { meaning = "The class.", key = true }
support = { meaning = "Rows that truly are of the class.", count = true }
precision = { meaning = "The share of rows given the class that are of it.", range = [0, 1], better = "higher", undefined = "the class is never predicted" }
recall = { meaning = "The share of the class's rows that are given it.", range = [0, 1], better = "higher", undefined = "the class never occurs" }
f1 = { meaning = "The harmonic mean of precision and recall.", range = [0, 1], better = "higher" }
f_beta = { meaning = "The same, with recall counting beta times as much.", range = [0, 1], better = "higher" }
specificity = { meaning = "The share of other rows that are not given the class.", range = [0, 1], better = "higher", undefined = "no other class occurs" }
tp = { meaning = "Rows rightly given the class.", count = true, better = "higher" }
fp = { meaning = "Rows wrongly given the class.", count = true, better = "lower" }
fn = { meaning = "Rows of the class that are not given it.", count = true, better = "lower" }
*/
{% set most_labels = 100000 %}
WITH
{% include "label_tally.sql" %}

{% include "class_counts.sql" %}

every_label AS MATERIALIZED (FROM class_counts),

result AS MATERIALIZED (
    SELECT
        slice, place, support, tp, fp, fn,
        class AS key,
        label_name(class, booleans) AS class,
        precision_of(tp, fp) AS "precision",
        recall(tp, fn) AS recall,
        f_beta(tp, fp, fn, 1) AS f1,
        f_beta(tp, fp, fn, {{ beta }}) AS f_beta,
        specificity(tn, fp) AS specificity
    FROM every_label, guard
    WHERE is_trained
),

-- Each row has one true and one predicted label, so both margins add up to the rows read, and recall and
-- precision each lead back to the rows that are right.
verdict AS (
    SELECT CASE
        WHEN always_true(
            nearly_equal(supports, n, n) AND nearly_equal(calls, n, n)
            AND nearly_equal(recalled, correct, n) AND nearly_equal(precise, correct, n)
        ) THEN 'as expected'
        ELSE error('verdict: class_metrics: the classes do not add up to the rows read and the rows that are right')
    END AS verdict
    FROM slices
    LEFT JOIN (
        SELECT
            slice, sum(support) AS supports, sum(tp + fp) AS calls,
            sum(coalesce(recall * support, tp)) AS recalled, sum(coalesce("precision" * (tp + fp), tp)) AS precise
        FROM (FROM result UNION ALL BY NAME FROM every_label WHERE NOT is_trained)
        GROUP BY slice
    ) USING (slice)
    WHERE row_count > 0
)

{% set order = ", result.place ASC, TRY_CAST(result.key AS DOUBLE) ASC NULLS LAST, result.key ASC" %}
{% include "output.sql" %}

/*
[example]
working = """
The model knows cats and dogs. Both cats are found, and one of the two dogs. Four rows are called cats: the two cats,
a dog and the fox."""
rows = "(VALUES ('cat', 'cat'), ('cat', 'cat'), ('dog', 'dog'), ('dog', 'cat'), ('fox', 'cat')) AS t(y, guess)"
arguments = { actual = "y", predicted = "guess", classes = ["cat", "dog"] }
expect = { class = "['cat', 'dog']", recall = "[1, 1 / 2]", precision = "[2 / 4, 1]", f1 = "[2 / 3, 2 / 3]", specificity = "[1 / 3, 1]" }
*/

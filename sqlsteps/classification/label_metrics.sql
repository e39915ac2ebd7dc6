/*
summary = "Precision, recall and F1 for each label, when a row can have several."
row = "a label"
convention = """
Sets are read as in multilabel_metrics. With `classes`, only those have rows. An undefined figure is NULL, where
scikit-learn gives 0."""
takes = ["source", "actual", "predicted", "separator", "actuals", "predictions", "classes", "weight", "by", "missing", "label_case"]
picture = { kind = "bars", metrics = ["f1", "precision", "recall"] }

[arguments]
actual = { like = "actual_labels" }
predicted = { like = "predicted_labels" }
classes = { like = "label_classes" }

[columns]
label = { meaning = "The label.", key = true }
support = { meaning = "Rows that truly have the label.", count = true }
precision = { meaning = "The share of rows given the label that have it.", range = [0, 1], better = "higher", undefined = "the label is never predicted" }
recall = { meaning = "The share of rows with the label that are given it.", range = [0, 1], better = "higher", undefined = "the label never occurs" }
f1 = { meaning = "The harmonic mean of precision and recall.", range = [0, 1], better = "higher" }
jaccard = { meaning = "Rows that have it and are given it, over those that do either.", range = [0, 1], better = "higher" }
specificity = { meaning = "The share of rows without the label that are not given it.", range = [0, 1], better = "higher", undefined = "every row has the label" }
tp = { meaning = "Rows rightly given the label.", count = true, better = "higher" }
fp = { meaning = "Rows wrongly given the label.", count = true, better = "lower" }
fn = { meaning = "Rows with the label that are not given it.", count = true, better = "lower" }
*/
WITH
{% include "label_sets.sql" %}

result AS MATERIALIZED (
    SELECT
        slice, place, class AS label, support, tp, fp, fn,
        precision_of(tp, fp) AS "precision",
        recall(tp, fn) AS recall,
        f_beta(tp, fp, fn, 1) AS f1,
        jaccard_index(tp, fp, fn) AS jaccard,
        specificity(if(n - support - fp > 1e-12 * n, n - support - fp, 0), fp) AS specificity
    FROM label_counts
    JOIN slices USING (slice)
    WHERE is_trained
),

-- Recall and precision each lead back to the labels that the rows' two sets share.
verdict AS (
    SELECT CASE
        WHEN always_true(
            nearly_equal(coalesce(mentioned, 0), all_mentions, all_mentions)
            AND nearly_equal(coalesce(recalled, 0), all_shared, all_mentions) AND nearly_equal(coalesce(precise, 0), all_shared, all_mentions)
        ) THEN 'as expected'
        ELSE error('verdict: label_metrics: the labels do not add up to the sets that were read')
    END AS verdict
    FROM slices
    LEFT JOIN (
        SELECT
            slice, sum(support + tp + fp) AS mentioned,
            sum(coalesce(recall * support, tp)) AS recalled, sum(coalesce("precision" * (tp + fp), tp)) AS precise
        FROM (FROM result UNION ALL BY NAME FROM label_counts WHERE NOT is_trained)
        GROUP BY slice
    ) USING (slice)
    WHERE row_count > 0
)

{% set order = ", result.place ASC, TRY_CAST(result.label AS DOUBLE) ASC NULLS LAST, result.label ASC" %}
{% include "output.sql" %}

/*
[example]
working = "a is found in the first row and wrongly given to the second. b is missed, and never given. c is found."
rows = "(VALUES ('a;b', 'a'), ('c', 'a; c'), (NULL, '')) AS t(tags, guesses)"
arguments = { actual = "tags", predicted = "guesses", separator = ";" }
expect = { label = "['a', 'b', 'c']", precision = "[1 / 2, NULL, 1]", recall = "[1, 0, 1]", specificity = "[1 / 2, 1, 1]" }
*/

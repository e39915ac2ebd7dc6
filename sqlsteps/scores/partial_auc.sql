/*
summary = "The area under the ROC curve where false positives are few."
row = "a slice"
tally = "score"
convention = """
The curve is cut at max_fpr, inside a tie if need be. The standardised area is McClish's, which scikit-learn's
roc_auc_score gives with max_fpr. Below the diagonal it is under 0.5, and is not clipped."""
takes = ["source", "actual", "score", "positive", "max_fpr", "weight", "by", "missing", "label_case"]

[arguments.max_fpr]
kind = "number"
range = [1e-12, 1]
required = true
help = "The false positive rate up to which the area is taken."

[columns]
partial_auc = { meaning = "The area under the curve up to max_fpr; at most max_fpr.", range = [0, 1], better = "higher", undefined = "the truth is all of one class" }
partial_auc_standardized = { meaning = "That area on a scale where chance is 0.5 and perfect is 1.", range = [0, 1], better = "higher", undefined = "the truth is all of one class" }
*/
WITH
{% include "binary_rows.sql" %}

{% include "roc_rises.sql" %}

result AS MATERIALIZED (
    SELECT
        slice,
        partial_area_under_roc(fpr, rise, run, {{ max_fpr }}) AS partial_auc,
        standardized_area(partial_auc, {{ max_fpr }}) AS partial_auc_standardized,
        area_under_roc(fpr, rise, run) AS whole_area,
        sum(rise) AS curve_height
    FROM roc_rises
    GROUP BY slice
),

-- The curve never falls, so its mean height up to the cut is at most its mean height in all. Beyond the cut it is at most 1.
verdict AS (
    SELECT CASE
        WHEN always_true(positives = 0 OR negatives = 0 OR nearly_equal(curve_height, 1, 1)
            AND partial_auc BETWEEN whole_area - (1 - {{ max_fpr }}) - 1e-8 AND whole_area * {{ max_fpr }} + 1e-8)
            THEN 'as expected'
        ELSE error('verdict: partial_auc: the part does not fit the whole curve, or the curve does not take in every positive')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    WHERE row_count > 0
)

{% include "output.sql" %}

/*
[example]
working = """
The curve goes up to (0, 1/2), then through the tie to (1/2, 1). At 1/4 its height is 3/4, so the area is 5/32.
Chance would give 1/32, and a perfect ranking 8/32."""
rows = "(VALUES (1, .9), (1, .5), (0, .5), (0, .1)) AS t(y, p)"
arguments = { actual = "y", score = "p", max_fpr = 0.25 }
expect = { partial_auc = "[5 / 32]", partial_auc_standardized = "[(1 + 4 / 7) / 2]" }
*/

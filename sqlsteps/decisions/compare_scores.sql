/*
summary = "Whether one score ranks better than another on the same rows: DeLong's paired test of ROC AUC."
row = "a slice's comparison"
tally = "score"
convention = """
A row that either score lacks is missing for both. With entity the variance is Obuchowski's, and with entity or
importance weights the test uses Student's t. To compare several models with one baseline, put them through stack_models
and slice by model: p_adjusted then allows for their number."""
takes = [
    "source", "actual", "score", "baseline", "positive", "entity", "level",
    "weight", "weight_kind", "by", "missing", "label_case",
]
picture = { kind = "intervals" }

[arguments]
baseline = { required = true }
weight = { like = "sampling_weight" }

[columns]
like = "comparison"
*/
WITH
{% include "binary_rows.sql" %}

{% include "delong.sql" %}

tests AS (
    SELECT
        slice, 'roc_auc' AS metric, 'delong' AS method, n, effective_n, estimate_by_negatives,
        roc_auc AS value,
        roc_auc - estimate AS baseline,
        estimate AS difference,
        sqrt(abs(variance)) AS standard_error,
        CASE WHEN standard_error > 1e-12 OR abs(estimate) <= 1e-12 THEN critical_value({{ level }}, degrees) * standard_error END AS reach,
        estimate - reach AS "lower",
        estimate + reach AS "upper",
        -- Scores that place every row alike do not differ. Otherwise, with no variance there is no test.
        CASE
            WHEN standard_error > 1e-12 THEN two_sided_p(estimate / standard_error, degrees)
            WHEN abs(estimate) + standard_error <= 2e-12 THEN 1
        END AS p_value
    FROM areas
    JOIN slices USING (slice)
),

{% include "holm.sql" %}

verdict AS (
    SELECT CASE
        WHEN always_true(metric IS NOT NULL AND (positives = 0 OR negatives = 0 OR nearly_equal(difference, estimate_by_negatives, 1)))
            AND always_true(p_value IS NULL OR (p_value < 1 - {{ level }}) = ("lower" > 1e-12 OR "upper" < -1e-12) OR nearly_equal(p_value, 1 - {{ level }}, 1))
            THEN 'as expected'
        ELSE error('verdict: compare_scores: the two classes give different differences, or the test and its interval disagree')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    WHERE row_count > 0
)

{% include "output.sql" %}

/*
[example]
working = """
The new score ranks perfectly, and the old one gets one pair of four wrong. In each class the placements gain 0 and 1/2,
so the difference of 1/4 has a variance of 1/16 + 1/16."""
rows = "(VALUES (1, .9, .9), (0, .3, .6), (1, .7, .4), (0, .1, .1)) AS t(y, new, old)"
arguments = { actual = "y", score = "new", baseline = "old" }
expect = { value = "[1]", baseline = "[3 / 4]", difference = "[1 / 4]", upper = "[1 / 4 + 1.959963984540054 * sqrt(1 / 8)]" }
*/

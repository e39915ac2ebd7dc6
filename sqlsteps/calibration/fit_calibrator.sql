/*
summary = "A map from scores to probabilities, as a table to store and apply to other rows."
row = "a block of scores that share a probability; for a sigmoid, a slice"
tally = "score"
convention = """
The sigmoid is Platt's, with his smoothed targets, on the score as it is. The isotonic fit is linear between its blocks
and flat beyond the first and the last. Both match scikit-learn's CalibratedClassifierCV. Scores may be on any scale but
must be finite. Fit on rows that the model was not trained on, and judge with calibration_report on others again."""
takes = ["source", "actual", "score", "positive", "id", "method", "weight", "by", "missing", "label_case"]

[exempt]
missing = "A slice that loses all its rows can have no calibrator, and is refused."

[arguments.method]
kind = "choice"
choices = ["auto", "sigmoid", "isotonic"]
default = "auto"
help = "auto is isotonic for a slice of 1,000 rows or more, and sigmoid for a smaller one."

[columns]
method = { meaning = "sigmoid or isotonic." }
lowest_score = { meaning = "The lowest score in the block." }
highest_score = { meaning = "The highest score in the block." }
calibrated = { meaning = "For isotonic: the block's probability.", range = [0, 1] }
slope = { meaning = "For sigmoid: the log odds are slope × score + intercept." }
intercept = { meaning = "The log odds at a score of 0." }
n = { meaning = "Rows in the block." }
like = "stored"
*/
{% set rereads = true %}
{% set needs_finite = true %}
{% set spans_scores = true %}
WITH
duckeval_source AS {{ source.storage }} (FROM {{ source }}),

{% include "binary_rows.sql" %}

{% include "provenance.sql" %}

methods AS MATERIALIZED (
    SELECT
        slice, positives, negatives, low_score, top_score, centre,
        coalesce(nullif(top_score - low_score, 0), 1) AS spread,
        if({{ method }} = 'auto', if(row_count >= 1000, 'isotonic', 'sigmoid'), {{ method }}) AS method
    FROM slices
    JOIN provenance USING (slice)
    JOIN (
        SELECT
            slice, min(lowest) AS low_score, max(highest) AS top_score,
            least(greatest(sum(scores) / sum(weight), low_score), top_score) AS centre
        FROM checked
        WHERE fault IS NULL
        GROUP BY slice
    ) USING (slice)
),

{% if not method == 'sigmoid' %}
{% include "isotonic_fit.sql" %}

{% endif %}
{% if not method == 'isotonic' %}
{% include "sigmoid_fit.sql" %}

{% endif %}
blocks AS MATERIALIZED (
    SELECT NULL::DOUBLE AS calibrated, NULL::DOUBLE AS slope, NULL::DOUBLE AS intercept, NULL::DOUBLE AS gradient WHERE false
    {% if not method == 'sigmoid' %}
    UNION ALL BY NAME
    FROM isotonic_blocks
    {% endif %}
    {% if not method == 'isotonic' %}
    UNION ALL BY NAME
    FROM sigmoid_fits
    {% endif %}
),

result AS MATERIALIZED (
    SELECT *, 'duckeval calibrator' AS format, 1 AS format_version
    FROM blocks
    JOIN (SELECT slice, method FROM methods) USING (slice)
    JOIN (
        SELECT * EXCLUDE (numbers), stored_checksum(applies_to, fingerprint, row_fingerprint, numbers) AS checksum
        FROM provenance
        JOIN (
            SELECT slice, flatten(list([lowest_score, highest_score, calibrated, slope, intercept] ORDER BY lowest_score ASC)) AS numbers
            FROM blocks
            GROUP BY slice
        ) USING (slice)
    ) USING (slice)
),

verdict AS (
    SELECT CASE
        WHEN NOT always_true(nearly_equal(fitted_rows, n, n) AND (expected IS NULL OR nearly_equal(expected, positives, n)))
            THEN error('verdict: fit_calibrator: the blocks do not add up to the rows and the positives read')
        WHEN always_true(rises AND coalesce(gradient < 1e-7, expected IS NOT NULL)) THEN 'as expected'
        ELSE error('verdict: fit_calibrator: the isotonic fit falls somewhere, or the sigmoid is not at its optimum')
    END AS verdict
    FROM slices
    LEFT JOIN (
        SELECT slice, sum(n) AS fitted_rows, sum(n * calibrated) AS expected, max(gradient) AS gradient, bool_and(rises) AS rises
        FROM (
            SELECT *, coalesce(calibrated >= lag(calibrated) OVER upwards - 1e-9 AND lowest_score > lag(highest_score) OVER upwards, true) AS rises
            FROM result
            WINDOW upwards AS (PARTITION BY slice ORDER BY lowest_score ASC)
        )
        GROUP BY slice
    ) USING (slice)
)

{% set order = ", result.lowest_score ASC" %}
{% include "output.sql" %}

/*
[example]
working = "In rising order of score the labels are 0, 1, 0, 1. The middle two are the wrong way round, and are pooled at 1/2."
rows = "(VALUES (0, 1), (1, 2), (0, 3), (1, 4)) AS t(y, margin)"
arguments = { actual = "y", score = "margin", method = "isotonic" }
expect = { lowest_score = "[1, 2, 4]", highest_score = "[1, 3, 4]", calibrated = "[0, 1 / 2, 1]" }
*/

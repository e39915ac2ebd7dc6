/*
summary = "Whether scores can be read as probabilities, and the Brier score taken apart."
row = "a slice"
tally = "score"
convention = """
Bins are those of calibration_bins. ECE is that of the positive class's probability, not of the top label. Murphy's
parts add up exactly: brier = reliability - resolution + uncertainty + brier_remainder."""
takes = ["source", "actual", "score", "positive", "bins", "strategy", "weight", "by", "missing", "label_case"]

[columns]
ece = { meaning = "The mean gap between a bin's score and its observed rate.", range = [0, 1], better = "lower" }
mce = { meaning = "The widest such gap.", range = [0, 1], better = "lower" }
observed_expected_ratio = { meaning = "Positives seen over positives expected; 1 is right.", range = [0, inf], undefined = "every score is 0" }
brier = { meaning = "The mean squared error of the probability.", range = [0, 1], better = "lower" }
reliability = { meaning = "The part of Brier that is due to miscalibration.", range = [0, 1], better = "lower" }
resolution = { meaning = "What Brier gains from bins that differ from the prevalence.", range = [0, 0.25], better = "higher" }
uncertainty = { meaning = "The Brier score of always giving the prevalence.", range = [0, 0.25] }
brier_remainder = { meaning = "What binning leaves over: the effect of scores that differ within a bin.", range = [-1, 1] }
*/
WITH
{% include "calibration_tally.sql" %}

result AS MATERIALIZED (
    SELECT
        slice,
        sum(n) AS binned,
        expected_calibration_error(n, mean_score, observed_rate) AS ece,
        maximum_calibration_error(mean_score, observed_rate) AS mce,
        observed_over_expected(n, mean_score, observed_rate) AS observed_expected_ratio,
        sum(squared_errors) / sum(n) AS brier,
        mse(observed_rate, mean_score, n) AS reliability,
        mse(observed_rate, prevalence, n) AS resolution,
        prevalence * (1 - prevalence) AS uncertainty,
        -- The variance of the scores within bins, less twice their covariance there with the truth.
        sum(squared_scores - n * mean_score * mean_score - 2 * (positive_scores - positives * mean_score)) / sum(n)
            AS brier_remainder
    FROM bins
    JOIN (SELECT slice, positives / n AS prevalence FROM slices) USING (slice)
    GROUP BY slice, prevalence
),

verdict AS (
    SELECT CASE
        WHEN NOT always_true(nearly_equal(binned, n, n))
            THEN error('verdict: calibration_metrics: the bins do not add up to the rows read')
        WHEN NOT always_true(nearly_equal(brier, reliability - resolution + uncertainty + brier_remainder, 1))
            THEN error('verdict: calibration_metrics: the parts do not add up to the Brier score')
        -- The mean of squared gaps lies between the square of their mean, and their mean times the widest.
        WHEN always_true(reliability BETWEEN ece * ece - 1e-8 AND ece * mce + 1e-8) THEN 'as expected'
        ELSE error('verdict: calibration_metrics: ECE and MCE do not agree with the reliability')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    WHERE row_count > 0
)

{% include "output.sql" %}

/*
[example]
working = """
The bins have mean scores .375 and .875 and both have a rate of .5: gaps of .125 and .375. Two positives came where
2.5 were expected. The squared errors are .0625, .25, .0625 and 1."""
rows = "(VALUES (0, .25), (1, .5), (1, .75), (0, 1)) AS t(y, p)"
arguments = { actual = "y", score = "p", bins = 2 }
expect = { ece = "[.25]", mce = "[.375]", observed_expected_ratio = "[.8]", brier = "[1.375 / 4]", reliability = "[.078125]", resolution = "[0]", uncertainty = "[.25]" }
*/

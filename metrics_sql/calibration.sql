-- Aggregates over a row a bin, given its weight n, its mean score and its observed rate of positives.

-- The expected calibration error: the mean gap between score and rate, over rows.
CREATE OR REPLACE MACRO expected_calibration_error(n, mean_score, observed_rate) AS
    weighted_mean(abs(signed_error(observed_rate, mean_score)), n);

-- The maximum calibration error: the widest gap in any bin.
CREATE OR REPLACE MACRO maximum_calibration_error(mean_score, observed_rate) AS
    max(abs(signed_error(observed_rate, mean_score)));

-- Positives observed over positives expected from the scores.
CREATE OR REPLACE MACRO observed_over_expected(n, mean_score, observed_rate) AS
    safe_ratio(sum(n * observed_rate), sum(n * mean_score));

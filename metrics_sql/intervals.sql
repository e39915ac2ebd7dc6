-- Confidence intervals in closed form. z is the normal quantile; the default gives 95%.

-- The lower end of Wilson's interval for k successes in n trials. In this form it is exactly 0 at k = 0.
CREATE OR REPLACE MACRO wilson_lower(k, n, z := 1.959963984540054e0) AS
    k * safe_ratio(k, n) / (k + pow(z, 2) / 2 + z * sqrt(k * (1 - safe_ratio(k, n)) + pow(z, 2) / 4));

-- The upper end of Wilson's interval.
CREATE OR REPLACE MACRO wilson_upper(k, n, z := 1.959963984540054e0) AS 1 - wilson_lower(n - k, n, z);

-- How many independent rows some weights are worth: their sum if they are counts, Kish's effective
-- size if they are importances, and NULL if their kind is not known.
CREATE OR REPLACE MACRO effective_size(weights, squared_weights, weight_kind) AS
    CASE weight_kind WHEN 'count' THEN weights WHEN 'importance' THEN weights * safe_ratio(weights, squared_weights) END;

-- How many standard errors a two-sided interval reaches: by Student's t, or by the normal if degrees is NULL or over 10^7.
CREATE OR REPLACE MACRO critical_value(level, degrees) AS
    CASE WHEN degrees <= 1e7 THEN t_critical((1e0 - level) / 2, greatest(degrees, 1)) ELSE normal_critical((1e0 - level) / 2) END;

-- The two-sided p-value of an estimate that is this many standard errors from 0, on the same terms.
CREATE OR REPLACE MACRO two_sided_p(statistic, degrees) AS
    2 * CASE WHEN degrees <= 1e7 THEN t_tail(abs(statistic), greatest(degrees, 1)) ELSE normal_tail(abs(statistic)) END;

-- McNemar's test, from the rows that only one of two models gets right. Exact up to a million of them.
CREATE OR REPLACE MACRO mcnemar_p(wins, losses) AS
    CASE
        WHEN abs(wins - losses) <= 1 THEN 1e0
        WHEN wins + losses > 1e6 THEN chi_squared_tail(pow(abs(wins - losses) - 1, 2) / (wins + losses), 1)
        ELSE 2 * incomplete_beta(0.5e0, 0.5e0, greatest(wins, losses), least(wins, losses) + 1)
    END;

-- A sum of squared deviations, corrected for the mean having come from the same units. NULL for a single unit.
CREATE OR REPLACE MACRO unbiased(squares, units) AS
    CASE WHEN units > 1 + 1e-9 THEN squares * units / (units - 1e0) END;

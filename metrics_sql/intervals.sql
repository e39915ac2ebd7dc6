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

-- A sum of squared deviations, corrected for the mean having come from the same units. NULL for a single unit.
CREATE OR REPLACE MACRO unbiased(squares, units) AS
    CASE WHEN units > 1 + 1e-9 THEN squares * units / (units - 1e0) END;

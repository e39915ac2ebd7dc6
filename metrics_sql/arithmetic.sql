-- Arithmetic that the other formulas and the verdicts rest on. Each other file needs only this one read first.

-- A quotient in DOUBLE, or NULL where the divisor is 0.
CREATE OR REPLACE MACRO safe_ratio(dividend, divisor) AS
    dividend::DOUBLE / nullif(divisor, 0);

-- Whether a number is NaN. DuckDB answers its own isnan from a Parquet file's statistics, which leave NaN out.
CREATE OR REPLACE MACRO is_nan(tested) AS NOT (isfinite(tested) OR isinf(tested));

-- The number itself, or NULL in place of NaN or infinity.
CREATE OR REPLACE MACRO if_finite(number) AS
    CASE WHEN isfinite(number) THEN number END;

-- A figure of a result, from its text: true is 1, false is 0, and NaN and other text are NULL.
CREATE OR REPLACE MACRO figure_of(text) AS
    CASE lower(text) WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE nullif(TRY_CAST(text AS DOUBLE), 'nan'::DOUBLE) END;

-- An amount or a flag as a number: true, yes, y and t are 1, and their opposites 0.
CREATE OR REPLACE MACRO amount_of(raw) AS coalesce(TRY_CAST(raw AS DOUBLE), TRY_CAST(raw AS BOOLEAN)::DOUBLE);

-- Aggregate: the weighted mean, over the rows that have both a value and a weight.
CREATE OR REPLACE MACRO weighted_mean(number, weight) AS
    safe_ratio(sum(number::DOUBLE * weight), sum(CASE WHEN number IS NOT NULL THEN weight::DOUBLE END));

-- Whether two numbers agree to one part in 10^8 of a scale. False if either is NULL.
CREATE OR REPLACE MACRO nearly_equal(one, other, scale) AS
    (abs(one - other) <= 1e-8 * scale) IS TRUE;

-- Aggregate: whether there are rows and the claim holds in each. A NULL claim does not hold.
CREATE OR REPLACE MACRO always_true(claim) AS
    bool_and(claim IS TRUE) IS TRUE;

-- Whether two lists hold the same texts, or the same numbers to 1e-12, with NULLs in the same places.
CREATE OR REPLACE MACRO same_values(found, expected) AS
    (len(found) = len(expected) AND list_bool_and(list_transform(list_zip(found, expected), lambda pair:
        pair[1]::VARCHAR IS NOT DISTINCT FROM pair[2]::VARCHAR
        OR (abs(TRY_CAST(pair[1] AS DOUBLE) - TRY_CAST(pair[2] AS DOUBLE)) < 1e-12) IS TRUE
    ))) IS TRUE;

-- Predicted less actual, in DOUBLE, so that narrow and unsigned integers cannot wrap.
CREATE OR REPLACE MACRO signed_error(actual, predicted) AS predicted::DOUBLE - actual::DOUBLE;

-- The square of the error.
CREATE OR REPLACE MACRO squared_error(actual, predicted) AS
    signed_error(actual, predicted) * signed_error(actual, predicted);

-- Whether text is one of the ways that files write a missing number.
CREATE OR REPLACE MACRO spells_no_number(raw) AS regexp_matches(raw::VARCHAR, '(?i)^ *(|NA|#?N/A|NULL) *$');

-- Whether a value is such text. Numbers are not turned into text to find out.
CREATE OR REPLACE MACRO is_missing_number(raw) AS
    CASE WHEN TRY_CAST(raw AS DOUBLE) IS NULL THEN spells_no_number(raw) ELSE false END;

-- A whole number of 31 bits, drawn from a text.
CREATE OR REPLACE MACRO text_hash(text) AS (md5_number(text) & 2147483647)::BIGINT;

-- The same from a whole number, far more cheaply: a quadratic modulo the prime 2^31 - 1, so that sums of hashes stay apart.
CREATE OR REPLACE MACRO number_hash(number) AS
    (((number % 2147483647)::BIGINT * 1583458089 + 1) % 2147483647) * ((number % 2147483647)::BIGINT + 1) % 2147483647;

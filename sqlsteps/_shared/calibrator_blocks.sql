{# duckeval_stored, slices → stored, matched, blocks (slice, start, …): the calibrator of each slice, for an ASOF join on
   score >= start and the expression in calibrated_score.sql. #}
{% set kind = "calibrator" %}
{% set maker = "fit_calibrator" %}
{% set number_fields = "['lowest_score', 'highest_score', 'calibrated', 'slope', 'intercept']" %}
{% include "stored_table.sql" %}

blocks AS MATERIALIZED (
    SELECT
        slice,
        if(row_number() OVER upwards = 1, '-infinity'::DOUBLE, numbers[1]) AS start,
        numbers[2] AS block_end, numbers[3] AS block_rate, numbers[4] AS slope, numbers[5] AS intercept,
        lead(numbers[1]) OVER upwards AS next_start, lead(numbers[3]) OVER upwards AS next_rate
    FROM matched
    JOIN stored_rows USING (applies_to)
    WINDOW upwards AS (PARTITION BY slice ORDER BY numbers[1] ASC)
),

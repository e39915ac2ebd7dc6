-- Times of any type, on one scale.

-- Whether a time says which zone it is in.
CREATE OR REPLACE MACRO has_zone(raw) AS
    typeof(raw) = 'TIMESTAMP WITH TIME ZONE'
    OR (typeof(raw) = 'VARCHAR' OR starts_with(typeof(raw), 'ENUM')) AND regexp_matches(raw::VARCHAR, ':\d\d(\.\d+)? ?(Z|[-+][\d:]+)$');

-- The kind of a time, for a message. Times of two kinds cannot be compared.
CREATE OR REPLACE MACRO time_kind(raw) AS
    CASE WHEN has_zone(raw) THEN 'times with a zone' WHEN TRY_CAST(raw AS DOUBLE) IS NULL THEN 'dates or times without a zone' ELSE 'numbers' END;

-- A number as it is, and a date or a timestamp in microseconds. One without a zone is not moved by daylight saving.
-- Text must start with its year: DuckDB would take 05/01/24 for a day of the year 5.
CREATE OR REPLACE MACRO moment_of(raw) AS
    CASE
        WHEN has_zone(raw) THEN epoch_us(TRY_CAST(raw AS TIMESTAMPTZ))
        WHEN typeof(raw) = 'DATE' OR starts_with(typeof(raw), 'TIMESTAMP') THEN epoch_us(TRY_CAST(raw AS TIMESTAMP))
        ELSE coalesce(if_finite(TRY_CAST(raw AS DOUBLE)), CASE WHEN regexp_matches(raw::VARCHAR, '^ *\d{4}') THEN epoch_us(TRY_CAST(raw AS TIMESTAMP)) END)
    END;

-- The fault of a row whose time cannot be read.
CREATE OR REPLACE MACRO time_fault(moment, raw, column_name) AS
    CASE WHEN moment IS NULL THEN concat('no number, date or timestamp in column ', column_name, ' (', coalesce(raw::VARCHAR, 'NULL'), ')') END;

-- A moment, less a duration. The last day of a month is counted from the next day, so that it leads to the last day of another.
CREATE OR REPLACE MACRO moment_before(moment, duration) AS
    epoch_us(if(
        day(make_timestamp(moment::BIGINT) + INTERVAL 1 DAY) = 1,
        make_timestamp(moment::BIGINT) + INTERVAL 1 DAY - duration - INTERVAL 1 DAY,
        make_timestamp(moment::BIGINT) - duration
    ));

-- A moment for a message.
CREATE OR REPLACE MACRO moment_text(moment, is_number) AS
    if(is_number, printf('%.15g', moment), replace(make_timestamp(TRY_CAST(moment AS BIGINT))::VARCHAR, ' 00:00:00', ''));

-- Whether a series' longest step is a gap. Months differ in length, and days do under daylight saving, but never by half.
CREATE OR REPLACE MACRO has_gap(least_stride, most_stride) AS safe_ratio(most_stride, least_stride) > 1.5;

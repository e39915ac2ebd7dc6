{# duckeval_history, forecasts (series_key, cutoff) → scales (series_key, cutoff, scale, squared_scale): the errors of the
   seasonal naive forecast over each series' history, up to each cutoff. #}
cutoffs AS MATERIALIZED (
    SELECT *, row_number() OVER ()::INTEGER AS cutoff_number FROM (SELECT DISTINCT series_key, cutoff FROM forecasts)
),

cutoff_keys AS MATERIALIZED (
    SELECT series, cutoff, cutoff_number AS cutoff_key
    FROM (SELECT series, id_key(series) AS series_key FROM (SELECT DISTINCT series FROM duckeval_history))
    JOIN cutoffs USING (series_key)
),

-- A history is usually stored series by series and in order of time, and then needs no sort. The first rows tell whether to try.
errors_as_stored AS MATERIALIZED (
    WITH history_to_read AS MATERIALIZED (
        FROM duckeval_history
        WHERE (
            SELECT avg(follows::INTEGER) > 0.75
            FROM (SELECT series = lag(series) OVER () AND moment > lag(moment) OVER () AS follows FROM (FROM duckeval_history LIMIT 10000))
        )
    ),

    {% set sorts_history = false %}
    {% include "naive_errors.sql" %}
),

-- The sort also finds the place of anything that is amiss.
stored_order AS MATERIALIZED (
    SELECT bool_and(runs = 1 AND least_stride > 0 AND NOT is_faulty{% if gaps == 'error' %} AND NOT has_gap(least_stride, most_stride){% endif %}) IS TRUE AS serves
    FROM errors_as_stored
    WHERE cutoff_number IS NOT NULL
),

errors_sorted AS (
    WITH history_to_read AS (FROM duckeval_history WHERE (SELECT NOT serves FROM stored_order)),

    {% set sorts_history = true %}
    {% include "naive_errors.sql" %}
),

scales AS MATERIALIZED (
    FROM cutoffs
    LEFT JOIN (FROM errors_as_stored WHERE (SELECT serves FROM stored_order) UNION ALL BY NAME FROM errors_sorted) USING (cutoff_number)
),

history_guard AS (
    SELECT CASE
        WHEN bool_or(is_faulty) THEN error(concat(
            'input: {{ this }}: in ', count(DISTINCT series_key) FILTER (is_faulty), ' series, such as ', min(series_key) FILTER (is_faulty),
            ', the history lacks a finite number in column ', {{ actual.text }}, ' or a time in column ', {{ time.text }},
            '. Correct such rows. Setting missing to ''drop'' passes over missing values.'
        ))
        WHEN min(least_stride) = 0 THEN error(concat(
            'input: {{ this }}: the history repeats a time, such as ', arg_min(concat(moment_text(closest, is_number), ' in series ', series_key), least_stride),
            '. Give one value for each series and time{% if not series %}, or name the series column{% endif %}.'
        ))
        {% if gaps == 'error' %}
        WHEN bool_or(has_gap(least_stride, most_stride)) THEN error(concat(
            'input: {{ this }}: the history has a gap before ', arg_max(concat(moment_text(after_gap, is_number), ' in series ', series_key), safe_ratio(most_stride, least_stride)),
            ', where the seasonal lag would slip. Add the missing times, or set gaps to ''ignore'' if steps are uneven by design.'
        ))
        {% endif %}
        WHEN NOT always_true(changes > 0) THEN error(concat(
            'input: {{ this }}: ', count(DISTINCT series_key) FILTER (changes IS NULL OR changes = 0), ' series, such as ',
            min(series_key) FILTER (changes IS NULL OR changes = 0), ', have no more history up to a cutoff than a season of {{ season }}. Give more history, or filter them out.'
        ))
        ELSE true
    END AS passed
    FROM scales
    CROSS JOIN (SELECT TRY_CAST(raw_time AS DOUBLE) IS NOT NULL AS is_number FROM input_rows LIMIT 1)
),

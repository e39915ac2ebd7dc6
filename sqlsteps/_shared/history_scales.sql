{# duckeval_history, forecasts (series_key, cutoff) → scales (series_key, cutoff, scale, squared_scale): the errors of the
   seasonal naive forecast over each series' history, up to each cutoff. #}
changes AS (
    SELECT
        series, moment, is_nan(actual) OR moment IS NULL AS is_faulty,
        actual - lag(actual, {{ season }}) OVER onwards AS change,
        moment - lag(moment) OVER onwards AS stride
    FROM duckeval_history
    WINDOW onwards AS (PARTITION BY series ORDER BY moment ASC)
),

cutoff_keys AS MATERIALIZED (
    SELECT series, series_key, cutoff
    FROM (SELECT series, id_key(series) AS series_key FROM (SELECT DISTINCT series FROM duckeval_history))
    JOIN (SELECT DISTINCT series_key, cutoff FROM forecasts) USING (series_key)
),

scales AS MATERIALIZED (
    SELECT
        series_key, cutoff, count(change) AS changes, avg(abs(change)) AS scale, avg(change * change) AS squared_scale,
        bool_or(is_faulty) AS is_faulty, min(stride) AS least_stride, max(stride) AS most_stride,
        arg_min(moment, stride) AS closest, arg_max(moment, stride) AS after_gap
    FROM changes
    JOIN cutoff_keys USING (series)
    WHERE moment IS NULL OR moment {% if cutoff %}<={% else %}<{% endif %} cutoff
    GROUP BY series_key, cutoff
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
    FROM (SELECT DISTINCT series_key, cutoff FROM forecasts)
    LEFT JOIN scales USING (series_key, cutoff)
    CROSS JOIN (SELECT TRY_CAST(raw_time AS DOUBLE) IS NOT NULL AS is_number FROM input_rows LIMIT 1)
),

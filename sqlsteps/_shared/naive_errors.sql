{# The body of a CTE: history_to_read, cutoff_keys → the errors of the seasonal naive forecast for each series and cutoff.
   Unless `sorts_history`, rows are taken in the order in which they come, and `runs` counts the stretches that a series came in. #}
differences AS MATERIALIZED (
    SELECT
        series, moment, is_nan(actual) OR moment IS NULL AS is_faulty,
        CASE WHEN series = lag(series, {{ season }}) OVER onwards THEN actual - lag(actual, {{ season }}) OVER onwards END AS change,
        CASE WHEN series = lag(series) OVER onwards THEN moment - lag(moment) OVER onwards END AS stride
    FROM history_to_read
    WINDOW onwards AS ({% if sorts_history %}PARTITION BY series ORDER BY moment ASC{% endif %})
)

SELECT
    -- Later rows are set aside in a group of their own, which is faster than a filter in the join.
    CASE WHEN stride IS NULL OR moment {% if cutoff %}<={% else %}<{% endif %} cutoff THEN cutoff_key END AS cutoff_number,
    count(change) AS changes,
    safe_ratio(sum(abs(change)), changes) AS scale,
    safe_ratio(sum(change * change), changes) AS squared_scale,
    {% if sorts_history %}
    arg_min(moment, stride) AS closest, arg_max(moment, stride) AS after_gap,
    {% endif %}
    bool_or(is_faulty) AS is_faulty, min(stride) AS least_stride, max(stride) AS most_stride, count(*) - count(stride) AS runs
FROM differences
JOIN cutoff_keys USING (series)
GROUP BY cutoff_number

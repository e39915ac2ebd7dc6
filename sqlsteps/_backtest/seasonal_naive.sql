/*
summary = "For each test row of backtest_windows, the last training value at the same point of the season."
row = "a test row"
takes = ["source", "actual", "time", "series", "season", "history", "gaps"]

[columns]
duckeval_row = { meaning = "The row's number in the source." }
predicted = { meaning = "Its forecast." }
*/
WITH
input_rows AS (
    SELECT
        duckeval_row, "window", split, horizon,
        {% if series %}respelt_id(src.{{ series }}){% else %}1{% endif %} AS series,
        moment_of(src.{{ time }}) AS moment,
        TRY_CAST(src.{{ actual }} AS DOUBLE) AS actual
    FROM {{ source }} AS src
),

-- A gap anywhere, among the test rows too, would put the season out of step.
guard AS (
    SELECT CASE WHEN {{ gaps }} = 'ignore' OR count(*) = 0 THEN true ELSE error(concat(
        'input: backtest: {% if series %}series ', min(series), '{% else %}the series{% endif %} has a gap before ', arg_min(after_gap, series),
        ', where the seasonal lag would slip', if(count(*) > 1, concat(', and so do ', count(*) - 1, ' more'), ''), '. Add the missing times with NULL ',
        'values and set missing to ''drop''. Set gaps to ''ignore'' only if steps are uneven by design, as working days are.'
    )) END AS passed
    FROM (
        SELECT series, arg_max(written, stride) AS after_gap
        FROM (
            SELECT series, written, moment - lag(moment) OVER (PARTITION BY series ORDER BY moment ASC) AS stride
            FROM (SELECT {% if series %}respelt_id(src.{{ series }}){% else %}1{% endif %} AS series, src.{{ time }} AS written, moment_of(src.{{ time }}) AS moment FROM {{ history }} AS src)
        )
        GROUP BY series
        HAVING has_gap(min(stride), max(stride))
    )
),

last_season AS (
    SELECT "window", series, actual, row_number() OVER (PARTITION BY "window", series ORDER BY moment DESC) AS back
    FROM input_rows
    WHERE split = 'train'
    QUALIFY back <= {{ season }}
)

SELECT duckeval_row, CASE WHEN back IS NOT NULL THEN last_season.actual ELSE error(concat(
    'input: backtest: window ', test."window", {% if series %}' of series ', test.series, {% endif %}' trains on less than a season of {{ season }}. Set min_size or size to that or more.'
)) END AS predicted
FROM (FROM input_rows WHERE split = 'test' AND (SELECT passed FROM guard)) AS test
LEFT JOIN last_season
    ON last_season."window" = test."window" AND last_season.series = test.series AND back = {{ season }} - (horizon - 1) % {{ season }}

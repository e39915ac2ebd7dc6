/*
summary = "For each test row of backtest_windows, the last training value at the same point of the season."
row = "a test row"
takes = ["source", "actual", "time", "series", "season"]

[columns]
duckeval_row = { meaning = "The row's number in the source." }
predicted = { meaning = "Its forecast." }
*/
WITH
input_rows AS (
    SELECT
        duckeval_row, "window", split, horizon,
        {% if series %}src.{{ series }}{% else %}1{% endif %} AS series,
        moment_of(src.{{ time }}) AS moment,
        TRY_CAST(src.{{ actual }} AS DOUBLE) AS actual
    FROM {{ source }} AS src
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
FROM (FROM input_rows WHERE split = 'test') AS test
LEFT JOIN last_season
    ON last_season."window" = test."window" AND last_season.series = test.series AND back = {{ season }} - (horizon - 1) % {{ season }}

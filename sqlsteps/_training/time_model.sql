/*
summary = "How long each call takes."
row = "a call"
convention = "Percentiles are interpolated between runs, as NumPy's are. Warm-up runs are not among the rows."
takes = ["source"]

[columns]
call = { meaning = "The name that the call was given.", key = true }
repeats = { meaning = "The runs that were counted." }
rows = { meaning = "The rows that one run handles.", undefined = "rows was not given" }
median_seconds = { meaning = "The time of the middle run.", range = [0, inf], better = "lower" }
p95_seconds = { meaning = "The 95th percentile of the times.", range = [0, inf], better = "lower" }
min_seconds = { meaning = "The time of the quickest run.", range = [0, inf], better = "lower" }
max_seconds = { meaning = "The time of the slowest run.", range = [0, inf], better = "lower" }
seconds_per_row = { meaning = "The median over the rows.", range = [0, inf], better = "lower", undefined = "rows was not given" }
*/
WITH
runs AS MATERIALIZED (
    SELECT src.place, src."call", src."rows"::BIGINT AS row_count, src.seconds::DOUBLE AS seconds FROM {{ source }} AS src
),

result AS MATERIALIZED (
    SELECT
        place, "call", row_count,
        count(*) AS repeats,
        quantile_cont(seconds, 0.5) AS median_seconds,
        quantile_cont(seconds, 0.95) AS p95_seconds,
        min(seconds) AS min_seconds,
        max(seconds) AS max_seconds,
        median_seconds / row_count AS seconds_per_row
    FROM runs
    GROUP BY place, "call", row_count
),

-- The percentiles are checked by counting the runs on each side of them, with room for rounding.
sides AS (
    SELECT
        any_value(repeats) = count(*)
        AND count(*) FILTER (seconds < median_seconds * (1 - 1e-12)) <= count(*) / 2
        AND count(*) FILTER (seconds > median_seconds * (1 + 1e-12)) <= count(*) / 2
        AND count(*) FILTER (seconds < p95_seconds * (1 - 1e-12)) <= ceil(0.95 * count(*))
        AND count(*) FILTER (seconds > p95_seconds * (1 + 1e-12)) <= ceil(0.05 * count(*))
        AND always_true(seconds BETWEEN min_seconds AND max_seconds) AS holds
    FROM runs
    LEFT JOIN result USING (place)
    GROUP BY place
),

verdict AS (
    SELECT CASE
        WHEN any_value(mistimed) IS NOT NULL THEN error(concat(
            'input: time_model: the clock gave "', any_value(mistimed), '" a time that is negative or not finite. ',
            'Use one that never goes back, such as time.perf_counter.'
        ))
        WHEN always_true(holds) THEN 'as expected'
        ELSE error('verdict: time_model: a run is not counted, or a percentile does not divide the runs as it should')
    END AS verdict
    FROM sides, (SELECT min("call") FILTER (seconds < 0 OR NOT isfinite(seconds)) AS mistimed FROM runs)
)

SELECT "call", repeats, row_count AS "rows", median_seconds, p95_seconds, min_seconds, max_seconds, seconds_per_row
FROM result
WHERE (SELECT verdict = 'as expected' FROM verdict)
ORDER BY place ASC

/*
[example]
working = "Of 1, 2 and 12 seconds the median is 2, or 0.5 for each of 4 rows. The 95th percentile is 0.9 of the way from 2 to 12."
rows = "(VALUES (0, 'predict', 4, 12), (0, 'predict', 4, 1), (0, 'predict', 4, 2)) AS t(place, \"call\", \"rows\", seconds)"
arguments = {}
expect = { repeats = "[3]", median_seconds = "[2]", p95_seconds = "[11]", min_seconds = "[1]", max_seconds = "[12]", seconds_per_row = "[.5]" }
*/

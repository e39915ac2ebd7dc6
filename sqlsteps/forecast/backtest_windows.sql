/*
summary = "The training and test rows for each cutoff of a backtest."
row = "an input row, in each window that holds it"
passes_rows = true
convention = """
The last window ends with the data, and earlier ones step back by `stride`. Spans are all numbers or all durations.
Numbers count a series' different times, so each series has cutoffs of its own. Durations such as '7 days' give all series
the same cutoffs, and suit irregular events; times with a zone are counted in UTC, so give local times without one for local days and months. Rows of one time stay together. A series is in a window only if it has rows
on both sides of it, and one that is in no window is refused. The result is limited to 200 million rows."""
takes = ["source", "time", "horizon", "series", "stride", "size", "min_size", "gap", "windows"]

[exempt]
row_order = "Rows of one time keep the order of the source."

[arguments]
time = { required = true }
horizon = { kind = "span", required = true, help = "How far each window tests." }
stride = { kind = "span", help = "How far apart the cutoffs are. Default: the horizon, so that no row is tested twice." }
size = { kind = "span", excludes = ["min_size"], help = "How far back each window trains. Default: to the start, so that it expands." }
min_size = { kind = "span", help = "The least that an expanding window trains on. Default: the horizon." }
gap = { kind = "span", help = "How much is left out between training and test rows." }
windows = { kind = "integer", range = [1, inf], help = "Keep only this many of the latest windows." }

[columns]
window = { meaning = "The window, from 1 for the earliest." }
cutoff = { meaning = "The last time that it may train on." }
split = { meaning = "train or test." }
horizon = { meaning = "For a test row: how many of its series' times it is past the cutoff." }
*/
WITH
duckeval_source AS NOT MATERIALIZED (FROM {{ source }}),

-- In order: horizon, stride, gap, and the least that a window trains on.
spans AS MATERIALIZED (
    SELECT
        [{{ horizon }}, coalesce({{ stride }}, {{ horizon }}), coalesce({{ gap }}, '0'), coalesce({{ size }}, {{ min_size }}, {{ horizon }})] AS texts,
        list_transform(texts, lambda text: TRY_CAST(text AS DOUBLE)) AS counts,
        list_transform(texts, lambda text: CASE WHEN text = '0' THEN INTERVAL 0 DAY WHEN TRY_CAST(text AS DOUBLE) IS NULL THEN TRY_CAST(text AS INTERVAL) END) AS durations,
        CASE
            WHEN regexp_matches(texts::VARCHAR, '\d *MS?\b') THEN error('input: backtest_windows: M could be months or minutes. Spell it out, as in ''1 month''.')
            WHEN list_count(counts) = 4 AND counts[3] >= 0 AND least(counts[1], counts[2], counts[4]) > 0
                AND list_bool_and(list_transform(counts, lambda number: number % 1 = 0)) THEN true
            WHEN list_count(durations) = 4 AND durations[3] >= INTERVAL 0 DAY AND least(durations[1], durations[2], durations[4]) > INTERVAL 0 DAY THEN false
            ELSE error('input: backtest_windows: horizon, stride, size, min_size and gap must be above 0, and all whole numbers or all durations such as ''7 days''.')
        END AS in_rows
),

-- Each row travels whole: joining it back at the end would take more memory.
timed_rows AS MATERIALIZED (
    SELECT *, dense_rank() OVER (PARTITION BY series ORDER BY moment ASC) AS step, if((SELECT in_rows FROM spans), step, moment) AS place
    FROM (
        SELECT
            struct_pack(UNPACK(COLUMNS(*))) AS whole_row, row_number() OVER () AS arrival,
            {% if series %}respelt_id(src.{{ series }}){% else %}1{% endif %} AS series, src.{{ time }} AS raw_time, moment_of(src.{{ time }}) AS moment
        FROM duckeval_source AS src
    )
),

row_guard AS MATERIALIZED (
    SELECT CASE
        WHEN count(*) = 0 THEN error('input: backtest_windows: there are no rows to evaluate. Check the source and any filter.')
        WHEN count(moment) < count(*) THEN error(concat('input: backtest_windows: a row has ', max(time_fault(moment, raw_time, {{ time.text }})), '. Correct such rows, or filter them out.'))
        WHEN count(series) < count(*) THEN error('input: backtest_windows: some rows have no series. Correct such rows, or filter them out.')
        WHEN NOT (SELECT in_rows FROM spans) AND TRY_CAST(min(raw_time) AS DOUBLE) IS NOT NULL
            THEN error('input: backtest_windows: durations need dates or timestamps. For times that are numbers, give whole numbers of rows.')
        WHEN NOT (SELECT in_rows FROM spans) AND starts_with(typeof(min(raw_time)), 'ENUM')
            THEN error('input: backtest_windows: an ENUM cannot hold the cutoffs of durations. Cast the times to DATE or TIMESTAMP.')
        WHEN EXISTS (FROM (DESCRIBE FROM duckeval_source) WHERE lower(column_name) IN ('window', 'cutoff', 'split', 'horizon'))
            THEN error('input: backtest_windows: the source already has a column named window, cutoff, split or horizon. Rename it in a view or a query.')
        ELSE max(moment)
    END AS last_moment, min(moment) AS first_moment
    FROM timed_rows
),

extents AS MATERIALIZED (
    SELECT
        *,
        least(
            ceil(if(in_rows, steps / counts[2], (last_moment - first_moment) / (epoch(durations[2]) * 9e5))), {{ windows }}
        )::BIGINT AS most_windows
    FROM (SELECT series, max(step) AS steps, count(*) AS row_count FROM timed_rows GROUP BY series), spans, row_guard
),

-- Each span is taken back from the end of the data. A window trains on (train_from, train_to], and tests (test_from, test_to].
edges AS MATERIALIZED (
    SELECT series, back, ends[1] AS test_to, ends[2] AS test_from, ends[3] AS train_to, {% if size %}ends[4]{% else %}'-infinity'::DOUBLE{% endif %} AS train_from
    FROM (
        SELECT *, if(
            in_rows,
            list_transform([0, counts[1], counts[1] + counts[3], counts[1] + counts[3] + counts[4]], lambda span: steps - back * counts[2] - span),
            list_transform(
                [INTERVAL 0 DAY, durations[1], durations[1] + durations[3], durations[1] + durations[3] + durations[4]],
                lambda span: moment_before(last_moment, back * durations[2] + span)
            )
        ) AS ends
        FROM (SELECT *, unnest(range(most_windows)) AS back FROM extents)
        WHERE (SELECT CASE WHEN sum(most_windows * {% if size %}least(row_count, coalesce(counts[1] + counts[4], row_count) * row_count / steps){% else %}row_count{% endif %}) <= 4e8 THEN true ELSE error(
            'input: backtest_windows: the windows would hold over 200 million rows. Give windows, size or a longer stride.'
        ) END FROM extents)
    )
    -- By durations, the first row stands for the time up to the second.
    WHERE ends[4] >= if(in_rows, 0, first_moment - (SELECT coalesce(min(moment) - min(first_moment), 0) FROM timed_rows, row_guard WHERE moment > first_moment))
),

cutoffs AS MATERIALIZED (
    SELECT
        series, train_from, train_to, test_from, test_to, dense_rank() OVER (ORDER BY back DESC) AS "window",
        row_number() OVER (ORDER BY back DESC, series ASC)::INTEGER AS turn,
        max(step) FILTER (trains) AS last_step,
        if((SELECT in_rows FROM spans), arg_max(raw_time, moment) FILTER (trains), cast_to_type(
            CASE WHEN NOT (SELECT in_rows FROM spans) THEN make_timestamp(train_to::BIGINT)::VARCHAR
                || if(has_zone(any_value(raw_time)), '+00', '') END, any_value(raw_time)
        )) AS cutoff,
        count(*) FILTER (trains OR tests) AS row_count
    FROM (
        SELECT *, place <= train_to AS trains, place > test_from AS tests
        FROM timed_rows
        JOIN edges USING (series)
        WHERE place > train_from AND place <= test_to
    )
    GROUP BY series, back, train_from, train_to, test_from, test_to
    HAVING bool_or(trains) AND bool_or(tests)
),

length_guard AS (
    SELECT CASE WHEN count(*) = 0 THEN true ELSE error(concat(
        'input: backtest_windows: {% if series %}', count(*), ' series, such as ', min(series), ', are{% else %}the data is{% endif %} too short for even one window. ',
        'Use a shorter horizon, size or min_size{% if series %}, or filter them out{% endif %}.'
    )) END AS passed
    FROM extents
    ANTI JOIN cutoffs USING (series)
),

result AS MATERIALIZED (
    SELECT whole_row, arrival, turn, moment, "window", cutoff, if(place > test_from, 'test', 'train') AS split, CASE WHEN split = 'test' THEN step - last_step END AS horizon
    FROM timed_rows
    JOIN cutoffs USING (series)
    WHERE place > train_from AND place <= test_to AND (place <= train_to OR place > test_from)
),

verdict AS (
    SELECT CASE
        WHEN (SELECT last_moment FROM row_guard) IS NULL THEN NULL
        WHEN NOT (SELECT passed FROM length_guard) THEN NULL
        WHEN always_true(last_trained <= moment_of(cutoff) AND moment_of(cutoff) < first_tested)
            AND sum(size) = (SELECT sum(row_count) FROM cutoffs) THEN 'as expected'
        ELSE error('verdict: backtest_windows: a window lacks a row, or its cutoff does not lie between its training and its test rows')
    END AS verdict
    FROM (
        SELECT cutoff, count(*) AS size, max(moment) FILTER (split = 'train') AS last_trained, min(moment) FILTER (split = 'test') AS first_tested
        FROM result
        GROUP BY turn, cutoff
    )
)

SELECT unnest(result.whole_row), result."window", result.cutoff, result.split, result.horizon
FROM result
WHERE (SELECT verdict = 'as expected' FROM verdict)
ORDER BY result.turn ASC, result.moment ASC, result.arrival ASC

/*
[example]
working = "The last window tests day 5 and the one before it day 4, each trained on the three days before. Day 3 has only two."
rows = "(VALUES (1), (2), (3), (4), (5)) AS t(day)"
arguments = { time = "day", horizon = 1, size = 3 }
expect = { day = "[1, 2, 3, 4, 2, 3, 4, 5]", horizon = "[NULL, NULL, NULL, 1, NULL, NULL, NULL, 1]", cutoff = "[3, 3, 3, 3, 4, 4, 4, 4]" }
*/

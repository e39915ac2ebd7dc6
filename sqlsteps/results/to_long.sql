/*
summary = "Any result as a row a figure, to filter, join or plot."
row = "a row of the source and one of its metrics"
reads_result = true
convention = """
Every column outside `by` is a metric, and must hold numbers. NULLs are kept, where a plain UNPIVOT drops them.
Rows keep the order of the source, and metrics that of its columns. In Python, `by` defaults to the columns that say
which row of a result is which."""
takes = ["source", "by"]

[exempt]
row_order = "It keeps the order of its source."

[arguments.source]
help = "The result, or any table of figures."

[arguments.by]
help = "The columns that say which row is which. They are kept as they are."

[columns]
metric = { meaning = "The name of the source's column.", key = true }
value = { meaning = "Its value." }
*/
WITH
input_rows AS MATERIALIZED (
    SELECT row_number() OVER () AS duckeval_row, * FROM {{ source }} AS src
),

cells AS (
    SELECT
        duckeval_row AS row_place,
        {{ by | each('src.{name} AS by_{i},') }}
        [UNPACK(alias(COLUMNS(* EXCLUDE ({{ by | each('{name}, ', '') }}duckeval_row))))] AS metrics,
        [UNPACK(TRY_CAST(COLUMNS(* EXCLUDE ({{ by | each('{name}, ', '') }}duckeval_row)) AS DOUBLE))] AS numbers,
        [UNPACK(COLUMNS(* EXCLUDE ({{ by | each('{name}, ', '') }}duckeval_row))::VARCHAR)] AS texts
    FROM input_rows AS src
),

result AS MATERIALIZED (
    SELECT
        * EXCLUDE (metrics, numbers, texts),
        unnest(metrics) AS metric,
        unnest(numbers) AS value,
        unnest(texts) AS text,
        generate_subscripts(metrics, 1) AS column_place
    FROM cells
),

verdict AS (
    SELECT CASE
        WHEN any_value(rows_read) = 0 THEN error('input: to_long: there are no rows to evaluate. Check the source and any filter.')
        WHEN any_value(text_column) IS NOT NULL THEN error(concat(
            'input: to_long: column "', any_value(text_column), '" does not hold numbers. Name it in by.'
        ))
        WHEN always_true(figures = rows_read * metrics AND result_values = source_values) THEN 'as expected'
        ELSE error('verdict: to_long: there is not a row for each figure of the source')
    END AS verdict
    FROM
        (SELECT count(*) AS rows_read, max(len(metrics)) AS metrics, sum(list_count(numbers)) AS source_values FROM cells),
        (SELECT count(*) AS figures, count(value) AS result_values, min(metric) FILTER (text IS NOT NULL AND value IS NULL) AS text_column FROM result)
)

SELECT
    {{ by | each('result.by_{i} AS {name},') }}
    result.metric, result.value
FROM result
WHERE (SELECT verdict = 'as expected' FROM verdict)
ORDER BY result.row_place ASC, result.column_place ASC

/*
[example]
working = "Two slices with two figures each make four rows. The undefined precision stays."
rows = "(VALUES ('north', .5, .25), ('south', NULL, 0)) AS t(region, \"precision\", recall)"
arguments = { by = ["region"] }
expect = { region = "['north', 'north', 'south', 'south']", metric = "['precision', 'recall', 'precision', 'recall']", value = "[.5, .25, NULL, 0]" }
*/

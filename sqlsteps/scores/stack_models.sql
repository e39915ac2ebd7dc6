/*
summary = "Several models' columns as one, so that any step compares them with by = 'model'."
row = "an input row and a model"
passes_rows = true
convention = """
A row that any model lacks is missing for all of them, so that they are compared on the same rows. 'NA' counts as
missing where another model has a number. Other columns pass through, to serve later as `actual`, `by` or `weight`.
Beside a DOUBLE, a FLOAT is widened as it prints, so that 0.7 still reaches 0.7."""
takes = ["source", "models"]

[exempt]
row_order = "It keeps the order of its source, a model at a time."

[arguments.models]
kind = "columns"
holds = "number"
required = true
help = "The columns of scores or predictions, one a model."

[columns]
model = { meaning = "The name of the model's column.", key = true }
value = { meaning = "The model's score or prediction." }
*/
WITH
input_rows AS {{ source.storage }} (
    SELECT
        *,
        {{ models | each('is_missing_value(src.{name})', ' OR ') }}
        OR ({{ models | each('TRY_CAST(src.{name} AS DOUBLE) IS NOT NULL', ' OR ') }})
            AND ({{ models | each('is_missing_number(src.{name})', ' OR ') }}) AS duckeval_lacking
    FROM {{ source }} AS src
),

stacked AS NOT MATERIALIZED (
    {{ models | each('SELECT *, {text} AS duckeval_model, src.{name} AS duckeval_value, typeof(src.{name}) AS duckeval_type FROM input_rows AS src', '\n    UNION ALL\n    ') }}
),

guard AS (
    SELECT CASE
        WHEN bool_or(lower(column_name) IN ('model', 'value') AND NOT is_model) THEN error(
            'input: stack_models: the source already has a column named model or value. Rename it in a view or a query.'
        )
        WHEN bool_or(column_name = 'duckeval_value' AND column_type = 'FLOAT') AND bool_or(is_model AND column_type <> 'FLOAT') THEN error(
            'input: stack_models: beside a FLOAT column, the other models would lose digits. Cast them all to DOUBLE.'
        )
        ELSE true
    END AS passed
    FROM (
        SELECT *, lower(column_name) IN ({{ models | each('lower({text})', ', ') }}) AS is_model
        FROM (DESCRIBE FROM stacked)
    )
),

result AS MATERIALIZED (
    SELECT
        * EXCLUDE ({{ models | each('{name}, ', '') }}duckeval_lacking, duckeval_model, duckeval_value, duckeval_type),
        duckeval_model AS model,
        CASE
            WHEN duckeval_lacking THEN NULL
            WHEN duckeval_type = 'FLOAT' AND typeof(duckeval_value) = 'DOUBLE'
                THEN cast_to_type(TRY_CAST(duckeval_value AS FLOAT)::VARCHAR, duckeval_value)
            ELSE duckeval_value
        END AS value
    FROM stacked
),

verdict AS (
    SELECT CASE
        WHEN NOT any_value(passed) THEN NULL
        WHEN any_value(rows_read) = 0 THEN error('input: stack_models: there are no rows to evaluate. Check the source and any filter.')
        WHEN count(*) = len({{ models }}) AND always_true(row_count = rows_read AND value_count = complete_rows) THEN 'as expected'
        ELSE error('verdict: stack_models: the models do not all have the rows read, and the same gaps')
    END AS verdict
    FROM guard
    CROSS JOIN (SELECT count(*) AS rows_read, count(*) FILTER (NOT duckeval_lacking) AS complete_rows FROM input_rows)
    LEFT JOIN (SELECT count(*) AS row_count, count(value) AS value_count FROM result GROUP BY model) ON true
)

FROM result
WHERE (SELECT verdict = 'as expected' FROM verdict)

/*
[example]
working = "The new model lacks the second row, so the old model's .4 is set aside with it."
rows = "(VALUES (1, .9, .8), (0, .4, NULL)) AS t(y, old, new)"
arguments = { models = ["old", "new"] }
expect = { y = "[1, 0, 1, 0]", model = "['old', 'old', 'new', 'new']", value = "[.9, NULL, .8, NULL]" }
*/

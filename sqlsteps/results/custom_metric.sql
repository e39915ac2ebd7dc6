/*
summary = "Your own SQL aggregate as a metric, which can be sliced, pooled, bootstrapped and gated."
row = "a slice"
convention = """
The aggregate is SQL, and runs as you wrote it; it can call the formulas. A text file's columns reach it with the types
that fit the whole file. An aggregate passes over NULLs without a word, so a NULL in a column that it names
stops the step, unless `missing` is drop or keep. A weight must be a whole number, and repeats its row."""
takes = ["source", "name", "aggregate", "direction", "weight", "by", "missing"]

[exempt]
names = "The aggregate names the columns."
ranges = "Its column has the name that you give."

[arguments]
name = { kind = "name", required = true, help = "What to call the metric." }
aggregate = { kind = "sql", required = true, help = "A SQL aggregate over the source's columns, such as avg((abs(y - estimate) < 5)::INTEGER)." }
direction = { kind = "choice", choices = ["higher", "lower"], help = "Which way is better, if either is." }
missing = { choices = ["error", "drop", "keep"], help = "What a NULL in a column that the aggregate names does: stop the step, drop its row, or reach the aggregate." }

[columns]
direction = { meaning = "1 if higher is better, and -1 if lower is. The metric comes before it, under its name." }
*/
WITH
duckeval_source AS {{ source.storage }} (SELECT *, 0 AS duckeval_none FROM {{ source }}),

input_rows AS NOT MATERIALIZED (
    SELECT
        *,
        {{ by | each('src.{name} AS duckeval_by_{i},') }}
        {% if weight %}TRY_CAST(src.{{ weight }} AS DOUBLE){% else %}1e0{% endif %} AS duckeval_weight,
        coalesce(
            {% if weight %}
            weight_fault(duckeval_weight, src.{{ weight }}, {{ weight.text }}),
            CASE WHEN duckeval_weight % 1 <> 0 THEN concat('a weight that is no whole number in column ', {{ weight.text }}) END,
            {% endif %}
            CASE WHEN {{ missing }} <> 'keep' THEN duckeval_gap END
        ) AS duckeval_fault
    FROM (
        SELECT *, 'a missing value in column "' || duckeval_named[list_position(duckeval_present, 0)] || '" (NULL)' AS duckeval_gap
        FROM (
            SELECT
                *,
                [UNPACK(alias(COLUMNS(lambda named: named = 'duckeval_none' OR is_named_in(named, {{ aggregate.name }}))))] AS duckeval_named,
                [UNPACK(list_count([COLUMNS(lambda named: named = 'duckeval_none' OR is_named_in(named, {{ aggregate.name }}))]))] AS duckeval_present
            FROM duckeval_source
        )
    ) AS src
    WHERE duckeval_weight IS DISTINCT FROM 0
),

tally AS (
    SELECT
        {{ by | each('duckeval_by_{i} AS by_{i},') }}
        duckeval_fault AS fault, count(*) AS row_count, sum(duckeval_weight) AS weight
    FROM input_rows
    GROUP BY ALL
),

{% include "plain_guards.sql" %}

measured AS (
    SELECT
        {{ by | each('duckeval_by_{i},') }}
        count(*) AS duckeval_rows,
        if_finite({{ aggregate }}::DOUBLE) AS duckeval_value
    FROM (
        SELECT *{% if weight %}, unnest(range(duckeval_weight::BIGINT)) AS duckeval_copy{% endif +%}
        FROM input_rows
        WHERE duckeval_fault IS NULL AND (SELECT count(*) > 0 FROM slices)
    )
    {% if by %}
    GROUP BY {{ by | each('duckeval_by_{i}', ', ') }}
    {% endif %}
),

result AS MATERIALIZED (
    SELECT slice, duckeval_rows AS measured_rows, duckeval_value AS value
    FROM slices
    JOIN measured ON true{{ by | each(' AND by_{i} IS NOT DISTINCT FROM duckeval_by_{i}', '') }}
),

verdict AS (
    SELECT CASE
        WHEN lower({{ name.name }}) IN ({{ by | each('lower({text}), ', '') }}'rows', 'n', 'dropped', 'direction', 'metric')
            THEN error(concat('input: custom_metric: the name ', {{ name.text }}, ' is taken by another column of the result. Choose another.'))
        WHEN always_true(measured_rows = n) AND count(*) = count(DISTINCT slice) THEN 'as expected'
        ELSE error('verdict: custom_metric: the aggregate did not see each row read, or gave a slice two values')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    WHERE row_count > 0
)

SELECT
    {{ by | each('slices.by_{i} AS {name},') }}
    slices.row_count AS "rows", slices.n::BIGINT AS n, result.value AS {{ name }},
    CASE {{ direction }} WHEN 'higher' THEN 1 WHEN 'lower' THEN -1 END AS direction, slices.dropped
FROM slices
LEFT JOIN result USING (slice)
WHERE (SELECT verdict = 'as expected' FROM verdict)
ORDER BY slices.slice ASC

/*
[example]
working = "Two of the three estimates are within 2 of the truth."
rows = "(VALUES (10, 11), (20, 25), (30, 30)) AS t(y, estimate)"
arguments = { name = "close", aggregate = "avg((abs(y - estimate) <= 2)::INTEGER)", direction = "higher" }
expect = { direction = "[1]", close = "[2 / 3]" }
*/

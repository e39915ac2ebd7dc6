/*
summary = "What kind of values some columns hold, so that evaluate can choose its task."
row = "a column"
takes = ["source", "surveyed"]

[arguments.surveyed]
kind = "columns"
required = true
help = "The columns to look at."

[columns]
name = { meaning = "The column.", key = true }
present = { meaning = "Values that are not NULL." }
numbers = { meaning = "Values that can be read as numbers." }
lists = { meaning = "Values that are lists, or spell one." }
fractions = { meaning = "Numbers that are not whole." }
lowest = { meaning = "The lowest number." }
highest = { meaning = "The highest number." }
distinct_numbers = { meaning = "Roughly how many different numbers there are." }
*/
WITH cells AS (
    WITH input_rows AS NOT MATERIALIZED (FROM {{ source }})
    {{ surveyed | each('SELECT {text} AS name, src.{name} IS NOT NULL AS present, TRY_CAST(src.{name} AS DOUBLE) AS number, CASE WHEN number IS NULL THEN listed_labels(src.{name}) IS NOT NULL END AS is_list FROM input_rows AS src', '\n    UNION ALL\n    ') }}
)

SELECT
    name,
    count_if(present)::BIGINT AS present,
    count(number) AS numbers,
    count(*) FILTER (is_list) AS lists,
    count_if(number <> floor(number))::BIGINT AS fractions,
    min(if_finite(number)) AS lowest,
    max(if_finite(number)) AS highest,
    approx_count_distinct(number) AS distinct_numbers
FROM cells
GROUP BY name

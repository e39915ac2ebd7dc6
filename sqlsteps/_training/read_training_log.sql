/*
summary = "What training recorded, as a row a figure."
row = "an iteration, a split and a metric"
convention = "Each curve is kept together, in the order in which the library gave them. NaN and infinity become NULL."
takes = ["source"]
picture = { kind = "log" }

[columns]
iteration = { meaning = "The boosting round, the epoch or the number of trees, from 1.", key = true }
split = { meaning = "The rows that were measured: train, validation, oob, or the library's name for them.", key = true }
metric = { meaning = "What was measured.", key = true }
value = { meaning = "Its value.", undefined = "the library recorded NaN or infinity" }
*/
WITH
entries AS MATERIALIZED (
    SELECT src.place, src.iteration, src.split, src.metric, src.value FROM {{ source }} AS src
),

result AS MATERIALIZED (
    SELECT
        iteration::BIGINT AS iteration,
        split,
        metric,
        CASE WHEN isfinite(min(value)) THEN min(value)::DOUBLE END AS value,
        count(*) AS copies,
        min(min(place)) OVER (PARTITION BY split, metric) AS curve_place
    FROM entries
    GROUP BY iteration, split, metric
),

verdict AS (
    SELECT CASE
        WHEN max(copies) > 1 THEN error(concat(
            'input: read_training_log: two curves are both ',
            min(concat('"', metric, '" of split "', split, '"')) FILTER (copies > 1), '. Give each a name of its own.'
        ))
        WHEN min(iteration) >= 1 AND (count(*), count(value)) = (SELECT (count(*), count(*) FILTER (isfinite(value))) FROM entries)
            THEN 'as expected'
        ELSE error('verdict: read_training_log: there is not a row for each recorded figure, or iterations start before 1')
    END AS verdict
    FROM result
)

SELECT result.iteration, result.split, result.metric, result.value
FROM result
WHERE (SELECT verdict = 'as expected' FROM verdict)
ORDER BY result.curve_place ASC, result.iteration ASC

/*
[example]
working = "The training loss was recorded first, so its curve comes first. The out-of-bag loss diverged in round 2."
rows = """(VALUES (0, 1, 'train', 'loss', .5), (1, 1, 'oob', 'loss', .75), (2, 2, 'train', 'loss', .25),
    (3, 2, 'oob', 'loss', 'inf'::DOUBLE)) AS t(place, iteration, split, metric, value)"""
arguments = {}
expect = { iteration = "[1, 2, 1, 2]", split = "['train', 'train', 'oob', 'oob']", value = "[.5, .25, .75, NULL]" }
*/

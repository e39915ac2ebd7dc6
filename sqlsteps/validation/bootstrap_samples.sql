/*
summary = "The rows, with how often each is drawn in each bootstrap sample."
row = "an input row, in each sample"
passes_rows = true
convention = """
A sample draws as many rows, or entities, as there are, with replacement, and within each class if stratified. The rows
that it misses, about 37%, are out of bag and test. A model trained so has seen only 63% of the rows, so its score is a
little low. For intervals on predictions that you already have, use bootstrap. Rows times samples are limited to 200 million."""
takes = ["source", "id", "samples", "stratify", "entity", "seed"]

[exempt]
row_order = "It keeps the order of its source."

[arguments]
id = { unless = ["entity"], help = "The column that identifies a row." }
entity = { help = "The column of rows that belong together, and so are drawn together." }
samples = { kind = "integer", range = [1, 100000], default = 25, help = "How many samples." }

[columns]
sample = { meaning = "The sample, from 1." }
in_bag = { meaning = "How many times the row is in it." }
split = { meaning = "train if it is, and test if it is out of bag." }
*/
{% set added = "['sample', 'in_bag', 'split']" %}
WITH
{% include "split_units.sql" %}

numbered AS MATERIALIZED (
    SELECT
        unit, stratum,
        row_number() OVER (PARTITION BY stratum ORDER BY unit ASC) AS number,
        count(*) OVER (PARTITION BY stratum) AS members,
        draw_key(concat({{ seed }}, ' unit ', unit)) AS unit_key
    FROM units
),

sample_keys AS MATERIALIZED (
    SELECT sample, draw_key(concat({{ seed }}, ' sample ', sample)) AS sample_key
    FROM generate_series(1, {{ samples }}) AS t(sample)
    WHERE (SELECT CASE WHEN rows_read * {{ samples }} <= 200_000_000 THEN true ELSE error(concat(
        'input: bootstrap_samples: ', rows_read, ' rows in {{ samples }} samples are over the limit of 200 million. Use fewer samples.'
    )) END FROM row_guard)
),

-- Each unit makes one draw from its class.
draws AS (
    SELECT sample, stratum, ceil(uniform_draw(unit_key, sample_key) * members)::BIGINT AS number, count(*) AS times
    FROM numbered, sample_keys
    GROUP BY ALL
),

result AS MATERIALIZED (
    SELECT duckeval_place, unit, sample, coalesce(times, 0) AS in_bag, if(in_bag > 0, 'train', 'test') AS split
    FROM (SELECT unit, stratum, number, sample FROM numbered, sample_keys)
    LEFT JOIN draws USING (sample, stratum, number)
    JOIN keyed_rows USING (unit)
),

verdict AS (
    SELECT CASE
        WHEN (SELECT rows_read FROM row_guard) = sum(size) / {{ samples }}::DOUBLE AND always_true(fewest = most)
            AND sum(most) = {{ samples }} * (SELECT count(*) FROM numbered) THEN 'as expected'
        ELSE error('verdict: bootstrap_samples: a sample does not hold every row once and draw as many units as there are')
    END AS verdict
    FROM (SELECT count(*) AS size, min(in_bag) AS fewest, max(in_bag) AS most FROM result GROUP BY sample, unit)
)

SELECT duckeval_source.* EXCLUDE (duckeval_place), result.sample, result.in_bag, result.split
FROM duckeval_source
JOIN result USING (duckeval_place)
WHERE (SELECT verdict = 'as expected' FROM verdict)
ORDER BY result.sample ASC, duckeval_place ASC

/*
[example]
working = "Each class has one row, which its one draw must take, in both samples."
rows = "(VALUES (1, 'a'), (2, 'b')) AS t(id, y)"
arguments = { id = "id", stratify = "y", samples = 2 }
expect = { sample = "[1, 1, 2, 2]", in_bag = "[1, 1, 1, 1]" }
*/

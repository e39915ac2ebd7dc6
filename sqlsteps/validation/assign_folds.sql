/*
summary = "The rows, each dealt into a fold for cross-validation."
row = "an input row, in each repeat"
passes_rows = true
convention = """
Folds follow from the ids and the seed, never from the order of the rows. Without entity their sizes differ by one row at
most, in all and within each class. Entities are dealt in order of size, so folds are as even as a shuffle allows; with
stratify, an entity counts under the rarest class that it has. A class with fewer rows or entities than folds is refused."""
takes = ["source", "id", "folds", "stratify", "entity", "repeats", "seed"]

[exempt]
row_order = "It keeps the order of its source."

[arguments]
id = { unless = ["entity"], help = "The column that identifies a row." }
entity = { help = "The column of rows that belong together, and so share a fold." }
folds = { kind = "integer", range = [2, inf], default = 5, help = "How many folds." }

[columns]
repeat = { meaning = "The repeat, from 1.", only_with = "repeats" }
fold = { meaning = "The fold in which the row is tested, from 1." }
*/
WITH
{% if repeats %}
{% set added = "['fold', 'repeat']" %}
{% include "split_units.sql" %}
{% else %}
{% set added = "['fold']" %}
{% include "split_units.sql" %}
{% endif %}

asked AS (SELECT {{ folds }} AS wanted),

shuffled AS (
    SELECT
        * EXCLUDE (size, stratum_rows{% if not entity %}, unit{% endif %}),
        row_number() OVER (
            {% if entity %}
            PARTITION BY repeat, stratum ORDER BY stratum_rows DESC, size DESC,
            {% else %}
            {% if repeats %}PARTITION BY repeat {% endif %}ORDER BY {% if stratify %}stratum ASC,{% endif +%}
            {% endif %}
            shuffle_place(concat({{ seed }}, ' ', repeat), unit) ASC
        ) - 1 AS turn
    FROM units, generate_series(1, coalesce({{ repeats }}, 1)) AS t(repeat)
),

result AS MATERIALIZED (
    {% if entity %}
    -- Each round of the deal starts at a random fold.
    SELECT duckeval_place, repeat, (turn + text_hash(concat_ws(' ', {{ seed }}, repeat, stratum, turn // {{ folds }}))) % {{ folds }} + 1 AS fold, unit
    FROM shuffled
    JOIN keyed_rows USING (unit)
    {% else %}
    SELECT duckeval_place, repeat, turn % {{ folds }} + 1 AS fold FROM shuffled
    {% endif %}
),

-- Places run from 1 to the number of rows, so their count and the sums of their hashes show each row exactly once.
verdict AS (
    SELECT CASE
        WHEN (SELECT rows_read FROM row_guard) = 0 THEN NULL
        {% set needed = "(SELECT wanted FROM asked)" %}
        {% set parts = "folds" %}
        {% include "enough_units.sql" %}
        {% if entity %}
        WHEN EXISTS (SELECT 1 FROM result GROUP BY repeat, unit HAVING min(fold) <> max(fold))
            THEN error('verdict: assign_folds: an entity is in two folds')
        {% endif %}
        WHEN count(*) = coalesce({{ repeats }}, 1) AND always_true(
            folds = {{ folds }} AND {% if not entity %}spread <= 1 AND {% endif %}places = (SELECT sum(number_hash(duckeval_place)) FROM keyed_rows)
        ) THEN 'as expected'
        ELSE error('verdict: assign_folds: some row is not tested exactly once, or the folds are not all filled evenly')
    END AS verdict
    FROM (
        SELECT count(*) AS folds, max(size) - min(size) AS spread, sum(places) AS places
        FROM (SELECT repeat, count(*) AS size, sum(number_hash(duckeval_place)) AS places FROM result GROUP BY repeat, fold)
        GROUP BY repeat
    )
)

SELECT duckeval_source.* EXCLUDE (duckeval_place), {% if repeats %}result.repeat, {% endif %}result.fold
FROM duckeval_source
JOIN result USING (duckeval_place)
WHERE (SELECT verdict = 'as expected' FROM verdict)
ORDER BY {% if repeats %}result.repeat ASC, {% endif %}duckeval_place ASC

/*
[example]
working = "Two folds must each get one row of each class, whichever way the shuffle falls."
rows = "(VALUES (1, 'a'), (2, 'a'), (3, 'b'), (4, 'b')) AS t(id, y)"
arguments = { id = "id", stratify = "y", folds = 2 }
only = "fold = 1"
expect = { y = "['a', 'b']", fold = "[1, 1]" }
*/

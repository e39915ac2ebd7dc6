/*
summary = "That no row, entity or later moment leaks from one side of a split into another."
row = "a side of the split"
convention = """
It refuses an id or an entity that is on two sides, and a row that is later than the first test row. The test side is
the one named test or holdout. With `sequence`, every side must end no later than the next begins. Times are numbers, dates
or timestamps. The check is made within each slice of `by`."""
takes = ["source", "split", "id", "entity", "time", "sequence", "by"]

[arguments]
split = { kind = "column", required = true, help = "The column that says which side each row is on." }
id = { unless = ["entity", "time"], help = "The column that identifies a row." }
entity = { help = "The column of rows that belong together, such as a customer's." }
sequence = { kind = "labels", needs = ["time"], help = "Every side, earliest first." }

[columns]
split = { meaning = "The side.", key = true }
rows = { meaning = "Its rows." }
share = { meaning = "Their share of the slice.", range = [0, 1] }
ids = { meaning = "Its different ids." }
entities = { meaning = "Its different entities." }
first_time = { meaning = "Its earliest time, as text." }
last_time = { meaning = "Its latest time." }
*/
WITH
input_rows AS {{ source.storage }} (
    SELECT
        {{ by | each('src.{name} AS by_{i},') }}
        src.{{ split }} AS side,
        {% if id %}src.{{ id }}{% else %}NULL::INTEGER{% endif %} AS id,
        {% if entity %}src.{{ entity }}{% else %}NULL::INTEGER{% endif %} AS entity,
        {% if time %}
        src.{{ time }} AS raw_time,
        moment_of(src.{{ time }}) AS moment,
        {% else %}
        NULL::INTEGER AS raw_time, NULL::INTEGER AS moment,
        {% endif %}
    FROM {{ source }} AS src
),

tally AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i},') }}
        side, count(*) AS row_count, min(moment) AS first_moment, max(moment) AS last_moment,
        arg_min(raw_time, moment)::VARCHAR AS first_time, arg_max(raw_time, moment)::VARCHAR AS last_time,
        coalesce(
            {% if id %}
            key_fault(is_missing_value(id), id, {{ id.text }}),
            {% endif %}
            {% if entity %}
            key_fault(is_missing_value(entity), entity, {{ entity.text }}),
            {% endif %}
            {% if time %}
            time_fault(moment, raw_time, {{ time.text }}),
            {% endif %}
            NULL
        ) AS fault
    FROM input_rows
    GROUP BY ALL
),

sides AS MATERIALIZED (
    SELECT
        {% include "slice_number.sql" %}
        *,
        lower(label_key(side)) AS name,
        {% if sequence %}
        list_position(list_transform({{ sequence }}, lambda label: lower(label_key(label))), name) AS turn
        {% else %}
        (name IN ('test', 'holdout'))::INTEGER AS turn
        {% endif %}
    FROM tally
),

sided_rows AS NOT MATERIALIZED (
    SELECT slice, name, id, entity
    FROM input_rows
    JOIN {{ hashed('(FROM sides WHERE fault IS NULL)') }} AS sides
        ON input_rows.side = sides.side{{ by | each(' AND input_rows.by_{i} IS NOT DISTINCT FROM sides.by_{i}', '') }}
),

-- A row for each id and each entity, with the first and the last of the sides that it is on.
members AS MATERIALIZED (
    SELECT slice, role, one, another, count(*) AS members, min(member) AS example
    FROM (
        SELECT slice, 'id' AS role, id_key(id) AS member, min(name) AS one, max(name) AS another FROM sided_rows WHERE id IS NOT NULL GROUP BY ALL
        UNION ALL
        SELECT slice, 'entity', id_key(entity), min(name), max(name) FROM sided_rows WHERE entity IS NOT NULL GROUP BY ALL
    )
    GROUP BY ALL
),

result AS MATERIALIZED (
    SELECT *, "rows" / sum("rows") OVER (PARTITION BY slice)::DOUBLE AS share
    FROM (
        SELECT
            {{ by | each('any_value(by_{i}) AS by_{i},') }}
            slice, name, turn, min(trim(side::VARCHAR)) AS split, sum(row_count)::BIGINT AS "rows",
            min(first_moment) AS first_moment, max(last_moment) AS last_moment,
            arg_min(first_time, first_moment) AS first_time, arg_max(last_time, last_moment) AS last_time
        FROM sides
        GROUP BY slice, name, turn
    )
    LEFT JOIN (
        SELECT slice, one AS name, sum(members) FILTER (role = 'id')::BIGINT AS ids, sum(members) FILTER (role = 'entity')::BIGINT AS entities
        FROM members
        GROUP BY ALL
    ) USING (slice, name)
),

verdict AS (
    SELECT CASE
        WHEN rows_read IS NULL THEN error('input: check_split: there are no rows to evaluate. Check the source and any filter.')
        WHEN fault IS NOT NULL THEN error(concat('input: check_split: ', faulty_rows, ' of ', rows_read, ' rows cannot be checked, such as one with ', left(fault, 300), '. Correct such rows, or filter them out.'))
        WHEN len(names) < 2 THEN error(concat('input: check_split: column ', {{ split.text }}, ' has only the side ', names::VARCHAR, ', so nothing is held out.'))
        WHEN shared IS NOT NULL THEN error(concat('input: check_split: ', shared))
        {% if time %}
        WHEN NOT has_turns THEN error(concat('input: check_split: it is not plain in which order the sides ', names[:8]::VARCHAR, ' come. Name them all in sequence, earliest first.'))
        WHEN late IS NOT NULL THEN error(concat('input: check_split: ', late, '. Split by time, so that no model is judged on its own past.'))
        {% endif %}
        WHEN rows_read = (SELECT sum("rows") FROM result WHERE {% if id %}ids BETWEEN 1 AND "rows"{% else %}true{% endif %}) THEN 'as expected'
        ELSE error('verdict: check_split: the sides do not add up to the rows read')
    END AS verdict
    FROM (
        SELECT
            sum(row_count) AS rows_read, sum(row_count) FILTER (fault IS NOT NULL OR name IS NULL) AS faulty_rows,
            max(coalesce(fault, label_fault(name, side, {{ split.text }}))) AS fault,
            list_sort(list_distinct(list(name)), 'ASC') AS names, count(turn) = count(*) AND max(turn) > 0 AS has_turns
        FROM sides
    ), (
        SELECT arg_max(concat(
            members, if(role = 'id', ' ids', ' entities'), ' are in both ', one, ' and ', another, ', such as ', example,
            '. Put each ', role, ' on one side only.'
        ), concat(role, members + 1e15::BIGINT, one, another, example)) AS shared
        FROM members
        WHERE one <> another
    ), (
        SELECT min(concat(earlier.split, ' has rows as late as ', earlier.last_time, ', and ', later.split, ' begins at ', later.first_time)) AS late
        FROM result AS earlier
        JOIN result AS later ON earlier.slice = later.slice AND earlier.turn < later.turn AND earlier.last_moment > later.first_moment
    )
)

SELECT
    {{ by | each('result.by_{i} AS {name},') }}
    {{ weighted_columns }}
FROM result
WHERE (SELECT verdict = 'as expected' FROM verdict)
ORDER BY result.slice ASC, result.turn ASC, result.name ASC

/*
[example]
working = "Customer a has both training rows, and customer b the one test row, which comes after them."
rows = "(VALUES (1, 'a', 10, 'train'), (2, 'a', 11, 'train'), (3, 'b', 12, 'test')) AS t(id, customer, day, part)"
arguments = { split = "part", id = "id", entity = "customer", time = "day" }
expect = { split = "['train', 'test']", rows = "[2, 1]", ids = "[2, 1]", entities = "[1, 1]" }
*/

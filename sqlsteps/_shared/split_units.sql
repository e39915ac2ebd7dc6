{# source → duckeval_source, keyed_rows (duckeval_place, unit, class, moment), row_guard (rows_read), units (unit, size,
   stratum, stratum_rows). A unit is an entity, or else a row. `added` lists the columns that the step adds. #}
duckeval_source AS MATERIALIZED (SELECT *, row_number() OVER () AS duckeval_place FROM {{ source }}),

keyed_rows AS MATERIALIZED (
    SELECT
        duckeval_place,
        {% if entity or id %}id_key(src.{{ entity or id }}){% else %}duckeval_place{% endif %} AS unit,
        {% if id and entity %}id_key(src.{{ id }}){% else %}NULL{% endif %} AS id,
        {% if stratify %}trim(src.{{ stratify }}::VARCHAR){% else %}0{% endif %} AS class,
        {% if time %}moment_of(src.{{ time }}){% else %}0{% endif %} AS moment,
        coalesce(
            {% if id %}
            key_fault(is_missing_value(src.{{ id }}), src.{{ id }}, {{ id.text }}),
            {% endif %}
            {% if entity %}
            key_fault(is_missing_value(src.{{ entity }}), src.{{ entity }}, {{ entity.text }}),
            {% endif %}
            {% if stratify %}
            key_fault(is_missing_value(src.{{ stratify }}), src.{{ stratify }}, {{ stratify.text }}),
            {% endif %}
            {% if time %}
            time_fault(moment_of(src.{{ time }}), src.{{ time }}, {{ time.text }}),
            {% endif %}
            NULL
        ) AS fault
    FROM duckeval_source AS src
),

row_guard AS MATERIALIZED (
    SELECT CASE
        WHEN count(*) = 0 THEN error('input: {{ this }}: there are no rows to evaluate. Check the source and any filter.')
        WHEN count(fault) > 0 THEN error(concat(
            'input: {{ this }}: ', count(fault), ' of ', count(*), ' rows cannot be used, such as one with ', left(max(fault), 300), '. Correct such rows, or filter them out.'
        ))
        {% if id %}
        WHEN any_value(repeated) IS NOT NULL THEN error(concat(
            'input: {{ this }}: column ', {{ id.text }}, ' repeats ids, such as ', any_value(repeated), '. If those rows belong together, give it as entity.'
        ))
        {% endif %}
        WHEN EXISTS (FROM (DESCRIBE FROM duckeval_source) WHERE lower(column_name) IN {{ added }})
            THEN error(concat('input: {{ this }}: the source already has a column named like one of ', {{ added }}::VARCHAR, '. Rename it in a view or a query.'))
        ELSE count(*)
    END AS rows_read
    FROM keyed_rows
    {% if id %}
    CROSS JOIN (
        SELECT min(key) AS repeated FROM (SELECT {% if entity %}id{% else %}unit{% endif %} AS key FROM keyed_rows GROUP BY key HAVING count(*) > 1)
    )
    {% endif %}
),

{% if entity %}
-- An entity with several classes counts under the rarest of them, which most needs to be shared out.
units AS MATERIALIZED (
    SELECT unit, sum(class_rows) AS size, unnest(first({stratum: class, stratum_rows: class_rows} ORDER BY class_units ASC, class ASC))
    FROM (SELECT unit, class, count(*) AS class_rows, count(*) OVER (PARTITION BY class) AS class_units FROM keyed_rows GROUP BY unit, class)
    WHERE (SELECT rows_read > 0 FROM row_guard)
    GROUP BY unit
),
{% else %}
units AS NOT MATERIALIZED (
    SELECT duckeval_place, unit, 1 AS size, class AS stratum, 1 AS stratum_rows FROM keyed_rows WHERE (SELECT rows_read > 0 FROM row_guard)
),
{% endif %}

class_sizes AS MATERIALIZED (
    SELECT class, {% if entity %}count(DISTINCT unit){% else %}count(*){% endif %} AS members FROM keyed_rows GROUP BY class
),

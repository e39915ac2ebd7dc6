{# The body of a CTE: the table named by `rows` → a row for each figure (by_1…, slice_values, metric, part, value, n, place).
   In a table with a metric column, the other columns are parts of that metric; otherwise each column is a metric. #}
SELECT
    {{ by | each('by_{i},') }}
    {% include "slice_values.sql" %}
    lower(coalesce(fields['metric'], entry['key'])) AS metric,
    if(fields['metric'] IS NULL, 'value', lower(entry['key'])) AS part,
    figure_of(entry['value']) AS value,
    TRY_CAST(coalesce(fields['n'], fields['support']) AS DOUBLE) AS n,
    place
FROM (
    SELECT *, unnest(map_entries(fields)) AS entry, generate_subscripts(map_entries(fields), 1) AS place
    FROM (
        SELECT
            {{ by | each('duckeval_row.{name} AS by_{i},') }}
            to_json(duckeval_row)::MAP(VARCHAR, VARCHAR) AS fields
        FROM {{ rows }} AS duckeval_row
    )
)
WHERE lower(entry['key']) NOT IN ({{ by | each('lower({text}), ', '') }}'metric')

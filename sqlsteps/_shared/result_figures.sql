{# The body of a CTE: the table named by `rows` → a row for each figure (by_1…, slice_values, metric, part, value, n, place).
   In a table with a metric column, the other columns are parts of that metric; otherwise each column is a metric.
   The value of a result of pool_folds is its pooled one. #}
SELECT
    {{ by | each('by_{i},') }}
    {% include "slice_values.sql" %}
    {% if run or model %}
    run,
    {% endif %}
    {% if model %}
    model,
    {% endif %}
    {% if weight %}
    weight,
    {% endif %}
    CASE figure_of(fields['direction']) WHEN 1 THEN 'higher' WHEN -1 THEN 'lower' END AS own_direction,
    lower(coalesce(fields['metric'], entry['key'])) AS metric,
    if(fields['metric'] IS NULL OR entry['key'] = 'pooled', 'value', lower(entry['key'])) AS part,
    figure_of(entry['value']) AS value,
    TRY_CAST(coalesce(fields['n'], fields['support']) AS DOUBLE) AS n,
    place
FROM (
    SELECT *, unnest(map_entries(fields)) AS entry, generate_subscripts(map_entries(fields), 1) AS place
    FROM (
        SELECT
            {{ by | each('duckeval_row.{name} AS by_{i},') }}
            {% if run %}
            respelt_id(duckeval_row.{{ run }}) AS run,
            {% endif %}
            {% if model %}
            duckeval_row.{{ model }}::VARCHAR AS model,
            {fold: respelt_id(duckeval_row.{{ fold }}), repeat: {% if repeat %}respelt_id(duckeval_row.{{ repeat }}){% else %}1{% endif %}} AS run,
            {% endif %}
            {% if weight %}
            TRY_CAST(duckeval_row.{{ weight }} AS DOUBLE) AS weight,
            {% endif %}
            to_json(duckeval_row)::MAP(VARCHAR, VARCHAR) AS fields
        FROM {{ rows }} AS duckeval_row
    )
)
WHERE lower(entry['key']) NOT IN ({{ by | each('lower({text}), ', '') }}'metric', 'direction')
    {% if run %}
    AND lower(entry['key']) <> lower({{ run.name }})
    {% endif %}
    {% if model %}
    AND lower(entry['key']) NOT IN (lower({{ model.name }}), lower({{ fold.name }}){% if repeat %}, lower({{ repeat.name }}){% endif %})
    {% endif %}

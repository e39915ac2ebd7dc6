{# source → slices, cluster_rows (slice, cluster, weight, and numbers for the features, or id and run) #}
{% set vector = features %}
{% set needs_finite = true %}
input_rows AS {{ source.storage }} (
    SELECT
        {{ by | each('by_{i},') }}
        {% if features %}duckeval_numbers AS numbers{% else %}id_key(raw_id) AS id, id_key(raw_run) AS run{% endif %},
        label, weight,
        coalesce(
            {% if weight %}
            weight_fault(weight, raw_weight, {{ weight.text }}),
            {% endif %}
            {% if features %}
            duckeval_fault
            {% else %}
            key_fault(is_missing_value(raw_id), raw_id, {{ id.text }}), key_fault(is_missing_value(raw_run), raw_run, {{ run.text }})
            {% endif %}
        ) AS fault
    FROM (
        SELECT
            {{ by | each('src.{name} AS by_{i},') }}
            src.{{ cluster }} AS label,
            {% if features %}
            {% include "vector_columns.sql" %}
            {% else %}
            src.{{ id }} AS raw_id,
            src.{{ run }} AS raw_run,
            {% endif %}
            {% include "weight_column.sql" %}
        FROM {{ source }} AS src
    )
    WHERE weight IS DISTINCT FROM 0
),

labelled AS MATERIALIZED (
    SELECT * REPLACE (coalesce(fault, label_fault(label_key(label), label, {{ cluster.text }})) AS fault), cased_label(label_key(label), {{ label_case }}) AS predicted
    FROM (
        SELECT
            {{ by | each('by_{i},') }}
            label, fault,
            {% if features %}
            len(numbers) AS width,
            {% endif %}
            {% include "weight_total.sql" %}
            count(*) AS row_count
        FROM input_rows
        GROUP BY ALL
    )
),

{% include "cluster_guard.sql" %}

named_clusters AS MATERIALIZED (
    SELECT DISTINCT {{ by | each('by_{i}, ', '') }}label, slice, dense_rank() OVER (ORDER BY slice ASC, predicted ASC)::INTEGER AS cluster, predicted AS name
    FROM checked
    WHERE fault IS NULL AND NOT is_noise
    {% if features %}
    QUALIFY CASE WHEN width = max(width) OVER (PARTITION BY slice) AND width > 0 THEN true ELSE error(concat(
        'input: {{ this }}: the arrays of features differ in length, or are empty: ', row_count, ' rows have ', width, '.'
    )) END
    {% endif %}
),

cluster_rows AS NOT MATERIALIZED (
    SELECT
        slice, cluster, weight,
        {% if features and missing == 'drop' %}
        list_transform(numbers, lambda number: coalesce(number, 0)) AS numbers -- DuckDB's distances see NULLs even in rows filtered out
        {% else %}
        {% if features %}numbers{% else %}id, run{% endif +%}
        {% endif %}
    FROM input_rows
    JOIN {{ hashed('named_clusters') }} AS clusters
        ON input_rows.label = clusters.label{{ by | each(' AND input_rows.by_{i} IS NOT DISTINCT FROM clusters.by_{i}', '') }}
    {% if missing == 'drop' %}
    WHERE fault IS NULL
    {% endif %}
),

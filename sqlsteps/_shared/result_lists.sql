{# source, judgments → slices, lists (slice, list, query, weight, size), listed_items (list, item, score, grade), grades (query, item, grade):
   a list is one query's results in one slice. #}
{% if judgments %}
duckeval_judgments AS NOT MATERIALIZED (
    SELECT src.{{ query }} AS raw_query, src.{{ item }} AS raw_item, src.{{ relevance }} AS raw_grade FROM {{ judgments }} AS src
),

{% endif %}
input_rows AS {{ source.storage }} (
    SELECT
        {{ by | each('by_{i},') }}
        raw_query, score, weight,
        {% if judgments or ties == 'trec' %}id_key(raw_item){% else %}respelt_id(raw_item){% endif %} AS item,
        {% if judgments %}
        typeof(raw_item) AS item_type,
        {% else %}
        grade, raw_grade,
        {% endif %}
        coalesce(
            {% if weight %}
            CASE WHEN weight = 0 THEN NULL ELSE weight_fault(weight, raw_weight, {{ weight.text }}) END,
            {% endif %}
            {% if item %}
            key_fault(is_missing_value(raw_item), raw_item, {{ item.text }}),
            {% endif %}
            {% if not judgments %}
            number_fault(isfinite(grade), grade, raw_grade, concat({{ relevance.text }}, ', which is read as no judgments are given'), 'an infinite grade'),
            {% endif %}
            number_fault(NOT is_nan(score), score, raw_score, {{ score.text }}, NULL)
        ) AS fault
    FROM (
        SELECT
            {{ by | each('src.{name} AS by_{i},') }}
            src.{{ query }} AS raw_query,
            {% if item %}src.{{ item }}{% else %}NULL{% endif %} AS raw_item,
            src.{{ score }} AS raw_score,
            TRY_CAST(src.{{ score }} AS DOUBLE) AS score,
            {% if not judgments %}
            src.{{ relevance }} AS raw_grade,
            amount_of(src.{{ relevance }}) AS grade,
            {% endif %}
            {% include "weight_column.sql" %}
        FROM {{ source }} AS src
    )
),

-- A query of weight 0 is absent, which is not the same as having no results.
seen AS MATERIALIZED (
    SELECT * REPLACE (coalesce(fault, key_fault(is_missing_value(raw_query), raw_query, {{ query.text }})) AS fault), id_key(raw_query) AS query
    FROM (
        SELECT
            {{ by | each('by_{i},') }}
            raw_query, fault, weight IS NOT DISTINCT FROM 0 AS is_absent,
            {% include "weight_total.sql" %}
            count(*) AS row_count
        FROM input_rows
        GROUP BY ALL
    )
),

{% if judgments %}
{% include "judged_queries.sql" %}
{% else %}
tally AS (FROM seen WHERE NOT is_absent),
{% endif %}

{% include "plain_guards.sql" %}

lists AS MATERIALIZED (
    SELECT
        slice, query, row_number() OVER ()::INTEGER AS list, sum(if(fault IS NULL, row_count, 0)) AS size,
        safe_ratio(sum(if(fault IS NULL, weight, 0)), size) AS weight
    FROM checked
    WHERE NOT is_missing_value(query)
    GROUP BY slice, query
    {% if not judgments %}
    HAVING size > 0
    {% endif %}
),

named AS (SELECT {{ by | each('by_{i}, ', '') }}raw_query, list FROM checked JOIN lists USING (slice, query) WHERE fault IS NULL AND row_count > 0),

listed_items AS MATERIALIZED (
    SELECT list, item, score{% if not judgments %}, grade{% endif +%}
    FROM input_rows
    JOIN {{ hashed('named') }} AS named ON input_rows.raw_query = named.raw_query{{ by | each(' AND input_rows.by_{i} IS NOT DISTINCT FROM named.by_{i}', '') }}
    {% if weight or missing == 'drop' %}
    WHERE fault IS NULL AND weight > 0
    {% endif %}
),

{# source → exact (the wrapped step's result, for each model), numbered (its figures), slices #}
duckeval_source AS {{ source.storage }} (
    {% if missing == 'drop' and actual and (baseline or entity) %}
    -- A row that lacks the baseline or its entity loses its truth too, so that the step drops it and counts it.
    SELECT * REPLACE (CASE WHEN NOT (
        is_missing_value(src.{{ baseline or actual }}){% if score or predicted or cluster %} OR is_missing_value(src.{{ score or predicted or cluster }}){% endif +%}
        {% if entity %}
        OR is_missing_value(src.{{ entity }})
        {% endif %}
        {% if (score or predicted) and not step.tally == 'label' %}
        OR is_missing_number(src.{{ score or predicted }}){% if baseline %} OR is_missing_number(src.{{ baseline }}){% endif +%}
        {% endif %}
    ) THEN src.{{ actual }} END AS {{ actual }})
    {% endif %}
    {% if missing == 'drop' and baseline and not actual and (score or cluster) %}
    -- With no truth to lose, it loses both models' values.
    SELECT * REPLACE (
        CASE WHEN NOT (is_missing_value(src.{{ baseline }}){% if score %} OR is_missing_number(src.{{ baseline }}){% endif %}) THEN src.{{ score or cluster }} END AS {{ score or cluster }},
        CASE WHEN NOT (is_missing_value(src.{{ score or cluster }}){% if score %} OR is_missing_number(src.{{ score }}){% endif %}) THEN src.{{ baseline }} END AS {{ baseline }}
    )
    {% endif %}
    FROM {{ source }} AS src
),

exact AS MATERIALIZED (
    SELECT *, false AS duckeval_baseline FROM (
{{ wrapped('duckeval_source', by, actual=actual, score=score, predicted=predicted, cluster=cluster, threshold=threshold, series=series, id=id, weight=weight, missing=missing) }}
    )
    {% if baseline %}
    UNION ALL
    SELECT *, true FROM (
{{ wrapped('duckeval_source', by, actual=actual, score=score and baseline, predicted=predicted and baseline, cluster=cluster and baseline, threshold=threshold, series=series, id=id, weight=weight, missing=missing) }}
    )
    {% endif %}
),

numbered AS MATERIALIZED (
    SELECT
        {% include "slice_number.sql" %}
        *
    FROM (
        SELECT
            {{ by | each('src.{name} AS by_{i},') }}
            src."rows" AS row_count, src.n, src.dropped, duckeval_baseline AS is_baseline,
            [UNPACK(alias(COLUMNS(* EXCLUDE ({{ by | each('{name}, ', '') }}"rows", n, dropped, duckeval_baseline))))] AS metrics,
            [UNPACK(COLUMNS(* EXCLUDE ({{ by | each('{name}, ', '') }}"rows", n, dropped, duckeval_baseline))::DOUBLE)] AS figures
        FROM exact AS src
    )
),

slices AS MATERIALIZED (SELECT * EXCLUDE (metrics, figures) FROM numbered WHERE NOT is_baseline),

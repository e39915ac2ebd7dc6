/*
summary = "A step's result from stored tallies, merged, with no need for the rows."
row = "what it is for the step"
finishes = true
finds_columns = true
convention = """
The step runs on the merged counts, with its own formulas and verdict, and takes its own arguments but for those that name
columns. Slices that are not in `by` are rolled up. Counts come back as DOUBLE. binary_metrics gains bounds, between which the exact
areas lie; for a binned tally its own areas, and ks, take each bin as a tie."""
takes = ["source", "step", "args", "threshold", "weight_kind", "by"]

[exempt]
names = "Its columns have fixed names."
weights = "A tally has its weights in it."
ranges = "Its columns are the step's."

[arguments]
source = { help = "Rows of label_tally, score_tally or error_tally: one result, a list of them, or the table or files that hold them." }
step = { help = "The step to finish, such as binary_metrics." }
weight_kind = { choices = ["count"], help = "For intervals from a weighted tally: count, to confirm that a weight stood for that many rows." }

[columns]
roc_auc_min = { bounds = "roc_auc", meaning = "The least that the exact ROC AUC can be.", range = [0, 1], better = "higher" }
roc_auc_max = { bounds = "roc_auc", meaning = "The most.", range = [0, 1], better = "higher" }
average_precision_min = { bounds = "average_precision", meaning = "The least that the exact average precision can be.", range = [0, 1], better = "higher" }
average_precision_max = { bounds = "average_precision", meaning = "The most.", range = [0, 1], better = "higher" }
*/
WITH
duckeval_source AS MATERIALIZED (
    FROM {{ source }}
    UNION ALL BY NAME
    SELECT
        NULL AS format, NULL AS format_version, NULL AS settings, NULL AS "rows", NULL AS dropped, NULL AS n, NULL AS actual, NULL AS predicted, NULL AS self_pairs,
        NULL AS score, NULL AS positives, NULL AS negatives, NULL AS lowest, NULL AS highest, NULL AS surprisals, NULL AS squared_errors
        {% if step.tally == 'error' %}
        , NULL AS errors, NULL AS absolute_errors, NULL AS percentage_errors, NULL AS symmetric_errors, NULL AS squared_log_errors, NULL AS sizes,
        NULL AS zero_actuals, NULL AS max_error, NULL AS actual_anchor, NULL AS predicted_anchor, NULL AS actual_offsets, NULL AS predicted_offsets,
        NULL AS actual_squares, NULL AS predicted_squares, NULL AS products, NULL AS error_squares
        {% endif %}
    WHERE false
),

kinds AS MATERIALIZED (
    SELECT TRY_CAST(json_extract_string(min(settings), 'binned_at') AS DOUBLE) AS binned_at, json_extract_string(min(settings), 'is_float') IS NOT DISTINCT FROM 'true' AS is_float, CASE
        WHEN count(*) = 0 THEN error('input: from_tally: there are no rows to evaluate. Check the source and any filter.')
        WHEN NOT always_true(format = wanted) THEN error(concat('input: from_tally: ', {{ step }}, ' is finished from what ', any_value(wanted)[10:], ' made, with all its columns.'))
        WHEN NOT always_true(format_version = 1) THEN error('input: from_tally: a tally is from a later release of duckeval. Upgrade, or make it again.')
        WHEN min(settings) < max(settings) THEN error(concat('input: from_tally: tallies with different settings cannot be merged: ', min(settings), ' and ', max(settings), '.'))
        WHEN min(sliced_by) < max(sliced_by) THEN error(concat(
            'input: from_tally: some tallies were made by ', arg_max(sliced_by, len(sliced_by))::VARCHAR, ' and others were not. Leave that out of by, to roll it up.'
        ))
        WHEN binned_at IS NOT NULL AND {{ step }} NOT IN ('binary_metrics', 'roc_curve', 'pr_curve') THEN error(concat(
            'input: from_tally: a binned tally serves binary_metrics, roc_curve and pr_curve. ', {{ step }}, ' needs an exact one.'
        ))
        WHEN {{ step }} = 'binary_metrics' AND binned_at <> coalesce({{ threshold }}, 0.5) THEN error(concat(
            'input: from_tally: this binned tally has exact counts only at the threshold ', binned_at, '. Set threshold to that.'
        ))
        {% if step.has_intervals and not weight_kind %}
        WHEN json_extract_string(min(settings), 'weight') IS NOT NULL THEN error(
            'input: from_tally: intervals from a weighted tally hold only if the weights are counts. If they are, set weight_kind to count.'
        )
        {% endif %}
        ELSE true
    END AS passed
    FROM (
        SELECT DISTINCT
            format::VARCHAR AS format, TRY_CAST(format_version AS DOUBLE) AS format_version,
            json_merge_patch(settings, '{"by": null}')::VARCHAR AS settings,
            list_filter([{{ by | each('lower({text})', ', ') }}]::VARCHAR[], lambda name: list_contains(settings::JSON ->> '$.by[*]', name)) AS sliced_by,
            'duckeval {{ step.tally }}_tally' AS wanted
        FROM duckeval_source
    )
),

tallies AS NOT MATERIALIZED (FROM duckeval_source WHERE (SELECT passed FROM kinds)),

{% if step.tally == 'score' %}
{% include "finished_scores.sql" %}
{% endif %}
{% if step.tally == 'label' %}
cells AS (
    SELECT
        {{ by | each('src.{name},') }}
        src.actual, src.predicted, if(src.actual IS NULL, 1, src.n::DOUBLE) AS duckeval_weight, coalesce(src.self_pairs::DOUBLE, src.n::DOUBLE) AS duckeval_self_pairs
    FROM tallies AS src
),

finished AS (SELECT *, row_number() OVER () AS duckeval_place FROM (
{{ wrapped('cells', by, actual='actual', predicted=not step.judges_clusters and 'predicted', cluster=step.judges_clusters and 'predicted', weight='duckeval_weight', merged='true', missing='drop') }}
)),
{% endif %}
{% if step.tally == 'error' %}
sums AS (
    SELECT {{ by | each('src.{name}, ', '') }}struct_pack(UNPACK(TRY_CAST(COLUMNS(* EXCLUDE ({{ by | each('{name}, ', '') }}settings, format)) AS DOUBLE))) AS duckeval_sums FROM tallies AS src
),

finished AS (SELECT *, row_number() OVER () AS duckeval_place FROM (
{{ wrapped('sums', by, actual='actual', predicted='predicted', weight='n', missing='drop', merged='true') }}
)),
{% endif %}

totals AS MATERIALIZED (
    SELECT
        {{ by | each('src.{name} AS by_{i},') }}
        sum(src."rows"::BIGINT)::BIGINT AS row_count, sum(src.dropped::BIGINT)::BIGINT AS dropped,
        {% if step.tally == 'score' %}sum(src.positives::DOUBLE + src.negatives::DOUBLE){% else %}sum(src.n::DOUBLE){% endif %} AS total
    FROM tallies AS src
    GROUP BY ALL
),

result AS MATERIALIZED (
    SELECT src.* REPLACE (totals.dropped AS dropped{% if step.is_summary %}, totals.row_count AS "rows"{% endif %}), totals.total AS duckeval_total
    FROM finished AS src
    JOIN totals ON true{{ by | each(' AND src.{name} IS NOT DISTINCT FROM totals.by_{i}', '') }}
),

-- The step has checked its own figures. Here: it saw every slice, and no more weight than the tallies hold.
verdict AS (
    SELECT CASE
        WHEN (SELECT passed FROM kinds) AND {% if by %}count(DISTINCT row({{ by | each('src.{name}', ', ') }})){% else %}least(count(*), 1){% endif %} = (SELECT count(*) FROM totals)
            {% if step.is_summary %}
            AND always_true(src.n <= duckeval_total * (1 + 1e-8))
            {% endif %}
            {% if step == 'binary_metrics' %}
            AND always_true((src.average_precision BETWEEN average_precision_min - 1e-8 AND average_precision_max + 1e-8 AND roc_auc_min >= -1e-8 AND roc_auc_max <= 1 + 1e-8) IS NOT FALSE)
            {% endif %}
            THEN 'as expected'
        ELSE error('verdict: from_tally: the result does not have the slices and the weight of the tallies, or its bounds are out of order')
    END AS verdict
    FROM result AS src
)

SELECT * EXCLUDE (duckeval_place, duckeval_total) FROM result WHERE (SELECT verdict = 'as expected' FROM verdict) ORDER BY duckeval_place ASC

/*
[example]
working = "On Monday two cats are right. On Tuesday a cat is right and a dog is called a cat."
rows = """(
    SELECT *, n AS "rows", 0 AS dropped, '{}' AS settings, 'duckeval label_tally' AS format, 1 AS format_version
    FROM (VALUES ('Mon', 'cat', 'cat', 2), ('Tue', 'cat', 'cat', 1), ('Tue', 'dog', 'cat', 1)) AS t(day, actual, predicted, n)
) AS t"""
arguments = { step = "classification_metrics" }
expect = { rows = "[4]", accuracy = "[3 / 4]" }
*/

/*
summary = "From a training log: the best iteration, the final value, and the gap between training and validation."
row = "a metric and a held-out split"
convention = """
The log has the columns iteration, split, metric and value, as read_training_log gives. Each split other than train is
judged beside train; a metric with no other split is judged on train alone. Equal values go to the earlier iteration.
A direction is taken from the metric's name, and without one the best is NULL. The best value flatters a model that is stopped there."""
fixed_columns = ["iteration", "split", "metric", "value"]
takes = ["source", "better", "by"]

[exempt]
names = "A log has fixed names for its columns."

[arguments]
source = { help = "The log." }
better = { kind = "choice", choices = ["higher", "lower"], help = "Which way is better, for every metric. Default: what each name implies." }

[columns]
metric = { meaning = "The metric.", key = true }
split = { meaning = "The split that is judged.", key = true }
best_iteration = { meaning = "Where it is best." }
best_value = { meaning = "Its value there." }
final_iteration = { meaning = "The last iteration." }
final_value = { meaning = "Its value there; NULL if training diverged." }
gap_at_best = { meaning = "By how much it is worse than on the training rows, at the best iteration." }
gap = { meaning = "The same at the last. A growing gap is overfitting." }
*/
WITH
input_rows AS MATERIALIZED (
    SELECT
        {{ by | each('src.{name} AS by_{i},') }}
        TRY_CAST(src.iteration AS BIGINT) AS iteration, src.split::VARCHAR AS split, src.metric::VARCHAR AS metric,
        if_finite(TRY_CAST(src.value AS DOUBLE)) AS value, text_fault(src.value, '"value"') AS fault,
        lower(src.split::VARCHAR) IN ('train', 'training') AS trains
    FROM {{ source }} AS src
),

judged AS MATERIALIZED (
    SELECT
        *,
        CASE coalesce({{ better }}, direction_by_name(metric)) WHEN 'higher' THEN 1 WHEN 'lower' THEN -1 END AS sign,
        CASE WHEN NOT trains THEN sign * (max(value) FILTER (trains) OVER (PARTITION BY {{ by | each('by_{i}, ', '') }}metric, iteration) - value) END AS gap
    FROM input_rows
    QUALIFY NOT trains OR bool_and(trains) OVER (PARTITION BY {{ by | each('by_{i}, ', '') }}metric)
),

result AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i},') }}
        metric, split, count(*) AS entries, max(sign * value) AS best_merit,
        unnest(first({best_iteration: iteration, best_value: value, gap_at_best: gap} ORDER BY sign * value DESC, iteration ASC) FILTER (sign * value IS NOT NULL)),
        unnest(first({final_iteration: iteration, final_value: value, gap: gap} ORDER BY iteration DESC))
    FROM judged
    GROUP BY {{ by | each('by_{i}, ', '') }}metric, split
),

verdict AS (
    SELECT CASE
        WHEN NOT EXISTS (FROM input_rows) THEN error('input: training_curve: there are no rows to evaluate. Check the source and any filter.')
        WHEN EXISTS (FROM input_rows WHERE iteration IS NULL OR split IS NULL OR metric IS NULL OR fault IS NOT NULL)
            THEN error('input: training_curve: each row needs an iteration, a split, a metric, and a number or NULL as its value.')
        WHEN EXISTS (SELECT 1 FROM input_rows GROUP BY {{ by | each('by_{i}, ', '') }}metric, split, iteration HAVING count(*) > 1)
            THEN error('input: training_curve: an iteration is logged twice. If the log holds several runs, name their column in by.')
        WHEN sum(entries) = (SELECT count(*) FROM judged) AND always_true(abs(best_value) IS NOT DISTINCT FROM abs(best_merit)) THEN 'as expected'
        ELSE error('verdict: training_curve: an entry of the log was passed over, or is better than the best')
    END AS verdict
    FROM result
)

{% set order = ", result.metric ASC, result.split ASC" %}
{% include "figures_output.sql" %}

/*
[example]
working = "The validation loss is lowest at iteration 2, where it is .1 above the training loss. By the end that gap is .4."
rows = """(VALUES
    (1, 'train', 'loss', .6), (2, 'train', 'loss', .4), (3, 'train', 'loss', .2),
    (1, 'validation', 'loss', .7), (2, 'validation', 'loss', .5), (3, 'validation', 'loss', .6)
) AS t(iteration, split, metric, value)"""
arguments = {}
expect = { best_iteration = "[2]", final_value = "[.6]", gap_at_best = "[.1]", gap = "[.4]" }
*/

/*
summary = "Each metric on all out-of-fold rows, beside its spread over the folds."
row = "a metric"
convention = """
`pooled` scores all rows at once; `mean` averages the folds, as scikit-learn's cross_val_score does. They differ, widely
for R² on small folds, and pooled ranking assumes that the folds' scores are on one scale. `sd` is the sample standard
deviation, and no standard error: folds share training rows. A row with no fold is refused."""
takes = ["source", "fold", "step", "args", "weight", "by", "missing"]
picture = { kind = "intervals", value = "mean", low = "min", high = "max", note = "Mean and range over folds" }

[arguments.missing]
choices = ["error", "drop", "unknown"]
help = "Passed on to the step."

[columns]
metric = { meaning = "A column of the step's result.", key = true }
pooled = { meaning = "Its value on all rows together." }
mean = { meaning = "Its mean over the folds where it is defined." }
sd = { meaning = "Its sample standard deviation over those folds.", range = [0, inf] }
min = { meaning = "Its lowest value in a fold." }
max = { meaning = "Its highest value in a fold." }
folds = { meaning = "How many folds it is defined in." }
*/
WITH
folded_rows AS {{ source.storage }} (
    SELECT *{% if not step.finds_columns %}, respelt_id(src.{{ fold }}) AS duckeval_fold{% endif %} FROM {{ source }} AS src
),

all_rows AS (
{{ wrapped('folded_rows', by, weight=weight, missing=missing) }}
),

each_fold AS (
{% if step.finds_columns %}
SELECT * RENAME ({{ fold }} AS duckeval_fold) FROM (
{{ wrapped('folded_rows', by, fold, weight=weight, missing=missing) }}
)
{% else %}
{{ wrapped('folded_rows', by, 'duckeval_fold', weight=weight, missing=missing) }}
{% endif %}
),

figures AS MATERIALIZED (
    SELECT
        {{ by | each('src.{name} AS by_{i},') }}
        duckeval_pooled AS is_pooled,
        -- NA is a missing number, but among names it may be a region.
        NOT duckeval_pooled AND (
            is_missing_value(duckeval_fold) OR is_missing_number(duckeval_fold) AND count(TRY_CAST(duckeval_fold AS DOUBLE)) OVER () > 0
        ) AS lacks_fold,
        unnest([UNPACK(alias(COLUMNS(* EXCLUDE ({{ by | each('{name}, ', '') }}duckeval_fold, duckeval_pooled))))]) AS metric,
        unnest([UNPACK(COLUMNS(* EXCLUDE ({{ by | each('{name}, ', '') }}duckeval_fold, duckeval_pooled))::DOUBLE)]) AS value,
        unnest(range(1, len([UNPACK(alias(COLUMNS(* EXCLUDE ({{ by | each('{name}, ', '') }}duckeval_fold, duckeval_pooled))))]) + 1)) AS place
    FROM (
        SELECT *, true AS duckeval_pooled FROM all_rows
        UNION ALL BY NAME
        SELECT *, false AS duckeval_pooled FROM each_fold
    ) AS src
),

result AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i},') }}
        metric, place,
        max(value) FILTER (is_pooled) AS pooled,
        avg(value) FILTER (NOT is_pooled) AS mean,
        stddev_samp(value) FILTER (NOT is_pooled) AS sd,
        min(value) FILTER (NOT is_pooled) AS "min",
        max(value) FILTER (NOT is_pooled) AS "max",
        count(value) FILTER (NOT is_pooled) AS folds
    FROM figures
    GROUP BY ALL
),

verdict AS (
    SELECT CASE
        WHEN any_value(unfolded) > 0 THEN error(concat(
            'input: pool_folds: ', any_value(unfolded), ' rows have no fold in column ', {{ fold.text }},
            ', so they may not be out-of-fold predictions. Filter them out.'
        ))
        WHEN any_value(unfolded) = 0 THEN error(
            'input: pool_folds: some judged queries have no rows, and so no fold. Left out, they would flatter the folds: give each a row, or filter the judgments.'
        )
        WHEN count(*) = any_value(pooled_figures)
            AND always_true(metric NOT IN ('rows', 'n', 'dropped') OR nearly_equal(mean * folds, pooled, pooled))
            AND always_true((greatest("min" - mean, mean - "max", sd - ("max" - "min")) <= 1e-9 * greatest(abs("min"), abs("max"))) IS NOT FALSE OR NOT isfinite(mean))
            THEN 'as expected'
        ELSE error('verdict: pool_folds: the rows of the folds do not add up to the rows pooled, or a mean or a spread does not fit its range')
    END AS verdict
    FROM (
        SELECT count(*) FILTER (is_pooled) AS pooled_figures, sum(value) FILTER (lacks_fold AND metric IN ('rows', 'dropped'))::BIGINT AS unfolded
        FROM figures
    )
    LEFT JOIN result ON true
)

{% set order = ", result.place ASC" %}
{% include "figures_output.sql" %}

/*
[example]
working = """
Every error is 1. The actuals vary by 1/4 within a fold and by 5/4 over all rows, so R² is 1 - 4 in each fold and
1 - 4/5 pooled."""
rows = "(VALUES (1, 1, 2), (1, 2, 1), (2, 3, 4), (2, 4, 3)) AS t(fold, y, estimate)"
arguments = { fold = "fold", step = "regression_metrics", args = { actual = "y", predicted = "estimate" } }
only = "metric = 'r2'"
expect = { pooled = "[1 / 5]", mean = "[-3]", sd = "[0]", folds = "[2]" }
*/

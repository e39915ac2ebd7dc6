/*
summary = "Whether one model's predictions beat another's on the same rows: McNemar's test, or a paired t-test of errors."
row = "a metric"
tally = "label"
convention = """
Labels are compared by accuracy, with McNemar's exact test and Bonett and Price's interval. Numbers are compared by mae
and mse, with a paired t-test. With entity or importance weights, both use a t-test over entities or weighted rows.
A row that either model lacks is missing for both. For several models, use stack_models and slice by model."""
takes = [
    "source", "actual", "predicted", "baseline", "task", "entity", "level",
    "weight", "weight_kind", "by", "missing", "label_case",
]
picture = { kind = "intervals" }

[arguments]
baseline = { required = true }
weight = { like = "sampling_weight" }
missing = { like = "missing_label" }

[columns]
like = "comparison"
*/
{% set for_scores = "compare_scores" %}
WITH
{% include "prediction_rows.sql" %}

-- A unit is what is taken as independent. Its `squared` weight scales its part of the variance.
units AS NOT MATERIALIZED (
    {% if entity %}
    SELECT
        slice, sum(weight) AS total, total * total AS squared,
        weighted_mean(loss, weight) AS mine, weighted_mean(baseline_loss, weight) AS theirs,
        weighted_mean(loss * loss, weight) AS my_square, weighted_mean(baseline_loss * baseline_loss, weight) AS their_square
    FROM lossy_rows
    GROUP BY slice, entity
    {% else %}
    SELECT
        slice, weight AS total, weight{% if weight_kind == 'importance' %} * weight{% endif %} AS squared,
        loss AS mine, baseline_loss AS theirs, loss * loss AS my_square, baseline_loss * baseline_loss AS their_square
    FROM lossy_rows
    {% endif %}
),

sums AS (
    SELECT
        slice, sum(total) AS n, sum(squared) AS squared_weights, sum(total * abs(mine - theirs)) AS discordant,
        [
            {place: 1, loss: sum(total * mine), baseline_loss: sum(total * theirs), gaps: sum(squared * (mine - theirs)), squared_gaps: sum(squared * squared_error(theirs, mine))},
            {place: 2, loss: sum(total * my_square), baseline_loss: sum(total * their_square), gaps: sum(squared * (my_square - their_square)), squared_gaps: sum(squared * squared_error(their_square, my_square))}
        ] AS losses
    FROM units
    GROUP BY slice
),

means AS (
    SELECT
        *,
        if(are_numbers, ['mae', 'mse'][place], 'accuracy') AS metric,
        {% if entity or weight_kind == 'importance' %}'paired t'{% else %}if(are_numbers, 'paired t', 'mcnemar'){% endif %} AS method,
        if(are_numbers, loss, n - loss) / n AS value,
        if(are_numbers, baseline_loss, n - baseline_loss) / n AS baseline,
        (loss - baseline_loss) / n AS gap,
        if(are_numbers, gap, 0 - gap) AS difference,
        effective_size(n, squared_weights, 'importance') AS effective_n,
        sqrt(unbiased(greatest(squared_gaps - 2 * gap * gaps + gap * gap * squared_weights, 0), effective_n)) / n AS standard_error
    FROM (SELECT * EXCLUDE (losses), unnest(losses, recursive := true) FROM sums), reading
    WHERE are_numbers OR place = 1
),

tests AS (
    SELECT
        *,
        -- Bonett and Price add one row that each model alone gets right.
        if(method = 'mcnemar', difference * n / (n + 2), difference) AS centre,
        critical_value({{ level }}, if(method = 'mcnemar', NULL, effective_n - 1))
            * if(method = 'mcnemar', sqrt(((discordant + 2) / (n + 2) - centre * centre) / (n + 2)), standard_error) AS reach,
        if(NOT are_numbers AND centre - reach < -1, -1, centre - reach) AS "lower",
        if(NOT are_numbers AND centre + reach > 1, 1, centre + reach) AS "upper",
        CASE
            WHEN method = 'mcnemar' THEN mcnemar_p((discordant + difference * n) / 2, (discordant - difference * n) / 2)
            WHEN standard_error > 1e-7 * abs(gap) / sqrt(effective_n) THEN two_sided_p(gap / standard_error, effective_n - 1)
            WHEN gap = 0 AND standard_error = 0 THEN 1
        END AS p_value
    FROM means
),

{% include "holm.sql" %}

verdict AS (
    SELECT CASE
        WHEN always_true(
            nearly_equal(result.n, slices.n, slices.n) AND nearly_equal(value - baseline, difference, value + baseline + 1e-6)
            AND (metric = 'mse' OR nearly_equal(if(are_numbers, value, 1 - value) * slices.n, losses, losses + 1e-6 * slices.n))
        ) THEN 'as expected'
        ELSE error('verdict: compare_predictions: the paired sums do not add up to the rows and the errors read')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    WHERE row_count > 0
)

{% set order = ", result.place ASC" %}
{% include "output.sql" %}

/*
[example]
working = """
Both get the first row right, and only the new model the other three. If each were as likely to win such a row, one of
them would win all three with a chance of 2/8."""
rows = "(VALUES ('a', 'a', 'a'), ('a', 'a', 'b'), ('b', 'b', 'a'), ('b', 'b', 'a')) AS t(y, new, old)"
arguments = { actual = "y", predicted = "new", baseline = "old" }
expect = { metric = "['accuracy']", value = "[1]", difference = "[3 / 4]", p_value = "[2 / 8]" }
*/

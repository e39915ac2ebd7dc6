/*
summary = "What the predictions cost, given a price for each kind of mistake."
row = "a slice"
tally = "label"
convention = """
A right prediction that `costs` does not list is free. A mistake that it does not list is refused, since a misspelt label
would otherwise cost nothing. A gain is a negative cost."""
takes = ["source", "actual", "predicted", "costs", "unknown", "weight", "by", "missing", "label_case"]

[arguments.costs]
kind = "table"
required = true
help = "A table with the columns actual, predicted and cost."

[arguments.missing]
like = "missing_label"

[columns]
total_cost = { meaning = "The cost of all rows.", range = [-inf, inf], better = "lower" }
mean_cost = { meaning = "The cost of a row, on average.", range = [-inf, inf], better = "lower" }
*/
{% set most_labels = 100000 %}
WITH
duckeval_costs AS MATERIALIZED (
    SELECT
        cased_label(label_key(src.actual), {{ label_case }}) AS actual,
        cased_label(label_key(src.predicted), {{ label_case }}) AS predicted,
        if_finite(TRY_CAST(src.cost AS DOUBLE)) AS cost
    FROM {{ costs }} AS src
),

{% include "label_tally.sql" %}

priced AS MATERIALIZED (
    SELECT slice, actual, predicted, n, coalesce(cost, CASE WHEN actual = predicted THEN 0 END) AS cost
    FROM cells
    LEFT JOIN duckeval_costs USING (actual, predicted)
),

result AS MATERIALIZED (
    SELECT slice, sum(n * cost) AS total_cost, weighted_mean(cost, n) AS mean_cost, sum(n * abs(cost)) AS scale
    FROM priced
    GROUP BY slice
),

verdict AS (
    SELECT CASE
        WHEN (SELECT NOT always_true(actual || predicted || cost IS NOT NULL) OR count(DISTINCT (actual, predicted)) < count(*) FROM duckeval_costs)
            THEN error('input: cost_metrics: costs must list each pair of actual and predicted once, with a finite number as its cost.')
        WHEN any_value(unpriced) IS NOT NULL THEN error(concat(
            'input: cost_metrics: costs has no row for ', any_value(unpriced), '. Add one, with a cost of 0 if it is free.'
        ))
        WHEN always_true(nearly_equal(mean_cost * n, total_cost, scale)) THEN 'as expected'
        ELSE error('verdict: cost_metrics: the costs were not summed over the rows read')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    CROSS JOIN (SELECT min(concat('actual ''', actual, ''' with predicted ''', predicted, '''')) AS unpriced FROM priced WHERE cost IS NULL)
    WHERE row_count > 0
)

{% include "output.sql" %}

/*
[example]
working = "One missed fraud costs 10 and two false alarms 1 each. The right answer is free."
rows = "(VALUES ('fraud', 'fine'), ('fine', 'fraud'), ('fine', 'fraud'), ('fine', 'fine')) AS t(y, guess)"
tables = { prices = "(VALUES ('fraud', 'fine', 10), ('fine', 'fraud', 1)) AS t(actual, predicted, cost)" }
arguments = { actual = "y", predicted = "guess", costs = "prices" }
expect = { total_cost = "[12]", mean_cost = "[3]" }
*/

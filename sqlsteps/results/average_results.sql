/*
summary = "One figure for each metric from several runs: their mean, a weighted or a robust mean, or the worst."
row = "a metric"
reads_result = true
convention = """
`weighted` weighs each run by its n, or by `weight`. `robust` drops the two runs that are best and worst on the `main`
metric, and so needs three. `worst` takes each metric's own worst run, and leaves out those with no direction. A run where a
metric is NULL is passed over, and `runs` shows it. A mean of runs is not the figure of their rows together: see pool_folds.
In Python, the source can be a list or a dict of results."""
takes = ["source", "run", "method", "main", "weight", "by"]

[exempt]
weights = "Its weights are those of runs, which cannot repeat."

[arguments]
source = { like = "result", help = "A result with a row for each run." }
method = { kind = "choice", choices = ["mean", "weighted", "robust", "worst"], default = "mean", help = "How to combine the runs." }
main = { kind = "label", help = "For robust: the metric that picks the runs to drop." }
weight = { help = "For weighted: the column of the runs' weights. Default: n." }
by = { like = "result_by" }

[columns]
metric = { meaning = "The metric.", key = true }
value = { meaning = "Its combined value." }
sd = { meaning = "Its sample standard deviation over the runs used.", range = [0, inf] }
runs = { meaning = "How many runs were used." }
n = { meaning = "Their rows in all, if the result says." }
*/
WITH
{% include "directed_figures.sql" %}

main_ranks AS MATERIALIZED (
    SELECT slice_values, run, value, row_number() OVER (PARTITION BY slice_values ORDER BY value ASC, run ASC) AS turn, count(*) OVER (PARTITION BY slice_values) AS runs
    FROM directed
    WHERE metric = lower({{ main }})
),

used AS MATERIALIZED (
    SELECT *, {% if method == 'weighted' %}{% if weight %}weight{% else %}n{% endif %}{% else %}1e0{% endif %} AS importance
    FROM directed
    {% if method == 'robust' %}
    ANTI JOIN (FROM main_ranks WHERE turn IN (1, runs)) AS ends
        ON ends.slice_values = directed.slice_values AND ends.run IS NOT DISTINCT FROM directed.run
    {% endif %}
    WHERE metric NOT IN ('rows', 'n', 'dropped'{% if weight %}, lower({{ weight.name }}){% endif %})
        AND metric IN (SELECT metric FROM directed WHERE {% if method == 'worst' %}better IS NOT NULL{% else %}value IS NOT NULL OR better IS NOT NULL{% endif %})
),

result AS MATERIALIZED (
    SELECT
        {{ by | each('any_value(by_{i}) AS by_{i},') }}
        slice_values, metric, min(place) AS place, min(used.value) AS lowest, max(used.value) AS highest,
        {% if method == 'worst' %}if(any_value(better) = 'higher', lowest, highest){% else %}weighted_mean(used.value, importance){% endif %} AS value,
        stddev_samp(if_finite(used.value)) AS sd,
        count(used.value) AS runs,
        sum(n) FILTER (used.value IS NOT NULL) AS n
    FROM used
    GROUP BY slice_values, metric
),

verdict AS (
    SELECT CASE
        {% include "figure_guards.sql" %}
        WHEN list_contains([{{ by | each('lower({text})', ', ') }}]::VARCHAR[], lower({{ run.name }}))
            THEN error('input: average_results: the column of runs is also in by, so nothing would be averaged.')
        WHEN ({{ method }} = 'robust') <> ({{ main }} IS NOT NULL) THEN error('input: average_results: main and the method robust go together. Give both or neither.')
        {% if weight and not method == 'weighted' %}
        WHEN true THEN error('input: average_results: weight is for the method weighted.')
        {% endif %}
        {% if method == 'robust' %}
        WHEN (SELECT NOT always_true(runs >= 3 AND value IS NOT NULL) FROM main_ranks)
            THEN error(concat('input: average_results: robust needs three runs or more, each with a value of ', {{ main }}, '.'))
        {% endif %}
        WHEN NOT EXISTS (FROM used) THEN error('input: average_results: the result has no metric to combine{% if method == 'worst' %} that is known to be better higher or lower{% endif %}.')
        WHEN (SELECT NOT always_true(importance >= 0 AND isfinite(importance)) FROM used)
            THEN error('input: average_results: each run needs a weight of 0 or more, in the column n or in the one that weight names.')
        WHEN sum(runs) = (SELECT count(value) FROM used) AND count(*) = (SELECT count(DISTINCT (slice_values, metric)) FROM used)
            AND always_true((value BETWEEN lowest - 1e-8 * abs(lowest) AND highest + 1e-8 * abs(highest)) IS NOT FALSE) THEN 'as expected'
        ELSE error('verdict: average_results: a run was not used exactly once, or a figure lies outside its runs')
    END AS verdict
    FROM result
)

{% set order = ", result.place ASC, result.metric ASC" %}
{% include "figures_output.sql" %}

/*
[example]
working = "Runs 4 and 1 are best and worst on accuracy, and are dropped for every metric. Runs 2 and 3 are left."
rows = "(VALUES (1, .1, .3), (2, .6, .1), (3, .8, .2), (4, .9, .9)) AS t(run, accuracy, brier)"
arguments = { method = "robust", main = "accuracy" }
expect = { metric = "['accuracy', 'brier']", runs = "[2, 2]", value = "[.7, .15]" }
*/

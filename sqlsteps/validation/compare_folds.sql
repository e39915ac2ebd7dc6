/*
summary = "Whether one model beats another over the same folds, by Nadeau and Bengio's corrected t-test."
row = "a pair of models and a metric"
reads_result = true
convention = """
Folds share training rows, so their scores are not independent, and a plain paired t-test finds too much. Here the variance
of the mean difference is that of the differences times 1 / folds + test rows / training rows. Every model must have every
fold. Only metrics with a direction are compared, over the folds where both are defined. p_adjusted is Holm's, for each metric."""
takes = ["source", "fold", "model", "baseline", "repeat", "test_share", "level", "by"]
picture = { kind = "intervals" }

[exempt]
slices = "Holm's correction spans the slices."

[arguments]
source = { like = "result", help = "A result with a row for each model and fold." }
fold = { required = false, default = "fold" }
baseline = { kind = "label", help = "The model to hold the others against. Default: every pair." }
test_share = { kind = "number", range = [1e-9, 0.999], help = "The share of the rows that each fold tests. Default: one over the number of folds." }
by = { like = "result_by" }

[columns]
model = { meaning = "The model.", key = true }
against = { meaning = "The model that it is compared with.", key = true }
metric = { meaning = "What is compared.", key = true }
value = { meaning = "The model's mean over the folds." }
baseline = { meaning = "The other's." }
difference = { meaning = "The first less the second." }
lower = { meaning = "The lower end of the interval for the difference." }
upper = { meaning = "The upper end of that interval." }
p_value = { meaning = "The two-sided chance of so large a difference, if there were none.", range = [0, 1] }
p_adjusted = { meaning = "That chance, corrected for the pairs and slices.", range = [0, 1] }
folds = { meaning = "How many folds were paired, over all repeats." }
*/
WITH
{% include "directed_figures.sql" %}

scored AS MATERIALIZED (FROM directed WHERE better IS NOT NULL AND NOT is_count),

paired AS (
    SELECT
        {{ by | each('any_value(one.by_{i}) AS by_{i},') }}
        slice_values, one.model, other.model AS against, metric, min(one.place) AS place,
        count(one.value - other.value) AS folds,
        avg(one.value) FILTER (other.value IS NOT NULL) AS value,
        avg(other.value) FILTER (one.value IS NOT NULL) AS baseline,
        avg(one.value - other.value) AS difference,
        var_samp(one.value - other.value) AS variance,
        coalesce({{ test_share }}, 1e0 / count(DISTINCT run.fold)) AS tested
    FROM scored AS one
    JOIN scored AS other USING (slice_values, metric, run)
    WHERE {% if baseline %}id_key(other.model) = id_key({{ baseline }}) AND one.model <> other.model{% else %}one.model < other.model{% endif +%}
    GROUP BY slice_values, one.model, other.model, metric
),

tests AS (
    SELECT
        *,
        sqrt(variance * (1e0 / nullif(folds, 0) + safe_ratio(tested, 1 - tested))) AS standard_error,
        critical_value({{ level }}, folds - 1) * standard_error AS reach,
        difference - reach AS "lower",
        difference + reach AS "upper",
        CASE
            WHEN standard_error > 1e-12 * abs(value) THEN two_sided_p(difference / standard_error, folds - 1)
            WHEN abs(difference) + standard_error <= 2e-12 * abs(value) THEN 1
        END AS p_value
    FROM paired
),

{% include "holm.sql" %}

verdict AS (
    SELECT CASE
        {% include "figure_guards.sql" %}
        {% include "infinite_guard.sql" %}
        WHEN EXISTS (FROM figures WHERE is_missing_value(run['fold'])) THEN error('input: compare_folds: some rows have no fold. Filter them out.')
        WHEN NOT EXISTS (FROM scored) THEN error('input: compare_folds: the result has no metric that is known to be better higher or lower. See metric_catalog().')
        {% if baseline %}
        WHEN NOT EXISTS (FROM scored WHERE id_key(model) = id_key({{ baseline }})) THEN error(concat(
            'input: compare_folds: there is no model ''', {{ baseline }}, '''. The models are ', (SELECT list_sort(list(DISTINCT model), 'ASC') FROM scored)::VARCHAR, '.'
        ))
        {% endif %}
        WHEN NOT any_value(are_paired) THEN error('input: compare_folds: there must be two models or more, each with a row for every one of two folds or more.')
        WHEN count(*) = any_value(pairs) AND always_true(difference IS NULL OR nearly_equal(value - baseline, difference, abs(value) + abs(baseline)))
            AND always_true((difference BETWEEN "lower" AND "upper" AND p_adjusted >= p_value) IS NOT FALSE) THEN 'as expected'
        ELSE error('verdict: compare_folds: some pair was not compared once, or its difference does not fit its means, its interval or its test')
    END AS verdict
    FROM (
        SELECT
            always_true(models >= 2 AND runs >= 2 AND figures = models * runs) AS are_paired,
            sum({% if baseline %}models - 1{% else %}models * (models - 1) // 2{% endif %}) AS pairs
        FROM (SELECT count(DISTINCT model) AS models, count(DISTINCT run) AS runs, count(*) AS figures FROM scored GROUP BY slice_values, metric)
    )
    LEFT JOIN result ON true
)

{% set order = ", result.model ASC, result.against ASC, result.place ASC, result.metric ASC" %}
{% include "figures_output.sql" %}

/*
[example]
working = """
The differences are .1 and .3: a mean of .2 and a variance of .02. With two folds the factor is 1/2 + 1. With one degree of
freedom, t is Cauchy, whose two tails beyond t hold 1 - 2 atan(t) / pi."""
rows = "(VALUES ('a', 1, .8), ('a', 2, .9), ('b', 1, .7), ('b', 2, .6)) AS t(model, fold, accuracy)"
arguments = {}
expect = { difference = "[.2]", p_value = "[1 - 2 * atan(.2 / sqrt(.03)) / pi()]" }
*/

/*
summary = "Several metrics as one fitness, in which higher is better."
row = "a slice of the result"
reads_result = true
convention = """
Metrics where lower is better are negated. `mean` is their weighted mean, and `worst` the lowest of them, whatever their
weights. They are not rescaled, so choose weights with their units in mind. If one is NULL, so is the fitness."""
takes = ["source", "weights", "method", "by"]

[arguments]
source = { like = "result" }
weights = { kind = "shares", required = true, help = "Each metric and its weight, such as roc_auc=2. In Python and SQL also a dict or a struct." }
method = { kind = "choice", choices = ["mean", "worst"], default = "mean", help = "How to combine them." }
by = { like = "result_by" }

[columns]
fitness = { meaning = "The combined figure.", better = "higher" }
n = { meaning = "Rows in the slice, if the result says." }
*/
WITH
{% include "directed_figures.sql" %}

-- A struct arrives as its JSON, so both forms are read as a list of name and number.
asked AS MATERIALIZED (
    SELECT term, lower(parts.metric) AS metric, TRY_CAST(parts.share AS DOUBLE) AS share
    FROM (
        SELECT term, regexp_extract(term, '^[{\s"]*(\w+)"?\s*[=:]\s*([^}\s]+)[}\s]*$', ['metric', 'share']) AS parts
        FROM unnest(string_split(array_to_string({{ weights }}, ','), ',')) AS t(term)
    )
),

result AS MATERIALIZED (
    SELECT
        {{ by | each('any_value(by_{i}) AS by_{i},') }}
        min(merit) AS lowest, max(merit) AS highest, max(n) AS n,
        CASE WHEN count(merit) = (SELECT count(*) FROM asked) THEN {% if method == 'worst' %}lowest{% else %}weighted_mean(merit, share){% endif %} END AS fitness
    FROM (SELECT *, if(better = 'higher', value, -value) AS merit FROM directed LEFT JOIN asked USING (metric))
    WHERE share IS NOT NULL
    GROUP BY slice_values
),

verdict AS (
    SELECT CASE
        {% include "figure_guards.sql" %}
        WHEN (SELECT NOT always_true(share > 0 AND isfinite(share)) OR count(DISTINCT metric) < count(*) FROM asked)
            THEN error('input: combine_metrics: give each metric once with a weight above 0, as in roc_auc=2. Directions are known, so no weight is negative.')
        WHEN any_value(unknown) IS NOT NULL THEN error(concat(
            'input: combine_metrics: "', any_value(unknown), '" is not a metric of the result with a direction. Those are: ',
            (SELECT array_to_string(list_sort(list(DISTINCT metric), 'ASC'), ', ') FROM directed WHERE better IS NOT NULL), '.'
        ))
        WHEN count(is_there) = (SELECT count(DISTINCT slice_values) FROM directed WHERE metric IN (SELECT metric FROM asked))
            AND always_true((fitness BETWEEN lowest - 1e-8 * abs(lowest) AND highest + 1e-8 * abs(highest)) IS NOT FALSE) THEN 'as expected'
        ELSE error('verdict: combine_metrics: a slice has no fitness, or one outside its metrics')
    END AS verdict
    FROM (SELECT min(metric) AS unknown FROM asked ANTI JOIN (FROM directed WHERE better IS NOT NULL) USING (metric))
    LEFT JOIN (SELECT *, true AS is_there FROM result) ON true
)

{% include "figures_output.sql" %}

/*
[example]
working = "Recall counts three times, and Brier, where lower is better, once against: (3 × .8 - .2) / 4."
rows = "(VALUES (.8, .2)) AS t(recall, brier)"
arguments = { weights = { recall = 3, brier = 1 } }
expect = { fitness = "[2.2 / 4]" }
*/

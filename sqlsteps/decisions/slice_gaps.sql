/*
summary = "For each metric of a sliced result, the worst and the best slice and the gap between them."
row = "a metric"
reads_result = true
keeps_slices = false
convention = """
Which way is better comes from the steps' headers. Counts, and figures with no better direction, are left out.
Slices where a metric is NULL are counted, and not compared.
A gap between small slices is mostly noise: set min_n, and see binary_intervals or bootstrap with `by`."""
takes = ["source", "by", "min_n"]

[exempt]
slices = "It compares the slices, so its result has none."
names = "It names slices by their columns."

[arguments]
source = { like = "result" }
by = { like = "result_by", required = true }

[columns]
metric = { meaning = "The metric.", key = true }
worst_slice = { meaning = "The slice where it is worst." }
worst = { meaning = "Its value there." }
best_slice = { meaning = "The slice where it is best." }
best = { meaning = "Its value there." }
difference = { meaning = "The higher of the two less the lower.", range = [0, inf] }
ratio = { meaning = "The lower over the higher, if neither is negative.", range = [0, 1] }
slices = { meaning = "How many slices were compared." }
undefined_slices = { meaning = "How many more have no value." }
thin_slices = { meaning = "How many were set apart as too thin." }
*/
WITH
{% include "directed_figures.sql" %}

judged AS MATERIALIZED (
    SELECT
        metric, place, value,
        concat_ws(', ', {{ by | each("concat({text}, ' = ', coalesce(by_{i}::VARCHAR, 'NULL'))", ', ') }}) AS name,
        (n < {{ min_n }}) IS TRUE AS is_thin,
        CASE WHEN NOT is_thin THEN if(better = 'higher', value, -value) END AS merit
    FROM directed
    WHERE better IS NOT NULL AND NOT is_count
),

result AS MATERIALIZED (
    SELECT
        metric, min(place) AS place,
        first(name ORDER BY merit ASC, name ASC) FILTER (merit IS NOT NULL) AS worst_slice,
        arg_min(value, merit) AS worst,
        first(name ORDER BY merit DESC, name DESC) FILTER (merit IS NOT NULL) AS best_slice,
        arg_max(value, merit) AS best,
        abs(best - worst) AS difference,
        CASE WHEN least(best, worst) >= 0 THEN safe_ratio(least(best, worst), greatest(best, worst)) END AS ratio,
        count(merit) AS slices,
        count(*) FILTER (value IS NULL AND NOT is_thin) AS undefined_slices,
        count(*) FILTER (is_thin) AS thin_slices
    FROM judged
    GROUP BY metric
),

verdict AS (
    SELECT CASE
        {% include "figure_guards.sql" %}
        {% include "infinite_guard.sql" %}
        WHEN count(*) = 0 THEN error('input: slice_gaps: the result has no metric that is known to be better higher or lower. See metric_catalog().')
        WHEN always_true(slices + undefined_slices + thin_slices = all_slices AND (slices = 0 OR nearly_equal(difference, width, width))) THEN 'as expected'
        ELSE error('verdict: slice_gaps: a slice was not accounted for, or lies outside the gap')
    END AS verdict
    FROM (SELECT metric, count(*) AS all_slices, max(merit) - min(merit) AS width FROM judged GROUP BY metric)
    LEFT JOIN result USING (metric)
)

SELECT
    {{ weighted_columns }}
FROM result
WHERE (SELECT verdict = 'as expected' FROM verdict)
ORDER BY result.place ASC, result.metric ASC

/*
[example]
working = "The west is too thin to count. Recall is worst in the south; Brier, where lower is better, in the north."
rows = "(VALUES ('north', 100, .8, .2), ('south', 100, .6, .1), ('west', 3, 0, .9)) AS t(region, n, recall, brier)"
arguments = { by = ["region"], min_n = 30 }
expect = { metric = "['recall', 'brier']", worst_slice = "['region = south', 'region = north']", difference = "[.2, .1]", ratio = "[.75, .5]" }
*/

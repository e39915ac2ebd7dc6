/*
summary = "How near the top the true class is, when the classes are ranked by their scores."
row = "a slice"
convention = """
Columns are matched to classes as in probability_metrics, and scores may be any numbers. Classes that tie share their
ranks, so each figure is the expected one over their orders; scikit-learn favours the later column."""
takes = ["source", "actual", "scores", "classes", "k", "rank_costs", "weight", "by", "missing", "label_case"]

[arguments]
classes = { like = "score_classes" }
k = { default = 2, help = "How many of the top classes count as a hit." }
rank_costs = { kind = "numbers", range = [-1e100, 1e100], help = "What it costs if the true class is first, second and so on. The last holds for all later ranks." }

[columns]
top_k_accuracy = { meaning = "The share of rows whose true class is among the top k.", range = [0, 1], better = "higher" }
mean_rank = { meaning = "The mean rank of the true class, from 1.", range = [1, inf], better = "lower" }
mrr = { meaning = "The mean of 1 / that rank.", range = [0, 1], better = "higher" }
mean_rank_cost = { meaning = "The mean cost of that rank.", range = [-inf, inf], better = "lower", undefined = "rank_costs is not given" }
untrained = { meaning = "Rows left out because their class is not in classes.", count = true }
*/
WITH
{% include "class_scores.sql" %}

standings AS MATERIALIZED (
    SELECT
        slice,
        len(list_filter(numbers, lambda number: number > given)) AS above,
        len(list_filter(numbers, lambda number: number = given)) AS tied,
        sum(weight) AS weight
    FROM (SELECT *, numbers[truth] AS given FROM class_rows)
    GROUP BY ALL
),

ranks AS (
    SELECT slice, unnest(range(above + 1, above + tied + 1)) AS rank, weight / tied AS weight FROM standings
),

result AS MATERIALIZED (
    SELECT
        slice,
        any_value(left_out) AS untrained,
        sum(weight) AS total,
        weighted_mean(rank <= {{ k }}, weight) AS top_k_accuracy,
        weighted_mean(rank, weight) AS mean_rank,
        weighted_mean(1e0 / rank, weight) AS mrr,
        weighted_mean(costs[least(rank, len(costs))], weight) AS mean_rank_cost
    FROM (SELECT slice, left_out, {{ rank_costs }}::DOUBLE[] AS costs FROM slices)
    LEFT JOIN ranks USING (slice)
    GROUP BY slice
),

-- The mean rank is also the middle of each tie, and it bounds the share that can be beyond k.
verdict AS (
    SELECT CASE
        WHEN always_true(
            nearly_equal(total, n, n) AND nearly_equal(mean_rank, middle, middle)
            AND (1 - top_k_accuracy) * {{ k }} <= mean_rank - 1 + 1e-8 * {{ k }} AND mrr * mean_rank >= 1 - 1e-8
        ) THEN 'as expected'
        ELSE error('verdict: rank_metrics: the ranks do not add up to the rows read, or do not agree with their mean')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    LEFT JOIN (SELECT slice, weighted_mean(above + (tied + 1) / 2e0, weight) AS middle FROM standings GROUP BY slice) USING (slice)
    WHERE row_count > 0
)

{% include "output.sql" %}

/*
[example]
working = "The first row's class is first. The second's ties for second and third, so it is in the top two half of the time."
rows = "(VALUES ('a', 5, 2, 1), ('b', 6, 2, 2)) AS t(y, a, b, c)"
arguments = { actual = "y", scores = ["a", "b", "c"], rank_costs = [0, 1, 5] }
expect = { top_k_accuracy = "[3 / 4]", mean_rank = "[(1 + 2.5) / 2]", mean_rank_cost = "[(0 + 3) / 2]" }
*/

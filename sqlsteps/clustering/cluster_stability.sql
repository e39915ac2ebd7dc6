/*
summary = "How well repeated runs of a clustering agree with each other."
row = "a slice"
convention = """
Each pair of runs is compared by adjusted Rand on the ids that both have, so runs may be on subsamples; a pair that shares
fewer than two is left out. To choose k, slice by it. An id is once in a run, and weighs the mean of its two weights."""
takes = ["source", "id", "run", "cluster", "noise", "weight", "by", "missing", "label_case"]

[arguments]
id = { required = true, help = "The column that identifies a point, in every run." }
run = { positional = true, help = "The column that says which run each row is from." }

[exempt]
weights = "An id cannot be repeated within a run."

[columns]
adjusted_rand = { meaning = "The mean over pairs of runs.", range = [-1, 1], better = "higher", undefined = "no two runs share two ids" }
adjusted_rand_min = { meaning = "That of the pair that agrees least.", range = [-1, 1], better = "higher" }
adjusted_rand_max = { meaning = "That of the pair that agrees most.", range = [-1, 1], better = "higher" }
runs = { meaning = "How many runs there are." }
pairs = { meaning = "How many pairs of runs were compared." }
noise = { meaning = "Rows left out as noise.", count = true }
*/
WITH
{% include "cluster_rows.sql" %}

members AS MATERIALIZED (
    SELECT slice, id, run, any_value(cluster) AS cluster, any_value(weight) AS weight
    FROM cluster_rows
    GROUP BY slice, id, run
    HAVING CASE WHEN count(*) = 1 THEN true ELSE error(concat(
        'input: cluster_stability: the id ''', id, ''' is ', count(*), ' times in run ''', run, '''. If the runs are for several k, name its column in by.'
    )) END
),

-- Each slice has a pair of no runs, so that there is always something to compare.
meetings AS MATERIALIZED (
    SELECT slice, one.run AS one_run, other.run AS other_run, one.cluster AS one, other.cluster AS other, (one.weight + other.weight) / 2 AS weight
    FROM members AS one
    JOIN members AS other USING (slice, id)
    WHERE one.run < other.run
    UNION ALL
    SELECT slice, NULL, NULL, 1, 1, 1 FROM slices
),

run_pairs AS MATERIALIZED (
{{ wrapped('meetings', 'slice', 'one_run', 'other_run', step='cluster_agreement', actual='one', cluster='other', weight='weight') }}
),

result AS MATERIALIZED (
    SELECT
        slice,
        any_value(left_out) AS noise,
        coalesce(any_value(runs), 0) AS runs,
        count(adjusted_rand) AS pairs,
        avg(adjusted_rand) AS adjusted_rand,
        min(adjusted_rand) AS adjusted_rand_min,
        max(adjusted_rand) AS adjusted_rand_max
    FROM slices
    LEFT JOIN (SELECT slice, count(DISTINCT run) AS runs FROM members GROUP BY slice) USING (slice)
    LEFT JOIN (SELECT slice, adjusted_rand FROM run_pairs WHERE "rows" > 1) USING (slice)
    GROUP BY slice
),

-- An id that is in r runs is in r(r - 1) / 2 pairs.
verdict AS (
    SELECT CASE
        WHEN coalesce(bool_and((
            compared - 1 = meetings AND pairs <= runs * (runs - 1) / 2e0
            AND (adjusted_rand BETWEEN adjusted_rand_min - 1e-9 AND adjusted_rand_max + 1e-9 OR pairs = 0)
        ) IS TRUE), true) THEN 'as expected'
        ELSE error('verdict: cluster_stability: the pairs of runs do not hold each id once for every two runs that it is in')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    LEFT JOIN (SELECT slice, sum("rows") AS compared FROM run_pairs GROUP BY slice) USING (slice)
    LEFT JOIN (SELECT slice, sum(times * (times - 1) // 2) AS meetings FROM (SELECT slice, count(*) AS times FROM members GROUP BY slice, id) GROUP BY slice) USING (slice)
    WHERE row_count > 0
)

{% include "output.sql" %}

/*
[example]
working = """
Runs 1 and 2 are one grouping under other names, and score 1. Run 3 pairs the points the other way: against either, no pair
is together in both, where chance gives 2 × 2 / 6, so it scores (0 - 2/3) / (2 - 2/3) = -1/2."""
rows = """(
    SELECT id, run, [[1, 1, 2, 2], [7, 7, 5, 5], [1, 2, 1, 2]][run][id] AS cluster FROM range(1, 5) AS ids(id), range(1, 4) AS runs(run)
) AS t"""
arguments = { id = "id", run = "run", cluster = "cluster" }
expect = { adjusted_rand = "[(1 - 1 / 2 - 1 / 2) / 3]", adjusted_rand_min = "[-1 / 2]", pairs = "[3]" }
*/

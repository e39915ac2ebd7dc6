/*
summary = "How near the top the relevant items are, in each query's results."
row = "a slice"
resamples = "queries"
convention = """
Figures are means over queries; put the query's column in `by` for each on its own. Tied scores give the expected value
over their orders. An item without a judgment is not relevant, a query without any is left out, and a judged query with no
results scores 0, as in trec_eval -c. A query with nothing relevant is left out and counted, where trec_eval scores it 0.
Precision divides by k, and average precision by all relevant items. A query weighs the mean of its rows' weights."""
takes = [
    "source", "query", "item", "score", "relevance", "judgments", "k", "gain", "ties", "min_relevance", "empty",
    "weight", "by", "missing", "replicates", "seed",
]

[exempt]
weights = "A weight is the query's, and an item cannot be repeated."

[arguments]
source = { format = "trec", help = "The table, view or file of results, or a TREC run." }
score = { required = false, positional = true, default = "score", help = "The column of scores. Higher is ranked first." }
gain = { kind = "choice", choices = ["linear", "exponential"], default = "linear", help = "What a grade is worth in nDCG: itself, or 2^grade - 1." }
ties = { kind = "choice", choices = ["expected", "trec"], default = "expected", help = "Tied scores: the mean over their orders, or by item, descending." }
min_relevance = { kind = "number", range = [1e-100, 1e100], help = "The lowest grade that is relevant. nDCG still uses every grade. Default: any above 0." }
empty = { kind = "choice", choices = ["skip", "zero"], default = "skip", help = "Whether a query with nothing relevant is left out, or scores 0." }
seed = { internal = true }

[columns]
queries = { meaning = "How many queries the means are over." }
ndcg = { meaning = "Gain, discounted by rank, over that of the ideal order.", range = [0, 1], better = "higher", undefined = "no query has a relevant item" }
mrr = { meaning = "1 / the rank of the first relevant item.", range = [0, 1], better = "higher" }
map = { meaning = "The precision at each relevant item, averaged over them all.", range = [0, 1], better = "higher" }
precision = { meaning = "The share of the top k that is relevant.", range = [0, 1], better = "higher" }
recall = { meaning = "The share of the relevant items that is in the top k.", range = [0, 1], better = "higher" }
hit_rate = { meaning = "Whether any relevant item is in the top k.", range = [0, 1], better = "higher" }
empty_queries = { meaning = "Queries with nothing relevant." }
unanswered_queries = { meaning = "Judged queries with no results." }
unjudged_queries = { meaning = "Queries left out because the judgments do not have them." }
*/
WITH
{% include "result_lists.sql" %}

{% include "list_figures.sql" %}

units AS MATERIALIZED (
    SELECT
        slice, query AS unit, size, is_judged, relevant, found,
        is_judged AND (relevant > 0 OR {{ empty }} = 'zero') AS is_counted,
        coalesce(weight, avg(weight) OVER (PARTITION BY slice), avg(weight) OVER (), 1) AS weight,
        coalesce(safe_ratio(dcg, ideal_dcg), 0) AS ndcg,
        coalesce(reciprocal_rank, 0) AS reciprocal_rank,
        coalesce(safe_ratio(precisions, relevant), 0) AS average_precision,
        coalesce(safe_ratio(hits, coalesce({{ k }}, size)), 0) AS "precision",
        coalesce(safe_ratio(hits, relevant), 0) AS recall,
        coalesce(hit, 0) AS hit
    FROM list_figures
),

{% include "unit_draws.sql" %}

result AS MATERIALIZED (
    SELECT
        slice, replicate,
        sum(drawn) / sum(weight) AS drawn_share,
        effective_size(sum(if(is_counted, weight, 0)), sum(if(is_counted, weight * weight, 0)), 'importance') AS units,
        count_if(is_counted)::BIGINT AS queries,
        weighted_mean(ndcg, counted) AS ndcg,
        weighted_mean(reciprocal_rank, counted) AS mrr,
        weighted_mean(average_precision, counted) AS "map",
        weighted_mean("precision", counted) AS "precision",
        weighted_mean(recall, counted) AS recall,
        weighted_mean(hit, counted) AS hit_rate,
        count_if(is_judged AND relevant = 0)::BIGINT AS empty_queries,
        count_if(size = 0 AND is_judged)::BIGINT AS unanswered_queries,
        count_if(NOT is_judged)::BIGINT AS unjudged_queries
    FROM (SELECT *, if(is_counted, drawn, 0) AS counted FROM drawn_units)
    GROUP BY slice, replicate
),

-- No order beats the ideal one. A hit is needed for any figure, and without k every relevant item found is one.
verdict AS (
    SELECT CASE
        {% if ties == 'trec' and not item %}
        WHEN true THEN error('input: ranking_metrics: ties=''trec'' orders by item, so give item too.')
        {% endif %}
        {% if item %}
        WHEN any_value(repeated) IS NOT NULL THEN error(concat(
            'input: ranking_metrics: ', any_value(repeated), '. Keep one row for each; if the source holds several models or runs, name their column in by.'
        ))
        {% endif %}
        WHEN always_true(
            coalesce(listed, 0) = row_count AND (lists IS NULL OR lists = queries + unjudged_queries + if({{ empty }} = 'zero', 0, empty_queries))
            AND are_sound IS NOT FALSE AND (queries = 0 OR lists IS NULL OR "map" <= recall + 1e-9 AND greatest(mrr, recall, "precision") <= hit_rate + 1e-9)
        ) THEN 'as expected'
        ELSE error('verdict: ranking_metrics: the queries do not hold the rows read, or one scores more than its relevant items allow')
    END AS verdict
    FROM slices
    LEFT JOIN (FROM result WHERE replicate = 0) USING (slice)
    LEFT JOIN (
        SELECT
            slice, count(*) AS lists, sum(size) AS listed,
            always_true(ndcg <= 1 + 1e-9 AND ({{ k }} IS NOT NULL OR nearly_equal(recall * relevant, found, relevant))) AS are_sound
        FROM units
        GROUP BY slice
    ) USING (slice)
    {% if item %}
    CROSS JOIN (
        SELECT min(concat('the item ''', item, ''' is ', times, ' times in the results of query ''', query, '''')) AS repeated
        FROM (
            SELECT list, item, count(*) AS times
            FROM listed_items
            -- Hashes are counted far faster than names, which are looked at only if some hash repeats.
            WHERE (SELECT count(DISTINCT hash(item, list)) < count(*) FROM listed_items)
            GROUP BY list, item
            HAVING times > 1
        )
        JOIN lists USING (list)
    )
    {% endif %}
)

{% include "output.sql" %}

/*
[example]
working = """
In the first query the one relevant item is second. In the other it ties with two more, so it is first, second or third
with equal chance. Of the top two places it fills one, and 2/3 of one."""
rows = "(VALUES (1, 'a', .9, 0), (1, 'b', .5, 1), (2, 'k', 2, 1), (2, 'm', 2, 0), (2, 'n', 2, 0)) AS t(query, item, score, relevance)"
arguments = { item = "item", k = 2 }
expect = { mrr = "[(1 / 2 + (1 + 1 / 2) / 3) / 2]", ndcg = "[(1 / log2(3) + (1 + 1 / log2(3)) / 3) / 2]", precision = "[(1 + 2 / 3) / 4]", hit_rate = "[(1 + 2 / 3) / 2]" }
*/

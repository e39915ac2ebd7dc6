/*
summary = "The reliability diagram: how often the positive class came, against how likely it was said to be."
row = "a bin of scores"
tally = "score"
convention = """
Scores must be probabilities. Bins are closed on the right, with 0 in the first, as in scikit-learn; numpy.histogram
closes them on the left. Empty bins are left out. Tied scores share a bin, so quantile bins can be uneven or fewer;
their edges are their lowest and highest scores. With `weight`, the interval is NULL unless `weight_kind` is given."""
takes = ["source", "actual", "score", "positive", "bins", "strategy", "weight", "weight_kind", "by", "missing", "label_case"]
picture = { kind = "reliability" }

[columns]
bin = { meaning = "The bin's place, from 1 for the lowest scores.", key = true }
lower_edge = { meaning = "Where the bin starts.", range = [0, 1] }
upper_edge = { meaning = "Where the bin ends.", range = [0, 1] }
n = { meaning = "Rows in the bin.", count = true }
positives = { meaning = "Positives in the bin.", count = true }
mean_score = { meaning = "The mean score in the bin.", range = [0, 1] }
observed_rate = { meaning = "The share of the bin that is positive.", range = [0, 1] }
lower = { meaning = "The lower end of the 95% Wilson interval for the observed rate.", range = [0, 1] }
upper = { meaning = "The upper end of that interval.", range = [0, 1] }
effective_n = { meaning = "How many independent rows the interval rests on." }
*/
WITH
{% include "calibration_tally.sql" %}

result AS MATERIALIZED (
    SELECT
        *,
        wilson_lower(observed_rate * effective_n, effective_n) AS "lower",
        wilson_upper(observed_rate * effective_n, effective_n) AS "upper"
    FROM (
        SELECT *, {% if weight %}effective_size(n, squared_weights, {{ weight_kind }}){% else %}n{% endif %} AS effective_n
        FROM bins
    )
),

verdict AS (
    SELECT CASE
        WHEN NOT always_true(nearly_equal(bins_n, n, n) AND nearly_equal(bins_positives, positives, n))
            THEN error('verdict: calibration_bins: the bins do not add up to the rows and the positives read')
        WHEN always_true(inside) THEN 'as expected'
        ELSE error('verdict: calibration_bins: the mean score of a bin is outside its edges')
    END AS verdict
    FROM slices
    LEFT JOIN (
        SELECT
            slice, sum(n) AS bins_n, sum(n * observed_rate) AS bins_positives,
            always_true(mean_score BETWEEN lower_edge - 1e-7 AND upper_edge + 1e-7) AS inside
        FROM result
        GROUP BY slice
    ) USING (slice)
    WHERE row_count > 0
)

{% set order = ", result.bin ASC" %}
{% include "output.sql" %}

/*
[example]
working = "0.5 is on the edge and goes to the lower bin, with .25. Each bin holds one positive in two rows."
rows = "(VALUES (0, .25), (1, .5), (1, .75), (0, 1)) AS t(y, p)"
arguments = { actual = "y", score = "p", bins = 2 }
expect = { bin = "[1, 2]", n = "[2, 2]", mean_score = "[.375, .875]", observed_rate = "[.5, .5]" }
*/

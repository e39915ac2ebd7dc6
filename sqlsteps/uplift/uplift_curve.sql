/*
summary = "What treating only the top of the ranking would gain, as the cut moves down."
row = "a point of the curve"
convention = """
The arms must have been assigned at random. Tied scores are one point, and the curve starts at (0, 0). `incremental` is
scikit-uplift's Qini curve. With `points`, each point kept is a true point of the curve, and both ends are among them."""
takes = ["source", "actual", "treatment", "score", "treated", "points", "weight", "by", "missing", "label_case"]
picture = { kind = "curve", heading = "Qini curve", x = "fraction", metrics = ["cumulative_uplift"], guide = "chord", axes = { fraction = "Share of rows treated", cumulative_uplift = "Cumulative uplift" } }

[arguments]
actual = { like = "outcome_column" }
score = { like = "uplift_score" }

[columns]
threshold = { meaning = "The lowest score taken.", key = true }
fraction = { meaning = "The share of all rows taken.", range = [0, 1] }
cumulative_uplift = { meaning = "Treated outcomes so far over all treated, less control outcomes so far over all controls." }
uplift = { meaning = "The difference between the arms' mean outcomes so far. NULL until both have a row." }
incremental = { meaning = "Treated outcomes so far, less those that as many controls would have had." }
treated = { meaning = "Treated rows so far.", count = true }
controls = { meaning = "Control rows so far.", count = true }
*/
WITH
{% include "uplift_sums.sql" %}

every_score AS MATERIALIZED (
    SELECT *, least((treated_so_far + control_so_far) / n, 1) AS fraction FROM steps JOIN {{ hashed('(SELECT slice, n, treated_n, control_n FROM slices)') }} USING (slice)
),

result AS MATERIALIZED (
    SELECT
        slice, score AS threshold, fraction, treated_so_far AS treated, control_so_far AS controls,
        uplift_of(treated_outcome_so_far, treated_n, control_outcome_so_far, control_n) AS cumulative_uplift,
        uplift_of(treated_outcome_so_far, treated_so_far, control_outcome_so_far, control_so_far) AS uplift,
        treated_outcome_so_far - coalesce(safe_ratio(control_outcome_so_far, control_so_far), 0) * treated_so_far AS incremental
    FROM every_score
    {% if points %}
    QUALIFY count(*) OVER (PARTITION BY slice) < {{ points }}
        OR score = min(score) OVER (PARTITION BY slice, greatest(1, ceil(fraction * ({{ points }} - 1) - 1e-9)))
    {% endif %}
    UNION ALL
    SELECT slice, NULL, 0, 0, 0, 0 * overall, NULL, 0 FROM slices WHERE row_count > 0
),

verdict AS (
    SELECT CASE
        WHEN NOT always_true(in_order) THEN error('verdict: uplift_curve: the scores were not summed in falling order')
        WHEN always_true(
            nearly_equal(all_treated, treated_n, n) AND nearly_equal(all_controls, control_n, n) AND (overall IS NULL OR nearly_equal(last_uplift, overall, scale))
            AND {% if points %}kept <= {{ points }}{% else %}kept = scores + 1{% endif +%}
        ) THEN 'as expected'
        ELSE error('verdict: uplift_curve: the curve does not take in every score and end at the overall uplift')
    END AS verdict
    FROM slices
    LEFT JOIN (SELECT slice, count(*) AS scores, bool_and(in_order) AS in_order FROM every_score GROUP BY slice) USING (slice)
    LEFT JOIN (
        SELECT slice, count(*) AS kept, max(treated) AS all_treated, max(controls) AS all_controls, arg_min(cumulative_uplift, threshold) AS last_uplift
        FROM result
        GROUP BY slice
    ) USING (slice)
    WHERE row_count > 0
)

{% set order = ", result.threshold DESC NULLS FIRST" %}
{% include "output.sql" %}

/*
[example]
working = """
Each arm has three rows. .9 is a treated success. The tie at .5 adds a treated failure, and a control of each kind.
.2 adds a treated success, and .1 a control failure."""
rows = "(VALUES (1, 1, .9), (0, 0, .5), (0, 1, .5), (1, 0, .5), (1, 1, .2), (0, 0, .1)) AS t(y, mailed, s)"
arguments = { actual = "y", treatment = "mailed", score = "s" }
expect = { cumulative_uplift = "[0, 1 / 3, 0, 1 / 3, 1 / 3]", uplift = "[NULL, NULL, 0, 1 / 6, 1 / 3]", incremental = "[0, 1, 0, .5, 1]" }
*/

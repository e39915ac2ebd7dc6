/*
summary = "How well scores put first the rows that a treatment helps most."
row = "a slice"
convention = """
The areas are under uplift_curve's `cumulative_uplift`, by trapezoids, so they are in the outcome's units. `qini_normalized`
divides by the qini of the best order of these very rows, which noise puts far out of any model's reach. scikit-uplift
scales its curve by the arms so far, so its areas differ a little. A cut inside a tie takes it in proportion."""
takes = ["source", "actual", "treatment", "score", "treated", "top", "weight", "by", "missing", "label_case"]

[arguments]
actual = { like = "outcome_column" }
score = { like = "uplift_score" }
top = { kind = "number", range = [1e-12, 1], default = 0.3, help = "The share of the rows that top_uplift is for." }

[columns]
auuc = { meaning = "The area under the uplift curve.", range = [-inf, inf], better = "higher", undefined = "an arm has no rows" }
qini = { meaning = "That area, less what a random order gives.", range = [-inf, inf], better = "higher" }
qini_normalized = { meaning = "The same, as a share of the most that any order gives.", range = [-1, 1], better = "higher", undefined = "every outcome is 0, or an arm has no rows" }
top_uplift = { meaning = "The difference between the arms' mean outcomes in the top share.", range = [-inf, inf], better = "higher", undefined = "the top share holds one arm only" }
average_uplift = { meaning = "The difference between the arms' mean outcomes, over all rows." }
treated = { meaning = "Treated rows.", count = true }
controls = { meaning = "Control rows.", count = true }
*/
WITH
{% include "uplift_sums.sql" %}

totals AS {{ hashed('slices') }},

areas AS (
    SELECT
        slice,
        bool_and(in_order) AS in_order,
        sum(width * (height - rise / 2)) AS auuc,
        sum(rise * (1 - reach + width / 2)) AS area_by_rises,
        uplift_of(sum(taken * treated_outcome), sum(taken * treated), sum(taken * control_outcome), sum(taken * control)) AS top_uplift
    FROM (
        SELECT
            *,
            (treated + control) / n AS width,
            (treated_so_far + control_so_far) / n AS reach,
            uplift_of(treated_outcome, treated_n, control_outcome, control_n) AS rise,
            uplift_of(treated_outcome_so_far, treated_n, control_outcome_so_far, control_n) AS height,
            share_within({{ top }}, reach - width, width) AS taken
        FROM steps
        JOIN totals USING (slice)
    )
    GROUP BY slice
),

-- The best order takes the rows by how steeply each lifts the curve.
best AS (
    SELECT slice, sum(slope * width * (1 - reach + width / 2)) AS best_area
    FROM (
        SELECT *, sum(width) OVER (PARTITION BY slice ORDER BY slope DESC ROWS UNBOUNDED PRECEDING) AS reach
        FROM (
            SELECT slice, if(positive, outcome / treated_n, -outcome / control_n) * n AS slope, weight / n AS width
            FROM (SELECT slice, positive, outcome, sum(weight) AS weight FROM scored_rows GROUP BY ALL)
            JOIN totals USING (slice)
        )
    )
    GROUP BY slice
),

result AS MATERIALIZED (
    SELECT
        slice, in_order, area_by_rises, auuc, top_uplift, overall AS average_uplift, treated_n AS treated, control_n AS controls,
        auuc - overall / 2 AS qini,
        CASE WHEN best_area - overall / 2 > 1e-12 * scale THEN qini / (best_area - overall / 2) END AS qini_normalized
    FROM slices
    LEFT JOIN areas USING (slice)
    LEFT JOIN best USING (slice)
),

-- The area is summed in upright strips, and again in level ones. No order beats the best.
verdict AS (
    SELECT CASE
        WHEN always_true(
            in_order AND (overall IS NULL OR nearly_equal(qini + overall / 2, area_by_rises, scale)) AND (abs(qini_normalized) <= 1 + 1e-6) IS NOT FALSE
        ) THEN 'as expected'
        ELSE error('verdict: uplift_metrics: the area differs when it is summed the other way, or the scores were not in falling order')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    WHERE row_count > 0
)

{% include "output.sql" %}

/*
[example]
working = """
In steps of a quarter the curve is 0, 1/2, 1/2, 1/2 and 0: the treated success is first and the control success last,
which is also the best order. The top half is that success and a control failure."""
rows = "(VALUES (1, 1, .9), (0, 0, .7), (0, 1, .4), (1, 0, .1)) AS t(y, mailed, s)"
arguments = { actual = "y", treatment = "mailed", score = "s", top = 0.5 }
expect = { auuc = "[3 / 8]", qini = "[3 / 8]", qini_normalized = "[1]", top_uplift = "[1]", average_uplift = "[0]" }
*/

/*
summary = "The values, ranges and pairs of columns where the model does worse than on the other rows."
row = "a weak slice, the surest first"
tally = "label"
convention = """
The loss of a row is 1 for a wrong label, the absolute error of a number, and for a score its squared error or, given a
threshold, 1 for a wrong decision. Numeric columns are cut at their deciles. Each candidate gets a one-sided z-test against
the rest, with Bonferroni's correction for the number tried. Of overlapping ranges only the surest is kept, and a pair only
if it is also worse than the rest of each of its two conditions. No row means that nothing was found, which proves no more."""
takes = [
    "source", "actual", "predicted", "score", "positive", "threshold", "task", "columns", "min_n", "level",
    "weight", "weight_kind", "by", "missing", "label_case",
]

[exempt]
weights = "Deciles are those of the rows, whatever their weights."
slices = "A slice where nothing is found has no row."
names = "Its conditions quote the columns' names."
renamed_labels = "Its conditions quote the columns' values."
lost_row = "Any number of slices may be weak, so nothing else tells how many rows there should be."

[arguments]
predicted = { required = false, unless = ["score"], excludes = ["score"] }
score = { required = false }
positive = { needs = ["score"] }
threshold = { needs = ["score"], help = "Judge decisions at this threshold. Default: judge the scores as probabilities." }
task = { needs = ["predicted"] }
min_n = { range = [2, inf], default = 30, help = "The fewest rows that a slice, and the rest, must have." }
level = { help = "One less the chance of reporting any slice when none is weak." }
weight = { like = "sampling_weight" }

[columns]
condition = { meaning = "The slice, as a SQL condition.", key = true }
n = { meaning = "Rows in it.", count = true }
share = { meaning = "Their share of all rows.", range = [0, 1] }
metric = { meaning = "The loss: error_rate, mae or brier." }
value = { meaning = "The mean loss in the slice." }
rest = { meaning = "The mean loss of the other rows." }
difference = { meaning = "The first less the second." }
p_adjusted = { meaning = "The chance of so weak a slice among so many, if none were weak.", range = [0, 1] }
tried = { meaning = "How many slices were tested." }
effective_n = { meaning = "How many independent rows the slice is worth." }
*/
{% set for_scores = "score in place of predicted" %}
WITH
{% if score %}
{% if threshold %}
{% include "binary_rows.sql" %}
{% else %}
{% set needs_probabilities = true %}
{% include "binary_rows.sql" %}
{% endif %}

lossy_rows AS NOT MATERIALIZED (
    {% if threshold %}
    SELECT *, ((score >= narrowed_threshold({{ threshold }}, (SELECT is_float FROM input_rows LIMIT 1))) <> positive)::DOUBLE AS loss FROM scored_rows
    {% else %}
    SELECT *, squared_error(positive, score) AS loss FROM scored_rows
    {% endif %}
),
{% else %}
{% include "prediction_rows.sql" %}
{% endif %}

{% include "slice_conditions.sql" %}

{% include "slice_candidates.sql" %}

wholes AS MATERIALIZED (
    SELECT slice, struct_pack(w, w_loss, v, v_loss, v_square) AS whole
    FROM (
        SELECT
            slice,
            {% include "loss_sums.sql" %}
        FROM coded
        GROUP BY slice
    )
),

tested AS MATERIALIZED (
    SELECT *, excess_loss_z(sums, whole) AS z, count(*) OVER (PARTITION BY slice) AS tried
    FROM candidates
    JOIN wholes USING (slice)
    WHERE effective_size(sums.w, sums.v, 'importance') >= {{ min_n }} - 1e-9
        AND effective_size(whole.w - sums.w, whole.v - sums.v, 'importance') >= {{ min_n }} - 1e-9 AND sums.w < whole.w * (1 - 1e-9)
),

result AS MATERIALIZED (
    SELECT
        tested.slice, z, tried,
        concat_ws(' AND ', tested.condition, tested.other_condition) AS condition,
        tested.sums.w AS n,
        n / whole.w AS share,
        {% if score %}{% if threshold %}'error_rate'{% else %}'brier'{% endif %}{% else %}(SELECT if(are_numbers, 'mae', 'error_rate') FROM reading){% endif %} AS metric,
        tested.sums.w_loss / n AS value,
        (whole.w_loss - tested.sums.w_loss) / (whole.w - n) AS rest,
        value - rest AS difference,
        least(tried * normal_tail(z), 1) AS p_adjusted,
        effective_size(n, tested.sums.v, 'importance') AS effective_n
    FROM tested
    JOIN (SELECT slice, normal_critical((1 - {{ level }}) / max(tried)) AS sure FROM tested GROUP BY slice) USING (slice)
    LEFT JOIN candidates AS one ON one.slice = tested.slice AND one.condition = tested.condition AND one.other_condition IS NULL
    LEFT JOIN candidates AS other ON other.slice = tested.slice AND other.condition = tested.other_condition AND other.other_condition IS NULL
    WHERE z > sure
        AND (tested.other_condition IS NULL OR excess_loss_z(tested.sums, one.sums) > sure AND excess_loss_z(tested.sums, other.sums) > sure)
    QUALIFY row_number() OVER (PARTITION BY tested.slice, tested.family ORDER BY round(z, 9) DESC, tested.condition ASC, tested.other_condition ASC) = 1
),

-- Each column's values and bands divide the rows, and what is found must be worse than the whole.
verdict AS (
    SELECT CASE
        WHEN NOT always_true(nearly_equal(in_columns, slices.n * len({{ columns }}), slices.n * len({{ columns }})))
            THEN error('verdict: find_slices: the values of some column do not add up to the rows read')
        WHEN always_true(result.n IS NULL OR nearly_equal(share * value + (1 - share) * rest, whole.w_loss / slices.n, value) AND value > rest)
            THEN 'as expected'
        ELSE error('verdict: find_slices: a slice and the rest do not make up the whole')
    END AS verdict
    FROM slices
    LEFT JOIN wholes USING (slice)
    LEFT JOIN (SELECT slice, sum(w) AS in_columns FROM singles GROUP BY slice) USING (slice)
    LEFT JOIN result USING (slice)
    WHERE row_count > 0
)

{% set order = ", round(result.z, 9) DESC, result.condition ASC" %}
{% set may_be_empty = true %}
{% include "output.sql" %}

/*
[example]
working = "Every one of the 40 rows of the south is wrong, and none of the 80 others."
rows = "(SELECT ['north', 'south', 'west'][i % 3 + 1] AS region, 'a' AS y, if(region = 'south', 'b', 'a') AS guess FROM range(120) AS t(i))"
arguments = { actual = "y", predicted = "guess", columns = ["region"] }
expect = { n = "[40]", value = "[1]", rest = "[0]", tried = "[3]", share = "[1 / 3]" }
*/

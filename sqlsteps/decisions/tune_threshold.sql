/*
summary = "The best threshold that meets your constraints, as a lock to store and judge on other rows."
row = "a slice"
tally = "score"
stands_alone = true
convention = """
By default every score that a positive has is tried: going lower, past negatives alone, only adds false alarms. For the
cost objective, so is flagging nothing, as a threshold of infinity. Equal optima go to the higher threshold. The figures
here are those of the rows that chose the threshold, and flatter it: report with locked_report. Rows dropped for a missing
label would be reviewed too, so they count towards max_flagged and max_flagged_rate."""
takes = [
    "source", "actual", "score", "positive", "id", "objective", "beta", "thresholds",
    "min_recall", "min_precision", "max_fpr", "max_flagged_rate", "max_flagged", "per", "confidence",
    "cost_fp", "cost_fn", "cost_tp", "cost_tn", "weight", "weight_kind", "by", "missing", "label_case",
]

[exempt]
missing = "A slice that loses all its rows can have no threshold, and is refused."

[arguments]
objective = { kind = "choice", choices = ["f1", "f_beta", "youden", "mcc", "cost", "recall", "precision"], default = "f1", help = "What to make best among the thresholds that meet the constraints." }
beta = { kind = "number", range = [0, 1e6], help = "For f_beta: how many times as much recall counts as precision." }
thresholds = { help = "The thresholds to try. Default: the scores themselves." }
min_recall = { like = "rate", help = "Catch at least this share of the positives." }
min_precision = { like = "rate", help = "At least this share of flagged rows must be positive. Three false alarms a real case is 0.25." }
max_fpr = { like = "rate", help = "Flag at most this share of the negatives." }
max_flagged_rate = { like = "rate", help = "Flag at most this share of the rows." }
max_flagged = { kind = "number", range = [0, 1e18], help = "Flag at most this many rows: in all, or in each value of per." }
confidence = { kind = "number", range = [0.5, 0.999999], help = "Hold min_recall and min_precision at the lower end of a Wilson interval of this level, such as 0.95." }
cost_fp = { like = "cost", needs = ["cost_fn"], help = "For the cost objective: the cost of a false alarm." }
cost_fn = { like = "cost", needs = ["cost_fp"], help = "The cost of a missed positive." }
cost_tp = { like = "cost", needs = ["cost_fn"], help = "The cost of a caught positive; a gain is negative. Default: 0." }
cost_tn = { like = "cost", needs = ["cost_fp"], help = "The cost of a negative left alone. Default: 0." }

[columns]
threshold = { meaning = "The lowest score flagged." }
objective = { meaning = "What was made best." }
objective_value = { meaning = "Its value; for cost, the total." }
tp = { meaning = "Positives that are flagged.", count = true }
fp = { meaning = "Negatives that are flagged.", count = true }
fn = { meaning = "Positives that are not flagged.", count = true }
tn = { meaning = "Negatives that are not flagged.", count = true }
flagged = { meaning = "Rows that are flagged, even those dropped for a missing label.", count = true }
precision = { meaning = "The share of flagged rows that are positive.", range = [0, 1] }
recall = { meaning = "The share of positives that are flagged.", range = [0, 1] }
fpr = { meaning = "The share of negatives that are flagged.", range = [0, 1] }
like = "stored"
*/
{% set rereads = true %}
WITH
duckeval_source AS {{ source.storage }} (FROM {{ source }}),

{% include "threshold_candidates.sql" %}

{% include "provenance.sql" %}

{% include "threshold_limits.sql" %}

-- Only what is needed to choose is kept for every candidate.
ranked AS MATERIALIZED (
    SELECT
        slice, threshold, tp, fp, fn, tn, flagged, if(shortfall > 1e-12, shortfall, 0) AS shortfall,
        CASE {{ objective }}
            WHEN 'f1' THEN f1
            WHEN 'f_beta' THEN f_beta(tp, fp, fn, {{ beta }})
            WHEN 'youden' THEN recall - fpr
            WHEN 'mcc' THEN mcc
            WHEN 'recall' THEN recall
            WHEN 'precision' THEN "precision"
            ELSE tp * coalesce({{ cost_tp }}, 0) + fp * {{ cost_fp }} + fn * {{ cost_fn }} + tn * coalesce({{ cost_tn }}, 0)
        END AS objective_value,
        coalesce(if({{ objective }} = 'cost', -objective_value, objective_value), -1e300) AS merit
    FROM limited
),

best AS (
    SELECT slice, min(shortfall) AS shortfall, max(merit) FILTER (shortfall = 0) AS best_merit, max(tp) AS most_tp
    FROM ranked
    GROUP BY slice
),

-- Where no threshold meets the constraints this is the nearest, for the message.
chosen AS (
    SELECT slice, unnest(arg_max(struct_pack(threshold, tp, fp, fn, tn, flagged, objective_value, shortfall), threshold))
    FROM ranked
    JOIN best USING (slice, shortfall)
    WHERE shortfall > 0 OR merit >= best_merit - 1e-13 * abs(best_merit) - 1e-15 * ({{ objective }} <> 'cost')::INTEGER
    GROUP BY slice
),

result AS MATERIALIZED (
    SELECT
        *,
        {{ objective }} AS objective,
        precision_of(tp, fp) AS "precision",
        recall(tp, fn) AS recall,
        false_positive_rate(tn, fp) AS fpr,
        stored_checksum(applies_to, fingerprint, row_fingerprint, [threshold]) AS checksum,
        'duckeval lock' AS format,
        1 AS format_version
    FROM provenance
    LEFT JOIN chosen USING (slice)
),

verdict AS (
    SELECT CASE
        {% include "tuning_guards.sql" %}
        WHEN max(shortfall) > 0 THEN error(arg_min(concat(
            'input: tune_threshold: no threshold {% if not thresholds and not objective == 'cost' %}that catches a positive {% endif %}meets the constraints', for_slice(slice_values), '. The nearest is ', threshold,
            ', which flags ', round(flagged, 3)::DECIMAL(38, 3)::VARCHAR.rtrim('0').rtrim('.'), ' rows, for recall ', round(recall, 4),
            ', precision ', coalesce(round("precision", 4)::VARCHAR, 'undefined'), ' and a false positive rate of ', round(fpr, 4),
            '. {% if confidence %}The floors are held at the lower ends of the intervals of such rates. {% endif %}',
            '{% if per %}max_flagged is held in the busiest period. {% endif %}',
            'Loosen a constraint{% if confidence %}, lower confidence{% endif %}, or improve the model.'
        ), if(shortfall > 0, slice, NULL)))
        WHEN always_true(nearly_equal(tp + fn, positives, positives) AND nearly_equal(fp + tn, negatives, negatives))
            {% if not thresholds %}
            AND always_true(nearly_equal(most_tp, positives, positives))
            {% endif %}
            AND always_true((recall < {{ min_recall }} - 1e-9 OR "precision" < {{ min_precision }} - 1e-9 OR fpr > {{ max_fpr }} + 1e-9) IS NOT TRUE)
            THEN 'as expected'
        ELSE error('verdict: tune_threshold: the counts do not add up to the rows read, or the threshold misses a constraint')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    LEFT JOIN (SELECT slice, most_tp FROM best) USING (slice)
)

{% include "output.sql" %}

/*
[example]
working = """
At .9, one of two positives is caught with no false alarm. At .5 both are, with the two negatives that tie. F1 is 2/3
both times, so the higher threshold wins. No threshold can cut inside the tie."""
rows = "(VALUES (1, .9), (1, .5), (0, .5), (0, .5), (0, .1)) AS t(y, p)"
arguments = { actual = "y", score = "p" }
expect = { threshold = "[.9]", objective_value = "[2 / 3]", tp = "[1]", fp = "[0]", recall = "[1 / 2]" }
*/

/*
summary = "binary_metrics at a locked threshold, on rows that are shown not to have chosen it."
row = "a slice"
tally = "score"
stands_alone = true
convention = """
It refuses rows that share an id with tuned_on, or that are the very rows the lock was made from, and a tuned_on that the
lock was not made from. Without both id and tuned_on a partial overlap cannot be seen, so test_used_for_selection is NULL.
A lock made with `by` needs those columns in `by` here. More can be added, and a lock made without serves any slices."""
takes = ["source", "actual", "score", "positive", "lock", "tuned_on", "id", "weight", "by", "missing", "label_case"]

[arguments]
lock = { required = true }

[columns]
threshold = { meaning = "The locked threshold: the lowest score flagged." }
flagged = { meaning = "Rows that are flagged, even those dropped for a missing label.", count = true }
flagged_rate = { meaning = "Their share of the rows that have a score.", range = [0, 1] }
like = "binary_metrics"
test_used_for_selection = { meaning = "False if ids show that none of these rows chose the threshold. NULL if that was not checked." }
*/
{% set rereads = true %}
{% set spans_scores = true %}
WITH
duckeval_stored AS MATERIALIZED (SELECT to_json(duckeval_row) AS fields FROM {{ lock }} AS duckeval_row),

{% if tuned_on %}
duckeval_earlier AS {{ tuned_on.storage }} (FROM {{ tuned_on }}),

{% endif %}
duckeval_source AS {{ source.storage }} (FROM {{ source }}),

{% include "binary_rows.sql" %}

{% include "decisions.sql" %}

{% if missing == 'drop' %}
{% include "unlabelled_rows.sql" %}

{% endif %}
-- The figures that no threshold changes.
ranking AS (
{{ wrapped('scored_rows', by and 'slice', step='binary_metrics', actual='positive', score='score', weight=weight and 'weight') }}
),

result AS MATERIALIZED (
    SELECT
        *,
        {% if missing == 'drop' %}list_sum([tp + fp, unlabelled_flagged]){% else %}tp + fp{% endif %} AS flagged,
        flagged / {% if missing == 'drop' %}list_sum([tp + fp + fn + tn, unlabelled]){% else %}(tp + fp + fn + tn){% endif %} AS flagged_rate,
        {% include "decision_rates.sql" %}
        {% if id and tuned_on %}false{% else %}NULL::BOOLEAN{% endif %} AS test_used_for_selection
    FROM cuts
    LEFT JOIN (
        SELECT slice, sum(copies * tp) AS tp, sum(copies * fp) AS fp, sum(copies * fn) AS fn, sum(copies * tn) AS tn
        FROM decisions
        GROUP BY slice
    ) USING (slice)
    {% if missing == 'drop' %}
    LEFT JOIN (
        SELECT slice, sum(weight) AS unlabelled, sum(if(score >= cut, weight, 0)) AS unlabelled_flagged
        FROM unlabelled_rows
        JOIN cuts USING (slice)
        GROUP BY slice
    ) USING (slice)
    {% endif %}
    LEFT JOIN (
        SELECT
            {% if by %}slice{% else %}1 AS slice{% endif %},
            positives, prevalence, baseline_accuracy, roc_auc, average_precision, ks, log_loss, brier
        FROM ranking
    ) USING (slice)
),

verdict AS (
    SELECT CASE
        WHEN NOT (SELECT passed FROM held_out) THEN NULL
        WHEN always_true(
            nearly_equal(tp + fn, result.positives, n) AND nearly_equal(fp + tn, negatives, n)
            AND (ks >= abs(recall + specificity - 1) - 1e-8) IS NOT FALSE
        ) THEN 'as expected'
        ELSE error('verdict: locked_report: the four counts do not add up to the rows read, or lie off the ROC curve')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    WHERE row_count > 0
)

{% include "output.sql" %}

/*
[example]
working = "The lock holds 0.3. Of the test rows it flags .8 and .3, which are positive, and .4, which is not."
rows = "(VALUES (1, .8), (1, .3), (0, .4), (0, .2), (1, .1)) AS t(y, p)"
tables.stored_lock = """(
    SELECT
        0.3 AS threshold, '{"score":"p","positive":"1","by":{}}' AS applies_to, 'md5:0' AS fingerprint, 'md5:0' AS row_fingerprint,
        stored_checksum(applies_to, fingerprint, row_fingerprint, [threshold]) AS checksum, 'duckeval lock' AS format, 1 AS format_version
)"""
arguments = { actual = "y", score = "p", lock = "stored_lock" }
expect = { threshold = "[.3]", tp = "[2]", fp = "[1]", test_used_for_selection = "[NULL]", roc_auc = "[3 / 6]" }
*/

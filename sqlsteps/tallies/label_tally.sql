/*
summary = "Counts of each pair of true and predicted label, to store, and to finish later with from_tally."
row = "a pair of labels"
gathers = "tally"
convention = "It serves every step over labels, clusters and pixels. Only the pairs that occur have rows."
takes = ["source", "actual", "predicted", "weight", "by", "missing", "label_case"]

[exempt]
names = "Its settings hold the names of the columns."
weights = "Its settings hold the name of the weight."
missing = "Dropped rows have a row of their own."
renamed_labels = "Its rows are in the order of the labels."

[columns]
actual = { meaning = "The true label.", key = true }
predicted = { meaning = "The predicted label.", key = true }
n = { meaning = "The weight of the rows that have both." }
self_pairs = { meaning = "How much of n squared is a row paired with itself, for the Rand index." }
like = "tallied"
*/
{% set keeps_pairs = true %}
WITH
{% include "label_pairs.sql" %}

guard AS (
    SELECT CASE
        {% include "row_guard.sql" %}
        {% include "case_guard.sql" %}
        ELSE true
    END AS passed
    FROM (
        SELECT
            list_sort(list_distinct(list(actual) || list(predicted)), 'ASC') AS labels,
            {% include "fault_totals.sql" %}
        FROM labelled
    )
),

checked AS MATERIALIZED (
    SELECT
        {% include "slice_number.sql" %}
        labelled.*, bool_or(is_boolean) OVER () AS booleans
    FROM guard
    LEFT JOIN labelled ON true
    WHERE passed
),

slices AS MATERIALIZED (
    SELECT
        {% include "slice_totals.sql" %}
    FROM checked
    GROUP BY slice
),

settings AS (
    SELECT json_object(
        'by', [{{ by | each('lower({text})', ', ') }}],
        'actual', lower({{ actual.name }}), 'predicted', lower({{ predicted.name }}), 'label_case', {{ label_case }},
        'weight', {% if weight %}lower({{ weight.name }}){% else %}NULL{% endif +%}
    )::VARCHAR AS settings
),

result AS MATERIALIZED (
    SELECT
        slice, label_name(actual, booleans) AS actual, label_name(predicted, booleans) AS predicted,
        sum(weight) AS n, sum(self_pairs)::DOUBLE AS self_pairs, sum(row_count) AS row_count, 0 AS dropped
    FROM checked
    WHERE fault IS NULL
    GROUP BY ALL
    UNION ALL
    SELECT slice, NULL, NULL, 0, 0, 0, dropped FROM slices WHERE dropped > 0
),

{% include "tally_verdict.sql" %}

{% set order = ", result.actual ASC NULLS LAST, result.predicted ASC" %}
{% include "tally_output.sql" %}

/*
[example]
working = "Two cats are called cats, one of them with a space after it, and a dog is called a cat."
rows = "(VALUES ('cat', 'cat'), ('cat', 'cat '), ('dog', 'cat')) AS t(y, guess)"
arguments = { actual = "y", predicted = "guess" }
expect = { actual = "['cat', 'dog']", n = "[2, 1]" }
*/

{# source → slices (…, treated_n, control_n, overall), scored_rows, steps (slice, score, the four sums at that score
   and, as …_so_far, at or above it). The arms are read as a binary step reads its classes. #}
{% set outcome = actual %}
{% set actual = treatment %}
{% include "score_rows.sql" %}

tally AS (
    SELECT
        {{ by | each('by_{i},') }}
        label, fault, sum(weight * outcome) AS outcomes, sum(weight * abs(outcome)) AS magnitude,
        {% include "weight_total.sql" %}
        count(*) AS row_count
    FROM input_rows
    GROUP BY ALL
),

{% include "labelled_tally.sql" %}

guard AS (
    SELECT CASE
        {% include "row_guard.sql" %}
        {% include "case_guard.sql" %}
        WHEN len(labels) <> 2 THEN error(concat(
            'input: {{ this }}: uplift compares two arms, but column ', {{ treatment.text }}, ' holds ', len(labels), ': ', labels[:8]::VARCHAR,
            if(len(labels) > 2, '. Filter the rows to one treatment and the control.', '. Both treated and control rows are needed.')
        ))
        WHEN {% if treated %}list_contains(labels, treated_arm){% else %}implies_positive(labels){% endif %} THEN coalesce(treated_arm, '')
        ELSE error(concat('input: {{ this }}: set treated to the arm of column ', {{ treatment.text }}, ' that was treated, one of ', labels::VARCHAR, '.'))
    END AS treated_arm
    FROM (SELECT *, cased_label(label_key({{ treated }}), {{ label_case }}) AS treated_arm FROM label_totals)
),

checked AS MATERIALIZED (
    SELECT
        {% include "slice_number.sql" %}
        {% if treated %}class = treated_arm{% else %}is_implied_positive(class){% endif %} AS positive,
        labelled.*
    FROM guard
    LEFT JOIN labelled ON true
    WHERE treated_arm IS NOT NULL
),

slices AS MATERIALIZED (
    SELECT
        {% include "slice_totals.sql" %}
        sum(if(fault IS NULL AND positive, weight, 0)) AS treated_n,
        sum(if(fault IS NULL AND NOT positive, weight, 0)) AS control_n,
        sum(if(fault IS NULL AND positive, outcomes, 0)) AS treated_sum,
        sum(if(fault IS NULL AND NOT positive, outcomes, 0)) AS control_sum,
        uplift_of(treated_sum, treated_n, control_sum, control_n) AS overall,
        safe_ratio(sum(if(fault IS NULL, magnitude, 0)), least(treated_n, control_n)) AS scale
    FROM checked
    GROUP BY slice
),

{% include "scored_rows.sql" %}

steps AS (
    SELECT
        *,
        sum(treated) OVER downwards AS treated_so_far,
        sum(control) OVER downwards AS control_so_far,
        sum(treated_outcome) OVER downwards AS treated_outcome_so_far,
        sum(control_outcome) OVER downwards AS control_outcome_so_far,
        coalesce(score < lag(score) OVER downwards, true) AS in_order
    FROM (
        SELECT
            slice, score,
            sum(if(positive, weight, 0)) AS treated, sum(if(positive, 0, weight)) AS control,
            sum(if(positive, weight * outcome, 0)) AS treated_outcome, sum(if(positive, 0, weight * outcome)) AS control_outcome
        FROM scored_rows
        GROUP BY slice, score
        {% if not by %}
        ORDER BY score DESC
        {% endif %}
    )
    {% include "downwards.sql" %}
),

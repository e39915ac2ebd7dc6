{# source → slices, reading (are_numbers), lossy_rows (slice, weight, loss, baseline_loss, and the other columns that are
   named). A loss is 1 for a wrong label, or the size of a number's error. #}
raw_rows AS {{ source.storage }} (
    SELECT
        {{ by | each('src.{name} AS by_{i},') }}
        {{ columns | each('src.{name} AS column_{i},') }}
        {% if entity %}
        respelt_id(src.{{ entity }}) AS entity,
        {% endif %}
        src.{{ actual }} AS raw_actual,
        src.{{ predicted }} AS raw_predicted,
        src.{{ baseline or predicted }} AS raw_baseline,
        {% include "weight_column.sql" %}
    FROM {{ source }} AS src
),

number_rows AS NOT MATERIALIZED (
    SELECT
        *,
        TRY_CAST(raw_actual AS DOUBLE) AS actual,
        TRY_CAST(raw_predicted AS DOUBLE) AS predicted,
        TRY_CAST(raw_baseline AS DOUBLE) AS baseline
    FROM raw_rows
    WHERE weight IS DISTINCT FROM 0
),

reading AS MATERIALIZED (
    {% if task %}
    SELECT {{ task }} = 'regression' AS are_numbers
    {% else %}
    SELECT (2 * count(actual) > count(raw_actual) AND (
        bool_or(actual <> floor(actual) OR predicted <> floor(predicted) OR baseline <> floor(baseline))
        OR max(if_finite(actual)) - min(actual) >= 20 AND approx_count_distinct(actual) > 20
    )) IS TRUE AS are_numbers
    FROM number_rows
    {% endif %}
),

-- Labels are read here, once for each combination, not on every row.
label_keys AS MATERIALIZED (
    SELECT
        raw_actual AS of_actual, raw_predicted AS of_predicted, raw_baseline AS of_baseline,
        cased_label(label_key(raw_actual), {{ label_case }}) AS truth,
        cased_label(label_key(raw_predicted), {{ label_case }}) AS answer,
        cased_label(label_key(raw_baseline), {{ label_case }}) AS other_answer,
        truth IS DISTINCT FROM answer AS is_wrong,
        truth IS DISTINCT FROM other_answer AS is_baseline_wrong,
        coalesce(
            {% if not missing == 'unknown' %}
            label_fault(answer, raw_predicted, {{ predicted.text }}),
            {% if baseline %}
            label_fault(other_answer, raw_baseline, {{ baseline.text }}),
            {% endif %}
            {% endif %}
            label_fault(truth, raw_actual, {{ actual.text }})
        ) AS missing_label
    FROM (SELECT DISTINCT raw_actual, raw_predicted, raw_baseline FROM number_rows WHERE (SELECT NOT are_numbers FROM reading))
),

input_rows AS NOT MATERIALIZED (
    SELECT
        number_rows.*,
        if(are_numbers, abs(signed_error(actual, predicted)), is_wrong::DOUBLE) AS loss,
        if(are_numbers, abs(signed_error(actual, baseline)), is_baseline_wrong::DOUBLE) AS baseline_loss,
        coalesce(
            {% if weight %}
            weight_fault(weight, raw_weight, {{ weight.text }}),
            {% endif %}
            {% if entity %}
            key_fault(is_missing_value(entity), entity, {{ entity.text }}),
            {% endif %}
            CASE WHEN NOT are_numbers THEN missing_label WHEN NOT coalesce(isfinite(loss + baseline_loss), false) THEN coalesce(
                number_fault(isfinite(actual), actual, raw_actual, {{ actual.text }}, 'an infinite value'),
                {% if baseline %}
                number_fault(isfinite(baseline), baseline, raw_baseline, {{ baseline.text }}, 'an infinite value'),
                {% endif %}
                number_fault(false, predicted, raw_predicted, {{ predicted.text }}, 'an infinite or too large value')
            ) END
        ) AS fault
    FROM number_rows
    CROSS JOIN reading
    LEFT JOIN {{ hashed('label_keys') }}
        ON raw_actual IS NOT DISTINCT FROM of_actual AND raw_predicted IS NOT DISTINCT FROM of_predicted
        AND raw_baseline IS NOT DISTINCT FROM of_baseline
),

tally AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i},') }}
        fault,
        sum(weight * loss) AS losses,
        {% include "weight_total.sql" %}
        count(*) AS row_count
    FROM input_rows
    GROUP BY ALL
),

guard AS (
    SELECT CASE
        {% include "row_guard.sql" %}
        {% include "case_guard.sql" %}
        WHEN len(labels) > 2 AND NOT (list_has_any(truths, answers) AND list_has_any(truths, other_answers)) THEN error(concat(
            'input: {{ this }}: the predictions hold ', if(list_has_any(truths, answers), other_answers, answers)[:5]::VARCHAR,
            ' where column ', {{ actual.text }}, ' holds ', truths[:5]::VARCHAR,
            '. Labels must be written as the truth is. If these are amounts, set task to regression.'
        ))
        {% if not task %}
        WHEN (SELECT are_numbers FROM reading) AND (SELECT bool_and(actual IN (0, 1)) FROM number_rows) THEN error(
            'input: {{ this }}: the truth is 0 or 1, and the predictions are not. If they are scores, use {{ for_scores }}. Otherwise set task to regression.'
        )
        {% endif %}
        ELSE true
    END AS passed
    FROM (
        SELECT
            {% include "fault_totals.sql" %}
        FROM tally
    ), (
        SELECT
            list_sort(list_distinct(list(truth)), 'ASC') AS truths,
            list_sort(list_distinct(list(answer)), 'ASC') AS answers,
            list_sort(list_distinct(list(other_answer)), 'ASC') AS other_answers,
            list_sort(list_distinct(flatten(list([truth, answer, other_answer]))), 'ASC') AS labels
        FROM label_keys
    )
),

{% include "checked_tally.sql" %}

slices AS MATERIALIZED (
    SELECT
        {% include "slice_totals.sql" %}
        sum(if(fault IS NULL, losses, 0)) AS losses
    FROM checked
    GROUP BY slice
),

lossy_rows AS NOT MATERIALIZED (
    SELECT
        {% if by %}slices.slice{% else %}1 AS slice{% endif %},
        {% include "other_columns.sql" %}
        weight, loss, baseline_loss
    FROM input_rows
    {% if by %}
    {% include "join_slices.sql" %}
    {% endif %}
    WHERE fault IS NULL
),

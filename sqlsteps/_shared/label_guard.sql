{# labelled, trained → guard (passed, unknown_class, booleans) #}
vocabulary AS (
    SELECT
        {% if classes %}(SELECT list(class ORDER BY place ASC) FROM trained){% else %}[]::VARCHAR[]{% endif %} AS named,
        list_sort(list_distinct(list({% if ignore %}nullif(actual, unknown_class){% else %}actual{% endif %})), 'ASC') AS truths,
        list_sort(list_distinct(list(nullif(predicted, unknown_class))), 'ASC') AS answers,
        bool_or(TRY_CAST(actual AS DOUBLE) % 1 <> 0) IS TRUE AS fractional_truths,
        bool_or(TRY_CAST(nullif(predicted, unknown_class) AS DOUBLE) % 1 <> 0) AS fractional_answers,
        any_value(unknown_class) AS unknown_class,
        bool_or(is_boolean) AS booleans,
        {% include "fault_totals.sql" %}
    FROM labelled
),

guard AS MATERIALIZED (
    SELECT booleans, unknown_class, CASE
        {% include "row_guard.sql" %}
        WHEN len(labels) > {{ most_labels }} THEN error(concat(
            'input: {{ this }}: columns ', {{ actual.text }}, ' and ', {{ predicted.text }}, ' hold ', len(labels),
            ' different labels, and the limit is {{ most_labels }}. Are they ids, scores or amounts?'
        ))
        {% include "case_guard.sql" %}
        WHEN list_contains(list_concat(truths, named), unknown_class) THEN error(concat(
            'input: {{ this }}: ''', unknown_class, ''' stands for no answer, but is also a class. Set {% if ignore %}ignore{% else %}unknown{% endif %} to another label.'
        ))
        {% if classes %}
        WHEN NOT list_has_any(named, list_concat(truths, answers)) THEN error(concat(
            'input: {{ this }}: none of the classes ', named[:8]::VARCHAR, ' is in column ', {{ actual.text }},
            ', whose labels include ', truths[:8]::VARCHAR, '. Check their spelling.'
        ))
        WHEN list_has_all(named, answers) THEN true
        {% endif %}
        -- Scored as they stand, such predictions would be wrong throughout, and nothing would say why.
        WHEN least(len(answers), len(truths)) > 0 AND len(truths) + len(answers) > 2 AND NOT list_has_any(truths, answers)
            OR fractional_answers AND NOT fractional_truths THEN error(concat(
            'input: {{ this }}: column ', {{ predicted.text }}, ' holds ', answers[:5]::VARCHAR, ' where column ', {{ actual.text }},
            ' holds ', truths[:5]::VARCHAR, '. Predictions must be labels, written as the truth is; scores need binary_metrics, and grades rounding. ',
            'If these are the classes of the model, name them in classes.'
        ))
        ELSE true
    END AS passed
    FROM (
        SELECT
            *,
            list_sort(list_distinct(list_concat(truths, answers, named, [unknown_class])), 'ASC') AS labels
        FROM vocabulary
    )
),

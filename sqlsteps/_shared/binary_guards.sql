{# tally (by_1…, label, fault, row_count, weight, …) → checked (the same, with slice and positive), slices #}
-- Labels are read here, on the tally, not on every row.
labelled AS MATERIALIZED (
    SELECT * REPLACE (coalesce(fault, label_fault(class, label, {{ actual.text }})) AS fault)
    FROM (SELECT *, cased_label(label_key(label), {{ label_case }}) AS class FROM tally)
),

guard AS (
    SELECT CASE
        {% include "row_guard.sql" %}
        {% include "case_guard.sql" %}
        {% if positive %}
        WHEN list_contains(labels, positive_class) THEN positive_class
        -- A lone label is the negative one, unless it looks like the positive one misspelt.
        WHEN len(labels) = 1 AND jaro_similarity(lower(labels[1]), lower(positive_class)) < 0.93 THEN positive_class
        ELSE error(concat(
            'input: {{ this }}: the positive class ''', {{ positive }}, ''' is not in column ', {{ actual.text }},
            ', whose ', len(labels), ' labels include ', labels[:8]::VARCHAR, '. Set positive to one of them.'
        ))
        {% else %}
        WHEN implies_positive(labels) THEN 'implied'
        ELSE error(concat(
            'input: {{ this }}: it is not plain which class of column ', {{ actual.text }}, ' is positive. Its ',
            len(labels), ' labels include ', labels[:8]::VARCHAR, '. Set positive to the one that a high score stands for.'
        ))
        {% endif %}
    END AS positive_class
    FROM (
        SELECT
            {% if positive %}
            cased_label(label_key({{ positive }}), {{ label_case }}) AS positive_class,
            {% endif %}
            list_sort(list_distinct(list(class)), 'ASC') AS labels,
            list_unique(list(lower(class))) AS lowered_labels,
            {% include "fault_totals.sql" %}
        FROM labelled
    )
),

checked AS MATERIALIZED (
    SELECT
        {% include "slice_number.sql" %}
        {% if positive %}class = positive_class{% else %}is_implied_positive(class){% endif %} AS positive,
        labelled.*
    FROM guard
    LEFT JOIN labelled ON true
    WHERE positive_class IS NOT NULL
),

slices AS MATERIALIZED (
    SELECT
        {% include "slice_totals.sql" %}
        sum(if(fault IS NULL AND positive, weight, 0)) AS positives,
        sum(if(fault IS NULL AND NOT positive, weight, 0)) AS negatives
    FROM checked
    GROUP BY slice
),

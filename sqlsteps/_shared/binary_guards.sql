{# tally (by_1…, label, fault, row_count, weight, …) → checked (the same, with slice and positive), slices #}
{% include "labelled_tally.sql" %}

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
    FROM {% if positive %}(SELECT *, cased_label(label_key({{ positive }}), {{ label_case }}) AS positive_class FROM label_totals){% else %}label_totals{% endif +%}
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

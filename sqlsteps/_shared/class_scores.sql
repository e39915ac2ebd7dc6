{# source → named (place, class), slices (…, untrained), class_rows (slice, truth, support, numbers, is_float, weight):
   `numbers` has a score for each class, and `truth` is the place of the true one. #}
{% set vector = scores %}
input_rows AS {{ source.storage }} (
    SELECT
        {{ by | each('by_{i},') }}
        label, duckeval_numbers AS numbers, is_float, weight,
        coalesce(
            {% if weight %}
            weight_fault(weight, raw_weight, {{ weight.text }}),
            {% endif %}
            {% if needs_probabilities %}
            duckeval_fault,
            CASE
                WHEN list_min(numbers) < 0 OR list_max(numbers) > 1 THEN concat('scores outside 0 to 1, which only rank_metrics and stack_classes take: ', numbers[:10]::VARCHAR)
                WHEN abs(list_sum(numbers) - 1) > 0.010001 THEN concat(
                    'probabilities that add up to ', round(list_sum(numbers), 3), ', not 1, as when scores lacks the column of a class'
                )
            END
            {% else %}
            duckeval_fault
            {% endif %}
        ) AS fault
    FROM (
        SELECT
            {{ by | each('src.{name} AS by_{i},') }}
            src.{{ actual }} AS label,
            starts_with(typeof(src.{{ scores.first }}), 'FLOAT') AS is_float,
            {% include "vector_columns.sql" %}
            {% include "weight_column.sql" %}
        FROM {{ source }} AS src
    )
    WHERE weight IS DISTINCT FROM 0
),

named AS MATERIALIZED (
    SELECT place, class, if({{ label_case }} = 'match', label_key(class), lower(label_key(class))) AS key
    FROM unnest(list_select({{ classes or scores }}, class_places({{ scores }}, {{ classes or scores }}))) WITH ORDINALITY AS t(class, place)
),

tally AS MATERIALIZED (
    SELECT counted.* REPLACE (coalesce(fault, label_fault(label_key(label), label, {{ actual.text }})) AS fault), named.place AS truth
    FROM (
        SELECT
            {{ by | each('by_{i},') }}
            label, fault, len(numbers) AS width,
            {% include "weight_total.sql" %}
            count(*) AS row_count
        FROM input_rows
        GROUP BY ALL
    ) AS counted
    LEFT JOIN named ON named.key = if({{ label_case }} = 'match', label_key(label), lower(label_key(label)))
),

guard AS (
    SELECT CASE
        WHEN len(keys) < 2 OR list_unique(keys) < len(keys) OR odd_width IS NOT NULL THEN error(concat(
            'input: {{ this }}: each of two or more different classes needs one score, but there are ', coalesce(odd_width, len(keys)),
            ' scores for the classes ', keys[:8]::VARCHAR, '. An array needs classes, and commas if it is text; one score for two classes needs binary_metrics.'
        ))
        {% include "row_guard.sql" %}
        {% include "case_guard.sql" %}
        WHEN {% if classes %}scored_rows IS NULL{% else %}unscored_rows > 0{% endif %} THEN error(concat(
            'input: {{ this }}: ', unscored_rows, ' rows of column ', {{ actual.text }}, ' have a class with no score, such as ''', unscored,
            '''. The scores are for ', keys[:8]::VARCHAR, '. Add its column to scores, or say in classes which class each column is for.'
        ))
        ELSE true
    END AS passed
    FROM (SELECT list(key ORDER BY place ASC) AS keys FROM named), (
        SELECT
            list_sort(list_distinct(list(cased_label(label_key(label), {{ label_case }}))), 'ASC') AS labels,
            min(width) FILTER (width <> (SELECT count(*) FROM named) AND is_missing_fault(fault) IS NOT TRUE) AS odd_width,
            sum(row_count) FILTER (fault IS NULL AND truth IS NOT NULL) AS scored_rows,
            sum(row_count) FILTER (fault IS NULL AND truth IS NULL) AS unscored_rows,
            min(label_key(label)) FILTER (fault IS NULL AND truth IS NULL) AS unscored,
            {% include "fault_totals.sql" %}
        FROM tally
    )
),

{% include "checked_tally.sql" %}

slices AS MATERIALIZED (
    SELECT
        {% set left_out = "truth IS NULL" %}
        {% include "kept_totals.sql" %}
    FROM checked
    GROUP BY slice
),

truths AS MATERIALIZED (
    SELECT *, sum(weight) OVER (PARTITION BY slice, truth) AS support FROM checked WHERE fault IS NULL AND truth IS NOT NULL
),

class_rows AS NOT MATERIALIZED (
    SELECT slice, truth, support, numbers, is_float, input_rows.weight
    FROM input_rows
    JOIN {{ hashed('truths') }} AS truths
        ON input_rows.label = truths.label{{ by | each(' AND input_rows.by_{i} IS NOT DISTINCT FROM truths.by_{i}', '') }}
    {% if missing == 'drop' %}
    WHERE input_rows.fault IS NULL
    {% endif %}
),

{# source → slices, checked (slice, sizes of the true, the predicted and the shared set, weight),
   label_counts (slice, class, place, is_trained, support, tp, fp, fn). Only the labels that are present cost time. #}
{% if actuals %}
{% include "indicator_sets.sql" %}
{% else %}
keyed_rows AS (
    SELECT
        {{ by | each('by_{i},') }}
        weight,
        list_transform(true_labels, lambda written: cased_label(text_key(written), {{ label_case }})) AS true_keys,
        list_transform(called_labels, lambda written: cased_label(text_key(written), {{ label_case }})) AS called_keys,
        coalesce(
            {% if weight %}
            weight_fault(weight, raw_weight, {{ weight.text }}),
            {% endif %}
            labels_fault(true_labels, raw_actual, {{ actual.text }}), labels_fault(called_labels, raw_predicted, {{ predicted.text }})
        ) AS fault
    FROM (
        SELECT
            {{ by | each('src.{name} AS by_{i},') }}
            src.{{ actual }} AS raw_actual,
            src.{{ predicted }} AS raw_predicted,
            {% if separator %}
            separated_labels(src.{{ actual }}, {{ separator }}) AS true_labels,
            separated_labels(src.{{ predicted }}, {{ separator }}) AS called_labels,
            {% else %}
            listed_labels(src.{{ actual }}) AS true_labels,
            listed_labels(src.{{ predicted }}) AS called_labels,
            {% endif %}
            {% include "weight_column.sql" %}
        FROM {{ source }} AS src
    )
    WHERE weight IS DISTINCT FROM 0
),

input_rows AS MATERIALIZED (
    SELECT *, list_filter(truths, lambda truth: list_contains(guesses, truth)) AS shared
    FROM (SELECT * EXCLUDE (true_keys, called_keys), each_once(true_keys) AS truths, each_once(called_keys) AS guesses FROM keyed_rows)
),

trained AS MATERIALIZED (
    SELECT cased_label(label_key(written), {{ label_case }}) AS label, label AS class, min(place) AS place
    FROM unnest({{ classes }}::VARCHAR[]) WITH ORDINALITY AS named(written, place)
    GROUP BY ALL
),
{% endif %}

tally AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i},') }}
        fault, len(truths) AS true_size, len(guesses) AS called_size, len(shared) AS shared_size,
        {% include "weight_total.sql" %}
        count(*) AS row_count
    FROM input_rows
    GROUP BY ALL
),

mentions AS MATERIALIZED (
    SELECT {{ by | each('by_{i}, ', '') }}label, sum(support) AS support, sum(called) AS called, sum(tp) AS tp
    FROM (
        SELECT {{ by | each('by_{i}, ', '') }}unnest(truths) AS label, weight AS support, 0 AS called, 0 AS tp FROM input_rows WHERE fault IS NULL
        UNION ALL
        SELECT {{ by | each('by_{i}, ', '') }}unnest(guesses), 0, weight, 0 FROM input_rows WHERE fault IS NULL
        UNION ALL
        SELECT {{ by | each('by_{i}, ', '') }}unnest(shared), 0, 0, weight FROM input_rows WHERE fault IS NULL
    )
    GROUP BY ALL
),

guard AS (
    SELECT CASE
        {% include "row_guard.sql" %}
        {% if not actuals %}
        {% include "case_guard.sql" %}
        WHEN (least(len(truths), len(guesses)) > 1 AND NOT list_has_any(truths, guesses) OR fractional_guesses AND NOT fractional_truths)
            AND NOT list_has_all(named, guesses) THEN error(concat(
            'input: {{ this }}: column ', {{ predicted.text }}, ' holds ', guesses[:5]::VARCHAR, ' where column ', {{ actual.text }}, ' holds ',
            truths[:5]::VARCHAR, '. Predictions must be labels, written as the truth is. If these are the labels of the model, name them in classes.'
        ))
        WHEN list_has_all(['0', '1'], labels) AND len(labels) = 2 AND len(named) = 0 THEN error(
            'input: {{ this }}: the lists hold only 0 and 1. If they are indicators, give them as actuals and predictions; if labels, name them in classes.'
        )
        WHEN len(named) > 0 AND len(labels) > len(named) AND NOT list_has_any(named, list_concat(truths, guesses)) THEN error(concat(
            'input: {{ this }}: none of the classes ', named[:8]::VARCHAR, ' is among the labels, which include ', truths[:8]::VARCHAR, '. Check their spelling.'
        ))
        {% endif %}
        ELSE true
    END AS passed
    FROM (
        SELECT
            {% include "fault_totals.sql" %}
        FROM tally
    ){% if not actuals %}, (
        SELECT
            coalesce(list(label ORDER BY place ASC) FILTER (place > 0), []) AS named,
            list_sort(list_distinct(list(label) FILTER (support > 0)), 'ASC') AS truths,
            list_sort(list_distinct(list(label) FILTER (called > 0)), 'ASC') AS guesses,
            bool_or(support > 0 AND TRY_CAST(label AS DOUBLE) % 1 <> 0) IS TRUE AS fractional_truths,
            bool_or(called > 0 AND TRY_CAST(label AS DOUBLE) % 1 <> 0) AS fractional_guesses,
            list_sort(list_distinct(list_concat(truths, guesses, named)), 'ASC') AS labels
        FROM (FROM mentions UNION ALL BY NAME FROM trained)
    ){% endif +%}
),

{% include "checked_tally.sql" %}

slices AS MATERIALIZED (
    SELECT
        {% include "slice_totals.sql" %}
        sum(if(fault IS NULL, weight * shared_size, 0)) AS all_shared,
        sum(if(fault IS NULL, weight * (true_size + called_size), 0)) AS all_mentions
    FROM checked
    GROUP BY slice
),

label_counts AS MATERIALIZED (
    SELECT
        slice, coalesce(class, label::VARCHAR) AS class, place, {% if classes %}place IS NOT NULL{% else %}true{% endif %} AS is_trained,
        coalesce(support, 0) AS support, coalesce(tp, 0) AS tp, coalesce(greatest(called - tp, 0), 0) AS fp, coalesce(greatest(support - tp, 0), 0) AS fn
    FROM (
        SELECT slice, label, support, called, tp
        FROM mentions
        JOIN slices ON row_count > 0{{ by | each(' AND mentions.by_{i} IS NOT DISTINCT FROM slices.by_{i}', '') }}
    )
    FULL JOIN (SELECT slice, trained.* FROM slices, trained WHERE row_count > 0) USING (slice, label)
),

{# checked, scored_rows, duckeval_stored → held_out, cuts (slice, threshold, cut), decisions (slice, copies, tp, fp, fn, tn).
   A row of decisions is `copies` independent units that are alike, with the counts of one of them. #}
{% if lock %}
{% set kind = "lock" %}
{% set maker = "tune_threshold" %}
{% set number_fields = "['threshold']" %}
{% set earlier = "tuned_on" %}
{% include "stored_table.sql" %}

{% include "held_out.sql" %}

{% endif %}
cuts AS MATERIALIZED (
    SELECT slice, threshold, narrowed_threshold(threshold, (SELECT bool_or(is_float) FROM checked)) AS cut
    FROM (
        {% if lock %}
        SELECT slice, numbers[1] AS threshold FROM matched JOIN stored USING (applies_to)
        {% else %}
        SELECT slice, coalesce({% if threshold %}{{ threshold }}, {% endif %}CASE WHEN min(lowest) >= 0 AND max(highest) <= 1 THEN 0.5e0 END) AS threshold
        FROM checked
        WHERE fault IS NULL
        GROUP BY slice
        {% endif %}
    )
),

decided_rows AS NOT MATERIALIZED (
    SELECT scored_rows.*, score >= cut AS flagged
    FROM scored_rows
    {% if by %}JOIN {{ hashed('cuts') }} USING (slice){% else %}CROSS JOIN cuts{% endif +%}
),

decisions AS MATERIALIZED (
    SELECT
        slice,
        {% if entity %}
        1 AS copies,
        {% else %}
        {% if weight_kind == 'importance' %}effective_size(sum(weight), sum(weight * weight), 'importance'){% else %}sum(weight){% endif %} AS copies,
        {% endif %}
        sum(if(positive AND flagged, weight, 0)) / copies AS tp,
        sum(if(NOT positive AND flagged, weight, 0)) / copies AS fp,
        sum(if(positive AND NOT flagged, weight, 0)) / copies AS fn,
        sum(if(NOT positive AND NOT flagged, weight, 0)) / copies AS tn
    FROM decided_rows
    GROUP BY slice, {% if entity %}entity{% else %}positive, flagged{% endif +%}
),

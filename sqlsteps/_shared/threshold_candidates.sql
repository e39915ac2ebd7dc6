{# source → slices, scored_rows, candidates (slice, threshold, cut, tp, fp, fn, tn): the thresholds worth trying. #}
{% if thresholds %}
{% include "score_rows.sql" %}

{% include "threshold_counts.sql" %}

{% include "scored_rows.sql" %}

candidates AS (SELECT slice, threshold, cut, tp, fp, fn, tn FROM counts),
{% else %}
{% include "binary_rows.sql" %}

{% include "curve_rises.sql" %}

candidates AS (
    -- A running sum of weights can pass their total by its last digit.
    SELECT slice, score AS threshold, score AS cut, tp, fp, greatest(positives - tp, 0) AS fn, greatest(negatives - fp, 0) AS tn
    FROM rises
    JOIN {{ hashed('slices') }} USING (slice)
    {% if objective == 'cost' %}
    UNION ALL
    SELECT slice, 'infinity'::DOUBLE, 'infinity'::DOUBLE, 0, 0, positives, negatives
    FROM slices
    WHERE slice NOT IN (SELECT slice FROM scored_rows WHERE score = 'infinity'::DOUBLE)
    {% endif %}
),
{% endif %}

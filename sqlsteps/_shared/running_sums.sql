{# scored_rows → running_sums (slice, threshold, next_score, tp, fp): the weight at or above each distinct score. #}
{% include "score_tally.sql" %}

running_sums AS (
    SELECT
        {% if by %}slice{% else %}1 AS slice{% endif %},
        score AS threshold,
        sum(if(signed_weight > 0, signed_weight, 0)) OVER downwards AS tp,
        sum(if(signed_weight < 0, -signed_weight, 0)) OVER downwards AS fp,
        lead(score) OVER downwards AS next_score,
        coalesce(score > next_score, true) AS in_order
    FROM score_tally
    {% include "downwards.sql" %}
    QUALIFY score IS DISTINCT FROM lead(score) OVER downwards
),

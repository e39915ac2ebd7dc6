{# scored_rows → positives_summed (slice, score, next_score, tp, fp, kept_negatives): the weight at or above the lowest
   score, and each one that a positive has or that rows share. #}
{% include "score_tally.sql" %}

-- Once the negatives are summed, only those in a tie are still needed.
negatives_summed AS (
    SELECT *, lead(score) OVER downwards AS next_score, sum(if(signed_weight < 0, -signed_weight, 0)) OVER downwards AS fp
    FROM score_tally
    {% include "downwards.sql" %}
    QUALIFY CASE
        WHEN score > lag(score) OVER downwards THEN error('verdict: {{ this }}: the scores were not summed in falling order')
        ELSE signed_weight > 0 OR score = lag(score) OVER downwards OR score = next_score IS NOT FALSE
    END
),

positives_summed AS (
    SELECT
        slice, score, fp,
        min(next_score) OVER downwards AS next_score,
        sum(if(signed_weight > 0, signed_weight, 0)) OVER downwards AS tp,
        sum(if(signed_weight < 0, -signed_weight, 0)) OVER downwards AS kept_negatives
    FROM negatives_summed
    {% include "downwards.sql" %}
    QUALIFY score IS DISTINCT FROM lead(score) OVER downwards
),

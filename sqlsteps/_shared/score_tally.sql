{# input_rows, scored_rows → plan (tally_first), score_tally (slice, score, signed_weight).
   The weight of negatives is below zero: one column sorts faster than two. #}
{% if not source.is_small %}
{% if not counts_first %}
{% include "score_plan.sql" %}
{% endif %}

{% endif %}
score_tally AS {% if not (by or source.is_small) %}MATERIALIZED {% endif %}(
    {% if source.is_small %}
    SELECT slice, score, if(positive, weight, -weight) AS signed_weight FROM scored_rows
    {% else %}
    SELECT slice, score, if(positive, 1, -1) * sum(weight) AS signed_weight
    FROM scored_rows
    WHERE (SELECT tally_first FROM plan)
    GROUP BY slice, score, positive
    {% if weight or not ranks_rows %}
    UNION ALL
    SELECT slice, score, if(positive, weight, -weight)
    FROM scored_rows
    WHERE (SELECT NOT tally_first FROM plan)
    {% endif %}
    {% endif %}
    {% if not by %}
    -- Running sums stream over rows that are already in order. The verdict checks that they were.
    -- They take one thread, and MATERIALIZED lets the sort feed them from the others.
    ORDER BY score DESC
    {% endif %}
),

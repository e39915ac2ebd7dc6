{# duckeval_source, slices → resampled (slice, replicate, is_baseline, metric, value), sizes, drawn_totals #}
{% include "bootstrap_rows.sql" %}

{% include "bootstrap_cells.sql" %}

{% include "bootstrap_draws.sql" %}

-- The cells may hold more than the step counts, as when it leaves out noise.
drawn_totals AS MATERIALIZED (
    SELECT slice, replicate, drawn / held * n AS drawn
    FROM (SELECT slice, replicate, sum(weight) AS drawn FROM draws GROUP BY slice, replicate)
    JOIN (SELECT slice, sum(weight) AS held FROM cells GROUP BY slice) USING (slice)
    JOIN slices USING (slice)
),

-- Replicate 0 is the cells as they are, from which the others' distances are measured.
replicated AS MATERIALIZED (
    SELECT slice, replicate, actual, guess, other, draws.weight * (n / drawn) AS weight
    FROM draws
    JOIN cells USING (slice, cell)
    JOIN (SELECT slice, replicate, drawn, n FROM drawn_totals JOIN slices USING (slice)) USING (slice, replicate)
    WHERE draws.weight > 0
    UNION ALL
    SELECT slice, 0, actual, guess, other, weight FROM cells
),

resampled AS MATERIALIZED (
    UNPIVOT (
        SELECT *, false AS is_baseline FROM (
{{ wrapped('replicated', 'slice', 'replicate', actual='actual', score=score and 'guess', predicted=predicted and 'guess', cluster=cluster and 'guess', threshold=threshold, weight='weight', missing=missing) }}
        )
        {% if baseline %}
        UNION ALL
        SELECT *, true FROM (
{{ wrapped('replicated', 'slice', 'replicate', actual='actual', score=score and 'other', predicted=predicted and 'other', cluster=cluster and 'other', threshold=threshold, weight='weight', missing=missing) }}
        )
        {% endif %}
    ) ON COLUMNS(* EXCLUDE (slice, replicate, is_baseline))::DOUBLE INTO NAME metric VALUE value
),

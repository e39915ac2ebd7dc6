{# slices, result, verdict → the step's rows. The step adds the rest of the ORDER BY. #}
SELECT
    {{ by | each('slices.by_{i} AS {name},') }}
    {% if weight %}{{ weighted_columns }}{% else %}{{ unweighted_columns }}{% endif +%}
    {% if missing == 'drop' and not is_summary %}
    , slices.dropped
    {% endif %}
    {% if replicates %}
    , result.replicate AS duckeval_replicate, result.drawn_share AS duckeval_drawn_share, result.units AS duckeval_units
    {% endif %}
FROM slices
LEFT JOIN result USING (slice)
WHERE (SELECT verdict = 'as expected' FROM verdict)
{% if may_be_empty %}
    AND (result.slice IS NOT NULL OR slices.dropped > 0)
{% endif %}
ORDER BY slices.slice ASC{{ order }}

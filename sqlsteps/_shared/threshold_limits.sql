{# candidates (slice, threshold, cut, tp, fp, fn, tn), scored_rows → limited: the same, with `flagged`, and `shortfall`, the sum
   of the amounts by which it misses tune_threshold's constraints. #}
{% if missing == 'drop' %}
{% include "unlabelled_rows.sql" %}

budgeted_rows AS NOT MATERIALIZED (FROM scored_rows UNION ALL BY NAME FROM unlabelled_rows),

workloads AS (
    SELECT
        *,
        tp + fp + coalesce(sum(weight) OVER (PARTITION BY slice ORDER BY cut DESC), 0) AS flagged,
        tp + fp + fn + tn + coalesce(sum(weight) OVER (PARTITION BY slice), 0) AS total
    FROM (FROM candidates UNION ALL BY NAME SELECT slice, score AS cut, weight FROM unlabelled_rows)
    QUALIFY threshold IS NOT NULL
),
{% else %}
budgeted_rows AS NOT MATERIALIZED (FROM scored_rows),

workloads AS (SELECT *, tp + fp AS flagged, tp + fp + fn + tn AS total FROM candidates),
{% endif %}

{% if per %}
-- The highest score that would be one too many in its period. Every row above it can be flagged, and no more.
ceilings AS (
    SELECT slice, max(score) AS too_low
    FROM (
        {% if weight %}
        SELECT slice, score
        FROM budgeted_rows
        QUALIFY sum(weight) OVER (PARTITION BY slice, period ORDER BY score DESC) > {{ max_flagged }} * (1 + 1e-12)
        {% else %}
        SELECT slice, max(score, least(floor({{ max_flagged }}), 999998)::BIGINT + 1)[floor({{ max_flagged }})::BIGINT + 1] AS score
        FROM budgeted_rows
        GROUP BY slice, period
        {% endif %}
    )
    GROUP BY slice
),

{% endif %}
allowances AS MATERIALIZED (
    {% if per or confidence and weight_kind == 'importance' %}
    SELECT
        slice,
        {% if per %}
        sum(if(score <= too_low, 0, weight)) AS allowed,
        count(too_low) = 0 AND count(*) > greatest(100, {{ max_flagged }}) AND approx_count_distinct(period) > count(*) / 2 AS is_void,
        {% else %}
        {{ max_flagged }} AS allowed,
        {% endif %}
        {% if weight_kind == 'importance' %}
        weighted_mean(weight, weight * positive::INTEGER) AS positive_unit, weighted_mean(weight, weight * (NOT positive)::INTEGER) AS negative_unit
        {% else %}
        1 AS positive_unit, 1 AS negative_unit
        {% endif %}
    FROM budgeted_rows
    {% if per %}
    LEFT JOIN {{ hashed('ceilings') }} USING (slice)
    {% endif %}
    GROUP BY slice
    {% else %}
    SELECT slice, {{ max_flagged }} AS allowed, 1 AS positive_unit, 1 AS negative_unit FROM slices
    {% endif %}
),

limited AS (
    SELECT
        *,
        {% if confidence %}
        (tp + fn) / positive_unit AS recall_trials,
        (tp + fp) / (positive_unit * (1 - "precision") + negative_unit * "precision") AS precision_trials,
        wilson_lower(recall * recall_trials, recall_trials, z) AS sure_recall,
        wilson_lower("precision" * precision_trials, precision_trials, z) AS sure_precision,
        {% else %}
        recall AS sure_recall, "precision" AS sure_precision,
        {% endif %}
        0
        {% if min_recall %}
            + greatest({{ min_recall }} - sure_recall, 0)
        {% endif %}
        {% if min_precision %}
            + greatest({{ min_precision }} - coalesce(sure_precision, 0), 0)
        {% endif %}
        {% if max_fpr %}
            + greatest(fpr - {{ max_fpr }}, 0)
        {% endif %}
        {% if max_flagged_rate %}
            + greatest(flagged_rate - {{ max_flagged_rate }}, 0)
        {% endif %}
        {% if max_flagged %}
            + greatest(safe_ratio(flagged - allowed, flagged), 0)
        {% endif %}
            AS shortfall
    FROM (
        SELECT
            *,
            flagged / total AS flagged_rate,
            {% include "decision_rates.sql" %}
            false_positive_rate(tn, fp) AS fpr
        FROM workloads
    )
    JOIN {{ hashed('allowances') }} USING (slice)
    {% if confidence %}
    CROSS JOIN (SELECT critical_value({{ confidence }}, NULL::DOUBLE) AS z)
    {% endif %}
),

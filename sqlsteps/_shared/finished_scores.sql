{# tallies → finished: the wrapped step on a score tally, with the bounds of binary_metrics. #}
-- A bin stands for its lowest score, at which the counts are true.
bins AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i},') }}
        coalesce(min(lowest), place) AS score, coalesce(min(lowest) < max(highest), false) AS is_mixed, max(highest) AS highest,
        sum(positives) AS positives, sum(negatives) AS negatives, sum(surprisals) AS surprisals, sum(squared_errors) AS squared_errors
    FROM (
        SELECT
            {{ by | each('src.{name} AS by_{i},') }}
            src.score::DOUBLE AS place, src.lowest::DOUBLE AS lowest, src.highest::DOUBLE AS highest,
            src.positives::DOUBLE AS positives, src.negatives::DOUBLE AS negatives, src.surprisals::DOUBLE AS surprisals, src.squared_errors::DOUBLE AS squared_errors
        FROM tallies AS src
    ), (SELECT narrowed_threshold(binned_at, is_float) AS binned_at FROM kinds)
    GROUP BY {{ by | each('by_{i}, ', '') }}place, lowest >= binned_at
),

cells AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i} AS {name},') }}
        (SELECT is_float FROM kinds) AS duckeval_is_float,
        score AS duckeval_score, unnest([true, false]) AS duckeval_actual, if(score IS NULL, 1, unnest([positives, negatives])) AS duckeval_weight
    FROM bins
),

measured AS (SELECT *, row_number() OVER () AS duckeval_place FROM (
{{ wrapped('cells', by, actual='duckeval_actual', score='duckeval_score', threshold=threshold, weight='duckeval_weight', merged='true', weight_kind=step.has_intervals and 'count', missing='drop') }}
)),

{% if step == 'binary_metrics' %}
-- Within a bin, the positives may all be above the negatives, or all below.
doubts AS (
    SELECT
        {{ by | each('by_{i},') }}
        safe_ratio(sum(if(is_mixed, positives * negatives, 0)), 2 * sum(positives) * sum(negatives)) AS auc_doubt,
        safe_ratio(sum(CASE WHEN positives > 0 THEN positives * tp / (tp + fp - if(is_mixed, negatives, 0)) END), sum(positives)) AS most_precision,
        safe_ratio(sum(CASE WHEN positives > 0 THEN if(is_mixed, least_precisions(tp, fp, positives), positives * tp / (tp + fp)) END), sum(positives)) AS least_precision,
        sum(surprisals) / sum(positives + negatives) AS binned_log_loss,
        sum(squared_errors) / sum(positives + negatives) AS binned_brier
    FROM (
        SELECT *, sum(positives) OVER downwards AS tp, sum(negatives) OVER downwards AS fp
        FROM bins
        WHERE highest IS NOT NULL
        WINDOW downwards AS ({% if by %}PARTITION BY {{ by | each('by_{i}', ', ') }} {% endif %}ORDER BY score DESC ROWS UNBOUNDED PRECEDING)
    )
    GROUP BY ALL
),

finished AS (
    SELECT
        src.* REPLACE (
            CASE WHEN src.log_loss IS NOT NULL THEN coalesce(binned_log_loss, src.log_loss) END AS log_loss,
            CASE WHEN src.brier IS NOT NULL THEN coalesce(binned_brier, src.brier) END AS brier
        ),
        src.roc_auc - coalesce(auc_doubt, 0) AS roc_auc_min,
        src.roc_auc + coalesce(auc_doubt, 0) AS roc_auc_max,
        coalesce(least_precision, src.average_precision) AS average_precision_min,
        coalesce(most_precision, src.average_precision) AS average_precision_max
    FROM measured AS src
    LEFT JOIN doubts ON true{{ by | each(' AND src.{name} IS NOT DISTINCT FROM doubts.by_{i}', '') }}
),
{% else %}
finished AS (FROM measured),
{% endif %}

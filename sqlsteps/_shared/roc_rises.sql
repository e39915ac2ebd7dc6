{# scored_rows, slices → roc_rises (slice, tpr, fpr, rise, run): the rises as shares of each class. #}
{% include "curve_rises.sql" %}

roc_rises AS (
    SELECT
        slice,
        tp / positives AS tpr,
        safe_ratio(fp, negatives) AS fpr,
        tied_positives / positives AS rise,
        safe_ratio(tied_negatives, negatives) AS run
    FROM rises
    JOIN {{ hashed('slices') }} USING (slice)
),

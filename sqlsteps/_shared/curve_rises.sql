{# scored_rows, slices → rises (slice, score, tp, fp, tied_positives, tied_negatives): a row for each
   score that a positive has. tp and fp are the weight at or above it, tied_… the weight exactly at it.
   Between two rises there are only negatives, so the rises hold the whole of every curve. #}
{% set ranks_rows = true %}
{% include "positives_summed.sql" %}

{% if not weight and not source.is_small %}
-- Without weights a rank is a running sum, and far cheaper. All slices share one sort.
rows_ranked AS (
    SELECT
        slice, score,
        (rank() OVER downwards - 1)::UINTEGER AS rows_above,  -- 32 bits sort faster, and count 4.29 billion rows
        cume_dist() OVER downwards AS share_reached
    FROM scored_rows
    WHERE (SELECT NOT tally_first FROM plan)
    WINDOW downwards AS (ORDER BY {% if by %}slice ASC, {% endif %}score DESC)
    QUALIFY positive
),

positives_ranked AS (
    SELECT *, rank() OVER downwards - 1 AS positives_above, row_number() OVER downwards AS positives_reached
    FROM rows_ranked
    WINDOW downwards AS (ORDER BY rows_above ASC)
    QUALIFY rows_above IS DISTINCT FROM lead(rows_above) OVER downwards
),

earlier_slices AS (
    SELECT
        slice,
        sum(n) OVER () AS all_rows,
        sum(n) OVER (ORDER BY slice ASC) - n AS earlier_rows,
        sum(positives) OVER (ORDER BY slice ASC) - positives AS earlier_positives
    FROM slices
),

{% endif %}
-- A lone slice is numbered anew here, which keeps its number out of the sorts.
rises AS (
    SELECT
        {% if by %}slice{% else %}1 AS slice{% endif %}, score, tp, fp,
        tp - lag(tp, 1, 0) OVER downwards AS tied_positives,
        kept_negatives - lag(kept_negatives, 1, 0) OVER downwards AS tied_negatives
    FROM positives_summed
    {% include "downwards.sql" %}
    QUALIFY tied_positives > 0
    {% if not weight and not source.is_small %}
    UNION ALL
    SELECT
        earlier_slices.slice, score,
        positives_reached - earlier_positives AS tp,
        round(share_reached * all_rows) - earlier_rows - tp AS fp,
        positives_reached - positives_above AS tied_positives,
        round(share_reached * all_rows) - rows_above - tied_positives AS tied_negatives
    FROM positives_ranked
    {% if by %}JOIN {{ hashed('earlier_slices') }} AS earlier_slices USING (slice){% else %}CROSS JOIN earlier_slices{% endif +%}
    {% endif %}
),

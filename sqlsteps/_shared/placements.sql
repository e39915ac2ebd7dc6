{# The table `unranked`, slices → <ranked>_placed: its rows, with <ranked>_placement by the column `ranked`. #}
{{ ranked }}_placed AS (
    SELECT
        * EXCLUDE (negatives_below, positives_below, positives, negatives),
        if(positive, safe_ratio(negatives_below, negatives), 1 - safe_ratio(positives_below, positives)) AS {{ ranked }}_placement
    FROM (
        SELECT
            *,
            sum(if(positive, 0, weight)) OVER up_to - sum(if(positive, 0, weight)) OVER tied / 2 AS negatives_below,
            sum(if(positive, weight, 0)) OVER up_to - sum(if(positive, weight, 0)) OVER tied / 2 AS positives_below
        FROM {{ unranked }}
        WINDOW
            up_to AS ({% if by %}PARTITION BY slice {% endif %}ORDER BY {{ ranked }} ASC RANGE UNBOUNDED PRECEDING),
            tied AS ({% if by %}PARTITION BY slice {% endif %}ORDER BY {{ ranked }} ASC RANGE CURRENT ROW)
    )
    JOIN (SELECT unnest(list({slice: slice, positives: positives, negatives: negatives}), max_depth := 2) FROM slices) USING (slice)
),

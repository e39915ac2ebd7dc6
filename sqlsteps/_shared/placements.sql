{# The table `unranked`, slices → <ranked>_placed: its rows, with <ranked>_placement by the column `ranked`. #}
{{ ranked }}_placed AS (
    SELECT
        * EXCLUDE (others_below, positives, negatives),
        if(positive, safe_ratio(others_below, negatives), 1 - safe_ratio(others_below, positives)) AS {{ ranked }}_placement
    FROM (
        SELECT
            *,
            {% if weight %}
            if(
                positive,
                sum(if(positive, 0, weight)) OVER up_to - sum(if(positive, 0, weight)) OVER (up_to RANGE CURRENT ROW) / 2,
                sum(if(positive, weight, 0)) OVER up_to - sum(if(positive, weight, 0)) OVER (up_to RANGE CURRENT ROW) / 2
            ) AS others_below
            {% else %}
            -- Its mean rank among all, less that in its own class. Two sorts cost less than windowed sums, and can spill.
            (
                rank() OVER up_to + round(cume_dist() OVER up_to * (positives + negatives))
                - rank() OVER in_class - round(cume_dist() OVER in_class * if(positive, positives, negatives))
            ) / 2 AS others_below
            {% endif %}
        FROM {{ unranked }}
        JOIN {{ hashed('(SELECT slice, positives, negatives FROM slices)') }} USING (slice)
        WINDOW
            up_to AS ({% if by %}PARTITION BY slice {% endif %}ORDER BY {{ ranked }} ASC),
            in_class AS (PARTITION BY {% if by %}slice, {% endif %}positive ORDER BY {{ ranked }} ASC)
    )
),

{# The table `before` → band_<depth>: its rows, with the column `band` set by the rank of number_<depth>. #}
band_{{ depth }} AS (
    SELECT * EXCLUDE (place, total) REPLACE (
        rank_band(place, total, density) AS {{ band }}, number_hash(mixed_ranks * 48271 + place) AS mixed_ranks
    )
    FROM (
        SELECT *, rank() OVER within AS place, count(*) OVER (within ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS total
        FROM {{ before }}
        WINDOW within AS (PARTITION BY slice, label, flagged, other_flagged, first_band, second_band ORDER BY number_{{ depth }} ASC)
    )
),

{# kinded_rows, kinds, slices → placed_rows: the same, with stratum, second_band, third_band and lot. #}
-- In a slice with more rows than its budget, neighbouring numbers share a band. The densities give about a thousand cells.
densities AS MATERIALIZED (
    SELECT
        kind, total,
        (sum(total) OVER (ORDER BY kind ASC) - total)::BIGINT AS earlier,
        CASE WHEN row_count > budget THEN {% if score and not baseline %}budget / 80{% else %}sqrt(budget) / {% if baseline %}16{% else %}10{% endif %}{% endif %} END AS density
    FROM kinds
    JOIN (SELECT slice, row_count, least(greatest(20000e0 / count(*) OVER (), 300), 2000) AS budget FROM slices) USING (slice)
),

-- The score, or the error, is banded by rank. One sort of all kinds is several times faster than a partition for each.
strata AS {% if baseline or entity or not score %}MATERIALIZED {% endif %}(
    SELECT
        ranked.* EXCLUDE (kind, place),
        kind * 4096 + 2048 + coalesce(rank_band(place - earlier, total, density)::BIGINT, place - earlier) AS stratum,
        number_hash(place - earlier)::INTEGER AS first_lot
    FROM (
        SELECT *, rank() OVER (ORDER BY kind::INTEGER ASC, TRY_CAST(guess AS DOUBLE){% if not score %} - TRY_CAST(actual AS DOUBLE){% endif %} ASC) AS place
        FROM kinded_rows
    ) AS ranked
    JOIN {{ hashed('densities') }} USING (kind)
),

{% if score and not baseline %}
placed_rows AS (SELECT *, 0 AS second_band, 0 AS third_band, first_lot AS lot FROM strata),
{% else %}
-- The truth and the baseline are banded by their distance from the mean of the stratum, which needs no sort.
further_numbers AS NOT MATERIALIZED (
    SELECT
        *,
        {% if score %}
        TRY_CAST(other AS DOUBLE) AS second, 0e0 AS third
        {% else %}
        TRY_CAST(actual AS DOUBLE) AS second, {% if baseline %}TRY_CAST(other AS DOUBLE) - second{% else %}0e0{% endif %} AS third
        {% endif %}
    FROM strata
),

stratum_spreads AS (
    SELECT
        stratum, any_value(density) * {% if baseline and not score %}0.5{% else %}1{% endif %} AS density,
        avg(if_finite(second)) AS second_mean, stddev_pop(if_finite(second)) AS second_spread,
        avg(third) AS third_mean, stddev_pop(third) AS third_spread
    FROM further_numbers
    JOIN {{ hashed('densities') }} ON kind = stratum >> 12
    GROUP BY stratum
),

placed_rows AS NOT MATERIALIZED (
    SELECT
        further_numbers.*,
        coalesce(
            distance_band(second, second_mean, second_spread, density)
            {% if not score %}
            -- Percentage errors turn on the order of magnitude of the truth.
            + 1000 * round(1.5 * ln(abs(second) + 1e-300))
            {% endif %}
            , second
        ) AS second_band,
        coalesce(distance_band(third, third_mean, third_spread, density), third) AS third_band,
        number_hash(first_lot + (number_bits(second) >> 3)::BIGINT + (number_bits(third) >> 4)::BIGINT) AS lot
    FROM further_numbers
    JOIN {{ hashed('stratum_spreads') }} USING (stratum)
),
{% endif %}

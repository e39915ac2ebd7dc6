{# lossy_rows (slice, column_1…, weight, loss) → coded (slice, codes, the sums), singles (slice, place, code, the sums),
   conditions (slice, place, code, condition, is_coarse): the conditions that each value or band of a column meets. #}
column_sizes AS MATERIALIZED (
    SELECT slice, [{{ columns | each('numbers_to_band(column_{i})', ', ') }}] AS sizes FROM lossy_rows GROUP BY slice
),

-- A sort can spill to disk, where quantile_disc holds every row in memory.
deciles AS (
    SELECT slice, place, list(DISTINCT number ORDER BY number ASC) AS own_edges
    FROM (
        SELECT *, row_number() OVER (PARTITION BY slice, place ORDER BY number ASC) - 1 AS below
        FROM (
            SELECT
                slice, unnest(range(1, len({{ columns }}) + 1)) AS place, unnest(sizes) AS size,
                unnest([{{ columns | each('TRY_CAST(column_{i} AS DOUBLE)', ', ') }}]) AS number
            FROM lossy_rows
            JOIN {{ hashed('column_sizes') }} USING (slice)
        )
        WHERE size > 0 AND isfinite(number)
    )
    WHERE 10 * below // size < least(10 * (below + 1) // size, 9)
    GROUP BY slice, place
),

column_edges AS MATERIALIZED (
    SELECT slice, list(own_edges ORDER BY place ASC) AS edges
    FROM (FROM column_sizes, generate_series(1, len({{ columns }})) AS t(place))
    LEFT JOIN deciles USING (slice, place)
    GROUP BY slice
),

coded AS MATERIALIZED (
    SELECT
        slice,
        {{ columns | each('band_or_value(column_{i}, edges[{i}]) AS code_{i},', '\n        ') }}
        count(*) AS row_count, sum(weight) AS w, sum(weight * loss) AS w_loss,
        sum(squared) AS v, sum(squared * loss) AS v_loss, sum(squared * loss * loss) AS v_square
    FROM (SELECT *, weight{% if weight_kind == 'importance' %} * weight{% endif %} AS squared FROM lossy_rows)
    JOIN {{ hashed('column_edges') }} USING (slice)
    GROUP BY ALL
),

singles AS MATERIALIZED (
    SELECT
        slice, place, [{{ columns | each('code_{i}', ', ') }}][place] AS code,
        {% include "loss_sums.sql" %}
    FROM coded, generate_series(1, len({{ columns }})) AS t(place)
    GROUP BY ALL
),

conditions AS MATERIALIZED (
    SELECT slice, place, code, concat(name, if(code = '', ' IS NULL', concat(' = ''', replace(code[2:], '''', ''''''), ''''))) AS condition, true AS is_coarse, code AS family
    FROM (SELECT *, quoted_name({{ columns }}[place]) AS name FROM singles)
    WHERE (code = '' OR starts_with(code, '=')) AND effective_size(w, v, 'importance') >= {{ min_n }}
    UNION ALL
    -- Every run of neighbouring bands is a range. Pairs take only the ranges between quintiles.
    SELECT
        slice, place, concat('#', unnest(generate_series(low, high))),
        concat_ws(' AND ', name || ' > ' || own_edges[low], name || ' <= ' || own_edges[high + 1]),
        len(own_edges) < 6 OR low % 2 = 0 AND (high % 2 = 1 OR high = len(own_edges)),
        'range'
    FROM (
        SELECT slice, place, edges[place] AS own_edges, quoted_name({{ columns }}[place]) AS name
        FROM column_edges, generate_series(1, len({{ columns }})) AS t(place)
        WHERE slice IN (SELECT slice FROM slices WHERE greatest(row_count, n) >= {{ min_n }})
    ), range(10) AS lows(low), range(10) AS highs(high)
    WHERE low <= high AND high <= len(own_edges) AND high - low < len(own_edges)
),

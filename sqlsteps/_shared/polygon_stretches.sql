{# SIDE_masks → SIDE_drawn (shape, cell, height, start, stop): polygons, filled to the very pixels that pycocotools fills. #}
-- An edge is walked along its longer axis, from its lower end on that axis.
{{ side }}_edges AS (
    SELECT
        shape, piece, height, width, is_flat, least(x1, x2) AS leftmost, greatest(x1, x2) AS rightmost,
        if(is_forward, x1, x2) AS x0, if(is_forward, y1, y2) AS y0, if(is_flat, (y2 - y1)::DOUBLE / (x2 - x1), (x2 - x1)::DOUBLE / (y2 - y1)) AS slope
    FROM (
        SELECT *, abs(x2 - x1) >= abs(y2 - y1) AS is_flat, if(is_flat, x1 <= x2, y1 <= y2) AS is_forward
        FROM (
            SELECT
                shape, piece, height, width, unnest(xs) AS x1, unnest(ys) AS y1, unnest(list_append(xs[2:], xs[1])) AS x2, unnest(list_append(ys[2:], ys[1])) AS y2
            FROM (
                SELECT
                    *,
                    list_transform(corners[1:-1:2], lambda corner: on_fine_grid(corner)) AS xs,
                    list_transform(corners[2:-1:2], lambda corner: on_fine_grid(corner)) AS ys
                FROM (SELECT shape, height, width, unnest(polygons) AS corners, generate_subscripts(polygons, 1) AS piece FROM {{ side }}_masks)
            )
        )
    )
    WHERE x1 <> x2
),

-- It crosses the middle of a column of pixels between the fine columns `fine` and `fine` + 1.
{{ side }}_crossings AS (
    SELECT shape, piece, list_sort(list(strip * height + least(greatest(ceil((fine_row + 0.5e0) / 5 - 0.5e0), 0), height)::BIGINT), 'ASC') AS places
    FROM (
        SELECT *, CASE
            WHEN is_flat THEN least(along_line(y0, slope, fine - x0), along_line(y0, slope, fine - x0 + 1))
            ELSE y0 + about - ((along_line(x0, slope, about) > fine) = (slope > 0))::INTEGER
        END AS fine_row
        FROM (
            SELECT *, 5 * strip + 2 AS fine, CASE WHEN NOT is_flat THEN round((fine + 0.5e0 - x0) / slope)::BIGINT END AS about
            FROM (SELECT *, unnest(range(greatest(leftmost + 2, 0) // 5, least((rightmost + 2) // 5, width))) AS strip FROM {{ side }}_edges)
        )
    )
    GROUP BY shape, piece
),

-- Crossings pair off into stretches. Where the pieces of a mask overlap, each stretch starts after those before it.
{{ side }}_pieces AS MATERIALIZED (
    SELECT shape, cell, height, len(polygons) > 1 AS has_pieces, unnest(places[1:-1:2]) AS start, unnest(places[2:-1:2]) AS stop
    FROM {{ side }}_crossings
    JOIN {{ side }}_masks USING (shape)
),

{{ side }}_drawn AS MATERIALIZED (
    FROM (
        SELECT shape, cell, height, start, stop FROM {{ side }}_pieces WHERE NOT has_pieces
        UNION ALL
        SELECT shape, cell, height, greatest(start, max(stop) OVER earlier), stop
        FROM {{ side }}_pieces
        WHERE has_pieces
        WINDOW earlier AS (PARTITION BY shape ORDER BY start ASC, stop ASC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    )
    WHERE stop > start
),

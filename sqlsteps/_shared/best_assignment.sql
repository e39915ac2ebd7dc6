{# cells (slice, actual, cluster, n) → assigned (slice, cluster, actual), bounds (slice, bound): the one-to-one mapping
   that holds the most rows, and a number that no mapping can exceed. #}
-- The side with fewer members seeks, and the other offers.
offers AS MATERIALIZED (
    SELECT
        slice, cluster, actual, n,
        if(clusters_seek, cluster_place, class_place) AS seeker,
        if(clusters_seek, class_place, cluster_place) AS offer
    FROM (
        SELECT *, max(cluster_place) OVER (PARTITION BY slice) <= max(class_place) OVER (PARTITION BY slice) AS clusters_seek
        FROM (
            SELECT
                *,
                dense_rank() OVER (PARTITION BY slice ORDER BY cluster ASC) AS cluster_place,
                dense_rank() OVER (PARTITION BY slice ORDER BY actual ASC) AS class_place
            FROM cells
        )
    )
),

sizes AS MATERIALIZED (
    SELECT slice, max(seeker) AS seekers, max(offer) AS offered
    FROM offers
    GROUP BY slice
    HAVING CASE WHEN seekers * offered <= 4_000_000 THEN true ELSE error(concat(
        'input: {{ this }}: ', seekers, ' by ', offered, ' clusters and classes are over the limit of 4 million pairs. Are they ids? If not, set method to ''majority''.'
    )) END
),

gains AS MATERIALIZED (
    SELECT slice, seeker, list(coalesce(n, 0) ORDER BY offer ASC) AS gains
    FROM (SELECT slice, seeker, unnest(range(1, offered + 1)) AS offer FROM (SELECT *, unnest(range(1, seekers + 1)) AS seeker FROM sizes))
    LEFT JOIN offers USING (slice, seeker, offer)
    GROUP BY slice, seeker
),

-- The Hungarian method, by shortest paths. Each round scans one seeker: the newcomer, or the owner of the offer last reached.
-- Reaching a free offer ends the path: its owners move along, and the prices of the offers on the way rise.
search AS (
    WITH RECURSIVE rounds AS (
        SELECT
            slice, 1::BIGINT AS newcomer, 1::BIGINT AS seeker, []::BIGINT[] AS reached,
            list_transform(range(offered), lambda _: {owner: 0::BIGINT, price: 0e0, distance: 'inf'::DOUBLE, via: 0::BIGINT, is_done: false}) AS board
        FROM sizes
        UNION ALL
        SELECT
            slice,
            newcomer + is_free::BIGINT,
            if(is_free, newcomer + 1, scanned[next].owner),
            if(is_free, [], list_prepend(next, reached)),
            CASE
                WHEN is_free THEN list_transform(scanned, lambda one, place: {
                    owner: CASE WHEN list_contains(path, place) THEN coalesce(owners[list_position(path, place) + 1], newcomer) ELSE one.owner END,
                    price: one.price + if(one.is_done, length - one.distance, 0), distance: 'inf'::DOUBLE, via: 0, is_done: false
                })
                ELSE list_transform(scanned, lambda one, place: struct_update(one, is_done := one.is_done OR place = next))
            END
        FROM (
            SELECT *, list_transform(path, lambda place: scanned[place].owner) AS owners
            FROM (
                SELECT
                    *, scanned[next].owner = 0 AS is_free, scanned[next].distance AS length,
                    CASE WHEN is_free THEN list_reduce(
                        list_transform(list_prepend(next, reached), lambda place: [place, scanned[place].via]),
                        lambda so_far, link: if(so_far[-1] = link[1], list_append(so_far, link[2]), so_far)
                    )[:-2] END AS path
                FROM (
                    SELECT *, list_min(list_transform(scanned, lambda one, place: row(one.is_done, one.distance, one.owner > 0, place)))[4] AS next
                    FROM (
                        SELECT slice, newcomer, reached, list_transform(list_zip(board, gains), lambda pair: CASE
                            WHEN NOT pair[1].is_done AND start + pair[1].price - pair[2] < pair[1].distance
                                THEN struct_update(pair[1], distance := start + pair[1].price - pair[2], via := via)
                            ELSE pair[1]
                        END) AS scanned
                        FROM (
                            SELECT *, coalesce(reached[1], 0) AS via, coalesce(board[via].distance + gains[via] - board[via].price, 0) AS start
                            FROM rounds
                            JOIN gains USING (slice, seeker)
                        )
                    )
                )
            )
        )
    )
    SELECT slice, generate_subscripts(board, 1) AS offer, unnest(board, max_depth := 2) FROM rounds JOIN sizes USING (slice) WHERE newcomer > seekers
),

prices AS MATERIALIZED (SELECT slice, offer, owner, greatest(price, 0) AS price FROM search),

assigned AS (SELECT slice, cluster, actual FROM offers JOIN prices USING (slice, offer) WHERE owner = seeker),

-- At any prices, no mapping holds more than all prices and each seeker's best profit (linear programming's duality).
bounds AS (
    SELECT slice, sum(part) AS bound
    FROM (
        SELECT slice, price AS part FROM prices
        UNION ALL
        SELECT slice, greatest(max(n - price), -any_value(lowest))
        FROM offers
        JOIN (SELECT *, min(price) OVER (PARTITION BY slice) AS lowest FROM prices) USING (slice, offer)
        GROUP BY slice, seeker
    )
    GROUP BY slice
),

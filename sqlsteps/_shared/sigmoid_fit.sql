{# scored_rows, methods → sigmoid_fits (slice, slope, intercept, lowest_score, highest_score, n, gradient) #}
-- Platt's targets stop short of 0 and 1, so the fit is finite even where the score separates the classes.
targets AS MATERIALIZED (
    SELECT
        slice, weight,
        (score - centre) / spread AS x,
        if(positive, (positives + 1) / (positives + 2), 1 / (negatives + 2)) AS target
    FROM scored_rows
    JOIN {{ hashed("(FROM methods WHERE method = 'sigmoid')") }} USING (slice)
    WHERE (SELECT bool_or(method = 'sigmoid') FROM methods)
),

-- Newton's method. Each round tries a point: if its loss is lower, it is kept and a step is taken from it; if not,
-- the step is halved.
sigmoid_fits AS (
    WITH RECURSIVE newton AS (
        SELECT
            slice, 0 AS round, 0e0 AS a, ln((positives + 1) / (negatives + 1)) AS b,
            a AS kept_a, b AS kept_b, 'infinity'::DOUBLE AS kept_loss, 1e0 AS gradient
        FROM methods
        WHERE method = 'sigmoid'
        UNION ALL
        SELECT
            slice, round + 1,
            if(is_lower, a - (h_bb * g_a - h_ab * g_b) / (h_aa * h_bb - h_ab * h_ab), (a + kept_a) / 2),
            if(is_lower, b - (h_aa * g_b - h_ab * g_a) / (h_aa * h_bb - h_ab * h_ab), (b + kept_b) / 2),
            if(is_lower, a, kept_a), if(is_lower, b, kept_b), if(is_lower, loss, kept_loss),
            if(is_lower, abs(g_a) / sqrt(h_aa) + abs(g_b) / sqrt(h_bb), gradient)
        FROM newton
        JOIN (
            SELECT
                slice,
                weighted_mean(greatest(odds, 0) + ln(1 + exp(-abs(odds))) - target * odds, weight) AS loss,
                weighted_mean((fitted - target) * x, weight) AS g_a,
                weighted_mean(fitted - target, weight) AS g_b,
                weighted_mean(fitted * (1 - fitted) * x * x, weight) * (1 + 1e-12) + 1e-100 AS h_aa,
                weighted_mean(fitted * (1 - fitted) * x, weight) AS h_ab,
                weighted_mean(fitted * (1 - fitted), weight) + 1e-100 AS h_bb
            FROM (SELECT *, a * x + b AS odds, sigmoid(odds) AS fitted FROM targets JOIN newton USING (slice) WHERE gradient > 1e-10 AND round < 200)
            GROUP BY slice
        ) USING (slice),
        LATERAL (SELECT loss <= kept_loss * (1 + 1e-12) AS is_lower)
    )
    SELECT
        slice, kept_a / spread AS slope, kept_b - slope * centre AS intercept, gradient,
        low_score AS lowest_score, top_score AS highest_score, positives + negatives AS n
    FROM newton
    JOIN methods USING (slice)
    QUALIFY round = max(round) OVER (PARTITION BY slice)
),

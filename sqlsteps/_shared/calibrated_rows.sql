{# A SELECT of scored_rows (slice, score, …), with `calibrated`. #}
SELECT
    scored_rows.*,
    CASE
        WHEN slope IS NOT NULL THEN sigmoid(intercept + if(slope = 0, 0, slope * score))
        WHEN score > block_end AND next_start IS NOT NULL
            THEN block_rate + (next_rate - block_rate) * (score - block_end) / (next_start - block_end)
        ELSE block_rate
    END AS calibrated
FROM scored_rows
-- Outer joins, which the planner leaves in this order.
LEFT JOIN {{ hashed('(SELECT slice, grids.* FROM matched JOIN grids USING (applies_to))') }} AS grids USING (slice)
LEFT JOIN {{ hashed('blocks') }} AS blocks
    ON blocks.grid = grids.grid AND cell = least(grid_cell(score, low, density), last_cell) AND score >= start AND (score < next_start) IS NOT FALSE

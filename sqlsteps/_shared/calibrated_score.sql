{# An expression over a score and its row of blocks. #}
CASE
    WHEN slope IS NOT NULL THEN sigmoid(intercept + if(slope = 0, 0, slope * score))
    WHEN score > block_end AND next_start IS NOT NULL
        THEN block_rate + (next_rate - block_rate) * (score - block_end) / (next_start - block_end)
    ELSE block_rate
END AS calibrated

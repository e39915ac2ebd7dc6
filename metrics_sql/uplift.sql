-- Formulas for the effect of a treatment.

-- The treated rows' outcomes per treated row, less the controls' per control. NULL if an arm has no rows.
CREATE OR REPLACE MACRO uplift_of(treated_outcome, treated, control_outcome, control) AS
    safe_ratio(treated_outcome, treated) - safe_ratio(control_outcome, control);

-- The share of a stretch, from `start` for `size`, that lies within a depth. Rounding cannot let a sliver in.
CREATE OR REPLACE MACRO share_within(depth, start, size) AS
    CASE WHEN depth - start > 1e-12 * depth THEN least((depth - start) / size, 1) ELSE 0 END;

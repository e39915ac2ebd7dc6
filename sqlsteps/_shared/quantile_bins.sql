{# scored_rows (slice, score, weight), slices → binned_rows: the same, with `bin`, among bins of equal weight. #}
-- A tie stays whole, in the bin where it starts.
ranked AS (
    SELECT
        *,
        {% if weight %}
        coalesce(sum(weight) OVER (
            {% if by %}PARTITION BY slice {% endif %}ORDER BY score ASC GROUPS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ), 0) AS below
        {% else %}
        rank() OVER ({% if by %}PARTITION BY slice {% endif %}ORDER BY score ASC) - 1 AS below
        {% endif %}
    FROM scored_rows
),

-- Quantiles lie between the first row and the last, as NumPy has it: over n - 1 rows. Weights below 1
-- are no counts, so the smallest stands for one row.
spans AS (
    {% if weight %}
    SELECT slice, sum(weight) - least(1, min(weight)) AS span FROM scored_rows GROUP BY slice
    {% else %}
    SELECT slice, n - 1 AS span FROM slices
    {% endif %}
),

binned_rows AS (
    SELECT ranked.*, least(greatest(ceil(safe_ratio(below, span) * {{ bins }} - 1e-11), 1), {{ bins }})::INTEGER AS bin
    FROM ranked
    JOIN {{ hashed('spans') }} USING (slice)
),

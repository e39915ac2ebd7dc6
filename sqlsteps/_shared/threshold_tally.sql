{# input_rows, cuts (cut) → tally (by_1…, label, fault, reached: how many cuts the scores reach, …) #}
-- No sort is needed to see how many thresholds a score reaches.
{% if not thresholds %}
-- The default ones are hundredths, so a score is compared only with its nearest.
placed_rows AS (
    SELECT *, nearest + (score >= narrowed_threshold(nearest::DOUBLE / 100, is_float))::INTEGER AS reached
    FROM (SELECT *, TRY_CAST(score * 100 AS SMALLINT)::INTEGER AS nearest FROM input_rows)
),
{% else %}
span AS MATERIALIZED (
    SELECT
        list_sort(list(cut), 'ASC') AS all_cuts,
        coalesce(min(if_finite(cut)), 0) AS low,
        coalesce(if_finite(4000 / (max(if_finite(cut)) - low)), 1e9) + 1e-300 AS density
    FROM cuts
),

{% if source.is_small %}
placed_rows AS (
    SELECT *, len(list_filter(all_cuts, lambda cut: score >= cut)) AS reached FROM input_rows, span
),
{% else %}
-- A fine grid is laid over them. A score reaches all those in lower cells, and is compared only with
-- those in its own cell, which most cells lack.
grid AS (
    SELECT list(below ORDER BY cell ASC) AS cuts_below, list(inside ORDER BY cell ASC) AS cuts_inside
    FROM (
        SELECT cell, list(cut) AS inside, (sum(count(cut)) OVER (ORDER BY cell ASC) - count(cut))::INTEGER AS below
        FROM generate_series(1, 4096) AS cells(cell)
        LEFT JOIN (SELECT cut, grid_cell(cut, low, density) AS cell FROM cuts, span) USING (cell)
        GROUP BY cell
    )
),

placed_rows AS (
    SELECT
        *,
        CASE WHEN score >= all_cuts[below + 1]
            THEN below + len(list_filter(cuts_inside[cell], lambda cut: score >= cut))
            ELSE below
        END AS reached
    FROM (
        SELECT *, cuts_below[cell] AS below
        FROM (SELECT *, grid_cell(score, low, density) AS cell FROM input_rows, (FROM span, grid))
    )
),
{% endif %}
{% endif %}

tally AS (
    SELECT
        {{ by | each('by_{i},') }}
        label, fault, reached,
        count(*) AS row_count,
        {% include "weight_total.sql" %}
        min(score) AS lowest,
        max(score) AS highest
    FROM placed_rows
    GROUP BY ALL
),

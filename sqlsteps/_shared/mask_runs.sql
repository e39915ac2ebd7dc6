{# SIDE_masks (shape, cell, height, width, counts, polygons) → SIDE_runs (shape, cell, strip, top, bottom), SIDE_sizes (shape, pixels):
   the stretches of each column of pixels that a mask covers. Only masks with a cell get runs. #}
-- Counts alternate between gaps and runs. Each is held as its change from the one of its kind before it.
{{ side }}_changes AS MATERIALIZED (
    SELECT shape, cell, height, gaps[:len(runs)] AS gaps, runs, pixels, total - if(len(gaps) > len(runs), list_sum(gaps), 0)::BIGINT AS covered
    FROM (
        SELECT *, total_of_changes(runs) AS pixels, pixels + total_of_changes(gaps) AS total
        FROM (
            SELECT *, changes[2:-1:2] AS runs, if(is_spelt AND len(changes) > 2, [changes[1], changes[3] - changes[1]] || changes[5:-1:2], changes[1:-1:2]) AS gaps
            FROM (
                SELECT
                    *,
                    NOT ends_with(counts, ']') AS is_spelt,
                    CASE WHEN NOT is_spelt THEN TRY_CAST(counts AS INTEGER[]) END AS plain,
                    CASE WHEN is_spelt THEN spelt_counts(counts) ELSE list_transform(list_zip(plain, [0, 0] || plain, true), lambda two: two[1] - two[2]) END AS changes
                FROM {{ side }}_masks
                WHERE counts IS NOT NULL
            )
        )
    )
    WHERE CASE WHEN total = height * width THEN true ELSE error(concat(
        'input: {{ this }}: the counts of a mask on image ', image_key, ' add up to ', coalesce(total, 0), ', not to ', height, ' by ', width, ' pixels.'
    )) END
),

-- All masks share running sums. Each ends with a row that takes its own back, which shows too that the order was kept.
{{ side }}_stretches AS (
    SELECT shape, cell, height, stop - run AS start, stop
    FROM (
        SELECT *, (sum(gap + run - if(is_last, covered, 0)) OVER onwards)::BIGINT AS stop
        FROM (
            SELECT shape, cell, height, covered, is_last, (sum(gap) OVER onwards)::BIGINT AS gap, (sum(run) OVER onwards)::BIGINT AS run
            FROM (
                SELECT
                    shape, cell, height, covered, unnest(list_append(gaps, -list_sum(gaps)::INTEGER)) AS gap, unnest(list_append(runs, -list_sum(runs)::INTEGER)) AS run,
                    unnest(range(len(runs), -1, -1)) = 0 AS is_last
                FROM {{ side }}_changes
                WHERE cell IS NOT NULL AND len(runs) > 0
            )
            WINDOW onwards AS (ROWS UNBOUNDED PRECEDING)
        )
        WINDOW onwards AS (ROWS UNBOUNDED PRECEDING)
    )
    WHERE CASE
        WHEN is_last AND stop <> 0 THEN error('verdict: {{ this }}: the counts of a mask were not summed in order')
        WHEN gap < 0 OR run < 0 THEN error('input: {{ this }}: a mask has a negative count.')
        ELSE run > 0
    END
),

{% include "polygon_stretches.sql" %}

{{ side }}_runs AS (
    SELECT shape, cell, strip::INTEGER AS strip, greatest(start - strip * height, 0)::INTEGER AS top, least(stop - strip * height, height)::INTEGER AS bottom
    FROM (
        SELECT *, unnest(range(start // height, (stop - 1) // height + 1)) AS strip
        FROM (FROM {{ side }}_stretches UNION ALL FROM {{ side }}_drawn WHERE cell IS NOT NULL)
    )
),

{{ side }}_sizes AS MATERIALIZED (
    SELECT shape, pixels FROM {{ side }}_changes UNION ALL SELECT shape, sum(stop - start)::BIGINT FROM {{ side }}_drawn GROUP BY shape
),

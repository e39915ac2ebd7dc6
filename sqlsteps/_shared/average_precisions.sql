{# matches, wanted, detections → slices, slice_classes (slice, part, class), curves (slice, replicate, size_range, level, precision, recall, …):
   a row for each trained class that has objects. scene_totals (slice, replicate, counts) and checks are for the result and its verdict. #}
units AS (SELECT part, image, image_key AS unit, 1e0 AS weight FROM images),

{% include "unit_draws.sql" %}

-- How many detections of each range of sizes are at or above each one.
ranked AS MATERIALIZED (
    SELECT
        replicate, part, class, detection, rank, drawn, area,
        row_number() OVER downwards AS place,
        {% if every_setting or replicates %}
        [
            sum(drawn) OVER downwards
            {% if every_setting %}
            , sum(if(in_size_range(area, 2), drawn, 0)) OVER downwards, sum(if(in_size_range(area, 3), drawn, 0)) OVER downwards
            , sum(if(in_size_range(area, 4), drawn, 0)) OVER downwards
            {% endif %}
        ] AS so_far
        {% else %}
        [place::DOUBLE] AS so_far
        {% endif %}
    FROM (
        SELECT
            detections.*, {% if replicates %}replicate, drawn{% else %}0 AS replicate, 1e0 AS drawn{% endif %},
            {% if every_setting and geometry == 'mask' %}coalesce(w * h, pixels, 0){% else %}w * h{% endif %} AS area
        FROM detections
        {% if every_setting and geometry == 'mask' %}
        LEFT JOIN detected_sizes ON shape = detection
        {% endif %}
        {% if replicates %}
        JOIN (SELECT image, replicate, drawn FROM drawn_units WHERE drawn > 0) USING (image)
        {% endif %}
        WHERE is_kept
        {% if replicates %}
            AND (SELECT CASE WHEN count(*) * {{ replicates }}{% if every_setting %} * 10{% endif %} <= 200_000_000 THEN true ELSE error(concat(
                'input: bootstrap: with ', count(*), ' detections, {{ this }} allows at most ', {% if every_setting %}20{% else %}200{% endif %}_000_000 // count(*), ' replicates.'
            )) END FROM detections)
        {% endif %}
    )
    WINDOW downwards AS (PARTITION BY {% if replicates %}replicate, {% endif %}{% if by %}part, {% endif %}class ORDER BY score DESC, image ASC, turn ASC, detection ASC ROWS UNBOUNDED PRECEDING)
    QUALIFY detection IN (SELECT detection FROM matches)
),

supports AS MATERIALIZED (
    SELECT replicate, wanted.part, class, size_range, sum(drawn) AS support FROM wanted JOIN drawn_units USING (image) GROUP BY ALL HAVING support > 0
),

-- Precision matters only at a hit. A detection that is matched counts by its object's size, not its own.
hits AS (
    SELECT
        replicate, part, class, size_range, level, levels_reached(tp / support) AS reached, max(tp / counted) AS best,
        sum(drawn) AS found, sum(if(rank <= 1, drawn, 0)) AS found_1, sum(if(rank <= 10, drawn, 0)) AS found_10
    FROM (
        SELECT
            replicate, part, class, size_range, level, rank, drawn,
            sum(if(is_hit, drawn, 0)) OVER downwards AS tp,
            so_far[size_range] + tp - sum(if(in_size_range(area, size_range), drawn, 0)) OVER downwards AS counted
        FROM matches
        JOIN ranked USING (detection)
        WHERE is_hit OR in_size_range(area, size_range)
        WINDOW downwards AS (PARTITION BY {% if replicates %}replicate, {% endif %}{% if by %}part, {% endif %}class, size_range, level ORDER BY place ASC ROWS UNBOUNDED PRECEDING)
        QUALIFY is_hit
    )
    JOIN supports USING (replicate, part, class, size_range)
    GROUP BY ALL
),

{% include "scene_slices.sql" %}

-- Each level of recall gets the best precision at or beyond it.
curves AS MATERIALIZED (
    SELECT
        slice, replicate, class, size_range, level, support,
        coalesce(area, 0) AS average_precision,
        coalesce(found, 0) / support AS recall, coalesce(found_1, 0) / support AS recall_1, coalesce(found_10, 0) / support AS recall_10
    FROM (FROM supports, levels)
    JOIN slice_classes USING (part, class)
    LEFT JOIN (
        SELECT replicate, part, class, size_range, level, sum(envelope * width) / 101 AS area, sum(found) AS found, sum(found_1) AS found_1, sum(found_10) AS found_10
        FROM (
            SELECT *, max(best) OVER backwards AS envelope, reached - lead(reached, 1, 0) OVER backwards AS width
            FROM hits
            WINDOW backwards AS (PARTITION BY replicate, part, class, size_range, level ORDER BY reached DESC ROWS UNBOUNDED PRECEDING)
        )
        GROUP BY ALL
    ) USING (replicate, part, class, size_range, level)
),

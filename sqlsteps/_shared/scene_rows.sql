{# source, truth → truth_rows, input_rows, images (image_key, image, part, by_1…, dropped): a part is a slice of the images. #}
{% set shapes = truth %}
duckeval_truth AS MATERIALIZED (
    {% include "shape_rows.sql" %}
),

{% set shapes = source %}
duckeval_detections AS MATERIALIZED (
    {% include "shape_rows.sql" %}
),

-- A row with no shape lists an image, or names a class.
truth_rows AS MATERIALIZED (
    SELECT *, amount_of(raw_crowd) IS NOT DISTINCT FROM 1 AS is_crowd
    FROM (
        SELECT
            *,
            coalesce(if_finite(x), if_finite(w)) IS NOT NULL{% if geometry == 'mask' %} OR mask IS NOT NULL{% endif %} OR NOT (is_missing_value(image_key) OR is_missing_value(label)) AS is_object,
            CASE
                {% include "shape_fault.sql" %}
                WHEN NOT is_missing_value(raw_crowd) AND (amount_of(raw_crowd) IN (0, 1)) IS NOT TRUE THEN 'an iscrowd that is neither 0 nor 1'
            END AS fault
        FROM duckeval_truth
    )
    WHERE CASE WHEN NOT is_object OR fault IS NULL THEN true ELSE error(concat(
        'input: {{ this }}: a true object on image ', image_key, ' has ', fault, '. Correct it, or filter it out.'
    )) END
),

input_rows AS NOT MATERIALIZED (
    SELECT *, CASE
        {% include "shape_fault.sql" %}
        WHEN is_nan(score) IS NOT FALSE THEN 'a missing value in column "score"'
    END AS fault
    FROM duckeval_detections
),

-- So does such a row among the detections, as for an empty YOLO file.
tally AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i},') }}
        image_key, is_relative, CASE WHEN NOT is_listing THEN fault || concat(', on image ' || image_key) END AS fault, if(is_listing, 0, row_count) AS row_count
    FROM (
        SELECT
            {{ by | each('by_{i},') }}
            image_key, is_relative, fault, count(*) AS row_count,
            coalesce(score, x, w) IS NULL AND (image_key IS NULL) <> (label IS NULL){% if geometry == 'mask' %} AND mask IS NULL{% endif %} AS is_listing
        FROM input_rows
        GROUP BY ALL
    )
),

listed AS MATERIALIZED (
    SELECT
        image_key, bool_or(in_truth) AS in_truth, sum(if(fault IS NULL, 0, row_count)) AS dropped, sum(row_count) AS row_count,
        {{ by | each('max(by_{i}) AS by_{i},') }}
        bool_or(is_relative) <> bool_and(is_relative) AS mixes_units,
        {{ by | each('bool_or(in_truth AND by_{i} IS NOT NULL) AS truth_has_{i},') }}
        list_any_value([
            {{ by | each('CASE WHEN min(by_{i}) < max(by_{i}) OR count(by_{i}) FILTER (is_object) BETWEEN 1 AND count(*) FILTER (is_object) - 1 THEN {text} END,') }}
            NULL::VARCHAR
        ]) AS varying
    FROM (
        SELECT {{ by | each('by_{i}, ', '') }}image_key, is_relative, is_object, true AS in_truth FROM truth_rows
        UNION ALL BY NAME
        SELECT *, false AS in_truth FROM tally
    )
    WHERE NOT is_missing_value(image_key)
    GROUP BY image_key
),

guard AS MATERIALIZED (
    SELECT CASE
        WHEN all_rows > 0 AND NOT EXISTS (FROM input_rows WHERE score IS NOT NULL)
            THEN error('input: {{ this }}: no detection has a number in a column named "score". If yours has another name, rename it in a query.')
        {% include "row_guard.sql" %}
        WHEN (SELECT count(*) FROM truth_rows WHERE is_object) = 0 THEN error(
            'input: {{ this }}: the truth has no objects. It must be a plain .json file that exists, or a table with image_id, category_id and a box or mask.'
        )
        {% if unlisted == 'error' %}
        WHEN unlisted_images > 0 THEN error(concat(
            'input: {{ this }}: ', unlisted_images, ' images have detections but are not in the truth, such as ', unlisted_image,
            '. If they have no objects, set unlisted to ''empty''.'
        ))
        {% endif %}
        WHEN mixes_units THEN error('input: {{ this }}: YOLO boxes are shares of the image, and cannot be compared with pixels. Give both sides in one form.')
        WHEN varying IS NOT NULL THEN error(concat('input: {{ this }}: by must describe whole images, but ', varying, '.'))
        WHEN lacking IS NOT NULL THEN error(concat(
            'input: {{ this }}: the truth has no value for "', lacking, '", and the detections do not give one for every image. Check the name, or add it to the truth.'
        ))
        ELSE true
    END AS passed
    FROM (
        SELECT
            {% include "fault_totals.sql" %}
        FROM tally
    ), (
        SELECT
            bool_or(mixes_units) AS mixes_units,
            count(*) FILTER (NOT in_truth AND row_count > 0) AS unlisted_images, min(image_key) FILTER (NOT in_truth AND row_count > 0) AS unlisted_image,
            min('"' || varying || '" has several values on image ' || image_key) AS varying,
            list_any_value([{{ by | each("CASE WHEN NOT bool_or(truth_has_{i}) AND count(by_{i}) < count(*) AND lower({text}) NOT IN ('category_id', 'category') THEN {text} END, ", '') }}NULL::VARCHAR]) AS lacking
        FROM listed
    )
),

images AS MATERIALIZED (
    SELECT * RENAME (slice AS part)
    FROM (
        SELECT
            {% include "slice_number.sql" %}
            {{ by | each('by_{i},') }}
            image_key, row_number() OVER (ORDER BY TRY_CAST(image_key AS DOUBLE) ASC NULLS LAST, image_key ASC)::INTEGER AS image,
            coalesce(dropped, 0) AS dropped, coalesce(row_count, 0) AS row_count
        FROM guard
        LEFT JOIN listed ON true
        WHERE passed
    )
),

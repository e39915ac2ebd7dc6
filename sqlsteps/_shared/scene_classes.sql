{# truth_rows, input_rows, images → categories (class, key, name, is_trained), objects, detections (…, rank, is_kept) #}
true_categories AS MATERIALIZED (
    SELECT label_key(label) AS key, coalesce(max(trim(name)), key) AS name, list(DISTINCT label) AS labels
    FROM (SELECT DISTINCT label, name FROM truth_rows WHERE NOT is_missing_value(label))
    GROUP BY key
),

-- Detections and `classes` may give a class by its id or by its name.
spellings AS MATERIALIZED (
    SELECT label, is_named, coalesce(by_key.key, by_name.key, label_key(label)) AS key, coalesce(by_key.key, by_name.key) IS NOT NULL AS is_known
    FROM (SELECT DISTINCT label, false AS is_named FROM input_rows WHERE fault IS NULL UNION ALL SELECT DISTINCT unnest({{ classes }}::VARCHAR[]), true)
    LEFT JOIN true_categories AS by_key ON by_key.key = label_key(label)
    LEFT JOIN (SELECT name, min(key) AS key FROM true_categories GROUP BY name) AS by_name ON by_name.name = trim(label)
    QUALIFY CASE WHEN bool_or(is_known) OVER (PARTITION BY is_named) OR NOT EXISTS (FROM true_categories) THEN true ELSE error(concat(
        'input: {{ this }}: the truth has none of the classes ', if(is_named, 'that are named', 'of the detections'), ', such as ''', label, '''. Check their spelling.'
    )) END
),

categories AS MATERIALIZED (
    SELECT
        key, coalesce(max(name), key) AS name, {% if classes %}bool_or(is_named) IS TRUE{% else %}true{% endif %} AS is_trained,
        row_number() OVER (ORDER BY TRY_CAST(key AS DOUBLE) ASC NULLS LAST, key ASC)::INTEGER AS class
    FROM (FROM true_categories UNION ALL BY NAME FROM spellings)
    GROUP BY key
),

objects AS MATERIALIZED (
    SELECT place AS object, id, image, part, class, is_crowd, is_relative, area, x, y, w, h
    FROM truth_rows
    JOIN images USING (image_key)
    JOIN (SELECT unnest(labels) AS label, class FROM true_categories JOIN categories USING (key)) USING (label)
    WHERE is_object
),

-- Tied scores take their turns by id, or else by row.
placed AS NOT MATERIALIZED (
    SELECT place AS detection, image, part, class, score, coalesce(TRY_CAST(id AS DOUBLE), place) AS turn, x, y, w, h, is_crowded
    FROM input_rows
    JOIN (SELECT image_key, image, part, row_count > {{ max_detections }} AS is_crowded FROM images) USING (image_key)
    JOIN (SELECT label, class FROM spellings JOIN categories USING (key) WHERE NOT is_named) USING (label)
    WHERE fault IS NULL
),

detections AS MATERIALIZED (
    SELECT * EXCLUDE (is_crowded), rank <= {{ max_detections }}{% if threshold %} AND score >= {{ threshold }}{% endif %} AS is_kept
    FROM (
        SELECT *, row_number() OVER (PARTITION BY image, class ORDER BY score DESC, turn ASC, detection ASC)::INTEGER AS rank
        FROM placed
        {% if not every_setting %}
        -- Ranks matter only where the limit could be reached.
        WHERE is_crowded AND (SELECT max(row_count) > {{ max_detections }} FROM images)
        UNION ALL
        SELECT *, 0 FROM placed WHERE NOT is_crowded
        {% endif %}
    )
),

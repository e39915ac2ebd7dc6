{# truth_rows, input_rows, images → categories (class, key, name, is_trained), objects, detections (…, rank, is_kept) #}
true_categories AS MATERIALIZED (
    SELECT label_key(label) AS key, max(trim(name)) AS name, list(DISTINCT label) AS labels, bool_or(image_key IS NULL) AS is_listed
    FROM truth_rows
    WHERE NOT is_missing_value(label)
    GROUP BY key
    HAVING CASE WHEN (min(trim(name)) < max(trim(name))) IS NOT TRUE THEN true ELSE error(concat(
        'input: {{ this }}: the truth calls class ', key, ' both ''', min(name), ''' and ''', max(name), '''.'
    )) END
),

-- Detections and `classes` may give a class by its id or by its name. Models number classes in their own ways, so a name comes first.
spellings AS MATERIALIZED (
    SELECT
        label, is_named, coalesce(given.name, label_key(label)) AS written,
        coalesce(by_name.key, by_key.key) IS NOT NULL AS is_known, coalesce(by_name.key, by_key.key, written) AS key
    FROM (
        SELECT label, max(trim(name)) AS name, false AS is_named FROM duckeval_detections WHERE NOT is_missing_value(label) GROUP BY label
        UNION ALL
        SELECT DISTINCT unnest({{ classes }}::VARCHAR[]), NULL, true
    ) AS given
    LEFT JOIN true_categories AS by_key ON by_key.key = label_key(label) AND (by_key.name <> given.name) IS NOT TRUE
    LEFT JOIN (SELECT name, min(key) AS key FROM true_categories GROUP BY name) AS by_name ON by_name.name = coalesce(given.name, trim(label))
    QUALIFY CASE
        WHEN is_known OR NOT EXISTS (FROM true_categories) THEN true
        WHEN lower(written) IN (SELECT lower(coalesce(name, key)) FROM true_categories) THEN error(concat(
            'input: {{ this }}: the class ''', written, ''' differs only in letter case from one of the truth. Spell them alike.'
        ))
        WHEN bool_or(is_known) OVER (PARTITION BY is_named) AND NOT (is_named AND EXISTS (FROM true_categories WHERE is_listed)) THEN true
        ELSE error(concat('input: {{ this }}: the truth does not have the class ''', written, ''' of ', if(is_named, 'classes', 'the detections'), '. Check its spelling.'))
    END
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
    SELECT place AS detection, id, image, part, class, score, coalesce(TRY_CAST(id AS DOUBLE), place) AS turn, x, y, w, h, is_crowded{% if threshold %}, cut{% endif +%}
    FROM input_rows
    JOIN (SELECT image_key, image, part, row_count > {{ max_detections }} AS is_crowded FROM images) USING (image_key)
    JOIN (SELECT label, class FROM spellings JOIN categories USING (key) WHERE NOT is_named) USING (label)
    WHERE fault IS NULL
),

detections AS MATERIALIZED (
    SELECT * EXCLUDE (is_crowded), rank <= {{ max_detections }}{% if threshold %} AND score >= cut{% endif %} AS is_kept
    FROM (
        SELECT *, row_number() OVER (PARTITION BY image, class ORDER BY score DESC, turn ASC, detection ASC)::INTEGER AS rank
        FROM placed
        {% if not (every_setting or ranks_all) %}
        -- Ranks matter only where the limit could be reached.
        WHERE is_crowded AND (SELECT max(row_count) > {{ max_detections }} FROM images)
        UNION ALL
        SELECT *, 0 FROM placed WHERE NOT is_crowded
        {% endif %}
    )
),

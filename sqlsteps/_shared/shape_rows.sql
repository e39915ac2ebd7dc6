{# A SELECT of the images, classes and shapes in the table `shapes`. A column that it lacks is NULL. #}
SELECT
    row_number() OVER ()::INTEGER AS place,
    {{ by | each("CASE WHEN lower({text}) NOT IN ('category_id', 'category') THEN id_key(coalesce(src.{name}::VARCHAR, src.duckeval_image::JSON ->> {text})) END AS by_{i},") }}
    src.id AS id,
    id_key(src.image_id) AS image_key,
    coalesce(src.category_id::VARCHAR, src.category::VARCHAR) AS label,
    src.category::VARCHAR AS name,
    TRY_CAST(src.score AS DOUBLE) AS score,
    {% if threshold %}
    narrowed_threshold({{ threshold }}, typeof(src.score) = 'FLOAT') AS cut,
    {% endif %}
    src.iscrowd AS raw_crowd,
    src.is_relative IS NOT NULL AS is_relative,
    TRY_CAST(src.area AS DOUBLE) AS area,
    {% if geometry == 'mask' %}
    src.segmentation::JSON AS mask,
    TRY_CAST(src.image_height AS BIGINT) AS image_height,
    TRY_CAST(src.image_width AS BIGINT) AS image_width,
    {% endif %}
    coalesce(TRY_CAST(src.x AS DOUBLE), TRY_CAST(src.x1 AS DOUBLE), TRY_CAST(src.xmin AS DOUBLE), TRY_CAST(src.bbox AS DOUBLE[])[1]) AS x,
    coalesce(TRY_CAST(src.y AS DOUBLE), TRY_CAST(src.y1 AS DOUBLE), TRY_CAST(src.ymin AS DOUBLE), TRY_CAST(src.bbox AS DOUBLE[])[2]) AS y,
    coalesce(
        TRY_CAST(src.w AS DOUBLE), TRY_CAST(src.x2 AS DOUBLE) - TRY_CAST(src.x1 AS DOUBLE), TRY_CAST(src.xmax AS DOUBLE) - TRY_CAST(src.xmin AS DOUBLE),
        TRY_CAST(src.bbox AS DOUBLE[])[3], CASE WHEN src.x IS NOT NULL THEN TRY_CAST(src.width AS DOUBLE) END
    ) AS w,
    coalesce(
        TRY_CAST(src.h AS DOUBLE), TRY_CAST(src.y2 AS DOUBLE) - TRY_CAST(src.y1 AS DOUBLE), TRY_CAST(src.ymax AS DOUBLE) - TRY_CAST(src.ymin AS DOUBLE),
        TRY_CAST(src.bbox AS DOUBLE[])[4], CASE WHEN src.y IS NOT NULL THEN TRY_CAST(src.height AS DOUBLE) END
    ) AS h
FROM (
    FROM {{ shapes }}
    UNION ALL BY NAME
    SELECT
        NULL AS id, NULL AS image_id, NULL AS category_id, NULL AS category, NULL AS score, NULL AS iscrowd, NULL AS is_relative, NULL AS area,
        NULL AS segmentation, NULL AS image_height, NULL AS image_width, NULL AS duckeval_image, NULL AS bbox,
        NULL AS x, NULL AS y, NULL AS w, NULL AS h, NULL AS width, NULL AS height,
        NULL AS x1, NULL AS y1, NULL AS x2, NULL AS y2, NULL AS xmin, NULL AS ymin, NULL AS xmax, NULL AS ymax
    WHERE false
    {% if by %}
    UNION ALL BY NAME
    SELECT {{ by | each('NULL AS {name}', ', ') }} WHERE false
    {% endif %}
) AS src

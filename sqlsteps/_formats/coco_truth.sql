-- A row for each object, for each image and for each category.
WITH duckeval_documents AS MATERIALIZED (
    SELECT unnest(parsed), filename
    FROM (
        SELECT filename, TRY(from_json(if(starts_with(content, chr(65279)), content[2:], content), '{
            "images": ["JSON"], "categories": [{"id": "VARCHAR", "name": "VARCHAR"}],
            "annotations": [{
                "id": "VARCHAR", "image_id": "VARCHAR", "category_id": "VARCHAR", "bbox": ["DOUBLE"], "area": "DOUBLE", "iscrowd": "VARCHAR",
                "segmentation": "JSON"
            }]
        }')) AS parsed
        FROM read_text($path)
    )
    WHERE CASE WHEN parsed.images IS NOT NULL AND parsed.annotations IS NOT NULL THEN true ELSE error(concat(
        'input: ', filename, ' is not a whole COCO truth file, with images and annotations. Is it cut off, or does it hold the results?'
    )) END
),

duckeval_images AS MATERIALIZED (
    SELECT image ->> 'id' AS image_id, image ->> 'width' AS image_width, image ->> 'height' AS image_height, image AS duckeval_image
    FROM (SELECT unnest(images) AS image FROM duckeval_documents)
    QUALIFY CASE WHEN count(*) OVER (PARTITION BY image ->> 'id') = 1 THEN true ELSE error(concat(
        'input: ', $path, ' lists image ', image ->> 'id', ' more than once.'
    )) END
)

SELECT * EXCLUDE (filename)
FROM (SELECT filename, unnest(annotations, max_depth := 2) FROM duckeval_documents)
WHERE CASE WHEN image_id IN (SELECT image_id FROM duckeval_images) THEN true ELSE error(concat(
    'input: ', filename, ' has an annotation on image ', image_id, ', which is not among its images.'
)) END
UNION ALL BY NAME
FROM duckeval_images
UNION ALL BY NAME
SELECT listed.id AS category_id, listed.name AS category FROM (SELECT unnest(categories) AS listed FROM duckeval_documents)

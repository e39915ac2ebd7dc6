-- A file an image, and a line a box: class, centre x, centre y, width, height and perhaps a score, in shares of the image.
-- classes.txt names the classes, a line each. A file without lines is an image without boxes.
SELECT
    CASE WHEN NOT lists_classes THEN name END AS image_id,
    CASE WHEN lists_classes THEN (place - 1)::VARCHAR ELSE fields[1] END AS category_id,
    CASE WHEN lists_classes THEN nullif(trim(line), '') END AS category,
    numbers[2] - numbers[4] / 2 AS x, numbers[3] - numbers[5] / 2 AS y, numbers[4] AS w, numbers[5] AS h, numbers[6] AS score,
    true AS is_relative
FROM (
    SELECT
        *,
        parse_filename(filename) = 'classes.txt' AS lists_classes,
        list_filter(string_split(replace(line, chr(9), ' '), ' '), lambda field: field <> '') AS fields,
        CASE WHEN NOT lists_classes THEN TRY_CAST(fields AS DOUBLE[]) END AS numbers
    FROM (
        SELECT filename, name, unnest(lines) AS line, generate_subscripts(lines, 1) AS place
        FROM (
            SELECT
                filename, string_split(trim(replace(content, chr(13), ''), concat(chr(10), chr(65279), ' ')), chr(10)) AS lines,
                -- An image is named by its path below the folder, or from the first wildcard on.
                array_to_string(parse_path(ltrim(filename, './'))[len(parse_path(ltrim(regexp_replace($path, '(\*.*|[^/]*)$', 'file'), './'))):], '/')[:-5] AS name
            FROM read_text(regexp_replace($path, '/$', '/**/[!.]*.txt'))
        )
    )
)
WHERE CASE
    WHEN len(fields) = 0 THEN place = 1 AND NOT lists_classes
    WHEN lists_classes OR (len(fields) IN (5, 6) AND list_count(numbers) = len(fields) AND list_max(numbers[2:5]) < 2) THEN true
    ELSE error(concat(
        'input: line ', place, ' of ', filename, ' is not a YOLO box (class, centre x, centre y, width and height as shares of the image, then any score): ',
        left(line, 100)
    ))
END

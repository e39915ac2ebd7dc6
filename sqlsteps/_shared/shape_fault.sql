{# Branches of a CASE over shape_rows.sql, which give a row's fault. #}
WHEN is_missing_value(image_key) THEN 'no value in column "image_id" (a COCO file of results is a plain list, with no images or annotations)'
WHEN is_missing_value(label) THEN 'a missing value in column "category_id"'
{% if geometry == 'mask' %}
WHEN mask IS NULL THEN 'a missing value in column "segmentation"'
{% else %}
WHEN is_nan(x + y + w + h) IS NOT FALSE THEN 'a missing value in its box (x, y, w, h; x1, y1, x2, y2; xmin, ymin, xmax, ymax; or bbox)'
WHEN NOT isfinite(x + y + w + h) OR w < 0 OR h < 0 THEN concat('a box of negative or infinite size (', w, ' by ', h, ')')
{% endif %}

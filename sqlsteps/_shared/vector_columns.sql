{# Items of a SELECT from `src`: the columns in `vector`, or its one array, as a list of numbers, and the fault of the
   first that cannot be used. #}
coalesce(
    CASE WHEN len({{ vector }}) = 1 THEN TRY_CAST(src.{{ vector.first }} AS DOUBLE[]) END,
    [{{ vector | each('TRY_CAST(src.{name} AS DOUBLE)', ', ') }}]
) AS duckeval_numbers,
CASE WHEN list_count(duckeval_numbers) = len(duckeval_numbers) AND isfinite(list_sum(duckeval_numbers)) THEN NULL ELSE list_any_value(list_transform(
    list_zip(duckeval_numbers, [{{ vector | each('src.{name}::VARCHAR', ', ') }}], {{ vector }}),
    lambda part: number_fault(
        {% if needs_finite %}isfinite(part[1]){% else %}NOT is_nan(part[1]){% endif %}, part[1], part[2],
        quoted_name(coalesce(part[3], {{ vector }}[1])), 'an infinite value'
    )
)) END AS duckeval_fault,

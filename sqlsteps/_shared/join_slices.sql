JOIN {{ hashed('slices') }} AS slices
    ON {{ by | each('input_rows.by_{i} IS NOT DISTINCT FROM slices.by_{i}', ' AND ') }}

{% if by %}
dense_rank() OVER (ORDER BY {{ by | each('TRY_CAST(by_{i} AS DOUBLE) ASC NULLS LAST, by_{i} ASC NULLS LAST', ', ') }})::INTEGER AS slice,
{% else %}
1 AS slice,
{% endif %}

{% if weight %}
TRY_CAST(src.{{ weight }} AS DOUBLE) AS weight,
src.{{ weight }} AS raw_weight
{% else %}
1::DOUBLE AS weight
{% endif %}

{% if by %}
WINDOW downwards AS (PARTITION BY slice ORDER BY score DESC)
{% else %}
WINDOW downwards AS (ROWS UNBOUNDED PRECEDING)
{% endif %}

{# The body of a CTE: the table named by `rows` → (slice_values, row_count, row_hashes, id_hashes), which add up. #}
SELECT
    {% include "slice_values.sql" %}
    row_count, id_hashes,
    (coalesce(score_hashes, 0) + row_count) * text_hash(coalesce(lower(label_key(label)), '')) AS row_hashes
FROM (
    SELECT
        {{ by | each('src.{name} AS by_{i},') }}
        src.{{ actual }} AS label,
        count(*) AS row_count,
        sum(number_hash(number_bits(src.{{ score }}))) AS score_hashes,
        {% if id %}sum(id_hash(src.{{ id }})){% else %}NULL::HUGEINT{% endif %} AS id_hashes
    FROM {{ rows }} AS src
    GROUP BY ALL
)

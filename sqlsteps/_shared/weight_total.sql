{% if weight %}sum(weight){% else %}count(*)::DOUBLE{% endif %} AS weight,

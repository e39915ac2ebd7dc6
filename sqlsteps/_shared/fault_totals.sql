{# Aggregates over a tally (fault, row_count), for row_guard.sql. #}
sum(row_count) AS all_rows,
{% if missing == 'drop' %}
count(*) = count(fault) AS none_left,
sum(CASE WHEN NOT is_missing_fault(fault) THEN row_count END) AS faulty_rows,
min(CASE WHEN NOT is_missing_fault(fault) THEN fault END) AS other_fault,
max(CASE WHEN NOT is_missing_fault(fault) THEN fault END) AS fault
{% else %}
sum(CASE WHEN fault IS NOT NULL THEN row_count END) AS faulty_rows,
min(fault) AS other_fault,
max(fault) AS fault
{% endif %}

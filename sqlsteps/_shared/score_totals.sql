{# Aggregates over input_rows, for binary_guards.sql and score_tally.sql. #}
count(*) AS row_count,
{% if weight %}sum(weight){% else %}count(*)::DOUBLE{% endif %} AS weight,
approx_count_distinct(score) AS distinct_scores,

{# Aggregates over input_rows, for binary_guards.sql and score_tally.sql. #}
count(*) AS row_count,
{% include "weight_total.sql" %}
approx_count_distinct(score) AS distinct_scores,

{# Aggregates over rows with a score and a weight, for calibration_tally.sql. #}
sum(weight * score) AS scores,
sum(weight * squared_error(0, score)) AS errors_if_negative,
sum(weight * squared_error(1, score)) AS errors_if_positive,
{% if weight %}
sum(weight * weight) AS squared_weights,
sum(weight) AS weight
{% else %}
count(*)::DOUBLE AS squared_weights,
count(*)::DOUBLE AS weight
{% endif %}

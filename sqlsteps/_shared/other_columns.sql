{# The columns that only some steps carry beside the score. #}
{{ columns | each('column_{i},') }}
{% if baseline %}
baseline,
{% endif %}
{% if entity %}
entity,
{% endif %}
{% if outcome %}
outcome,
{% endif %}
{% if per %}
period,
{% endif %}

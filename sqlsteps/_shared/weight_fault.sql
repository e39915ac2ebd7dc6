{% if weight %}
number_fault(weight > 0 AND isfinite(weight), weight, raw_weight, {{ weight.text }}, 'a negative or infinite weight'),
{% endif %}

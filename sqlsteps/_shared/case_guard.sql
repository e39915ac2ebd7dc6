{# A branch of a guard's CASE, over `labels`, a sorted list of distinct keys, and `lowered_labels`, their number in lower case. #}
{% if label_case == 'error' %}
WHEN len(labels) > lowered_labels THEN error(concat(
    'input: {{ this }}: the labels ', clashing_labels(labels)::VARCHAR, ' differ only in letter case. ',
    'Set label_case to ''ignore'' to count them as one, or to ''match'' to count them as two.'
))
{% endif %}

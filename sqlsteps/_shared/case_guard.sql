{# A branch of a guard's CASE, over `labels`, a sorted list of distinct keys. #}
{% if label_case == 'error' %}
WHEN len(labels) > list_unique(list_transform(labels, lambda written: lower(written))) THEN error(concat(
    'input: {{ this }}: the labels ', clashing_labels(labels)::VARCHAR, ' differ only in letter case. ',
    'Set label_case to ''ignore'' to count them as one, or to ''match'' to count them as two.'
))
{% endif %}

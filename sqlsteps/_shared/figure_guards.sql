{# Branches of a guard's CASE, over figures. #}
WHEN NOT EXISTS (FROM figures) THEN error('input: {{ this }}: there are no rows to evaluate. Check the source and any filter.')
WHEN EXISTS (SELECT 1 FROM figures GROUP BY slice_values, metric, part{% if run or model %}, run{% endif %}{% if model %}, model{% endif %} HAVING count(*) > 1) THEN error(concat(
    'input: {{ this }}: several rows of the result are about the same slice. Name every column that tells them apart in by',
    ', perhaps "' || (SELECT nullif(arg_min(if(part = 'value', metric, part), place), 'rows') FROM figures) || '"',
    ', or choose among them with where.'
))
{% if min_n %}
WHEN NOT EXISTS (FROM figures WHERE n IS NOT NULL) THEN error('input: {{ this }}: min_n needs a column n in the result, and it has none.')
{% endif %}

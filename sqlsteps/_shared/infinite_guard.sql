{# A branch of a guard's CASE, over `directed`, for a step that takes differences. #}
WHEN EXISTS (FROM directed WHERE better IS NOT NULL AND NOT isfinite(value)) THEN error(concat(
    'input: {{ this }}: ', (SELECT min(metric) FROM directed WHERE better IS NOT NULL AND NOT isfinite(value)),
    ' is infinite in some rows, as when a model diverges. Correct them, or leave that column out.'
))

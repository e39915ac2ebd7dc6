{# The first branches of a guard's CASE, over fault_totals.sql. #}
WHEN all_rows IS NULL THEN error(
    'input: {{ this }}: there are no rows to evaluate{% if weight %} (a row of weight 0 is absent){% endif %}. Check the source and any filter.'
)
WHEN fault IS NOT NULL THEN error(concat(
    'input: {{ this }}: ', faulty_rows, ' of ', all_rows, ' rows cannot be used, such as one with ', left(fault, 300),
    if(other_fault = fault, '', ' and one with ' || left(other_fault, 300)), '. ',
    if(is_missing_fault(fault), 'Fill the gaps, or set missing to ''drop'' to leave such rows out.', 'Correct such rows, or filter them out.')
))
{% if missing == 'drop' %}
WHEN none_left THEN error('input: {{ this }}: no rows are left to evaluate, as every row has a missing value. Check the columns named.')
{% endif %}

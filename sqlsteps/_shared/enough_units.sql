{# A branch of a CASE: `needed` (SQL) parts need as many units, of each class. `parts` is their name. #}
WHEN (SELECT min(members) FROM class_sizes) < {{ needed }} THEN error((
    SELECT concat(
        'input: {{ this }}: there {% if stratify %}is a class, ''', arg_min(class, (members, class)), ''', with{% else %}are{% endif %} only ', min(members),
        ' {% if entity %}entities{% else %}rows{% endif %} for ', {{ needed }}, ' {{ parts }}. ',
        '{% if stratify %}Merge or filter out the class, or use{% else %}Use{% endif %} fewer {{ parts }}.'
    )
    FROM class_sizes
))

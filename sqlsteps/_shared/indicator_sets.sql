{# source → input_rows, trained: as in label_sets.sql, from a column of 0 and 1 for each label, or from two arrays. #}
flagged_rows AS NOT MATERIALIZED (
    SELECT
        {{ by | each('src.{name} AS by_{i},') }}
        coalesce(
            CASE WHEN len({{ actuals }}) = 1 THEN listed_flags(src.{{ actuals.first }}) END, [{{ actuals | each('amount_of(src.{name})', ', ') }}]
        ) AS duckeval_true,
        coalesce(
            CASE WHEN len({{ predictions }}) = 1 THEN listed_flags(src.{{ predictions.first }}) END, [{{ predictions | each('amount_of(src.{name})', ', ') }}]
        ) AS duckeval_called,
        coalesce(
            flags_fault(duckeval_true, [{{ actuals | each('src.{name}::VARCHAR', ', ') }}], {{ actuals }}),
            flags_fault(duckeval_called, [{{ predictions | each('src.{name}::VARCHAR', ', ') }}], {{ predictions }})
        ) AS flag_fault,
        {% include "weight_column.sql" %}
    FROM {{ source }} AS src
),

-- Sets hold the places of their labels, which are lighter than names.
input_rows AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i},') }}
        weight,
        list_where(range(1, len({{ classes or actuals }}) + 1), list_transform(duckeval_true, lambda flag: flag IS NOT DISTINCT FROM 1)) AS truths,
        list_where(partners, list_transform(duckeval_called, lambda flag: flag IS NOT DISTINCT FROM 1)) AS guesses,
        list_intersect(truths, guesses) AS shared,
        coalesce(
            {% if weight %}
            weight_fault(weight, raw_weight, {{ weight.text }}),
            {% endif %}
            flag_fault,
            CASE WHEN len(duckeval_true) <> len({{ classes or actuals }}) OR len(duckeval_called) <> len(duckeval_true) THEN error(concat(
                'input: {{ this }}: a row has ', len(duckeval_true), ' true and ', len(duckeval_called), ' predicted indicators for the labels ',
                {{ classes or actuals }}[:8]::VARCHAR, '. Each label needs one of each, and arrays need classes.'
            )) END
        ) AS fault
    FROM flagged_rows, (SELECT if(len({{ actuals }}) = 1, range(1, len({{ classes or actuals }}) + 1), class_places({{ predictions }}, {{ actuals }})) AS partners)
    WHERE weight IS DISTINCT FROM 0
),

trained AS MATERIALIZED (
    SELECT place AS label, label_key(class) AS class, place
    FROM unnest(list_select({{ classes or actuals }}, class_places({{ actuals }}, {{ classes or actuals }}))) WITH ORDINALITY AS named(class, place)
),

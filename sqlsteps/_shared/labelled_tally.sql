{# tally (label, fault, …) → labelled (the same, with class), label_totals (labels, and what the guards need) #}
-- Labels are read here, on the tally, not on every row.
labelled AS MATERIALIZED (
    SELECT * REPLACE (coalesce(fault, label_fault(class, label, {{ actual.text }})) AS fault)
    FROM (SELECT * EXCLUDE (written), cased_label(written, {{ label_case }}) AS class FROM (SELECT *, label_key(label) AS written FROM tally))
),

label_totals AS (
    SELECT
        list_sort(list_distinct(list(class)), 'ASC') AS labels,
        {% include "fault_totals.sql" %}
    FROM labelled
),

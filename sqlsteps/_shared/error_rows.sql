{# source → slices, checked (errors, absolute_errors), error_rows (slice, actual, predicted, weight): for a step that ranks rows. #}
{% include "number_rows.sql" %}

tally AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i},') }}
        fault, count(*) AS row_count,
        {% include "weight_total.sql" %}
        sum(weight * signed_error(actual, predicted)) AS errors,
        sum(weight * abs(signed_error(actual, predicted))) AS absolute_errors,
        min(predicted) AS lowest, max(predicted) AS highest
    FROM input_rows
    GROUP BY ALL
),

{% include "plain_guards.sql" %}

error_rows AS NOT MATERIALIZED (
    SELECT {% if by %}slices.slice{% else %}1 AS slice{% endif %}, actual, predicted, weight
    FROM input_rows
    {% if by %}
    {% include "join_slices.sql" %}
    {% endif %}
    WHERE fault IS NULL
),

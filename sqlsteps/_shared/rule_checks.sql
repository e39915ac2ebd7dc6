{# source, baseline → rules, result (by_1…, rule, metric, value, n, passed, status): a row for each rule and slice. #}
{% if baseline %}
duckeval_baseline AS MATERIALIZED (FROM {{ baseline }}),

{% endif %}
duckeval_source AS MATERIALIZED (FROM {{ source }}),

figures AS MATERIALIZED (
    {% set rows = "duckeval_source" %}
    {% include "result_figures.sql" %}
),

earlier_figures AS MATERIALIZED (
    {% if baseline %}
    {% set rows = "duckeval_baseline" %}
    {% include "result_figures.sql" %}
    {% else %}
    FROM figures WHERE false
    {% endif %}
),

rules AS MATERIALIZED (
    SELECT
        rule, rule_place, words.operator,
        lower(words.metric) AS metric,
        if(lower(words.part) IN ('', 'pooled'), 'value', lower(words.part)) AS part,
        {% if baseline %}part = 'change'{% else %}false{% endif %} AS is_change,
        figure_of(words.bound) AS bound,
        list_transform(regexp_extract_all(words.scope, '(?i)((?:''[^'']*''|"[^"]*"|.)+?)(?: +and +|$)', 1), lambda term: {
            name: lower(trim(split_part(term, '=', 1), ' "')),
            value: nullif(id_key(trim(term[strpos(term, '=') + 1:], ' ''"')), 'NULL')
        }) AS scope
    FROM (
        SELECT *, regexp_extract(
            rule, '(?i)^\s*(\w+)(?:\.(\w+))?\s*(>=|<=|>|<|=)\s*(\S+)(?:\s+for\s+(.+=.*\S))?\s*$',
            ['metric', 'part', 'operator', 'bound', 'scope']
        ) AS words
        FROM unnest({{ rules }}) WITH ORDINALITY AS t(rule, rule_place)
    )
),

rule_guard AS MATERIALIZED (
    SELECT CASE
        {% include "figure_guards.sql" %}
        WHEN EXISTS (SELECT 1 FROM earlier_figures GROUP BY slice_values, metric, part HAVING count(*) > 1)
            THEN error('input: {{ this }}: several rows of the baseline are about the same slice. It must have the shape of the result.')
        WHEN min(complaint) IS NOT NULL THEN error(concat('input: {{ this }}: the rule ''', arg_min(rule, complaint), ''' ', min(complaint)))
        ELSE true
    END AS passed
    FROM (
        SELECT rule, CASE
            WHEN bound IS NULL THEN 'cannot be read. Write it like recall >= 0.9, recall.lower >= 0.85 or f1 > 0.8 for region = north.'
            WHEN metrics IS NOT NULL AND NOT list_contains(metrics, metric) THEN concat(
                'names a metric that the result lacks. ',
                'Did you mean "' || list_filter(list_sort(metrics, 'ASC'), lambda known: contains(known, metric) OR damerau_levenshtein(known, metric) < len(metric) / 3)[1] || '"? ',
                'It has: ', array_to_string(list_sort(metrics, 'ASC'), ', '), '.'
            )
            WHEN NOT list_contains(parts, if(is_change, 'value', part)) THEN concat('needs the figure "', part, '", which the result lacks. ', CASE
                WHEN part = 'change' AND NOT list_contains(parts, 'difference') THEN 'Give a baseline result.'
                WHEN parts = ['value'] THEN 'The ends of intervals come from binary_intervals, bootstrap and the comparisons.'
                ELSE concat('After the metric and a point, write one of: ', array_to_string(list_sort(parts, 'ASC'), ', '), '.')
            END)
            WHEN NOT list_has_all([{{ by | each('lower({text})', ', ') }}]::VARCHAR[], list_transform(scope, lambda term: term['name']))
                THEN 'names a slice by a column that is not in by.'
        END AS complaint
        FROM rules, (SELECT list(DISTINCT metric) AS metrics, list(DISTINCT part) AS parts FROM figures)
    )
),

-- A slice that the baseline had is expected again.
slices AS (
    SELECT
        {% include "slice_number.sql" %}
        *
    FROM (
        SELECT
            {{ by | each('any_value(by_{i}) AS by_{i},') }}
            slice_values, max(n) AS n, bool_or(is_present) AS is_present
        FROM (
            SELECT {{ by | each('by_{i}, ', '') }}slice_values, n, true AS is_present FROM figures
            {% if baseline %}
            UNION ALL
            SELECT {{ by | each('cast_to_type(by_{i}, (SELECT any_value(by_{i}) FROM figures)), ', '') }}slice_values, NULL, false
            FROM earlier_figures
            WHERE slice_values NOT IN (SELECT slice_values FROM figures)
            {% endif %}
        )
        GROUP BY slice_values
    )
),

held AS (
    SELECT
        {{ by | each('slices.by_{i},') }}
        rule, rule_place, rules.metric, operator, bound, slice, slices.n, is_present, slices.slice_values,
        if(is_change, nullif(latest.value - earlier.value, 'nan'::DOUBLE), latest.value) AS value,
        abs(if_finite(if(is_change, greatest(abs(latest.value), abs(bound)), bound))) AS magnitude
    FROM rules
    LEFT JOIN slices
        ON list_transform(scope, lambda term: slices.slice_values[term['name']]) IS NOT DISTINCT FROM list_transform(scope, lambda term: term['value'])
    LEFT JOIN figures AS latest
        ON latest.slice_values = slices.slice_values AND latest.metric = rules.metric AND latest.part = if(is_change, 'value', rules.part)
    LEFT JOIN earlier_figures AS earlier
        ON earlier.slice_values = slices.slice_values AND earlier.metric = rules.metric AND earlier.part = 'value'
    WHERE (SELECT passed FROM rule_guard)
),

result AS MATERIALIZED (
    SELECT
        *,
        -- A rule that could judge no slice has not been met.
        CASE WHEN status <> 'too thin' OR bool_and(status = 'too thin') OVER (PARTITION BY rule_place) THEN status = 'passed' END AS passed
    FROM (
        SELECT
            *,
            -- Rounding in the last digits must not decide: 0.3 - 0.31 is -0.01.
            if(abs(value - bound) <= 1e-12 * magnitude, 0, sign(value - bound)) AS side,
            CASE
                WHEN is_present IS NOT TRUE THEN 'missing'
                WHEN n > 0 AND n < {{ min_n }} THEN 'too thin'
                WHEN value IS NULL THEN 'undefined'
                WHEN contains(operator, ['<', '=', '>'][side + 2]) THEN 'passed'
                ELSE 'failed'
            END AS status
        FROM held
    )
),

{# lists, listed_items, grades → list_figures (slice, query, weight, size, is_judged, relevant, found, ideal_dcg, and sums over the top k) #}
least_relevant AS (
    SELECT narrowed_threshold(coalesce({{ min_relevance }}, 0), typeof(raw_grade) = 'FLOAT')
    FROM {% if judgments %}duckeval_judgments{% else %}input_rows{% endif +%}
    LIMIT 1
),

-- Only the items with a gain are kept, each tie of them as one row.
ties AS MATERIALIZED (
    SELECT list, above, tied, sum(gain_of(grade, {{ gain }})) AS gain, count_if(grade >= (FROM least_relevant))::BIGINT AS relevant
    FROM (
        SELECT list, grade, above, {% if ties == 'trec' %}1{% else %}round(reach * size)::BIGINT - above{% endif %} AS tied
        FROM (
            SELECT list, grade, rank() OVER downwards - 1 AS above{% if not ties == 'trec' %}, cume_dist() OVER downwards AS reach{% endif +%}
            FROM listed_items
            {% if judgments %}
            LEFT JOIN (SELECT list, item, grade FROM grades JOIN lists USING (query) WHERE grade > 0) USING (list, item)
            {% endif %}
            WINDOW downwards AS (PARTITION BY list ORDER BY score DESC{% if ties == 'trec' %}, item DESC{% endif %})
            QUALIFY grade > 0
        )
        JOIN lists USING (list)
    )
    GROUP BY list, above, tied
),

top_sums AS (
    SELECT
        list,
        sum(gain / tied * rank_discount(above + place)) AS dcg,
        sum(relevant::DOUBLE / tied) AS hits,
        sum(relevant::DOUBLE / tied * (earlier + relevant_up_to(place, tied, relevant)) / (above + place)) AS precisions,
        sum(first_here / (above + place)) AS reciprocal_rank,
        least(sum(first_here), 1) AS hit
    FROM (
        SELECT *, if(earlier = 0, chance_first_at(place, tied, relevant), 0) AS first_here
        FROM (
            SELECT *, unnest(range(1, least(tied, {{ k }} - above) + 1)) AS place
            FROM (
                SELECT *, (sum(relevant) OVER (PARTITION BY list ORDER BY above ASC ROWS UNBOUNDED PRECEDING) - relevant)::BIGINT AS earlier
                FROM ties
                {% if k %}
                WHERE above < {{ k }}
                {% endif %}
            )
        )
    )
    GROUP BY list
),

ideals AS (
    SELECT
        {% if judgments %}query{% else %}list{% endif %},
        count_if(grade >= (FROM least_relevant))::BIGINT AS relevant,
        list_sum(list_transform(
            list_sort(list(gain_of(grade, {{ gain }})), 'DESC')[:coalesce({{ k }}, -1)], lambda worth, place: worth * rank_discount(place)
        )) AS ideal_dcg
    FROM {% if judgments %}grades{% else %}listed_items{% endif +%}
    WHERE grade > 0
    GROUP BY ALL
    HAVING CASE WHEN isfinite(ideal_dcg) THEN true ELSE error('input: {{ this }}: the grades are too large for an exponential gain. Set gain to ''linear''.') END
),

list_figures AS (
    SELECT
        * REPLACE (coalesce(relevant, 0) AS relevant, coalesce(found, 0) AS found),
        {% if judgments %}query IN (FROM judged){% else %}true{% endif %} AS is_judged
    FROM lists
    LEFT JOIN ideals USING ({% if judgments %}query{% else %}list{% endif %})
    LEFT JOIN top_sums USING (list)
    LEFT JOIN (SELECT list, sum(relevant) AS found FROM ties GROUP BY list) USING (list)
),

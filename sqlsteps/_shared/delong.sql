{# scored_rows, slices → areas (slice, roc_auc, baseline_auc, variance, degrees, effective_n): DeLong's variance of the
   area, or of its difference from the baseline's, from each row's placement. With entities it is Obuchowski's. #}
-- A positive's placement is the share of negatives that it outranks, and a negative's the share of positives that
-- outrank it. A tie counts half. The placements of either class average to the area.
{% set ranked = "score" %}
{% set unranked = "scored_rows" %}
{% include "placements.sql" %}

{% if baseline %}
{% set ranked = "baseline" %}
{% set unranked = "score_placed" %}
{% include "placements.sql" %}

{% endif %}
units AS MATERIALIZED (
    SELECT
        slice,
        {% if entity %}
        1 AS copies,
        sum(if(positive, weight, 0)) AS positive_weight, sum(if(positive, weight * placement, 0)) AS positive_sum,
        sum(if(positive, 0, weight)) AS negative_weight, sum(if(positive, 0, weight * placement)) AS negative_sum,
        sum(if(positive, weight * score_placement, 0)) AS area
        {% else %}
        {% if weight_kind == 'importance' %}1{% else %}weight{% endif %} AS copies,
        if(positive, weight / copies, 0) AS positive_weight, positive_weight * placement AS positive_sum,
        if(positive, 0, weight / copies) AS negative_weight, negative_weight * placement AS negative_sum,
        positive_weight * score_placement AS area
        {% endif %}
    {% if baseline %}
    FROM (SELECT *, score_placement - baseline_placement AS placement FROM baseline_placed)
    {% else %}
    FROM (SELECT *, score_placement AS placement FROM score_placed)
    {% endif %}
    {% if entity %}
    GROUP BY slice, entity
    {% endif %}
),

class_means AS MATERIALIZED (
    SELECT
        slice,
        sum(copies * positive_weight) AS positives,
        sum(copies * negative_weight) AS negatives,
        safe_ratio(sum(copies * area), positives) AS roc_auc,
        safe_ratio(sum(copies * positive_sum), positives) AS estimate,
        safe_ratio(sum(copies * negative_sum), negatives) AS estimate_by_negatives,
        effective_size(positives, sum(copies * positive_weight * positive_weight), 'importance') AS effective_positives,
        effective_size(negatives, sum(copies * negative_weight * negative_weight), 'importance') AS effective_negatives,
        {% if entity %}
        count_if(positive_weight > 0) AS positive_units, count_if(negative_weight > 0) AS negative_units,
        {% else %}
        effective_positives AS positive_units, effective_negatives AS negative_units,
        {% endif %}
        effective_size(positives + negatives, sum(copies * pow(positive_weight + negative_weight, 2)), 'importance') AS effective_n
    FROM units
    GROUP BY slice
),

areas AS (
    SELECT
        slice, roc_auc, estimate, estimate_by_negatives, effective_n,
        least(effective_positives, effective_negatives) AS rarer_class,
        {% if entity or weight_kind == 'importance' %}rarer_class - 1{% else %}NULL::DOUBLE{% endif %} AS degrees,
        unbiased(positive_squares, positive_units) + unbiased(negative_squares, negative_units)
            + 2 * unbiased(products, unit_count) AS variance
    FROM class_means
    JOIN (
        SELECT
            slice, sum(copies) AS unit_count,
            sum(copies * pow((positive_sum - estimate * positive_weight) / positives, 2)) AS positive_squares,
            sum(copies * pow((negative_sum - estimate * negative_weight) / negatives, 2)) AS negative_squares,
            sum((positive_sum - estimate * positive_weight) * (negative_sum - estimate * negative_weight) / positives / negatives) AS products
        FROM units
        JOIN {{ hashed('class_means') }} USING (slice)
        GROUP BY slice
    ) USING (slice)
),

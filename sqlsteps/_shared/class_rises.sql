{# class_rows, slices → class_rises (slice, class_place, support, score, tp, fp, rise, fpr, run, even_fpr, even_run): the rises of
   each class's ROC curve against the rest. In the even_… rates every other class weighs the same, however many rows it has. #}
curves AS MATERIALIZED (
    SELECT
        slice, place AS class_place, ((slice - 1) * count(*) OVER (PARTITION BY slice) + place)::INTEGER AS curve,
        coalesce(support, 0) AS support,
        row_count / n AS unit,
        (n - coalesce(support, 0)) * unit AS negatives,
        count(support) OVER (PARTITION BY slice) - (support IS NOT NULL)::INTEGER AS other_classes
    FROM (FROM slices, named WHERE row_count > 0)
    LEFT JOIN (SELECT slice, truth AS place, any_value(support) AS support FROM truths GROUP BY ALL) USING (slice, place)
),

-- All curves share one sort, over which sums stream twice as fast as over partitions. Each curve starts with
-- a row that takes back the sums of the one before. A positive is a row with no even weight.
sorted_scores AS (
    SELECT curve, score, weight, CASE WHEN curve <> true_curve THEN even_weight END AS even_weight
    FROM (
        SELECT
            unnest(range(first_curve, first_curve + len(numbers)))::INTEGER AS curve, unnest(numbers) AS score,
            first_curve + truth - 1 AS true_curve, weight * unit AS weight, weight / support AS even_weight
        FROM class_rows
        JOIN {{ hashed('(SELECT slice, curve AS first_curve, unit FROM curves WHERE class_place = 1)') }} USING (slice)
    )
    UNION ALL
    SELECT curve, NULL, -lag(negatives, 1, 0) OVER (ORDER BY curve ASC), -lag(other_classes, 1, 0) OVER (ORDER BY curve ASC) FROM curves
    ORDER BY curve ASC, score DESC NULLS FIRST
),

-- Once the negatives are summed, only those in a tie are still needed.
ties AS (
    SELECT
        curve, score, max(negatives) AS negatives, max(even_negatives) AS even_negatives,
        sum(if(even_weight IS NULL, weight, 0)) AS tied_positives,
        sum(if(even_weight IS NULL, 0, weight)) AS tied_negatives,
        coalesce(sum(even_weight), 0) AS tied_even
    FROM (
        SELECT
            *,
            sum(if(even_weight IS NULL, 0, weight)) OVER downwards AS negatives,
            sum(coalesce(even_weight, 0)) OVER downwards AS even_negatives
        FROM sorted_scores
        WINDOW downwards AS (ROWS UNBOUNDED PRECEDING)
        QUALIFY CASE
            WHEN score > lag(score) OVER downwards THEN error('verdict: {{ this }}: the scores were not summed in falling order')
            ELSE even_weight IS NULL OR score IS NULL OR score = lag(score) OVER downwards OR score = lead(score) OVER downwards
        END
    )
    GROUP BY curve, score
    HAVING tied_positives > 0 OR score IS NULL
),

class_rises AS (
    SELECT
        slice, class_place, support, score, tp, fp,
        tied_positives / (support * unit) AS rise,
        CASE WHEN other_classes > 0 THEN least(fp / curves.negatives, 1) END AS fpr,
        CASE WHEN other_classes > 0 THEN least(tied_negatives / curves.negatives, fpr) END AS run,
        CASE WHEN other_classes > 0 THEN least(even_fp / other_classes, 1) END AS even_fpr,
        CASE WHEN other_classes > 0 THEN least(tied_even / other_classes, even_fpr) END AS even_run
    FROM (
        SELECT
            *,
            sum(tied_positives) OVER downwards AS tp,
            negatives - first(negatives) OVER downwards AS fp,
            even_negatives - first(even_negatives) OVER downwards AS even_fp
        FROM ties
        WINDOW downwards AS (PARTITION BY curve ORDER BY score DESC NULLS FIRST ROWS UNBOUNDED PRECEDING)
        QUALIFY score IS NOT NULL
    )
    JOIN {{ hashed('curves') }} AS curves USING (curve)
),

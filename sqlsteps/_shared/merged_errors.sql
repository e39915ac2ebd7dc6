{# source, which holds rows of error_tally → tally, as in error_sums.sql. Each part's moments are moved to one anchor a slice. #}
parts AS MATERIALIZED (
    SELECT
        {{ by | each('src.{name} AS by_{i},') }}
        unnest(duckeval_sums)
    FROM {{ source }} AS src
),

tally AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i},') }}
        CASE WHEN n = 0 THEN 'a missing value' END AS fault,
        sum("rows" + dropped)::BIGINT AS row_count,
        sum(n) AS weight,
        sum(COLUMNS(['errors', 'absolute_errors', 'squared_errors', 'symmetric_errors', 'squared_log_errors', 'sizes', 'zero_actuals'])),
        sum(coalesce(percentage_errors, 'nan'::DOUBLE)) AS percentage_errors,
        max(max_error) AS max_error,
        count(squared_log_errors) = count(*) AS has_logs,
        sum(actual_offsets + n * actual_move) AS actual_offsets,
        sum(predicted_offsets + n * predicted_move) AS predicted_offsets,
        sum(moved_products(actual_squares, n, actual_offsets, actual_move, actual_offsets, actual_move)) AS actual_squares,
        sum(moved_products(predicted_squares, n, predicted_offsets, predicted_move, predicted_offsets, predicted_move)) AS predicted_squares,
        sum(moved_products(products, n, actual_offsets, actual_move, predicted_offsets, predicted_move)) AS products,
        sum(moved_products(error_squares, n, error_offsets, error_move, error_offsets, error_move)) AS error_squares
    FROM (
        SELECT
            *,
            actual_anchor - arg_max(actual_anchor, n) OVER whole AS actual_move,
            predicted_anchor - arg_max(predicted_anchor, n) OVER whole AS predicted_move,
            predicted_move - actual_move AS error_move,
            predicted_offsets - actual_offsets AS error_offsets
        FROM parts
        WINDOW whole AS ({% if by %}PARTITION BY {{ by | each('by_{i}', ', ') }}{% endif %})
    )
    GROUP BY {{ by | each('by_{i}, ', '') }}fault
),

{# slices, result (slice, row_count, dropped, n) → verdict #}
verdict AS (
    SELECT CASE
        WHEN always_true(counted = row_count AND left_out = dropped AND nearly_equal(total, n, n)) THEN 'as expected'
        ELSE error('verdict: {{ this }}: the tally does not add up to the rows read')
    END AS verdict
    FROM slices
    LEFT JOIN (SELECT slice, sum(row_count) AS counted, sum(dropped) AS left_out, sum(n) AS total FROM result GROUP BY slice) USING (slice)
)

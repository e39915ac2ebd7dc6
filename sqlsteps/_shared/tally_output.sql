{# slices, result (…, row_count, dropped), settings, verdict → a tally's rows. The step adds the rest of the ORDER BY. #}
SELECT
    {{ by | each('slices.by_{i} AS {name},') }}
    {{ weighted_columns }}
FROM slices
JOIN (SELECT *, row_count::BIGINT AS "rows", 'duckeval {{ this }}' AS format, 1 AS format_version FROM result, settings) AS result USING (slice)
WHERE (SELECT verdict = 'as expected' FROM verdict)
ORDER BY slices.slice ASC{{ order }}

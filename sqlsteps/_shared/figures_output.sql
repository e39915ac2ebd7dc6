{# result (by_1…), verdict → the step's rows, for a step that has no table of slices. The step adds the rest of the ORDER BY. #}
SELECT
    {{ by | each('result.by_{i} AS {name},') }}
    {{ weighted_columns }}
FROM result
WHERE (SELECT verdict = 'as expected' FROM verdict)
ORDER BY {{ by | each('TRY_CAST(result.by_{i} AS DOUBLE) ASC NULLS LAST, result.by_{i} ASC NULLS LAST, ', '') }}(SELECT 1) ASC{{ order }}

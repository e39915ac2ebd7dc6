{# The last branches of the verdict over rule_checks.sql, and the step's rows. #}
        WHEN count(DISTINCT rule_place) = len({{ rules }})
            AND count(*) FILTER (slice IS NOT NULL AND rule_place IN (SELECT rule_place FROM rules WHERE scope = []))
                = (SELECT count(*) FROM slices) * (SELECT count(*) FROM rules WHERE scope = [])
            AND always_true(passed IS NOT TRUE OR value IS NOT NULL)
            THEN 'as expected'
        ELSE error('verdict: {{ this }}: some rule was not held against each of its slices')
    END AS verdict
    FROM result
)

SELECT
    {{ by | each('result.by_{i} AS {name},') }}
    {{ weighted_columns }}
FROM result
WHERE (SELECT verdict = 'as expected' FROM verdict)
ORDER BY result.rule_place ASC, result.slice ASC

-- Passed through a list, the slices look as few to the planner as they are, so it hashes them and not the rows.
JOIN (SELECT unnest(list(slices), max_depth := 2) FROM slices) AS slices
    ON {{ by | each('input_rows.by_{i} IS NOT DISTINCT FROM slices.by_{i}', ' AND ') }}

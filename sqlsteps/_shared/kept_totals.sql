{# As slice_totals.sql, for a step that leaves out the sound rows for which `left_out` (SQL) holds, and counts them. #}
slice,
{{ by | each('any_value(by_{i}) AS by_{i},') }}
sum(if(fault IS NOT NULL OR {{ left_out }}, 0, row_count))::BIGINT AS row_count,
sum(if(fault IS NULL, 0, row_count))::BIGINT AS dropped,
sum(if(fault IS NOT NULL OR {{ left_out }}, 0, weight)) AS n,
sum(if(fault IS NULL AND {{ left_out }}, weight, 0)) AS left_out,

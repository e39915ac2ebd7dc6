slice,
{{ by | each('any_value(by_{i}) AS by_{i},') }}
sum(if(fault IS NULL, row_count, 0))::BIGINT AS row_count,
sum(if(fault IS NULL, 0, row_count))::BIGINT AS dropped,
sum(if(fault IS NULL, weight, 0)) AS n,

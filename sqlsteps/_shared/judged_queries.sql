{# duckeval_judgments, seen → grades (query, item, grade), judged (query), tally: `seen`, and an empty row wherever a judged query has no results. #}
grades AS MATERIALIZED (
    SELECT query, item, max(grade) AS grade
    FROM (SELECT *, id_key(raw_query) AS query, id_key(raw_item) AS item, amount_of(raw_grade) AS grade FROM duckeval_judgments)
    WHERE CASE WHEN isfinite(grade) AND NOT is_missing_value(raw_query) AND NOT is_missing_value(raw_item) THEN true ELSE error(concat(
        'input: {{ this }}: a row of the judgments has ', coalesce(
            key_fault(is_missing_value(raw_query), raw_query, {{ query.text }}), key_fault(is_missing_value(raw_item), raw_item, {{ item.text }}),
            number_fault(false, grade, raw_grade, {{ relevance.text }}, 'an infinite grade')
        ), '. Correct it, or filter it out. Are the results and the judgments the wrong way round?'
    )) END
    GROUP BY query, item
    HAVING CASE WHEN min(grade) = max(grade) THEN true ELSE error(concat(
        'input: {{ this }}: the judgments give item ''', item, ''' of query ''', query, ''' the grades ', min(grade), ' and ', max(grade), '. Keep one.'
    )) END
),

judged AS MATERIALIZED (SELECT DISTINCT query FROM grades),

-- A table that holds ids as numbers has lost their leading zeros, and would not match the other.
padded AS (
    SELECT min(id) AS id
    FROM (
        SELECT item AS id FROM grades WHERE (SELECT is_number_type(item_type) FROM input_rows LIMIT 1)
        UNION ALL
        SELECT item FROM input_rows WHERE (SELECT is_number_type(typeof(raw_item)) FROM duckeval_judgments LIMIT 1) AND NOT is_number_type(item_type)
        UNION ALL
        SELECT query FROM judged WHERE (SELECT is_number_type(typeof(raw_query)) FROM seen LIMIT 1)
        UNION ALL
        SELECT query FROM seen WHERE (SELECT is_number_type(typeof(raw_query)) FROM duckeval_judgments LIMIT 1)
    )
    WHERE regexp_full_match(id, '0\d+')
),

-- A column of `by` that has one value within each query, such as its language or the query itself, describes queries.
-- One that has several in most queries, or is called run or model, tells runs apart, and each run owes results for every judged query.
described AS MATERIALIZED (
    SELECT
        query,
        {{ by | each('any_value(by_{i}) AS value_{i}, count(DISTINCT [by_{i}]) AS values_{i},') }}
        true AS is_seen
    FROM seen
    GROUP BY query
),

roles AS MATERIALIZED (
    SELECT
        {{ by | each("lower({text}) = any_value(own) AS is_query_{i}, lower({text}) IN ('run', 'model') AS is_run_{i},") }}
        {{ by | each('is_query_{i} OR (max(values_{i}) = 1 AND count(DISTINCT [value_{i}]) > 1 AND NOT is_run_{i}) AS describes_{i},') }}
        list_any_value([
            {{ by | each('CASE WHEN max(values_{i}) > 1 AND avg((values_{i} > 1)::INTEGER) <= 0.5 AND NOT is_run_{i} THEN [{text}, arg_max(described.query, values_{i})] END,') }}
            NULL::VARCHAR[]
        ]) AS unclear,
        CASE
            WHEN (FROM padded) IS NOT NULL THEN error(concat(
                'input: {{ this }}: one table has ids with leading zeros, such as ''', (FROM padded), ''', and the other holds them as numbers. Read both as text.'
            ))
            WHEN count(*) > 0 AND count(judged.query) = 0 THEN error(concat(
                'input: {{ this }}: no query of the source, such as ''', min(described.query), ''', is in the judgments. Check that both name them alike.'
            ))
            WHEN unclear IS NOT NULL THEN error(concat(
                'input: {{ this }}: column "', unclear[1], '" has one value in most queries, but several in query ''', unclear[2],
                '''. If it describes queries, correct that. If it tells runs apart, call it run or model.'
            ))
            ELSE true
        END AS do_meet
    FROM described
    LEFT JOIN judged ON described.query = judged.query
    CROSS JOIN (SELECT lower({{ query.name }}) AS own)
),

tally AS (
    SELECT * FROM seen WHERE NOT is_absent
    UNION ALL BY NAME
    SELECT owed.*, 0e0 AS weight, 0 AS row_count
    FROM (
        SELECT
            {{ by | each('CASE WHEN is_query_{i} THEN coalesce(value_{i}, TRY(cast_to_type(query, by_{i}))) WHEN describes_{i} THEN value_{i} ELSE by_{i} END AS by_{i},') }}
            query
        FROM (SELECT DISTINCT {{ by | each('CASE WHEN NOT describes_{i} THEN by_{i} END AS by_{i}, ', '') }}1 AS run FROM seen, roles WHERE NOT is_absent AND do_meet)
        CROSS JOIN roles
        CROSS JOIN (FROM judged LEFT JOIN described USING (query))
    ) AS owed
    ANTI JOIN seen ON owed.query = seen.query{{ by | each(' AND owed.by_{i} IS NOT DISTINCT FROM seen.by_{i}', '') }}
),

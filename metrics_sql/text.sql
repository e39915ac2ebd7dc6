-- What can be told from a name, or from a column of text.

-- A column's name as SQL.
CREATE OR REPLACE MACRO quoted_name(name) AS concat('"', replace(name, '"', '""'), '"');

-- Whether some SQL mentions a column, as a word or in quotes.
CREATE OR REPLACE MACRO is_named_in(name, sql) AS
    list_contains(regexp_extract_all(lower(sql), '[\pL\pN_]+'), lower(name)) OR contains(lower(sql), lower(quoted_name(name)));

-- Which way is better for a metric that a training library logs, by the words of its name. NULL if they do not say.
CREATE OR REPLACE MACRO direction_by_name(name) AS
    CASE
        WHEN regexp_matches(name, '(?i)^neg(ative)?[-_ ](mean|log_?loss|root|brier|median|loss)|^d2_|improvement') THEN 'higher'
        WHEN regexp_matches(name, '(?i)loss|error|deviance|entropy|brier|nloglik|perplexity|hinge|(^|[^a-z])(r?msl?e|mae|s?mape|mphe|ece|mce|l1|l2|huber|quantile|poisson|gamma|tweedie)($|[^a-z])') THEN 'lower'
        WHEN regexp_matches(name, '(?i)score|accuracy|precision|recall|auc|ndcg|(^|[^a-z])(acc|f1|r2|map|mrr|m?iou|dice)($|[^a-z])') THEN 'higher'
    END;

-- Aggregate: the narrowest type that loses nothing of a column of text.
CREATE OR REPLACE MACRO type_of_text(text) AS
    CASE
        WHEN bool_and(regexp_full_match(text, '\d{4}-\d\d-\d\d') AND (text IS NULL OR TRY_CAST(text AS DATE) IS NOT NULL)) THEN 'DATE'
        WHEN bool_and(regexp_full_match(text, '\d{4}-\d\d-\d\d[ T][\d:.]+') AND (text IS NULL OR TRY_CAST(text AS TIMESTAMP) IS NOT NULL)) THEN 'TIMESTAMP'
        WHEN count(TRY_CAST(text AS DOUBLE)) = 0
            OR bool_or(TRY_CAST(text AS DOUBLE) IS NULL AND NOT spells_no_number(text) OR regexp_matches(text, '^0\d')) THEN 'VARCHAR'
        WHEN bool_and(regexp_full_match(text, '-?\d{1,18}')) THEN 'BIGINT'
        WHEN bool_or(regexp_full_match(text, '\d{16,}')) THEN 'VARCHAR'
        ELSE 'DOUBLE'
    END;

-- A number as a spreadsheet writes it, with this decimal mark, perhaps marks between thousands, and perhaps a percent sign.
-- Other text is an error, unless it spells a missing number.
CREATE OR REPLACE MACRO written_number(written, mark, column_name) AS
    CASE
        WHEN regexp_full_match(written::VARCHAR, replace(replace(
            ' *[-+]?([1-9]\d{0,2}([T \x{a0}\x{202f}'']\d{3})+|\d+|D\d)(D?\d*)([eE][-+]?\d+|\pZ?%)? *', 'T', if(mark = ',', '.', ',')), 'D', concat('[', mark, ']')
        )) THEN TRY_CAST(replace(replace(regexp_replace(written::VARCHAR, concat('[^-+\deE%', mark, ']'), '', 'g'), ',', '.'), '%', 'e-2') AS DOUBLE)
        WHEN written IS NULL OR spells_no_number(written) OR NOT isfinite(TRY_CAST(written AS DOUBLE)) THEN TRY_CAST(written AS DOUBLE)
        ELSE error(concat('input: column ', column_name, ' holds ', written::VARCHAR, ', which is no number with the decimal mark "', mark, '".'))
    END;

-- What the search for weak slices rests on.

-- Aggregate: the different deciles of a column, if it holds over ten different numbers and no text. Otherwise NULL.
CREATE OR REPLACE MACRO decile_edges(raw) AS
    CASE WHEN bool_and(TRY_CAST(raw AS DOUBLE) IS NOT NULL OR is_missing_number(raw) IS NOT FALSE) AND approx_count_distinct(TRY_CAST(raw AS DOUBLE)) > 10
        THEN list_sort(list_distinct(quantile_disc(if_finite(TRY_CAST(raw AS DOUBLE)), [.1, .2, .3, .4, .5, .6, .7, .8, .9])), 'ASC')
    END;

-- A code for a value: # and its band if there are edges, = and its text if there are none, and '' if it is missing.
CREATE OR REPLACE MACRO band_or_value(raw, edges) AS
    coalesce(CASE
        WHEN edges IS NULL THEN '=' || raw::VARCHAR
        WHEN NOT isnan(TRY_CAST(raw AS DOUBLE)) THEN '#' || len(list_filter(edges, lambda edge: TRY_CAST(raw AS DOUBLE) > edge))
    END, '');

-- A column's name as SQL.
CREATE OR REPLACE MACRO quoted_name(name) AS concat('"', replace(name, '"', '""'), '"');

-- The spread of losses about their mean, from a struct of sums: w of the weights, v of their squares (or of the
-- weights again, if they are counts), and those times the loss and its square.
CREATE OR REPLACE MACRO loss_variance(sums) AS
    greatest(sums['v_square'] - sums['w_loss'] / sums['w'] * (2 * sums['v_loss'] - sums['w_loss'] / sums['w'] * sums['v']), 0) / sums['v'];

-- By how many standard errors a part's mean loss is above that of the rest of a whole. The part's variance is taken as
-- the larger of its own and the whole's: either alone would find too much in skewed losses.
CREATE OR REPLACE MACRO excess_loss_z(part, whole) AS
    CASE WHEN whole['w'] - part['w'] > 1e-9 * whole['w'] THEN safe_ratio(
        part['w_loss'] / part['w'] - (whole['w_loss'] - part['w_loss']) / (whole['w'] - part['w']),
        sqrt(
            (greatest(loss_variance(part), loss_variance(whole)) + 1e-12 * pow(whole['w_loss'] / whole['w'], 2)) * part['v'] / pow(part['w'], 2)
            + loss_variance(whole) * greatest(whole['v'] - part['v'], 0) / pow(whole['w'] - part['w'], 2)
        )
    ) END;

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

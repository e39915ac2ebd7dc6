-- What can be wrong with an input row. A fault is a phrase, such as: a missing value in column "p" (NULL).

-- The fault of a row whose label is missing, given the label's key and the value it was read from.
CREATE OR REPLACE MACRO label_fault(key, raw, column_name) AS
    CASE WHEN key IS NULL THEN concat('a missing value in column ', column_name, ' (', coalesce(raw::VARCHAR, 'NULL'), ')') END;

-- The fault of a row whose id, entity or period is missing.
CREATE OR REPLACE MACRO key_fault(is_missing, raw, column_name) AS
    CASE WHEN is_missing THEN label_fault(NULL, raw, column_name) END;

-- The fault of a number that is not usable, given the number and the value it was cast from.
-- `otherwise` names what is wrong with a number that is there.
CREATE OR REPLACE MACRO number_fault(usable, number, raw, column_name, otherwise) AS
    CASE WHEN usable THEN NULL ELSE concat(
        CASE
            WHEN NOT is_nan(number) THEN otherwise
            WHEN number IS NULL AND NOT spells_no_number(raw) THEN concat('text in place of a number', CASE
                WHEN regexp_matches(raw::VARCHAR, '^[- ]*\d[\d,. %]+$') THEN ' (give the decimal mark, in SQL to read_predictions)'
            END)
            ELSE 'a missing value'
        END,
        ' in column ', column_name, ' (', coalesce(raw::VARCHAR, 'NULL'), ')'
    ) END;

-- Whether a fault is only a missing value, so that its row may be dropped.
CREATE OR REPLACE MACRO is_missing_fault(fault) AS starts_with(fault, 'a missing');

-- Whether a weight is a finite number above 0.
CREATE OR REPLACE MACRO is_usable_weight(weight) AS weight > 0 AND isfinite(weight);

-- The fault of a weight that is not.
CREATE OR REPLACE MACRO weight_fault(weight, raw, column_name) AS
    number_fault(is_usable_weight(weight), weight, raw, column_name, 'a negative or infinite weight');

-- The fault of a value that should be a number or missing, and is other text.
CREATE OR REPLACE MACRO text_fault(raw, column_name) AS
    CASE WHEN TRY_CAST(raw AS DOUBLE) IS NULL AND NOT spells_no_number(raw) THEN number_fault(false, NULL::DOUBLE, raw, column_name, NULL) END;

-- The fault of a value that could not be read as a list of labels.
CREATE OR REPLACE MACRO labels_fault(labels, raw, column_name) AS
    CASE WHEN labels IS NULL THEN concat(
        if(coalesce(trim(raw::VARCHAR), '') = '', 'a missing value', 'text that is no list, and needs a separator,'),
        ' in column ', column_name, ' (', coalesce(raw::VARCHAR, 'NULL'), ')'
    ) END;

-- The fault of the first of some indicators that is not 0 or 1, given the values and the columns that they were read from.
CREATE OR REPLACE MACRO flags_fault(flags, raws, names) AS
    CASE WHEN list_bool_and(list_transform(flags, lambda flag: (flag = 0 OR flag = 1) IS TRUE)) THEN NULL ELSE list_any_value(list_transform(
        list_zip(flags, raws, names),
        lambda part: number_fault(part[1] IN (0, 1), part[1], part[2], quoted_name(coalesce(part[3], names[1])), 'an indicator that is neither 0 nor 1')
    )) END;

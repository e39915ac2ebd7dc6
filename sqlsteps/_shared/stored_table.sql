{# duckeval_stored (fields), slices → stored (a row for each slice that the lock or calibrator has), stored_rows,
   matched (slice, applies_to). `kind`, `maker` and `number_fields` say which of the two it is. #}
-- Read through JSON, a table that lacks a column gets our message, and text serves as well as numbers.
stored_rows AS MATERIALIZED (
    SELECT
        json_extract_string(fields, 'format') AS format,
        TRY_CAST(json_extract_string(fields, 'format_version') AS DOUBLE) AS format_version,
        json_extract_string(fields, 'applies_to') AS applies_to,
        json_extract_string(fields, 'fingerprint') AS fingerprint,
        json_extract_string(fields, 'row_fingerprint') AS row_fingerprint,
        json_extract_string(fields, 'checksum') AS checksum,
        list_transform(json_extract_string(fields, {{ number_fields }}), lambda text: TRY_CAST(text AS DOUBLE)) AS numbers
    FROM duckeval_stored
),

stored AS MATERIALIZED (
    SELECT
        *,
        checksum = stored_checksum(applies_to, fingerprint, row_fingerprint, numbers) AS is_whole,
        json_extract_string(TRY_CAST(applies_to AS JSON), 'score') AS score_name,
        json_extract_string(TRY_CAST(applies_to AS JSON), 'positive') AS positive_class,
        TRY_CAST(json_extract(TRY_CAST(applies_to AS JSON), 'by') AS MAP(VARCHAR, VARCHAR)) AS stored_values,
        list_sort(map_keys(stored_values), 'ASC') AS by_names,
        slice_key(stored_values, by_names) AS stored_key
    FROM (SELECT * EXCLUDE (numbers), flatten(list(numbers ORDER BY numbers[1] ASC)) AS numbers FROM stored_rows GROUP BY ALL)
),

stored_guard AS MATERIALIZED (
    SELECT CASE
        {% if merged %}
        WHEN true THEN error('input: from_tally: a tally cannot show that its rows were held out, so it takes no lock. Give its number as threshold.')
        {% endif %}
        WHEN NOT always_true(format = 'duckeval {{ kind }}')
            THEN error('input: {{ this }}: the {{ kind }} is empty, or is not one. Give what {{ maker }} made, with all its columns.')
        WHEN max(format_version) > 1
            THEN error('input: {{ this }}: the {{ kind }} is from a later release of duckeval. Upgrade, or make it again with {{ maker }}.')
        WHEN NOT always_true(is_whole AND format_version = 1) OR count(DISTINCT stored_key) < count(*) OR count(DISTINCT by_names) > 1
            THEN error(concat(
                'input: {{ this }}: the {{ kind }} is damaged: a value was changed or rounded, or rows were lost or added. ',
                'Make it again with {{ maker }}, and store it with every digit, as Parquet does.'
            ))
        WHEN NOT always_true(lower(score_name) = lower({{ score.name }})) THEN error(concat(
            'input: {{ this }}: the {{ kind }} was made for column "', min(score_name), '", not ', {{ score.text }},
            '. If these are the scores of the same model, give the column that name in a view or a query.'
        ))
        {% if actual %}
        WHEN NOT always_true(
            lower(positive_class) = named_class
            OR is_implied_positive(positive_class) AND (named_class = 'implied' OR is_implied_positive(named_class))
        ) THEN error(concat('input: {{ this }}: the {{ kind }} was made for the positive class ''', min(positive_class), '''. Set positive to that.'))
        {% endif %}
        WHEN NOT list_has_all([{{ by | each('lower({text})', ', ') }}]::VARCHAR[], any_value(by_names)) THEN error(concat(
            'input: {{ this }}: the {{ kind }} has a row for each slice of ', any_value(by_names)::VARCHAR, '. Name those columns in by.'
        ))
        ELSE any_value(by_names)
    END AS by_names
    FROM stored{% if actual %}, (SELECT lower(positive_class) AS named_class FROM guard){% endif +%}
),

-- The slices here may be finer than the stored ones.
matched AS MATERIALIZED (
    SELECT slice, slice_values, CASE WHEN applies_to IS NOT NULL OR row_count = 0 THEN applies_to ELSE error(concat(
        'input: {{ this }}: the {{ kind }} has nothing', for_slice(slice_values),
        '. Make it from rows that include that slice, or filter the slice out.'
    )) END AS applies_to
    FROM (
        SELECT
            {% include "slice_values.sql" %}
            slice, row_count, slice_key(slice_values, by_names) AS stored_key
        FROM slices, stored_guard
    )
    LEFT JOIN stored USING (stored_key)
),

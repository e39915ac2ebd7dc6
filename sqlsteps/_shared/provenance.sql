{# duckeval_source, slices, checked → provenance (slice, applies_to, fingerprint, row_fingerprint), for a step whose
   result is stored. It refuses a slice that lacks a class. #}
named_slices AS MATERIALIZED (
    SELECT
        {% include "slice_values.sql" %}
        slice, positives, negatives
    FROM slices
),

fingerprint_parts AS (
    {% set rows = "duckeval_source" %}
    {% include "fingerprint_parts.sql" %}
),

provenance AS MATERIALIZED (
    SELECT
        slice, slice_values,
        json_object(
            'score', {{ score.name }}, 'positive', (SELECT min(class) FROM checked WHERE positive), 'by', slice_values
        )::VARCHAR AS applies_to,
        fingerprint_of(row_count, row_hashes) AS row_fingerprint,
        fingerprint_of(row_count, coalesce(id_hashes, row_hashes)) AS fingerprint
    FROM named_slices
    JOIN fingerprint_parts USING (slice_values)
    GROUP BY slice, slice_values
    HAVING CASE
        WHEN NOT always_true(positives > 0 AND negatives > 0) THEN error(concat(
            'input: {{ this }}: there are no ', if(min(positives) = 0, 'positives', 'negatives'), for_slice(slice_values),
            ', and both classes are needed. Use more rows, or fewer slices.'
        ))
        ELSE true
    END
),

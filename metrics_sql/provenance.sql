-- What ties a lock or a calibrator to its rows. These are part of the stored formats: a change needs a new format version.

-- An id or a slice's value as text, so that 7, '7' and 7.0 are one.
CREATE OR REPLACE MACRO id_key(id) AS
    CASE WHEN contains(id::VARCHAR, '.') THEN regexp_replace(trim(id::VARCHAR), '^(-?\d+)\.0+$', '\1') ELSE trim(id::VARCHAR) END;

-- An id that is text, spelt as its key. One of another type keeps that type, which groups faster.
-- The cast is made inside a struct, since DuckDB refuses one to the type of an all-NULL column.
CREATE OR REPLACE MACRO respelt_id(id) AS
    CASE WHEN typeof(id) = 'VARCHAR' THEN cast_to_type({key: id_key(id)}, {key: id})['key'] ELSE id END;

-- The key for ids of two different types, one of which has lost any leading zeros or capitals.
CREATE OR REPLACE MACRO loose_id_key(id) AS coalesce(TRY_CAST(id AS DECIMAL(38, 9))::VARCHAR, lower(id_key(id)));

-- Whether the name of a type is that of a number.
CREATE OR REPLACE MACRO is_number_type(type_name) AS regexp_matches(type_name, '^(U?[A-Z]*INT(EGER)?$|DOUBLE|FLOAT|DECIMAL)');

-- The bits of a number as a DOUBLE.
CREATE OR REPLACE MACRO number_bits(number) AS (TRY_CAST(number AS DOUBLE) + 0e0)::BIT::UBIGINT;

-- A hash of an id. Sums of hashes stand for sets of rows, in any order.
CREATE OR REPLACE MACRO id_hash(id) AS
    coalesce(
        CASE WHEN typeof(id) <> 'VARCHAR' OR regexp_full_match(id::VARCHAR, ' *-?[0-9.]+ *') THEN number_hash(TRY_CAST(id AS BIGINT)) END,
        text_hash(lower(trim(id::VARCHAR)))
    );

-- A short digest that no reader will take for a number.
CREATE OR REPLACE MACRO short_digest(text) AS concat('md5:', left(md5(text), 16));

-- Aggregate: the fingerprint of some rows, from parts that each count rows and sum their hashes.
CREATE OR REPLACE MACRO fingerprint_of(row_count, hashes) AS short_digest(concat(sum(row_count), ' ', sum(hashes)));

-- A digest of all that a stored lock or calibrator acts on, to the last bit of each number.
CREATE OR REPLACE MACRO stored_checksum(applies_to, fingerprint, row_fingerprint, numbers) AS
    short_digest(concat(
        applies_to, fingerprint, row_fingerprint,
        list_aggregate(list_transform(numbers, lambda stored_number: number_bits(stored_number)), 'string_agg', ' ')
    ));

-- The values that a slice has for some of its columns, as one text to join on.
CREATE OR REPLACE MACRO slice_key(slice_values, names) AS to_json(list_transform(names, lambda by_name: slice_values[by_name]))::VARCHAR;

-- A slice for a message, such as " for {region=north}". Empty if there are no slices.
CREATE OR REPLACE MACRO for_slice(slice_values) AS if(cardinality(slice_values) > 0, concat(' for ', slice_values::VARCHAR), '');

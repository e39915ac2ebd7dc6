-- A line of a run is: query Q0 item rank score run. One of judgments is: query 0 item relevance.
SELECT
    fields[1] AS "query", fields[3] AS item, fields[5] AS score, fields[6] AS run,
    CASE WHEN len(fields) = 4 THEN fields[4] END AS relevance
FROM (
    SELECT line, list_filter(string_split(replace(line, chr(9), ' '), ' '), lambda field: field <> '') AS fields
    FROM read_csv($path, header = false, auto_detect = false, delim = chr(1), quote = '', escape = '', strict_mode = false, columns = {line: 'VARCHAR'})
)
WHERE CASE
    WHEN len(fields) IN (4, 6) THEN true
    WHEN len(fields) > 0 THEN error(concat(
        'input: ', $path, ' is read as a TREC file, whose lines have 6 fields (a run) or 4 (judgments), but one is: ', left(line, 100),
        '. A table with a header must end in .csv or .tsv.'
    ))
END

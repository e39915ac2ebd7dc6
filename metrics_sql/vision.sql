-- Formulas for boxes and masks. A box is [x, y, w, h].

-- How far two stretches of a line overlap.
CREATE OR REPLACE MACRO overlap_length(one_start, one_size, other_start, other_size) AS
    greatest(least(one_start + one_size, other_start + other_size) - greatest(one_start, other_start), 0);

-- Intersection over union, from areas. Against a crowd, it is the share of the detection that lies inside.
CREATE OR REPLACE MACRO overlap_share(shared_area, detected_area, true_area, is_crowd := false) AS
    CASE WHEN shared_area > 0 THEN shared_area::DOUBLE / if(is_crowd, detected_area, detected_area + true_area - shared_area) ELSE 0 * shared_area END;

-- Intersection over union of two boxes.
CREATE OR REPLACE MACRO box_iou(a, b) AS
    overlap_share(overlap_length(a[1]::DOUBLE, a[3], b[1]::DOUBLE, b[3]) * overlap_length(a[2]::DOUBLE, a[4], b[2]::DOUBLE, b[4]), a[3]::DOUBLE * a[4], b[3]::DOUBLE * b[4]);

-- Each list of wishes in turn takes its first that is still free, or NULL. One below 0 can be taken any number of times.
CREATE OR REPLACE MACRO greedy_picks(wish_lists) AS
    list_reduce(wish_lists, lambda taken, wished: list_append(taken, list_filter(wished, lambda wish: wish < 0 OR NOT list_contains(taken, wish))[1]), []::INTEGER[]);

-- How many of the recall levels 0, 0.01, … 1 a recall reaches. The levels are rounded as NumPy's are.
CREATE OR REPLACE MACRO levels_reached(found_share) AS
    (round(found_share * 100) + (round(found_share * 100) * 0.01e0 <= found_share)::INTEGER)::INTEGER;

-- Whether an area is in COCO's range of that number: 1 is all, 2 small, 3 medium and 4 large. Both ends belong to a range.
CREATE OR REPLACE MACRO in_size_range(pixels, size_range) AS
    CASE size_range WHEN 1 THEN true WHEN 2 THEN pixels <= 1024 WHEN 3 THEN pixels BETWEEN 1024 AND 9216 ELSE pixels >= 9216 END IS TRUE;

-- The number that the last character of a compressed count stands for: five bits, the top one its sign.
CREATE OR REPLACE MACRO signed_digit(letter) AS xor(ascii(letter) - 48, 16) - 16;

-- The numbers that COCO's compressed counts spell. Characters from P on are lower digits, in base 32, of the number that
-- follows. Most numbers have none, so the few that do are set apart by spaces.
CREATE OR REPLACE MACRO spelt_counts(spelling) AS
    flatten(list_transform(string_split(regexp_replace(spelling, '[P-o]+[0-O]', ' \0 ', 'g'), ' '), lambda word, nth: CASE
        WHEN nth % 2 = 0 THEN [list_reduce(
            list_transform(string_split(reverse(word), ''), lambda digit, lower_by: if(lower_by = 1, signed_digit(digit), ascii(digit) - 80)),
            lambda higher, next_digit: higher * 32 + next_digit
        )]
        WHEN word <> '' THEN list_transform(string_split(word, ''), lambda digit: signed_digit(digit))
    END));

-- The total of some numbers, given each one's change from the one before.
CREATE OR REPLACE MACRO total_of_changes(change_list) AS
    coalesce(list_sum(list_transform(list_reverse(change_list), lambda change, later: change::BIGINT * later)), 0)::BIGINT;

-- A coordinate on the grid, five times as fine as the pixels, on which COCO draws polygons.
CREATE OR REPLACE MACRO on_fine_grid(coordinate) AS trunc(5 * coordinate + 0.5e0)::BIGINT;

-- Where a line on that grid is, some steps from its start.
CREATE OR REPLACE MACRO along_line(origin, incline, steps) AS trunc(origin + incline * steps + 0.5e0)::BIGINT;

-- Which class each of several columns stands for.

-- The last word of a name, in lower case: cat for p_cat, .pred_cat and P(cat).
CREATE OR REPLACE MACRO last_word(name) AS lower(regexp_extract(name, '([\pL\pN]+)[^\pL\pN]*$', 1));

-- For each of some names, its place among others. NULL unless they pair off one to one.
CREATE OR REPLACE MACRO places_among(names, others) AS
    CASE WHEN len(names) = len(others) AND list_unique(names) = len(names) AND list_has_all(others, names)
        THEN list_transform(names, lambda placed_name: list_position(others, placed_name))
    END;

-- Texts without the start that they all share.
CREATE OR REPLACE MACRO without_shared_start(texts) AS
    list_transform([[list_min(texts), list_max(texts)]], lambda outer_two: list_transform(texts, lambda whole_text:
        whole_text[1 + len(list_filter(range(1, length(outer_two[1]) + 1), lambda shared: outer_two[1][:shared] = outer_two[2][:shared])):]
    ))[1];

-- What tells names apart, spelt backwards: the same for p_cat and p_dog, for catProb and dogProb, and for cat and dog.
CREATE OR REPLACE MACRO name_stems(names) AS
    list_transform([list_transform(without_shared_start(names), lambda rest: reverse(rest))], lambda backwards:
        list_transform(without_shared_start(backwards), lambda stem: trim(stem, '_ .'))
    )[1];

-- For each column, the place of its class: by what tells the names apart, else by last word, and only else as they were listed.
CREATE OR REPLACE MACRO class_places(names, classes) AS
    list_transform([{
        'names': list_transform(names, lambda listed: lower(listed)), 'name_words': list_transform(names, lambda listed: last_word(listed)),
        'labels': list_transform(classes, lambda listed: lower(listed)), 'label_words': list_transform(classes, lambda listed: last_word(listed))
    }], lambda spelt: coalesce(
        CASE WHEN len(spelt['names']) > 1 THEN list_transform([[name_stems(spelt['names']), name_stems(spelt['labels'])]], lambda stems: places_among(stems[1], stems[2]))[1] END,
        places_among(spelt['name_words'], spelt['label_words']),
        CASE WHEN len(spelt['names']) = len(spelt['labels']) AND list_bool_or(list_transform(spelt['name_words'], lambda word, nth:
            TRY_CAST(word AS DOUBLE) IS NULL AND list_position(spelt['labels'], word) <> nth
        )) THEN error(concat(
            'input: the names of the columns ', spelt['names'][:8]::VARCHAR, ' fit some of the classes ', spelt['labels'][:8]::VARCHAR,
            ' but not all, and not in this order. List both in the same order.'
        )) ELSE range(1, len(spelt['labels']) + 1) END
    ))[1];

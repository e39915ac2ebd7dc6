-- Which class each of several columns stands for.

-- The last word of a name, in lower case: cat for p_cat, .pred_cat and P(cat).
CREATE OR REPLACE MACRO last_word(name) AS lower(regexp_extract(name, '([\pL\pN]+)[^\pL\pN]*$', 1));

-- For each of some names, its place among others. NULL unless they pair off one to one.
CREATE OR REPLACE MACRO places_among(names, others) AS
    CASE WHEN len(names) = len(others) AND list_unique(names) = len(names) AND list_has_all(others, names)
        THEN list_transform(names, lambda placed_name: list_position(others, placed_name))
    END;

-- For each column, the place of its class: by name, else by last word, and only else as they were listed.
CREATE OR REPLACE MACRO class_places(names, classes) AS
    list_transform([{
        'names': list_transform(names, lambda listed: lower(listed)), 'name_words': list_transform(names, lambda listed: last_word(listed)),
        'labels': list_transform(classes, lambda listed: lower(listed)), 'label_words': list_transform(classes, lambda listed: last_word(listed))
    }], lambda spelt: coalesce(
        places_among(spelt['names'], spelt['labels']), places_among(spelt['name_words'], spelt['label_words']), range(1, len(classes) + 1)
    ))[1];

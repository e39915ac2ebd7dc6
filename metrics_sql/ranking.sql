-- Formulas for ranked lists. In a tie of `tied` items, of which `relevant` are, every order is as likely as any other.

-- What a grade is worth: itself, or 2^grade - 1. A grade below 0 is worth nothing.
CREATE OR REPLACE MACRO gain_of(grade, gain := 'linear') AS
    CASE WHEN grade <= 0 THEN 0 WHEN gain = 'exponential' THEN pow(2, grade) - 1 ELSE grade::DOUBLE END;

-- How much of its gain an item keeps at a rank, from 1.
CREATE OR REPLACE MACRO rank_discount(rank) AS 1 / log2(rank + 1e0);

-- The chance that the first relevant item of a tie is at this place in it.
CREATE OR REPLACE MACRO chance_first_at(place, tied, relevant) AS
    CASE
        WHEN relevant = 0 OR place > tied - relevant + 1 THEN 0
        WHEN relevant = 1 OR place = 1 THEN relevant::DOUBLE / tied
        ELSE relevant * exp(lgamma(tied - place + 1) - lgamma(tied - place - relevant + 2) - lgamma(tied + 1) + lgamma(tied - relevant + 1))
    END;

-- The relevant items expected up to a place in a tie, given that the one there is relevant.
CREATE OR REPLACE MACRO relevant_up_to(place, tied, relevant) AS 1 + coalesce(safe_ratio((place - 1e0) * (relevant - 1), tied - 1), 0);

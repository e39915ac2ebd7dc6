-- Random draws that depend on a seed and on the data alone: not on row order, threads or the version of DuckDB.

-- Two hashes of a text, as a key for uniform_draw.
CREATE OR REPLACE MACRO draw_key(text) AS [text_hash(text), text_hash(concat(text, '+'))];

-- A number between 0 and 1 for each pair of keys: their inner product, modulo the prime. Each key is hashed just once.
CREATE OR REPLACE MACRO uniform_draw(one, other) AS
    ((one[1] * other[1] + one[2] * other[2]) % 2147483647 + 0.5e0) / 2147483647;

-- The cumulative probabilities of a Poisson variable, for poisson_draw. Empty for a mean above 12.
CREATE OR REPLACE MACRO poisson_table(mean) AS
    list_transform(range(if(mean <= 12, 4 + mean + 5 * sqrt(mean), 0)::BIGINT), lambda drawn:
        list_sum(list_transform(range(drawn + 1), lambda fewer: exp(fewer * ln(mean) - mean - lgamma(fewer + 1))))
    );

-- A normal draw from a uniform one, by Tukey's lambda approximation: within 0.01 up to 2.5 standard deviations.
CREATE OR REPLACE MACRO normal_draw(uniform) AS 4.91 * (pow(uniform, 0.14) - pow(1 - uniform, 0.14));

-- A Poisson draw: by its table for a small mean, and as a normal draw with the Poisson's skew for a large one.
CREATE OR REPLACE MACRO poisson_draw(mean, probabilities, uniform) AS
    CASE
        WHEN mean <= 12 THEN len(list_filter(probabilities, lambda probability: probability < uniform))
        ELSE greatest(round(mean + sqrt(mean) * normal_draw(uniform) + (squared_error(0, normal_draw(uniform)) - 1) / 6), 0)
    END;

-- The band that a rank among `total` falls in, when bands are equal on the logit scale: wide in the middle, single ranks at the ends.
CREATE OR REPLACE MACRO rank_band(place, total, density) AS round(density * ln((place - 0.5e0) / (total - place + 0.5e0)));

-- The band of a number by its distance from a mean: equal bands near it, and ever wider ones further out.
CREATE OR REPLACE MACRO distance_band(number, mean, spread, density) AS
    round(density * asinh((number - mean) / (spread + 1e-12 * abs(mean) + 1e-300))) + 0e0;

-- A quantile of a sorted list, interpolated at rank share × (length + 1), as suits bootstrap replicates.
CREATE OR REPLACE MACRO sorted_quantile(sorted, share) AS
    list_transform([least(greatest(share * (len(sorted) + 1), 1), len(sorted))], lambda place:
        sorted[floor(place)::BIGINT] + (place - floor(place)) * (sorted[ceil(place)::BIGINT] - sorted[floor(place)::BIGINT])
    )[1];

-- A place in a shuffle, from a seed and a key.
CREATE OR REPLACE MACRO shuffle_place(seed, key) AS (md5_number(concat(seed, ' ', key)) & 9223372036854775807)::BIGINT;

-- The side, from 1, that a place among `total` falls in, given the shares at which each side but the last ends.
CREATE OR REPLACE MACRO side_at(place, total, edges) AS
    1 + (place > total * edges[1] * (1 + 1e-12))::INTEGER + ((place > total * edges[2] * (1 + 1e-12)) IS TRUE)::INTEGER;

-- Formulas for clusters.

-- The adjusted Rand index, from the numbers of pairs that are together in both groupings, in each, and in all.
CREATE OR REPLACE MACRO adjusted_rand(both_pairs, one_pairs, other_pairs, all_pairs) AS
    safe_ratio(both_pairs - one_pairs * (other_pairs / all_pairs), (one_pairs::DOUBLE + other_pairs) / 2 - one_pairs * (other_pairs / all_pairs));

-- Aggregate: the entropy, in bits, of parts within the wholes that they belong to, averaged by size.
CREATE OR REPLACE MACRO entropy_in_bits(part, whole) AS weighted_mean(log2(whole::DOUBLE / part), part);

-- The Calinski-Harabasz index, from the sums of squares between and within k clusters of n points.
CREATE OR REPLACE MACRO variance_ratio(between_squares, within_squares, n, k) AS
    safe_ratio(between_squares * (n - k), within_squares * (k - 1));

-- The silhouette of a point, from its mean distance to its own cluster and to the nearest other. 0 for a lone point.
CREATE OR REPLACE MACRO silhouette_width(own, nearest) AS
    CASE WHEN nearest IS NOT NULL THEN coalesce(safe_ratio(nearest - own, greatest(own, nearest)), 0) END;

-- How far rounding may have moved a mean of points near this one.
CREATE OR REPLACE MACRO rounding_at(coordinates) AS 1e-12 * sqrt(list_inner_product(coordinates, coordinates));

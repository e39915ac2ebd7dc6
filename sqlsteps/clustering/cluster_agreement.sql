/*
summary = "How well clusters agree with the true classes, whatever either is called."
row = "a slice"
tally = "label"
convention = """
NMI divides by the mean of the two entropies, which makes it equal to the V-measure. As in scikit-learn, two groupings
that are the same score 1 even if they have one group, or only groups of one; a single class is homogeneous, and a single
cluster complete. Purity and NMI rise with the number of clusters by chance alone: adjusted Rand does not."""
takes = ["source", "actual", "cluster", "noise", "weight", "by", "missing", "label_case"]

[columns]
adjusted_rand = { meaning = "Agreement on which pairs of rows belong together, beyond chance.", range = [-1, 1], better = "higher" }
nmi = { meaning = "The information that the two groupings share, over their mean entropy.", range = [0, 1], better = "higher" }
homogeneity = { meaning = "How far each cluster holds one class.", range = [0, 1], better = "higher" }
completeness = { meaning = "How far each class is in one cluster.", range = [0, 1], better = "higher" }
v_measure = { meaning = "The harmonic mean of the two.", range = [0, 1], better = "higher" }
purity = { meaning = "The share of rows that are of their cluster's commonest class.", range = [0, 1], better = "higher" }
entropy = { meaning = "The entropy of the classes within a cluster, in bits, weighted by size.", range = [0, inf], better = "lower" }
quality = { meaning = "1 less that entropy over log2 of the number of classes.", range = [0, 1], better = "higher", undefined = "the truth is all of one class" }
clusters = { meaning = "How many clusters there are." }
classes = { meaning = "How many true classes there are." }
noise = { meaning = "Rows left out as noise.", count = true }
*/
WITH
{% include "cluster_cells.sql" %}

margins AS (
    SELECT
        *,
        sum(n) OVER (PARTITION BY slice, actual) AS class_n,
        sum(n) OVER (PARTITION BY slice, cluster) AS cluster_n,
        max(n) OVER (PARTITION BY slice, cluster) AS commonest,
        sum(n) OVER (PARTITION BY slice) AS all_n
    FROM cells
),

-- Pairs are counted in both orders, and in DOUBLE, where they cannot wrap.
totals AS (
    SELECT
        slice,
        sum(n) AS total,
        count(DISTINCT cluster) AS clusters,
        count(DISTINCT actual) AS classes,
        count(*) = clusters AND count(*) = classes AS are_same,
        sum(n * n - self_pairs) AS both_pairs,
        sum(n * class_n - self_pairs) AS class_pairs,
        sum(n * cluster_n - self_pairs) AS cluster_pairs,
        sum(n * all_n - self_pairs) AS all_pairs,
        if(classes = 1, 0, entropy_in_bits(n, n * all_n / class_n)) AS class_entropy,
        if(clusters = 1, 0, entropy_in_bits(n, n * all_n / cluster_n)) AS cluster_entropy,
        entropy_in_bits(n, cluster_n) AS entropy,
        entropy_in_bits(n, class_n) AS scatter,
        weighted_mean(commonest / cluster_n, n) AS purity
    FROM margins
    GROUP BY slice
),

result AS MATERIALIZED (
    SELECT
        totals.* EXCLUDE (slice), slice, left_out AS noise,
        if(are_same, 1, adjusted_rand(both_pairs, class_pairs, cluster_pairs, all_pairs)) AS adjusted_rand,
        CASE WHEN total > 0 THEN greatest(coalesce(1 - safe_ratio(entropy, class_entropy), 1), 0) END AS homogeneity,
        CASE WHEN total > 0 THEN greatest(coalesce(1 - safe_ratio(scatter, cluster_entropy), 1), 0) END AS completeness,
        if(homogeneity + completeness = 0, 0, 2 * homogeneity * completeness / (homogeneity + completeness)) AS v_measure,
        v_measure AS nmi,
        CASE WHEN classes > 1 THEN greatest(1 - entropy / log2(classes), 0) END AS quality
    FROM slices
    LEFT JOIN totals USING (slice)
),

-- The shared information is the same from either side, and adjusted Rand is Cohen's kappa over the pairs.
verdict AS (
    SELECT CASE
        WHEN coalesce(bool_and((
            nearly_equal(total, n, n)
            AND nearly_equal(homogeneity * class_entropy, completeness * cluster_entropy, 1 + class_entropy)
            AND nearly_equal(nmi * (class_entropy + cluster_entropy), 2 * (class_entropy - entropy), 1 + class_entropy)
            AND nearly_equal(
                (1 - adjusted_rand) * (class_pairs * (1 - cluster_pairs / greatest(all_pairs, 1e-300)) + cluster_pairs * (1 - class_pairs / greatest(all_pairs, 1e-300))),
                class_pairs + cluster_pairs - 2 * both_pairs, class_pairs + cluster_pairs + 1e-6 * n
            )
        ) IS TRUE), true) THEN 'as expected'
        ELSE error('verdict: cluster_agreement: the cells do not add up to the rows read, or the figures disagree when worked out from the other side')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    WHERE row_count > 0
)

{% include "output.sql" %}

/*
[example]
working = """
Of six pairs, two share a class, three a cluster, and one both; by chance 2 × 3 / 6 = 1 would, so adjusted Rand is 0.
The first cluster holds a, a and b, and the second is pure."""
rows = "(VALUES ('a', 1), ('a', 1), ('b', 1), ('b', 2)) AS t(y, cluster)"
arguments = { actual = "y", cluster = "cluster" }
expect = { adjusted_rand = "[0]", purity = "[3 / 4]", entropy = "[3 / 4 * (log2(3) - 2 / 3)]", quality = "[1 - 3 / 4 * (log2(3) - 2 / 3)]" }
*/

"""Tails, quantiles and draws, against SciPy."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from support import column, query

CHANCES = [0.4, 0.25, 0.025, 1e-3, 1e-7, 1e-20, 1e-100]
T = [-30, -3, 0, 1e-5, 0.5, 1, 1.7, 1.75, 2, 3, 10, 30, 1e3, np.inf]


@pytest.mark.parametrize(
    ("formula", "oracle", "grids", "tolerance"),
    [
        ("normal_tail(a)", stats.norm.sf, [[*np.linspace(-8, 37, 200), 0, np.inf, -np.inf]], 1e-12),
        ("normal_critical(a)", stats.norm.isf, [[0.49, *CHANCES, 1e-300]], 1e-13),
        (
            "chi_squared_tail(a, b)",
            stats.chi2.sf,
            [[0, 1e-5, 0.5, 3, 3.1, 100, 102, 1003, 10100], [1, 2, 3, 100, 1e4]],
            1e-10,
        ),
        ("t_tail(a, b)", stats.t.sf, [T, [1, 1.5, 2, 5, 30, 1000, 1e5]], 2e-9),
        ("t_tail(a, b)", stats.t.sf, [T, [1e6, 1e7]], 1e-7),
        ("t_critical(a, b)", stats.t.isf, [CHANCES, [1, 1.5, 2, 5, 30, 1000, 1e5]], 1e-9),
        (
            "mcnemar_p(a, b)",
            np.vectorize(lambda a, b: stats.binomtest(int(a), int(a + b)).pvalue),
            [[1, 2, 10, 900, 1000, 499_000], [0, 3, 10, 1000, 500_000]],
            1e-8,
        ),
        ("mcnemar_p(a, b)", lambda a, b: 2 * stats.binom.cdf(a, a + b, 0.5), [[1e9], [1e9 + 1e5]], 1e-6),
    ],
)
def test_against_scipy(formula, oracle, grids, tolerance):
    columns = dict(zip("ab", np.array(list(product(*grids)), dtype=float).T, strict=False))
    found = column(query(f"SELECT {formula} AS value FROM grid", grid=columns), "value")
    np.testing.assert_allclose(found, oracle(*columns.values()), rtol=tolerance, atol=1e-300)


@pytest.mark.parametrize("mean", [0.05, 1, 3.5, 12, 12.5, 100, 1e6])
def test_poisson_draws_have_the_poissons_distribution(mean):
    sql = f"""
        SELECT poisson_draw({mean}::DOUBLE, probabilities, (i + 0.5e0) / 100000) AS drawn
        FROM range(100000) AS t(i), (SELECT poisson_table({mean}::DOUBLE) AS probabilities)
    """
    drawn = np.sort(column(query(sql), "drawn"))
    values = np.unique(drawn)
    assert np.abs(np.searchsorted(drawn, values, "right") / len(drawn) - stats.poisson.cdf(values, mean)).max() < 0.004
    assert drawn.var() == pytest.approx(mean, rel=0.01)


def test_uniform_draws_are_uniform_and_unrelated():
    sql = """
        SELECT uniform_draw(draw_key('cell ' || i), draw_key('replicate ' || j)) AS u
        FROM range(200) AS a(i), range(500) AS b(j) ORDER BY i, j
    """
    draws = np.reshape(column(query(sql), "u"), (200, 500))
    assert stats.kstest(draws.ravel(), "uniform").pvalue > 0.001
    assert stats.kstest((draws - 0.5).sum(axis=0) / np.sqrt(200 / 12), "norm").pvalue > 0.001

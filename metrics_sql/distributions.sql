-- Tail probabilities and quantiles. A tail is summed for itself, never taken from 1, so it keeps its digits far out.

-- The whole numbers from about `first` down to 1, for a series that is summed from its end.
CREATE OR REPLACE MACRO countdown(first) AS range(first::BIGINT, 0, -1)::DOUBLE[];

-- The regularised upper incomplete gamma function: a power series below the peak, and a continued fraction above it.
CREATE OR REPLACE MACRO upper_gamma(shape, x) AS
    CASE
        WHEN x <= 0 THEN 1e0
        WHEN isinf(x) THEN 0e0
        WHEN x < shape + 1 THEN 1 - exp(shape * ln(x) - x - lgamma(shape + 1)) * list_reduce(
            countdown(80 + 10 * sqrt(shape)), lambda gamma_rest, gamma_term: 1 + gamma_rest * x / (shape + gamma_term), 1e0
        )
        ELSE exp(shape * ln(x) - x - lgamma(shape)) / list_reduce(
            countdown(80 + 10 * sqrt(shape)),
            lambda gamma_rest, gamma_term: x + 2 * gamma_term - 1 - shape - gamma_term * (gamma_term - shape) / gamma_rest,
            1e300
        )
    END;

-- The chance that a chi-squared variable exceeds x.
CREATE OR REPLACE MACRO chi_squared_tail(x, degrees) AS upper_gamma(degrees / 2e0, x / 2e0);

-- The chance that a standard normal variable exceeds z.
CREATE OR REPLACE MACRO normal_tail(z) AS
    (z < 0)::INTEGER + if(z < 0, -0.5e0, 0.5e0) * upper_gamma(0.5e0, pow(z, 2) / 2);

-- The z that a standard normal variable exceeds with this chance, from 1e-300 to 0.5. Newton's method on the log of the tail.
CREATE OR REPLACE MACRO normal_critical(chance) AS
    list_reduce(countdown(8), lambda normal_z, normal_round: list_transform([normal_tail(normal_z)], lambda normal_beyond:
        normal_z + ln(normal_beyond / chance) * exp(ln(normal_beyond) + pow(normal_z, 2) / 2) * sqrt(2 * pi())
    )[1], sqrt(-2 * ln(2e0 * chance)));

-- The regularised incomplete beta function by its continued fraction, for x below the peak. y is 1 - x.
CREATE OR REPLACE MACRO beta_fraction(x, y, a, b) AS
    exp(a * ln(x) + b * ln(y) + lgamma(a + b) - lgamma(a + 1) - lgamma(b)) / (1 - (a + b) * x / (a + 1) / list_reduce(
        countdown(80 + 4 * sqrt(least(a, b))),
        lambda beta_rest, beta_term: 1 + beta_term * (b - beta_term) * x / ((a + 2 * beta_term - 1) * (a + 2 * beta_term))
            / (1 - (a + beta_term) * (a + b + beta_term) * x / ((a + 2 * beta_term) * (a + 2 * beta_term + 1)) / beta_rest),
        1e0
    ));

-- The regularised incomplete beta function. y is 1 - x, given apart so that neither loses digits.
CREATE OR REPLACE MACRO incomplete_beta(x, y, a, b) AS
    list_transform([if(x * (b + 1) < y * (a + 1), [x, y, a, b, 0], [y, x, b, a, 1])], lambda beta_side:
        abs(beta_side[5] - beta_fraction(beta_side[1], beta_side[2], beta_side[3], beta_side[4]))
    )[1];

-- The chance that Student's t exceeds t.
CREATE OR REPLACE MACRO t_tail(t, degrees) AS
    (t < 0)::INTEGER + if(t < 0, -0.5e0, 0.5e0)
        * incomplete_beta(1 / (1 + pow(t, 2) / degrees), 1 / (1 + degrees / (pow(t, 2) + 5e-324)), degrees / 2e0, 0.5e0);

-- The t that Student's t exceeds with this chance, from 1e-100 to 0.4, for 1 degree or more. Newton's method on the logs of both.
CREATE OR REPLACE MACRO t_critical(chance, degrees) AS
    list_reduce(countdown(8), lambda student_t, student_round: list_transform([t_tail(student_t, degrees)], lambda student_beyond:
        student_t * exp(ln(student_beyond / chance) * sqrt(degrees * pi()) * exp(
            ln(student_beyond / student_t) + lgamma(degrees / 2e0) - lgamma((degrees + 1) / 2e0)
                + (degrees + 1) / 2e0 * ln(1 + pow(student_t, 2) / degrees)
        ))
    )[1], sqrt(degrees * (exp(-2 * ln(2e0 * chance) / degrees) - 1)));

-- How many standard errors a two-sided interval reaches: by Student's t, or by the normal if degrees is NULL or over 10^7.
CREATE OR REPLACE MACRO critical_value(level, degrees) AS
    CASE WHEN degrees <= 1e7 THEN t_critical((1e0 - level) / 2, greatest(degrees, 1)) ELSE normal_critical((1e0 - level) / 2) END;

-- The two-sided p-value of an estimate that is this many standard errors from 0, on the same terms.
CREATE OR REPLACE MACRO two_sided_p(statistic, degrees) AS
    2 * CASE WHEN degrees <= 1e7 THEN t_tail(abs(statistic), greatest(degrees, 1)) ELSE normal_tail(abs(statistic)) END;

-- McNemar's test, from the rows that only one of two models gets right. Exact up to a million of them.
CREATE OR REPLACE MACRO mcnemar_p(wins, losses) AS
    CASE
        WHEN abs(wins - losses) <= 1 THEN 1e0
        WHEN wins + losses > 1e6 THEN chi_squared_tail(pow(abs(wins - losses) - 1, 2) / (wins + losses), 1)
        ELSE 2 * incomplete_beta(0.5e0, 0.5e0, greatest(wins, losses), least(wins, losses) + 1)
    END;

/*
summary = "How good forecasts of a quantile are, or prediction intervals."
row = "a slice"
convention = """
Give `predicted` with its `quantile`, or `lower` and `upper`. The pinball loss is scikit-learn's. An actual on an
interval's end is covered. The interval score is Winkler's, and needs the level that the intervals claim. An interval
whose ends are the wrong way round is refused."""
takes = ["source", "actual", "predicted", "quantile", "lower", "upper", "nominal", "weight", "by", "missing"]

[arguments]
predicted = { required = false, needs = ["quantile"], unless = ["lower"], excludes = ["lower"] }
quantile = { like = "rate", needs = ["predicted"], help = "The quantile that predicted is a forecast of, such as 0.9." }
lower = { needs = ["upper"] }
upper = { needs = ["lower"] }
nominal = { kind = "number", range = [1e-6, 0.999999], needs = ["lower"], help = "The share that the intervals claim to cover, such as 0.9." }

[columns]
pinball_loss = { meaning = "The mean error, with each side weighted as the quantile asks.", range = [0, inf], better = "lower" }
share_below = { meaning = "The share of actuals at or below the forecast; the quantile is right.", range = [0, 1] }
coverage = { meaning = "The share of actuals inside the interval; the nominal level is right.", range = [0, 1] }
width = { meaning = "The mean width of the intervals.", range = [0, inf], better = "lower" }
interval_score = { meaning = "The mean width, with a penalty for each miss.", range = [0, inf], better = "lower" }
*/
WITH
{% include "number_rows.sql" %}

tally AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i},') }}
        {% if upper %}
        coalesce(fault, CASE WHEN high < predicted THEN concat('a lower end above its upper end, in column ', {{ lower.text }}) END) AS fault,
        sum(weight * (actual BETWEEN predicted AND high)::INTEGER) AS covered,
        sum(weight * (high - predicted)) AS widths,
        sum(weight * winkler(actual, predicted, high, {{ nominal }})) AS winklers,
        sum(weight * (pinball(actual, predicted, (1 - {{ nominal }}) / 2) + pinball(actual, high, (1 + {{ nominal }}) / 2))) AS end_losses,
        {% else %}
        fault,
        sum(weight * pinball(actual, predicted, {{ quantile }})) AS losses,
        sum(weight * (actual <= predicted)::INTEGER) AS below,
        sum(weight * signed_error(actual, predicted)) AS errors,
        sum(weight * abs(signed_error(actual, predicted))) AS absolute_errors,
        {% endif %}
        {% include "weight_total.sql" %}
        count(*) AS row_count
    FROM input_rows
    GROUP BY ALL
),

{% include "plain_guards.sql" %}

result AS MATERIALIZED (
    SELECT
        *,
        {% if upper %}
        NULL::DOUBLE AS pinball_loss, NULL::DOUBLE AS share_below, covered / weight AS coverage, widths / weight AS width, winklers / weight AS interval_score
        {% else %}
        losses / weight AS pinball_loss, below / weight AS share_below, NULL::DOUBLE AS coverage, NULL::DOUBLE AS width, NULL::DOUBLE AS interval_score
        {% endif %}
    FROM checked
    WHERE fault IS NULL
),

-- The interval score is a multiple of the pinball losses of its ends, and a pinball loss follows from the mean errors.
verdict AS (
    SELECT CASE
        WHEN always_true(nearly_equal(weight, n, n) AND
            {% if upper %}
            (interval_score IS NULL OR nearly_equal(interval_score * n * (1 - {{ nominal }}) / 2, end_losses, winklers))
            {% else %}
            nearly_equal(pinball_loss * n, absolute_errors / 2 + (0.5 - {{ quantile }}) * errors, absolute_errors)
            {% endif %}
        ) THEN 'as expected'
        ELSE error('verdict: quantile_metrics: the rows do not add up, or two ways to the loss disagree')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    WHERE slices.row_count > 0
)

{% include "output.sql" %}

/*
[example]
working = "For the 0.9 quantile, a forecast that is 2 too high costs 0.1 × 2, and one that is 1 too low costs 0.9 × 1."
rows = "(VALUES (3, 5), (6, 5)) AS t(y, high)"
arguments = { actual = "y", predicted = "high", quantile = 0.9 }
expect = { pinball_loss = "[(.2 + .9) / 2]", share_below = "[1 / 2]" }
*/

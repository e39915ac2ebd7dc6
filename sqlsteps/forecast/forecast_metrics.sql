/*
summary = "Forecast errors, taken for each series and cutoff and then averaged."
row = "a slice"
convention = """
Each series and cutoff counts once, whatever its length; with `weight`, by the mean of its rows' weights. Errors are
forecast less actual, and percentages are fractions; smape runs from 0 to 2, twice utilsforecast's. mase and rmsse divide
by the seasonal naive error over the history up to the cutoff. Where that history is constant they are left out of the
mean, and counted. Slice by horizon, series or model with `by`. A repeated time, or one that is not after its cutoff, is refused."""
takes = ["source", "actual", "predicted", "series", "time", "cutoff", "history", "season", "gaps", "weight", "by", "missing"]

[arguments]
cutoff = { needs = ["time"] }

[exempt]
weights = "A weight says how much a series matters. Repeated rows would be repeated times."

[columns]
forecasts = { meaning = "How many pairs of a series and a cutoff were averaged." }
mae = { meaning = "The mean absolute error.", range = [0, inf], better = "lower" }
rmse = { meaning = "The root of the mean squared error.", range = [0, inf], better = "lower" }
bias = { meaning = "The mean of forecast less actual; 0 is right.", range = [-inf, inf] }
mpe = { meaning = "The mean of forecast less actual, as a fraction of the actual; 0 is right.", range = [-inf, inf], undefined = "an actual value is 0" }
mape = { meaning = "The mean absolute error as a fraction of the actual.", range = [0, inf], better = "lower", undefined = "an actual value is 0" }
smape = { meaning = "The mean absolute error as a fraction of the mean size of both values.", range = [0, 2], better = "lower" }
mase = { meaning = "mae over that of the seasonal naive forecast in the history.", range = [0, inf], better = "lower", undefined = "there is no history, or it is constant" }
rmsse = { meaning = "rmse over that of the seasonal naive forecast in the history.", range = [0, inf], better = "lower", undefined = "there is no history, or it is constant" }
constant_series = { meaning = "Series with a constant history, which mase and rmsse leave out." }
*/
{% set forecasts = true %}
WITH
{% if history %}
duckeval_history_time AS (SELECT src.{{ time }} AS raw_time FROM {{ history }} AS src WHERE moment_of(src.{{ time }}) IS NOT NULL LIMIT 1),

-- Its rows are sorted, so they are kept narrow: a value that cannot be used is NaN, and a time NULL.
duckeval_history AS {{ history.storage }} (
    SELECT
        {% if series %}respelt_id(src.{{ series }}){% else %}1{% endif %} AS series,
        moment_of(src.{{ time }}) AS moment,
        coalesce(
            if_finite(TRY_CAST(src.{{ actual }} AS DOUBLE)),
            {% if missing == 'drop' %}
            CASE WHEN NOT (is_missing_value(src.{{ actual }}) OR is_missing_number(src.{{ actual }})) THEN 'nan'::DOUBLE END
            {% else %}
            'nan'::DOUBLE
            {% endif %}
        ) AS actual
    FROM {{ history }} AS src
),

{% endif %}
{% include "number_rows.sql" %}

tally AS MATERIALIZED (
    SELECT
        {{ by | each('by_{i},') }}
        series, raw_cutoff,
        coalesce(
            {% if time %}
            time_fault(moment, raw_time, {{ time.text }}),
            {% endif %}
            {% if cutoff %}
            time_fault(moment_of(raw_cutoff), raw_cutoff, {{ cutoff.text }}),
            {% endif %}
            {% if series %}
            key_fault(series IS NULL, series, {{ series.text }}),
            {% endif %}
            fault
        ) AS fault,
        count(*) AS row_count,
        {% include "weight_total.sql" %}
        min(moment) AS first_moment,
        {% if time %}list_unique(list(moment)){% else %}count(*){% endif %} AS moments,
        sum(weight * signed_error(actual, predicted)) AS errors,
        sum(weight * abs(signed_error(actual, predicted))) AS absolute_errors,
        sum(weight * squared_error(actual, predicted)) AS squared_errors,
        sum(weight * signed_error(actual, predicted) / actual) AS signed_percentages,
        sum(weight * percentage_error(actual, predicted)) AS percentage_errors,
        sum(weight * symmetric_error(actual, predicted)) AS symmetric_errors
    FROM (SELECT *, moment_of(raw_time) AS moment FROM input_rows)
    GROUP BY ALL
),

{% include "plain_guards.sql" %}

forecasts AS MATERIALIZED (
    SELECT
        *,
        id_key(series) AS series_key,
        {% if cutoff %}
        moment_of(raw_cutoff) AS cutoff,
        {% else %}
        {% if by or missing == 'drop' %}min(first_moment) OVER (PARTITION BY series){% else %}first_moment{% endif %} AS cutoff,
        {% endif %}
        weight / row_count AS importance
    FROM checked
    QUALIFY fault IS NULL AND count(*) OVER () > 0
),

{% if history %}
{% include "history_scales.sql" %}

{% endif %}
result AS MATERIALIZED (
    SELECT
        slice,
        count(*) AS forecasts,
        sum(weight) AS total,
        weighted_mean(absolute_errors / weight, importance) AS mae,
        weighted_mean(sqrt(squared_errors / weight), importance) AS rmse,
        weighted_mean(errors / weight, importance) AS bias,
        if_finite(weighted_mean(signed_percentages / weight, importance)) AS mpe,
        if_finite(weighted_mean(percentage_errors / weight, importance)) AS mape,
        weighted_mean(symmetric_errors / weight, importance) AS smape,
        weighted_mean(safe_ratio(absolute_errors / weight, scale), importance) AS mase,
        weighted_mean(sqrt(safe_ratio(squared_errors / weight, squared_scale)), importance) AS rmsse,
        count(DISTINCT series_key) FILTER (scale = 0) AS constant_series
    FROM forecasts
    {% if history %}
    LEFT JOIN scales USING (series_key, cutoff)
    {% else %}
    CROSS JOIN (SELECT NULL::DOUBLE AS scale, NULL::DOUBLE AS squared_scale)
    {% endif %}
    GROUP BY slice
),

{% if cutoff or history %}
time_kinds AS (
    SELECT
        time_kind(raw_time) AS of_times,
        {% if cutoff %}time_kind(raw_cutoff){% else %}of_times{% endif %} AS of_cutoffs,
        {% if history %}(SELECT time_kind(raw_time) FROM duckeval_history_time){% else %}of_times{% endif %} AS of_history
    FROM input_rows
    WHERE moment_of(raw_time){% if cutoff %} + moment_of(raw_cutoff){% endif %} IS NOT NULL
    LIMIT 1
),

{% endif %}
verdict AS (
    SELECT CASE
        {% if cutoff or history %}
        WHEN (SELECT of_times <> of_cutoffs OR of_times <> of_history FROM time_kinds) THEN error((
            SELECT concat(
                'input: forecast_metrics: the forecasts have ', of_times, ', but the ',
                if(of_times = of_cutoffs, 'history has ' || of_history, 'cutoffs are ' || of_cutoffs), ', so it is not plain what came before what. Cast them to one type.'
            )
            FROM time_kinds
        ))
        {% endif %}
        WHEN EXISTS (FROM forecasts WHERE moments < row_count) THEN error((
            SELECT concat(
                'input: forecast_metrics: ', count(*), ' forecasts repeat a time, such as that of series ', min(series_key),
                '. Name the columns that tell them apart: series, cutoff, or a model in by.'
            )
            FROM forecasts WHERE moments < row_count
        ))
        {% if cutoff %}
        WHEN EXISTS (FROM forecasts WHERE first_moment <= cutoff) THEN error((
            SELECT concat('input: forecast_metrics: a time is not after its cutoff, such as ', min(concat(raw_cutoff, ' in series ', series_key)), '. Score only what the forecaster could not know.')
            FROM forecasts WHERE first_moment <= cutoff
        ))
        {% endif %}
        {% if history %}
        WHEN NOT (SELECT passed FROM history_guard) THEN NULL
        {% endif %}
        WHEN always_true(nearly_equal(total, n, n) AND mae BETWEEN abs(bias) * (1 - 1e-8) AND rmse * (1 + 1e-8) + 1e-150) THEN 'as expected'
        ELSE error('verdict: forecast_metrics: the forecasts do not add up to the rows read, or their mean errors are out of order')
    END AS verdict
    FROM slices
    LEFT JOIN result USING (slice)
    WHERE row_count > 0
)

{% include "output.sql" %}

/*
[example]
working = """
Series a is off by 1 and 3, and its history moved by 1 a step: a mase of 2. Series b is off by 4 once, and its history
never moved. Each counts once in mae."""
rows = "(VALUES ('a', 3, 3, 4), ('a', 4, 4, 7), ('b', 3, 5, 1)) AS t(item, day, sales, forecast)"
tables = { past = "(VALUES ('a', 1, 1), ('a', 2, 2), ('b', 1, 5), ('b', 2, 5)) AS t(item, day, sales)" }
arguments = { actual = "sales", predicted = "forecast", series = "item", time = "day", history = "past" }
expect = { mae = "[(2 + 4) / 2]", bias = "[(2 - 4) / 2]", mase = "[2]", constant_series = "[1]" }
*/

"""Predicted numbers, and forecasts of them."""

from dataclasses import replace

from .. import findings, uncertainty
from ..chain import Chain
from ..report import Report
from ..sections import MOST_CURVES, begin, end, figures, over_slices


def regression(chain: Chain, report: Report) -> None:
    chain.prepare("predicted", numbers=[chain.values["actual"], *chain.models])
    metrics = chain.run("regression_metrics")
    begin(chain, report, metrics, {})
    errors, shares = ["mae", "rmse", "max_error", "bias"], ["mape", "smape", "wape"]
    fit = ["r2", *["adjusted_r2"] * (chain.values["features"] is not None), "pearson"]
    block = over_slices(figures(metrics, "Errors", errors), metrics, ["mae", "bias"])
    if chain.draws and chain.has_rows and len(metrics) <= MOST_CURVES:
        residuals = chain.run("residual_bins")
        block = replace(block, made_by=[metrics, residuals]).drawn(residuals.plot)
    report.sections += [block, figures(metrics, "Relative errors", shares), figures(metrics, "Fit", fit)]
    uncertainty.add_comparison(chain, "compare_predictions", task="regression")
    end(chain, report, metrics, ["mae", "rmse", "bias", "r2"])
    report.findings[:0] = [
        *findings.found(metrics, metrics.by, findings.worse_than_the_mean),
        *findings.undefined(metrics, shares + fit),
    ]


def forecast(chain: Chain, report: Report) -> None:
    chain.prepare("predicted", numbers=[chain.values["actual"], *chain.models])
    metrics = chain.run("forecast_metrics")
    begin(chain, report, metrics, {})
    errors, shares = ["mae", "rmse", "bias"], ["mpe", "mape", "smape"]
    scaled = ["mase", "rmsse"] if chain.values["history"] else []
    report.notes.append(
        "Figures are taken for each series and cutoff, then averaged." + " Give history for mase." * (not scaled)
    )
    for title, names in (
        ("Errors", errors),
        ("Relative errors", shares),
        ("Against the seasonal naive forecast", scaled),
    ):
        report.sections += [over_slices(figures(metrics, title, names), metrics, names[:2])] if names else []
    end(chain, report, metrics, ["mae", "smape", "mase"])
    report.findings[:0] = [
        *findings.found(
            metrics, metrics.by, findings.worse_than_naive, findings.constant_histories, findings.one_step_forecasts
        ),
        *findings.undefined(metrics, shares + scaled),
    ]

"""Predicted numbers, and forecasts of them."""

from .. import findings, uncertainty
from ..chain import Chain
from ..report import Report
from ..sections import begin, end, figures


def regression(chain: Chain, report: Report) -> None:
    chain.prepare("predicted", numbers=[chain.values["actual"], *chain.models])
    metrics = chain.run("regression_metrics")
    begin(chain, report, metrics, {})
    errors, shares = ["mae", "rmse", "max_error", "bias"], ["mape", "smape", "wape"]
    fit = ["r2", *["adjusted_r2"] * (chain.values["features"] is not None), "pearson"]
    for title, names in (("Errors", errors), ("Relative errors", shares), ("Fit", fit)):
        report.sections.append(figures(metrics, title, names))
    uncertainty.add_comparison(chain, report, "compare_predictions", task="regression")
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
        report.sections += [figures(metrics, title, names)] if names else []
    end(chain, report, metrics, ["mae", "smape", "mase"])
    report.findings[:0] = [
        *findings.found(metrics, metrics.by, findings.worse_than_naive, findings.constant_histories),
        *findings.undefined(metrics, shares + scaled),
    ]

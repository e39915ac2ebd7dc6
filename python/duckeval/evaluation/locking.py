"""Judging at a locked threshold: one that the validation rows choose now, or a stored one."""

from collections.abc import Iterator
from dataclasses import replace

from ..errors import InputError
from ..markup import cell
from ..result import Result
from ..templates import Table
from .chain import Chain
from .findings import Row, Rule, found
from .report import Report
from .sections import figures

CONSTRAINTS = ("min_recall", "min_precision", "max_fpr", "max_flagged_rate", "max_flagged", "per", "confidence")


def lock_for(chain: Chain, report: Report) -> Table | None:
    if chain.values["lock"] and chain.compares:
        raise InputError("evaluate: a lock holds the threshold of one score. Give that score alone.")
    if chain.values["lock"] or not chain.validation:
        return chain.values["lock"] or None
    tuned, lock = chain.keep("tune_threshold", chain.validation)
    shown = ["threshold", "objective", "objective_value", "precision", "recall", "flagged"]
    report.sections.append(replace(figures(tuned, "Chosen on the validation rows", shown), meanings=()))
    if limits := [f"{name} {_shown(chain.values[name])}" for name in CONSTRAINTS if chain.values[name] is not None]:
        report.notes.append(f"The threshold was held to: {', '.join(limits)}.")
    return lock


def judge(chain: Chain, report: Report, lock: Table) -> tuple[Result, Table]:
    """The result of locked_report, as it is and as a table. A constraint that these rows break leads the findings."""
    metrics, stored = chain.keep("locked_report", lock=lock, tuned_on=chain.validation or chain.values["tuned_on"])
    if not chain.validation:
        is_checked = any(row["test_used_for_selection"] is False for row in metrics)
        report.notes.append(
            "None of these rows chose the locked threshold."
            if is_checked
            else "Give tuned_on and id, to check that none of these rows chose the locked threshold."
        )
    chain.leading_findings += _broken_constraints(chain, metrics, lock)
    return metrics, stored


def _broken_constraints(chain: Chain, metrics: Result, lock: Table) -> Iterator[str]:
    values = chain.values
    yield from found(
        metrics,
        metrics.by,
        _under_floor("recall", values["min_recall"]),
        _under_floor("precision", values["min_precision"]),
        _too_many_alarms(values["max_fpr"]),
        _too_large_a_share(values["max_flagged_rate"]),
    )
    # A budget for all the validation rows says nothing of another number of rows. One for each period does.
    if values["per"]:
        by = list({name.lower(): name for name in [*metrics.by, values["per"]]}.values())
        periods = chain.run("locked_report", called="locked_report_per", lock=lock, tuned_on=chain.validation, by=by)
        loads = ({name: row[name] for name in [*by, "flagged"]} for row in periods if row["flagged"])
        yield from found(sorted(loads, key=lambda row: -row["flagged"]), by, _over_budget(values["max_flagged"]))


def _under_floor(metric: str, floor: float | None) -> Rule:
    def rule(row: Row) -> str | None:
        if floor is None or row[metric] is None or row[metric] >= floor - 1e-12:
            return None
        return f"On the test rows {metric} is {row[metric]:.3g}, which is under min_{metric}."

    return rule


def _too_many_alarms(ceiling: float | None) -> Rule:
    def rule(row: Row) -> str | None:
        if ceiling is None or row["specificity"] is None or 1 - row["specificity"] <= ceiling + 1e-12:
            return None
        return f"On the test rows specificity is {row['specificity']:.3g}, so the false positive rate is over max_fpr."

    return rule


def _too_large_a_share(ceiling: float | None) -> Rule:
    def rule(row: Row) -> str | None:
        if ceiling is None or row["flagged_rate"] <= ceiling + 1e-12:
            return None
        return f"{row['flagged_rate']:.1%} of the test rows are flagged, which is over max_flagged_rate."

    return rule


def _over_budget(most: float) -> Rule:
    text = "{} test rows are flagged, which is over max_flagged."
    return lambda row: text.format(cell(row["flagged"])) if row["flagged"] > most * (1 + 1e-12) else None


def _shown(value: float | str) -> str:
    return f'"{value}"' if isinstance(value, str) else f"{value:g}"
